//! Runs a `.wgsl` file through the `wgslc` binary and checks the result against its [`Header`].
//!
//! The subprocess parses `// flags:` with the real command-line parser, and confines an abort or a
//! stack overflow to one file.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Error, Result, bail, ensure};

use super::header::{Assertion, ExpectedResult, Header, Subject};
use crate::spirv;

/// The binary gives an internal error the same exit status as an error in the shader, so only this
/// prefix of the message identifies `wgslc::ErrorKind::Internal`.
const INTERNAL_ERROR_PREFIX: &str = "error: internal compiler error";

pub struct CliRunner {
    /// The absolute path of the `wgslc` binary.
    pub compiler: PathBuf,
    /// Flags for every file, which follow those of its header.
    pub flags: Vec<String>,
    /// Whether `flags` target a device with `uniformBufferStandardLayout`.
    pub has_standard_layout: bool,
}

/// The result of a run that ended in success or in an error about the shader.
pub struct CliOutput {
    pub is_success: bool,
    pub stderr: String,
    /// `None` after an error, or if `--emit` selects other formats.
    pub words: Option<Vec<u32>>,
    reflection: Option<String>,
}

impl CliRunner {
    /// Checks every directive of the file at `path`, and returns its validated module, if any.
    pub fn run_file(&self, path: &Path) -> Result<Option<Vec<u32>>> {
        let header = Header::parse(&fs::read_to_string(path)?)?;
        let words = self.check_compilation(path, &header)?;
        if let Some(words) = &words {
            self.validate_module(words)?;
        }
        if let ExpectedResult::Dispatch(dispatch) = &header.expected {
            let words = words.clone().context("no SPIR-V to dispatch")?;
            dispatch
                .check_module(&spirv::get_environment(&words, self.has_standard_layout), words)?;
        }
        Ok(words)
    }

    /// Checks the exit status and the assertions of `header`, without validation or dispatch.
    pub fn check_compilation(&self, path: &Path, header: &Header) -> Result<Option<Vec<u32>>> {
        let output = self.invoke_compiler(path, header)?;
        match (output.is_success, matches!(header.expected, ExpectedResult::Error)) {
            (true, true) => bail!("compiled, but an error was expected"),
            (false, false) => bail!("unexpected {}", output.stderr),
            (true, false) | (false, true) => {}
        }
        for assertion in &header.assertions {
            check_assertion(assertion, &output)?;
        }
        Ok(output.words)
    }

    pub fn validate_module(&self, words: &[u32]) -> Result<()> {
        spirv::validate_for(&spirv::get_environment(words, self.has_standard_layout), words)
            .or_else(|message| bail!("invalid SPIR-V: {message}"))
    }

    /// Compiles with the flags of `header`. A crash, usage error or internal error is an `Err`.
    pub fn invoke_compiler(&self, path: &Path, header: &Header) -> Result<CliOutput> {
        let output_directory = tempfile::tempdir()?;
        let reflection_path = output_directory.path().join("reflection.json");
        let mut command = Command::new(&self.compiler);
        // The source is standard input, so that `message has` cannot match the file name. Relative
        // paths in the flags start at the file's directory.
        command.arg("-").stdin(File::open(path)?);
        command.current_dir(std::path::absolute(path)?.parent().context("the path is a root")?);
        command.args(&header.flags).args(&self.flags).args(["--color", "never", "--output"]);
        command.arg(output_directory.path());
        if header.assertions.iter().any(|assertion| assertion.subject == Subject::Reflection) {
            command.arg("--reflect").arg(&reflection_path);
        }
        let output =
            command.output().with_context(|| format!("cannot run {}", self.compiler.display()))?;

        let stderr = String::from_utf8(output.stderr)?;
        ensure!(matches!(output.status.code(), Some(0 | 1)), "{}\n{stderr}", output.status);
        ensure!(!stderr.contains(INTERNAL_ERROR_PREFIX), "{stderr}");
        let is_success = output.status.success();
        let words = read_if_exists(&output_directory.path().join("stdin.spv"))?
            .map(|bytes| bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect());
        let has_other_format = header.flags.iter().any(|flag| flag.starts_with("--emit"));
        ensure!(words.is_some() || has_other_format || !is_success, "no SPIR-V output");
        let reflection = read_if_exists(&reflection_path)?.map(String::from_utf8).transpose()?;
        Ok(CliOutput { is_success, stderr, words, reflection })
    }
}

fn read_if_exists(path: &Path) -> std::io::Result<Option<Vec<u8>>> {
    path.exists().then(|| fs::read(path)).transpose()
}

fn check_assertion(assertion: &Assertion, output: &CliOutput) -> Result<()> {
    let Assertion { subject, regex, is_match_expected } = assertion;
    let text = match subject {
        Subject::Listing => {
            let words = output.words.as_ref().context("no SPIR-V to disassemble")?;
            &spirv::disassemble(words).map_err(Error::msg)?
        }
        Subject::Message => &output.stderr,
        Subject::Reflection => output.reflection.as_ref().context("no reflection output")?,
    };
    let relation = if *is_match_expected { "does not match" } else { "matches" };
    ensure!(regex.is_match(text) == *is_match_expected, "{subject:?} {relation} `{regex}`\n{text}");
    Ok(())
}
