//! Compilation options as C structures. Zero is the default value of every member.

use std::ffi::c_char;
use std::num::NonZeroU32;

use wgslc::{
    Binding, BindingMap, DepthRange, Device, ExternalBindings, Options, Safety, SpirvVersion,
    TaskLimits, WorkgroupLimits,
};

use crate::extensible::{Extensible, read_flags};
use crate::ffi::{Failure, Result, read_enum, read_slice, read_string};
use crate::{WgslcExternalTextureOptions, WgslcWorkarounds};

// The header generator in tests/header.rs expands each `flags` array to one named `bool` for each
// row of its table, followed by a `reserved` array. These capacities are part of the ABI.
const OPTION_FLAG_CAPACITY: usize = 36;
const DEVICE_FLAG_CAPACITY: usize = 64;
const SAFETY_FLAG_CAPACITY: usize = 32;

/// Clamp `frag_depth` from 0 to 1, which is the default viewport's range.
pub const WGSLC_DEPTH_RANGE_UNIT: u32 = 0;
/// Clamp `frag_depth` between two `float` push constants, which the host sets.
pub const WGSLC_DEPTH_RANGE_PUSH_CONSTANTS: u32 = 1;
/// Do not clamp `frag_depth`, for hosts that enable Vulkan's depth clamp.
pub const WGSLC_DEPTH_RANGE_UNCLAMPED: u32 = 2;

/// Compilation options. With every member zero, the code is safe and runs on any Vulkan 1.1 device.
#[repr(C)]
pub struct WgslcOptions {
    /// Compile only this entry point. If null, all entry points go into one module.
    pub entry_point: *const c_char,
    /// Override values.
    pub overrides: *const WgslcOverride,
    /// The length of `overrides`.
    pub override_count: usize,
    /// Resources to remap from their declared bindings.
    pub moved_bindings: *const WgslcMovedBinding,
    /// The length of `moved_bindings`.
    pub moved_binding_count: usize,
    /// The additional bindings of external textures.
    pub external_bindings: *const WgslcExternalBindings,
    /// The length of `external_bindings`.
    pub external_binding_count: usize,
    /// Reject compute entry points that exceed these limits. If null, there is no limit.
    pub workgroup_limits: *const WgslcWorkgroupLimits,
    /// From 3 to 6, for SPIR-V 1.3 to 1.6. 0 selects the lowest that can express the shader.
    pub spirv_minor_version: u32,
    /// One of the `WGSLC_DEPTH_RANGE_` values.
    pub depth_range: u32,
    /// The byte offset of the depth range push constants: a multiple of 4, after any immediate.
    pub depth_range_offset: u32,
    pub(crate) flags: [u8; OPTION_FLAG_CAPACITY],
    /// The enabled device features beyond Vulkan 1.1.
    pub device: WgslcDevice,
    /// The run-time checks to disable.
    pub unchecked: WgslcUnchecked,
    /// The descriptor counts of binding arrays, which replace any counts in the source.
    pub array_counts: *const WgslcArrayCount,
    /// The length of `array_counts`.
    pub array_count_count: usize,
    /// The largest grid that a task shader dispatches. If null, Vulkan's required limits.
    pub task_limits: *const WgslcTaskLimits,
    /// The parameter layout and the planes of external textures.
    pub external_textures: WgslcExternalTextureOptions,
    /// Maps the declared bindings of external textures to the emitted bindings of their third planes.
    pub external_plane2: *const WgslcMovedBinding,
    /// The length of `external_plane2`.
    pub external_plane2_count: usize,
    /// The driver workarounds. If null, those of the profile `default`.
    pub workarounds: *const WgslcWorkarounds,
}

/// The value of an override.
#[repr(C)]
pub struct WgslcOverride {
    /// The override's name, or its `@id` in decimal.
    pub key: *const c_char,
    /// Converted to the override's type by WebGPU's rules.
    pub value: f64,
}

/// A binding point in a pipeline layout.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WgslcBinding {
    /// The bind group, or descriptor set.
    pub group: u32,
    /// The binding number within the group.
    pub binding: u32,
}

impl From<WgslcBinding> for Binding {
    fn from(WgslcBinding { group, binding }: WgslcBinding) -> Self {
        Self { group, binding }
    }
}

/// The remapping of one resource.
#[repr(C)]
pub struct WgslcMovedBinding {
    /// The resource's `@group` and `@binding`.
    pub declared: WgslcBinding,
    /// The descriptor set and binding in the SPIR-V.
    pub emitted: WgslcBinding,
}

/// The additional bindings of an external texture. Plane 0 uses the texture's own binding.
#[repr(C)]
pub struct WgslcExternalBindings {
    /// The texture's `@group` and `@binding`.
    pub declared: WgslcBinding,
    /// The second plane.
    pub plane1: WgslcBinding,
    /// The uniform buffer of parameters.
    pub params: WgslcBinding,
}

/// The descriptor count of one binding array.
#[repr(C)]
pub struct WgslcArrayCount {
    /// The array's `@group` and `@binding`.
    pub declared: WgslcBinding,
    /// The descriptor count in the pipeline layout, which is at least 1.
    pub count: u32,
}

/// A device's limits on the grid of mesh workgroups.
#[repr(C)]
pub struct WgslcTaskLimits {
    /// The smallest component of `maxMeshWorkGroupCount`.
    pub workgroups_per_dimension: u32,
    /// `maxMeshWorkGroupTotalCount`.
    pub workgroup_count: u32,
}

/// A device's workgroup limits.
#[repr(C)]
pub struct WgslcWorkgroupLimits {
    /// `maxComputeWorkgroupSizeX`, `Y` and `Z`.
    pub size: [u32; 3],
    /// `maxComputeInvocationsPerWorkgroup`.
    pub invocations: u32,
    /// `maxComputeWorkgroupStorageSize`.
    pub storage_bytes: u32,
}

