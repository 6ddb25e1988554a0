//! The conformance runner: loads every case under a directory, and runs them on a thread pool.

mod case_runner;
mod host_types;
mod large_inputs;
#[cfg(feature = "gpu")]
mod layouts;
mod report;
mod wesl;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::Parser;
use rayon::prelude::*;
use testkit::panics;
use testkit::suite::{self, Case, CliRunner};
use wgslc::{Device, Options, SpirvVersion, Workarounds};

use crate::case_runner::{CaseResult, CaseRunner, FinalStage};

/// Debug builds have larger frames than the release builds that the depth limits are set for.
const STACK_BYTES: usize = 16 << 20;

/// Runs conformance suites (*.jsonl.xz) and shaders (*.wgsl) against the compiler.
///
/// A shader must compile to valid SPIR-V, unless its leading comments specify another result:
///   // expect: compiles | error | the leading u32 values of binding 0 after one workgroup
///   // flags: FLAGS
///   // listing has: REGEX, // listing lacks: REGEX, // message has: REGEX, // reflection has: REGEX
#[derive(Parser)]
#[command(bin_name = "cargo xtask conformance", verbatim_doc_comment)]
struct Arguments {
    /// A directory of case files, or one file
    path: PathBuf,
    /// Run only the cases whose id contains this substring
    filter: Option<String>,
    /// Check only the compiler's result: validate no SPIR-V and dispatch nothing
    #[arg(long, group = "mode")]
    compile_only: bool,
    /// Also check that `spirv-as` assembles each module's text into an equivalent module
    #[arg(long, group = "mode")]
    round_trip: bool,
    /// Instead, check each entry point's layout against its SPIR-V, and create the compute pipelines
    #[arg(long, group = "mode", conflicts_with = "trace")]
    layouts: bool,
    /// Instead, compile each shader's host types as Rust, C and C++
    #[arg(long, group = "mode", conflicts_with = "trace")]
    host_types: bool,
    /// Instead, accept an error that states a limit, unless it occurs only with -O
    #[arg(long, group = "mode", conflicts_with = "optimize")]
    large_inputs: bool,
    /// Instead, compile the WESL permutations in the JSON Lines file PATH, against the packages
    /// that are the entries of this directory. Their `--emit wgsl` output must compile identically
    #[arg(long, group = "mode", value_name = "DIRECTORY")]
    wesl_packages: Option<PathBuf>,
    /// Also compare each permutation's reflection with that of its linked copy in this suite
    #[arg(long, requires = "wesl_packages", value_name = "FILE")]
    linked_copies: Option<PathBuf>,
    /// Instead, run WESL's test suite, whose JSON files are in the directory PATH
    #[arg(long, group = "mode")]
    wesl_testsuite: bool,
    /// Compile with debug information
    #[arg(short = 'g', long)]
    debug_info: bool,
    /// Compile with the optimizer
    #[arg(short = 'O', long)]
    optimize: bool,
    /// Emit this SPIR-V version, and validate it for the lowest Vulkan version that supports it
    #[arg(long, value_name = "VERSION", value_parser = parse_spirv_version)]
    spirv_version: Option<SpirvVersion>,
    /// Compile for a device that has every feature of `Device::ALL`
    #[arg(long)]
    device_features: bool,
    /// Compile for the Vulkan memory model
    #[arg(long)]
    vulkan_memory_model: bool,
    /// Compile with the workarounds of this profile, such as `all`
    #[arg(long, value_name = "PROFILE", default_value = "default")]
    #[arg(value_parser = Workarounds::list_profiles().collect::<Vec<_>>())]
    driver: String,
    /// Compile for a device that has maximal reconvergence
    #[arg(long)]
    maximal_reconvergence: bool,
    /// Emit the overrides that a case does not set as specialization constants
    #[arg(long)]
    specialization_constants: bool,
    /// The number of failures to print in full, selected round-robin across tests
    #[arg(long, value_name = "COUNT", default_value_t = 10)]
    show: usize,
    /// The maximum number of rows in each summary table
    #[arg(long, value_name = "COUNT", default_value_t = 40)]
    rows: usize,
    /// Include the source of each failure that is printed in full
    #[arg(long)]
    source: bool,
    /// Run one case at a time and print its id first, to find one that hangs or aborts
    #[arg(long)]
    trace: bool,
}

impl Arguments {
    fn to_options(&self) -> Options {
        let device = match self.device_features {
            true => Device::ALL,
            false => Device::default(),
        };
        Options {
            optimize: self.optimize,
            debug_info: self.debug_info,
            version: self.spirv_version.unwrap_or_default(),
            device: Device {
                vulkan_memory_model: self.vulkan_memory_model,
                maximal_reconvergence: self.maximal_reconvergence,
                ..device
            },
            workarounds: Workarounds::for_profile(&self.driver).expect("the parser accepted it"),
            specialization_constants: self.specialization_constants,
            ..Options::default()
        }
    }

