//! A word buffer that holds binary-encoded SPIR-V instructions.
//!
//! SPIR-V: Physical Layout of a SPIR-V Module and Instruction

use spirv::{Op, Word};
use wgslc_ir::ScalarValue;
use wgslc_ir::hint::{self, cold_path};

#[derive(Default)]
pub(crate) struct Section {
    pub words: Vec<Word>,
}

/// The first word of an instruction: `word_count` in the high half and `op` in the low half.
#[inline]
pub(crate) fn encode_first_word(op: Op, word_count: usize) -> Word {
    (word_count as Word) << 16 | op as Word
}

/// The longest prefix of `text` that has at most `max_bytes` bytes and ends at a character
/// boundary.
#[inline]
pub(crate) fn truncate_to_bytes(text: &str, max_bytes: usize) -> &str {
    if text.len() <= max_bytes {
        return text;
    }
    cold_path();
    (0..=max_bytes).rev().find_map(|end| text.get(..end)).unwrap_or_default()
}

/// The words of a numeric literal, low-order word first.
// SPIR-V: a literal narrower than a word is sign-extended if its type is a signed integer, and
// zero-extended otherwise.
#[inline]
pub(crate) fn encode_literal(value: ScalarValue) -> impl Iterator<Item = Word> {
    let scalar = value.scalar();
    let bits = value.as_i128().map_or(value.to_bits(), |integer| integer as u64);
    let word_count = scalar.bit_width().div_ceil(Word::BITS) as usize;
    [bits as Word, (bits >> Word::BITS) as Word].into_iter().take(word_count)
}

impl Section {
    pub fn with_capacity(words: usize) -> Self {
        Self { words: Vec::with_capacity(words) }
    }

    /// The index of the next word.
    #[inline]
    pub fn position(&self) -> usize {
        self.words.len()
    }

    /// Writes a complete instruction.
    #[inline]
    pub fn write<const N: usize>(&mut self, op: Op, operands: [Word; N]) {
        self.write_parts(op, operands, [], 0);
    }

    /// Writes the start of an instruction, to which the caller appends `remaining_count` words.
    #[inline(always)]
    pub fn write_parts<const N: usize, const M: usize>(
        &mut self,
        op: Op,
        first: [Word; N],
        second: [Word; M],
        remaining_count: usize,
    ) {
        // Appending one array needs only one capacity check.
        let mut words = [encode_first_word(op, 1 + N + M + remaining_count); 10];
        words[1..][..N].copy_from_slice(&first);
        words[1 + N..][..M].copy_from_slice(&second);
        self.words.extend_from_slice(&words[..1 + N + M]);
    }

    /// Writes a complete instruction whose last operand is `text`.
    #[inline]
    pub fn write_with_string<const N: usize>(&mut self, op: Op, operands: [Word; N], text: &str) {
        self.write_parts(op, operands, [], text.len() / 4 + 1);
        self.push_string(text);
    }

    /// Begins a variable-length instruction. Pass the returned offset to [`Self::end_instruction`].
    #[inline]
    pub fn begin_instruction<const N: usize>(&mut self, op: Op, operands: [Word; N]) -> usize {
        let start = self.position();
        self.write(op, operands);
        start
    }

    #[inline]
    pub fn push(&mut self, word: Word) {
        hint::push(&mut self.words, word);
    }

    /// Backpatches the word count of the instruction at `start`, and returns it.
    #[inline]
    pub fn end_instruction(&mut self, start: usize) -> usize {
        let word_count = self.position() - start;
        self.set_word_count(start, word_count);
        word_count
    }

    #[inline]
    pub fn set_word_count(&mut self, start: usize, word_count: usize) {
        let first = &mut self.words[start];
        *first = (word_count as Word) << 16 | *first & 0xffff;
    }

    /// Appends a literal string, with its terminator and padding.
    #[inline]
    pub fn push_string(&mut self, text: &str) {
        let (chunks, remaining) = text.as_bytes().as_chunks();
        self.words.extend(chunks.iter().map(|&bytes| Word::from_le_bytes(bytes)));
        self.push(match text.as_bytes().last_chunk() {
            // A shift avoids a loop whose length is unpredictable.
            Some(&last) => {
                (u64::from(Word::from_le_bytes(last)) << (8 * remaining.len()) >> 32) as Word
            }
            None => remaining.iter().rfold(0, |word, &byte| word << 8 | Word::from(byte)),
        });
    }

    /// Inserts `words` at index `position`.
    pub fn insert(&mut self, position: usize, words: &[Word]) {
        if !words.is_empty() {
            let end = self.position();
            self.words.extend_from_slice(words);
            self.words.copy_within(position..end, position + words.len());
            self.words[position..][..words.len()].copy_from_slice(words);
        }
    }
}
