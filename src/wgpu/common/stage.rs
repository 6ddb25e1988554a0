//! The steps of pipeline creation that a plain device and a wrapped device share.

use super::{Layout, wgpu};
use crate::reflection::EntryPoint;
use crate::validation::{PipelineLayout, RenderState, Requirements, Shader, Validator};
use crate::{Error, Module, Options, Output, SpirvVersion, Stage};
use std::num::NonZeroU32;

/// One stage of a pipeline.
#[derive(Clone, Debug)]
pub struct ShaderStage<'a> {
    /// The shader.
    pub module: &'a Module,
    /// The name of the entry point. It can be `None` if the module has only one for this stage.
    pub entry_point: Option<&'a str>,
    /// The values of overrides, and whether workgroup memory is zeroed.
    pub compilation_options: wgpu::PipelineCompilationOptions<'a>,
}

impl<'a> ShaderStage<'a> {
    /// Returns the module's only entry point for the stage, with default options.
    pub fn new(module: &'a Module) -> Self {
        Self { module, entry_point: None, compilation_options: Default::default() }
    }

    pub(super) fn select(&self, stage: Stage) -> Result<Shader<'a>, Error> {
        Shader::select(self.module.reflection(), stage, self.entry_point)
    }

    /// Compiles `shader`, which is the result of `select`, with the device's `options`.
    pub(super) fn compile(
        &self,
        shader: Shader,
        layout: &PipelineLayout,
        mut options: Options,
    ) -> Result<Output, Error> {
        let wgpu::PipelineCompilationOptions { constants, zero_initialize_workgroup_memory } =
            self.compilation_options;
        for &(key, value) in constants {
            // WebGPU: the pipeline-overridable constant identifier string
            let named = shader.reflection.overrides.iter().find(|constant| constant.name == key);
            if let Some(id) = named.and_then(|constant| constant.id) {
                let message =
                    format!("the override `{key}` has `@id({id})`, so its key is \"{id}\"");
                return Err(Error::from_message(message));
            }
            options.overrides.push((key.into(), value));
        }
        // As in wgpu-hal, the layout's count replaces the declared one. It bounds every index.
        for resource in
            shader.entry_point.resources.iter().filter(|resource| resource.array.is_some())
        {
            let count = layout.entries.get(&resource.declared).and_then(|entry| entry.count);
            options
                .bindings
                .array_counts
                .insert(resource.declared, count.unwrap_or(NonZeroU32::MIN));
        }
        options.entry_point = Some(shader.entry_point.name.clone());
        options.safety.workgroup_zeroing = zero_initialize_workgroup_memory;
        options.version = get_min_version(shader.entry_point).unwrap_or(options.version);
        self.module.compile(&options)
    }
}

/// Returns the SPIR-V version that `entry_point` needs only because wgpu creates its pipeline.
// VUID-RuntimeSpirv-OpTypeCooperativeMatrixKHR-10770: wgpu never sets `REQUIRE_FULL_SUBGROUPS`.
pub(super) fn get_min_version(entry_point: &EntryPoint) -> Option<SpirvVersion> {
    (!entry_point.subgroup_matrices.is_empty()).then_some(SpirvVersion::V1_6)
}

/// The kind of a pipeline, with the state that its validation needs.
pub(super) enum PipelineKind {
    Compute,
    Render(RenderState),
    #[allow(dead_code, reason = "wgpu 30 has no ray tracing pipelines")]
    RayTracing,
}

impl PipelineKind {
    /// `outputs` has one entry point for each stage, in pipeline order.
    pub fn validate(
        &self,
        validator: &Validator,
        outputs: &[Output],
        layout: &PipelineLayout,
    ) -> Result<Requirements, Error> {
        let shaders: Vec<Shader> = outputs
            .iter()
            .map(|output| Shader::new(&output.reflection, &output.reflection.entry_points[0]))
            .collect();
        match self {
            Self::Compute => validator.validate_compute_pipeline(shaders[0], layout),
            Self::Render(state) => validator.validate_render_pipeline(&shaders, layout, state),
            Self::RayTracing => validator.validate_ray_tracing_pipeline(&shaders, layout),
        }
    }
}

/// Creates a shader module from each of `outputs`.
///
/// # Safety
/// The modules must be used as the contract of [`Descriptor`](super::Descriptor) requires.
#[expect(unsafe_code, reason = "wgpu does not validate a passthrough module")]
pub(super) unsafe fn create_shader_modules(
    device: &wgpu::Device,
    label: wgpu::Label,
    layout: &Layout,
    outputs: Vec<Output>,
) -> Result<Vec<wgpu::ShaderModule>, Error> {
    let create_module = |output: Output| {
        let descriptor = layout.unchecked_descriptor(output.words, wgpu::ShaderStages::all())?;
        let descriptor = wgpu::ShaderModuleDescriptorPassthrough {
            label,
            entry_points: descriptor.entry_points.to_vec().into(),
            spirv: descriptor.spirv,
            ..Default::default()
        };
        // SAFETY: the caller keeps the contract.
        Ok(unsafe { device.create_shader_module_passthrough(descriptor) })
    };
    outputs.into_iter().map(create_module).collect()
}
