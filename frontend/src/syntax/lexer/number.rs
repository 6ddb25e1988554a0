//! Scanning and evaluation of numeric literals.
//!
//! WGSL: Numeric Literals

use half::f16;
use wgslc_ir::eval::{describe_float_limit, round_to_f16};
use wgslc_ir::{Diagnostic, Scalar, ScalarValue, Span};

use super::scan::{ByteSet, IDENTIFIER_BYTES, get_byte};
use crate::message_format::truncate_text;

const _: () = assert!(Scalar::ALL.len() == 12, "scan the literal suffix of the new scalar type");

/// The reason that a numeric literal is invalid.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum LiteralError {
    LeadingZero,
    NoHexDigits,
    /// The characters from this offset on are not a valid suffix.
    InvalidSuffix(usize),
    TooLarge(Scalar),
    Inexact(Scalar),
}

type ScanResult = (usize, Result<ScalarValue, LiteralError>);

/// An `f64` represents every integer with this many decimal digits exactly.
const MAX_EXACT_DIGITS: usize = 15;

const POWERS_OF_TEN: [f64; MAX_EXACT_DIGITS + 1] =
    [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];

/// Scans the literal at the start of `bytes` if it is valid, has no exponent or hexadecimal point,
/// and ends within `bytes`, as most do. Returns its length and value.
#[inline(always)]
pub(super) fn scan_short_literal(
    bytes: &[u8; MAX_EXACT_DIGITS + 1],
) -> Option<(usize, ScalarValue)> {
    let mut significand = 0;
    let point = scan_digits(bytes, 0, &mut significand);
    let (end, value) = if *bytes.get(point)? == b'.' {
        let end = scan_digits(bytes, point + 1, &mut significand);
        let suffix = *bytes.get(end)?;
        // Both operands are exact, so the quotient is rounded correctly.
        let value = significand as i64 as f64 / POWERS_OF_TEN[end - point - 1];
        (end + usize::from(matches!(suffix, b'f' | b'h')), make_float(value, suffix))
    } else if let [b'0', b'x', digits @ ..] = bytes {
        let (mut end, mut value) = (2, 0);
        for digit in digits.iter().map_while(|&byte| char::from(byte).to_digit(16)) {
            (end, value) = (end + 1, value << 4 | i64::from(digit));
        }
        make_integer(Some(value), end, *bytes.get(end).filter(|&&next| end > 2 && next != b'.')?)
    } else if point > 1 && bytes[0] == b'0' {
        return None;
    } else {
        make_integer(Some(significand as i64), point, bytes[point])
    };
    let value = value.ok()?;
    (!super::is_identifier_byte(*bytes.get(end)?)).then_some((end, value))
}

/// Scans the literal at `start`, which is a digit or a `.` before one. Returns its end and value.
#[inline]
pub(super) fn scan_literal(source: &str, start: usize) -> ScanResult {
    let bytes = source.as_bytes();
    let (end, value) = match (get_byte(bytes, start), get_byte(bytes, start + 1)) {
        (b'0', b'x' | b'X') => scan_hexadecimal(source, start + 2),
        _ => scan_decimal(source, start),
    };
    // No grammar rule has an identifier after a literal, so report an adjacent one as a suffix.
    if IDENTIFIER_BYTES.contains(get_byte(bytes, end)) {
        scan_long_suffix(source, start, end).unwrap_or_else(|| scan_invalid_suffix(bytes, end))
    } else {
        (end, value)
    }
}

/// Scans the suffix `li`, `lu` or `lf` of a 64-bit literal, whose digits are at `start..end`.
#[cold]
fn scan_long_suffix(source: &str, start: usize, end: usize) -> Option<ScanResult> {
    let suffix_end = IDENTIFIER_BYTES.skip(source.as_bytes(), end);
    let text = &source[start..end];
    let (digits, radix) = match text.get(..2) {
        Some("0x" | "0X") => (&text[2..], 16),
        _ => (text, 10),
    };
    let is_integer = digits.chars().all(|digit| digit.is_digit(radix));
    let (scalar, value) = match &source[end..suffix_end] {
        "li" if is_integer => {
            (Scalar::I64, i64::from_str_radix(digits, radix).ok().map(ScalarValue::I64))
        }
        "lu" if is_integer => {
            (Scalar::U64, u64::from_str_radix(digits, radix).ok().map(ScalarValue::U64))
        }
        "lf" if radix == 10 => {
            let value = text.parse::<f64>().ok()?;
            (Scalar::F64, value.is_finite().then_some(ScalarValue::F64(value)))
        }
        "lf" => match scan_hexadecimal(text, 2).1 {
            Ok(ScalarValue::AbstractFloat(value)) => (Scalar::F64, Some(ScalarValue::F64(value))),
            Err(LiteralError::TooLarge(Scalar::AbstractFloat)) => (Scalar::F64, None),
            _ => return None,
        },
        _ => return None,
    };
    Some((suffix_end, value.ok_or(LiteralError::TooLarge(scalar))))
}

