//! Graph construction for control flow: divergence at branches, and reconvergence by behavior.
//!
//! WGSL: Uniformity Rules for Statements. As there, `cf` is the node for the uniformity of control
//! flow.

use wgslc_ir::{BlockKind, ConstructStack, InstId, Op};

use super::builder::GraphBuilder;
use super::graph::Node;
use super::variables::{Checkpoint, MergePoint, VariableId};
use crate::behavior::Behavior;

struct OpenConstruct {
    kind: ConstructKind,
    /// The control flow before the construct.
    outer_cf: Node,
    /// The control flow at the start of each of its blocks.
    entry_cf: Node,
    /// The union of the control flow at the ends of its completed blocks.
    exit_cf: Node,
    /// The behavior of the preceding statements in the enclosing block.
    outer_behavior: Behavior,
    /// The behavior of its completed blocks.
    behavior: Behavior,
    /// The variable values at the start of each of its blocks.
    entry_values: Checkpoint,
    /// The stack index of the construct whose `merge_point` its blocks fall through to. An
    /// `else if` chain shares one, so that it merges each variable once and not once per clause.
    merge_index: usize,
    merge_point: MergePoint,
}

#[derive(Clone, Copy)]
enum ConstructKind {
    If,
    Switch { has_case: bool },
    Loop { first_carried: usize, continue_point: MergePoint, end: InstId },
    ShortCircuit,
}

pub(super) struct ControlFlowState {
    /// The control flow at the current instruction.
    pub cf: Node,
    /// The behavior of the current block up to the current instruction.
    behavior: Behavior,
    constructs: ConstructStack<OpenConstruct>,
    /// The loop-carried variables of the open loops, each with its node at its loop's header.
    carried: Vec<(VariableId, Node)>,
}

impl ControlFlowState {
    pub fn new() -> Self {
        Self {
            cf: Node::CF_START,
            behavior: Behavior::NEXT,
            constructs: ConstructStack::default(),
            carried: Vec::new(),
        }
    }

    /// The stacks need no reset, because a graph never ends inside a construct.
    pub fn reset(&mut self) {
        (self.cf, self.behavior) = (Node::CF_START, Behavior::NEXT);
    }

    pub fn is_reachable(&self) -> bool {
        self.behavior.contains(Behavior::NEXT)
    }

    fn terminate_block(&mut self, behavior: Behavior) {
        self.behavior = (self.behavior - Behavior::NEXT) | behavior;
    }

    fn get_break_point(&mut self) -> &mut MergePoint {
        let index = self.constructs.break_target().expect("a `break` is in a loop or switch");
        &mut self.constructs[index].merge_point
    }

    fn get_continue_point(&mut self) -> &mut MergePoint {
        match self.constructs.continue_target().map(|index| &mut self.constructs[index].kind) {
            Some(ConstructKind::Loop { continue_point, .. }) => continue_point,
            _ => unreachable!("a `continue` is in a loop"),
        }
    }
}

