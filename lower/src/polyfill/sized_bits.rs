//! Polyfills for the bit builtins on 16-bit and 64-bit integers, in terms of 32-bit words.
//!
//! Vulkan has these instructions only for 32 bits (VUID-RuntimeSpirv-None-10824, and
//! GLSL.std.450: `FindILsb`, `FindUMsb`, `FindSMsb`).

use super::emit_conversion;
use super::operators::emit_masked_shift;
use crate::builder::Builder;
use wgslc_ir::{BinaryOp, Builtin, Op, Scalar, UnaryOp, Value};

/// The low word of each component, zero-extended, and the high word if there is one.
fn split_words(b: &mut Builder, value: Value) -> (Value, Option<Value>) {
    let bits = b.cast_to_unsigned(value);
    let words_ty = b.type_of(bits).with_scalar(Scalar::U32);
    let low = emit_conversion(b, bits, words_ty);
    let high = (b.scalar_of(bits).bit_width() > 32).then(|| {
        let shifted = b.emit_binary_imm(BinaryOp::ShiftRight, bits, 32);
        emit_conversion(b, shifted, words_ty)
    });
    (low, high)
}

pub fn emit_count_one_bits(b: &mut Builder, value: Value) -> Value {
    let (low, high) = split_words(b, value);
    let mut count = b.emit_builtin(Builtin::CountOneBits, &[low]);
    if let Some(high) = high {
        let high_count = b.emit_builtin(Builtin::CountOneBits, &[high]);
        count = b.emit_binary(BinaryOp::Add, count, high_count);
    }
    emit_conversion(b, count, b.type_of(value))
}

pub fn emit_reverse_bits(b: &mut Builder, value: Value) -> Value {
    let (ty, scalar) = (b.type_of(value), b.scalar_of(value));
    let (low, high) = split_words(b, value);
    let reversed_low = b.emit_builtin(Builtin::ReverseBits, &[low]);
    let Some(high) = high else {
        let reversed =
            b.emit_binary_imm(BinaryOp::ShiftRight, reversed_low, 32 - scalar.bit_width());
        return emit_conversion(b, reversed, ty);
    };
    let reversed_high = b.emit_builtin(Builtin::ReverseBits, &[high]);
    let [upper, lower] = [reversed_low, reversed_high]
        .map(|word| emit_conversion(b, word, ty.with_scalar(scalar.to_unsigned())));
    let upper = b.emit_binary_imm(BinaryOp::ShiftLeft, upper, 32);
    let reversed = b.emit_binary(BinaryOp::Or, upper, lower);
    b.emit_bitcast(reversed, ty)
}

/// `search` is `FirstLeadingBit` or `FirstTrailingBit`. Both give -1 if they find no bit.
pub fn emit_bit_search(b: &mut Builder, search: Builtin, mut value: Value) -> Value {
    let (ty, scalar) = (b.type_of(value), b.scalar_of(value));
    let is_leading = search == Builtin::FirstLeadingBit;
    if is_leading && scalar.is_signed_integer() {
        // The result is the first bit that differs from the sign.
        let sign_mask = b.emit_binary_imm(BinaryOp::ShiftRight, value, scalar.bit_width() - 1);
        value = b.emit_binary(BinaryOp::Xor, value, sign_mask);
    }
    let signed_ty = ty.with_scalar(Scalar::I32);
    let (low, high) = split_words(b, value);
    let mut position = b.emit_builtin(search, &[low]);
    if let Some(high) = high {
        // This adds 32 to a position and keeps -1, which is the least `i32` and the greatest `u32`.
        let high_position = b.emit_builtin(search, &[high]);
        let positions = [position, b.emit_binary_imm(BinaryOp::Or, high_position, 32)];
        position = if is_leading {
            let positions = positions.map(|position| b.emit_bitcast(position, signed_ty));
            b.emit_builtin(Builtin::Max, &positions)
        } else {
            b.emit_builtin(Builtin::Min, &positions)
        };
    }
    let position = b.emit_bitcast(position, signed_ty);
    emit_conversion(b, position, ty)
}

/// Shifts the field to the top and back, which extends its sign. The field is within `value`.
pub fn emit_extract_bits(b: &mut Builder, value: Value, offset: Value, count: Value) -> Value {
    let unused_count = count_bits_outside(b, value, count);
    let high_count = b.emit_binary(BinaryOp::Subtract, unused_count, offset);
    let at_top = emit_shift_by_scalar(b, BinaryOp::ShiftLeft, value, high_count);
    let field = emit_shift_by_scalar(b, BinaryOp::ShiftRight, at_top, unused_count);
    let is_empty = b.emit_binary_imm(BinaryOp::Equal, count, 0);
    let zero = b.intern_zero(b.type_of(value));
    b.emit_select(is_empty, zero, field)
}

/// The field is within `value`.
pub fn emit_insert_bits(
    b: &mut Builder,
    [value, new_bits]: [Value; 2],
    offset: Value,
    count: Value,
) -> Value {
    let [bits, new_bits] = [value, new_bits].map(|operand| b.cast_to_unsigned(operand));
    let (bits_ty, unused_count) = (b.type_of(bits), count_bits_outside(b, value, count));
    let zero = b.intern_zero(bits_ty);
    let ones = b.emit_pure(Op::Unary(UnaryOp::Complement), bits_ty, &[zero]);
    let low_mask = emit_shift_by_scalar(b, BinaryOp::ShiftRight, ones, unused_count);
    let [mask, new_bits] = [low_mask, new_bits]
        .map(|operand| emit_shift_by_scalar(b, BinaryOp::ShiftLeft, operand, offset));
    let difference = b.emit_binary(BinaryOp::Xor, bits, new_bits);
    let changed = b.emit_binary(BinaryOp::And, difference, mask);
    let result = b.emit_binary(BinaryOp::Xor, bits, changed);
    let result = b.emit_bitcast(result, b.type_of(value));
    let is_empty = b.emit_binary_imm(BinaryOp::Equal, count, 0);
    b.emit_select(is_empty, value, result)
}

/// The number of bits in a component of `value` that are not in a field of `count` bits.
fn count_bits_outside(b: &mut Builder, value: Value, count: Value) -> Value {
    let bit_width = b.intern_u32(b.scalar_of(value).bit_width());
    b.emit_binary(BinaryOp::Subtract, bit_width, count)
}

fn emit_shift_by_scalar(b: &mut Builder, op: BinaryOp, value: Value, count: Value) -> Value {
    let counts = b.emit_splat(count, b.count_components(value));
    emit_masked_shift(b, op, value, counts)
}
