//! Dispatches the `cargo xtask` subcommands. A subcommand that links the compiler is a separate
//! package, started with `cargo run`, so that each builds only its own dependencies.

mod conformance;
mod install;
mod integration;
mod lint;
mod process;
mod setup;
mod wesl_benchmark;

use std::process::ExitCode;

use anyhow::{Result, bail};

use crate::process::{create_cargo_command, run_and_exit};
use crate::setup::DriverRequirement;

const USAGE: &str = "\
usage: cargo xtask COMMAND
  install --prefix DIRECTORY
                      install the binary, the C libraries and a CMake package; --help lists the options
  test [ARGUMENTS]    set up, then run `cargo test --workspace --all-features ARGUMENTS`
  conformance DIRECTORY [FILTER]
                      run conformance suites or .wgsl files; --help lists the options
  integration [ARGUMENTS]
                      check integration/, and run vello, egui, glyphon and a window through the wgpu wrapper
  generate [--seed N] [--count N]
                      check random programs against an interpreter; --help lists the options
  bench DIRECTORY [FILTER]
                      benchmark the compiler against naga; --help lists the options
  bench-scale [DIRECTORY]
                      measure time and memory on generated inputs, or memory against naga on DIRECTORY
  bench-kernels [FILTER]
                      benchmark the generated code against naga's; --help lists the options
  bench-wesl DIRECTORY PERMUTATIONS
                      benchmark WESL against the `wesl` linker and naga; --help lists the options
  bench-wrapper [DIRECTORY]
                      benchmark the wgpu wrapper against stock wgpu; --help lists the options
  setup [--lavapipe]  install a SPIR-V validator, a Vulkan driver and the C++ build tools, if missing;
                      with --lavapipe, install the current lavapipe even if there is another driver
  shellcheck FILE...  lint shell scripts, installing ShellCheck if it is missing
  lint                lint C, C++ and CMake files, installing Cppcheck and cmake-lint if missing
  tools               print the validator and driver that the tests will use

environment:
  WGSLC_GPU=NAME         run on the system's Vulkan device whose name contains NAME
  WGSLC_TOOLS=DIRECTORY  install tools in DIRECTORY instead of the user's cache";

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    match run_subcommand(&arguments) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run_subcommand(arguments: &[&str]) -> Result<()> {
    match arguments {
        ["install", rest @ ..] => install::install_package(rest),
        ["lint"] => lint::lint_sources(),
        ["test", rest @ ..] => {
            setup::install_all_tools(DriverRequirement::Any)?;
            run_and_exit(
                create_cargo_command().args(["test", "--workspace", "--all-features"]).args(rest),
            )
        }
        ["conformance", rest @ ..] => conformance::start_runner(rest),
        ["integration", rest @ ..] => integration::run_checks(rest),
        ["generate", rest @ ..] => {
            let package = ["--package", "generator", "--"];
            run_and_exit(create_cargo_command().args(["run", "--quiet"]).args(package).args(rest))
        }
        ["bench", rest @ ..] => run_benchmark("wgslc-bench", "compile", rest),
        ["bench-scale", rest @ ..] => run_benchmark("wgslc-bench", "scale", rest),
        ["bench-kernels", rest @ ..] => run_benchmark("bench-kernels", "bench-kernels", rest),
        ["bench-wesl", rest @ ..] => wesl_benchmark::run_benchmark(rest),
        ["bench-wrapper", rest @ ..] => integration::run_benchmark(rest),
        ["setup"] => setup::install_all_tools(DriverRequirement::Any),
        ["setup", "--lavapipe"] => setup::install_all_tools(DriverRequirement::CurrentLavapipe),
        ["shellcheck", rest @ ..] => run_and_exit(setup::install_shellcheck()?.args(rest)),
        ["tools"] => setup::print_tools(),
        ["help" | "--help" | "-h"] => {
            println!("{USAGE}");
            Ok(())
        }
        _ => bail!("unknown command\n{USAGE}"),
    }
}

fn run_benchmark(package: &str, binary: &str, arguments: &[&str]) -> Result<()> {
    let package = ["--package", package, "--bin", binary, "--"];
    run_and_exit(
        create_cargo_command().args(["run", "--quiet", "--release"]).args(package).args(arguments),
    )
}