impl GraphBuilder<'_> {
    /// Visits the marker or terminator `id`, and returns the next instruction to visit.
    pub(super) fn visit_control_flow(&mut self, id: InstId, op: Op, operand: Node) -> InstId {
        match op {
            Op::If => self.begin_if(id, operand),
            Op::Else => self.begin_else(),
            Op::Switch => self.begin_switch(id, operand),
            Op::Case { .. } => self.begin_case(),
            Op::Loop => self.begin_loop(id),
            Op::Continuing => return self.begin_continuing(id),
            Op::ShortCircuit(_) => self.begin_short_circuit(id, operand),
            Op::End => self.end_construct(),
            Op::BreakIf { .. } => self.visit_break_if(id, operand),
            Op::Break => self.visit_break(),
            Op::Continue => self.visit_continue(),
            Op::Return => self.visit_return(operand),
            _ => unreachable!("{op:?} is not a control flow operation"),
        }
        id.next()
    }

    fn begin_if(&mut self, id: InstId, condition: Node) {
        let cf = self.branch_on(condition, id);
        let parent = self.flow.constructs.innermost().filter(|_| self.prepass.is_tail_if(id));
        let shared_index = parent.map(|parent| parent.merge_index);
        self.begin_construct(BlockKind::Then, ConstructKind::If, cf);
        if let Some(index) = shared_index {
            self.flow.constructs.innermost_mut().merge_index = index;
        }
    }

    fn begin_switch(&mut self, id: InstId, selector: Node) {
        let cf = self.branch_on(selector, id);
        self.begin_construct(BlockKind::Case, ConstructKind::Switch { has_case: false }, cf);
    }

    // WGSL: Uniformity Rules for Expressions
    fn begin_short_circuit(&mut self, id: InstId, left: Node) {
        let cf = self.branch_on(left, id);
        self.begin_construct(BlockKind::ShortCircuit, ConstructKind::ShortCircuit, cf);
    }

    fn begin_loop(&mut self, id: InstId) {
        let first_carried = self.flow.carried.len();
        let (assigned, end) = self.prepass.get_loop(id);
        self.variables.clear_visited();
        for &variable in assigned {
            if self.variables.is_declared(variable) && self.variables.mark_visited(variable) {
                let header = self.graph.add_loop_header(self.variables.get(variable));
                self.variables.set(variable, header);
                self.flow.carried.push((variable, header));
            }
        }
        self.variables.step_count += assigned.len();
        let continue_point = self.variables.create_continue_point();
        let cf = self.graph.add_loop_header(self.flow.cf);
        let kind = ConstructKind::Loop { first_carried, continue_point, end };
        self.begin_construct(BlockKind::LoopBody, kind, cf);
    }

    fn begin_construct(&mut self, block: BlockKind, kind: ConstructKind, entry_cf: Node) {
        let flow = &mut self.flow;
        let construct = OpenConstruct {
            kind,
            outer_cf: std::mem::replace(&mut flow.cf, entry_cf),
            entry_cf,
            exit_cf: Node::CF_START,
            outer_behavior: std::mem::replace(&mut flow.behavior, Behavior::NEXT),
            behavior: Behavior::empty(),
            entry_values: self.variables.create_checkpoint(),
            merge_index: flow.constructs.depth(),
            merge_point: self.variables.create_merge_point(),
        };
        flow.constructs.push(block, construct);
    }

    /// Returns the control flow after the instruction `id` branches on `condition`.
    fn branch_on(&mut self, condition: Node, id: InstId) -> Node {
        let condition = self.graph.add_label(condition, id);
        self.graph.add_union(self.flow.cf, condition)
    }

    fn begin_else(&mut self) {
        self.flow.constructs.begin_block(BlockKind::Else);
        self.begin_next_clause();
    }

    fn begin_case(&mut self) {
        if let ConstructKind::Switch { has_case } = &mut self.flow.constructs.innermost_mut().kind
            && std::mem::replace(has_case, true)
        {
            self.begin_next_clause();
        }
    }

    fn begin_next_clause(&mut self) {
        self.end_clause();
        let OpenConstruct { entry_cf, entry_values, .. } = *self.flow.constructs.innermost_mut();
        (self.flow.cf, self.flow.behavior) = (entry_cf, Behavior::NEXT);
        self.variables.roll_back(entry_values);
    }

    /// Ends a block of the innermost `if` or `switch`.
    fn end_clause(&mut self) {
        let ControlFlowState { cf, behavior, constructs, .. } = &mut self.flow;
        let construct = constructs.innermost_mut();
        construct.behavior |= *behavior;
        construct.exit_cf = self.graph.add_union(construct.exit_cf, *cf);
        let merge_index = construct.merge_index;
        self.variables.jump_to(&mut constructs[merge_index].merge_point);
    }

    /// Returns the instruction after `id`, or the loop's `End` if the block is unreachable.
    fn begin_continuing(&mut self, id: InstId) -> InstId {
        let ConstructKind::Loop { mut continue_point, end, .. } =
            self.flow.constructs.innermost_mut().kind
        else {
            unreachable!("a `Continuing` is directly in a loop")
        };
        self.flow.constructs.begin_block(BlockKind::Continuing);
        self.variables.jump_to(&mut continue_point);
        self.variables.merge_incoming(continue_point, &mut self.graph);
        if !self.flow.behavior.intersects(Behavior::NEXT | Behavior::CONTINUE) {
            return end;
        }
        self.flow.behavior = (self.flow.behavior - Behavior::CONTINUE) | Behavior::NEXT;
        id.next()
    }

    /// Adds the back edges of the innermost loop.
    fn end_iteration(&mut self, first_carried: usize) {
        let ControlFlowState { cf, behavior, constructs, carried } = &mut self.flow;
        let construct = constructs.innermost_mut();
        if behavior.contains(Behavior::NEXT) {
            self.graph.set_back_edge(construct.entry_cf, *cf);
            for &(variable, header) in &carried[first_carried..] {
                self.graph.set_back_edge(header, self.variables.get(variable));
            }
        }
        carried.truncate(first_carried);
        construct.behavior = *behavior - Behavior::NEXT;
        construct.exit_cf = *cf;
    }

    pub(super) fn end_construct(&mut self) {
        let is_break_target = match self.flow.constructs.innermost_mut().kind {
            ConstructKind::ShortCircuit => {
                let construct = self.flow.constructs.pop();
                (self.flow.cf, self.flow.behavior) = (construct.outer_cf, construct.outer_behavior);
                return;
            }
            ConstructKind::If => {
                // A missing `else` is analyzed as an empty one.
                if self.flow.constructs.block_kind() == Some(BlockKind::Then) {
                    self.begin_else();
                }
                self.end_clause();
                false
            }
            ConstructKind::Switch { .. } => {
                self.end_clause();
                true
            }
            ConstructKind::Loop { first_carried, .. } => {
                self.end_iteration(first_carried);
                true
            }
        };
        let mut construct = self.flow.constructs.pop();
        if is_break_target {
            construct.behavior = construct.behavior.resolve_breaks();
        }
        if construct.merge_index == self.flow.constructs.depth() {
            self.variables.merge_incoming(construct.merge_point, &mut self.graph);
        }
        // Invocations reconverge only after a statement whose behavior is {Next}.
        let reconverges = construct.behavior == Behavior::NEXT;
        self.flow.cf = if reconverges { construct.outer_cf } else { construct.exit_cf };
        self.flow.behavior = (construct.outer_behavior - Behavior::NEXT) | construct.behavior;
    }

    fn visit_break_if(&mut self, id: InstId, condition: Node) {
        self.flow.cf = self.branch_on(condition, id);
        self.flow.behavior |= Behavior::BREAK;
        self.variables.add_incoming(self.flow.get_break_point());
    }

    fn visit_break(&mut self) {
        self.variables.jump_to(self.flow.get_break_point());
        self.flow.terminate_block(Behavior::BREAK);
    }

    fn visit_continue(&mut self) {
        self.variables.jump_to(self.flow.get_continue_point());
        self.flow.terminate_block(Behavior::CONTINUE);
    }

    fn visit_return(&mut self, value: Node) {
        let result = self.graph.add_union(value, self.flow.cf);
        self.record_outputs(result);
        self.variables.terminate_path();
        self.flow.terminate_block(Behavior::RETURN);
    }
}
