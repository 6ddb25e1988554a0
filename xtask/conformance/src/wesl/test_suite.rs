//! Runs the import and conditional translation cases of wgsl-tooling-wg/wesl-testsuite.
//!
//! Many are not well-typed, so they are linked and printed without being checked.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use serde::Deserialize;
use testkit::suite::{Case, Expectation};
use wgslc::wesl::{MemoryResolver, Packages};
use wgslc::{ErrorKind, Features};

use super::isomorphism::are_isomorphic;
use super::{create_case, run_selected};
use crate::Arguments;
use crate::case_runner::{CaseResult, Failure};

const FILES: [&str; 3] = ["importSyntaxCases", "importCases", "conditionalTranslationCases"];
const ROOT_FILE: &str = "./main.wgsl";

/// These cases keep the braces of a conditional block, which the specification now removes. They
/// are compared with their expected WGSL without those braces.
// WESL: Special case for compound statements and compound global declarations
const UNFLATTENED_CASES: [&str; 6] = [
    "@if on compound statement",
    "@else with compound statements",
    "nested @if/@else",
    "@else with variable references",
    "@else with variable references false condition",
    "@else with package function reference",
];

#[derive(Deserialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
enum Input {
    Link {
        name: String,
        wesl_src: BTreeMap<String, String>,
        expected_wgsl: String,
    },
    Syntax {
        src: String,
        #[serde(default)]
        fails: bool,
    },
}

pub fn run_cases(arguments: &Arguments) -> Result<(Vec<Case>, Vec<CaseResult>)> {
    let mut inputs = Vec::new();
    for file in FILES {
        let path = arguments.path.join(file).with_extension("json");
        let cases =
            read_inputs(&path).with_context(|| format!("cannot read {}", path.display()))?;
        inputs.extend(cases.into_iter().map(|input| (file, input)));
    }
    for outdated_name in UNFLATTENED_CASES {
        let expected = inputs.iter_mut().find_map(|(_, input)| match input {
            Input::Link { name, expected_wgsl, .. } if name == outdated_name => Some(expected_wgsl),
            Input::Link { .. } | Input::Syntax { .. } => None,
        });
        (expected.and_then(flatten_function_body))
            .with_context(|| format!("no case `{outdated_name}` expects a nested block"))?;
        println!("amended to flatten its block, as the specification requires: {outdated_name}");
    }
    let describe = |(file, input): &(&str, Input)| describe_input(file, input);
    run_selected(&inputs, arguments, describe, |(_, input)| run_input(input))
}

/// Removes the inner braces of a final function whose body is one block.
fn flatten_function_body(wgsl: &mut String) -> Option<()> {
    let normalized = wgsl.split_whitespace().collect::<Vec<_>>().join(" ");
    let (header, body) = normalized.strip_suffix("} }")?.split_once("{ {")?;
    *wgsl = format!("{header}{{{body}}}");
    Some(())
}

fn read_inputs(path: &Path) -> Result<Vec<Input>> {
    Ok(serde_json::from_str(&std::fs::read_to_string(path)?)?)
}

fn describe_input(file: &str, input: &Input) -> Case {
    match input {
        Input::Link { name, wesl_src, .. } => {
            let source = wesl_src.iter().map(|(path, text)| format!("// {path}\n{text}\n"));
            create_case(format!("{file}/{name}"), source.collect(), Expectation::Valid)
        }
        Input::Syntax { src, fails } => {
            let expectation = if *fails { Expectation::Invalid } else { Expectation::Valid };
            create_case(format!("{file}/{src}"), src.clone(), expectation)
        }
    }
}

fn run_input(input: &Input) -> CaseResult {
    match input {
        Input::Link { wesl_src, expected_wgsl, .. } => {
            let actual = link_files(wesl_src)
                .map_err(|error| Failure::from_compiler_error("rejected", &error))?;
            if are_isomorphic(&actual, expected_wgsl, &wesl_src[ROOT_FILE]) {
                return Ok(());
            }
            Err(Failure::new("wrong WGSL", format!("\n{actual}\nexpected:\n{expected_wgsl}")))
        }
        Input::Syntax { src, fails } => {
            match link_files(&BTreeMap::from([(ROOT_FILE.into(), src.clone())])) {
                Ok(_) if *fails => Err(Failure::new("accepted", String::new())),
                Err(error) if !fails || error.kind() == ErrorKind::Internal => {
                    Err(Failure::from_compiler_error("rejected", &error))
                }
                Ok(_) | Err(_) => Ok(()),
            }
        }
    }
}

fn link_files(files: &BTreeMap<String, String>) -> Result<String, wgslc::Error> {
    let modules = files.iter().map(|(file, text)| {
        (file.trim_start_matches("./").trim_end_matches(".wgsl").replace('/', "::"), text)
    });
    let mut packages = Packages::new();
    packages.add_package("test", MemoryResolver::from_iter(modules))?;
    packages.link_unchecked("test::main", &[], &Features::ALL)
}
