//! Bounds of induction variables, for range analysis. It needs them before the update is lowered,
//! so this matches the source.
//!
//! An induction variable is an integer that each iteration updates exactly once, by a constant step.

use super::loop_condition::{Interval, visit_comparisons};
use super::loop_summary::LoopSummary;
use super::operands::OperandMap;
use crate::builder::{Builder, UNBOUNDED};
use crate::memory::{Memory, PathId};
use crate::subgroup_matrix::Progression;
use wgslc_ir::{AddressSpace, BinaryOp, InstId, Module, Op, Value};

/// The number of `let`s that pattern matching looks through.
const MAX_MATCH_DEPTH: u32 = 8;

#[derive(Clone, Copy)]
pub struct InductionVariable {
    pub path: PathId,
    /// The source store that updates it.
    pub update: InstId,
    step: Step,
    initial: Interval,
    initial_value: Option<Value>,
}

#[derive(Clone, Copy)]
enum Step {
    Add(i128),
    /// A division by at least 2, or a right shift.
    Divide,
}

/// Matches the source instructions of a loop that is about to be lowered.
pub struct InductionAnalysis<'a, 'source> {
    pub b: &'a mut Builder,
    pub memory: &'a mut Memory,
    pub operands: &'a mut OperandMap<'source>,
    pub source: &'a Module,
    pub summary: LoopSummary,
}

impl InductionAnalysis<'_, '_> {
    /// The induction variable that the store `update` steps. The caller must check that the loop
    /// has no other write to it.
    pub fn match_update(&mut self, update: InstId) -> Option<InductionVariable> {
        let code = &self.source.code;
        let &[pointer, stored] = code.operands(update) else { return None };
        let ty = self.source.type_of(stored);
        let full = Interval::from_scalar(ty.scalar().filter(|_| ty.is_scalar())?)?;
        let stored = self.skip_lets(stored).as_inst()?;
        let (Op::Binary(op), &[left, right]) = (code[stored].op, code.operands(stored)) else {
            return None;
        };
        let is_old_value = |operand| {
            self.skip_lets(operand).as_inst().is_some_and(|id| {
                self.summary.range.contains(id)
                    && code[id].op == Op::Load
                    && code.operands(id) == [pointer]
            })
        };
        let amount = match op {
            _ if is_old_value(left) => right,
            BinaryOp::Add if is_old_value(right) => left,
            _ => return None,
        };
        let shift_counts = 1..code[stored].ty.scalar()?.bit_width().into();
        let step = match (op, self.get_invariant_constant(amount)?) {
            (BinaryOp::Add, amount) => Step::Add(amount),
            (BinaryOp::Subtract, amount) => Step::Add(-amount),
            (BinaryOp::Divide, 2..) => Step::Divide,
            (BinaryOp::ShiftRight, count) if shift_counts.contains(&count) => Step::Divide,
            _ => return None,
        };
        let path = self.get_invariant_path(pointer)?;
        let has_no_other_writer = match self.memory.get_address_space(path) {
            AddressSpace::Function => true,
            AddressSpace::Private => !self.summary.has_call,
            _ => false,
        };
        has_no_other_writer.then(|| {
            let value = self.memory.forward_value(self.b, path);
            let initial = value.map_or(full, |value| Interval::from_value(self.b, value, full));
            InductionVariable { path, update, step, initial, initial_value: value }
        })
    }

    fn skip_lets(&self, mut value: Value) -> Value {
        for _ in 0..MAX_MATCH_DEPTH {
            match value.as_inst().filter(|&id| matches!(self.source.code[id].op, Op::Let(_))) {
                Some(id) => value = self.source.code.operands(id)[0],
                None => break,
            }
        }
        value
    }

    fn is_defined_before_loop(&self, operand: Value) -> bool {
        operand.as_inst().is_none_or(|id| id < self.summary.range.start)
    }

    /// The path of a source pointer that is defined before the loop.
    pub fn get_invariant_path(&mut self, pointer: Value) -> Option<PathId> {
        let pointer = Some(pointer).filter(|&pointer| self.is_defined_before_loop(pointer))?;
        self.operands.resolve_operand(self.b, self.memory, pointer).as_path()
    }

    fn get_invariant_constant(&mut self, operand: Value) -> Option<i128> {
        let operand = Some(self.skip_lets(operand))
            .filter(|&operand| self.is_defined_before_loop(operand))?;
        let value = self.operands.resolve_operand(self.b, self.memory, operand).as_value()?;
        self.b.as_integer(value)
    }
}

impl InductionVariable {
    /// Its values in the lowered loop `header`, if they are an arithmetic progression.
    pub fn as_progression(&self, memory: &Memory, header: InstId) -> Option<Progression> {
        let Step::Add(step) = self.step else { return None };
        let variable = memory.get_variable(self.path);
        Some(Progression { variable, header, initial: self.initial_value?, step })
    }

    /// Bounds the variable in the rest of the body, which runs only if `condition` equals `expected`.
    /// Returns whether it steps out of the accepted values without wrapping, which ends the loop.
    pub fn record_bound(
        &self,
        b: &mut Builder,
        memory: &mut Memory,
        condition: Value,
        expected: bool,
    ) -> bool {
        let Some(current) = memory.forward_value(b, self.path) else { return false };
        // Only a load in this block has no later use that is reachable without passing the test.
        let is_load = matches!(b.get_definition(current), Some((Op::Load, _)));
        if !is_load || !b.is_defined_in_current_scope(current) || b.is_in_continuing() {
            return false;
        }
        let full = Interval::from_scalar(b.scalar_of(current)).expect("the variable is an integer");
        let mut ends_loop = false;
        visit_comparisons(b, condition, expected, &mut |b, comparison| {
            if comparison.left == current {
                let accepted = comparison.compute_accepted_interval(b, full);
                let monotonic = self.find_monotonic_range(accepted, full);
                ends_loop |=
                    monotonic.is_some() && matches!(self.step, Step::Add(step) if step != 0);
                let Interval { min, max } = monotonic.unwrap_or(full);
                if accepted.min.max(min) >= 0 {
                    b.assume_upper_bound(
                        current,
                        accepted.max.min(max).max(0).try_into().unwrap_or(UNBOUNDED),
                    );
                }
            }
        });
        ends_loop
    }

    /// The values that the variable can have, if no step from `accepted` wraps around in `full`.
    fn find_monotonic_range(&self, accepted: Interval, full: Interval) -> Option<Interval> {
        let (min, max) = match self.step {
            Step::Add(step @ 0..) if accepted.max + step <= full.max => {
                (self.initial.min, full.max)
            }
            Step::Add(step @ ..0) if accepted.min + step >= full.min => {
                (full.min, self.initial.max)
            }
            Step::Divide if self.initial.min >= 0 => (0, self.initial.max),
            Step::Add(_) | Step::Divide => return None,
        };
        Some(Interval { min, max })
    }
}
