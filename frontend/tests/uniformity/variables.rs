//! Variables and pointers to them. WGSL: Function-scope Variable Value Analysis

use crate::{
    assert_body_accepted, assert_body_rejected, assert_module_accepted, assert_module_rejected,
};

#[test]
fn full_assignment_replaces_the_value() {
    assert_body_rejected("var x = non_uniform; require_uniform(x);");
    assert_body_accepted("var x = non_uniform; x = 1; require_uniform(x);");
    assert_body_accepted("var x = 1; let y = x; x = non_uniform; require_uniform(y);");
    assert_body_rejected("var x = non_uniform; x += 1; require_uniform(x);");
}

#[test]
fn partial_assignment_depends_on_the_previous_value() {
    assert_body_rejected("var v = vec2(non_uniform); v.x = 1; v.y = 1; require_uniform(v.x);");
    assert_body_rejected("var a = array(non_uniform); a[0] = 1; require_uniform(a[0]);");
    assert_body_rejected("var a: array<i32, 2>; a[non_uniform] = 1; require_uniform(a[0]);");
    assert_body_rejected("var a: array<i32, 2>; require_uniform(a[non_uniform]);");
}

#[test]
fn an_assignment_depends_on_its_control_flow() {
    assert_body_rejected("var x = 0; if non_uniform == 0 { x = 1; } require_uniform(x);");
    assert_body_rejected("var x = 0; while non_uniform == 0 { x++; } require_uniform(x);");
}

#[test]
fn if_merges_the_values_of_clauses_that_fall_through() {
    assert_body_rejected(
        "var x = non_uniform; if uniform_value == 0 { x = 1; } require_uniform(x);",
    );
    assert_body_rejected(
        "var x = non_uniform; if uniform_value == 0 {} else { x = 1; } require_uniform(x);",
    );
    assert_body_accepted(
        "var x = non_uniform; if uniform_value == 0 { x = 1; } else { x = 2; } require_uniform(x);",
    );
    assert_body_accepted(
        "var x = 0; if uniform_value == 0 { x = non_uniform; return; } require_uniform(x);",
    );
    assert_body_accepted(
        "var x = 0; if uniform_value == 0 { x = non_uniform; } else { require_uniform(x); }",
    );
    assert_body_rejected(
        "var x = non_uniform; if uniform_value == 0 { if uniform_value == 1 { x = 1; } } else { x = 2; } require_uniform(x);",
    );
}

#[test]
fn else_if_chain_merges_every_clause() {
    let chain = |clauses: [&str; 3]| {
        let [a, b, c] = clauses;
        format!(
            "var x = non_uniform; if uniform_value == 0 {{{a}}} else if uniform_value == 1 {{{b}}} else {{{c}}} require_uniform(x);"
        )
    };
    assert_body_accepted(&chain(["x = 1;", "return;", "x = 3;"]));
    assert_body_accepted(&chain(["x = 1;", "x = 2;", "return;"]));
    assert_body_rejected(&chain(["", "x = 2;", "x = 3;"]));
    assert_body_rejected(&chain(["x = 1;", "", "x = 3;"]));
    assert_body_rejected(&chain(["x = 1;", "x = 2;", ""]));
}

#[test]
fn a_switch_merges_its_cases_and_breaks() {
    assert_body_accepted(
        "var x = non_uniform; switch uniform_value { case 0 { x = 1; break; } default { x = 2; } } require_uniform(x);",
    );
    assert_body_accepted(
        "var x = 0; switch uniform_value { case 0 { x = non_uniform; } default { require_uniform(x); } }",
    );
    assert_body_rejected(
        "var x = 0; switch uniform_value { default { x = non_uniform; if uniform_value == 0 { break; } x = 1; } } require_uniform(x);",
    );
}

#[test]
fn values_are_carried_across_iterations() {
    assert_body_rejected(
        "var x = 0; while uniform_value == 0 { require_uniform(x); x = non_uniform; }",
    );
    assert_body_rejected(
        "var x = 0; var y = 0; while uniform_value == 0 { require_uniform(x); x = y; y = non_uniform; }",
    );
    assert_body_rejected(
        "var x = 0; while uniform_value == 0 { require_uniform(x); while uniform_value == 1 { x = non_uniform; } }",
    );
    assert_body_accepted(
        "var x = 0; while uniform_value == 0 { require_uniform(x); x = non_uniform; x = 1; }",
    );
    assert_body_accepted(
        "while uniform_value == 0 { var x = 0; require_uniform(x); x = non_uniform; }",
    );
    assert_body_accepted("var x = 0; loop { require_uniform(x); x = non_uniform; break; }");
}

#[test]
fn break_and_continue_edges_have_their_own_incoming_values() {
    assert_body_rejected(
        "var x = 0; loop { x = non_uniform; if uniform_value == 0 { break; } x = 1; } require_uniform(x);",
    );
    assert_body_accepted(
        "var x = non_uniform; loop { x = 1; if uniform_value == 0 { break; } x = non_uniform; } require_uniform(x);",
    );
    assert_body_rejected(
        "var x = non_uniform; loop { if uniform_value == 0 { break; } x = 1; break; } require_uniform(x);",
    );
    assert_body_rejected(
        "var x = 0; while uniform_value == 0 { require_uniform(x); x = non_uniform; if uniform_value == 1 { continue; } x = 1; }",
    );
    assert_body_rejected(
        "loop { var x = non_uniform; if uniform_value == 0 { continue; } x = 1; continuing { require_uniform(x); break if true; } }",
    );
    assert_body_accepted(
        "var x = non_uniform; loop { continuing { x = 1; break if uniform_value == 0; } } require_uniform(x);",
    );
}

#[test]
fn pointer_resolves_to_its_root_identifier() {
    assert_body_rejected("var x = 0; let p = &x; x = non_uniform; require_uniform(*p);");
    assert_body_accepted("var x = non_uniform; let p = &x; let q = p; *q = 1; require_uniform(x);");
    assert_body_rejected(
        "var a: array<i32, 2>; var i = non_uniform; let p = &a[i]; i = 0; require_uniform(*p);",
    );
    assert_body_accepted(
        "var a: array<i32, 2>; var i = 0; let p = &a[i]; i = non_uniform; require_uniform(*p);",
    );
}

#[test]
fn a_component_of_a_swizzle_view_is_a_partial_reference() {
    assert_body_rejected(
        "var v = vec2(non_uniform); v.yx[0] = 0; v.yx.y = 0; require_uniform(v.x);",
    );
    assert_body_rejected("var v: vec2i; v.yx[non_uniform] = 1; require_uniform(v.x);");
    assert_body_rejected("var v: vec2i; require_uniform(v.yx[non_uniform]);");
    assert_body_accepted(
        "var v = vec2(non_uniform); v.xxy.zx = vec2(0); require_uniform(v.yx[uniform_value]);",
    );
}

#[test]
fn an_indexed_swizzle_view_is_read_after_its_index() {
    let read_after_store = |before, after| {
        format!(
            "fn store(p: ptr<function, vec2i>) -> i32 {{ *p = vec2({after}); return 0; }}
             fn f() {{ var v = vec2({before}); require_uniform(v.yx[store(&v)]); }}"
        )
    };
    assert_module_rejected(&read_after_store("uniform_value", "non_uniform"));
    assert_module_accepted(&read_after_store("non_uniform", "uniform_value"));
}
