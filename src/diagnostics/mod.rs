//! Errors and warnings as plain data.

mod error;
mod locate;
#[cfg(feature = "render")]
mod render;

pub use error::{Error, ErrorKind, catch_panic};
pub(crate) use locate::{LineIndex, locate_diagnostics};
#[cfg(feature = "render")]
pub use render::Renderer;

use crate::{Severity, SourceFile};
use std::fmt::{self, Display, Formatter};
use std::ops::Range;

/// An error, a warning or an informational message about a shader or a pipeline.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Diagnostic {
    /// Only an error stops compilation.
    pub severity: Severity,
    /// A one-line description.
    pub message: String,
    /// The primary source location, if there is one.
    pub location: Option<Location>,
    /// Labelled source locations. A label at `location` annotates the primary location.
    pub labels: Vec<Label>,
    /// Further explanation.
    pub notes: Vec<String>,
    /// A suggested fix.
    pub help: Option<String>,
    /// The name of the override, if the error is that an override has no value.
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Option::is_none"))]
    pub missing_override: Option<String>,
}

impl Diagnostic {
    /// Creates an error with no location, for a tool to report alongside the compiler's.
    pub fn error(message: impl Into<String>) -> Self {
        locate_diagnostics("".into(), vec![wgslc_ir::Diagnostic::error(None, message)]).remove(0)
    }

    /// A location has its file's name if `files` has that file.
    fn write_lines(&self, f: &mut Formatter<'_>, files: &[SourceFile]) -> fmt::Result {
        let format_location = |location: &Location| match files.get(location.file) {
            Some(file) => format!("{}:{}:{}", file.name, location.line, location.column),
            None => location.to_string(),
        };
        write!(f, "{}: ", self.severity)?;
        if let Some(location) = &self.location {
            write!(f, "{}: ", format_location(location))?;
        }
        f.write_str(&self.message)?;
        for Label { location, message } in &self.labels {
            write!(f, "\n  {}: {message}", format_location(location))?;
        }
        for note in &self.notes {
            write!(f, "\n  note: {note}")?;
        }
        self.help.iter().try_for_each(|help| write!(f, "\n  help: {help}"))
    }
}

/// A message attached to a source location.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Label {
    /// The labelled location.
    pub location: Location,
    /// The label's text.
    pub message: String,
}

/// A range of source text. The fields other than `span` are WebGPU's `GPUCompilationMessage`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Location {
    /// The index into the files of [`Module::parse_files`](crate::Module::parse_files), or 0 for a
    /// single source. For WESL it indexes [`Module::files`](crate::Module::files) or
    /// [`Error::files`]. The other fields are relative to that file.
    pub file: usize,
    /// The byte range.
    pub span: Range<usize>,
    /// The one-based line number of the start. Any of WGSL's line breaks ends a line.
    pub line: u32,
    /// The one-based column of the start, in UTF-16 code units.
    pub column: u32,
    /// The zero-based offset of the start, in UTF-16 code units.
    pub offset: u32,
    /// The length in UTF-16 code units.
    pub length: u32,
}

impl Location {
    /// Returns the location of the range `bytes` in the single source `text`.
    pub fn of(text: &str, bytes: Range<usize>) -> Self {
        let [start, end] =
            [bytes.start, bytes.end].map(|offset| u32::try_from(offset).unwrap_or(u32::MAX));
        let span = wgslc_ir::Span { start, end };
        LineIndex::new(text.into()).locate_span(span)
    }
}

/// One line for the message, and an indented line for each label, note and help text.
impl Display for Diagnostic {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.write_lines(f, &[])
    }
}

/// `line:column`, followed by the file's index if that is not 0.
impl Display for Location {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.line, self.column)?;
        if self.file > 0 { write!(f, " of file {}", self.file) } else { Ok(()) }
    }
}
