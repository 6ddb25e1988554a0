//! The constant pool. Constants are hash-consed, so equal values have equal ids.

use crate::eval::EvalError;
use crate::index_vec::clone_with_extra_capacity;
use crate::{Id, IndexVec, Lazy, List, Pool, Scalar, ScalarValue, TypeId, Types, define_id};
use foldhash::fast::RandomState;
use hashbrown::HashMap;
use smallvec::{SmallVec, smallvec};
use std::hash::BuildHasher;

define_id!(
    /// A constant. Two have the same type and bits if and only if their ids are equal.
    pub ConstId
);

/// The `u32` values below this have fixed ids, because access chains use them frequently.
const PREINTERNED_U32_COUNT: u32 = 16;

impl ConstId {
    pub const FALSE: Self = Self(PREINTERNED_U32_COUNT);
    pub const TRUE: Self = Self(PREINTERNED_U32_COUNT + 1);

    /// The value of a `u32` constant that is small enough to be its own id.
    #[inline]
    pub fn as_small_u32(self) -> Option<u32> {
        (self.0 < PREINTERNED_U32_COUNT).then_some(self.0)
    }
}

/// The value of a constant.
#[derive(Clone, Copy, Debug)]
pub enum Constant<'a> {
    Scalar(ScalarValue),
    /// The zero value of a composite type, stored in constant space.
    Zero,
    /// One constant for each component, column, element or member.
    Composite(&'a [ConstId]),
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    ty: TypeId,
    /// The next constant in the same bucket, or [`END_OF_CHAIN`].
    next: ConstId,
    /// The bits of a scalar, or the packed [`List`] of a composite's elements. It is 0 for a zero
    /// value of any type.
    bits: u64,
}

/// A constant with a fixed id is in no bucket.
const END_OF_CHAIN: ConstId = ConstId(0);

static PREINTERNED: [Entry; ConstId::TRUE.0 as usize + 1] = {
    let mut entries = [Entry { ty: TypeId::BOOL, next: END_OF_CHAIN, bits: 0 }; _];
    entries[ConstId::TRUE.0 as usize].bits = 1;
    let mut value = 0;
    while value < PREINTERNED_U32_COUNT as usize {
        entries[value] = Entry { ty: TypeId::U32, next: END_OF_CHAIN, bits: value as u64 };
        value += 1;
    }
    entries
};

type MaterializationCache = HashMap<(ConstId, TypeId), Result<ConstId, EvalError>, RandomState>;

const INLINE_BUCKET_COUNT: usize = 32;
const MIN_ELEMENT_CAPACITY: usize = 64;

/// The constants of a module. A composite has a higher id than its elements.
#[derive(Clone, Debug)]
pub struct Constants {
    entries: IndexVec<ConstId, Entry>,
    elements: Pool<ConstId>,
    /// A hash table that is chained through `entries`, so that a small one needs no allocation.
    /// The length is a power of two.
    buckets: SmallVec<[ConstId; INLINE_BUCKET_COUNT]>,
    hasher: RandomState,
    /// Memoizes the conversion of arrays and structures, whose sharing can be exponential.
    pub(crate) materialization_cache: Lazy<MaterializationCache>,
}

impl Default for Constants {
    fn default() -> Self {
        Self::with_capacity(16)
    }
}

impl Constants {
    #[inline]
    pub fn with_capacity(capacity: usize) -> Self {
        Self {
            entries: clone_with_extra_capacity(&PREINTERNED, capacity).into(),
            elements: Pool::default(),
            buckets: SmallVec::from_buf([END_OF_CHAIN; INLINE_BUCKET_COUNT]),
            materialization_cache: Lazy::default(),
            hasher: RandomState::default(),
        }
    }

    /// Clones, with capacity for `additional` constants.
    #[inline]
    pub fn clone_with_extra_capacity(&self, additional: usize) -> Self {
        let extra_element_count = if self.elements.item_count() == 0 { 0 } else { 2 * additional };
        Self {
            entries: self.entries.clone_with_extra_capacity(additional),
            elements: self.elements.clone_with_extra_capacity(extra_element_count),
            buckets: SmallVec::from_slice(&self.buckets),
            hasher: self.hasher.clone(),
            materialization_cache: Lazy::default(),
        }
    }

