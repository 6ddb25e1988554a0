//! Preserves the memory layout of buffers. naga's writer omits member offsets, structure sizes and
//! array strides, which differ from WGSL's defaults under `@align`, `@size` and GLSL's `std140`.

use super::{convert_error, create_error, naga};
use crate::Error;
use naga::proc::Layouter;
use naga::{AddressSpace, ArraySize, Handle, StructMember, Type, TypeInner};
use std::collections::{BTreeMap, BTreeSet};

/// The `@size` attribute of each member that needs one, by structure and member index.
pub(super) type MemberSizes = BTreeMap<(Handle<Type>, usize), u32>;

/// Returns an error if no `@size` attributes give the host-shareable types their layout in `module`.
pub(super) fn compute_member_sizes(module: &naga::Module) -> Result<MemberSizes, Error> {
    let mut layouter = Layouter::default();
    layouter.update(module.to_ctx()).map_err(|cause| convert_error("invalid type", &cause))?;
    // WGSL rounds the size of a structure up to its alignment, and naga does not.
    let get_size = |ty: Handle<Type>| match module.types[ty].inner {
        TypeInner::Struct { .. } => layouter[ty].to_stride(),
        _ => layouter[ty].size,
    };
    let mut member_sizes = MemberSizes::new();
    let mut visited = BTreeSet::new();
    for (_, variable) in module.global_variables.iter() {
        use AddressSpace::{Immediate, Storage, Uniform};
        let (Uniform | Storage { .. } | Immediate) = variable.space else { continue };
        let reject = |reason: String| {
            let name = variable.name.as_ref().or(module.types[variable.ty].name.as_ref());
            let name = name.map_or("<unnamed>", String::as_str);
            Err(create_error(format!("cannot convert the memory layout of `{name}`: {reason}")))
        };
        let mut worklist = vec![variable.ty];
        while let Some(ty) = worklist.pop() {
            if !visited.insert(ty) {
                continue;
            }
            if let TypeInner::BindingArray { base, .. } = module.types[ty].inner {
                worklist.push(base);
            }
            if let TypeInner::Array { base, stride, .. } = module.types[ty].inner {
                let expected = layouter[base].to_stride();
                if stride != expected {
                    return reject(format!(
                        "an array has stride {stride}, but WGSL gives its element type stride {expected}"
                    ));
                }
                worklist.push(base);
            }
            let TypeInner::Struct { members, span } = &module.types[ty].inner else { continue };
            let mut end = 0;
            for (index, StructMember { name, ty: member_type, offset, .. }) in
                members.iter().enumerate()
            {
                let alignment = layouter[*member_type].alignment;
                if *offset != alignment.round_up(end) {
                    if index == 0 || *offset < end || !alignment.is_aligned(*offset) {
                        let name = name.as_deref().unwrap_or("<unnamed>");
                        return reject(format!("WGSL cannot put `{name}` at offset {offset}"));
                    }
                    member_sizes.insert((ty, index - 1), offset - members[index - 1].offset);
                }
                end = offset + get_size(*member_type);
                worklist.push(*member_type);
            }
            if let Some(last) = members.last()
                && *span > layouter[ty].alignment.round_up(end)
                && !is_runtime_sized(module, last.ty)
            {
                member_sizes.insert((ty, members.len() - 1), span - last.offset);
            }
        }
    }
    Ok(member_sizes)
}

fn is_runtime_sized(module: &naga::Module, ty: Handle<Type>) -> bool {
    matches!(module.types[ty].inner, TypeInner::Array { size: ArraySize::Dynamic, .. })
}
