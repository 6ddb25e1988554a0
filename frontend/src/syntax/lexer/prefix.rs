//! The leading bytes of a word, packed into integers for hashing and comparison.

/// The first [`Prefix::LEN`] bytes of a word, zero-padded. No word contains a null, so the prefix
/// identifies a shorter word.
#[derive(Clone, Copy, Eq)]
pub(super) struct Prefix(pub [u64; 2]);

impl PartialEq for Prefix {
    /// Compares the halves in integer registers, where the hash functions need them.
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        self.0[0] == other.0[0] && self.0[1] == other.0[1]
    }
}

/// For each word length, the mask of the prefix bits that the word occupies.
static MASKS: [Prefix; Prefix::LEN] = {
    let mut masks = [Prefix([0; 2]); Prefix::LEN];
    let mut len = 0;
    while len < Prefix::LEN {
        masks[len] = Prefix::new([u8::MAX; Prefix::LEN].split_at(len).0);
        len += 1;
    }
    masks
};

impl Prefix {
    pub const LEN: usize = 16;

    #[inline(always)]
    pub const fn new(word: &[u8]) -> Self {
        let mut padded = [0; Self::LEN];
        let bits = u128::from_le_bytes(match word.first_chunk() {
            Some(&bytes) => bytes,
            None => {
                padded.split_at_mut(word.len()).0.copy_from_slice(word);
                padded
            }
        });
        Self([bits as u64, (bits >> 64) as u64])
    }

    /// Keeps the first `len` bytes. `len` is less than [`Self::LEN`].
    #[inline(always)]
    pub fn truncate(self, len: usize) -> Self {
        Self([self.0[0] & MASKS[len].0[0], self.0[1] & MASKS[len].0[1]])
    }
}
