//! Maps WGSL's optional features to wgpu's.

use super::convert::export_texel_format;
use super::wgpu::{self, Features as F};
use crate::reflection::{Access, EntryPoint, ResourceKind, TexelFormat};
use crate::{Capability, Dialect, Extension, Features, LanguageFeature, Reflection};

/// wgpu-hal enables `shaderStorageBufferArrayDynamicIndexing` only with these.
pub(super) const DYNAMIC_STORAGE_BUFFER_INDEXING: F =
    F::TEXTURE_BINDING_ARRAY.union(F::STORAGE_RESOURCE_BINDING_ARRAY);

/// Returns the WGSL features that a device with `features` supports, for
/// [`Module::parse_with`](crate::Module::parse_with). The dialect is WebGPU's.
pub fn features_for(features: wgpu::Features) -> Features {
    let is_supported = |required: Option<F>| required.is_some_and(|set| features.contains(set));
    let mut supported = Features::ALL;
    for &extension in Extension::ALL {
        if !is_supported(get_extension_features(extension)) {
            supported = supported.without(extension);
        }
    }
    for &capability in Capability::ALL {
        if !is_supported(get_capability_features(capability)) {
            supported = supported.without(capability);
        }
    }
    // All operations include `min` and `max`.
    if features.contains(F::SHADER_INT64_ATOMIC_ALL_OPS) {
        supported = supported.with(Capability::Int64AtomicMinMax);
    }
    if !features.contains(F::IMMEDIATES) {
        supported = supported.without(LanguageFeature::ImmediateAddressSpace);
    }
    supported
}

/// Returns the WGSL that wgpu itself accepts on a device with `features`.
pub(super) fn get_dialect_features(features: wgpu::Features) -> Features {
    features_for(features).with_dialect(Dialect::Wgpu)
}

/// Returns the features that these entry points require, or `None` if wgpu cannot provide one.
pub fn required_features(reflection: &Reflection) -> Option<wgpu::Features> {
    let mut features = F::PASSTHROUGH_SHADERS;
    for &extension in &reflection.enabled {
        features |= get_extension_features(extension)?;
    }
    for entry_point in &reflection.entry_points {
        features |= get_entry_point_features(entry_point)?;
    }
    for capability in &reflection.capabilities {
        features |= match capability.as_str() {
            // wgpu-hal never enables its feature. `BindingMap::array_counts` avoids it.
            "RuntimeDescriptorArray" => return None,
            "StorageBufferArrayDynamicIndexing" => DYNAMIC_STORAGE_BUFFER_INDEXING,
            // wgpu's dialect has these without an `enable`.
            "Geometry" => F::PRIMITIVE_INDEX,
            name if name.starts_with("GroupNonUniform") => F::SUBGROUP,
            _ => F::empty(),
        };
    }
    Some(features)
}

fn get_extension_features(extension: Extension) -> Option<F> {
    let capability = match extension {
        Extension::F16 => return Some(F::SHADER_F16),
        Extension::ClipDistances => return Some(F::CLIP_DISTANCES),
        Extension::DualSourceBlending => return Some(F::DUAL_SOURCE_BLENDING),
        Extension::Subgroups => return Some(F::SUBGROUP),
        Extension::PrimitiveIndex => return Some(F::PRIMITIVE_INDEX),
        // The size is part of the Vulkan pipeline, and wgpu has no way to set it.
        Extension::SubgroupSizeControl => return None,
        // Each kind of element has a capability of its own.
        Extension::WgpuBindingArray => return Some(F::empty()),
        Extension::DrawIndex => Capability::DrawIndex,
        Extension::WgpuF64 => Capability::Float64,
        Extension::WgpuInt16 => Capability::Int16,
        Extension::WgpuMeshShader => Capability::MeshShader,
        Extension::WgpuPerVertex => Capability::PerVertex,
        Extension::WgpuRayQuery => Capability::RayQuery,
        Extension::WgpuRayQueryVertexReturn => Capability::RayHitVertexPosition,
        Extension::WgpuRayTracingPipeline => Capability::RayTracingPipeline,
        Extension::WgpuRayTracingInvocationReorder => Capability::RayTracingInvocationReorder,
        Extension::WgpuDebugPrintf => Capability::DebugPrintf,
    };
    get_capability_features(capability)
}

