//! Ranking of candidate overloads for the diagnostic of a call that matches none.

use super::pattern::TypePattern;
use super::{Builtin, Overload, ResolvedOverload};
use crate::{Dialect, Type, TypeId, Types};

/// The differences between a call and one overload.
#[derive(Clone, Debug)]
pub struct OverloadMismatch {
    pub overload: &'static Overload,
    /// The index of each mismatched argument, with the numeric types that are expected there.
    pub arguments: Vec<(usize, Vec<TypeId>)>,
    /// The number of missing or extra arguments.
    pub arity_difference: usize,
    /// Whether a texture or pointer argument is mismatched.
    pub is_resource_mismatch: bool,
    /// The number of arguments that differ by more than a scalar type or an access mode.
    shape_mismatch_count: usize,
}

impl Builtin {
    /// Compares `argument_types` with each overload, and sorts the results closest first.
    #[cold]
    pub fn rank_mismatches(
        self,
        types: &Types,
        argument_types: &[TypeId],
        dialect: Dialect,
    ) -> Vec<OverloadMismatch> {
        let compare_overload =
            |overload| OverloadMismatch::new(types, overload, argument_types, dialect);
        let overloads =
            self.overloads().iter().filter(|overload| dialect.includes(overload.dialect));
        let mut mismatches: Vec<_> = overloads.map(compare_overload).collect();
        mismatches.sort_by_key(|mismatch| {
            let error_count = mismatch.arity_difference + mismatch.arguments.len();
            (mismatch.is_resource_mismatch, error_count, mismatch.shape_mismatch_count)
        });
        mismatches
    }
}

impl OverloadMismatch {
    fn new(
        types: &Types,
        overload: &'static Overload,
        argument_types: &[TypeId],
        dialect: Dialect,
    ) -> Self {
        let (count, arity) = (argument_types.len(), overload.arity());
        let arity_difference = count.abs_diff(count.clamp(*arity.start(), *arity.end()));
        let mut resolved = ResolvedOverload::new(overload, false).restrict_to(dialect);
        let mut mismatched = Vec::new();
        let (mut is_resource_mismatch, mut shape_mismatch_count) = (false, arity_difference);
        for (index, (parameter, &ty)) in overload.parameters.iter().zip(argument_types).enumerate()
        {
            if let Some(narrowed) = resolved.bind_argument(types, parameter.pattern, ty) {
                resolved = narrowed;
                continue;
            }
            let has_matching_shape = match (parameter.pattern, types.get(ty)) {
                (TypePattern::Numeric(shape, _), _) => resolved.bind_shape(shape, ty).is_some(),
                (TypePattern::Texture(set), Type::Texture(texture)) => {
                    set.contains_similar(texture)
                }
                _ => false,
            };
            shape_mismatch_count += usize::from(!has_matching_shape);
            is_resource_mismatch |=
                matches!(parameter.pattern, TypePattern::Texture(_) | TypePattern::Pointer(_));
            mismatched.push((index, parameter.pattern, ty));
        }
        let arguments = mismatched
            .into_iter()
            .map(|(index, pattern, ty)| (index, resolved.list_expected_types(pattern, ty)))
            .collect();
        Self { overload, arguments, arity_difference, is_resource_mismatch, shape_mismatch_count }
    }
}
