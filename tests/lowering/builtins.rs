//! Builtins that do not map directly to one GLSL.std.450 or SPIR-V instruction.

use crate::{
    assert_formulas, compile_expression, compile_expression_with, compile_kernel, configure_device,
};

#[test]
fn round_breaks_ties_to_even() {
    compile_expression("f32", "round(f)").assert_computes("RoundEven(f)");
}

#[test]
fn min_max_and_clamp_prefer_the_non_nan_operand() {
    assert_formulas(&[
        ("f32", "min(f, g)", "NMin(f, g)"),
        ("f32", "max(f, g)", "NMax(f, g)"),
        ("f32", "saturate(f)", "NClamp(f, 0, 1)"),
        ("f32", "clamp(f, -2, 2)", "NClamp(f, -2, 2)"),
    ]);
}

#[test]
fn clamp_allows_low_greater_than_high() {
    assert_formulas(&[
        ("i32", "clamp(i, j, k)", "SMin(SMax(i, j), k)"),
        ("u32", "clamp(u, v, 9)", "UMin(UMax(u, v), 9)"),
        ("f32", "clamp(f, g, h)", "NMin(NMax(f, g), h)"),
    ]);
    compile_kernel("", "let low = vec2(1u, 9); out[0] = clamp(uv.xy, low, vec2(5u)).y;")
        .assert_absent("UClamp");
}

#[test]
fn abs_of_an_unsigned_value_is_that_value() {
    compile_expression("u32", "abs(u)").assert_computes("Store(result, u)");
}

#[test]
fn abs_of_a_signed_value_is_a_maximum() {
    compile_expression("i32", "abs(i)").assert_computes("SMax(i, Bitcast(ISub(0, Bitcast(i))))");
}

#[test]
fn smoothstep_allows_reversed_edges() {
    assert_formulas(&[
        ("f32", "smoothstep(f, g, h)", "SmoothStep(0, 1, FDiv(FSub(h, f), FSub(g, f)))"),
        ("f32", "smoothstep(3, 1, h)", "SmoothStep(0, 1, _)"),
        ("f32", "smoothstep(1, 3, h)", "SmoothStep(1, 3, h)"),
    ]);
}

#[test]
fn bit_field_offset_and_count_are_clamped() {
    let field = "UMin(v, 32), UMin(w, ISub(32, UMin(v, 32)))";
    assert_formulas(&[
        ("u32", "extractBits(u, v, w)", &format!("BitFieldUExtract(u, {field})")),
        ("i32", "extractBits(i, v, w)", &format!("BitFieldSExtract(i, {field})")),
        ("i32", "insertBits(i, j, v, w)", &format!("BitFieldInsert(i, j, {field})")),
        ("u32", "extractBits(u, min(v, 24), 8)", "BitFieldUExtract(u, _, 8)"),
        ("u32", "extractBits(u, min(v, 25), 8)", "BitFieldUExtract(u, _, UMin(8, _))"),
    ]);
}

#[test]
fn counting_zeros_gives_32_for_zero() {
    assert_formulas(&[
        ("u32", "countLeadingZeros(u)", "ISub(31, FindUMsb(u))"),
        ("i32", "countLeadingZeros(i)", "ISub(31, FindUMsb(Bitcast(i)))"),
        ("u32", "countTrailingZeros(u)", "UMin(FindILsb(u), 32)"),
        ("i32", "firstLeadingBit(i)", "FindSMsb(i)"),
    ]);
}

#[test]
fn integer_dot_multiplies_and_adds() {
    compile_expression("i32", "dot(iv, jv)")
        .assert_contains("IMul")
        .assert_count(3, "IAdd")
        .assert_absent("Dot");
}

#[test]
fn packed_dot_uses_the_extension_only_if_supported() {
    for (ty, source, op) in
        [("i32", "dot4I8Packed(u, v)", "SDot"), ("u32", "dot4U8Packed(u, v)", "UDot")]
    {
        compile_expression(ty, source)
            .assert_contains("IMul")
            .assert_absent(op)
            .assert_absent("Extension");
        compile_expression_with(
            &configure_device(|device| device.integer_dot_product = true),
            ty,
            source,
        )
        .assert_contains(op);
    }
}

#[test]
fn bytes_are_packed_by_shifts_and_masks() {
    assert_formulas(&[
        ("u32", "pack4xU8(uv)", "ShiftLeftLogical(BitwiseAnd(uv, 255), _)"),
        ("u32", "pack4xI8Clamp(iv)", "BitwiseAnd(Bitcast(SClamp(iv, -128, 127)), 255)"),
        ("u32", "pack4xU8Clamp(uv)", "UClamp(uv, 0, 255)"),
        ("vec4i", "unpack4xI8(u)", "ShiftRightArithmetic(_, 24)"),
        ("vec4u", "unpack4xU8(u)", "ShiftRightLogical(_, 24)"),
    ]);
}

#[test]
fn select_operands_are_reversed() {
    compile_expression("i32", "select(i, j, u < v)")
        .assert_computes("Select(ULessThan(u, v), j, i)");
}

#[test]
fn frexp_and_modf_return_structures() {
    assert_formulas(&[
        ("i32", "frexp(f).exp", "CompositeExtract(FrexpStruct(f), 1)"),
        ("f32", "modf(f).whole", "CompositeExtract(ModfStruct(f), 1)"),
    ]);
}

#[test]
fn any_and_all_of_a_scalar_are_that_scalar() {
    compile_expression("u32", "u32(any(u < v)) + u32(all(i < j))")
        .assert_absent("Any")
        .assert_absent("All");
}

#[test]
fn compare_exchange_puts_the_new_value_first() {
    let body = "out[0] = u32(atomicCompareExchangeWeak(&cell, u, v).exchanged);";
    compile_kernel("@group(0) @binding(0) var<storage, read_write> cell: atomic<u32>;", body)
        .assert_computes("IEqual(AtomicCompareExchange(cell, 1, 0, 0, v, u), u)");
}

#[test]
fn array_length_names_the_block_and_its_member() {
    let declarations = "
        struct List { count: u32, spare: u32, items: array<u32> }
        @group(0) @binding(0) var<storage> list: List;
        fn size(items: ptr<storage, array<u32>>) -> u32 { return arrayLength(items); }";
    compile_kernel(
        declarations,
        "let items = &list.items; out[0] = size(items); out[1] = size(&words);",
    )
    .assert_computes("ArrayLength(list, 2)")
    .assert_computes("ArrayLength(words, 0)");
}

#[test]
fn uniform_load_is_enclosed_in_barriers() {
    for (ty, store, load) in
        [("u32", "cell = u;", "Load %cell"), ("atomic<u32>", "atomicAdd(&cell, u);", "AtomicLoad")]
    {
        let body = format!("{store} out[0] = workgroupUniformLoad(&cell);");
        compile_kernel(&format!("var<workgroup> cell: {ty};"), &body).assert_in_order(&[
            "Load",
            "ControlBarrier",
            load,
            "ControlBarrier",
        ]);
    }
}
