//! Limits on nesting depth, source size and error count. Chains are unbounded.

use wgslc_ir::limits::{MAX_ERRORS, MAX_EXPRESSION_DEPTH, MAX_SOURCE_BYTES, MAX_STATEMENT_DEPTH};

use crate::{assert_rejected, collect_messages, parse_valid};

#[test]
fn chains_do_not_count_as_nesting() {
    for suffix in [" + a", " * a - a", " && a == a", ".x", "[0]"] {
        parse_valid(&format!("const x = a{};", suffix.repeat(20_000)));
    }
    parse_valid(&format!("const x = {}a;", "-!~*&".repeat(20_000)));
    parse_valid(&format!("fn f() {{ if a {{}} {} }}", "else if a {}".repeat(20_000)));
}

/// `make_source` returns a source with the given number of levels inside the outermost one.
#[track_caller]
fn assert_nesting_limit(limit: u32, make_source: impl Fn(usize) -> String) {
    parse_valid(&make_source(limit as usize - 1));
    assert_rejected(&make_source(limit as usize), "nested more than");
    assert_rejected(&make_source(100_000), "nested more than");
}

#[test]
fn expressions_nest_up_to_the_limit() {
    for (open, close) in [("(", ")"), ("f(", ")"), ("a[", "]"), ("a<", ">"), ("-(", ")")] {
        assert_nesting_limit(MAX_EXPRESSION_DEPTH, |depth| {
            format!("const x = {}a{};", open.repeat(depth), close.repeat(depth))
        });
    }
}

#[test]
fn blocks_nest_up_to_the_limit() {
    for open in ["{", "if a {", "loop {", "for (;;) {"] {
        assert_nesting_limit(MAX_STATEMENT_DEPTH, |depth| {
            format!("fn f() {{ {} {} }}", open.repeat(depth), "}".repeat(depth))
        });
    }
}

#[test]
fn source_size_is_limited() {
    let mut source = " ".repeat(MAX_SOURCE_BYTES + 1);
    assert_eq!(
        collect_messages(&source),
        [format!("the source is longer than {MAX_SOURCE_BYTES} bytes")]
    );
    source.pop();
    assert_eq!(collect_messages(&source), [""; 0]);
}

#[test]
fn error_count_and_length_are_limited() {
    assert_eq!(collect_messages(&"const = 1;".repeat(10_000)).len(), MAX_ERRORS + 1);
    let long = "a".repeat(100_000);
    for source in [format!("const x = 1{long};"), format!("@{long} fn f() {{}}"), long] {
        let messages = collect_messages(&source);
        assert!(matches!(&messages[..], [message] if message.len() < 200), "{}", messages.len());
    }
}
