//! Runs Cppcheck on the repository's C and C++ files, and cmake-lint on its CMake files.

use std::process::Command;

use anyhow::{Result, ensure};

use crate::process::{capture_stdout, get_workspace_directory, run_checked};
use crate::setup;

/// Any finding is an error.
pub fn lint_sources() -> Result<()> {
    let mut cppcheck = setup::install_cppcheck()?;
    cppcheck.current_dir(get_workspace_directory());
    cppcheck.args(["--quiet", "--error-exitcode=1", "--inline-suppr", "-Icapi/include"]);
    cppcheck.arg("--enable=warning,style,performance,portability");
    cppcheck.arg("--check-level=exhaustive");
    // Headers are checked where they are included: alone, all their members would be unused.
    run_checked(cppcheck.args(list_files(&["*.c", "*.cpp"])?))?;

    let mut cmake_lint = setup::install_cmake_lint()?;
    cmake_lint.current_dir(get_workspace_directory()).arg("--suppress-decorations");
    run_checked(cmake_lint.args(list_files(&["*CMakeLists.txt", "*.cmake", "*.cmake.in"])?))
}

/// Returns the files that match `patterns`, except those that Git ignores.
fn list_files(patterns: &[&str]) -> Result<Vec<String>> {
    let mut git = Command::new("git");
    git.current_dir(get_workspace_directory());
    git.args(["ls-files", "-z", "--cached", "--others", "--exclude-standard"]).args(patterns);
    let files: Vec<_> = capture_stdout(&mut git)?.split_terminator('\0').map(Into::into).collect();
    ensure!(!files.is_empty(), "no file matches {}", patterns.join(", "));
    Ok(files)
}
