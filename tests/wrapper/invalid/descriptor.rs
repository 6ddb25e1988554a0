//! A compact description of a pipeline.

use super::{Run, Step};
use wgpu::{BindGroupLayoutEntry, BindingType, ShaderStages};

/// The vertex shader of a case that is about another stage.
pub const VERTEX_SHADER: &str = "@vertex fn vs() -> @builtin(position) vec4f { return vec4f(); }";
pub const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

#[derive(Default)]
pub struct Descriptor {
    pub source: String,
    /// Of the compute or the fragment stage, as `constants` are.
    pub entry_point: Option<&'static str>,
    pub constants: Vec<(&'static str, f64)>,
    pub layout: Option<wgpu::PipelineLayout>,
    pub attributes: Vec<wgpu::VertexAttribute>,
    pub topology: wgpu::PrimitiveTopology,
    pub targets: Vec<Option<wgpu::ColorTargetState>>,
    pub depth_stencil: Option<wgpu::DepthStencilState>,
    pub multisample: wgpu::MultisampleState,
}

impl Descriptor {
    /// Returns a pipeline with the default layout, and only a depth attachment.
    pub fn new(source: impl Into<String>) -> Self {
        let depth_stencil = Some(wgpu::DepthStencilState {
            format: DEPTH_FORMAT,
            depth_write_enabled: Some(false),
            depth_compare: None,
            stencil: Default::default(),
            bias: Default::default(),
        });
        Self { source: source.into(), depth_stencil, ..Self::default() }
    }

    pub fn with_layout(self, layout: wgpu::PipelineLayout) -> Self {
        Self { layout: Some(layout), ..self }
    }

    fn create_module(&self, run: &Run) -> wgpu::ShaderModule {
        let source = wgpu::ShaderSource::Wgsl(self.source.as_str().into());
        let descriptor = wgpu::ShaderModuleDescriptor { label: None, source };
        run.record(Step::CreateShaderModule, || run.device.create_shader_module(descriptor))
    }

    fn get_options(&self) -> wgpu::PipelineCompilationOptions<'_> {
        wgpu::PipelineCompilationOptions { constants: &self.constants, ..Default::default() }
    }

    pub fn create_compute(&self, run: &Run) -> wgpu::ComputePipeline {
        let descriptor = wgpu::ComputePipelineDescriptor {
            label: None,
            layout: self.layout.as_ref(),
            module: &self.create_module(run),
            entry_point: self.entry_point,
            compilation_options: self.get_options(),
            cache: None,
        };
        run.record(Step::CreatePipeline, || run.device.create_compute_pipeline(&descriptor))
    }

    /// The pipeline has a fragment stage if the source has `@fragment`.
    fn describe_fragment<'a>(
        &'a self,
        module: &'a wgpu::ShaderModule,
    ) -> Option<wgpu::FragmentState<'a>> {
        self.source.contains("@fragment").then(|| wgpu::FragmentState {
            module,
            entry_point: self.entry_point,
            compilation_options: self.get_options(),
            targets: &self.targets,
        })
    }

    pub fn create_render(&self, run: &Run) -> wgpu::RenderPipeline {
        let module = &self.create_module(run);
        let buffer = (!self.attributes.is_empty()).then(|| wgpu::VertexBufferLayout {
            array_stride: 64,
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes: &self.attributes,
        });
        let descriptor = wgpu::RenderPipelineDescriptor {
            label: None,
            layout: self.layout.as_ref(),
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[buffer],
            },
            primitive: wgpu::PrimitiveState { topology: self.topology, ..Default::default() },
            depth_stencil: self.depth_stencil.clone(),
            multisample: self.multisample,
            fragment: self.describe_fragment(module),
            multiview_mask: None,
            cache: None,
        };
        run.record(Step::CreatePipeline, || run.device.create_render_pipeline(&descriptor))
    }

    pub fn create_mesh(&self, run: &Run, has_task: bool) -> wgpu::RenderPipeline {
        let (module, entry_point) = (&self.create_module(run), None);
        let task = wgpu::TaskState { module, entry_point, compilation_options: Default::default() };
        let descriptor = wgpu::MeshPipelineDescriptor {
            label: None,
            layout: self.layout.as_ref(),
            task: has_task.then_some(task),
            mesh: wgpu::MeshState { module, entry_point, compilation_options: Default::default() },
            primitive: wgpu::PrimitiveState { topology: self.topology, ..Default::default() },
            depth_stencil: self.depth_stencil.clone(),
            multisample: self.multisample,
            fragment: self.describe_fragment(module),
            multiview: None,
            cache: None,
        };
        run.record(Step::CreatePipeline, || run.device.create_mesh_pipeline(&descriptor))
    }

    pub fn create_ray_tracing(&self, run: &Run) -> wgpu::RayTracingPipeline {
        let module = &self.create_module(run);
        let stage = wgpu::RayTracingStage {
            module,
            entry_point: None,
            compilation_options: Default::default(),
        };
        let hit = wgpu::RayTracingIntersectionDescriptor::Triangle {
            closest_hit: stage.clone(),
            any_hit: None,
        };
        let descriptor = wgpu::RayTracingPipelineDescriptor {
            label: None,
            layout: self.layout.as_ref(),
            ray_generation: stage.clone(),
            miss: stage,
            intersections: &[hit],
            max_recursion_depth: 1,
            cache: None,
        };
        run.record(Step::CreatePipeline, || run.device.create_ray_tracing_pipeline(&descriptor))
    }
}

impl Run {
    /// Returns a layout with `types` at consecutive bindings.
    pub fn create_group_layout(
        &self,
        visibility: ShaderStages,
        types: &[BindingType],
    ) -> wgpu::BindGroupLayout {
        let entries = &(0..)
            .zip(types)
            .map(|(binding, &ty)| BindGroupLayoutEntry { binding, visibility, ty, count: None })
            .collect::<Vec<_>>();
        self.device
            .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries })
    }

    pub fn create_layout(
        &self,
        bind_group_layouts: &[Option<&wgpu::BindGroupLayout>],
        immediate_size: u32,
    ) -> wgpu::PipelineLayout {
        let descriptor =
            wgpu::PipelineLayoutDescriptor { label: None, bind_group_layouts, immediate_size };
        self.record(Step::CreatePipelineLayout, || self.device.create_pipeline_layout(&descriptor))
    }
}

/// A `min_size` of 0 is no minimum.
pub fn create_buffer_type(ty: wgpu::BufferBindingType, min_size: u64) -> BindingType {
    let min_binding_size = wgpu::BufferSize::new(min_size);
    BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size }
}

pub fn create_texture_type(sample_type: wgpu::TextureSampleType) -> BindingType {
    let view_dimension = wgpu::TextureViewDimension::D2;
    BindingType::Texture { sample_type, view_dimension, multisampled: false }
}
