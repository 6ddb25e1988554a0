//! A pipeline layout as plain data: derived from entry points, or checked against them.

use super::{convert, wgpu};
use crate::reflection::EntryPoint;
use crate::validation::{Limits, PipelineLayout, Rules, Validator};
use crate::{Binding, Error};
use std::collections::BTreeMap;
use wgpu::BindGroupLayoutEntry;

/// The entries of a pipeline layout. Their numbers are reflection's `emitted` ones, which are the
/// source's unless [`Options::bindings`](crate::Options::bindings) remaps them.
///
/// Derive one and then modify it, such as for a dynamic offset, or fill one from layouts that you
/// already have. Either way, it has to list every entry of the groups that the shader uses.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Layout {
    /// The entries of each bind group, in any order.
    pub groups: BTreeMap<u32, Vec<BindGroupLayoutEntry>>,
    /// Bytes of immediate data.
    pub immediate_size: u32,
}

/// The device objects created from a [`Layout`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DeviceLayouts {
    /// The bind group layouts, by group number.
    pub groups: BTreeMap<u32, wgpu::BindGroupLayout>,
    /// The pipeline layout.
    pub pipeline: wgpu::PipelineLayout,
}

impl Layout {
    /// Returns the minimal layout for all of `entry_points`, which may be from different modules.
    ///
    /// # Errors
    /// If they have incompatible resources at the same binding, or an external texture with
    /// [`YcbcrSampler`](crate::ExternalPlanes::YcbcrSampler), which wgpu cannot bind.
    pub fn of<'a>(entry_points: impl IntoIterator<Item = &'a EntryPoint>) -> Result<Self, Error> {
        Self::export(&create_unlimited_validator().derive_layout(entry_points)?)
    }

    /// Returns the entry at `slot`.
    pub fn entry(&self, slot: Binding) -> Option<&BindGroupLayoutEntry> {
        self.groups.get(&slot.group)?.iter().find(|entry| entry.binding == slot.binding)
    }

    /// Returns the entry at `slot`, mutably.
    pub fn entry_mut(&mut self, slot: Binding) -> Option<&mut BindGroupLayoutEntry> {
        self.groups.get_mut(&slot.group)?.iter_mut().find(|entry| entry.binding == slot.binding)
    }

    /// Creates the bind group layouts and the pipeline layout.
    ///
    /// # Errors
    /// If a group's number exceeds the device's limit. wgpu reports other errors itself.
    pub fn create(&self, device: &wgpu::Device) -> Result<DeviceLayouts, Error> {
        let limit = device.limits().max_bind_groups;
        let mut groups = BTreeMap::new();
        for (&group, entries) in &self.groups {
            if group >= limit {
                let message = format!("`@group({group})` is beyond the device's {limit} groups");
                return Err(Error::from_message(message));
            }
            let descriptor = wgpu::BindGroupLayoutDescriptor { label: None, entries };
            groups.insert(group, device.create_bind_group_layout(&descriptor));
        }
        let count = groups.keys().last().map_or(0, |last| last + 1);
        let pipeline = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: None,
            bind_group_layouts: &(0..count).map(|group| groups.get(&group)).collect::<Vec<_>>(),
            immediate_size: self.immediate_size,
        });
        Ok(DeviceLayouts { groups, pipeline })
    }

    /// `derived` must be derived from shaders.
    pub(super) fn export(derived: &PipelineLayout) -> Result<Self, Error> {
        let mut layout = Self { groups: BTreeMap::new(), immediate_size: derived.immediate_size };
        for (&Binding { group, binding }, &entry) in &derived.entries {
            let exported = convert::export_entry(binding, entry).ok_or_else(|| {
                Error::from_message(format!(
                    "group {group}, binding {binding} is {}, which wgpu cannot bind: \
                     `ExternalPlanes::YcbcrSampler` requires raw Vulkan",
                    entry.ty
                ))
            })?;
            layout.groups.entry(group).or_default().push(exported);
        }
        Ok(layout)
    }

    pub(super) fn import(&self) -> PipelineLayout {
        let entries = self.groups.iter().flat_map(|(&group, entries)| {
            entries.iter().map(move |entry| {
                (Binding { group, binding: entry.binding }, convert::import_entry(entry))
            })
        });
        PipelineLayout::new(entries, self.immediate_size)
    }
}

/// A `Layout` has no device, so its limits are checked when it is created on one.
pub(super) fn create_unlimited_validator() -> Validator {
    let limits =
        Limits { max_bind_groups: u32::MAX, max_immediate_size: u32::MAX, ..Limits::default() };
    Validator::new(limits, Rules::Permissive).with_emitted_bindings()
}
