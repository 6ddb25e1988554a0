//! Types, and their memory layout in bytes (WGSL: Memory Layout).

use std::rc::Rc;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Bool,
    I32,
    U32,
    F32,
    I64,
    U64,
    I16,
    U16,
}

impl Scalar {
    /// A `bool` has the width of its memory layout.
    pub fn bit_width(self) -> u32 {
        match self {
            Self::I16 | Self::U16 => 16,
            Self::Bool | Self::I32 | Self::U32 | Self::F32 => 32,
            Self::I64 | Self::U64 => 64,
        }
    }

    pub fn size_in_bytes(self) -> usize {
        self.bit_width() as usize / 8
    }

    pub fn is_integer(self) -> bool {
        !matches!(self, Self::Bool | Self::F32)
    }

    pub fn is_signed_integer(self) -> bool {
        matches!(self, Self::I16 | Self::I32 | Self::I64)
    }

    /// The low bits of `bits` that a value of this type has.
    pub fn truncate_bits(self, bits: u64) -> u64 {
        bits & u64::MAX >> (u64::BITS - self.bit_width())
    }

    /// The value of the integer or `bool` whose bit pattern is `bits`.
    pub fn decode_integer(self, bits: u64) -> i128 {
        let sign_bit = i128::from(self.is_signed_integer()) << (self.bit_width() - 1);
        (i128::from(bits) ^ sign_bit) - sign_bit
    }

    /// Whether this integer type represents `value`.
    pub fn contains_integer(self, value: i128) -> bool {
        self.decode_integer(self.truncate_bits(value as u64)) == value
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    Scalar(Scalar),
    Vector(Scalar, usize),
    Matrix { columns: usize, rows: usize },
    Array(Rc<Type>, usize),
    Struct(Rc<Struct>),
}

#[derive(Debug, PartialEq, Eq)]
pub struct Struct {
    pub name: String,
    pub members: Vec<Type>,
}

pub const BOOL: Type = Type::Scalar(Scalar::Bool);
pub const I32: Type = Type::Scalar(Scalar::I32);
pub const U32: Type = Type::Scalar(Scalar::U32);
pub const F32: Type = Type::Scalar(Scalar::F32);

pub const BYTES_PER_WORD: usize = 4;

impl Type {
    /// A vector, or a scalar if `component_count` is 1.
    pub fn from_components(scalar: Scalar, component_count: usize) -> Self {
        match component_count {
            1 => Self::Scalar(scalar),
            _ => Self::Vector(scalar, component_count),
        }
    }

    /// The component type and count of a scalar or vector.
    pub fn as_components(&self) -> Option<(Scalar, usize)> {
        match *self {
            Self::Scalar(scalar) => Some((scalar, 1)),
            Self::Vector(scalar, component_count) => Some((scalar, component_count)),
            Self::Matrix { .. } | Self::Array(..) | Self::Struct(_) => None,
        }
    }

    /// Whether this is a matrix, an array or a structure.
    pub fn is_aggregate(&self) -> bool {
        self.as_components().is_none()
    }

    pub fn first_scalar(&self) -> Scalar {
        self.as_components().map_or_else(|| self.element_type(0).first_scalar(), |(ty, _)| ty)
    }

    /// The number of components, columns, elements or members.
    pub fn element_count(&self) -> usize {
        match self {
            Self::Scalar(_) => 0,
            Self::Vector(_, count) | Self::Array(_, count) => *count,
            Self::Matrix { columns, .. } => *columns,
            Self::Struct(structure) => structure.members.len(),
        }
    }

    pub fn element_type(&self, index: usize) -> Self {
        match self {
            Self::Scalar(scalar) | Self::Vector(scalar, _) => Self::Scalar(*scalar),
            Self::Matrix { rows, .. } => Self::Vector(Scalar::F32, *rows),
            Self::Array(element, _) => Self::clone(element),
            Self::Struct(structure) => structure.members[index].clone(),
        }
    }

    pub fn iter_elements(&self) -> impl Iterator<Item = Self> {
        (0..self.element_count()).map(|index| self.element_type(index))
    }

    /// Whether `predicate` is true of this type or of a type nested in it.
    pub fn contains_match(&self, predicate: &impl Fn(&Self) -> bool) -> bool {
        predicate(self)
            || match self {
                Self::Scalar(_) => false,
                Self::Struct(structure) => {
                    structure.members.iter().any(|member| member.contains_match(predicate))
                }
                Self::Vector(..) | Self::Matrix { .. } | Self::Array(..) => {
                    self.element_type(0).contains_match(predicate)
                }
            }
    }

    pub fn contains_type(&self, ty: &Self) -> bool {
        self.contains_match(&|nested| nested == ty)
    }

    pub fn scalar_count(&self) -> usize {
        match self {
            Self::Scalar(_) => 1,
            Self::Struct(structure) => structure.members.iter().map(Self::scalar_count).sum(),
            Self::Vector(..) | Self::Matrix { .. } | Self::Array(..) => {
                self.element_count() * self.element_type(0).scalar_count()
            }
        }
    }

    pub fn alignment_in_bytes(&self) -> usize {
        match self {
            Self::Scalar(scalar) => scalar.size_in_bytes(),
            Self::Vector(scalar, count) => scalar.size_in_bytes() * count.next_power_of_two(),
            Self::Matrix { .. } | Self::Array(..) => self.element_type(0).alignment_in_bytes(),
            Self::Struct(structure) => {
                structure.members.iter().map(Self::alignment_in_bytes).max().unwrap_or(1)
            }
        }
    }

    pub fn size_in_bytes(&self) -> usize {
        if let Some((scalar, component_count)) = self.as_components() {
            return scalar.size_in_bytes() * component_count;
        }
        let last_index = self.element_count() - 1;
        let end = self.element_offset(last_index) + self.element_type(last_index).size_in_bytes();
        end.next_multiple_of(self.alignment_in_bytes())
    }

    /// The length of a buffer that holds this type.
    pub fn size_in_words(&self) -> usize {
        self.size_in_bytes().div_ceil(BYTES_PER_WORD)
    }

    /// The distance between array elements of this type.
    pub fn stride_in_bytes(&self) -> usize {
        self.size_in_bytes().next_multiple_of(self.alignment_in_bytes())
    }

    pub fn element_offset(&self, index: usize) -> usize {
        let Self::Struct(structure) = self else {
            return index * self.element_type(0).stride_in_bytes();
        };
        let previous_end = structure.members[..index].iter().fold(0usize, |end, member| {
            end.next_multiple_of(member.alignment_in_bytes()) + member.size_in_bytes()
        });
        previous_end.next_multiple_of(structure.members[index].alignment_in_bytes())
    }

    /// The offset and type of each scalar, in order.
    pub fn compute_layout(&self) -> Vec<(usize, Scalar)> {
        if let Some((scalar, component_count)) = self.as_components() {
            return (0..component_count)
                .map(|index| (index * scalar.size_in_bytes(), scalar))
                .collect();
        }
        let element_layouts = self.iter_elements().enumerate().flat_map(|(index, element)| {
            let start = self.element_offset(index);
            element.compute_layout().into_iter().map(move |(offset, ty)| (start + offset, ty))
        });
        element_layouts.collect()
    }
}
