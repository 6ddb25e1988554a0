//! Compilation options.
//!
//! Each boolean option, device feature and safety check is one row of a `flag_table!`. The command
//! line, the C API, the fuzzer and the tests of the manual iterate over the resulting `FLAGS`.
//! The row order is the member order of the C structures, so add new rows at the end.

use crate::{ExternalTextureOptions, Workarounds};
use std::collections::BTreeMap;
use std::num::NonZeroU32;
use wgslc_ir::{Binding, Dialect, SpirvVersion};

/// Describes a `bool` field of `T`, so that a tool can list the fields and set them by name.
#[derive(Debug)]
pub struct Flag<T> {
    pub(crate) name: &'static str,
    pub(crate) summary: &'static str,
    pub(crate) field: fn(&mut T) -> &mut bool,
}

impl<T> Flag<T> {
    /// The field's identifier, such as `flip_y`.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// The first line of the field's documentation.
    pub const fn summary(&self) -> &'static str {
        self.summary.trim_ascii()
    }

    /// Returns this field of `source`.
    pub fn get(&self, mut source: T) -> bool {
        *(self.field)(&mut source)
    }

    /// Assigns `value` to this field of `target`.
    pub fn set(&self, target: &mut T, value: bool) {
        *(self.field)(target) = value;
    }
}

