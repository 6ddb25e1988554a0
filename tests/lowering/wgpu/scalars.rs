//! `f64`, and the 16-bit and 64-bit integers.

use super::{compile_expression, compile_kernel, compile_shader};
use crate::capabilities::assert_capabilities;

#[track_caller]
fn assert_formulas(cases: &[(&str, &str, &str)]) {
    for (ty, source, formula) in cases {
        compile_expression(ty, source).assert_computes(formula);
    }
}

#[test]
fn divisor_is_guarded_at_each_width() {
    assert_formulas(&[
        ("u64", "ul / vl", "UDiv(ul, UMax(vl, 1))"),
        ("u16", "ush % vsh", "UMod(ush, UMax(vsh, 1))"),
        ("i16", "ish / jsh", "LogicalAnd(IEqual(ish, -32768), IEqual(jsh, -1))"),
        ("i64", "il / jl", "SDiv(il, Select(LogicalOr(IEqual(jl, 0), _), 1, jl))"),
        ("u64", "ul / 0xfffffffffffffffflu", "UDiv(ul, _)"),
    ]);
    compile_expression("i64", "il % jl").assert_contains("Constant %long -9223372036854775808");
}

#[test]
fn shift_counts_are_masked_to_the_width() {
    assert_formulas(&[
        ("u64", "ul << v", "ShiftLeftLogical(ul, BitwiseAnd(v, 63))"),
        ("i16", "ish >> v", "ShiftRightArithmetic(ish, BitwiseAnd(v, 15))"),
        ("u64", "ul << (v & 63)", "ShiftLeftLogical(ul, BitwiseAnd(v, 63))"),
        ("u16", "ush << (v & 31)", "ShiftLeftLogical(ush, BitwiseAnd(BitwiseAnd(v, 31), 15))"),
    ]);
}

#[test]
fn signed_arithmetic_that_may_overflow_is_unsigned() {
    compile_expression("i64", "-il * jl").assert_contains("IMul %ulong").assert_absent("SNegate");
    compile_expression("i16", "(ish & 0xff) * 0x80").assert_contains("IMul %short");
    compile_expression("i16", "(ish & 0xff) * 0x81").assert_contains("IMul %ushort");
}

#[test]
fn an_integer_is_extended_by_its_own_signedness() {
    assert_formulas(&[
        ("u64", "u64(i)", "Bitcast(SConvert(i))"),
        ("i64", "i64(u)", "Bitcast(UConvert(u))"),
        ("u32", "u32(ish)", "Bitcast(SConvert(ish))"),
        ("u16", "u16(ul)", "UConvert(ul)"),
    ]);
}

#[test]
fn a_float_saturates_at_the_range_of_each_integer() {
    assert_formulas(&[
        ("i16", "i16(f)", "ConvertFToS(NClamp(f, -32768, 32767))"),
        ("u16", "u16(half)", "ConvertFToU(NClamp(half, _, 0x1.ffcp+15))"),
        ("i32", "i32(d)", "ConvertFToS(NClamp(d, -2147483648, 2147483647))"),
        // 2^64 - 2048, which is the greatest `f64` below 2^64.
        ("u64", "u64(d)", "ConvertFToU(NClamp(d, 0, 18446744073709550000))"),
    ]);
}

#[test]
fn bit_instructions_take_only_words() {
    for (scalar, operand) in [("u64", "ul"), ("i64", "il"), ("u16", "ush"), ("i16", "ish")] {
        for ty in [scalar.to_owned(), format!("vec3<{scalar}>")] {
            let x = format!("{ty}({operand})");
            let listing = compile_expression(
                &ty,
                &format!(
                    "countOneBits({x}) ^ reverseBits({x}) ^ firstLeadingBit({x}) ^ firstTrailingBit({x})
                     ^ countLeadingZeros({x}) ^ countTrailingZeros({x})
                     ^ extractBits({x}, u, v) ^ insertBits({x}, ~{x}, u, v)"
                ),
            );
            for opcode in ["BitCount", "BitReverse", "FindUMsb", "FindILsb"] {
                listing.assert_contains(opcode);
                assert!(listing.find_all(opcode).all(|inst| inst.operands[0].ends_with("uint")));
            }
            for opcode in ["BitFieldInsert", "BitFieldUExtract", "BitFieldSExtract"] {
                listing.assert_absent(opcode);
            }
        }
    }
}