    /// The equivalent of [`Self::to_options`] for the `wgslc` binary, which `cargo xtask` builds
    /// in the directory of this executable.
    fn to_cli_runner(&self) -> Result<CliRunner> {
        let switches = [
            (self.optimize, "--optimize"),
            (self.debug_info, "--debug-info"),
            (self.vulkan_memory_model, "--device=vulkan-memory-model"),
            (self.maximal_reconvergence, "--device=maximal-reconvergence"),
            (self.device_features, "--device=all"),
            (self.specialization_constants, "--specialization-constants"),
        ];
        let flags = switches.into_iter().filter(|&(is_set, _)| is_set).map(|(_, flag)| flag.into());
        let version =
            self.spirv_version.map(|version| format!("--spirv-version={}", version.name()));
        let file_name = format!("wgslc{}", std::env::consts::EXE_SUFFIX);
        Ok(CliRunner {
            compiler: std::env::current_exe()?.with_file_name(file_name),
            flags: flags.chain(version).chain([format!("--driver={}", self.driver)]).collect(),
            has_standard_layout: self.device_features,
        })
    }
}

fn parse_spirv_version(text: &str) -> Result<SpirvVersion, &'static str> {
    SpirvVersion::from_name(text).ok_or("expected auto, 1.3, 1.4, 1.5 or 1.6")
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    match run_cases(&arguments) {
        Ok((cases, results)) => match report::print_report(&cases, &results, &arguments) {
            0 => ExitCode::SUCCESS,
            _ => ExitCode::FAILURE,
        },
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        }
    }
}

fn run_cases(arguments: &Arguments) -> Result<(Vec<Case>, Vec<CaseResult>)> {
    // A large input may take gigabytes of memory. For rayon, 0 selects one thread per core.
    let thread_count = usize::from(arguments.trace || arguments.large_inputs);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(thread_count).stack_size(STACK_BYTES);
    pool.build_global()?;
    if let Some(directory) = &arguments.wesl_packages {
        testkit::spirv::preload();
        panics::install_capture_hook();
        return wesl::permutations::run_cases(arguments, directory);
    }
    if arguments.wesl_testsuite {
        panics::install_capture_hook();
        return wesl::test_suite::run_cases(arguments);
    }
    let cases = load_cases(arguments)?;
    if arguments.host_types {
        return host_types::run_cases(cases, &arguments.to_options());
    }
    let final_stage = match arguments {
        Arguments { compile_only: true, .. } => FinalStage::Compile,
        Arguments { round_trip: true, .. } => FinalStage::RoundTrip,
        _ => FinalStage::Validate,
    };
    if final_stage >= FinalStage::Validate {
        // Report a missing tool once, and not as a failure of every case.
        testkit::spirv::preload();
        if arguments.layouts || cases.iter().any(Case::has_dispatch) {
            println!("running on {}", describe_device(arguments.to_options().device)?);
        }
    }

    panics::install_capture_hook();
    #[cfg(feature = "gpu")]
    if arguments.layouts {
        let (cases, results) = layouts::run_cases(cases, &arguments.to_options());
        ensure!(!cases.is_empty(), "no case in {} has a layout", arguments.path.display());
        return Ok((cases, results));
    }
    let cli_runner = arguments.to_cli_runner()?;
    let runner = CaseRunner::new(final_stage, arguments.to_options(), &cli_runner);
    // Adjacent cases have similar costs, so small batches balance the load across threads.
    let results = (cases.par_iter().with_max_len(16))
        .map(|case| {
            if arguments.trace {
                eprintln!("{}", case.id);
            }
            match arguments.large_inputs {
                true => Ok(large_inputs::run_case(case, &cli_runner)?),
                false => runner.run_case(case),
            }
        })
        .collect();
    Ok((cases, results))
}

fn load_cases(Arguments { path, filter, .. }: &Arguments) -> Result<Vec<Case>> {
    let files = suite::find_files(path)?;
    let files = files.par_iter().with_max_len(1).map(|file| suite::read_cases(file, usize::MAX));
    let cases = files.collect::<Result<Vec<_>>>()?.into_iter().flatten();
    let filter = filter.as_deref().unwrap_or_default();
    let cases: Vec<Case> = cases.filter(|case| case.id.contains(filter)).collect();
    ensure!(!cases.is_empty(), "no case in {} has an id that contains {filter:?}", path.display());
    let (cases, unsupported): (Vec<_>, Vec<_>) =
        cases.into_iter().partition(|case| case.get_features().is_some());
    report::print_unsupported_dialects(&unsupported);
    ensure!(!cases.is_empty(), "no selected case is in a dialect that the compiler has");
    Ok(cases)
}

#[cfg(feature = "gpu")]
fn describe_device(required: Device) -> Result<String> {
    let gpu = testkit::gpu::get_gpu();
    ensure!(
        gpu.vulkan_features.device.vulkan_memory_model || !required.vulkan_memory_model,
        "wgpu cannot enable the Vulkan memory model on {}",
        gpu.description()
    );
    ensure!(
        gpu.vulkan_features.device.maximal_reconvergence || !required.maximal_reconvergence,
        "{} lacks maximal reconvergence",
        gpu.description()
    );
    Ok(gpu.description())
}

#[cfg(not(feature = "gpu"))]
fn describe_device(_: Device) -> Result<String> {
    anyhow::bail!("a dispatch and --layouts require this runner's `gpu` feature")
}
