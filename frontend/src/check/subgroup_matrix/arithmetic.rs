//! Matrix products, and the scalar and component-wise arithmetic of matrices.

use wgslc_ir::{
    BinaryOp, Diagnostic, Extension, MatrixComponent, MatrixOp, MatrixRole, Span, SubgroupMatrix,
    TypeId,
};

use crate::check::{Call, Checked, Checker, Operand};
use crate::syntax::{ExprId, MatrixFunction};

impl Checker<'_> {
    /// Tint's template argument is the result's component type, and the proposal's is its type.
    pub(super) fn check_matrix_multiply(
        &mut self,
        call: &Call,
        operands: &[Operand],
    ) -> Checked<Operand> {
        let (&[type_expr], &[left, right]) = (call.template, operands) else {
            return Err(self.report_invalid_signature(call, &["<ComponentType>(left, right)"]));
        };
        let factors = self.check_factors(call, left, right)?;
        let (columns, rows) = (factors[1].columns, factors[0].rows);
        let create_result =
            |component| SubgroupMatrix { role: MatrixRole::Result, component, columns, rows };
        let result = match self.find_narrow_component(type_expr) {
            Some(component) => create_result(component),
            None => {
                let ty = self.resolve_type(type_expr)?;
                match MatrixComponent::from_type(ty) {
                    Some(component) => create_result(component),
                    None => self.require_role(ty, type_expr, MatrixRole::Result)?,
                }
            }
        };
        self.check_product(factors, result, type_expr)?;
        let ty = self.intern_matrix_type(result, type_expr)?;
        let zero = self.emit_zero_matrix(result, ty, call.span);
        Ok(self.emit_matrix_op(MatrixOp::MultiplyAccumulate, ty, &[left, right, zero], call.span))
    }

    pub(super) fn check_multiply_accumulate(
        &mut self,
        function: MatrixFunction,
        call: &Call,
        operands: &[Operand],
    ) -> Checked<Operand> {
        let &[left, right, accumulator] = operands else {
            return Err(self.report_wrong_argument_count(call, 3, None));
        };
        let (ty, accumulator_expr) = (accumulator.ty(), call.arguments[2]);
        match (function, call.template) {
            // The proposal repeats the accumulator's type.
            (MatrixFunction::MultiplyAccumulate, &[type_expr]) => {
                let expected = self.resolve_type(type_expr)?;
                self.convert_to_declared_type(accumulator, accumulator_expr, expected, type_expr)?;
            }
            _ => self.reject_template_list(call.callee, call.template)?,
        }
        let factors = self.check_factors(call, left, right)?;
        let result = self.require_role(ty, accumulator_expr, MatrixRole::Result)?;
        self.check_product(factors, result, accumulator_expr)?;
        Ok(self.emit_matrix_op(MatrixOp::MultiplyAccumulate, ty, operands, call.span))
    }

    /// Checks the first two arguments of `call`, and returns their types.
    fn check_factors(
        &self,
        call: &Call,
        left: Operand,
        right: Operand,
    ) -> Checked<[SubgroupMatrix; 2]> {
        let (left_expr, right_expr) = (call.arguments[0], call.arguments[1]);
        let first = self.require_role(left.ty(), left_expr, MatrixRole::Left);
        let second = self.require_role(right.ty(), right_expr, MatrixRole::Right)?;
        let first = first?;
        let message = if first.component != second.component {
            "the left and right matrices have different component types".to_owned()
        } else if first.columns != second.rows {
            let (columns, rows) = (first.columns, second.rows);
            format!("the left column count, {columns}, differs from the right row count, {rows}")
        } else {
            return Ok([first, second]);
        };
        Err(self.report_diagnostic(|| {
            let arguments = [(left, left_expr), (right, right_expr)].into_iter();
            arguments.fold(Diagnostic::error(call.span, message), |error, (operand, expr)| {
                let label = format!("this is `{}`", self.display_type(operand.ty()));
                error.with_label(self.get_span(expr), label)
            })
        }))
    }

    /// Checks that `result`, which `expr` has or denotes, can hold `left * right`.
    fn check_product(
        &self,
        [left, right]: [SubgroupMatrix; 2],
        result: SubgroupMatrix,
        expr: ExprId,
    ) -> Checked<()> {
        let (from, to) = (left.component, result.component);
        let message = if !result.is_product_of(left, right) {
            format!(
                "the product has {} columns and {} rows, but this has {} and {}",
                right.columns, left.rows, result.columns, result.rows
            )
        } else if from.shader_scalar().is_float() != to.shader_scalar().is_float() {
            format!("a product of `{from}` matrices cannot have `{to}` components")
        } else {
            return Ok(());
        };
        Err(self.report_error(self.get_span(expr), message))
    }

    fn require_role(&self, ty: TypeId, expr: ExprId, role: MatrixRole) -> Checked<SubgroupMatrix> {
        let matrix = self.require_matrix(ty, expr)?;
        if matrix.role == role {
            return Ok(matrix);
        }
        let expected = match self.enabled_features.has(Extension::WgpuCooperativeMatrix) {
            true => format!("a matrix with the role `{}`", role.wgpu_name()),
            false => format!("a `subgroup_matrix_{role}`"),
        };
        let message = format_args!("expected {expected}, found `{}`", self.display_type(ty));
        Err(self.report_error(self.get_span(expr), message))
    }

    /// Checks a call that applies `op` to each component of a matrix and a scalar.
    pub(super) fn check_scalar_arithmetic(
        &mut self,
        op: MatrixOp,
        call: &Call,
        operands: &[Operand],
    ) -> Checked<Operand> {
        self.reject_template_list(call.callee, call.template)?;
        let &[matrix, value] = operands else {
            return Err(self.report_wrong_argument_count(call, 2, None));
        };
        let matrix_type = self.require_matrix(matrix.ty(), call.arguments[0])?;
        let mut value = self.convert_to_shader_scalar(value, call.arguments[1], matrix_type)?;
        if op != MatrixOp::Scale {
            value = self.emit_matrix_op(MatrixOp::Splat, matrix.ty(), &[value], call.span);
        }
        Ok(self.emit_matrix_op(op, matrix.ty(), &[matrix, value], call.span))
    }

    /// Applies `op` if the `wgpu` dialect defines it for `left` and `right`: the sum or difference
    /// of two matrices of one type, or the product of a matrix and a scalar.
    #[cold]
    pub fn try_matrix_operator(
        &mut self,
        op: BinaryOp,
        [left, right]: [Operand; 2],
        exprs: [ExprId; 2],
        span: Span,
    ) -> Option<Checked<Operand>> {
        if !self.enabled_features.has(Extension::WgpuCooperativeMatrix) {
            return None;
        }
        let types = &self.module.types;
        let (matrix, other, other_expr) = match types.as_subgroup_matrix(left.ty()) {
            Some(_) => (left, right, exprs[1]),
            None => (right, left, exprs[0]),
        };
        let matrix_type = types.as_subgroup_matrix(matrix.ty())?;
        let (op, other) = match op {
            BinaryOp::Add if left.ty() == right.ty() => (MatrixOp::Add, Ok(other)),
            BinaryOp::Subtract if left.ty() == right.ty() => (MatrixOp::Subtract, Ok(other)),
            BinaryOp::Multiply if other.ty().is_scalar() => {
                (MatrixOp::Scale, self.convert_to_shader_scalar(other, other_expr, matrix_type))
            }
            _ => return None,
        };
        Some(other.map(|other| self.emit_matrix_op(op, matrix.ty(), &[matrix, other], span)))
    }
}
