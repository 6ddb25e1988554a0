//! Constant evaluation errors. They are `Copy` data, formatted only when they are reported.

use crate::{BinaryOp, Builtin, Diagnostic, Scalar, ScalarValue, Span};
use std::fmt::{self, Display, Formatter};
use thiserror::Error;

#[derive(Clone, Copy, Debug, PartialEq, Error)]
pub enum EvalError {
    /// The operation is evaluated only at runtime.
    #[error("this operation cannot be evaluated at compile time")]
    NotConstant,
    #[error("the value `{}` is out of range for `{to}`", LiteralDisplay(*.value))]
    OutOfRange { value: ScalarValue, to: Scalar },
    /// An operator overflows, or divides a float by zero.
    #[error(
        "`{} {op} {}` {} `{}`",
        LiteralDisplay(*.left),
        LiteralDisplay(*.right),
        if .right.as_float() == Some(0.0) { "divides by zero in" } else { "overflows" },
        .left.scalar()
    )]
    Overflow { op: BinaryOp, left: ScalarValue, right: ScalarValue },
    #[error("`{scalar}` division by zero: the right side of `{op}` is 0")]
    DivisionByZero { op: BinaryOp, scalar: Scalar },
    #[error(
        "cannot shift `{shifted}` by {count} bits: the count must be less than {}",
        .shifted.bit_width()
    )]
    ShiftCount { count: i64, shifted: Scalar },
    /// `count` is `None` if the element count is not a constant.
    #[error("index {index} is {}", describe_invalid_index(*.count))]
    Index { index: i64, count: Option<u32> },
    /// A reinterpreted bit pattern encodes an infinity or a NaN.
    #[error(
        "the bits {:#x} are {} as `{}`",
        .0.to_bits(),
        if .0.as_float().is_some_and(f64::is_nan) { "NaN" } else { "infinite" },
        .0.scalar()
    )]
    NotFiniteBits(ScalarValue),
    #[error(
        "`{builtin}({})` has no finite value: the argument must be {domain}",
        LiteralDisplay(*.value)
    )]
    Domain { builtin: Builtin, value: ScalarValue, domain: Domain },
    /// The result of a unary builtin overflows.
    #[error("`{builtin}({})` overflows `{}`", LiteralDisplay(*.value), .value.scalar())]
    ResultOverflow { builtin: Builtin, value: ScalarValue },
    /// An intermediate or final result of a builtin's formula overflows.
    #[error("`{builtin}` of these arguments overflows `{scalar}`")]
    BuiltinOverflow { builtin: Builtin, scalar: Scalar },
    #[error(
        "`pow({}, {})` is undefined: the base must be positive, or 0 with a positive exponent",
        LiteralDisplay(*.base),
        LiteralDisplay(*.exponent)
    )]
    Power { base: ScalarValue, exponent: ScalarValue },
    #[error("cannot normalize a zero vector of `{0}`")]
    NormalizeZero(Scalar),
    #[error(
        "the low limit of `clamp`, `{}`, is greater than its high limit, `{}`",
        LiteralDisplay(*.low),
        LiteralDisplay(*.high)
    )]
    ClampBounds { low: ScalarValue, high: ScalarValue },
    #[error("the edges of `smoothstep` must differ, but both are `{}`", LiteralDisplay(*.0))]
    EqualEdges(ScalarValue),
    #[error(
        "{count} bits from offset {offset} do not fit in a {}-bit integer",
        .scalar.bit_width()
    )]
    BitField { offset: u32, count: u32, scalar: Scalar },
    #[error(
        "the exponent of `ldexp` is {exponent}, but must be at most {max_exponent} for `{scalar}`"
    )]
    Exponent { exponent: i64, max_exponent: i32, scalar: Scalar },
    #[error("the second argument of `{builtin}` is {value}, but must be from 0 to 127")]
    SubgroupRange { builtin: Builtin, value: i64 },
    #[error(transparent)]
    View(ViewError),
    #[error(transparent)]
    MatrixAccess(MatrixAccessError),
}

/// An invalid offset or stride of a subgroup matrix load or store, in array elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Error)]
pub enum MatrixAccessError {
    #[error("the stride is {stride}, but must be at least {min_stride} array elements")]
    Stride { stride: u32, min_stride: u32 },
    #[error("the matrix needs {end} elements of an array that has {count}")]
    OutOfBounds { end: u64, count: u32 },
}

