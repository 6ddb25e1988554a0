//! Parsing of import statements and inline paths.
//!
//! WESL: Imports and Modules

use wgslc_ir::{Diagnostic, Id, Span, limits};

use super::scanner::{ScanResult, Scanner};
use super::{Import, ImportSegment, KEYWORDS, Segments};
use crate::syntax::token::{Token, TokenKind};

impl Scanner<'_, '_> {
    /// Whether the token at `distance` starts a `::`.
    pub(super) fn is_path_separator(&self, distance: usize) -> bool {
        let [first, second] = [distance, distance + 1].map(|distance| self.peek(distance));
        first.kind == TokenKind::Colon
            && second.kind == TokenKind::Colon
            && first.span.end == second.span.start
    }

    fn eat_path_separator(&mut self) -> bool {
        self.is_path_separator(0) && self.eat(TokenKind::Colon) && self.eat(TokenKind::Colon)
    }

    fn parse_segment(&mut self) -> ScanResult<Span> {
        let token = self.peek(0);
        if !token.is_identifier_or_reserved() || KEYWORDS.contains(&self.get_text(token.span)) {
            return Err(self.describe_expected("a name"));
        }
        Ok(self.advance().span)
    }

    /// Parses the optional `package::`, or any number of `super::`.
    fn parse_relative_prefix(&mut self) -> ScanResult<Segments> {
        let mut prefix = Segments::new();
        let keyword = if self.is_at_word(0, "package") { "package" } else { "super" };
        while self.is_at_word(0, keyword) && (keyword == "super" || prefix.is_empty()) {
            prefix.push(self.advance().span);
            if !self.eat_path_separator() {
                return Err(self.describe_expected("`::`"));
            }
            self.check_segment_count(prefix.len())?;
        }
        Ok(prefix)
    }

    fn check_segment_count(&self, count: usize) -> ScanResult<()> {
        const LIMIT: usize = limits::MAX_PATH_SEGMENTS;
        if count < LIMIT {
            return Ok(());
        }
        let message = format!("a path has more than {LIMIT} segments");
        Err(Diagnostic::error(self.peek(0).span, message).into())
    }

    /// Parses an inline path, and returns the identifier token that stands for it.
    pub(super) fn parse_path(&mut self) -> ScanResult<Token> {
        let mut segments = self.parse_relative_prefix()?;
        segments.push(self.parse_segment()?);
        while self.eat_path_separator() {
            self.check_segment_count(segments.len())?;
            segments.push(self.parse_segment()?);
        }
        let span = segments[0].to(segments[segments.len() - 1]);
        self.extensions.paths.push(segments);
        let symbol = self.symbols.add_symbol(self.get_text(span));
        Ok(Token::new(TokenKind::Identifier, span, symbol.index()))
    }

    /// Parses an import statement from its `public` or `import`.
    pub(super) fn parse_import(&mut self) -> ScanResult<()> {
        let start = self.peek(0).span;
        let is_public = self.is_at_word(0, "public");
        self.skip(1 + usize::from(is_public));
        let first = self.extensions.imports.len();
        let prefix = self.parse_relative_prefix()?;
        let parent = prefix.iter().fold(None, |parent, &span| Some(self.add_segment(span, parent)));
        self.parse_import_tree(parent, prefix.len(), true)?;
        let statement = start.to(self.expect(TokenKind::Semicolon)?.span);
        for import in &mut self.extensions.imports[first..] {
            (import.is_public, import.statement) = (is_public, statement);
            if is_public && import.name.is_none() {
                return Err(
                    Diagnostic::error(statement, "a wildcard import cannot be `public`").into()
                );
            }
        }
        Ok(())
    }

    fn add_segment(&mut self, span: Span, parent: Option<usize>) -> usize {
        self.extensions.import_segments.push(ImportSegment { span, parent });
        self.extensions.import_segments.len() - 1
    }

    /// Parses what follows the `segment_count` segments that end at `parent`.
    fn parse_import_tree(
        &mut self,
        parent: Option<usize>,
        segment_count: usize,
        allows_collection: bool,
    ) -> ScanResult<()> {
        self.check_segment_count(segment_count)?;
        if allows_collection && self.eat(TokenKind::OpenBrace) {
            loop {
                self.parse_import_tree(parent, segment_count, false)?;
                if !self.eat(TokenKind::Comma) || self.peek(0).kind == TokenKind::CloseBrace {
                    return self.expect(TokenKind::CloseBrace).map(drop);
                }
            }
        }
        let (last_segment, name) = match parent {
            Some(module) if self.eat(TokenKind::Star) => (module, None),
            _ => {
                let span = self.parse_segment()?;
                let segment = self.add_segment(span, parent);
                if self.eat_path_separator() {
                    return self.parse_import_tree(Some(segment), segment_count + 1, true);
                }
                let has_alias = self.is_at_word(0, "as");
                self.skip(has_alias.into());
                (segment, Some(if has_alias { self.parse_segment()? } else { span }))
            }
        };
        let import = Import { last_segment, name, is_public: false, statement: Span::NONE };
        self.extensions.imports.push(import);
        Ok(())
    }
}
