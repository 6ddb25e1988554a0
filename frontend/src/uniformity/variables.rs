//! SSA-style value tracking for function-scope variables, with an undo log.
//!
//! WGSL: Function-scope Variable Value Analysis
//!
//! The cost is proportional to the number of changes. A branch is rolled back from the undo log,
//! and an edge to a [`MergePoint`] records only the variables changed since the previous edge.

use wgslc_ir::{Id, IndexVec, define_id};

use super::graph::{Graph, Node};

define_id!(
    /// A `var`, or the contents of a pointer parameter, numbered in declaration order.
    pub(super) VariableId
);

#[derive(Clone, Copy)]
struct Variable {
    node: Node,
    /// The variable is marked as visited if this equals `VariableValues::generation`.
    visited_generation: u32,
}

/// A length of the undo log.
#[derive(Clone, Copy)]
pub(super) struct Checkpoint(usize);

/// A point where control flow paths merge, such as the end of an `if` or the exit of a loop.
#[derive(Clone, Copy)]
pub(super) struct MergePoint {
    /// The state from which all incoming paths start.
    checkpoint: Checkpoint,
    /// The first variable that is out of scope at the merge point.
    first_out_of_scope: VariableId,
    /// The length of the change log at the latest incoming edge.
    change_count: usize,
    is_reachable: bool,
    /// The head of its list in `VariableValues::incoming`.
    last_incoming: Option<u32>,
}

/// A value of a variable on an edge to a merge point.
#[derive(Clone, Copy)]
struct IncomingValue {
    variable: VariableId,
    node: Node,
    previous: Option<u32>,
}

#[derive(Default)]
pub(super) struct VariableValues {
    variables: IndexVec<VariableId, Variable>,
    /// The value that each assignment on the current path overwrote.
    undo_log: Vec<(VariableId, Node)>,
    /// The value that each assignment or rollback in the function overwrote.
    change_log: Vec<(VariableId, Node)>,
    /// One linked list per merge point.
    incoming: Vec<IncomingValue>,
    generation: u32,
    /// Whether the current path has ended in a jump or a return.
    is_terminated: bool,
    /// The number of changes processed, which counts towards `limits::MAX_UNIFORMITY_STEPS`.
    pub step_count: usize,
}

impl VariableValues {
    pub fn reset(&mut self) {
        self.variables.clear();
        self.undo_log.clear();
        self.change_log.clear();
        self.incoming.clear();
        self.is_terminated = false;
    }

    /// Adds the next variable, with `node` as its initial value.
    pub fn declare(&mut self, node: Node) -> VariableId {
        self.variables.push(Variable { node, visited_generation: 0 })
    }

    pub fn is_declared(&self, variable: VariableId) -> bool {
        variable < self.variables.next_id()
    }

    #[inline]
    pub fn get(&self, variable: VariableId) -> Node {
        self.variables[variable].node
    }

    #[inline]
    pub fn set(&mut self, variable: VariableId, node: Node) {
        let previous = std::mem::replace(&mut self.variables[variable].node, node);
        if previous != node {
            self.undo_log.push((variable, previous));
            self.change_log.push((variable, previous));
        }
    }

    /// Marks all variables as unvisited, in constant time.
    pub fn clear_visited(&mut self) {
        self.generation += 1;
    }

    /// Marks `variable` as visited, and returns whether it was unvisited.
    pub fn mark_visited(&mut self, variable: VariableId) -> bool {
        self.step_count += 1;
        let visited_generation = &mut self.variables[variable].visited_generation;
        std::mem::replace(visited_generation, self.generation) != self.generation
    }

    pub fn create_checkpoint(&self) -> Checkpoint {
        Checkpoint(self.undo_log.len())
    }

    /// Restores the values at `checkpoint`, and starts a new path from there.
    pub fn roll_back(&mut self, checkpoint: Checkpoint) {
        for (variable, node) in self.undo_log.drain(checkpoint.0..).rev() {
            let overwritten = std::mem::replace(&mut self.variables[variable].node, node);
            self.change_log.push((variable, overwritten));
        }
        self.is_terminated = false;
    }

    /// A merge point for paths that start here. Variables declared later are out of scope there.
    pub fn create_merge_point(&self) -> MergePoint {
        MergePoint {
            checkpoint: self.create_checkpoint(),
            first_out_of_scope: self.variables.next_id(),
            change_count: self.change_log.len(),
            is_reachable: false,
            last_incoming: None,
        }
    }

    /// The merge point of a `continuing` block, where the loop body's variables are in scope too.
    pub fn create_continue_point(&self) -> MergePoint {
        let first_out_of_scope = VariableId::from_index(u32::MAX as usize);
        MergePoint { first_out_of_scope, ..self.create_merge_point() }
    }

    /// Ends the current path with an edge to `target`, unless it is already terminated.
    pub fn jump_to(&mut self, target: &mut MergePoint) {
        if !self.is_terminated {
            self.add_incoming(target);
            self.is_terminated = true;
        }
    }

    pub fn terminate_path(&mut self) {
        self.is_terminated = true;
    }

    /// Records the current values as incoming values of `target`. The current path continues.
    pub fn add_incoming(&mut self, target: &mut MergePoint) {
        self.clear_visited();
        for index in target.change_count..self.change_log.len() {
            let (variable, overwritten) = self.change_log[index];
            if !self.mark_visited(variable) || variable >= target.first_out_of_scope {
                continue;
            }
            // The previous edge carried `overwritten`, and may not have recorded it.
            let nodes = [self.get(variable), overwritten];
            for &node in &nodes[..1 + usize::from(target.is_reachable)] {
                let previous = target.last_incoming.replace(self.incoming.len() as u32);
                self.incoming.push(IncomingValue { variable, node, previous });
            }
        }
        target.change_count = self.change_log.len();
        target.is_reachable = true;
    }

    /// Continues from `merge_point`, setting each variable to the union of its incoming values.
    pub fn merge_incoming(&mut self, merge_point: MergePoint, graph: &mut Graph) {
        self.roll_back(merge_point.checkpoint);
        self.is_terminated = !merge_point.is_reachable;
        self.clear_visited();
        let mut next = merge_point.last_incoming;
        while let Some(index) = next {
            let IncomingValue { variable, mut node, previous } = self.incoming[index as usize];
            if !self.mark_visited(variable) {
                node = graph.add_union(self.get(variable), node);
            }
            self.set(variable, node);
            next = previous;
        }
    }
}
