//! Operators and conversions.

use wgslc::Options;

use crate::{assert_formulas, compile_expression, compile_expression_with, configure_safety};

#[test]
fn divisor_is_guarded_against_zero_and_overflow() {
    let signed = |[a, b]: [&str; 2]| {
        let overflows = format!("LogicalAnd(IEqual({a}, -2147483648), IEqual({b}, -1))");
        format!("SDiv({a}, Select(LogicalOr(IEqual({b}, 0), {overflows}), 1, {b}))")
    };
    assert_formulas(&[
        ("u32", "u / v", "UDiv(u, UMax(v, 1))"),
        ("u32", "u % v", "UMod(u, UMax(v, 1))"),
        ("vec4u", "uv / vv", "UDiv(uv, UMax(vv, 1))"),
        ("i32", "i / j", &signed(["i", "j"])),
        ("i32", "i % j", &signed(["i", "j"])),
        ("vec4i", "iv / jv", &signed(["iv", "jv"])),
        ("i32", "i / -1", "SDiv(i, Select(_, 1, -1))"),
        ("i32", "(i & 255) / j", "SDiv(_, Select(IEqual(j, 0), 1, j))"),
        ("i32", "i / (j & 255)", "SDiv(i, SMax(_, 1))"),
    ]);
}

#[test]
fn constant_or_unchecked_divisor_has_no_guard() {
    assert_formulas(&[("i32", "i / -3", "SDiv(i, -3)"), ("u32", "u % 7", "UMod(u, 7)")]);
    compile_expression_with(&configure_safety(|safety| safety.division = false), "i32", "i / j")
        .assert_computes("SDiv(i, j)");
}

#[test]
fn signed_remainder_avoids_the_undefined_instructions() {
    compile_expression("i32", "i % 7")
        .assert_computes("ISub(Bitcast(i), IMul(Bitcast(SDiv(i, 7)), 7))");
    compile_expression("i32", "(i & 255) % 7")
        .assert_computes("UMod(Bitcast(BitwiseAnd(i, 255)), 7)");
    for (ty, source) in [("i32", "i % j"), ("vec4i", "iv % -5"), ("vec4i", "i % jv")] {
        compile_expression(ty, source).assert_absent("SRem").assert_absent("SMod");
        compile_expression_with(&configure_safety(|safety| safety.division = false), ty, source)
            .assert_absent("SRem")
            .assert_absent("SMod");
    }
}

#[test]
fn float_remainder_takes_the_sign_of_the_left_operand() {
    assert_formulas(&[("f32", "f % g", "FRem(f, g)"), ("vec4f", "fv % g", "FRem(fv, g)")]);
}

#[test]
fn shift_counts_are_masked() {
    assert_formulas(&[
        ("u32", "u << v", "ShiftLeftLogical(u, BitwiseAnd(v, 31))"),
        ("vec4i", "iv << vv", "ShiftLeftLogical(Bitcast(iv), BitwiseAnd(vv, 31))"),
        ("u32", "u << min(v, 32)", "ShiftLeftLogical(u, BitwiseAnd(_, 31))"),
        ("u32", "u << min(v, 31)", "ShiftLeftLogical(u, UMin(v, 31))"),
    ]);
}

#[test]
fn a_right_shift_keeps_the_sign_of_a_signed_value_only() {
    assert_formulas(&[
        ("i32", "i >> v", "ShiftRightArithmetic(i, BitwiseAnd(v, 31))"),
        ("u32", "u >> v", "ShiftRightLogical(u, BitwiseAnd(v, 31))"),
    ]);
}

#[test]
fn signed_arithmetic_that_may_overflow_is_unsigned() {
    for (ty, signed_ty, source) in [
        ("i32", "%int", "-((i + j) * (j - k)) << u"),
        ("i32", "%int", "dot(iv, jv) + i % j + abs(k) + dot4I8Packed(u, v)"),
        ("vec4i", "%v4int", "abs(-(iv * i - jv) << uv) + unpack4xI8(u)"),
    ] {
        for optimize in [false, true] {
            let listing =
                compile_expression_with(&Options { optimize, ..Options::default() }, ty, source);
            for opcode in ["IAdd", "ISub", "IMul", "ShiftLeftLogical"] {
                listing.assert_absent(&format!("{opcode} {signed_ty}"));
            }
            listing
                .assert_absent("SNegate")
                .assert_absent("SAbs")
                .assert_absent("Decorate NoSignedWrap");
        }
    }
    // A sequence of operations converts only its operands and its result.
    compile_expression("i32", "-((i + j) * (j - k))").assert_count(4, "Bitcast");
}

