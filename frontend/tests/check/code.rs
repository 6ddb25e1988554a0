//! Snapshots of the checked IR, whose structure lowering and uniformity analysis depend on.

use crate::assert_valid;

#[track_caller]
fn assert_ir_snapshot(name: &str, source: &str) {
    insta::with_settings!({ prepend_module_to_snapshot => false, description => source, omit_expression => true }, {
        insta::assert_snapshot!(name, assert_valid(source).to_string());
    });
}

#[test]
fn references_emit_access_chains_and_values_emit_extracts() {
    assert_ir_snapshot(
        "access",
        "struct S { a: array<vec3f, 2> }
fn f(p: ptr<function, S>, s: S, i: u32) {
    let q = &(*p).a[1];
    *q = p.a[i].zyx * s.a[i][2];
    q.x = f32(1 + 1) * f32(s.a[0].y);
}",
    );
}

#[test]
fn operands_are_evaluated_left_to_right() {
    assert_ir_snapshot(
        "order",
        "var<private> a: array<i32, 4>;
fn g() -> i32 { return 1; }
fn f(c: bool) {
    a[g()] += g();
    let x = a[0] > g() && (false || c);
}",
    );
}

#[test]
fn swizzle_assignment_loads_and_stores_the_vector() {
    assert_ir_snapshot(
        "swizzle-assignment",
        "fn g() -> vec2f { return vec2(); }
fn f(p: ptr<function, vec3f>, i: u32) {
    p.zyx.xz += g();
    p.zy[i] = 1;
    p.zy.x = 2;
}",
    );
}

#[test]
fn control_flow_is_emitted_as_structured_markers() {
    assert_ir_snapshot(
        "control-flow",
        "fn f(n: u32) {
    for (var i = 0u; i < n; i++) {
        if i == 1 { continue; } else if i == 2 { break; }
    }
    switch n { case 1, default { { return; } } case 2 {} }
    loop { continuing { break if n == 0; } }
}",
    );
}

#[test]
fn unreachable_code_is_removed() {
    assert_ir_snapshot(
        "unreachable",
        "fn f() -> i32 {
    loop {
        return 1;
        let done = true;
        continuing { break if done; }
    }
    return 2;
}",
    );
}
