//! Opens devices, and shortens the calls that many tests make.

use super::describe_texture;
use super::wgpu::util::DeviceExt;
use super::wgpu::{self, BufferUsages, Features, TextureUsages};
use pollster::block_on;
use std::sync::LazyLock;
use std::time::Duration;

const TIMEOUT: Duration = Duration::from_secs(120);

/// The width and height of a render target, whose rows are then 256 bytes.
pub const TARGET_SIZE: u32 = 64;
pub const TARGET_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

static INSTANCE: LazyLock<wgpu::Instance> = LazyLock::new(|| {
    testkit::validation_layer::enable();
    wgpu::Instance::new(wgpu::InstanceDescriptor {
        backends: wgpu::Backends::VULKAN,
        // Without `DEBUG`, wgpu does not log the layer's messages.
        flags: wgpu::InstanceFlags::DEBUG
            | wgpu::InstanceFlags::VALIDATION
            | wgpu::InstanceFlags::VALIDATION_INDIRECT_CALL,
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    })
});

pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
}

impl Gpu {
    pub fn open_wrapped(features: Features) -> Self {
        Self::open_wrapped_with_limits(features, None)
    }

    /// `None` requests the adapter's limits.
    pub fn open_wrapped_with_limits(features: Features, limits: Option<wgpu::Limits>) -> Self {
        Self::open(&wgslc::wgpu::wrap_instance(INSTANCE.clone()), features, limits)
    }

    pub fn open_plain(features: Features) -> Self {
        Self::open(&INSTANCE, features, None)
    }

    fn open(
        instance: &wgpu::Instance,
        required_features: Features,
        limits: Option<wgpu::Limits>,
    ) -> Self {
        let adapter = block_on(instance.request_adapter(&Default::default())).unwrap();
        let required_limits = limits.unwrap_or_else(|| adapter.limits());
        let descriptor = wgpu::DeviceDescriptor {
            required_features,
            required_limits,
            // SAFETY: tests accept that wgpu's experimental features may have bugs.
            #[expect(unsafe_code, reason = "wgpu's experimental features are unsafe to enable")]
            experimental_features: unsafe { wgpu::ExperimentalFeatures::enabled() },
            ..Default::default()
        };
        let (device, queue) = block_on(adapter.request_device(&descriptor)).unwrap();
        Self { device, queue }
    }

    /// Returns the counts of the pipelines that wgslc compiled, and of those that wgpu compiled.
    pub fn count_pipelines(&self) -> [u64; 2] {
        let statistics = wgslc::wgpu::get_statistics(&self.device).unwrap();
        [statistics.pipelines, statistics.fallback_pipelines]
    }

    /// Returns the message of the first validation error of `call`.
    pub fn catch_error<T>(&self, call: impl FnOnce() -> T) -> Option<String> {
        let scope = self.device.push_error_scope(wgpu::ErrorFilter::Validation);
        call();
        block_on(scope.pop()).map(|error| error.to_string())
    }

    #[track_caller]
    pub fn assert_error<T>(&self, expected: &str, call: impl FnOnce() -> T) {
        let message = self.catch_error(call).expect("the call should fail");
        assert!(message.contains(expected), "{message}");
    }

    pub fn create_module(&self, text: &str) -> wgpu::ShaderModule {
        let source = wgpu::ShaderSource::Wgsl(text.into());
        self.device
            .create_shader_module(wgpu::ShaderModuleDescriptor { label: Some("test.wgsl"), source })
    }

