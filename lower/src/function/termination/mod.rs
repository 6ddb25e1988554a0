//! Termination analysis of a lowered loop, whose `End` is about to be emitted.
//!
//! Store forwarding has already resolved the temporaries, pointers and bool variables of the
//! source. For each comparison that an exit depends on, [`iteration`] finds how the compared
//! variable [evolves](evolution), and [`proof`] decides whether the comparison must fail. If that
//! depends on values that are known when the loop is entered, [`entry_test`] tests them.
//!
//! The analysis emits instructions for its own use, which dead code elimination removes.

mod entry_test;
mod evolution;
mod exit_tests;
mod iteration;
mod location;
mod proof;

use super::loop_condition::{Comparison, visit_comparisons};
use crate::builder::Builder;
use crate::effects::is_pure;
use evolution::Evolution;
use exit_tests::ExitTestFinder;
use location::{Location, is_invocation_local};
use std::cell::Cell;
use wgslc_ir::{Id, InstId, InstRange, Op, UnaryOp, Value};

/// The number of comparisons of a variable that are analyzed in one loop.
const MAX_ANALYZED_COMPARISONS: u32 = 8;
/// How often all analyses together scan each instruction, on average. It keeps nested loops linear.
const MAX_SCANS_PER_INSTRUCTION: usize = 128;

pub struct LoweredLoop {
    /// The number of instructions that the analysis has scanned, in this loop and in earlier ones.
    pub scanned_count: Cell<usize>,
    pub header: InstId,
    /// The id after its last instruction.
    pub end: InstId,
    /// The condition of `break if`, whose branch has not been emitted yet.
    pub back_edge_condition: Option<Value>,
}

#[derive(Clone, Copy)]
pub struct ExitTest {
    /// An `If` or a `BreakIf`, or the `end` of the loop for its back edge.
    pub branch: InstId,
    pub condition: Value,
    pub continues_when: bool,
}

/// From the weakest result to the strongest.
#[derive(Clone, Copy)]
pub enum Termination {
    Unknown,
    /// The loop terminates if the test has this condition instead, which differs only if the loop
    /// is infinite. The instructions from the id on must be moved before the branch.
    WithCondition(ExitTest, Value, InstId),
    /// The variable moves away from the limit, so the test can fail only after a wraparound.
    NeedsWraparound(ExitTest),
    Proven,
}

/// A comparison of `left` with a limit, which every iteration must pass.
struct Induction {
    test: ExitTest,
    comparison: Comparison,
    location: Location,
    /// The evolution of `comparison.left`, and that of the location over a whole iteration.
    tested: Evolution,
    step: Evolution,
    start: Start,
    /// Whether a loop that never fails the comparison is infinite, and may exit through it.
    is_only_exit: bool,
    has_exit_code: bool,
}

/// How the first iteration differs from the others.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Start {
    Regular,
    /// It may test the initial value, and leave it unchanged.
    MaySkipStep,
    Unknown,
}

/// An `If` on a bool variable that each iteration sets to the same constant.
#[derive(Clone, Copy)]
struct FirstIterationFlag {
    branch: InstId,
    later_condition: bool,
}

impl LoweredLoop {
    fn scan_instructions(&self) -> impl Iterator<Item = InstId> {
        let ids = InstRange { start: self.header, end: self.end }.ids();
        self.scanned_count.set(self.scanned_count.get() + ids.len());
        ids
    }

    fn can_scan(&self) -> bool {
        self.scanned_count.get() / MAX_SCANS_PER_INSTRUCTION < self.end.index()
    }

    pub fn analyze_termination(&self, b: &mut Builder) -> Termination {
        let (mut result, mut fuel) = (Termination::Unknown, MAX_ANALYZED_COMPARISONS);
        let mut tests = ExitTestFinder::new(self);
        let mut guarded = None;
        while let Some(test) = tests.find_next(b, self).filter(|_| fuel > 0) {
            visit_comparisons(b, test.condition, test.continues_when, &mut |b, comparison| {
                if fuel == 0 || !self.can_scan() || matches!(result, Termination::Proven) {
                    return;
                }
                let Some(location) = self.find_location(b, comparison.left) else { return };
                fuel -= 1;
                let Some(induction) = self.match_induction(b, test, comparison, location) else {
                    return;
                };
                match self.prove_termination(b, &induction) {
                    Termination::Unknown if guarded.is_none() => guarded = Some(induction),
                    Termination::Unknown => {}
                    stronger => result = stronger,
                }
            });
            if !matches!(result, Termination::Unknown) {
                return result;
            }
        }
        guarded.and_then(|induction| self.emit_entry_test(b, &induction)).unwrap_or(result)
    }

