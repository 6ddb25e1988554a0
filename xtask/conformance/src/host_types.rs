//! `--host-types`: compiles the generated Rust, C and C++ of every valid shader, so that their size
//! and offset assertions are evaluated. Each language has one compiler run for all shaders.

use std::fmt::Write;

use anyhow::{Result, ensure};
use rayon::prelude::*;
use regex_lite::Regex;
use testkit::host_compilers::{CLanguage, HostProject};
use testkit::suite::header::Header;
use testkit::suite::{Case, Expectation};
use wgslc::{Dialect, Error, Features, Module, Options};

use crate::case_runner::{CaseResult, Failure};

/// Returns the cases that are expected to be valid modules, with their results.
pub fn run_cases(cases: Vec<Case>, options: &Options) -> Result<(Vec<Case>, Vec<CaseResult>)> {
    let case_count = cases.len();
    let cases: Vec<_> = cases.into_iter().filter(is_expected_valid).collect();
    println!("{} cases that expect an error are not run", case_count - cases.len());
    ensure!(!cases.is_empty(), "no case is expected to be valid");
    let project = HostProject::new()?;
    let write_case = |(index, case)| {
        let types = parse_module(case).and_then(|module| module.host_types(options));
        let types = types.map_err(|error| Failure::from_compiler_error("host types", &error))?;
        let name = format!("case{index}");
        project.write_file(&format!("{name}.rs"), &types.to_rust())?;
        project.write_file(&format!("{name}.h"), &types.to_c(&name))?;
        Ok(())
    };
    let mut results: Vec<CaseResult> = cases.par_iter().enumerate().map(write_case).collect();
    let (mut rust, mut c) = ("fn main() {}\n".to_owned(), "int main(void);\n".to_owned());
    for index in (0..results.len()).filter(|&index| results[index].is_ok()) {
        writeln!(rust, "mod case{index};")?;
        writeln!(c, "#include \"case{index}.h\"")?;
    }
    for (language, result) in [
        ("Rust", project.run_cargo("check", &rust).map(drop)),
        ("C", project.check_c(CLanguage::C11, &c)),
        ("C++", project.check_c(CLanguage::Cpp20, &c)),
    ] {
        if let Err(error) = result {
            let is_attributed = attribute_errors(language, &error.to_string(), &mut results)?;
            ensure!(is_attributed, error);
        }
    }
    Ok((cases, results))
}

fn is_expected_valid(case: &Case) -> bool {
    use testkit::suite::header::ExpectedResult;
    match case.expectation {
        Expectation::Header(_) => !Header::parse(&case.wgsl)
            .is_ok_and(|header| matches!(header.expected, ExpectedResult::Error)),
        _ => !matches!(case.expectation, Expectation::Invalid),
    }
}

/// A `.wgsl` file names its dialect in its flags.
fn parse_module(case: &Case) -> Result<Module, Error> {
    let flags = Header::parse(&case.wgsl).unwrap_or_default().flags;
    let mut words = flags.iter().flat_map(|flag| flag.split('='));
    let dialect = words.find(|&word| word == "--dialect").and_then(|_| words.next());
    let features = match dialect.and_then(Dialect::from_name) {
        Some(dialect) => Features::ALL.with_dialect(dialect),
        None => case.get_features().expect("cases in other dialects are not run"),
    };
    Module::parse_with(case.wgsl.trim_start_matches('\u{feff}'), &features)
}

/// Fails each case whose file a line of `messages` starts with. Returns whether there is one.
fn attribute_errors(language: &str, messages: &str, results: &mut [CaseResult]) -> Result<bool> {
    let mut is_attributed = false;
    for captures in
        Regex::new(r"(?m)^(?:\./)?case(\d+)\.\w+:\d+:\d+: (.*)")?.captures_iter(messages)
    {
        let result = &mut results[captures[1].parse::<usize>()?];
        if result.is_ok() {
            *result = Err(Failure::new(language, captures[2].to_owned()));
        }
        is_attributed = true;
    }
    Ok(is_attributed)
}

#[test]
fn a_compiler_error_fails_the_case_that_it_names() {
    let mut results = [Ok(()), Ok(())];
    assert!(!attribute_errors("C", "cc: fatal error: out of memory", &mut results).unwrap());
    assert!(attribute_errors("C", "case1.h:3:9: error: assertion failed", &mut results).unwrap());
    assert_eq!(results.map(|result| result.is_ok()), [true, false]);
}
