//! Type checking and constant folding of unary and binary operators.

use wgslc_ir::hint::unlikely;
use wgslc_ir::{BinaryOp, Diagnostic, Op, Scalar, ScalarValue, Span, TypeId, UnaryOp, eval};

use crate::check::{Checked, Checker, EvaluationStage, Operand};
use crate::syntax::ExprId;

impl Checker<'_> {
    // WGSL: Logical Expressions; Arithmetic Expressions; Bit Expressions
    #[inline(never)]
    pub fn check_unary(
        &mut self,
        op: UnaryOp,
        operand: Operand,
        expr: ExprId,
        span: Span,
    ) -> Checked<Operand> {
        let operand = self.apply_load_rule(operand, expr)?;
        let ty = operand.ty();
        let is_valid_scalar = |scalar: Scalar| match op {
            UnaryOp::Negate => scalar.is_signed_integer() || scalar.is_float(),
            UnaryOp::Not => scalar == Scalar::Bool,
            UnaryOp::Complement => scalar.is_integer(),
        };
        if ty.is_matrix() || !ty.scalar().is_some_and(is_valid_scalar) {
            return Err(self.report_diagnostic(|| {
                let operand_types = match op {
                    UnaryOp::Negate => "signed integers and floats",
                    UnaryOp::Not => "`bool`",
                    UnaryOp::Complement => "integers",
                };
                Diagnostic::error(
                    span,
                    format!("cannot apply `{op}` to `{}`", self.format_type_of(expr, ty)),
                )
                .with_note(format!("it takes {operand_types}, as scalars or vectors"))
            }));
        }
        match operand.as_scalar_value().map(|value| eval::evaluate_unary(op, value)) {
            Some(Ok(value)) => Ok(Operand::from_scalar_value(value)),
            Some(Err(error)) => self.handle_evaluation_error(&error, ty, span),
            None => self.apply_operation(Op::Unary(op), ty, &[operand], span),
        }
    }

    /// Checks the right operand of `op`, and then the operation.
    #[inline(always)]
    pub fn check_binary(
        &mut self,
        op: BinaryOp,
        left: Checked<Operand>,
        exprs: [ExprId; 2],
        span: Span,
    ) -> Checked<Operand> {
        let left = left.and_then(|left| self.apply_load_rule(left, exprs[0]));
        if matches!(op, BinaryOp::LogicalAnd | BinaryOp::LogicalOr) {
            return self.check_short_circuit(op, left, exprs, span);
        }
        let right = self.check_value_expression(exprs[1]);
        self.apply_binary(op, [left?, right?], exprs, span)
    }

    /// Applies `op`, which is not `&&` or `||`, to loaded operands.
    #[inline(always)]
    pub fn apply_binary(
        &mut self,
        op: BinaryOp,
        [left, right]: [Operand; 2],
        exprs: [ExprId; 2],
        span: Span,
    ) -> Checked<Operand> {
        if let (Some(first), Some(second)) = (left.runtime_value(), right.runtime_value())
            && let Some([.., ty]) = resolve_binary_overload(op, left.ty(), right.ty(), false)
        {
            return Ok(Operand::from_runtime_value(
                ty,
                self.emit_instruction(Op::Binary(op), ty, &[first, second], span),
            ));
        }
        self.apply_binary_slow(left, right, op, exprs, span)
    }

    /// The cases of [`Self::apply_binary`] with a const or override operand, or a type error.
    #[inline(never)]
    fn apply_binary_slow(
        &mut self,
        left: Operand,
        right: Operand,
        op: BinaryOp,
        exprs: [ExprId; 2],
        span: Span,
    ) -> Checked<Operand> {
        let is_const = left.evaluation_stage() == EvaluationStage::Const
            && right.evaluation_stage() == EvaluationStage::Const;
        // The count does not determine the type of a shifted abstract integer.
        let left = match unlikely(op.is_shift())
            && !is_const
            && left.ty().scalar() == Some(Scalar::AbstractInt)
        {
            true => self.concretize_integer(left, self.get_span(exprs[0]))?,
            false => left,
        };
        let Some([left_ty, right_ty, ty]) =
            resolve_binary_overload(op, left.ty(), right.ty(), is_const)
        else {
            return self.try_matrix_operator(op, [left, right], exprs, span).unwrap_or_else(|| {
                Err(self.report_invalid_operands(op, [left.ty(), right.ty()], exprs, span))
            });
        };
        let left = self.materialize_operand(left, left_ty, self.get_span(exprs[0]))?;
        let right = self.materialize_operand(right, right_ty, self.get_span(exprs[1]))?;

        if is_const
            && let (Some(left), Some(right)) = (left.as_scalar_value(), right.as_scalar_value())
            && let Ok(result) = eval::evaluate_binary(op, left, right)
        {
            return Ok(Operand::from_scalar_value(result));
        }
        let (op, operands) = (Op::Binary(op), [left, right]);
        if operands.iter().any(|operand| operand.runtime_value().is_some())
            && !eval::has_operand_constraints(op)
        {
            let values = [self.use_operand(left), self.use_operand(right)];
            return Ok(Operand::from_runtime_value(
                ty,
                self.emit_instruction(op, ty, &values, span),
            ));
        }
        self.apply_operation(op, ty, &operands, span)
    }

    // WGSL: Logical Expressions; `const` Expressions
    #[cold]
    #[inline(never)]
    fn check_short_circuit(
        &mut self,
        op: BinaryOp,
        left: Checked<Operand>,
        exprs: [ExprId; 2],
        span: Span,
    ) -> Checked<Operand> {
        let subject =
            if op == BinaryOp::LogicalAnd { "an operand of `&&`" } else { "an operand of `||`" };

        let left = left.and_then(|left| self.require_bool(left, exprs[0], subject));
        let short_circuit_value = Some(ScalarValue::Bool(op == BinaryOp::LogicalOr));
        let is_short_circuited =
            left.is_ok_and(|left| left.as_scalar_value() == short_circuit_value);

        // The evaluation stage depends on the right operand, whose code must follow `ShortCircuit`.
        // Emit it speculatively, and remove it if neither operand is a runtime expression.
        let start = self.module.code.next_id();
        let (check_count, left_value) =
            (self.pipeline_checks.len(), left.map(|left| self.use_operand(left)));
        if let Ok(value) = left_value {
            self.emit_void_instruction(Op::ShortCircuit(op), &[value], span);
        }
        let was_unevaluated = self.is_unevaluated;
        self.is_unevaluated |= is_short_circuited;
        let right = self
            .check_value_expression(exprs[1])
            .and_then(|right| self.require_bool(right, exprs[1], subject));
        let operands = left.and_then(|left| Ok([left, right?]));
        let right_value = operands
            .ok()
            .filter(|operands| EvaluationStage::from_operands(operands) == EvaluationStage::Runtime)
            .map(|[_, right]| self.use_operand(right));
        self.is_unevaluated = was_unevaluated;

        let operands = operands?;
        if let Some(right_value) = right_value {
            let result = self.emit_instruction(
                Op::EndShortCircuit,
                TypeId::BOOL,
                &[left_value?, right_value],
                span,
            );
            return Ok(Operand::from_runtime_value(TypeId::BOOL, result));
        }
        self.module.code.truncate(start);
        self.pipeline_checks.truncate(check_count);
        match EvaluationStage::from_operands(&operands) {
            EvaluationStage::Const => Ok(operands[usize::from(!is_short_circuited)]),
            _ => self.apply_operation(Op::Binary(op), TypeId::BOOL, &operands, span),
        }
    }
}

