//! Byte addressing of word-backed variables and of buffer views. The variable is an array of 32-bit
//! words, and each scalar is a bitcast of a word, of half of one or of two.

use super::{AccessPath, Addressing, Memory, PathId};
use crate::builder::Builder;
use crate::scalar_widths::{WordEncoding, get_word_encoding};
use wgslc_ir::{
    Access, AddressSpace, ArraySize, BinaryOp, Builtin, Features, LanguageFeature, Op, Scalar,
    Type, TypeFlags, TypeId, Value,
};

const WORD_PAIR: TypeId = TypeId::vector(Scalar::U32, 2);

/// A byte offset as `base + displacement`. A constant index changes only `displacement` and emits
/// no instruction, so an access path is valid wherever its run-time indices are.
#[derive(Clone, Copy)]
pub struct ByteOffset {
    base: Value,
    displacement: u32,
}

impl ByteOffset {
    pub fn with_displacement(self, bytes: u32) -> Self {
        Self { displacement: self.displacement.wrapping_add(bytes), ..self }
    }

    /// Advances the start of a `composite_ty` to its element at a run-time `index`.
    pub fn add_element_offset(self, b: &mut Builder, composite_ty: TypeId, index: Value) -> Self {
        let stride = b.module.types.element_offset(composite_ty, 1);
        let element_offset = b.emit_binary_imm(BinaryOp::Multiply, index, stride);
        Self { base: b.emit_binary(BinaryOp::Add, self.base, element_offset), ..self }
    }

    pub fn emit_sum(self, b: &mut Builder) -> Value {
        b.emit_binary_imm(BinaryOp::Add, self.base, self.displacement)
    }
}

impl Memory {
    /// The path of a `ty` at byte 0 of the word-backed variable that contains `words`.
    pub fn reinterpret_words(&mut self, b: &mut Builder, words: PathId, ty: TypeId) -> PathId {
        let end = match b.module.types.get(ty) {
            Type::Buffer(ArraySize::Override(size)) => size.into(),
            _ => b.intern_u32(b.module.types.layout(ty).size),
        };
        let offset = b.intern_u32(0);
        let is_sized = !b.module.types.flags(ty).contains(TypeFlags::RUNTIME_SIZED);
        if is_sized {
            self.get_root_mut(words).last_byte = b.get_upper_bound(end) - 1;
        }
        self.add_byte_path(words, ty, offset, is_sized.then_some(end))
    }

    /// The path of a `ty` at `offset` in the variable that contains `buffer`.
    pub(super) fn add_byte_path(
        &mut self,
        buffer: PathId,
        ty: TypeId,
        offset: Value,
        end: Option<Value>,
    ) -> PathId {
        let offset = ByteOffset { base: offset, displacement: 0 };
        self.add_path(self.paths[buffer].root, None, ty, Addressing::Bytes { offset, end })
    }

    /// The array of words that backs `path`. Outside workgroup memory it is member 0 of a block.
    pub(super) fn get_word_array(&mut self, b: &mut Builder, path: PathId) -> PathId {
        let root = self.get_root(path);
        if root.space.is_host_shareable() {
            self.access_constant(b, root.path, 0)
        } else {
            root.path
        }
    }

    /// The word that contains the byte at `offset`. The clamp keeps even an invalid view inside
    /// its variable.
    fn emit_word_pointer(&mut self, b: &mut Builder, path: PathId, offset: Value) -> Value {
        let words = self.get_word_array(b, path);
        if self.get_address_space(path) != AddressSpace::Uniform {
            let word_index = b.emit_binary_imm(BinaryOp::ShiftRight, offset, 2);
            let word = self.access_clamped(b, words, word_index);
            return self.emit_pointer(b, word);
        }
        // Uniform words are in `vec4u` rows. The binding may end within a row, so the offset itself
        // is clamped, and only one component is loaded.
        let offset = b.emit_min_imm(offset, self.get_root(path).last_byte);
        let word_index = b.emit_binary_imm(BinaryOp::ShiftRight, offset, 2);
        let row_index = b.emit_binary_imm(BinaryOp::ShiftRight, offset, 4);
        let row = self.access_clamped(b, words, row_index);
        let component = b.emit_binary_imm(BinaryOp::And, word_index, 3);
        let (root, member) = (self.get_root(path), b.intern_u32(0));
        let (_, row_index) = self.paths[row].step.expect("a row has a parent");
        let pointer_ty = b.type_of(root.variable).with_pointee(TypeId::U32);
        let operands: &[Value] = match root.descriptor {
            Some((_, index)) => &[root.variable, index, member, row_index, component],
            None => &[root.variable, member, row_index, component],
        };
        b.emit_impure(Op::AccessChain, pointer_ty, operands)
    }

