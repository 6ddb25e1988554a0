//! Tests of the `wgslc` binary, each in its own temporary directory.

mod batches;
mod build_systems;
mod compiling;
mod debug_info;
mod depfiles;
mod files;
mod includes;
mod manual;
mod messages;
mod options;
mod outputs;
#[cfg(unix)]
mod overwriting;
#[cfg(target_os = "linux")]
mod signals;
mod streams;
#[cfg(unix)]
mod terminal;
mod wesl;

use std::path::PathBuf;
use std::process::{Command, Output};

const VALID: &str = "@compute @workgroup_size(1) fn main() {}\n";
const INVALID: &str = "fn main() {\n    let a: u32 = missing;\n}\n";
const WITH_WARNING: &str =
    "diagnostic(off, no_such_rule);\n@compute @workgroup_size(1) fn main() {}\n";

struct TestDirectory(tempfile::TempDir);

#[derive(Debug)]
struct RunResult {
    status: i32,
    stdout: Vec<u8>,
    stderr: String,
}

impl TestDirectory {
    /// Creates a temporary directory that contains `shader.wgsl`.
    fn with_shader(contents: impl AsRef<[u8]>) -> Self {
        let directory = Self(tempfile::tempdir().unwrap());
        directory.write("shader.wgsl", contents);
        directory
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, contents).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    fn read_words(&self, name: &str) -> Vec<u32> {
        decode_words(&self.read(name))
    }

    /// Lists the relative paths of all files in the directory, sorted.
    fn list_files(&self) -> Vec<String> {
        let entries = walkdir::WalkDir::new(self.0.path()).sort_by_file_name().into_iter();
        let files = entries.map(Result::unwrap).filter(|entry| !entry.file_type().is_dir());
        let relative = |path: PathBuf| path.strip_prefix(self.0.path()).unwrap().to_owned();
        files
            .map(|entry| relative(entry.into_path()).to_str().unwrap().replace('\\', "/"))
            .collect()
    }

    /// Creates a command that runs `program` in the directory.
    fn create_program_command(
        &self,
        program: impl AsRef<std::ffi::OsStr>,
        arguments: &str,
    ) -> Command {
        let mut command = Command::new(program);
        command.args(arguments.split_terminator(' ')).current_dir(self.0.path());
        for variable in ["CLICOLOR", "CLICOLOR_FORCE", "NO_COLOR", "MAKEFLAGS"] {
            command.env_remove(variable);
        }
        command
    }

    fn create_command(&self, arguments: &str) -> Command {
        self.create_program_command(env!("CARGO_BIN_EXE_wgslc"), arguments)
    }

    fn run(&self, arguments: &str) -> RunResult {
        RunResult::from_command(&mut self.create_command(arguments))
    }

    /// A FIFO blocks the compiler on an input until the test writes it.
    #[cfg(unix)]
    fn create_fifos(&self, names: &str) {
        RunResult::from_command(&mut self.create_program_command("mkfifo", names)).assert_success();
    }
}

fn decode_words(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes)).collect()
}

/// Compiles `source` through the library, with the default options.
fn compile_with_library(source: &str) -> Vec<u32> {
    wgslc::compile(source, &Default::default()).unwrap().words
}

impl From<Output> for RunResult {
    fn from(Output { status, stdout, stderr }: Output) -> Self {
        Self { status: status.code().unwrap(), stdout, stderr: String::from_utf8(stderr).unwrap() }
    }
}

impl RunResult {
    fn from_command(command: &mut Command) -> Self {
        command.output().unwrap().into()
    }

    /// Asserts success, and returns the standard output.
    #[track_caller]
    fn text(self) -> String {
        self.assert_success();
        String::from_utf8(self.stdout).unwrap()
    }

    #[track_caller]
    fn assert_success(&self) {
        assert_eq!((self.status, &*self.stderr), (0, ""));
    }

    #[track_caller]
    fn assert_failure(&self, status: i32, message: &str) {
        assert_eq!(self.status, status, "{}", self.stderr);
        assert!(
            self.stderr.starts_with("error") && self.stderr.contains(message),
            "{}",
            self.stderr
        );
    }
}
