//! Subgroup matrices in the `dawn` dialect, and cooperative matrices in the `wgpu` dialect. Both
//! spellings become one type and the operations of [`MatrixOp`].
//!
//! gpuweb proposals/subgroup-matrix.md

mod arithmetic;
mod memory;
mod types;

use wgslc_ir::{
    Diagnostic, Dialect, FunctionFlags, InstId, InstRange, Majorness, MatrixOp, Op, Span, Stage,
    SubgroupMatrix, TypeFlags, TypeId,
};

use super::{Call, Checked, Checker, Operand, Reported, RestrictionCause};
use crate::syntax::{ExprId, MatrixFunction};

impl Checker<'_> {
    /// Checks `call`, whose arguments are already loaded into `operands`.
    #[inline(never)]
    pub(super) fn check_matrix_call(
        &mut self,
        function: MatrixFunction,
        call: &Call,
        operands: &[Operand],
    ) -> Checked<Operand> {
        use MatrixFunction as F;
        let name_span = self.get_span(self.split_template(call.callee).0);
        self.require_feature(function.extension(), name_span, format_args!("`{function}`"))?;
        let result = match function {
            F::Load => self.check_subgroup_load(call, operands),
            F::Store => self.check_subgroup_store(call, operands),
            F::Multiply => self.check_matrix_multiply(call, operands),
            F::MultiplyAccumulate | F::CoopMultiplyAdd => {
                self.check_multiply_accumulate(function, call, operands)
            }
            F::ScalarAdd => self.check_scalar_arithmetic(MatrixOp::Add, call, operands),
            F::ScalarSubtract => self.check_scalar_arithmetic(MatrixOp::Subtract, call, operands),
            F::ScalarMultiply => self.check_scalar_arithmetic(MatrixOp::Scale, call, operands),
            F::CoopLoad => self.check_coop_load(Majorness::ColumnMajor, call, operands),
            F::CoopLoadT => self.check_coop_load(Majorness::RowMajor, call, operands),
            F::CoopStore => self.check_coop_store(Majorness::ColumnMajor, call, operands),
            F::CoopStoreT => self.check_coop_store(Majorness::RowMajor, call, operands),
        }?;
        if result.ty() != TypeId::VOID {
            self.require_result_used(call)?;
        }
        Ok(result)
    }

    /// Checks the constructor of `ty`, which is a subgroup matrix or, if there are no `operands`,
    /// contains one.
    #[inline(never)]
    pub(super) fn check_matrix_constructor(
        &mut self,
        ty: TypeId,
        call: &Call,
        operands: &[Operand],
    ) -> Checked<Operand> {
        self.record_matrix_use(call.span);
        // naga has only the zero value, which is a const-expression there.
        let is_wgpu = self.dialect() == Dialect::Wgpu;
        match (self.module.types.as_subgroup_matrix(ty), operands) {
            (_, []) if is_wgpu => Ok(self.get_zero_value(ty)),
            (None, _) => Ok(Operand::from_runtime_value(ty, self.module.constants.intern_zero(ty))),
            (Some(matrix), []) => Ok(self.emit_zero_matrix(matrix, ty, call.span)),
            (Some(matrix), &[value]) if !is_wgpu => {
                let value = self.convert_to_shader_scalar(value, call.arguments[0], matrix)?;
                Ok(self.emit_matrix_op(MatrixOp::Splat, ty, &[value], call.span))
            }
            (Some(_), _) => Err(self.report_wrong_argument_count(call, (!is_wgpu).into(), None)),
        }
    }

    /// Records the first variable, parameter or value in `body` that contains a subgroup matrix.
    // VUID-RuntimeSpirv-cooperativeMatrixSupportedStages-08985
    #[inline(never)]
    pub(super) fn record_matrix_values(&mut self, body: InstRange) {
        let (code, types) = (&self.module.code, &self.module.types);
        let has_matrix =
            |&id: &InstId| types.flags(code[id].ty.pointee()).contains(TypeFlags::SUBGROUP_MATRIX);
        if let Some(id) = body.ids().find(has_matrix) {
            self.record_matrix_use(code[id].span);
        }
    }

    /// Records that the current function creates or operates on a subgroup matrix at `span`.
    pub(super) fn record_matrix_use(&mut self, span: Span) {
        self.function.flags |= FunctionFlags::SUBGROUP_MATRIX;
        self.restrict_stages(&[Stage::Compute], span, RestrictionCause::SubgroupMatrix);
    }

    fn emit_matrix_op(
        &mut self,
        op: MatrixOp,
        ty: TypeId,
        operands: &[Operand],
        span: Span,
    ) -> Operand {
        self.record_matrix_use(span);
        let id = self.emit_variadic_instruction(Op::SubgroupMatrix(op), ty, operands, span);
        Operand::from_runtime_value(ty, id)
    }

    fn emit_zero_matrix(&mut self, matrix: SubgroupMatrix, ty: TypeId, span: Span) -> Operand {
        let zero = self.get_zero_value(TypeId::from_scalar(matrix.component.shader_scalar()));
        self.emit_matrix_op(MatrixOp::Splat, ty, &[zero], span)
    }

    fn convert_to_shader_scalar(
        &mut self,
        value: Operand,
        expr: ExprId,
        matrix: SubgroupMatrix,
    ) -> Checked<Operand> {
        self.convert_to_type(value, expr, TypeId::from_scalar(matrix.component.shader_scalar()))
    }

    /// Requires `ty`, which `expr` has or denotes, to be a subgroup matrix.
    fn require_matrix(&self, ty: TypeId, expr: ExprId) -> Checked<SubgroupMatrix> {
        self.module.types.as_subgroup_matrix(ty).ok_or_else(|| {
            let (kind, found) = (self.describe_matrix_kind(), self.display_type(ty));
            self.report_error(self.get_span(expr), format_args!("expected {kind}, found `{found}`"))
        })
    }

    /// The name of the type family in the shader's dialect, with an article.
    pub(super) fn describe_matrix_kind(&self) -> &'static str {
        match self.dialect() {
            Dialect::Wgpu => "a cooperative matrix",
            _ => "a subgroup matrix",
        }
    }

    /// Reports that the numbers of template arguments and arguments of `call` match none of
    /// `signatures`, each of which follows the function's name.
    #[cold]
    fn report_invalid_signature(&self, call: &Call, signatures: &[&str]) -> Reported {
        self.report_diagnostic(|| {
            let name = self.quote_expr(self.split_template(call.callee).0);
            let message =
                format!("`{name}` has the wrong number of arguments or template arguments");
            signatures.iter().fold(Diagnostic::error(call.span, message), |error, signature| {
                error.with_note(format!("an overload is `{name}{signature}`"))
            })
        })
    }
}
