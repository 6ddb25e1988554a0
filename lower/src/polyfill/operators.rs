//! Polyfills for binary operators.

use crate::Safety;
use crate::builder::Builder;
use wgslc_ir::{BinaryOp, Builtin, Op, TypeId, Value};

pub fn lower_binary(
    b: &mut Builder,
    safety: Safety,
    op: BinaryOp,
    ty: TypeId,
    left: Value,
    right: Value,
) -> Value {
    let scalar = ty.scalar().expect("an operator gives a scalar, a vector or a matrix");
    // Float `*` has an instruction for every combination of scalar, vector and matrix.
    if scalar.is_float()
        && (op == BinaryOp::Multiply || !ty.is_matrix() && b.type_of(left) == b.type_of(right))
    {
        return b.emit_pure(Op::Binary(op), ty, &[left, right]);
    }
    let Some(component_count) = ty.component_count() else {
        return b.construct_elementwise(ty, |b, column| {
            let [left, right] = [left, right].map(|matrix| b.emit_extract(matrix, column));
            b.emit_binary(op, left, right)
        });
    };
    let (left, right) = match component_count {
        1 => (left, right),
        _ => (b.emit_splat(left, component_count), b.emit_splat(right, component_count)),
    };
    match op {
        BinaryOp::Divide | BinaryOp::Remainder if scalar.is_integer() => {
            let right = if safety.division { emit_safe_divisor(b, left, right) } else { right };
            if op == BinaryOp::Remainder && scalar.is_signed_integer() {
                emit_signed_remainder(b, left, right)
            } else {
                b.emit_binary(op, left, right)
            }
        }
        BinaryOp::ShiftLeft | BinaryOp::ShiftRight => emit_masked_shift(b, op, left, right),
        _ => b.emit_binary(op, left, right),
    }
}

/// SPIR-V leaves a count of at least the bit width undefined (WGSL: Bit Expressions).
pub fn emit_masked_shift(b: &mut Builder, op: BinaryOp, value: Value, mut count: Value) -> Value {
    let bit_width = b.scalar_of(value).bit_width();
    if b.get_upper_bound(count) >= bit_width {
        count = b.emit_binary_imm(BinaryOp::And, count, bit_width - 1);
    }
    b.emit_binary(op, value, count)
}

/// Replaces a divisor of 0, and the -1 of `MIN / -1`, by 1. The quotient is then the dividend and
/// the remainder is 0 (WGSL: Arithmetic Expressions).
fn emit_safe_divisor(b: &mut Builder, dividend: Value, divisor: Value) -> Value {
    if b.is_constant_where(divisor, |component| !matches!(component.as_integer(), Some(0 | -1))) {
        return divisor;
    }
    let (one, scalar) = (b.intern_splat(b.type_of(divisor), 1), b.scalar_of(divisor));
    let may_be_zero = !b.prove_not_equal(divisor, 0);
    if scalar.is_unsigned_integer() || b.prove_non_negative(divisor) {
        return if may_be_zero { b.emit_builtin(Builtin::Max, &[divisor, one]) } else { divisor };
    }
    let mut is_undefined = may_be_zero.then(|| b.emit_binary_imm(BinaryOp::Equal, divisor, 0));
    if !b.prove_non_negative(dividend) && !b.prove_not_equal(divisor, -1) {
        let min = *scalar.integer_range().expect("the divisor is an integer").start();
        let is_min = b.emit_binary_imm(BinaryOp::Equal, dividend, min as f64);
        let is_minus_one = b.emit_binary_imm(BinaryOp::Equal, divisor, -1);
        let overflows = b.emit_binary(BinaryOp::And, is_min, is_minus_one);
        is_undefined = Some(match is_undefined {
            Some(is_zero) => b.emit_binary(BinaryOp::Or, is_zero, overflows),
            None => overflows,
        });
    }
    is_undefined.map_or(divisor, |is_undefined| b.emit_select(is_undefined, one, divisor))
}

/// Without `maintenance8`, `OpSRem` of a negative operand is poison, and NVIDIA drivers compute it
/// as unsigned (Vulkan: Precision and Operation of SPIR-V Instructions).
fn emit_signed_remainder(b: &mut Builder, dividend: Value, divisor: Value) -> Value {
    if b.prove_non_negative(dividend) && b.prove_non_negative(divisor) {
        let [left, right] = [dividend, divisor].map(|operand| b.cast_to_unsigned(operand));
        let remainder = b.emit_binary(BinaryOp::Remainder, left, right);
        return b.emit_bitcast(remainder, b.type_of(dividend));
    }
    let quotient = b.emit_binary(BinaryOp::Divide, dividend, divisor);
    let product = b.emit_binary(BinaryOp::Multiply, quotient, divisor);
    b.emit_binary(BinaryOp::Subtract, dividend, product)
}
