//! Runs `benches/wesl/`, which is a separate workspace.

use std::path::Path;

use anyhow::Result;

use crate::process::{create_cargo_command, run_and_exit, run_checked};

pub fn run_benchmark(arguments: &[&str]) -> Result<()> {
    let manifest = Path::new(env!("CARGO_MANIFEST_DIR")).join("../benches/wesl/Cargo.toml");
    let create_command = |subcommand| {
        let mut command = create_cargo_command();
        // `wesl` builds with an older compiler than it declares.
        command.args([subcommand, "--quiet", "--release", "--ignore-rust-version"]);
        command.arg("--manifest-path").arg(&manifest);
        command
    };
    run_checked(create_command("build").args(["--package=wgslc", "--package=wgslc-bench-wesl"]))?;
    run_and_exit(create_command("run").arg("--").args(arguments))
}
