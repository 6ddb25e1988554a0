//! A map that neither allocates nor hashes while it has few entries, as most do in most shaders.

use arrayvec::ArrayVec;
use foldhash::fast::RandomState;
use hashbrown::HashMap;
use std::hash::Hash;
use wgslc_ir::Lazy;

/// A map that costs nothing to create or drop until it has an entry.
pub type LazyMap<K, V> = SmallMap<K, V, 0>;

pub struct SmallMap<K, V, const INLINE_COUNT: usize = 8> {
    /// Searched linearly. No entry is added once `overflow` exists, so a key is in one of the two.
    inline: ArrayVec<(K, V), INLINE_COUNT>,
    overflow: Lazy<HashMap<K, V, RandomState>>,
}

impl<K, V, const INLINE_COUNT: usize> Default for SmallMap<K, V, INLINE_COUNT> {
    #[inline]
    fn default() -> Self {
        Self { inline: ArrayVec::new(), overflow: Lazy::default() }
    }
}

impl<K: Eq + Hash, V: Copy, const INLINE_COUNT: usize> SmallMap<K, V, INLINE_COUNT> {
    #[inline]
    pub fn get(&self, key: &K) -> Option<V> {
        match self.inline.iter().find(|entry| entry.0 == *key) {
            Some(entry) => Some(entry.1),
            None => self.overflow.get_if_created()?.get(key).copied(),
        }
    }

    pub fn insert(&mut self, key: K, value: V) {
        if let Some(entry) = self.inline.iter_mut().find(|entry| entry.0 == key) {
            entry.1 = value;
        } else if self.overflow.get_if_created().is_none() && !self.inline.is_full() {
            self.inline.push((key, value));
        } else {
            self.overflow.get_or_create().insert(key, value);
        }
    }

    pub fn get_or_insert_with(&mut self, key: K, create_value: impl FnOnce() -> V) -> V {
        self.get(&key).unwrap_or_else(|| {
            let value = create_value();
            self.insert(key, value);
            value
        })
    }

    pub fn remove(&mut self, key: &K) {
        self.inline.retain(|entry| entry.0 != *key);
        if let Some(overflow) = self.overflow.get_mut_if_created() {
            overflow.remove(key);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_are_replaced_and_removed_inline_and_in_the_overflow() {
        let (mut map, last) = (SmallMap::<_, _, 4>::default(), 8);
        (0..=last).for_each(|key| map.insert(key, key));
        map.remove(&0);
        map.remove(&(last - 1));
        map.insert(1, 100);
        map.insert(last, 200);
        let values = [0, 1, 2, last - 2, last - 1, last].map(|key| map.get(&key));
        assert_eq!(values, [None, Some(100), Some(2), Some(last - 2), None, Some(200)]);
    }
}