/// Device features that the host has enabled. Most make the code smaller or faster.
#[repr(C)]
pub struct WgslcDevice {
    pub(crate) flags: [u8; DEVICE_FLAG_CAPACITY],
}

/// Each member disables one of WebGPU's run-time checks. Set it only for a trusted shader.
#[repr(C)]
pub struct WgslcUnchecked {
    pub(crate) flags: [u8; SAFETY_FLAG_CAPACITY],
}

impl WgslcUnchecked {
    fn to_safety(&self) -> Result<Safety> {
        let mut safety = read_flags("WgslcUnchecked", Safety::FLAGS, &self.flags)?;
        // A member that is true disables its check.
        for flag in Safety::FLAGS {
            let is_disabled = flag.get(safety);
            flag.set(&mut safety, !is_disabled);
        }
        Ok(safety)
    }
}

// SAFETY: each member is an integer, a `bool` or a raw pointer, or a structure of those.
unsafe impl Extensible for WgslcOptions {
    const MIN_SIZE: usize = std::mem::offset_of!(Self, array_counts);
}

impl WgslcOptions {
    pub(crate) unsafe fn to_options(&self) -> Result<Options> {
        let entry_point = (!self.entry_point.is_null())
            .then(|| unsafe { read_string("WgslcOptions.entry_point", self.entry_point) });
        let limits = unsafe { self.workgroup_limits.as_ref() };
        Ok(Options {
            entry_point: entry_point.transpose()?.map(str::to_owned),
            overrides: unsafe { self.read_overrides()? },
            workgroup_limits: limits.map(
                |&WgslcWorkgroupLimits { size, invocations, storage_bytes }| WorkgroupLimits {
                    size,
                    invocations,
                    storage_bytes,
                },
            ),
            task_limits: unsafe { self.task_limits.as_ref() }.map_or_else(
                TaskLimits::default,
                |&WgslcTaskLimits { workgroups_per_dimension, workgroup_count }| TaskLimits {
                    workgroups_per_dimension,
                    workgroup_count,
                },
            ),
            version: self.read_version()?,
            depth_range: self.read_depth_range()?,
            bindings: unsafe { self.read_bindings()? },
            external_textures: unsafe { self.external_textures.to_options()? },
            workarounds: unsafe { self.workarounds.as_ref() }
                .map_or(Ok(Default::default()), WgslcWorkarounds::to_workarounds)?,
            device: read_flags("WgslcDevice", Device::FLAGS, &self.device.flags)?,
            safety: self.unchecked.to_safety()?,
            ..read_flags("WgslcOptions", Options::FLAGS, &self.flags)?
        })
    }

    unsafe fn read_overrides(&self) -> Result<Vec<(String, f64)>> {
        let overrides =
            unsafe { read_slice("WgslcOptions.overrides", self.overrides, self.override_count)? };
        let read_key = |key| unsafe { read_string("WgslcOverride.key", key) };
        overrides.iter().map(|entry| Ok((read_key(entry.key)?.to_owned(), entry.value))).collect()
    }

    unsafe fn read_bindings(&self) -> Result<BindingMap> {
        let convert = Binding::from;
        let read_map = |name, first: *const WgslcMovedBinding, count| -> Result<_> {
            let entries = unsafe { read_slice(name, first, count)? }.iter();
            Ok(entries.map(|entry| (convert(entry.declared), convert(entry.emitted))).collect())
        };
        let (name, count) = ("WgslcOptions.external_bindings", self.external_binding_count);
        let external =
            unsafe { read_slice(name, self.external_bindings, count)? }.iter().map(|entry| {
                (
                    convert(entry.declared),
                    ExternalBindings {
                        plane1: convert(entry.plane1),
                        params: convert(entry.params),
                    },
                )
            });
        let (name, count) = ("WgslcOptions.array_counts", self.array_count_count);
        let array_counts =
            unsafe { read_slice(name, self.array_counts, count)? }.iter().map(|entry| {
                let report_zero =
                    || Failure::invalid_argument("`WgslcArrayCount.count` is 0".to_owned());
                Ok((convert(entry.declared), NonZeroU32::new(entry.count).ok_or_else(report_zero)?))
            });
        Ok(BindingMap {
            moved: read_map(
                "WgslcOptions.moved_bindings",
                self.moved_bindings,
                self.moved_binding_count,
            )?,
            external: external.collect(),
            external_plane2: read_map(
                "WgslcOptions.external_plane2",
                self.external_plane2,
                self.external_plane2_count,
            )?,
            array_counts: array_counts.collect::<Result<_>>()?,
        })
    }

    fn read_version(&self) -> Result<SpirvVersion> {
        match self.spirv_minor_version {
            0 => Ok(SpirvVersion::default()),
            minor => SpirvVersion::from_name(&format!("1.{minor}")).ok_or_else(|| {
                Failure::invalid_argument(format!(
                    "`spirv_minor_version` is {minor}, not from 3 to 6"
                ))
            }),
        }
    }

    fn read_depth_range(&self) -> Result<DepthRange> {
        let offset = self.depth_range_offset;
        let variants = [
            (WGSLC_DEPTH_RANGE_UNIT, DepthRange::Unit),
            (WGSLC_DEPTH_RANGE_PUSH_CONSTANTS, DepthRange::PushConstants { offset }),
            (WGSLC_DEPTH_RANGE_UNCLAMPED, DepthRange::Unclamped),
        ];
        read_enum("depth_range", self.depth_range, &variants)
    }
}
