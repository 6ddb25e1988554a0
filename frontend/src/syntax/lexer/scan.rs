//! Branch-free SIMD classification of bytes into bit masks.

use wide::{CmpEq, CmpGt, i8x16};

/// The number of bytes that one mask covers. Bit `n` corresponds to byte `n`.
pub(super) const WINDOW_BYTES: usize = u64::BITS as usize;
/// The width of a SIMD register in bytes.
const SIMD_BYTES: usize = 16;

/// The `N` bytes at `offset`. Near the end of `bytes`, they are copied to `buffer` and padded with
/// `padding`.
#[inline(always)]
pub(super) fn load_chunk<'a, const N: usize>(
    bytes: &'a [u8],
    offset: usize,
    buffer: &'a mut [u8; N],
    padding: u8,
) -> &'a [u8; N] {
    let rest = &bytes[offset..];
    rest.first_chunk().unwrap_or_else(|| pad_chunk(rest, buffer, padding))
}

#[cold]
fn pad_chunk<'a, const N: usize>(rest: &[u8], buffer: &'a mut [u8; N], padding: u8) -> &'a [u8; N] {
    buffer.fill(padding);
    buffer[..rest.len()].copy_from_slice(rest);
    buffer
}

/// A set of bytes, as inclusive ranges.
#[derive(Clone, Copy)]
pub(super) struct ByteSet<const N: usize>(pub [(u8, u8); N]);

/// ASCII letters and digits, and `_`.
pub(super) const IDENTIFIER_BYTES: ByteSet<4> =
    ByteSet([(b'a', b'z'), (b'A', b'Z'), (b'0', b'9'), (b'_', b'_')]);
/// ASCII blankspace.
pub(super) const BLANKSPACE_BYTES: ByteSet<2> = ByteSet([(b'\t', b'\r'), (b' ', b' ')]);

impl<const N: usize> ByteSet<N> {
    #[inline(always)]
    pub const fn contains(self, byte: u8) -> bool {
        let mut matched = false;
        let mut index = 0;
        while index < N {
            matched |= self.0[index].0 <= byte && byte <= self.0[index].1;
            index += 1;
        }
        matched
    }

    #[inline(always)]
    fn match_chunk(self, bytes: [u8; SIMD_BYTES]) -> u16 {
        let bytes = i8x16::new(bytes.map(u8::cast_signed));
        let splat = |byte: u8| i8x16::splat(byte.cast_signed());
        let mut matched = splat(0);
        for (low, high) in self.0 {
            matched |= if low == high {
                bytes.cmp_eq(splat(low))
            } else {
                // The offset moves the range to the top of `i8`, where one comparison tests it.
                let offset = 0x7F_u8.wrapping_sub(high);
                (bytes + splat(offset)).cmp_gt(splat(low.wrapping_add(offset).wrapping_sub(1)))
            };
        }
        matched.move_mask() as u16
    }

    /// The mask of the first [`WINDOW_BYTES`] of `bytes` that are in the set.
    #[inline(always)]
    pub fn match_window(self, bytes: &[u8]) -> u64 {
        let mut mask = 0;
        for (index, &chunk) in bytes[..WINDOW_BYTES].as_chunks().0.iter().enumerate() {
            mask |= u64::from(self.match_chunk(chunk)) << (index * SIMD_BYTES);
        }
        mask
    }

    /// The offset of the first byte at or after `offset` that is in the set, or else `bytes.len()`.
    #[inline(always)]
    pub fn find(self, bytes: &[u8], offset: usize) -> usize {
        scan_until(bytes, offset, self.0[0].0, |chunk| self.match_chunk(chunk))
    }

    /// The offset of the first byte at or after `offset` that is not in the set. The set must
    /// exclude 0.
    #[inline(always)]
    pub fn skip(self, bytes: &[u8], offset: usize) -> usize {
        scan_until(bytes, offset, 0, |chunk| !self.match_chunk(chunk))
    }
}

/// The offset of the first byte that `match_stop` matches. It must match `padding`.
#[inline(always)]
fn scan_until(
    bytes: &[u8],
    mut offset: usize,
    padding: u8,
    match_stop: impl Fn([u8; SIMD_BYTES]) -> u16,
) -> usize {
    loop {
        match match_stop(*load_chunk(bytes, offset, &mut [0; SIMD_BYTES], padding)) {
            0 => offset += SIMD_BYTES,
            mask => return offset + mask.trailing_zeros() as usize,
        }
    }
}

/// The byte at `offset`, or 0 past the end.
#[inline(always)]
pub(super) fn get_byte(bytes: &[u8], offset: usize) -> u8 {
    bytes.get(offset).copied().unwrap_or(0)
}

/// Whether `character` is a line break (WGSL: Blankspace and Line Breaks).
pub fn is_line_break(character: char) -> bool {
    matches!(character, '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

/// The offset of the first ASCII line break or non-ASCII byte at or after `offset`.
#[inline]
pub fn find_line_break_or_non_ascii(bytes: &[u8], offset: usize) -> Option<usize> {
    let found = ByteSet([(b'\n', b'\r'), (0x80, u8::MAX)]).find(bytes, offset);
    (found < bytes.len()).then_some(found)
}

pub(super) fn is_blankspace(character: char) -> bool {
    is_line_break(character) || matches!(character, ' ' | '\t' | '\u{200E}' | '\u{200F}')
}
