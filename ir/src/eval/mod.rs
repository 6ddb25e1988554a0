//! The constant evaluator, for const-expressions, override-expressions and constant folding.
//!
//! An operation that would produce an infinity or a NaN is an error. Only
//! [`reinterpret_constant`] creates such a constant.

mod bits;
mod builtin;
mod components;
mod convert;
mod error;
mod float;
mod geometry;
mod operands;
mod operator;
mod packing;
mod subgroup_matrix;

pub use bits::reinterpret_constant;
pub use convert::{materialize, materialize_scalar};
pub use error::{
    Domain, EvalError, LiteralDisplay, MatrixAccessError, ViewError, describe_float_limit,
};
pub use float::round_to_f16;
pub use operands::{check_operands, has_operand_constraints};
pub use operator::{evaluate_binary, evaluate_unary};

use crate::{ConstId, Constants, Op, Swizzle, TypeId, Types};
use components::{
    build_constant, count_scalars, get_component, get_concatenated_component, map_components,
};
use convert::convert_scalar;

type Result<T> = std::result::Result<T, EvalError>;

/// Applies `op` to `operands`, which already have the parameter types of the resolved overload.
pub fn evaluate(
    types: &Types,
    constants: &mut Constants,
    op: Op,
    result_type: TypeId,
    operands: &[ConstId],
) -> Result<ConstId> {
    match (op, operands) {
        (Op::Construct, _) => evaluate_construct(constants, result_type, operands),
        (Op::Splat, &[scalar]) => Ok(constants.intern_splat(scalar, count_scalars(result_type))),
        (Op::Extract(index), &[composite]) => {
            evaluate_extract(types, constants, composite, index.into())
        }
        (Op::ExtractDynamic, &[composite, index]) => {
            let index = get_component(constants, index, 0).as_integer();
            evaluate_extract(types, constants, composite, index.ok_or(EvalError::NotConstant)?)
        }
        (Op::Swizzle(Swizzle(sources)), _) => {
            build_constant(constants, result_type, |constants, index| {
                get_concatenated_component(constants, operands, sources[index as usize].into())
            })
        }
        (Op::Convert, &[operand]) => {
            let target = result_type.scalar().ok_or(EvalError::NotConstant)?;
            map_components(constants, result_type, [operand], |[value]| {
                convert_scalar(value, target)
            })
        }
        (Op::Bitcast, &[operand]) => bits::evaluate_bitcast(constants, result_type, operand),
        (Op::Unary(op), &[operand]) => {
            map_components(constants, result_type, [operand], |[value]| evaluate_unary(op, value))
        }
        (Op::Binary(op), &[left, right]) => {
            operator::evaluate_composite_binary(constants, op, result_type, left, right)
        }
        (Op::Builtin(builtin), _) => {
            builtin::evaluate_builtin(types, constants, builtin, result_type, operands)
        }
        _ => Err(EvalError::NotConstant),
    }
}

fn evaluate_construct(
    constants: &mut Constants,
    result_type: TypeId,
    operands: &[ConstId],
) -> Result<ConstId> {
    let column_count = result_type.columns_and_rows().map(|(columns, _)| columns);
    let element_count = result_type.component_count().or(column_count);
    match *operands {
        [] => Ok(constants.intern_zero(result_type)),
        [operand] if constants.type_of(operand) == result_type => Ok(operand),
        // A vector from smaller vectors, or a matrix from scalars.
        _ if element_count.is_some_and(|count| count as usize != operands.len()) => {
            build_constant(constants, result_type, |constants, index| {
                get_concatenated_component(constants, operands, index)
            })
        }
        _ => Ok(constants.intern_composite(result_type, operands)),
    }
}

fn evaluate_extract(
    types: &Types,
    constants: &mut Constants,
    composite: ConstId,
    index: i64,
) -> Result<ConstId> {
    operands::check_index(types, constants.type_of(composite), index)?;
    Ok(constants.extract_element(types, composite, index as u32))
}
