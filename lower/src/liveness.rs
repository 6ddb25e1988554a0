//! Backward liveness analysis over all instructions of the lowered module.
//!
//! A definition precedes its uses, so one backward scan visits each user before its operands. Only
//! a dependency through a back edge refers to an instruction that the scan has passed, and a
//! worklist propagates those.

use wgslc_ir::{IndexVec, InstId, InstructionArena};

pub type LiveSet = IndexVec<InstId, bool>;

/// What a client of [`compute_liveness`] counts as live.
pub trait LivenessRules {
    /// Called for each instruction, last to first. `live` is complete for the uses that follow it.
    fn is_live(&mut self, id: InstId, live: &mut LiveSet) -> bool;

    /// Calls `visit` for each instruction that the live instruction `id` depends on.
    fn visit_dependencies(&self, id: InstId, visit: impl FnMut(InstId));
}

#[inline]
pub fn compute_liveness(code: &InstructionArena, mut rules: impl LivenessRules) -> LiveSet {
    let mut live = LiveSet::from_elem(code.insts.len(), false);
    let mut worklist = Vec::new();
    for cursor in code.insts.ids().rev() {
        if !rules.is_live(cursor, &mut live) {
            continue;
        }
        live[cursor] = true;
        let mut next = Some(cursor);
        while let Some(id) = next {
            rules.visit_dependencies(id, |dependency| {
                let was_live = std::mem::replace(&mut live[dependency], true);
                if !was_live && dependency > cursor {
                    worklist.push(dependency);
                }
            });
            next = worklist.pop();
        }
    }
    live
}
