//! The resolver for a directory of modules.
// WESL: Filesystem Resolution

use super::resolver::{ROOT_MODULE_STEM, split_segments};
use super::{LoadError, ModuleSource, Resolver};
use crate::decode::{ReadError, read_source_file};
use std::fmt::Display;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use wgslc_ir::limits::MAX_SOURCE_BYTES;

/// In order of priority.
pub(super) const EXTENSIONS: [&str; 2] = ["wesl", "wgsl"];

/// A package on disk: `util::noise` is `util/noise.wesl`, or else `util/noise.wgsl`.
///
/// Files are decoded by [`read_source`](crate::read_source). A symbolic link is followed only if
/// its target is inside the directory.
#[derive(Clone, Debug)]
pub struct DirectoryResolver {
    /// As given, since it is the prefix of file names in diagnostics. Empty for `.`.
    root: PathBuf,
    is_single_file: bool,
}

impl DirectoryResolver {
    /// `path` is the package root directory, or a file that is the package root module.
    ///
    /// # Errors
    /// If `path` cannot be accessed.
    pub fn new(path: impl Into<PathBuf>) -> io::Result<Self> {
        let root = path.into();
        let is_single_file = !fs::metadata(or_current_directory(&root))?.is_dir();
        Ok(Self { root, is_single_file })
    }

    /// Returns the file of the module at `path`, if it exists.
    pub(super) fn find_file(&self, path: &str) -> Result<Option<PathBuf>, LoadError> {
        if self.is_single_file {
            return Ok(path.is_empty().then(|| self.root.clone()));
        }
        let Some(mut file) =
            self.join_segments(if path.is_empty() { ROOT_MODULE_STEM } else { path })
        else {
            return Ok(None);
        };
        for extension in EXTENSIONS {
            file.set_extension(extension);
            match self.check_module_file(&file) {
                Ok(true) => return Ok(Some(file)),
                Ok(false) => {}
                Err(error)
                    if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {}
                Err(error) => return Err(create_load_error(file, error)),
            }
        }
        Ok(None)
    }

    /// Returns `None` if a segment could be anything but the stem of one directory entry.
    fn join_segments(&self, path: &str) -> Option<PathBuf> {
        split_segments(path).try_fold(self.root.clone(), |joined, segment| {
            let is_stem = !segment.is_empty() && !segment.contains(['.', '/', '\\', ':', '\0']);
            is_stem.then(|| joined.join(segment))
        })
    }

    /// Returns `false` for a directory, and an error unless `file` is a regular file in the package.
    fn check_module_file(&self, file: &Path) -> io::Result<bool> {
        let mut metadata = fs::symlink_metadata(file)?;
        let mut directories = file.ancestors().skip(1).take_while(|&parent| parent != self.root);
        // Canonicalizing costs a system call for each component of the absolute path.
        if metadata.is_symlink() || directories.any(Path::is_symlink) {
            let target = fs::canonicalize(file)?;
            let root = or_current_directory(&self.root);
            if !target.starts_with(fs::canonicalize(root)?) {
                let root = root.display();
                let reason =
                    format!("a symbolic link leads outside the package directory `{root}`");
                return Err(io::Error::other(reason));
            }
            metadata = fs::metadata(target)?;
        }
        // Opening a FIFO would block.
        if !metadata.is_file() && !metadata.is_dir() {
            return Err(io::Error::other("it is not a regular file"));
        }
        Ok(metadata.is_file())
    }
}

impl Resolver for DirectoryResolver {
    fn load_module(&self, path: &str) -> Result<Option<ModuleSource>, LoadError> {
        self.find_file(path)?.map(read_module).transpose()
    }

    fn list_children(&self, parent: &str) -> Vec<String> {
        let directory = self.join_segments(parent);
        let entries = directory.and_then(|path| fs::read_dir(or_current_directory(&path)).ok());
        let paths = entries.into_iter().flatten().flatten().map(|entry| entry.path());
        let modules = paths.filter(|path| match path.extension() {
            Some(extension) => EXTENSIONS.iter().any(|&expected| extension == expected),
            None => path.is_dir(),
        });
        let stems = modules.filter_map(|path| Some(path.file_stem()?.to_str()?.to_owned()));
        stems.filter(|stem| stem != ROOT_MODULE_STEM && !stem.contains('.')).collect()
    }
}

pub(super) fn read_module(file: PathBuf) -> Result<ModuleSource, LoadError> {
    match read_source_file(&file, MAX_SOURCE_BYTES) {
        Ok(text) => Ok(ModuleSource::new(file.to_string_lossy(), text).with_path(file)),
        Err(error @ ReadError::InvalidEncoding { .. }) => {
            Err(create_load_error(file, format!("{error}; save the file as UTF-8")))
        }
        Err(error @ ReadError::TooLong) => {
            Err(LoadError { is_shader_error: true, ..create_load_error(file, error) })
        }
        Err(ReadError::Io(error)) => Err(create_load_error(file, error)),
    }
}

pub(super) fn create_load_error(file: PathBuf, reason: impl Display) -> LoadError {
    let message = format!("cannot read `{}`: {reason}", file.display());
    LoadError { path: Some(file), ..LoadError::new(message) }
}

/// The parent of a bare file name is the empty path, which system calls reject.
pub(super) fn or_current_directory(path: &Path) -> &Path {
    if path.as_os_str().is_empty() { Path::new(".") } else { path }
}