/// An invalid offset or size of a buffer view. All values are in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Error)]
pub enum ViewError {
    #[error("the view's offset, {0}, is negative")]
    NegativeOffset(i64),
    #[error("the view's offset, {offset}, is not a multiple of its type's alignment, {align}")]
    Misaligned { offset: i64, align: u32 },
    #[error("the view's size is {size}, but its type needs at least {min_size} bytes")]
    TooSmall { size: i64, min_size: i64 },
    #[error(
        "the view's size, {size}, ends inside an element: \
         they start at byte {array_offset} and take {stride} bytes each"
    )]
    PartialElement { size: i64, array_offset: u32, stride: u32 },
    #[error("the view needs {end} bytes of a buffer that has {length}")]
    OutOfBounds { end: i64, length: u32 },
    #[error("the view's offset plus its size is {end}, which overflows `u32`")]
    EndOverflow { end: i64 },
}

impl EvalError {
    #[cold]
    pub fn to_diagnostic(&self, span: Span) -> Diagnostic {
        let mut diagnostic = Diagnostic::error(span, self.to_string());
        if let Self::OutOfRange { value, to } = *self {
            let is_negative = value.as_float().map_or_else(
                || value.as_integer().is_some_and(i64::is_negative),
                f64::is_sign_negative,
            );
            diagnostic.help = describe_float_limit(to, is_negative).map(Into::into);
        }
        diagnostic
    }
}

fn describe_invalid_index(element_count: Option<u32>) -> String {
    match element_count {
        Some(count) => format!("out of bounds: it must be from 0 to {}", count - 1),
        None => "negative".into(),
    }
}

/// Help text with the literal for the maximum or minimum finite value of a concrete float type.
///
/// The shortest decimal form of the `f32` maximum, `3.4028235e38`, is rounded up and out of range.
pub fn describe_float_limit(scalar: Scalar, is_negative: bool) -> Option<String> {
    let (hexadecimal, decimal) = match scalar {
        Scalar::F32 => ("0x1.fffffep+127", "3.4028234e38"),
        Scalar::F16 => ("0x1.ffcp+15", "65504.0"),
        Scalar::F64 => ("0x1.fffffffffffffp+1023", "1.7976931348623157e308"),
        Scalar::Bool
        | Scalar::I32
        | Scalar::U32
        | Scalar::AbstractInt
        | Scalar::AbstractFloat
        | Scalar::I64
        | Scalar::U64
        | Scalar::I16
        | Scalar::U16 => {
            return None;
        }
    };
    let (limit, sign) = if is_negative { ("lowest", "-") } else { ("largest", "") };
    Some(format!(
        "for the {limit} finite `{scalar}`, write `{sign}{hexadecimal}` or `{sign}{decimal}`"
    ))
}

/// The interval on which a unary function is finite.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Domain {
    UnitInterval,
    OpenUnitInterval,
    AtLeastOne,
    Positive,
    NonNegative,
}

impl Domain {
    pub(super) fn contains(self, value: f64) -> bool {
        match self {
            Self::UnitInterval => value.abs() <= 1.0,
            Self::OpenUnitInterval => value.abs() < 1.0,
            Self::AtLeastOne => value >= 1.0,
            Self::Positive => value > 0.0,
            Self::NonNegative => value >= 0.0,
        }
    }
}

impl Display for Domain {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::UnitInterval => "from -1 to 1",
            Self::OpenUnitInterval => "strictly between -1 and 1",
            Self::AtLeastOne => "at least 1",
            Self::Positive => "greater than 0",
            Self::NonNegative => "at least 0",
        })
    }
}

/// Displays a value as a WGSL literal.
pub struct LiteralDisplay(pub ScalarValue);

impl Display for LiteralDisplay {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.0 {
            ScalarValue::Bool(value) => write!(f, "{value}"),
            ScalarValue::I32(value) => write!(f, "{value}i"),
            ScalarValue::U32(value) => write!(f, "{value}u"),
            ScalarValue::AbstractInt(value) => write!(f, "{value}"),
            ScalarValue::AbstractFloat(value) => write!(f, "{value:?}"),
            ScalarValue::F32(value) => write!(f, "{value:?}f"),
            ScalarValue::F16(value) => write!(f, "{value:?}h"),
            ScalarValue::F64(value) => write!(f, "{value:?}lf"),
            ScalarValue::I64(value) => write!(f, "{value}li"),
            ScalarValue::U64(value) => write!(f, "{value}lu"),
            // The 16-bit integer types have no literal suffix.
            ScalarValue::I16(value) => write!(f, "i16({value})"),
            ScalarValue::U16(value) => write!(f, "u16({value})"),
        }
    }
}
