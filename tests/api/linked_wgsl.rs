//! `Module::to_wgsl`. Every case also checks that the output compiles as the WESL does.

use testkit::wesl::check_emitted_wgsl;
use wgslc::wesl::{MemoryResolver, Packages};
use wgslc::{Features, Module, Options};

const MAIN: &str = "@compute @workgroup_size(1) fn main()";

fn link_modules(modules: &[(&str, &str)]) -> Module {
    let mut packages = Packages::new();
    packages.add_package("app", MemoryResolver::from_iter(modules.iter().copied())).unwrap();
    packages.link("app::main", &["ON"], &Features::ALL).unwrap()
}

fn emit_wgsl(modules: &[(&str, &str)]) -> String {
    let module = link_modules(modules);
    let wgsl = module.to_wgsl().unwrap();
    assert_eq!(check_emitted_wgsl(&module, &Features::ALL, &Options::default()), Ok(()), "{wgsl}");
    wgsl
}

#[track_caller]
fn assert_contains(wgsl: &str, fragments: &[&str]) {
    for fragment in fragments {
        assert!(wgsl.contains(fragment), "`{fragment}` is not in:\n{wgsl}");
    }
}

#[test]
fn formatting_and_comments_are_preserved() {
    let main = "\
import package::util::scale as multiply;

@group(0) @binding(0) var<storage, read_write> data: u32; // Not about `main`.

// The entry point.
@compute @workgroup_size(1)
public fn main() {
    @if(!ON)
    data = 0;
    @else
    data = multiply( data ); /* doubled */
    @if(ON) data += package::util::OFFSET;
}
";
    let util = "\
const UNUSED = 0;
/// Added last.
@if(ON)
const OFFSET = 1u;
fn scale(@if(OFF) factor: u32, value: u32) -> u32 { return value * 2; }
";
    let wgsl = emit_wgsl(&[("main", main), ("util", util)]);
    let expected_main = "
// The entry point.
@compute @workgroup_size(1)
fn main() {
    data = scale( data ); /* doubled */
    data += OFFSET;
}
";
    let expected_scale = "fn scale(value: u32) -> u32 { return value * 2; }\n";
    assert_contains(
        &wgsl,
        &[expected_main, expected_scale, "/// Added last.\nconst OFFSET = 1u;\n"],
    );
    assert!(!wgsl.contains("UNUSED") && !wgsl.contains("import"), "{wgsl}");
}

#[test]
fn colliding_names_get_unused_suffixes() {
    let main =
        format!("const a = 1; const a_1 = 2; {MAIN} {{ const_assert package::util::a == 3; }}");
    let wgsl = emit_wgsl(&[("main", &main), ("util", "const a = 3;")]);
    assert_contains(&wgsl, &["const a = 1;", "const a_1 = 2;", "const a_2 = 3;", "a_2 == 3"]);
}

#[test]
fn only_used_predeclared_names_are_avoided() {
    let main = format!("const min = 1; const max = 2; {MAIN} {{ _ = package::util::a + min; }}");
    let wgsl = emit_wgsl(&[("main", &main), ("util", "const a = min(3, 4);")]);
    assert_contains(&wgsl, &["const min_1 = 1;", "const max = 2;", "a + min_1", "min(3, 4)"]);
}

#[test]
fn locals_do_not_capture_imported_names() {
    let main = format!("{MAIN} {{ const a = 1; const_assert package::util::a == a + 1; }}");
    let wgsl = emit_wgsl(&[("main", &main), ("util", "const a = 2;")]);
    assert_contains(&wgsl, &["const a = 1;", "a_1 == a + 1"]);
}

#[test]
fn a_local_is_renamed_instead_of_a_resource() {
    let main = format!(
        "@group(0) @binding(0) var<storage, read_write> data: u32; {MAIN} {{ package::util::store(1); }}"
    );
    let util = "fn store(data: u32) { package::main::data = data; }";
    let wgsl = emit_wgsl(&[("main", &main), ("util", util)]);
    assert_contains(&wgsl, &["read_write> data: u32", "fn store(data_1: u32) { data = data_1; }"]);
}

#[test]
fn re_exported_entry_points_have_their_aliases() {
    let wgsl = emit_wgsl(&[
        ("main", "public import package::util::run as start;"),
        ("util", "fn start() {} @compute @workgroup_size(1) public fn run() { start(); }"),
    ]);
    assert_contains(&wgsl, &["fn start() { start_1(); }"]);
}

#[test]
fn a_pipeline_name_that_shadows_a_used_builtin_is_an_error() {
    let main = format!("override step = 1f; {MAIN} {{ _ = step + package::util::a; }}");
    let module = link_modules(&[("main", &main), ("util", "const a = step(1f, 2f);")]);
    let message = module.to_wgsl().unwrap_err().to_string();
    assert!(message.contains("`step`") && message.contains("predeclared"), "{message}");
}

#[test]
fn directives_are_merged() {
    let main = format!("enable f16; @if(OFF) enable subgroups; {MAIN} {{ _ = package::util::a; }}");
    let util = "enable clip_distances, f16; requires pointer_composite_access; const a = 1h;";
    let wgsl = emit_wgsl(&[("main", &main), ("util", util)]);
    assert_contains(&wgsl, &["enable clip_distances;", "requires pointer_composite_access;"]);
    assert_eq!((wgsl.matches("f16").count(), wgsl.matches("subgroups").count()), (1, 0), "{wgsl}");
}

#[test]
fn diagnostic_filters_of_imported_modules_still_apply() {
    let main = "@fragment fn main(@location(0) x: f32) { package::util::differentiate(x); }";
    let util = "diagnostic(off, derivative_uniformity);
        fn differentiate(x: f32) { if x > 0 { _ = dpdx(x); } }";
    assert_contains(&emit_wgsl(&[("main", main), ("util", util)]), &["off, derivative_uniformity"]);
}

#[test]
fn filters_of_other_implementations_are_kept() {
    let main =
        format!("diagnostic(off, wildcard_shadow); diagnostic(off, vendor.rule); {MAIN} {{}}");
    assert_eq!(
        emit_wgsl(&[("main", &main)]),
        format!("diagnostic(off, vendor.rule);\n\n{MAIN} {{}}\n")
    );
}

#[test]
fn hidden_overrides_lose_their_names_and_ids() {
    let main = format!("@id(1) override a = 1; {MAIN} {{ _ = a + package::util::get_b(); }}");
    let util = "@id(1) private override b = 2; fn get_b() -> i32 { return b; }";
    let wgsl = emit_wgsl(&[("main", &main), ("util", util)]);
    assert_contains(&wgsl, &["@id(1) override a = 1;", "\noverride b_1 = 2;"]);
}

#[test]
fn assertions_and_flattened_blocks_are_printed() {
    let main = format!(
        "@if(ON) {{ const a = 1; const_assert a == 1; }} {MAIN} {{ @if(ON) {{ let b = a; }} _ = b; }}"
    );
    assert_contains(
        &emit_wgsl(&[("main", &main)]),
        &["const_assert a == 1;", "{ let b = a; _ = b; }"],
    );
}
