//! Abstract values: what is known about a value in each invocation of a workgroup.

use super::bits::{Bits, Tables};
use smallvec::SmallVec;
use wgslc_ir::{List, Pool, Scalar, TypeId, Types, Value};

/// The offset of an access that is out of bounds. It is absorbing under saturating addition.
pub const INVALID_OFFSET: u32 = u32::MAX;

/// Whether `ty` is a scalar or vector that [`Bits`] can represent.
#[inline]
pub fn is_tracked_type(ty: TypeId) -> bool {
    matches!(ty.scalar(), Some(Scalar::U32 | Scalar::I32 | Scalar::Bool))
}

/// Whether a value of type `ty` can be other than [`AbstractValue::Unknown`]. A structure can be an
/// entry point's input.
#[inline]
pub fn can_be_known(types: &Types, ty: TypeId) -> bool {
    is_tracked_type(ty) || types.as_struct(ty).is_some()
}

/// A pointer into a workgroup variable that is being analyzed.
#[derive(Clone, Copy)]
pub struct WorkgroupPointer {
    /// The index of the variable among the candidates.
    pub variable: u8,
    pub ty: TypeId,
    /// In leaves: scalars, atomics, vectors and matrix columns. `None` if it is unknown, and for a
    /// component, whose store may read and write its whole vector (WGSL: Memory Operation).
    pub offset: Option<Bits>,
}

#[derive(Clone, Copy, Default)]
pub enum AbstractValue {
    #[default]
    Unknown,
    Scalar(Bits),
    /// A vector or a structure.
    Composite(List<AbstractValue>),
    Workgroup(WorkgroupPointer),
    /// A pointer to a function or private variable.
    Local(Value),
    /// A pointer into such a variable, with its index if it is a direct and constant one.
    LocalElement(Value, Option<u32>),
}

impl AbstractValue {
    pub fn from_u32(bits: u32) -> Self {
        Self::Scalar(Bits::Uniform(bits))
    }

    pub fn is_unknown(self) -> bool {
        matches!(self, Self::Unknown)
    }
}

/// The storage that abstract values refer to.
pub struct Values {
    pub tables: Tables,
    elements: Pool<AbstractValue>,
}

impl Values {
    pub fn new(invocation_count: usize) -> Self {
        Self { tables: Tables::new(invocation_count), elements: Pool::with_capacity(16) }
    }

    /// The composite whose element at each index below `count` is `get_element(index)`.
    pub fn add_composite(
        &mut self,
        count: usize,
        mut get_element: impl FnMut(&mut Self, usize) -> AbstractValue,
    ) -> AbstractValue {
        let elements: SmallVec<[_; 4]> = (0..count).map(|index| get_element(self, index)).collect();
        AbstractValue::Composite(self.elements.add_list(elements))
    }

    pub fn get_element(&self, composite: AbstractValue, index: usize) -> AbstractValue {
        let AbstractValue::Composite(list) = composite else { return AbstractValue::Unknown };
        self.elements[list].get(index).copied().unwrap_or_default()
    }

    /// Whether two values of variables, which are not pointers, are known to the same extent.
    pub fn are_equal(&self, left: AbstractValue, right: AbstractValue) -> bool {
        use AbstractValue::{Composite, Scalar, Unknown};
        match (left, right) {
            (Scalar(left), Scalar(right)) => self.tables.are_equal(left, right),
            (Composite(left), Composite(right)) => {
                (self.elements[left].iter().zip(&self.elements[right]))
                    .all(|(&left, &right)| self.are_equal(left, right))
            }
            _ => matches!((left, right), (Unknown, Unknown)),
        }
    }

    /// Applies `apply` to each pair of components. A scalar pairs with every component.
    pub fn map_components(
        &mut self,
        left: AbstractValue,
        right: AbstractValue,
        apply: &impl Fn(&mut Tables, Bits, Bits) -> Option<Bits>,
    ) -> AbstractValue {
        use AbstractValue::{Composite, Scalar, Unknown};
        let count = match (left, right) {
            (Scalar(left), Scalar(right)) => {
                return apply(&mut self.tables, left, right).map_or(Unknown, Scalar);
            }
            (Composite(list), Scalar(_) | Composite(_)) | (Scalar(_), Composite(list)) => {
                list.len()
            }
            _ => return Unknown,
        };
        self.add_composite(count, |this, index| {
            let [left, right] = [left, right].map(|value| match value {
                Scalar(_) => value,
                _ => this.get_element(value, index),
            });
            this.map_components(left, right, apply)
        })
    }
}
