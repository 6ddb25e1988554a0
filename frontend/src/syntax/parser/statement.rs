//! Parsing of blocks and simple statements.

use wgslc_ir::hint;
use wgslc_ir::{Diagnostic, List, limits};

use super::attribute::AttributeTarget;
use super::{Language, ParseResult, Parser};
use crate::syntax::ast::{
    Block, ExprId, ExprKind, Ident, LocalKind, Stmt, StmtKind, ValueDecl, Var,
};
use crate::syntax::token::TokenKind;

pub(crate) const MISPLACED_BREAK_IF: &str =
    "`break if` can only be the last statement of a `continuing` block";

/// The kind of a block, which determines the statement that may end it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum BlockKind {
    Plain,
    /// A loop body, which may end with a `continuing` statement.
    LoopBody,
    /// A `continuing` block, which may end with `break if`.
    Continuing,
}

impl Parser<'_> {
    /// Parses optional attributes and then runs `parse`, whose tokens are the range of their
    /// filters.
    #[inline(always)]
    pub(super) fn with_attributes<T>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.ast.filters.get_current();
        self.parse_attributes(AttributeTarget::Block);
        let result = parse(self);
        self.ast.filters.end_ranges(self.previous_end, outer);
        result
    }

    /// Parses attributes, `{`, the contents (with `parse_contents`) and `}`.
    #[inline(always)]
    pub(super) fn parse_braced<T>(
        &mut self,
        parse_contents: impl FnOnce(&mut Self) -> T,
    ) -> ParseResult<T> {
        self.with_attributes(|parser| {
            let open_delimiter = parser.position;
            if !parser.is_at(TokenKind::OpenBrace) {
                return Err(parser.report_missing_brace());
            }
            if parser.statement_depth == limits::MAX_STATEMENT_DEPTH {
                return Err(parser.report_nesting_limit("blocks", limits::MAX_STATEMENT_DEPTH));
            }
            parser.advance();
            parser.statement_depth += 1;
            let result = parse_contents(parser);
            parser.statement_depth -= 1;
            if !parser.eat(TokenKind::CloseBrace) {
                parser.report_unclosed_block(open_delimiter);
            }
            Ok(result)
        })
    }

    /// Parses a block in a new scope.
    pub(super) fn parse_block(&mut self) -> ParseResult<Block> {
        self.with_scope(|parser| {
            parser.parse_braced(|parser| parser.parse_statements(BlockKind::Plain))
        })
    }

    /// Parses statements up to the end of the block, recovering from errors.
    pub(super) fn parse_statements(&mut self, block_kind: BlockKind) -> Block {
        let first = self.pending_statements.len();
        loop {
            let (position, kind) = (self.position, self.token.kind);
            match kind {
                TokenKind::CloseBrace | TokenKind::End => break,
                TokenKind::Continuing if block_kind == BlockKind::LoopBody => break,
                TokenKind::At
                | TokenKind::Fn
                | TokenKind::Struct
                | TokenKind::Alias
                | TokenKind::Override
                    if self.is_closing_brace_missing() =>
                {
                    break;
                }
                TokenKind::Semicolon => _ = self.advance(),
                _ => match self.parse_statement(block_kind) {
                    Ok(statement) => hint::push(&mut self.pending_statements, statement),
                    Err(_) => self.skip_statement(position),
                },
            }
        }
        self.ast.statements.add_list_from_stack(&mut self.pending_statements, first)
    }

    #[inline(always)]
    fn parse_statement(&mut self, block_kind: BlockKind) -> ParseResult<Stmt> {
        let start = self.token.span.start;
        let kind = match self.token.kind {
            TokenKind::At => return self.with_attributes(Self::parse_compound_statement),
            TokenKind::If
            | TokenKind::Switch
            | TokenKind::Loop
            | TokenKind::For
            | TokenKind::While
            | TokenKind::OpenBrace => {
                return self.parse_compound_statement();
            }
            TokenKind::Break if self.peek(1).kind == TokenKind::If => {
                return self.parse_break_if(block_kind);
            }
            TokenKind::Break => self.parse_keyword_statement(StmtKind::Break),
            TokenKind::Continue => self.parse_keyword_statement(StmtKind::Continue),
            TokenKind::Discard => self.parse_keyword_statement(StmtKind::Discard),
            TokenKind::Return => {
                self.advance();
                let has_value =
                    !matches!(self.token.kind, TokenKind::Semicolon | TokenKind::CloseBrace);
                StmtKind::Return(if has_value { Some(self.parse_expression()?) } else { None })
            }
            TokenKind::ConstAssert => {
                self.advance();
                StmtKind::ConstAssert(self.parse_expression()?)
            }
            _ => self.parse_declaration_or_update()?,
        };
        let span = self.get_span_from(start);
        self.expect_semicolon()?;
        Ok(Stmt { kind, span })
    }

    fn parse_keyword_statement(&mut self, kind: StmtKind) -> StmtKind {
        self.advance();
        kind
    }

    #[inline(never)]
    fn parse_break_if(&mut self, block_kind: BlockKind) -> ParseResult<Stmt> {
        let keywords = self.advance().span.to(self.advance().span);
        let kind = StmtKind::BreakIf(self.parse_expression()?);
        let span = self.get_span_from(keywords.start);
        self.expect_semicolon()?;
        let is_last = matches!(self.token.kind, TokenKind::CloseBrace | TokenKind::End);
        if block_kind != BlockKind::Continuing || !is_last && self.language == Language::Wgsl {
            self.report_recoverable(|| {
                Diagnostic::error(keywords, MISPLACED_BREAK_IF)
                    .with_help("anywhere else, write `if condition { break; }`")
            });
        }
        Ok(Stmt { kind, span })
    }

    #[inline(always)]
    pub(super) fn parse_declaration_or_update(&mut self) -> ParseResult<StmtKind> {
        let (name, kind) = match self.token.kind {
            keyword @ (TokenKind::Let | TokenKind::Const) => {
                self.advance();
                let name = self.parse_declared_name()?;
                let value = self.parse_value_decl(name, keyword)?;
                match keyword {
                    TokenKind::Let => (name, LocalKind::Let(value)),
                    _ => (name, LocalKind::Const(value)),
                }
            }
            TokenKind::Var => {
                let template = self.parse_var_template()?;
                let name = self.parse_declared_name()?;
                (name, LocalKind::Var(self.parse_var(template)?))
            }
            _ => return self.parse_update(),
        };
        let local = self.add_local(name, kind);
        self.bind_local(local);
        Ok(StmtKind::Declare(local))
    }

    /// Parses an assignment, increment, decrement or call statement.
    ///
    /// Accepts any unary expression as the target. Those outside the `lhs_expression` grammar are
    /// never references, so the checker rejects them with a more precise error.
    #[inline(always)]
    pub(super) fn parse_update(&mut self) -> ParseResult<StmtKind> {
        let (position, start) = (self.position, self.token.span.start);
        match self.token.kind {
            TokenKind::Underscore => {
                self.advance();
                self.expect(TokenKind::Equal)?;
                return Ok(StmtKind::Phony(self.parse_expression()?));
            }
            TokenKind::Identifier
            | TokenKind::OpenParen
            | TokenKind::Star
            | TokenKind::And
            | TokenKind::AndAnd => {}
            TokenKind::Reserved if self.diagnose_non_wgsl_statement(position).is_none() => {}
            _ => return Err(self.report_invalid_statement(position)),
        }
        let target = self.parse_unary()?;
        let op = self.token.kind.as_compound_operator();
        if op.is_some() || self.is_at(TokenKind::Equal) {
            self.advance();
            return Ok(StmtKind::Assign { target, op, value: self.parse_expression()? });
        }
        let expr = self.ast.exprs[target];
        if matches!(expr.kind, ExprKind::Call { .. })
            && expr.span.start == start
            && !matches!(self.token.kind, TokenKind::PlusPlus | TokenKind::MinusMinus)
        {
            Ok(StmtKind::Call(target))
        } else if self.eat(TokenKind::PlusPlus) {
            Ok(StmtKind::Increment(target))
        } else if self.eat(TokenKind::MinusMinus) {
            Ok(StmtKind::Decrement(target))
        } else {
            Err(self.report_invalid_statement(position))
        }
    }

    /// Parses the name after `let`, `const`, `var` or `override`.
    #[inline(always)]
    pub(super) fn parse_declared_name(&mut self) -> ParseResult<Ident> {
        let is_single_identifier =
            self.is_at(TokenKind::Identifier) && self.peek(1).kind != TokenKind::Identifier;
        if !is_single_identifier {
            self.check_declared_name_prefix()?;
        }
        self.parse_ident("a name")
    }

    #[inline(always)]
    pub(super) fn parse_optional_type(&mut self) -> ParseResult<Option<ExprId>> {
        self.eat(TokenKind::Colon).then(|| self.parse_type_specifier()).transpose()
    }

    #[inline(always)]
    pub(super) fn parse_optional_initializer(&mut self) -> ParseResult<Option<ExprId>> {
        self.eat(TokenKind::Equal).then(|| self.parse_expression()).transpose()
    }

    /// Parses the type and initializer that follow the `name` of a `let` or `const`.
    #[inline(always)]
    pub(super) fn parse_value_decl(
        &mut self,
        name: Ident,
        keyword: TokenKind,
    ) -> ParseResult<ValueDecl> {
        let ty = self.parse_optional_type()?;
        match self.parse_optional_initializer()? {
            Some(initializer) => Ok(ValueDecl { ty, initializer }),
            None => Err(self.report_missing_initializer(name, keyword)),
        }
    }

    /// Parses `var` and its optional template list.
    #[inline]
    pub(super) fn parse_var_template(&mut self) -> ParseResult<List<ExprId>> {
        self.advance();
        match self.token.kind {
            TokenKind::OpenTemplate => self.parse_template_list(),
            TokenKind::Less => Err(self.report_invalid_type_suffix()),
            _ => Ok(List::EMPTY),
        }
    }

    /// Parses the type and initializer that follow the name of a `var`.
    #[inline]
    pub(super) fn parse_var(&mut self, template: List<ExprId>) -> ParseResult<Var> {
        Ok(Var {
            template,
            ty: self.parse_optional_type()?,
            initializer: self.parse_optional_initializer()?,
        })
    }
}
