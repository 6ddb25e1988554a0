//! The options that affect the whole module.

use std::collections::BTreeSet;

use wgslc::{Device, Options, Safety, SpirvVersion};

use crate::{MANUAL, compile_expression, compile_expression_with, compile_shader_with};

#[test]
fn the_header_has_the_version() {
    for (minor, &version) in [3, 3, 4, 5, 6].into_iter().zip(SpirvVersion::ALL) {
        let options = Options { version, ..Options::default() };
        let output = wgslc::compile("@compute @workgroup_size(1) fn main() {}", &options);
        assert_eq!(output.unwrap().words[1], 1 << 16 | minor << 8);
    }
}

#[test]
fn strip_leaves_only_the_entry_points_name() {
    compile_expression("f32", "modf(f).whole").assert_contains("Name \"result\"");
    compile_expression_with(&Options { strip: true, ..Options::default() }, "f32", "modf(f).whole")
        .assert_contains("EntryPoint \"main\"")
        .assert_absent("Name")
        .assert_absent("MemberName");
}

#[test]
fn precise_floats_forbid_contraction_of_each_operation() {
    let precise = Options { precise_floats: true, ..Options::default() };
    for (source, count) in
        [("f * g + h", 2), ("f / g - h", 2), ("dot(fv, gv)", 1), ("(m * n)[0].x", 1)]
    {
        compile_expression("f32", source).assert_absent("Decorate NoContraction");
        compile_expression_with(&precise, "f32", source)
            .assert_count(count, "Decorate NoContraction");
    }
}

/// The cells of each row of the first table under `heading`.
fn parse_table(heading: &str) -> Vec<Vec<&'static str>> {
    let section = MANUAL.split_once(heading).unwrap().1.lines();
    let lines =
        section.skip_while(|line| !line.starts_with('|')).take_while(|line| line.starts_with('|'));
    lines.skip(2).map(|line| line.split('|').skip(1).map(str::trim).collect()).collect()
}

#[test]
fn the_manual_has_a_row_for_each_check_and_device_feature() {
    for (heading, fields) in [
        ("## Safety", format!("{:?}", Safety::ALL)),
        ("## What an option needs", format!("{:?}", Device::ALL)),
    ] {
        let fields: Vec<_> = fields.split(' ').filter_map(|word| word.strip_suffix(':')).collect();
        let rows: Vec<_> =
            parse_table(heading).iter().map(|row| row[0].trim_matches('`')).collect();
        assert_eq!(rows, fields);
    }
}

#[test]
fn the_manual_lists_the_capabilities_that_device_features_add() {
    let source = "@fragment fn main(@location(0) x: f16) {
        if x < 0 { discard; }
        out[0] = dot4U8Packed(u, u32(dpdx(f)));
    }";
    let capabilities = |device| -> BTreeSet<String> {
        let listing = compile_shader_with(&Options { device, ..Options::default() }, source);
        listing.find_all("Capability").map(|inst| format!("`{}`", inst.operands[0])).collect()
    };
    let rows = parse_table("## What an option needs");
    let listed = rows.iter().flat_map(|row| row[3].split_terminator(", ")).map(str::to_owned);
    let device = Device { vulkan_memory_model: true, ..Device::ALL };
    assert_eq!(&capabilities(device) - &capabilities(Device::default()), listed.collect());
}