#[test]
fn signed_arithmetic_that_cannot_overflow_stays_signed() {
    compile_expression("i32", "(i & 0x3fffffff) + 0x40000000")
        .assert_contains("IAdd %int")
        .assert_absent("Bitcast");
    compile_expression("i32", "(i & 0x3fffffff) + 0x40000001").assert_contains("IAdd %uint");
    compile_expression("i32", "(i & 0xffff) * 0x8000").assert_contains("IMul %int");
    compile_expression("i32", "(i & 0xffff) * 0x8001").assert_contains("IMul %uint");
    compile_expression("i32", "(i & 1) << 30").assert_contains("ShiftLeftLogical %int");
    compile_expression("i32", "(i & 1) << 31").assert_contains("ShiftLeftLogical %uint");
}

#[test]
fn a_float_is_clamped_before_it_becomes_an_integer() {
    // The listing rounds floats to nine digits: these are 2^31, 2^31 - 128 and 2^32 - 256.
    assert_formulas(&[
        ("i32", "i32(f)", "ConvertFToS(NClamp(f, -2147483650, 2147483520))"),
        ("u32", "u32(f)", "ConvertFToU(NClamp(f, 0, 4294967040))"),
        ("vec4u", "vec4u(fv)", "ConvertFToU(NClamp(fv, 0, 4294967040))"),
        ("i32", "i32(half)", "ConvertFToS(NClamp(half, -0x1.ffcp+15, 0x1.ffcp+15))"),
        ("u32", "u32(half)", "ConvertFToU(NClamp(half, _, 0x1.ffcp+15))"),
    ]);
}

#[test]
fn bools_use_logical_instructions() {
    assert_formulas(&[
        ("f32", "f32(i < j)", "Select(SLessThan(i, j), 1, 0)"),
        ("u32", "u32((i < j) & (u < v))", "LogicalAnd(_, _)"),
        ("u32", "u32((i < j) | (u < v))", "LogicalOr(_, _)"),
        ("u32", "u32((i < j) == (u < v))", "LogicalEqual(_, _)"),
        ("u32", "u32((i < j) != (u < v))", "LogicalNotEqual(_, _)"),
    ]);
}

#[test]
fn a_float_is_true_unless_it_equals_zero() {
    compile_expression("u32", "u32(bool(f))").assert_computes("FUnordNotEqual(f, 0)");
}

#[test]
fn scalars_are_splatted_if_the_instruction_needs_vectors() {
    assert_formulas(&[
        ("vec4f", "fv + f", "FAdd(fv, f)"),
        ("vec4i", "i * iv", "IMul(Bitcast(i), Bitcast(iv))"),
        ("vec4f", "f * fv", "VectorTimesScalar(fv, f)"),
        ("vec4f", "mix(fv, gv, f)", "FMix(fv, gv, f)"),
        ("vec4f", "select(fv, gv, u < v)", "Select(ULessThan(u, v), gv, fv)"),
    ]);
}

#[test]
fn matrices_are_built_added_and_converted_by_column() {
    compile_expression("mat2x2f", "m + n").assert_count(2, "FAdd %v2float");
    compile_expression("mat2x2f", "m - n").assert_count(2, "FSub %v2float");
    compile_expression("mat2x2h", "mat2x2h(m)").assert_count(2, "FConvert %v2half");
    compile_expression("mat2x2f", "mat2x2f(f, g, h, f)")
        .assert_computes("CompositeConstruct(CompositeConstruct(f, g), CompositeConstruct(h, f))");
}

#[test]
fn vector_constant_has_one_scalar_per_component() {
    compile_expression("vec4u", "uv + vec4u(8, vec2u(), 9)")
        .assert_computes("ConstantComposite(8, 0, 0, 9)");
    compile_expression("vec4u", "uv + vec4u(vec3u(1, vec2u(2)), 3)")
        .assert_computes("ConstantComposite(1, 2, 2, 3)");
}
