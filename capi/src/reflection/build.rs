//! Converts the library's reflection to C structures.

use std::any::Any;
use std::collections::HashMap;
use std::ffi::c_char;

use wgslc::reflection::{EntryPoint, Resource, ResourceKind, Slot};
use wgslc::{Binding, ExternalPlanes, Reflection, Stage};

use super::data::*;
use super::vulkan::{DescriptorType, get_scalar_kind, get_stage_flag, get_vertex_format};
use crate::WgslcBinding;
use crate::ffi::to_c_string;

/// A `WgslcReflection`, and the memory that it points to.
pub(crate) struct OwnedReflection {
    pub root: WgslcReflection,
    _arena: Arena,
}

/// Each allocation is a `Vec`, whose elements keep their addresses when it moves.
#[derive(Default)]
struct Arena(Vec<Box<dyn Any>>);

impl Arena {
    fn store<T: 'static>(&mut self, values: Vec<T>) -> *const T {
        let first = values.as_ptr();
        self.0.push(Box::new(values));
        first
    }

    fn store_string(&mut self, text: &str) -> *const c_char {
        self.store(to_c_string(text).into_bytes_with_nul()).cast()
    }

    /// Returns an array with a pointer to each of `values`.
    fn store_indirect<T: 'static>(&mut self, values: Vec<T>) -> *const *const T {
        let (count, first) = (values.len(), self.store(values));
        self.store((0..count).map(|index| first.wrapping_add(index)).collect())
    }
}

impl OwnedReflection {
    pub fn new(reflection: &Reflection) -> Self {
        let mut arena = Arena::default();
        let (mut entry_points, mut all_bindings) = (Vec::new(), Vec::new());
        let mut push_constant_range = WgslcPushConstantRange::default();
        for entry_point in &reflection.entry_points {
            let bindings = list_bindings(&mut arena, entry_point);
            all_bindings.extend_from_slice(&bindings);
            let converted = convert_entry_point(&mut arena, entry_point, bindings);
            push_constant_range.stage_flags |= converted.push_constant_range.stage_flags;
            push_constant_range.size = push_constant_range.size.max(entry_point.push_constant_size);
            entry_points.push(converted);
        }
        let bindings = merge_bindings(all_bindings);
        let constants = list_specialization_constants(&mut arena, reflection);
        let root = WgslcReflection {
            set_count: bindings.last().map_or(0, |last| last.set.saturating_add(1)),
            push_constant_range,
            entry_point_count: entry_points.len(),
            entry_points: arena.store_indirect(entry_points),
            binding_count: bindings.len(),
            bindings: arena.store_indirect(bindings),
            specialization_constant_count: constants.len(),
            specialization_constants: arena.store_indirect(constants),
        };
        Self { root, _arena: arena }
    }
}

fn convert_entry_point(
    arena: &mut Arena,
    entry_point: &EntryPoint,
    bindings: Vec<WgslcDescriptorBinding>,
) -> WgslcEntryPoint {
    let stage = get_stage_flag(entry_point.stage);
    let vertex_inputs = list_vertex_inputs(arena, entry_point);
    WgslcEntryPoint {
        name: arena.store_string(&entry_point.name),
        binding_count: bindings.len(),
        bindings: arena.store_indirect(bindings),
        vertex_input_count: vertex_inputs.len(),
        vertex_inputs: arena.store_indirect(vertex_inputs),
        stage,
        workgroup_size: entry_point.workgroup_size.unwrap_or_default(),
        subgroup_size: entry_point.subgroup_size.unwrap_or_default(),
        push_constant_range: match entry_point.push_constant_size {
            0 => WgslcPushConstantRange::default(),
            size => WgslcPushConstantRange { stage_flags: stage, offset: 0, size },
        },
    }
}

fn list_bindings(arena: &mut Arena, entry_point: &EntryPoint) -> Vec<WgslcDescriptorBinding> {
    let mut bindings = Vec::new();
    for resource in &entry_point.resources {
        let name = arena.store_string(&resource.name);
        let Binding { group, binding } = resource.declared;
        for (emitted, role, descriptor_type, min_size) in list_descriptors(resource) {
            bindings.push(WgslcDescriptorBinding {
                name,
                set: emitted.group,
                binding: emitted.binding,
                descriptor_type: descriptor_type as u32,
                descriptor_count: resource.array.map_or(1, |array| array.count.unwrap_or(0)),
                stage_flags: get_stage_flag(entry_point.stage),
                declared: WgslcBinding { group, binding },
                role,
                min_size,
            });
        }
    }
    merge_bindings(bindings)
}

