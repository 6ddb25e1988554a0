//! Ordinary loads and stores of one matrix component, whose bytes are in an array of any scalar or
//! vector type. The component may be one scalar of the array, a part of one, or two.

use super::{ElementRange, Memory, PathId};
use crate::builder::Builder;
use wgslc_ir::{
    Access, BinaryOp, Builtin, MatrixComponent, MemoryAttributes, Op, Scalar, TypeId, Value,
};

const WORD_PAIR: TypeId = TypeId::vector(Scalar::U32, 2);

/// The location of a component that is in bounds.
#[derive(Clone, Copy)]
pub struct ComponentAddress {
    pub component: MatrixComponent,
    /// An array element, or a word of a word-backed variable.
    pub(super) element: PathId,
    /// The offset in `element`.
    pub(super) byte_offset: Value,
}

impl Memory {
    /// The number of passes in which a subgroup stores a matrix. Components that share a scalar
    /// other than a `u32` are stored in different passes, with a barrier between them.
    pub fn count_store_passes(
        &self,
        b: &mut Builder,
        range: ElementRange,
        component: MatrixComponent,
    ) -> u32 {
        let scalar = self.get_stored_scalar(b, range);
        let pass_count = get_size(scalar) / component.size();
        if scalar == Scalar::U32 || pass_count <= 1 {
            return 1;
        }
        // A barrier orders only non-private accesses (Vulkan: Memory Model).
        if let Some(id) = self.get_variable(range.base).as_global()
            && b.module.globals[id].space.is_host_shareable()
        {
            b.module.globals[id].memory |= MemoryAttributes::WORKGROUP_COHERENT;
        }
        pass_count
    }

    /// Returns the component as its shader scalar. The bits above an 8-bit one are arbitrary.
    pub fn load_component(&mut self, b: &mut Builder, address: ComponentAddress) -> Value {
        let ty = TypeId::from_scalar(address.component.shader_scalar());
        let (pointer, scalar) = self.emit_scalar_pointer(b, address, 0);
        let (size, component_size) = (get_size(scalar), address.component.size());
        if size == component_size {
            let value = b.emit_load(pointer);
            return b.emit_bitcast(value, ty);
        }
        if size < component_size {
            let (high_pointer, _) = self.emit_scalar_pointer(b, address, 1);
            let halves = [pointer, high_pointer].map(|pointer| b.emit_load(pointer));
            let halves = b.emit_construct(TypeId::vector(scalar, 2), &halves);
            return b.emit_bitcast(halves, ty);
        }
        // Another subgroup may be writing the rest of the word.
        let is_writable = !matches!(b.type_of(pointer).space_and_access(), Some((_, Access::Read)));
        let value = if is_writable && scalar == Scalar::U32 {
            b.emit_impure(Op::Builtin(Builtin::AtomicLoad), TypeId::from_scalar(scalar), &[pointer])
        } else {
            b.emit_load(pointer)
        };
        let word = extract_word(b, value, address);
        let shift = emit_bit_offset(b, address, scalar);
        let bits = b.emit_binary(BinaryOp::ShiftRight, word, shift);
        convert_from_bits(b, bits, address.component.shader_scalar())
    }

    /// Stores `value`, a shader scalar, and preserves the other bytes of the scalar that holds it.
    pub fn store_component(&mut self, b: &mut Builder, address: ComponentAddress, value: Value) {
        let (pointer, scalar) = self.emit_scalar_pointer(b, address, 0);
        let (ty, size) = (TypeId::from_scalar(scalar), address.component.size());
        if get_size(scalar) == size {
            let value = b.emit_bitcast(value, ty);
            b.emit_void(Op::Store, &[pointer, value]);
            return;
        }
        if get_size(scalar) < size {
            let (high_pointer, _) = self.emit_scalar_pointer(b, address, 1);
            let halves = b.emit_bitcast(value, TypeId::vector(scalar, 2));
            for (index, pointer) in (0..).zip([pointer, high_pointer]) {
                let half = b.emit_extract(halves, index);
                b.emit_void(Op::Store, &[pointer, half]);
            }
            return;
        }
        let (bits, mask) = (extract_word(b, value, address), b.intern_u32(!0 >> (32 - 8 * size)));
        let bits = b.emit_binary(BinaryOp::And, bits, mask);
        let shift = emit_bit_offset(b, address, scalar);
        let [bits, mask] = [bits, mask].map(|word| b.emit_binary(BinaryOp::ShiftLeft, word, shift));
        let kept_bits = b.emit_binary_imm(BinaryOp::Xor, mask, u32::MAX);
        if scalar == Scalar::U32 {
            for (atomic, operand) in [(Builtin::AtomicAnd, kept_bits), (Builtin::AtomicOr, bits)] {
                b.emit_impure(Op::Builtin(atomic), ty, &[pointer, operand]);
            }
            return;
        }
        let old_value = b.emit_load(pointer);
        let word = extract_word(b, old_value, address);
        let word = b.emit_binary(BinaryOp::And, word, kept_bits);
        let word = b.emit_binary(BinaryOp::Or, word, bits);
        let value = replace_word(b, old_value, word, address);
        b.emit_void(Op::Store, &[pointer, value]);
    }

