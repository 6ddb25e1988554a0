//! The bit set of required SPIR-V capabilities, and the extensions that they imply.

use spirv::Capability;
use wgslc_ir::SpirvVersion;

macro_rules! define_capabilities {
    ($($name:ident,)*) => {
        /// A capability that the emitter can require. Its discriminant is its bit in
        /// [`Capabilities`].
        #[derive(Clone, Copy)]
        pub(crate) enum RequiredCapability { $($name,)* }

        const CAPABILITIES: &[Capability] = &[$(Capability::$name,)*];
    };
}

define_capabilities! {
    Shader,
    Geometry,
    Float16,
    ClipDistance,
    SampleRateShading,
    Sampled1D,
    Image1D,
    SampledCubeArray,
    StorageImageExtendedFormats,
    ImageQuery,
    DerivativeControl,
    StorageImageReadWithoutFormat,
    StorageImageWriteWithoutFormat,
    GroupNonUniform,
    GroupNonUniformVote,
    GroupNonUniformArithmetic,
    GroupNonUniformBallot,
    GroupNonUniformShuffle,
    GroupNonUniformShuffleRelative,
    GroupNonUniformQuad,
    StorageBuffer16BitAccess,
    UniformAndStorageBuffer16BitAccess,
    StorageInputOutput16,
    DemoteToHelperInvocation,
    DotProductInput4x8BitPacked,
    DotProduct,
    Float64,
    Int64,
    Int16,
    StoragePushConstant16,
    Int64Atomics,
    AtomicFloat32AddEXT,
    Int64ImageEXT,
    CullDistance,
    MultiView,
    DrawParameters,
    FragmentBarycentricKHR,
    UniformBufferArrayDynamicIndexing,
    SampledImageArrayDynamicIndexing,
    StorageBufferArrayDynamicIndexing,
    StorageImageArrayDynamicIndexing,
    ShaderNonUniform,
    UniformBufferArrayNonUniformIndexing,
    SampledImageArrayNonUniformIndexing,
    StorageBufferArrayNonUniformIndexing,
    StorageImageArrayNonUniformIndexing,
    RuntimeDescriptorArray,
    RayQueryKHR,
    RayQueryPositionFetchKHR,
    RayTracingKHR,
    ShaderInvocationReorderEXT,
    MeshShadingEXT,
    VulkanMemoryModel,
    Int8,
    CooperativeMatrixKHR,
}

const _: () =
    assert!(CAPABILITIES.len() <= u64::BITS as usize, "`Capabilities` is a `u64` bit set");

/// Each extension, the capabilities that require it, and the SPIR-V version that includes it.
const EXTENSIONS: &[(&str, Capabilities, Option<SpirvVersion>)] = {
    use RequiredCapability::*;
    use SpirvVersion::{V1_5, V1_6};
    const fn any_of(capabilities: &[RequiredCapability]) -> Capabilities {
        match capabilities {
            [] => Capabilities(0),
            [first, rest @ ..] => Capabilities(1 << *first as u32 | any_of(rest).0),
        }
    }
    &[
        ("SPV_EXT_demote_to_helper_invocation", any_of(&[DemoteToHelperInvocation]), Some(V1_6)),
        ("SPV_KHR_integer_dot_product", any_of(&[DotProduct]), Some(V1_6)),
        (
            "SPV_EXT_descriptor_indexing",
            any_of(&[ShaderNonUniform, RuntimeDescriptorArray]),
            Some(V1_5),
        ),
        ("SPV_EXT_shader_atomic_float_add", any_of(&[AtomicFloat32AddEXT]), None),
        ("SPV_EXT_shader_image_int64", any_of(&[Int64ImageEXT]), None),
        ("SPV_KHR_fragment_shader_barycentric", any_of(&[FragmentBarycentricKHR]), None),
        ("SPV_KHR_ray_query", any_of(&[RayQueryKHR]), None),
        ("SPV_KHR_ray_tracing", any_of(&[RayTracingKHR]), None),
        ("SPV_KHR_ray_tracing_position_fetch", any_of(&[RayQueryPositionFetchKHR]), None),
        ("SPV_EXT_shader_invocation_reorder", any_of(&[ShaderInvocationReorderEXT]), None),
        ("SPV_EXT_mesh_shader", any_of(&[MeshShadingEXT]), None),
        ("SPV_KHR_vulkan_memory_model", any_of(&[VulkanMemoryModel]), Some(V1_5)),
        ("SPV_KHR_cooperative_matrix", any_of(&[CooperativeMatrixKHR]), None),
    ]
};

/// The set of capabilities that a module declares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Capabilities(u64);

impl Capabilities {
    pub(crate) const SHADER: Self = Self(1 << RequiredCapability::Shader as u32);

    #[inline]
    pub(crate) fn add(&mut self, capability: RequiredCapability) {
        self.0 |= 1 << capability as u32;
    }

    /// Iterates in the order of the module's `OpCapability` instructions.
    pub fn iter(self) -> impl Iterator<Item = Capability> {
        let mut remaining_bits = self.0;
        std::iter::from_fn(move || {
            let capability = CAPABILITIES.get(remaining_bits.trailing_zeros() as usize)?;
            remaining_bits &= remaining_bits - 1;
            Some(*capability)
        })
    }

    pub(crate) fn collect_extensions(self, version: SpirvVersion) -> Vec<&'static str> {
        if self == Self::SHADER {
            return Vec::new();
        }
        let required = EXTENSIONS.iter().filter(|&&(_, capabilities, core_version)| {
            self.0 & capabilities.0 != 0 && core_version.is_none_or(|core| version < core)
        });
        required.map(|&(name, ..)| name).collect()
    }
}
