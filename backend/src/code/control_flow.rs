//! Translation of structured control flow to SPIR-V blocks, by backpatching forward branches. It
//! emits as few blocks as the rules allow.
//!
//! SPIR-V: Structured Control Flow

use super::blocks::{Block, BlockRole, ForwardBlock};
use crate::emitter::Emitter;
use crate::id_table::UNASSIGNED_ID;
use crate::section::encode_literal;
use spirv::{Op, SelectionControl, Word};
use wgslc_ir::{self as ir, BlockKind, BranchTarget, Inst, InstId, Value, limits};

/// The emitter's state for one open construct.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    construct: Construct,
    merge: ForwardBlock,
}

/// Each `*_offset` is the index in the code section of words that are backpatched.
#[derive(Clone, Copy)]
enum Construct {
    If {
        header: Word,
        /// The two labels of the `OpBranchConditional`.
        labels_offset: usize,
        has_else: bool,
    },
    /// The `else` block of an `if` whose other block is a loop exit. It is no SPIR-V construct.
    ElseAfterExit,
    Switch {
        header: Word,
        switch_offset: usize,
        /// The index of its first literal in `BodyState::pending_words`.
        first_case: usize,
        selector_count: usize,
    },
    Loop {
        header: Word,
        phis_offset: usize,
        /// The IR instruction at which the header's `Phi`s start.
        first_phi: InstId,
        continuing: ForwardBlock,
        /// The Continue Target operand of the `OpLoopMerge`.
        continue_operand_offset: usize,
    },
}

impl<'a> Emitter<'a> {
    pub(super) fn begin_if(&mut self, condition: Value) {
        if self.try_emit_conditional_exit(condition) {
            return;
        }
        let condition = self.get_value_id(condition);
        let (header, merge) = self.begin_selection();
        self.code.write(Op::BranchConditional, [condition, UNASSIGNED_ID, UNASSIGNED_ID]);
        let labels_offset = self.code.position() - 2;
        self.push_construct(
            BlockKind::Then,
            Construct::If { header, labels_offset, has_else: false },
            merge,
        );
        let arm = self.peek_branch();
        self.code.words[labels_offset] = self.begin_arm(header, arm, UNASSIGNED_ID);
    }

    /// Emits `if c { break; }`, `if c {} else { break; }` or the same with `continue` as one
    /// conditional branch. Returns whether the `if` has that form.
    fn try_emit_conditional_exit(&mut self, condition: Value) -> bool {
        let checkpoint = self.body.remaining;
        let when = self.body.peek().is_none_or(|inst| !matches!(inst.op, ir::Op::Else));
        if !when {
            self.body.next_inst();
        }
        let exit = self.body.peek().and_then(|inst| {
            let target = self.resolve_break_or_continue(inst.op)?;
            let is_loop_exit =
                matches!(self.body.constructs[target.index()].construct, Construct::Loop { .. });
            is_loop_exit.then(|| (target, self.get_operands(inst)))
        });
        let Some((target, values)) = exit else {
            self.body.remaining = checkpoint;
            return false;
        };
        self.emit_conditional_exit(condition, when, target, values);
        self.skip_rest_of_block();
        if self.body.next_inst().is_some_and(|(_, inst)| inst.op == ir::Op::Else) {
            let state = Frame {
                construct: Construct::ElseAfterExit,
                merge: ForwardBlock::new(UNASSIGNED_ID),
            };
            self.body.constructs.push(BlockKind::Else, state);
        }
        true
    }

    /// Branches to a loop's merge block or continue target, which needs no `OpSelectionMerge`.
    fn emit_conditional_exit(
        &mut self,
        condition: Value,
        when: bool,
        target: BranchTarget,
        values: &'a [Value],
    ) {
        let next = self.allocate_id();
        self.emit_conditional_branch(condition, when, target, values, next);
        self.begin_block_with_role(next, BlockRole::AfterConditionalExit);
    }

    /// Branches to `target` if `condition == when`, else to `other_label`. Returns the label of the
    /// block that it ends.
    fn emit_conditional_branch(
        &mut self,
        condition: Value,
        when: bool,
        target: BranchTarget,
        values: &'a [Value],
        other_label: Word,
    ) -> Word {
        let condition = self.get_value_id(condition);
        let from = self.take_block().map_or(UNASSIGNED_ID, |block| block.label);
        let exit_label = self.add_edge(from, true, target, values);
        let [true_label, false_label] =
            if when { [exit_label, other_label] } else { [other_label, exit_label] };
        self.code.write(Op::BranchConditional, [condition, true_label, false_label]);
        from
    }

