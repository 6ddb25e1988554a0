//! Type checking of calls to built-in functions.
//!
//! WGSL: Built-in Functions

mod debug_printf;
mod dialect;
mod mismatch;
mod templated;

use std::ops::RangeInclusive;

use wgslc_ir::{Builtin, Diagnostic, Dialect, Op, Parameter, ResolvedOverload, Span, TypeId};

use super::{Call, Checked, Checker, EvaluationStage, MemoryAccess, Operand, RestrictionCause};
use crate::Departure;

impl Checker<'_> {
    /// Checks `call`, whose arguments are already loaded into `operands`.
    pub fn check_builtin_call(
        &mut self,
        builtin: Builtin,
        call: &Call,
        operands: &mut [Operand],
    ) -> Checked<Operand> {
        if let Some(feature) = builtin.required_feature() {
            self.require_feature(feature, self.get_span(call.callee), format_args!("`{builtin}`"))?;
        }
        if builtin.dialect() != Dialect::Webgpu {
            return self.check_dialect_call(builtin, call, operands);
        }
        if builtin.is_must_use() {
            self.require_result_used(call)?;
        }
        if builtin.takes_template() {
            return self.check_templated_call(builtin, call, operands);
        }
        self.reject_template_list(call.callee, call.template)?;
        let Some(resolved) = self.resolve_builtin_overload(builtin, operands) else {
            return self.check_unmatched_call(builtin, call, operands);
        };
        let ty = self.convert_arguments(&resolved, call, operands, TypeId::VOID)?;
        let op = Op::Builtin(builtin);
        if builtin.is_const() {
            return self.apply_operation(op, ty, operands, call.span);
        }
        if builtin.is_atomic() {
            self.check_float_atomic(builtin, operands[0], call)?;
        }
        self.record_builtin_effects(builtin, operands, call.span);
        Ok(Operand::from_runtime_value(
            ty,
            self.emit_checked_instruction(op, ty, operands, call.span)?,
        ))
    }

    /// Resolves the overload, converts `operands` to its parameter types and returns its result
    /// type.
    // WGSL: Overload Resolution
    fn apply_overload(
        &mut self,
        builtin: Builtin,
        call: &Call,
        operands: &mut [Operand],
        template: TypeId,
    ) -> Checked<TypeId> {
        let Some(resolved) = self.resolve_builtin_overload(builtin, operands) else {
            return Err(
                self.report_diagnostic(|| self.build_overload_error(builtin, call, operands))
            );
        };
        self.convert_arguments(&resolved, call, operands, template)
    }

    /// Converts `operands` to the parameter types of `resolved`, and returns its result type.
    #[inline]
    fn convert_arguments(
        &mut self,
        resolved: &ResolvedOverload,
        call: &Call,
        operands: &mut [Operand],
        template: TypeId,
    ) -> Checked<TypeId> {
        let mut status = Ok(());
        for (index, (operand, &argument)) in operands.iter_mut().zip(call.arguments).enumerate() {
            let (ty, parameter) = (
                resolved.parameter_type(index, operand.ty()),
                &resolved.overload.parameters[index],
            );
            if ty != operand.ty() {
                *operand = self.materialize_operand(*operand, ty, self.get_span(argument))?;
            }
            if let Some(range) = parameter.const_range() {
                let span = self.get_span(argument);
                status = status.and(self.require_const_in_range(range, parameter, *operand, span));
            }
        }
        status?;
        Ok(resolved.result_type(&mut self.module.types, &mut self.module.names, template))
    }

    #[inline]
    fn resolve_builtin_overload(
        &self,
        builtin: Builtin,
        operands: &[Operand],
    ) -> Option<ResolvedOverload> {
        let mut types = [TypeId::VOID; Builtin::MAX_ARGUMENTS];
        let types = types.get_mut(..operands.len())?;
        for (ty, operand) in types.iter_mut().zip(operands) {
            *ty = operand.ty();
        }
        builtin.resolve_overload(
            &self.module.types,
            types,
            EvaluationStage::from_operands(operands) == EvaluationStage::Const,
            self.dialect(),
        )
    }

    // WGSL: Texture Built-in Functions; Subgroup Built-in Functions
    fn require_const_in_range(
        &mut self,
        range: RangeInclusive<i64>,
        parameter: &Parameter,
        operand: Operand,
        span: Span,
    ) -> Checked<()> {
        let name = parameter.name;
        let Some(id) = self.intern_constant(operand) else {
            return Err(self.report_diagnostic(|| {
                let reason = match operand.evaluation_stage() {
                    EvaluationStage::Override => "this depends on an `override`",
                    _ => "this is not known until the shader runs",
                };
                Diagnostic::error(span, format!("the `{name}` argument must be a const-expression"))
                    .with_label(span, reason)
            }));
        };
        let mut components =
            self.module.constants.components(id).filter_map(|component| component.as_integer());
        let Some(value) = components.find(|value| !range.contains(value)) else { return Ok(()) };
        let (min, max) = range.into_inner();
        let prefix = if operand.ty().is_vector() { "each component of " } else { "" };
        let build_error = || {
            Diagnostic::error(
                span,
                format!("{prefix}`{name}` must be from {min} to {max}, not {value}"),
            )
        };
        match name {
            "offset" => self.report_departure(Departure::TexelOffset, build_error),
            "id" if value > max => self.report_departure(Departure::ConstantArgument, build_error),
            _ => Err(self.report_diagnostic(build_error)),
        }
    }

    /// Records the function flags, stage restrictions and memory accesses of a runtime call.
    fn record_builtin_effects(&mut self, builtin: Builtin, operands: &[Operand], span: Span) {
        self.function.flags |= builtin.function_flags();
        if let Some(stages) = builtin.allowed_stages(self.dialect()) {
            self.restrict_stages(stages, span, RestrictionCause::Builtin(builtin));
        }
        if builtin.reads_pointer() {
            self.record_access(operands[0], MemoryAccess::READ);
        }
        if builtin.writes_pointer() {
            self.record_write(operands[0], span);
        }
    }
}
