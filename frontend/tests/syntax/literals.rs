//! The values and the ranges of numeric literals.

use half::f16;
use wgslc_frontend::syntax::ExprKind;
use wgslc_ir::ScalarValue::{self, AbstractFloat, AbstractInt, F16, F32, I32, U32};

use crate::{assert_rejected, get_initializer, parse_valid};

#[track_caller]
fn parse_literal(literal: &str) -> ScalarValue {
    let source = format!("const x = {literal};");
    let ast = parse_valid(&source);
    match ast[get_initializer(&ast)].kind {
        ExprKind::Literal(scalar, bits) => ScalarValue::from_bits(scalar, bits),
        other => panic!("`{literal}` is {other:?}"),
    }
}

#[track_caller]
fn assert_all_rejected(literals: &[&str], expected_message: &str) {
    for literal in literals {
        assert_rejected(&format!("const x = {literal};"), expected_message);
    }
}

#[test]
fn integer_literals_cover_the_range_of_their_types() {
    assert_eq!(parse_literal("0"), AbstractInt(0));
    assert_eq!(parse_literal("9223372036854775807"), AbstractInt(i64::MAX));
    assert_eq!(parse_literal("0x7fffFFFFffffFFFF"), AbstractInt(i64::MAX));
    assert_eq!(parse_literal("2147483647i"), I32(i32::MAX));
    assert_eq!(parse_literal("0X00000000000000000FFFFFFFFu"), U32(u32::MAX));
    assert_eq!(parse_literal("0x1f"), AbstractInt(31));
    assert_eq!(parse_literal("0xFFFFffffu"), U32(u32::MAX));
    assert_eq!(parse_literal("0xfffffffffffff"), AbstractInt((1 << 52) - 1));
    assert_eq!(parse_literal("0xffffffffffffff"), AbstractInt((1 << 56) - 1));
    let too_large = ["9223372036854775808", "18446744073709551617", "0x8000000000000000"];
    assert_all_rejected(&too_large, "too large for an abstract integer");
    assert_all_rejected(&["2147483648i", "0x80000000i", "4294967296u"], "too large for `");
}

#[test]
fn every_decimal_float_form_is_accepted() {
    assert_eq!(parse_literal("1."), AbstractFloat(1.0));
    assert_eq!(parse_literal(".25"), AbstractFloat(0.25));
    assert_eq!(parse_literal("01.5"), AbstractFloat(1.5));
    assert_eq!(parse_literal("01e+2"), AbstractFloat(100.0));
    assert_eq!(parse_literal("1.E-2f"), F32(0.01));
    assert_eq!(parse_literal("0f"), F32(0.0));
    assert_eq!(parse_literal("65504h"), F16(f16::MAX));
    assert_eq!(parse_literal("1e-99999999999"), AbstractFloat(0.0));
    assert_all_rejected(&["1e309", "1e99999999999", "3.5e38f", "65520h"], "too large");
}

#[test]
fn decimal_floats_of_every_length_round_as_the_standard_library_does() {
    let digits = "9007199254740993718281828";
    for len in 1..=digits.len() {
        for point in 0..=len {
            let literal = format!("{}.{}", &digits[..point], &digits[point..len]);
            assert_eq!(
                parse_literal(&literal),
                AbstractFloat(literal.parse().unwrap()),
                "{literal}"
            );
        }
    }
}

#[test]
fn hexadecimal_floats_round_only_when_abstract() {
    assert_eq!(parse_literal("0xa.8p-1"), AbstractFloat(5.25));
    assert_eq!(parse_literal("0x.8"), AbstractFloat(0.5));
    assert_eq!(parse_literal("0x1.f"), AbstractFloat(1.9375));
    assert_eq!(parse_literal("0x1.00000000000000001p0"), AbstractFloat(1.0));
    assert_eq!(parse_literal("0x1p-1074"), AbstractFloat(f64::from_bits(1)));
    assert_eq!(parse_literal("0x1.fffffep127f"), F32(f32::MAX));
    assert_eq!(parse_literal("0x1p-149f"), F32(f32::from_bits(1)));
    assert_eq!(parse_literal("0x100000000000000000000p-80f"), F32(1.0));
    assert_eq!(parse_literal("0x0p99999999999f"), F32(0.0));
    assert_eq!(parse_literal("0x1p-24h"), F16(f16::from_bits(1)));
    let inexact =
        ["0x1.000001p0f", "0x1p-150f", "0x1p-2000f", "0x1.00000000000000001p0f", "0x1.002p0h"];
    assert_all_rejected(&inexact, "exactly");
    assert_all_rejected(&["0x1p128f", "0x1p16h", "0x1p1024", "0x1p99999999999"], "too large");
}

#[test]
fn malformed_numbers_get_one_error() {
    assert_all_rejected(&["00", "012", "01u", "01f"], "leading zero");
    assert_all_rejected(&["0x", "0x.", "0xg"], "no hexadecimal digits");
    assert_all_rejected(
        &["1.0u", "1e", "1U", "1u32", "1.0F", "0x1.0h", "0x1p", "1_000", "0b1"],
        "suffix",
    );
}
