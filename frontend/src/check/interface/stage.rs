//! The rules for the entry points of each stage.

use wgslc_ir::{BuiltinValue, Extension, Stage};

use super::io::Direction;
use crate::syntax::AttributeKind;

/// The stage that `attribute` declares, if it is a shader stage attribute.
pub fn find_declared_stage(attribute: AttributeKind) -> Option<Stage> {
    Stage::ALL.iter().copied().find(|stage| match stage {
        Stage::Vertex => matches!(attribute, AttributeKind::Vertex),
        Stage::Fragment => matches!(attribute, AttributeKind::Fragment),
        Stage::Compute => matches!(attribute, AttributeKind::Compute),
        Stage::Task => matches!(attribute, AttributeKind::Task),
        Stage::Mesh => matches!(attribute, AttributeKind::Mesh(_)),
        Stage::RayGeneration => matches!(attribute, AttributeKind::RayGeneration),
        Stage::AnyHit => matches!(attribute, AttributeKind::AnyHit),
        Stage::ClosestHit => matches!(attribute, AttributeKind::ClosestHit),
        Stage::Miss => matches!(attribute, AttributeKind::Miss),
    })
}

/// The extension that a shader must enable to declare an entry point of `stage`.
pub fn get_stage_extension(stage: Stage) -> Option<Extension> {
    match stage {
        Stage::Vertex | Stage::Fragment | Stage::Compute => None,
        Stage::Task | Stage::Mesh => Some(Extension::WgpuMeshShader),
        Stage::RayGeneration | Stage::AnyHit | Stage::ClosestHit | Stage::Miss => {
            Some(Extension::WgpuRayTracingPipeline)
        }
    }
}

/// Whether the parameters and the result of `stage` can have a `@location`.
// WGSL: User-defined Inputs and Outputs
pub fn has_user_io(stage: Stage) -> bool {
    match stage {
        Stage::Vertex | Stage::Fragment => true,
        Stage::Compute
        | Stage::Task
        | Stage::Mesh
        | Stage::RayGeneration
        | Stage::AnyHit
        | Stage::ClosestHit
        | Stage::Miss => false,
    }
}

/// Whether an entry point of `stage` can return a value.
// WGSL: Entry Point Declaration
pub fn has_result(stage: Stage) -> bool {
    has_user_io(stage) || stage == Stage::Task
}

/// The built-in value that an entry point of `stage` must return.
// WGSL: Restrictions on Functions
pub fn get_required_output(stage: Stage) -> Option<BuiltinValue> {
    match stage {
        Stage::Vertex => Some(BuiltinValue::Position),
        Stage::Task => Some(BuiltinValue::MeshTaskSize),
        Stage::Fragment
        | Stage::Compute
        | Stage::Mesh
        | Stage::RayGeneration
        | Stage::AnyHit
        | Stage::ClosestHit
        | Stage::Miss => None,
    }
}

/// Whether the `@location` inputs or outputs of `stage` are interpolated by the rasterizer.
// WGSL: Interpolation
pub fn is_interpolated(stage: Stage, direction: Direction) -> bool {
    match direction {
        Direction::Input => stage == Stage::Fragment,
        Direction::Output => stage == Stage::Vertex,
        Direction::VertexOutput => true,
        Direction::PrimitiveOutput => false,
    }
}

/// The name of `stage` with its indefinite article.
pub fn format_stage(stage: Stage) -> String {
    format!("{} {stage}", if stage == Stage::AnyHit { "an" } else { "a" })
}
