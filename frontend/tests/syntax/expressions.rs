//! Precedence, the rules on mixing operators, and template list discovery.

use crate::{assert_parses_as, assert_rejected, get_initializer, parse_valid};

#[test]
fn precedence_and_associativity() {
    assert_parses_as("a - b - c", "((a - b) - c)");
    assert_parses_as("a + b * c % d - e", "((a + ((b * c) % d)) - e)");
    assert_parses_as("a + b == c << d", "((a + b) == (c << d))");
    assert_parses_as("a == b && c != d * e && f", "(((a == b) && (c != (d * e))) && f)");
    assert_parses_as("a | b | ~c", "((a | b) | (~c))");
    assert_parses_as("-a.b[c].d * !e", "((-a.b[c].d) * (!e))");
    assert_parses_as("*&a & *b", "((*(&a)) & (*b))");
    assert_parses_as("(a + b).c", "(a + b).c");
}

#[test]
fn double_minus_and_ampersand_split_in_expressions() {
    assert_parses_as("a--b", "(a - (-b))");
    assert_parses_as("a---b * c", "(a - ((-(-b)) * c))");
    assert_parses_as("--a", "(-(-a))");
    assert_parses_as("&&a", "(&(&a))");
    parse_valid("fn f() { a--; *p++; (a).b--; for (;; a--) {} }");
}

#[test]
fn mixed_operators_require_parentheses() {
    for mixed in [
        "a & b | c",
        "a ^ b & c",
        "a && b || c",
        "a || b && c",
        "a & b == c",
        "a == b & c",
        "a + b & c",
        "a | b * c",
        "a << b + c",
        "a * b >> c",
        "a << b << c",
        "a && b | c",
        "a | b || c",
        "a && b == c & d",
    ] {
        assert_rejected(&format!("const x = {mixed};"), "need parentheses");
    }
    assert_rejected("const x = a == b == c;", "cannot be chained");
    assert_rejected("const x = a <= b + 1 < c;", "cannot be chained");
    assert_parses_as("(a & b) | (c << (d + e))", "((a & b) | (c << (d + e)))");
}

#[test]
fn template_lists_are_distinguished_from_comparisons() {
    assert_parses_as("f(a < b, c > (d))", "f(a{b, c}(d))");
    assert_parses_as("a < b || c > d", "((a < b) || (c > d))");
    assert_parses_as("f(a < b && c, d > e)", "f(((a < b) && c), (d > e))");
    assert_parses_as("a[b < c] > d", "(a[(b < c)] > d)");
    assert_parses_as("f((a) < b, c > d)", "f((a < b), (c > d))");
    assert_parses_as("f(1f < b, true < b, c > d)", "f((1f < b), (true < b), (c > d))");
    assert_parses_as("a<b<c>>()", "a{b{c}}()");
    assert_parses_as("a<b, f(c > d, e >= f, g >> h),>()", "a{b, f((c > d), (e >= f), (g >> h))}()");
    assert_parses_as("a<b << c>()", "a{(b << c)}()");
    assert_parses_as("a<b <= c>()", "a{(b <= c)}()");
    assert_parses_as("a<(b == c || d != e)>()", "a{((b == c) || (d != e))}()");
    assert_parses_as("a /* */ <b>()", "a{b}()");
}

#[test]
fn a_template_list_ends_inside_a_longer_operator() {
    parse_valid("var<private> a: vec2<f32>=b;");
    parse_valid("var<private> a: array<vec2<f32>>=b;");
    parse_valid("fn f() { if a < b { c >>= d; } for (; a < b; c >>= d) {} }");
}

#[test]
fn spans_include_only_the_parentheses_of_operands() {
    let source = "const x = ((a + b) * -(c));";
    let ast = parse_valid(source);
    assert_eq!(&source[ast[get_initializer(&ast)].span.range()], "(a + b) * -(c)");
}

#[test]
fn only_an_unparenthesized_call_is_a_statement() {
    parse_valid("fn f() { g(); g<a>(); g().a = 1; (g()).a++; _ = (g()); }");
    assert_rejected("fn f() { (g()); }", "not a statement");
    assert_rejected("fn f() { g().a; }", "not a statement");
}
