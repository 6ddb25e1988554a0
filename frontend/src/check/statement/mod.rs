//! Statement traversal with behavior analysis, which also removes unreachable code.
//!
//! WGSL: Statements Behavior Analysis

mod assignment;
mod control_flow;

use wgslc_ir::{BinaryOp, Diagnostic, FunctionFlags, InstId, InstRange, Op, Span, Stage, TypeId};

use super::{Checked, Checker, Reported, RestrictionCause};
use crate::behavior::Behavior;
use crate::syntax::{Block, ExprId, LocalId, LocalKind, Stmt, StmtKind};
pub use control_flow::ControlFlowContext;

impl Checker<'_> {
    /// Returns whether control can reach the end of `body`.
    pub fn check_function_body(&mut self, body: Block) -> bool {
        self.check_block(body).contains(Behavior::NEXT)
    }

    fn check_block(&mut self, block: Block) -> Behavior {
        let mut behavior = Behavior::NEXT;
        let mut statements = self.ast[block].iter();
        while let Some(statement) = statements.next() {
            let statement_behavior = self.check_statement(statement);
            behavior = (behavior - Behavior::NEXT) | statement_behavior;
            if !behavior.contains(Behavior::NEXT) {
                if !statements.as_slice().is_empty() {
                    self.check_unreachable_statements(
                        statement,
                        statement_behavior,
                        statements.as_slice(),
                    );
                }
                break;
            }
        }
        behavior
    }

    /// Checks the `statements` that follow `terminator`, which has `behavior`.
    #[cold]
    fn check_unreachable_statements(
        &mut self,
        terminator: &Stmt,
        behavior: Behavior,
        statements: &[Stmt],
    ) {
        // An empty behavior is already reported.
        if !self.function.control_flow.is_unreachable
            && !behavior.is_empty()
            && !self.function.has_syntax_errors
        {
            self.report_warning(
                self.get_header_span(statements[0].span),
                "this code is unreachable",
                |warning| {
                    warning.with_label(
                        self.get_header_span(terminator.span),
                        "control never continues past this statement",
                    )
                },
            );
        }
        self.check_without_emitting(|checker| {
            statements.iter().for_each(|statement| _ = checker.check_statement(statement))
        });
    }

    /// The span of a statement without its blocks, which may cover many lines.
    #[cold]
    fn get_header_span(&self, span: Span) -> Span {
        let text = self.ast.source.get_text(span);
        let length =
            text.find('{').map_or(text.len(), |brace| text[..brace].trim_end().len().max(1));
        Span { end: span.start + length as u32, ..span }
    }

    /// Runs `check` on unreachable code, and removes the instructions that it emits.
    fn check_without_emitting<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let (start, flags) = (self.module.code.next_id(), self.function.flags);
        let was_unreachable =
            std::mem::replace(&mut self.function.control_flow.is_unreachable, true);
        let result = check(self);
        self.function.control_flow.is_unreachable = was_unreachable;
        self.record_unreachable_resource_uses(start);
        self.remove_instructions(start);
        self.function.flags = flags;
        result
    }

    fn remove_instructions(&mut self, first: InstId) {
        self.module.code.truncate(first);
        if let Some(accesses) = self.module.non_uniform_accesses.get_mut_if_created() {
            accesses.truncate(accesses.partition_point(|&access| access < first));
        }
    }

    /// Records the resource uses of the instructions from `first_removed` on. Reflection includes
    /// texture samples and buffer views in unreachable code.
    #[cold]
    fn record_unreachable_resource_uses(&mut self, first_removed: InstId) {
        let Some(start) = self.function.start else { return };
        let (function, end) = (self.module.functions.next_id(), self.module.code.next_id());
        let (scanner, mut resource_uses) = (&mut self.function.scanner, Vec::new());
        scanner.scan(&self.module, InstRange { start, end }, |resource_use| {
            resource_uses.push((function, resource_use))
        });
        scanner.truncate(InstRange { start, end: first_removed });
        self.module.unreachable_resource_uses.append(&mut resource_uses);
    }

    fn check_statement(&mut self, &Stmt { kind, span }: &Stmt) -> Behavior {
        // An error is already reported, and does not change the behavior of a simple statement.
        _ = match kind {
            StmtKind::Declare(local) => self.check_local_declaration(local),
            StmtKind::Assign { target, op, value } => {
                self.check_assignment(target, op, value, span)
            }
            StmtKind::Phony(value) => self.check_phony_assignment(value),
            StmtKind::Increment(target) => {
                self.check_increment_or_decrement(BinaryOp::Add, target, span)
            }
            StmtKind::Decrement(target) => {
                self.check_increment_or_decrement(BinaryOp::Subtract, target, span)
            }
            StmtKind::Call(call) => self.check_call(call, true).map(drop),
            StmtKind::ConstAssert(condition) => self.check_const_assert(condition),
            StmtKind::Discard => return self.check_discard_statement(span),
            StmtKind::Block(block) => return self.check_block(block),
            StmtKind::If { arms, else_block } => {
                return self.check_if_statement(arms, else_block, span);
            }
            StmtKind::Switch { selector, cases } => {
                return self.check_switch_statement(selector, cases, span);
            }
            StmtKind::Loop { body, continuing } => {
                return self.check_unconditional_loop(|checker| {
                    checker.check_loop_statement(body, continuing, span)
                });
            }
            StmtKind::For(id) => {
                let header = &self.ast[id];
                return self
                    .check_unconditional_loop(|checker| checker.check_for_statement(header, span));
            }
            StmtKind::While { condition, body } => {
                return self.check_conditional_loop(Some(condition), body, None, span);
            }
            StmtKind::Break => return self.check_break_statement(span),
            StmtKind::BreakIf(condition) => return self.check_break_if(condition, true, span),
            StmtKind::Continue => return self.check_continue_statement(span),
            StmtKind::Return(value) => return self.check_return_statement(value, span),
        };
        Behavior::NEXT
    }

    // WGSL: Discard Statement
    fn check_discard_statement(&mut self, span: Span) -> Behavior {
        self.function.flags |= FunctionFlags::DISCARD;
        self.restrict_stages(&[Stage::Fragment], span, RestrictionCause::Discard);
        self.emit_void_instruction(Op::Discard, &[], span);
        if !self.function.returns_after_discard || self.function.control_flow.is_in_continuing {
            return Behavior::NEXT;
        }
        self.function.flags |= FunctionFlags::NESTED_RETURN;
        self.emit_zero_return(span);
        Behavior::RETURN
    }

    /// Emits a `Return` of the zero value of the function's return type, if it has one.
    pub fn emit_zero_return(&mut self, span: Span) {
        let ty = self.function.return_type.and_then(|(ty, _)| ty.ok());
        let zero = ty.map(|ty| self.module.constants.intern_zero(ty).into());
        self.emit_void_instruction(Op::Return, zero.as_slice(), span);
    }

    /// Runs `check` on a loop that may have no exit. In the dialect that accepts such a loop a
    /// `discard` ends it, so it is then emitted again, with a `Return` after each `Discard`.
    #[inline]
    fn check_unconditional_loop(&mut self, check: impl Fn(&mut Self) -> Behavior) -> Behavior {
        let start = self.module.code.next_id();
        let behavior = check(self);
        let code = &self.module.code;
        let is_discard = |id: InstId| code[id].op == Op::Discard;
        if !behavior.is_empty()
            || self.function.returns_after_discard
            || self.has_errors()
            || !(InstRange { start, end: code.next_id() }).ids().any(is_discard)
        {
            return behavior;
        }
        if let Some(function_start) = self.function.start {
            self.function.scanner.truncate(InstRange { start: function_start, end: start });
        }
        self.remove_instructions(start);
        self.function.returns_after_discard = true;
        let behavior = self.without_warnings(check);
        self.function.returns_after_discard = false;
        behavior
    }

    #[inline(never)]
    fn check_local_declaration(&mut self, local: LocalId) -> Checked<()> {
        let declared = &self.ast[local];
        self.locals[local] = Ok(match declared.kind {
            LocalKind::Let(value) => self.check_let_declaration(declared.name, value)?,
            LocalKind::Const(value) => self.check_const_declaration(value)?,
            LocalKind::Var(var) => self.check_local_variable(local, var)?,
            LocalKind::Parameter | LocalKind::Invalid => return Ok(()),
        });
        Ok(())
    }

    /// Checks `expr` against the function's return type and emits `Return`.
    // WGSL: Return Statement
    fn emit_return(&mut self, expr: Option<ExprId>, span: Span) -> Checked<()> {
        let operand = expr
            .map(|expr| self.check_value_expression(expr).map(|operand| (operand, expr)))
            .transpose()?;
        let value = match (operand, self.function.return_type) {
            (None, None) => None,
            (Some((operand, expr)), Some((ty, type_expr))) => {
                let operand = self.convert_to_declared_type(operand, expr, ty?, type_expr)?;
                Some(self.use_operand(operand))
            }
            (Some((operand, expr)), None) => {
                return Err(self.report_unexpected_return_value(operand.ty(), expr));
            }
            (None, Some((_, type_expr))) => {
                return Err(self.report_diagnostic(|| {
                    Diagnostic::error(span, "this `return` needs a value")
                        .with_label(self.get_span(type_expr), "the function returns this type")
                }));
            }
        };
        self.emit_void_instruction(Op::Return, value.as_slice(), span);
        Ok(())
    }

    #[cold]
    fn report_unexpected_return_value(&mut self, ty: TypeId, expr: ExprId) -> Reported {
        let ty = self.module.types.concretize(&mut self.module.names, ty);
        self.report_diagnostic(|| {
            Diagnostic::error(
                self.get_span(expr),
                "this function has no return type, so it cannot return a value",
            )
            .with_help(format!("write `-> {}` after its parameters", self.display_type(ty)))
        })
    }
}
