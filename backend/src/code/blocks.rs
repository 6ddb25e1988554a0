//! Basic blocks, their incoming edges, and `OpPhi` emission.

use crate::emitter::Emitter;
use crate::id_table::UNASSIGNED_ID;
use spirv::{LoopControl, Op, Word};
use wgslc_ir::{self as ir, BranchTarget, Id, Inst, InstId, InstRange, TypeId, Value};

#[derive(Clone, Copy)]
pub(super) struct Block {
    pub label: Word,
    pub role: BlockRole,
    /// False for an unreachable block that exists only to satisfy the structured control flow
    /// rules.
    pub is_reachable: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum BlockRole {
    Other,
    /// A loop header. It also holds the start of the body, so its `OpLoopMerge` is not yet written.
    LoopHeader,
    /// The successor of a conditional loop exit. No merge instruction refers to it.
    AfterConditionalExit,
}

/// A merge block or continue target, which collects its incoming edges before it is emitted.
#[derive(Clone, Copy)]
pub(super) struct ForwardBlock {
    pub label: Word,
    last_edge: Option<u32>,
    pub is_reachable: bool,
}

impl ForwardBlock {
    pub fn new(label: Word) -> Self {
        Self { label, last_edge: None, is_reachable: false }
    }

    pub fn has_edges(&self) -> bool {
        self.last_edge.is_some()
    }
}

#[derive(Clone, Copy)]
pub(super) struct Edge<'a> {
    from: Word,
    /// The values for the target's `Phi`s. Empty if the edge is unreachable.
    values: &'a [Value],
    /// The index of the previous edge to the same target.
    previous: Option<u32>,
}

impl<'a> Emitter<'a> {
    #[inline]
    pub(super) fn begin_block(&mut self, label: Word) {
        self.begin_block_with_role(label, BlockRole::Other);
    }

    #[inline]
    pub(super) fn begin_block_with_role(&mut self, label: Word, role: BlockRole) {
        self.code.write(Op::Label, [label]);
        self.body.block = Some(Block { label, role, is_reachable: true });
    }

    /// Takes the current block, which the caller ends with a branch that has no merge instruction.
    #[inline]
    pub(super) fn take_block(&mut self) -> Option<Block> {
        let block = self.body.block.take()?;
        if block.role == BlockRole::LoopHeader {
            let [merge, continuing] = self.record_loop_merge();
            self.code.write(Op::LoopMerge, [merge, continuing, LoopControl::NONE.bits()]);
        }
        Some(block)
    }

    /// Takes the current block for a terminator that is invalid in a loop header, splitting a
    /// header if necessary. Returns its label.
    #[inline]
    pub(super) fn take_non_header_block(&mut self) -> Word {
        match self.take_block() {
            Some(Block { role: BlockRole::LoopHeader, .. }) => {
                let label = self.allocate_id();
                self.code.write(Op::Branch, [label]);
                self.code.write(Op::Label, [label]);
                if let Some(info) = self.options.debug_info {
                    self.continue_location(info, label);
                }
                label
            }
            block => block.map_or(UNASSIGNED_ID, |block| block.label),
        }
    }

    /// Ends the block with an instruction that has no successor.
    pub(super) fn emit_terminator<const N: usize>(&mut self, op: Op, operands: [Word; N]) {
        self.take_non_header_block();
        self.code.write(op, operands);
        self.skip_rest_of_block();
    }

    /// Ends the current block, if any, with a branch to `target`.
    pub(super) fn emit_branch(&mut self, target: BranchTarget, values: &'a [Value]) {
        if let Some(block) = self.take_block() {
            let label = self.add_edge(block.label, block.is_reachable, target, values);
            self.code.write(Op::Branch, [label]);
        }
    }

    /// Records an edge to `target`, and returns the label of `target`.
    pub(super) fn add_edge(
        &mut self,
        from: Word,
        is_reachable: bool,
        target: BranchTarget,
        values: &'a [Value],
    ) -> Word {
        let edge_index = self.body.edges.len() as u32;
        let block = self.get_target_block(target);
        let (label, previous) = (block.label, block.last_edge.replace(edge_index));
        block.is_reachable |= is_reachable;
        self.body.edges.push(Edge { from, values, previous });
        label
    }

    /// Skips to the `Else`, `Case`, `Continuing` or `End` that ends the current IR block.
    pub(super) fn skip_rest_of_block(&mut self) {
        if self.body.remaining.is_empty() {
            return;
        }
        let (start, end) = (self.body.get_next_inst_id(), InstId::from_index(self.body.end));
        let block_end = self.module.code.find_block_end(InstRange { start, end });
        self.body.remaining = &self.body.remaining[block_end.index() - start.index()..];
    }

    /// Begins `target` once all its incoming edges are known. If it is unreachable, its IR
    /// instructions are skipped and the caller terminates it.
    pub(super) fn begin_forward_block(&mut self, target: ForwardBlock) {
        self.code.write(Op::Label, [target.label]);
        self.body.block = Some(Block {
            label: target.label,
            role: BlockRole::Other,
            is_reachable: target.is_reachable,
        });
        match target.last_edge {
            Some(last) if target.is_reachable => self.emit_phis(self.body.edges[last as usize]),
            _ => self.skip_rest_of_block(),
        }
    }

    /// Replaces the next `Phi`s with `values`, for a block that has a single predecessor.
    pub(super) fn forward_phi_values(&mut self, values: &[Value]) {
        while let Some((id, _, value_index)) = self.take_next_phi() {
            self.ids[id] = self.get_value_id(values[value_index]);
        }
    }

    fn emit_phis(&mut self, last: Edge<'a>) {
        if last.previous.is_none() {
            return self.forward_phi_values(last.values);
        }
        while let Some((id, ty, value_index)) = self.take_next_phi() {
            let result = self.allocate_result(id, ty);
            let start = self.code.begin_instruction(Op::Phi, result);
            let pairs_offset = self.code.position();
            let mut next = Some(last);
            while let Some(edge) = next {
                let value = self.get_incoming_value(edge.values, value_index, ty);
                self.code.words.extend([edge.from, value]);
                next = edge.previous.map(|index| self.body.edges[index as usize]);
            }
            self.code.words[pairs_offset..].reverse();
            let word_count = self.code.end_instruction(start);
            self.check_word_count(word_count);
        }
    }

    pub(super) fn get_incoming_value(
        &mut self,
        values: &[Value],
        value_index: usize,
        ty: TypeId,
    ) -> Word {
        match values.get(value_index) {
            Some(&value) => self.get_value_id(value),
            None => self.get_undef(ty),
        }
    }

    #[inline]
    pub(super) fn take_next_phi(&mut self) -> Option<(InstId, TypeId, usize)> {
        let &Inst { op: ir::Op::Phi(value_index), ty, .. } = self.body.peek()? else { return None };
        Some((self.body.next_inst()?.0, ty, value_index as usize))
    }
}
