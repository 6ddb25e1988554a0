//! Builds generated host types with the host's own compilers. Every warning is an error.

use anyhow::{Context, Result, ensure};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// `bytemuck` has no features here, so that the generated code depends on none.
const MANIFEST: &str = r#"[package]
name = "host"
edition = "2024"
[[bin]]
name = "host"
path = "main.rs"
[dependencies]
bytemuck = "1"
[profile.dev]
debug = false
incremental = false
[workspace]
"#;

/// A language that includes generated headers.
#[derive(Clone, Copy, Debug)]
pub enum CLanguage {
    /// With GNU extensions, which predefine more macros.
    Gnu11,
    C11,
    Cpp11,
    Cpp20,
}

/// A temporary directory of source files.
pub struct HostProject(tempfile::TempDir);

impl HostProject {
    pub fn new() -> Result<Self> {
        Ok(Self(tempfile::tempdir()?))
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write_file(&self, name: &str, text: &str) -> Result<PathBuf> {
        let path = self.path().join(name);
        fs::write(&path, text)?;
        Ok(path)
    }

    /// Runs `cargo SUBCOMMAND` on the program `source`, and returns its standard output.
    pub fn run_cargo(&self, subcommand: &str, source: &str) -> Result<Vec<u8>> {
        self.write_file("Cargo.toml", MANIFEST)?;
        self.write_file("main.rs", &format!("#![deny(warnings)]\n{source}"))?;
        let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
        // Offline: this crate depends on `bytemuck`, so Cargo has its source.
        cargo.args([subcommand, "--quiet", "--offline", "--target-dir=target"]);
        self.run_command(cargo.arg("--message-format=short"))
    }

    /// Checks the translation unit `source`.
    pub fn check_c(&self, language: CLanguage, source: &str) -> Result<()> {
        self.run_command(self.create_c_command(language, source)?.arg("-fsyntax-only")).map(drop)
    }

    /// Builds and runs the program `source`, and returns its standard output.
    pub fn run_c(&self, language: CLanguage, source: &str) -> Result<Vec<u8>> {
        self.run_command(self.create_c_command(language, source)?.args(["-o", "main"]))?;
        self.run_command(&mut Command::new(self.path().join("main")))
    }

    fn create_c_command(&self, language: CLanguage, source: &str) -> Result<Command> {
        let (variable, default, file_name, standard) = match language {
            CLanguage::Gnu11 => ("CC", "cc", "main.c", "-std=gnu11"),
            CLanguage::C11 => ("CC", "cc", "main.c", "-std=c11"),
            CLanguage::Cpp11 => ("CXX", "c++", "main.cpp", "-std=c++11"),
            CLanguage::Cpp20 => ("CXX", "c++", "main.cpp", "-std=gnu++20"),
        };
        self.write_file(file_name, source)?;
        let mut command = Command::new(env::var_os(variable).unwrap_or(default.into()));
        command.args([standard, "-Wall", "-Wextra", "-Wpedantic", "-Werror", file_name]);
        Ok(command)
    }

    fn run_command(&self, command: &mut Command) -> Result<Vec<u8>> {
        let program = command.get_program().display().to_string();
        let output = command.current_dir(self.path()).output();
        let output = output.with_context(|| format!("cannot run `{program}`"))?;
        let stderr = String::from_utf8_lossy(&output.stderr);
        ensure!(output.status.success(), "`{program}` ended with {}:\n{stderr}", output.status);
        Ok(output.stdout)
    }
}
