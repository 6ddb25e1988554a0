//! Constant evaluation of unary and binary operators.
// WGSL: Logical Expressions, Arithmetic Expressions, Comparison Expressions, Bit Expressions

use super::components::{build_constant, count_scalars, get_component, map_components};
use super::float::FloatValue;
use super::{EvalError, Result};
use crate::{BinaryOp, ConstId, Constants, Scalar, ScalarKind, ScalarValue, TypeId, UnaryOp};
use std::cmp::Ordering;

/// Applies `op` to a scalar.
#[inline]
pub fn evaluate_unary(op: UnaryOp, operand: ScalarValue) -> Result<ScalarValue> {
    let (scalar, bits) = (operand.scalar(), operand.to_bits());
    let result_bits = match (op, scalar.kind()) {
        (UnaryOp::Not, ScalarKind::Bool) => bits ^ 1,
        (UnaryOp::Negate, ScalarKind::Float) => bits ^ 1 << (scalar.bit_width() - 1),
        // The minimum value is its own negation, also for `abstract-int`.
        (UnaryOp::Negate, ScalarKind::Signed) => bits.wrapping_neg(),
        (UnaryOp::Complement, ScalarKind::Signed | ScalarKind::Unsigned) => !bits,
        _ => return Err(EvalError::NotConstant),
    };
    Ok(ScalarValue::from_bits(scalar, result_bits))
}

/// Applies `op` to two scalars of the same type, or to a scalar and an unsigned shift count.
pub fn evaluate_binary(op: BinaryOp, left: ScalarValue, right: ScalarValue) -> Result<ScalarValue> {
    let scalar = left.scalar();
    let compare = |predicate: fn(Ordering) -> bool| {
        let ordering = partial_compare_scalars(left, right);
        Ok(ScalarValue::Bool(ordering.map_or(op == BinaryOp::NotEqual, predicate)))
    };
    let from_bits = |bits| Ok(ScalarValue::from_bits(scalar, bits));
    match op {
        BinaryOp::Equal => compare(Ordering::is_eq),
        BinaryOp::NotEqual => compare(Ordering::is_ne),
        BinaryOp::Less => compare(Ordering::is_lt),
        BinaryOp::LessEqual => compare(Ordering::is_le),
        BinaryOp::Greater => compare(Ordering::is_gt),
        BinaryOp::GreaterEqual => compare(Ordering::is_ge),
        BinaryOp::And | BinaryOp::LogicalAnd => from_bits(left.to_bits() & right.to_bits()),
        BinaryOp::Or | BinaryOp::LogicalOr => from_bits(left.to_bits() | right.to_bits()),
        BinaryOp::Xor => from_bits(left.to_bits() ^ right.to_bits()),
        BinaryOp::Add
        | BinaryOp::Subtract
        | BinaryOp::Multiply
        | BinaryOp::Divide
        | BinaryOp::Remainder
        | BinaryOp::ShiftLeft
        | BinaryOp::ShiftRight => {
            check_right_operand(op, scalar, right)?;
            let result = match left.as_i128().zip(right.as_i128()) {
                Some((left, right)) => evaluate_integer_arithmetic(op, scalar, left, right)
                    .map(|value| ScalarValue::from_bits(scalar, value as u64)),
                None => evaluate_float_arithmetic(op, left.into(), right.into()),
            };
            result.ok_or(EvalError::Overflow { op, left, right })
        }
    }
}

/// Compares two values of the same type. A NaN compares equal.
pub(super) fn compare_scalars(left: ScalarValue, right: ScalarValue) -> Ordering {
    partial_compare_scalars(left, right).unwrap_or(Ordering::Equal)
}

fn partial_compare_scalars(left: ScalarValue, right: ScalarValue) -> Option<Ordering> {
    match left.scalar().kind() {
        ScalarKind::Bool | ScalarKind::Unsigned => Some(left.to_bits().cmp(&right.to_bits())),
        ScalarKind::Signed => Some(left.as_integer().cmp(&right.as_integer())),
        ScalarKind::Float => left.as_float().partial_cmp(&right.as_float()),
    }
}

