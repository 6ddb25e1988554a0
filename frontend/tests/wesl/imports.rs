//! Imports, paths and wildcards.

use wgslc_ir::Severity;

use super::{assert_error, assert_valid};

const TREE: [(&str, &str); 5] = [
    ("app", "const top = 1;"),
    ("app::a", "const x = 2; const b = 3;"),
    ("app::a::b", "const x = 4; alias T = u32; fn f() {}"),
    ("app::a::filter", "const x = 5;"),
    ("loose::c", "const x = 6;"),
];

fn with_tree(root: &str) -> Vec<(&str, &str)> {
    [("app::a::main", root)].into_iter().chain(TREE).collect()
}

#[test]
fn every_form_of_path_reaches_its_declaration() {
    for source in [
        "import package::a::b::x; const_assert x == 4;",
        "import super::b::x as y; import super::super::top; const_assert y + top == 5;",
        "import package::a::{x, b::{x as y}, filter,}; const_assert x + y + filter::x == 11;",
        "import {package_x::unused, loose::c}; const_assert c::x == 6;",
        "import loose; const_assert loose::c::x + app::top == 7;",
        "import super::b; const_assert b == 3 && b::x == 4;",
        "import super::b as loose; const_assert loose::x == 4;",
        "const_assert package :: /* */ a::x == 2 && super::filter::x == 5;",
        "var<private> v: array<super::b::T, super::b::x>; fn g() { super::b::f(); v[3] = super::b::T(1); }",
        "import super::x; import package::a::b; fn g(b: u32) { const_assert b::x == 4; let x = x; }",
        "import super::x; import super::x; const_assert x == 2;",
    ] {
        assert_valid(&with_tree(source), &[]);
    }
}

#[test]
fn failed_lookups_suggest_the_near_name() {
    for (source, expected) in [
        ("const y = package::a::filtre::x;", "did you mean `filter`?"),
        ("const y = package::tpo;", "did you mean `top`?"),
        ("const y = lose::c::x;", "did you mean `loose`?"),
        ("const y = a::x;", "write `package::a`"),
        ("const y = super::super::super::x;", "past the root"),
        ("import loose; const y = loose;", "is a package"),
        ("import super::x; const x = 1;", "declared twice"),
        ("import super::x; import super::b::x; const y = x;", "declared twice"),
        ("const y = super::x + x;", "import it"),
        ("const y = 1; import super::x;", "before all declarations"),
        ("const a::b = 1;", "found a path"),
        ("import a::super::b;", "expected a name"),
        ("import *;", "expected a name"),
        ("import a::{};", "expected a name"),
        ("import a::{{b}};", "expected a name"),
        ("@group(0) import a::b;", "cannot be put on an import"),
    ] {
        assert_error(&with_tree(source), &[], expected);
    }
}

#[test]
fn each_module_has_its_own_scope() {
    let modules = [
        (
            "app::main",
            "const x = 1; const min = 7; const_assert package::other::y == 2 && min == 7;",
        ),
        ("app::other", "const x = 2; const y = min(x, 9);"),
    ];
    assert_valid(&modules, &[]);
}

#[test]
fn imports_may_be_cyclic_but_declarations_may_not() {
    let main =
        ("app::main", "import super::other::b; const a = 1; const c = b; const_assert c == 2;");
    assert_valid(&[main, ("app::other", "import super::main::a; const b = a + 1;")], &[]);
    assert_error(&[main, ("app::other", "const b = super::main::c;")], &[], "in terms of itself");
}

#[test]
fn only_what_is_reached_is_checked() {
    let main = ("app::main", "import super::unused::y; const z = super::used::x;");
    let unused = ("app::unused", "this is not parsed");
    assert_valid(&[main, unused, ("app::used", "const x = 1; const bad: u32 = missing;")], &[]);
    assert_error(
        &[main, ("app::used", "const x = 1; const_assert x == 2;")],
        &[],
        "assertion is false",
    );
    assert_error(&[main, ("app::used", "const x = 1; const bad = ;")], &[], "expected");
}

#[test]
fn a_used_module_brings_its_directives_and_filters() {
    let main = ("app::main", "@fragment fn main(@location(0) v: f32) { super::other::f(v); }");
    let body = "fn f(v: f32) { if v > f32(1h) { _ = dpdx(v); } }";
    let filtered = format!("enable f16; @diagnostic(off, derivative_uniformity) {body}");
    assert_valid(&[main, ("app::other", &filtered)], &[]);
    assert_error(&[main, ("app::other", &format!("enable f16; {body}"))], &[], "uniform");
}

#[test]
fn wildcards_rank_between_declarations_and_builtins() {
    let one = ("app::one", "const x = 1; const y = 1; const max = 3; private const z = 1;");
    let two = ("app::two", "public import super::one::x; const y = 2; const z = 2;");
    let imports = "import super::one::*; import super::two::*;";
    let main = format!("{imports} const_assert x == 1 && z == 2 && max == 3;");
    assert!(assert_valid(&[("app::main", &main), one, two], &[]).warnings.is_empty());
    assert_error(&[("app::main", &format!("{imports} const v = y;")), one, two], &[], "ambiguous");

    for (attribute, count) in [("", 1), ("@diagnostic(off, wildcard_shadow) private", 0)] {
        let main = format!("{imports} {attribute} const y = 5; const_assert y == 5;");
        assert_eq!(assert_valid(&[("app::main", &main), one, two], &[]).warnings.len(), count);
    }
}

#[test]
fn wildcards_of_other_packages_have_suppressible_diagnostics() {
    let plain = ("loose::plain", "const x = 1;");
    assert_error(&[("app::main", "import loose::plain::*;"), plain], &[], "@!wildcardable");
    for prefix in
        ["@diagnostic(off, unsupported_wildcard)", "diagnostic(off, unsupported_wildcard);"]
    {
        assert_valid(
            &[("app::main", &format!("{prefix} import loose::plain::*; const y = x;")), plain],
            &[],
        );
    }

    let prelude = ("loose::prelude", "@!wildcardable; const x = 1; const clamp = 2;");
    let main = ("app::main", "import loose::prelude::*; const y = x;");
    let [warning] = &assert_valid(&[main, prelude], &[]).warnings[..] else { panic!() };
    assert_eq!((warning.severity, warning.message.contains("builtin")), (Severity::Warning, true));

    let prelude = ("loose::prelude", "@!wildcardable; const x = 1;");
    let library = ("library", "import loose::prelude::*; public const y = x;");
    assert_error(
        &[("app::main", "const z = library::y;"), library, prelude],
        &[],
        "cross_package_wildcard",
    );
}

#[test]
fn members_of_an_imported_structure_are_found_by_name() {
    let main = "const v = super::other::S(1, 2); const_assert v.second == 2 && v.min == 1;";
    assert_valid(&[("app::main", main), ("app::other", "struct S { min: u32, second: u32 }")], &[]);
}
