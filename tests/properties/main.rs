//! Checks the fuzzers' invariants (`testkit::fuzz::check_input`) on a fixed sample of mutations of
//! the project's `.wgsl` files. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` change the sample.

mod fuzz_regressions;
mod wesl;

use std::cell::Cell;
use std::sync::LazyLock;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{RngSeed, TestRunner};
use testkit::fuzz::{Outcome, check_input, mutate_shader, mutate_tokens};

static SHADERS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let directories = ["examples", "frontend/tests", "tests"];
    let entries = directories
        .iter()
        .flat_map(|directory| walkdir::WalkDir::new(directory).sort_by_file_name());
    let paths = entries.map(|entry| entry.unwrap().into_path());
    let paths = paths.filter(|path| path.extension().is_some_and(|extension| extension == "wgsl"));
    paths.map(|path| std::fs::read_to_string(path).unwrap()).collect()
});

fn any_shader() -> impl Strategy<Value = String> {
    select(&SHADERS[..])
}

fn valid_shader() -> impl Strategy<Value = String> {
    let is_valid = |text: &String| wgslc::Module::parse(text).is_ok();
    select(SHADERS.iter().filter(|text| is_valid(text)).cloned().collect::<Vec<_>>())
}

/// Seeds for a few mutations. Shrinking removes seeds, since a smaller seed is no simpler.
fn mutation_seeds() -> impl Strategy<Value = Vec<u64>> {
    vec(any::<u64>().no_shrink(), 1..6)
}

fn check_sample(inputs: impl Strategy<Value = String>) -> f64 {
    check_sample_with(check_input, inputs)
}

/// Checks a sample of `inputs`, and returns the fraction that compiled.
fn check_sample_with(check: fn(&str) -> Outcome, inputs: impl Strategy<Value = String>) -> f64 {
    let mut config = ProptestConfig { failure_persistence: None, ..ProptestConfig::default() };
    if config.rng_seed == RngSeed::Random {
        config.rng_seed = RngSeed::Fixed(0);
    }
    let (case_count, compiled_count) = (config.cases, Cell::new(0));
    let result = TestRunner::new(config).run(&inputs, |input| {
        compiled_count.set(compiled_count.get() + u32::from(check(&input) == Outcome::Compiled));
        Ok(())
    });
    result.unwrap_or_else(|failure| panic!("{failure}"));
    f64::from(compiled_count.get()) / f64::from(case_count)
}

#[test]
fn valid_shaders_compile_with_any_options() {
    let inputs = ("[0-o]{48}", valid_shader());
    let compiled_fraction =
        check_sample(inputs.prop_map(|(option_bytes, text)| format!("//{option_bytes}\n{text}")));
    assert!(compiled_fraction > 0.5, "only {compiled_fraction} of the inputs compiled");
}

#[test]
fn mutated_shaders_compile_or_are_rejected() {
    let inputs =
        (valid_shader(), valid_shader(), mutation_seeds()).prop_map(|(text, donor, seeds)| {
            seeds.into_iter().fold(text, |text, seed| mutate_shader(&text, &donor, seed))
        });
    let compiled_fraction = check_sample(inputs);
    assert!(
        compiled_fraction > 0.4,
        "only {compiled_fraction} of the mutations reached the back end"
    );
}

#[test]
fn token_mutations_compile_or_are_rejected() {
    check_sample((any_shader(), any_shader(), mutation_seeds()).prop_map(
        |(text, donor, seeds)| {
            seeds.into_iter().fold(text, |text, seed| mutate_tokens(&text, &donor, seed))
        },
    ));
}

#[test]
fn character_mutations_compile_or_are_rejected() {
    let inputs = (any_shader(), any::<Index>(), 0..8usize, vec(any::<char>(), 0..8));
    check_sample(inputs.prop_map(|(text, index, removed_count, inserted)| {
        let mut text: Vec<char> = text.chars().collect();
        let index = index.index(text.len());
        text.splice(index..text.len().min(index + removed_count), inserted);
        text.into_iter().collect()
    }));
}
