//! Blankspace, comments and names.

use wgslc_frontend::syntax::{ExprKind, PREDECLARED};

use crate::{assert_parses_as, assert_rejected, get_initializer, parse_valid};

const LINE_BREAKS: [char; 7] = ['\n', '\u{B}', '\u{C}', '\r', '\u{85}', '\u{2028}', '\u{2029}'];

#[test]
fn all_blankspace_separates_tokens() {
    for blankspace in LINE_BREAKS.into_iter().chain([' ', '\t', '\u{200E}', '\u{200F}']) {
        parse_valid(&format!(
            "const{blankspace}a{blankspace}={blankspace}1{blankspace};{blankspace}"
        ));
    }
    assert_rejected("const\u{A0}a = 1;", "U+00A0 is not blankspace");
}

#[test]
fn only_a_line_break_ends_a_line_comment() {
    for line_break in LINE_BREAKS {
        assert_parses_as(&format!("a // + b{line_break} + c"), "(a + c)");
    }
    assert_parses_as("a // \t \u{200E} \u{A9} /* + b\n", "a");
    parse_valid("// at the very end");
}

#[test]
fn block_comments_nest() {
    assert_parses_as("a /* /* */ + b // */ + /**/ c /*/ */", "(a + c)");
    assert_rejected("fn f() { /* /* */ }", "never closed");
}

#[test]
fn a_null_is_rejected_even_in_a_comment() {
    for source in ["const a = 1;\0", "// \0\n", "/* \0\0 */"] {
        assert_rejected(source, "null character");
    }
}

#[test]
fn names_follow_unicode() {
    assert_parses_as(
        "Δέλτα + réflexion + 朝焼け + _é + _1",
        "((((Δέλτα + réflexion) + 朝焼け) + _é) + _1)",
    );
    assert_rejected("const \u{301}a = 1;", "unexpected character U+0301");
    assert_rejected("const __a = 1;", "two underscores");
    assert_rejected("const _ = 1;", "expected a name");
    assert_rejected("const loop = 1;", "expected a name");
}

#[test]
fn a_reserved_word_is_reported_once() {
    assert_rejected("fn f(target: i32) { let a = target + target; }", "reserved word");
    assert_rejected("struct S { filter: i32 }", "reserved word");
}

#[test]
fn every_predeclared_identifier_resolves() {
    for &(name, predeclared) in &PREDECLARED {
        let source = format!("const x = {name};");
        let ast = parse_valid(&source);
        let ExprKind::Name(symbol) = ast[get_initializer(&ast)].kind else { panic!("`{name}`") };
        assert_eq!((ast.get_text(symbol), symbol.as_predeclared()), (name, Some(predeclared)));
    }
}

/// Covers the boundaries of the lexer's 64-byte window and the interner's 16-byte prefix.
#[test]
fn lexing_is_independent_of_token_length_and_offset() {
    for len in [1, 14, 15, 16, 17, 63, 64, 65, 130] {
        let prefix = "n".repeat(len - 1);
        for padding in 0..130 {
            let blankspace = " ".repeat(padding);
            assert_parses_as(
                &format!(
                    "{blankspace}{prefix}a>=1.5e+3f/*{prefix}*/&&{prefix}b<<{prefix}é//{prefix}\n"
                ),
                &format!("(({prefix}a >= 1.5e+3f) && ({prefix}b << {prefix}é))"),
            );
            let redeclaration =
                format!("const {prefix}a=1;{blankspace}const {prefix}a=1;const {prefix}b=1;");
            assert_rejected(&redeclaration, "declared twice");
        }
    }
}

#[test]
fn consecutive_line_comments_end_at_the_next_token() {
    assert_parses_as("a // b\n\n  // c\r\n\t// d\n / e // f\n//\n", "(a / e)");
    parse_valid("// a\n//");
}

/// The names are dense enough to outgrow the interner's initial table several times.
#[test]
fn each_name_keeps_its_symbol_when_the_interner_grows() {
    for prefix in ["n", "texture_storage_"] {
        let declarations: String = (0..2000)
            .map(|index| format!("const {prefix}{index}={prefix}{};", index / 2))
            .collect();
        let ast = parse_valid(&declarations);
        for (index, decl) in ast.decls.as_slice().iter().enumerate() {
            assert_eq!(ast.get_text(decl.name.symbol), format!("{prefix}{index}"));
            assert_eq!(ast[decl.references][0].symbol, ast.decls.as_slice()[index / 2].name.symbol);
        }
    }
}
