//! Validation of the constant operands of a runtime operation, such as the divisor in `x / 0`.

use super::bits::BitField;
use super::components::{count_scalars, get_component};
use super::operator::{check_right_operand, compare_scalars};
use super::subgroup_matrix::check_matrix_access;
use super::{EvalError, Result, ViewError};
use crate::buffer_size::compute_view_end;
use crate::{
    ArraySize, BinaryOp, Builtin, ConstId, Constants, MatrixOp, Op, Scalar, ScalarValue, Type,
    TypeId, Types,
};

// WGSL: Subgroups
const MAX_SUBGROUP_SIZE: i64 = 128;

/// Whether [`check_operands`] can fail for `op`.
#[inline]
pub fn has_operand_constraints(op: Op) -> bool {
    use Builtin::*;
    match op {
        Op::AccessDynamic | Op::ExtractDynamic => true,
        Op::SubgroupMatrix(MatrixOp::Load(_) | MatrixOp::Store(_)) => true,
        Op::Binary(op) => op.is_shift() || matches!(op, BinaryOp::Divide | BinaryOp::Remainder),
        Op::Builtin(builtin) => matches!(
            builtin,
            Clamp
                | Smoothstep
                | ExtractBits
                | InsertBits
                | Ldexp
                | SubgroupShuffle
                | SubgroupShuffleDown
                | SubgroupShuffleUp
                | SubgroupShuffleXor
                | BufferView
                | BufferArrayView
        ),
        _ => false,
    }
}

/// Checks `op`, given each operand's type and, if it is constant, its value. An override-sized
/// array or buffer is treated as having an unknown size.
pub fn check_operands(
    types: &Types,
    constants: &Constants,
    op: Op,
    result_type: TypeId,
    operands: &[(TypeId, Option<ConstId>)],
) -> Result<()> {
    use Builtin::*;
    let get_scalar = |constant| get_component(constants, constant, 0);
    let get_integer = |constant| get_scalar(constant).as_integer().unwrap_or(0);
    let check_pairs = |low, high, check: fn(ScalarValue, ScalarValue) -> Result<()>| {
        (0..count_scalars(result_type)).try_for_each(|index| {
            check(get_component(constants, low, index), get_component(constants, high, index))
        })
    };
    let scalar = result_type.scalar().unwrap_or(Scalar::Bool);
    match (op, operands) {
        (Op::AccessDynamic | Op::ExtractDynamic, &[(base_type, _), (_, Some(index))]) => {
            check_index(types, base_type.pointee(), get_integer(index))
        }
        (Op::Binary(op), &[_, (_, Some(right))]) => {
            constants.components(right).try_for_each(|right| check_right_operand(op, scalar, right))
        }
        (Op::Builtin(Clamp), &[_, (_, Some(low)), (_, Some(high))]) => {
            check_pairs(low, high, check_clamp_limits)
        }
        (Op::Builtin(Smoothstep), &[(_, Some(edge0)), (_, Some(edge1)), _]) => {
            check_pairs(edge0, edge1, check_smoothstep_edges)
        }
        (Op::Builtin(ExtractBits | InsertBits), &[.., (_, Some(offset)), (_, Some(count))]) => {
            BitField::new(scalar, get_scalar(offset), get_scalar(count)).map(drop)
        }
        (Op::Builtin(Ldexp), &[_, (_, Some(exponents))]) => constants
            .components(exponents)
            .try_for_each(|exponent| check_ldexp_exponent(scalar, exponent).map(drop)),
        // WGSL: Subgroup Built-in Functions
        (
            Op::Builtin(
                builtin @ (SubgroupShuffle | SubgroupShuffleDown | SubgroupShuffleUp
                | SubgroupShuffleXor),
            ),
            &[_, (_, Some(id))],
        ) if !(0..MAX_SUBGROUP_SIZE).contains(&get_integer(id)) => {
            Err(EvalError::SubgroupRange { builtin, value: get_integer(id) })
        }
        (
            Op::Builtin(BufferView | BufferArrayView),
            &[(pointer, _), (_, offset), ref rest @ ..],
        ) => {
            let offset = offset.map(get_integer);
            let size = rest.first().and_then(|&(_, size)| size).map(get_integer);
            check_buffer_view(types, pointer.pointee(), result_type.pointee(), offset, size)
                .map_err(EvalError::View)
        }
        (
            Op::SubgroupMatrix(MatrixOp::Load(majorness) | MatrixOp::Store(majorness)),
            &[(pointer, _), (_, offset), (_, stride), ref stored @ ..],
        ) => {
            let matrix_type = stored.first().map_or(result_type, |&(ty, _)| ty);
            let Some(matrix) = types.as_subgroup_matrix(matrix_type) else { return Ok(()) };
            let counts = [offset, stride].map(|count| Some(get_integer(count?) as u32));
            check_matrix_access(types, pointer.pointee(), matrix, majorness, counts)
                .map_err(EvalError::MatrixAccess)
        }
        _ => Ok(()),
    }
}

