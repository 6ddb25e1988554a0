//! Reads and decodes a source file, with byte order mark detection and a length limit.

use crate::Location;
use encoding_rs::Encoding;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use wgslc_ir::limits::MAX_SOURCE_BYTES;

/// Why a source file could not be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReadError {
    /// The operating system's error.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The text exceeds the length limit.
    #[error("the source is longer than {MAX_SOURCE_BYTES} bytes")]
    TooLong,
    /// The bytes are not valid in the file's encoding.
    #[error("line {} is not valid {encoding}", .location.line)]
    InvalidEncoding {
        /// The name of the encoding.
        encoding: &'static str,
        /// The text, with U+FFFD for each invalid sequence.
        text: String,
        /// The first invalid sequence in `text`.
        location: Location,
    },
}

/// Reads UTF-8, or UTF-16 that starts with a byte order mark, as the `wgslc` binary does.
///
/// # Errors
/// If `reader` fails, the encoding is invalid, or the text is longer than `max_length` bytes as
/// UTF-8. In the last case `reader` is not read to its end.
pub fn read_source(reader: impl Read, max_length: usize) -> Result<String, ReadError> {
    read_with_capacity(reader, 0, max_length)
}

/// Like [`read_source`], for the file at `path`.
///
/// # Errors
/// As for [`read_source`].
pub fn read_source_file(path: &Path, max_length: usize) -> Result<String, ReadError> {
    let file = File::open(path)?;
    let metadata = file.metadata()?;
    let file_length = usize::try_from(metadata.len()).unwrap_or(usize::MAX);
    read_with_capacity(file, if metadata.is_file() { file_length } else { 0 }, max_length)
}

fn read_with_capacity(
    reader: impl Read,
    known_length: usize,
    max_length: usize,
) -> Result<String, ReadError> {
    // UTF-16 is at most twice as long as UTF-8, and a byte order mark has at most 3 bytes.
    let max_file_length = max_length.saturating_mul(2).saturating_add(3);
    if known_length > max_file_length {
        return Err(ReadError::TooLong);
    }
    let mut bytes = Vec::with_capacity(known_length);
    reader.take((max_file_length as u64).saturating_add(1)).read_to_end(&mut bytes)?;
    if bytes.len() > max_file_length {
        return Err(ReadError::TooLong);
    }
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, ..) if text.len() > max_length => Err(ReadError::TooLong),
        (text, _, false) => Ok(text.into_owned()),
        (text, encoding, true) => Err(locate_invalid_sequence(&bytes, text.into_owned(), encoding)),
    }
}

/// `text` has U+FFFD for each invalid sequence, but so may a valid file, so this decodes again.
#[cold]
fn locate_invalid_sequence(bytes: &[u8], text: String, encoding: &'static Encoding) -> ReadError {
    let mut valid_prefix = String::with_capacity(text.len() + size_of::<char>());
    _ = encoding.new_decoder().decode_to_string_without_replacement(bytes, &mut valid_prefix, true);
    let location = Location::of(&text, valid_prefix.len()..valid_prefix.len() + 1);
    ReadError::InvalidEncoding { encoding: encoding.name(), text, location }
}