/// Returns the converted left type, converted right type and result type of `op`.
// WGSL: Logical Expressions; Arithmetic Expressions; Comparison Expressions; Bit Expressions
#[inline(always)]
pub(super) fn resolve_binary_overload(
    op: BinaryOp,
    left: TypeId,
    right: TypeId,
    is_const: bool,
) -> Option<[TypeId; 3]> {
    let (left_scalar, right_scalar) = (left.scalar()?, right.scalar()?);
    if unlikely(op.is_shift()) {
        let is_valid_left =
            left_scalar.is_integer() && left.component_count() == right.component_count();
        let ty = if is_const { left } else { left.with_scalar(left_scalar.concretize()) };
        return (is_valid_left && matches!(right_scalar, Scalar::U32 | Scalar::AbstractInt))
            .then(|| [ty, right.with_scalar(Scalar::U32), ty]);
    }
    let (scalar, left, right) = if left_scalar == right_scalar {
        (left_scalar, left, right)
    } else {
        let scalar = left_scalar.common_type(right_scalar)?;
        (scalar, left.with_scalar(scalar), right.with_scalar(scalar))
    };
    let is_componentwise = left == right && !left.is_matrix();
    let result = match op {
        BinaryOp::Equal | BinaryOp::NotEqual => {
            is_componentwise.then(|| left.with_scalar(Scalar::Bool))
        }
        BinaryOp::And | BinaryOp::Or => (is_componentwise && !scalar.is_float()).then_some(left),
        BinaryOp::Xor => (is_componentwise && scalar.is_integer()).then_some(left),
        _ if scalar == Scalar::Bool => None,
        _ if op.is_comparison() => is_componentwise.then(|| left.with_scalar(Scalar::Bool)),
        _ if is_componentwise => Some(left),
        _ => resolve_mixed_arithmetic(op, scalar, left, right),
    };
    Some([left, right, result?])
}

/// The result type of arithmetic on matrices, or on operands of different shapes.
fn resolve_mixed_arithmetic(
    op: BinaryOp,
    scalar: Scalar,
    left: TypeId,
    right: TypeId,
) -> Option<TypeId> {
    let allows_scalar_operand =
        op == BinaryOp::Multiply || !(left.is_matrix() || right.is_matrix());
    if allows_scalar_operand && (left.is_scalar() || right.is_scalar()) {
        return Some(if left.is_scalar() { right } else { left });
    }
    match (op, left.columns_and_rows(), right.columns_and_rows()) {
        (BinaryOp::Add | BinaryOp::Subtract, ..) => (left == right).then_some(left),
        (BinaryOp::Multiply, Some((left_columns, rows)), Some((columns, right_rows))) => {
            (left_columns == right_rows).then(|| TypeId::matrix(scalar, columns, rows))
        }
        (BinaryOp::Multiply, Some((columns, rows)), None) => {
            (right.component_count() == Some(columns)).then(|| TypeId::vector(scalar, rows))
        }
        (BinaryOp::Multiply, None, Some((columns, rows))) => {
            (left.component_count() == Some(rows)).then(|| TypeId::vector(scalar, columns))
        }
        _ => None,
    }
}
