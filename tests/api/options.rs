//! Checks that the manual and the C header cover every field of `Options`.

use wgslc::Options;

/// Returns the field names of `Options`, from its derived `Debug` output.
fn list_fields() -> Vec<String> {
    let text = format!("{:#?}", Options::default());
    let lines = text.lines().filter_map(|line| line.strip_prefix("    "));
    let names = lines.filter_map(|line| line.split_once(':')).map(|(name, _)| name.to_owned());
    let names: Vec<_> = names.filter(|name| !name.starts_with(' ')).collect();
    assert!(names.len() > Options::FLAGS.len(), "{text}");
    names
}

#[test]
fn options_page_has_one_row_per_field() {
    let table = include_str!("../../docs/options.md").split("\n## ").next().unwrap();
    let mut rows: Vec<_> =
        table.lines().filter_map(|line| line.strip_prefix("| `")?.split('`').next()).collect();
    let mut fields = list_fields();
    rows.sort_unstable();
    fields.sort_unstable();
    assert_eq!(rows, fields, "update the first table of docs/options.md");
}

/// The CLI tests compare this page with `--help`.
#[test]
fn every_field_has_a_command_line_flag() {
    let page = include_str!("../../docs/command-line.md");
    for field in list_fields() {
        let flag = format!("--{}", field.replace('_', "-"));
        let has_row = page.lines().filter(|line| line.starts_with("| `-")).any(|row| {
            row.split(['`', ' ']).any(|word| word == flag) || row.contains(&format!("| `{field}"))
        });
        assert!(has_row, "docs/command-line.md has no flag for `Options::{field}`");
    }
}

#[test]
fn every_field_has_a_c_member() {
    let header = include_str!("../../capi/include/wgslc.h");
    for field in list_fields() {
        // C has no call that both parses and compiles, so the dialect is only among the features.
        let name = if field == "dialect" { "WgslcFeatures" } else { "WgslcOptions" };
        let members = header.split(&format!("struct {name} {{")).nth(1).unwrap().split('}').next();
        let suffix = format!("{};", if field == "safety" { "unchecked" } else { &field });
        assert!(
            members.unwrap().contains(&suffix),
            "`{name}` has no member for `Options::{field}`"
        );
    }
}