#[cold]
fn scan_invalid_suffix(bytes: &[u8], end: usize) -> ScanResult {
    let has_suffix = matches!(bytes[end - 1], b'i' | b'u' | b'f' | b'h');
    (
        IDENTIFIER_BYTES.skip(bytes, end),
        Err(LiteralError::InvalidSuffix(end - usize::from(has_suffix))),
    )
}

/// Accumulates the decimal digits at `offset` into `value`, wrapping on overflow.
#[inline(always)]
fn scan_digits(bytes: &[u8], mut offset: usize, value: &mut u64) -> usize {
    while let digit @ ..10 = get_byte(bytes, offset).wrapping_sub(b'0') {
        *value = value.wrapping_mul(10).wrapping_add(digit.into());
        offset += 1;
    }
    offset
}

/// The end of the exponent that starts at `offset` with `letter` in either case, or else `offset`.
#[inline]
fn skip_exponent(bytes: &[u8], offset: usize, letter: u8) -> usize {
    if get_byte(bytes, offset) | 0x20 != letter {
        return offset;
    }
    let first = offset + 1 + usize::from(matches!(get_byte(bytes, offset + 1), b'+' | b'-'));
    let end = scan_digits(bytes, first, &mut 0);
    if end > first { end } else { offset }
}

#[inline]
fn scan_decimal(source: &str, start: usize) -> ScanResult {
    let bytes = source.as_bytes();
    let point = scan_digits(bytes, start, &mut 0);
    let has_point = get_byte(bytes, point) == b'.';
    let digits_end = if has_point { scan_digits(bytes, point + 1, &mut 0) } else { point };
    let end = skip_exponent(bytes, digits_end, b'e');
    let suffix = get_byte(bytes, end);
    let has_float_suffix = matches!(suffix, b'f' | b'h');
    if end == point {
        if end - start > 1 && get_byte(bytes, start) == b'0' {
            return (IDENTIFIER_BYTES.skip(bytes, end), Err(LiteralError::LeadingZero));
        }
        if !has_float_suffix {
            return make_integer(source[start..end].parse().ok(), end, suffix);
        }
    }
    let value = source[start..end].parse().unwrap_or(f64::INFINITY);
    (end + usize::from(has_float_suffix), make_float(value, suffix))
}

/// `value` is `None` if it does not fit 64 bits. `suffix` is the byte at `end`.
#[inline(always)]
fn make_integer(value: Option<i64>, end: usize, suffix: u8) -> ScanResult {
    let (end, number, scalar) = match suffix {
        b'i' => (
            end + 1,
            value.and_then(|value| value.try_into().ok()).map(ScalarValue::I32),
            Scalar::I32,
        ),
        b'u' => (
            end + 1,
            value.and_then(|value| value.try_into().ok()).map(ScalarValue::U32),
            Scalar::U32,
        ),
        _ => (end, value.map(ScalarValue::AbstractInt), Scalar::AbstractInt),
    };
    (end, number.ok_or(LiteralError::TooLarge(scalar)))
}

#[inline(always)]
fn make_float(value: f64, suffix: u8) -> Result<ScalarValue, LiteralError> {
    match suffix {
        b'f' if value <= f64::from(f32::MAX) => Ok(ScalarValue::F32(value as f32)),
        b'f' => Err(LiteralError::TooLarge(Scalar::F32)),
        b'h' if value <= f16::MAX.to_f64() => Ok(ScalarValue::F16(round_to_f16(value))),
        b'h' => Err(LiteralError::TooLarge(Scalar::F16)),
        _ if value.is_finite() => Ok(ScalarValue::AbstractFloat(value)),
        _ => Err(LiteralError::TooLarge(Scalar::AbstractFloat)),
    }
}

