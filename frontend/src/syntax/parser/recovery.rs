//! Syntax error reporting, with suppression of cascading errors.

use wgslc_ir::{Diagnostic, Span};

use super::synchronize::is_declaration_start;
use super::{ErrorReported, ParseResult, Parser};
use crate::message_format::truncate_text;
use crate::syntax::lexer::is_line_break;
use crate::syntax::token::TokenKind;

#[derive(Default)]
pub(super) struct RecoveryState {
    /// Whether the signature or body that is being parsed has an error.
    pub has_error: bool,
    /// Whether the declaration has an unclosed block, so that its end is unknown.
    pub has_unclosed_block: bool,
    pub has_preprocessor_directive: bool,

    /// The position of the declaration's first token.
    declaration_start: usize,
    /// The token position of the last error.
    last_error_position: Option<usize>,
    /// Whether the file has more `{` than `}`. Computed on demand.
    has_unbalanced_braces: Option<bool>,
}

impl RecoveryState {
    pub fn new(has_preprocessor_directive: bool) -> Self {
        Self { has_preprocessor_directive, ..Self::default() }
    }

    pub fn begin_file(&mut self) {
        *self = Self::new(self.has_preprocessor_directive);
    }

    #[inline]
    pub fn begin_declaration(&mut self, position: usize) {
        (self.has_error, self.has_unclosed_block) = (false, false);
        self.declaration_start = position;
    }
}

