//! Typed 32-bit ids, the vectors that they index, and pooled lists.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use crate::hint;

/// An index into an [`IndexVec`]. Declare one with [`define_id!`](crate::define_id).
pub trait Id: Copy {
    fn from_index(index: usize) -> Self;
    fn index(self) -> usize;
}

/// Declares a newtype over `u32` that implements [`Id`].
#[macro_export]
macro_rules! define_id {
    ($(#[$attribute:meta])* $visibility:vis $name:ident) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $visibility struct $name(u32);

        impl $crate::Id for $name {
            #[inline]
            fn from_index(index: usize) -> Self {
                Self(index as u32)
            }

            #[inline]
            fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}

/// A vector indexed by `I`: either the arena that allocates the ids, or a side table.
#[derive(Clone, Debug)]
pub struct IndexVec<I, T> {
    items: Vec<T>,
    key: PhantomData<fn(I)>,
}

impl<I: Id, T> IndexVec<I, T> {
    pub fn with_capacity(capacity: usize) -> Self {
        Vec::with_capacity(capacity).into()
    }

    /// Clones, with capacity for `additional` items.
    pub(crate) fn clone_with_extra_capacity(&self, additional: usize) -> Self
    where
        T: Copy,
    {
        clone_with_extra_capacity(&self.items, additional).into()
    }

    /// Creates a vector of `len` copies of `value`.
    pub fn from_elem(len: usize, value: T) -> Self
    where
        T: Clone,
    {
        vec![value; len].into()
    }

    #[inline(always)]
    pub fn push(&mut self, item: T) -> I {
        let id = self.next_id();
        hint::push(&mut self.items, item);
        id
    }

    /// The id that the next `push` returns.
    #[inline]
    pub fn next_id(&self) -> I {
        I::from_index(self.items.len())
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.items.len()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    #[inline]
    pub fn get(&self, id: I) -> Option<&T> {
        self.items.get(id.index())
    }

    /// The item at `id`, after growing the vector with default values to contain it.
    #[inline]
    pub fn get_or_grow(&mut self, id: I) -> &mut T
    where
        T: Default,
    {
        if id.index() >= self.items.len() {
            self.items.resize_with(id.index() + 1, T::default);
        }
        &mut self.items[id.index()]
    }

    /// Removes the item at `id` and all later items.
    pub fn truncate(&mut self, id: I) {
        self.items.truncate(id.index());
    }

    /// Replaces each item. The allocation is reused if `U` has the layout of `T`.
    pub fn map<U>(self, convert: impl FnMut(T) -> U) -> IndexVec<I, U> {
        Vec::from_iter(self.items.into_iter().map(convert)).into()
    }

    pub fn clear(&mut self) {
        self.items.clear();
    }

    pub fn shrink_to_fit(&mut self) {
        self.items.shrink_to_fit();
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = I> + ExactSizeIterator + use<I, T> {
        (0..self.items.len()).map(I::from_index)
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (I, &T)> + ExactSizeIterator {
        self.items.iter().enumerate().map(|(index, item)| (I::from_index(index), item))
    }

    #[inline]
    pub fn as_slice(&self) -> &[T] {
        &self.items
    }

    #[inline]
    pub fn as_mut_slice(&mut self) -> &mut [T] {
        &mut self.items
    }
}

#[inline]
pub(crate) fn clone_with_extra_capacity<T: Copy>(items: &[T], additional: usize) -> Vec<T> {
    let mut copy = Vec::with_capacity(items.len() + additional);
    copy.extend_from_slice(items);
    copy
}

impl<I, T> IndexVec<I, T> {
    pub const EMPTY: Self = Self { items: Vec::new(), key: PhantomData };
}

impl<I, T> Default for IndexVec<I, T> {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl<I, T> From<Vec<T>> for IndexVec<I, T> {
    fn from(items: Vec<T>) -> Self {
        Self { items, key: PhantomData }
    }
}

impl<I: Id, T> Index<I> for IndexVec<I, T> {
    type Output = T;

    #[inline]
    fn index(&self, id: I) -> &T {
        &self.items[id.index()]
    }
}

impl<I: Id, T> IndexMut<I> for IndexVec<I, T> {
    #[inline]
    fn index_mut(&mut self, id: I) -> &mut T {
        &mut self.items[id.index()]
    }
}

/// A range of items in a [`Pool`].
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct List<T> {
    start: u32,
    len: u32,
    item: PhantomData<fn() -> T>,
}

impl<T> List<T> {
    pub const EMPTY: Self = Self { start: 0, len: 0, item: PhantomData };

    #[inline]
    pub fn len(self) -> usize {
        self.len as usize
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.len == 0
    }

    #[inline]
    pub(crate) fn to_bits(self) -> u64 {
        u64::from(self.len) << 32 | u64::from(self.start)
    }

    #[inline]
    pub(crate) fn from_bits(bits: u64) -> Self {
        Self { start: bits as u32, len: (bits >> 32) as u32, item: PhantomData }
    }

    #[inline]
    fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }
}

impl<T> Clone for List<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for List<T> {}

impl<T> Default for List<T> {
    fn default() -> Self {
        Self::EMPTY
    }
}

/// An arena that stores many short lists in one allocation.
#[derive(Clone, Debug)]
pub struct Pool<T> {
    items: Vec<T>,
}

impl<T> Pool<T> {
    pub const EMPTY: Self = Self { items: Vec::new() };

    pub fn with_capacity(capacity: usize) -> Self {
        Self { items: Vec::with_capacity(capacity) }
    }

    /// Clones, with capacity for `additional` items.
    pub(crate) fn clone_with_extra_capacity(&self, additional: usize) -> Self
    where
        T: Copy,
    {
        Self { items: clone_with_extra_capacity(&self.items, additional) }
    }

    #[inline]
    pub fn add_list(&mut self, items: impl IntoIterator<Item = T>) -> List<T> {
        let start = self.items.len();
        self.items.extend(items);
        self.list_since(start)
    }

    /// Moves the items of `stack` from index `first` on into a new list.
    #[inline]
    pub fn add_list_from_stack(&mut self, stack: &mut Vec<T>, first: usize) -> List<T>
    where
        T: Copy,
    {
        let start = self.item_count();
        self.items.extend_from_slice(&stack[first..]);
        stack.truncate(first);
        self.list_since(start)
    }

    /// Appends `item` to a list under construction, which [`Pool::list_since`] completes.
    #[inline]
    pub fn push(&mut self, item: T) {
        hint::push(&mut self.items, item);
    }

    /// The list of the items added since [`Pool::item_count`] was `start`.
    #[inline]
    pub fn list_since(&self, start: usize) -> List<T> {
        List { start: start as u32, len: (self.items.len() - start) as u32, item: PhantomData }
    }

    /// Removes the items added since [`Pool::item_count`] was `start`.
    pub fn truncate(&mut self, start: usize) {
        self.items.truncate(start);
    }

    pub fn shrink_to_fit(&mut self) {
        self.items.shrink_to_fit();
    }

    /// The number of items in all lists.
    pub fn item_count(&self) -> usize {
        self.items.len()
    }
}

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl<T> Index<List<T>> for Pool<T> {
    type Output = [T];

    #[inline]
    fn index(&self, list: List<T>) -> &[T] {
        &self.items[list.range()]
    }
}

impl<T> IndexMut<List<T>> for Pool<T> {
    #[inline]
    fn index_mut(&mut self, list: List<T>) -> &mut [T] {
        &mut self.items[list.range()]
    }
}
