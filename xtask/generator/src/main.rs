//! Command-line driver: checks a range of seeds with a pool of workers, and shrinks the failures.

use std::collections::BTreeMap;
use std::error::Error;
use std::num::NonZeroUsize;
use std::process::ExitCode;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc;
use std::time::{Duration, Instant};
use std::{io, thread};

use clap::Parser;
use generator::{
    Compiler, Dialect, Failure, FailureKind, Feature, Report, Runner, TestCase, WorkerConfig,
};

/// Replaces a longer `--timeout` while a timeout is shrunk, since each accepted edit waits for it.
const SHRINK_CANDIDATE_TIMEOUT: Duration = Duration::from_secs(1);

/// Compiles random programs, runs them, and compares their results with an interpreter's.
#[derive(Parser)]
#[command(bin_name = "cargo xtask generate")]
struct Arguments {
    /// The seed of the first program; the others have consecutive seeds
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// The number of programs to check
    #[arg(long, default_value_t = 1000)]
    count: u64,
    /// The dialect of the programs
    #[arg(long, value_enum, default_value_t)]
    dialect: Dialect,
    /// Compile with the optimizer
    #[arg(short = 'O', long)]
    optimize: bool,
    /// Compile with the workarounds of this profile
    #[arg(long, value_name = "PROFILE", default_value = "default", value_parser = ["default", "all"])]
    driver: String,
    /// The number of failures to shrink and print
    #[arg(long, value_name = "COUNT", default_value_t = 1)]
    shrink: usize,
    /// The time limit for shrinking one failure, after which the smallest case so far is printed
    #[arg(long, value_name = "SECONDS", default_value_t = 180)]
    shrink_timeout: u64,
    /// The number of programs to check in parallel [default: the number of cores]
    #[arg(short, long, value_name = "COUNT")]
    jobs: Option<NonZeroUsize>,
    /// The time limit for compiling one program, and for running it
    #[arg(long, value_name = "SECONDS", default_value_t = 60)]
    timeout: u64,
    /// Fail on a driver crash or timeout, instead of retrying under other configurations
    #[arg(long)]
    no_retry: bool,
    /// Print each program before it runs
    #[arg(long)]
    trace: bool,
    /// Run as a worker process
    #[arg(long, hide = true)]
    worker: bool,
}

impl Arguments {
    fn create_test_case(&self, seed: u64) -> TestCase {
        TestCase::new(seed, self.dialect, self.optimize).with_all_workarounds(self.driver == "all")
    }
}

#[derive(Default)]
struct Summary {
    program_count: u64,
    failures: BTreeMap<u64, Failure>,
    driver_crash_seeds: Vec<u64>,
    feature_counts: BTreeMap<Feature, u64>,
}

fn main() -> ExitCode {
    run_command(&Arguments::parse()).unwrap_or_else(|error| {
        eprintln!("error: {error}");
        ExitCode::FAILURE
    })
}