    fn match_induction(
        &self,
        b: &mut Builder,
        test: ExitTest,
        comparison: Comparison,
        location: Location,
    ) -> Option<Induction> {
        let flag = self.find_first_iteration_flag(b, test);
        let known_branch = flag.map(|flag| (flag.branch, flag.later_condition));
        let iteration = self.analyze_iteration(b, location, test, known_branch);
        if !iteration.is_always_tested || iteration.step == Evolution::Unknown {
            return None;
        }
        let mut induction = Induction {
            test,
            comparison,
            location,
            tested: iteration.analysis.evaluate(b, comparison.left),
            step: iteration.step,
            start: Start::Regular,
            is_only_exit: comparison.is_sufficient && !iteration.has_other_exit,
            has_exit_code: iteration.has_exit_code,
        };
        if let Some(flag) = flag {
            let first_branch = Some((flag.branch, !flag.later_condition));
            let first = self.analyze_iteration(b, location, test, first_branch);
            let evolutions = [first.analysis.evaluate(b, comparison.left), first.step];
            induction.is_only_exit &= first.is_always_tested && !first.has_other_exit;
            induction.has_exit_code |= first.has_exit_code;
            if evolutions == [Evolution::START; 2] {
                induction.start = Start::MaySkipStep;
            } else if evolutions != [induction.tested, induction.step] {
                induction.start = Start::Unknown;
            }
        }
        Some(induction)
    }

    /// The first instruction after which the rest of the first iteration may not execute.
    fn find_first_branch(&self, b: &Builder) -> InstId {
        let is_branch = |op: Op| {
            op.as_marker().is_some() || matches!(op, Op::BreakIf { .. } | Op::Call(_) | Op::Discard)
        };
        let mut ids = InstRange { start: self.header.next(), end: self.end }.ids();
        ids.find(|&id| is_branch(b.module.code[id].op)).unwrap_or(self.end)
    }

    /// Matches `if !is_first { .. } is_first = false;`, as translators write a loop's update.
    fn find_first_iteration_flag(
        &self,
        b: &mut Builder,
        test: ExitTest,
    ) -> Option<FirstIterationFlag> {
        let branch = Some(self.find_first_branch(b)).filter(|&id| id < test.branch)?;
        let (Op::If, &[condition]) = b.get_definition(branch.into())? else { return None };
        let (flag, is_negated) = match b.get_definition(condition)? {
            (Op::Unary(UnaryOp::Not), &[operand]) => (operand, true),
            (Op::Load, _) => (condition, false),
            _ => return None,
        };
        let location = self.find_location(b, flag).filter(|at| at.scalar == b.scalar_of(flag))?;
        let iteration = self.analyze_iteration(b, location, test, None);
        match (iteration.analysis.evaluate(b, flag), iteration.step) {
            (evolution, Evolution::Constant(value)) if evolution == Evolution::START => {
                Some(FirstIterationFlag {
                    branch,
                    later_condition: b.as_bool(value)? != is_negated,
                })
            }
            _ => None,
        }
    }

    /// Whether `value` is the same in every iteration, and can be computed before the loop.
    fn is_invariant(&self, b: &Builder, value: Value) -> bool {
        b.is_invariant(value, self.header, &|id| match b.get_definition(id.into()) {
            _ if b.is_total(id) => true,
            Some((Op::Load, &[pointer])) => {
                let variable = b.get_base_pointer(pointer);
                is_invocation_local(b, pointer)
                    && self.can_scan()
                    && !self.scan_instructions().any(|id| b.may_write(id, variable))
            }
            // What the first iteration executes in any case need not be total.
            Some((op, _)) => is_pure(op) && id < self.find_first_branch(b),
            None => false,
        })
    }
}
