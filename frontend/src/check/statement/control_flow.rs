//! Validation and behavior analysis of control flow statements.
//!
//! WGSL: Control Flow; Statements Behavior Analysis

use wgslc_ir::{
    ConstId, Diagnostic, FunctionFlags, List, Op, Span, TypeId, Value, ValueKind, limits,
};

use crate::Departure;
use crate::behavior::Behavior;
use crate::check::{Checked, Checker, EvaluationStage, Operand, Reported};
use crate::syntax::{Block, Case, ExprId, ForLoop, IfArm, Selector, Stmt, StmtKind};

/// The control flow constructs that enclose the current statement.
#[derive(Clone, Copy, Default)]
pub struct ControlFlowContext {
    /// The innermost constructs that `break` and `continue` would exit.
    break_target: JumpTarget,
    continue_target: JumpTarget,
    /// Inside a `continuing` block, at any depth.
    pub is_in_continuing: bool,
    /// Inside any `if`, `switch` or loop.
    is_nested: bool,
    pub is_unreachable: bool,
    /// The first `continue` of the innermost loop.
    first_continue: Option<Span>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum JumpTarget {
    #[default]
    None,
    Body,
    Continuing,
}

impl Checker<'_> {
    /// Returns the value of the condition `expr`, or `true` as a placeholder after an error.
    fn emit_condition(&mut self, expr: ExprId) -> Value {
        self.check_condition(expr).map_or(ConstId::TRUE.into(), |operand| self.use_operand(operand))
    }

    // WGSL: If Statement
    #[inline(never)]
    pub(super) fn check_if_statement(
        &mut self,
        arms: List<IfArm>,
        else_block: Block,
        span: Span,
    ) -> Behavior {
        let was_nested = std::mem::replace(&mut self.function.control_flow.is_nested, true);
        let mut behavior = Behavior::empty();
        for (index, arm) in self.ast[arms].iter().enumerate() {
            let condition = self.emit_condition(arm.condition);
            self.emit_void_instruction(Op::If, &[condition], self.get_span(arm.condition));
            behavior |= self.check_block(arm.body);
            if index + 1 < arms.len() || !else_block.is_empty() {
                self.emit_void_instruction(Op::Else, &[], span);
            }
        }
        behavior |= self.check_block(else_block);
        for _ in 0..arms.len() {
            self.emit_void_instruction(Op::End, &[], span);
        }
        self.function.control_flow.is_nested = was_nested;
        behavior
    }

    // WGSL: Switch Statement
    #[inline(never)]
    pub(super) fn check_switch_statement(
        &mut self,
        selector: ExprId,
        cases: List<Case>,
        span: Span,
    ) -> Behavior {
        let cases = &self.ast[cases];
        let values = self.check_switch_selectors(selector, cases).unwrap_or_default();
        let mut values = values.as_slice();
        let outer = self.function.control_flow;
        self.function.control_flow =
            ControlFlowContext { break_target: JumpTarget::Body, is_nested: true, ..outer };
        let mut behavior = Behavior::empty();
        for case in cases {
            let selectors = &self.ast[case.selectors];
            let count =
                selectors.iter().filter(|selector| matches!(selector, Selector::Value(_))).count();
            let case_values = values.split_off(..count).unwrap_or_default();
            self.emit_void_instruction(
                Op::Case { is_default: count < selectors.len() },
                case_values,
                span,
            );
            behavior |= self.check_block(case.body);
        }
        self.emit_void_instruction(Op::End, &[], span);
        self.function.control_flow = ControlFlowContext {
            first_continue: self.function.control_flow.first_continue,
            ..outer
        };
        behavior.resolve_breaks()
    }

