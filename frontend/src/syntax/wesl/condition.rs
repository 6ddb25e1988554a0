//! The conditions of `@if`, `@elif` and `@else`: parsing, and evaluation for a set of flags.
//!
//! WESL: Conditional Translation

use std::ops::Range;

use wgslc_ir::{Diagnostic, Span, limits};

use super::scanner::{ScanResult, Scanner};
use crate::syntax::token::TokenKind;

/// A step of a condition, in postfix order.
#[derive(Clone, Copy, Debug)]
enum Operation {
    Flag(Span),
    Literal(bool),
    Not,
    And,
    Or,
}

/// A node that has a conditional attribute.
#[derive(Debug)]
pub(super) struct Conditional {
    /// The node, with all its attributes and its final `;` or `,`.
    pub span: Span,
    pub attribute: Span,
    /// Indices into `Conditions::operations`. It is empty for `@else`.
    pub condition: Range<usize>,
    /// For `@elif` and `@else`, the index of the previous sibling.
    pub previous: Option<usize>,
}

#[derive(Debug, Default)]
pub(crate) struct Conditions {
    /// Sorted by their start.
    pub(super) nodes: Vec<Conditional>,
    operations: Vec<Operation>,
}

/// The outermost nodes that a set of flags removes.
#[derive(Debug, Default)]
pub(crate) struct InactiveRanges {
    pub spans: Vec<Span>,
    /// For each span, the attribute that decided it: its own, or that of the sibling that is kept.
    causes: Vec<Span>,
}

impl InactiveRanges {
    /// The attribute that removes the node at `offset`, if one does.
    #[inline]
    pub fn find_cause(&self, offset: u32) -> Option<Span> {
        let index = self.spans.partition_point(|span| span.end <= offset);
        self.spans.get(index).filter(|span| span.start <= offset).map(|_| self.causes[index])
    }

    #[inline]
    pub fn is_active(&self, span: Span) -> bool {
        self.find_cause(span.start).is_none()
    }
}

impl Conditions {
    pub fn evaluate(&self, text: &str, is_flag_set: &dyn Fn(&str) -> bool) -> InactiveRanges {
        let mut inactive = InactiveRanges::default();
        // For each node, the attribute of the node of its chain that is kept so far.
        let mut kept: Vec<Option<Span>> = vec![None; self.nodes.len()];
        let mut stack = Vec::new();
        for (index, node) in self.nodes.iter().enumerate() {
            if inactive.spans.last().is_some_and(|last| node.span.start < last.end) {
                continue;
            }
            let operations = &self.operations[node.condition.clone()];
            let earlier = node.previous.and_then(|previous| kept[previous]);
            if earlier.is_none() && evaluate_condition(operations, text, is_flag_set, &mut stack) {
                kept[index] = Some(node.attribute);
            } else {
                kept[index] = earlier;
                inactive.spans.push(node.span);
                inactive.causes.push(earlier.unwrap_or(node.attribute));
            }
        }
        inactive
    }
}

fn evaluate_condition(
    operations: &[Operation],
    text: &str,
    is_flag_set: &dyn Fn(&str) -> bool,
    stack: &mut Vec<bool>,
) -> bool {
    for operation in operations {
        let mut pop = || stack.pop().expect("each operation follows its operands");
        let value = match *operation {
            Operation::Flag(name) => is_flag_set(&text[name.range()]),
            Operation::Literal(value) => value,
            Operation::Not => !pop(),
            Operation::And => pop() & pop(),
            Operation::Or => pop() | pop(),
        };
        stack.push(value);
    }
    stack.pop().unwrap_or(true)
}

impl Scanner<'_, '_> {
    /// Parses the parenthesized argument of `@if` or `@elif`.
    pub(super) fn parse_condition(&mut self) -> ScanResult<Range<usize>> {
        let start = self.extensions.conditions.operations.len();
        self.expect(TokenKind::OpenParen)?;
        self.parse_logical_expression(0)?;
        self.eat(TokenKind::Comma);
        self.expect(TokenKind::CloseParen)?;
        Ok(start..self.extensions.conditions.operations.len())
    }

    fn parse_logical_expression(&mut self, depth: u32) -> ScanResult<()> {
        self.parse_operand(depth)?;
        let operator = self.peek(0).kind;
        let (operation, other) = match operator {
            TokenKind::AndAnd => (Operation::And, TokenKind::OrOr),
            TokenKind::OrOr => (Operation::Or, TokenKind::AndAnd),
            _ => return Ok(()),
        };
        while self.eat(operator) {
            self.parse_operand(depth)?;
            self.extensions.conditions.operations.push(operation);
        }
        if self.peek(0).kind == other {
            let message = "`&&` and `||` need parentheses to say which comes first";
            return Err(Diagnostic::error(self.peek(0).span, message).into());
        }
        Ok(())
    }

    fn parse_operand(&mut self, depth: u32) -> ScanResult<()> {
        let mut is_negated = false;
        while self.eat(TokenKind::Bang) {
            is_negated = !is_negated;
        }
        let token = self.peek(0);
        let operation = match token.kind {
            TokenKind::Identifier | TokenKind::Reserved => Some(Operation::Flag(token.span)),
            TokenKind::True => Some(Operation::Literal(true)),
            TokenKind::False => Some(Operation::Literal(false)),
            TokenKind::OpenParen if depth < limits::MAX_EXPRESSION_DEPTH => None,
            TokenKind::OpenParen => {
                let message = format!("a condition is nested more than {depth} deep");
                return Err(Diagnostic::error(token.span, message).into());
            }
            _ => return Err(self.describe_expected("a flag, `true`, `false`, `!` or `(`")),
        };
        self.advance();
        if operation.is_none() {
            self.parse_logical_expression(depth + 1)?;
            self.expect(TokenKind::CloseParen)?;
        }
        let negation = is_negated.then_some(Operation::Not);
        self.extensions.conditions.operations.extend(operation.into_iter().chain(negation));
        Ok(())
    }
}