/// Checks for a zero divisor or an excessive shift count, which are errors for any left operand.
#[inline]
pub(super) fn check_right_operand(
    op: BinaryOp,
    left_scalar: Scalar,
    right: ScalarValue,
) -> Result<()> {
    match (op, right.as_integer()) {
        (BinaryOp::Divide | BinaryOp::Remainder, Some(0)) => {
            Err(EvalError::DivisionByZero { op, scalar: left_scalar })
        }
        (BinaryOp::ShiftLeft | BinaryOp::ShiftRight, Some(count))
            if !left_scalar.is_abstract()
                && !(0..left_scalar.bit_width().into()).contains(&count) =>
        {
            Err(EvalError::ShiftCount { count, shifted: left_scalar })
        }
        _ => Ok(()),
    }
}

/// Returns the result before truncation to the width of `scalar`, or `None` for an overflow error.
fn evaluate_integer_arithmetic(
    op: BinaryOp,
    scalar: Scalar,
    left: i128,
    right: i128,
) -> Option<i128> {
    let check_range = |value: i128| scalar.integer_range()?.contains(&value).then_some(value);
    // A concrete type wraps.
    let check_overflow =
        |value| if scalar.is_abstract() { check_range(value) } else { Some(value) };
    match op {
        BinaryOp::Add => check_overflow(left + right),
        BinaryOp::Subtract => check_overflow(left - right),
        // Only a product of two `u64` values can overflow `i128`.
        BinaryOp::Multiply => check_overflow(left.wrapping_mul(right)),
        BinaryOp::Divide => check_range(left.checked_div(right)?),
        BinaryOp::Remainder => {
            check_range(left.checked_div(right)?).map(|quotient| left - quotient * right)
        }
        BinaryOp::ShiftLeft => check_range(left << right.clamp(0, 64)),
        BinaryOp::ShiftRight => Some(left >> right.clamp(0, 63)),
        _ => None,
    }
}

fn evaluate_float_arithmetic(
    op: BinaryOp,
    left: FloatValue,
    right: FloatValue,
) -> Option<ScalarValue> {
    let result = match op {
        BinaryOp::Add => left + right,
        BinaryOp::Subtract => left - right,
        BinaryOp::Multiply => left * right,
        BinaryOp::Divide => left / right,
        BinaryOp::Remainder => left - right * (left / right).map(libm::trunc),
        _ => return None,
    };
    result.to_finite()
}

/// Applies `op` to scalars, vectors or matrices: component-wise, except for a matrix product.
pub(super) fn evaluate_composite_binary(
    constants: &mut Constants,
    op: BinaryOp,
    result_type: TypeId,
    left: ConstId,
    right: ConstId,
) -> Result<ConstId> {
    let (left_type, right_type) = (constants.type_of(left), constants.type_of(right));
    let is_matrix_product = op == BinaryOp::Multiply
        && (left_type.is_matrix() || right_type.is_matrix())
        && !(left_type.is_scalar() || right_type.is_scalar());
    if !is_matrix_product {
        return map_components(constants, result_type, [left, right], |[left, right]| {
            evaluate_binary(op, left, right)
        });
    }
    // A left vector is a row vector, and a right vector is a column vector.
    let (term_count, rows) = left_type.columns_and_rows().unwrap_or((count_scalars(left_type), 1));
    build_constant(constants, result_type, |constants, index| {
        let (column, row) = (index / rows, index % rows);
        compute_dot_product(term_count, |term| {
            let left_factor = get_component(constants, left, term * rows + row);
            (left_factor, get_component(constants, right, column * term_count + term))
        })
    })
}

/// Sums the products of the pairs that `get_factors` returns for `0..term_count`.
pub(super) fn compute_dot_product(
    term_count: u32,
    get_factors: impl Fn(u32) -> (ScalarValue, ScalarValue),
) -> Result<ScalarValue> {
    let compute_product = |term| {
        let (left, right) = get_factors(term);
        evaluate_binary(BinaryOp::Multiply, left, right)
    };
    (1..term_count).try_fold(compute_product(0)?, |sum, term| {
        evaluate_binary(BinaryOp::Add, sum, compute_product(term)?)
    })
}
