//! Constant evaluation of built-in function calls, dispatched by an exhaustive match.

use super::bits::{self, BitField};
use super::components::{build_constant, count_scalars, get_component, map_components};
use super::convert::convert_scalar;
use super::float::FloatValue;
use super::geometry::{self, Formula};
use super::operands::{check_clamp_limits, check_ldexp_exponent, check_smoothstep_edges};
use super::operator::{compare_scalars, compute_dot_product};
use super::packing::{self, ChannelFormat};
use super::{Domain, EvalError, Result};
use crate::{Builtin, ConstId, Constants, Scalar, ScalarValue, TypeId, Types};
use std::cmp::{max_by, min_by};

pub(super) fn evaluate_builtin(
    types: &Types,
    constants: &mut Constants,
    builtin: Builtin,
    result_type: TypeId,
    operands: &[ConstId],
) -> Result<ConstId> {
    use Builtin::*;
    let call = BuiltinCall { constants, builtin, result_type, operands };
    match builtin {
        // The IR represents it as `Op::Bitcast`.
        Bitcast => Err(EvalError::NotConstant),
        All => call.evaluate_all(),
        Any => call.evaluate_any(),
        Select => call.evaluate_select(),

        Acos => call.map_float_in(Domain::UnitInterval, libm::acos),
        Acosh => call.map_float_in(Domain::AtLeastOne, libm::acosh),
        Asin => call.map_float_in(Domain::UnitInterval, libm::asin),
        Asinh => call.map_float(libm::asinh),
        Atan => call.map_float(libm::atan),
        Atanh => call.map_float_in(Domain::OpenUnitInterval, libm::atanh),
        Ceil => call.map_float(libm::ceil),
        Cos => call.map_float(libm::cos),
        Cosh => call.map_float(libm::cosh),
        Degrees => call.map_float(f64::to_degrees),
        Exp => call.map_float(libm::exp),
        Exp2 => call.map_float(libm::exp2),
        Floor => call.map_float(libm::floor),
        Fract => call.map_float(|x| x - libm::floor(x)),
        InverseSqrt => call.map_float_in(Domain::Positive, |x| 1.0 / libm::sqrt(x)),
        Log => call.map_float_in(Domain::Positive, libm::log),
        Log2 => call.map_float_in(Domain::Positive, libm::log2),
        Radians => call.map_float(f64::to_radians),
        Round => call.map_float(libm::rint),
        Saturate => call.map_float(|x| x.clamp(0.0, 1.0)),
        Sin => call.map_float(libm::sin),
        Sinh => call.map_float(libm::sinh),
        Sqrt => call.map_float_in(Domain::NonNegative, libm::sqrt),
        Tan => call.map_float(libm::tan),
        Tanh => call.map_float(libm::tanh),
        Trunc => call.map_float(libm::trunc),
        Abs => call.map_numeric(i128::abs, f64::abs),
        Sign => call.map_numeric(i128::signum, |x| if x == 0.0 { 0.0 } else { x.signum() }),
        Max => call.map(|[left, right]| Ok(compute_max(left, right))),
        Min => call.map(|[left, right]| Ok(compute_min(left, right))),
        Clamp => call.map(compute_clamp),
        Atan2 => call.map_formula(|[y, x]| y.with_value(libm::atan2(y.value, x.value))),
        Pow => call.map(compute_pow),
        Fma => call.map_formula(|[a, b, c]| a * b + c),
        Step => call.map_formula(|[edge, x]| x.with_value((edge.value <= x.value).into())),
        Smoothstep => call.map(compute_smoothstep),
        Mix => call.map_formula(|[a, b, t]| a * (t.with_value(1.0) - t) + b * t),
        Frexp => call.split_float(types, compute_frexp),
        Modf => call.split_float(types, |x| libm::modf(x).into()),
        Ldexp => call.map(compute_ldexp),
        QuantizeToF16 => call.map(quantize_to_f16),

        Dot => call.evaluate_dot(),
        Transpose => call.evaluate_transpose(),
        Cross => call.evaluate_geometric(Formula::Cross),
        Length => call.evaluate_geometric(Formula::Length),
        Distance => call.evaluate_geometric(Formula::Distance),
        Normalize => call.evaluate_normalize(),
        FaceForward => call.evaluate_geometric(Formula::FaceForward),
        Reflect => call.evaluate_geometric(Formula::Reflect),
        Refract => call.evaluate_geometric(Formula::Refract),
        Determinant => call.evaluate_geometric(Formula::Determinant),

        CountLeadingZeros => call.map_bits(bits::count_leading_zeros),
        CountOneBits => call.map_bits(bits::count_one_bits),
        CountTrailingZeros => call.map_bits(bits::count_trailing_zeros),
        FirstLeadingBit => call.map_bits(bits::find_leading_bit),
        FirstTrailingBit => call.map_bits(bits::find_trailing_bit),
        ReverseBits => call.map_bits(bits::reverse_bits),
        ExtractBits => call.map(extract_bits),
        InsertBits => call.map(insert_bits),

        Pack4x8snorm | Pack2x16snorm => call.evaluate_pack(ChannelFormat::Snorm),
        Pack4x8unorm | Pack2x16unorm => call.evaluate_pack(ChannelFormat::Unorm),
        Pack2x16float => call.evaluate_pack(ChannelFormat::Float16),
        Pack4xI8 | Pack4xU8 => call.evaluate_pack(ChannelFormat::WrappingInteger),
        Pack4xI8Clamp | Pack4xU8Clamp => call.evaluate_pack(ChannelFormat::SaturatingInteger),
        Unpack4x8snorm | Unpack2x16snorm => call.evaluate_unpack(ChannelFormat::Snorm),
        Unpack4x8unorm | Unpack2x16unorm => call.evaluate_unpack(ChannelFormat::Unorm),
        Unpack2x16float => call.evaluate_unpack(ChannelFormat::Float16),
        Unpack4xI8 | Unpack4xU8 => call.evaluate_unpack(ChannelFormat::WrappingInteger),
        Dot4I8Packed => call.map(|[a, b]| Ok(packing::compute_packed_dot(Scalar::I32, a, b))),
        Dot4U8Packed => call.map(|[a, b]| Ok(packing::compute_packed_dot(Scalar::U32, a, b))),

        crate::builtin::runtime_builtins!() => Err(EvalError::NotConstant),
    }
}

