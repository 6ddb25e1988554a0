//! `chromium_experimental_subgroup_matrix`, and each error of gpuweb's proposal.

use wgslc_ir::{LanguageFeature, Op, PipelineCheck, Severity, Usage, collect_usages, limits};

use crate::{DAWN, assert_rejected_with, assert_valid_with, list_matrix_ops};

const PRELUDE: &str = "
    enable chromium_experimental_subgroup_matrix, f16;
    alias Left = subgroup_matrix_left<f32, 4, 8>;
    alias Right = subgroup_matrix_right<f32, 16, 4>;
    alias Result = subgroup_matrix_result<f32, 16, 8>;
    alias Bytes = subgroup_matrix_left<i8, 8, 8>;
    override count = 32u;
    @group(0) @binding(0) var<storage, read_write> data: array<f32>;
    @group(0) @binding(1) var<storage> words: array<i32>;
    @group(0) @binding(2) var<storage> halves: array<f16>;
    @group(0) @binding(3) var<uniform> dynamic: u32;
    var<workgroup> tile: array<f32, 32>;
    var<workgroup> vectors: array<vec3f, 8>;
    var<workgroup> bytes: buffer<128>;
    struct Padded { header: u32, values: array<f32> }";

/// A compute shader with the statements `body`.
fn build_shader(body: &str) -> String {
    format!(
        "{PRELUDE} @compute @workgroup_size(64)
         fn main(@builtin(local_invocation_index) index: u32, @builtin(subgroup_id) subgroup: u32) {{
             {body}
         }}"
    )
}

#[track_caller]
fn assert_errors(cases: &[(&str, &str)]) {
    for (body, expected) in cases {
        assert_rejected_with(&build_shader(body), DAWN, expected);
    }
}

#[test]
fn calls_become_matrix_operations() {
    let product = "matrix_splat 0.0f; matrix_splat 1.0f; matrix_splat 0.0f; \
                   matrix_multiply_accumulate %2, %3, %4";
    for (body, expected) in [
        ("_ = Bytes(-3);", "matrix_splat -3i"),
        (
            "_ = subgroupMatrixLoad<Left, row_major>(&data, 1i, 4);",
            "matrix_load[row_major] @data, 1u, 4u",
        ),
        (
            "_ = subgroupMatrixLoad<Left>(&data, 1, true, 8);",
            "matrix_load[col_major] @data, 1u, 8u",
        ),
        // Only the older overloads count 8-bit components.
        (
            "_ = subgroupMatrixLoad<Bytes>(&words, 4, false, 8);",
            "matrix_load[row_major] @words, 1u, 2u",
        ),
        (
            "_ = subgroupMatrixLoad<Bytes, row_major>(&words, 4, 8);",
            "matrix_load[row_major] @words, 4u, 8u",
        ),
        (
            "subgroupMatrixStore<col_major>(&data, 0, Left(), 8);",
            "matrix_splat 0.0f; matrix_store[col_major] @data, 0u, 8u, %2",
        ),
        (
            "subgroupMatrixStore(&data, 0, Left(), false, 4);",
            "matrix_splat 0.0f; matrix_store[row_major] @data, 0u, 4u, %2",
        ),
        ("_ = subgroupMatrixMultiply<f32>(Left(), Right(1));", product),
        ("_ = subgroupMatrixMultiply<Result>(Left(), Right(1));", product),
        ("_ = subgroupMatrixMultiplyAccumulate(Left(), Right(1), Result());", product),
        ("_ = subgroupMatrixMultiplyAccumulate<Result>(Left(), Right(1), Result());", product),
        (
            "_ = subgroupMatrixScalarAdd(Left(), 2);",
            "matrix_splat 0.0f; matrix_splat 2.0f; matrix_add %2, %3",
        ),
        (
            "_ = subgroupMatrixScalarSubtract(Left(), 2);",
            "matrix_splat 0.0f; matrix_splat 2.0f; matrix_subtract %2, %3",
        ),
        ("_ = subgroupMatrixScalarMultiply(Bytes(), 2);", "matrix_splat 0i; matrix_scale %2, 2i"),
    ] {
        let checked = assert_valid_with(&build_shader(body), DAWN);
        assert_eq!(list_matrix_ops(&checked).join("; "), expected, "{body}");
    }
}

