//! A smoke test on a fixed range of seeds. `cargo xtask generate` runs more, and shrinks failures.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

use clap::ValueEnum;
use generator::{Compiler, Dialect, Feature, Runner, TestCase, WorkerConfig};

#[test]
fn generated_programs_match_the_interpreter_and_execute_every_feature() {
    let configs = WorkerConfig::for_lavapipe(Path::new(env!("CARGO_BIN_EXE_generator")));
    let mut runner = Runner::new(&configs, Duration::from_secs(120));
    let mut features = BTreeSet::new();
    let cases = (0..200).map(|seed| (seed, Dialect::Webgpu, "webgpu"));
    let cases = cases.chain((0..60).map(|seed| (seed, Dialect::Wgpu, "wgpu")));
    for ((seed, dialect, name), flag) in cases.zip(["", " -O"].into_iter().cycle()) {
        let report =
            runner.check_case(&TestCase::new(seed, dialect, !flag.is_empty()), Compiler::Wgslc);
        if let Err(failure) = report.result {
            panic!(
                "{failure}\nshrink it with `cargo xtask generate --dialect {name} --seed {seed} --count 1{flag}`"
            );
        }
        features.extend(report.features);
    }
    assert_eq!(Vec::from_iter(features), Feature::value_variants());
}

/// With constant operands, Mesa 26 may hang on or miscompile the loops that use `loop_zero`.
#[test]
fn generated_loops_avoid_the_bugs_in_mesa_loop_analysis() {
    let configs = WorkerConfig::for_lavapipe(Path::new(env!("CARGO_BIN_EXE_generator")));
    let mut runner = Runner::new(&configs[..1], Duration::from_secs(120));
    let test_cases: Vec<_> = (1000..2000)
        .map(|seed| (seed, TestCase::new(seed, Dialect::Webgpu, false)))
        .filter(|(_, test_case)| test_case.to_string().contains("loop_zero"))
        .take(20)
        .collect();
    assert_eq!(test_cases.len(), 20, "too few programs have such a loop");
    for (seed, test_case) in test_cases {
        let report = runner.check_case(&test_case, Compiler::Wgslc);
        assert!(report.result.is_ok(), "seed {seed}: {report:?}");
    }
}