#[test]
fn range_analysis_keeps_the_clamps_that_other_widths_need() {
    for (index, is_clamped) in [
        ("u32(ul >> 27)", true),
        ("u32(ul / 0x8000000)", true),
        ("u32(ul & 63)", false),
        ("u32(ush) >> 10", false),
        ("u32(ish) >> 10", true),
        ("u32((ish & 0xff) * 0x81) >> 10", true),
        ("bitcast<u32>(vec2(ush & 1, vsh & 1))", true),
    ] {
        let listing = compile_kernel("", &format!("out[{index}] = 1;"));
        assert_eq!(listing.count("UMin %uint_63") == 1, is_clamped, "{listing}");
    }
}

#[test]
fn termination_proofs_use_the_width_of_the_variable() {
    // With a second exit, a loop that is not proven to terminate has a counter.
    let body = "out[0]++; if out[1] > 1 { break; }";
    for (header, is_proven) in [
        ("var x = 0lu; x < ul; x++", true),
        ("var x = u16(0); x < ush; x++", true),
        ("var x = 0lu; x < 100; x += 2", true),
        ("var x = 0lu; x < ul; x += 2", false),
        ("var x = u16(0); x < 65535; x += 2", false),
        ("var x = ul; x > 0; x >>= 40", true),
        ("var x = ush; x > 0; x >>= sixteen", false),
    ] {
        let listing =
            compile_kernel("", &format!("let sixteen = 16u; for ({header}) {{ {body} }}"));
        assert_eq!(listing.count("Name \"loop_counter\"") == 0, is_proven, "{listing}");
    }
}

#[test]
fn capabilities_depend_on_the_type_and_the_address_space() {
    let (uniform, storage) =
        ("@group(0) @binding(0) var<uniform>", "@group(0) @binding(0) var<storage>");
    for (space, ty, names) in [
        (storage, "u64", "Int64"),
        (uniform, "f64", "Float64"),
        (storage, "i16", "Int16 StorageBuffer16BitAccess"),
        (uniform, "u16", "Int16 UniformAndStorageBuffer16BitAccess"),
        ("var<immediate>", "u16", "Int16"),
        ("var<workgroup>", "i16", "Int16"),
    ] {
        let listing = compile_kernel(&format!("{space} x: vec3<{ty}>;"), "out[0] = u32(x[u]);");
        assert_capabilities(&listing, names);
    }
}

#[test]
fn a_word_backed_double_word_is_two_loads() {
    let declarations = "struct S { a: u16, b: f64 } var<immediate> x: S;";
    compile_kernel(declarations, "out[0] = u32(x.b);")
        .assert_count(2, "Load %uint")
        .assert_in_order(&["AccessChain %x %uint_2", "AccessChain %x %uint_3", "Bitcast %double"]);
}

#[test]
fn f64_matrices_keep_their_offsets_in_a_uniform_buffer() {
    let declarations =
        "struct S { a: mat2x2<f64>, b: mat2x3<f64> } @group(0) @binding(0) var<uniform> x: S;";
    compile_kernel(declarations, "out[0] = u32(x.a[u].x + x.b[v].z);")
        .assert_contains("MemberDecorate 0 MatrixStride 16")
        .assert_contains("MemberDecorate 1 Offset 32")
        .assert_contains("MemberDecorate 2 Offset 64");
}

#[test]
fn subgroup_operations_widen_16_bit_integers() {
    compile_expression("i16", "subgroupMin(ish)").assert_contains("GroupNonUniformSMin %int");
    compile_expression("u16", "subgroupShuffle(ush, u)")
        .assert_contains("GroupNonUniformShuffle %uint");
    compile_expression("u64", "subgroupAdd(ul)").assert_contains("GroupNonUniformIAdd %ulong");
}

#[test]
fn stage_inputs_are_widened_or_flat() {
    let listing = compile_shader(
        "@fragment fn main(@location(0) @interpolate(flat) a: i16, @location(1) b: f64) {
            out[0] = u32(a) + u32(b);
        }",
    );
    listing.assert_contains("Load %int %a").assert_contains("Decorate %b Flat");
    assert_capabilities(&listing, "Int16 Float64");
}