/// A call whose arguments are all constants.
struct BuiltinCall<'a> {
    constants: &'a mut Constants,
    builtin: Builtin,
    result_type: TypeId,
    operands: &'a [ConstId],
}

impl BuiltinCall<'_> {
    fn get_operands<const N: usize>(&self) -> Result<[ConstId; N]> {
        self.operands.try_into().map_err(|_| EvalError::NotConstant)
    }

    /// Applies `function` component-wise.
    fn map<const N: usize>(
        self,
        function: impl Fn([ScalarValue; N]) -> Result<ScalarValue>,
    ) -> Result<ConstId> {
        let operands = self.get_operands()?;
        map_components(self.constants, self.result_type, operands, function)
    }

    fn map_float(self, function: fn(f64) -> f64) -> Result<ConstId> {
        let builtin = self.builtin;
        self.map(|[value]| apply_float_function(builtin, value, function))
    }

    // WGSL: Domains of Floating Point Expressions and Built-in Functions
    fn map_float_in(self, domain: Domain, function: fn(f64) -> f64) -> Result<ConstId> {
        let builtin = self.builtin;
        self.map(|[value]| {
            if !domain.contains(FloatValue::from(value).value) {
                return Err(EvalError::Domain { builtin, value, domain });
            }
            apply_float_function(builtin, value, function)
        })
    }

    fn map_numeric(
        self,
        integer_function: fn(i128) -> i128,
        float_function: fn(f64) -> f64,
    ) -> Result<ConstId> {
        let builtin = self.builtin;
        self.map(|[value]| match value.as_i128() {
            Some(integer) => {
                Ok(ScalarValue::from_bits(value.scalar(), integer_function(integer) as u64))
            }
            None => apply_float_function(builtin, value, float_function),
        })
    }

    fn map_formula<const N: usize>(
        self,
        formula: fn([FloatValue; N]) -> FloatValue,
    ) -> Result<ConstId> {
        let builtin = self.builtin;
        self.map(|values| formula(values.map(FloatValue::from)).check_overflow(builtin))
    }

    fn map_bits(self, function: fn(ScalarValue) -> u64) -> Result<ConstId> {
        self.map(|[value]| Ok(ScalarValue::from_bits(value.scalar(), function(value))))
    }

    fn evaluate_all(self) -> Result<ConstId> {
        let [operand] = self.get_operands()?;
        let is_true = |value| value == ScalarValue::Bool(true);
        let result = self.constants.components(operand).all(is_true);
        Ok(self.constants.intern_scalar(ScalarValue::Bool(result)))
    }

    fn evaluate_any(self) -> Result<ConstId> {
        let [operand] = self.get_operands()?;
        let result = !self.constants.is_zero(operand);
        Ok(self.constants.intern_scalar(ScalarValue::Bool(result)))
    }

    fn evaluate_select(self) -> Result<ConstId> {
        match self.get_operands()? {
            [if_false, _, ConstId::FALSE] => Ok(if_false),
            [_, if_true, ConstId::TRUE] => Ok(if_true),
            _ => self.map(|[if_false, if_true, condition]| {
                Ok(if condition == ScalarValue::Bool(true) { if_true } else { if_false })
            }),
        }
    }

    fn evaluate_dot(self) -> Result<ConstId> {
        let [left, right] = self.get_operands()?;
        build_constant(self.constants, self.result_type, |constants, _| {
            compute_dot_product(count_scalars(constants.type_of(left)), |index| {
                (get_component(constants, left, index), get_component(constants, right, index))
            })
        })
    }

    fn evaluate_transpose(self) -> Result<ConstId> {
        let [matrix] = self.get_operands()?;
        let (columns, rows) = self.result_type.columns_and_rows().ok_or(EvalError::NotConstant)?;
        build_constant(self.constants, self.result_type, |constants, index| {
            Ok(get_component(constants, matrix, index % rows * columns + index / rows))
        })
    }

    fn evaluate_normalize(self) -> Result<ConstId> {
        let [vector] = self.get_operands()?;
        // Negative zero counts, so `Constants::is_zero` does not suffice.
        if self.constants.components(vector).all(|value| value.as_float() == Some(0.0)) {
            let scalar = self.result_type.scalar().ok_or(EvalError::NotConstant)?;
            return Err(EvalError::NormalizeZero(scalar));
        }
        self.evaluate_geometric(Formula::Normalize)
    }

    fn evaluate_geometric(self, formula: Formula) -> Result<ConstId> {
        build_constant(self.constants, self.result_type, |constants, index| {
            geometry::compute_component(constants, formula, self.operands, index)
                .check_overflow(self.builtin)
        })
    }

    fn evaluate_pack(self, format: ChannelFormat) -> Result<ConstId> {
        let [vector] = self.get_operands()?;
        packing::pack_vector(self.constants, format, vector)
    }

    fn evaluate_unpack(self, format: ChannelFormat) -> Result<ConstId> {
        let [packed] = self.get_operands()?;
        packing::unpack_vector(self.constants, format, self.result_type, packed)
    }

    /// Builds the result structure of `frexp` or `modf`, whose two members `function` computes.
    fn split_float(self, types: &Types, function: fn(f64) -> [f64; 2]) -> Result<ConstId> {
        let [operand] = self.get_operands()?;
        let mut members = [operand; 2];
        for (index, member) in members.iter_mut().enumerate() {
            let member_type = types.element_type(self.result_type, index as u32);
            let scalar = member_type.scalar().ok_or(EvalError::NotConstant)?;
            *member = map_components(self.constants, member_type, [operand], |[value]| {
                let exact = function(FloatValue::from(value).value)[index];
                convert_scalar(ScalarValue::AbstractFloat(exact), scalar)
            })?;
        }
        Ok(self.constants.intern_composite(self.result_type, &members))
    }
}

