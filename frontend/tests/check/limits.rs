//! The checker's limits, at each limit and one over it, and inputs with very long chains or large
//! types.

use wgslc_ir::{Features, limits};

use crate::{assert_rejected, assert_valid, check_source};

fn concat_items(count: usize, format_item: impl Fn(usize) -> String) -> String {
    (0..count).map(format_item).collect()
}

#[track_caller]
fn assert_limit(limit: usize, source: impl Fn(usize) -> String) {
    assert_valid(&source(limit));
    assert_rejected(&source(limit + 1), &format!("at most {limit}"));
}

#[test]
fn member_count_is_limited() {
    assert_limit(limits::MAX_STRUCT_MEMBERS, |count| {
        format!("struct S {{ {} }}", concat_items(count, |index| format!("m{index}: f32,")))
    });
}

#[test]
fn interface_member_count_is_limited() {
    assert_limit(limits::MAX_INTERFACE_MEMBERS, |count| {
        let members = concat_items(count, |index| format!("@location({index}) m{index}: f32,"));
        format!("struct S {{ {members} }} @fragment fn f(input: S) {{}}")
    });
}

#[test]
fn parameter_count_is_limited() {
    assert_limit(limits::MAX_PARAMETERS, |count| {
        format!("fn f({}) {{}}", concat_items(count, |index| format!("p{index}: f32,")))
    });
}

#[test]
fn switch_selector_count_is_limited() {
    assert_limit(limits::MAX_SWITCH_SELECTORS, |count| {
        format!(
            "fn f() {{ switch 0 {{ case {} default {{}} }} }}",
            concat_items(count, |index| format!("{index},"))
        )
    });
}

#[test]
fn constructor_argument_count_is_limited() {
    assert_limit(limits::MAX_CONSTRUCTOR_ARGUMENTS, |count| {
        format!("const a = array({});", "1,".repeat(count))
    });
}

#[test]
fn type_depth_is_limited() {
    let depth = limits::MAX_TYPE_DEPTH.into();
    assert_limit(depth, |depth| {
        format!(
            "alias T0 = f32; {}",
            concat_items(depth, |index| format!("struct T{} {{ m: T{index} }}", index + 1))
        )
    });
    assert_limit(depth, |depth| {
        format!(
            "const c0 = 1; {}",
            concat_items(depth, |index| format!("const c{} = array(c{index});", index + 1))
        )
    });
}

#[test]
fn static_uses_through_aliases_are_limited() {
    let override_count = limits::MAX_STATIC_USES.isqrt();
    let source = |variables| {
        let overrides = concat_items(override_count, |index| format!("override o{index} = 1;"));
        let variables = concat_items(variables, |index| format!("var<workgroup> v{index}: A;"));
        format!(
            "{overrides} alias A = array<u32, 0 {}>; {variables}",
            concat_items(override_count, |index| format!("+ o{index}"))
        )
    };
    assert_valid(&source(override_count - 1));
    assert_rejected(&source(override_count), &format!("more than {}", limits::MAX_STATIC_USES));
}

#[test]
fn chain_length_is_unlimited() {
    const LENGTH: usize = 20_000;
    for suffix in [" + v", ".yx", " * 2"] {
        assert_valid(&format!(
            "fn f(v: vec2f) {{ var w = v; _ = v{0}; _ = w{0}; }}",
            suffix.repeat(LENGTH)
        ));
    }
    assert_valid(&format!(
        "fn f(b: bool) {{ var v = b; _ = b{}; _ = {}{}v; }}",
        " && b".repeat(LENGTH),
        "!".repeat(LENGTH),
        "*&".repeat(LENGTH)
    ));
    assert_valid(&format!("fn f(b: bool) {{ if b {{}} {} }}", "else if b {}".repeat(LENGTH)));
    assert_valid(&format!(
        "{} const c{LENGTH} = 0;",
        concat_items(LENGTH, |index| format!("const c{index} = c{} + 1;", index + 1))
    ));
    assert_valid(&format!(
        "{} fn f{LENGTH}() {{}}",
        concat_items(LENGTH, |index| format!("fn f{index}() {{ f{}(); }}", index + 1))
    ));
}

#[test]
fn exponentially_large_constants_are_not_expanded() {
    let levels =
        concat_items(28, |index| format!("const c{} = array(c{index}, c{index});", index + 1));
    assert_valid(&format!(
        "const c0 = 1.0; {levels} fn f(i: u32) {{ _ = c28[i]; _ = array<u32, 1000000000>()[i]; }}"
    ));
}

#[test]
fn error_count_is_limited() {
    let source =
        format!("fn f() {{ {} }}", concat_items(100_000, |index| format!("_ = missing{index};")));
    let errors = check_source(&source, Features::ALL).expect_err("no name is declared");
    assert_eq!(errors.len(), limits::MAX_ERRORS);
    assert!(errors.is_sorted_by_key(|error| error.span));
    assert!(
        errors[limits::MAX_ERRORS - 1].notes.iter().any(|note| note.contains("there are more"))
    );
}

#[test]
fn members_are_found_by_name_in_small_and_large_structures() {
    for count in [2, 16, 17, 100] {
        let members = concat_items(count - 1, |index| format!("m{index}: f32,"));
        assert_valid(&format!(
            "struct A {{ {members} last: bool }} struct B {{ last: i32, {members} }}
             fn f(a: A, b: B) -> i32 {{ return select(b.last, 0, a.last); }}"
        ));
        assert_rejected(&format!("struct S {{ {members} m0: f32 }}"), "two members are named `m0`");
    }
}

#[test]
fn only_equal_locations_conflict() {
    let build_source = |second: u32| {
        format!("@fragment fn f(@location(1) a: f32, @location({second}) b: f32) {{}}")
    };
    assert_valid(&build_source(65));
    assert_rejected(&build_source(1), "`@location(1)` is used twice");
}
