//! A map from ids, whose size does not depend on the bound that a module's header claims.

use foldhash::fast::RandomState;
use hashbrown::HashMap;
use spirv::Word;

/// Every id has a value, which is initially the default.
pub(super) struct IdMap<T> {
    dense: Vec<T>,
    /// The ids from `dense.len()`, which a compactly numbered module does not have.
    sparse: HashMap<Word, T, RandomState>,
    default: T,
}

impl<T: Copy + Default> IdMap<T> {
    pub fn new(dense_count: usize) -> Self {
        let default = T::default();
        Self { dense: vec![default; dense_count], sparse: HashMap::default(), default }
    }

    /// The values of the ids that a compactly numbered module has.
    #[inline]
    pub fn get_dense(&self) -> &[T] {
        &self.dense
    }

    #[cold]
    fn get_sparse(&self, id: Word) -> &T {
        self.sparse.get(&id).unwrap_or(&self.default)
    }

    #[cold]
    fn get_sparse_mut(&mut self, id: Word) -> &mut T {
        self.sparse.entry(id).or_default()
    }
}

impl<T: Copy + Default> std::ops::Index<Word> for IdMap<T> {
    type Output = T;

    #[inline]
    fn index(&self, id: Word) -> &T {
        self.dense.get(id as usize).unwrap_or_else(|| self.get_sparse(id))
    }
}

impl<T: Copy + Default> std::ops::IndexMut<Word> for IdMap<T> {
    #[inline]
    fn index_mut(&mut self, id: Word) -> &mut T {
        if (id as usize) < self.dense.len() {
            return &mut self.dense[id as usize];
        }
        self.get_sparse_mut(id)
    }
}
