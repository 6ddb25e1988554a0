//! wgpu boilerplate that the examples share.
#![allow(dead_code, reason = "each example uses a part")]

use std::path::Path;

use wgpu::util::DeviceExt;
use wgslc::wgpu::{RenderPipelineDescriptor, ShaderStage};

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The render target format of [`Gpu::render_to_png`].
const TARGET_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
const TARGETS: &[Option<wgpu::ColorTargetState>] = &[Some(wgpu::ColorTargetState {
    format: TARGET_FORMAT,
    blend: None,
    write_mask: wgpu::ColorWrites::ALL,
})];

pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
}

impl Gpu {
    /// Opens a plain Vulkan device that accepts passthrough SPIR-V.
    pub fn open_plain(features: wgpu::Features) -> Result<Self> {
        Self::open(&create_instance(), features | wgpu::Features::PASSTHROUGH_SHADERS)
    }

    /// Opens a device that compiles its shaders with wgslc.
    pub fn open_wrapped(features: wgpu::Features) -> Result<Self> {
        Self::open(&wgslc::wgpu::wrap_instance(create_instance()), features)
    }

    fn open(instance: &wgpu::Instance, required_features: wgpu::Features) -> Result<Self> {
        let adapter = pollster::block_on(instance.request_adapter(&Default::default()))
            .map_err(|error| format!("no Vulkan device was found: {error}"))?;
        let (device, queue) =
            pollster::block_on(adapter.request_device(&wgpu::DeviceDescriptor {
                required_features,
                required_limits: adapter.limits(),
                // SAFETY: ray queries and mesh shaders are used only by this project's own shaders.
                #[expect(unsafe_code, reason = "wgpu marks these features as experimental")]
                experimental_features: unsafe { wgpu::ExperimentalFeatures::enabled() },
                ..Default::default()
            }))?;
        Ok(Self { device, queue })
    }

    /// Creates the bind group that has `resources` at the bindings from 0.
    pub fn create_bind_group(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: &[wgpu::BindingResource],
    ) -> wgpu::BindGroup {
        let numbered = (0..).zip(resources.iter().cloned());
        let entries =
            numbered.map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource });
        let entries = &entries.collect::<Vec<_>>();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries })
    }

    pub fn create_buffer(&self, usage: wgpu::BufferUsages, contents: &[u8]) -> wgpu::Buffer {
        let descriptor = wgpu::util::BufferInitDescriptor { label: None, contents, usage };
        self.device.create_buffer_init(&descriptor)
    }

    /// Creates a sampled texture that contains `texels`.
    pub fn create_texture_view(
        &self,
        format: wgpu::TextureFormat,
        size: [u32; 2],
        texels: &[u8],
    ) -> wgpu::TextureView {
        let descriptor = describe_texture(format, size, wgpu::TextureUsages::TEXTURE_BINDING);
        let order = wgpu::util::TextureDataOrder::default();
        let texture = self.device.create_texture_with_data(&self.queue, &descriptor, order, texels);
        texture.create_view(&Default::default())
    }

    pub fn create_linear_sampler(&self) -> wgpu::Sampler {
        let mag_filter = wgpu::FilterMode::Linear;
        self.device.create_sampler(&wgpu::SamplerDescriptor { mag_filter, ..Default::default() })
    }

    /// Creates a pipeline that draws triangle strips with no vertex buffers, on a wrapped device.
    pub fn create_render_pipeline(
        &self,
        layout: Option<&wgpu::PipelineLayout>,
        shader: wgpu::ShaderModuleDescriptor,
    ) -> wgpu::RenderPipeline {
        self.create_pipeline_from_module(
            layout,
            &self.device.create_shader_module(shader),
            [None; 2],
        )
    }

    /// The same from a compiled module, and the names of its vertex and fragment entry points.
    pub fn create_pipeline_from_module(
        &self,
        layout: Option<&wgpu::PipelineLayout>,
        module: &wgpu::ShaderModule,
        [vertex, fragment]: [Option<&str>; 2],
    ) -> wgpu::RenderPipeline {
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout,
            vertex: wgpu::VertexState {
                module,
                entry_point: vertex,
                compilation_options: Default::default(),
                buffers: &[],
            },
            fragment: Some(wgpu::FragmentState {
                entry_point: fragment,
                ..describe_fragment(module)
            }),
            primitive: describe_triangle_strips(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        })
    }

    /// The same on a plain device, with a derived layout.
    pub fn create_plain_render_pipeline(
        &self,
        [vertex, fragment]: [ShaderStage; 2],
    ) -> Result<wgpu::RenderPipeline> {
        let descriptor = RenderPipelineDescriptor {
            fragment: Some(fragment),
            targets: TARGETS,
            primitive: describe_triangle_strips(),
            ..RenderPipelineDescriptor::new(vertex)
        };
        Ok(wgslc::wgpu::create_render_pipeline(&self.device, &descriptor)?)
    }

    /// Calls `draw` on a target that is cleared to black, and writes the image to `path`.
    pub fn render_to_png(
        &self,
        size: [u32; 2],
        path: &Path,
        draw: impl FnOnce(&mut wgpu::RenderPass),
    ) -> Result<()> {
        let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC;
        let render_target =
            self.device.create_texture(&describe_texture(TARGET_FORMAT, size, usage));
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let load = wgpu::LoadOp::Clear(wgpu::Color::BLACK);
        draw(&mut encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &render_target.create_view(&Default::default()),
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations { load, store: wgpu::StoreOp::Store },
            })],
            ..Default::default()
        }));

        let [width, height] = size;
        let stride = (4 * width).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
        let buffer = &self.create_buffer(usage, &vec![0; (stride * height) as usize]);
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride), ..Default::default() };
        let target = wgpu::TexelCopyBufferInfo { buffer, layout };
        encoder.copy_texture_to_buffer(render_target.as_image_copy(), target, render_target.size());
        self.queue.submit([encoder.finish()]).ok_or("wgpu rejected the commands")?;
        // A mapping error is reported by `get_mapped_range`.
        buffer.map_async(wgpu::MapMode::Read, .., drop);
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        let padded = buffer.get_mapped_range(..)?;
        let rows: Vec<_> =
            padded.chunks(stride as usize).map(|row| &row[..4 * width as usize]).collect();

        let mut png = png::Encoder::new(std::fs::File::create(path)?, width, height);
        png.set_color(png::ColorType::Rgba);
        let mut png = png.write_header()?;
        png.write_image_data(&rows.concat())?;
        Ok(png.finish()?)
    }
}

/// Returns the module's only fragment entry point, for the target of [`Gpu::render_to_png`].
pub fn describe_fragment(module: &wgpu::ShaderModule) -> wgpu::FragmentState<'_> {
    let compilation_options = Default::default();
    wgpu::FragmentState { module, entry_point: None, compilation_options, targets: TARGETS }
}

/// Calls `run` with the path that is the first command-line argument.
pub fn run_with_output_path(run: fn(&Path) -> Result<()>) -> Result<()> {
    run(std::env::args_os().nth(1).ok_or("the argument OUTPUT.png is missing")?.as_ref())
}

fn create_instance() -> wgpu::Instance {
    wgpu::Instance::new(wgpu::InstanceDescriptor {
        backends: wgpu::Backends::VULKAN,
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    })
}

fn describe_triangle_strips() -> wgpu::PrimitiveState {
    wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::TriangleStrip, ..Default::default() }
}

fn describe_texture(
    format: wgpu::TextureFormat,
    [width, height]: [u32; 2],
    usage: wgpu::TextureUsages,
) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
        texture_binding_view_dimension: None,
    }
}
