//! Error recovery: which further errors are reported, and which declarations reach the checker.

use wgslc_frontend::parse_and_check;
use wgslc_ir::Features;

use crate::{assert_rejected, parse_source};

/// The source text at the span of each front-end error.
fn get_error_texts(source: &str) -> Vec<&str> {
    let errors = parse_and_check(source, Features::ALL).expect_err("the source has errors");
    errors.iter().map(|error| &source[error.span.unwrap().range()]).collect()
}

#[test]
fn each_statement_and_declaration_gets_its_own_error() {
    let source = "
        fn f() {
            let a = * ];
            for (var i = %; i < 4; i++) { let b = ^; }
            switch a { case = { } default { _ = |; } }
        }
        struct S { a: 1 }
        const c = /;";
    assert_eq!(get_error_texts(source), ["]", "%", "^", "=", "|", "1", "/"]);
}

#[test]
fn uses_of_an_invalid_declaration_are_not_errors() {
    let source = "
        struct S { a: 1 }
        const c = /;
        @grup(0) @binding(0) var<uniform> u: f32;
        fn g(a i32) {}
        fn f(s: S) -> f32 { g(c); return u + missing; }";
    assert_eq!(get_error_texts(source), ["1", "/", "@grup", "a i32", "missing"]);
}

#[test]
fn a_signature_is_kept_when_the_body_is_invalid() {
    assert_eq!(get_error_texts("fn g(a: i32) { _ = %; } fn f() { g(true); }"), ["%", "true"]);
}

#[test]
fn an_invalid_local_shadows_a_module_scope_name() {
    assert_eq!(get_error_texts("fn f() { let f = %; _ = f; }"), ["%"]);
}

#[test]
fn an_invalid_statement_does_not_suppress_other_errors() {
    let source =
        "fn f() { let a: bool = 1; let b = %; if ^ { let c: bool = 2; } let d: bool = 3; }";
    assert_eq!(get_error_texts(source), ["1", "%", "^", "2", "3"]);
}

#[test]
fn a_skipped_statement_causes_no_cascading_errors() {
    for body in [
        "return %;",
        "loop { if a { break % } } return 1;",
        "while % { break; } return 1;",
        "if % { return 1; } return 2;",
        "switch 1 { case 1 {} default % } return 1;",
        "var x = 1 %% 2, y = 2; x = y; let x = 1; return x;",
        "for (var a = %; a < 2; a++) { a += 1; continue; } return 1;",
        "if a { if a {} else if % {} } else if a {} return 1;",
    ] {
        let source = format!("fn f(a: bool) -> i32 {{ {body} }}");
        assert_eq!(get_error_texts(&source), ["%"], "in `{body}`");
    }
}

#[test]
fn a_declared_type_is_kept_when_the_initializer_is_invalid() {
    assert_eq!(
        get_error_texts("fn f() { let a: f32 = missing; let b: bool = a; }"),
        ["missing", "a"]
    );
}

#[test]
fn an_invalid_argument_does_not_suppress_other_errors() {
    let source = "fn g(a: ptr<function, f32>, b: f32) {} fn f() { g(missing, true); }";
    assert_eq!(get_error_texts(source), ["missing", "true"]);
}

#[test]
fn a_missing_semicolon_does_not_hide_type_errors() {
    assert_eq!(get_error_texts("fn f() {\n let a = 1\n let b: bool = a;\n}"), ["", "a"]);
}

#[test]
fn skipped_declarations_cause_no_unresolved_name_errors() {
    assert_eq!(get_error_texts("#import a::b\nfn f() { b(); }"), ["#import"]);
    assert_eq!(get_error_texts("float g() { return 1.0; }\nfn f() { _ = g(); }"), ["float g"]);
    let branches = "#ifdef A\nconst a = 1;\n#else\nconst a = 2;\n#endif";
    assert_eq!(get_error_texts(branches), ["#ifdef", "#else", "#endif"]);
}

#[test]
fn indentation_identifies_the_unclosed_brace() {
    let source = "\nfn f() {\n    if a {\n        b();\n}\n\n@compute fn g() {}\n";
    assert_rejected(source, "never closed");
    assert_eq!(
        parse_source(source).1[0].span.unwrap().start as usize,
        source.find("{\n        b").unwrap()
    );
}

#[test]
fn a_source_truncated_between_tokens_has_at_most_one_error() {
    let source = "enable f16; struct S { @size(8) a: array<f32, 2>, b: u32 }
        @group(0) @binding(0) var<storage, read> s: S; /* note */
        @compute @workgroup_size(1, 2) fn f(@builtin(workgroup_id) id: vec3u) {
            for (var i = 0; i < 4; i++) { switch i { case 1, 2: { g(s.a[i]); } default {} } }
            loop { if a { break; } else if b { continue; } continuing { break if (c); } }
        }";
    for (end, _) in source.match_indices([' ', '(', ')', ',', ';']) {
        let errors = parse_source(&source[..end]).1;
        assert!(errors.len() <= 1, "{errors:?} in `{}`", &source[..end]);
    }
    assert_eq!(parse_source(source).1, []);
}
