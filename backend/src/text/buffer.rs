//! A text buffer that is validated as UTF-8 once, when it is complete.

use super::fragment::{Fragment, Keyword, encode_small_integer};
use std::fmt::{self, Write};

#[derive(Default)]
pub(super) struct TextBuffer {
    pub bytes: Vec<u8>,
}

impl TextBuffer {
    pub fn with_capacity(capacity: usize) -> Self {
        Self { bytes: Vec::with_capacity(capacity) }
    }

    /// The index of the next byte.
    #[inline]
    pub fn position(&self) -> usize {
        self.bytes.len()
    }

    #[inline]
    pub fn push(&mut self, text: impl AsRef<[u8]>) {
        self.bytes.extend_from_slice(text.as_ref());
    }

    /// Appends `chunk[..length]`. A copy of a fixed size needs no call to `memcpy`.
    #[inline(always)]
    pub fn push_prefix<const SIZE: usize>(&mut self, chunk: &[u8; SIZE], length: usize) {
        let end = self.position() + length.min(SIZE);
        self.push(chunk);
        self.bytes.truncate(end);
    }

    #[inline(always)]
    pub fn push_keyword(&mut self, keyword: &Keyword) {
        match keyword {
            Keyword::Short(fragment @ Fragment(chunk)) => {
                self.push_prefix(chunk, fragment.get_length())
            }
            Keyword::Long(text) => self.push_long_text(text),
        }
    }

    #[inline(never)]
    fn push_long_text(&mut self, text: &[u8]) {
        self.push(text);
    }

    #[inline]
    pub fn push_integer(&mut self, value: u32) {
        match encode_small_integer(value) {
            Some((digits, digit_count)) => self.push_prefix(digits, digit_count),
            None => self.push_long_integer(value),
        }
    }

    #[inline(never)]
    fn push_long_integer(&mut self, value: u32) {
        self.push_integer(value / 1000);
        self.push_three_digits(value % 1000);
    }

    /// Appends a `value` below 1,000, with leading zeros.
    pub fn push_three_digits(&mut self, value: u32) {
        self.push([100, 10, 1].map(|divisor| b'0' + (value / divisor % 10) as u8));
    }

    /// The target of `write!`, which cannot fail.
    pub fn write_fmt(&mut self, arguments: fmt::Arguments) {
        _ = Write::write_fmt(self, arguments);
    }
}

impl Write for TextBuffer {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.push(text);
        Ok(())
    }
}
