//! Feasible automatic conversions, and concretization of abstract types.
// WGSL: Conversion Rank

use super::{ResultStruct, Type, TypeFlags, TypeId, Types};
use crate::{Names, Scalar};

impl Scalar {
    /// Whether a value of this type converts automatically to `to`, or already has that type.
    #[inline]
    pub const fn converts_to(self, to: Self) -> bool {
        match self {
            Self::AbstractInt => to.is_integer() || to.is_float(),
            Self::AbstractFloat => to.is_float(),
            _ => self as u8 == to as u8,
        }
    }

    /// The lowest-rank type that `self` and `other` convert to, which is always one of the two.
    #[inline]
    pub fn common_type(self, other: Self) -> Option<Self> {
        if self.converts_to(other) { Some(other) } else { other.converts_to(self).then_some(self) }
    }

    /// The concrete type with the lowest conversion rank from this type.
    #[inline]
    pub const fn concretize(self) -> Self {
        match self {
            Self::AbstractInt => Self::I32,
            Self::AbstractFloat => Self::F32,
            _ => self,
        }
    }
}

impl Types {
    /// The concrete type with the lowest conversion rank from `ty`.
    #[inline]
    pub fn concretize(&mut self, names: &mut Names, ty: TypeId) -> TypeId {
        match ty.scalar() {
            Some(scalar) if scalar.is_abstract() => ty.with_scalar(scalar.concretize()),
            None if self.flags(ty).contains(TypeFlags::ABSTRACT) => {
                self.concretize_aggregate(names, ty)
            }
            _ => ty,
        }
    }

    fn concretize_aggregate(&mut self, names: &mut Names, ty: TypeId) -> TypeId {
        if let Type::Array { element, count, .. } = self.get(ty) {
            let element = self.concretize(names, element);
            return self.intern_array(element, count);
        }
        let kind = match self.as_result_struct(ty) {
            Some(ResultStruct::Frexp(float_type)) => {
                ResultStruct::Frexp(float_type.with_scalar(Scalar::F32))
            }
            Some(ResultStruct::Modf(float_type)) => {
                ResultStruct::Modf(float_type.with_scalar(Scalar::F32))
            }
            _ => return ty,
        };
        self.intern_result_struct(names, kind)
    }

    /// Whether a value of type `from` converts automatically to `to`, or already has that type.
    /// Pointers to buffers, which convert only as arguments, are not covered.
    #[inline]
    pub fn converts_to(&self, from: TypeId, to: TypeId) -> bool {
        from == to
            || self.flags(from).contains(TypeFlags::ABSTRACT)
                && self.is_feasible_conversion(from, to)
    }

    fn is_feasible_conversion(&self, from: TypeId, to: TypeId) -> bool {
        if let (Some(source), Some(target)) = (from.scalar(), to.scalar()) {
            return source.converts_to(target)
                && (from.component_count(), from.columns_and_rows())
                    == (to.component_count(), to.columns_and_rows());
        }
        if let (
            Type::Array { element, count, .. },
            Type::Array { element: target_element, count: target_count, .. },
        ) = (self.get(from), self.get(to))
        {
            return count == target_count && self.converts_to(element, target_element);
        }
        match (self.as_result_struct(from), self.as_result_struct(to)) {
            (Some(ResultStruct::Frexp(from)), Some(ResultStruct::Frexp(to)))
            | (Some(ResultStruct::Modf(from)), Some(ResultStruct::Modf(to))) => {
                self.converts_to(from, to)
            }
            _ => false,
        }
    }

    /// The lowest-rank type that `left` and `right` convert to, which is always one of the two.
    #[inline]
    pub fn common_type(&self, left: TypeId, right: TypeId) -> Option<TypeId> {
        if self.converts_to(left, right) {
            Some(right)
        } else {
            self.converts_to(right, left).then_some(left)
        }
    }

    /// Identifies a predeclared structure.
    pub fn as_result_struct(&self, ty: TypeId) -> Option<ResultStruct> {
        self.as_struct(ty)?.predeclared
    }
}