#[test]
fn valid_uses_are_accepted() {
    for body in [
        "_ = subgroupAdd(1u);",
        "var all = array<Left, 2>(); all[dynamic] = Left(1); let p = &all; _ = array(p[0], p[1]);",
        "_ = subgroupMatrixLoad<Left, row_major>(&tile, 0, 4);",
        "_ = subgroupMatrixLoad<Left, row_major>(&tile, dynamic, i32(dynamic));",
        "_ = subgroupMatrixLoad<Left, row_major>(&vectors, 0, 1);",
        "_ = subgroupMatrixLoad<Left, row_major>(bufferView<array<f32>>(&bytes, 0), 0, 4);",
        "if subgroup == 0 { subgroupMatrixStore<row_major>(&data, subgroup, Left(), 4); }",
        "subgroupMatrixStore<row_major>(&data, 0, subgroupMatrixLoad<Left, row_major>(&tile, 0, 4), 4);",
        "subgroupMatrixStore<row_major>(&data, 0, array<Left, 2>()[1], 4);",
        "const u8 = 8; var m: subgroup_matrix_left<i8, u8, u8 * 2>;",
    ] {
        assert_eq!(assert_valid_with(&build_shader(body), DAWN).warnings, [], "{body}");
    }
}

#[test]
fn an_invalid_type_or_expression_is_an_error() {
    assert_errors(&[
        ("var m: subgroup_matrix_left<bool, 8, 8>;", "a subgroup matrix cannot hold `bool`"),
        ("var m: subgroup_matrix_left<vec2f, 8, 8>;", "a subgroup matrix cannot hold `vec2f`"),
        ("var m: subgroup_matrix_left<f32, 0, 8>;", "a column count must be at least 1"),
        ("var m: subgroup_matrix_left<f32, 8, 65536>;", "a row count must be at most 65535"),
        ("var m: subgroup_matrix_left<f32, count, 8>;", "must be a const-expression"),
        ("var m: subgroup_matrix_left<f32, 8.0, 8>;", "must be an `i32` or a `u32`"),
        ("var m: subgroup_matrix_left<f32, 8>;", "a column count and a row count"),
        ("var x: u8;", "unknown type `u8`"),
        (
            "let m: subgroup_matrix_left<f32, 8, 4> = Left();",
            "expected `subgroup_matrix_left<f32, 8, 4>`",
        ),
        ("let m: subgroup_matrix_right<f32, 4, 8> = Left();", "expected `subgroup_matrix_right"),
        ("_ = Left(1i);", "expected `f32`, found `i32`"),
        ("_ = Left(1, 2);", "takes 1 argument"),
        ("Left();", "must be used"),
        ("const m = Left();", "const-expression"),
        ("const m = array<Left, 2>();", "const-expression"),
        ("_ = Left()[0];", "index"),
        ("_ = Left().x;", "has no member `x`"),
        ("_ = Left() + Left();", "cannot apply `+`"),
        ("_ = -Left();", "cannot apply `-`"),
    ]);
    let without_f16 = "enable chromium_experimental_subgroup_matrix; \
                       alias M = subgroup_matrix_left<f16, 8, 8>;";
    assert_rejected_with(without_f16, DAWN, "needs the `f16` extension");
    let without_directive = "alias M = subgroup_matrix_left<f32, 8, 8>;";
    assert_rejected_with(without_directive, DAWN, "needs the `chromium_experimental_subgroup");
}

