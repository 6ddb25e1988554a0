//! Starts the conformance runner. A scan of the input selects what to build: wgpu only for cases
//! that need a device, and the `wgslc` binary only for `.wgsl` files.

use std::path::{Path, PathBuf};

use anyhow::Result;
use testkit::suite::{self, Case};

use crate::process::{create_cargo_command, run_and_exit, run_checked};

pub fn start_runner(arguments: &[&str]) -> Result<()> {
    let is_wesl = arguments.iter().any(|argument| argument.starts_with("--wesl-"));
    let input_path = arguments.iter().map(Path::new).find(|path| !is_wesl && path.exists());
    let files = input_path.map(suite::find_files).transpose()?.unwrap_or_default();
    if files.iter().any(|file| file.extension().is_some_and(|extension| extension == "wgsl")) {
        run_checked(create_cargo_command().args(["build", "--quiet", "--package", "wgslc"]))?;
    }

    let mut command = create_cargo_command();
    command.args(["run", "--quiet", "--package", "conformance"]);
    if !arguments.contains(&"--compile-only")
        && (arguments.contains(&"--layouts") || has_dispatches(&files)?)
    {
        command.args(["--features", "gpu"]);
    }
    run_and_exit(command.arg("--").args(arguments))
}

/// Reads only the first case of each file, since all the cases of a file have one format.
fn has_dispatches(files: &[PathBuf]) -> Result<bool> {
    for file in files {
        if suite::read_cases(file, 1)?.iter().any(Case::has_dispatch) {
            return Ok(true);
        }
    }
    Ok(false)
}
