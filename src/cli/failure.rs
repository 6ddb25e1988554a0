//! Failures and exit statuses.

use crate::input::Source;
use crate::panics;
use std::fmt::Display;
use std::process::ExitCode;
use wgslc::{Diagnostic, ErrorKind};

/// A batch exits with the maximum status of its jobs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Success = 0,
    /// A shader-creation error, a pipeline-creation error or an internal error.
    CompileError = 1,
    /// Invalid arguments, or a file that cannot be read or written.
    UsageError = 2,
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        Self::from(status as u8)
    }
}

pub struct Failure {
    pub status: Status,
    pub diagnostics: Vec<Diagnostic>,
    /// The files that `diagnostics` refer to, if they are not the WGSL shader being compiled.
    pub sources: Vec<Source>,
}

impl Failure {
    pub fn new(status: Status, diagnostics: impl Into<Vec<Diagnostic>>) -> Self {
        Self { status, diagnostics: diagnostics.into(), sources: Vec::new() }
    }

    pub fn from_usage_error(message: impl Into<String>) -> Self {
        Self::new(Status::UsageError, [Diagnostic::error(message)])
    }

    /// `operation` is a verb, such as "read".
    pub fn from_file_error(operation: &str, name: impl Display, reason: impl Display) -> Self {
        Self::from_usage_error(format!("cannot {operation} `{name}`: {reason}"))
    }

    #[must_use]
    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        if let Some(last) = self.diagnostics.last_mut() {
            last.help = Some(help.into());
        }
        self
    }
}

impl From<wgslc::Error> for Failure {
    fn from(error: wgslc::Error) -> Self {
        let status = if error.is_load_error() { Status::UsageError } else { Status::CompileError };
        let sources = error.files().into_iter().map(Source::from).collect();
        let mut failure = Self { sources, ..Self::new(status, error.diagnostics()) };
        if error.kind() == ErrorKind::Internal {
            let notes = &mut failure.diagnostics[0].notes;
            notes.extend(panics::take_location().map(|location| format!("panicked at {location}")));
            notes.push(format!("this is wgslc {}", env!("CARGO_PKG_VERSION")));
        }
        failure
    }
}
