//! Renders diagnostics with source snippets in rustc's style, using `annotate-snippets`.

use super::{Diagnostic, Location};
use crate::Severity;
use crate::source::{SourceFile, find_special_characters, has_only_line_feeds, is_line_end};
use annotate_snippets::{Annotation, AnnotationKind, Element, Group, Level, Origin, Snippet};
use std::ops::Range;

/// If either limit is exceeded, a diagnostic shows short excerpts instead of whole lines.
const MAX_LINE_BYTES: usize = 400;
const MAX_SNIPPET_BYTES: usize = 50_000;
/// The number of characters in an excerpt before its location. Twice as many follow.
const CONTEXT_CHARS: usize = 40;

/// Renders the diagnostics of one shader as the `wgslc` binary does.
#[derive(Debug)]
pub struct Renderer {
    files: Vec<File>,
    style: annotate_snippets::Renderer,
}

#[derive(Debug)]
struct File {
    path: String,
    /// The source, with each line ended by a line feed and byte offsets preserved.
    text: String,
}

impl Renderer {
    /// `path` is only shown, never opened. `source` must be the text that was compiled.
    pub fn new(path: impl Into<String>, source: &str) -> Self {
        Self::for_files(&[SourceFile { name: &path.into(), text: source }])
    }

    /// For the `files` that were given to [`Module::parse_files`](crate::Module::parse_files).
    pub fn for_files(files: &[SourceFile]) -> Self {
        let files = files.iter().map(File::new).collect();
        Self { files, style: annotate_snippets::Renderer::plain() }
    }

    /// Colours the text with ANSI escapes.
    #[must_use]
    pub fn styled(self) -> Self {
        Self { style: annotate_snippets::Renderer::styled(), ..self }
    }

    /// Returns `diagnostics` separated by blank lines, with a final line feed.
    pub fn render(&self, diagnostics: &[Diagnostic]) -> String {
        let rendered = diagnostics
            .iter()
            .map(|diagnostic| self.style.render(&self.build_groups(diagnostic)) + "\n");
        rendered.reduce(|text, next| text + "\n" + &next).unwrap_or_default()
    }

    fn build_groups<'a>(&'a self, diagnostic: &'a Diagnostic) -> Vec<Group<'a>> {
        let level = match diagnostic.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Info => Level::INFO,
        };
        // Messages quote the shader, whose control characters must not reach a terminal.
        let create_footer = |level: Level<'a>, text: &str| {
            let lines = text.lines().map(annotate_snippets::normalize_untrusted_str);
            level.message(lines.collect::<Vec<_>>().join("\n"))
        };
        let mut groups = Vec::new();
        let mut group = Group::with_title(level.clone().primary_title(&diagnostic.message));
        for element in self.build_snippets(diagnostic) {
            // An excerpt starts a group, or it would get an empty heading of its own.
            let is_heading = matches!(element, Element::Origin(_));
            group = group.element(element);
            if is_heading {
                groups.push(std::mem::replace(&mut group, Group::with_level(level.clone())));
            }
        }
        let notes = diagnostic.notes.iter().map(|note| create_footer(Level::NOTE, note));
        let help = diagnostic.help.iter().map(|help| create_footer(Level::HELP, help));
        groups.push(group.elements(notes.chain(help)));
        groups
    }

    /// Returns the snippets of each file that `diagnostic` refers to, the primary file first.
    fn build_snippets<'a>(&'a self, diagnostic: &'a Diagnostic) -> Vec<Element<'a>> {
        let primary = diagnostic.location.as_ref();
        let labels = diagnostic.labels.iter();
        let mut labels: Vec<SpanLabel> =
            labels.map(|label| (&label.location, Some(&*label.message))).collect();
        if let Some(primary) =
            primary.filter(|&primary| labels.iter().all(|label| label.0 != primary))
        {
            labels.insert(0, (primary, None));
        }
        labels.sort_by_key(|(location, _)| {
            (primary.is_none_or(|primary| primary.file != location.file), location.file)
        });
        let by_file = labels.chunk_by(|left, right| left.0.file == right.0.file);
        by_file
            .filter_map(|labels| {
                Some(self.files.get(labels[0].0.file)?.build_elements(labels, primary))
            })
            .flatten()
            .collect()
    }
}

