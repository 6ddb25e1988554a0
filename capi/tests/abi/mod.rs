//! Binary and source compatibility with older and newer headers.

mod layout;

use std::path::Path;
use std::process::Command;

use wgslc::Options;

use super::{Language, Linkage, TEMP_DIRECTORY, build_variant, capture_stdout};

const HEADER: &str = include_str!("../../include/wgslc.h");
const FIRST_HEADER: &str = include_str!("first_header.h");

const EXTENSIBLE_STRUCTURES: [&str; 5] =
    ["WgslcOptions", "WgslcFeatures", "WgslcPackage", "WgslcFrame", "WgslcDriver"];

/// Every option that `client.c` sets changes its output, and so does each check that stays enabled.
const SHADER: &str = "
    enable f16;
    @group(0) @binding(0) var<uniform> axes: mat2x2f;
    @group(0) @binding(1) var<storage, read_write> data: array<u32>;
    @group(0) @binding(2) var image: texture_2d<u32>;
    var<workgroup> total: atomic<u32>;
    @compute @workgroup_size(2) fn main() {
        while data[0] != 1 { data[0] = data[data[1]] / atomicAdd(&total, u32(axes[0].x)); }
        data[2] = textureLoad(image, vec2(data[3]), 0).x;
    }
    @compute @workgroup_size(1) fn other() {}";

/// Builds `source` with `HEADER` defined as the path of a file that contains `header`.
fn build_with_header(source: &str, name: &str, header: &str, language: Language) -> Command {
    let path = Path::new(TEMP_DIRECTORY).join(format!("{name}-{language:?}.h"));
    std::fs::write(&path, header).unwrap();
    let definition = format!("-DHEADER=\"{}\"", path.display());
    build_variant(source, name, language, Linkage::Shared, &[&definition])
}

fn assert_client_works(name: &str, header: &str, language: Language) {
    let mut options = Options { entry_point: Some("main".into()), ..Options::default() };
    options.strip = true;
    options.device.standard_uniform_layout = true;
    options.safety.division = false;
    let words = wgslc::compile(SHADER, &options).unwrap().words;
    let expected: String = words.iter().map(|word| format!("{word} ")).collect();
    let mut program = build_with_header("tests/abi/client.c", name, header, language);
    assert!(capture_stdout(program.arg(SHADER)) == expected, "`{name}` gives different words");
}

/// Removes the members of `structure` from `first_member` onwards.
fn truncate_structure(header: &str, structure: &str, first_member: &str) -> String {
    let end = header.find(&format!("}} {structure};")).unwrap();
    let member_end = header[..end].rfind(&format!("{first_member};")).unwrap();
    let start = header[..member_end].rfind('\n').unwrap() + 1;
    [&header[..start], &header[end..]].concat()
}

fn create_newer_header() -> String {
    EXTENSIBLE_STRUCTURES.iter().fold(HEADER.to_owned(), |header, structure| {
        // A pointer-sized member starts beyond any trailing padding.
        let end = format!("}} {structure};");
        let member_type = if *structure == "WgslcDriver" { "uint32_t" } else { "size_t" };
        header.replace(&end, &format!("  {member_type} future_member;\n{end}"))
    })
}

#[test]
fn binary_built_with_the_first_header_works() {
    assert_client_works("first", FIRST_HEADER, Language::C);
}

#[test]
fn source_written_for_the_first_header_works_in_c_and_cpp() {
    assert_client_works("current", HEADER, Language::C);
    assert_client_works("current", HEADER, Language::Cpp);
}

/// `layout.txt` fixes the offsets, so an older header is the current one without its last members.
#[test]
fn binary_with_smaller_structures_works() {
    let header = truncate_structure(HEADER, "WgslcOptions", "array_counts");
    let header = truncate_structure(&header, "WgslcFeatures", "dialect");
    let current_size = size_of::<wgslc_c::WgslcOptions>();
    let assertion =
        format!("extern char is_smaller[sizeof(WgslcOptions) < {current_size} ? 1 : -1];");
    assert_client_works("older", &format!("{header}{assertion}\n"), Language::C);
}

#[test]
fn binary_with_larger_structures_works_if_unknown_members_are_zero() {
    assert_client_works("larger", &create_newer_header(), Language::C);
}

#[test]
fn unknown_non_zero_members_are_errors() {
    let header = create_newer_header();
    capture_stdout(&mut build_with_header("tests/abi/newer.c", "newer", &header, Language::C));
}
