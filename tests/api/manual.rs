//! The reference tables in docs/language.md agree with the code.

use wgslc::{Extension, LanguageFeature};
use wgslc_ir::limits::{self, spirv};

const MANUAL: &str = include_str!("../../docs/language.md");

macro_rules! values {
    ($($module:ident::$name:ident),* $(,)?) => {
        [$((stringify!($name), $module::$name as usize)),*]
    };
}

#[test]
fn table_of_limits_matches_the_constants() {
    let values = values![
        limits::MAX_SOURCE_BYTES,
        limits::MAX_EXPRESSION_DEPTH,
        limits::MAX_STATEMENT_DEPTH,
        limits::MAX_TYPE_DEPTH,
        limits::MAX_STRUCT_MEMBERS,
        limits::MAX_PARAMETERS,
        limits::MAX_INTERFACE_MEMBERS,
        limits::MAX_TOTAL_INTERFACE_MEMBERS,
        limits::MAX_SWITCH_SELECTORS,
        limits::MAX_CONSTRUCTOR_ARGUMENTS,
        limits::MAX_SUBGROUP_MATRIX_TYPES,
        limits::EXPANSION_FACTOR,
        limits::EXPANSION_INSTRUCTIONS,
        limits::MAX_INSTRUCTIONS,
        limits::MAX_OPERANDS,
        limits::MAX_DEBUG_NAME_BYTES,
        limits::MAX_ENTRY_POINT_USES,
        limits::MAX_INTERFACE_STEPS,
        limits::MAX_REFLECTION_BYTES,
        limits::MAX_REFLECTED_CONSTANT_NODES,
        limits::MAX_PASSED_USAGES,
        limits::MAX_STATIC_USES,
        limits::MAX_UNIFORMITY_STEPS,
        limits::MAX_MODULES,
        limits::MAX_PATH_SEGMENTS,
        limits::MAX_RE_EXPORT_DEPTH,
        limits::MAX_ERRORS,
        spirv::MAX_INSTRUCTION_WORDS,
        spirv::MAX_STRING_BYTES,
        spirv::MAX_ID_BOUND,
        spirv::MAX_CONTROL_FLOW_DEPTH,
        spirv::MAX_GLOBAL_VARIABLES,
        spirv::MAX_LOCAL_VARIABLES,
    ];
    let row = regex_lite::Regex::new(r"\| ([\d,]+) \|.*\| `([A-Z_]+)` \|").unwrap();
    let documented = row.captures_iter(MANUAL).map(|row| {
        (row.get(2).unwrap().as_str(), row[1].replace(',', "").parse::<usize>().unwrap())
    });
    assert_eq!(documented.collect::<Vec<_>>(), values);
    assert_eq!(include_str!("../../ir/src/limits.rs").matches("pub const").count(), values.len());
}

#[test]
fn every_extension_is_listed() {
    let get_listed_names = |kind: &str| {
        let row = MANUAL.lines().find(|line| line.starts_with(kind)).unwrap();
        row[kind.len()..].split('`').skip(1).step_by(2).collect::<Vec<_>>()
    };
    let extensions: Vec<_> = Extension::ALL.iter().map(|extension| extension.name()).collect();
    let features: Vec<_> = LanguageFeature::ALL.iter().map(|feature| feature.name()).collect();
    assert_eq!(get_listed_names("| For `enable` |"), extensions);
    assert_eq!(get_listed_names("| For `requires` |"), features);
}

#[test]
fn example_diagnostic_matches_a_snapshot() {
    let example = MANUAL.split("```").nth(1).unwrap().trim_start_matches("text\n").trim_end();
    assert!(example.starts_with("error: "));
    assert!(include_str!("../diagnostics/uniformity/texture-sample.snap").contains(example));
}
