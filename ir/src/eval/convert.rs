//! Materialization of abstract constants, and the explicit conversions of value constructors.

use super::components::map_components;
use super::{EvalError, Result};
use crate::{ConstId, Constant, Constants, Scalar, ScalarKind, ScalarValue, TypeId, Types};

/// Converts `constant` to `target`, to which its type [converts](Types::converts_to) automatically.
#[inline]
pub fn materialize(
    types: &Types,
    constants: &mut Constants,
    constant: ConstId,
    target: TypeId,
) -> Result<ConstId> {
    if constants.type_of(constant) == target {
        return Ok(constant);
    }
    materialize_abstract(types, constants, constant, target)
}

fn materialize_abstract(
    types: &Types,
    constants: &mut Constants,
    constant: ConstId,
    target: TypeId,
) -> Result<ConstId> {
    if constants.is_zero(constant) {
        return Ok(constants.intern_zero(target));
    }
    if let Some(scalar) = target.scalar() {
        return map_components(constants, target, [constant], |[value]| {
            materialize_scalar(value, scalar)
        });
    }
    if let Some(&cached) = constants.materialization_cache.get_or_create().get(&(constant, target))
    {
        return cached;
    }
    let Constant::Composite(elements) = constants.get(constant) else {
        return Err(EvalError::NotConstant);
    };
    let mut elements = elements.to_vec();
    let status = (0..).zip(&mut elements).try_for_each(|(index, element)| {
        materialize(types, constants, *element, types.element_type(target, index))
            .map(|converted| *element = converted)
    });
    let result = status.map(|()| constants.intern_composite(target, &elements));
    constants.materialization_cache.get_or_create().insert((constant, target), result);
    result
}

/// Converts `value` to `target`, to which its type [converts](Scalar::converts_to) automatically.
#[inline(always)]
pub fn materialize_scalar(value: ScalarValue, target: Scalar) -> Result<ScalarValue> {
    let converted = match (value, target.integer_range()) {
        (ScalarValue::AbstractInt(integer), Some(range)) => {
            range.contains(&integer.into()).then(|| ScalarValue::from_bits(target, integer as u64))
        }
        (ScalarValue::AbstractInt(integer), None) => convert_to_float(integer as f64, target),
        (ScalarValue::AbstractFloat(float), _) => convert_to_float(float, target),
        _ => (value.scalar() == target).then_some(value),
    };
    converted.ok_or(EvalError::OutOfRange { value, to: target })
}

/// Applies the value constructor of `target` to `value`.
// WGSL: Value Constructor Built-in Functions
pub(super) fn convert_scalar(value: ScalarValue, target: Scalar) -> Result<ScalarValue> {
    let source = value.scalar();
    if source.converts_to(target) {
        return materialize_scalar(value, target);
    }
    let integer = value.as_i128().unwrap_or(value.to_bits().into());
    let float = value.as_float().unwrap_or(integer as f64);
    match target.kind() {
        ScalarKind::Bool => Ok(ScalarValue::Bool(float != 0.0)),
        // Rounding a 64-bit integer to `f64` first could round it twice.
        ScalarKind::Float if target == Scalar::F32 && source.is_integer() => {
            Ok(ScalarValue::F32(integer as f32))
        }
        ScalarKind::Float => {
            convert_to_float(float, target).ok_or(EvalError::OutOfRange { value, to: target })
        }
        ScalarKind::Signed | ScalarKind::Unsigned => {
            Ok(match source.float_format().zip(target.integer_range()) {
                Some(_) if float.is_nan() => {
                    return Err(EvalError::OutOfRange { value, to: target });
                }
                Some((format, range)) => {
                    let max = round_down_to_precision(*range.end(), format.mantissa_digits);
                    ScalarValue::from_f64(
                        target,
                        float.clamp(-format.max_finite, max.min(format.max_finite)),
                    )
                }
                None => ScalarValue::from_bits(target, integer as u64),
            })
        }
    }
}

/// Returns `None` above the maximum finite value of `target`, even where rounding would reach it.
#[inline(always)]
fn convert_to_float(value: f64, target: Scalar) -> Option<ScalarValue> {
    (value.abs() <= target.float_format()?.max_finite).then(|| ScalarValue::from_f64(target, value))
}

/// The largest float with `mantissa_digits` of precision that is at most the positive `value`.
// WGSL: Floating Point Conversion. A float saturates to an integer that both types represent.
fn round_down_to_precision(value: i128, mantissa_digits: u32) -> f64 {
    let excess_bits = (value.ilog2() + 1).saturating_sub(mantissa_digits);
    (value >> excess_bits << excess_bits) as f64
}