fn run_command(arguments: &Arguments) -> Result<ExitCode, Box<dyn Error>> {
    if arguments.worker {
        generator::serve_jobs()?;
        return Ok(ExitCode::SUCCESS);
    }
    let mut configs = WorkerConfig::for_lavapipe(&std::env::current_exe()?);
    if arguments.no_retry {
        configs.truncate(1);
    }
    let timeout = Duration::from_secs(arguments.timeout);
    let create_runner = || Runner::new(&configs, timeout);
    println!("dispatching on {}", create_runner().describe_device()?);

    let start_time = Instant::now();
    let summary = check_seeds(arguments, &create_runner)?;
    summary.print_totals(start_time.elapsed());
    for (seed, failure) in summary.failures.iter().take(arguments.shrink) {
        println!("\n// seed {seed}, shrunk");
        let candidate_timeout = timeout.min(SHRINK_CANDIDATE_TIMEOUT);
        let mut runner = if failure.kind == FailureKind::DriverTimeout {
            // A driver timeout is a failure only in the last configuration.
            Runner::new(&configs[configs.len() - 1..], candidate_timeout)
        } else if failure.kind == FailureKind::CompilerTimeout {
            Runner::new(&configs, candidate_timeout)
        } else {
            create_runner()
        };
        let time_limit = Duration::from_secs(arguments.shrink_timeout);
        shrink_and_print(arguments.create_test_case(*seed), failure, &mut runner, time_limit);
    }
    Ok(if summary.failures.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn check_seeds(
    arguments: &Arguments,
    create_runner: &(impl Fn() -> Runner + Sync),
) -> io::Result<Summary> {
    let thread_count = arguments.jobs.map_or_else(thread::available_parallelism, Ok)?;
    let next_offset = &AtomicU64::new(0);
    let (sender, receiver) = mpsc::channel();
    let mut summary = Summary::default();
    thread::scope(|scope| {
        for sender in std::iter::repeat_n(sender, thread_count.get()) {
            scope.spawn(move || {
                let mut runner = create_runner();
                let offsets =
                    std::iter::repeat_with(|| next_offset.fetch_add(1, Ordering::Relaxed));
                for offset in offsets.take_while(|&offset| offset < arguments.count) {
                    let seed = arguments.seed.wrapping_add(offset);
                    let test_case = arguments.create_test_case(seed);
                    if arguments.trace {
                        println!("// seed: {seed}\n{test_case}");
                    }
                    let report = runner.check_case(&test_case, Compiler::Wgslc);
                    sender.send((seed, report)).expect("the receiver outlives this thread");
                }
            });
        }
        receiver.iter().for_each(|(seed, report)| summary.record_report(seed, report));
    });
    Ok(summary)
}

impl Summary {
    fn record_report(&mut self, seed: u64, report: Report) {
        for crash in &report.driver_crashes {
            println!("seed {seed}: {crash}");
        }
        if !report.driver_crashes.is_empty() {
            self.driver_crash_seeds.push(seed);
        }
        match report.result {
            Ok(()) if report.driver_crashes.is_empty() => {}
            Ok(()) => println!("seed {seed}: passed on retry"),
            Err(failure) => {
                println!("seed {seed} failed: {failure}");
                self.failures.insert(seed, failure);
            }
        }
        for feature in report.features {
            *self.feature_counts.entry(feature).or_default() += 1;
        }
        self.program_count += 1;
        if self.program_count.is_multiple_of(1000) {
            eprintln!("{} programs checked", self.program_count);
        }
    }

    fn print_totals(&self, duration: Duration) {
        println!("programs that executed each feature: {:?}", self.feature_counts);
        let crash_seeds = &self.driver_crash_seeds;
        let passed_count =
            crash_seeds.iter().filter(|seed| !self.failures.contains_key(seed)).count();
        println!(
            "{} driver crashes or timeouts (seeds {crash_seeds:?}); {passed_count} passed on retry",
            crash_seeds.len()
        );
        let failure_count = self.failures.len();
        println!("{failure_count} of {} programs failed, in {duration:.1?}", self.program_count);
    }
}

fn shrink_and_print(
    test_case: TestCase,
    failure: &Failure,
    runner: &mut Runner,
    time_limit: Duration,
) {
    let test_case = generator::shrink_case(test_case, time_limit, |candidate| {
        let result = runner.check_case(candidate, Compiler::Wgslc).result;
        result.is_err_and(|candidate_failure| candidate_failure.has_same_signature(failure))
    });
    println!("{test_case}");
    let mut compilers = vec![Compiler::Wgslc];
    // The same failure with naga points to the driver or the interpreter.
    if failure.kind == FailureKind::WrongResult || failure.kind.is_driver_crash() {
        compilers.push(Compiler::Naga);
    }
    for compiler in compilers {
        match runner.check_case(&test_case, compiler).result {
            Ok(()) => println!("with {compiler:?}: passed"),
            Err(failure) => println!("with {compiler:?}: {failure}"),
        }
    }
}
