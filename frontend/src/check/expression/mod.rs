//! Expression traversal, and the load rule.

mod access;
mod call;
mod constructor;
mod identifier;
mod operator;
mod operator_errors;
mod requirements;
mod resource_types;
mod type_expression;

use smallvec::SmallVec;
use wgslc_ir::{BinaryOp, Diagnostic, Op, Scalar, Type, TypeId};

use super::scalar_rules::is_core_scalar;
use super::{Checked, Checker, DeclState, ExprCategory, MemoryAccess, Operand, Reported};
use crate::syntax::{Expr, ExprId, ExprKind, Symbol};
pub use call::Call;

/// The number of nested operators whose first operand is checked by recursion.
pub const MAX_OPERATOR_RECURSION: u32 = 16;

impl Checker<'_> {
    /// Checks the expression `id` without applying the load rule.
    #[inline(always)]
    pub fn check_expression(&mut self, id: ExprId) -> Checked<Operand> {
        match self.ast[id].kind {
            ExprKind::Local(local) => {
                self.locals[local].map_err(|_| self.report_unusable_local(local, id))
            }
            _ => self.check_non_local_expression(id),
        }
    }

    /// Contains only tail calls, so that it needs no stack frame.
    #[inline(never)]
    fn check_non_local_expression(&mut self, id: ExprId) -> Checked<Operand> {
        match &self.ast[id].kind {
            &ExprKind::Literal(scalar, bits) => {
                let literal =
                    Operand::new(TypeId::from_scalar(scalar), ExprCategory::ConstScalar(bits));
                if is_core_scalar(scalar) {
                    Ok(literal)
                } else {
                    self.check_extension_literal(literal, scalar, id)
                }
            }
            &ExprKind::Name(symbol) => {
                match self.ast.find_global(symbol).map(|decl| &self.decl_states[decl]) {
                    Some(&DeclState::Value(operand, _)) => Ok(operand),
                    _ => self.resolve_value_identifier(id),
                }
            }
            ExprKind::Call { .. } => self.check_call(id, false),
            // No parameter has this type, so only `debugPrintf` accepts the operand.
            ExprKind::FormatString => Ok(Operand::placeholder(TypeId::VOID)),
            ExprKind::Templated { .. } | ExprKind::Local(_) => self.resolve_value_identifier(id),
            _ if self.recursion_budget == 0 => self.check_operator_chain(id),
            &ExprKind::Member { base, member } => self.check_member_expression(base, member, id),
            &ExprKind::Binary { op, left, right } => {
                self.check_binary_expression(op, left, right, id)
            }
            ExprKind::Unary { .. }
            | ExprKind::AddressOf(_)
            | ExprKind::Deref(_)
            | ExprKind::Index { .. } => self.check_operator_chain(id),
        }
    }

    /// Checks the first operand of an operator by recursion, which is faster than a stack.
    #[inline(always)]
    fn check_first_operand(&mut self, id: ExprId) -> Checked<Operand> {
        self.recursion_budget -= 1;
        let operand = self.check_expression(id);
        self.recursion_budget += 1;
        operand
    }

    #[inline(never)]
    fn check_member_expression(
        &mut self,
        base: ExprId,
        member: Symbol,
        id: ExprId,
    ) -> Checked<Operand> {
        let base = self.check_first_operand(base)?;
        self.check_member_access(base, member, id)
    }

    #[inline(never)]
    fn check_binary_expression(
        &mut self,
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
        id: ExprId,
    ) -> Checked<Operand> {
        let operand = self.check_first_operand(left);
        self.check_binary(op, operand, [left, right], self.get_span(id))
    }

    #[cold]
    #[inline(never)]
    fn check_extension_literal(
        &self,
        literal: Operand,
        scalar: Scalar,
        expr: ExprId,
    ) -> Checked<Operand> {
        self.require_scalar(scalar, expr);
        Ok(literal)
    }

    /// Checks the operator `id`. Uses an explicit stack, because the length of a chain such as
    /// `a + b + c` is unbounded.
    #[inline(never)]
    fn check_operator_chain(&mut self, id: ExprId) -> Checked<Operand> {
        let (ast, mut child, mut parents) = (self.ast, id, SmallVec::<[ExprId; 4]>::new());
        while let Some(next) = ast[child].kind.first_operand() {
            parents.push(child);
            child = next;
        }
        let mut operand = self.check_expression(child);
        for &parent in parents.iter().rev() {
            let &Expr { kind, span } = &ast[parent];
            operand = match kind {
                ExprKind::Binary { op, left, right } => {
                    self.check_binary(op, operand, [left, right], span)
                }
                ExprKind::Member { member, .. } => {
                    operand.and_then(|base| self.check_member_access(base, member, parent))
                }
                ExprKind::Index { base, index } => {
                    self.check_index_expression(operand, base, index, span)
                }
                _ => operand.and_then(|operand| self.check_prefix_expression(operand, parent)),
            };
        }
        operand
    }

    /// Applies the prefix operator of `id` to `operand`.
    #[inline(never)]
    fn check_prefix_expression(&mut self, operand: Operand, id: ExprId) -> Checked<Operand> {
        let Expr { kind, span } = self.ast[id];
        match kind {
            ExprKind::Unary { op, operand: expr } => self.check_unary(op, operand, expr, span),
            ExprKind::AddressOf(expr) => self.check_address_of(operand, expr, span),
            ExprKind::Deref(expr) => self.check_indirection(operand, expr, span),
            _ => Ok(operand),
        }
    }

    /// Checks the expression `id` and applies the load rule.
    #[inline(always)]
    pub fn check_value_expression(&mut self, id: ExprId) -> Checked<Operand> {
        let operand = self.check_expression(id)?;
        self.apply_load_rule(operand, id)
    }

    /// Loads `operand`, the result of `expr`, if it is a reference or swizzle view.
    // WGSL: Use Cases for References and Pointers
    #[inline(always)]
    pub fn apply_load_rule(&mut self, operand: Operand, expr: ExprId) -> Checked<Operand> {
        if operand.is_reference() { self.emit_load(operand, expr) } else { Ok(operand) }
    }

    #[inline(never)]
    fn emit_load(&mut self, operand: Operand, expr: ExprId) -> Checked<Operand> {
        let (ty, span) = (operand.ty().pointee(), self.get_span(expr));
        if !self.module.types.flags(ty).is_constructible() && !self.is_handle_type(ty) {
            return Err(self.report_invalid_load(ty, expr));
        }
        self.record_access(operand, MemoryAccess::READ);
        let pointer = operand.runtime_value().ok_or(Reported)?;
        let loaded =
            Operand::from_runtime_value(ty, self.emit_instruction(Op::Load, ty, &[pointer], span));
        match operand.category() {
            ExprCategory::SwizzleView(_, _, indices) => self.apply_swizzle(loaded, indices, span),
            _ => Ok(loaded),
        }
    }

    #[cold]
    fn report_invalid_load(&self, ty: TypeId, expr: ExprId) -> Reported {
        self.report_diagnostic(|| {
            let (span, pointer) = (self.get_span(expr), self.format_address_of(expr));
            if let Some(callee) = self.find_callee_expecting_pointer(expr) {
                let (callee, found) = (self.quote_expr(callee), self.format_type_of(expr, ty));
                let message = format!("`{callee}` expects a pointer, found `{found}`");
                return Diagnostic::error(span, message)
                    .with_help(self.suggest_pointer_argument(expr));
            }
            let error = Diagnostic::error(
                span,
                format!("a value of type `{}` cannot be read as a whole", self.display_type(ty)),
            );
            match self.module.types.get(ty) {
                Type::Atomic(_) => Diagnostic::error(span, "an atomic cannot be read directly")
                    .with_help(format!(
                        "write `atomicLoad({pointer})`, or give `{pointer}` to another \
                            atomic function"
                    )),
                Type::BindingArray { .. } => error
                    .with_note(self.explain_not_constructible(ty))
                    .with_help(format!("select an element, as in `{}[0]`", self.quote_expr(expr))),
                _ => error
                    .with_note(self.explain_not_constructible(ty))
                    .with_help(format!("for a pointer to it, write `{pointer}`")),
            }
        })
    }
}
