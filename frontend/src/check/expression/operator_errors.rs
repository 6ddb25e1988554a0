//! Diagnostics for a binary operator whose operands match no overload.

use wgslc_ir::{BinaryOp, Diagnostic, Scalar, Span, TypeId};

use super::operator::resolve_binary_overload;
use crate::check::{Checker, Reported};
use crate::syntax::{ExprId, ExprKind};

impl Checker<'_> {
    #[cold]
    pub(super) fn report_invalid_operands(
        &self,
        op: BinaryOp,
        [left, right]: [TypeId; 2],
        exprs: [ExprId; 2],
        span: Span,
    ) -> Reported {
        self.report_diagnostic(|| {
            let (left_name, right_name) =
                (self.format_type_of(exprs[0], left), self.format_type_of(exprs[1], right));
            let error = Diagnostic::error(
                span,
                format!("cannot apply `{op}` to `{left_name}` and `{right_name}`"),
            );
            let is_valid = |left, right| resolve_binary_overload(op, left, right, false).is_some();
            let suggest_conversion = |operand_index: usize, to: TypeId| {
                let text = self.quote_expr(exprs[operand_index]);
                format!("convert one side, as in `{}({text})`", self.display_type(to))
            };
            let [Some(left_scalar), Some(right_scalar)] =
                [left, right].map(|ty| ty.scalar().map(Scalar::concretize))
            else {
                return match [left, right].iter().position(|ty| ty.is_pointer()) {
                    Some(operand_index) => error.with_help(format!(
                        "dereference the pointer: `*{}`",
                        self.quote_expr(exprs[operand_index])
                    )),
                    None => error.with_note("operators take only scalars, vectors and matrices"),
                };
            };

            let target_scalar = if op.is_shift() { Scalar::U32 } else { left_scalar };
            let convert_type = |ty: TypeId, to: Scalar| {
                (!ty.is_matrix() || to.is_float()).then(|| ty.with_scalar(to))
            };
            let converted_left = convert_type(left, right_scalar)
                .filter(|&to| !op.is_shift() && is_valid(to, right));
            let converted_right =
                convert_type(right, target_scalar).filter(|&to| is_valid(left, to));
            let operator_text = self.ast.source.get_text(wgslc_ir::Span {
                start: self.get_span(exprs[0]).end,
                end: self.get_span(exprs[1]).start,
            });
            let is_assignment = operator_text.contains(&format!("{op}=")) && !op.is_comparison();
            if op == BinaryOp::Multiply
                && let Some(help) = self.suggest_product_size([left, right], exprs, is_assignment)
            {
                return error.with_help(help);
            }
            match (converted_left, converted_right) {
                // The target of `+=` cannot be converted. It is usually a `var` initialized to `0`.
                (Some(to), _) if is_assignment && right_scalar.is_float() => {
                    error.with_help(format!(
                        "to hold a fraction, `{}` must be declared as `{}`",
                        self.quote_expr(exprs[0]),
                        self.display_type(to)
                    ))
                }
                (Some(to), _) if right_scalar.is_float() => {
                    error.with_help(suggest_conversion(0, to))
                }
                (_, Some(to)) => error.with_help(suggest_conversion(1, to)),
                (Some(to), _) => error.with_help(suggest_conversion(0, to)),
                _ if op.is_shift() && left_scalar.is_integer() => error.with_note(format!(
                    "the count must be `{}`",
                    self.display_type(left.with_scalar(Scalar::U32))
                )),
                _ if right.is_scalar() && left.is_vector() && is_valid(left, left) => {
                    error.with_help(suggest_conversion(1, left.with_scalar(left_scalar)))
                }
                _ => error.with_note(format!("`{op}` takes {}", describe_valid_operands(op))),
            }
        })
    }

    /// The help for a product with a matrix whose inner dimensions differ.
    fn suggest_product_size(
        &self,
        types: [TypeId; 2],
        exprs: [ExprId; 2],
        is_assignment: bool,
    ) -> Option<String> {
        let [left, right] = types;
        let (vector_index, required_count, dimension) =
            match (left.columns_and_rows(), right.columns_and_rows()) {
                (Some((columns, _)), Some((_, rows))) => {
                    return (columns != rows).then(|| {
                        format!(
                            "the left matrix has {columns} columns, so the right matrix must have \
                             {columns} rows, not {rows}; `matCxR` has C columns and R rows"
                        )
                    });
                }
                (Some((columns, _)), None) => (1, columns, "columns"),
                (None, Some((_, rows))) => (0, rows, "rows"),
                (None, None) => return None,
            };
        let (vector, matrix) = (types[vector_index], types[1 - vector_index]);
        let count =
            vector.component_count().filter(|&count| count > 1 && count != required_count)?;
        let common_scalar = matrix.scalar()?.common_type(vector.scalar()?);
        let scalar = common_scalar.or(matrix.scalar())?.concretize();
        let expected = self.display_type(TypeId::vector(scalar, required_count));
        let side = ["left", "right"][vector_index];
        let rule = format!(
            "the matrix has {required_count} {dimension}, so the vector on its \
                {side} must be `{expected}`"
        );
        // Resizing does not fix a wrong component type, and the target of `*=` cannot be resized.
        if common_scalar.is_none() || (is_assignment && vector_index == 0) {
            return Some(rule);
        }
        let text = self.quote_expr(exprs[vector_index]);
        Some(if count < required_count {
            let zeros = "0.0, ".repeat((required_count - count - 1) as usize);
            format!(
                "{rule}: write `{expected}({text}, {zeros}1.0)` for a point, or \
                 `{expected}({text}, {zeros}0.0)` for a direction"
            )
        } else {
            let swizzle = &"xyzw"[..required_count as usize];
            match self.ast[exprs[vector_index]].kind {
                ExprKind::Unary { .. } | ExprKind::Binary { .. } | ExprKind::Deref(_) => {
                    format!("{rule}: write `({text}).{swizzle}`")
                }
                _ => format!("{rule}: write `{text}.{swizzle}`"),
            }
        })
    }
}

fn describe_valid_operands(op: BinaryOp) -> &'static str {
    match op {
        BinaryOp::Multiply => {
            "numbers; vectors must have one size, and the columns on the left \
                must match the rows on the right"
        }
        BinaryOp::Add | BinaryOp::Subtract => {
            "numbers, as scalars, vectors of one size, or two matrices of one size"
        }
        BinaryOp::Divide | BinaryOp::Remainder => "numbers, as scalars or vectors of one size",
        BinaryOp::And | BinaryOp::Or => "two integer or `bool` operands of one type",
        BinaryOp::Xor => "two integer operands of one type; for `bool`, use `!=`",
        BinaryOp::ShiftLeft | BinaryOp::ShiftRight => {
            "an integer scalar or vector, and a `u32` count of the same shape"
        }
        BinaryOp::Equal | BinaryOp::NotEqual => "two scalars or vectors of one type",
        BinaryOp::Less | BinaryOp::LessEqual | BinaryOp::Greater | BinaryOp::GreaterEqual => {
            "two numeric scalars or vectors of one type"
        }
        BinaryOp::LogicalAnd | BinaryOp::LogicalOr => "two `bool` operands",
    }
}
