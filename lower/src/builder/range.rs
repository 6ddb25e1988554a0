//! Integer range analysis: an upper bound for each value, which removes redundant checks.
//!
//! A bound applies to the bits read as unsigned, so a signed value that may be negative has none.
//! Bounds are 32-bit and saturate: `u32::MAX` says nothing about a 64-bit value.

use super::Builder;
use wgslc_ir::{BinaryOp, Builtin, ConstId, Op, Scalar, ScalarValue, TypeId, Value};

pub const UNBOUNDED: u32 = u32::MAX;

#[inline]
fn saturate_bits(bits: u64) -> u32 {
    u32::try_from(bits).unwrap_or(UNBOUNDED)
}

#[inline]
fn get_bit_width(ty: TypeId) -> u32 {
    ty.scalar().map_or(0, Scalar::bit_width)
}

/// Whether the sign bit of a `ty` is clear in every value up to `bound`.
#[inline]
fn excludes_sign_bit(bound: u32, ty: TypeId) -> bool {
    bound <= i16::MAX as u32 || bound <= i32::MAX as u32 && get_bit_width(ty) >= 32
}

impl Builder {
    /// The upper bound of every component of the integer `value`.
    #[inline(always)]
    pub fn get_upper_bound(&self, value: Value) -> u32 {
        match (value.as_inst(), value.as_const()) {
            (Some(id), _) => self.inst_info[id].upper_bound,
            (_, Some(id)) => id.as_small_u32().unwrap_or_else(|| self.get_bounds(id).1),
            _ => UNBOUNDED,
        }
    }

    fn get_lower_bound(&self, value: Value) -> u32 {
        value.as_const().map_or(0, |id| self.get_bounds(id).0)
    }

    /// The least and the greatest component of a constant.
    #[inline(never)]
    fn get_bounds(&self, id: ConstId) -> (u32, u32) {
        let constants = &self.module.constants;
        if let Some(bits) = constants.scalar_bits(id).map(saturate_bits) {
            return (bits, bits);
        }
        let bounds = constants
            .components(id)
            .map(ScalarValue::to_bits)
            .map(saturate_bits)
            .map(|bits| (bits, bits));
        bounds
            .reduce(|(min, max), (bits, _)| (min.min(bits), max.max(bits)))
            .unwrap_or((0, UNBOUNDED))
    }

    pub fn is_non_negative(&self, value: Value) -> bool {
        excludes_sign_bit(self.get_upper_bound(value), self.type_of(value))
    }

    /// Records a bound that holds at every use of `value` that is emitted later.
    pub fn assume_upper_bound(&mut self, value: Value, bound: u32) {
        if let Some(id) = value.as_inst() {
            self.inst_info[id].upper_bound = self.inst_info[id].upper_bound.min(bound);
        }
    }

    /// Whether `op` is signed arithmetic whose exact result may be outside the range of `ty`.
    #[inline]
    pub(super) fn may_overflow_signed(&self, op: BinaryOp, ty: TypeId, operands: &[Value]) -> bool {
        use BinaryOp::{Add, Multiply, ShiftLeft, Subtract};
        ty.scalar().is_some_and(Scalar::is_signed_integer)
            && matches!(op, Add | Subtract | Multiply | ShiftLeft)
            && !excludes_sign_bit(self.compute_upper_bound(Op::Binary(op), ty, operands), ty)
    }

    pub(super) fn compute_upper_bound(&self, op: Op, ty: TypeId, operands: &[Value]) -> u32 {
        let max = |index: usize| self.get_upper_bound(operands[index]);
        let min = |index: usize| self.get_lower_bound(operands[index]);
        // Signed operations agree with unsigned ones on non-negative operands.
        let is_unsigned = || {
            ty.scalar().is_some_and(Scalar::is_unsigned_integer)
                || operands.iter().all(|&operand| self.is_non_negative(operand))
        };
        let source_ty = || self.type_of(operands[0]);
        match op {
            Op::Binary(BinaryOp::Add) => max(0).saturating_add(max(1)),
            Op::Binary(BinaryOp::Multiply) => max(0).saturating_mul(max(1)),
            // These rules would read a saturated bound as exact.
            Op::Binary(
                BinaryOp::Subtract | BinaryOp::ShiftRight | BinaryOp::Divide | BinaryOp::Remainder,
            ) if get_bit_width(ty) > 32 && max(0) == UNBOUNDED => UNBOUNDED,
            Op::Binary(BinaryOp::Subtract) if min(0) >= max(1) => max(0),
            Op::Binary(BinaryOp::And) => max(0).min(max(1)),
            Op::Binary(BinaryOp::Or | BinaryOp::Xor) => {
                UNBOUNDED.checked_shr((max(0) | max(1)).leading_zeros()).unwrap_or(0)
            }
            Op::Binary(BinaryOp::ShiftLeft) if max(1) < 32 => max(0).saturating_mul(1 << max(1)),
            Op::Binary(BinaryOp::ShiftRight) if is_unsigned() => max(0) >> min(1).min(31),
            Op::Binary(BinaryOp::Divide) if is_unsigned() => max(0) / min(1).max(1),
            Op::Binary(BinaryOp::Remainder) => max(0).min(max(1).saturating_sub(1)),
            Op::Builtin(Builtin::Min) if is_unsigned() => max(0).min(max(1)),
            Op::Builtin(Builtin::Min | Builtin::Max | Builtin::Select) => max(0).max(max(1)),
            Op::Builtin(Builtin::Clamp) if self.is_non_negative(operands[1]) => max(2),
            Op::Convert => match source_ty().scalar() {
                Some(Scalar::U16) => max(0).min(u16::MAX.into()),
                Some(source) if source.is_unsigned_integer() => max(0),
                Some(source) if source.is_integer() && self.is_non_negative(operands[0]) => max(0),
                _ => UNBOUNDED,
            },
            Op::Bitcast if get_bit_width(source_ty()) != get_bit_width(ty) => UNBOUNDED,
            Op::Bitcast | Op::Extract(_) | Op::Swizzle(_) | Op::Construct
                if source_ty().scalar().is_some_and(Scalar::is_integer) =>
            {
                (0..operands.len()).map(max).max().unwrap_or(UNBOUNDED)
            }
            _ => UNBOUNDED,
        }
    }
}
