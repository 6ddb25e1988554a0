//! Polyfills for bit counting, bit fields and byte packing.

use super::sized_bits;
use crate::builder::Builder;
use wgslc_ir::{BinaryOp, Builtin, Scalar, TypeId, Value};

pub fn is_word_sized(b: &Builder, value: Value) -> bool {
    b.scalar_of(value).bit_width() == 32
}

/// `search` is `FirstLeadingBit` or `FirstTrailingBit`.
pub fn emit_bit_search(b: &mut Builder, search: Builtin, value: Value) -> Value {
    match is_word_sized(b, value) {
        true => b.emit_builtin(search, &[value]),
        false => sized_bits::emit_bit_search(b, search, value),
    }
}

/// `bit_width - 1 - FindUMsb(value)`. `FindUMsb(0)` is -1, which makes the count the bit width.
pub fn emit_count_leading_zeros(b: &mut Builder, value: Value) -> Value {
    let bits = b.cast_to_unsigned(value);
    let highest_set_bit = emit_bit_search(b, Builtin::FirstLeadingBit, bits);
    let highest_bit = b.intern_splat(b.type_of(bits), b.scalar_of(bits).bit_width() - 1);
    let count = b.emit_binary(BinaryOp::Subtract, highest_bit, highest_set_bit);
    b.emit_bitcast(count, b.type_of(value))
}

/// `min(FindILsb(value), bit_width)`. `FindILsb(0)` is -1, which as unsigned exceeds the bit width.
pub fn emit_count_trailing_zeros(b: &mut Builder, value: Value) -> Value {
    let bits = b.cast_to_unsigned(value);
    let lowest_set_bit = emit_bit_search(b, Builtin::FirstTrailingBit, bits);
    let count = b.emit_min_imm(lowest_set_bit, b.scalar_of(bits).bit_width());
    b.emit_bitcast(count, b.type_of(value))
}

pub fn lower_extract_bits(b: &mut Builder, value: Value, field: &[Value]) -> Value {
    let (offset, count) = clamp_bit_field(b, value, field[0], field[1]);
    match is_word_sized(b, value) {
        true => b.emit_builtin(Builtin::ExtractBits, &[value, offset, count]),
        false => sized_bits::emit_extract_bits(b, value, offset, count),
    }
}

pub fn lower_insert_bits(b: &mut Builder, value: Value, new_bits: Value, field: &[Value]) -> Value {
    let (offset, count) = clamp_bit_field(b, value, field[0], field[1]);
    match is_word_sized(b, value) {
        true => b.emit_builtin(Builtin::InsertBits, &[value, new_bits, offset, count]),
        false => sized_bits::emit_insert_bits(b, [value, new_bits], offset, count),
    }
}

/// The bit field instructions are undefined if `offset + count` exceeds the bit width of `value`.
fn clamp_bit_field(b: &mut Builder, value: Value, offset: Value, count: Value) -> (Value, Value) {
    let bit_width = b.scalar_of(value).bit_width();
    if b.get_upper_bound(offset).saturating_add(b.get_upper_bound(count)) <= bit_width {
        return (offset, count);
    }
    let (offset, bit_width) = (b.emit_min_imm(offset, bit_width), b.intern_u32(bit_width));
    let max_count = b.emit_binary(BinaryOp::Subtract, bit_width, offset);
    (offset, b.emit_builtin(Builtin::Min, &[count, max_count]))
}

/// The four bytes of `word` as a vector of type `ty`, sign-extended if `ty` is signed.
pub fn unpack_bytes(b: &mut Builder, word: Value, ty: TypeId) -> Value {
    let word = b.emit_bitcast(word, b.module.types.element_type(ty, 0));
    let (words, counts) = (b.emit_splat(word, 4), intern_shift_counts(b, [24, 16, 8, 0]));
    let high_bytes = b.emit_binary(BinaryOp::ShiftLeft, words, counts);
    b.emit_binary_imm(BinaryOp::ShiftRight, high_bytes, 24)
}

/// Packs the low byte of each component of `vector` into one word.
pub fn pack_bytes(b: &mut Builder, vector: Value) -> Value {
    let vector = b.cast_to_unsigned(vector);
    let bytes = b.emit_binary_imm(BinaryOp::And, vector, 0xff);
    let counts = intern_shift_counts(b, [0, 8, 16, 24]);
    let shifted = b.emit_binary(BinaryOp::ShiftLeft, bytes, counts);
    reduce_components(b, BinaryOp::Or, shifted)
}

fn intern_shift_counts(b: &mut Builder, counts: [u32; 4]) -> Value {
    let ty = TypeId::vector(Scalar::U32, 4);
    b.construct_elementwise(ty, |b, index| b.intern_u32(counts[index as usize]))
}

/// Folds the components of `vector` with `op`, from the left.
pub fn reduce_components(b: &mut Builder, op: BinaryOp, vector: Value) -> Value {
    let first = b.emit_extract(vector, 0);
    (1..b.count_components(vector)).fold(first, |accumulator, index| {
        let component = b.emit_extract(vector, index);
        b.emit_binary(op, accumulator, component)
    })
}