#[test]
fn a_matrix_is_only_in_the_function_memory_of_a_compute_shader() {
    for (declarations, expected) in [
        ("var<private> m: Left;", "the `private` address space cannot hold"),
        ("var<workgroup> m: array<Left, 2>;", "the `workgroup` address space cannot hold"),
        (
            "struct S { m: Left } @group(1) @binding(0) var<storage> s: S;",
            "the `storage` address space cannot hold",
        ),
        ("@group(1) @binding(0) var<uniform> m: Left;", "the `uniform` address space cannot hold"),
        ("fn f(p: ptr<private, Left>) {}", "the `private` address space cannot hold"),
        ("fn f() { _ = bufferView<Left>(&bytes, 0); }", "cannot view a buffer as `Left`"),
        ("override m: Left;", "`override`"),
        ("const m = Left();", "const-expression"),
        ("struct S { @location(0) m: Left }", "holds a numeric scalar or vector"),
        (
            "@fragment fn f() { var m: array<Left, 2>; }",
            "a fragment shader cannot use a subgroup matrix",
        ),
        (
            "fn g() { _ = Left(); } @fragment fn f() { g(); }",
            "a fragment shader cannot use a subgroup matrix",
        ),
    ] {
        assert_rejected_with(&format!("{PRELUDE} {declarations}"), DAWN, expected);
    }
}

#[test]
fn an_invalid_load_or_store_is_an_error() {
    assert_errors(&[
        ("_ = subgroupMatrixLoad(&data, 0, 4);", "wrong number of arguments"),
        ("_ = subgroupMatrixLoad<Left>(&data, 0, 4);", "wrong number of arguments"),
        ("subgroupMatrixStore<row_major>();", "wrong number of arguments"),
        ("subgroupMatrixLoad<Left, row_major>(&data, 0, 4);", "must be used"),
        ("_ = subgroupMatrixLoad<mat2x2f, row_major>(&data, 0, 4);", "expected a subgroup matrix"),
        ("_ = subgroupMatrixLoad<Left, rows>(&data, 0, 4);", "unknown majorness `rows`"),
        ("_ = subgroupMatrixLoad<Left>(&data, 0, dynamic == 0, 8);", "must be a const-expression"),
        ("_ = subgroupMatrixLoad<Left>(&words, 0, true, 8);", "a pointer to an array of `f32`"),
        ("_ = subgroupMatrixLoad<Left, row_major>(tile, 0, 4);", "expected a pointer to an array"),
        (
            "_ = subgroupMatrixLoad<Left, row_major>(&data[0], 0, 4);",
            "expected a pointer to an array",
        ),
        (
            "_ = subgroupMatrixLoad<Left, row_major>(bufferView<array<mat2x2f>>(&bytes, 0), 0, 4);",
            "numeric scalars or vectors",
        ),
        ("_ = subgroupMatrixLoad<Left, row_major>(&halves, 0, 8);", "elements are smaller than"),
        (
            "var a: array<f32, 32>; _ = subgroupMatrixLoad<Left, row_major>(&a, 0, 4);",
            "not `function`",
        ),
        ("_ = subgroupMatrixLoad<Left, row_major>(&data, -1, 4);", "an offset must be at least 0"),
        (
            "_ = subgroupMatrixLoad<Left, row_major>(&data, 0, 4f);",
            "a stride must be an `i32` or a `u32`",
        ),
        ("subgroupMatrixStore<row_major>(&words, 0, Left(), 4);", "the access mode `read`"),
        ("subgroupMatrixStore<row_major>(&data, 0, 1f, 4);", "expected a subgroup matrix"),
        ("_ = subgroupMatrixStore<row_major>(&data, 0, Left(), 4);", "does not return a value"),
    ]);
}

