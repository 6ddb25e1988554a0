//! Template list discovery, interleaved with lexing.
//!
//! WGSL: Template Lists

use crate::syntax::token::TokenKind;

/// The stack of unclosed `<` tokens that follow an identifier and may start a template list.
#[derive(Default)]
pub(super) struct TemplateCandidates {
    /// The top of the stack. It is separate so that a list without nested lists allocates nothing.
    innermost: Option<Candidate>,
    outer: Vec<Candidate>,
    /// The nesting depth of parentheses and brackets. Only differences matter, so it is updated
    /// only while a candidate is pending.
    depth: u32,
}

#[derive(Clone, Copy)]
struct Candidate {
    token_index: u32,
    depth: u32,
}

impl TemplateCandidates {
    #[inline]
    pub fn push_candidate(&mut self, token_index: usize) {
        let candidate = Candidate { token_index: token_index as u32, depth: self.depth };
        if let Some(outer) = self.innermost.replace(candidate) {
            self.outer.push(outer);
        }
    }

    /// Returns the index of the `<` token that a `>` at the current depth closes, if any.
    #[inline]
    pub fn pop_matching(&mut self) -> Option<usize> {
        let candidate = self.innermost.filter(|candidate| candidate.depth == self.depth)?;
        self.innermost = self.outer.pop();
        Some(candidate.token_index as usize)
    }

    /// Updates the candidates for punctuation other than a template delimiter, at `offset`.
    #[inline]
    pub fn process_punctuation(&mut self, kind: TokenKind, source: &str, offset: usize) {
        if self.innermost.is_some() {
            self.update_pending(kind, source, offset);
        }
    }

    #[cold]
    fn update_pending(&mut self, kind: TokenKind, source: &str, offset: usize) {
        match kind {
            TokenKind::OpenParen | TokenKind::OpenBracket => self.depth += 1,
            TokenKind::CloseParen | TokenKind::CloseBracket => {
                self.pop_current_depth();
                self.depth = self.depth.saturating_sub(1);
            }
            TokenKind::AndAnd | TokenKind::OrOr => self.pop_current_depth(),
            // A WESL path can be a template argument. WGSL has no `::` anywhere.
            TokenKind::Colon
                if source[..offset].ends_with(':') || source[offset..].starts_with("::") => {}
            // These tokens cannot occur inside an expression.
            TokenKind::Semicolon | TokenKind::OpenBrace | TokenKind::Colon | TokenKind::Equal => {
                self.clear()
            }
            _ if kind.as_compound_operator().is_some() => self.clear(),
            _ => {}
        }
    }

    fn pop_current_depth(&mut self) {
        while self.innermost.is_some_and(|candidate| candidate.depth >= self.depth) {
            self.innermost = self.outer.pop();
        }
    }

    fn clear(&mut self) {
        self.innermost = None;
        self.outer.clear();
    }
}