    /// Emits `Switch` and returns the selector values of all `cases`, in source order.
    // WGSL: Switch Statement; Limits
    #[inline(never)]
    fn check_switch_selectors(&mut self, selector: ExprId, cases: &[Case]) -> Checked<Vec<Value>> {
        let selector_value = self.check_selector_expression(selector, "the selector of a `switch`");
        let mut status = self.check_default_clause(cases, self.get_span(selector));
        let mut ty = selector_value.map_or(TypeId::ABSTRACT_INT, |operand| operand.ty());
        let mut labels: Vec<(Operand, ExprId)> = Vec::with_capacity(cases.len());
        for selector in cases.iter().flat_map(|case| &self.ast[case.selectors]) {
            let &Selector::Value(expr) = selector else { continue };
            match self.check_case_selector(expr, &mut ty) {
                Ok(operand) => labels.push((operand, expr)),
                Err(reported) => status = Err(reported),
            }
        }
        if labels.len() > limits::MAX_SWITCH_SELECTORS {
            let limit = limits::MAX_SWITCH_SELECTORS;
            return Err(self.report_error(
                self.get_span(selector),
                format_args!("a `switch` can have at most {limit} case values"),
            ));
        }
        let ty = if ty == TypeId::ABSTRACT_INT { TypeId::I32 } else { ty };
        let values = labels.iter().map(|&(operand, expr)| {
            self.materialize_operand(operand, ty, self.get_span(expr))
                .map(|operand| self.use_operand(operand))
        });
        let values = values.collect::<Checked<_>>();
        labels.sort_by_key(|(operand, _)| operand.as_integer());
        for pair in
            labels.windows(2).filter(|pair| pair[0].0.as_integer() == pair[1].0.as_integer())
        {
            status = Err(self.report_diagnostic(|| {
                let value = pair[1].0.as_integer().unwrap_or_default();
                Diagnostic::error(
                    self.get_span(pair[1].1),
                    format!("this `switch` has two cases for {value}"),
                )
                .with_label(self.get_span(pair[0].1), "the other case")
            }));
        }
        let selector_value =
            self.materialize_operand(selector_value?, ty, self.get_span(selector))?;
        let selector_value = self.use_operand(selector_value);
        self.emit_void_instruction(Op::Switch, &[selector_value], self.get_span(selector));
        status.and(values)
    }

    /// Checks the case selector `expr` against the common type `ty`, which it may concretize.
    fn check_case_selector(&mut self, expr: ExprId, ty: &mut TypeId) -> Checked<Operand> {
        const SUBJECT: &str = "the value of a `case`";
        let operand = self.check_selector_expression(expr, SUBJECT)?;
        let operand = match operand.runtime_value().map(|value| self.skip_lets(value).kind()) {
            Some(ValueKind::Const(id)) if self.module.constants.type_of(id) == operand.ty() => {
                self.report_departure(Departure::LetCaseSelector, || {
                    self.build_evaluation_stage_error(EvaluationStage::Const, expr, SUBJECT)
                })?;
                self.get_constant_operand(id)
            }
            _ => self.require_evaluation_stage(operand, EvaluationStage::Const, expr, SUBJECT)?,
        };
        *ty = self
            .module
            .types
            .common_type(*ty, operand.ty())
            .ok_or_else(|| self.report_type_mismatch(operand.ty(), expr, *ty, None))?;
        Ok(operand)
    }

    // WGSL: Switch Statement
    fn check_default_clause(&self, cases: &[Case], selector: Span) -> Checked<()> {
        let selectors = cases.iter().flat_map(|case| &self.ast[case.selectors]);
        let mut defaults = selectors.filter_map(|selector| {
            if let &Selector::Default(span) = selector { Some(span) } else { None }
        });
        match (defaults.next(), defaults.next()) {
            (Some(_), None) => Ok(()),
            (Some(first), Some(second)) => Err(self.report_diagnostic(|| {
                Diagnostic::error(second, "this `switch` has two `default` cases")
                    .with_label(first, "the other one")
            })),
            (None, _) if self.function.has_syntax_errors => Err(Reported),
            (None, _) => Err(self.report_diagnostic(|| {
                Diagnostic::error(selector, "this `switch` has no `default` case")
                    .with_help("add `default {}`")
            })),
        }
    }

    // WGSL: Loop Statement; Continue Statement
    #[inline(never)]
    pub(super) fn check_loop_statement(
        &mut self,
        body: Block,
        continuing: Block,
        span: Span,
    ) -> Behavior {
        let outer = self.begin_loop(span);
        let behavior = self.check_block(body);
        let bypassed_count = self.function.bypassed_locals.len();
        if let Some(continue_span) =
            self.function.control_flow.first_continue.filter(|_| !continuing.is_empty())
        {
            for statement in
                self.ast[body].iter().filter(|statement| statement.span.start > continue_span.start)
            {
                if let StmtKind::Declare(local) = statement.kind {
                    self.locals[local] = Err(Reported);
                    self.function.bypassed_locals.push((local, continue_span));
                }
            }
        }
        let behavior =
            self.end_loop(outer, behavior, span, |checker| checker.check_block(continuing));
        self.function.bypassed_locals.truncate(bypassed_count);
        behavior
    }

    // WGSL: For Statement
    pub(super) fn check_for_statement(&mut self, header: &ForLoop, span: Span) -> Behavior {
        if let Some(initializer) = &header.initializer {
            self.check_statement(initializer);
        }
        self.check_conditional_loop(header.condition, header.body, header.update.as_ref(), span)
    }

