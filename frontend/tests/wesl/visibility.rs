//! Visibility between modules and to the host.

use wgslc_frontend::CheckedModule;

use super::{assert_error, assert_valid};

const ITEMS: &str = "public const open = 1; const internal = 2; private const secret = 3;";

#[test]
fn the_default_visibility_depends_on_the_manifest() {
    for (root, package, name, expected) in [
        ("app::main", "library", "open", None),
        ("app::main", "library", "internal", Some("only in its own package")),
        ("library::main", "library", "internal", None),
        ("library::main", "library", "secret", Some("private to its module")),
        ("app::main", "loose", "internal", None),
        ("app::main", "loose", "secret", Some("private to its module")),
    ] {
        let modules = [(root, &*format!("const x = {package}::{name};")), (package, ITEMS)];
        match expected {
            Some(expected) => assert_error(&modules, &[], expected),
            None => _ = assert_valid(&modules, &[]),
        }
    }
}

#[test]
fn only_a_public_import_of_a_public_item_re_exports() {
    let main = ("app::main", "const_assert library::prelude::x == 1;");
    let check = |prelude| [main, ("library::prelude", prelude), ("library", ITEMS)];
    assert_valid(&check("public import package::open as x;"), &[]);
    assert_error(&check("import package::open as x;"), &[], "has no item `x`");
    assert_error(&check("public import package::internal as x;"), &[], "cannot be re-exported");
    assert_error(&check("public import package::prelude::x;"), &[], "cycle");
    assert_error(&check("public import package::*;"), &[], "cannot be `public`");
}

#[test]
fn an_alias_cannot_widen_a_structure() {
    let check = |text| [("app::main", "var<private> v: library::Shared;"), ("library", text)];
    assert_valid(&check("public struct S { a: u32 } alias L = S; public alias Shared = L;"), &[]);
    assert_valid(&check("struct S { a: u32 } public alias Shared = array<S, 2>;"), &[]);
    assert_error(
        &check("struct S { a: u32 } alias L = S; public alias Shared = L;"),
        &[],
        "more visible",
    );
}

fn list_overrides(checked: &CheckedModule) -> Vec<(&str, Option<u16>)> {
    let overrides = checked.module.overrides.as_slice().iter();
    let mut list: Vec<_> =
        overrides.map(|item| (&checked.module.names[item.name], item.id)).collect();
    list.sort_unstable();
    list
}

#[test]
fn a_package_with_a_manifest_needs_public_imports() {
    let library = (
        "library",
        "@group(0) @binding(0) public var<storage, read_write> data: u32;
         public override count: u32;
         @id(3) public override gain = 1u;
         @compute @workgroup_size(1) public fn run() { data = count * gain; }",
    );
    let check = |imports| super::check_program(&[("strict::main", imports), library], &[]);
    let checked = check("public import library::{run as main, data, count as n};").unwrap();
    assert_eq!(list_overrides(&checked), [("library::gain", None), ("n", None)]);
    let checked = check("public import library::{run, data, count, gain};").unwrap();
    assert_eq!(list_overrides(&checked), [("count", None), ("gain", Some(3))]);
    for (imports, expected) in
        [("{run, count}", "public import library::data;"), ("{run, data}", "override `count`")]
    {
        assert_error(
            &[("strict::main", &format!("public import library::{imports};")), library],
            &[],
            expected,
        );
    }
}

#[test]
fn entry_points_and_resources_cannot_be_private() {
    for source in
        ["@fragment private fn main() {}", "@group(0) @binding(0) private var s: sampler;"]
    {
        assert_error(&[("app::main", source)], &[], "remove `private`");
    }
    assert_error(&[("app::main", "public const_assert true;")], &[], "has a name");
}

#[test]
fn duplicate_names_are_qualified_except_the_roots() {
    let main = ("app::main", "override total = super::other::gain + gain; override gain = 1;");
    let checked = assert_valid(&[main, ("app::other", "@id(1) override gain = 2;")], &[]);
    assert_eq!(
        list_overrides(&checked),
        [("app::other::gain", Some(1)), ("gain", None), ("total", None)]
    );
}
