//! Creates a pipeline layout and bind groups from the resources that a test binds.

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use wgpu::ShaderStages;
use wgslc::wgpu::Layout;

use super::get_gpu;

/// A resource and its binding type.
#[derive(Clone)]
pub struct Binding {
    pub(super) ty: wgpu::BindingType,
    pub(super) resource: Resource,
}

#[derive(Clone)]
pub(super) enum Resource {
    Buffer(wgpu::Buffer),
    Texture(wgpu::TextureView),
    Sampler(wgpu::Sampler),
    AccelerationStructure(wgpu::Tlas),
    Array(Vec<Binding>),
}

/// A shader's resources, by group and binding number, and its immediate data.
#[derive(Clone, Default)]
pub(super) struct Inputs {
    pub groups: BTreeMap<u32, BTreeMap<u32, Binding>>,
    pub immediates: Vec<u8>,
}

/// The wgpu objects created from [`Inputs`].
pub(super) struct PipelineBindings {
    pub layout: wgpu::PipelineLayout,
    pub groups: Vec<(u32, wgpu::BindGroup)>,
    pub immediates: Vec<u8>,
}

impl Inputs {
    /// Returns a layout with an entry for each bound resource, including unused ones.
    pub fn to_layout(&self, visibility: ShaderStages) -> Layout {
        let create_entry = |(&binding, resource): (&u32, &Binding)| wgpu::BindGroupLayoutEntry {
            binding,
            visibility,
            ty: resource.ty,
            count: NonZeroU32::new(resource.list_array_elements().len() as u32),
        };
        let groups = self
            .groups
            .iter()
            .map(|(&group, bindings)| (group, bindings.iter().map(create_entry).collect()));
        Layout { groups: groups.collect(), immediate_size: self.immediates.len() as u32 }
    }

    #[track_caller]
    pub fn create_bindings(&self, stages: ShaderStages) -> PipelineBindings {
        let layouts = self
            .to_layout(stages)
            .create(&get_gpu().device)
            .expect("the layout should be within the device limits");
        let groups = (self.groups.iter())
            .map(|(group, bindings)| (*group, create_bind_group(&layouts.groups[group], bindings)))
            .collect();
        PipelineBindings { layout: layouts.pipeline, groups, immediates: self.immediates.clone() }
    }
}

impl Binding {
    /// For a `binding_array`. All `elements` have the same binding type.
    pub fn from_elements(elements: impl IntoIterator<Item = Self>) -> Self {
        let elements: Vec<_> = elements.into_iter().collect();
        Self { ty: elements[0].ty, resource: Resource::Array(elements) }
    }

    /// Empty unless this is a binding array.
    fn list_array_elements(&self) -> &[Self] {
        if let Resource::Array(elements) = &self.resource { elements } else { &[] }
    }

    /// For a test that creates its own bind groups. Panics for a binding array.
    pub fn as_resource(&self) -> wgpu::BindingResource<'_> {
        match &self.resource {
            Resource::Buffer(buffer) => buffer.as_entire_binding(),
            Resource::Texture(view) => wgpu::BindingResource::TextureView(view),
            Resource::Sampler(sampler) => wgpu::BindingResource::Sampler(sampler),
            Resource::AccelerationStructure(tlas) => tlas.as_binding(),
            Resource::Array(_) => panic!("a binding array needs storage for its elements"),
        }
    }
}

/// The elements of a binding array, as the slice that wgpu borrows. At most one field is not empty.
#[derive(Default)]
struct ArrayElements<'a> {
    buffers: Vec<wgpu::BufferBinding<'a>>,
    textures: Vec<&'a wgpu::TextureView>,
    samplers: Vec<&'a wgpu::Sampler>,
    acceleration_structures: Vec<&'a wgpu::Tlas>,
}

impl<'a> ArrayElements<'a> {
    fn new(binding: &'a Binding) -> Self {
        let mut elements = Self::default();
        for element in binding.list_array_elements() {
            match &element.resource {
                Resource::Buffer(buffer) => {
                    elements.buffers.push(buffer.as_entire_buffer_binding())
                }
                Resource::Texture(view) => elements.textures.push(view),
                Resource::Sampler(sampler) => elements.samplers.push(sampler),
                Resource::AccelerationStructure(tlas) => {
                    elements.acceleration_structures.push(tlas)
                }
                Resource::Array(_) => panic!("binding arrays cannot be nested"),
            }
        }
        elements
    }

    fn as_resource(&self) -> Option<wgpu::BindingResource<'_>> {
        use wgpu::BindingResource::*;
        let Self { buffers, textures, samplers, acceleration_structures } = self;
        let candidates = [
            (buffers.len(), BufferArray(buffers)),
            (textures.len(), TextureViewArray(textures)),
            (samplers.len(), SamplerArray(samplers)),
            (acceleration_structures.len(), AccelerationStructureArray(acceleration_structures)),
        ];
        candidates.into_iter().find(|&(count, _)| count > 0).map(|(_, resource)| resource)
    }
}

fn create_bind_group(
    layout: &wgpu::BindGroupLayout,
    bindings: &BTreeMap<u32, Binding>,
) -> wgpu::BindGroup {
    let arrays: Vec<_> = bindings.values().map(ArrayElements::new).collect();
    let entries: Vec<_> = (bindings.iter().zip(&arrays))
        .map(|((&binding, resource), array)| wgpu::BindGroupEntry {
            binding,
            resource: array.as_resource().unwrap_or_else(|| resource.as_resource()),
        })
        .collect();
    let descriptor = wgpu::BindGroupDescriptor { label: None, layout, entries: &entries };
    get_gpu().device.create_bind_group(&descriptor)
}
