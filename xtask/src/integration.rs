//! Runs cargo on `integration/`, which is a separate workspace.

use std::path::Path;
use std::process::Command;

use anyhow::Result;

use crate::process::{create_cargo_command, run_and_exit, run_checked};
use crate::setup::{self, DriverRequirement};

/// Checks formatting and lints, and then runs `cargo test` with `test_arguments`.
pub fn run_checks(test_arguments: &[&str]) -> Result<()> {
    setup::install_test_tools(DriverRequirement::Any)?;
    setup::install_x11()?;
    run_checked(create_command("fmt").arg("--check"))?;
    run_checked(create_command("clippy").args([
        "--all-targets",
        "--locked",
        "--",
        "-D",
        "warnings",
    ]))?;
    run_and_exit(create_command("test").arg("--locked").args(test_arguments))
}

pub fn run_benchmark(arguments: &[&str]) -> Result<()> {
    run_and_exit(create_command("run").args(["--quiet", "--release", "--"]).args(arguments))
}

fn create_command(subcommand: &str) -> Command {
    let manifest = Path::new(env!("CARGO_MANIFEST_DIR")).join("../integration/Cargo.toml");
    let mut command = create_cargo_command();
    command.args([subcommand, "--manifest-path"]).arg(manifest);
    command
}