    /// The pointer to the scalar that is `distance` scalars after the one at `address`.
    fn emit_scalar_pointer(
        &mut self,
        b: &mut Builder,
        address: ComponentAddress,
        distance: u32,
    ) -> (Value, Scalar) {
        let (mut path, ty) = (address.element, self.get_store_type(address.element));
        let scalar = ty.scalar().expect("an element is a scalar or a vector");
        if ty.is_vector() {
            let index = b.emit_binary_imm(BinaryOp::Divide, address.byte_offset, get_size(scalar));
            let index = b.emit_binary_imm(BinaryOp::Add, index, distance);
            // The padding of a `vec3` that is not word-backed has no pointer.
            let last_index = ty.component_count().map_or(0, |count| count - 1);
            let index = b.emit_min_imm(index, last_index);
            path = self.access_unchecked(b, path, index);
        }
        (self.emit_pointer(b, path), scalar)
    }
}

fn get_size(scalar: Scalar) -> u32 {
    scalar.bit_width() / 8
}

/// The position of the component in the word that [`extract_word`] returns for a `scalar`.
fn emit_bit_offset(b: &mut Builder, address: ComponentAddress, scalar: Scalar) -> Value {
    let bytes = b.emit_binary_imm(BinaryOp::And, address.byte_offset, get_size(scalar).min(4) - 1);
    b.emit_binary_imm(BinaryOp::ShiftLeft, bytes, 3)
}

/// The words of the 64-bit `value`, and whether `address` is in the low one.
fn split_words(b: &mut Builder, value: Value, address: ComponentAddress) -> [Value; 3] {
    let words = b.emit_bitcast(value, WORD_PAIR);
    let word_offset = b.emit_binary_imm(BinaryOp::And, address.byte_offset, 4);
    let is_low = b.emit_binary_imm(BinaryOp::Equal, word_offset, 0);
    [b.emit_extract(words, 0), b.emit_extract(words, 1), is_low]
}

/// The bits of the scalar `value` as a `u32`. Of 64 bits, these are the 32 that contain `address`.
fn extract_word(b: &mut Builder, value: Value, address: ComponentAddress) -> Value {
    let scalar = b.scalar_of(value);
    match get_size(scalar) {
        2 => {
            let zero = b.intern_zero(b.type_of(value));
            let halves = b.emit_construct(TypeId::vector(scalar, 2), &[value, zero]);
            b.emit_bitcast(halves, TypeId::U32)
        }
        4 => b.emit_bitcast(value, TypeId::U32),
        _ => {
            let [low, high, is_low] = split_words(b, value, address);
            b.emit_select(is_low, low, high)
        }
    }
}

/// `value` with `word` in place of the result of [`extract_word`].
fn replace_word(b: &mut Builder, value: Value, word: Value, address: ComponentAddress) -> Value {
    let scalar = b.scalar_of(value);
    if get_size(scalar) <= 4 {
        return convert_from_bits(b, word, scalar);
    }
    let [low, high, is_low] = split_words(b, value, address);
    let words = [b.emit_select(is_low, word, low), b.emit_select(is_low, high, word)];
    let words = b.emit_construct(WORD_PAIR, &words);
    b.emit_bitcast(words, b.type_of(value))
}

/// The 16-bit or 32-bit `scalar` that has the low bits of `word`.
fn convert_from_bits(b: &mut Builder, word: Value, scalar: Scalar) -> Value {
    if get_size(scalar) == 4 {
        return b.emit_bitcast(word, TypeId::from_scalar(scalar));
    }
    let halves = b.emit_bitcast(word, TypeId::vector(scalar, 2));
    b.emit_extract(halves, 0)
}
