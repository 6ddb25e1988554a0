//! Component-wise access to scalar, vector and matrix constants, flattened in column-major order.

use super::{EvalError, Result};
use crate::{ConstId, Constant, Constants, Scalar, ScalarValue, TypeId};

/// The number of scalars in a scalar, vector or matrix type, or 0 for any other type.
pub(super) fn count_scalars(ty: TypeId) -> u32 {
    match ty.columns_and_rows() {
        Some((columns, rows)) => columns * rows,
        None => ty.component_count().unwrap_or(0),
    }
}

/// The component of `constant` at the flattened `index`. A scalar is broadcast to every index.
#[inline]
pub(super) fn get_component(constants: &Constants, constant: ConstId, index: u32) -> ScalarValue {
    let ty = constants.type_of(constant);
    match (constants.get(constant), ty.columns_and_rows()) {
        (Constant::Scalar(value), _) => value,
        (Constant::Zero, _) => ScalarValue::from_bits(ty.scalar().unwrap_or(Scalar::Bool), 0),
        (Constant::Composite(components), None) => {
            get_component(constants, components[index as usize], 0)
        }
        (Constant::Composite(columns), Some((_, rows))) => {
            get_component(constants, columns[(index / rows) as usize], index % rows)
        }
    }
}

/// The component at `index` in the concatenation of `operands`.
pub(super) fn get_concatenated_component(
    constants: &Constants,
    operands: &[ConstId],
    mut index: u32,
) -> Result<ScalarValue> {
    for &operand in operands {
        match index.checked_sub(count_scalars(constants.type_of(operand))) {
            Some(remainder) => index = remainder,
            None => return Ok(get_component(constants, operand, index)),
        }
    }
    Err(EvalError::NotConstant)
}

/// Interns a constant of type `ty`, calling `compute_component` with each flattened index.
pub(super) fn build_constant(
    constants: &mut Constants,
    ty: TypeId,
    compute_component: impl Fn(&Constants, u32) -> Result<ScalarValue>,
) -> Result<ConstId> {
    build_element(constants, ty, 0, &compute_component)
}

fn build_element(
    constants: &mut Constants,
    ty: TypeId,
    first_index: u32,
    compute_component: &dyn Fn(&Constants, u32) -> Result<ScalarValue>,
) -> Result<ConstId> {
    let scalar = ty.scalar().ok_or(EvalError::NotConstant)?;
    if ty.is_scalar() {
        let value = compute_component(constants, first_index)?;
        return Ok(constants.intern_scalar(value));
    }
    let (element_count, rows) = ty.columns_and_rows().unwrap_or((count_scalars(ty), 1));
    let element_type = TypeId::vector(scalar, rows);
    let mut elements = [ConstId::FALSE; 4];
    for index in 0..element_count {
        elements[index as usize] =
            build_element(constants, element_type, first_index + index * rows, compute_component)?;
    }
    Ok(constants.intern_composite(ty, &elements[..element_count as usize]))
}

/// Applies `function` to the corresponding components of `operands`.
pub(super) fn map_components<const N: usize>(
    constants: &mut Constants,
    result_type: TypeId,
    operands: [ConstId; N],
    function: impl Fn([ScalarValue; N]) -> Result<ScalarValue>,
) -> Result<ConstId> {
    build_constant(constants, result_type, |constants, index| {
        function(operands.map(|operand| get_component(constants, operand, index)))
    })
}
