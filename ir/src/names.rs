//! The names of declarations, as ranges of one text.

use crate::LazyVec;
use crate::Span;
use crate::hint::{cold_path, unlikely};
use std::ops::Range;
use std::sync::Arc;

/// A declared name, held in [`Names`]: an offset in the high 24 bits and a length in the low 8.
/// If the length is `LONG`, the high bits index `Names::long_spans` instead.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Name(u32);

const LENGTH_BITS: u32 = 8;
const LONG: u32 = (1 << LENGTH_BITS) - 1;
const MAX_OFFSET: u32 = u32::MAX >> LENGTH_BITS;

/// Holds the names that a typical pipeline adds.
const MIN_ADDED_CAPACITY: usize = 256;

/// The text of every name in a module. Clones share the source, which has most names.
#[derive(Clone, Debug, Default)]
pub struct Names {
    source: Arc<str>,
    /// The other names. Their offsets follow those of `source`.
    added: String,
    /// The names whose offset or length does not fit in a [`Name`].
    long_spans: LazyVec<Span>,
}

impl Names {
    #[inline]
    pub fn from_source(source: &str) -> Self {
        Self { source: source.into(), added: String::new(), long_spans: LazyVec::default() }
    }

    /// The text given to [`Names::from_source`].
    pub fn source(&self) -> &Arc<str> {
        &self.source
    }

    /// An upper bound on the length of every name.
    pub fn max_length(&self) -> usize {
        self.long_spans.iter().map(|span| span.range().len()).fold(LONG as usize, usize::max)
    }

    /// Names the text at `span` of the source.
    #[inline]
    pub fn add_span(&mut self, span: Span) -> Name {
        let length = span.end - span.start;
        if length < LONG && span.start <= MAX_OFFSET {
            Name(span.start << LENGTH_BITS | length)
        } else {
            self.add_long_span(span)
        }
    }

    #[cold]
    fn add_long_span(&mut self, span: Span) -> Name {
        let index = self.long_spans.len() as u32;
        debug_assert!(index <= MAX_OFFSET);
        self.long_spans.push(span);
        Name(index << LENGTH_BITS | LONG)
    }

    pub fn add(&mut self, name: &str) -> Name {
        let start = self.begin_name();
        self.added.push_str(name);
        self.add_span(Span { start, end: self.end_offset() })
    }

    /// Adds the concatenation of `prefix` and `suffix`.
    pub fn add_with_suffix(&mut self, prefix: Name, suffix: &str) -> Name {
        let start = self.begin_name();
        let range = self.get_range(prefix);
        match range.start.checked_sub(self.source.len()) {
            Some(offset) => self.added.extend_from_within(offset..offset + range.len()),
            None => self.added.push_str(&self.source[range]),
        }
        self.added.push_str(suffix);
        self.add_span(Span { start, end: self.end_offset() })
    }

    /// Returns the offset of the next added name.
    #[inline]
    fn begin_name(&mut self) -> u32 {
        if self.added.capacity() == 0 {
            self.added = String::with_capacity(MIN_ADDED_CAPACITY);
        }
        self.end_offset()
    }

    #[inline]
    fn end_offset(&self) -> u32 {
        (self.source.len() + self.added.len()) as u32
    }

    #[inline]
    fn get_range(&self, Name(bits): Name) -> Range<usize> {
        let start = (bits >> LENGTH_BITS) as usize;
        match bits & LONG {
            LONG => {
                cold_path();
                self.long_spans[start].range()
            }
            length => start..start + length as usize,
        }
    }
}

impl std::ops::Index<Name> for Names {
    type Output = str;

    #[inline(always)]
    fn index(&self, name: Name) -> &str {
        let range = self.get_range(name);
        let source_length = self.source.len();
        match unlikely(range.start >= source_length) {
            true => &self.added[range.start - source_length..range.end - source_length],
            false => &self.source[range],
        }
    }
}
