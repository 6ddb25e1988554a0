//! The table of built-in values: the stages, type and required features of each.
//!
//! WGSL: Built-in Inputs and Outputs

use wgslc_ir::{
    ArraySize, BuiltinValue, Extension, Feature, LanguageFeature, Scalar, Stage, Type, TypeId,
    Types,
};

use super::io::Direction;
use crate::check::Checker;

/// Whether `value` is valid as an input or output of `stage`.
pub fn is_builtin_available(value: BuiltinValue, stage: Stage, direction: Direction) -> bool {
    use BuiltinValue as B;
    use Direction::{Input, Output, PrimitiveOutput, VertexOutput};
    const SUBGROUP: &[B] = &[B::SubgroupInvocationId, B::SubgroupSize];
    const WORKGROUP: &[B] = &[
        B::LocalInvocationId,
        B::LocalInvocationIndex,
        B::GlobalInvocationId,
        B::GlobalInvocationIndex,
        B::WorkgroupId,
        B::WorkgroupIndex,
        B::NumWorkgroups,
        B::SubgroupId,
        B::NumSubgroups,
    ];
    const DRAW: &[B] = &[B::ViewIndex, B::DrawIndex];
    const LAUNCH: &[B] = &[B::RayInvocationId, B::NumRayInvocations];
    const RAY: &[B] = &[B::WorldRayOrigin, B::WorldRayDirection, B::RayTMin, B::RayTCurrentMax];
    const HIT: &[B] = &[
        B::InstanceIndex,
        B::PrimitiveIndex,
        B::InstanceCustomData,
        B::GeometryIndex,
        B::ObjectRayOrigin,
        B::ObjectRayDirection,
        B::ObjectToWorld,
        B::WorldToObject,
        B::HitKind,
        B::HitBarycentrics,
    ];
    const FRAGMENT: &[B] = &[
        B::Position,
        B::FrontFacing,
        B::PrimitiveIndex,
        B::SampleIndex,
        B::SampleMask,
        B::ViewIndex,
        B::Barycentric,
        B::BarycentricNoPerspective,
    ];
    let groups: &[&[B]] = match (stage, direction) {
        (Stage::Vertex, Input) => &[&[B::VertexIndex, B::InstanceIndex], DRAW],
        (Stage::Vertex, Output) | (_, VertexOutput) => {
            &[&[B::Position, B::ClipDistances, B::CullDistances]]
        }
        (_, PrimitiveOutput) => &[&[
            B::PointIndex,
            B::LineIndices,
            B::TriangleIndices,
            B::CullPrimitive,
            B::PrimitiveIndex,
        ]],
        (Stage::Fragment, Input) => &[FRAGMENT, SUBGROUP],
        (Stage::Fragment, Output) => &[&[B::FragDepth, B::SampleMask]],
        (Stage::Compute, Input) => &[WORKGROUP, SUBGROUP],
        (Stage::Task | Stage::Mesh, Input) => &[WORKGROUP, SUBGROUP, DRAW],
        (Stage::Task, Output) => &[&[B::MeshTaskSize]],
        (Stage::RayGeneration, Input) => &[LAUNCH, SUBGROUP],
        (Stage::Miss, Input) => &[LAUNCH, RAY, SUBGROUP],
        (Stage::AnyHit | Stage::ClosestHit, Input) => &[LAUNCH, RAY, HIT, SUBGROUP],
        (
            Stage::Compute
            | Stage::Mesh
            | Stage::RayGeneration
            | Stage::Miss
            | Stage::AnyHit
            | Stage::ClosestHit,
            Output,
        ) => &[],
    };
    groups.iter().any(|group| group.contains(&value))
}

const MAX_DISTANCES: u32 = 8;

/// The types that a built-in value can have.
#[derive(Clone, Copy)]
pub(super) enum BuiltinType {
    Exact(TypeId),
    /// An array of at most [`MAX_DISTANCES`] `f32`s.
    Distances,
    /// A fixed-size array of structures.
    MeshElements,
}

impl BuiltinType {
    pub fn matches(self, types: &Types, ty: TypeId) -> bool {
        match (self, types.get(ty)) {
            (Self::Exact(expected), _) => ty == expected,
            (Self::Distances, Type::Array { element, count: ArraySize::Fixed(count), .. }) => {
                element == TypeId::F32 && count <= MAX_DISTANCES
            }
            (Self::MeshElements, Type::Array { element, count: ArraySize::Fixed(_), .. }) => {
                types.as_struct(element).is_some()
            }
            (Self::Distances | Self::MeshElements, _) => false,
        }
    }

