//! Classifies an output path: a file to replace, a stream, or an open file descriptor.

use crate::failure::Failure;
use crate::format::has_extension;
use std::fmt::{self, Display, Formatter};
use std::fs::{self, Metadata};
use std::io;
use std::path::{Path, PathBuf};

/// The limit of Linux's path resolution, which is the highest among supported systems.
const MAX_SYMLINK_COUNT: usize = 40;

pub struct Destination {
    /// As given on the command line. `None` for standard output.
    path: Option<PathBuf>,
    pub kind: DestinationKind,
    /// The metadata of the existing file, if any.
    pub metadata: Option<Metadata>,
    /// Whether the path, or an intermediate symbolic link, ends in `.wgsl`.
    pub has_wgsl_name: bool,
    /// The same for `.wesl`.
    pub has_wesl_name: bool,
}

pub enum DestinationKind {
    Stdout,
    /// An inherited descriptor. The file behind it is written at the descriptor's offset.
    #[cfg(unix)]
    Descriptor(std::os::fd::RawFd),
    /// A pipe, a device or another process's descriptor, which is appended to and never replaced.
    Stream(PathBuf),
    /// A regular file to create or replace, by its canonical path.
    File(PathBuf),
}

impl Destination {
    pub fn stdout() -> Self {
        #[cfg(unix)]
        let metadata = duplicate_descriptor(1).and_then(|file| file.metadata()).ok();
        #[cfg(not(unix))]
        let metadata = None;
        Self {
            path: None,
            kind: DestinationKind::Stdout,
            metadata,
            has_wgsl_name: false,
            has_wesl_name: false,
        }
    }

    pub fn new(path: &Path) -> Result<Self, Failure> {
        if path.as_os_str() == "-" || path.as_os_str() == "/dev/stdout" {
            return Ok(Self::stdout());
        }
        Self::inspect_path(path)
            .map_err(|error| Failure::from_file_error("write", path.display(), error))
    }

    fn inspect_path(path: &Path) -> io::Result<Self> {
        let metadata = match fs::metadata(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            result => Some(result?),
        };
        let (mut has_wgsl_name, mut has_wesl_name) = (false, false);
        let target = follow_symlinks(path, |link| {
            has_wgsl_name |= has_extension(link, ".wgsl");
            has_wesl_name |= has_extension(link, ".wesl");
        })?;
        let kind = match classify_descriptor_path(&target, metadata.is_some())? {
            Some(kind) => kind,
            None if metadata.as_ref().is_none_or(Metadata::is_file) => {
                DestinationKind::File(target)
            }
            None => DestinationKind::Stream(path.into()),
        };
        Ok(Self { path: Some(path.into()), kind, metadata, has_wgsl_name, has_wesl_name })
    }

    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// The canonical path of the regular file to create or replace.
    pub fn as_file(&self) -> Option<&Path> {
        if let DestinationKind::File(target) = &self.kind { Some(target) } else { None }
    }
}

impl Display for Destination {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.path().unwrap_or(Path::new("<stdout>")).display().fmt(f)
    }
}

/// Returns the canonical path of a file. Neither the file nor its directories need exist.
pub fn resolve_path(path: &Path) -> io::Result<PathBuf> {
    fs::canonicalize(path).or_else(|error| {
        let is_missing = error.kind() == io::ErrorKind::NotFound && path.file_name().is_some();
        if is_missing { follow_symlinks(path, |_| {}) } else { Err(error) }
    })
}

/// Resolves `path` one link at a time, and calls `visit` on each link and on the final target.
/// It stops at a descriptor's entry, since that link names an open file and not a path.
fn follow_symlinks(path: &Path, mut visit: impl FnMut(&Path)) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..=MAX_SYMLINK_COUNT {
        let Some(name) = path.file_name() else { return fs::canonicalize(path) };
        let directory = resolve_path(get_parent_directory(&path))?;
        path = directory.join(name);
        visit(&path);
        match fs::read_link(&path) {
            Ok(target) if !is_descriptor_directory(&directory) => path = directory.join(target),
            _ => return Ok(path),
        }
    }
    Err(io::Error::other("too many levels of symbolic links"))
}

pub fn get_parent_directory(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Matches `/dev/fd` on macOS and the BSDs, and `/proc/PID/fd` or `/proc/PID/task/TID/fd` on Linux.
fn is_descriptor_directory(canonical_path: &Path) -> bool {
    canonical_path == Path::new("/dev/fd")
        || canonical_path.starts_with("/proc") && canonical_path.ends_with("fd")
}

/// Returns `None` unless `target` is an entry of a descriptor directory.
fn classify_descriptor_path(target: &Path, exists: bool) -> io::Result<Option<DestinationKind>> {
    if !is_descriptor_directory(get_parent_directory(target)) {
        return Ok(None);
    }
    // The permissions of the entry itself reflect the descriptor's access mode.
    if !exists || fs::symlink_metadata(target)?.permissions().readonly() {
        return Err(io::Error::other("the file descriptor is not open for writing"));
    }
    #[cfg(unix)]
    if target.starts_with("/dev/fd") || target.starts_with(fs::canonicalize("/proc/self")?) {
        let descriptor = target.file_name().and_then(|name| name.to_str()?.parse().ok());
        return Ok(match descriptor.ok_or(io::ErrorKind::InvalidFilename)? {
            1 => Some(DestinationKind::Stdout),
            descriptor => Some(DestinationKind::Descriptor(descriptor)),
        });
    }
    Ok(Some(DestinationKind::Stream(target.into())))
}

/// Unlike a file opened through `/proc`, the duplicate shares the offset and flags of `descriptor`.
#[cfg(unix)]
pub fn duplicate_descriptor(descriptor: std::os::fd::RawFd) -> io::Result<fs::File> {
    filedescriptor::FileDescriptor::dup(&descriptor)
        .and_then(|duplicate| duplicate.as_file())
        .map_err(io::Error::other)
}