/// Declares a structure with one `bool` field for each row of `flags`, and its `FLAGS` table.
macro_rules! flag_table {
    (
        $(#[$attribute:meta])*
        pub struct $name:ident { $($fields:tt)+ }
        flags { $(#[doc = $summary:literal] $(#[doc = $detail:literal])* $flag:ident,)* }
    ) => {
        flag_table!(@declare $(#[$attribute])* $name { $($fields)+ } $($flag $summary $($detail)*,)*);
    };
    (
        $(#[$attribute:meta])*
        pub struct $name:ident;
        flags { $(#[doc = $summary:literal] $(#[doc = $detail:literal])* $flag:ident,)* }
    ) => {
        flag_table!(@declare $(#[$attribute])* $name {} $($flag $summary $($detail)*,)*);

        impl $name {
            const fn splat(value: bool) -> Self {
                Self { $($flag: value,)* }
            }
        }
    };
    (
        @declare $(#[$attribute:meta])* $name:ident { $($fields:tt)* }
        $($flag:ident $summary:literal $($detail:literal)*,)*
    ) => {
        $(#[$attribute])*
        pub struct $name {
            $($fields)*
            $(#[doc = $summary] $(#[doc = $detail])* pub $flag: bool,)*
        }

        impl $name {
            /// Every `bool` field, in declaration order.
            pub const FLAGS: &[Flag<Self>] = &[$(Flag {
                name: stringify!($flag),
                summary: $summary,
                field: |target| &mut target.$flag,
            },)*];
        }
    };
}

pub(crate) use flag_table;

flag_table! {
    /// Compilation options. The default output is safe, and runs on any Vulkan 1.1 device.
    ///
    /// Fields may be added in any release, so end a literal with `..Default::default()`.
    #[derive(Clone, Debug, Default, PartialEq)]
    pub struct Options {
        /// The dialect of the source that `compile` parses. A parsed module keeps its own dialect.
        pub dialect: Dialect,
        /// Compile only this entry point. By default, all entry points go into one module.
        pub entry_point: Option<String>,
        /// Override values, each keyed by name or by `@id` in decimal.
        pub overrides: Vec<(String, f64)>,
        /// Reject compute entry points that exceed these limits. By default there is no limit.
        pub workgroup_limits: Option<WorkgroupLimits>,
        /// The target SPIR-V version. By default it is the lowest that can express the shader.
        pub version: SpirvVersion,
        /// The range to which `frag_depth` is clamped.
        pub depth_range: DepthRange,
        /// The mapping of resources to Vulkan descriptor sets and bindings.
        pub bindings: BindingMap,
        /// The enabled device features beyond Vulkan 1.1.
        pub device: Device,
        /// The run-time checks to emit.
        pub safety: Safety,
        /// The largest grid of mesh workgroups that a task shader may dispatch.
        pub task_limits: TaskLimits,
        /// The parameter layout and the planes of external textures.
        pub external_textures: ExternalTextureOptions,
        /// The driver bugs to avoid. By default, those whose workarounds have no cost.
        pub workarounds: Workarounds,
    }
    flags {
        /// Emit overrides that have no value as specialization constants.
        specialization_constants,
        /// Inline functions, promote variables and remove unused code.
        /// The code is smaller, compilation is slower, and debuggers see fewer source names.
        optimize,
        /// Describe the source and its variables, for RenderDoc.
        /// The device needs `VK_KHR_shader_non_semantic_info` or Vulkan 1.3.
        debug_info,
        /// Omit all names except those of entry points.
        strip,
        /// Forbid the driver to fuse or reorder float arithmetic.
        precise_floats,
        /// Negate the Y component of each vertex position.
        /// This is for hosts that do not flip the viewport.
        flip_y,
        /// Omit `PointSize`, which only point topologies require.
        omit_point_size,
        /// Swap red and blue in `bgra8unorm` storage textures.
        /// The host must bind an RGBA view of each.
        rgba_view_of_bgra,
        /// Embed only the source and its lines, for any device.
        /// The code does not change. `debug_info` takes precedence.
        debug_lines,
    }
}

flag_table! {
    /// Device features that the host has enabled. Most make the code smaller or faster.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Device;
    flags {
        /// `robustBufferAccess2`: indices into runtime-sized arrays need no clamp.
        robust_buffer_access,
        /// `robustImageAccess2`: `textureLoad` coordinates need no clamp.
        robust_image_access,
        /// `shaderDemoteToHelperInvocation`: `discard` is one instruction.
        demote_to_helper,
        /// `shaderZeroInitializeWorkgroupMemory`: the driver zeroes workgroup variables.
        zero_workgroup_memory,
        /// `shaderIntegerDotProduct`: `dot4I8Packed` and `dot4U8Packed` are one instruction.
        integer_dot_product,
        /// `storageInputOutput16`: `f16` inputs and outputs are not widened to `f32`.
        f16_io,
        /// `uniformBufferStandardLayout`: uniform buffers keep their declared types.
        standard_uniform_layout,
        /// `vulkanMemoryModel`: the module declares the Vulkan memory model.
        /// A module that has a cooperative matrix always does.
        vulkan_memory_model,
        /// `shaderMaximalReconvergence`: invocations reconverge after each construct.
        maximal_reconvergence,
        /// `shaderSubgroupUniformControlFlow`: a subgroup reconverges if it diverged as a whole.
        /// Fragment shaders must support subgroups. `maximal_reconvergence` takes precedence.
        subgroup_uniform_control_flow,
    }
}

impl Device {
    /// Every feature that makes the code smaller or faster, which the memory model and the
    /// reconvergence features do not.
    pub const ALL: Self = Self {
        vulkan_memory_model: false,
        maximal_reconvergence: false,
        subgroup_uniform_control_flow: false,
        ..Self::splat(true)
    };
}

flag_table! {
    /// WebGPU's run-time checks. Disable one only for a trusted shader that does not depend on it.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Safety;
    flags {
        /// Clamping of indices into arrays, matrices and vectors.
        index_bounds,
        /// Clamping of the coordinates, levels, layers and sample indices of texture reads.
        texture_bounds,
        /// WGSL's results for integer division by zero and for its overflow.
        division,
        /// An iteration limit on each loop, since a driver may assume that loops terminate.
        loop_bounds,
        /// Zero-initialization of workgroup variables.
        workgroup_zeroing,
        /// Tracking of each ray query's state, and validation of its ray.
        ray_queries,
        /// Validation of the grid that a task shader dispatches, against `task_limits`.
        task_dispatch,
        /// Clamping of the vertex indices of a mesh shader's primitives.
        mesh_indices,
        /// Validation of the rays that a ray tracing pipeline traces.
        traced_rays,
    }
}

impl Safety {
    /// Every check: the default.
    pub const ALL: Self = Self::splat(true);
    /// No check.
    pub const NONE: Self = Self::splat(false);
}

impl Default for Safety {
    fn default() -> Self {
        Self::ALL
    }
}

/// A device's workgroup limits, from WebGPU's `GPUSupportedLimits`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WorkgroupLimits {
    /// `maxComputeWorkgroupSizeX`, `Y` and `Z`.
    pub size: [u32; 3],
    /// `maxComputeInvocationsPerWorkgroup`.
    pub invocations: u32,
    /// `maxComputeWorkgroupStorageSize`.
    pub storage_bytes: u32,
}

impl WorkgroupLimits {
    /// WebGPU's default limits, which every device supports.
    pub const WEBGPU: Self = Self { size: [256, 256, 64], invocations: 256, storage_bytes: 16_384 };
}

/// A device's limits on the grid of mesh workgroups. A task shader dispatches no larger one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TaskLimits {
    /// The smallest component of `maxMeshWorkGroupCount`.
    pub workgroups_per_dimension: u32,
    /// `maxMeshWorkGroupTotalCount`.
    pub workgroup_count: u32,
}

impl Default for TaskLimits {
    /// The limits that every device with mesh shaders supports (Vulkan: Required Limits).
    fn default() -> Self {
        Self { workgroups_per_dimension: 65_535, workgroup_count: 1 << 22 }
    }
}

/// The clamp on `frag_depth`. WebGPU clamps it to the viewport's depth range, and Vulkan does not.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum DepthRange {
    /// From 0 to 1, which is the default viewport's range.
    #[default]
    Unit,
    /// Two `f32` push constants that the host sets: the minimum depth, then the maximum.
    PushConstants {
        /// The byte offset of the minimum: a multiple of 4, after any `var<immediate>`.
        offset: u32,
    },
    /// No clamp, for hosts that enable Vulkan's depth clamp.
    Unclamped,
}

/// Remaps resources from their declared bindings.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct BindingMap {
    /// Maps a declared binding to the emitted binding. Other resources are not remapped.
    pub moved: BTreeMap<Binding, Binding>,
    /// Maps an external texture's declared binding to its two additional emitted bindings.
    /// By default they follow the highest binding that the group declares.
    pub external: BTreeMap<Binding, ExternalBindings>,
    /// Maps an external texture's declared binding to the emitted binding of its third plane.
    /// By default the third planes follow all the default bindings of `external` in the group.
    pub external_plane2: BTreeMap<Binding, Binding>,
    /// Maps a binding array's declared binding to its descriptor count in the pipeline layout,
    /// which replaces any count in the source.
    pub array_counts: BTreeMap<Binding, NonZeroU32>,
}

/// The additional bindings of an external texture. Plane 0 uses the texture's own binding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ExternalBindings {
    /// The second plane, a `texture_2d<f32>`.
    pub plane1: Binding,
    /// The uniform buffer of parameters.
    pub params: Binding,
}
