//! The string interner. It maps a word (an identifier, keyword or reserved word) to its token.
//!
//! Words without a fixed symbol are in a randomly seeded hash table with linear probing.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use wgslc_ir::Span;

use super::prefix::Prefix;
use super::static_words;
use crate::syntax::symbol::{Symbol, SymbolTable};
use crate::syntax::token::{Token, TokenKind};

const EMPTY_SLOT: u32 = u32::MAX;
/// The minimum number of slots for each entry. A low load keeps the probe loop predictable.
const SLOTS_PER_ENTRY: usize = 4;

pub(super) struct Interner<'s> {
    source: &'s str,
    hasher: RandomState,
    /// Indices into `entries`. The length is a power of two.
    slots: Vec<u32>,
    /// The prefix and the first occurrence of each word, in symbol order.
    entries: Vec<(Prefix, Token)>,
}

impl<'s> Interner<'s> {
    pub fn new(source: &'s str) -> Self {
        let capacity = (24 + source.len() / 64).min(1 << 14);
        Self {
            source,
            hasher: RandomState::default(),
            slots: vec![EMPTY_SLOT; (capacity * SLOTS_PER_ENTRY).next_power_of_two()],
            entries: Vec::with_capacity(capacity),
        }
    }

    /// Appends the token of the word at `span` to `tokens`.
    pub fn push_word(&mut self, tokens: &mut Vec<Token>, span: Span) {
        let text = &self.source[span.range()];
        self.push_prefixed_word(tokens, span, Prefix::new(text.as_bytes()), as_long_text(text));
    }

    /// Like [`Self::push_word`]. `long_text` is the word if its `prefix` does not identify it.
    #[inline(always)]
    pub fn push_prefixed_word(
        &mut self,
        tokens: &mut Vec<Token>,
        span: Span,
        prefix: Prefix,
        long_text: Option<&str>,
    ) {
        let mut kind = TokenKind::Identifier;
        if let Some(token) = static_words::find_token(prefix, long_text) {
            if token.kind != TokenKind::Reserved {
                return tokens.push(token.with_span(span));
            }
            // A reserved word gets a symbol, for error recovery and for WESL's keywords.
            kind = TokenKind::Reserved;
        }
        let mut slot = self.hash_word(prefix, long_text);
        loop {
            slot &= self.slots.len() - 1;
            let index = self.slots[slot] as usize;
            let Some((slot_prefix, token)) = self.entries.get(index) else {
                return self.insert(tokens, slot, prefix, span, kind);
            };
            if *slot_prefix == prefix
                && long_text.is_none_or(|text| *text == self.source[token.span.range()])
            {
                return tokens.push(token.with_span(span));
            }
            slot += 1;
        }
    }

    #[inline(always)]
    fn hash_word(&self, Prefix([low, high]): Prefix, long_text: Option<&str>) -> usize {
        match long_text {
            Some(text) => self.hasher.hash_one(text.as_bytes()) as usize,
            None => self.hasher.hash_one((low, high)) as usize,
        }
    }

    #[inline(always)]
    fn insert(
        &mut self,
        tokens: &mut Vec<Token>,
        slot: usize,
        prefix: Prefix,
        span: Span,
        kind: TokenKind,
    ) {
        self.slots[slot] = self.entries.len() as u32;
        let is_reserved = prefix.0[0] as u16 == u16::from_le_bytes(*b"__");
        let kind = if is_reserved { TokenKind::Reserved } else { kind };
        let token = Token::new(kind, span, Symbol::FIRST_USER_DEFINED + self.entries.len());
        self.entries.push((prefix, token));
        tokens.push(token);
        if self.entries.len() * SLOTS_PER_ENTRY > self.slots.len() {
            self.grow_slots();
        }
    }

    pub fn into_symbols(self) -> SymbolTable<'s> {
        // Collecting reuses the allocation of `entries`.
        let texts = self.entries.into_iter().map(|(_, token)| &self.source[token.span.range()]);
        SymbolTable::from_texts(texts.collect())
    }

    #[cold]
    fn grow_slots(&mut self) {
        self.slots = vec![EMPTY_SLOT; self.slots.len() * 2];
        let mask = self.slots.len() - 1;
        for (index, &(prefix, token)) in self.entries.iter().enumerate() {
            let mut slot = self.hash_word(prefix, as_long_text(&self.source[token.span.range()]));
            while self.slots[slot & mask] != EMPTY_SLOT {
                slot = slot.wrapping_add(1);
            }
            self.slots[slot & mask] = index as u32;
        }
    }
}

/// `text`, if its prefix does not identify it.
fn as_long_text(text: &str) -> Option<&str> {
    (text.len() >= Prefix::LEN).then_some(text)
}
