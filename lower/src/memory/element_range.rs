//! Ranges of consecutive array elements, which matrix loads and stores access through one pointer.

use super::{Addressing, ComponentAddress, Memory, PathId};
use crate::builder::Builder;
use wgslc_ir::{BinaryOp, MatrixComponent, Scalar, Type, Value};

/// The elements from the one at `offset` onward. `offset` is not known to be in bounds.
#[derive(Clone, Copy)]
pub struct ElementRange {
    /// An array. In a word-backed variable it may instead be element 0 of the range.
    pub(super) base: PathId,
    pub offset: Value,
    /// In bytes.
    pub element_stride: u32,
    /// Whether the range continues past its array, to the end of the memory that is contiguous.
    is_open_ended: bool,
}

impl Memory {
    /// The range at `offset` in the array `path`, or else the one that starts at the element `path`.
    /// Returns `None` if `path` is neither.
    pub fn resolve_range(&self, b: &Builder, path: PathId, offset: Value) -> Option<ElementRange> {
        let (types, ty) = (&b.module.types, self.paths[path].ty);
        let is_word_backed = matches!(self.paths[path].addressing, Addressing::Bytes { .. });
        let (base, offset, element_ty, is_open_ended) =
            match (types.get(ty), self.get_enclosing_array(b, path)) {
                (Type::Array { element, .. }, _) => (path, offset, element, false),
                (_, Some((array, index))) => {
                    (array, index, ty, self.get_enclosing_array(b, array).is_some())
                }
                // A pointer parameter keeps only its byte offset.
                (_, None) if is_word_backed => (path, offset, ty, true),
                (_, None) => return None,
            };
        let element_stride = types.layout(element_ty).stride();
        Some(ElementRange { base, offset, element_stride, is_open_ended })
    }

    /// The array that `path` is an element of, and its index there.
    fn get_enclosing_array(&self, b: &Builder, path: PathId) -> Option<(PathId, Value)> {
        let is_array =
            |path: PathId| matches!(b.module.types.get(self.paths[path].ty), Type::Array { .. });
        self.paths[path].step.filter(|&(parent, _)| is_array(parent))
    }

    /// The number of elements that can be accessed, counted from offset 0. It may be 0.
    pub fn emit_range_length(&mut self, b: &mut Builder, range: ElementRange) -> Value {
        let Addressing::Bytes { offset, .. } = self.paths[range.base].addressing else {
            return self.emit_contiguous_length(b, range.base, range.is_open_ended);
        };
        // The count in the type of an invalid view may exceed its variable.
        let (start, end) = (offset.emit_sum(b), self.emit_end_offset(b, range.base));
        let size = b.emit_saturating_subtraction(end, start);
        let length = b.emit_binary_imm(BinaryOp::Divide, size, range.element_stride);
        match b.module.types.element_count(self.paths[range.base].ty) {
            Some(count) if !range.is_open_ended => b.emit_min_imm(length, count),
            _ => length,
        }
    }

    /// The length of `array`, plus with `is_open_ended` that of the later rows of an array of arrays.
    fn emit_contiguous_length(
        &mut self,
        b: &mut Builder,
        array: PathId,
        is_open_ended: bool,
    ) -> Value {
        let Some(count) = b.module.types.element_count(self.paths[array].ty) else {
            return self.emit_array_length(b, array);
        };
        let Some((outer, index)) = self.get_enclosing_array(b, array).filter(|_| is_open_ended)
        else {
            return b.intern_u32(count);
        };
        let outer_length = self.emit_contiguous_length(b, outer, true);
        let row_count = b.emit_saturating_subtraction(outer_length, index);
        b.emit_binary_imm(BinaryOp::Multiply, row_count, count)
    }

    /// The pointer to the start of `range`, which is in bounds, and `stride` in units of its pointee.
    pub fn emit_range_pointer(
        &mut self,
        b: &mut Builder,
        range: ElementRange,
        stride: Value,
    ) -> [Value; 2] {
        let (array, mut index, stride) = match self.paths[range.base].addressing {
            // An aligned access starts at a word; see `Self::get_pointer_alignment`.
            Addressing::Bytes { offset, .. } => {
                let [displacement, stride] = [range.offset, stride].map(|count| {
                    b.emit_binary_imm(BinaryOp::Multiply, count, range.element_stride)
                });
                let start = offset.emit_sum(b);
                let start = b.emit_binary(BinaryOp::Add, start, displacement);
                let [index, stride] =
                    [start, stride].map(|bytes| b.emit_binary_imm(BinaryOp::ShiftRight, bytes, 2));
                (self.get_word_array(b, range.base), index, stride)
            }
            _ => (range.base, range.offset, stride),
        };
        if let (Some(_), Some(count)) =
            (b.as_u32(index), b.module.types.element_count(self.paths[array].ty))
        {
            index = self.clamp_index(b, index, count);
        }
        let element = self.access_unchecked(b, array, index);
        [self.emit_pointer(b, element), stride]
    }

