//! Local name resolution, module-scope references and diagnostic filters.

use wgslc_frontend::filters::TriggeringRule;
use wgslc_frontend::syntax::{Ast, ExprKind};
use wgslc_ir::{Severity, Span};

use crate::{assert_rejected, parse_valid};

/// The non-local names that the first declaration references.
fn collect_references(source: &str) -> Vec<&str> {
    let ast = parse_valid(source);
    ast[ast.decls.as_slice()[0].references]
        .iter()
        .map(|reference| ast.get_text(reference.symbol))
        .collect()
}

/// For each use of a local, the index of its declaration among the locals.
fn collect_local_uses(ast: &Ast) -> Vec<usize> {
    let uses = ast.exprs.as_slice().iter().filter_map(|expr| match expr.kind {
        ExprKind::Local(local) => ast.locals.ids().position(|other| other == local),
        _ => None,
    });
    uses.collect()
}

#[test]
fn a_local_shadows_from_its_declaration_to_the_end_of_its_block() {
    assert_eq!(collect_references("fn f() { let a = 1; _ = a + b + b; }"), ["b"]);
    assert_eq!(collect_references("fn f() { let a = a; }"), ["a"]);
    assert_eq!(collect_references("fn f() { { let a = 1; } _ = a; }"), ["a"]);
    assert_eq!(
        collect_references("fn f() { for (var i = 0; i < 1; i++) { _ = i; } _ = j + i; }"),
        ["j", "i"]
    );
    assert_eq!(
        collect_references("fn f() { loop { let a = 1; continuing { break if a; } } }"),
        [""; 0]
    );
    let ast = parse_valid("fn f(a: T) { _ = a; { let a = a; _ = a; } _ = a; }");
    assert_eq!(collect_local_uses(&ast), [0, 0, 1, 0]);
}

#[test]
fn parameters_are_not_in_scope_in_the_signature() {
    assert_eq!(
        collect_references("@workgroup_size(n) fn f(a: T, b: a, n: T) -> b {}"),
        ["n", "T", "a", "b"]
    );
}

#[test]
fn a_scope_declares_a_name_once() {
    assert_rejected("const a = 1; fn a() {}", "declared twice");
    assert_rejected("fn f(a: T, a: T) {}", "declared twice");
    assert_rejected("fn f(a: T) { let a = 1; }", "declared twice");
    assert_rejected("fn f() { let a = 1; { } var a = 1; }", "declared twice");
    parse_valid("fn f() { for (var i = 0;;) { let i = 1; } let i = 1; let f = 1; }");
    parse_valid("fn f() { loop { let a = 1; continuing { let a = 2; } } }");
}

#[test]
fn the_innermost_filter_applies() {
    let source = "
        diagnostic(info, derivative_uniformity);
        @diagnostic(warning, derivative_uniformity)
        fn f() {
            @diagnostic(off, derivative_uniformity) if a @diagnostic(error, derivative_uniformity) {
                b();
            } else if c {} d();
        }
        fn g() @diagnostic(off, subgroup_uniformity) { e(); }";
    let ast = parse_valid(source);
    let get_severity_at = |rule, text| {
        let start = source.find(text).unwrap() as u32;
        ast.filters.get_severity(rule, Span { start, end: start + 1 })
    };
    let derivative = ["a @", "b()", "c {}", "d()", "e()"]
        .map(|text| get_severity_at(TriggeringRule::DerivativeUniformity, text));
    let [error, warning, info] = [Severity::Error, Severity::Warning, Severity::Info].map(Some);
    assert_eq!(derivative, [None, error, None, warning, info]);
    assert_eq!(
        ["d()", "e()"].map(|text| get_severity_at(TriggeringRule::SubgroupUniformity, text)),
        [error, None]
    );
}

#[test]
fn only_directives_may_repeat_a_filter() {
    parse_valid("diagnostic(off, a.b); diagnostic(off, a.b); diagnostic(info, a.c);");
    assert_rejected("diagnostic(off, a.b); diagnostic(info, a.b);", "two filters");
    assert_rejected("@diagnostic(off, a.b) @diagnostic(off, a.b) fn f() {}", "two filters");
}

#[test]
fn every_kind_of_block_takes_a_filter() {
    let template =
        "fn f() @ { @ {} @ if a @ {} else if a @ {} else @ {} @ while a @ {} @ for (;;) @ {}
        @ switch a @ { case 1, default, @ {} default: @ {} } @ loop @ { continuing @ {} } }";
    parse_valid(&template.replace('@', "@diagnostic(off, derivative_uniformity,)"));
}