    pub(super) fn load_from_words(
        &mut self,
        b: &mut Builder,
        path: PathId,
        offset: ByteOffset,
    ) -> Value {
        let (high_offset, offset) = (offset.with_displacement(4), offset.emit_sum(b));
        let (pointer, ty) = (self.emit_word_pointer(b, path, offset), self.paths[path].ty);
        let scalar = ty.scalar().expect("composites are loaded by element");
        match get_word_encoding(scalar) {
            WordEncoding::DoubleWord => {
                let high_offset = high_offset.emit_sum(b);
                let pointers = [pointer, self.emit_word_pointer(b, path, high_offset)];
                let words = pointers.map(|pointer| b.emit_load(pointer));
                let words = b.emit_construct(WORD_PAIR, &words);
                b.emit_bitcast(words, ty)
            }
            WordEncoding::Word => {
                let word = b.emit_load(pointer);
                b.emit_bitcast(word, ty)
            }
            WordEncoding::HalfWord => {
                // Another invocation may be writing the other half.
                let word = match b.type_of(pointer).space_and_access() {
                    Some((_, Access::Read)) => b.emit_load(pointer),
                    _ => b.emit_impure(Op::Builtin(Builtin::AtomicLoad), TypeId::U32, &[pointer]),
                };
                let shift = emit_half_word_shift(b, offset);
                let bits = b.emit_binary(BinaryOp::ShiftRight, word, shift);
                let halves = b.emit_bitcast(bits, TypeId::vector(scalar, 2));
                b.emit_extract(halves, 0)
            }
        }
    }

    pub(super) fn store_to_words(
        &mut self,
        b: &mut Builder,
        path: PathId,
        offset: ByteOffset,
        value: Value,
    ) {
        let (high_offset, offset) = (offset.with_displacement(4), offset.emit_sum(b));
        let pointer = self.emit_word_pointer(b, path, offset);
        match get_word_encoding(b.scalar_of(value)) {
            WordEncoding::Word => {
                let word = match b.type_of(value) {
                    TypeId::U32 => value,
                    _ => b.emit_bitcast(value, TypeId::U32),
                };
                b.emit_void(Op::Store, &[pointer, word]);
            }
            WordEncoding::HalfWord => emit_half_word_store(b, pointer, offset, value),
            WordEncoding::DoubleWord => {
                let (high_offset, words) =
                    (high_offset.emit_sum(b), b.emit_bitcast(value, WORD_PAIR));
                let pointers = [pointer, self.emit_word_pointer(b, path, high_offset)];
                for (index, pointer) in (0..).zip(pointers) {
                    let word = b.emit_extract(words, index);
                    b.emit_void(Op::Store, &[pointer, word]);
                }
            }
        }
    }

    /// The offset at which a buffer or a view ends, which for a buffer is its `bufferLength`.
    pub fn emit_end_offset(&mut self, b: &mut Builder, path: PathId) -> Value {
        if let Addressing::Bytes { end: Some(end), .. } = self.paths[path].addressing {
            return end;
        }
        let words = self.get_word_array(b, path);
        let word_count = self.emit_array_length(b, words);
        b.emit_binary_imm(BinaryOp::Multiply, word_count, 4)
    }

