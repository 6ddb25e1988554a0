//! A recursive descent parser. Operator, postfix and `else if` chains are parsed iteratively.

mod attribute;
mod control_flow;
mod declaration;
mod expression;
mod filter;
mod operators;
mod recovery;
mod scope;
mod statement;
mod synchronize;
mod syntax_errors;

use wgslc_ir::{Diagnostic, Dialect, IndexVec, Lazy, LazyBTreeMap, Pool, ScalarValue, Span};

use self::recovery::RecoveryState;
use self::scope::Scopes;
pub(crate) use self::scope::describe_redeclaration;
pub(crate) use self::statement::MISPLACED_BREAK_IF;
use super::DiagnosticBuffer;
use super::ast::{Ast, Case, ExprId, Ident, IfArm, Stmt};
use super::symbol::SymbolTable;
use super::token::{Token, TokenKind, Tokens};
use crate::Departure;
use crate::filters::DiagnosticFilters;

/// Builds the AST, and appends the lexer's and the parser's diagnostics in source order.
///
/// An AST is returned even after errors, with the erroneous declarations marked.
pub fn parse<'s>(tokens: Tokens<'s>, diagnostics: &mut Vec<Diagnostic>) -> Ast<'s> {
    parse_tokens(tokens, Language::Wgsl, diagnostics)
}

/// Like [`parse`], for the tokens that the WESL scanner leaves.
pub(super) fn parse_wesl<'s>(tokens: Tokens<'s>, diagnostics: &mut Vec<Diagnostic>) -> Ast<'s> {
    parse_tokens(tokens, Language::Wesl, diagnostics)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Language {
    Wgsl,
    /// The tokens have the nodes of every condition, so linking checks that nodes are unique.
    Wesl,
}

fn parse_tokens<'s>(
    tokens: Tokens<'s>,
    language: Language,
    diagnostics: &mut Vec<Diagnostic>,
) -> Ast<'s> {
    let Tokens {
        source,
        tokens,
        remaining_files,
        numbers,
        symbols,
        errors: mut lexer_errors,
        warnings,
        dialect,
        has_preprocessor_directive,
    } = tokens;
    let mut parser = Parser {
        source,
        token: tokens[0],
        position: 0,
        previous_end: 0,
        scopes: Scopes::new(symbols.symbol_count()),
        ast: allocate_ast(source, symbols, tokens.len()),
        pending_exprs: Vec::with_capacity(16),
        pending_statements: Vec::with_capacity(24),
        pending_arms: Vec::new(),
        pending_cases: Vec::new(),
        expression_depth: 0,
        statement_depth: 0,
        errors: DiagnosticBuffer::default(),
        warnings,
        dialect,
        language,
        recovery: RecoveryState::new(has_preprocessor_directive),
        tokens,
        numbers,
    };
    parser.ast.has_skipped_declarations = has_preprocessor_directive;
    parser.parse_module(remaining_files);
    parser.declare_globals();
    let mut reported = [&mut lexer_errors.0, &mut parser.errors.0, &mut parser.warnings.0];
    if reported.iter().any(|list| !list.is_empty()) {
        let first = diagnostics.len();
        diagnostics.extend(reported.iter_mut().flat_map(|list| list.drain(..)));
        diagnostics[first..].sort_by_key(|diagnostic| diagnostic.span);
    }
    parser.ast
}

/// Creates an empty AST whose capacities are estimated from `token_count`.
fn allocate_ast<'s>(source: &'s str, symbols: SymbolTable<'s>, token_count: usize) -> Ast<'s> {
    let estimate_capacity = |divisor: usize| 4 + token_count / divisor;
    Ast {
        source: source.into(),
        globals: IndexVec::default(),
        symbols,
        enables: Lazy::default(),
        requires: Lazy::default(),
        filters: DiagnosticFilters::default(),
        decls: IndexVec::with_capacity(estimate_capacity(64)),
        exprs: IndexVec::with_capacity(4 + token_count * 5 / 8),
        locals: IndexVec::with_capacity(estimate_capacity(24)),
        has_skipped_declarations: false,
        reserved_names: LazyBTreeMap::default(),
        for_loops: IndexVec::default(),
        expr_lists: Pool::with_capacity(estimate_capacity(6)),
        statements: Pool::with_capacity(estimate_capacity(10)),
        if_arms: Pool::default(),
        cases: Lazy::default(),
        selectors: Lazy::default(),
        attributes: Pool::with_capacity(24),
        members: Pool::with_capacity(16),
        parameters: Pool::with_capacity(estimate_capacity(128)),
        references: Pool::with_capacity(estimate_capacity(8)),
    }
}

/// Proof that a syntax error has been reported.
#[derive(Clone, Copy, Debug)]
struct ErrorReported;

