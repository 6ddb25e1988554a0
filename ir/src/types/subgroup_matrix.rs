//! The subgroup matrix type, which wgpu and SPIR-V call a cooperative matrix.
// gpuweb proposals/subgroup-matrix.md: Types

use super::{Type, TypeId, Types};
use crate::{Scalar, named_enum};
use std::ops::RangeInclusive;

/// A matrix whose components are distributed over the invocations of a subgroup.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SubgroupMatrix {
    pub role: MatrixRole,
    pub component: MatrixComponent,
    pub columns: u16,
    pub rows: u16,
}

named_enum! {
    /// The position of a matrix in `left * right + result`. SPIR-V calls it the use.
    pub enum MatrixRole {
        Left = "left",
        Right = "right",
        Result = "result",
    }
}

named_enum! {
    /// The component type of a subgroup matrix. No other type has 8-bit components.
    pub enum MatrixComponent {
        F32 = "f32",
        F16 = "f16",
        U32 = "u32",
        I32 = "i32",
        U8 = "u8",
        I8 = "i8",
    }
}

named_enum! {
    /// The order of a matrix's components in memory.
    pub enum Majorness {
        RowMajor = "row_major",
        ColumnMajor = "col_major",
    }
}

impl MatrixRole {
    /// The spelling in the `wgpu` dialect.
    pub const fn wgpu_name(self) -> &'static str {
        match self {
            Self::Left => "A",
            Self::Right => "B",
            Self::Result => "C",
        }
    }
}

impl MatrixComponent {
    /// The component type that is the scalar type `ty`.
    pub const fn from_type(ty: TypeId) -> Option<Self> {
        match ty {
            TypeId::F32 => Some(Self::F32),
            TypeId::F16 => Some(Self::F16),
            TypeId::U32 => Some(Self::U32),
            TypeId::I32 => Some(Self::I32),
            _ => None,
        }
    }

    /// The type that represents a component in scalar operands.
    pub const fn shader_scalar(self) -> Scalar {
        match self {
            Self::F32 => Scalar::F32,
            Self::F16 => Scalar::F16,
            Self::U32 | Self::U8 => Scalar::U32,
            Self::I32 | Self::I8 => Scalar::I32,
        }
    }

    /// The size in bytes.
    pub const fn size(self) -> u32 {
        match self {
            Self::F32 | Self::U32 | Self::I32 => 4,
            Self::F16 => 2,
            Self::U8 | Self::I8 => 1,
        }
    }

    /// The range to which a scalar operand is clamped, if it is narrower than the shader scalar's.
    pub const fn clamp_range(self) -> Option<RangeInclusive<i32>> {
        match self {
            Self::U8 => Some(0..=255),
            Self::I8 => Some(-128..=127),
            Self::F32 | Self::F16 | Self::U32 | Self::I32 => None,
        }
    }
}

impl SubgroupMatrix {
    /// The number of rows if row-major, or else of columns: the stride separates these.
    pub const fn major_size(self, majorness: Majorness) -> u32 {
        match majorness {
            Majorness::RowMajor => self.rows as u32,
            Majorness::ColumnMajor => self.columns as u32,
        }
    }

    /// The number of components that are contiguous in memory.
    pub const fn minor_size(self, majorness: Majorness) -> u32 {
        match majorness {
            Majorness::RowMajor => self.columns as u32,
            Majorness::ColumnMajor => self.rows as u32,
        }
    }

    /// The lowest valid stride, in array elements that are `element_stride` bytes apart.
    pub const fn min_stride(self, majorness: Majorness, element_stride: u32) -> u32 {
        (self.minor_size(majorness) * self.component.size()).div_ceil(element_stride)
    }

    /// The bytes of all components, saturated: the proposal's `MinStorageSize`.
    pub const fn min_storage_size(self) -> u32 {
        (self.columns as u32 * self.rows as u32).saturating_mul(self.component.size())
    }

    /// Whether `left * right` has the shape of `self`, and each has the role of its position.
    pub fn is_product_of(self, left: Self, right: Self) -> bool {
        [left.role, right.role, self.role] == MatrixRole::ALL
            && left.component == right.component
            && (left.columns, left.rows, right.columns) == (right.rows, self.rows, self.columns)
    }
}

impl Types {
    /// The number of distinct subgroup matrix types.
    #[inline]
    pub fn subgroup_matrix_count(&self) -> usize {
        self.subgroup_matrix_count
    }

    /// Whether the table has a subgroup matrix type, used or not.
    pub fn has_subgroup_matrix(&self) -> bool {
        self.subgroup_matrix_count > 0
    }

    #[inline]
    pub fn as_subgroup_matrix(&self, ty: TypeId) -> Option<SubgroupMatrix> {
        match self.get(ty) {
            Type::SubgroupMatrix(matrix) => Some(matrix),
            _ => None,
        }
    }
}
