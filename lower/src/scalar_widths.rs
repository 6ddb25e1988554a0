//! The relation of each scalar type to the 32-bit word.

use wgslc_ir::{Scalar, count_variants};

const _: () = assert!(
    count_variants!(Scalar, |scalar| !matches!(scalar.bit_width(), 16 | 32 | 64)) == 0,
    "add the new bit width to `WordEncoding`"
);

/// How a scalar maps onto 32-bit words, for memory and instructions that have no other width.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WordEncoding {
    /// Two values share a word.
    HalfWord,
    Word,
    /// The low word comes first.
    DoubleWord,
}

#[inline]
pub const fn get_word_encoding(scalar: Scalar) -> WordEncoding {
    match scalar.bit_width() {
        16 => WordEncoding::HalfWord,
        32 => WordEncoding::Word,
        _ => WordEncoding::DoubleWord,
    }
}

/// The 32-bit type of the same kind as `scalar`.
pub const fn get_word_scalar(scalar: Scalar) -> Scalar {
    Scalar::from_kind(scalar.kind(), 32).expect("each kind has a 32-bit type")
}
