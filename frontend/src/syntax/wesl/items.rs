//! The table of a module's module-scope names.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use smallvec::SmallVec;
use wgslc_ir::Span;

use crate::syntax::DeclId;

/// What a module-scope name is bound to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Item {
    Decl(DeclId),
    /// An index into [`Extensions::imports`](super::Extensions::imports).
    Import(usize),
}

/// The items of each name. There are several if they have different conditions.
///
/// A name is a span of the module's `text`, so the table copies no string.
#[derive(Debug)]
pub(crate) struct ItemTable {
    hasher: RandomState,
    entries: HashTable<(Span, SmallVec<[Item; 1]>)>,
}

impl ItemTable {
    pub fn with_capacity(capacity: usize) -> Self {
        Self { hasher: RandomState::default(), entries: HashTable::with_capacity(capacity) }
    }

    pub fn insert(&mut self, text: &str, name: Span, item: Item) {
        let get_text = |span: Span| &text[span.range()];
        let entry = self.entries.entry(
            self.hasher.hash_one(get_text(name)),
            |entry| get_text(entry.0) == get_text(name),
            |entry| self.hasher.hash_one(get_text(entry.0)),
        );
        entry.or_insert_with(|| (name, SmallVec::new())).get_mut().1.push(item);
    }

    /// The result is empty if no item has `name`.
    pub fn find(&self, text: &str, name: &str) -> &[Item] {
        let hash = self.hasher.hash_one(name);
        let entry = self.entries.find(hash, |entry| text[entry.0.range()] == *name);
        entry.map_or(&[], |entry| &entry.1)
    }

    pub fn list_names(&self) -> impl Iterator<Item = Span> {
        self.entries.iter().map(|entry| entry.0)
    }
}
