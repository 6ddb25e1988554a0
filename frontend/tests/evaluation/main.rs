//! Constant evaluation from source: values checked by `const_assert`, and the boundary of each
//! error.

use wgslc_ir::{Builtin, Features, LanguageFeature};

const BUILTINS: &str = include_str!("builtins.wgsl");

/// Returns the message of each error in `source`, followed by the source text of its span.
fn collect_errors(source: &str) -> Vec<String> {
    let diagnostics =
        wgslc_frontend::parse_and_check(source, Features::ALL).err().unwrap_or_default();
    let quote_span = |span: Option<wgslc_ir::Span>| span.map_or("", |span| &source[span.range()]);
    diagnostics
        .iter()
        .map(|error| format!("{}: {}", error.message, quote_span(error.span)))
        .collect()
}

#[test]
fn builtins_evaluate_to_expected_values() {
    assert_eq!(collect_errors(BUILTINS), [""; 0]);
}

#[test]
fn every_const_builtin_is_asserted() {
    let identifiers: Vec<_> =
        BUILTINS.split(|character: char| !character.is_alphanumeric()).collect();
    for builtin in Builtin::ALL.iter().filter(|builtin| builtin.is_const()) {
        assert!(identifiers.contains(&builtin.name()), "`{builtin}` is not in builtins.wgsl");
    }
}

#[test]
fn operators_evaluate_to_expected_values() {
    assert_eq!(collect_errors(include_str!("operators.wgsl")), [""; 0]);
}

/// A valid expression, an invalid one just across the boundary, and a substring of its error.
const BOUNDARY_CASES: &[[&str; 3]] = &[
    ["u32(4294967295)", "u32(4294967296)", "out of range for `u32`"],
    ["f16(65504)", "f16(65505u)", "out of range for `f16`"],
    ["f32(0x1.fffffep127)", "f32(3.4028235e38)", "out of range for `f32`"],
    ["0x7ffffffffffffffe + 1", "0x7fffffffffffffff + 1", "overflows `abstract-int`"],
    ["-2147483647i / -1", "(-2147483647i - 1) / -1", "overflows `i32`"],
    ["-2147483647i % -1", "(-2147483647i - 1) % -1", "overflows `i32`"],
    ["1i << 30", "1i << 31", "overflows `i32`"],
    ["1u << 31", "2u << 31", "overflows `u32`"],
    ["-1 << 63", "-1 << 64", "overflows `abstract-int`"],
    ["255h * 256h", "256h * 256h", "overflows `f16`"],
    ["x / 0.0", "1.0 / 0.0", "divides by zero"],
    ["vec2(n) % vec2(1, 1)", "vec2(n) % vec2(1, 0)", "division by zero"],
    ["n >> 31", "n >> 32", "less than 32"],
    ["vec3(x)[2]", "vec3(x)[3]", "out of bounds"],
    ["bitcast<u32>(-2147483648)", "bitcast<u32>(-2147483649)", "out of range"],
    ["bitcast<f32>(0x7f7fffff)", "bitcast<f32>(0x7f800000)", "infinite"],
    ["unpack2x16float(0x7bff)", "unpack2x16float(0x7e000000)", "NaN"],
    ["pack2x16float(vec2(65504))", "pack2x16float(vec2(65505))", "out of range for `f16`"],
    ["quantizeToF16(-65504)", "quantizeToF16(-65505)", "out of range for `f16`"],
    ["acos(-1)", "acos(-1.01)", "from -1 to 1"],
    ["acosh(1)", "acosh(.99)", "at least 1"],
    ["atanh(.99)", "atanh(1)", "strictly between"],
    ["log(1e-300)", "log(0)", "greater than 0"],
    ["sqrt(0)", "sqrt(-1e-300)", "at least 0"],
    ["exp2(15h)", "exp2(16h)", "overflows `f16`"],
    ["pow(0, 1)", "pow(0, 0)", "undefined"],
    ["pow(2, 2)", "pow(-2, 2)", "undefined"],
    ["length(3e38f)", "length(vec2(3e38f, 0))", "overflows `f32`"],
    ["smoothstep(0, 3e38f, 0)", "smoothstep(-3e38f, 3e38f, 0)", "overflows `f32`"],
    ["normalize(vec2(0, 1))", "normalize(vec2(0, -0.0))", "zero vector"],
    ["clamp(x, 1, 1)", "clamp(x, 2, 1)", "low limit"],
    ["smoothstep(2, 1, x)", "smoothstep(1, 1, x)", "must differ"],
    ["extractBits(n, 1, 31)", "extractBits(n, 1, 0xffffffff)", "do not fit"],
    ["insertBits(n, n, 32, 0)", "insertBits(n, n, 32, 1)", "do not fit"],
    ["ldexp(x, 128)", "ldexp(x, 129)", "at most 128"],
    ["subgroupShuffleUp(x, 127)", "subgroupShuffleUp(x, 128)", "from 0 to 127"],
    ["quadBroadcast(x, 3)", "quadBroadcast(x, 4)", "from 0 to 3"],
    ["select(1, 1 << 40, true) >> 20", "select(1, 1 << 40, x > 0)", "out of range for `i32`"],
    ["bufferView<u32>(&bytes, 60)", "bufferView<u32>(&bytes, 64)", "needs 68 bytes"],
    ["bufferView<mat4x4f>(&bytes, n)", "bufferView<array<f32, 17>>(&bytes, n)", "needs 68 bytes"],
    ["bufferView<vec2f>(&bytes, 8)", "bufferView<vec2f>(&bytes, 4)", "alignment"],
    ["bufferView<u32>(&bytes, 0)", "bufferView<u32>(&bytes, -4)", "negative"],
    ["bufferArrayView<Tail>(&bytes, n, 16)", "bufferArrayView<Tail>(&bytes, n, 8)", "at least 16"],
    ["bufferArrayView<Tail>(&bytes, n, 24)", "bufferArrayView<Tail>(&bytes, n, 20)", "inside"],
    ["bufferArrayView<Tail>(&bytes, 8, 56)", "bufferArrayView<Tail>(&bytes, 8, 64)", "72 bytes"],
];

#[test]
fn each_error_starts_at_its_boundary() {
    let collect_expression_errors = |expression| {
        collect_errors(&format!(
            "enable f16, subgroups;
            struct Tail {{ head: u32, items: array<vec2f> }}
            @group(0) @binding(0) var<storage> bytes: buffer<64>;
            fn f(x: f32, n: i32) {{ _ = {expression}; }}"
        ))
    };
    for [valid, invalid, message] in BOUNDARY_CASES {
        assert_eq!(collect_expression_errors(valid), [""; 0]);
        let errors = collect_expression_errors(invalid);
        assert!(matches!(&errors[..], [error] if error.contains(message)), "{invalid}: {errors:?}");
    }
}

#[test]
fn uniform_views_use_strict_layout_without_standard_layout() {
    let features = Features::ALL.without(LanguageFeature::UniformBufferStandardLayout);
    for (view, offset, is_valid) in
        [("Pair", 16, true), ("Pair", 8, false), ("vec2f", 8, true), ("array<f32, 2>", 0, false)]
    {
        let source = format!(
            "struct Pair {{ a: f32, b: f32 }}
            @group(0) @binding(0) var<uniform> bytes: buffer<64>;
            fn f() {{ _ = bufferView<{view}>(&bytes, {offset}); }}"
        );
        assert_eq!(collect_errors(&source), [""; 0]);
        assert_eq!(
            wgslc_frontend::parse_and_check(&source, features).is_ok(),
            is_valid,
            "{view} at {offset}"
        );
    }
}
