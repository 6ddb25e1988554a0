//! Formatting of literals that round-trip through `spirv-as`.

use super::buffer::TextBuffer;
use super::module::{Instruction, ParseError};
use spirv::{Op, Word};
use wgslc_ir::{Scalar, ScalarKind, ScalarValue};

/// A literal string, which is not yet validated as UTF-8.
#[derive(Clone, Copy)]
pub(super) struct PackedString<'a> {
    /// Includes the terminator and the padding.
    words: &'a [Word],
    byte_count: usize,
}

/// The high bit of each byte of `word` that is less than `limit`, exact up to the first such byte.
#[inline]
fn find_bytes_below(word: Word, limit: u8) -> Word {
    word.wrapping_sub(Word::from_le_bytes([limit; 4])) & !word & 0x8080_8080
}

/// Whether the first `byte_count` bytes of `word` are printable ASCII that needs no escape.
#[inline]
pub(super) fn is_plain_word(word: Word, byte_count: usize) -> bool {
    let find_byte = |byte| find_bytes_below(word ^ Word::from_le_bytes([byte; 4]), 1);
    let beyond_tilde = (word | word.wrapping_add(0x0101_0101)) & 0x8080_8080;
    let special = find_bytes_below(word, b' ') | find_byte(b'"') | find_byte(b'\\') | beyond_tilde;
    u64::from(special) & ((1 << (8 * byte_count)) - 1) == 0
}

impl<'a> PackedString<'a> {
    /// Returns the string at the start of `words`, and the words that follow it.
    #[inline]
    pub fn split(words: &'a [Word]) -> Option<(Self, &'a [Word])> {
        let last_index = words.iter().position(|&word| find_bytes_below(word, 1) != 0)?;
        let last_byte_count = find_bytes_below(words[last_index], 1).trailing_zeros() / 8;
        let (words, remaining) = words.split_at(last_index + 1);
        Some((Self { words, byte_count: last_index * 4 + last_byte_count as usize }, remaining))
    }

    #[inline]
    pub fn parse(words: &'a [Word]) -> Option<Self> {
        Some(Self::split(words)?.0)
    }

    /// The words before the one with the terminator, that word, and its bytes before the terminator.
    #[inline]
    pub fn split_last_word(self) -> Option<(&'a [Word], Word, usize)> {
        let (&last_word, whole_words) = self.words.split_last()?;
        Some((whole_words, last_word, self.byte_count % 4))
    }

    pub fn equals(self, text: &str) -> bool {
        let bytes = self.words.iter().flat_map(|word| word.to_le_bytes());
        self.byte_count == text.len() && bytes.zip(text.bytes()).all(|(left, right)| left == right)
    }

    #[inline]
    pub fn write_bytes(self, text: &mut TextBuffer) {
        let end = text.position() + self.byte_count;
        for word in self.words {
            text.push(word.to_le_bytes());
        }
        text.bytes.truncate(end);
    }

    /// Writes the bytes if they are printable ASCII that needs no escape. Otherwise, returns them.
    #[inline]
    fn try_write_plain(self, text: &mut TextBuffer) -> Result<(), Vec<u8>> {
        let start = text.position();
        self.write_bytes(text);
        let is_plain =
            self.split_last_word().is_some_and(|(whole_words, last_word, byte_count)| {
                whole_words.iter().all(|&word| is_plain_word(word, 4))
                    && is_plain_word(last_word, byte_count)
            });
        if is_plain { Ok(()) } else { Err(text.bytes.split_off(start)) }
    }

    /// Writes the string with Rust's escapes and no quotes.
    pub fn write_escaped(self, text: &mut TextBuffer) {
        if let Err(bytes) = self.try_write_plain(text) {
            text.push(format!("{:?}", String::from_utf8_lossy(&bytes)).trim_matches('"'));
        }
    }

    /// Writes the string in quotes. The assembler has no escapes for control characters, which
    /// terminals interpret and editors alter, so a string that contains any is written as raw words.
    pub fn write_quoted(self, text: &mut TextBuffer) -> Result<(), ParseError> {
        text.push("\"");
        if let Err(bytes) = self.try_write_plain(text) {
            let string = str::from_utf8(&bytes).map_err(|_| "a string is not UTF-8")?;
            if string.contains(|character: char| {
                character.is_control() && !matches!(character, '\n' | '\t')
            }) {
                text.bytes.pop();
                write_raw_words(text, self.words);
                return Ok(());
            }
            text.push(string.replace('\\', "\\\\").replace('"', "\\\""));
        }
        text.push("\"");
        Ok(())
    }
}

/// Writes each of `words` as a `!` word, which the assembler copies regardless of type.
fn write_raw_words(text: &mut TextBuffer, words: &[Word]) {
    for (index, word) in words.iter().enumerate() {
        write!(text, "{}!{word:#x}", if index == 0 { "" } else { " " });
    }
}

