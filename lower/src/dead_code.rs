//! Dead code elimination: unused values, stores that no load reads, and empty constructs.
//!
//! A definition precedes its uses, so one backward scan visits each user before its operands. Phis
//! and the values on their edges are always live, so nothing depends on a back edge.

use crate::builder::Builder;
use smallvec::{SmallVec, smallvec};
use wgslc_ir::{AddressSpace, Id, InstId, Op, Value, ValueKind};

/// A construct whose `End` the scan has passed, and whose header it has not.
struct EnteredConstruct {
    end: InstId,
    live_count_at_end: usize,
}

pub fn eliminate_dead_code(b: &mut Builder) {
    let mut is_used: SmallVec<[bool; 256]> = smallvec![false; b.module.code.insts.len()];
    let is_used = is_used.as_mut_slice();
    let mut constructs = SmallVec::<[EnteredConstruct; 8]>::new();
    let mut unused_variables = SmallVec::<[InstId; 16]>::new();
    let mut live_count = 0;
    for id in b.module.code.insts.ids().rev() {
        let op = b.module.code[id].op;
        let is_live = is_used[id.index()]
            || match op {
                Op::End => {
                    constructs.push(EnteredConstruct { end: id, live_count_at_end: live_count });
                    continue;
                }
                Op::Else => {
                    live_count > constructs.last().expect("markers are balanced").live_count_at_end
                }
                Op::If | Op::Switch | Op::Loop => {
                    let construct = constructs.pop().expect("markers are balanced");
                    let is_empty = live_count == construct.live_count_at_end;
                    if is_empty {
                        b.remove_inst(construct.end);
                    }
                    !is_empty
                }
                // A generated variable may follow its uses.
                Op::Var(_) => {
                    unused_variables.push(id);
                    continue;
                }
                Op::Store => is_store_live(b, is_used, id) || b.preserves_variables,
                _ => b.is_required(id),
            };
        if !is_live {
            b.remove_inst(id);
            continue;
        }
        live_count += 1;
        let operands = b.module.code.operands(id);
        // Marking `id` again in place of a constant or a global avoids a branch.
        let mark_used = |value: Value| is_used[value.as_inst().unwrap_or(id).index()] = true;
        match *operands {
            // The access chain may precede stores that this load reads, so mark the variable now.
            [pointer] if matches!(op, Op::Load) => {
                [pointer, b.get_base_pointer(pointer)].into_iter().for_each(mark_used)
            }
            [first @ last] | [first, last] => [first, last].into_iter().for_each(mark_used),
            _ => operands.iter().copied().for_each(mark_used),
        }
    }
    for &id in unused_variables.iter().filter(|id| !is_used[id.index()]) {
        b.remove_inst(id);
    }
}

#[inline]
fn is_store_live(b: &Builder, is_used: &[bool], store: InstId) -> bool {
    let variable = b.get_base_pointer(b.module.code.operands(store)[0]);
    match variable.kind() {
        // In a loop, a load that precedes the store may execute after it.
        ValueKind::Inst(id) if matches!(b.module.code[id].op, Op::Var(_)) => {
            is_used[id.index()] || b.is_in_loop(store) && b.is_read(variable)
        }
        ValueKind::Global(id) if b.module.globals[id].space == AddressSpace::Private => {
            b.is_read(variable)
        }
        _ => true,
    }
}