type ParseResult<T> = Result<T, ErrorReported>;

struct Parser<'s> {
    source: &'s str,
    tokens: Vec<Token>,
    numbers: Vec<ScalarValue>,
    /// The lookahead token, a copy of `tokens[position]`.
    token: Token,
    position: usize,
    /// The end offset of the last consumed token.
    previous_end: u32,
    ast: Ast<'s>,
    scopes: Scopes,
    // Stacks of the items of unfinished nested lists. A finished list moves to its pool.
    pending_exprs: Vec<ExprId>,
    pending_statements: Vec<Stmt>,
    pending_arms: Vec<IfArm>,
    pending_cases: Vec<Case>,
    expression_depth: u32,
    statement_depth: u32,
    errors: DiagnosticBuffer,
    /// Separate from `errors`, so that warnings do not count toward the error limit.
    warnings: DiagnosticBuffer,
    dialect: Dialect,
    language: Language,
    recovery: RecoveryState,
}

impl<'s> Parser<'s> {
    /// Consumes and returns the next token. `End` is never consumed.
    #[inline(always)]
    fn advance(&mut self) -> Token {
        let token = self.token;
        if let Some(next) = self.tokens.get(self.position + 1) {
            self.token = *next;
            self.position += 1;
            self.previous_end = token.span.end;
        }
        token
    }

    /// Consumes the tokens before `position`, which is after the current one.
    #[inline(always)]
    fn advance_to(&mut self, position: usize) {
        self.token = self.tokens[position];
        self.previous_end = self.tokens[position - 1].span.end;
        self.position = position;
    }

    #[inline(always)]
    fn is_at(&self, kind: TokenKind) -> bool {
        self.token.kind == kind
    }

    /// The token `distance` positions after the lookahead token.
    #[inline]
    fn peek(&self, distance: usize) -> Token {
        self.tokens[(self.position + distance).min(self.tokens.len() - 1)]
    }

    #[inline(always)]
    fn eat(&mut self, kind: TokenKind) -> bool {
        let is_match = self.is_at(kind);
        if is_match {
            self.advance();
        }
        is_match
    }

    #[inline(always)]
    fn expect(&mut self, kind: TokenKind) -> ParseResult<Token> {
        if self.is_at(kind) {
            Ok(self.advance())
        } else {
            Err(self.report_expected(kind.describe()))
        }
    }

    /// Consumes `close_delimiter`, which matches the token at `open_delimiter`.
    #[inline(always)]
    fn expect_closing(
        &mut self,
        open_delimiter: Span,
        close_delimiter: TokenKind,
    ) -> ParseResult<()> {
        if self.eat(close_delimiter) {
            Ok(())
        } else {
            Err(self.report_expected_closing(open_delimiter, close_delimiter, false))
        }
    }

    /// Parses `item, item, ...` and `close_delimiter`. Allows an empty list and a trailing comma.
    #[inline(always)]
    fn parse_comma_list(
        &mut self,
        open_delimiter: Span,
        close_delimiter: TokenKind,
        mut parse_item: impl FnMut(&mut Self) -> ParseResult<()>,
    ) -> ParseResult<()> {
        while !self.is_at(close_delimiter) {
            parse_item(self)?;
            if !self.eat(TokenKind::Comma) && !self.is_at(close_delimiter) {
                return Err(self.report_expected_closing(open_delimiter, close_delimiter, true));
            }
        }
        self.advance();
        Ok(())
    }

    #[inline(always)]
    fn expect_semicolon(&mut self) -> ParseResult<()> {
        if self.eat(TokenKind::Semicolon) { Ok(()) } else { self.recover_missing_semicolon() }
    }

    /// Parses an identifier. `description` names what was expected in the error message.
    #[inline(always)]
    fn parse_ident(&mut self, description: &'static str) -> ParseResult<Ident> {
        if !self.is_at(TokenKind::Identifier) {
            self.recover_invalid_ident(description)?;
        }
        let token = self.advance();
        Ok(Ident { symbol: token.symbol(), span: token.span })
    }

    /// Reports the error that `build` returns, as a warning if the dialect accepts `departure`.
    #[cold]
    fn report_departure(
        &mut self,
        departure: Departure,
        build: impl FnOnce() -> Diagnostic,
    ) -> ParseResult<()> {
        let dialect = self.dialect;
        let annotate = || departure.annotate(dialect, build());
        if !departure.is_accepted(dialect) {
            return Err(self.report_error(annotate));
        }
        self.warnings.report(annotate);
        Ok(())
    }

    /// The span from `start` to the end of the last consumed token.
    #[inline(always)]
    fn get_span_from(&self, start: u32) -> Span {
        Span { start, end: self.previous_end }
    }

    fn get_text(&self, span: Span) -> &'s str {
        &self.source[span.range()]
    }
}