/// Returns the binding, role, type and minimum size of each descriptor that `resource` needs.
fn list_descriptors(resource: &Resource) -> Vec<(Binding, u32, DescriptorType, u32)> {
    use DescriptorType::*;
    let mut descriptors = Vec::new();
    let (descriptor_type, min_size) = match resource.kind {
        ResourceKind::UniformBuffer { min_size, .. } => (UniformBuffer, min_size),
        ResourceKind::StorageBuffer { min_size, .. } => (StorageBuffer, min_size),
        ResourceKind::Sampler { .. } => (Sampler, 0),
        ResourceKind::Texture { .. } => (SampledImage, 0),
        ResourceKind::StorageTexture { .. } => (StorageImage, 0),
        ResourceKind::AccelerationStructure { .. } => (AccelerationStructure, 0),
        ResourceKind::ExternalTexture { plane1, plane2, params, layout, planes, .. } => {
            let additional = [
                (plane1, WGSLC_BINDING_ROLE_PLANE1, SampledImage, 0),
                (plane2, WGSLC_BINDING_ROLE_PLANE2, SampledImage, 0),
                (params, WGSLC_BINDING_ROLE_PARAMS, UniformBuffer, layout.size()),
            ];
            descriptors.extend(additional.into_iter().filter_map(
                |(emitted, role, descriptor_type, size)| {
                    Some((emitted?, role, descriptor_type, size))
                },
            ));
            let is_combined = planes == ExternalPlanes::YcbcrSampler;
            (if is_combined { CombinedImageSampler } else { SampledImage }, 0)
        }
        // The enum is non-exhaustive, so the compiler cannot check this match.
        ref kind => unreachable!("{kind:?} has no descriptor type"),
    };
    descriptors.push((resource.emitted, WGSLC_BINDING_ROLE_RESOURCE, descriptor_type, min_size));
    descriptors
}

/// Sorts `bindings`, and combines those that one `VkDescriptorSetLayoutBinding` can describe.
fn merge_bindings(mut bindings: Vec<WgslcDescriptorBinding>) -> Vec<WgslcDescriptorBinding> {
    let get_key =
        |entry: &WgslcDescriptorBinding| (entry.set, entry.binding, entry.descriptor_type);
    bindings.sort_by_key(get_key);
    bindings.dedup_by(|duplicate, retained| {
        let is_duplicate = get_key(duplicate) == get_key(retained);
        if is_duplicate {
            retained.stage_flags |= duplicate.stage_flags;
            retained.min_size = retained.min_size.max(duplicate.min_size);
            retained.descriptor_count =
                match (retained.descriptor_count, duplicate.descriptor_count) {
                    (0, _) | (_, 0) => 0,
                    (first, second) => first.max(second),
                };
        }
        is_duplicate
    });
    bindings
}

fn list_vertex_inputs(arena: &mut Arena, entry_point: &EntryPoint) -> Vec<WgslcVertexInput> {
    if entry_point.stage != Stage::Vertex {
        return Vec::new();
    }
    let inputs = entry_point.inputs.iter().filter_map(|input| {
        let Slot::Location { location, .. } = input.slot else { return None };
        let (format, size) = get_vertex_format(&input.ty);
        Some(WgslcVertexInput { name: arena.store_string(&input.name), location, format, size })
    });
    let mut inputs: Vec<_> = inputs.collect();
    inputs.sort_by_key(|input| input.location);
    inputs
}

fn list_specialization_constants(
    arena: &mut Arena,
    reflection: &Reflection,
) -> Vec<WgslcSpecializationConstant> {
    let types: HashMap<_, _> =
        reflection.overrides.iter().map(|entry| (&entry.name, entry.ty)).collect();
    let constants = reflection.specialization_constants.iter().map(|constant| {
        let scalar = types[&constant.name];
        WgslcSpecializationConstant {
            name: arena.store_string(&constant.name),
            id: constant.id,
            size: scalar.size(),
            scalar_kind: get_scalar_kind(scalar),
            is_set_id: constant.is_set_id.unwrap_or(WGSLC_NO_CONSTANT_ID),
        }
    });
    constants.collect()
}
