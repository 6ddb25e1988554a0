//! Validation of the constant offset and stride of a subgroup matrix load or store.
// gpuweb proposals/subgroup-matrix.md: Load/Store functions

use super::MatrixAccessError;
use crate::{Majorness, SubgroupMatrix, TypeId, Types};

/// `offset` and `stride` count elements of `array_type`. One that is not known is `None`, and
/// takes its lowest valid value.
pub(super) fn check_matrix_access(
    types: &Types,
    array_type: TypeId,
    matrix: SubgroupMatrix,
    majorness: Majorness,
    [offset, stride]: [Option<u32>; 2],
) -> Result<(), MatrixAccessError> {
    let min_stride = matrix.min_stride(majorness, types.element_offset(array_type, 1));
    let stride = stride.unwrap_or(min_stride);
    if stride < min_stride {
        return Err(MatrixAccessError::Stride { stride, min_stride });
    }
    let last_start = u64::from(stride) * u64::from(matrix.major_size(majorness) - 1);
    let end = u64::from(offset.unwrap_or(0)) + last_start + u64::from(min_stride);
    match types.element_count(array_type) {
        Some(count) if end > count.into() => Err(MatrixAccessError::OutOfBounds { end, count }),
        _ => Ok(()),
    }
}
