//! The right operand of `&&` or `||` is speculated only if that is unobservable.

use wgslc::Options;

use crate::{compile_kernel, compile_kernel_with, configure_safety};

/// `marker` is an instruction that only `right` has.
#[track_caller]
fn assert_branches(is_expected: bool, options: &Options, right: &str, marker: &str) {
    let declarations = "
        var<workgroup> cell: u32;
        @group(0) @binding(0) var<storage, read_write> counter: atomic<u32>;
        @group(0) @binding(1) var t: texture_2d<u32>;";
    for operator in ["&&", "||"] {
        let body = format!("out[0] = u32(f > g {operator} {right} > 7);");
        let listing = compile_kernel_with(options, declarations, &body);
        assert_eq!(listing.is_conditional(marker), is_expected, "{listing}");
    }
}

#[test]
fn cheap_operands_without_side_effects_are_speculated() {
    assert_branches(false, &Options::default(), "u / v", "UDiv");
    assert_branches(false, &Options::default(), "words[u]", "AccessChain %words");
}

#[test]
fn effects_and_racy_loads_stay_behind_a_branch() {
    let options = Options::default();
    assert_branches(true, &options, "atomicAdd(&counter, 1)", "AtomicIAdd");
    assert_branches(true, &options, "atomicLoad(&counter)", "AtomicLoad");
    assert_branches(true, &options, "cell", "Load %cell");
    assert_branches(true, &options, "subgroupAdd(u)", "GroupNonUniformIAdd");
    assert_branches(true, &options, "textureLoad(t, uv.xy, 0).x", "ImageFetch");
}

#[test]
fn poison_in_the_right_operand_does_not_affect_a_short_circuited_result() {
    let right = "FOrdLessThan(Sqrt(f), g)";
    compile_kernel("", "out[0] = u32(f > 0 && sqrt(f) < g);")
        .assert_computes(&format!("Select(FOrdGreaterThan(f, 0), {right}, _)"));
    compile_kernel("", "out[0] = u32(f < 0 || sqrt(f) < g);")
        .assert_computes(&format!("Select(FOrdLessThan(f, 0), _, {right})"));
}

#[test]
fn poison_does_not_pass_a_guard_on_a_specialization_constant() {
    let options = Options { specialization_constants: true, ..Options::default() };
    compile_kernel_with(&options, "override x: f32;", "out[0] = u32(x > 0 && sqrt(x) < 2);")
        .assert_computes("Select(FOrdGreaterThan(_, 0), FOrdLessThan(Sqrt(_), 2), False)");
}

#[test]
fn an_index_or_divisor_in_an_override_expression_stays_behind_its_branch() {
    for optimize in [false, true] {
        let options = Options { specialization_constants: true, optimize, ..Options::default() };
        let small_array_access =
            if optimize { "VectorExtractDynamic" } else { "AccessChain %constant" };
        for (right, marker) in [
            ("array(1u, 5u, 6u, 7u, 8u)[u32(sqrt(x) > 2)] == 1", "AccessChain %constant"),
            ("array(1u, 5u)[u32(sqrt(x) > 2)] == 1", small_array_access),
            ("7u / u32(sqrt(x) > 2) == 1", "UDiv"),
            ("(x < 9 || (x > 20 && u32(sqrt(x)) == 5))", "ConvertFToU"),
        ] {
            for guard in ["x >= 0 &&", "x < 0 ||"] {
                let body = format!("out[0] = u32({guard} {right});");
                let listing = compile_kernel_with(&options, "override x: f32;", &body);
                assert!(listing.is_conditional(marker), "{listing}");
            }
        }
    }
}

#[test]
fn an_override_in_several_right_operands_is_emitted_once() {
    let options = Options { specialization_constants: true, ..Options::default() };
    let mut declarations = "override x: f32; override b0 = sqrt(x) > 2;".to_owned();
    for n in 0..40 {
        declarations += &format!("override b{} = (x > 1 && b{n}) || (x < 9 && !b{n});", n + 1);
    }
    let listing = compile_kernel_with(&options, &declarations, "out[0] = u32(b40);");
    assert_eq!(listing.to_string().matches("Sqrt").count(), 1, "{listing}");
}

