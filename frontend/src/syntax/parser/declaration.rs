//! Parsing of directives and module-scope declarations.

use wgslc_ir::{Diagnostic, List, Span};

use super::attribute::AttributeTarget;
use super::filter::FilterSet;
use super::statement::BlockKind;
use super::{Language, ParseResult, Parser};
use crate::syntax::Symbol;
use crate::syntax::ast::{
    Attribute, Decl, DeclKind, ExprId, Function, Ident, LocalKind, Member, Parameter,
};
use crate::syntax::token::{Token, TokenKind};

impl Parser<'_> {
    pub(super) fn parse_module(&mut self, remaining_files: Vec<Vec<Token>>) {
        let mut global_filters = FilterSet::default();
        let mut remaining_files = remaining_files.into_iter();
        loop {
            self.parse_file(&mut global_filters);
            let Some(tokens) = remaining_files.next() else { return };
            (self.token, self.position, self.previous_end) =
                (tokens[0], 0, self.token.span.end + 1);
            self.tokens = tokens;
            self.recovery.begin_file();
        }
    }

    fn parse_file(&mut self, global_filters: &mut FilterSet) {
        // Directives must precede all declarations, including empty ones (WGSL: Directives).
        let mut first_declaration = None;
        loop {
            let position = self.position;
            let result = match self.token.kind {
                TokenKind::End => return,
                TokenKind::Enable | TokenKind::Requires | TokenKind::Diagnostic => {
                    self.parse_directive(first_declaration, global_filters)
                }
                _ => {
                    first_declaration.get_or_insert(self.token.span);
                    if self.eat(TokenKind::Semicolon) { Ok(()) } else { self.parse_declaration() }
                }
            };
            if result.is_err() {
                self.skip_declaration(position);
            }
        }
    }

    #[cold]
    #[inline(never)]
    fn parse_directive(
        &mut self,
        first_declaration: Option<Span>,
        filters: &mut FilterSet,
    ) -> ParseResult<()> {
        let keyword = self.advance();
        if let Some(declaration) = first_declaration {
            self.errors.report(|| {
                let message =
                    format!("{} must come before all declarations", keyword.kind.describe());
                Diagnostic::error(keyword.span, message)
                    .with_label(declaration, "the first declaration starts here")
            });
        }
        if keyword.kind == TokenKind::Diagnostic {
            if self.language == Language::Wesl {
                filters.clear();
            }
            self.parse_filter(keyword, filters)?;
            return self.expect_semicolon();
        }
        loop {
            let name = self.parse_ident("the name of an extension")?;
            match keyword.kind {
                TokenKind::Enable => self.ast.enables.push(name),
                _ => self.ast.requires.push(name),
            }
            if !self.eat(TokenKind::Comma) || self.is_at(TokenKind::Semicolon) {
                return self.expect_semicolon();
            }
        }
    }

    fn parse_declaration(&mut self) -> ParseResult<()> {
        let start = self.token.span.start;
        let first_reference = self.ast.references.item_count();
        let outer_filters = self.ast.filters.get_current();
        self.recovery.begin_declaration(self.position);
        let attributes = self.parse_declaration_attributes();
        let mut name = Ident { symbol: Symbol::NONE, span: self.token.span };
        let parsed = self.parse_declaration_kind(&mut name);
        self.ast.filters.end_ranges(self.previous_end, outer_filters);
        let kind = match parsed {
            Ok(kind) if !self.recovery.has_error => kind,
            _ => {
                self.ast.references.truncate(first_reference);
                DeclKind::Invalid
            }
        };
        self.ast.has_skipped_declarations |= parsed.is_err() && name.symbol == Symbol::NONE;
        let references = self.ast.references.list_since(first_reference);
        let span = Span { start, end: self.previous_end.max(start) };
        self.ast.decls.push(Decl { name, kind, attributes, references, span });
        parsed.map(drop)
    }

    /// Assigns `name` as soon as it is parsed, so that it is declared even after an error.
    fn parse_declaration_kind(&mut self, name: &mut Ident) -> ParseResult<DeclKind> {
        let kind = match self.token.kind {
            TokenKind::Fn => {
                self.advance();
                *name = self.parse_ident("a function name")?;
                return self.with_scope(Self::parse_function).map(DeclKind::Function);
            }
            TokenKind::Struct => {
                self.advance();
                *name = self.parse_ident("a structure name")?;
                return self.parse_members(*name).map(DeclKind::Struct);
            }
            TokenKind::Var => {
                let template = self.parse_var_template()?;
                *name = self.parse_declared_name()?;
                DeclKind::Var(self.parse_var(template)?)
            }
            keyword @ (TokenKind::Const | TokenKind::Let) => {
                if keyword == TokenKind::Let {
                    self.recover_module_scope_let()?;
                }
                self.advance();
                *name = self.parse_declared_name()?;
                DeclKind::Const(self.parse_value_decl(*name, keyword)?)
            }
            TokenKind::Override => {
                self.advance();
                *name = self.parse_declared_name()?;
                let ty = self.parse_optional_type()?;
                DeclKind::Override { ty, initializer: self.parse_optional_initializer()? }
            }
            TokenKind::Alias => {
                self.advance();
                *name = self.parse_ident("a type name")?;
                self.expect(TokenKind::Equal)?;
                DeclKind::Alias(self.parse_type_specifier()?)
            }
            TokenKind::ConstAssert => {
                self.advance();
                DeclKind::ConstAssert(self.parse_expression()?)
            }
            _ => return Err(self.report_invalid_declaration()),
        };
        self.expect_semicolon()?;
        Ok(kind)
    }

    /// Parses a member or parameter: `attributes name: type`.
    #[inline(always)]
    fn parse_typed_name(
        &mut self,
        target: AttributeTarget,
    ) -> ParseResult<(List<Attribute>, Ident, ExprId)> {
        let attributes = self.parse_attributes(target);
        if !self.is_at(TokenKind::Identifier) || self.peek(1).kind != TokenKind::Colon {
            self.check_typed_name_prefix()?;
        }
        let name = self.parse_ident(target.describe())?;
        self.expect(TokenKind::Colon)?;
        Ok((attributes, name, self.parse_type_specifier()?))
    }

    fn parse_members(&mut self, structure: Ident) -> ParseResult<List<Member>> {
        let open_delimiter = self.expect(TokenKind::OpenBrace)?.span;
        let first = self.ast.members.item_count();
        let mut has_reported_semicolon = false;
        while !self.eat(TokenKind::CloseBrace) {
            if !matches!(self.token.kind, TokenKind::Identifier | TokenKind::At)
                && self.is_closing_brace_missing()
            {
                return Err(self.report_unclosed_delimiter(open_delimiter, TokenKind::CloseBrace));
            }
            let (attributes, name, ty) = self.parse_typed_name(AttributeTarget::Member)?;
            self.ast.members.push(Member { name, ty, attributes });
            if !self.eat(TokenKind::Comma) && !self.is_at(TokenKind::CloseBrace) {
                self.recover_member_separator(open_delimiter, &mut has_reported_semicolon)?;
            }
        }
        let members = self.ast.members.list_since(first);
        if members.is_empty() {
            self.report_recoverable(|| {
                Diagnostic::error(structure.span, "a structure needs at least one member")
            });
        }
        Ok(members)
    }

    /// Parses a function after its name. The parameters and the body share one scope.
    fn parse_function(&mut self) -> ParseResult<Function> {
        let first = self.ast.parameters.item_count();
        let open_delimiter = self.expect(TokenKind::OpenParen)?.span;
        self.parse_comma_list(open_delimiter, TokenKind::CloseParen, |parser| {
            let (attributes, name, ty) = parser.parse_typed_name(AttributeTarget::Parameter)?;
            let local = parser.add_local(name, LocalKind::Parameter);
            parser.ast.parameters.push(Parameter { local, ty, attributes });
            Ok(())
        })?;
        let parameters = self.ast.parameters.list_since(first);
        let (return_attributes, return_type) = match self.eat(TokenKind::Arrow) {
            true => (
                self.parse_attributes(AttributeTarget::ReturnType),
                Some(self.parse_type_specifier()?),
            ),
            false => (List::EMPTY, None),
        };
        if !matches!(self.token.kind, TokenKind::OpenBrace | TokenKind::At) {
            return Err(self.report_missing_body(return_type.is_some()));
        }

        // The parameters are not in scope in the signature.
        for index in 0..parameters.len() {
            self.bind_local(self.ast[parameters][index].local);
        }
        let has_signature_error = std::mem::take(&mut self.recovery.has_error);
        let first_reference = self.ast.references.item_count();
        let body = self.parse_braced(|parser| parser.parse_statements(BlockKind::Plain))?;
        let has_syntax_errors =
            std::mem::replace(&mut self.recovery.has_error, has_signature_error);
        if self.recovery.has_unclosed_block {
            // These references may belong to subsequent declarations.
            self.ast.references.truncate(first_reference);
        }
        let body = (!self.recovery.has_unclosed_block).then_some(body);
        Ok(Function { parameters, return_type, return_attributes, body, has_syntax_errors })
    }
}
