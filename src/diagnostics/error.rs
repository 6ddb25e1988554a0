//! The error that compilation returns, and the conversion of a panic to one.

use super::{Diagnostic, locate_diagnostics};
use crate::source::{Source, SourceFile};
use crate::wesl::{Dependency, LoadError, ModuleSource};
use std::any::Any;
use std::fmt::{self, Debug, Display, Formatter};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use wgslc_ir as ir;

/// Why a shader or a pipeline was rejected.
#[derive(Clone, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    diagnostics: Vec<Diagnostic>,
    files: Vec<Arc<ModuleSource>>,
    dependencies: Vec<Dependency>,
    is_load_error: bool,
}

/// The category of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// WGSL's shader-creation error: the module is invalid, whatever the options.
    ShaderCreation,
    /// WGSL's pipeline-creation error: the module is valid, but not with these options, override
    /// values or layouts.
    PipelineCreation,
    /// The words given to the disassembler are not a well-formed SPIR-V module.
    InvalidSpirv,
    /// A bug in the compiler, such as a panic. The input may be valid.
    Internal,
}

impl Error {
    /// The kind is `Internal` instead of `kind` if one of `diagnostics` is an internal error.
    #[cold]
    pub(crate) fn new<'s>(
        kind: ErrorKind,
        source: impl Into<Source<'s>>,
        diagnostics: impl Into<Vec<ir::Diagnostic>>,
    ) -> Self {
        let diagnostics = diagnostics.into();
        let is_internal = diagnostics.iter().any(|diagnostic| diagnostic.is_internal);
        let kind = if is_internal { ErrorKind::Internal } else { kind };
        let source = source.into();
        let diagnostics = locate_diagnostics(source, diagnostics);
        Self {
            kind,
            diagnostics,
            files: source.modules.into(),
            dependencies: Vec::new(),
            is_load_error: false,
        }
    }

    #[cold]
    pub(crate) fn from_load_message(message: String) -> Self {
        Self::new(ErrorKind::ShaderCreation, "", [ir::Diagnostic::error(None, message)])
            .into_load_error()
    }

    pub(crate) fn into_load_error(self) -> Self {
        Self { is_load_error: true, ..self }
    }

    #[cfg(feature = "wesl-toml")]
    pub(crate) fn with_files(self, files: Vec<Arc<ModuleSource>>) -> Self {
        Self { files, ..self }
    }

    pub(crate) fn with_dependencies(self, dependencies: Vec<Dependency>) -> Self {
        Self { dependencies, ..self }
    }

    /// A pipeline-creation error with no source location.
    #[cfg(any(feature = "wgpu", feature = "wgpu-30"))]
    #[cold]
    pub(crate) fn from_message(message: String) -> Self {
        Self::new(ErrorKind::PipelineCreation, "", [ir::Diagnostic::error(None, message)])
    }

    #[cold]
    fn from_panic(payload: &(dyn Any + Send)) -> Self {
        let formatted = payload.downcast_ref::<String>().map(String::as_str);
        let message = formatted.or(payload.downcast_ref::<&str>().copied()).unwrap_or("a panic");
        // A failed `assert_eq!` has several lines, and a diagnostic's message has one.
        let diagnostic = ir::Diagnostic::internal(None, message.replace('\n', " "));
        Self::new(ErrorKind::Internal, "", [diagnostic])
    }

    /// The category of this error.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// At least one error, and any warnings reported with it.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// Whether shader creation failed because a WESL package, a module or a `wesl.toml` cannot be
    /// loaded. The shader itself may be valid.
    pub fn is_load_error(&self) -> bool {
        self.is_load_error
    }

    /// The files that the locations of a WESL error refer to. It is empty for WGSL, whose files
    /// the caller has.
    pub fn files(&self) -> Vec<SourceFile<'_>> {
        self.files.iter().map(|file| file.as_file()).collect()
    }

    /// The modules that a failed WESL link requested. A change to one of them may fix the error.
    pub fn dependencies(&self) -> &[Dependency] {
        &self.dependencies
    }
}

impl std::error::Error for Error {}

impl From<LoadError> for Error {
    fn from(error: LoadError) -> Self {
        Self::from_load_message(error.message)
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let files = self.files();
        for (index, diagnostic) in self.diagnostics.iter().enumerate() {
            f.write_str(if index > 0 { "\n" } else { "" })?;
            diagnostic.write_lines(f, &files)?;
        }
        Ok(())
    }
}

/// Calls `operation`, and converts a panic in it to an error of kind [`ErrorKind::Internal`].
///
/// Parsing and compiling already do this. It is public for language bindings, which must not unwind
/// from any call. Modules and outputs are immutable, so they remain valid after a panic.
///
/// # Errors
/// If `operation` returns an error or panics.
pub fn catch_panic<T, E: From<Error>>(operation: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
    catch_unwind(AssertUnwindSafe(operation))
        .unwrap_or_else(|payload| Err(Error::from_panic(&*payload).into()))
}

/// The same as `Display`, since this is what `unwrap` and a failed `main` show.
impl Debug for Error {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn panic_is_an_internal_error() {
        let index = std::hint::black_box(3);
        let error = catch_panic(|| Ok::<_, Error>(vec![0; index][index])).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Internal);
        let text = error.to_string();
        assert!(text.starts_with("error: internal compiler error: index out of bounds"), "{text}");
        assert!(text.contains("please report it"), "{text}");
    }

    #[test]
    fn internal_diagnostic_overrides_the_kind() {
        let diagnostic = ir::Diagnostic::internal(None, "invalid IR");
        let error = Error::new(ErrorKind::PipelineCreation, "", [diagnostic]);
        assert_eq!(error.kind(), ErrorKind::Internal);
    }
}
