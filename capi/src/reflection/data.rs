//! The structures of reflection. The library allocates them, and arrays hold pointers to them, so
//! each can gain members at its end.

use std::ffi::c_char;

use crate::WgslcBinding;

/// The resource's own binding. For an external texture, plane 0 or the combined image sampler.
pub const WGSLC_BINDING_ROLE_RESOURCE: u32 = 0;
/// The second plane of an external texture.
pub const WGSLC_BINDING_ROLE_PLANE1: u32 = 1;
/// The third plane of an external texture.
pub const WGSLC_BINDING_ROLE_PLANE2: u32 = 2;
/// The uniform buffer of an external texture's parameters.
pub const WGSLC_BINDING_ROLE_PARAMS: u32 = 3;

/// `bool`, which a specialization constant stores as a `VkBool32`.
pub const WGSLC_SCALAR_KIND_BOOL: u32 = 0;
/// A signed integer.
pub const WGSLC_SCALAR_KIND_SINT: u32 = 1;
/// An unsigned integer.
pub const WGSLC_SCALAR_KIND_UINT: u32 = 2;
/// A floating-point number.
pub const WGSLC_SCALAR_KIND_FLOAT: u32 = 3;

/// The `is_set_id` of a specialization constant that has none.
pub const WGSLC_NO_CONSTANT_ID: u32 = 0xFFFF_FFFF;

/// The interface of a module or of a pipeline, with the values of Vulkan's enums and flags.
#[repr(C)]
pub struct WgslcReflection {
    /// In source order. A pipeline lists only those that it compiled.
    pub entry_points: *const *const WgslcEntryPoint,
    /// The length of `entry_points`.
    pub entry_point_count: usize,
    /// The union of the entry points' `bindings`, in order of set and binding. A binding occurs
    /// more than once only if entry points use it with different descriptor types.
    pub bindings: *const *const WgslcDescriptorBinding,
    /// The length of `bindings`.
    pub binding_count: usize,
    /// A pipeline's unspecialized overrides, in order of id.
    pub specialization_constants: *const *const WgslcSpecializationConstant,
    /// The length of `specialization_constants`.
    pub specialization_constant_count: usize,
    /// One range that contains those of all entry points.
    pub push_constant_range: WgslcPushConstantRange,
    /// One more than the highest set in `bindings`, or 0 if there is none. It saturates.
    pub set_count: u32,
}

/// An entry point, with the descriptors that it statically uses.
#[repr(C)]
pub struct WgslcEntryPoint {
    /// `VkPipelineShaderStageCreateInfo::pName`.
    pub name: *const c_char,
    /// In order of set and binding.
    pub bindings: *const *const WgslcDescriptorBinding,
    /// The length of `bindings`.
    pub binding_count: usize,
    /// A vertex shader's attributes, in order of location.
    pub vertex_inputs: *const *const WgslcVertexInput,
    /// The length of `vertex_inputs`.
    pub vertex_input_count: usize,
    /// A `VkShaderStageFlagBits`.
    pub stage: u32,
    /// Zeros if the stage has no workgroups, or if a module's size depends on overrides.
    pub workgroup_size: [u32; 3],
    /// The `requiredSubgroupSize` from `@subgroup_size`. 0 if there is none, or as above.
    pub subgroup_size: u32,
    /// The immediates, and the depth range if it is in push constants.
    pub push_constant_range: WgslcPushConstantRange,
}

/// The values of one `VkDescriptorSetLayoutBinding`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WgslcDescriptorBinding {
    /// The variable's name. If several variables share the binding, that of the first.
    pub name: *const c_char,
    /// The descriptor set in the SPIR-V.
    pub set: u32,
    /// The binding number in the SPIR-V.
    pub binding: u32,
    /// A `VkDescriptorType`.
    pub descriptor_type: u32,
    /// 1, or the length of a binding array. 0 if the array is runtime-sized, or if a module's
    /// length depends on overrides: the host then chooses the count.
    pub descriptor_count: u32,
    /// The `VkShaderStageFlags` of the entry points that use it.
    pub stage_flags: u32,
    /// The variable's `@group` and `@binding`.
    pub declared: WgslcBinding,
    /// One of the `WGSLC_BINDING_ROLE_` values.
    pub role: u32,
    /// The minimum size of a buffer binding in bytes. 0 for other descriptor types.
    pub min_size: u32,
}

/// The members of `VkPushConstantRange`. All are 0 if there are no push constants.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct WgslcPushConstantRange {
    /// A `VkShaderStageFlags`.
    pub stage_flags: u32,
    /// In bytes.
    pub offset: u32,
    /// In bytes: a multiple of 4.
    pub size: u32,
}

/// A `@location` input of a vertex shader.
#[repr(C)]
pub struct WgslcVertexInput {
    /// The name of the parameter or of the structure member.
    pub name: *const c_char,
    /// The location number.
    pub location: u32,
    /// The `VkFormat` that has the components of the WGSL type.
    pub format: u32,
    /// The size of `format` in bytes.
    pub size: u32,
}

/// An override that the host sets through `VkSpecializationInfo`.
#[repr(C)]
pub struct WgslcSpecializationConstant {
    /// The override's name.
    pub name: *const c_char,
    /// `VkSpecializationMapEntry::constantID`.
    pub id: u32,
    /// `VkSpecializationMapEntry::size`.
    pub size: u32,
    /// One of the `WGSLC_SCALAR_KIND_` values.
    pub scalar_kind: u32,
    /// The `constantID` of a bool that the host must also set to true, or `WGSLC_NO_CONSTANT_ID`.
    pub is_set_id: u32,
}
