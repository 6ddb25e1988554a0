//! Byte-addressed memory with WGSL's layout and bump allocation, so that buffer views can alias.

use super::{EvaluationError, Result, fixed_point};
use crate::ast::{BYTES_PER_WORD, Scalar, Type, Value};

/// An offset in [`Memory`], in bytes.
pub type Address = usize;

#[derive(Clone, Copy)]
pub struct Word {
    pub bits: u32,
    /// The word was stored as a float zero, whose sign WGSL does not specify.
    is_float_zero: bool,
}

impl Word {
    /// Whether a device may hold `bits` in this word.
    pub fn matches_bits(self, bits: u32) -> bool {
        bits == self.bits || self.is_float_zero && f32::from_bits(bits) == 0.0
    }
}

/// A WGSL reference or swizzle view.
pub struct Reference {
    pub address: Address,
    /// For a swizzle view, its index list into the vector at `address`.
    swizzle: Option<Vec<usize>>,
}

impl From<Address> for Reference {
    fn from(address: Address) -> Self {
        Self { address, swizzle: None }
    }
}

impl Reference {
    /// Maps an index into this swizzle view to an index into the underlying vector.
    fn resolve_index(&self, index: usize) -> usize {
        self.swizzle.as_ref().map_or(index, |components| components[index])
    }

    /// `ty` is the store type of `self`.
    pub fn select_element(&self, ty: &Type, index: usize) -> Self {
        Self::from(self.address + ty.element_offset(self.resolve_index(index)))
    }

    pub fn apply_swizzle(&self, components: &[usize]) -> Self {
        let components = components.iter().map(|&index| self.resolve_index(index));
        Self { address: self.address, swizzle: Some(components.collect()) }
    }

    fn iter_scalars(&self, ty: &Type) -> impl Iterator<Item = (Address, Scalar)> {
        let layout = ty.compute_layout().into_iter();
        layout.map(|(offset, scalar)| {
            let size = scalar.size_in_bytes();
            (self.address + self.resolve_index(offset / size) * size, scalar)
        })
    }
}

/// The word index and the bit offset in that word of each byte of a `scalar` at `address`.
fn locate_bytes(
    address: Address,
    scalar: Scalar,
) -> impl DoubleEndedIterator<Item = (usize, usize)> {
    (address..address + scalar.size_in_bytes())
        .map(|byte| (byte / BYTES_PER_WORD, byte % BYTES_PER_WORD * 8))
}

#[derive(Default)]
pub struct Memory {
    words: Vec<Word>,
}

impl Memory {
    pub fn allocate_words(&mut self, words: &[u32]) -> Address {
        let address = self.words.len() * BYTES_PER_WORD;
        self.words.extend(words.iter().map(|&bits| Word { bits, is_float_zero: false }));
        address
    }

    pub fn allocate_value(&mut self, ty: &Type, value: &[u64]) -> Address {
        let address = self.allocate_words(&vec![0; ty.size_in_words()]);
        self.store_value(&address.into(), ty, value);
        address
    }

    pub fn read_words(&self, address: Address, ty: &Type) -> &[Word] {
        &self.words[address / BYTES_PER_WORD..][..ty.size_in_words()]
    }

    /// Fails if a buffer view reinterprets a word as a type in which it has no exact value.
    pub fn load_value(&self, reference: &Reference, ty: &Type) -> Result<Value> {
        let load_scalar = |(address, scalar): (Address, Scalar)| {
            let bits = self.read_scalar(address, scalar);
            match scalar {
                Scalar::F32 => fixed_point::decode_float(bits).map(|_| bits),
                _ if locate_bytes(address, scalar)
                    .any(|(index, _)| self.words[index].is_float_zero) =>
                {
                    Err(EvaluationError::Indeterminate)
                }
                _ => Ok(bits),
            }
        };
        reference.iter_scalars(ty).map(load_scalar).collect()
    }

    fn read_scalar(&self, address: Address, scalar: Scalar) -> u64 {
        locate_bytes(address, scalar).rfold(0, |bits, (index, shift)| {
            bits << 8 | u64::from((self.words[index].bits >> shift) as u8)
        })
    }

    pub fn store_value(&mut self, reference: &Reference, ty: &Type, value: &[u64]) {
        for ((address, scalar), &bits) in reference.iter_scalars(ty).zip(value) {
            for ((index, shift), byte) in locate_bytes(address, scalar).zip(bits.to_le_bytes()) {
                let word = &mut self.words[index];
                word.bits = word.bits & !(0xff << shift) | u32::from(byte) << shift;
                word.is_float_zero = scalar == Scalar::F32 && bits == 0;
            }
        }
    }
}

/// The words of a buffer that holds `value` as a `ty`, with the bytes of `padding` in the gaps.
pub fn encode_buffer(ty: &Type, value: &[u64], padding: u32) -> Vec<u32> {
    let mut memory = Memory::default();
    let address = memory.allocate_words(&vec![padding; ty.size_in_words()]);
    memory.store_value(&address.into(), ty, value);
    memory.words.iter().map(|word| word.bits).collect()
}

/// The type and bits of each scalar of the `ty` in the buffer `words`.
pub fn decode_buffer(ty: &Type, words: &[u32]) -> Vec<(Scalar, u64)> {
    let mut memory = Memory::default();
    memory.allocate_words(words);
    let layout = ty.compute_layout().into_iter();
    layout.map(|(offset, scalar)| (scalar, memory.read_scalar(offset, scalar))).collect()
}