#[test]
fn a_constant_stride_or_extent_must_fit() {
    assert_errors(&[
        (
            "_ = subgroupMatrixLoad<Left, row_major>(&data, 0, 3);",
            "must be at least 4 array elements",
        ),
        ("subgroupMatrixStore<col_major>(&data, dynamic, Left(), 7);", "must be at least 8 array"),
        ("_ = subgroupMatrixLoad<Bytes, row_major>(&words, 0, 1);", "must be at least 2 array"),
        ("_ = subgroupMatrixLoad<Left, row_major>(&tile, 1, dynamic);", "needs 33 elements"),
        ("subgroupMatrixStore<row_major>(&tile, dynamic, Left(), 5);", "needs 39 elements"),
        ("_ = subgroupMatrixLoad<Left, row_major>(&vectors, 1, 1);", "needs 9 elements"),
        ("_ = subgroupMatrixLoad<Right, row_major>(&tile, dynamic, dynamic);", "needs 64 elements"),
        (
            "_ = subgroupMatrixLoad<Left, row_major>(&tile, 0, 0xFFFFFFFF);",
            "needs 30064771069 elements",
        ),
        (
            "_ = subgroupMatrixLoad<Left, row_major>(bufferView<array<f32>>(&bytes, 4), 0, 4);",
            "needs 132 bytes",
        ),
        (
            "let p = bufferView<Padded>(&bytes, 0); subgroupMatrixStore<row_major>(&p.values, 0, Left(), 4);",
            "needs 132 bytes",
        ),
        (
            "_ = subgroupMatrixLoad<Left, row_major>(bufferArrayView<array<f32>>(&bytes, 0, 64), 0, 4);",
            "needs 128 bytes",
        ),
    ]);
}

#[test]
fn an_override_stride_is_checked_at_pipeline_creation() {
    let source = build_shader("_ = subgroupMatrixLoad<Left, row_major>(&data, 0, count);");
    let module = assert_valid_with(&source, DAWN).module;
    let checks = &module.pipeline_checks[module.functions.as_slice()[0].pipeline_checks];
    let is_matrix_check =
        |check| matches!(check, &PipelineCheck::Operands { op: Op::SubgroupMatrix(_), .. });
    assert!(checks.iter().any(is_matrix_check));
}

#[test]
fn a_runtime_sized_array_must_hold_the_matrix() {
    let source = build_shader("load(&words);")
        + "fn load(p: ptr<storage, array<i32>>) { _ = subgroupMatrixLoad<Bytes, row_major>(p, 0, 2); }";
    let usages = collect_usages(&assert_valid_with(&source, DAWN).module).unwrap();
    assert!(matches!(usages.as_slice().concat()[..], [Usage::Viewed { bytes: 64, .. }]));
}

#[test]
fn a_load_and_a_store_count_in_alias_analysis() {
    let source = build_shader("copy(&tile);")
        + "fn copy(p: ptr<workgroup, array<f32, 32>>) {
               subgroupMatrixStore<row_major>(&tile, 0, subgroupMatrixLoad<Left, row_major>(p, 0, 4), 4);
           }";
    assert_rejected_with(&source, DAWN, "both through this pointer and by name");
}

#[test]
fn invalid_arithmetic_is_an_error() {
    assert_errors(&[
        ("_ = subgroupMatrixMultiply(Left(), Right());", "wrong number of arguments"),
        ("_ = subgroupMatrixMultiply<f32>(Left(), Left());", "expected a `subgroup_matrix_right`"),
        (
            "_ = subgroupMatrixMultiply<f32>(Result(), Right());",
            "expected a `subgroup_matrix_left`",
        ),
        (
            "_ = subgroupMatrixMultiply<Left>(Left(), Right());",
            "expected a `subgroup_matrix_result`",
        ),
        ("_ = subgroupMatrixMultiply<u8>(Left(), Right());", "cannot have `u8` components"),
        ("_ = subgroupMatrixMultiply<f32>(Bytes(), Right());", "different component types"),
        (
            "_ = subgroupMatrixMultiply<f32>(subgroup_matrix_left<f32, 8, 4>(), Right());",
            "column count, 8, differs from the right row count, 4",
        ),
        (
            "_ = subgroupMatrixMultiplyAccumulate(Left(), Right(), subgroup_matrix_result<f32, 8, 16>());",
            "the product has 16 columns and 8 rows",
        ),
        (
            "_ = subgroupMatrixMultiplyAccumulate<Left>(Left(), Right(), Result());",
            "expected `Left`",
        ),
        ("_ = subgroupMatrixMultiplyAccumulate(Left(), Right());", "takes 3 arguments"),
        ("_ = subgroupMatrixScalarAdd(Bytes(), 1u);", "expected `i32`, found `u32`"),
        ("_ = subgroupMatrixScalarAdd<f32>(Left(), 1);", "takes no template arguments"),
        ("_ = subgroupMatrixScalarMultiply(2f, Left());", "expected a subgroup matrix"),
        ("subgroupMatrixScalarSubtract(Left(), 1);", "must be used"),
    ]);
}

