//! Function tags at call sites, and diagnostic severity. WGSL: Uniformity Rules for Function Calls

use wgslc_ir::Severity::{Error, Info, Warning};

use crate::{assert_module_accepted, assert_module_rejected, collect_severities};

/// Declares a function `g` from `callee`, its text after the name, and a caller with `body`.
fn format_caller(callee: &str, body: &str) -> String {
    format!("fn g{callee} fn f() {{ {body} }}")
}

#[test]
fn requirements_propagate_to_callers() {
    assert_module_rejected(&format_caller("() { barrier(); }", "if non_uniform == 0 { g(); }"));
    assert_module_rejected(&format_caller(
        "(a: i32, b: i32) { require_uniform(b); }",
        "g(0, non_uniform);",
    ));
    assert_module_accepted(&format_caller(
        "(a: i32, b: i32) { require_uniform(b); }",
        "g(non_uniform, 0);",
    ));
}

#[test]
fn return_value_depends_only_on_reachable_parameters() {
    let second = "(a: i32, b: i32) -> i32 { return b; }";
    assert_module_accepted(&format_caller(second, "require_uniform(g(non_uniform, 0));"));
    assert_module_rejected(&format_caller(second, "require_uniform(g(0, non_uniform));"));
    assert_module_rejected(&format_caller(
        "() -> i32 { return non_uniform; }",
        "require_uniform(g());",
    ));
    assert_module_rejected(&format_caller(
        "(a: i32) -> i32 { if a == 0 { return 1; } return 2; }",
        "require_uniform(g(non_uniform));",
    ));
    let loop_carried = "(a: i32) -> i32 { var x = 0; var y = 0; while uniform_value == 0 { x = y; y = a; } return x; }";
    assert_module_rejected(&format_caller(loop_carried, "require_uniform(g(non_uniform));"));
}

#[test]
fn parameter_contents_can_be_required_to_be_uniform() {
    let reads = "(p: ptr<function, i32>) { require_uniform(*p); }";
    assert_module_rejected(&format_caller(reads, "var x = non_uniform; g(&x);"));
    assert_module_rejected(&format_caller(reads, "var a: array<i32, 2>; g(&a[non_uniform]);"));
    assert_module_accepted(&format_caller(
        "(p: ptr<function, i32>) { *p = 1; require_uniform(*p); }",
        "var x = non_uniform; g(&x);",
    ));
}

#[test]
fn pointer_parameter_tags_apply_to_the_argument_contents() {
    let sets = "(p: ptr<function, i32>, a: i32) { *p = a; }";
    assert_module_accepted(&format_caller(
        sets,
        "var x = non_uniform; g(&x, 1); require_uniform(x);",
    ));
    assert_module_rejected(&format_caller(
        sets,
        "var x = 0; g(&x, non_uniform); require_uniform(x);",
    ));
    assert_module_rejected(&format_caller(
        sets,
        "var x = 0; if non_uniform == 0 { g(&x, 1); } require_uniform(x);",
    ));
    assert_module_rejected(&format_caller(
        sets,
        "var a = array(0, non_uniform); g(&a[0], 1); require_uniform(a[1]);",
    ));
    assert_module_rejected(&format_caller(
        sets,
        "var x = 0; while uniform_value == 0 { require_uniform(x); g(&x, non_uniform); }",
    ));
    let early_return = "(p: ptr<function, i32>) { if uniform_value == 0 { return; } *p = 1; }";
    assert_module_rejected(&format_caller(
        early_return,
        "var x = non_uniform; g(&x); require_uniform(x);",
    ));
}

#[test]
fn pointer_parameters_are_independent_across_batches() {
    let list = |item: fn(usize) -> String| (0..100).map(item).collect::<String>();
    let g = format!("({}) {{ *p70 = *p3; }}", list(|i| format!("p{i}: ptr<function, i32>,")));
    let call = format!(
        "{} v3 = non_uniform; g({});",
        list(|i| format!("var v{i} = 0;")),
        list(|i| format!("&v{i},"))
    );
    assert_module_rejected(&format_caller(&g, &format!("{call} require_uniform(v70);")));
    assert_module_accepted(&format_caller(&g, &format!("{call} require_uniform(v6 + v69 + v71);")));
}

#[test]
fn filters_apply_at_the_builtin_call_site() {
    let filtered = |severity| format!("@diagnostic({severity}, derivative_uniformity)");
    let in_callee = |severity| {
        let g = format!("() {} {{ _ = dpdx(1.0); }}", filtered(severity));
        collect_severities(&format_caller(&g, "if non_uniform == 0 { g(); }"))
    };
    assert_eq!(in_callee("off"), []);
    assert_eq!(in_callee("info"), [Info]);
    assert_eq!(in_callee("warning"), [Warning]);
    let off = filtered("off");
    assert_module_rejected(&format_caller(
        "() { _ = dpdx(1.0); }",
        &format!("{off} if non_uniform == 0 {{ g(); }}"),
    ));
    assert_module_rejected(&format!("{off} fn f() {{ if non_uniform == 0 {{ barrier(); }} }}"));
}

#[test]
fn a_warning_does_not_hide_an_error() {
    let both = "@diagnostic(warning, derivative_uniformity) { _ = dpdx(1.0); } _ = dpdy(1.0);";
    assert_eq!(
        collect_severities(&format!("fn f() {{ if non_uniform == 0 {{ {both} }} }}")),
        [Error]
    );
    assert_eq!(
        collect_severities(&format_caller(
            &format!("() {{ {both} }}"),
            "if non_uniform == 0 { g(); }"
        )),
        [Error]
    );
}

#[test]
fn each_cause_is_reported_once() {
    let twice = "if non_uniform == 0 { barrier(); barrier(); }";
    assert_eq!(collect_severities(&format!("fn f() {{ {twice} {twice} }}")), [Error, Error]);
}
