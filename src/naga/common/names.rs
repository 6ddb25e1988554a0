//! Restores the names by which a host refers to entry points, overrides, resources and members.

use super::naga;
use super::patch::list_declared_structs;
use std::collections::BTreeSet;
use wgslc_ir::{self as ir, Name, Names, Span};

/// naga's writer renames keywords and names that end in a digit or `_`, but keeps the order.
pub(super) fn restore_names(checked: &mut ir::Module, module: &naga::Module) {
    restore_struct_names(checked, module);
    // The writer declares only the constants that have a name.
    rename_declarations(
        &mut checked.names,
        checked.declared_constants.iter_mut().map(|constant| (constant.span, &mut constant.name)),
        module.constants.iter().filter_map(|(_, constant)| constant.name.as_deref()).map(Some),
    );
    let ir::Module { names, entry_points, functions, overrides, globals, .. } = checked;
    let entry_functions: BTreeSet<_> = entry_points.iter().map(|entry| entry.function).collect();
    let functions = functions.ids().zip(functions.as_mut_slice());
    let functions = functions.filter(|(id, _)| entry_functions.contains(id));
    rename_declarations(
        names,
        functions.map(|(_, function)| (function.span, &mut function.name)),
        module.entry_points.iter().map(|entry_point| Some(&*entry_point.name)),
    );
    rename_declarations(
        names,
        overrides.as_mut_slice().iter_mut().map(|constant| (constant.span, &mut constant.name)),
        module.overrides.iter().map(|(_, constant)| constant.name.as_deref()),
    );
    rename_declarations(
        names,
        globals.as_mut_slice().iter_mut().map(|variable| (variable.span, &mut variable.name)),
        module.global_variables.iter().map(|(_, variable)| variable.name.as_deref()),
    );
}

fn restore_struct_names(checked: &mut ir::Module, module: &naga::Module) {
    let (structs, members) = checked.types.structs_and_members_mut();
    // The result structure of a builtin has no span.
    let mut structs: Vec<_> = structs.filter(|ty| ty.span != Span::NONE).collect();
    structs.sort_by_key(|ty| ty.span);
    for (ty, (_, originals)) in structs.iter().zip(list_declared_structs(module)) {
        rename_declarations(
            &mut checked.names,
            members[ty.members].iter_mut().map(|member| (member.span, &mut member.name)),
            originals.iter().map(|member| member.name.as_deref()),
        );
    }
    rename_declarations(
        &mut checked.names,
        structs.into_iter().map(|ty| (ty.span, &mut ty.name)),
        list_declared_structs(module).map(|(handle, _)| module.types[handle].name.as_deref()),
    );
}

/// Gives each original name to the first declaration that had it. Any other declaration keeps the
/// writer's name, with `_` appended until it is unique.
fn rename_declarations<'a>(
    names: &mut Names,
    declarations: impl Iterator<Item = (Span, &'a mut Name)>,
    original_names: impl Iterator<Item = Option<&'a str>>,
) {
    let mut declarations: Vec<_> = declarations.collect();
    declarations.sort_by_key(|(span, _)| *span);
    let (mut used_names, mut unrestored) = (BTreeSet::new(), Vec::new());
    for ((_, name), original) in declarations.into_iter().zip(original_names) {
        // A SPIR-V string ends at its first NUL.
        match original.filter(|original| !original.is_empty() && !original.contains('\0')) {
            Some(original) if used_names.insert(original.to_owned()) => *name = names.add(original),
            _ => unrestored.push(name),
        }
    }
    for name in unrestored {
        let mut candidate = names[*name].to_owned();
        while !used_names.insert(candidate.clone()) {
            candidate.push('_');
        }
        *name = names.add(&candidate);
    }
}
