//! Formatting helpers for diagnostic messages, and spelling suggestions by edit distance.

use std::borrow::Cow;
use std::fmt::Display;
use std::ops::Range;

/// Truncates source `text` at its first line break or after 64 characters.
pub fn truncate_text(text: &str) -> Cow<'_, str> {
    const MAX_CHARACTERS: usize = 64;
    let is_past_end = |&(count, (_, character)): &(usize, (usize, char))| {
        count == MAX_CHARACTERS || crate::syntax::is_line_break(character)
    };
    match text.char_indices().enumerate().find(is_past_end) {
        Some((_, (end, _))) => format!("{}...", &text[..end]).into(),
        None => text.into(),
    }
}

/// The candidate with the smallest edit distance from `name`, if that is at most a quarter of the
/// length of `name`.
#[cold]
pub fn find_closest_match<'c>(
    name: &str,
    candidates: impl IntoIterator<Item = &'c str>,
) -> Option<&'c str> {
    let filter = SpellingFilter::new(name);
    let max_distance = filter.max_distance;
    // Each character of `name` that a candidate lacks also takes an edit.
    let count_missing_characters =
        |candidate: &str| name.chars().filter(|&character| !candidate.contains(character)).count();
    let candidates = candidates.into_iter();
    candidates
        .filter(|candidate| filter.accepts(candidate))
        .filter(|candidate| count_missing_characters(candidate) <= max_distance)
        .map(|candidate| (strsim::osa_distance(name, candidate), candidate))
        .filter(|&(distance, _)| distance <= max_distance && distance < name.len())
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, candidate)| candidate)
}

/// A cheap condition that every result of [`find_closest_match`] meets.
pub struct SpellingFilter {
    max_distance: usize,
    /// The valid lengths of a candidate in bytes.
    lengths: Range<usize>,
    character_count: usize,
    /// 1 for each ASCII character that the name lacks.
    foreign_bytes: [u8; 256],
}

impl SpellingFilter {
    pub fn new(name: &str) -> Self {
        /// Bounds the quadratic cost of the edit distance.
        const MAX_NAME_LEN: usize = 64;
        let max_distance = name.len().div_ceil(4);
        let lengths = match name.len() {
            length @ ..=MAX_NAME_LEN => length - max_distance..length + max_distance + 1,
            _ => 0..0,
        };
        let mut foreign_bytes = [0; 256];
        foreign_bytes[..0x80].fill(1);
        name.bytes().for_each(|byte| foreign_bytes[usize::from(byte)] = 0);
        Self { max_distance, lengths, character_count: name.chars().count(), foreign_bytes }
    }

    /// A character that the name lacks takes one edit, as does each one that `candidate` is short of.
    #[inline]
    pub fn accepts(&self, candidate: &str) -> bool {
        let add_edit = |edit_count: usize, byte| {
            let edit_count = edit_count + usize::from(self.foreign_bytes[usize::from(byte)]);
            (edit_count <= self.max_distance).then_some(edit_count)
        };
        self.lengths.contains(&candidate.len())
            && candidate
                .bytes()
                .try_fold(self.character_count.saturating_sub(candidate.len()), add_edit)
                .is_some()
    }
}

/// Quotes `items` and joins them with commas and a final "and".
#[cold]
pub fn format_list(items: impl IntoIterator<Item = impl Display>) -> String {
    let mut items: Vec<_> = items.into_iter().map(|item| format!("`{item}`")).collect();
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} and {last}", items.join(", ")) }
}

/// Formats `count` with the singular or plural of `noun`: "1 argument", "2 arguments".
#[cold]
pub fn format_count(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
