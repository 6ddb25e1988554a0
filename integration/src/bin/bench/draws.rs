//! The time to encode draws, from `create_command_encoder` through `finish`.

use std::time::{Duration, Instant};

use anyhow::Result;
use integration::{Compiler, Gpu};

use crate::open_gpu;
use crate::report::compare_compilers;

const DRAW_COUNT: usize = 10_000;
const BIND_GROUP_COUNT: usize = 100;
const BUFFER_SIZE: u64 = 64;
const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

const SOURCE: &str = "
    @group(0) @binding(0) var<uniform> camera: mat4x4f;
    @group(1) @binding(0) var<uniform> model: mat4x4f;
    @vertex fn vertex_main(@location(0) position: vec4f) -> @builtin(position) vec4f {
        return camera * model * position;
    }
    @fragment fn fragment_main() -> @location(0) vec4f { return vec4f(1); }";

/// Every workload changes a bind group before each draw. Each adds to the one before it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Workload {
    BindGroup,
    /// Without a minimum in the layout, buffer sizes are validated at each draw.
    NoMinBindingSize,
    VariedBufferSizes,
    PipelineAndVertexBuffer,
}

const WORKLOADS: [(Workload, &str); 4] = [
    (Workload::BindGroup, "10,000 draws, each with a different bind group"),
    (Workload::NoMinBindingSize, "  and no min_binding_size"),
    (Workload::VariedBufferSizes, "  and a different buffer size"),
    (Workload::PipelineAndVertexBuffer, "  and a different pipeline and vertex buffer"),
];

pub fn time_draws(round_count: u32) -> Result<()> {
    for (workload, name) in WORKLOADS {
        let scenes =
            [Scene::new(Compiler::Stock, workload)?, Scene::new(Compiler::Wgslc, workload)?];
        compare_compilers([name], round_count, |compiler| {
            Ok([scenes[compiler as usize].time_encoding()])
        })?;
    }
    Ok(())
}

struct Scene {
    workload: Workload,
    gpu: Gpu,
    target: wgpu::TextureView,
    pipelines: [wgpu::RenderPipeline; 2],
    vertex_buffers: [wgpu::Buffer; 2],
    bind_groups: [wgpu::BindGroup; BIND_GROUP_COUNT],
}

impl Scene {
    fn new(compiler: Compiler, workload: Workload) -> Result<Self> {
        let gpu = open_gpu(compiler)?;
        let device = &gpu.device;
        let create_buffer = |size, usage| {
            device.create_buffer(&wgpu::BufferDescriptor {
                label: None,
                size,
                usage,
                mapped_at_creation: false,
            })
        };
        let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: None,
            entries: &[wgpu::BindGroupLayoutEntry {
                binding: 0,
                visibility: wgpu::ShaderStages::VERTEX,
                ty: wgpu::BindingType::Buffer {
                    ty: wgpu::BufferBindingType::Uniform,
                    has_dynamic_offset: false,
                    min_binding_size: wgpu::BufferSize::new(BUFFER_SIZE)
                        .filter(|_| workload < Workload::NoMinBindingSize),
                },
                count: None,
            }],
        });
        let bind_groups = std::array::from_fn(|index| {
            let extra_size = if workload >= Workload::VariedBufferSizes { index * 16 } else { 0 };
            let buffer =
                create_buffer(BUFFER_SIZE + extra_size as u64, wgpu::BufferUsages::UNIFORM);
            let entries =
                &[wgpu::BindGroupEntry { binding: 0, resource: buffer.as_entire_binding() }];
            device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout: &layout,
                entries,
            })
        });
        let scene = Self {
            workload,
            target: gpu.create_target([64, 64], FORMAT, wgpu::TextureUsages::RENDER_ATTACHMENT),
            pipelines: std::array::from_fn(|_| create_pipeline(device, &layout)),
            vertex_buffers: std::array::from_fn(|_| {
                create_buffer(BUFFER_SIZE, wgpu::BufferUsages::VERTEX)
            }),
            bind_groups,
            gpu,
        };
        // Until a submission has initialized the buffers, wgpu records extra work for each use.
        scene.gpu.queue.submit([scene.encode_draws()]);
        scene.gpu.wait_until_idle()?;
        Ok(scene)
    }

    fn time_encoding(&self) -> Duration {
        let start = Instant::now();
        // Dropped after the measurement.
        let _commands = self.encode_draws();
        start.elapsed()
    }

    fn encode_draws(&self) -> wgpu::CommandBuffer {
        self.gpu.encode_render_pass(&self.target, |pass| {
            pass.set_bind_group(0, &self.bind_groups[0], &[]);
            for index in 0..DRAW_COUNT {
                if index == 0 || self.workload >= Workload::PipelineAndVertexBuffer {
                    pass.set_pipeline(&self.pipelines[index % 2]);
                    pass.set_vertex_buffer(0, self.vertex_buffers[index % 2].slice(..));
                }
                pass.set_bind_group(1, &self.bind_groups[index % BIND_GROUP_COUNT], &[]);
                pass.draw(0..3, 0..1);
            }
        })
    }
}

fn create_pipeline(
    device: &wgpu::Device,
    group_layout: &wgpu::BindGroupLayout,
) -> wgpu::RenderPipeline {
    let source = wgpu::ShaderSource::Wgsl(SOURCE.into());
    let module = device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        bind_group_layouts: &[Some(group_layout); 2],
        ..Default::default()
    });
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: Some(&layout),
        vertex: wgpu::VertexState {
            module: &module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[Some(wgpu::VertexBufferLayout {
                array_stride: 16,
                step_mode: wgpu::VertexStepMode::Vertex,
                attributes: &wgpu::vertex_attr_array![0 => Float32x4],
            })],
        },
        fragment: Some(wgpu::FragmentState {
            module: &module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(FORMAT.into())],
        }),
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}
