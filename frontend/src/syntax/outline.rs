//! The lexical scopes of a valid source file, for debug information. They are recovered from its
//! tokens on demand, so that the checked module need not store them.
//!
//! WGSL: Declaration and Scope

use super::lexer::iter_outline_tokens;
use super::token::TokenKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum ScopeKind {
    /// The parameters and the body of a function.
    Function,
    /// The header of a `for` loop, which encloses its body.
    For,
    Block,
}

/// The point at which a scope begins or ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScopeBoundary {
    Begin,
    /// Ends the innermost scope.
    End,
}

/// Returns the balanced boundaries of the scopes in `text`, with their ascending byte offsets.
#[cold]
pub fn list_scope_boundaries(text: &str) -> Vec<(u32, ScopeBoundary)> {
    let (mut boundaries, mut open_scopes) = (Vec::with_capacity(32), Vec::with_capacity(16));
    let mut is_in_signature = false;
    for (token_kind, span) in iter_outline_tokens(text) {
        let kind = match token_kind {
            TokenKind::Fn => {
                is_in_signature = true;
                ScopeKind::Function
            }
            // The braces of a structure or an import.
            _ if open_scopes.is_empty() => continue,
            TokenKind::For => ScopeKind::For,
            TokenKind::OpenBrace if !std::mem::take(&mut is_in_signature) => ScopeKind::Block,
            TokenKind::CloseBrace => {
                open_scopes.pop();
                boundaries.push((span.end, ScopeBoundary::End));
                if open_scopes.pop_if(|kind| *kind == ScopeKind::For).is_some() {
                    boundaries.push((span.end, ScopeBoundary::End));
                }
                continue;
            }
            _ => continue,
        };
        open_scopes.push(kind);
        boundaries.push((span.start, ScopeBoundary::Begin));
    }
    boundaries
}
