//! Constant evaluation on bit patterns: bitcasts, bit counts and bit fields, at any bit width.

use super::components::{build_constant, count_scalars, get_component};
use super::{EvalError, Result};
use crate::{ConstId, Constants, Scalar, ScalarValue, TypeId};

/// Reinterprets the low bits of `bits` as `scalar`. An infinity or a NaN is an error.
pub(super) fn reinterpret_bits(scalar: Scalar, bits: u64) -> Result<ScalarValue> {
    let value = ScalarValue::from_bits(scalar, bits);
    match value.as_float() {
        Some(float) if !float.is_finite() => Err(EvalError::NotFiniteBits(value)),
        _ => Ok(value),
    }
}

// WGSL: Bit Reinterpretation Built-in Functions
pub(super) fn evaluate_bitcast(
    constants: &mut Constants,
    result_type: TypeId,
    operand: ConstId,
) -> Result<ConstId> {
    repack_bits(constants, result_type, operand, reinterpret_bits)
}

/// Evaluates `bitcast`, and allows an infinity or a NaN in the result.
pub fn reinterpret_constant(
    constants: &mut Constants,
    result_type: TypeId,
    operand: ConstId,
) -> Result<ConstId> {
    repack_bits(constants, result_type, operand, |scalar, bits| {
        Ok(ScalarValue::from_bits(scalar, bits))
    })
}

fn repack_bits(
    constants: &mut Constants,
    result_type: TypeId,
    operand: ConstId,
    create_component: fn(Scalar, u64) -> Result<ScalarValue>,
) -> Result<ConstId> {
    let operand_type = constants.type_of(operand);
    let (source, target) =
        operand_type.scalar().zip(result_type.scalar()).ok_or(EvalError::NotConstant)?;
    let mut bytes = [0; 4 * size_of::<u64>()];
    let chunks = bytes.chunks_exact_mut(source.size() as usize);
    for (index, chunk) in (0..count_scalars(operand_type)).zip(chunks) {
        let bits = get_component(constants, operand, index).to_bits();
        chunk.copy_from_slice(&bits.to_le_bytes()[..chunk.len()]);
    }
    build_constant(constants, result_type, |_, index| {
        let (mut component, size) = ([0; size_of::<u64>()], target.size() as usize);
        component[..size].copy_from_slice(&bytes[index as usize * size..][..size]);
        create_component(target, u64::from_le_bytes(component))
    })
}

/// The result of `firstLeadingBit` and `firstTrailingBit` when no bit qualifies: all ones.
const NO_BIT: u64 = u64::MAX;

/// The number of high bits of `value.to_bits()` that are not part of the value.
fn count_padding_bits(value: ScalarValue) -> u32 {
    u64::BITS - value.scalar().bit_width()
}

pub(super) fn count_leading_zeros(value: ScalarValue) -> u64 {
    (value.to_bits().leading_zeros() - count_padding_bits(value)).into()
}

pub(super) fn count_one_bits(value: ScalarValue) -> u64 {
    value.to_bits().count_ones().into()
}

pub(super) fn count_trailing_zeros(value: ScalarValue) -> u64 {
    value.to_bits().trailing_zeros().min(value.scalar().bit_width()).into()
}

/// For a signed `value`, finds the most significant bit that differs from the sign bit.
pub(super) fn find_leading_bit(value: ScalarValue) -> u64 {
    let bits = match value.as_integer() {
        Some(negative @ ..0) => !negative as u64,
        _ => value.to_bits(),
    };
    bits.checked_ilog2().map_or(NO_BIT, u64::from)
}

pub(super) fn find_trailing_bit(value: ScalarValue) -> u64 {
    if value.to_bits() == 0 { NO_BIT } else { count_trailing_zeros(value) }
}

pub(super) fn reverse_bits(value: ScalarValue) -> u64 {
    value.to_bits().reverse_bits() >> count_padding_bits(value)
}

/// A range of `count` bits that starts at bit `offset`.
#[derive(Clone, Copy)]
pub(super) struct BitField {
    pub offset: u32,
    pub count: u32,
}

impl BitField {
    /// Checks that the `u32` values `offset` and `count` denote a field within `scalar`.
    pub fn new(scalar: Scalar, offset: ScalarValue, count: ScalarValue) -> Result<Self> {
        let (offset, count) = (offset.to_bits() as u32, count.to_bits() as u32);
        match offset.checked_add(count) {
            Some(end) if end <= scalar.bit_width() => Ok(Self { offset, count }),
            _ => Err(EvalError::BitField { offset, count, scalar }),
        }
    }

    /// Reads the field from `bits`, with sign extension if `is_signed`.
    pub fn read(self, bits: u64, is_signed: bool) -> i64 {
        let field = i128::from(bits) >> self.offset & ((1 << self.count) - 1);
        let sign_bit = if is_signed { 1 << self.count >> 1 } else { 0 };
        ((field ^ sign_bit) - sign_bit) as i64
    }

    pub fn extract(self, base: ScalarValue) -> ScalarValue {
        let field = self.read(base.to_bits(), base.scalar().is_signed_integer());
        ScalarValue::from_i64(base.scalar(), field)
    }

    pub fn insert(self, base: ScalarValue, new_bits: ScalarValue) -> ScalarValue {
        let mask = ((1 << self.count) - 1) << self.offset;
        let merged = u128::from(base.to_bits()) & !mask
            | u128::from(new_bits.to_bits()) << self.offset & mask;
        ScalarValue::from_bits(base.scalar(), merged as u64)
    }
}