// WGSL: Composite Value Decomposition Expressions
pub(super) fn check_index(types: &Types, composite_type: TypeId, index: i64) -> Result<()> {
    let count = types.element_count(composite_type);
    if index < 0 || count.is_some_and(|count| index >= count.into()) {
        return Err(EvalError::Index { index, count });
    }
    Ok(())
}

pub(super) fn check_clamp_limits(low: ScalarValue, high: ScalarValue) -> Result<()> {
    if compare_scalars(low, high).is_gt() {
        return Err(EvalError::ClampBounds { low, high });
    }
    Ok(())
}

pub(super) fn check_smoothstep_edges(edge0: ScalarValue, edge1: ScalarValue) -> Result<()> {
    if compare_scalars(edge0, edge1).is_eq() {
        return Err(EvalError::EqualEdges(edge0));
    }
    Ok(())
}

/// Checks `exponent` for an `ldexp` on the type `scalar`, and returns it saturated to `i32`.
pub(super) fn check_ldexp_exponent(scalar: Scalar, exponent: ScalarValue) -> Result<i32> {
    let max_exponent = scalar.float_format().ok_or(EvalError::NotConstant)?.max_exponent;
    let exponent = exponent.as_integer().unwrap_or(0);
    if exponent > max_exponent.into() {
        return Err(EvalError::Exponent { exponent, max_exponent, scalar });
    }
    Ok(exponent.try_into().unwrap_or(i32::MIN))
}

// WGSL: Buffer View Built-in Functions
fn check_buffer_view(
    types: &Types,
    buffer_type: TypeId,
    view_type: TypeId,
    offset: Option<i64>,
    size: Option<i64>,
) -> std::result::Result<(), ViewError> {
    let end = compute_view_end(offset, size, types.min_size(view_type));
    let (offset, align) = (offset.unwrap_or(0), types.layout(view_type).align);
    let (array_offset, array_type) = match types.members(view_type).last() {
        Some(member) => (member.offset, member.ty),
        None => (0, view_type),
    };
    let stride = types.element_offset(array_type, 1);
    let min_size = i64::from(types.min_size(view_type));
    if offset < 0 {
        return Err(ViewError::NegativeOffset(offset));
    }
    if offset % i64::from(align) != 0 {
        return Err(ViewError::Misaligned { offset, align });
    }
    match size {
        Some(size) if size < min_size => return Err(ViewError::TooSmall { size, min_size }),
        Some(size) if (size - i64::from(array_offset)) % i64::from(stride.max(1)) != 0 => {
            return Err(ViewError::PartialElement { size, array_offset, stride });
        }
        _ => {}
    }
    match types.get(buffer_type) {
        Type::Buffer(ArraySize::Fixed(length)) if end > length.into() => {
            Err(ViewError::OutOfBounds { end, length })
        }
        // `bufferLength` returns a `u32`, so no buffer is larger. Chrome rejects this too.
        _ if end > u32::MAX.into() => Err(ViewError::EndOverflow { end }),
        _ => Ok(()),
    }
}
