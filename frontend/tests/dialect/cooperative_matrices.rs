//! `wgpu_cooperative_matrix`.

use crate::{assert_rejected, assert_valid, list_matrix_ops};

/// A compute shader with the statements `body`.
fn build_shader(body: &str) -> String {
    format!(
        "enable wgpu_cooperative_matrix, f16;
         var<private> a: coop_mat8x8<f32, A>;
         const b = coop_mat8x8<f32, B>();
         @group(0) @binding(0) var<storage, read_write> data: array<f32>;
         @group(0) @binding(1) var<storage> halves: array<vec2h>;
         @compute @workgroup_size(64) fn main() {{ var c: coop_mat8x8<f32, C>; {body} }}"
    )
}

#[test]
fn calls_and_operators_become_matrix_operations() {
    for (body, expected) in [
        ("_ = coopLoad<coop_mat16x16<f32, A>>(&data[4]);", "matrix_load[col_major] %1, 0u, 16u"),
        ("_ = coopLoadT<coop_mat8x8<f16, B>>(&halves[0], 3);", "matrix_load[row_major] %1, 0u, 3u"),
        ("coopStore(c, &data[0], 9u);", "matrix_store[col_major] %2, 0u, 9u, %1"),
        ("coopStoreT(c, &data[0]);", "matrix_store[row_major] %2, 0u, 8u, %1"),
        ("c += c;", "matrix_add %1, %2"),
        ("c = c - c;", "matrix_subtract %1, %2"),
        ("c = 2 * c;", "matrix_scale %1, 2.0f"),
        ("c *= 0.5;", "matrix_scale %1, 0.5f"),
        (
            "c = coopMultiplyAdd(a, b, c);",
            "matrix_multiply_accumulate %1, coop_mat8x8<f32, B>(), %2",
        ),
    ] {
        let checked = assert_valid(&build_shader(body));
        assert_eq!(list_matrix_ops(&checked), [expected], "{body}");
        assert_eq!(checked.warnings, [], "{body}");
    }
}

#[test]
fn a_load_has_the_component_type_of_its_pointer() {
    let body = "let m: coop_mat8x8<f16, A> = coopLoad<coop_mat8x8<f32, A>>(&halves[0]);";
    let warnings = assert_valid(&build_shader(body)).warnings;
    assert_eq!(warnings[0].message, "the result has `f16` components, as the pointer has");
}

#[test]
fn a_uniformity_failure_is_a_warning() {
    let warnings =
        assert_valid(&build_shader("if data[0] > 0 { coopStore(c, &data[0]); }")).warnings;
    assert!(warnings[0].message.ends_with("must be executed in subgroup-uniform control flow"));
}

#[test]
fn an_invalid_use_is_an_error() {
    for (body, expected) in [
        ("var m: coop_mat8x8<i32, A>;", "a cooperative matrix cannot hold `i32`"),
        ("var m: coop_mat8x8<u8, A>;", "a cooperative matrix cannot hold `u8`"),
        ("var m: coop_mat8x8<f32, D>;", "unknown role `D`"),
        ("let A = 1; var m: coop_mat8x8<f32, A>;", "expected a role, but `A` is declared"),
        ("_ = coop_mat8x8();", "takes a component type and a role"),
        ("_ = coop_mat8x8<f32, A>(1);", "takes 0 arguments"),
        ("_ = coopLoad(&data[0]);", "wrong number of arguments or template arguments"),
        ("_ = coopLoad<f32>(&data[0]);", "expected a cooperative matrix, found `f32`"),
        ("_ = coopLoad<coop_mat8x8<f32, A>>(&data);", "a pointer to an `f32` scalar or vector"),
        ("coopLoad<coop_mat8x8<f32, A>>(&data[0]);", "must be used"),
        ("var x: array<f32, 64>; coopStore(c, &x[0]);", "`workgroup` memory, not `function`"),
        ("coopStore(coop_mat8x8<f16, C>(), &halves[0]);", "the access mode `read`"),
        ("coopStore(coop_mat8x8<f16, C>(), &data[0]);", "a pointer to an `f16` scalar or vector"),
        ("coopStore(c, &data[0], 1.5);", "a stride must be an `i32` or a `u32`"),
        ("c = coopMultiplyAdd(a, a, c);", "expected a matrix with the role `B`"),
        ("_ = coopMultiplyAdd(a, b, coop_mat16x16<f32, C>());", "the product has 8 columns"),
        ("_ = a + c;", "cannot apply `+`"),
        ("_ = a * b;", "cannot apply `*`"),
        ("_ = c * 1h;", "expected `f32`, found `f16`"),
    ] {
        assert_rejected(&build_shader(body), expected);
    }
    let shader = build_shader("");
    assert_rejected(
        &shader.replace("<private>", "<workgroup>"),
        "`workgroup` address space cannot",
    );
    for statement in ["_ = a;", "let m = b;", "ignore(b);"] {
        let source = format!(
            "{shader} fn ignore(m: coop_mat8x8<f32, B>) {{}} @fragment fn f() {{ {statement} }}"
        );
        assert_rejected(&source, "a fragment shader cannot use a cooperative matrix");
    }
}