    /// Emits `OpSelectionMerge`, and returns the labels of the header and the merge block.
    fn begin_selection(&mut self) -> (Word, Word) {
        let header = self.take_non_header_block();
        let merge = self.allocate_id();
        self.code.write(Op::SelectionMerge, [merge, SelectionControl::NONE.bits()]);
        (header, merge)
    }

    /// The target and values of the next instruction, if it branches out of the block that is
    /// beginning.
    fn peek_branch(&mut self) -> Option<(BranchTarget, &'a [Value])> {
        let inst = self.body.peek()?;
        match inst.op {
            ir::Op::Else | ir::Op::Case { .. } | ir::Op::End => {
                Some((self.get_innermost_merge(), &[]))
            }
            ir::Op::Yield => Some((self.get_innermost_merge(), self.get_operands(inst))),
            op => Some((self.resolve_break_or_continue(op)?, self.get_operands(inst))),
        }
    }

    /// Returns the label of an arm of `header`. An arm that is only a `branch` needs no block,
    /// unless `header` already branches to the same block, `existing_label`.
    fn begin_arm(
        &mut self,
        header: Word,
        branch: Option<(BranchTarget, &'a [Value])>,
        existing_label: Word,
    ) -> Word {
        if let Some((target, values)) = branch
            && self.get_target_block(target).label != existing_label
        {
            self.skip_rest_of_block();
            return self.add_edge(header, true, target, values);
        }
        let label = self.allocate_id();
        self.begin_block(label);
        label
    }

    pub(super) fn begin_else(&mut self) {
        let merge_target = self.get_innermost_merge();
        self.emit_branch(merge_target, &[]);
        self.body.constructs.begin_block(BlockKind::Else);
        let arm = self.peek_branch();
        self.begin_else_arm(arm);
    }

    fn begin_else_arm(&mut self, arm: Option<(BranchTarget, &'a [Value])>) {
        if let Construct::If { header, labels_offset, has_else } =
            &mut self.body.constructs.innermost_mut().construct
        {
            *has_else = true;
            let (header, labels_offset) = (*header, *labels_offset);
            self.code.words[labels_offset + 1] =
                self.begin_arm(header, arm, self.code.words[labels_offset]);
        }
    }

    pub(super) fn begin_switch(&mut self, selector: Value) {
        let selector = self.get_value_id(selector);
        let (header, merge) = self.begin_selection();
        let switch_offset = self.code.begin_instruction(Op::Switch, [selector, merge]);
        let first_case = self.body.pending_words.len();
        let construct = Construct::Switch { header, switch_offset, first_case, selector_count: 0 };
        self.push_construct(BlockKind::Case, construct, merge);
    }

    pub(super) fn begin_case(&mut self, selectors: &[Value], is_default: bool) {
        let merge_target = self.get_innermost_merge();
        self.emit_branch(merge_target, &[]);
        let Construct::Switch { header, switch_offset, ref mut selector_count, .. } =
            self.body.constructs.innermost_mut().construct
        else {
            return self.report_unlowered(ir::Op::Case { is_default });
        };
        if !is_default {
            *selector_count += selectors.len();
        }
        // Cases that share the header's edge to the merge block cannot pass different `Phi` values.
        let branch = self
            .peek_branch()
            .filter(|&(target, values)| target == merge_target && values.is_empty());
        let label = self.begin_arm(header, branch, UNASSIGNED_ID);
        if is_default {
            self.code.words[switch_offset + 2] = label;
            return;
        }
        for &selector in selectors {
            match selector
                .as_const()
                .and_then(|constant| self.module.constants.scalar_value(constant))
            {
                Some(literal) => {
                    self.body.pending_words.extend(encode_literal(literal).chain([label]))
                }
                None => self.report_unlowered(selector),
            }
        }
    }

    pub(super) fn begin_loop(&mut self, values: &[Value]) {
        let header = self.allocate_id();
        let from = self.take_block().map_or(UNASSIGNED_ID, |block| block.label);
        self.code.write(Op::Branch, [header]);
        self.begin_block_with_role(header, BlockRole::LoopHeader);
        let (phis_offset, first_phi) = (self.code.position(), self.body.get_next_inst_id());
        while let Some((id, ty, value_index)) = self.take_next_phi() {
            let value = self.get_value_id(values[value_index]);
            let [ty, id] = self.allocate_result(id, ty);
            self.code.write(Op::Phi, [ty, id, value, from, UNASSIGNED_ID, UNASSIGNED_ID]);
        }
        let merge = self.allocate_id();
        let continuing = ForwardBlock::new(self.allocate_id());
        let construct = Construct::Loop {
            header,
            phis_offset,
            first_phi,
            continuing,
            continue_operand_offset: 0,
        };
        self.push_construct(BlockKind::LoopBody, construct, merge);
    }

    /// Records that the innermost loop's `OpLoopMerge` is written next, and returns its merge and
    /// continue labels.
    pub(super) fn record_loop_merge(&mut self) -> [Word; 2] {
        let Some(index) = self.body.constructs.continue_target() else { return [UNASSIGNED_ID; 2] };
        let Frame { construct, merge } = &mut self.body.constructs[index];
        let Construct::Loop { continuing, continue_operand_offset, .. } = construct else {
            return [UNASSIGNED_ID; 2];
        };
        *continue_operand_offset = self.code.position() + 2;
        [merge.label, continuing.label]
    }

    /// Ends a loop body, which falls through with `values`, and begins the continuing block.
    pub(super) fn begin_continuing(&mut self, values: &'a [Value]) {
        let Some(target @ BranchTarget::Continuing(index)) =
            self.body.constructs.resolve_branch(ir::Op::Yield)
        else {
            return self.report_unlowered(ir::Op::Continuing);
        };
        self.body.constructs.begin_block(BlockKind::Continuing);
        if let Construct::Loop { continuing, continue_operand_offset, .. } =
            self.body.constructs[index].construct
            && let Some(Block { label, role: BlockRole::AfterConditionalExit, .. }) =
                self.body.block
            && !continuing.has_edges()
        {
            // The body's last block would be the only predecessor, so make it the continue target.
            self.code.words[continue_operand_offset] = label;
            self.body.block = Some(Block { label, role: BlockRole::Other, is_reachable: true });
            return self.forward_phi_values(values);
        }
        self.emit_branch(target, values);
        let continuing = *self.get_target_block(target);
        self.begin_forward_block(continuing);
    }

    pub(super) fn emit_break_if(&mut self, condition: Value, when: bool, values: &'a [Value]) {
        let Some(target) = self.body.constructs.resolve_branch(ir::Op::Break) else {
            return self.report_unlowered(ir::Op::BreakIf { when });
        };
        if self.body.constructs.block_kind() == Some(BlockKind::Continuing)
            && let Construct::Loop { header, .. } = self.body.constructs[target.index()].construct
        {
            // This conditional branch is the back edge.
            let from = self.emit_conditional_branch(condition, when, target, values, header);
            let back_edge_values = self.body.peek().map_or(&[][..], |inst| self.get_operands(inst));
            self.patch_header_phis(from, back_edge_values);
            self.skip_rest_of_block();
        } else {
            self.emit_conditional_exit(condition, when, target, values);
        }
    }

    /// Backpatches the back edge into the `OpPhi`s of the innermost loop's header.
    fn patch_header_phis(&mut self, from: Word, values: &[Value]) {
        const PHI_WORDS: usize = 7;
        let Construct::Loop { phis_offset, first_phi, .. } =
            self.body.constructs.innermost_mut().construct
        else {
            return;
        };
        let (mut end, mut id) = (phis_offset, first_phi);
        loop {
            match self.module.code[id] {
                Inst { op: ir::Op::Nop, .. } => {}
                Inst { op: ir::Op::Phi(value_index), ty, .. } => {
                    let value = self.get_incoming_value(values, value_index as usize, ty);
                    end += PHI_WORDS;
                    self.code.words[end - 2..end].copy_from_slice(&[value, from]);
                }
                _ => return,
            }
            id = id.next();
        }
    }

    /// Emits a `Yield`, which is the last instruction of its block.
    pub(super) fn emit_yield(&mut self, values: &'a [Value]) {
        self.skip_rest_of_block();
        match self.body.peek().map(|inst| inst.op) {
            Some(ir::Op::End) => {
                self.body.next_inst();
                self.end_construct(values);
            }
            Some(ir::Op::Continuing) => {
                self.body.next_inst();
                self.begin_continuing(values);
            }
            Some(_) => self.emit_branch(self.get_innermost_merge(), values),
            None => {}
        }
    }

    pub(super) fn emit_break_or_continue(&mut self, op: ir::Op, values: &'a [Value]) {
        match self.resolve_break_or_continue(op) {
            Some(target) => self.emit_branch(target, values),
            None => self.report_unlowered(op),
        }
        self.skip_rest_of_block();
    }

    /// Ends the innermost construct, whose last block falls through with `values`.
    pub(super) fn end_construct(&mut self, values: &'a [Value]) {
        let merge_target = self.get_innermost_merge();
        match self.body.constructs[merge_target.index()].construct {
            Construct::ElseAfterExit => return self.end_else_after_exit(values),
            Construct::If { has_else, .. } => {
                self.emit_branch(merge_target, values);
                if !has_else {
                    self.emit_implicit_else();
                }
            }
            Construct::Switch { switch_offset, first_case, selector_count, .. } => {
                self.emit_branch(merge_target, values);
                self.patch_switch(switch_offset, first_case);
                let description = "selectors in one `switch`";
                self.check_limit(selector_count, limits::MAX_SWITCH_SELECTORS, description);
            }
            Construct::Loop { .. }
                if self.body.constructs.block_kind() != Some(BlockKind::Continuing) =>
            {
                self.report_unlowered("a loop with no `Continuing`")
            }
            Construct::Loop { header, .. } => {
                if let Some(block) = self.take_block() {
                    self.code.write(Op::Branch, [header]);
                    self.patch_header_phis(block.label, values);
                }
            }
        }
        self.body.nesting_depth -= 1;
        let Frame { merge, .. } = self.body.constructs.pop();
        self.begin_forward_block(merge);
        // SPIR-V: the back-edge block must structurally post-dominate the continue target, so an
        // unreachable block in a continue construct falls through.
        if !merge.is_reachable && !self.body.constructs.is_in_continuing() {
            self.emit_terminator(Op::Unreachable, []);
        }
    }

    fn end_else_after_exit(&mut self, values: &[Value]) {
        self.body.constructs.pop();
        match self.body.block {
            Some(block) if block.is_reachable => self.forward_phi_values(values),
            _ => self.skip_rest_of_block(),
        }
    }

    fn emit_implicit_else(&mut self) {
        // The `End` is already consumed, so prevent the empty arm from skipping the instructions
        // after it.
        let remaining = std::mem::take(&mut self.body.remaining);
        let merge_target = self.get_innermost_merge();
        self.begin_else_arm(Some((merge_target, &[])));
        self.emit_branch(merge_target, &[]);
        self.body.remaining = remaining;
    }

    /// Inserts the pending literals and labels into the `OpSwitch` at `switch_offset`.
    fn patch_switch(&mut self, switch_offset: usize, first_case: usize) {
        const FIXED_WORDS: usize = 3;
        let case_words = &self.body.pending_words[first_case..];
        self.code.insert(switch_offset + FIXED_WORDS, case_words);
        self.code.set_word_count(switch_offset, FIXED_WORDS + case_words.len());
        self.body.pending_words.truncate(first_case);
    }

    /// Opens a construct that counts toward SPIR-V's limit on control flow nesting.
    fn push_construct(&mut self, kind: BlockKind, construct: Construct, merge: Word) {
        self.body.constructs.push(kind, Frame { construct, merge: ForwardBlock::new(merge) });
        self.body.edges.reserve(super::MIN_BUFFER_CAPACITY);
        self.body.nesting_depth += 1;
        let description = "levels of nested control flow (each `else if` is one)";
        self.check_limit(
            self.body.nesting_depth,
            limits::spirv::MAX_CONTROL_FLOW_DEPTH,
            description,
        );
    }

    #[inline]
    fn get_innermost_merge(&self) -> BranchTarget {
        BranchTarget::Merge(self.body.constructs.depth() - 1)
    }

    /// The target of `op`, if it is a `Break` or a `Continue`.
    #[inline]
    fn resolve_break_or_continue(&self, op: ir::Op) -> Option<BranchTarget> {
        match op {
            ir::Op::Break | ir::Op::Continue => self.body.constructs.resolve_branch(op),
            _ => None,
        }
    }

    /// The block that a forward branch to `target` enters.
    #[inline]
    pub(super) fn get_target_block(&mut self, target: BranchTarget) -> &mut ForwardBlock {
        match (target, &mut self.body.constructs[target.index()]) {
            (BranchTarget::Merge(_), Frame { merge, .. }) => merge,
            (
                BranchTarget::Continuing(_),
                Frame { construct: Construct::Loop { continuing, .. }, .. },
            ) => continuing,
            (BranchTarget::Continuing(_) | BranchTarget::LoopHeader(_), _) => {
                unreachable!("{target:?} is not the target of a forward branch")
            }
        }
    }
}
