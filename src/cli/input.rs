//! Reads the inputs, and reports why one cannot be read.

use crate::failure::{Failure, Status};
use std::fmt::{self, Display, Formatter};
use std::fs::Metadata;
use std::io;
use std::path::Path;
use wgslc::{Diagnostic, ReadError, SourceFile};

/// The origin of a source text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Input<'a> {
    Stdin,
    File(&'a Path),
}

pub struct Source {
    /// The file name in diagnostics.
    name: String,
    text: String,
}

impl<'a> Input<'a> {
    pub fn new(path: &'a Path) -> Self {
        if path.as_os_str() == "-" { Self::Stdin } else { Self::File(path) }
    }

    /// The stem from which output names are derived.
    pub fn stem(self) -> &'a Path {
        match self {
            Self::Stdin => Path::new("stdin"),
            Self::File(path) => Path::new(path.file_stem().unwrap_or_default()),
        }
    }

    /// Text longer than `max_length` bytes as UTF-8 is an error, and is not read to its end.
    pub fn read_source(self, max_length: usize) -> Result<Source, Failure> {
        let text = match self {
            Self::Stdin => wgslc::read_source(io::stdin(), max_length),
            Self::File(path) => wgslc::read_source_file(path, max_length),
        };
        let text = text.map_err(|error| self.report_read_error(error))?;
        Ok(Source { name: self.to_string(), text })
    }

    pub fn as_path(self) -> Option<&'a Path> {
        match self {
            Self::Stdin => None,
            Self::File(path) => Some(path),
        }
    }

    pub fn get_metadata(self) -> io::Result<Metadata> {
        match self {
            #[cfg(unix)]
            Self::Stdin => crate::destination::duplicate_descriptor(0)?.metadata(),
            #[cfg(not(unix))]
            Self::Stdin => Err(io::ErrorKind::Unsupported.into()),
            Self::File(path) => path.metadata(),
        }
    }

    #[cold]
    fn report_read_error(self, error: ReadError) -> Failure {
        let mut failure = Failure::from_file_error("read", self, &error);
        let text = match error {
            ReadError::TooLong => {
                failure =
                    Failure::new(Status::CompileError, [Diagnostic::error(error.to_string())]);
                failure.diagnostics[0].notes.push(format!("while reading `{self}`"));
                String::new()
            }
            ReadError::InvalidEncoding { text, location, .. } => {
                failure = failure.with_help("save the file as UTF-8");
                failure.diagnostics[0].location = Some(location);
                text
            }
            _ => return failure,
        };
        Failure { sources: vec![Source { name: self.to_string(), text }], ..failure }
    }
}

impl From<SourceFile<'_>> for Source {
    fn from(file: SourceFile) -> Self {
        Self { name: file.name.into(), text: file.text.into() }
    }
}

impl Display for Input<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Stdin => f.write_str("<stdin>"),
            Self::File(path) => path.display().fmt(f),
        }
    }
}

impl Source {
    pub fn as_file(&self) -> SourceFile<'_> {
        SourceFile { name: &self.name, text: &self.text }
    }
}
