//! Failure classification, and the signatures that keep shrinking on one bug.

use std::fmt::{self, Display, Formatter};

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Failure {
    pub kind: FailureKind,
    message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum FailureKind {
    /// The interpreter has no result. Only shrinking produces such a program.
    Interpreter,
    WorkerStartup,
    Panic,
    CompileError,
    CompilerCrash,
    CompilerTimeout,
    InvalidModule,
    DriverCrash,
    DriverTimeout,
    WrongResult,
}

impl FailureKind {
    /// Whether the worker exited or hung after the module had passed validation.
    pub fn is_driver_crash(self) -> bool {
        matches!(self, Self::DriverCrash | Self::DriverTimeout)
    }
}

impl Failure {
    pub(crate) fn new(kind: FailureKind, message: impl Display) -> Self {
        Self { kind, message: message.to_string() }
    }

    /// Whether the failures are equal apart from source positions, ids and values.
    pub fn has_same_signature(&self, other: &Self) -> bool {
        let compute_signature = |message: &str| -> String {
            // Warnings may precede a compile error.
            let error_line = message.lines().find(|line| line.starts_with("error"));
            let line = error_line.or(message.lines().next()).unwrap_or_default();
            line.chars().filter(char::is_ascii_alphabetic).take(60).collect()
        };
        self.kind == other.kind
            && compute_signature(&self.message) == compute_signature(&other.message)
    }
}

impl Display for Failure {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{:?}: {}", self.kind, self.message)
    }
}

impl std::error::Error for Failure {}
