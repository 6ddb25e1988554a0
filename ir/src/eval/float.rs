//! Arithmetic in any floating-point type, emulated in `f64` with rounding after each operation.
//!
//! `f64` has more than twice the precision of `f32`, so double rounding of a sum, difference,
//! product, quotient or square root gives the correctly rounded result.

use super::{EvalError, Result};
use crate::{Builtin, Scalar, ScalarValue};
use half::f16;
use std::ops::{Add, Div, Mul, Neg, Sub};

/// Rounds `value` to the nearest `f16`, ties to even. Overflow gives an infinity.
// `f16::from_f64` is correct only for an exactly representable value: its F16C path rounds to `f32`
// first, and its software path truncates the low 32 bits.
pub fn round_to_f16(value: f64) -> f16 {
    let exponent = libm::frexp(value).1.max(f16::MIN_EXP);
    let ulp = libm::ldexp(1.0, exponent - f16::MANTISSA_DIGITS as i32);
    f16::from_f64(libm::rint(value / ulp) * ulp)
}

/// A value of the floating-point type `scalar`. An overflow or a domain error makes it NaN, which
/// propagates, so a formula is checked only once, by [`FloatValue::to_finite`].
#[derive(Clone, Copy)]
pub(super) struct FloatValue {
    pub value: f64,
    scalar: Scalar,
}

impl From<ScalarValue> for FloatValue {
    #[inline]
    fn from(value: ScalarValue) -> Self {
        Self { value: value.as_float().unwrap_or(f64::NAN), scalar: value.scalar() }
    }
}

impl FloatValue {
    /// Rounds `exact` to the type `scalar`.
    #[inline]
    pub fn new(scalar: Scalar, exact: f64) -> Self {
        let value = match scalar {
            Scalar::AbstractFloat | Scalar::F64 => exact,
            Scalar::F32 => f64::from(exact as f32),
            // WGSL: Floating Point Rounding and Overflow. A value just above the maximum may
            // round to it or overflow; browsers report overflow.
            Scalar::F16 if exact.abs() > f16::MAX.into() => f64::NAN,
            Scalar::F16 => round_to_f16(exact).into(),
            Scalar::Bool
            | Scalar::I32
            | Scalar::U32
            | Scalar::AbstractInt
            | Scalar::I64
            | Scalar::U64
            | Scalar::I16
            | Scalar::U16 => f64::NAN,
        };
        Self { value: if value.is_finite() { value } else { f64::NAN }, scalar }
    }

    /// Rounds `exact` to the type of `self`.
    #[inline]
    pub fn with_value(self, exact: f64) -> Self {
        Self::new(self.scalar, exact)
    }

    /// Applies `function` in `f64` and rounds the result.
    pub fn map(self, function: impl Fn(f64) -> f64) -> Self {
        self.with_value(function(self.value))
    }

    /// The value, or `None` if any operation that contributed to it failed.
    #[inline]
    pub fn to_finite(self) -> Option<ScalarValue> {
        (!self.value.is_nan()).then(|| ScalarValue::from_f64(self.scalar, self.value))
    }

    /// The value as the result of `builtin`, or an overflow error.
    pub fn check_overflow(self, builtin: Builtin) -> Result<ScalarValue> {
        self.to_finite().ok_or(EvalError::BuiltinOverflow { builtin, scalar: self.scalar })
    }
}

macro_rules! impl_arithmetic {
    ($($operator:ident $method:ident),*) => {$(
        impl $operator for FloatValue {
            type Output = Self;

            #[inline]
            fn $method(self, right: Self) -> Self {
                self.with_value(self.value.$method(right.value))
            }
        }
    )*};
}

impl_arithmetic!(Add add, Sub sub, Mul mul, Div div);

impl Neg for FloatValue {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        Self { value: -self.value, ..self }
    }
}