    /// The multiple of bytes that [`Self::emit_range_pointer`] can express.
    pub fn get_pointer_alignment(&self, range: ElementRange) -> u32 {
        if matches!(self.paths[range.base].addressing, Addressing::Bytes { .. }) { 4 } else { 1 }
    }

    /// The type of the scalars that hold `range` in the lowered module.
    pub(super) fn get_stored_scalar(&self, b: &Builder, range: ElementRange) -> Scalar {
        if let Addressing::Bytes { .. } = self.paths[range.base].addressing {
            return Scalar::U32;
        }
        let element = b.module.types.element_type(self.paths[range.base].ty, 0);
        element.scalar().expect("an element is a scalar or a vector")
    }

    /// The `component` at `index`, counted from the element at `element_offset` in `range`.
    pub fn emit_component_address(
        &mut self,
        b: &mut Builder,
        range: ElementRange,
        element_offset: Value,
        component: MatrixComponent,
        index: Value,
    ) -> ComponentAddress {
        let first = b.emit_binary(BinaryOp::Add, range.offset, element_offset);
        if let Addressing::Bytes { offset, .. } = self.paths[range.base].addressing {
            let terms = [(first, range.element_stride), (index, component.size())];
            let byte_offset = terms.into_iter().fold(offset.emit_sum(b), |sum, (count, size)| {
                let bytes = b.emit_binary_imm(BinaryOp::Multiply, count, size);
                b.emit_binary(BinaryOp::Add, sum, bytes)
            });
            let words = self.get_word_array(b, range.base);
            let word_index = b.emit_binary_imm(BinaryOp::ShiftRight, byte_offset, 2);
            let element = self.access_unchecked(b, words, word_index);
            return ComponentAddress { component, element, byte_offset };
        }
        let packing = (range.element_stride / component.size()).max(1);
        let distance = b.emit_binary_imm(BinaryOp::ShiftRight, index, packing.trailing_zeros());
        let position = b.emit_binary_imm(BinaryOp::And, index, packing - 1);
        let byte_offset = b.emit_binary_imm(BinaryOp::Multiply, position, component.size());
        let index = b.emit_binary(BinaryOp::Add, first, distance);
        let element = self.access_contiguous(b, range.base, index, range.is_open_ended);
        ComponentAddress { component, element, byte_offset }
    }

    /// The element at `index`, which is below the result of [`Self::emit_contiguous_length`].
    fn access_contiguous(
        &mut self,
        b: &mut Builder,
        mut array: PathId,
        mut index: Value,
        is_open_ended: bool,
    ) -> PathId {
        if let Some((outer, row)) = self.get_enclosing_array(b, array).filter(|_| is_open_ended)
            && let Some(count) = b.module.types.element_count(self.paths[array].ty)
        {
            let row_distance = b.emit_binary_imm(BinaryOp::Divide, index, count);
            let row = b.emit_binary(BinaryOp::Add, row, row_distance);
            array = self.access_contiguous(b, outer, row, true);
            index = b.emit_binary_imm(BinaryOp::Remainder, index, count);
        }
        self.access_unchecked(b, array, index)
    }

    /// The byte offset in its variable of offset 0 of `range`, modulo `alignment`.
    pub fn emit_base_offset(&self, b: &mut Builder, range: ElementRange, alignment: u32) -> Value {
        if let Addressing::Bytes { offset, .. } = self.paths[range.base].addressing {
            return offset.emit_sum(b);
        }
        let (mut path, mut sum) = (range.base, b.intern_u32(0));
        while let Some((parent, index)) = self.paths[path].step {
            let (ty, constant) = (self.paths[parent].ty, b.as_u32(index));
            let bytes = b.module.types.element_offset(ty, constant.unwrap_or(1)) % alignment;
            let term = match constant.is_some() || bytes == 0 {
                true => b.intern_u32(bytes),
                false => b.emit_binary_imm(BinaryOp::Multiply, index, bytes),
            };
            (path, sum) = (parent, b.emit_binary(BinaryOp::Add, sum, term));
        }
        sum
    }

    /// The offset of `range` in its variable, if that is a constant.
    pub fn get_constant_byte_offset(&self, b: &mut Builder, range: ElementRange) -> Option<u64> {
        let mut bytes = u64::from(b.as_u32(range.offset)?) * u64::from(range.element_stride);
        let mut path = range.base;
        if let Addressing::Bytes { offset, .. } = self.paths[path].addressing {
            let start = offset.emit_sum(b);
            return Some(bytes + u64::from(b.as_u32(start)?));
        }
        while let Some((parent, index)) = self.paths[path].step {
            bytes +=
                u64::from(b.module.types.element_offset(self.paths[parent].ty, b.as_u32(index)?));
            path = parent;
        }
        Some(bytes)
    }
}
