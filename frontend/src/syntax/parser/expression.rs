//! Precedence climbing parser for expressions and type specifiers.

use wgslc_ir::hint::unlikely;
use wgslc_ir::{Diagnostic, List, ScalarValue, Span, UnaryOp, limits};

use super::operators::{Operator, Precedence};
use super::{ErrorReported, ParseResult, Parser};
use crate::Departure;
use crate::syntax::ast::{Expr, ExprId, ExprKind, Ident};
use crate::syntax::token::TokenKind;

/// A binary operator and its span.
type SpannedOperator = (Operator, Span);

impl Parser<'_> {
    #[inline(always)]
    pub(super) fn add_expr(&mut self, kind: ExprKind, span: Span) -> ExprId {
        self.ast.exprs.push(Expr { kind, span })
    }

    /// Runs `parse` one nesting level deeper, enforcing `limits::MAX_EXPRESSION_DEPTH`.
    #[inline(always)]
    fn with_nesting<T>(
        &mut self,
        parse: impl FnOnce(&mut Self) -> ParseResult<T>,
    ) -> ParseResult<T> {
        if self.expression_depth == limits::MAX_EXPRESSION_DEPTH {
            return Err(self.report_nesting_limit("expressions", limits::MAX_EXPRESSION_DEPTH));
        }
        self.expression_depth += 1;
        let result = parse(self);
        self.expression_depth -= 1;
        result
    }

    pub(super) fn parse_expression(&mut self) -> ParseResult<ExprId> {
        self.with_nesting(|parser| {
            let start = parser.token.span.start;
            let first = parser.parse_unary()?;
            if Operator::from_token(parser.token.kind).is_none() {
                return Ok(first);
            }
            parser.parse_binary_operators(first, start, None)
        })
    }

    /// Parses the operators after `left`, which starts at offset `start`, while their precedence is
    /// higher than that of `outer`, the operator whose right operand is being parsed.
    fn parse_binary_operators(
        &mut self,
        mut left: ExprId,
        start: u32,
        outer: Option<&SpannedOperator>,
    ) -> ParseResult<ExprId> {
        let min_precedence = outer.map_or(Precedence::Lowest, |(operator, _)| operator.precedence);
        let mut previous: Option<SpannedOperator> = None;
        while let Some(operator) =
            Operator::from_token(self.token.kind).filter(|next| next.precedence > min_precedence)
        {
            let spanned = (operator, self.token.span);
            if let Some(previous) = previous.filter(|previous| !operator.allows_operand(previous.0))
            {
                self.report_mixed_operators(previous, spanned)?;
            }
            if let Some(&outer) = outer.filter(|outer| !outer.0.allows_operand(operator)) {
                self.report_mixed_operators(outer, spanned)?;
            }
            if operator.token == TokenKind::MinusMinus {
                self.split_minus_minus()?;
            } else {
                self.advance();
            }
            let right_start = self.token.span.start;
            let mut right = self.parse_unary()?;
            if Operator::from_token(self.token.kind)
                .is_some_and(|next| next.precedence > operator.precedence)
            {
                right = self.with_nesting(|parser| {
                    parser.parse_binary_operators(right, right_start, Some(&spanned))
                })?;
            }
            let kind = ExprKind::Binary { op: operator.op, left, right };
            left = self.add_expr(kind, self.get_span_from(start));
            previous = Some(spanned);
        }
        Ok(left)
    }

    /// Consumes the first `-` of a `--` that follows an operand.
    #[cold]
    fn split_minus_minus(&mut self) -> ParseResult<()> {
        if matches!(
            self.peek(1).kind,
            TokenKind::Semicolon
                | TokenKind::Comma
                | TokenKind::CloseParen
                | TokenKind::CloseBracket
        ) {
            return Err(self.report_expected("an operator"));
        }
        self.token.kind = TokenKind::Minus;
        self.token.span.start += 1;
        self.tokens[self.position] = self.token;
        Ok(())
    }

    #[cold]
    fn report_mixed_operators(
        &mut self,
        first: SpannedOperator,
        second: SpannedOperator,
    ) -> ParseResult<()> {
        const DEPARTURE: Departure = Departure::MixedOperators;
        let [left, right] = [first, second].map(|(operator, _)| operator.op.name());
        let is_comparison_chain = first.0.op.is_comparison() && second.0.op.is_comparison();
        let has_meaning = DEPARTURE.is_accepted(self.dialect);
        self.report_departure(DEPARTURE, || {
            let (left_first, right_first) =
                (format!("(a {left} b) {right} c"), format!("a {left} (b {right} c)"));
            let help = match (has_meaning, is_comparison_chain) {
                (true, _) if first.0.precedence >= second.0.precedence => {
                    format!("write `{left_first}`")
                }
                (true, _) => format!("write `{right_first}`"),
                (false, true) => {
                    format!("write `a {left} b && b {right} c`, or else `{left_first}`")
                }
                (false, false) => format!("write `{left_first}` or `{right_first}`"),
            };
            let message = match is_comparison_chain {
                true => "comparisons cannot be chained".to_owned(),
                false => {
                    format!("`{left}` and `{right}` need parentheses to say which comes first")
                }
            };
            Diagnostic::error(second.1, message)
                .with_label(first.1, "the other operator")
                .with_help(help)
        })
    }

    /// Parses a primary expression with its prefix and postfix operators.
    #[inline(always)]
    pub(super) fn parse_unary(&mut self) -> ParseResult<ExprId> {
        let start = self.token.span.start;
        let mut base = match self.token.kind {
            TokenKind::Identifier => self.parse_ident_or_call()?,
            TokenKind::Number => self.parse_literal(self.numbers[self.token.payload()]),
            _ => self.parse_other_operand()?,
        };
        while unlikely(matches!(self.token.kind, TokenKind::Dot | TokenKind::OpenBracket)) {
            let kind = if self.eat(TokenKind::Dot) {
                ExprKind::Member { base, member: self.parse_ident("a member name")?.symbol }
            } else {
                ExprKind::Index {
                    base,
                    index: self.parse_delimited_expression(TokenKind::CloseBracket)?,
                }
            };
            base = self.add_expr(kind, self.get_span_from(start));
        }
        Ok(base)
    }

    #[inline(always)]
    fn parse_literal(&mut self, value: ScalarValue) -> ExprId {
        let span = self.advance().span;
        self.add_expr(ExprKind::from_literal(value), span)
    }

    fn parse_other_operand(&mut self) -> ParseResult<ExprId> {
        match self.token.kind {
            TokenKind::OpenParen => self.parse_delimited_expression(TokenKind::CloseParen),
            TokenKind::True | TokenKind::False => {
                Ok(self.parse_literal(ScalarValue::Bool(self.is_at(TokenKind::True))))
            }
            TokenKind::Reserved => self.parse_ident_or_call(),
            TokenKind::FormatString => {
                let span = self.advance().span;
                Ok(self.add_expr(ExprKind::FormatString, span))
            }
            kind if is_prefix_operator(kind) => self.parse_prefix_operators(),
            _ => Err(self.report_missing_expression()),
        }
    }

    /// Parses the expression between the next token and `close_delimiter`.
    fn parse_delimited_expression(&mut self, close_delimiter: TokenKind) -> ParseResult<ExprId> {
        let open_delimiter = self.advance().span;
        let inner = self.parse_expression()?;
        self.expect_closing(open_delimiter, close_delimiter)?;
        Ok(inner)
    }

    /// Skips the prefix operators, parses the operand, and then applies them from right to left.
    #[inline(never)]
    fn parse_prefix_operators(&mut self) -> ParseResult<ExprId> {
        let first = self.position;
        while is_prefix_operator(self.token.kind) {
            self.advance();
        }
        let prefixes = first..self.position;
        let mut operand = self.parse_unary()?;
        for position in prefixes.rev() {
            let token = self.tokens[position];
            // Each byte of `--` and `&&` is an operator here.
            for start in (token.span.start..token.span.end).rev() {
                let kind = match token.kind {
                    TokenKind::Bang => ExprKind::Unary { op: UnaryOp::Not, operand },
                    TokenKind::Tilde => ExprKind::Unary { op: UnaryOp::Complement, operand },
                    TokenKind::Star => ExprKind::Deref(operand),
                    TokenKind::And | TokenKind::AndAnd => ExprKind::AddressOf(operand),
                    _ => ExprKind::Unary { op: UnaryOp::Negate, operand },
                };
                operand = self.add_expr(kind, self.get_span_from(start));
            }
        }
        Ok(operand)
    }

    #[inline(always)]
    fn parse_ident_or_call(&mut self) -> ParseResult<ExprId> {
        let name = self.parse_ident("a name")?;
        let callee = self.parse_template_elaborated_ident(name)?;
        if !self.is_at(TokenKind::OpenParen) {
            return Ok(callee);
        }
        let arguments = self.parse_expression_list(TokenKind::CloseParen)?;
        Ok(self.add_expr(ExprKind::Call { callee, arguments }, self.get_span_from(name.span.start)))
    }

    /// Resolves `name`, which was just consumed, and parses its optional template list.
    #[inline(always)]
    fn parse_template_elaborated_ident(&mut self, name: Ident) -> ParseResult<ExprId> {
        let ident = self.resolve_ident(name);
        if !self.is_at(TokenKind::OpenTemplate) {
            return Ok(ident);
        }
        let kind = ExprKind::Templated { name: ident, arguments: self.parse_template_list()? };
        Ok(self.add_expr(kind, self.get_span_from(name.span.start)))
    }

    pub(super) fn parse_type_specifier(&mut self) -> ParseResult<ExprId> {
        let name = self.parse_ident("a type")?;
        let ty = self.parse_template_elaborated_ident(name)?;
        match self.token.kind {
            TokenKind::Less | TokenKind::OpenBracket => Err(self.report_invalid_type_suffix()),
            _ => Ok(ty),
        }
    }

    #[inline]
    pub(super) fn parse_template_list(&mut self) -> ParseResult<List<ExprId>> {
        let arguments = self.parse_expression_list(TokenKind::CloseTemplate)?;
        if arguments.is_empty() { Err(self.report_empty_template_list()) } else { Ok(arguments) }
    }

    #[cold]
    fn report_empty_template_list(&mut self) -> ErrorReported {
        let span = self.get_span_from(self.tokens[self.position - 2].span.start);
        self.report_error(|| Diagnostic::error(span, "a template list cannot be empty"))
    }

    /// Parses the comma-separated expressions between the next token and `close_delimiter`.
    #[inline(never)]
    pub(super) fn parse_expression_list(
        &mut self,
        close_delimiter: TokenKind,
    ) -> ParseResult<List<ExprId>> {
        // Most lists have only leaves, so no nested list can interrupt their range of the pool.
        let Some(close_position) = self.find_end_of_leaf_list(close_delimiter) else {
            return self.parse_nested_list(close_delimiter);
        };
        let first = self.ast.expr_lists.item_count();
        let mut position = self.position + 1;
        while position < close_position {
            let item = self.add_leaf(position);
            self.ast.expr_lists.push(item);
            position += 2;
        }
        self.advance_to(close_position + 1);
        Ok(self.ast.expr_lists.list_since(first))
    }

    /// Parses `(leaf)`, which most attributes have, without making a list of it.
    #[inline]
    pub(super) fn try_parse_leaf_argument(&mut self) -> Option<ExprId> {
        let position = self.position + 1;
        (self.is_at(TokenKind::OpenParen)
            && self.find_token_after_leaf(position)? == TokenKind::CloseParen)
            .then(|| {
                self.advance_to(position + 2);
                self.add_leaf(position)
            })
    }

    /// The position of `close_delimiter`, if the list at the next token consists of leaves.
    #[inline(always)]
    fn find_end_of_leaf_list(&self, close_delimiter: TokenKind) -> Option<usize> {
        let mut position = self.position + 1;
        loop {
            match self.find_token_after_leaf(position)? {
                kind if kind == close_delimiter => return Some(position + 1),
                TokenKind::Comma => position += 2,
                _ => return None,
            }
        }
    }

    /// The kind of the following token, if the token at `position` is an identifier or a number
    /// within the nesting limit. It is a leaf expression if a separator follows.
    #[inline(always)]
    fn find_token_after_leaf(&self, position: usize) -> Option<TokenKind> {
        let next = self.tokens.get(position + 1)?;
        let is_leaf =
            matches!(self.tokens[position].kind, TokenKind::Identifier | TokenKind::Number);
        (is_leaf && self.expression_depth < limits::MAX_EXPRESSION_DEPTH).then_some(next.kind)
    }

    /// Creates the expression for the identifier or number at `position`.
    #[inline(always)]
    fn add_leaf(&mut self, position: usize) -> ExprId {
        let token = self.tokens[position];
        match token.kind {
            TokenKind::Number => {
                self.add_expr(ExprKind::from_literal(self.numbers[token.payload()]), token.span)
            }
            _ => self.resolve_ident(Ident { symbol: token.symbol(), span: token.span }),
        }
    }

    #[inline(never)]
    fn parse_nested_list(&mut self, close_delimiter: TokenKind) -> ParseResult<List<ExprId>> {
        let open_delimiter = self.advance().span;
        let first = self.pending_exprs.len();
        self.parse_comma_list(open_delimiter, close_delimiter, |parser| {
            let item = match parser.find_token_after_leaf(parser.position) {
                Some(TokenKind::Comma | TokenKind::CloseParen) => {
                    let item = parser.add_leaf(parser.position);
                    parser.advance();
                    item
                }
                _ => parser.parse_expression()?,
            };
            parser.pending_exprs.push(item);
            Ok(())
        })?;
        Ok(self.ast.expr_lists.add_list_from_stack(&mut self.pending_exprs, first))
    }
}

fn is_prefix_operator(kind: TokenKind) -> bool {
    use TokenKind::{And, AndAnd, Bang, Minus, MinusMinus, Star, Tilde};
    matches!(kind, Minus | MinusMinus | Bang | Tilde | Star | And | AndAnd)
}
