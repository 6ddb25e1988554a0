//! Parsing of control flow statements.
//!
//! WGSL: Control Flow

use wgslc_ir::{Diagnostic, List};

use super::statement::BlockKind;
use super::{Language, ParseResult, Parser};
use crate::syntax::ast::{Block, Case, ForLoop, IfArm, Selector, Stmt, StmtKind};
use crate::syntax::token::TokenKind;

impl Parser<'_> {
    /// Parses a block or control flow statement, whose attributes are already consumed.
    #[inline(never)]
    pub(super) fn parse_compound_statement(&mut self) -> ParseResult<Stmt> {
        self.parse_spanned(|parser| match parser.token.kind {
            TokenKind::OpenBrace => parser.parse_block().map(StmtKind::Block),
            TokenKind::If => parser.parse_if_statement(),
            TokenKind::Switch => parser.parse_switch_statement(),
            TokenKind::Loop => parser.with_scope(Self::parse_loop_statement),
            TokenKind::For => parser.with_scope(Self::parse_for_statement),
            TokenKind::While => {
                parser.advance();
                Ok(StmtKind::While {
                    condition: parser.parse_expression()?,
                    body: parser.parse_block()?,
                })
            }
            _ => Err(parser.report_error_at_token(|span| {
                Diagnostic::error(span, "this statement cannot have attributes").with_note(
                    "only blocks and `if`, `switch`, `loop`, `for` and `while` statements can",
                )
            })),
        })
    }

    #[inline(always)]
    fn parse_spanned(
        &mut self,
        parse: impl FnOnce(&mut Self) -> ParseResult<StmtKind>,
    ) -> ParseResult<Stmt> {
        let start = self.token.span.start;
        Ok(Stmt { kind: parse(self)?, span: self.get_span_from(start) })
    }

    fn parse_if_statement(&mut self) -> ParseResult<StmtKind> {
        let first = self.pending_arms.len();
        let else_block = self.parse_if_arms();
        let arms = self.ast.if_arms.add_list_from_stack(&mut self.pending_arms, first);
        Ok(StmtKind::If { arms, else_block: else_block? })
    }

    /// Parses the `if` and each `else if` clause, and returns the `else` block.
    #[inline(always)]
    fn parse_if_arms(&mut self) -> ParseResult<Block> {
        loop {
            self.advance();
            let arm = IfArm { condition: self.parse_expression()?, body: self.parse_block()? };
            self.pending_arms.push(arm);
            if !self.eat(TokenKind::Else) {
                return Ok(List::EMPTY);
            }
            if !self.is_at(TokenKind::If) {
                return self.parse_block();
            }
        }
    }

    #[inline(never)]
    fn parse_switch_statement(&mut self) -> ParseResult<StmtKind> {
        let keyword = self.advance().span;
        let selector = self.parse_expression()?;
        let first = self.pending_cases.len();
        self.parse_braced(|parser| {
            if parser.is_at(TokenKind::CloseBrace) {
                parser.report_recoverable(|| {
                    Diagnostic::error(keyword, "this `switch` has no cases")
                        .with_help("every `switch` needs a `default` case")
                });
            }
            while !matches!(
                parser.token.kind,
                TokenKind::CloseBrace | TokenKind::End | TokenKind::Fn
            ) {
                match parser.parse_case() {
                    Ok(case) => parser.pending_cases.push(case),
                    Err(_) => parser.skip_case(),
                }
            }
        })?;
        Ok(StmtKind::Switch {
            selector,
            cases: self.ast.cases.add_list_from_stack(&mut self.pending_cases, first),
        })
    }

    fn parse_case(&mut self) -> ParseResult<Case> {
        let first = self.ast.selectors.item_count();
        if self.is_at(TokenKind::Default) {
            self.parse_selector()?;
        } else if self.eat(TokenKind::Case) {
            self.parse_selector()?;
            while self.eat(TokenKind::Comma)
                && !matches!(
                    self.token.kind,
                    TokenKind::Colon | TokenKind::OpenBrace | TokenKind::At
                )
            {
                self.parse_selector()?;
            }
        } else {
            return Err(self.report_expected("`case` or `default`"));
        }
        self.eat(TokenKind::Colon);
        Ok(Case { selectors: self.ast.selectors.list_since(first), body: self.parse_block()? })
    }

    fn parse_selector(&mut self) -> ParseResult<()> {
        let selector = match self.token.kind {
            TokenKind::Default => Selector::Default(self.advance().span),
            _ => Selector::Value(self.parse_expression()?),
        };
        self.ast.selectors.push(selector);
        Ok(())
    }

    #[inline(never)]
    fn parse_loop_statement(&mut self) -> ParseResult<StmtKind> {
        self.advance();
        self.parse_braced(|parser| {
            let body = parser.parse_statements(BlockKind::LoopBody);
            let mut continuing = List::EMPTY;
            let mut alternatives = Vec::new();
            while parser.is_at(TokenKind::Continuing) {
                let position = parser.position;
                match parser.parse_continuing() {
                    Ok(block) if parser.language == Language::Wesl => {
                        let span = parser.get_span_from(parser.tokens[position].span.start);
                        alternatives.push(Stmt { kind: StmtKind::Block(block), span });
                    }
                    Ok(block) => continuing = block,
                    Err(_) => parser.skip_statement(position),
                }
                // Statements after `continuing` are an error, which is already reported.
                parser.parse_statements(BlockKind::LoopBody);
            }
            if !alternatives.is_empty() {
                continuing = parser.ast.statements.add_list(alternatives);
            }
            StmtKind::Loop { body, continuing }
        })
    }

    fn parse_continuing(&mut self) -> ParseResult<Block> {
        let keyword = self.advance().span;
        let block = self.with_scope(|parser| {
            parser.parse_braced(|parser| parser.parse_statements(BlockKind::Continuing))
        })?;
        let has_alternative = self.language == Language::Wesl && self.is_at(TokenKind::Continuing);
        if !matches!(self.token.kind, TokenKind::CloseBrace | TokenKind::End) && !has_alternative {
            let span = self.token.span;
            self.report_recoverable(|| {
                Diagnostic::error(span, "nothing can follow the `continuing` block of a loop")
                    .with_label(keyword, "this must come last")
            });
        }
        Ok(block)
    }

    #[inline(never)]
    fn parse_for_statement(&mut self) -> ParseResult<StmtKind> {
        self.advance();
        if !self.is_at(TokenKind::OpenParen) {
            return Err(self.report_missing_for_header());
        }
        let open_delimiter = self.advance().span;
        let initializer = self.parse_unless_at(TokenKind::Semicolon, |parser| {
            parser.parse_spanned(Self::parse_declaration_or_update)
        })?;
        self.expect(TokenKind::Semicolon)?;
        let condition = self.parse_unless_at(TokenKind::Semicolon, Self::parse_expression)?;
        self.expect(TokenKind::Semicolon)?;
        let update = self.parse_unless_at(TokenKind::CloseParen, |parser| {
            parser.parse_spanned(Self::parse_update)
        })?;
        self.expect_closing(open_delimiter, TokenKind::CloseParen)?;
        let body = self.parse_block()?;
        Ok(StmtKind::For(self.ast.for_loops.push(ForLoop { initializer, condition, update, body })))
    }

    /// Runs `parse`, unless the next token is `end`.
    #[inline(always)]
    fn parse_unless_at<T>(
        &mut self,
        end: TokenKind,
        parse: impl FnOnce(&mut Self) -> ParseResult<T>,
    ) -> ParseResult<Option<T>> {
        (!self.is_at(end)).then(|| parse(self)).transpose()
    }
}
