//! Safe functions that create one pipeline on a plain device.

use super::device::create_validator;
use super::hal::query_vulkan_features;
use super::render_state::FixedFunctionState;
use super::stage::{PipelineKind, create_shader_modules};
use super::{Layout, ShaderStage, options_for, required_features, wgpu};
use crate::validation::Requirements;
use crate::{Binding, Error, Output, Stage};
use std::num::NonZeroU32;

/// The argument of [`create_compute_pipeline`].
#[derive(Clone, Debug)]
pub struct ComputePipelineDescriptor<'a> {
    /// The debug label.
    pub label: wgpu::Label<'a>,
    /// The entries of the pipeline layout. By default they are derived from the shader.
    pub layout: Option<&'a Layout>,
    /// The compute stage.
    pub compute: ShaderStage<'a>,
    /// The pipeline cache.
    pub cache: Option<&'a wgpu::PipelineCache>,
}

/// The argument of [`create_render_pipeline`].
#[derive(Clone, Debug)]
pub struct RenderPipelineDescriptor<'a> {
    /// The debug label.
    pub label: wgpu::Label<'a>,
    /// The entries of the pipeline layout. By default they are derived from the shaders.
    pub layout: Option<&'a Layout>,
    /// The vertex stage.
    pub vertex: ShaderStage<'a>,
    /// The layouts of the vertex buffers.
    pub buffers: &'a [Option<wgpu::VertexBufferLayout<'a>>],
    /// The fragment stage.
    pub fragment: Option<ShaderStage<'a>>,
    /// The color targets of the fragment stage.
    pub targets: &'a [Option<wgpu::ColorTargetState>],
    /// The state of primitive assembly and rasterization.
    pub primitive: wgpu::PrimitiveState,
    /// The state of the depth and stencil tests.
    pub depth_stencil: Option<wgpu::DepthStencilState>,
    /// The multisampling state.
    pub multisample: wgpu::MultisampleState,
    /// The views that a multiview pass renders.
    pub multiview_mask: Option<NonZeroU32>,
    /// The pipeline cache.
    pub cache: Option<&'a wgpu::PipelineCache>,
}

impl<'a> ComputePipelineDescriptor<'a> {
    /// Returns a descriptor with a derived layout.
    pub fn new(compute: ShaderStage<'a>) -> Self {
        Self { label: None, layout: None, compute, cache: None }
    }
}

impl<'a> RenderPipelineDescriptor<'a> {
    /// Returns a descriptor with a derived layout, default state, and no fragment stage.
    pub fn new(vertex: ShaderStage<'a>) -> Self {
        Self {
            label: None,
            layout: None,
            vertex,
            buffers: &[],
            fragment: None,
            targets: &[],
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        }
    }
}

/// Compiles, validates and creates a compute pipeline on a device that is not wrapped.
///
/// The pipeline's `get_bind_group_layout` returns its layouts. They are interchangeable with any
/// that have the same entries. wgpu reports the errors that do not involve the shader itself.
///
/// # Errors
/// - If `device` is not Vulkan 1.1 or later, or lacks one of the [`required_features`].
/// - If the shader does not compile, or fails WebGPU's pipeline validation.
/// - If the pipeline needs a check at each dispatch, which only a wrapped device can make: the
///   shader uses a buffer whose entry has no `min_binding_size`, or immediate data on wgpu 31.
pub fn create_compute_pipeline(
    device: &wgpu::Device,
    descriptor: &ComputePipelineDescriptor,
) -> Result<wgpu::ComputePipeline, Error> {
    let &ComputePipelineDescriptor { label, layout, ref compute, cache } = descriptor;
    let stages = [(Stage::Compute, compute)];
    let (modules, layout) = build_stages(device, label, layout, &stages, &PipelineKind::Compute)?;
    Ok(device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label,
        layout: Some(&layout),
        module: &modules[0],
        entry_point: None,
        compilation_options: Default::default(),
        cache,
    }))
}