    /// The length of a runtime-sized array in a view. An invalid view has one element.
    pub(super) fn emit_view_array_length(&mut self, b: &mut Builder, array: PathId) -> Value {
        let AccessPath { ty, addressing: Addressing::Bytes { offset, .. }, .. } = self.paths[array]
        else {
            unreachable!("a runtime-sized array is the last member of a block, or in a view");
        };
        let (offset, end) = (offset.emit_sum(b), self.emit_end_offset(b, array));
        let size = b.emit_saturating_subtraction(end, offset);
        let length =
            b.emit_binary_imm(BinaryOp::Divide, size, b.module.types.element_offset(ty, 1));
        let one = b.intern_u32(1);
        b.emit_builtin(Builtin::Max, &[length, one])
    }

    /// Lowers `bufferView<ty>`, whose `arguments` are an offset, or `bufferArrayView<ty>`, whose
    /// `arguments` are an offset and a size.
    pub fn lower_buffer_view(
        &mut self,
        b: &mut Builder,
        features: Features,
        buffer: PathId,
        ty: TypeId,
        arguments: &[Value],
    ) -> PathId {
        // WGSL: Address Space Layout Constraints
        let mut alignment = b.module.types.layout(ty).align;
        if self.get_address_space(buffer) == AddressSpace::Uniform
            && ty.scalar().is_none()
            && !features.has(LanguageFeature::UniformBufferStandardLayout)
        {
            alignment = alignment.next_multiple_of(16);
        }
        let offset = b.cast_to_unsigned(arguments[0]);
        let offset = b.emit_binary_imm(BinaryOp::And, offset, !(alignment - 1));
        let mut end = self.emit_end_offset(b, buffer);
        if let Some(&size) = arguments.get(1) {
            let size = b.cast_to_unsigned(size);
            let requested_end = b.emit_binary(BinaryOp::Add, offset, size);
            end = b.emit_builtin(Builtin::Min, &[requested_end, end]);
        }
        self.add_byte_path(buffer, ty, offset, Some(end))
    }

    /// Truncates `argument` to the size of `parameter_ty`, if that is a sized buffer.
    pub fn truncate_buffer(
        &mut self,
        b: &mut Builder,
        argument: PathId,
        parameter_ty: TypeId,
    ) -> PathId {
        let Type::Buffer(ArraySize::Fixed(size)) = b.module.types.get(parameter_ty) else {
            return argument;
        };
        let (offset, end) = (b.intern_u32(0), self.emit_end_offset(b, argument));
        let end = b.emit_min_imm(end, size);
        self.add_byte_path(argument, parameter_ty, offset, Some(end))
    }
}

/// The bit position, 0 or 16, of the 16-bit value at byte `offset` within its word.
fn emit_half_word_shift(b: &mut Builder, offset: Value) -> Value {
    let byte_in_word = b.emit_binary_imm(BinaryOp::And, offset, 2);
    b.emit_binary_imm(BinaryOp::ShiftLeft, byte_in_word, 3)
}

/// Two atomics replace one half of the word, while another invocation may write the other half.
fn emit_half_word_store(b: &mut Builder, pointer: Value, offset: Value, value: Value) {
    let shift = emit_half_word_shift(b, offset);
    let (zero, mask) = (b.intern_zero(b.type_of(value)), b.intern_u32(0xffff));
    let halves = b.emit_construct(TypeId::vector(b.scalar_of(value), 2), &[value, zero]);
    let bits = b.emit_bitcast(halves, TypeId::U32);
    let [bits, mask] = [bits, mask].map(|word| b.emit_binary(BinaryOp::ShiftLeft, word, shift));
    let kept_bits = b.emit_binary_imm(BinaryOp::Xor, mask, u32::MAX);
    for (atomic, operand) in [(Builtin::AtomicAnd, kept_bits), (Builtin::AtomicOr, bits)] {
        b.emit_impure(Op::Builtin(atomic), TypeId::U32, &[pointer, operand]);
    }
}
