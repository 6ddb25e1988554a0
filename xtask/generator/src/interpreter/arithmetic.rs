//! Component-wise evaluation of WGSL's pure operations in 128-bit integers. Integer results wrap to
//! their width afterwards, and floats are in fixed point.

use super::fixed_point::{ONE, decode_float, encode_float, multiply_exactly, round_with};
use super::{EvaluationError, Result};
use crate::ast::{BinaryOp, Builtin, Op, Scalar, Type, Value};

pub struct Operand<'a> {
    pub ty: &'a Type,
    pub value: Value,
}

impl Operand<'_> {
    /// A scalar operand has the same value at every `index`.
    pub fn get_component(&self, index: usize) -> i128 {
        let bits = self.value[index % self.value.len()];
        match self.ty.first_scalar() {
            Scalar::F32 => decode_float(bits).expect("loads and operations yield exact floats"),
            scalar => scalar.decode_integer(bits),
        }
    }
}

pub fn apply_operation(op: &Op, ty: &Type, operands: &[Operand]) -> Result<Value> {
    let indices = 0..ty.scalar_count();
    if let Op::Construct = op {
        let scalars: Value = operands.iter().flat_map(|operand| &operand.value).copied().collect();
        let get_scalar = |index| *scalars.get(index).or(scalars.first()).unwrap_or(&0);
        return Ok(indices.map(get_scalar).collect());
    }
    let scalar = ty.first_scalar();
    if let (Op::Bitcast, [operand]) = (op, operands)
        && operand.value.len() != ty.scalar_count()
    {
        return Ok(repack_integers(operand, ty));
    }
    let components = indices.map(|index| {
        let component = compute_component(op, scalar, operands, index)?;
        if scalar == Scalar::F32 {
            encode_float(component)
        } else {
            Ok(scalar.truncate_bits(component as u64))
        }
    });
    components.collect()
}

/// A bitcast between integer types of different widths. The first component has the low bits.
fn repack_integers(operand: &Operand, ty: &Type) -> Value {
    let source_size = operand.ty.first_scalar().size_in_bytes();
    let bytes =
        operand.value.iter().flat_map(|bits| bits.to_le_bytes().into_iter().take(source_size));
    let bytes: Vec<u8> = bytes.collect();
    let chunks = bytes.chunks(ty.first_scalar().size_in_bytes());
    chunks.map(|chunk| chunk.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte))).collect()
}

fn compute_component(op: &Op, result: Scalar, operands: &[Operand], index: usize) -> Result<i128> {
    let first = &operands[0];
    let (x, source) = (first.get_component(index), first.ty.first_scalar());
    Ok(match op {
        Op::Convert => match (source, result) {
            (_, Scalar::Bool) => (x != 0).into(),
            (Scalar::F32, Scalar::F32) => x,
            (Scalar::F32, _) if result.is_signed_integer() => x / ONE,
            (Scalar::F32, _) => x.max(0) / ONE,
            (_, Scalar::F32) => x * ONE,
            _ => x,
        },
        // WGSL does not specify the sign of a zero.
        Op::Bitcast if source == Scalar::F32 && x == 0 => Err(EvaluationError::Indeterminate)?,
        Op::Bitcast if result == Scalar::F32 => decode_float(first.value[index])?,
        Op::Bitcast => first.value[index].into(),
        Op::ToFixedPoint => x,
        Op::Negate => -x,
        Op::Not if result == Scalar::Bool => 1 - x,
        Op::Not => !x,
        Op::Binary(BinaryOp::Multiply) if result == Scalar::F32 => {
            compute_float_product(first, &operands[1], index)?
        }
        Op::Binary(op) => apply_binary(*op, source, x, operands[1].get_component(index)),
        Op::Builtin(builtin) => apply_builtin(*builtin, result, operands, index)?,
        _ => unreachable!("the interpreter evaluates the other operations"),
    })
}

/// Component `index` of a linear-algebra or component-wise product.
fn compute_float_product(left: &Operand, right: &Operand, index: usize) -> Result<i128> {
    let multiply_components = |left_index, right_index| {
        multiply_exactly(left.get_component(left_index), right.get_component(right_index))
    };
    match (left.ty, right.ty) {
        (&Type::Matrix { columns, rows }, Type::Vector(..) | Type::Matrix { .. }) => {
            let (column, row) = (index / rows, index % rows);
            (0..columns).map(|k| multiply_components(k * rows + row, column * columns + k)).sum()
        }
        (Type::Vector(..), &Type::Matrix { rows, .. }) => {
            (0..rows).map(|k| multiply_components(k, index * rows + k)).sum()
        }
        _ => multiply_components(index, index),
    }
}

/// `i32::MIN / -1` is 2^31 in 128 bits, which wraps to the dividend as WGSL requires.
pub fn apply_binary(op: BinaryOp, left_scalar: Scalar, x: i128, y: i128) -> i128 {
    let width = i128::from(left_scalar.bit_width());
    match op {
        BinaryOp::Add => x + y,
        BinaryOp::Subtract => x - y,
        BinaryOp::Multiply => x.wrapping_mul(y),
        BinaryOp::Divide => x.checked_div(y).unwrap_or(x),
        BinaryOp::Remainder => x.checked_rem(y).unwrap_or(0),
        BinaryOp::And | BinaryOp::LogicalAnd => x & y,
        BinaryOp::Or | BinaryOp::LogicalOr => x | y,
        BinaryOp::Xor => x ^ y,
        BinaryOp::ShiftLeft => x << (y % width),
        BinaryOp::ShiftRight => x >> (y % width),
        BinaryOp::Equal => (x == y).into(),
        BinaryOp::NotEqual => (x != y).into(),
        BinaryOp::Less => (x < y).into(),
        BinaryOp::LessEqual => (x <= y).into(),
        BinaryOp::Greater => (x > y).into(),
        BinaryOp::GreaterEqual => (x >= y).into(),
    }
}

