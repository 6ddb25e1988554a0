//! Overload resolution by constraint propagation.
//!
//! The overloads of a builtin differ in shape, so a call matches at most one. Each argument then
//! narrows the candidate set of the scalar type `S`, and the lowest conversion rank is selected.
// WGSL: Overload Resolution

use super::pattern::{PointerPattern, ScalarPattern, ShapePattern, TypePattern};
use super::scalar_set::ScalarSet;
use super::{Builtin, Overload};
use crate::{Access, AddressSpace, ArraySize, Dialect, Names, Scalar, Type, TypeId, Types};

/// An overload, with the bindings that the arguments give its type variables.
#[derive(Clone, Copy, Debug)]
pub struct ResolvedOverload {
    pub overload: &'static Overload,
    /// The remaining candidates for `S`; never empty.
    candidates: ScalarSet,
    /// The type of the argument that bound the variable shape, or of the pointer argument.
    bound_type: Option<TypeId>,
}

impl Builtin {
    /// Selects the overload for `argument_types`. A parameter can be abstract only if `all_const`,
    /// which says that every argument is a const-expression.
    #[inline]
    pub fn resolve_overload(
        self,
        types: &Types,
        argument_types: &[TypeId],
        all_const: bool,
        dialect: Dialect,
    ) -> Option<ResolvedOverload> {
        for overload in self.overloads() {
            if !overload.arity().contains(&argument_types.len())
                || !dialect.includes(overload.dialect)
            {
                continue;
            }
            let unbound = ResolvedOverload::new(overload, all_const);
            let mut pairs = overload.parameters.iter().zip(argument_types);
            let resolved = pairs.try_fold(unbound, |resolved, (parameter, &ty)| {
                resolved.bind_argument(types, parameter.pattern, ty)
            });
            if resolved.is_some() {
                return resolved;
            }
        }
        None
    }
}

impl ResolvedOverload {
    #[inline]
    pub(super) fn new(overload: &'static Overload, all_const: bool) -> Self {
        let domain = overload.scalar_domain;
        let candidates = if all_const { domain } else { domain.difference(ScalarSet::ABSTRACT) };
        Self { overload, candidates, bound_type: None }
    }

    /// Keeps the candidates for `S` that exist in `dialect`.
    pub(super) fn restrict_to(self, dialect: Dialect) -> Self {
        Self { candidates: self.candidates.restrict_to(dialect), ..self }
    }

    /// Keeps the candidates for `S` that `source` converts to.
    #[inline]
    fn narrow_candidates(self, source: Scalar) -> Option<Self> {
        let candidates = self.candidates.intersect(ScalarSet::from_conversion_targets(source))?;
        Some(Self { candidates, ..self })
    }

