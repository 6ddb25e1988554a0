//! The values of Vulkan's enums and flags, from the Vulkan registry.

use wgslc::Stage;
use wgslc::reflection::{Scalar, Type};

use super::data::*;

/// `VkDescriptorType`
#[derive(Clone, Copy)]
pub(super) enum DescriptorType {
    Sampler = 0,
    CombinedImageSampler = 1,
    SampledImage = 2,
    StorageImage = 3,
    UniformBuffer = 6,
    StorageBuffer = 7,
    AccelerationStructure = 1_000_150_000,
}

/// Each stage's `VkShaderStageFlagBits`.
const STAGE_FLAGS: &[(Stage, u32)] = &[
    (Stage::Vertex, 0x1),
    (Stage::Fragment, 0x10),
    (Stage::Compute, 0x20),
    (Stage::Task, 0x40),
    (Stage::Mesh, 0x80),
    (Stage::RayGeneration, 0x100),
    (Stage::AnyHit, 0x200),
    (Stage::ClosestHit, 0x400),
    (Stage::Miss, 0x800),
];

/// Each concrete scalar's kind, and its `VkFormat` with 1 to 4 components.
const SCALARS: &[(Scalar, (u32, [u32; 4]))] = &[
    (Scalar::Bool, (WGSLC_SCALAR_KIND_BOOL, [0; 4])),
    (Scalar::I32, (WGSLC_SCALAR_KIND_SINT, [99, 102, 105, 108])),
    (Scalar::U32, (WGSLC_SCALAR_KIND_UINT, [98, 101, 104, 107])),
    (Scalar::F32, (WGSLC_SCALAR_KIND_FLOAT, [100, 103, 106, 109])),
    (Scalar::F16, (WGSLC_SCALAR_KIND_FLOAT, [76, 83, 90, 97])),
    (Scalar::F64, (WGSLC_SCALAR_KIND_FLOAT, [112, 115, 118, 121])),
    (Scalar::I64, (WGSLC_SCALAR_KIND_SINT, [111, 114, 117, 120])),
    (Scalar::U64, (WGSLC_SCALAR_KIND_UINT, [110, 113, 116, 119])),
    (Scalar::I16, (WGSLC_SCALAR_KIND_SINT, [75, 82, 89, 96])),
    (Scalar::U16, (WGSLC_SCALAR_KIND_UINT, [74, 81, 88, 95])),
];

fn find_row<K: PartialEq, V: Copy>(table: &[(K, V)], key: K) -> V {
    table.iter().find(|row| row.0 == key).expect("each variant has a row").1
}

pub(super) fn get_stage_flag(stage: Stage) -> u32 {
    find_row(STAGE_FLAGS, stage)
}

pub(super) fn get_scalar_kind(scalar: Scalar) -> u32 {
    find_row(SCALARS, scalar).0
}

/// Returns the `VkFormat` of a vertex input of type `ty`, and its size in bytes.
pub(super) fn get_vertex_format(ty: &Type) -> (u32, u32) {
    let (scalar, lanes) = match *ty {
        Type::Scalar { scalar, .. } => (scalar, 1),
        Type::Vector { scalar, lanes, .. } => (scalar, lanes),
        _ => unreachable!("a `@location` input is a scalar or a vector"),
    };
    (find_row(SCALARS, scalar).1[lanes as usize - 1], scalar.size() * lanes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_variant_has_a_row() {
        assert!(STAGE_FLAGS.iter().map(|row| &row.0).eq(Stage::ALL));
        let is_concrete =
            |scalar: &&Scalar| !matches!(scalar, Scalar::AbstractInt | Scalar::AbstractFloat);
        assert!(SCALARS.iter().map(|row| &row.0).eq(Scalar::ALL.iter().filter(is_concrete)));
    }
}
