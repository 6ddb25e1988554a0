//! Constant evaluation of operands, to reject the expressions that are shader-creation or
//! pipeline-creation errors.

use super::arithmetic::Operand;
use super::{EvaluationError, evaluate_constant};
use crate::ast::{BinaryOp, Builtin, Expression, Op};

/// Whether `expression` compiles, given that its operands do.
pub fn is_valid_expression(expression: &Expression) -> bool {
    if evaluate_constant(expression) == Err(EvaluationError::Indeterminate) {
        return false;
    }
    let Expression { ty, op, operands } = expression;
    let evaluate_operand = |index: usize| {
        let operand: &Expression = &operands[index];
        evaluate_constant(operand).ok().map(|value| Operand { ty: &operand.ty, value })
    };
    let has_invalid_operand = |index, is_error: &dyn Fn(i128) -> bool| {
        evaluate_operand(index)
            .is_some_and(|x| (0..x.value.len()).any(|k| is_error(x.get_component(k))))
    };
    let has_invalid_pair = |first_index, is_error: &dyn Fn(i128, i128) -> bool| {
        evaluate_operand(first_index).zip(evaluate_operand(first_index + 1)).is_some_and(
            |(x, y)| {
                (0..ty.scalar_count()).any(|k| is_error(x.get_component(k), y.get_component(k)))
            },
        )
    };
    let is_overflow = |x| !ty.first_scalar().contains_integer(x);
    let width = i128::from(ty.first_scalar().bit_width());
    !match op {
        Op::Index => {
            let valid_indices = 0..operands[0].ty.element_count() as i128;
            has_invalid_operand(1, &|index| !valid_indices.contains(&index))
        }
        Op::BufferView | Op::BufferArrayView => {
            let alignment = ty.alignment_in_bytes() as i128;
            has_invalid_operand(1, &|offset| offset % alignment != 0)
        }
        Op::Binary(BinaryOp::Divide | BinaryOp::Remainder) => {
            has_invalid_operand(1, &|y| y == 0) || has_invalid_pair(0, &|x, y| is_overflow(x / y))
        }
        Op::Binary(BinaryOp::ShiftLeft) => {
            has_invalid_operand(1, &|y| y >= width)
                || has_invalid_pair(0, &|x, y| is_overflow(x << y))
        }
        Op::Binary(BinaryOp::ShiftRight) => has_invalid_operand(1, &|y| y >= width),
        Op::Builtin(Builtin::Clamp) => has_invalid_pair(1, &|low, high| low > high),
        Op::Builtin(Builtin::ExtractBits | Builtin::InsertBits) => {
            has_invalid_pair(operands.len() - 2, &|offset, count| offset + count > width)
        }
        _ => false,
    }
}