    pub fn describe(self, checker: &Checker) -> String {
        match self {
            Self::Exact(expected) => format!("`{}`", checker.display_type(expected)),
            Self::Distances => format!("`array<f32, N>` with N at most {MAX_DISTANCES}"),
            Self::MeshElements => "`array<T, N>` with a structure as T".to_owned(),
        }
    }
}

pub(super) fn get_builtin_type(value: BuiltinValue) -> BuiltinType {
    use BuiltinValue as B;
    BuiltinType::Exact(match value {
        B::ClipDistances | B::CullDistances => return BuiltinType::Distances,
        B::Vertices | B::Primitives => return BuiltinType::MeshElements,
        B::Barycentric
        | B::BarycentricNoPerspective
        | B::WorldRayOrigin
        | B::WorldRayDirection
        | B::ObjectRayOrigin
        | B::ObjectRayDirection => TypeId::vector(Scalar::F32, 3),
        B::HitBarycentrics => TypeId::vector(Scalar::F32, 2),
        B::LineIndices => TypeId::vector(Scalar::U32, 2),
        B::ObjectToWorld | B::WorldToObject => TypeId::matrix(Scalar::F32, 4, 3),
        B::Position => TypeId::vector(Scalar::F32, 4),
        B::FrontFacing | B::CullPrimitive => TypeId::BOOL,
        B::FragDepth | B::RayTMin | B::RayTCurrentMax => TypeId::F32,
        B::LocalInvocationId
        | B::GlobalInvocationId
        | B::WorkgroupId
        | B::NumWorkgroups
        | B::TriangleIndices
        | B::MeshTaskSize
        | B::RayInvocationId
        | B::NumRayInvocations => TypeId::vector(Scalar::U32, 3),
        B::VertexIndex
        | B::InstanceIndex
        | B::PrimitiveIndex
        | B::SampleIndex
        | B::SampleMask
        | B::LocalInvocationIndex
        | B::GlobalInvocationIndex
        | B::WorkgroupIndex
        | B::SubgroupInvocationId
        | B::SubgroupSize
        | B::SubgroupId
        | B::NumSubgroups
        | B::ViewIndex
        | B::DrawIndex
        | B::PointIndex
        | B::VertexCount
        | B::PrimitiveCount
        | B::InstanceCustomData
        | B::GeometryIndex
        | B::HitKind => TypeId::U32,
    })
}

pub(super) fn get_required_features(value: BuiltinValue) -> &'static [Feature] {
    use BuiltinValue as B;
    const SUBGROUPS: Feature = Feature::Extension(Extension::Subgroups);
    match value {
        B::ClipDistances => &[Feature::Extension(Extension::ClipDistances)],
        B::PrimitiveIndex => &[Feature::Extension(Extension::PrimitiveIndex)],
        B::GlobalInvocationIndex | B::WorkgroupIndex => {
            &[Feature::Language(LanguageFeature::LinearIndexing)]
        }
        B::SubgroupInvocationId | B::SubgroupSize => &[SUBGROUPS],
        B::SubgroupId | B::NumSubgroups => {
            &[SUBGROUPS, Feature::Language(LanguageFeature::SubgroupId)]
        }
        B::VertexIndex
        | B::InstanceIndex
        | B::Position
        | B::FrontFacing
        | B::FragDepth
        | B::SampleIndex
        | B::SampleMask
        | B::LocalInvocationId
        | B::LocalInvocationIndex
        | B::GlobalInvocationId
        | B::WorkgroupId
        | B::NumWorkgroups => &[],
        B::DrawIndex => &[Feature::Extension(Extension::DrawIndex)],
        B::CullPrimitive
        | B::PointIndex
        | B::LineIndices
        | B::TriangleIndices
        | B::VertexCount
        | B::Vertices
        | B::PrimitiveCount
        | B::Primitives => &[Feature::Extension(Extension::WgpuMeshShader)],
        // These need only their dialect, or the extension of their stage.
        B::ViewIndex
        | B::Barycentric
        | B::BarycentricNoPerspective
        | B::CullDistances
        | B::MeshTaskSize
        | B::RayInvocationId
        | B::NumRayInvocations
        | B::InstanceCustomData
        | B::GeometryIndex
        | B::WorldRayOrigin
        | B::WorldRayDirection
        | B::ObjectRayOrigin
        | B::ObjectRayDirection
        | B::RayTMin
        | B::RayTCurrentMax
        | B::ObjectToWorld
        | B::WorldToObject
        | B::HitKind
        | B::HitBarycentrics => &[],
    }
}
