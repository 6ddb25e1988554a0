//! Deferred code motion, which inserts an instruction at an earlier point of the current function.
//!
//! An id is a position in the arena, so a pass appends the instruction, uses its id like any other,
//! and records where it belongs. The end of the function applies all moves in one permutation.

use super::Builder;
use std::ops::Range;
use wgslc_ir::{Id, InstId, InstRange, Op};

#[derive(Clone, Copy)]
pub enum InsertionPoint {
    Before(InstId),
    /// After the instruction, and after the `Param`s or `Phi`s that directly follow it.
    After(InstId),
}

/// Moves with the same `successor` land in the order of their anchors.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Move {
    successor: InstId,
    anchor: InstId,
    inst: InstId,
}

impl Builder {
    /// Moves `inst`, which is not a marker, up to `point`. Its operands must dominate `point`.
    pub fn move_inst(&mut self, inst: InstId, point: InsertionPoint) {
        let code = &mut self.module.code;
        let (anchor, successor) = match point {
            InsertionPoint::Before(anchor) => (anchor, anchor),
            InsertionPoint::After(anchor) => {
                let mut following = InstRange { start: anchor.next(), end: inst }.ids();
                let successor =
                    following.find(|&id| !matches!(code[id].op, Op::Param(_) | Op::Phi(_)));
                (anchor, successor.unwrap_or(inst))
            }
        };
        code.insts[inst].span = code[anchor].span;
        self.inst_info[inst].scope = self.inst_info[anchor].scope;
        self.pending_moves.push(Move { successor, anchor, inst });
    }

    /// Moves `inst` before the loop at `header`, unless another move takes it further.
    pub(super) fn hoist_inst(&mut self, inst: InstId, header: InstId) {
        let insts = &mut self.module.code.insts;
        insts[inst].span = insts[header].span;
        self.pending_moves.push(Move { successor: header, anchor: header, inst });
    }

    /// Applies the pending moves, which renumbers instructions of the current function.
    #[cold]
    pub(super) fn apply_moves(&mut self) {
        self.pending_moves.sort_unstable();
        let start = self.pending_moves[0].successor;
        let last_moved =
            self.pending_moves.iter().fold(start, |last, pending| last.max(pending.inst));
        let range = InstRange { start, end: last_moved.next() };
        let runs = compute_runs(range, &self.pending_moves);
        self.pending_moves.clear();

        let mut new_ids = vec![start; range.ids().len()];
        let mut next_index = start.index();
        for run in &runs {
            for (index, new_id) in (next_index..).zip(&mut new_ids[run.clone()]) {
                *new_id = InstId::from_index(index);
            }
            next_index += run.len();
        }
        let code = &mut self.module.code;
        for id in (InstRange { start, end: code.next_id() }).ids() {
            for operand in code.operands_mut(id) {
                if let Some(old_id) = operand.as_inst()
                    && let Some(&new_id) = new_ids.get(old_id.index().wrapping_sub(start.index()))
                {
                    *operand = new_id.into();
                }
            }
        }
        let indices = start.index()..range.end.index();
        permute_runs(&mut code.insts.as_mut_slice()[indices.clone()], &runs);
        permute_runs(&mut self.inst_info.as_mut_slice()[indices], &runs);
    }
}

/// The positions in `range` in their new order, as runs of consecutive ones. `moves` is sorted, and
/// an instruction's first one applies.
fn compute_runs(range: InstRange, moves: &[Move]) -> Vec<Range<usize>> {
    let mut is_moved = vec![false; range.ids().len()];
    let mut runs = Vec::with_capacity(2 * moves.len() + 1);
    let mut cursor = 0;
    for pending in moves.iter().map(Some).chain([None]) {
        let end = range.position(pending.map_or(range.end, |pending| pending.successor));
        for unmoved in is_moved[cursor..end].split(|&is_moved| is_moved) {
            runs.extend(Some(cursor..cursor + unmoved.len()).filter(|run| !run.is_empty()));
            cursor += unmoved.len() + 1;
        }
        cursor = end;
        if let Some(position) = pending.map(|pending| range.position(pending.inst))
            && !std::mem::replace(&mut is_moved[position], true)
        {
            runs.push(position..position + 1);
        }
    }
    runs
}

fn permute_runs<T: Copy>(table: &mut [T], runs: &[Range<usize>]) {
    let mut permuted = Vec::with_capacity(table.len());
    runs.iter().for_each(|run| permuted.extend_from_slice(&table[run.clone()]));
    table.copy_from_slice(&permuted);
}
