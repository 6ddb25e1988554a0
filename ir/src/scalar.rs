//! The table of scalar types, and the properties that derive from a type's kind and bit width.

use crate::Dialect;
use half::f16;
use std::ops::RangeInclusive;

/// How the bits of a scalar are interpreted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ScalarKind {
    Bool,
    /// A two's complement integer.
    Signed,
    Unsigned,
    /// An IEEE 754 binary floating-point number.
    Float,
}

#[derive(Clone, Copy)]
struct ScalarInfo {
    kind: ScalarKind,
    bit_width: u32,
    is_abstract: bool,
}

macro_rules! scalars {
    ($($variant:ident = $name:literal, $kind:ident, $bit_width:literal, $is_abstract:literal;)*) => {
        crate::named_enum! {
            /// A scalar type. Only constants have the abstract types.
            pub enum Scalar { $($variant = $name,)* }
        }

        impl Scalar {
            #[inline]
            const fn info(self) -> ScalarInfo {
                // A `match` would compile to an indirect jump.
                const INFOS: &[ScalarInfo] = &[$(ScalarInfo {
                    kind: ScalarKind::$kind,
                    bit_width: $bit_width,
                    is_abstract: $is_abstract,
                },)*];
                INFOS[self as usize]
            }
        }
    };
}

// Overload resolution converts an abstract value to the earliest feasible row.
// WGSL: Conversion Rank
scalars! {
    // variant = spelling, kind, bit width, is abstract
    Bool = "bool", Bool, 32, false;
    I32 = "i32", Signed, 32, false;
    U32 = "u32", Unsigned, 32, false;
    AbstractInt = "abstract-int", Signed, 64, true;
    AbstractFloat = "abstract-float", Float, 64, true;
    F32 = "f32", Float, 32, false;
    F16 = "f16", Float, 16, false;
    // The `wgpu` dialect.
    F64 = "f64", Float, 64, false;
    I64 = "i64", Signed, 64, false;
    U64 = "u64", Unsigned, 64, false;
    I16 = "i16", Signed, 16, false;
    U16 = "u16", Unsigned, 16, false;
}

// Evaluates each derived property of each row, so that an unsupported row fails to build.
const _: () = {
    let mut remaining = Scalar::ALL;
    while let [scalar, rest @ ..] = remaining {
        assert!(scalar.bit_width() <= u64::BITS, "`ScalarValue::to_bits` returns a `u64`");
        let _ = (scalar.to_signed(), scalar.to_unsigned());
        let _ = (scalar.integer_range(), scalar.float_format());
        remaining = rest;
    }
};

/// The parameters of an IEEE 754 binary format.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FloatFormat {
    /// The precision in bits, including the implicit leading bit.
    pub mantissa_digits: u32,
    /// Every finite value is less than 2 to this power.
    pub max_exponent: i32,
    pub max_finite: f64,
}

impl Scalar {
    /// The concrete type of `kind` and `bit_width`, if there is one.
    #[inline]
    pub const fn from_kind(kind: ScalarKind, bit_width: u32) -> Option<Self> {
        let mut remaining = Self::ALL;
        while let [scalar, rest @ ..] = remaining {
            let info = scalar.info();
            if info.kind as u8 == kind as u8 && info.bit_width == bit_width && !info.is_abstract {
                return Some(*scalar);
            }
            remaining = rest;
        }
        None
    }

    /// The dialect that defines the type.
    #[inline]
    pub const fn dialect(self) -> Dialect {
        Dialect::from_row(self as usize, Self::F64 as usize)
    }

    /// How the bits of a value are interpreted.
    #[inline]
    pub const fn kind(self) -> ScalarKind {
        self.info().kind
    }

    /// The number of bits in a value. A `bool` has the width of its memory layout.
    #[inline]
    pub const fn bit_width(self) -> u32 {
        self.info().bit_width
    }

    /// The size in memory, in bytes. An abstract type has the size of its concretization.
    // WGSL: Alignment and Size
    #[inline]
    pub const fn size(self) -> u32 {
        self.concretize().bit_width() / 8
    }

    /// Whether the type is `abstract-int` or `abstract-float`.
    #[inline]
    pub const fn is_abstract(self) -> bool {
        self.info().is_abstract
    }

    /// Whether the type is a floating-point type, abstract or concrete.
    #[inline]
    pub const fn is_float(self) -> bool {
        matches!(self.kind(), ScalarKind::Float)
    }

    /// Whether the type is an integer type, abstract or concrete.
    #[inline]
    pub const fn is_integer(self) -> bool {
        self.is_signed_integer() || self.is_unsigned_integer()
    }

    /// Whether the type is a signed integer type, which `abstract-int` is.
    #[inline]
    pub const fn is_signed_integer(self) -> bool {
        matches!(self.kind(), ScalarKind::Signed)
    }

    /// Whether the type is an unsigned integer type.
    #[inline]
    pub const fn is_unsigned_integer(self) -> bool {
        matches!(self.kind(), ScalarKind::Unsigned)
    }

    /// The signed counterpart of a concrete integer type. Any other type is returned unchanged.
    #[inline]
    pub const fn to_signed(self) -> Self {
        self.with_signedness(ScalarKind::Signed)
    }

    /// The unsigned counterpart of a concrete integer type. Any other type is returned unchanged.
    #[inline]
    pub const fn to_unsigned(self) -> Self {
        self.with_signedness(ScalarKind::Unsigned)
    }

    #[inline]
    const fn with_signedness(self, kind: ScalarKind) -> Self {
        if !self.is_integer() || self.is_abstract() {
            return self;
        }
        Self::from_kind(kind, self.bit_width())
            .expect("each integer width needs a signed and an unsigned row")
    }

    /// The values of an integer type.
    #[inline]
    pub const fn integer_range(self) -> Option<RangeInclusive<i128>> {
        let unused_bits = i64::BITS - self.bit_width();
        match self.kind() {
            ScalarKind::Signed => {
                Some((i64::MIN >> unused_bits) as i128..=(i64::MAX >> unused_bits) as i128)
            }
            ScalarKind::Unsigned => Some(0..=(u64::MAX >> unused_bits) as i128),
            ScalarKind::Bool | ScalarKind::Float => None,
        }
    }

    /// The format of a floating-point type.
    #[inline]
    pub const fn float_format(self) -> Option<FloatFormat> {
        if !self.is_float() {
            return None;
        }
        let (mantissa_digits, max_exponent, max_finite) = match self.bit_width() {
            16 => (f16::MANTISSA_DIGITS, f16::MAX_EXP, const { f16::MAX.to_f64_const() }),
            32 => (f32::MANTISSA_DIGITS, f32::MAX_EXP, f32::MAX as f64),
            64 => (f64::MANTISSA_DIGITS, f64::MAX_EXP, f64::MAX),
            _ => panic!("no floating-point format has this bit width"),
        };
        Some(FloatFormat { mantissa_digits, max_exponent, max_finite })
    }
}