/// `start` is just after the `0x`.
#[inline(never)]
fn scan_hexadecimal(source: &str, start: usize) -> ScanResult {
    let bytes = source.as_bytes();
    let skip_digits =
        |offset| ByteSet([(b'0', b'9'), (b'a', b'f'), (b'A', b'F')]).skip(bytes, offset);
    let point = skip_digits(start);
    let fraction_start = point + usize::from(get_byte(bytes, point) == b'.');
    let digits_end = skip_digits(fraction_start);
    let (integer_digits, fraction_digits) =
        (&source[start..point], &source[fraction_start..digits_end]);
    if integer_digits.is_empty() && fraction_digits.is_empty() {
        return (IDENTIFIER_BYTES.skip(bytes, digits_end), Err(LiteralError::NoHexDigits));
    }
    let end = skip_exponent(bytes, digits_end, b'p');
    if end == point {
        return make_integer(
            i64::from_str_radix(integer_digits, 16).ok(),
            end,
            get_byte(bytes, end),
        );
    }
    if end == digits_end {
        return (
            end,
            make_float(evaluate_hexadecimal_float(integer_digits, fraction_digits, 0).0, 0),
        );
    }

    // An exponent outside the `i32` range overflows or underflows for any significand.
    let exponent_text = &source[digits_end + 1..end];
    let saturated = if exponent_text.starts_with('-') { i32::MIN } else { i32::MAX };
    let (value, is_exact) = evaluate_hexadecimal_float(
        integer_digits,
        fraction_digits,
        exponent_text.parse().unwrap_or(saturated),
    );
    let suffix = get_byte(bytes, end);
    let number = make_float(value, suffix).and_then(|number| {
        let scalar = number.scalar();
        if scalar == Scalar::AbstractFloat || is_exact && number.as_float() == Some(value) {
            Ok(number)
        } else {
            Err(LiteralError::Inexact(scalar))
        }
    });
    (end + usize::from(matches!(suffix, b'f' | b'h')), number)
}

/// Returns `integer_digits.fraction_digits * 2^exponent`, and whether the `f64` is exact. Digits
/// after the 16th significant one count as 0, as WGSL allows.
fn evaluate_hexadecimal_float(
    integer_digits: &str,
    fraction_digits: &str,
    exponent: i32,
) -> (f64, bool) {
    let mut exponent = i64::from(exponent) - 4 * fraction_digits.len() as i64;
    let mut significand = 0u64;
    let mut is_exact = true;
    for digit in
        integer_digits.chars().chain(fraction_digits.chars()).filter_map(|digit| digit.to_digit(16))
    {
        if significand >> 60 == 0 {
            significand = significand << 4 | u64::from(digit);
        } else {
            exponent += 4;
            is_exact &= digit == 0;
        }
    }
    let exponent = exponent.clamp(-(1 << 16), 1 << 16) as i32;
    let value = libm::scalbn(significand as f64, exponent);
    (value, is_exact && libm::scalbn(value, -exponent) as u128 == u128::from(significand))
}

impl LiteralError {
    /// The maximum finite value of a float type, if the decimal literal `text` rounds down to it.
    pub fn round_to_limit(self, text: &str) -> Option<ScalarValue> {
        let Self::TooLarge(scalar) = self else { return None };
        let value = text.strip_suffix(['f', 'h'])?.parse().ok()?;
        crate::float_limit::round_to_limit(value, scalar)
            .map(|limit| ScalarValue::from_f64(scalar, limit))
    }

    #[cold]
    pub fn to_diagnostic(self, source: &str, span: Span) -> Diagnostic {
        let text = truncate_text(&source[span.range()]);
        let error = |message| Diagnostic::error(span, message);
        match self {
            Self::LeadingZero => error(format!("the number `{text}` has a leading zero"))
                .with_help("WGSL has no octal numbers; leave the zero out"),
            Self::NoHexDigits => error(format!("`{text}` has no hexadecimal digits")),
            Self::InvalidSuffix(start) => {
                let suffix = truncate_text(&source[start..span.end as usize]);
                error(format!("invalid suffix `{suffix}` on a number"))
                    .with_help("an integer may end in `i` or `u`, and a float in `f` or `h`")
            }
            Self::TooLarge(scalar) => {
                let type_name = match scalar {
                    Scalar::AbstractInt => "an abstract integer".to_owned(),
                    Scalar::AbstractFloat => "an abstract float".to_owned(),
                    Scalar::Bool
                    | Scalar::I32
                    | Scalar::U32
                    | Scalar::F32
                    | Scalar::F16
                    | Scalar::F64
                    | Scalar::I64
                    | Scalar::U64
                    | Scalar::I16
                    | Scalar::U16 => {
                        format!("`{scalar}`")
                    }
                };
                let is_negated = source[..span.start as usize].ends_with('-');
                Diagnostic {
                    help: describe_float_limit(scalar, is_negated).map(Into::into),
                    ..error(format!("`{text}` is too large for {type_name}"))
                }
            }
            Self::Inexact(scalar) => error(format!("`{scalar}` cannot hold `{text}` exactly"))
                .with_note("a hexadecimal float with a suffix is never rounded"),
        }
    }
}
