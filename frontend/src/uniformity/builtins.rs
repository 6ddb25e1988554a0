//! The uniformity tags of the built-in functions.
//!
//! WGSL: Uniformity Rules for Function Calls

use wgslc_ir::{
    Access, Builtin, BuiltinCategory, FunctionFlags, InstId, Op, Severity, Texture, TextureClass,
    Type, TypeFlags, UniformityRequirement,
};

use super::{Context, UniformityScope};
use crate::filters::TriggeringRule;

/// A uniformity requirement, and the builtin call from which it originates.
#[derive(Clone, Copy)]
pub(super) struct Requirement {
    pub severity: Severity,
    pub builtin_call: InstId,
    pub kind: RequirementKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum RequirementKind {
    /// The builtin has CallSiteRequiredToBeUniform.
    CallSite,
    /// The builtin's parameter with this name has ParameterRequiredToBeUniform.
    Parameter(&'static str),
}

/// The triggering rule of a failure at `builtin`. A barrier has none, so it cannot be filtered.
pub(super) fn get_triggering_rule(builtin: Builtin) -> Option<TriggeringRule> {
    match builtin.uniformity_requirement()? {
        UniformityRequirement::Derivative => Some(TriggeringRule::DerivativeUniformity),
        UniformityRequirement::Subgroup => Some(TriggeringRule::SubgroupUniformity),
        UniformityRequirement::Barrier => None,
    }
}

impl Context<'_> {
    /// The call site tag of `builtin` at `call`, after diagnostic filters.
    #[inline]
    pub(super) fn get_requirement(self, call: InstId, builtin: Builtin) -> Option<Requirement> {
        if !builtin.function_flags().intersects(self.scope.get_operations()) {
            return None;
        }
        let severity = match get_triggering_rule(builtin) {
            Some(rule) => self.filters.get_severity(rule, self.module.code[call].span)?,
            None => Severity::Error,
        };
        Some(Requirement { severity, builtin_call: call, kind: RequirementKind::CallSite })
    }

    /// The call site tag of `id` after diagnostic filters, if it is a subgroup matrix operation or,
    /// as in Tint, the declaration of a variable that contains such a matrix.
    // gpuweb proposals/subgroup-matrix.md: Uniformity
    #[inline]
    pub(super) fn get_matrix_requirement(self, id: InstId) -> Option<Requirement> {
        let (code, types) = (&self.module.code, &self.module.types);
        let is_required = self.scope.get_operations().contains(FunctionFlags::SUBGROUP_MATRIX)
            && (matches!(code[id].op, Op::SubgroupMatrix(_))
                || types.flags(code[id].ty.pointee()).contains(TypeFlags::SUBGROUP_MATRIX));
        let rule = is_required.then_some(TriggeringRule::SubgroupMatrixUniformity)?;
        let severity = self.filters.get_severity(rule, code[id].span)?;
        Some(Requirement { severity, builtin_call: id, kind: RequirementKind::CallSite })
    }

    /// Whether `builtin` has the function tag ReturnValueMayBeNonUniform at `call`.
    pub(super) fn may_return_non_uniform(self, call: InstId, builtin: Builtin) -> bool {
        let module = self.module;
        match builtin.category() {
            BuiltinCategory::Atomic | BuiltinCategory::Derivative | BuiltinCategory::Ray => true,
            BuiltinCategory::Texture if builtin == Builtin::TextureLoad => matches!(
                module.types.get(module.type_of(module.code.operands(call)[0])),
                Type::Texture(Texture {
                    class: TextureClass::Storage(_, Access::ReadWrite | Access::Atomic),
                    ..
                })
            ),
            BuiltinCategory::Texture => {
                builtin.function_flags().contains(FunctionFlags::DERIVATIVE)
            }
            BuiltinCategory::Subgroup | BuiltinCategory::Quad => {
                !(builtin.has_subgroup_uniform_result() && self.scope == UniformityScope::Subgroup)
            }
            BuiltinCategory::Value
            | BuiltinCategory::Barrier
            | BuiltinCategory::WorkgroupUniformLoad
            | BuiltinCategory::ArrayLength
            | BuiltinCategory::BufferView
            | BuiltinCategory::BufferLength
            | BuiltinCategory::TextureAtomic
            | BuiltinCategory::DebugPrintf => false,
        }
    }
}
