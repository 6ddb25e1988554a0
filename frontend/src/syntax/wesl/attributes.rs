//! Scanning of attribute lists, which takes out the attributes that only WESL has.

use std::ops::Range;

use wgslc_ir::{Diagnostic, Severity, Span};

use super::scanner::{ScanResult, Scanner};
use super::{ImportFilter, ImportRule};
use crate::syntax::token::TokenKind;

/// An `@if`, `@elif` or `@else`.
pub(super) struct ConditionalAttribute {
    pub span: Span,
    pub condition: Range<usize>,
    pub continues_chain: bool,
}

impl Scanner<'_, '_> {
    /// Scans the attributes of one node, and returns its conditional one.
    pub(super) fn scan_attributes(&mut self) -> ScanResult<Option<ConditionalAttribute>> {
        let mut conditional: Option<ConditionalAttribute> = None;
        let first_filter = self.extensions.filters.len();
        while self.peek(0).kind == TokenKind::At && self.peek(1).kind != TokenKind::Bang {
            let (start, name) = (self.peek(0).span, self.peek(1).kind);
            if matches!(name, TokenKind::If | TokenKind::Else) || self.is_at_word(1, "elif") {
                self.skip(2);
                let condition =
                    if name == TokenKind::Else { 0..0 } else { self.parse_condition()? };
                let span = self.remove_since(start);
                if let Some(other) = conditional {
                    let error = Diagnostic::error(span, "a node can have only one condition")
                        .with_label(other.span, "the other condition")
                        .with_help("combine them with `&&`");
                    return Err(error.into());
                }
                let continues_chain = name != TokenKind::If;
                conditional = Some(ConditionalAttribute { span, condition, continues_chain });
            } else if !self.scan_import_filter(1)? {
                self.copy_attribute()?;
            }
        }
        let target = Some(self.peek(0).span.start);
        self.extensions.filters[first_filter..]
            .iter_mut()
            .for_each(|filter| filter.target = target);
        Ok(conditional)
    }

    /// The parser reports any error in the attribute.
    fn copy_attribute(&mut self) -> ScanResult<()> {
        self.copy_token()?;
        let name = self.peek(0);
        if !name.is_identifier_or_reserved() && !name.kind.is_keyword() {
            return Ok(());
        }
        self.copy_token()?;
        let mut depth = 0u32;
        loop {
            match (self.peek(0).kind, depth) {
                (TokenKind::OpenParen, _) => depth += 1,
                (
                    TokenKind::At | TokenKind::Semicolon | TokenKind::OpenBrace | TokenKind::End,
                    _,
                )
                | (_, 0) => return Ok(()),
                (TokenKind::CloseParen, 1) => return self.copy_token(),
                (TokenKind::CloseParen, _) => depth -= 1,
                _ => {}
            }
            self.copy_token()?;
        }
    }

    /// Removes a filter for an [`ImportRule`], if its `diagnostic` keyword is at `distance`.
    /// That is 1 for an attribute, and 0 for a directive, whose `;` is left.
    pub(super) fn scan_import_filter(&mut self, distance: usize) -> ScanResult<bool> {
        let [keyword, open, severity, comma, rule] =
            std::array::from_fn(|index| self.peek(distance + index));
        let expected = [TokenKind::Diagnostic, TokenKind::OpenParen, TokenKind::Comma];
        if [keyword.kind, open.kind, comma.kind] != expected {
            return Ok(false);
        }
        let Some(rule) = ImportRule::from_name(self.get_text(rule.span)) else { return Ok(false) };
        let severity = match self.get_text(severity.span) {
            "off" => None,
            name if Severity::from_name(name).is_some() => Severity::from_name(name),
            // The parser reports the severity.
            _ => return Ok(false),
        };
        let start = self.peek(0).span;
        self.skip(distance + 5);
        self.eat(TokenKind::Comma);
        self.expect(TokenKind::CloseParen)?;
        let span = self.remove_since(start);
        self.extensions.filters.push(ImportFilter { rule, severity, span, target: None });
        Ok(true)
    }

    // WESL: Module Attributes
    pub(super) fn scan_module_attribute(&mut self) -> ScanResult<()> {
        self.skip(2);
        if !self.is_at_word(0, "wildcardable") {
            return Err(self.describe_expected("the module attribute `wildcardable`"));
        }
        self.advance();
        self.extensions.is_wildcardable = true;
        self.expect(TokenKind::Semicolon).map(drop)
    }
}