/// A location to underline, and its label text.
type SpanLabel<'a> = (&'a Location, Option<&'a str>);

impl File {
    fn new(file: &SourceFile) -> Self {
        let mut text = file.text.to_owned();
        let searched_text = if has_only_line_feeds(file.text) { "" } else { file.text };
        for (offset, character) in find_special_characters(searched_text) {
            if character != '\n' && is_line_end(file.text, offset, character) {
                let length = character.len_utf8();
                text.replace_range(offset..offset + length, &" \r\n"[3 - length..]);
            }
        }
        Self { path: file.name.replace(char::is_control, "\u{fffd}"), text }
    }

    /// Returns one snippet that covers all `labels`. The renderer's time and output grow with
    /// its length, so if it is too long each label gets a short excerpt instead.
    fn build_elements<'a>(
        &'a self,
        labels: &[SpanLabel<'a>],
        primary: Option<&Location>,
    ) -> Vec<Element<'a>> {
        let lines: Option<Vec<_>> =
            labels.iter().map(|(location, _)| self.find_line_range(&location.span)).collect();
        let Some(lines) = lines else { return Vec::new() };
        let full_range = lines
            .iter()
            .cloned()
            .reduce(|left, right| left.start.min(right.start)..left.end.max(right.end));
        let is_narrow = |lines: &Range<usize>| {
            self.text[lines.clone()].lines().all(|line| line.len() <= MAX_LINE_BYTES)
        };
        if let Some(full_range) = full_range
            .filter(|range| range.len() <= MAX_SNIPPET_BYTES && lines.iter().all(is_narrow))
        {
            return vec![self.build_snippet(full_range, labels, primary).path(&self.path).into()];
        }
        let mut excerpts: Vec<_> = labels.iter().zip(lines).collect();
        excerpts.sort_by_key(|((location, _), _)| Some(*location) != primary);
        let elements = excerpts.into_iter().flat_map(|(label @ (location, _), lines)| {
            let offset = location.span.start;
            let (before, after) = (&self.text[lines.start..offset], &self.text[offset..lines.end]);
            let start = before.char_indices().nth_back(CONTEXT_CHARS).map_or(0, |(start, _)| start);
            let suffix =
                after.chars().take(2 * CONTEXT_CHARS).take_while(|&character| character != '\n');
            let excerpt = lines.start + start..offset + suffix.map(char::len_utf8).sum::<usize>();
            let origin = Origin::path(&self.path).line(location.line as usize);
            let snippet = self.build_snippet(excerpt, std::slice::from_ref(label), primary);
            [origin.char_column(before.chars().count() + 1).into(), snippet.into()]
        });
        elements.collect()
    }

    /// Returns the byte range of the lines that `span` overlaps, or `None` if it is out of bounds.
    fn find_line_range(&self, span: &Range<usize>) -> Option<Range<usize>> {
        let start = self.text.get(..span.start)?.rfind('\n').map_or(0, |offset| offset + 1);
        let rest = self.text.get(span.end..)?;
        Some(start..span.end + rest.find('\n').map_or(rest.len(), |offset| offset + 1))
    }

    /// `range` starts on the line of the first of `labels`.
    fn build_snippet<'a>(
        &'a self,
        range: Range<usize>,
        labels: &[SpanLabel<'a>],
        primary: Option<&Location>,
    ) -> Snippet<'a, Annotation<'a>> {
        let annotations = labels.iter().map(|&(location, label)| {
            let is_primary = Some(location) == primary;
            let kind = if is_primary { AnnotationKind::Primary } else { AnnotationKind::Context };
            let [start, end] = [location.span.start, location.span.end.min(range.end)];
            kind.span(start - range.start..end - range.start).label(label)
        });
        let line = labels.iter().map(|(location, _)| location.line).min().unwrap_or(1);
        Snippet::source(&self.text[range.clone()])
            .line_start(line as usize)
            .annotations(annotations)
    }
}
