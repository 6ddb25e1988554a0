//! The limits of a program, on a small stack.

use wgslc_ir::limits;

use super::{assert_error, assert_valid};

fn run_on_small_stack(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(512 << 10).spawn(test).unwrap().join().unwrap();
}

/// Module `n` has `format(n + 1)`, and the last one declares `x`.
fn check_chain(count: usize, format: fn(usize) -> String, expected: Option<&'static str>) {
    run_on_small_stack(move || {
        let get_text =
            |index| if index + 1 == count { "const x = 1;".into() } else { format(index + 1) };
        let owned: Vec<_> =
            (0..count).map(|index| (format!("app::m{index}"), get_text(index))).collect();
        let modules: Vec<_> = owned.iter().map(|(path, text)| (&**path, &**text)).collect();
        match expected {
            Some(expected) => assert_error(&modules, &[], expected),
            None => _ = assert_valid(&modules, &[]),
        }
    });
}

#[test]
fn the_module_count_is_limited() {
    let format = |next| format!("const x = super::m{next}::x;");
    check_chain(limits::MAX_MODULES, format, None);
    check_chain(limits::MAX_MODULES + 1, format, Some("more than 4096 modules"));
}

#[test]
fn a_chain_of_re_exports_is_limited() {
    let format = |next| format!("public import super::m{next}::x;");
    check_chain(limits::MAX_RE_EXPORT_DEPTH + 1, format, None);
    check_chain(limits::MAX_RE_EXPORT_DEPTH + 2, format, Some("chain of more than"));
}

#[test]
fn the_total_size_is_limited() {
    let half = format!("const x = 1;{}", " ".repeat(limits::MAX_SOURCE_BYTES / 2));
    let main = ("app::main", "const y = super::a::x + super::b::x;");
    assert_error(&[main, ("app::a", &half), ("app::b", &half)], &[], "in total");
}

#[test]
fn nesting_is_limited_or_needs_no_stack() {
    run_on_small_stack(|| {
        let depth = 100_000;
        let nest = |open: &str, inner: &str, close: &str| {
            open.repeat(depth) + inner + &close.repeat(depth)
        };
        assert_valid(&[("app::main", &nest("@if(true) {", "const x = 1;", "}"))], &[]);
        assert_valid(&[("app::main", &format!("const x = {};", nest("1 + ", "1", "")))], &[]);
        assert_error(
            &[("app::main", &format!("@if({}) const x = 1;", nest("(", "A", ")")))],
            &[],
            "nested",
        );
        assert_error(
            &[("app::main", &format!("import {};", nest("a::{", "b", "}")))],
            &[],
            "segments",
        );
        assert_error(
            &[("app::main", &format!("const x = {};", nest("super::", "b", "")))],
            &[],
            "segments",
        );
    });
}

/// An attribute's unclosed `(` makes each search for a closing bracket reach the end of the module.
#[test]
fn searches_for_closing_brackets_are_bounded() {
    let source = format!("const x = {};", "(@a(;)".repeat(300_000));
    assert_error(&[("app::main", &source)], &[], "expected");
}
