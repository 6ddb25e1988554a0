#![doc = include_str!("../../docs/validation.md")]

mod bindings;
mod default_layout;
mod fragment_outputs;
mod inter_stage;
mod layout;
mod limits;
mod matrices;
mod mesh;
mod ray_payloads;
mod render_state;
mod requirements;
mod rules;
mod shader;
mod varyings;
mod workgroups;

pub use layout::{
    BindingType, BufferType, LayoutEntry, PipelineLayout, SamplerType, Stages,
    StorageTextureAccess, TextureSampleType,
};
pub use limits::Limits;
pub use matrices::MatrixSupport;
pub use render_state::{ColorTarget, ComponentType, RenderState, Topology, VertexAttribute};
pub use requirements::{BufferRequirement, ImmediateSlots, Requirements};
pub use rules::Rules;
pub use shader::Shader;

use crate::{Error, ErrorKind, Stage};

/// Returns a pipeline-creation error with the formatted message, unless the condition is true.
macro_rules! ensure {
    ($condition:expr, $($message:tt)*) => {
        let is_valid: bool = $condition;
        if !is_valid {
            return Err($crate::validation::create_error(format_args!($($message)*)));
        }
    };
}
use ensure;

#[cold]
fn create_error(message: std::fmt::Arguments<'_>) -> Error {
    let diagnostic = wgslc_ir::Diagnostic::error(None, message.to_string());
    Error::new(ErrorKind::PipelineCreation, "", [diagnostic])
}

/// Validates pipelines for one device.
#[derive(Clone, Copy, Debug, Default)]
pub struct Validator {
    limits: Limits,
    rules: Rules,
    uses_emitted_bindings: bool,
}

impl Validator {
    /// Returns a validator for layouts that number their entries as the WGSL source does.
    pub const fn new(limits: Limits, rules: Rules) -> Self {
        Self { limits, rules, uses_emitted_bindings: false }
    }

    /// Returns a validator for layouts that describe the SPIR-V instead. Their entries have
    /// reflection's `emitted` numbers, and an external texture is its planes and a buffer.
    #[must_use]
    pub const fn with_emitted_bindings(self) -> Self {
        Self { uses_emitted_bindings: true, ..self }
    }

    /// Validates a compute pipeline, and returns what each dispatch must satisfy.
    /// [`MatrixSupport`] validates its subgroup matrices.
    ///
    /// # Errors
    /// If `shader` is not a compute shader, or does not match `layout` or the limits.
    pub fn validate_compute_pipeline(
        &self,
        shader: Shader<'_>,
        layout: &PipelineLayout,
    ) -> Result<Requirements, Error> {
        check_stages(&[shader], "compute", |stages| stages == [Stage::Compute])?;
        self.validate_stages(&[shader], layout)
    }

    /// Validates a render pipeline, and returns what each draw must satisfy.
    ///
    /// `shaders` are in pipeline order: a vertex shader, or else a mesh shader after any task
    /// shader; and then any fragment shader.
    ///
    /// # Errors
    /// If `shaders` do not match each other, `layout`, `state` or the limits.
    pub fn validate_render_pipeline(
        &self,
        shaders: &[Shader<'_>],
        layout: &PipelineLayout,
        state: &RenderState,
    ) -> Result<Requirements, Error> {
        check_stages(shaders, "render", |stages| {
            let geometry_stages = stages.strip_suffix(&[Stage::Fragment]).unwrap_or(stages);
            matches!(geometry_stages, [Stage::Vertex] | [Stage::Mesh] | [Stage::Task, Stage::Mesh])
        })?;
        let requirements = self.validate_stages(shaders, layout)?;
        let find_stage = |stage| {
            shaders.iter().map(|shader| shader.entry_point).find(|entry| entry.stage == stage)
        };
        let fragment = find_stage(Stage::Fragment);
        let producer = if let Some(mesh) = find_stage(Stage::Mesh) {
            mesh::check_mesh_inputs(mesh, find_stage(Stage::Task))?;
            mesh::check_mesh_outputs(mesh, state, &self.limits)?;
            fragment.map_or(Ok(()), |fragment| mesh::check_primitive_index(mesh, fragment))?;
            mesh
        } else {
            let vertex = shaders[0].entry_point;
            inter_stage::check_vertex_inputs(vertex, state)?;
            inter_stage::check_vertex_outputs(vertex, state, &self.limits)?;
            vertex
        };
        if let Some(fragment) = fragment {
            inter_stage::check_fragment_inputs(fragment, producer, &self.limits, self.rules)?;
            self.check_fragment_outputs(fragment, state)?;
        }
        Ok(requirements)
    }

    /// Validates a ray tracing pipeline, and returns what each launch must satisfy.
    ///
    /// `shaders` are the ray generation shader, and then the miss and hit shaders in any order.
    ///
    /// # Errors
    /// If `shaders` have different payload types, or do not match `layout`.
    pub fn validate_ray_tracing_pipeline(
        &self,
        shaders: &[Shader<'_>],
        layout: &PipelineLayout,
    ) -> Result<Requirements, Error> {
        check_stages(shaders, "ray tracing", |stages| {
            let is_ray_stage =
                |stage: &Stage| matches!(stage, Stage::Miss | Stage::ClosestHit | Stage::AnyHit);
            matches!(stages, [Stage::RayGeneration, rest @ ..] if rest.iter().all(is_ray_stage))
        })?;
        ray_payloads::check_ray_payloads(shaders)?;
        self.validate_stages(shaders, layout)
    }

    // WebGPU: validating GPUProgrammableStage
    fn validate_stages(
        &self,
        shaders: &[Shader<'_>],
        layout: &PipelineLayout,
    ) -> Result<Requirements, Error> {
        for shader in shaders {
            self.validate_bindings(shader.entry_point, layout)?;
            workgroups::check_workgroup(shader.entry_point, &self.limits)?;
            mesh::check_task_payload(shader.entry_point, &self.limits)?;
        }
        Ok(self.collect_requirements(shaders, layout))
    }
}

fn check_stages(
    shaders: &[Shader<'_>],
    kind: &str,
    is_valid: fn(&[Stage]) -> bool,
) -> Result<(), Error> {
    let stages: Vec<_> = shaders.iter().map(|shader| shader.entry_point.stage).collect();
    ensure!(
        is_valid(&stages),
        "a {kind} pipeline cannot have the stages [{}]",
        stages.iter().map(|stage| stage.name()).collect::<Vec<_>>().join(", ")
    );
    Ok(())
}