    // WGSL: For Statement; While Statement
    #[inline(never)]
    pub(super) fn check_conditional_loop(
        &mut self,
        condition: Option<ExprId>,
        body: Block,
        update: Option<&Stmt>,
        span: Span,
    ) -> Behavior {
        let outer = self.begin_loop(span);
        let condition_behavior = condition
            .map_or(Behavior::NEXT, |expr| self.check_break_if(expr, false, self.get_span(expr)));
        let behavior = (condition_behavior - Behavior::NEXT) | self.check_block(body);
        self.end_loop(outer, behavior, span, |checker| {
            update.map_or(Behavior::NEXT, |statement| checker.check_statement(statement))
        })
    }

    /// Emits `Loop` and returns the enclosing context, for [`Self::end_loop`] to restore.
    fn begin_loop(&mut self, span: Span) -> ControlFlowContext {
        self.emit_void_instruction(Op::Loop, &[], span);
        let outer = self.function.control_flow;
        self.function.control_flow = ControlFlowContext {
            break_target: JumpTarget::Body,
            continue_target: JumpTarget::Body,
            is_nested: true,
            first_continue: None,
            ..outer
        };
        outer
    }

    /// Checks the `continuing` block of a loop whose body has the behavior `body`, emits `End` and
    /// returns the loop's behavior.
    fn end_loop(
        &mut self,
        outer: ControlFlowContext,
        body: Behavior,
        span: Span,
        check_continuing: impl FnOnce(&mut Self) -> Behavior,
    ) -> Behavior {
        self.emit_void_instruction(Op::Continuing, &[], span);
        let control_flow = &mut self.function.control_flow;
        (control_flow.break_target, control_flow.continue_target, control_flow.is_in_continuing) =
            (JumpTarget::Continuing, JumpTarget::Continuing, true);
        let combined = if body.intersects(Behavior::NEXT | Behavior::CONTINUE) {
            body | check_continuing(self)
        } else {
            // The block is unreachable, and may use locals whose instructions were removed.
            self.check_without_emitting(check_continuing);
            body
        };
        self.emit_void_instruction(Op::End, &[], span);
        self.function.control_flow = outer;
        let returns = combined & Behavior::RETURN;
        if combined.contains(Behavior::BREAK) {
            return returns | Behavior::NEXT;
        }
        if returns.is_empty() && !self.function.has_syntax_errors {
            self.report_infinite_loop(span);
        }
        returns
    }

    /// A statement's behavior must not be empty.
    // WGSL: Statements Behavior Analysis
    #[cold]
    fn report_infinite_loop(&self, span: Span) {
        _ = self.report_departure(Departure::LoopWithoutExit, || {
            Diagnostic::error(self.get_header_span(span), "this loop never terminates")
                .with_help("give it a `break`, a `break if` or a `return`")
        });
    }

    // WGSL: Break-If Statement
    pub(super) fn check_break_if(&mut self, condition: ExprId, when: bool, span: Span) -> Behavior {
        let condition = self.emit_condition(condition);
        self.emit_void_instruction(Op::BreakIf { when }, &[condition], span);
        Behavior::NEXT | Behavior::BREAK
    }

    // WGSL: Break Statement
    pub(super) fn check_break_statement(&mut self, span: Span) -> Behavior {
        match self.function.control_flow.break_target {
            JumpTarget::Body => self.emit_void_instruction(Op::Break, &[], span),
            JumpTarget::Continuing => {
                self.report_diagnostic(|| {
                    Diagnostic::error(span, "`break` cannot leave a `continuing` block")
                        .with_help("end the block with `break if condition;`")
                });
            }
            JumpTarget::None => {
                self.report_error(span, "`break` is only allowed in a loop or a `switch`");
                return Behavior::NEXT;
            }
        }
        Behavior::BREAK
    }

    // WGSL: Continue Statement
    pub(super) fn check_continue_statement(&mut self, span: Span) -> Behavior {
        let message = match self.function.control_flow.continue_target {
            JumpTarget::Body => {
                self.function.control_flow.first_continue.get_or_insert(span);
                self.emit_void_instruction(Op::Continue, &[], span);
                return Behavior::CONTINUE;
            }
            JumpTarget::Continuing => "`continue` cannot restart a `continuing` block",
            JumpTarget::None => "`continue` is only allowed in a loop",
        };
        self.report_error(span, message);
        Behavior::NEXT
    }

    // WGSL: Return Statement; Continuing Statement
    #[inline(never)]
    pub(super) fn check_return_statement(&mut self, value: Option<ExprId>, span: Span) -> Behavior {
        if self.function.control_flow.is_in_continuing {
            self.report_error(span, "`return` is not allowed in a `continuing` block");
        }
        if self.function.control_flow.is_nested {
            self.function.flags |= FunctionFlags::NESTED_RETURN;
        }
        _ = self.emit_return(value, span);
        Behavior::RETURN
    }
}
