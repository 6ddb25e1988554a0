//! Runs subprocesses, and converts their exit statuses to errors or propagates them.

use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};

use anyhow::{Context, Result, ensure};

pub fn get_workspace_directory() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask should be in the workspace")
}

/// Returns a command for the cargo that started this process.
pub fn create_cargo_command() -> Command {
    Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()))
}

/// Runs `command` to completion. A non-zero exit status is an error.
pub fn run_checked(command: &mut Command) -> Result<()> {
    let status = run_command(command)?;
    ensure!(status.success(), "`{}` failed ({status})", command.get_program().display());
    Ok(())
}

/// Runs `command` as [`run_checked`] does, and returns its standard output.
pub fn capture_stdout(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command.stderr(Stdio::inherit()).output();
    let output = output.with_context(|| format!("cannot start `{program}`"))?;
    ensure!(output.status.success(), "`{program}` failed ({})", output.status);
    Ok(String::from_utf8(output.stdout)?)
}

/// Runs `command`, which reports its own errors, and exits with its exit status.
pub fn run_and_exit(command: &mut Command) -> Result<()> {
    let status = run_command(command)?;
    std::process::exit(status.code().with_context(|| format!("the command ended with {status}"))?)
}

fn run_command(command: &mut Command) -> Result<ExitStatus> {
    let program = command.get_program().display().to_string();
    command.status().with_context(|| format!("cannot start `{program}`"))
}

pub fn is_installed(program: &str) -> bool {
    let mut command = Command::new(program);
    command.arg("--version").stdout(Stdio::null()).stderr(Stdio::null());
    run_checked(&mut command).is_ok()
}
