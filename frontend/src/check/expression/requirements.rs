//! Requirements that a context places on an expression: its type, evaluation stage or value range.

use std::ops::RangeInclusive;

use wgslc_ir::hint::cold_path;
use wgslc_ir::{Builtin, Diagnostic, Op, Scalar, ScalarValue, TypeFlags, TypeId};

use crate::check::emit::materialize_number;
use crate::check::scalar_rules::is_index_scalar;
use crate::check::{Checked, Checker, EvaluationStage, Operand, Reported};
use crate::syntax::{ExprId, ExprKind};

#[inline(always)]
fn is_index_type(ty: TypeId) -> bool {
    ty.is_scalar() && ty.scalar().is_some_and(is_index_scalar)
}

impl Checker<'_> {
    /// Converts `operand`, the value of `expr`, to `ty`, which `type_expr` declares.
    #[inline(always)]
    pub fn convert_to_declared_type(
        &mut self,
        operand: Operand,
        expr: ExprId,
        ty: TypeId,
        type_expr: ExprId,
    ) -> Checked<Operand> {
        if operand.ty() == ty {
            Ok(operand)
        } else {
            self.apply_automatic_conversion(operand, expr, ty, Some(type_expr))
        }
    }

    /// Converts `operand`, the value of `expr`, to `ty`.
    #[inline(always)]
    pub fn convert_to_type(
        &mut self,
        operand: Operand,
        expr: ExprId,
        ty: TypeId,
    ) -> Checked<Operand> {
        if operand.ty() == ty {
            return Ok(operand);
        }
        materialize_number(operand, ty)
            .map_or_else(|| self.apply_automatic_conversion(operand, expr, ty, None), Ok)
    }

    // WGSL: Conversion Rank
    #[cold]
    #[inline(never)]
    fn apply_automatic_conversion(
        &mut self,
        operand: Operand,
        expr: ExprId,
        ty: TypeId,
        type_expr: Option<ExprId>,
    ) -> Checked<Operand> {
        if !self.module.types.converts_to(operand.ty(), ty) {
            return Err(self.report_type_mismatch(operand.ty(), expr, ty, type_expr));
        }
        self.materialize_operand(operand, ty, self.get_span(expr))
    }

    #[cold]
    pub fn report_type_mismatch(
        &self,
        found: TypeId,
        expr: ExprId,
        expected: TypeId,
        type_expr: Option<ExprId>,
    ) -> Reported {
        let types = &self.module.types;
        if (types.flags(found) | types.flags(expected)).contains(TypeFlags::INVALID) {
            return Reported;
        }
        self.report_diagnostic(|| {
            let name = type_expr.map_or_else(
                || self.display_type(expected).to_string(),
                |type_expr| self.quote_expr(type_expr).into_owned(),
            );
            let text = self.quote_expr(expr);
            let mut error = Diagnostic::error(
                self.get_span(expr),
                format!("expected `{name}`, found `{}`", self.format_type_of(expr, found)),
            );
            error.labels.extend(type_expr.map(|type_expr| {
                (self.get_span(type_expr), "expected because of this".to_owned())
            }));
            match expected.scalar() {
                _ if expected.is_pointer() && expected.pointee() == found => error.with_help(
                    format!("for a pointer to it, write `{}`", self.format_address_of(expr)),
                ),
                _ if found.pointee() == expected
                    && matches!(self.ast[expr].kind, ExprKind::AddressOf(_)) =>
                {
                    error.with_help("remove the `&`")
                }
                _ if found.pointee() == expected => {
                    error.with_help(format!("dereference it: `*{text}`"))
                }
                // Suggesting a conversion of a float literal would hide the error.
                _ if found == TypeId::ABSTRACT_FLOAT => error,
                Some(scalar)
                    if found.component_count().is_some()
                        && found.with_scalar(scalar) == expected =>
                {
                    error.with_help(format!("convert it: `{name}({text})`"))
                }
                _ => error,
            }
        })
    }

    /// Checks an expression that must be a `bool`.
    pub fn check_condition(&mut self, expr: ExprId) -> Checked<Operand> {
        let operand = self.check_value_expression(expr)?;
        self.require_bool(operand, expr, "a condition")
    }

    #[inline]
    pub(super) fn require_bool(
        &self,
        operand: Operand,
        expr: ExprId,
        subject: &str,
    ) -> Checked<Operand> {
        if operand.ty() == TypeId::BOOL {
            return Ok(operand);
        }
        Err(self.report_diagnostic(|| {
            let error = Diagnostic::error(
                self.get_span(expr),
                format!(
                    "{subject} must be a `bool`, not `{}`",
                    self.format_type_of(expr, operand.ty())
                ),
            );
            match operand.ty().scalar() {
                Some(Scalar::Bool) => error.with_help("reduce the vector with `all` or `any`"),
                _ if operand.ty().is_scalar() => error.with_help("compare it with zero"),
                _ => error,
            }
        }))
    }

    /// Checks an index, count or attribute argument. The result is an `i32`, a `u32` or an abstract
    /// integer.
    #[inline(always)]
    pub fn check_integer_expression(&mut self, expr: ExprId, subject: &str) -> Checked<Operand> {
        let operand = self.check_value_expression(expr)?;
        if is_index_type(operand.ty()) {
            Ok(operand)
        } else {
            self.convert_to_index_type(operand, expr, subject)
        }
    }

    /// Converts a 16-bit or 64-bit integer to 32 bits. One that does not fit stays out of bounds.
    #[cold]
    fn convert_to_index_type(
        &mut self,
        operand: Operand,
        expr: ExprId,
        subject: &str,
    ) -> Checked<Operand> {
        const U64: TypeId = TypeId::from_scalar(Scalar::U64);
        let (ty, span) = (operand.ty(), self.get_span(expr));
        let Some(scalar) = ty.scalar().filter(|scalar| ty.is_scalar() && scalar.is_integer())
        else {
            return Err(self.report_non_index_type(ty, expr, subject));
        };
        if let Some(value) = operand.as_integer() {
            return Ok(Operand::from_scalar_value(ScalarValue::AbstractInt(value)));
        }
        if scalar.bit_width() < u32::BITS {
            let to = if scalar.is_signed_integer() { TypeId::I32 } else { TypeId::U32 };
            return self.apply_operation(Op::Convert, to, &[operand], span);
        }
        let unsigned = if ty == U64 {
            operand
        } else {
            self.apply_operation(Op::Convert, U64, &[operand], span)?
        };
        let limit = Operand::from_scalar_value(ScalarValue::U64(u32::MAX.into()));
        let saturated =
            self.apply_operation(Op::Builtin(Builtin::Min), U64, &[unsigned, limit], span)?;
        self.apply_operation(Op::Convert, TypeId::U32, &[saturated], span)
    }

    /// Checks a selector of a `switch`, which must be an `i32`, a `u32` or an abstract integer.
    pub fn check_selector_expression(&mut self, expr: ExprId, subject: &str) -> Checked<Operand> {
        let operand = self.check_value_expression(expr)?;
        if is_index_type(operand.ty()) {
            Ok(operand)
        } else {
            Err(self.report_non_index_type(operand.ty(), expr, subject))
        }
    }

    #[cold]
    pub fn report_non_index_type(&self, ty: TypeId, expr: ExprId, subject: &str) -> Reported {
        self.report_diagnostic(|| {
            let found = self.format_type_of(expr, ty);
            Diagnostic::error(
                self.get_span(expr),
                format!("{subject} must be an `i32` or a `u32`, not `{found}`"),
            )
        })
    }

    /// Rejects `operand`, the value of `expr`, if its evaluation stage is later than `latest`.
    // WGSL: Early Evaluation Expressions
    #[inline]
    pub fn require_evaluation_stage(
        &self,
        operand: Operand,
        latest: EvaluationStage,
        expr: ExprId,
        subject: &str,
    ) -> Checked<Operand> {
        if operand.evaluation_stage() <= latest {
            return Ok(operand);
        }
        Err(self.report_diagnostic(|| self.build_evaluation_stage_error(latest, expr, subject)))
    }

    #[cold]
    pub fn build_evaluation_stage_error(
        &self,
        latest: EvaluationStage,
        expr: ExprId,
        subject: &str,
    ) -> Diagnostic {
        let kind = if latest == EvaluationStage::Const {
            "a const-expression"
        } else {
            "a const-expression or an override-expression"
        };
        let mut error = Diagnostic::error(self.get_span(expr), format!("{subject} must be {kind}"));
        error.labels.extend(self.label_later_stage_identifier(expr, latest));
        error
    }

    /// Evaluates an attribute argument that must be a const `i32` or `u32` in `range`.
    // WGSL: Attributes
    #[inline(always)]
    pub fn check_integer_attribute(
        &mut self,
        expr: ExprId,
        subject: &str,
        range: RangeInclusive<u32>,
    ) -> Checked<u32> {
        let value = match self.ast[expr].kind {
            ExprKind::Literal(Scalar::AbstractInt, bits) if i32::try_from(bits).is_ok() => {
                bits as i64
            }
            _ => {
                cold_path();
                let operand = self.check_early_integer(expr, EvaluationStage::Const, subject)?;
                operand.as_integer().ok_or(Reported)?
            }
        };
        self.require_range(value, range, expr, subject)
    }

    /// Checks and concretizes an integer expression whose evaluation stage is at most `latest`.
    pub fn check_early_integer(
        &mut self,
        expr: ExprId,
        latest: EvaluationStage,
        subject: &str,
    ) -> Checked<Operand> {
        let operand = self.check_integer_expression(expr, subject)?;
        let operand = self.require_evaluation_stage(operand, latest, expr, subject)?;
        self.concretize_integer(operand, self.get_span(expr))
    }

    #[inline]
    pub fn require_range(
        &self,
        value: i64,
        range: RangeInclusive<u32>,
        expr: ExprId,
        subject: &str,
    ) -> Checked<u32> {
        u32::try_from(value).ok().filter(|value| range.contains(value)).ok_or_else(|| {
            let (bound, limit) = match value < (*range.start()).into() {
                true => ("least", range.start()),
                false => ("most", range.end()),
            };
            self.report_error(
                self.get_span(expr),
                format_args!("{subject} must be at {bound} {limit}, but this is {value}"),
            )
        })
    }
}
