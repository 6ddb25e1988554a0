//! The bounds check of a matrix load or store: `offset + stride * (major - 1) + minor <= length`.
//!
//! The sum may exceed 32 bits, so the emitted check subtracts from the length and divides instead.

use crate::builder::{Builder, get_bool};
use wgslc_ir::{BinaryOp, Builtin, Majorness, Op, SubgroupMatrix, Value};

/// The array elements that a matrix occupies.
#[derive(Clone, Copy)]
pub struct Footprint {
    /// The number of strides from the first row or column to the last.
    stride_count: u32,
    /// The number of elements that one row or column covers.
    minor_length: u32,
    element_stride: u32,
    /// In bytes, of the pointer and the stride (VUID-RuntimeSpirv-OpCooperativeMatrixLoadKHR-08986).
    pub alignment: u32,
}

impl Footprint {
    pub fn new(matrix: SubgroupMatrix, majorness: Majorness, element_stride: u32) -> Self {
        let minor_bytes = matrix.minor_size(majorness) * matrix.component.size();
        Self {
            stride_count: matrix.major_size(majorness) - 1,
            minor_length: matrix.min_stride(majorness, element_stride),
            element_stride,
            alignment: if minor_bytes >= 16 { 16 } else { 1 << minor_bytes.trailing_zeros() },
        }
    }

    pub fn is_aligned(self, bytes: u64) -> bool {
        bytes.is_multiple_of(self.alignment.into())
    }

    /// The number of elements from the first that is accessed through the last.
    fn compute_extent(self, stride: u32) -> u64 {
        u64::from(stride) * u64::from(self.stride_count) + u64::from(self.minor_length)
    }

    /// The largest offset that is in bounds, if it is a constant to which an offset can be clamped.
    pub fn get_aligned_max_offset(self, b: &Builder, stride: Value, length: Value) -> Option<u32> {
        let extent = self.compute_extent(b.as_u32(stride)?);
        let max_offset = u64::from(b.as_u32(length)?).checked_sub(extent)?;
        self.is_aligned(max_offset * u64::from(self.element_stride)).then_some(max_offset as u32)
    }

    /// `offset` without a clamp to the last element, such as the index in a wgpu pointer has. It hides
    /// the alignment, and the access is out of bounds whenever it takes effect.
    pub fn strip_index_clamp(self, b: &Builder, offset: Value, length: Value) -> Value {
        let Some((Op::Builtin(Builtin::Min), &[index, limit])) = b.get_definition(offset) else {
            return offset;
        };
        let is_last_index = match b.get_definition(limit) {
            Some((Op::Binary(BinaryOp::Subtract), &[left, right])) => {
                left == length && b.as_u32(right) == Some(1)
            }
            _ => b
                .as_u32(limit)
                .zip(b.as_u32(length))
                .is_some_and(|(limit, length)| length.checked_sub(1) == Some(limit)),
        };
        if is_last_index && self.minor_length > 1 { index } else { offset }
    }

    /// Whether every accessed element is below `length`. It is a constant where that is provable.
    pub fn emit_bounds_check(
        self,
        b: &mut Builder,
        offset: Value,
        stride: Value,
        length: Value,
    ) -> Value {
        let max_extent = self.compute_extent(b.get_upper_bound(stride));
        let max_end = u64::from(b.get_upper_bound(offset)) + max_extent;
        if b.as_u32(length).is_some_and(|length| max_end <= length.into()) {
            return get_bool(true);
        }
        if b.as_u32(stride).is_some() || self.stride_count == 0 {
            let Ok(last_index) = u32::try_from(max_extent - 1) else { return get_bool(false) };
            let last_index = b.intern_u32(last_index);
            let offset_limit = b.emit_saturating_subtraction(length, last_index);
            return match b.as_u32(offset_limit) {
                Some(0) => get_bool(false),
                _ => b.emit_binary(BinaryOp::Less, offset, offset_limit),
            };
        }
        let remaining = b.emit_saturating_subtraction(length, offset);
        let has_first = b.emit_binary_imm(BinaryOp::GreaterEqual, remaining, self.minor_length);
        // This wraps only if `has_first` is false.
        let available = b.emit_binary_imm(BinaryOp::Subtract, remaining, self.minor_length);
        let max_stride = b.emit_binary_imm(BinaryOp::Divide, available, self.stride_count);
        let has_last = b.emit_binary(BinaryOp::LessEqual, stride, max_stride);
        b.emit_logical_select(BinaryOp::LogicalAnd, has_first, has_last)
    }

    /// A store with a stride below the minor length would race with itself, and SPIR-V forbids 0.
    pub fn emit_store_check(
        self,
        b: &mut Builder,
        offset: Value,
        stride: Value,
        length: Value,
    ) -> Value {
        let is_in_bounds = self.emit_bounds_check(b, offset, stride, length);
        let is_disjoint = b.emit_binary_imm(BinaryOp::GreaterEqual, stride, self.minor_length);
        b.emit_logical_select(BinaryOp::LogicalAnd, is_disjoint, is_in_bounds)
    }
}
