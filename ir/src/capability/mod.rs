//! The device features that a dialect's constructs require, as one table and a bit set.

mod analysis;

pub use analysis::CapabilityAnalysis;

use crate::{SpirvVersion, named_enum};

macro_rules! capability_table {
    ($($variant:ident = $name:literal, $subject:literal;)*) => {
        named_enum! {
            /// A device feature that a construct outside the WGSL specification requires.
            pub enum Capability {
                $($variant = $name,)*
            }
        }

        impl Capability {
            /// The construct that requires the capability, as the subject of a message.
            pub const fn subject(self) -> &'static str {
                match self {
                    $(Self::$variant => $subject,)*
                }
            }
        }
    };
}

capability_table! {
    Float64 = "float64", "`f64`";
    Int64 = "int64", "a 64-bit integer";
    Int16 = "int16", "a 16-bit integer";
    Int64AtomicMinMax = "int64_atomic_min_max", "a 64-bit atomic";
    Int64AtomicAllOps = "int64_atomic_all_ops", "this use of a 64-bit atomic";
    Float32Atomic = "float32_atomic", "`atomic<f32>`";
    TextureAtomic = "texture_atomic", "a texture atomic";
    TextureInt64Atomic = "texture_int64_atomic", "an `r64uint` texture";
    TextureBindingArray = "texture_binding_array", "a binding array of textures or samplers";
    StorageTextureBindingArray = "storage_texture_binding_array", "a binding array of storage textures";
    UniformBufferBindingArray = "uniform_buffer_binding_array", "a binding array of uniform buffers";
    StorageBufferBindingArray = "storage_buffer_binding_array", "a binding array of storage buffers";
    AccelerationStructureBindingArray = "acceleration_structure_binding_array", "a binding array of acceleration structures";
    RuntimeSizedBindingArray = "runtime_sized_binding_array", "a binding array without a count";
    TextureNonUniformIndexing = "texture_non_uniform_indexing", "a non-uniform index of textures or samplers";
    StorageTextureNonUniformIndexing = "storage_texture_non_uniform_indexing", "a non-uniform index of storage textures";
    UniformBufferNonUniformIndexing = "uniform_buffer_non_uniform_indexing", "a non-uniform index of uniform buffers";
    StorageBufferNonUniformIndexing = "storage_buffer_non_uniform_indexing", "a non-uniform index of storage buffers";
    RayQuery = "ray_query", "a ray query";
    RayHitVertexPosition = "ray_hit_vertex_position", "`vertex_return`";
    RayTracingPipeline = "ray_tracing_pipeline", "a ray tracing pipeline";
    RayTracingInvocationReorder = "ray_tracing_invocation_reorder", "a hit object or `reorderThread`";
    MeshShader = "mesh_shader", "a mesh pipeline";
    MeshShaderPointTopology = "mesh_shader_point_topology", "a mesh shader that outputs points";
    EarlyDepthTest = "early_depth_test", "`@early_depth_test`";
    Barycentrics = "barycentrics", "a barycentric built-in value";
    PerVertex = "per_vertex", "a per-vertex input";
    Multiview = "multiview", "`view_index`";
    DrawIndex = "draw_index", "`draw_index`";
    CullDistances = "cull_distances", "`cull_distances`";
    CoherentMemory = "coherent_memory", "`@coherent`";
    VolatileMemory = "volatile_memory", "`@volatile`";
    SubgroupBarrier = "subgroup_barrier", "`subgroupBarrier`";
    SubgroupVertexStage = "subgroup_vertex_stage", "a subgroup operation in a vertex shader";
    VertexWritableStorage = "vertex_writable_storage", "writable storage in a vertex shader";
    DebugPrintf = "debug_printf", "`debugPrintf`";
    SubgroupMatrix = "subgroup_matrix", "a subgroup or cooperative matrix";
}

impl Capability {
    /// The lowest supported SPIR-V version that can express the constructs of the capability.
    pub const fn min_version(self) -> SpirvVersion {
        match self {
            // The Dependencies section of the SPIR-V extension of each.
            Self::MeshShader
            | Self::RayHitVertexPosition
            | Self::RayTracingPipeline
            | Self::RayTracingInvocationReorder => SpirvVersion::V1_4,
            _ => SpirvVersion::V1_3,
        }
    }
}

/// A set of capabilities. The default is empty.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Capabilities(u64);

const _: () = assert!(Capability::ALL.len() < 64);

impl Capabilities {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self((1 << Capability::ALL.len()) - 1);

    #[must_use]
    pub const fn with(self, capability: Capability) -> Self {
        Self(self.0 | 1 << capability as u32)
    }

    #[must_use]
    pub const fn without(self, capability: Capability) -> Self {
        Self(self.0 & !(1 << capability as u32))
    }

    #[must_use]
    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub const fn has(self, capability: Capability) -> bool {
        self.0 & 1 << capability as u32 != 0
    }

    /// The members, in order of declaration.
    pub fn iter(self) -> impl Iterator<Item = Capability> {
        Capability::ALL.iter().copied().filter(move |&capability| self.has(capability))
    }
}