fn apply_float_function(
    builtin: Builtin,
    value: ScalarValue,
    function: fn(f64) -> f64,
) -> Result<ScalarValue> {
    let result = FloatValue::from(value).map(function);
    result.to_finite().ok_or(EvalError::ResultOverflow { builtin, value })
}

/// Returns `left` if the operands compare equal.
fn compute_min(left: ScalarValue, right: ScalarValue) -> ScalarValue {
    min_by(left, right, |&a, &b| compare_scalars(a, b))
}

/// Returns `left` if the operands compare equal.
fn compute_max(left: ScalarValue, right: ScalarValue) -> ScalarValue {
    max_by(right, left, |&a, &b| compare_scalars(a, b))
}

fn compute_clamp([value, low, high]: [ScalarValue; 3]) -> Result<ScalarValue> {
    check_clamp_limits(low, high)?;
    Ok(compute_min(compute_max(value, low), high))
}

fn compute_pow([base, exponent]: [ScalarValue; 2]) -> Result<ScalarValue> {
    let (x, y) = (FloatValue::from(base), FloatValue::from(exponent).value);
    // `pow(x, y)` has the domain of `exp2(y * log2(x))`.
    if x.value < 0.0 || x.value == 0.0 && y <= 0.0 {
        return Err(EvalError::Power { base, exponent });
    }
    x.map(|x| libm::pow(x, y)).check_overflow(Builtin::Pow)
}

fn compute_smoothstep(values: [ScalarValue; 3]) -> Result<ScalarValue> {
    check_smoothstep_edges(values[0], values[1])?;
    let [edge0, edge1, x] = values.map(FloatValue::from);
    let t = ((x - edge0) / (edge1 - edge0)).map(|t| t.clamp(0.0, 1.0));
    (t * t * (t.with_value(3.0) - t.with_value(2.0) * t)).check_overflow(Builtin::Smoothstep)
}

fn compute_frexp(value: f64) -> [f64; 2] {
    let (fraction, exponent) = libm::frexp(value);
    [fraction, exponent.into()]
}

fn compute_ldexp([value, exponent]: [ScalarValue; 2]) -> Result<ScalarValue> {
    let exponent = check_ldexp_exponent(value.scalar(), exponent)?;
    FloatValue::from(value).map(|x| libm::ldexp(x, exponent)).check_overflow(Builtin::Ldexp)
}

fn quantize_to_f16([value]: [ScalarValue; 1]) -> Result<ScalarValue> {
    convert_scalar(convert_scalar(value, Scalar::F16)?, value.scalar())
}

fn extract_bits([base, offset, count]: [ScalarValue; 3]) -> Result<ScalarValue> {
    Ok(BitField::new(base.scalar(), offset, count)?.extract(base))
}

fn insert_bits([base, new_bits, offset, count]: [ScalarValue; 4]) -> Result<ScalarValue> {
    Ok(BitField::new(base.scalar(), offset, count)?.insert(base, new_bits))
}
