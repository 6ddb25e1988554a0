//! Static proofs that an integer induction variable fails its comparison in some iteration.
//!
//! The limit need not be invariant: each proof holds for every value in the limit's range.

use super::evolution::{Addend, Evolution};
use super::location::find_content;
use super::{Induction, LoweredLoop, Start, Termination};
use crate::builder::Builder;
use crate::function::loop_condition::Interval;
use wgslc_ir::BinaryOp;

impl Induction {
    /// Whether the comparison reads the variable itself, before or after its step.
    pub(super) fn tests_variable(&self) -> bool {
        self.tested == Evolution::START || self.tested == self.step
    }
}

impl LoweredLoop {
    pub(super) fn prove_termination(&self, b: &mut Builder, induction: &Induction) -> Termination {
        let comparison = induction.comparison;
        let Some(full) = Interval::from_scalar(b.scalar_of(comparison.left)) else {
            return Termination::Unknown;
        };
        let accepted = comparison.compute_accepted_interval(b, full);
        let excluded =
            b.as_integer(comparison.right).filter(|_| comparison.op == BinaryOp::NotEqual);
        let rejects =
            |value| !accepted.contains(full.wrap(value)) || excluded == Some(full.wrap(value));
        let is_proven = match (induction.step, induction.tested) {
            (Evolution::Add(step), Evolution::Add(tested)) => {
                return self.prove_additive(b, induction, [step, tested], accepted, full);
            }
            _ if !induction.tests_variable() => false,
            (Evolution::Multiply(factor), _) if !(factor % 2 == 0 && rejects(0)) => {
                // The variable grows until it passes the limit, and cannot overflow before that.
                let initial = self.compute_initial_interval(b, induction, full);
                initial.min > 0 && accepted.max.max(initial.max).saturating_mul(factor) <= full.max
            }
            (Evolution::ShiftRightSigned(_), _) if rejects(0) && rejects(-1) => true,
            _ => rejects(0) && self.reaches_zero(b, induction),
        };
        if is_proven { Termination::Proven } else { Termination::Unknown }
    }

    /// Whether the variable becomes 0, and then stays 0.
    pub(super) fn reaches_zero(&self, b: &mut Builder, induction: &Induction) -> bool {
        match induction.step {
            Evolution::Multiply(factor) => factor % 2 == 0,
            Evolution::Divide { .. } | Evolution::ClearLowestBit => true,
            // A negative value ends at -1.
            Evolution::ShiftRightSigned(_) => {
                let full = Interval::from_scalar(induction.location.scalar.to_signed());
                full.is_some_and(|full| self.compute_initial_interval(b, induction, full).min >= 0)
            }
            Evolution::Unknown
            | Evolution::Constant(_)
            | Evolution::Add(_)
            | Evolution::AddFloat(_) => false,
        }
    }

    fn compute_initial_interval(
        &self,
        b: &mut Builder,
        induction: &Induction,
        full: Interval,
    ) -> Interval {
        let initial = find_content(b, induction.location, self.header);
        let initial = initial.filter(|_| induction.start != Start::Unknown);
        initial.map_or(full, |value| Interval::from_value(b, value, full))
    }

    /// Whether `addend` is the same in every iteration.
    pub(super) fn is_fixed(&self, b: &Builder, addend: Addend) -> bool {
        addend.offset.count_values() == 1
            && addend.term.is_none_or(|(term, _)| self.is_invariant(b, term))
    }

    /// The rejected values are consecutive, with wraparound. A variable that moves in one direction
    /// cannot avoid them if there are at least as many as the distance between the values it takes.
    fn prove_additive(
        &self,
        b: &mut Builder,
        induction: &Induction,
        [step, tested]: [Addend; 2],
        accepted: Interval,
        full: Interval,
    ) -> Termination {
        let (comparison, steps) = (induction.comparison, step.compute_interval(b));
        if steps.contains(0) {
            return Termination::Unknown;
        }
        let moves_away =
            if steps.min > 0 { comparison.is_lower_limit() } else { comparison.is_upper_limit() };
        let max_step = steps.max.max(-steps.min);
        if max_step >= full.count_values() {
            return Termination::Unknown;
        }
        if moves_away && step.term.is_none() && !induction.has_exit_code {
            return Termination::NeedsWraparound(induction.test);
        }
        let distance = match self.is_fixed(b, step) {
            // A fixed step reaches each value that is congruent modulo its lowest set bit.
            true if step.term.is_none() => 1 << max_step.trailing_zeros(),
            true => max_step.min(full.count_values() / 2),
            false => max_step,
        };
        let variation = match self.is_fixed(b, tested) {
            true => 0,
            false => tested.compute_interval(b).count_values() - 1,
        };
        let rejected_count = match comparison.op {
            BinaryOp::NotEqual if self.is_invariant(b, comparison.right) => 1,
            _ => full.count_values() - accepted.count_values(),
        };
        match rejected_count >= distance + variation && !(moves_away && step.term.is_none()) {
            true => Termination::Proven,
            false => Termination::Unknown,
        }
    }
}
