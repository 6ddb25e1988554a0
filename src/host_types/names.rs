//! Assigns distinct ASCII identifiers within one scope of the host language.

use super::HostStruct;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

/// Generated code repeats an identifier for each member, so its length is bounded.
pub(super) const MAX_IDENTIFIER_BYTES: usize = 128;

/// Replaces a reserved identifier with one that is not, and returns any other unchanged.
pub(super) type Escape = fn(String) -> String;

pub(super) struct Scope {
    escape: Escape,
    taken: BTreeSet<String>,
    last_suffixes: BTreeMap<String, usize>,
}

impl Scope {
    pub fn new(escape: Escape) -> Self {
        Self { escape, taken: BTreeSet::new(), last_suffixes: BTreeMap::new() }
    }

    /// Returns an identifier for each of `names`. A valid name has priority over a renamed one.
    pub fn assign_names<'a>(&mut self, names: impl IntoIterator<Item = &'a str>) -> Vec<String> {
        let mut invalid_names = Vec::new();
        let reserve_name = |(index, name): (usize, &'a str)| {
            let identifier = (self.escape)(sanitize_name(name));
            if identifier != name || !self.taken.insert(identifier.clone()) {
                invalid_names.push((index, name));
            }
            identifier
        };
        let mut identifiers: Vec<_> = names.into_iter().enumerate().map(reserve_name).collect();
        for (index, name) in invalid_names {
            identifiers[index] = self.assign_name(&[name]);
        }
        identifiers
    }

    /// Returns an unused identifier that joins `parts`, with a numeric suffix if necessary.
    pub fn assign_name(&mut self, parts: &[&str]) -> String {
        let mut stem = String::new();
        for part in parts.iter().map(|part| sanitize_name(part)) {
            stem = match stem.trim_end_matches('_') {
                "" => part,
                joined => format!("{joined}_{}", part.trim_start_matches('_')),
            };
        }
        let mut candidate = (self.escape)(stem.clone());
        let stem = stem.trim_end_matches('_');
        while !self.taken.insert(candidate.clone()) {
            let suffix = self.last_suffixes.entry(stem.to_owned()).or_insert(1);
            *suffix += 1;
            candidate = (self.escape)(format!("{stem}_{suffix}"));
        }
        candidate
    }
}

/// Spells `name` in ASCII, without the consecutive underscores that C++ reserves.
fn sanitize_name(name: &str) -> String {
    let mut text = String::with_capacity(name.len().min(MAX_IDENTIFIER_BYTES));
    for character in name.chars() {
        match character {
            _ if text.len() >= MAX_IDENTIFIER_BYTES => break,
            _ if character.is_ascii_alphanumeric() => text.push(character),
            _ if !character.is_ascii() => _ = write!(text, "u{:04x}", u32::from(character)),
            _ if text.ends_with('_') => {}
            _ => text.push('_'),
        }
    }
    // A WESL package name may start with a digit.
    if text == "_" || !text.starts_with(|first: char| first == '_' || first.is_ascii_alphabetic()) {
        text.insert(0, 'n');
    }
    text
}

/// Returns the identifier of each field of `host_struct`, and then that of its tail.
pub(super) fn assign_field_names(host_struct: &HostStruct, escape: Escape) -> Vec<String> {
    let mut scope = Scope::new(escape);
    let fields = host_struct.fields.iter().chain(&host_struct.tail);
    let declared = fields.clone().filter_map(|field| field.name.as_deref());
    let mut declared = scope.assign_names(declared).into_iter();
    let mut padding_names = (0..).map(|index| format!("_pad{index}"));
    let names = fields.filter_map(|field| match field.name {
        Some(_) => declared.next(),
        None => padding_names.next().map(|name| scope.assign_name(&[&name])),
    });
    names.collect()
}

/// A set of ASCII words.
pub(super) struct WordList {
    /// The words, separated by spaces.
    text: &'static str,
    /// For each first byte, a bit for the length of each word. This rejects most other names.
    lengths: [u32; 128],
}

impl WordList {
    pub const fn new(text: &'static str) -> Self {
        let (bytes, mut lengths) = (text.as_bytes(), [0; 128]);
        let (mut start, mut end) = (0, 0);
        while end <= bytes.len() {
            if end == bytes.len() || bytes[end] == b' ' {
                lengths[bytes[start] as usize] |= 1 << (end - start);
                start = end + 1;
            }
            end += 1;
        }
        Self { text, lengths }
    }

    pub fn contains(&self, name: &str) -> bool {
        let lengths = name.bytes().next().and_then(|first| self.lengths.get(usize::from(first)));
        lengths.is_some_and(|lengths| lengths.unbounded_shr(name.len() as u32) & 1 != 0)
            && self.text.contains(name)
            && self.text.split(' ').any(|word| word == name)
    }
}
