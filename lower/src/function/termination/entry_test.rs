//! Run-time termination tests, for a loop whose only exit compares a variable with an invariant.
//!
//! The initial value, the step and the limit then decide whether the loop is infinite. A loop that
//! is not keeps its exact result, even if the variable wraps around. One that is may exit at any
//! time, because it is a dynamic error (WGSL: Loop Statement).

use super::evolution::{Addend, Evolution};
use super::location::{Location, find_content};
use super::{Induction, LoweredLoop, Start, Termination};
use crate::builder::{Builder, get_bool};
use crate::function::loop_condition::{Comparison, Interval, invert_comparison};
use wgslc_ir::{BinaryOp, Op, ScalarValue, TypeId, Value};

/// The powers of two between which a float step is neither subnormal nor near an overflow.
const FLOAT_STEP_EXPONENTS: std::ops::RangeInclusive<i32> = -100..=100;

fn intern_integer(b: &mut Builder, ty: TypeId, value: i128) -> Value {
    let scalar = ty.scalar().expect("`ty` is an integer");
    b.module.constants.intern_scalar(ScalarValue::from_i64(scalar, value as i64)).into()
}

/// `base + addend`, where `base` is unsigned and the offset is one number.
fn emit_sum(b: &mut Builder, base: Value, addend: Addend) -> Value {
    let offset = intern_integer(b, b.type_of(base), addend.offset.min);
    let sum = b.emit_binary(BinaryOp::Add, base, offset);
    let Some((term, is_subtracted)) = addend.term else { return sum };
    let term = b.cast_to_unsigned(term);
    b.emit_binary(if is_subtracted { BinaryOp::Subtract } else { BinaryOp::Add }, sum, term)
}

impl Induction {
    fn can_exit_early(&self) -> bool {
        self.is_only_exit && !self.has_exit_code
    }
}

impl LoweredLoop {
    pub(super) fn emit_entry_test(
        &self,
        b: &mut Builder,
        induction: &Induction,
    ) -> Option<Termination> {
        if induction.start == Start::Unknown || !self.is_invariant(b, induction.comparison.right) {
            return None;
        }
        let (is_finite, can_exit_early) = match (induction.step, induction.tested) {
            (Evolution::Add(step), Evolution::Add(tested)) => {
                (self.emit_integer_test(b, induction, step, tested)?, induction.can_exit_early())
            }
            _ if !induction.tests_variable() => return None,
            // With any other step, whether the variable stalls depends on how it is rounded.
            (Evolution::AddFloat(step), _) => (
                self.emit_float_test(b, induction, step)?,
                induction.can_exit_early() && step.to_bits() << 9 == 0,
            ),
            _ => return self.emit_fixed_point_exit(b, induction),
        };
        if is_finite == get_bool(true) {
            return Some(Termination::Proven);
        }
        can_exit_early.then(|| self.emit_guarded_condition(b, induction, is_finite))
    }

    fn emit_initial_value(&self, b: &mut Builder, location: Location) -> Value {
        find_content(b, location, self.header).unwrap_or_else(|| {
            let Location { variable, index, scalar } = location;
            let pointer_ty = b.type_of(variable).with_pointee(TypeId::from_scalar(scalar));
            let pointer = index.map_or(variable, |index| {
                let index = b.intern_u32(index);
                b.emit_impure(Op::AccessChain, pointer_ty, &[variable, index])
            });
            b.emit_load(pointer)
        })
    }

    /// Whether the comparison ever fails. With wraparound, the variable takes exactly the values
    /// that agree with the first in the bits below the lowest set bit of `step`.
    fn emit_integer_test(
        &self,
        b: &mut Builder,
        induction: &Induction,
        step: Addend,
        tested: Addend,
    ) -> Option<Value> {
        use BinaryOp::{And, Equal, NotEqual, Or, Xor};
        let comparison @ Comparison { left, op, right: limit, .. } = induction.comparison;
        let (ty, full) = (b.type_of(left), Interval::from_scalar(b.scalar_of(left))?);
        if op == Equal || !self.is_fixed(b, step) || !self.is_fixed(b, tested) {
            return None;
        }
        let initial = self.emit_initial_value(b, induction.location);
        let initial = b.cast_to_unsigned(initial);
        let unsigned_ty = b.type_of(initial);
        let [zero, ones] = [0, -1].map(|bits| intern_integer(b, unsigned_ty, bits));
        let (first, step_value) = (emit_sum(b, initial, tested), emit_sum(b, zero, step));
        let negated_step = b.emit_negation(step_value);
        let varying_bits = b.emit_binary(Or, step_value, negated_step);
        let fixed_bits = b.emit_binary(Xor, varying_bits, ones);
        let is_finite = if op == NotEqual {
            let limit = b.cast_to_unsigned(limit);
            let difference = b.emit_binary(Xor, first, limit);
            let difference = b.emit_binary(And, difference, fixed_bits);
            b.emit_binary(Equal, difference, zero)
        } else {
            // The varying bits of the extreme value are those of the type's maximum or minimum.
            let bound = if comparison.is_upper_limit() { full.max } else { full.min };
            let bound = intern_integer(b, unsigned_ty, bound);
            let high_bits = match bound {
                _ if bound == ones => varying_bits,
                _ if bound == zero => zero,
                _ => b.emit_binary(And, bound, varying_bits),
            };
            let low_bits = match fixed_bits == zero {
                true => zero,
                false => b.emit_binary(And, first, fixed_bits),
            };
            let extreme = b.emit_binary(Or, high_bits, low_bits);
            let extreme = b.emit_bitcast(extreme, ty);
            b.emit_binary(invert_comparison(op), extreme, limit)
        };
        if step.term.is_none() {
            return Some(is_finite);
        }
        // The step may be poison in a loop that exits before its first update. If that depends on a
        // first-iteration flag, the first tested value is unknown.
        if induction.start != Start::Regular {
            return None;
        }
        let first = b.emit_bitcast(first, ty);
        let is_entered = b.emit_binary(op, first, limit);
        Some(b.emit_select(is_entered, is_finite, get_bool(true)))
    }