#[test]
fn a_float_that_may_be_poison_becomes_an_integer_only_behind_a_branch() {
    assert_branches(true, &Options::default(), "words[u32(h / g)]", "ConvertFToU");
    assert_branches(true, &Options::default(), "u / bitcast<u32>(h / g)", "UDiv");
    assert_branches(false, &Options::default(), "f32(u) / g", "ConvertUToF");
    let optimized = Options { optimize: true, ..Options::default() };
    let body = "var x = 0u; if g != 0 { x = u32(f / g); } out[0] = x;";
    assert!(compile_kernel_with(&optimized, "", body).is_conditional("ConvertFToU"));
}

/// Whether `marker` stays under the guard of `use_of_index`, for `&&` and, optimized, for `if`.
#[track_caller]
fn assert_guarded(is_expected: bool, prologue: &str, use_of_index: &str, marker: &str) {
    let declarations = "
        var<private> stored: u32;
        fn compare_root(x: f32) -> u32 { stored = u32(sqrt(x) > 2); return stored; }";
    for (optimize, statement) in [
        (false, format!("out[0] = u32(f >= 0 && {use_of_index} == 1);")),
        (true, format!("var x = 0u; if f >= 0 {{ x = {use_of_index}; }} out[0] = x;")),
    ] {
        let options = Options { optimize, ..Options::default() };
        let listing =
            compile_kernel_with(&options, declarations, &format!("{prologue} {statement}"));
        assert_eq!(listing.is_conditional(marker), is_expected, "{listing}");
    }
}

#[test]
fn an_index_or_divisor_derived_from_a_float_stays_behind_its_branch() {
    for (prologue, index) in [
        ("", "u32(sqrt(f) > 2)"),
        ("", "select(1u, 2u, sqrt(f) > 2)"),
        ("", "pack2x16float(vec2(sqrt(f)))"),
        ("", "u32(frexp(sqrt(f)).exp)"),
        ("", "bitcast<vec4u>(sqrt(fv)).y + 1"),
        ("let index = u32(sqrt(f));", "index"),
        ("let is_large = log(f) > 2;", "u32(is_large)"),
        ("let index = compare_root(f);", "index"),
        ("_ = compare_root(f);", "stored"),
        ("var index = 0u; for (var n = 0u; n < w; n++) { index += u32(sqrt(f)); }", "index"),
        ("let index = subgroupMax(u32(sqrt(f)));", "index"),
    ] {
        assert_guarded(true, prologue, &format!("words[{index}]"), "AccessChain %words");
        assert_guarded(true, prologue, &format!("u / ({index})"), "UDiv");
        assert_guarded(true, prologue, &format!("(uv + 1)[{index}]"), "VectorExtractDynamic");
    }
}

#[test]
fn poison_that_is_neither_an_index_nor_a_divisor_is_speculated() {
    assert_guarded(false, "", "pack2x16float(vec2(sqrt(f))) / 3", "UDiv");
    assert_guarded(false, "", "words[u] + u32(sqrt(f) > 2)", "AccessChain %words");
}

#[test]
fn an_index_that_the_condition_depends_on_is_speculated() {
    let body = "var n = 0u; while n < 100 && words[n] != 0 { n++; } out[0] = n;";
    let listing = compile_kernel("", body);
    assert!(!listing.is_conditional("AccessChain %words"), "{listing}");
}

#[test]
fn operand_with_a_disabled_check_is_not_speculated() {
    assert_branches(true, &configure_safety(|safety| safety.division = false), "u / v", "UDiv");
    assert_branches(
        true,
        &configure_safety(|safety| safety.index_bounds = false),
        "words[u]",
        "AccessChain %words",
    );
}
