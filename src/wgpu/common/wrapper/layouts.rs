//! Bind group layouts and pipeline layouts, which keep their entries for validation.

use super::super::{Layout, convert};
use super::context::Context;
use super::device::Device;
use super::error_sink::Operation;
use super::external_texture::{self, HiddenBindings};
use super::wgpu::{self, BindGroupLayoutEntry, BindingType};
use crate::{Binding, Error, validation};
use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use wgpu::custom::*;

/// Identifies the pipeline for which a layout was derived: WebGPU's `[[exclusivePipeline]]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct PipelineId(u64);

impl PipelineId {
    fn allocate() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

#[derive(Clone, Debug)]
pub(super) struct BindGroupLayout(pub Arc<BindGroupLayoutData>);

#[derive(Debug)]
pub(super) struct BindGroupLayoutData {
    pub inner: wgpu::BindGroupLayout,
    /// The application's entries, sorted by binding number.
    pub entries: Vec<BindGroupLayoutEntry>,
    /// The entries of `inner`, in which each external texture is four entries.
    inner_entries: Vec<BindGroupLayoutEntry>,
    /// Keyed by the binding number of each external texture.
    pub external_textures: BTreeMap<u32, HiddenBindings>,
    pub owner: Option<PipelineId>,
}

impl BindGroupLayoutInterface for BindGroupLayout {}

impl BindGroupLayout {
    pub fn has_min_binding_size(&self, binding: u32) -> bool {
        let entries = &self.0.entries;
        entries.binary_search_by_key(&binding, |entry| entry.binding).is_ok_and(|index| {
            matches!(entries[index].ty, BindingType::Buffer { min_binding_size: Some(_), .. })
        })
    }

    pub fn new(
        context: &Context,
        descriptor: &wgpu::BindGroupLayoutDescriptor,
        owner: Option<PipelineId>,
    ) -> Self {
        let mut entries = descriptor.entries.to_vec();
        entries.sort_by_key(|entry| entry.binding);
        let mut inner_entries = entries.clone();
        // Without the feature, wgpu-core sees the external texture and reports it.
        let external_textures = match context.features.contains(wgpu::Features::EXTERNAL_TEXTURE) {
            true => expand_external_textures(&mut inner_entries),
            false => BTreeMap::new(),
        };
        let inner = context.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: descriptor.label,
            entries: &inner_entries,
        });
        Self(Arc::new(BindGroupLayoutData {
            inner,
            entries,
            inner_entries,
            external_textures,
            owner,
        }))
    }
}

/// The hidden entries take the lowest unused numbers, so equal layouts have equal expansions.
fn expand_external_textures(
    entries: &mut Vec<BindGroupLayoutEntry>,
) -> BTreeMap<u32, HiddenBindings> {
    let used_numbers: HashSet<u32> = entries.iter().map(|entry| entry.binding).collect();
    let mut unused_numbers = (0..).filter(|number| !used_numbers.contains(number));
    let mut allocate = || unused_numbers.next().expect("the range has no end");
    let mut external_textures = BTreeMap::new();
    for index in 0..entries.len() {
        let entry = entries[index];
        if entry.ty == BindingType::ExternalTexture && entry.count.is_none() {
            let hidden =
                HiddenBindings { plane1: allocate(), plane2: allocate(), params: allocate() };
            let [plane0, hidden_entries @ ..] =
                external_texture::expand_layout_entry(entry, hidden);
            entries[index] = plane0;
            entries.extend(hidden_entries);
            external_textures.insert(entry.binding, hidden);
        }
    }
    external_textures
}

pub(super) fn unwrap_bind_group_layout(layout: &wgpu::BindGroupLayout) -> &wgpu::BindGroupLayout {
    layout.as_custom::<BindGroupLayout>().map_or(layout, |wrapper| &wrapper.0.inner)
}

