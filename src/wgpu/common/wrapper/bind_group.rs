//! Bind groups, which keep what the checks at each draw and dispatch need.

use super::context::Context;
use super::device::Device;
use super::error_sink::Operation;
use super::external_texture::{ExternalTexture, Resources};
use super::layouts::{BindGroupLayout, PipelineId, unwrap_bind_group_layout};
use super::wgpu::{self, BindGroupEntry, BindingResource, BufferBinding};
use crate::Error;
use wgpu::custom::*;

#[derive(Debug)]
pub(super) struct BindGroup {
    pub inner: DispatchBindGroup,
    pub state: BindGroupState,
}

impl BindGroupInterface for BindGroup {}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct BindGroupState {
    /// That of the group's layout.
    pub owner: Option<PipelineId>,
    /// The binding number and size of each buffer whose layout has no minimum, sorted.
    /// An array has its smallest size.
    buffer_sizes: Vec<(u32, u64)>,
}

impl BindGroupState {
    /// Reuses this value's allocation, which the derived `clone_from` does not.
    #[inline]
    pub fn copy_from(&mut self, source: &Self) {
        self.owner = source.owner;
        self.buffer_sizes.clone_from(&source.buffer_sizes);
    }

    #[inline]
    pub fn get_buffer_size(&self, binding: u32) -> Option<u64> {
        let index = self.buffer_sizes.binary_search_by_key(&binding, |&(number, _)| number).ok()?;
        Some(self.buffer_sizes[index].1)
    }
}

pub(super) fn create_bind_group(
    device: &Device,
    descriptor: &wgpu::BindGroupDescriptor,
) -> DispatchBindGroup {
    let &wgpu::BindGroupDescriptor { label, layout, entries } = descriptor;
    let wrapper = layout.as_custom::<BindGroupLayout>();
    let inner = match collect_external_textures(device, wrapper, entries) {
        Ok(external_textures) => {
            let mut expanded = Vec::new();
            if !external_textures.is_empty() {
                expanded = expand_entries(entries, &external_textures);
            }
            device.inner.create_bind_group(&wgpu::BindGroupDescriptor {
                label,
                layout: unwrap_bind_group_layout(layout),
                entries: if expanded.is_empty() { entries } else { &expanded },
            })
        }
        Err(error) => {
            let operation = Operation { name: "Device::create_bind_group", label };
            device.context.errors.fail(operation.convert_error(error), || {
                create_invalid_bind_group(&device.context, label)
            })
        }
    };
    let mut buffer_sizes: Vec<_> = entries
        .iter()
        .filter(|entry| !wrapper.is_some_and(|layout| layout.has_min_binding_size(entry.binding)))
        .filter_map(|entry| Some((entry.binding, get_buffer_size(&entry.resource)?)))
        .collect();
    buffer_sizes.sort_unstable();
    let owner = wrapper.and_then(|layout| layout.0.owner);
    DispatchBindGroup::custom(BindGroup { inner, state: BindGroupState { owner, buffer_sizes } })
}

fn get_buffer_size(resource: &BindingResource) -> Option<u64> {
    let get_size = |&BufferBinding { buffer, offset, size }: &BufferBinding| {
        size.map_or_else(|| buffer.size().saturating_sub(offset), u64::from)
    };
    match resource {
        BindingResource::Buffer(binding) => Some(get_size(binding)),
        BindingResource::BufferArray(bindings) => bindings.iter().map(get_size).min(),
        _ => None,
    }
}

/// The resources of the external texture at an index of a descriptor's entries, and their bindings.
struct ExternalEntry {
    index: usize,
    bindings: [u32; 4],
    resources: Resources,
}

fn collect_external_textures(
    device: &Device,
    layout: Option<&BindGroupLayout>,
    entries: &[BindGroupEntry],
) -> Result<Vec<ExternalEntry>, Error> {
    let mut external_textures = Vec::new();
    for (index, &BindGroupEntry { binding, ref resource }) in entries.iter().enumerate() {
        let fail = |reason| Error::from_message(format!("binding {binding} {reason}"));
        let hidden = layout.and_then(|layout| layout.0.external_textures.get(&binding));
        let (hidden, resources) = match (hidden, resource) {
            (Some(hidden), BindingResource::ExternalTexture(texture)) => {
                let resources = texture.as_custom().and_then(ExternalTexture::get_resources);
                (hidden, resources.ok_or_else(|| fail("has an invalid external texture"))?)
            }
            (Some(hidden), BindingResource::TextureView(view)) => {
                (hidden, Resources::from_view(&device.context, view)?)
            }
            (Some(_), _) => return Err(fail("needs an external texture or a texture view")),
            (None, BindingResource::ExternalTexture(_)) => {
                return Err(fail("has an external texture, but not in the layout"));
            }
            (None, _) => continue,
        };
        let bindings = hidden.list_numbers(binding);
        external_textures.push(ExternalEntry { index, bindings, resources });
    }
    Ok(external_textures)
}

fn expand_entries<'a>(
    entries: &[BindGroupEntry<'a>],
    external_textures: &'a [ExternalEntry],
) -> Vec<BindGroupEntry<'a>> {
    let mut expanded = entries.to_vec();
    for ExternalEntry { index, bindings, resources } in external_textures {
        let [plane0, hidden_entries @ ..] = resources.create_entries(*bindings);
        expanded[*index] = plane0;
        expanded.extend(hidden_entries);
    }
    expanded
}

pub(super) fn create_invalid_bind_group(
    context: &Context,
    label: wgpu::Label,
) -> DispatchBindGroup {
    let layout = context.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: None,
        entries: &[wgpu::BindGroupLayoutEntry {
            binding: 0,
            visibility: wgpu::ShaderStages::NONE,
            ty: wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
            count: None,
        }],
    });
    // The layout's entry is missing.
    context.handle.create_bind_group(&wgpu::BindGroupDescriptor {
        label,
        layout: &layout,
        entries: &[],
    })
}
