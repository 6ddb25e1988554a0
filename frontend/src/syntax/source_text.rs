//! The text that an AST's spans index.

use wgslc_ir::Span;
use wgslc_ir::hint::unlikely;

/// One string, or the separate texts of a WESL program's modules.
#[derive(Debug, Default)]
pub struct SourceText<'s> {
    /// The text that starts at offset 0.
    first: &'s str,
    /// The other texts, each with its offset, in ascending order.
    rest: Vec<(u32, &'s str)>,
    is_linked: bool,
}

impl<'s> From<&'s str> for SourceText<'s> {
    fn from(first: &'s str) -> Self {
        Self { first, rest: Vec::new(), is_linked: false }
    }
}

impl<'s> SourceText<'s> {
    /// `files` has each text with its offset, in ascending order from 0.
    pub(crate) fn from_files(mut files: impl Iterator<Item = (u32, &'s str)>) -> Self {
        let first = files.next().map_or("", |(_, text)| text);
        Self { first, rest: files.collect(), is_linked: true }
    }

    /// The text of a source that is not linked, in which each identifier is spelled as its symbol.
    #[inline]
    pub fn as_unlinked(&self) -> Option<&'s str> {
        (!unlikely(self.is_linked)).then_some(self.first)
    }

    /// The text of `span`, or nothing if it is not a range of characters in one file.
    pub fn get_text(&self, span: Span) -> &'s str {
        let count = self.rest.partition_point(|&(offset, _)| offset <= span.start);
        let (offset, text) = self.rest[..count].last().copied().unwrap_or((0, self.first));
        let range = (span.start - offset) as usize..span.end.saturating_sub(offset) as usize;
        text.get(range).unwrap_or("")
    }

    /// The end offset of the last file.
    pub fn byte_count(&self) -> usize {
        self.rest.last().map_or(self.first.len(), |&(offset, text)| offset as usize + text.len())
    }
}
