//! Rewriting of structured control flow, with constant branch folding and if-conversion. The values
//! of promoted variables are passed along each edge.

use super::Rewriter;
use super::phis::{MergePointId, split_operands};
use super::variables::SlotId;
use wgslc_ir::{BlockKind, BranchTarget, InstId, InstRange, List, Op, Pool, Value};

/// A slot whose value is on the edges of a construct, and its value at the header.
type EdgeSlot = (SlotId, Value);
pub type EdgeSlots = Pool<EdgeSlot>;

/// A merge point, and the slots on its edges.
#[derive(Clone, Copy)]
struct Target {
    point: MergePointId,
    slots: List<EdgeSlot>,
}

#[derive(Clone, Copy)]
pub struct OpenConstruct {
    kind: ConstructKind,
    merge: Target,
}

#[derive(Clone, Copy)]
enum ConstructKind {
    /// With the output markers.
    If {
        header: InstId,
        else_marker: Option<InstId>,
    },
    /// An `If` with a constant condition.
    FoldedIf,
    Switch,
    /// `continuing` also has the variables that the body declares and `Continuing` uses.
    Loop {
        header: Target,
        continuing: Target,
    },
}

impl Rewriter<'_> {
    #[inline(always)]
    pub(super) fn try_rewrite_control_flow(&mut self, id: InstId, op: Op) -> bool {
        match op {
            Op::If => self.begin_if(id),
            Op::Else => self.begin_else(),
            Op::Switch => {
                let selector = self.map_value(self.code.operands(id)[0]);
                self.b.begin_switch(selector);
                self.push_construct(id, BlockKind::Case, ConstructKind::Switch);
            }
            Op::Case { is_default } => {
                self.end_arm();
                self.b.begin_case(is_default, self.code.operands(id));
            }
            Op::Loop => self.begin_loop(id),
            Op::Continuing => self.begin_continuing(),
            Op::End => self.end_construct(),
            Op::Yield | Op::Break | Op::Continue | Op::BreakIf { .. } => {
                self.map_operands(id);
                self.emit_branch(op);
            }
            Op::Return => {
                self.map_operands(id);
                self.rewrite_return();
            }
            Op::Kill => _ = self.b.emit_terminator(Op::Kill, &[]),
            _ => return false,
        }
        true
    }

    /// Opens the block around the inlined body of `call`.
    pub(super) fn begin_breakable_block(&mut self, call: InstId) {
        self.b.begin_breakable_block();
        self.push_construct(call, BlockKind::Case, ConstructKind::Switch);
    }

    fn push_construct(&mut self, header: InstId, block: BlockKind, kind: ConstructKind) {
        let merge = self.add_target(header);
        self.constructs.push(block, OpenConstruct { kind, merge });
    }

    /// Adds a target for the slots that the input construct at `header` modifies.
    fn add_target(&mut self, header: InstId) -> Target {
        let first = self.edge_slots.item_count();
        self.variables
            .visit_modified(self.b, header, |slot, value| self.edge_slots.push((slot, value)));
        let slots = self.edge_slots.list_since(first);
        self.merge_points.edge_value_count += slots.len();
        Target { point: self.merge_points.add_point(), slots }
    }

    /// Appends the values of the slots of `target` to `self.operands`.
    fn append_slot_values(&mut self, target: Target) {
        let slots = self.edge_slots[target.slots].iter();
        self.operands.extend(slots.map(|&(slot, _)| self.variables.get_value(slot)));
        self.merge_points.edge_value_count += self.operands.len();
    }

    /// Assigns the last of the merged values to the slots of `target`. The others are for the input
    /// `Phi`s.
    fn bind_merged_values(&mut self, target: Target) {
        let (slots, results) = (&self.edge_slots[target.slots], &self.merge_points.results);
        for (&(slot, _), &value) in slots.iter().rev().zip(results.iter().rev()) {
            self.variables.set_value(slot, value);
        }
    }

    fn begin_if(&mut self, id: InstId) {
        let condition = self.map_value(self.code.operands(id)[0]);
        let Some(is_taken) = self.b.as_bool(condition) else {
            let header = self.b.begin_if(condition);
            self.b.restore_guard(id, header);
            let kind = ConstructKind::If { header, else_marker: None };
            return self.push_construct(id, BlockKind::Then, kind);
        };
        let merge = Target { point: self.merge_points.add_point(), slots: List::EMPTY };
        let construct = OpenConstruct { kind: ConstructKind::FoldedIf, merge };
        self.constructs.push(BlockKind::Then, construct);
        if !is_taken {
            self.skip_block();
            if self.code[self.rest.start].op == Op::Else {
                self.rest.start = self.rest.start.next();
            }
        }
    }

    fn begin_else(&mut self) {
        if matches!(self.constructs.innermost_mut().kind, ConstructKind::FoldedIf) {
            return self.skip_block();
        }
        self.end_arm();
        let marker = self.b.begin_else();
        if let ConstructKind::If { else_marker, .. } = &mut self.constructs.innermost_mut().kind {
            *else_marker = Some(marker);
        }
    }

    /// Ends a block of an `If` or a `Switch`, and restores the values of the slots from its header.
    fn end_arm(&mut self) {
        self.emit_fallthrough();
        let slots = self.constructs.innermost_mut().merge.slots;
        self.b.consume_scan_fuel(slots.len());
        for &(slot, value) in &self.edge_slots[slots] {
            self.variables.set_value(slot, value);
        }
    }

    fn emit_fallthrough(&mut self) {
        if self.b.is_reachable() {
            self.operands.clear();
            self.emit_branch(Op::Yield);
        }
    }

    fn begin_loop(&mut self, id: InstId) {
        let continuing = self.add_target(id);
        let first = self.edge_slots.item_count();
        for index in 0..continuing.slots.len() {
            let (slot, value) = self.edge_slots[continuing.slots][index];
            if !self.variables.is_local_to(slot, id) {
                self.edge_slots.push((slot, value));
            }
        }
        let slots = self.edge_slots.list_since(first);
        let [header, merge] =
            [(); 2].map(|_| Target { point: self.merge_points.add_point(), slots });
        self.map_operands(id);
        self.append_slot_values(header);
        self.merge_points.add_edge(header.point, self.b.begin_loop(&self.operands));
        self.merge_points.insert_phis(self.b, header.point, true);
        self.bind_merged_values(header);
        let kind = ConstructKind::Loop { header, continuing };
        self.constructs.push(BlockKind::LoopBody, OpenConstruct { kind, merge });
    }

    fn begin_continuing(&mut self) {
        self.emit_fallthrough();
        self.b.begin_continuing();
        self.constructs.begin_block(BlockKind::Continuing);
        let target = self.get_target(BranchTarget::Continuing(self.constructs.depth() - 1));
        self.merge_points.insert_phis(self.b, target.point, false);
        self.bind_merged_values(target);
    }

    fn get_target(&self, target: BranchTarget) -> Target {
        let construct = &self.constructs[target.index()];
        match (target, construct.kind) {
            (BranchTarget::LoopHeader(_), ConstructKind::Loop { header, .. }) => header,
            (BranchTarget::Continuing(_), ConstructKind::Loop { continuing, .. }) => continuing,
            _ => construct.merge,
        }
    }

    /// Emits the branch `op`, with `self.operands` followed by the values of its target's slots.
    pub(super) fn emit_branch(&mut self, op: Op) {
        let target = self.constructs.resolve_branch(op).expect("a branch has a target");
        if let ConstructKind::FoldedIf = self.constructs[target.index()].kind {
            return self.merge_points.results.clone_from(&self.operands);
        }
        let target = self.get_target(target);
        self.append_slot_values(target);
        let branch = match op {
            Op::BreakIf { when } => self.b.emit_break_if(&self.operands, when),
            _ => Some(self.b.emit_terminator(op, &self.operands)),
        };
        if let Some(branch) = branch {
            self.merge_points.add_edge(target.point, branch);
        }
    }

    pub(super) fn end_construct(&mut self) {
        if let ConstructKind::FoldedIf = self.constructs.innermost_mut().kind {
            self.constructs.pop();
            return;
        }
        if self.b.block_kind() == Some(BlockKind::Then) {
            self.begin_else();
        }
        self.emit_fallthrough();
        let OpenConstruct { kind, merge } = self.constructs.pop();
        let is_converted = match kind {
            ConstructKind::If { header, else_marker: Some(marker) } => {
                self.try_convert_if(header, marker, merge.point)
            }
            _ => false,
        };
        if !is_converted {
            self.b.end_construct();
            self.merge_points.insert_phis(self.b, merge.point, false);
        }
        self.bind_merged_values(merge);
    }

    /// Flattens the `If` at `header` if both blocks can be speculated. Each merged value is then a
    /// select between the values that they yield.
    fn try_convert_if(&mut self, header: InstId, else_marker: InstId, merge: MergePointId) -> bool {
        let Some([then_yield, else_yield]) = self.merge_points.get_edge_pair(merge) else {
            return false;
        };
        let blocks = [
            InstRange { start: header.next(), end: then_yield },
            InstRange { start: else_marker.next(), end: else_yield },
        ];
        let code = &self.b.module.code;
        let [then_values, else_values] =
            [then_yield, else_yield].map(|edge| split_operands(code, edge).1);
        // Before SPIR-V 1.4, `OpSelect` takes only scalars and vectors.
        let is_selectable = |(&then_value, &else_value): (&Value, &Value)| {
            then_value == else_value || self.b.type_of(then_value).component_count().is_some()
        };
        if !blocks.into_iter().all(|block| self.b.can_speculate(block, self.safety))
            || !then_values.iter().zip(else_values).all(is_selectable)
        {
            return false;
        }
        let condition = code.operands(header)[0];
        then_values.clone_into(&mut self.merge_points.results);
        else_values.clone_into(&mut self.operands);
        self.merge_points.clear_edges(merge);
        for marker in [then_yield, else_marker, else_yield] {
            self.b.remove_inst(marker);
        }
        self.b.flatten_if();
        for (result, &else_value) in self.merge_points.results.iter_mut().zip(&self.operands) {
            if *result != else_value {
                *result = self.b.emit_select(condition, *result, else_value);
            }
        }
        true
    }
}
