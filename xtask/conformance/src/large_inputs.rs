//! `--large-inputs`: a differential test of the optimizer on inputs near the compiler's limits.
//!
//! Each file is compiled without and with `-O`. Each run must end in output or in an error that
//! states a limit, and `-O` must compile every input that compiles without it.

use anyhow::{Context, Result, bail, ensure};
use regex_lite::Regex;
use testkit::suite::header::Header;
use testkit::suite::{Case, CliRunner, Expectation};

/// The time of `spirv-val` is superlinear in the size of a function.
const MAX_VALIDATED_WORD_COUNT: usize = 1 << 19;

#[derive(Clone, Copy, Debug, PartialEq)]
enum CompileStatus {
    Compiled,
    LimitExceeded,
}

pub fn run_case(case: &Case, runner: &CliRunner) -> Result<()> {
    let Expectation::Header(path) = &case.expectation else { bail!("not a .wgsl file") };
    let mut header = Header::parse(&case.wgsl)?;
    header.flags.retain(|flag| flag != "-O" && flag != "--optimize");
    let compile_file = |header: &Header| {
        let label = format!("{} with flags {:?}", case.id, header.flags);
        let output = runner.invoke_compiler(path, header)?;
        if !output.is_success {
            let message = find_limit_error(&output.stderr)?;
            println!("{label}: {message}");
            return Ok(CompileStatus::LimitExceeded);
        }
        match output.words {
            Some(words) if words.len() > MAX_VALIDATED_WORD_COUNT => {
                println!("{label}: {} words, too large to validate", words.len());
            }
            Some(words) => runner.validate_module(&words)?,
            None => {}
        }
        anyhow::Ok(CompileStatus::Compiled)
    };
    let default_status = compile_file(&header)?;
    header.flags.push("-O".into());
    compare_statuses(default_status, compile_file(&header).context("with -O")?)
}

fn compare_statuses(default: CompileStatus, optimized: CompileStatus) -> Result<()> {
    let is_regression =
        (default, optimized) == (CompileStatus::Compiled, CompileStatus::LimitExceeded);
    ensure!(!is_regression, "compiles by default, but exceeds a limit with -O");
    Ok(())
}

/// Returns the first error line of `stderr`, which must give the value of a limit.
fn find_limit_error(stderr: &str) -> Result<&str> {
    let line = stderr.lines().find(|line| line.starts_with("error")).unwrap_or_default();
    let has_limit = Regex::new(r"\b(limit|allows|more than)\b.*\d")?.is_match(line);
    ensure!(has_limit, "the error states no limit: {line}");
    Ok(line)
}

#[cfg(test)]
mod tests {
    use super::CompileStatus::*;
    use super::*;

    #[test]
    fn an_error_must_state_a_limit() {
        assert!(find_limit_error("error: the shader expands past the limit of 9 words").is_ok());
        assert!(find_limit_error("error: expected `;`\n1 | let limit = 9").is_err());
    }

    #[test]
    fn optimization_must_not_exceed_a_limit() {
        assert!(compare_statuses(Compiled, LimitExceeded).is_err());
        assert!(compare_statuses(LimitExceeded, Compiled).is_ok());
        assert!(compare_statuses(LimitExceeded, LimitExceeded).is_ok());
    }
}
