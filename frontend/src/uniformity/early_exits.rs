//! Finds the `return`, `break` or `continue` that keeps control flow non-uniform after a branch.
//!
//! The graph has no nodes for these statements, so a diagnostic recovers them from the construct
//! tree.

use wgslc_ir::{ConstructId, ConstructTree, InstId, InstRange, InstructionArena, Op};

/// A `Return`, `Break` or `Continue`.
struct EarlyExit {
    inst: InstId,
    /// The loop or switch that it targets, or `None` for the function.
    target: Option<ConstructId>,
}

/// The early exits of one function.
pub(super) struct EarlyExits<'m> {
    code: &'m InstructionArena,
    tree: ConstructTree,
    exits: Vec<EarlyExit>,
}

impl<'m> EarlyExits<'m> {
    pub fn new(code: &'m InstructionArena, body: InstRange) -> Self {
        let tree = ConstructTree::new(code, body);
        let exits = body.ids().filter_map(|inst| {
            let target = match code[inst].op {
                Op::Return => None,
                Op::Break => tree[tree.get_enclosing(inst)?].break_target,
                Op::Continue => tree[tree.get_enclosing(inst)?].continue_target,
                _ => return None,
            };
            Some(EarlyExit { inst, target })
        });
        Self { code, exits: exits.collect(), tree }
    }

    /// The exits through which `branch` affects `dependent`, innermost first. The result is empty
    /// if `dependent` is inside the construct of `branch`.
    pub fn find_between(&self, branch: InstId, dependent: InstId) -> Vec<InstId> {
        let excludes_dependent = |&id: &ConstructId| !self.tree[id].range().contains(dependent);
        let is_header = self.code[branch].op.as_marker().is_some();
        let mut current = self.tree.get_enclosing(if is_header { branch.next() } else { branch });
        let mut found = Vec::new();
        while let Some(construct) = current.filter(excludes_dependent) {
            let range = self.tree[construct].range();
            let escaping =
                self.exits.iter().filter(|exit| exit.target < current && range.contains(exit.inst));
            // An exit whose target contains `dependent` gives the shortest explanation.
            let is_indirect = |exit: &&EarlyExit| exit.target.filter(excludes_dependent).is_some();
            let Some(exit) = escaping.min_by_key(is_indirect) else { break };
            found.push(exit.inst);
            current = exit.target;
        }
        found
    }
}
