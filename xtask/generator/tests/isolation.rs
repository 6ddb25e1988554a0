//! Fault injection: mock workers, written in `sh`, that crash, hang or return wrong results.
#![cfg(unix)]

use std::path::Path;
use std::time::Duration;

use generator::{Compiler, Dialect, FailureKind, Report, Runner, TestCase, WorkerConfig};

const TIMEOUT: Duration = Duration::from_secs(120);
const ACCEPT_JOB: &str = r#"echo '"mock device"'; read -r job"#;
const REPORT_COMPILED: &str = r#"echo '{"Ok":null}'"#;
const CRASH: &str = "kill -KILL $$";
/// Blocks, since the client sends nothing more before it has a response.
const HANG: &str = "read -r next_job";

fn create_real_config() -> WorkerConfig {
    WorkerConfig::for_lavapipe(Path::new(env!("CARGO_BIN_EXE_generator"))).remove(0)
}

/// In `commands`, `$0` is the real worker's executable.
fn create_mock_config(commands: &[&str]) -> WorkerConfig {
    let config = create_real_config();
    let arguments = vec!["-c".into(), commands.join("; ").into(), config.executable.into()];
    WorkerConfig { name: "mock".to_owned(), executable: "sh".into(), arguments, ..config }
}

fn check_seed(runner: &mut Runner, seed: u64) -> Report {
    runner.check_case(&TestCase::new(seed, Dialect::Webgpu, false), Compiler::Wgslc)
}

/// Returns the kind of the failure, if any, and the number of driver crashes.
fn summarize_report(report: Report) -> (Option<FailureKind>, usize) {
    (report.result.err().map(|failure| failure.kind), report.driver_crashes.len())
}

#[test]
fn driver_crash_fails_one_program_and_the_worker_restarts() {
    let directory = tempfile::tempdir().unwrap();
    let marker = directory.path().join("started").display().to_string();
    let crash_only_once = format!(r#"[ -e '{marker}' ] && exec "$0" --worker; : > '{marker}'"#);
    let config = create_mock_config(&[&crash_only_once, ACCEPT_JOB, REPORT_COMPILED, CRASH]);
    let mut runner = Runner::new(&[config], TIMEOUT);
    let report = check_seed(&mut runner, 0);
    assert!(report.driver_crashes[0].to_string().contains("SIGKILL"), "{report:?}");
    assert_eq!(summarize_report(report), (Some(FailureKind::DriverCrash), 1));
    assert_eq!(summarize_report(check_seed(&mut runner, 1)), (None, 0));
}

#[test]
fn driver_crash_is_reported_and_retried_under_the_next_config() {
    let configs = [create_mock_config(&[ACCEPT_JOB, REPORT_COMPILED, CRASH]), create_real_config()];
    assert_eq!(summarize_report(check_seed(&mut Runner::new(&configs, TIMEOUT), 0)), (None, 1));
}

#[test]
fn every_retry_config_preserves_results() {
    for config in WorkerConfig::for_lavapipe(&create_real_config().executable).split_off(1) {
        let mut runner = Runner::new(&[config], TIMEOUT);
        for seed in 0..10 {
            assert_eq!(summarize_report(check_seed(&mut runner, seed)), (None, 0), "seed {seed}");
        }
    }
}

#[test]
fn driver_hang_times_out() {
    let config =
        create_mock_config(&[r#"echo '"mock device"'"#, REPORT_COMPILED, "read -r job", HANG]);
    let report = check_seed(&mut Runner::new(&[config], Duration::from_secs(2)), 0);
    assert_eq!(summarize_report(report), (Some(FailureKind::DriverTimeout), 1));
}

#[test]
fn compiler_crash_is_not_retried() {
    let configs = [create_mock_config(&[ACCEPT_JOB, CRASH]), create_real_config()];
    let report = check_seed(&mut Runner::new(&configs, TIMEOUT), 0);
    assert_eq!(summarize_report(report), (Some(FailureKind::CompilerCrash), 0));
}

#[test]
fn worker_that_cannot_start_is_not_a_driver_crash() {
    let report = check_seed(&mut Runner::new(&[create_mock_config(&["exit 1"])], TIMEOUT), 0);
    assert_eq!(summarize_report(report), (Some(FailureKind::WorkerStartup), 0));
}

#[test]
fn wrong_result_in_a_retry_is_a_failure() {
    // Changes the checksum's multiplier in the source that the real worker receives.
    let miscompile = r#"head -n 1 | sed 's/\* 31u/* 33u/g' | "$0" --worker | tail -n +2"#;
    let configs = [
        create_mock_config(&[ACCEPT_JOB, REPORT_COMPILED, CRASH]),
        create_mock_config(&[r#"echo '"mock device"'"#, miscompile]),
    ];
    let report = check_seed(&mut Runner::new(&configs, TIMEOUT), 0);
    assert_eq!(summarize_report(report), (Some(FailureKind::WrongResult), 1));
}
