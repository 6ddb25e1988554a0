//! Compares the header with `layout.txt`, the append-only record of the 64-bit ABI.
#![cfg(target_pointer_width = "64")]

use std::collections::HashSet;
use std::fmt::Write;
use std::path::Path;

use super::{EXTENSIBLE_STRUCTURES, HEADER, build_with_header};
use crate::{CRATE_DIRECTORY, Language, TEMP_DIRECTORY, capture_stdout};

/// The library allocates these, and arrays hold pointers to them, so their sizes may change.
const REFLECTION_STRUCTURES: [&str; 5] = [
    "WgslcReflection",
    "WgslcEntryPoint",
    "WgslcDescriptorBinding",
    "WgslcVertexInput",
    "WgslcSpecializationConstant",
];

/// Returns C statements that print one line for each member, fixed size and constant.
fn generate_print_statements(header: &str) -> String {
    let (mut statements, mut structure) = (String::new(), None);
    let mut print = |label: String, value: String| {
        writeln!(statements, "printf(\"{label} %zu\\n\", (size_t)({value}));").unwrap();
    };
    for line in header.lines().map(str::trim).filter(|line| !line.starts_with("//")) {
        let words: Vec<_> = line.split([' ', ',']).collect();
        match (structure, &words[..]) {
            (None, &["typedef", "struct", name, "{"]) => structure = Some(name),
            (Some(name), ["}", _]) => {
                if !EXTENSIBLE_STRUCTURES.contains(&name) && !REFLECTION_STRUCTURES.contains(&name)
                {
                    print(format!("{name} size"), format!("sizeof({name})"));
                }
                structure = None;
            }
            (Some(name), _) => {
                let declaration = line.trim_end_matches(';');
                let declarator = declaration.split([')', '[']).next().unwrap();
                let member = declarator.rsplit([' ', '*']).next().unwrap();
                if member != "reserved" {
                    print(
                        format!("{name}: {declaration} at"),
                        format!("offsetof({name}, {member})"),
                    );
                }
            }
            (None, &["#define", name, _] | &[name, ..])
                if name.starts_with("WGSLC_") && !name.contains("VERSION") =>
            {
                print(format!("{name} ="), name.to_owned());
            }
            (None, _) => {}
        }
    }
    statements
}

/// Returns one line for each member, fixed size, constant and exported function of `header`.
fn describe_abi(name: &str, header: &str) -> String {
    let source = Path::new(TEMP_DIRECTORY).join(format!("{name}.c"));
    let statements = generate_print_statements(header);
    let text = format!("#include HEADER\n#include <stdio.h>\nint main(void) {{\n{statements}}}\n");
    std::fs::write(&source, text).unwrap();
    let mut program = build_with_header(source.to_str().unwrap(), name, header, Language::C);
    let prototypes = header.split("\n\n").filter_map(|block| {
        let lines = block.lines().filter(|line| !line.starts_with("//"));
        let prototype = lines.map(str::trim).collect::<Vec<_>>().join(" ");
        prototype.ends_with(");").then(|| prototype + "\n")
    });
    capture_stdout(&mut program) + &prototypes.collect::<String>()
}

/// Returns the lines of `text` that are not in `other`.
fn subtract_lines(text: &str, other: &str) -> String {
    let other: HashSet<_> = other.lines().collect();
    text.lines().filter(|line| !other.contains(line)).map(|line| format!("{line}\n")).collect()
}

#[test]
fn recorded_abi_is_unchanged() {
    let path = Path::new(CRATE_DIRECTORY).join("tests/abi/layout.txt");
    let (recorded, actual) =
        (std::fs::read_to_string(&path).unwrap(), describe_abi("layout", HEADER));
    let broken = subtract_lines(&recorded, &actual);
    assert!(broken.is_empty(), "existing binaries depend on these, which changed:\n{broken}");
    let added = subtract_lines(&actual, &recorded);
    if std::env::var_os("WGSLC_WRITE_LAYOUT").is_some() {
        std::fs::write(&path, recorded + &added).unwrap();
    } else {
        let command = "WGSLC_WRITE_LAYOUT=1 cargo test -p wgslc-capi recorded_abi";
        assert!(added.is_empty(), "run `{command}` to record:\n{added}");
    }
}

#[test]
fn inserted_device_flag_is_detected() {
    let header = HEADER.replace("} WgslcDevice;", "  bool inserted;\n} WgslcDevice;");
    let broken = subtract_lines(include_str!("layout.txt"), &describe_abi("inserted", &header));
    assert!(broken.contains("WgslcOptions: struct WgslcUnchecked unchecked at "), "{broken}");
}

/// A caller need not initialize padding. An older library would mistake it for an unknown member,
/// and a newer one for a member that was placed there.
#[test]
fn extensible_structures_gain_no_padding() {
    let mut header = HEADER.to_owned();
    for structure in EXTENSIBLE_STRUCTURES {
        let (start, end) = (format!("typedef struct {structure} {{"), format!("}} {structure};"));
        let enable = "#pragma GCC diagnostic push\n#pragma GCC diagnostic error \"-Wpadded\"";
        header = header.replace(&start, &format!("{enable}\n{start}"));
        header = header.replace(&end, &format!("{end}\n#pragma GCC diagnostic pop"));
    }
    // The padding of the initial layout lies within the size that every library accepts.
    for (member, size) in
        [("uint32_t alignment;", 4), ("bool mirrored;", 3), ("bool strict_visibility;", 7)]
    {
        header = header.replace(member, &format!("{member} char padding{size}[{size}];"));
    }
    super::assert_client_works("padded", &header, Language::C);
}
