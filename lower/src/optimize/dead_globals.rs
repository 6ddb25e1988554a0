//! Removal of the module-scope variables that nothing uses, and sharing of equal stage variables
//! between entry points. A resource always stays, as hosts derive pipeline layouts from static use.

use super::peephole::GlobalUses;
use crate::small_map::SmallMap;
use smallvec::{SmallVec, smallvec};
use wgslc_ir::{
    AddressSpace, BuiltinValue, Global, GlobalId, Id, Interpolation, Io, Module, Sampling, Stage,
    TypeFlags,
};

/// Renumbers the globals. `uses` has an item for each.
pub fn remove_dead_globals(module: &mut Module, uses: &[GlobalUses]) {
    // First the variable that replaces each one, which is itself or an earlier one, then its new id.
    let mut new_ids: SmallVec<[Option<GlobalId>; 32]> = smallvec![None; uses.len()];
    let new_ids = new_ids.as_mut_slice();
    for (id, global) in module.globals.iter() {
        let is_dead = uses[id.index()].members == 0 && is_removable(module, global);
        new_ids[id.index()] = (!is_dead).then_some(id);
    }
    if module.entry_points.len() > 1 {
        share_stage_variables(module, new_ids);
    }
    let mut next_id = GlobalId::from_index(0);
    for id in module.globals.ids() {
        match new_ids[id.index()] {
            Some(replacement) if replacement == id => {
                module.globals[next_id] = module.globals[id];
                new_ids[id.index()] = Some(next_id);
                next_id = GlobalId::from_index(next_id.index() + 1);
            }
            Some(replacement) => new_ids[id.index()] = new_ids[replacement.index()],
            None => {}
        }
    }
    if next_id == module.globals.next_id() {
        return;
    }
    module.globals.truncate(next_id);
    for entry in &mut module.entry_points {
        entry.interface.retain_mut(|id| new_ids[id.index()].map(|new_id| *id = new_id).is_some());
    }
    for id in module.code.insts.ids() {
        for operand in module.code.operands_mut(id) {
            if let Some(global) = operand.as_global() {
                *operand = new_ids[global.index()].expect("a variable that is used is live").into();
            }
        }
    }
}

/// Whether the mere declaration of `id` affects neither execution nor the required capabilities.
/// An output may lack a matching input (Vulkan: Interface Matching).
fn is_removable(module: &Module, global: &Global) -> bool {
    use BuiltinValue::*;
    let Global { space, io, ty, .. } = *global;
    match (space, io) {
        (AddressSpace::Private, _) => true,
        // `SampleIndex` is not here, nor `Sampling::Sample` below (Vulkan: Sample Shading).
        (AddressSpace::Input, Some(Io::Builtin { value, .. })) => matches!(
            value,
            VertexIndex
                | InstanceIndex
                | Position
                | FrontFacing
                | SampleMask
                | LocalInvocationId
                | LocalInvocationIndex
                | GlobalInvocationId
                | WorkgroupId
                | NumWorkgroups
        ),
        (
            AddressSpace::Input,
            Some(Io::Location { interpolation, sampling, per_primitive, .. }),
        ) => {
            sampling != Sampling::Sample
                && interpolation != Interpolation::PerVertex
                && !per_primitive
                && !module.types.flags(ty).intersects(TypeFlags::WIDTH_16)
        }
        _ => false,
    }
}

/// Replaces each live input or output by an equal one of an earlier entry point, if there is one.
/// The decorations of a built-in value depend on the stage, and those of a location do not.
fn share_stage_variables(module: &mut Module, replacements: &mut [Option<GlobalId>]) {
    let Module { entry_points, globals, names, .. } = module;
    let mut first_ids = SmallMap::<_, _, 16>::default();
    for entry in entry_points {
        if !matches!(entry.stage, Stage::Vertex | Stage::Fragment | Stage::Compute) {
            continue;
        }
        for &id in &entry.interface {
            let Global { space, ty, io: Some(io), name, memory, .. } = globals[id] else {
                continue;
            };
            if replacements[id.index()] != Some(id) {
                continue;
            }
            let stage = (!matches!(io, Io::Location { .. })).then_some(entry.stage);
            let first_id =
                first_ids.get_or_insert_with((ty, space, stage, io, memory.bits()), || id);
            if first_id < id {
                replacements[id.index()] = Some(first_id);
                // Either name would be wrong for one of the entry points.
                if stage.is_none() && names[globals[first_id].name] != names[name] {
                    globals[first_id].name = names.add("");
                }
            }
        }
    }
}
