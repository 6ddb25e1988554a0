//! Runs WESL cases: permutations of a set of packages, and WESL's own test suite.

mod isomorphism;
pub mod permutations;
pub mod test_suite;

use anyhow::{Result, ensure};
use rayon::prelude::*;
use testkit::panics;
use testkit::suite::{Case, Expectation};

use crate::Arguments;
use crate::case_runner::{CaseResult, Failure};

/// Runs those of `inputs` that the filter selects. `describe` gives the id and the source.
fn run_selected<T: Sync>(
    inputs: &[T],
    arguments: &Arguments,
    describe: impl Fn(&T) -> Case + Sync,
    run_input: impl Fn(&T) -> CaseResult + Sync,
) -> Result<(Vec<Case>, Vec<CaseResult>)> {
    let filter = arguments.filter.as_deref().unwrap_or_default();
    let cases = inputs.par_iter().map(|input| (describe(input), input));
    let (cases, results): (Vec<_>, _) = (cases.filter(|(case, _)| case.id.contains(filter)))
        .map(|(case, input)| {
            if arguments.trace {
                eprintln!("{}", case.id);
            }
            let result = panics::catch_panic(|| run_input(input));
            (case, result.unwrap_or_else(|panic| Err(Failure::new("panic", panic))))
        })
        .unzip();
    ensure!(!cases.is_empty(), "no case has an id that contains {filter:?}");
    Ok((cases, results))
}

fn create_case(id: String, wgsl: String, expectation: Expectation) -> Case {
    Case { id, wgsl, dialect: None, entry_point: None, overrides: Vec::new(), expectation }
}