    /// Matches an argument of type `ty` against `pattern`, and returns the updated bindings.
    #[inline]
    pub(super) fn bind_argument(
        self,
        types: &Types,
        pattern: TypePattern,
        ty: TypeId,
    ) -> Option<Self> {
        if let TypePattern::Numeric(shape, scalar_pattern) = pattern {
            let scalar = ty.scalar()?;
            return self.bind_shape(shape, ty)?.bind_scalar(scalar_pattern, scalar);
        }
        match (pattern, types.get(ty)) {
            (TypePattern::Texture(set), Type::Texture(texture)) if set.contains(texture) => {
                self.narrow_candidates(texture.class.scalar())
            }
            (TypePattern::Sampler(expected), Type::Sampler(kind)) if kind == expected => Some(self),
            (TypePattern::AccelerationStructure, Type::AccelerationStructure { .. }) => Some(self),
            (TypePattern::FixedStruct(kind), Type::Struct(_)) => {
                (types.as_result_struct(ty) == Some(kind)).then_some(self)
            }
            (TypePattern::Pointer(pointer_pattern), Type::Pointer { space, access, store }) => {
                let bound = Self { bound_type: Some(ty), ..self };
                let is_workgroup = space == AddressSpace::Workgroup;
                match (pointer_pattern, types.get(store)) {
                    (
                        PointerPattern::RuntimeArray,
                        Type::Array { count: ArraySize::Runtime, .. },
                    )
                    | (PointerPattern::Buffer, Type::Buffer(_)) => Some(bound),
                    (PointerPattern::Atomic, Type::Atomic(scalar))
                        if access == Access::ReadWrite =>
                    {
                        self.narrow_candidates(scalar)
                    }
                    (PointerPattern::ReadOnlyAtomic, Type::Atomic(scalar))
                        if access == Access::Read =>
                    {
                        self.narrow_candidates(scalar)
                    }
                    (PointerPattern::WorkgroupAtomic, Type::Atomic(scalar)) if is_workgroup => {
                        self.narrow_candidates(scalar)
                    }
                    (PointerPattern::WorkgroupValue, _) if is_workgroup => {
                        types.flags(store).is_constructible().then_some(bound)
                    }
                    (PointerPattern::RayQuery, Type::RayQuery { .. })
                    | (
                        PointerPattern::VertexReturnRayQuery,
                        Type::RayQuery { vertex_return: true },
                    )
                    | (PointerPattern::HitObject, Type::HitObject) => Some(self),
                    (PointerPattern::RayPayload, _) => {
                        matches!(space, AddressSpace::RayPayload | AddressSpace::IncomingRayPayload)
                            .then_some(self)
                    }
                    _ => None,
                }
            }
            _ => None,
        }
    }

    #[inline]
    pub(super) fn bind_shape(self, shape: ShapePattern, ty: TypeId) -> Option<Self> {
        let component_count = ty.component_count();
        let is_consistent =
            || self.bound_type.is_none_or(|bound| bound.component_count() == component_count);
        let is_match = match shape {
            ShapePattern::Fixed(count) => return (component_count == Some(count)).then_some(self),
            ShapePattern::ScalarOrVector => component_count.is_some() && is_consistent(),
            ShapePattern::Vector => ty.is_vector() && is_consistent(),
            ShapePattern::Matrix | ShapePattern::TransposedMatrix => ty.is_matrix(),
            ShapePattern::SquareMatrix => {
                ty.columns_and_rows().is_some_and(|(columns, rows)| columns == rows)
            }
        };
        is_match.then_some(Self { bound_type: Some(ty), ..self })
    }

    #[inline]
    fn bind_scalar(self, pattern: ScalarPattern, scalar: Scalar) -> Option<Self> {
        match pattern {
            ScalarPattern::Variable => self.narrow_candidates(scalar),
            ScalarPattern::Fixed(expected) => scalar.converts_to(expected).then_some(self),
            ScalarPattern::Index => {
                (scalar.converts_to(Scalar::I32) || scalar == Scalar::U32).then_some(self)
            }
            // In the spec an `i32` exponent makes `S` concrete. The CTS and browsers let `S` stay
            // abstract, which accepts a superset of the programs.
            ScalarPattern::Exponent => scalar.converts_to(Scalar::I32).then_some(self),
        }
    }

    /// The candidate for `S` with the lowest conversion rank.
    #[inline]
    fn select_scalar(self) -> Scalar {
        self.candidates.iter().next().expect("the candidate set is never empty")
    }

    /// Substitutes the bindings into a numeric pattern.
    #[inline]
    fn instantiate_numeric(self, shape: ShapePattern, scalar_pattern: ScalarPattern) -> TypeId {
        let scalar = match scalar_pattern {
            ScalarPattern::Fixed(scalar) => scalar,
            ScalarPattern::Variable => self.select_scalar(),
            ScalarPattern::Exponent if self.select_scalar().is_abstract() => Scalar::AbstractInt,
            ScalarPattern::Exponent | ScalarPattern::Index => Scalar::I32,
        };
        let bound_type = self.bound_type.unwrap_or(TypeId::from_scalar(scalar));
        match (shape, bound_type.columns_and_rows()) {
            (ShapePattern::Fixed(component_count), _) => TypeId::vector(scalar, component_count),
            (ShapePattern::TransposedMatrix, Some((columns, rows))) => {
                TypeId::matrix(scalar, rows, columns)
            }
            _ => bound_type.with_scalar(scalar),
        }
    }

