//! Generates `include/wgslc.h` from the Rust declarations and the flag tables, and checks that the
//! committed header is identical.

use std::path::Path;

use wgslc::{Device, Flag, Options, Safety, Workarounds};

/// Replaces the array of length `capacity_name`, which `source` defines, with one named member for
/// each of `flags` and a `reserved` array.
fn expand_flags<T>(header: &str, source: &str, capacity_name: &str, flags: &[Flag<T>]) -> String {
    let array = format!("  uint8_t flags[{capacity_name}];\n");
    assert!(header.contains(&array), "cbindgen did not emit `{array}`");
    let (_, definition) = source.split_once(&format!("const {capacity_name}: usize = ")).unwrap();
    let capacity: usize = definition.split(';').next().unwrap().parse().unwrap();
    assert!(flags.len() < capacity, "`{capacity_name}` is exhausted: append a new structure");
    let declare = |flag: &Flag<T>| format!("  // {}\n  bool {};\n", flag.summary(), flag.name());
    let members: String = flags.iter().map(declare).collect();
    let comment = "// Must be zero. Later versions take new members from these bytes.";
    let reserved_size = capacity - flags.len();
    header.replace(&array, &format!("{members}  {comment}\n  uint8_t reserved[{reserved_size}];\n"))
}

fn generate_version_macros() -> String {
    format!(
        "// The version of this header. `wgslc_get_version` returns that of the library.
#define WGSLC_VERSION_MAJOR {}
#define WGSLC_VERSION_MINOR {}
#define WGSLC_VERSION_PATCH {}
#define WGSLC_VERSION_STRING {:?}
#define WGSLC_MAKE_VERSION(major, minor, patch) ((major) * 1000000u + (minor) * 1000u + (patch))
#define WGSLC_VERSION WGSLC_MAKE_VERSION(WGSLC_VERSION_MAJOR, WGSLC_VERSION_MINOR, WGSLC_VERSION_PATCH)
",
        env!("CARGO_PKG_VERSION_MAJOR"),
        env!("CARGO_PKG_VERSION_MINOR"),
        env!("CARGO_PKG_VERSION_PATCH"),
        env!("CARGO_PKG_VERSION"),
    )
}

/// If `declaration` is a `_sized` function, returns the inline function that passes its sizes.
fn generate_wrapper(declaration: &str) -> Option<String> {
    let (_, signature) = declaration.split_once("\nenum WgslcStatus ")?;
    let (name, parameter_list) = signature.strip_suffix(");")?.split_once("_sized(")?;
    let (mut parameters, mut arguments) = (Vec::new(), Vec::new());
    for parameter in parameter_list.split(',').map(str::trim) {
        let identifier = parameter.rsplit([' ', '*']).next()?;
        if let Some(structure) = identifier.strip_suffix("_size") {
            arguments.push(format!("sizeof *{structure}"));
        } else {
            parameters.push(parameter);
            arguments.push(identifier.to_owned());
        }
    }
    let (parameters, arguments) = (parameters.join(",\n    "), arguments.join(", "));
    Some(format!(
        "// Calls `{name}_sized` with this header's structure size.
static inline enum WgslcStatus {name}(\n    {parameters}) {{
  return {name}_sized(\n      {arguments});\n}}\n\n"
    ))
}

fn generate_header(crate_directory: &Path) -> String {
    let mut config = cbindgen::Config::from_file(crate_directory.join("cbindgen.toml")).unwrap();
    config.after_includes = Some(format!("\n{}", generate_version_macros().trim_end()));
    let builder = cbindgen::Builder::new().with_config(config);
    let mut bytes = Vec::new();
    builder.with_src(crate_directory.join("src/lib.rs")).generate().unwrap().write(&mut bytes);
    let header = String::from_utf8(bytes).unwrap();
    let source = concat!(include_str!("../src/options.rs"), include_str!("../src/workarounds.rs"));
    let header = expand_flags(&header, source, "OPTION_FLAG_CAPACITY", Options::FLAGS);
    let header = expand_flags(&header, source, "DEVICE_FLAG_CAPACITY", Device::FLAGS);
    let header = expand_flags(&header, source, "WORKAROUND_FLAG_CAPACITY", Workarounds::FLAGS);
    let header = expand_flags(&header, source, "SAFETY_FLAG_CAPACITY", Safety::FLAGS);
    let wrappers: String = header.split("\n\n").filter_map(generate_wrapper).collect();
    let end = "#ifdef __cplusplus\n}";
    header.replace(end, &(wrappers + end))
}

#[test]
fn header_is_up_to_date() {
    let crate_directory = Path::new(env!("CARGO_MANIFEST_DIR"));
    let expected = generate_header(crate_directory);
    let path = crate_directory.join("include/wgslc.h");
    if std::env::var_os("WGSLC_WRITE_HEADER").is_some() {
        std::fs::write(&path, &expected).unwrap();
    }
    let is_up_to_date = std::fs::read_to_string(&path).unwrap() == expected;
    assert!(is_up_to_date, "run `WGSLC_WRITE_HEADER=1 cargo test -p wgslc-capi header`");
}