/// Compiles, validates and creates a render pipeline on a device that is not wrapped.
///
/// # Errors
/// As for [`create_compute_pipeline`].
pub fn create_render_pipeline(
    device: &wgpu::Device,
    descriptor: &RenderPipelineDescriptor,
) -> Result<wgpu::RenderPipeline, Error> {
    let &RenderPipelineDescriptor {
        label,
        buffers,
        targets,
        primitive,
        multisample,
        multiview_mask,
        ..
    } = descriptor;
    let depth_stencil = descriptor.depth_stencil.as_ref();
    let state = FixedFunctionState { buffers, primitive, depth_stencil, multisample, targets };
    let mut stages = vec![(Stage::Vertex, &descriptor.vertex)];
    stages.extend(descriptor.fragment.as_ref().map(|fragment| (Stage::Fragment, fragment)));
    let kind = PipelineKind::Render(state.import());
    let (modules, layout) = build_stages(device, label, descriptor.layout, &stages, &kind)?;
    Ok(device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label,
        layout: Some(&layout),
        vertex: wgpu::VertexState {
            module: &modules[0],
            entry_point: None,
            compilation_options: Default::default(),
            buffers,
        },
        fragment: modules.get(1).map(|module| wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets,
        }),
        primitive,
        depth_stencil: depth_stencil.cloned(),
        multisample,
        multiview_mask,
        cache: descriptor.cache,
    }))
}

/// Returns a shader module for each of `stages`, and the only layout that they are valid for.
fn build_stages(
    device: &wgpu::Device,
    label: wgpu::Label,
    layout: Option<&Layout>,
    stages: &[(Stage, &ShaderStage)],
    kind: &PipelineKind,
) -> Result<(Vec<wgpu::ShaderModule>, wgpu::PipelineLayout), Error> {
    let vulkan = query_vulkan_features(device)
        .ok_or_else(|| Error::from_message("the device is not Vulkan 1.1 or later".into()))?;
    let options = vulkan.configure_options(options_for(&device.limits()));
    let validator = create_validator(&device.limits()).with_emitted_bindings();
    let shaders = stages.iter().map(|&(stage, source)| source.select(stage));
    let shaders = shaders.collect::<Result<Vec<_>, _>>()?;
    let (description, layout) = match layout {
        Some(layout) => (layout.import(), layout.clone()),
        None => {
            let derived =
                validator.derive_layout(shaders.iter().map(|shader| shader.entry_point))?;
            let layout = Layout::export(&derived)?;
            (derived, layout)
        }
    };

    let mut outputs = Vec::new();
    for (&(_, source), shader) in stages.iter().zip(shaders) {
        let output = source.compile(shader, &description, options.clone())?;
        check_features(device.features(), &output)?;
        vulkan.check_capabilities(&output)?;
        outputs.push(output);
    }
    check_requirements(&kind.validate(&validator, &outputs, &description)?)?;

    let pipeline_layout = layout.create(device)?.pipeline;
    // SAFETY: the features and the pipeline are validated, the layout guarantees the buffer sizes,
    // and the callers put the modules only into that pipeline, with `pipeline_layout`.
    #[expect(unsafe_code, reason = "wgpu does not validate a passthrough module")]
    let modules = unsafe { create_shader_modules(device, label, &layout, outputs) }?;
    Ok((modules, pipeline_layout))
}

fn check_features(enabled: wgpu::Features, output: &Output) -> Result<(), Error> {
    let name = &output.reflection.entry_points[0].name;
    let message = match required_features(&output.reflection) {
        Some(required) if enabled.contains(required) => return Ok(()),
        Some(required) => format!("`{name}` needs {}, which the device lacks", required - enabled),
        None => format!("`{name}` needs a feature that wgpu does not have"),
    };
    Err(Error::from_message(message))
}

/// Rejects a pipeline that would have to be checked at each draw or dispatch.
fn check_requirements(requirements: &Requirements) -> Result<(), Error> {
    let message = if let Some(buffer) = requirements.buffers.first() {
        let Binding { group, binding } = buffer.binding;
        format!(
            "the entry for `{}` at group {group}, binding {binding} needs a `min_binding_size` of \
             at least {}, unless the device is from `wrap_instance`",
            buffer.name, buffer.min_size
        )
    } else if !requirements.is_empty() {
        "a shader with immediate data needs a device from `wrap_instance`, which checks that the \
         data is set"
            .into()
    } else {
        return Ok(());
    };
    Err(Error::from_message(message))
}