    /// Whether the initial value and the limit are in the range where floats are at most `step`
    /// apart, so that each addition makes progress however it is rounded. The test is on bits,
    /// because a driver may assume that no float is a NaN or infinite.
    fn emit_float_test(&self, b: &mut Builder, induction: &Induction, step: f32) -> Option<Value> {
        let comparison = induction.comparison;
        let exponent = (step.to_bits() >> 23 & 0xff) as i32 - 127;
        let approaches_limit =
            if step > 0.0 { comparison.is_upper_limit() } else { comparison.is_lower_limit() };
        if !approaches_limit || !FLOAT_STEP_EXPONENTS.contains(&exponent) {
            return None;
        }
        let max_magnitude = ((exponent + 127 + 24) as u32) << 23;
        let initial = self.emit_initial_value(b, induction.location);
        let [initial, limit] =
            [initial, comparison.right].map(|value| b.emit_bitcast(value, TypeId::U32));
        let [is_initial_in_range, mut is_limit_in_range] = [initial, limit].map(|bits| {
            let magnitude = b.emit_binary_imm(BinaryOp::And, bits, u32::MAX >> 1);
            b.emit_binary_imm(BinaryOp::LessEqual, magnitude, max_magnitude)
        });
        if comparison.is_inclusive() {
            let stalled_bits = max_magnitude | step.to_bits() & 1 << 31;
            let is_passed = b.emit_binary_imm(BinaryOp::NotEqual, limit, stalled_bits);
            is_limit_in_range = b.emit_binary(BinaryOp::And, is_limit_in_range, is_passed);
        }
        Some(b.emit_binary(BinaryOp::And, is_initial_in_range, is_limit_in_range))
    }

    /// A variable that stays 0 and passes the test will always pass it.
    fn emit_fixed_point_exit(&self, b: &mut Builder, induction: &Induction) -> Option<Termination> {
        if !induction.can_exit_early() || !self.reaches_zero(b, induction) {
            return None;
        }
        let (variable, start) = (induction.comparison.left, b.next_id());
        let zero = b.intern_zero(b.type_of(variable));
        let (op, combine) = match induction.test.continues_when {
            true => (BinaryOp::NotEqual, BinaryOp::And),
            false => (BinaryOp::Equal, BinaryOp::Or),
        };
        let guard = b.emit_impure(Op::Binary(op), TypeId::BOOL, &[variable, zero]);
        let operands = [induction.test.condition, guard];
        let condition = b.emit_impure(Op::Binary(combine), TypeId::BOOL, &operands);
        Some(Termination::WithCondition(induction.test, condition, start))
    }

    /// A condition that exits at once unless `is_finite`, which is computed before the loop.
    fn emit_guarded_condition(
        &self,
        b: &mut Builder,
        induction: &Induction,
        is_finite: Value,
    ) -> Termination {
        let (test, comparison) = (induction.test, induction.comparison);
        let ty = b.type_of(comparison.left);
        let full = Interval::from_scalar(b.scalar_of(comparison.left));
        let Some(full) = full.filter(|_| comparison.op != BinaryOp::NotEqual) else {
            let (guard, op) = match test.continues_when {
                true => (is_finite, BinaryOp::And),
                false => (b.emit_not(is_finite), BinaryOp::Or),
            };
            b.hoist_value(guard, self.header);
            let start = b.next_id();
            let condition = b.emit_impure(Op::Binary(op), TypeId::BOOL, &[test.condition, guard]);
            return Termination::WithCondition(test, condition, start);
        };
        // A strict comparison with a limit that nothing passes costs no instruction in the loop. An
        // inclusive limit of a finite loop is not the extreme of its type, so it can be advanced.
        let (op, advance, unpassable) = match comparison.is_upper_limit() {
            true => (BinaryOp::Less, BinaryOp::Add, full.min),
            false => (BinaryOp::Greater, BinaryOp::Subtract, full.max),
        };
        let limit =
            b.emit_binary_imm(advance, comparison.right, u8::from(comparison.is_inclusive()));
        let unpassable = intern_integer(b, ty, unpassable);
        let limit = b.emit_select(is_finite, limit, unpassable);
        b.hoist_value(limit, self.header);
        let op = if test.continues_when { op } else { invert_comparison(op) };
        let start = b.next_id();
        let condition = b.emit_impure(Op::Binary(op), TypeId::BOOL, &[comparison.left, limit]);
        Termination::WithCondition(test, condition, start)
    }
}