    pub fn create_buffer(&self, words: &[u32]) -> wgpu::Buffer {
        let contents: Vec<u8> = words.iter().flat_map(|word| word.to_ne_bytes()).collect();
        self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents: &contents,
            usage: BufferUsages::STORAGE
                | BufferUsages::UNIFORM
                | BufferUsages::VERTEX
                | BufferUsages::INDEX
                | BufferUsages::INDIRECT
                | BufferUsages::QUERY_RESOLVE
                | BufferUsages::COPY_SRC
                | BufferUsages::COPY_DST,
        })
    }

    pub fn create_view(
        &self,
        format: wgpu::TextureFormat,
        size: [u32; 2],
        texels: &[u8],
    ) -> wgpu::TextureView {
        let descriptor = describe_texture(format, size, TextureUsages::TEXTURE_BINDING);
        let texture = self.device.create_texture_with_data(
            &self.queue,
            &descriptor,
            Default::default(),
            texels,
        );
        texture.create_view(&Default::default())
    }

    /// Returns a layout of one group, and that group's layout.
    pub fn create_layouts(
        &self,
        entries: &[wgpu::BindGroupLayoutEntry],
        immediate_size: u32,
    ) -> (wgpu::PipelineLayout, wgpu::BindGroupLayout) {
        let group = self
            .device
            .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries });
        let descriptor = wgpu::PipelineLayoutDescriptor {
            label: None,
            bind_group_layouts: &[Some(&group)],
            immediate_size,
        };
        (self.device.create_pipeline_layout(&descriptor), group)
    }

    pub fn create_group(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: &[(u32, wgpu::BindingResource)],
    ) -> wgpu::BindGroup {
        let entries = resources
            .iter()
            .cloned()
            .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource });
        let entries = &entries.collect::<Vec<_>>();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries })
    }

    pub fn submit(&self, encode: impl FnOnce(&mut wgpu::CommandEncoder)) {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        encode(&mut encoder);
        self.queue.submit([encoder.finish()]);
    }

    /// Dispatches one workgroup.
    pub fn dispatch(&self, pipeline: &wgpu::ComputePipeline, group: &wgpu::BindGroup) {
        self.submit(|encoder| {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, group, &[]);
            pass.dispatch_workgroups(1, 1, 1);
        });
    }

    /// Dispatches one workgroup with `inputs` at binding 0, and returns the buffer's contents.
    pub fn run_in_place(&self, pipeline: &wgpu::ComputePipeline, inputs: &[u32]) -> Vec<u32> {
        let buffer = self.create_buffer(inputs);
        let layout = pipeline.get_bind_group_layout(0);
        self.dispatch(pipeline, &self.create_group(&layout, &[(0, buffer.as_entire_binding())]));
        self.read_buffer(&buffer)
    }

    /// Returns the pixels that `draw` leaves on a black target, as little-endian RGBA.
    pub fn render<'a>(
        &self,
        occlusion_query_set: Option<&wgpu::QuerySet>,
        draw: impl FnOnce(&mut wgpu::RenderPass<'a>),
    ) -> Vec<u32> {
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC;
        let target =
            self.device.create_texture(&describe_texture(TARGET_FORMAT, [TARGET_SIZE; 2], usage));
        let buffer = self.create_buffer(&[0; (TARGET_SIZE * TARGET_SIZE) as usize]);
        self.submit(|encoder| {
            let pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                    view: &target.create_view(&Default::default()),
                    depth_slice: None,
                    resolve_target: None,
                    ops: Default::default(),
                })],
                occlusion_query_set,
                ..Default::default()
            });
            draw(&mut pass.forget_lifetime());
            let layout = wgpu::TexelCopyBufferLayout {
                bytes_per_row: Some(4 * TARGET_SIZE),
                ..Default::default()
            };
            let destination = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
            encoder.copy_texture_to_buffer(target.as_image_copy(), destination, target.size());
        });
        self.read_buffer(&buffer)
    }

    pub fn read_buffer(&self, buffer: &wgpu::Buffer) -> Vec<u32> {
        let staging = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: buffer.size(),
            usage: BufferUsages::MAP_READ | BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        self.submit(|encoder| {
            encoder.copy_buffer_to_buffer(buffer, 0, &staging, 0, None);
            encoder.map_buffer_on_submit(&staging, wgpu::MapMode::Read, .., Result::unwrap);
        });
        self.device
            .poll(wgpu::PollType::Wait { submission_index: None, timeout: Some(TIMEOUT) })
            .unwrap();
        let bytes = staging.get_mapped_range(..).unwrap();
        bytes.as_chunks().0.iter().map(|&word| u32::from_ne_bytes(word)).collect()
    }
}

pub fn describe_compute<'a>(module: &'a wgpu::ShaderModule) -> wgpu::ComputePipelineDescriptor<'a> {
    wgpu::ComputePipelineDescriptor {
        label: Some("test pipeline"),
        layout: None,
        module,
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    }
}

pub fn describe_entry(binding: u32, ty: wgpu::BindingType) -> wgpu::BindGroupLayoutEntry {
    let visibility = wgpu::ShaderStages::COMPUTE | wgpu::ShaderStages::FRAGMENT;
    wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None }
}

pub fn describe_storage_buffer(min_size: u64) -> wgpu::BindingType {
    wgpu::BindingType::Buffer {
        ty: wgpu::BufferBindingType::Storage { read_only: false },
        has_dynamic_offset: false,
        min_binding_size: wgpu::BufferSize::new(min_size),
    }
}
