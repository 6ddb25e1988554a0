//! Panic-mode error recovery: skips tokens up to a synchronization point, and keeps the blocks and
//! names that can still be checked.

use wgslc_ir::List;

use super::Parser;
use crate::syntax::ast::{Ident, LocalKind, Stmt, StmtKind};
use crate::syntax::token::TokenKind;

impl Parser<'_> {
    /// Skips a `{`, all that it encloses, and its `}`.
    fn skip_braces(&mut self) {
        let mut depth = 0usize;
        loop {
            match self.advance().kind {
                TokenKind::OpenBrace => depth += 1,
                TokenKind::CloseBrace if depth > 1 => depth -= 1,
                TokenKind::CloseBrace | TokenKind::End => return,
                _ => {}
            }
        }
    }

    /// Skips the rest of the attribute whose `@` is at position `start`.
    #[cold]
    pub(super) fn skip_attribute(&mut self, start: usize) {
        let mut depth = count_open_parentheses(
            self.tokens[start..self.position].iter().map(|token| token.kind),
        );
        while depth > 0 || self.is_at(TokenKind::OpenParen) {
            match self.token.kind {
                TokenKind::OpenParen => depth += 1,
                TokenKind::CloseParen => depth -= 1,
                kind if is_attribute_terminator(kind) => break,
                _ => {}
            }
            self.advance();
        }
    }

    /// Skips the rest of the statement that starts at position `start`.
    #[cold]
    #[inline(never)]
    pub(super) fn skip_statement(&mut self, start: usize) {
        let first_undeclared = self.skip_to_next_statement(start);
        self.declare_skipped_names(first_undeclared);
    }

    /// Returns the position of the first skipped token that is not yet scanned for declarations.
    fn skip_to_next_statement(&mut self, start: usize) -> usize {
        let mut first_undeclared = start;
        let first = self.tokens[start].kind;
        let has_block = matches!(first, TokenKind::If | TokenKind::For | TokenKind::While);
        // Only the header of a `for` has a `;` inside parentheses.
        let header = self.tokens[start..self.position].iter().map(|token| token.kind);
        let mut depth = if first == TokenKind::For { count_open_parentheses(header) } else { 0 };
        loop {
            let kind = self.token.kind;
            let is_next_statement = || is_statement_start(kind) && self.is_on_new_line();
            match kind {
                TokenKind::CloseBrace | TokenKind::End => return first_undeclared,
                _ if self.position > start && depth == 0 && is_next_statement() => {
                    return first_undeclared;
                }
                TokenKind::OpenParen if depth > 0 => depth += 1,
                TokenKind::CloseParen if depth > 0 => depth -= 1,
                TokenKind::Semicolon if depth > 0 => {}
                TokenKind::Semicolon if self.peek(1).kind != TokenKind::Else => {
                    self.advance();
                    return first_undeclared;
                }
                TokenKind::OpenBrace => {
                    if has_block {
                        self.declare_skipped_names(first_undeclared);
                        self.recover_block(first != TokenKind::If);
                        first_undeclared = self.position;
                    } else {
                        self.skip_braces();
                    }
                    depth = 0;
                    match self.token.kind {
                        TokenKind::Else | TokenKind::Comma | TokenKind::CloseParen => {}
                        TokenKind::While if first == TokenKind::Reserved => {}
                        _ => return first_undeclared,
                    }
                }
                _ => {}
            }
            self.advance();
        }
    }

    /// Skips to the next case of a `switch`, or to its end.
    #[cold]
    pub(super) fn skip_case(&mut self) {
        loop {
            match self.token.kind {
                TokenKind::Case
                | TokenKind::Default
                | TokenKind::CloseBrace
                | TokenKind::Fn
                | TokenKind::End => return,
                TokenKind::OpenBrace => self.skip_braces(),
                _ => _ = self.advance(),
            }
        }
    }

    /// Skips the rest of the declaration or directive that starts at position `start`.
    #[cold]
    #[inline(never)]
    pub(super) fn skip_declaration(&mut self, start: usize) {
        let consumed = self.tokens[start..self.position].iter().map(|token| token.kind);
        let mut brace_depth =
            usize::from(consumed.clone().any(|kind| kind == TokenKind::OpenBrace));
        let mut paren_depth = count_open_parentheses(consumed);
        loop {
            let kind = self.token.kind;
            let may_start_declaration = match kind {
                TokenKind::End => return,
                TokenKind::Fn | TokenKind::Struct => true,
                // Parameters have attributes, and bodies have declarations.
                TokenKind::At => brace_depth == 0 && paren_depth == 0,
                _ => brace_depth == 0 && is_declaration_start(kind),
            };
            if may_start_declaration && self.position > start {
                if self.is_on_new_line() && !self.is_after_legacy_attribute() {
                    return;
                }
                self.ast.has_skipped_declarations |= kind != TokenKind::At;
            }
            self.advance();
            match kind {
                TokenKind::OpenParen => paren_depth += 1,
                TokenKind::CloseParen => paren_depth = paren_depth.saturating_sub(1),
                TokenKind::OpenBrace => (brace_depth, paren_depth) = (brace_depth + 1, 0),
                TokenKind::CloseBrace => brace_depth = brace_depth.saturating_sub(1),
                _ => {}
            }
            // A `}` ends the declaration only at the end of a line: consider `uniform Block { .. }
            // name;`.
            let is_terminated = match kind {
                TokenKind::Semicolon => paren_depth == 0,
                TokenKind::CloseBrace => self.is_on_new_line(),
                _ => false,
            };
            if brace_depth == 0 && (is_terminated || self.is_at_declaration_after(kind)) {
                return;
            }
        }
    }

    /// Whether the next token starts a declaration, and `previous` can end one.
    fn is_at_declaration_after(&self, previous: TokenKind) -> bool {
        matches!(previous, TokenKind::Semicolon | TokenKind::CloseBrace)
            && is_declaration_start(self.token.kind)
    }

    /// Whether the skipped tokens end with `]]`, the legacy attribute syntax.
    fn is_after_legacy_attribute(&self) -> bool {
        self.source[..self.previous_end as usize].ends_with("]]")
    }

    /// Parses the block of a statement with an invalid header as a standalone block or loop.
    fn recover_block(&mut self, is_loop: bool) {
        let start = self.token.span.start;
        let Ok(body) = self.parse_block() else { return self.skip_braces() };
        let kind = match is_loop {
            true => StmtKind::Loop { body, continuing: List::EMPTY },
            false => StmtKind::Block(body),
        };
        self.pending_statements.push(Stmt { kind, span: self.get_span_from(start) });
    }

    /// Binds as invalid locals the names that the skipped tokens from `start` appear to declare, so
    /// that their uses cause no cascading errors.
    fn declare_skipped_names(&mut self, start: usize) {
        let mut depth = 0usize;
        let max_depth = usize::from(self.tokens[start].kind == TokenKind::For);
        for position in start + 1..self.position {
            let (previous, token) = (self.tokens[position - 1].kind, self.tokens[position]);
            depth = match previous {
                TokenKind::OpenParen
                | TokenKind::OpenBracket
                | TokenKind::OpenBrace
                | TokenKind::OpenTemplate => depth + 1,
                TokenKind::CloseParen
                | TokenKind::CloseBracket
                | TokenKind::CloseBrace
                | TokenKind::CloseTemplate => depth.saturating_sub(1),
                _ => depth,
            };
            let is_terminated = matches!(
                self.tokens[position + 1].kind,
                TokenKind::Equal
                    | TokenKind::Colon
                    | TokenKind::Comma
                    | TokenKind::Semicolon
                    | TokenKind::OpenBracket
            );
            let is_declared = match previous {
                TokenKind::Let | TokenKind::Var | TokenKind::Const | TokenKind::For => true,
                TokenKind::Identifier
                | TokenKind::Reserved
                | TokenKind::CloseTemplate
                | TokenKind::Comma => is_terminated,
                _ => false,
            };
            // A leading type, as in `const vec3 up`, is not the declared name.
            let is_type = !is_terminated
                && token.is_identifier_or_reserved()
                && token.symbol().as_predeclared().is_some();
            if is_declared && token.is_identifier_or_reserved() && !is_type && depth <= max_depth {
                let name = Ident { symbol: token.symbol(), span: token.span };
                let local = self.add_local(name, LocalKind::Invalid);
                self.bind_local(local);
            }
        }
    }

    /// The position of the next unmatched `}`, if it precedes the next function or structure.
    pub(super) fn find_unmatched_brace(&self) -> Option<usize> {
        let mut depth = 0usize;
        for (position, token) in self.tokens.iter().enumerate().skip(self.position) {
            match token.kind {
                TokenKind::Fn | TokenKind::Struct => break,
                TokenKind::OpenBrace => depth += 1,
                TokenKind::CloseBrace if depth == 0 => return Some(position),
                TokenKind::CloseBrace => depth -= 1,
                _ => {}
            }
        }
        None
    }
}

fn count_open_parentheses(kinds: impl Iterator<Item = TokenKind>) -> usize {
    kinds.fold(0, |depth: usize, kind| match kind {
        TokenKind::OpenParen => depth + 1,
        TokenKind::CloseParen => depth.saturating_sub(1),
        _ => depth,
    })
}

/// Whether `kind` cannot occur in the arguments of an attribute.
pub(super) fn is_attribute_terminator(kind: TokenKind) -> bool {
    use TokenKind::{CloseBrace, Colon, End, OpenBrace, Semicolon};
    matches!(kind, CloseBrace | Colon | End | OpenBrace | Semicolon) || is_declaration_start(kind)
}

pub(super) fn is_declaration_start(kind: TokenKind) -> bool {
    use TokenKind::{Alias, At, Const, ConstAssert, Fn, Override, Struct, Var};
    matches!(kind, At | Alias | Const | ConstAssert | Fn | Override | Struct | Var)
}

fn is_statement_start(kind: TokenKind) -> bool {
    use TokenKind::{Const, Fn, For, If, Let, Loop, Return, Switch, Var, While};
    matches!(kind, Const | Fn | For | If | Let | Loop | Return | Switch | Var | While)
}
