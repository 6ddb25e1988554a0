//! Reflects what only a dialect has: capabilities, stage attributes, payloads and binding arrays.

use super::build::{Reflector, get_fixed_count};
use super::{BindingArray, EarlyDepthTest, EntryPoint, Mesh, MeshTopology, Payload, Reflection};
use crate::{Binding, BindingMap, Capability};
use wgslc_ir::{self as ir, AddressSpace, BuiltinValue, GlobalId, Io, LazyVec, StaticUse};

pub(super) fn list_capabilities(capabilities: ir::Capabilities) -> Vec<Capability> {
    capabilities.iter().map(Capability::from_ir).collect()
}

fn reflect_mesh(mesh: ir::MeshOutput) -> Mesh {
    Mesh {
        topology: MeshTopology::from_ir(mesh.topology),
        max_vertices: get_fixed_count(mesh.max_vertices),
        max_primitives: get_fixed_count(mesh.max_primitives),
    }
}

pub(super) fn reflect_binding_array(types: &ir::Types, ty: ir::TypeId) -> Option<BindingArray> {
    let ir::Type::BindingArray { count, .. } = types.get(ty) else { return None };
    Some(BindingArray { count: get_fixed_count(count) })
}

impl Reflector<'_> {
    /// Adds the attributes, payloads and mesh outputs of `entry` to `reflected`.
    pub(super) fn add_stage_attributes(
        &self,
        reflected: &mut EntryPoint,
        entry: &ir::EntryPoint,
        uses: &StaticUse,
    ) {
        let ir::StageAttributes { early_depth_test, payload, mesh } = entry.attributes;
        let ir::Module { globals, types, .. } = self.module;
        let reflect_payload_in = |space| {
            payload.filter(|&id| globals[id].space == space).and_then(|id| self.reflect_payload(id))
        };
        reflected.early_depth_test = early_depth_test.map(EarlyDepthTest::from_ir);
        reflected.mesh = mesh.map(reflect_mesh);
        reflected.task_payload = reflect_payload_in(AddressSpace::TaskPayload);
        reflected.incoming_ray_payload = reflect_payload_in(AddressSpace::IncomingRayPayload);
        let mut ray_payloads: Vec<_> =
            uses.globals().filter(|&id| globals[id].space == AddressSpace::RayPayload).collect();
        ray_payloads.sort_by_key(|&id| globals[id].span);
        reflected.ray_payloads =
            ray_payloads.into_iter().filter_map(|id| self.reflect_payload(id)).collect();

        let Some(variable) = mesh.and_then(|mesh| mesh.variable) else { return };
        let members = types.members(globals[variable].ty);
        for builtin in [BuiltinValue::Vertices, BuiltinValue::Primitives] {
            let array = members.iter().find(|member| member.io == Some(Io::builtin(builtin)));
            if let Some(ir::Type::Array { element, .. }) = array.map(|array| types.get(array.ty)) {
                self.append_varyings(&mut reflected.outputs, "", element, None);
            }
        }
    }

    fn reflect_payload(&self, id: GlobalId) -> Option<Payload> {
        let ir::Global { name, ty, .. } = self.module.globals[id];
        let size = self.module.types.layout(ty).size;
        Some(Payload { name: self.get_name(name), size, ty: self.reflect_type(ty)? })
    }
}

/// The array sizes that pipeline creation evaluates. For a standard shader this allocates nothing.
#[derive(Clone, Default)]
pub(super) struct EvaluatedSizes {
    /// One for each compiled mesh shader, in order.
    meshes: LazyVec<Mesh>,
    /// Sorted by the span of the declaration, since ids and bindings change in lowering.
    binding_arrays: LazyVec<(ir::Span, BindingArray)>,
}

impl EvaluatedSizes {
    pub(super) fn new(lowered: &ir::Module) -> Self {
        let mut sizes = Self::default();
        for mesh in lowered.entry_points.iter().filter_map(|entry| entry.attributes.mesh) {
            sizes.meshes.push(reflect_mesh(mesh));
        }
        for global in lowered.globals.as_slice().iter().filter(|global| global.binding.is_some()) {
            if let Some(array) = reflect_binding_array(&lowered.types, global.ty) {
                sizes.binding_arrays.push((global.span, array));
            }
        }
        if let Some(arrays) = sizes.binding_arrays.get_mut_if_created() {
            arrays.sort_by_key(|&(span, _)| span);
        }
        sizes
    }

    pub(super) fn update_meshes(&self, reflection: &mut Reflection) {
        let meshes = reflection.entry_points.iter_mut().filter_map(|entry| entry.mesh.as_mut());
        meshes.zip(self.meshes.iter()).for_each(|(mesh, evaluated)| mesh.clone_from(evaluated));
    }

    pub(super) fn get_binding_array(&self, global: &ir::Global) -> Option<BindingArray> {
        let index =
            self.binding_arrays.binary_search_by_key(&global.span, |&(span, _)| span).ok()?;
        Some(self.binding_arrays[index].1)
    }
}

/// The size that `bindings` gives to the binding array at `declared`, if any.
pub(super) fn find_mapped_size(bindings: &BindingMap, declared: Binding) -> Option<BindingArray> {
    bindings.array_counts.get(&declared).map(|count| BindingArray { count: Some(count.get()) })
}
