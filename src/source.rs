//! Source text, which may be the concatenation of several files, or the modules of a WESL program.

use crate::wesl::ModuleSource;
use std::borrow::Cow;
use std::sync::Arc;
use wgslc_frontend::syntax::{find_line_break_or_non_ascii, is_line_break};
use wgslc_ir::Span;

/// One source file of a shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SourceFile<'a> {
    /// The file name in diagnostics and debug information. It is never opened.
    pub name: &'a str,
    /// The WGSL source.
    pub text: &'a str,
}

/// The text that spans index, and the files that it was concatenated from.
#[derive(Clone, Copy)]
pub(crate) struct Source<'a> {
    /// Empty for linked WESL, whose `modules` are not concatenated.
    pub text: &'a str,
    /// The span of each file. Empty for a single unnamed source.
    pub file_spans: &'a [Span],
    names: &'a [Box<str>],
    pub modules: &'a [Arc<ModuleSource>],
}

impl<'a> From<&'a str> for Source<'a> {
    fn from(text: &'a str) -> Self {
        Self { text, file_spans: &[], names: &[], modules: &[] }
    }
}

impl<'a> Source<'a> {
    pub fn file_count(self) -> usize {
        self.file_spans.len().max(1)
    }

    pub fn get_file(self, index: usize) -> SourceFile<'a> {
        if let Some(module) = self.modules.get(index) {
            return module.as_file();
        }
        match self.file_spans.get(index) {
            Some(span) => SourceFile { name: &self.names[index], text: &self.text[span.range()] },
            None => SourceFile { name: "shader.wgsl", text: self.text },
        }
    }

    /// Returns the index and the start offset of the file that contains `offset`.
    pub fn find_file(self, offset: u32) -> (usize, u32) {
        let index = self.file_spans.partition_point(|file| file.start <= offset).saturating_sub(1);
        (index, self.file_spans.get(index).map_or(0, |file| file.start))
    }
}

/// The owned form of a [`Source`].
#[derive(Default)]
pub(crate) struct OwnedSource {
    text: Arc<str>,
    file_spans: Vec<Span>,
    names: Vec<Box<str>>,
    modules: Vec<Arc<ModuleSource>>,
}

impl From<Arc<str>> for OwnedSource {
    fn from(text: Arc<str>) -> Self {
        Self { text, ..Self::default() }
    }
}

impl OwnedSource {
    /// Returns the concatenation of `files`, and a source without text that has their names and spans.
    pub fn join_files<'a>(files: &[SourceFile<'a>]) -> (Cow<'a, str>, Self) {
        let mut joined = Self::default();
        let mut start = 0_u32;
        for file in files {
            // The front end's source length limit is far below `u32::MAX`.
            let end = start.saturating_add(u32::try_from(file.text.len()).unwrap_or(u32::MAX));
            joined.file_spans.push(Span { start, end });
            joined.names.push(file.name.into());
            start = end.saturating_add(1);
        }
        let text = match files {
            [file] => file.text.into(),
            // The line feed separates the last token of one file from the first of the next.
            _ => files.iter().map(|file| file.text).collect::<Vec<_>>().join("\n").into(),
        };
        (text, joined)
    }

    pub fn with_text(self, text: Arc<str>) -> Self {
        Self { text, ..self }
    }

    /// `file_spans` has the offsets that the front end assigned to each of `modules`.
    pub fn from_modules(modules: Vec<Arc<ModuleSource>>, file_spans: Vec<Span>) -> Self {
        Self { modules, file_spans, ..Self::default() }
    }

    pub fn as_source(&self) -> Source<'_> {
        self.as_source_with_text(&self.text)
    }

    pub fn as_source_with_text<'a>(&'a self, text: &'a str) -> Source<'a> {
        let Self { file_spans, names, modules, .. } = self;
        Source { text, file_spans, names, modules }
    }
}

/// Whether `text` is ASCII, and its only line breaks are line feeds. This holds for most files, and
/// is tested with SIMD instructions.
pub(crate) fn has_only_line_feeds(text: &str) -> bool {
    const OTHER_BREAKS: std::ops::RangeInclusive<u8> = 0x0b..=0x0d;
    let offsets = text.bytes().map(|byte| byte.wrapping_sub(*OTHER_BREAKS.start()));
    usize::from(offsets.fold(u8::MAX, u8::min)) >= OTHER_BREAKS.len() && text.is_ascii()
}

/// Yields each line break and non-ASCII character. Any other is one byte and one column.
pub(crate) fn find_special_characters(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut next = 0;
    std::iter::from_fn(move || {
        let offset = find_line_break_or_non_ascii(text.as_bytes(), next)?;
        let character = text[offset..].chars().next()?;
        next = offset + character.len_utf8();
        Some((offset, character))
    })
}

/// Whether `character`, at `offset` in `text`, is the last character of a line break.
// WGSL: Blankspace and Line Breaks
#[inline]
pub(crate) fn is_line_end(text: &str, offset: usize, character: char) -> bool {
    character == '\n' || is_line_break(character) && !text[offset..].starts_with("\r\n")
}