impl Parser<'_> {
    /// Reports an error that invalidates the current declaration or body but does not stop parsing.
    #[cold]
    pub(super) fn report_recoverable(&mut self, build: impl FnOnce() -> Diagnostic) {
        self.recovery.has_error = true;
        self.errors.report(build);
    }

    /// Reports an error, unless one was already reported at the next token.
    #[cold]
    pub(super) fn report_error(&mut self, build: impl FnOnce() -> Diagnostic) -> ErrorReported {
        self.recovery.has_error = true;
        let ends_in_comment = self.is_at(TokenKind::End)
            && self
                .position
                .checked_sub(1)
                .is_some_and(|last| self.tokens[last].kind == TokenKind::Invalid);
        let is_duplicate =
            self.recovery.last_error_position.replace(self.position) == Some(self.position);
        if !(is_duplicate || ends_in_comment || self.is_at(TokenKind::Invalid)) {
            self.errors.report(build);
        }
        ErrorReported
    }

    /// Like [`Self::report_error`], and passes the span of the next token to `build`.
    #[cold]
    pub(super) fn report_error_at_token(
        &mut self,
        build: impl FnOnce(Span) -> Diagnostic,
    ) -> ErrorReported {
        let span = self.token.span;
        self.report_error(|| build(span))
    }

    /// Builds the error "expected `description`, found ..." at the next token.
    pub(super) fn make_expected_error(&self, description: &str) -> Diagnostic {
        let (span, found) = match self.token.kind {
            TokenKind::End => (self.get_previous_end_span(), TokenKind::End.describe().to_owned()),
            _ => (self.token.span, format!("`{}`", truncate_text(self.get_text(self.token.span)))),
        };
        Diagnostic::error(span, format!("expected {description}, found {found}"))
    }

    #[cold]
    #[inline(never)]
    pub(super) fn report_expected(&mut self, description: &str) -> ErrorReported {
        let error = self
            .diagnose_invalid_operator()
            .unwrap_or_else(|| self.make_expected_error(description));
        self.report_error(|| error)
    }

    #[cold]
    pub(super) fn report_nesting_limit(&mut self, description: &str, limit: u32) -> ErrorReported {
        self.report_error_at_token(|span| {
            Diagnostic::error(span, format!("{description} are nested more than {limit} deep"))
                .with_note("this is a limit of the compiler")
        })
    }

    /// The empty span at the end of the last consumed token.
    pub(super) fn get_previous_end_span(&self) -> Span {
        Span { start: self.previous_end, end: self.previous_end }
    }

    /// Whether the next token is the first on its line.
    pub(super) fn is_on_new_line(&self) -> bool {
        let separator = self.source.get(self.previous_end as usize..self.token.span.start as usize);
        separator.is_some_and(|separator| separator.contains(is_line_break))
    }

    /// Reports a missing `;`. Parsing continues if the statement clearly ends here.
    #[cold]
    #[inline(never)]
    pub(super) fn recover_missing_semicolon(&mut self) -> ParseResult<()> {
        let is_statement_end = match self.token.kind {
            // The unclosed block is reported instead.
            TokenKind::End if self.statement_depth > 0 => return Ok(()),
            TokenKind::CloseBrace | TokenKind::End => true,
            TokenKind::Identifier | TokenKind::At | TokenKind::Underscore => self.is_on_new_line(),
            kind => kind.is_keyword() && self.is_on_new_line(),
        };
        if !is_statement_end {
            return Err(self.report_unterminated_statement());
        }
        let span = self.get_previous_end_span();
        self.errors
            .report(|| Diagnostic::error(span, "missing `;`").with_label(span, "add `;` here"));
        Ok(())
    }

    /// Reports that the next token is not `close_delimiter`, nor `,` if `is_list`.
    #[cold]
    #[inline(never)]
    pub(super) fn report_expected_closing(
        &mut self,
        open_delimiter: Span,
        close_delimiter: TokenKind,
        is_list: bool,
    ) -> ErrorReported {
        use TokenKind::{CloseBrace, CloseBracket, CloseParen, End, OpenBrace, Semicolon};
        if matches!(
            self.token.kind,
            Semicolon | OpenBrace | CloseBrace | CloseParen | CloseBracket | End
        ) {
            return self.report_unclosed_delimiter(open_delimiter, close_delimiter);
        }
        let description =
            format!("{}{}", if is_list { "`,` or " } else { "" }, close_delimiter.describe());
        let error = self.diagnose_invalid_operator().unwrap_or_else(|| {
            self.make_expected_error(&description).with_label(
                open_delimiter,
                format!("this `{}` is still open", self.get_text(open_delimiter)),
            )
        });
        self.report_error(|| error)
    }

    #[cold]
    pub(super) fn report_unclosed_delimiter(
        &mut self,
        open_delimiter: Span,
        close_delimiter: TokenKind,
    ) -> ErrorReported {
        let (text, end) = (self.get_text(open_delimiter), self.get_previous_end_span());
        self.report_error(|| {
            Diagnostic::error(open_delimiter, format!("this `{text}` is never closed"))
                .with_label(end, format!("expected {} by here", close_delimiter.describe()))
        })
    }

    /// Whether the next token is `End`, or starts a module-scope declaration in a file that has
    /// more `{` than `}`.
    #[cold]
    pub(super) fn is_closing_brace_missing(&mut self) -> bool {
        match self.token.kind {
            TokenKind::End => return true,
            TokenKind::At if self.peek(1).kind == TokenKind::Diagnostic => return false,
            kind if !is_declaration_start(kind) => return false,
            _ => {}
        }
        let count = |kind| self.tokens.iter().filter(|token| token.kind == kind).count();
        let has_unbalanced_braces = &mut self.recovery.has_unbalanced_braces;
        *has_unbalanced_braces
            .get_or_insert_with(|| count(TokenKind::OpenBrace) > count(TokenKind::CloseBrace))
    }

    /// Reports that the `{` at token position `open_delimiter` has no matching `}`.
    #[cold]
    #[inline(never)]
    pub(super) fn report_unclosed_block(&mut self, open_delimiter: usize) {
        // Subsequent module-scope declarations may have been parsed as locals.
        self.ast.has_skipped_declarations = true;
        self.recovery.has_unclosed_block = true;
        if self.recovery.last_error_position != Some(self.position) {
            let unclosed_brace =
                self.find_misaligned_brace().unwrap_or(self.tokens[open_delimiter].span);
            self.report_unclosed_delimiter(unclosed_brace, TokenKind::CloseBrace);
        }
    }

    /// The first `{` of this declaration whose matching `}` has less indentation, and so probably
    /// belongs to an outer block.
    fn find_misaligned_brace(&self) -> Option<Span> {
        let mut open_braces = Vec::new();
        for token in &self.tokens[self.recovery.declaration_start..self.position] {
            match token.kind {
                TokenKind::OpenBrace => open_braces.push(token.span),
                TokenKind::CloseBrace => {
                    let open_delimiter = open_braces.pop()?;
                    let indentations =
                        self.get_indentation(token.span).zip(self.get_indentation(open_delimiter));
                    if indentations.is_some_and(|(close_delimiter, open_delimiter)| {
                        close_delimiter < open_delimiter
                    }) {
                        return Some(open_delimiter);
                    }
                }
                _ => {}
            }
        }
        None
    }

    /// The indentation of the line of `span`, or `None` if `span` is far into the line.
    fn get_indentation(&self, span: Span) -> Option<usize> {
        const MAX_LINE_LEN: usize = 256;
        let before = &self.source.as_bytes()[..span.start as usize];
        let column = before.iter().rev().take(MAX_LINE_LEN).position(|&byte| byte == b'\n')?;
        let line = &before[before.len() - column..];
        Some(line.iter().take_while(|byte| byte.is_ascii_whitespace()).count())
    }
}
