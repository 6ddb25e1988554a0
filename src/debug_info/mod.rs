//! Collects the source text, the line table and the symbols that the back end embeds for debuggers.

mod symbols;

use crate::diagnostics::LineIndex;
use crate::source::{Source, find_special_characters, has_only_line_feeds, is_line_end};
use std::borrow::Cow;
use wgslc_backend::{DebugFile, DebugInfo, DebugSymbols, Line};
use wgslc_frontend::syntax::is_line_break;
use wgslc_ir::{self as ir, Op, Span};
use wgslc_lower::Options;

#[cold]
pub(crate) fn collect_debug_info<'a>(
    source: Source<'a>,
    [checked, lowered]: [&'a ir::Module; 2],
    options: &Options,
) -> DebugInfo<'a> {
    let files = (0..source.file_count()).map(|index| source.get_file(index));
    let files =
        files.map(|file| DebugFile { name: file.name, text: normalize_line_breaks(file.text) });
    let line_index = LineIndex::new(source);
    let lines = lowered.code.insts.as_slice().iter().map(|inst| {
        let has_location = inst.span != Span::NONE && inst.op != Op::Nop;
        has_location.then(|| locate_start(&line_index, inst.span))
    });
    let symbols = options.debug_info.then(|| DebugSymbols {
        is_optimized: options.optimize,
        ..symbols::collect_symbols(source, &line_index, [checked, lowered])
    });
    DebugInfo { files: files.collect(), lines: lines.collect(), symbols }
}

#[inline]
fn locate_start(line_index: &LineIndex, span: Span) -> Line {
    let (file, line, column) = line_index.locate_offset(span.start);
    Line { file, line, column }
}

/// Terminates each line of `text` with a line feed. A debugger then counts lines as WGSL does,
/// and the module does not depend on the file's line endings.
fn normalize_line_breaks(text: &str) -> Cow<'_, str> {
    if has_only_line_feeds(text) {
        return if text.is_empty() || text.ends_with('\n') {
            text.into()
        } else {
            [text, "\n"].concat().into()
        };
    }
    let (mut output, mut start) = (String::with_capacity(text.len() + 1), 0);
    for (offset, character) in
        find_special_characters(text).filter(|&(_, character)| is_line_break(character))
    {
        output.push_str(&text[start..offset]);
        output.extend(is_line_end(text, offset, character).then_some('\n'));
        start = offset + character.len_utf8();
    }
    if start < text.len() {
        output.extend([&text[start..], "\n"]);
    }
    output.into()
}