/// Statements with one uniformity failure, and a part of its message.
const NON_UNIFORM_CASES: &[(&str, &str)] = &[
    ("if index == 0 { _ = Left(); }", "must be executed in subgroup-uniform control flow"),
    ("if index == 0 { var m: array<Left, 2>; }", "`m` must be declared in subgroup-uniform"),
    ("_ = Left(f32(index));", "the scalar given to"),
    ("_ = subgroupMatrixLoad<Left, row_major>(&data, index, 4);", "the offset given to"),
    ("subgroupMatrixStore<row_major>(&data, 0, Left(), index);", "the stride given to"),
    (
        "subgroupMatrixStore<row_major>(&data, 0, array<Left, 2>()[index], 4);",
        "the matrix given to",
    ),
    (
        "_ = subgroupMatrixLoad<Left, row_major>(bufferView<array<f32>>(&bytes, index), 0, 4);",
        "the pointer given to",
    ),
    (
        "_ = subgroupMatrixMultiply<f32>(Left(), array<Right, 2>()[index]);",
        "the right matrix given to",
    ),
    ("_ = subgroupMatrixScalarMultiply(Left(), data[0]);", "the scalar given to"),
];

#[test]
fn control_flow_and_operands_must_be_subgroup_uniform() {
    assert_errors(NON_UNIFORM_CASES);
    let source = build_shader("fill(f32(index));") + "fn fill(x: f32) { _ = Left(x); }";
    assert_rejected_with(&source, DAWN, "the scalar given to");
    let features = DAWN.without(LanguageFeature::SubgroupUniformity);
    assert_rejected_with(&build_shader("_ = Left(f32(subgroup));"), features, "must be uniform");
}

#[test]
fn either_name_of_the_rule_filters_uniformity_failures() {
    for (body, expected) in NON_UNIFORM_CASES {
        for rule in ["chromium . subgroup_matrix_uniformity", "subgroup_matrix_uniformity"] {
            let source = format!("diagnostic(off, {rule}); {}", build_shader(body));
            assert_eq!(assert_valid_with(&source, DAWN).warnings, []);
            let source = build_shader(&format!("@diagnostic(warning, {rule}) {{ {body} }}"));
            let warnings = assert_valid_with(&source, DAWN).warnings;
            assert!(matches!(&warnings[..], [warning] if warning.severity == Severity::Warning));
        }
        let source = format!("diagnostic(off, subgroup_uniformity); {}", build_shader(body));
        assert_rejected_with(&source, DAWN, expected);
    }
    let conflict = "diagnostic(off, chromium.subgroup_matrix_uniformity);
                    diagnostic(info, subgroup_matrix_uniformity);";
    assert_rejected_with(conflict, DAWN, "two filters set the severity");
}

#[test]
fn the_number_of_matrix_types_is_limited() {
    let build_aliases = |count: usize| {
        let aliases = (1..=count)
            .map(|rows| format!("alias M{rows} = subgroup_matrix_left<f32, 8, {rows}>;"));
        format!("enable chromium_experimental_subgroup_matrix; {}", aliases.collect::<String>())
    };
    assert_valid_with(&build_aliases(limits::MAX_SUBGROUP_MATRIX_TYPES), DAWN);
    assert_rejected_with(
        &build_aliases(limits::MAX_SUBGROUP_MATRIX_TYPES + 2),
        DAWN,
        "at most 256",
    );
}