fn get_capability_features(capability: Capability) -> Option<F> {
    use Capability::*;
    Some(match capability {
        Float64 => F::SHADER_F64,
        Int64 => F::SHADER_INT64,
        Int16 => F::SHADER_I16,
        Int64AtomicMinMax => F::SHADER_INT64_ATOMIC_MIN_MAX,
        Int64AtomicAllOps => F::SHADER_INT64_ATOMIC_ALL_OPS,
        Float32Atomic => F::SHADER_FLOAT32_ATOMIC,
        TextureAtomic => F::TEXTURE_ATOMIC,
        TextureInt64Atomic => F::TEXTURE_INT64_ATOMIC,
        TextureBindingArray => F::TEXTURE_BINDING_ARRAY,
        StorageTextureBindingArray => F::TEXTURE_BINDING_ARRAY | F::STORAGE_RESOURCE_BINDING_ARRAY,
        UniformBufferBindingArray => F::BUFFER_BINDING_ARRAY,
        StorageBufferBindingArray => F::BUFFER_BINDING_ARRAY | F::STORAGE_RESOURCE_BINDING_ARRAY,
        AccelerationStructureBindingArray => F::ACCELERATION_STRUCTURE_BINDING_ARRAY,
        // A pipeline takes the count from its layout.
        RuntimeSizedBindingArray => F::empty(),
        TextureNonUniformIndexing | StorageBufferNonUniformIndexing => {
            F::SAMPLED_TEXTURE_AND_STORAGE_BUFFER_ARRAY_NON_UNIFORM_INDEXING
        }
        StorageTextureNonUniformIndexing => F::STORAGE_TEXTURE_ARRAY_NON_UNIFORM_INDEXING,
        UniformBufferNonUniformIndexing => F::UNIFORM_BUFFER_BINDING_ARRAYS,
        RayQuery => F::EXPERIMENTAL_RAY_QUERY,
        RayHitVertexPosition => F::EXPERIMENTAL_RAY_HIT_VERTEX_RETURN,
        RayTracingPipeline => F::EXPERIMENTAL_RAY_TRACING_PIPELINES,
        MeshShader => F::EXPERIMENTAL_MESH_SHADER,
        MeshShaderPointTopology => F::EXPERIMENTAL_MESH_SHADER_POINTS,
        EarlyDepthTest => F::SHADER_EARLY_DEPTH_TEST,
        Barycentrics => F::SHADER_BARYCENTRICS,
        PerVertex => F::SHADER_PER_VERTEX,
        Multiview => F::MULTIVIEW,
        DrawIndex => F::SHADER_DRAW_INDEX,
        CoherentMemory => F::MEMORY_DECORATION_COHERENT,
        VolatileMemory => F::MEMORY_DECORATION_VOLATILE,
        SubgroupBarrier => F::SUBGROUP_BARRIER,
        SubgroupVertexStage => F::SUBGROUP_VERTEX,
        VertexWritableStorage => F::VERTEX_WRITABLE_STORAGE,
        // wgpu 30 lacks these two.
        RayTracingInvocationReorder => F::from_name("EXPERIMENTAL_RAY_TRACING_INVOCATION_REORDER")?,
        DebugPrintf => F::from_name("DEBUG_PRINTF")?,
        // wgpu-hal never enables `shaderCullDistance`.
        CullDistances => return None,
    })
}

fn get_entry_point_features(entry_point: &EntryPoint) -> Option<F> {
    let mut features = F::empty();
    features.set(F::IMMEDIATES, entry_point.push_constant_size > 0);
    for &capability in &entry_point.required_capabilities {
        features |= get_capability_features(capability)?;
    }
    for resource in &entry_point.resources {
        if let ResourceKind::StorageTexture { format, access, .. } = resource.kind {
            features |= export_texel_format(format).required_features()
                | get_storage_texture_features(format, access);
        }
    }
    Some(features)
}

/// Returns the features beyond core WebGPU that a storage texture requires.
fn get_storage_texture_features(format: TexelFormat, access: Access) -> F {
    use TexelFormat::{Bgra8Unorm, R32Float, R32Sint, R32Uint};
    let mut features = F::empty();
    features.set(F::BGRA8UNORM_STORAGE, format == Bgra8Unorm);
    let is_core = match (format, access) {
        (R32Uint | R32Sint | R32Float, _) | (_, Access::Atomic) => true,
        (_, Access::ReadWrite) | (Bgra8Unorm, Access::Read) => false,
        _ => format.feature().is_none(),
    };
    features.set(F::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES, !is_core);
    features
}