    /// The length of a side table indexed by [`ConstId`].
    pub fn constant_count(&self) -> usize {
        self.entries.len()
    }

    #[inline]
    pub fn get(&self, id: ConstId) -> Constant<'_> {
        match (self.scalar_value(id), self.entries[id].bits) {
            (Some(value), _) => Constant::Scalar(value),
            (None, 0) => Constant::Zero,
            (None, bits) => Constant::Composite(&self.elements[List::from_bits(bits)]),
        }
    }

    #[inline]
    pub fn type_of(&self, id: ConstId) -> TypeId {
        self.entries[id].ty
    }

    /// The value of a scalar constant.
    #[inline]
    pub fn scalar_value(&self, id: ConstId) -> Option<ScalarValue> {
        let Entry { ty, bits, .. } = self.entries[id];
        if ty.is_scalar() { Some(ScalarValue::from_bits(ty.scalar()?, bits)) } else { None }
    }

    /// The [`ScalarValue::to_bits`] of a scalar constant, without decoding it.
    #[inline]
    pub fn scalar_bits(&self, id: ConstId) -> Option<u64> {
        let Entry { ty, bits, .. } = self.entries[id];
        ty.is_scalar().then_some(bits)
    }

    /// The components of a scalar or vector constant. Empty for any other type.
    #[inline]
    pub fn components(&self, id: ConstId) -> impl Iterator<Item = ScalarValue> + '_ {
        let Entry { ty, bits, .. } = self.entries[id];
        let (count, scalar) = ty.component_count().zip(ty.scalar()).unwrap_or((0, Scalar::Bool));
        let elements = if count > 1 { &self.elements[List::from_bits(bits)] } else { &[] };
        (0..count as usize).map(move |index| {
            // A scalar and a zero vector have no elements.
            let bits = elements.get(index).map_or(bits, |&element| self.entries[element].bits);
            ScalarValue::from_bits(scalar, bits)
        })
    }

    /// Whether each component of the scalar or vector `id` has the [`ScalarValue::to_bits`] `bits`.
    #[inline]
    pub fn is_splat_of(&self, id: ConstId, bits: u64) -> bool {
        match self.scalar_bits(id) {
            Some(scalar_bits) => scalar_bits == bits,
            None => self.components(id).all(|component| component.to_bits() == bits),
        }
    }

    /// Whether every bit is zero. Negative zero is not.
    #[inline]
    pub fn is_zero(&self, id: ConstId) -> bool {
        self.entries[id].bits == 0
    }

    #[inline]
    pub fn intern_scalar(&mut self, value: ScalarValue) -> ConstId {
        self.intern_bits(TypeId::from_scalar(value.scalar()), value.to_bits())
    }

    /// Interns the scalar of type `ty` whose [`ScalarValue::to_bits`] is `bits`, or for 0 the zero
    /// value of any type.
    #[inline]
    pub fn intern_bits(&mut self, ty: TypeId, bits: u64) -> ConstId {
        match ty {
            TypeId::U32 if bits < PREINTERNED_U32_COUNT.into() => ConstId(bits as u32),
            TypeId::BOOL => ConstId(PREINTERNED_U32_COUNT + bits as u32),
            _ => self.intern_hashed_bits(ty, bits),
        }
    }

    /// The id of the `u32` constant `value`, if it has been interned.
    #[inline]
    pub fn find_u32(&self, value: u32) -> Option<ConstId> {
        if value < PREINTERNED_U32_COUNT {
            return Some(ConstId(value));
        }
        let (ty, bits) = (TypeId::U32, value.into());
        self.find(self.hash_bits(ty, bits), ty, |stored| stored == bits)
    }

    /// The zero value of a constructible type.
    pub fn intern_zero(&mut self, ty: TypeId) -> ConstId {
        self.intern_bits(ty, 0)
    }

    /// Interns the composite of type `ty` with one constant for each element or member.
    pub fn intern_composite(&mut self, ty: TypeId, elements: &[ConstId]) -> ConstId {
        if elements.iter().all(|&element| self.is_zero(element)) {
            return self.intern_zero(ty);
        }
        let hash = self.hash_elements(ty, elements);
        let is_match = |bits| self.elements[List::from_bits(bits)].iter().eq(elements);
        self.find(hash, ty, is_match).unwrap_or_else(|| {
            if self.elements.item_count() == 0 {
                self.elements = Pool::with_capacity(MIN_ELEMENT_CAPACITY);
            }
            let list = self.elements.add_list(elements.iter().copied());
            self.insert(hash, ty, list.to_bits())
        })
    }

    /// Interns a vector of `component_count` copies of `component`, or returns `component` for 1.
    pub fn intern_splat(&mut self, component: ConstId, component_count: u32) -> ConstId {
        match self.type_of(component).scalar() {
            Some(scalar) if component_count > 1 => self.intern_composite(
                TypeId::vector(scalar, component_count),
                &[component; 4][..component_count as usize],
            ),
            _ => component,
        }
    }

    /// The element of a composite at `index`, which must be in bounds. A scalar is broadcast.
    #[inline]
    pub fn extract_element(&mut self, types: &Types, id: ConstId, index: u32) -> ConstId {
        match self.get(id) {
            Constant::Composite(elements) => elements[index as usize],
            Constant::Zero => self.intern_zero(types.element_type(self.type_of(id), index)),
            Constant::Scalar(_) => id,
        }
    }

    fn intern_hashed_bits(&mut self, ty: TypeId, bits: u64) -> ConstId {
        let hash = self.hash_bits(ty, bits);
        self.find(hash, ty, |stored| stored == bits).unwrap_or_else(|| self.insert(hash, ty, bits))
    }

    #[inline]
    fn hash_bits(&self, ty: TypeId, bits: u64) -> u64 {
        self.hasher.hash_one((bits, ty))
    }

    #[inline]
    fn hash_elements(&self, ty: TypeId, elements: &[ConstId]) -> u64 {
        self.hasher.hash_one((ty, elements))
    }

    /// Folds in the high bits of `hash`, since the low bits of a folded product are mixed less well.
    #[inline]
    fn get_bucket_index(&self, hash: u64) -> usize {
        (hash ^ hash >> 32) as usize & (self.buckets.len() - 1)
    }

    /// Finds the constant of type `ty` whose [`Entry::bits`] satisfy `is_match`.
    #[inline]
    fn find(&self, hash: u64, ty: TypeId, is_match: impl Fn(u64) -> bool) -> Option<ConstId> {
        let mut id = self.buckets[self.get_bucket_index(hash)];
        while id != END_OF_CHAIN {
            let entry = &self.entries[id];
            if entry.ty == ty && is_match(entry.bits) {
                return Some(id);
            }
            id = entry.next;
        }
        None
    }

    #[inline]
    fn insert(&mut self, hash: u64, ty: TypeId, bits: u64) -> ConstId {
        let index = self.get_bucket_index(hash);
        let next = std::mem::replace(&mut self.buckets[index], self.entries.next_id());
        let id = self.entries.push(Entry { ty, next, bits });
        if id.index() > PREINTERNED.len() + 2 * self.buckets.len() {
            self.grow_buckets();
        }
        id
    }

    #[cold]
    fn grow_buckets(&mut self) {
        self.buckets = smallvec![END_OF_CHAIN; 8 * self.buckets.len()];
        for id in self.entries.ids().skip(PREINTERNED.len()) {
            let Entry { ty, bits, .. } = self.entries[id];
            let index = self.get_bucket_index(match self.get(id) {
                Constant::Composite(elements) => self.hash_elements(ty, elements),
                Constant::Scalar(_) | Constant::Zero => self.hash_bits(ty, bits),
            });
            self.entries[id].next = std::mem::replace(&mut self.buckets[index], id);
        }
    }
}
