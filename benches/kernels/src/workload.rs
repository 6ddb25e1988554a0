//! A sequence of dispatches or draws with their bind groups, usable with any build of their kernel.

use anyhow::Result;
use testkit::gpu::{Buffer, Texture, get_gpu, wgpu};
use wgpu::{BindingResource, BindingType, BufferBindingType, TextureViewDimension};

/// Covers the render target with one triangle at depth 0.
const VERTEX_SHADER: &str = "
struct Vertex { @builtin(position) position: vec4f, @location(0) uv: vec2f }

@vertex
fn main(@builtin(vertex_index) index: u32) -> Vertex {
    let uv = vec2f(vec2u(index & 1, index >> 1)) * 2;
    return Vertex(vec4f(uv * 2 - 1, 0, 1), uv);
}";

pub enum Resource {
    Uniform(Buffer),
    Input(Buffer),
    Output(Buffer),
    Image(Texture),
    OutputImage(Texture),
    LinearSampler,
}

pub enum Command {
    /// Dispatches this many workgroups in x and y.
    Dispatch([u32; 2]),
    /// Clears this render target and shades each of its pixels.
    Draw(Texture),
}

pub struct Pass {
    /// Group 0, by binding number.
    pub resources: Vec<Resource>,
    pub command: Command,
}

/// The values of overrides, by name.
type Constants = [(&'static str, f64)];

/// A module whose entry point is `main`, with the overrides that wgpu has yet to apply.
pub struct Stage {
    pub module: wgpu::ShaderModule,
    pub constants: Vec<(&'static str, f64)>,
}

pub enum Pipeline {
    Compute(wgpu::ComputePipeline),
    Render(wgpu::RenderPipeline),
}

pub struct Workload {
    layout: wgpu::PipelineLayout,
    passes: Vec<(Pass, wgpu::BindGroup)>,
}

impl Workload {
    /// All the passes have the same kinds of resource and command.
    pub fn new(passes: Vec<Pass>) -> Self {
        let device = &get_gpu().device;
        let visibility = match passes[0].command {
            Command::Dispatch(_) => wgpu::ShaderStages::COMPUTE,
            Command::Draw(_) => wgpu::ShaderStages::FRAGMENT,
        };
        let entries: Vec<_> = (0..)
            .zip(&passes[0].resources)
            .map(|(binding, resource)| wgpu::BindGroupLayoutEntry {
                binding,
                visibility,
                ty: resource.to_binding_type(),
                count: None,
            })
            .collect();
        let descriptor = wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries };
        let group_layout = device.create_bind_group_layout(&descriptor);
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&group_layout)],
            ..Default::default()
        });
        let groups: Vec<_> =
            passes.iter().map(|pass| pass.create_bind_group(&group_layout)).collect();
        Self { layout, passes: passes.into_iter().zip(groups).collect() }
    }

    /// Creates a pipeline that is compatible with this kernel's workloads of any size.
    pub fn create_pipeline(
        &self,
        source: &str,
        constants: &Constants,
        compile_stage: impl Fn(&str, &Constants) -> Result<Stage>,
    ) -> Result<Pipeline> {
        let (device, layout) = (&get_gpu().device, Some(&self.layout));
        let Stage { module, constants } = &compile_stage(source, constants)?;
        let entry_point = Some("main");
        let compilation_options =
            wgpu::PipelineCompilationOptions { constants, ..Default::default() };
        Ok(match &self.passes[0].0.command {
            Command::Dispatch(_) => Pipeline::Compute(device.create_compute_pipeline(
                &wgpu::ComputePipelineDescriptor {
                    label: None,
                    layout,
                    module,
                    entry_point,
                    compilation_options,
                    cache: None,
                },
            )),
            Command::Draw(target) => {
                let vertex = wgpu::VertexState {
                    module: &compile_stage(VERTEX_SHADER, &[])?.module,
                    entry_point,
                    compilation_options: Default::default(),
                    buffers: &[],
                };
                let targets = &[Some(target.spec.format.into())];
                let fragment =
                    wgpu::FragmentState { module, entry_point, compilation_options, targets };
                Pipeline::Render(device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                    label: None,
                    layout,
                    vertex,
                    fragment: Some(fragment),
                    primitive: Default::default(),
                    depth_stencil: None,
                    multisample: Default::default(),
                    multiview_mask: None,
                    cache: None,
                }))
            }
        })
    }

    /// Runs all passes `repeat_count` times, and waits for completion. Queries 0 and 1 of
    /// `timestamps` receive the start and end times.
    pub fn run_passes(
        &self,
        pipeline: &Pipeline,
        repeat_count: u32,
        timestamps: Option<&wgpu::QuerySet>,
    ) {
        let passes: Vec<_> = (0..repeat_count).flat_map(|_| &self.passes).collect();
        get_gpu().wait_for_submission(get_gpu().submit(|encoder| match pipeline {
            Pipeline::Compute(pipeline) => {
                encode_dispatches(encoder, pipeline, &passes, timestamps)
            }
            Pipeline::Render(pipeline) => encode_draws(encoder, pipeline, &passes, timestamps),
        }));
    }

    /// Zeroes every output, runs the passes once, and returns the words of the last one's outputs.
    pub fn compute_output(&self, pipeline: &Pipeline) -> Vec<u32> {
        for resource in self.passes.iter().flat_map(|(pass, _)| &pass.resources) {
            resource.clear_output();
        }
        self.run_passes(pipeline, 1, None);
        let (pass, _) = self.passes.last().expect("a workload has a pass");
        match &pass.command {
            Command::Dispatch(_) => pass.resources.iter().flat_map(Resource::read_output).collect(),
            Command::Draw(target) => target.read(0),
        }
    }
}