    /// The numeric types that still match `pattern`. An unbound shape is taken from `actual_type`.
    pub(super) fn list_expected_types(
        self,
        pattern: TypePattern,
        actual_type: TypeId,
    ) -> Vec<TypeId> {
        let TypePattern::Numeric(shape, scalar_pattern) = pattern else { return Vec::new() };
        let bound = self.bind_shape(shape, actual_type).unwrap_or(self);
        if bound.bound_type.is_none() && !matches!(shape, ShapePattern::Fixed(_)) {
            return Vec::new();
        }
        let ty = bound.instantiate_numeric(shape, scalar_pattern);
        match scalar_pattern {
            ScalarPattern::Variable => {
                self.candidates.iter().map(|scalar| ty.with_scalar(scalar)).collect()
            }
            ScalarPattern::Index => vec![ty, ty.with_scalar(Scalar::U32)],
            ScalarPattern::Fixed(_) | ScalarPattern::Exponent => vec![ty],
        }
    }

    /// The type that the argument at `index`, of type `argument_type`, converts to.
    #[inline]
    pub fn parameter_type(self, index: usize, argument_type: TypeId) -> TypeId {
        match self.overload.parameters[index].pattern {
            TypePattern::Numeric(shape, scalar_pattern)
                if argument_type.scalar().is_some_and(Scalar::is_abstract) =>
            {
                self.instantiate_numeric(shape, scalar_pattern)
            }
            _ => argument_type,
        }
    }

    /// The type of the call. Only a buffer view uses `template_type`.
    #[inline]
    pub fn result_type(
        self,
        types: &mut Types,
        names: &mut Names,
        template_type: TypeId,
    ) -> TypeId {
        match (self.overload.result, self.bound_type) {
            (TypePattern::Numeric(shape, scalar_pattern), _) => {
                self.instantiate_numeric(shape, scalar_pattern)
            }
            (TypePattern::Struct(make_kind), _) => {
                let ty =
                    self.instantiate_numeric(ShapePattern::ScalarOrVector, ScalarPattern::Variable);
                types.intern_result_struct(names, make_kind(ty))
            }
            (TypePattern::FixedStruct(kind), _) => types.intern_result_struct(names, kind),
            (TypePattern::VertexPositions, _) => {
                types.intern_array(TypeId::vector(Scalar::F32, 3), ArraySize::Fixed(3))
            }
            (TypePattern::StoreType, Some(pointer)) => pointer.pointee(),
            (TypePattern::ViewPointer, Some(pointer)) => pointer.with_pointee(template_type),
            _ => TypeId::VOID,
        }
    }
}

/// The parameter type of the overload of `bitcast<target_type>` for `argument_type`, if any.
// WGSL: Bit Reinterpretation Built-in Functions
#[inline]
pub fn resolve_bitcast_source(argument_type: TypeId, target_type: TypeId) -> Option<TypeId> {
    let (scalar, component_count) = argument_type.scalar().zip(argument_type.component_count())?;
    let (target, target_count) = target_type.scalar().zip(target_type.component_count())?;
    if target == Scalar::Bool || target.is_abstract() {
        return None;
    }
    // This overload has an abstract parameter, so its conversion rank is lower than that of `i32`.
    // A dialect's integer types have it too.
    let has_abstract_overload = target.is_integer() && target != Scalar::I32;
    if has_abstract_overload && (scalar, component_count) == (Scalar::AbstractInt, target_count) {
        return Some(target_type);
    }
    // An abstract argument converts to a dialect's type only if the target is such a type.
    let dialect = if scalar.is_abstract() { target.dialect() } else { scalar.dialect() };
    let candidates = ScalarSet::from_conversion_targets(scalar)
        .intersect(ScalarSet::CONCRETE.restrict_to(dialect))?;
    let target_size = target.size() * target_count;
    let source = candidates.iter().find(|source| source.size() * component_count == target_size)?;
    Some(TypeId::vector(source, component_count))
}