#[derive(Debug)]
pub(super) struct PipelineLayout {
    pub inner: wgpu::PipelineLayout,
    pub groups: Vec<Option<BindGroupLayout>>,
    /// The application's entries.
    pub description: validation::PipelineLayout,
    /// The entries of `inner`, which determine the Vulkan binding numbers.
    pub inner_description: Layout,
    /// Set if the layout is derived.
    pub owner: Option<PipelineId>,
}

impl PipelineLayoutInterface for PipelineLayout {}

pub(super) fn create_pipeline_layout(
    device: &Device,
    descriptor: &wgpu::PipelineLayoutDescriptor,
) -> DispatchPipelineLayout {
    let &wgpu::PipelineLayoutDescriptor { label, bind_group_layouts, immediate_size } = descriptor;
    let groups: Vec<Option<BindGroupLayout>> =
        bind_group_layouts.iter().map(|&layout| layout?.as_custom().cloned()).collect();

    let is_derived = |group: &Option<BindGroupLayout>| {
        group.as_ref().is_some_and(|group| group.0.owner.is_some())
    };
    if let Some(index) = groups.iter().position(is_derived) {
        let error = Error::from_message(format!(
            "bind group layout {index} is from a pipeline with `layout: None`, and is exclusive to it"
        ));
        let operation = Operation { name: "Device::create_pipeline_layout", label };
        // The size is not a multiple of 4.
        let invalid =
            wgpu::PipelineLayoutDescriptor { label, immediate_size: 1, ..Default::default() };
        let create_invalid = || device.inner.create_pipeline_layout(&invalid);
        return device.context.errors.fail(operation.convert_error(error), create_invalid);
    }

    if groups.iter().flatten().count() < bind_group_layouts.iter().flatten().count() {
        // The entries of a layout that wgpu-core created are unknown, so only it can use the result.
        let layouts = bind_group_layouts.iter().map(|layout| layout.map(unwrap_bind_group_layout));
        let bind_group_layouts = &layouts.collect::<Vec<_>>();
        return device.inner.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts,
            ..descriptor.clone()
        });
    }
    DispatchPipelineLayout::custom(PipelineLayout::new(
        &device.context,
        label,
        groups,
        immediate_size,
    ))
}

pub(super) fn unwrap_pipeline_layout(layout: &wgpu::PipelineLayout) -> &wgpu::PipelineLayout {
    layout.as_custom::<PipelineLayout>().map_or(layout, |wrapper| &wrapper.inner)
}

impl PipelineLayout {
    fn new(
        context: &Context,
        label: wgpu::Label,
        groups: Vec<Option<BindGroupLayout>>,
        immediate_size: u32,
    ) -> Self {
        let mut description = validation::PipelineLayout::new([], immediate_size);
        let mut inner_description = Layout { groups: BTreeMap::new(), immediate_size };
        for (group, layout) in (0..).zip(&groups) {
            let Some(BindGroupLayout(layout)) = layout else { continue };
            description.entries.extend(layout.entries.iter().map(|entry| {
                (Binding { group, binding: entry.binding }, convert::import_entry(entry))
            }));
            inner_description.groups.insert(group, layout.inner_entries.clone());
        }
        let layouts = groups.iter().map(|layout| Some(&layout.as_ref()?.0.inner));
        let inner = context.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label,
            bind_group_layouts: &layouts.collect::<Vec<_>>(),
            immediate_size,
        });
        Self { inner, groups, description, inner_description, owner: None }
    }

    /// Creates the layout of a pipeline with `layout: None`.
    pub fn from_derived(
        context: &Context,
        description: validation::PipelineLayout,
    ) -> Result<Self, Error> {
        let owner = Some(PipelineId::allocate());
        let mut groups = Vec::new();
        // Derivation has checked the group numbers against the device's limit.
        for (group, entries) in &Layout::export(&description)?.groups {
            let descriptor = wgpu::BindGroupLayoutDescriptor { label: None, entries };
            groups.resize(*group as usize, None);
            groups.push(Some(BindGroupLayout::new(context, &descriptor, owner)));
        }
        let created = Self::new(context, None, groups, description.immediate_size);
        Ok(Self { description, owner, ..created })
    }
}
