//! The operations on subgroup matrices. Every invocation of a subgroup executes each together.

use crate::Majorness;

/// A subgroup matrix operation. A scalar operand has the component's shader scalar type.
///
/// An offset or a stride is a `u32` that counts elements of the array in memory. These are scalars
/// or vectors of any numeric type, and their bytes are reinterpreted as components.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MatrixOp {
    /// (scalar) A matrix with this in every component. For an 8-bit component, the checked form
    /// clamps the scalar and the lowered form truncates it.
    Splat,
    /// Checked: (pointer, offset, stride) The pointer is to an array, or else to the first element
    /// to access, with a constant offset of zero. Lowered: (pointer to that element, stride)
    Load(Majorness),
    /// The operands of `Load`, and then the matrix.
    Store(Majorness),
    /// (left, right, accumulator) `left * right + accumulator`, with the type of `accumulator`.
    MultiplyAccumulate,
    /// (matrix, matrix) Component-wise.
    Add,
    /// (matrix, matrix) Component-wise.
    Subtract,
    /// (matrix, scalar) Multiplies each component. The scalar is converted as by `Splat`.
    Scale,
    /// (variable) The number of components that this invocation has of the matrix in a function
    /// variable. Only the lowered form has this and the next two, which are not tangled.
    Length,
    /// (variable, index) One of those components, as its shader scalar.
    LoadComponent,
    /// (variable, index, scalar) The scalar is converted as by `Splat`.
    StoreComponent,
}

impl MatrixOp {
    /// The names of the operands in the checked form, for diagnostics.
    pub const fn operand_names(self) -> &'static [&'static str] {
        match self {
            Self::Splat => &["scalar"],
            Self::Load(_) => &["pointer", "offset", "stride"],
            Self::Store(_) => &["pointer", "offset", "stride", "matrix"],
            Self::MultiplyAccumulate => &["left matrix", "right matrix", "accumulator"],
            Self::Add | Self::Subtract => &["matrix", "matrix"],
            Self::Scale => &["matrix", "scalar"],
            Self::Length => &["variable"],
            Self::LoadComponent => &["variable", "index"],
            Self::StoreComponent => &["variable", "index", "scalar"],
        }
    }
}

impl std::fmt::Display for MatrixOp {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Splat => f.write_str("matrix_splat"),
            Self::Load(majorness) => write!(f, "matrix_load[{majorness}]"),
            Self::Store(majorness) => write!(f, "matrix_store[{majorness}]"),
            Self::MultiplyAccumulate => f.write_str("matrix_multiply_accumulate"),
            Self::Add => f.write_str("matrix_add"),
            Self::Subtract => f.write_str("matrix_subtract"),
            Self::Scale => f.write_str("matrix_scale"),
            Self::Length => f.write_str("matrix_length"),
            Self::LoadComponent => f.write_str("matrix_load_component"),
            Self::StoreComponent => f.write_str("matrix_store_component"),
        }
    }
}
