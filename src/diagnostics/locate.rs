//! Converts byte spans to lines and UTF-16 columns, by binary search in a line index.

use super::{Diagnostic, Label, Location};
use crate::Severity;
use crate::source::{Source, find_special_characters, is_line_end};
use std::cell::Cell;
use wgslc_ir::{self as ir, Span};

#[inline]
pub(crate) fn locate_diagnostics(
    source: Source,
    diagnostics: Vec<ir::Diagnostic>,
) -> Vec<Diagnostic> {
    if diagnostics.is_empty() { Vec::new() } else { locate_each(source, diagnostics) }
}

#[cold]
fn locate_each(source: Source, diagnostics: Vec<ir::Diagnostic>) -> Vec<Diagnostic> {
    // Do not index a source that exceeds the length limit: its only error has no span.
    let has_span =
        |diagnostic: &ir::Diagnostic| diagnostic.span.is_some() || !diagnostic.labels.is_empty();
    let index = LineIndex::new(if diagnostics.iter().any(has_span) { source } else { "".into() });
    let located = diagnostics.into_iter().map(|diagnostic| Diagnostic {
        severity: Severity::from_ir(diagnostic.severity),
        message: diagnostic.message,
        location: diagnostic.span.map(|span| index.locate_span(span)),
        labels: (diagnostic.labels.into_iter())
            .map(|(span, message)| Label { location: index.locate_span(span), message })
            .collect(),
        notes: diagnostic.notes,
        help: diagnostic.help.map(String::from),
        missing_override: diagnostic.missing_override.map(String::from),
    });
    located.collect()
}

/// A position between two characters, from the start of its file.
#[derive(Clone, Copy, Default)]
struct Position {
    byte: u32,
    /// In UTF-16 code units, as is `line_start`.
    offset: u32,
    line_index: u32,
    line_start: u32,
}

impl Position {
    fn get_line_and_column(self) -> (u32, u32) {
        (self.line_index + 1, self.offset - self.line_start + 1)
    }
}

/// For each file, its start and the position after each line break or non-ASCII character.
/// Between two of these positions, each byte is one column.
pub(crate) struct LineIndex<'a> {
    source: Source<'a>,
    files: Vec<Vec<Position>>,
    /// The index of the position that the last search found. The next often finds it too.
    last_index: Cell<usize>,
}

impl<'a> LineIndex<'a> {
    pub fn new(source: Source<'a>) -> Self {
        let files = (0..source.file_count()).map(|file| index_file(source.get_file(file).text));
        Self { source, files: files.collect(), last_index: Cell::new(0) }
    }

    pub fn locate_span(&self, span: Span) -> Location {
        let (file, start) = self.find_position(span.start);
        let (line, column) = start.get_line_and_column();
        let end = (span.end > span.start)
            .then(|| self.find_position(span.end))
            .filter(|end| end.0 == file);
        let end = end.map_or(start, |(_, end)| end);
        Location {
            file,
            span: start.byte as usize..end.byte as usize,
            line,
            column,
            offset: start.offset,
            length: end.offset - start.offset,
        }
    }

    /// Returns the index of the file, the line and the column of the character at `byte`.
    #[inline]
    pub fn locate_offset(&self, byte: u32) -> (usize, u32, u32) {
        let (file, position) = self.find_position(byte);
        let (line, column) = position.get_line_and_column();
        (file, line, column)
    }

    /// Returns the index of the file that contains `byte`, and the first position at or after it.
    #[inline]
    fn find_position(&self, byte: u32) -> (usize, Position) {
        let (file, start) = self.source.find_file(byte);
        let (positions, mut byte) = (&self.files[file], byte - start);
        let last = match positions.get(self.last_index.get()..) {
            // If the bytes between two positions are ASCII, each is a character boundary.
            Some(&[last, next, ..])
                if last.byte <= byte
                    && byte < next.byte
                    && next.byte - last.byte == next.offset - last.offset =>
            {
                last
            }
            _ => {
                let text = self.source.get_file(file).text;
                let is_boundary = |&offset: &u32| text.is_char_boundary(offset as usize);
                byte = (byte..text.len() as u32).find(is_boundary).unwrap_or(text.len() as u32);
                let index = positions.partition_point(|position| position.byte <= byte) - 1;
                self.last_index.set(index);
                positions[index]
            }
        };
        (file, Position { byte, offset: last.offset + byte - last.byte, ..last })
    }
}

fn index_file(text: &str) -> Vec<Position> {
    let mut position = Position::default();
    let subsequent = find_special_characters(text).map(|(byte, character)| {
        position.offset += byte as u32 - position.byte + character.len_utf16() as u32;
        position.byte = (byte + character.len_utf8()) as u32;
        if is_line_end(text, byte, character) {
            position.line_index += 1;
            position.line_start = position.offset;
        }
        position
    });
    // Enough for lines of a typical length.
    let mut positions = Vec::with_capacity(text.len() / 16 + 4);
    positions.push(Position::default());
    subsequent.for_each(|position| positions.push(position));
    positions
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the line, column, offset and length of the only `x𝑦` in `source`.
    fn locate_marker(source: &str) -> [u32; 4] {
        let start = source.find('x').unwrap() as u32;
        let error = ir::Diagnostic::error(Span { start, end: start + 5 }, "");
        let location = locate_diagnostics(source.into(), vec![error]).remove(0).location.unwrap();
        [location.line, location.column, location.offset, location.length]
    }

    #[test]
    fn each_line_break_ends_one_line() {
        for line_break in ["\n", "\u{b}", "\u{c}", "\r", "\r\n", "\u{85}", "\u{2028}", "\u{2029}"] {
            let units = line_break.chars().count() as u32;
            assert_eq!(
                locate_marker(&format!("a{line_break} x𝑦")),
                [2, 2, 2 + units, 3],
                "{line_break:?}"
            );
        }
    }

    #[test]
    fn columns_count_utf16_code_units() {
        assert_eq!(locate_marker("é𝑧 x𝑦"), [1, 5, 4, 3]);
    }
}