fn apply_builtin(
    builtin: Builtin,
    result: Scalar,
    operands: &[Operand],
    index: usize,
) -> Result<i128> {
    use Builtin::*;
    let get_argument = |argument_index: usize| operands[argument_index].get_component(index);
    let (x, first) = (get_argument(0), &operands[0]);
    let (bits, is_float) = (result.truncate_bits(x as u64), result == Scalar::F32);
    let width = i128::from(result.bit_width());
    let unused_bits = u64::BITS - result.bit_width();
    let multiply_components = |left_index, right_index| {
        let (left, right) =
            (first.get_component(left_index), operands[1].get_component(right_index));
        if is_float { multiply_exactly(left, right) } else { Ok(left.wrapping_mul(right)) }
    };
    let extract_byte = |word: i128, byte_index: usize| {
        let byte = word >> (8 * byte_index);
        if result == Scalar::I32 { i128::from(byte as i8) } else { i128::from(byte as u8) }
    };
    let pack_bytes = |low, high| {
        (0..4).map(|k| (first.get_component(k).clamp(low, high) & 255) << (8 * k)).sum()
    };
    let get_bit_field = |argument_index: usize| {
        let offset = get_argument(argument_index).min(width);
        (offset, get_argument(argument_index + 1).min(width - offset))
    };
    Ok(match builtin {
        Abs => x.abs(),
        Sign => x.signum() * if is_float { ONE } else { 1 },
        All => first.value.iter().all(|&component| component != 0).into(),
        Any => first.value.iter().any(|&component| component != 0).into(),
        Min => x.min(get_argument(1)),
        Max => x.max(get_argument(1)),
        // WGSL allows the median of the three floats too, which differs if `low > high`.
        Clamp if is_float && get_argument(1) > get_argument(2) => {
            Err(EvaluationError::Indeterminate)?
        }
        Clamp => x.max(get_argument(1)).min(get_argument(2)),
        Select => get_argument(get_argument(2) as usize),
        CountLeadingZeros => (bits.leading_zeros() - unused_bits).into(),
        CountOneBits => bits.count_ones().into(),
        CountTrailingZeros => width.min(bits.trailing_zeros().into()),
        ReverseBits => (bits.reverse_bits() >> unused_bits).into(),
        FirstLeadingBit => (if x < 0 { !x } else { x }).checked_ilog2().map_or(-1, i128::from),
        FirstTrailingBit if x == 0 => -1,
        FirstTrailingBit => bits.trailing_zeros().into(),
        ExtractBits => {
            let (offset, count) = get_bit_field(1);
            let field = (x >> offset) & ((1 << count) - 1);
            let is_negative = result.is_signed_integer() && 2 * field >= 1 << count;
            if is_negative { field - (1 << count) } else { field }
        }
        InsertBits => {
            let (offset, count) = get_bit_field(2);
            let mask = ((1 << count) - 1) << offset;
            (x & !mask) | ((get_argument(1) << offset) & mask)
        }
        Dot => (0..first.value.len())
            .try_fold(0i128, |sum, k| Ok(sum.wrapping_add(multiply_components(k, k)?)))?,
        Dot4I8Packed | Dot4U8Packed => {
            (0..4).map(|k| extract_byte(x, k) * extract_byte(get_argument(1), k)).sum()
        }
        Unpack4xI8 | Unpack4xU8 => extract_byte(x, index),
        Pack4xI8 | Pack4xU8 => pack_bytes(i128::MIN, i128::MAX),
        Pack4xI8Clamp => pack_bytes(-128, 127),
        Pack4xU8Clamp => pack_bytes(0, 255),
        Transpose => {
            let (columns, rows) =
                (first.ty.element_count(), first.ty.element_type(0).element_count());
            first.get_component(index % columns * rows + index / columns)
        }
        Ceil => round_with(x, f64::ceil),
        Floor => round_with(x, f64::floor),
        Round => round_with(x, f64::round_ties_even),
        Trunc => round_with(x, f64::trunc),
        Fract => x.rem_euclid(ONE),
        Saturate => x.clamp(0, ONE),
        Step => i128::from(x <= get_argument(1)) * ONE,
        Fma => multiply_components(index, index)? + get_argument(2),
        Mix => {
            let weight = get_argument(2);
            multiply_exactly(x, ONE - weight)? + multiply_exactly(get_argument(1), weight)?
        }
        Cross => {
            let (next, previous) = ((index + 1) % 3, (index + 2) % 3);
            multiply_components(next, previous)? - multiply_components(previous, next)?
        }
        Ldexp => match get_argument(1) {
            exponent @ -4..=4 => multiply_exactly(x, (ONE >> 4) << (exponent + 4))?,
            _ => Err(EvaluationError::Indeterminate)?,
        },
    })
}