/// The bits of a numeric literal of one or two words.
fn get_bits(words: &[Word]) -> Option<u64> {
    match *words {
        [low] => Some(low.into()),
        [low, high] => Some(u64::from(high) << Word::BITS | u64::from(low)),
        _ => None,
    }
}

/// The scalar that a type instruction declares.
pub(super) fn parse_scalar_type(ty: &Instruction) -> Option<Scalar> {
    let (kind, bit_width) = match (ty.signature.op, ty.operands) {
        (Op::TypeInt, &[width, 0]) => (ScalarKind::Unsigned, width),
        (Op::TypeInt, &[width, 1]) => (ScalarKind::Signed, width),
        (Op::TypeFloat, &[width]) => (ScalarKind::Float, width),
        _ => return None,
    };
    Scalar::from_kind(kind, bit_width)
}

/// Writes a case of an `OpSwitch`. The selector may be signed or unsigned, and raw words are valid
/// for both.
pub(super) fn write_selector(text: &mut TextBuffer, words: &[Word]) {
    match (get_bits(words), words.last()) {
        (Some(bits), Some(high)) if high.cast_signed() >= 0 => write!(text, "{bits}"),
        _ => write_raw_words(text, words),
    }
}

/// Writes a literal of type `ty`. Infinities, NaNs and subnormals do not round-trip in decimal, so
/// they are written as raw words.
pub(super) fn write_number(text: &mut TextBuffer, ty: &Instruction, words: &[Word]) {
    match (ty.signature.op, ty.operands, words) {
        (Op::TypeInt, [32, 0 | 1], &[value]) if value.cast_signed() >= 0 => {
            return text.push_integer(value);
        }
        (Op::TypeFloat, [32], &[bits]) if try_write_short_float(text, f32::from_bits(bits)) => {
            return;
        }
        _ => {}
    }
    let Some((scalar, bits)) = parse_scalar_type(ty).zip(get_bits(words)) else {
        return write_raw_words(text, words);
    };
    let value = ScalarValue::from_bits(scalar, bits);
    match (value, value.as_i128()) {
        (_, Some(integer)) => match u32::try_from(integer) {
            Ok(integer) => text.push_integer(integer),
            Err(_) => write!(text, "{integer}"),
        },
        (ScalarValue::F64(float), _) if float.is_normal() || float == 0.0 => {
            write!(text, "{float:?}")
        }
        (ScalarValue::F32(float), _) if float.is_normal() || float == 0.0 => {
            write!(text, "{float:?}")
        }
        (ScalarValue::F16(float), _) if float.is_normal() || bits == 0 => {
            write!(text, "{:?}", float.to_f32())
        }
        _ => write_raw_words(text, words),
    }
}

/// Writes `float` as `Debug` does, in a twentieth of the time, if it has at most three decimals and
/// six digits. No two such numbers round to the same `f32`, so these are the shortest digits.
fn try_write_short_float(text: &mut TextBuffer, float: f32) -> bool {
    let thousandths = (float.abs() * 1000.0 + 0.5) as u32;
    if thousandths >= 1_000_000 || thousandths as f32 / 1000.0 != float.abs() {
        return false;
    }
    text.push_prefix(b"-", float.is_sign_negative().into());
    text.push_integer(thousandths / 1000);
    text.push(".");
    text.push_three_digits(thousandths % 1000);
    let zero_count =
        usize::from(thousandths.is_multiple_of(10)) + usize::from(thousandths.is_multiple_of(100));
    text.bytes.truncate(text.position() - zero_count);
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_words_have_only_printable_bytes_without_escapes() {
        for (byte, index) in (0..=u8::MAX).flat_map(|byte| (0..4).map(move |index| (byte, index))) {
            let mut bytes = *b"~ #]";
            bytes[index] = byte;
            let expected = matches!(byte, b' '..=b'~') && !matches!(byte, b'"' | b'\\');
            assert_eq!(is_plain_word(Word::from_le_bytes(bytes), 4), expected, "{bytes:?}");
            assert!(is_plain_word(Word::from_le_bytes(bytes), index), "{bytes:?}");
        }
    }

    #[test]
    fn short_floats_are_written_as_by_debug() {
        for thousandths in (-999_999..1_000_000).step_by(7).chain([0]) {
            let (float, mut text) = (thousandths as f32 / 1000.0, TextBuffer::default());
            assert!(try_write_short_float(&mut text, float), "{float}");
            assert_eq!(text.bytes, format!("{float:?}").as_bytes());
            assert!(!try_write_short_float(&mut text, float.next_up()), "{float}");
        }
    }
}
