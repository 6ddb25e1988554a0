//! Type ids. Scalar, vector, matrix and pointer types are encoded in the id and are not interned.
//!
//! The id space holds four ids for each scalar type (itself and its vectors), nine matrix ids for
//! each floating-point type, `VOID`, `INVALID`, and then the types that a module interns.

use super::{Access, AddressSpace, Type};
use crate::hint::{cold_path, unlikely};
use crate::{Id, Scalar};

/// A type. Two types are the same if and only if their ids are equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TypeId(u32);

const SCALAR_COUNT: usize = Scalar::ALL.len();

/// Numbers the floating-point rows of the scalar table densely, since only they have matrix types.
struct FloatNumbering {
    count: u32,
    float_to_scalar: [Scalar; SCALAR_COUNT],
    scalar_to_float: [u8; SCALAR_COUNT],
}

const FLOATS: FloatNumbering = {
    let (float_to_scalar, scalar_to_float) = ([Scalar::F32; SCALAR_COUNT], [0; SCALAR_COUNT]);
    let mut floats = FloatNumbering { count: 0, float_to_scalar, scalar_to_float };
    let mut index = 0;
    while index < SCALAR_COUNT {
        if Scalar::ALL[index].is_float() {
            floats.float_to_scalar[floats.count as usize] = Scalar::ALL[index];
            floats.scalar_to_float[index] = floats.count as u8;
            floats.count += 1;
        }
        index += 1;
    }
    floats
};

/// A matrix has 2 to 4 columns and 2 to 4 rows.
const MATRIX_SHAPE_COUNT: u32 = 3 * 3;
const MATRIX_START: u32 = 4 * SCALAR_COUNT as u32;
const MATRIX_END: u32 = MATRIX_START + MATRIX_SHAPE_COUNT * FLOATS.count;
/// The number of ids that denote the same type in every module.
pub(super) const FIXED_TYPE_COUNT: usize = MATRIX_END as usize + 2;

/// A pointer's id is that of its store type, tagged from this bit up with its space and access.
const POINTER_SHIFT: u32 = 26;
const _: () =
    assert!(Access::ALL.len() <= 4 && 4 * AddressSpace::ALL.len() < 1 << (32 - POINTER_SHIFT));

impl TypeId {
    pub const BOOL: Self = Self::from_scalar(Scalar::Bool);
    pub const I32: Self = Self::from_scalar(Scalar::I32);
    pub const U32: Self = Self::from_scalar(Scalar::U32);
    pub const ABSTRACT_INT: Self = Self::from_scalar(Scalar::AbstractInt);
    pub const ABSTRACT_FLOAT: Self = Self::from_scalar(Scalar::AbstractFloat);
    pub const F32: Self = Self::from_scalar(Scalar::F32);
    pub const F16: Self = Self::from_scalar(Scalar::F16);
    /// The type of an instruction or function that has no result.
    pub const VOID: Self = Self(MATRIX_END);
    /// The type of an erroneous expression or declaration. It does not occur in a valid module.
    pub const INVALID: Self = Self(MATRIX_END + 1);

    #[inline]
    pub const fn from_scalar(scalar: Scalar) -> Self {
        Self::vector(scalar, 1)
    }

    /// A vector of 2 to 4 components, or `scalar` itself if `component_count` is 1.
    #[inline]
    pub const fn vector(scalar: Scalar, component_count: u32) -> Self {
        debug_assert!(1 <= component_count && component_count <= 4);
        Self(scalar as u32 * 4 + component_count - 1)
    }

    #[inline]
    pub const fn matrix(scalar: Scalar, columns: u32, rows: u32) -> Self {
        debug_assert!(scalar.is_float());
        let float_index = (const { &FLOATS }).scalar_to_float[scalar as usize] as u32;
        Self(MATRIX_START + float_index * MATRIX_SHAPE_COUNT + (columns - 2) * 3 + rows - 2)
    }

