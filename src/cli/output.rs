//! Writes outputs. A file is replaced atomically, and no temporary file outlives the process.

use crate::destination::{Destination, DestinationKind, get_parent_directory};
use crate::failure::{Failure, Status};
use crate::signals;
use std::fs::{self, File, Metadata};
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use tempfile::TempPath;

pub enum Contents {
    Binary(Vec<u8>),
    Text(Vec<u8>),
}

impl Contents {
    fn as_bytes(&self) -> &[u8] {
        let (Self::Binary(bytes) | Self::Text(bytes)) = self;
        bytes
    }
}

struct StagedFile<'a> {
    destination: &'a Destination,
    target: &'a Path,
    temporary_path: TempPath,
}

/// Replaces files only after every other write has succeeded.
pub fn write_outputs(outputs: &[(&Destination, Contents)]) -> Result<(), Failure> {
    let file_count = outputs.iter().filter_map(|(destination, _)| destination.as_file()).count();
    // A stream can block indefinitely, so no temporary file may exist while one is written. This
    // dry run still detects an unwritable file before anything is sent to a stream.
    if (1..outputs.len()).contains(&file_count) {
        signals::defer_termination(|| stage_files(outputs).map(drop))?;
    }
    for (destination, contents) in outputs {
        let stream = match &destination.kind {
            DestinationKind::File(_) => continue,
            DestinationKind::Stdout => {
                write_to_stream(destination, io::stdout().lock(), contents)?;
                continue;
            }
            #[cfg(unix)]
            &DestinationKind::Descriptor(descriptor) => {
                crate::destination::duplicate_descriptor(descriptor)
            }
            DestinationKind::Stream(path) => File::options().append(true).open(path),
        };
        let stream = stream.map_err(|error| convert_error(destination, error))?;
        write_to_stream(destination, stream, contents)?;
    }
    signals::defer_termination(|| {
        for StagedFile { destination, target, temporary_path } in stage_files(outputs)? {
            let result = temporary_path.persist(target);
            result.map_err(|failure| convert_error(destination, failure.error))?;
        }
        Ok(())
    })
}

fn write_to_stream(
    destination: &Destination,
    mut stream: impl Write + IsTerminal,
    contents: &Contents,
) -> Result<(), Failure> {
    if matches!(contents, Contents::Binary(_)) && stream.is_terminal() {
        return Err(Failure::from_usage_error("binary SPIR-V is not written to a terminal")
            .with_help("redirect it, pass a file to `-o`, or add `--emit spvasm` for text"));
    }
    let result = stream.write_all(contents.as_bytes()).and_then(|()| stream.flush());
    result.map_err(|error| convert_error(destination, error))
}

fn convert_error(destination: &Destination, error: io::Error) -> Failure {
    match error.kind() {
        // The reader closed the pipe on purpose, as `head` does, so there is no message.
        io::ErrorKind::BrokenPipe => Failure::new(Status::UsageError, []),
        _ => Failure::from_file_error("write", destination, error),
    }
}

/// Writes the contents of each regular file to a temporary file in the same directory.
fn stage_files<'a>(
    outputs: &[(&'a Destination, Contents)],
) -> Result<Vec<StagedFile<'a>>, Failure> {
    let mut staged_files = Vec::new();
    for &(destination, ref contents) in outputs {
        if let Some(target) = destination.as_file() {
            let temporary_path = write_temporary_file(target, contents)
                .map_err(|error| convert_error(destination, error))?;
            staged_files.push(StagedFile { destination, target, temporary_path });
        }
    }
    Ok(staged_files)
}

fn write_temporary_file(target: &Path, contents: &Contents) -> io::Result<TempPath> {
    let original = fs::metadata(target).ok();
    // A rename ignores the permissions of the file that it replaces.
    if original.as_ref().is_some_and(|original| original.permissions().readonly()) {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
    }
    let (builder, directory) = (tempfile::Builder::new(), get_parent_directory(target));
    let file = match original {
        // Created with mode 0600, so that it is never more accessible than the original.
        Some(original) => {
            let file = builder.tempfile_in(directory)?;
            copy_permissions(&original, file.as_file())?;
            file
        }
        // Created with the default mode, so that the umask applies.
        None => builder.make_in(directory, |path| File::create_new(path))?,
    };
    file.as_file().write_all(contents.as_bytes())?;
    Ok(file.into_temp_path())
}

#[cfg(unix)]
fn copy_permissions(original: &Metadata, file: &File) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, fchown};
    // Only values that differ are set, since file systems such as FAT reject these calls.
    let current = file.metadata()?;
    // These are best effort: only a member may set the group, and only root may set the owner.
    if current.gid() != original.gid() {
        _ = fchown(file, None, Some(original.gid()));
    }
    if current.mode() != original.mode() {
        file.set_permissions(original.permissions())?;
    }
    if current.uid() != original.uid() {
        _ = fchown(file, Some(original.uid()), None);
    }
    Ok(())
}

#[cfg(not(unix))]
fn copy_permissions(original: &Metadata, file: &File) -> io::Result<()> {
    file.set_permissions(original.permissions())
}
