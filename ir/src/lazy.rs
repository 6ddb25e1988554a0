//! State that most shaders never need.

use std::collections::BTreeMap;
use std::ops::{Deref, DerefMut};

use crate::hint::{cold_path, unlikely};
use crate::{Id, IndexVec, InstructionArena, Pool};

/// A value that the first mutable access creates. Until then it is one word, which takes no call to
/// create or to drop. A compile runs such code once, so each call misses the instruction cache.
#[derive(Clone, Debug)]
pub struct Lazy<T>(Option<Box<T>>);

pub type LazyBTreeMap<K, V> = Lazy<BTreeMap<K, V>>;
pub type LazyVec<T> = Lazy<Vec<T>>;

impl<T> Lazy<T> {
    #[inline]
    pub fn get_if_created(&self) -> Option<&T> {
        let value = self.0.as_deref()?;
        cold_path();
        Some(value)
    }

    #[inline]
    pub fn into_inner(mut self) -> Option<Box<T>> {
        self.0.take()
    }

    /// Unlike a mutable dereference, this does not create the value.
    #[inline]
    pub fn get_mut_if_created(&mut self) -> Option<&mut T> {
        self.0.as_deref_mut()
    }

    pub fn get_or_create(&mut self) -> &mut T
    where
        T: Default,
    {
        self.0.get_or_insert_default()
    }
}

impl<T> Default for Lazy<T> {
    #[inline]
    fn default() -> Self {
        Self(None)
    }
}

impl<T> From<T> for Lazy<T> {
    fn from(value: T) -> Self {
        Self(Some(Box::new(value)))
    }
}

impl<T> Drop for Lazy<T> {
    #[inline]
    fn drop(&mut self) {
        #[cold]
        #[inline(never)]
        fn drop_value<T>(value: Box<T>) {
            drop(value);
        }
        if let Some(value) = self.0.take() {
            drop_value(value);
        }
    }
}

impl<I: Id, T: Clone> Lazy<IndexVec<I, T>> {
    /// Like [`IndexVec::from_elem`], for a `len` that is usually 0.
    #[inline]
    pub fn from_elem(len: usize, value: T) -> Self {
        if unlikely(len > 0) { IndexVec::from_elem(len, value).into() } else { Self::default() }
    }
}

/// Makes a lazy collection read as an empty one until a mutable access creates it.
macro_rules! impl_deref {
    ($(<$($parameter:ident),+> $collection:ty = $empty:expr;)*) => {$(
        impl<$($parameter),+> Deref for Lazy<$collection> {
            type Target = $collection;

            #[inline]
            fn deref(&self) -> &Self::Target {
                self.get_if_created().unwrap_or(const { &$empty })
            }
        }

        impl<$($parameter),+> DerefMut for Lazy<$collection> {
            fn deref_mut(&mut self) -> &mut Self::Target {
                self.0.get_or_insert_with(|| Box::new($empty))
            }
        }
    )*};
}

impl_deref! {
    <K, V> BTreeMap<K, V> = BTreeMap::new();
    <T> Vec<T> = Vec::new();
    <I, T> IndexVec<I, T> = IndexVec::EMPTY;
    <T> Pool<T> = Pool::EMPTY;
    <I> InstructionArena<I> = InstructionArena::EMPTY;
}