fn encode_dispatches(
    encoder: &mut wgpu::CommandEncoder,
    pipeline: &wgpu::ComputePipeline,
    passes: &[&(Pass, wgpu::BindGroup)],
    timestamps: Option<&wgpu::QuerySet>,
) {
    let timestamp_writes = timestamps.map(|query_set| wgpu::ComputePassTimestampWrites {
        query_set,
        beginning_of_pass_write_index: Some(0),
        end_of_pass_write_index: Some(1),
    });
    let mut compute_pass =
        encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
    compute_pass.set_pipeline(pipeline);
    for (pass, group) in passes {
        let Command::Dispatch([x, y]) = pass.command else {
            panic!("a compute pipeline cannot draw")
        };
        compute_pass.set_bind_group(0, group, &[]);
        compute_pass.dispatch_workgroups(x, y, 1);
    }
}

/// Each draw has its own render pass, because a tiling driver skips draws that a later one covers.
fn encode_draws(
    encoder: &mut wgpu::CommandEncoder,
    pipeline: &wgpu::RenderPipeline,
    passes: &[&(Pass, wgpu::BindGroup)],
    timestamps: Option<&wgpu::QuerySet>,
) {
    for (index, (pass, group)) in passes.iter().enumerate() {
        let Command::Draw(target) = &pass.command else {
            panic!("a render pipeline cannot dispatch")
        };
        let (is_first, is_last) = (index == 0, index + 1 == passes.len());
        let timestamp_writes = timestamps.filter(|_| is_first || is_last).map(|query_set| {
            wgpu::RenderPassTimestampWrites {
                query_set,
                beginning_of_pass_write_index: is_first.then_some(0),
                end_of_pass_write_index: is_last.then_some(1),
            }
        });
        let mut render_pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &target.raw.create_view(&Default::default()),
                depth_slice: None,
                resolve_target: None,
                ops: Default::default(),
            })],
            timestamp_writes,
            ..Default::default()
        });
        render_pass.set_pipeline(pipeline);
        render_pass.set_bind_group(0, group, &[]);
        render_pass.draw(0..3, 0..1);
    }
}

impl Pass {
    fn create_bind_group(&self, layout: &wgpu::BindGroupLayout) -> wgpu::BindGroup {
        let sampler = get_gpu().device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            ..Default::default()
        });
        let views: Vec<_> = self.resources.iter().map(|_| std::cell::OnceCell::new()).collect();
        let resources = self.resources.iter().zip(&views).map(|(resource, view)| match resource {
            Resource::Uniform(buffer) | Resource::Input(buffer) | Resource::Output(buffer) => {
                buffer.raw.as_entire_binding()
            }
            Resource::Image(texture) | Resource::OutputImage(texture) => {
                let view = view.get_or_init(|| texture.raw.create_view(&Default::default()));
                BindingResource::TextureView(view)
            }
            Resource::LinearSampler => BindingResource::Sampler(&sampler),
        });
        let entries: Vec<_> = (0..)
            .zip(resources)
            .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource })
            .collect();
        let descriptor = wgpu::BindGroupDescriptor { label: None, layout, entries: &entries };
        get_gpu().device.create_bind_group(&descriptor)
    }
}

impl Resource {
    fn to_binding_type(&self) -> BindingType {
        let buffer =
            |ty| BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
        match self {
            Self::Uniform(_) => buffer(BufferBindingType::Uniform),
            Self::Input(_) => buffer(BufferBindingType::Storage { read_only: true }),
            Self::Output(_) => buffer(BufferBindingType::Storage { read_only: false }),
            Self::Image(texture) => BindingType::Texture {
                sample_type: texture.spec.format.sample_type(None, None).expect("a color format"),
                view_dimension: TextureViewDimension::D2,
                multisampled: false,
            },
            Self::OutputImage(texture) => BindingType::StorageTexture {
                access: wgpu::StorageTextureAccess::WriteOnly,
                format: texture.spec.format,
                view_dimension: TextureViewDimension::D2,
            },
            Self::LinearSampler => BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
        }
    }

    fn clear_output(&self) {
        match self {
            Self::Output(buffer) => {
                get_gpu().submit(|encoder| encoder.clear_buffer(&buffer.raw, 0, None));
            }
            Self::OutputImage(texture) => {
                let format = texture.spec.format;
                let byte_count = format.theoretical_memory_footprint(texture.raw.size());
                texture.write(0, &vec![0u8; byte_count as usize]);
            }
            Self::Uniform(_) | Self::Input(_) | Self::Image(_) | Self::LinearSampler => {}
        }
    }

    /// Returns no words for a resource that is not an output.
    fn read_output(&self) -> Vec<u32> {
        match self {
            Self::Output(buffer) => buffer.read(),
            Self::OutputImage(texture) => texture.read(0),
            Self::Uniform(_) | Self::Input(_) | Self::Image(_) | Self::LinearSampler => Vec::new(),
        }
    }
}
