//! The interface through which a host supplies the modules of a package.

use crate::SourceFile;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

/// Maps the module paths of one package to sources.
///
/// A module path is relative to the package, such as `util::noise`. The empty path is the package
/// root module. A closure with the signature of [`Resolver::load_module`] is a resolver.
pub trait Resolver: Send + Sync {
    /// Returns the source of the module at `path`, or `None` if there is no such module.
    ///
    /// A source is requested once, and cached. `None` and errors are not cached. Threads may
    /// request different modules concurrently.
    ///
    /// # Errors
    /// If the module exists but cannot be loaded.
    fn load_module(&self, path: &str) -> Result<Option<ModuleSource>, LoadError>;

    /// Returns the names of the modules and directories directly under `parent`. It is called only
    /// to suggest a name in an error.
    fn list_children(&self, parent: &str) -> Vec<String> {
        _ = parent;
        Vec::new()
    }
}

impl<F> Resolver for F
where
    F: Fn(&str) -> Result<Option<ModuleSource>, LoadError> + Send + Sync,
{
    fn load_module(&self, path: &str) -> Result<Option<ModuleSource>, LoadError> {
        self(path)
    }
}

/// The source of one module.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ModuleSource {
    /// The file name in diagnostics and debug information.
    pub name: String,
    /// The WESL source.
    pub text: Arc<str>,
    /// The file that `text` was read from, if any.
    pub path: Option<PathBuf>,
}

impl ModuleSource {
    /// Creates a source that is not associated with a file on disk.
    pub fn new(name: impl Into<String>, text: impl AsRef<str>) -> Self {
        Self { name: name.into(), text: text.as_ref().into(), path: None }
    }

    /// Records the file that the text was read from.
    #[must_use]
    pub fn with_path(self, path: impl Into<PathBuf>) -> Self {
        Self { path: Some(path.into()), ..self }
    }

    pub(crate) fn as_file(&self) -> SourceFile<'_> {
        SourceFile { name: &self.name, text: &self.text }
    }
}

/// Why a resolver could not load a module.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct LoadError {
    /// A one-line description that names the cause.
    pub message: String,
    /// The file that could not be loaded, if any.
    pub path: Option<PathBuf>,
    /// Whether the shader is at fault, as with an exceeded limit, and not the storage.
    pub(crate) is_shader_error: bool,
}

impl LoadError {
    /// Creates an error that is not associated with a file on disk.
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), path: None, is_shader_error: false }
    }
}

/// A package whose modules are strings, collected from pairs of a module path and a text.
#[derive(Clone, Debug, Default)]
pub struct MemoryResolver {
    modules: BTreeMap<String, String>,
}

impl<P: Into<String>, T: Into<String>> FromIterator<(P, T)> for MemoryResolver {
    fn from_iter<I: IntoIterator<Item = (P, T)>>(modules: I) -> Self {
        let modules = modules.into_iter().map(|(path, text)| (path.into(), text.into()));
        Self { modules: modules.collect() }
    }
}

impl Resolver for MemoryResolver {
    fn load_module(&self, path: &str) -> Result<Option<ModuleSource>, LoadError> {
        let stem = if path.is_empty() { ROOT_MODULE_STEM.into() } else { path.replace("::", "/") };
        Ok(self.modules.get(path).map(|text| ModuleSource::new(stem + ".wesl", text)))
    }

    fn list_children(&self, parent: &str) -> Vec<String> {
        let prefix = if parent.is_empty() { String::new() } else { format!("{parent}::") };
        let suffixes = self.modules.keys().filter_map(|path| path.strip_prefix(&prefix));
        let names = suffixes.filter_map(|suffix| split_segments(suffix).next());
        names.map(str::to_owned).collect()
    }
}

// WESL: The package root module
pub(super) const ROOT_MODULE_STEM: &str = "package";

/// The empty path has no segments.
pub(super) fn split_segments(path: &str) -> impl Iterator<Item = &str> {
    path.split_terminator("::")
}
