//! Sets of the invocations of a workgroup.

/// Larger workgroups are not analyzed. Few devices allow them.
pub const MAX_INVOCATIONS: usize = 1024;

/// A set of local invocation indices.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct InvocationSet([u64; MAX_INVOCATIONS / 64]);

impl InvocationSet {
    /// The invocations whose entry in `values` is not `excluded`.
    pub fn from_values(values: &[u32], excluded: u32) -> Self {
        let mut set = Self::default();
        for (word, chunk) in set.0.iter_mut().zip(values.chunks(64)) {
            *word =
                chunk.iter().rev().fold(0, |word, &value| word << 1 | u64::from(value != excluded));
        }
        set
    }

    /// The invocations below `count`.
    pub fn from_count(count: usize) -> Self {
        Self(std::array::from_fn(|word| {
            let bit_count = count.saturating_sub(word * 64).min(64) as u32;
            u64::MAX.checked_shr(64 - bit_count).unwrap_or(0)
        }))
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    /// Calls `visit` with each member, in ascending order.
    #[inline]
    pub fn visit_members(&self, mut visit: impl FnMut(usize)) {
        for (index, mut word) in self.0.into_iter().enumerate() {
            while word != 0 {
                visit(64 * index + word.trailing_zeros() as usize);
                word &= word - 1;
            }
        }
    }

    pub fn union(&self, other: &Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }

    pub fn intersection(&self, other: &Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }

    pub fn difference(&self, other: &Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & !other.0[word]))
    }
}