    #[inline]
    pub const fn pointer(space: AddressSpace, access: Access, store_type: Self) -> Self {
        debug_assert!(!store_type.is_pointer());
        Self((space as u32 * 4 + access as u32 + 1) << POINTER_SHIFT | store_type.0)
    }

    #[inline]
    pub const fn is_pointer(self) -> bool {
        self.0 >> POINTER_SHIFT != 0
    }

    /// The address space and access mode of a pointer.
    #[inline(always)]
    pub const fn space_and_access(self) -> Option<(AddressSpace, Access)> {
        if !self.is_pointer() {
            return None;
        }
        let tag = (self.0 >> POINTER_SHIFT) as usize - 1;
        Some((AddressSpace::ALL[tag / 4], Access::ALL[tag % 4]))
    }

    /// The store type of a pointer. Any other type is returned unchanged.
    #[inline]
    pub const fn pointee(self) -> Self {
        Self(self.0 & ((1 << POINTER_SHIFT) - 1))
    }

    /// The pointer type with the same address space and access mode, to `store_type`.
    #[inline]
    pub const fn with_pointee(self, store_type: Self) -> Self {
        Self(self.0 - self.pointee().0 + store_type.0)
    }

    /// The component type of a scalar, vector or matrix.
    #[inline]
    pub const fn scalar(self) -> Option<Scalar> {
        if self.0 < MATRIX_START {
            return Some(Scalar::ALL[self.0 as usize / 4]);
        }
        cold_path();
        if self.0 < MATRIX_END {
            let float_index = (self.0 - MATRIX_START) / MATRIX_SHAPE_COUNT;
            Some((const { &FLOATS }).float_to_scalar[float_index as usize])
        } else {
            None
        }
    }

    /// The component count of a vector, or 1 for a scalar.
    #[inline]
    pub const fn component_count(self) -> Option<u32> {
        if self.0 < MATRIX_START { Some(self.0 % 4 + 1) } else { None }
    }

    /// The columns and rows of a matrix.
    #[inline]
    pub const fn columns_and_rows(self) -> Option<(u32, u32)> {
        if unlikely(self.is_matrix()) {
            let shape = (self.0 - MATRIX_START) % MATRIX_SHAPE_COUNT;
            Some((shape / 3 + 2, shape % 3 + 2))
        } else {
            None
        }
    }

    #[inline]
    pub const fn is_scalar(self) -> bool {
        matches!(self.component_count(), Some(1))
    }

    #[inline]
    pub const fn is_vector(self) -> bool {
        matches!(self.component_count(), Some(2..))
    }

    #[inline]
    pub const fn is_matrix(self) -> bool {
        MATRIX_START <= self.0 && self.0 < MATRIX_END
    }

    /// Replaces the component type of a scalar, vector or matrix. Any other type is unchanged.
    #[inline]
    pub const fn with_scalar(self, scalar: Scalar) -> Self {
        match (self.component_count(), self.columns_and_rows()) {
            (Some(component_count), _) => Self::vector(scalar, component_count),
            (_, Some((columns, rows))) => Self::matrix(scalar, columns, rows),
            _ => self,
        }
    }

    /// Decodes the id `index`, which is less than `FIXED_TYPE_COUNT`.
    pub(super) const fn decode_fixed(index: usize) -> Type {
        let id = Self(index as u32);
        match (id.scalar(), id.component_count(), id.columns_and_rows()) {
            (Some(scalar), Some(1), _) => Type::Scalar(scalar),
            (Some(scalar), Some(component_count), _) => Type::Vector { scalar, component_count },
            (Some(scalar), _, Some((columns, rows))) => Type::Matrix { scalar, columns, rows },
            _ if id.0 == Self::VOID.0 => Type::Void,
            _ => Type::Invalid,
        }
    }
}

/// Pointers have no index: look up their [`pointee`](TypeId::pointee).
impl Id for TypeId {
    #[inline]
    fn from_index(index: usize) -> Self {
        Self(index as u32)
    }

    #[inline]
    fn index(self) -> usize {
        self.0 as usize
    }
}
