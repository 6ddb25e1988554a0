//! Scalar values, as a tagged union with a variant for each [`Scalar`].

use crate::Scalar;
use crate::eval::round_to_f16;
use half::f16;

/// A value of a scalar type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ScalarValue {
    Bool(bool),
    I32(i32),
    U32(u32),
    AbstractInt(i64),
    AbstractFloat(f64),
    F32(f32),
    F16(f16),
    F64(f64),
    I64(i64),
    U64(u64),
    I16(i16),
    U16(u16),
}

impl ScalarValue {
    /// The value of type `scalar` whose bit pattern is the low bits of `bits`.
    #[inline]
    pub const fn from_bits(scalar: Scalar, bits: u64) -> Self {
        match scalar {
            Scalar::Bool => Self::Bool(bits != 0),
            Scalar::I32 => Self::I32(bits as i32),
            Scalar::U32 => Self::U32(bits as u32),
            Scalar::AbstractInt => Self::AbstractInt(bits as i64),
            Scalar::AbstractFloat => Self::AbstractFloat(f64::from_bits(bits)),
            Scalar::F32 => Self::F32(f32::from_bits(bits as u32)),
            Scalar::F16 => Self::F16(f16::from_bits(bits as u16)),
            Scalar::F64 => Self::F64(f64::from_bits(bits)),
            Scalar::I64 => Self::I64(bits as i64),
            Scalar::U64 => Self::U64(bits),
            Scalar::I16 => Self::I16(bits as i16),
            Scalar::U16 => Self::U16(bits as u16),
        }
    }

    /// Converts `value` to `scalar` as an `as` cast does: a float rounds to nearest and may
    /// overflow to infinity, and an integer truncates and saturates.
    #[inline]
    pub fn from_f64(scalar: Scalar, value: f64) -> Self {
        match scalar {
            Scalar::Bool => Self::Bool(value != 0.0),
            Scalar::I32 => Self::I32(value as i32),
            Scalar::U32 => Self::U32(value as u32),
            Scalar::AbstractInt => Self::AbstractInt(value as i64),
            Scalar::AbstractFloat => Self::AbstractFloat(value),
            Scalar::F32 => Self::F32(value as f32),
            Scalar::F16 => Self::F16(round_to_f16(value)),
            Scalar::F64 => Self::F64(value),
            Scalar::I64 => Self::I64(value as i64),
            Scalar::U64 => Self::U64(value as u64),
            Scalar::I16 => Self::I16(value as i16),
            Scalar::U16 => Self::U16(value as u16),
        }
    }

    /// Converts `value` to `scalar`: an integer wraps, and a float is rounded through `f64`.
    #[inline]
    pub fn from_i64(scalar: Scalar, value: i64) -> Self {
        if scalar.is_float() {
            Self::from_f64(scalar, value as f64)
        } else {
            Self::from_bits(scalar, value as u64)
        }
    }

    /// The type of the value.
    #[inline]
    pub const fn scalar(self) -> Scalar {
        match self {
            Self::Bool(_) => Scalar::Bool,
            Self::I32(_) => Scalar::I32,
            Self::U32(_) => Scalar::U32,
            Self::AbstractInt(_) => Scalar::AbstractInt,
            Self::AbstractFloat(_) => Scalar::AbstractFloat,
            Self::F32(_) => Scalar::F32,
            Self::F16(_) => Scalar::F16,
            Self::F64(_) => Scalar::F64,
            Self::I64(_) => Scalar::I64,
            Self::U64(_) => Scalar::U64,
            Self::I16(_) => Scalar::I16,
            Self::U16(_) => Scalar::U16,
        }
    }

    /// The bit pattern, zero-extended.
    #[inline]
    pub const fn to_bits(self) -> u64 {
        match self {
            Self::Bool(value) => value as u64,
            Self::I32(value) => value as u32 as u64,
            Self::U32(value) => value as u64,
            Self::AbstractInt(value) | Self::I64(value) => value as u64,
            Self::AbstractFloat(value) | Self::F64(value) => value.to_bits(),
            Self::F32(value) => value.to_bits() as u64,
            Self::F16(value) => value.to_bits() as u64,
            Self::U64(value) => value,
            Self::I16(value) => value as u16 as u64,
            Self::U16(value) => value as u64,
        }
    }

    /// The value of an integer of any type. A `u64` saturates, which suits an index or a count.
    #[inline]
    pub const fn as_integer(self) -> Option<i64> {
        match self {
            Self::I32(value) => Some(value as i64),
            Self::U32(value) => Some(value as i64),
            Self::AbstractInt(value) | Self::I64(value) => Some(value),
            Self::U64(value) => Some(if value > i64::MAX as u64 { i64::MAX } else { value as i64 }),
            Self::I16(value) => Some(value as i64),
            Self::U16(value) => Some(value as i64),
            Self::Bool(_) | Self::AbstractFloat(_) | Self::F32(_) | Self::F16(_) | Self::F64(_) => {
                None
            }
        }
    }

    /// The exact value of an integer of any type.
    #[inline]
    pub fn as_i128(self) -> Option<i128> {
        match self {
            Self::U64(value) => Some(value.into()),
            _ => self.as_integer().map(i128::from),
        }
    }

    /// The exact value of a float of any type.
    #[inline]
    pub fn as_float(self) -> Option<f64> {
        match self {
            Self::AbstractFloat(value) | Self::F64(value) => Some(value),
            Self::F32(value) => Some(value.into()),
            Self::F16(value) => Some(value.into()),
            Self::Bool(_)
            | Self::I32(_)
            | Self::U32(_)
            | Self::AbstractInt(_)
            | Self::I64(_)
            | Self::U64(_)
            | Self::I16(_)
            | Self::U16(_) => None,
        }
    }
}
