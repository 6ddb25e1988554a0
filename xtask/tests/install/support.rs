//! Runs the installation and CMake in temporary directories whose paths contain a space.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use tempfile::TempDir;
use testkit::build_tools;

pub const GENERATORS: [(&str, &str); 2] = [("Ninja", "ninja"), ("Unix Makefiles", "make")];

pub fn get_workspace_directory() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// Contains the binary and the static library. This selection of packages, features and a test
/// resolves the features as `cargo xtask test` does, so nothing is compiled a second time.
static ARTIFACT_DIRECTORY: LazyLock<&Path> = LazyLock::new(|| {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(get_workspace_directory()).args(["build", "--workspace", "--all-features"]);
    cargo.args(["--lib", "--bin", "wgslc", "--test", "install"]);
    capture_stdout(cargo.args((!cfg!(debug_assertions)).then_some("--release")));
    Path::new(env!("CARGO_BIN_EXE_xtask")).parent().unwrap()
});

/// An installation that was moved afterwards, so every test also checks that it is relocatable.
pub static PREFIX: LazyLock<PathBuf> = LazyLock::new(|| {
    let directory = Path::new(env!("CARGO_TARGET_TMPDIR")).join("install");
    if directory.exists() {
        std::fs::remove_dir_all(&directory).unwrap();
    }
    let (original, moved) = (directory.join("original"), directory.join("moved prefix"));
    capture_stdout(create_install_command().arg("--prefix").arg(&original));
    std::fs::rename(original, &moved).unwrap();
    moved
});

pub fn create_install_command() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_xtask"));
    command.args(["install", "--artifacts"]).arg(*ARTIFACT_DIRECTORY).env_remove("DESTDIR");
    command
}

/// Returns a command that ignores Cargo's library search path.
pub fn create_command(program: impl AsRef<Path>) -> Command {
    let mut command = Command::new(program.as_ref());
    command.env_remove("LD_LIBRARY_PATH");
    command
}

pub fn find_program(name: &str) -> PathBuf {
    build_tools::find_program(name)
        .unwrap_or_else(|| panic!("`{name}` is not installed; run `cargo xtask setup`"))
}

/// Returns the standard output and standard error of `command`.
#[track_caller]
pub fn capture_output(command: &mut Command, expects_success: bool) -> (String, String) {
    let output = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    let [stdout, stderr] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    let status = output.status;
    assert_eq!(status.success(), expects_success, "{command:?}: {status}\n{stdout}{stderr}");
    (stdout, stderr)
}

#[track_caller]
pub fn capture_stdout(command: &mut Command) -> String {
    capture_output(command, true).0
}

/// Asserts that `command` fails and prints `expected`, ignoring how CMake wraps lines.
#[track_caller]
pub fn assert_error(command: &mut Command, expected: &str) {
    let (stdout, stderr) = capture_output(command, false);
    let text = stdout + &stderr;
    assert!(text.split_whitespace().collect::<Vec<_>>().join(" ").contains(expected), "{text}");
}

/// A CMake project outside the checkout.
pub struct Project(TempDir);

impl Project {
    pub fn new() -> Self {
        Self(TempDir::with_prefix("wgslc project ").unwrap())
    }

    /// Creates a C project that finds the package and then runs `commands`.
    pub fn with_commands(commands: &str) -> Self {
        let project = Self::new();
        let preamble = "cmake_minimum_required(VERSION 3.21)\nproject(test C)\n";
        let text = format!("{preamble}find_package(wgslc REQUIRED)\n{commands}\n");
        project.write_file("CMakeLists.txt", &text);
        project
    }

    pub fn get_path(&self, relative_path: &str) -> PathBuf {
        self.0.path().join(relative_path)
    }

    pub fn write_file(&self, relative_path: &str, text: &str) {
        let path = self.get_path(relative_path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }

    /// The first tuple member is one of CMake's generators, and the second is its build tool.
    pub fn create_configure_command(&self, (generator, tool): (&str, &str)) -> Command {
        let mut cmake = create_command(find_program("cmake"));
        cmake.current_dir(self.0.path()).args(["-Werror=dev", "-B", "build", "-G", generator]);
        cmake.arg(format!("-DCMAKE_MAKE_PROGRAM={}", find_program(tool).display()));
        cmake.arg(format!("-DCMAKE_PREFIX_PATH={}", PREFIX.display()));
        cmake
    }

    pub fn create_build_command(&self) -> Command {
        let mut cmake = create_command(find_program("cmake"));
        cmake.current_dir(self.0.path()).args(["--build", "build"]);
        cmake
    }
}
