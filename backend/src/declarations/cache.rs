//! Hash-consing of declarations that do not correspond to exactly one IR id.

use crate::emitter::Emitter;
use arrayvec::ArrayVec;
use foldhash::fast::RandomState;
use hashbrown::HashTable;
use spirv::{Op, Word};
use std::hash::{BuildHasher, Hash};
use wgslc_ir::Lazy;

/// This many declarations are found by linear search, so that most modules hash none.
const UNHASHED_COUNT: usize = 12;

/// The offset in the declarations section of each interned declaration.
#[derive(Default)]
pub(crate) struct DeclarationCache {
    unhashed: ArrayVec<u32, UNHASHED_COUNT>,
    /// The later offsets, each with its hash.
    hashed: Lazy<(HashTable<(u32, u64)>, RandomState)>,
}

impl DeclarationCache {
    /// Returns the offset that satisfies `is_match`. If there is none, adds `next_offset`.
    fn find_or_insert(
        &mut self,
        key: impl Hash,
        is_match: impl Fn(u32) -> bool,
        next_offset: u32,
    ) -> Option<u32> {
        if let Some(&offset) = self.unhashed.iter().find(|&&offset| is_match(offset)) {
            return Some(offset);
        }
        if self.hashed.get_if_created().is_none() && self.unhashed.try_push(next_offset).is_ok() {
            return None;
        }
        let (table, hasher) = self.hashed.get_or_create();
        let hash = hasher.hash_one(key);
        let found = table.find(hash, |entry| is_match(entry.0)).map(|entry| entry.0);
        if found.is_none() {
            table.insert_unique(hash, (next_offset, hash), |entry| entry.1);
        }
        found
    }

    /// Prepares for many declarations, which are all hashed from here on.
    pub fn reserve(&mut self, additional: usize) {
        self.hashed.get_or_create().0.reserve(additional, |entry| entry.1);
    }
}

impl Emitter<'_> {
    /// Returns the id of a declaration, and writes it if it is new. The result id is located
    /// between `leading_operands` and `trailing_operands`.
    pub fn intern_declaration(
        &mut self,
        op: Op,
        leading_operands: &[Word],
        trailing_operands: &[Word],
    ) -> Word {
        let first_word = crate::section::encode_first_word(
            op,
            2 + leading_operands.len() + trailing_operands.len(),
        );
        let id_offset = 1 + leading_operands.len();
        let section_words = &self.declarations.words;
        let is_match = |start: u32| {
            let words = &section_words[start as usize..];
            words[0] == first_word
                && words[1..].iter().zip(leading_operands).all(|(left, right)| left == right)
                && words[id_offset + 1..]
                    .iter()
                    .zip(trailing_operands)
                    .all(|(left, right)| left == right)
        };
        let key = (first_word, leading_operands, trailing_operands);
        if let Some(start) =
            self.declaration_cache.find_or_insert(key, is_match, section_words.len() as u32)
        {
            return section_words[start as usize + id_offset];
        }
        let id = self.allocate_id();
        for words in [&[first_word], leading_operands, &[id], trailing_operands] {
            words.iter().for_each(|&word| self.declarations.push(word));
        }
        id
    }
}
