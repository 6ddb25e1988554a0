//! Targeted diagnostics for common syntax errors: constructs of other languages and of legacy WGSL.

use wgslc_ir::{Diagnostic, Span};

use super::operators::Operator;
use super::{ErrorReported, ParseResult, Parser};
use crate::message_format::truncate_text;
use crate::suggestions;
use crate::syntax::Predeclared;
use crate::syntax::ast::{DeclKind, Ident};
use crate::syntax::token::{Token, TokenKind};

fn make_static_assert_error(span: Span) -> Diagnostic {
    Diagnostic::error(span, "`static_assert` is old WGSL").with_help("write `const_assert`")
}

impl Parser<'_> {
    /// Reports a missing identifier. Returns `Ok` for a reserved word, which is parsed as one.
    #[cold]
    #[inline(never)]
    pub(super) fn recover_invalid_ident(&mut self, description: &str) -> ParseResult<()> {
        let (token, text) = (self.token, truncate_text(self.get_text(self.token.span)));
        if token.kind.is_keyword() && !self.is_on_new_line() {
            let error =
                self.make_expected_error(description).with_note(format!("`{text}` is a keyword"));
            return Err(self.report_error(|| error));
        }
        if token.kind != TokenKind::Reserved {
            return Err(self.report_expected(description));
        }
        self.recovery.has_error = true;
        let is_path =
            self.peek(1).kind == TokenKind::Colon && self.peek(2).kind == TokenKind::Colon;
        if !is_path && self.ast.reserved_names.insert(token.symbol(), ()).is_none() {
            let help = suggestions::find_help(&text)
                .filter(|_| self.peek(1).kind == TokenKind::OpenParen && description == "a name");
            self.errors.report(|| match text.starts_with("__") {
                true => Diagnostic::error(token.span, "a name cannot start with two underscores"),
                false => Diagnostic::error(token.span, format!("`{text}` is a reserved word"))
                    .with_help(help.map_or_else(
                        || format!("choose another name, such as `{text}_`"),
                        str::to_owned,
                    )),
            });
        }
        Ok(())
    }

    /// The error for a next token that is an operator in another language, if it is one.
    pub(super) fn diagnose_invalid_operator(&self) -> Option<Diagnostic> {
        let text = self.get_text(self.token.span);
        let (message, help) = match self.token.kind {
            TokenKind::PlusPlus | TokenKind::MinusMinus => (
                format!("`{text}` cannot be part of an expression"),
                format!("write `x{text};` as a statement of its own"),
            ),
            TokenKind::Reserved if text == "as" => (
                "WGSL has no `as` operator".to_owned(),
                "convert a value by calling the type, as in `f32(x)`".to_owned(),
            ),
            TokenKind::Colon if self.peek(1).kind == TokenKind::Colon => (
                "WGSL has no `::` paths".to_owned(),
                "if this is for naga_oil or WESL, compile the text that they put together"
                    .to_owned(),
            ),
            TokenKind::Identifier if matches!(text, "and" | "or") => (
                format!("WGSL has no `{text}` operator"),
                "the logical operators are `&&`, `||` and `!`".to_owned(),
            ),
            TokenKind::OpenParen
                if self.peek_kind_behind(2) == TokenKind::Dot
                    && self.peek_kind_behind(1) == TokenKind::Identifier =>
            {
                (
                    "WGSL has no methods".to_owned(),
                    "call a function with the value as an argument, \
                 as in `length(v)` or `textureSample(t, s, uv)`"
                        .to_owned(),
                )
            }
            _ => return None,
        };
        Some(Diagnostic::error(self.token.span, message).with_help(help))
    }

    /// The kind of the token `distance` positions before the lookahead token.
    fn peek_kind_behind(&self, distance: usize) -> TokenKind {
        self.position
            .checked_sub(distance)
            .map_or(TokenKind::End, |position| self.tokens[position].kind)
    }

    #[cold]
    #[inline(never)]
    pub(super) fn report_missing_expression(&mut self) -> ErrorReported {
        let help = match (self.peek_kind_behind(1), self.token.kind) {
            (TokenKind::Equal, TokenKind::OpenBracket | TokenKind::OpenBrace) => {
                "call the type to make a value, as in `array(1, 2)` or `Light(color, 2.0)`"
            }
            (TokenKind::Equal | TokenKind::Return, TokenKind::If) => {
                "to choose a value, write `select(if_false, if_true, condition)`"
            }
            _ => return self.report_expected("an expression"),
        };
        let error = self.make_expected_error("an expression").with_help(help);
        self.report_error(|| error)
    }

    /// Reports a missing `;` where the next token can neither continue nor start a statement.
    #[cold]
    pub(super) fn report_unterminated_statement(&mut self) -> ErrorReported {
        let is_operand = matches!(self.token.kind, TokenKind::Identifier | TokenKind::Number);
        let help = match (self.peek_kind_behind(1), self.token.kind) {
            (TokenKind::Identifier, TokenKind::OpenBrace) => {
                "make a structure by calling it with its members in order, \
                 as in `Light(color, 2.0)`"
            }
            (_, TokenKind::Comma) => "each declaration or assignment is a statement of its own",
            (TokenKind::CloseParen, _)
                if is_operand
                    && self.peek_kind_behind(3) == TokenKind::OpenParen
                    && self.peek_kind_behind(4) != TokenKind::Identifier =>
            {
                "convert a value by calling the type, as in `f32(x)`"
            }
            _ => return self.report_expected(TokenKind::Semicolon.describe()),
        };
        let error = self.make_expected_error(TokenKind::Semicolon.describe()).with_help(help);
        self.report_error(|| error)
    }

    /// Reports a missing `(` after `for`.
    #[cold]
    pub(super) fn report_missing_for_header(&mut self) -> ErrorReported {
        let error = self
            .make_expected_error(TokenKind::OpenParen.describe())
            .with_help("write it as in `for (var i = 0; i < n; i++) { ... }`");
        self.report_error(|| error)
    }

    /// Reports and skips statements that follow a function and end in an unmatched `}`.
    fn check_early_closing_brace(&mut self) -> ParseResult<()> {
        let last = self.ast.decls.ids().next_back().filter(|_| !self.is_at(TokenKind::CloseBrace));
        let Some(last) = last.filter(|&id| matches!(self.ast[id].kind, DeclKind::Function(_)))
        else {
            return Ok(());
        };
        let Some(unmatched_position) = self.find_unmatched_brace() else { return Ok(()) };
        let decl = &mut self.ast.decls[last];
        if let DeclKind::Function(function) = &mut decl.kind {
            function.has_syntax_errors = true;
        }
        let early_brace = Span { start: decl.span.end - 1, end: decl.span.end };
        let unmatched_brace = self.tokens[unmatched_position].span;
        let reported = self.report_error_at_token(|span| {
            Diagnostic::error(span, "this statement is outside any function")
                .with_label(early_brace, "the function ends here")
                .with_label(unmatched_brace, "so this `}` closes nothing")
        });
        while self.position < unmatched_position {
            self.advance();
        }
        Err(reported)
    }

    /// Reports a missing `{`.
    #[cold]
    #[inline(never)]
    pub(super) fn report_missing_brace(&mut self) -> ErrorReported {
        let error = self.make_expected_error(TokenKind::OpenBrace.describe());
        let error = match self.token.kind {
            TokenKind::Equal => error.with_help("to compare, write `==`"),
            _ if self.peek_kind_behind(1) == TokenKind::Colon => {
                error.with_help("each case has its own braces, and needs no `break`")
            }
            _ if self.source[..self.previous_end as usize].ends_with(" not") => {
                error.with_help("to negate, write `!`")
            }
            kind if kind.is_keyword() || self.token.is_identifier_or_reserved() => {
                error.with_help("a body needs braces even if it is one statement")
            }
            _ => error,
        };
        let error = self.diagnose_invalid_operator().unwrap_or(error);
        self.report_error(|| error)
    }

    #[cold]
    pub(super) fn report_missing_body(&mut self, has_return_type: bool) -> ErrorReported {
        let error = self.make_expected_error(if has_return_type { "`{`" } else { "`->` or `{`" });
        let error = match self.token.kind {
            TokenKind::Semicolon => error.with_help(
                "a function can be called before its declaration, so it needs no prototype",
            ),
            TokenKind::Colon | TokenKind::Identifier if !has_return_type => {
                error.with_help("write the return type after `->`")
            }
            _ => error,
        };
        self.report_error(|| error)
    }

    #[cold]
    pub(super) fn report_missing_initializer(
        &mut self,
        name: Ident,
        keyword: TokenKind,
    ) -> ErrorReported {
        if !self.is_at(TokenKind::Semicolon) {
            return self.report_expected(TokenKind::Equal.describe());
        }
        self.report_error(|| {
            Diagnostic::error(name.span, format!("a {} needs an initializer", keyword.describe()))
                .with_help("give it a value with `=`, or declare it with `var` to assign it later")
        })
    }

    /// Reports a `<` or `[` after a type.
    #[cold]
    #[inline(never)]
    pub(super) fn report_invalid_type_suffix(&mut self) -> ErrorReported {
        let is_template = self.is_at(TokenKind::Less);
        self.report_error_at_token(|span| match is_template {
            true => Diagnostic::error(span, "this `<` is never closed").with_note(
                "inside a template list, `>`, `>=`, `>>`, `&&` and `||` need parentheses",
            ),
            false => Diagnostic::error(span, "a type cannot be followed by `[`")
                .with_help("an array type is written `array<element, count>`"),
        })
    }

    /// Reports an identifier between `let`, `const` or `var` and the declared name.
    #[cold]
    #[inline(never)]
    pub(super) fn check_declared_name_prefix(&mut self) -> ParseResult<()> {
        let (first, second) = (self.token, self.peek(1));
        let is_identifier_pair = first.is_identifier_or_reserved()
            && second.is_identifier_or_reserved()
            && matches!(
                self.peek(2).kind,
                TokenKind::Equal | TokenKind::Colon | TokenKind::Semicolon | TokenKind::OpenBracket
            );
        if !is_identifier_pair {
            return Ok(());
        }
        let error = match self.get_text(first.span) {
            "mut" => Diagnostic::error(first.span, "WGSL has no `mut`")
                .with_help("declare a variable with `var`"),
            _ => self.make_c_style_declaration_error(first, second, ""),
        };
        if self.statement_depth > 0 {
            // The intended kind of local is unknown, so omit the statement.
            return Err(self.report_error(|| error));
        }
        self.report_recoverable(|| error);
        self.advance();
        Ok(())
    }

    /// Reports a member or parameter whose type comes before its name.
    #[cold]
    #[inline(never)]
    pub(super) fn check_typed_name_prefix(&mut self) -> ParseResult<()> {
        let error = match self.token.kind {
            TokenKind::OpenBracket => self.make_legacy_attribute_error(),
            _ if self.peek(1).is_identifier_or_reserved()
                && matches!(self.get_text(self.token.span), "out" | "inout" | "mut") =>
            {
                Diagnostic::error(self.token.span, "a function cannot change its parameters")
                    .with_help("take a pointer, as in `x: ptr<function, f32>`, and pass `&x`")
            }
            _ if self.token.is_identifier_or_reserved()
                && self.peek(1).is_identifier_or_reserved() =>
            {
                let (ty, name) = self.find_type_and_name(self.position);
                self.make_c_style_declaration_error(ty, name, "")
            }
            _ => return Ok(()),
        };
        Err(self.report_error(|| error))
    }

    /// The last two of the consecutive identifiers at `position`. There must be at least two.
    fn find_type_and_name(&self, position: usize) -> (Token, Token) {
        let end = position
            + self.tokens[position..]
                .iter()
                .take_while(|token| token.is_identifier_or_reserved())
                .count();
        (self.tokens[end - 2], self.tokens[end - 1])
    }

    /// The error for `ty name`, which should be `keyword name: ty`.
    fn make_c_style_declaration_error(&self, ty: Token, name: Token, keyword: &str) -> Diagnostic {
        let type_text = truncate_text(self.get_text(ty.span));
        let wgsl_type = suggestions::find_wgsl_equivalent(&type_text).unwrap_or(&type_text);
        let name_text = truncate_text(self.get_text(name.span));
        Diagnostic::error(ty.span.to(name.span), "in WGSL the type comes after the name")
            .with_note("this is how GLSL and HLSL declare things")
            .with_help(format!("write `{keyword}{name_text}: {wgsl_type}`"))
    }

    fn make_legacy_attribute_error(&self) -> Diagnostic {
        match self.peek(1) {
            second if second.kind == TokenKind::OpenBracket => Diagnostic::error(
                self.token.span.to(second.span),
                "`[[...]]` attributes are old WGSL",
            )
            .with_help("write each attribute after an `@`, as in `@group(0) @binding(0)`"),
            _ => self.make_expected_error("a declaration"),
        }
    }

    /// Reports a member that is followed by neither `,` nor `}`. `has_reported_semicolon` limits
    /// the `;` error to one per structure.
    #[cold]
    #[inline(never)]
    pub(super) fn recover_member_separator(
        &mut self,
        open_delimiter: Span,
        has_reported_semicolon: &mut bool,
    ) -> ParseResult<()> {
        if self.is_at(TokenKind::Semicolon) {
            let span = self.advance().span;
            if !std::mem::replace(has_reported_semicolon, true) {
                self.errors.report(|| {
                    Diagnostic::error(span, "structure members are separated by `,`, not `;`")
                });
            }
        } else if self.is_closing_brace_missing() {
            return Err(self.report_unclosed_delimiter(open_delimiter, TokenKind::CloseBrace));
        } else if matches!(self.token.kind, TokenKind::Identifier | TokenKind::At)
            && self.is_on_new_line()
        {
            let span = self.get_previous_end_span();
            self.errors
                .report(|| Diagnostic::error(span, "missing `,`").with_label(span, "add `,` here"));
        } else {
            return Err(self.report_expected_closing(open_delimiter, TokenKind::CloseBrace, true));
        }
        Ok(())
    }

    #[cold]
    pub(super) fn recover_module_scope_let(&mut self) -> ParseResult<()> {
        self.check_early_closing_brace()?;
        let span = self.token.span;
        self.report_recoverable(|| {
            Diagnostic::error(span, "`let` can only be used inside a function")
                .with_help("at module scope, write `const`")
        });
        Ok(())
    }

    /// The error for a statement of another language that starts at `position`.
    #[cold]
    pub(super) fn diagnose_non_wgsl_statement(&self, position: usize) -> Option<Diagnostic> {
        let (first, second) = (self.tokens[position], *self.tokens.get(position + 1)?);
        let error = |message: &str| Diagnostic::error(first.span, message);
        let separator = self.get_text(Span { start: first.span.end, end: second.span.start });
        Some(match self.get_text(first.span) {
            "do" if second.kind == TokenKind::OpenBrace => error("WGSL has no `do` loop")
                .with_help("write `loop { ... continuing { break if !condition; } }`"),
            "fallthrough" => error("`fallthrough` is old WGSL")
                .with_help("give one case several selectors, as in `case 1, 2 { ... }`"),
            "match" if second.kind != TokenKind::Equal => error("WGSL has no `match`")
                .with_help("write `switch x { case 0 { ... } default { ... } }`"),
            "static_assert" => make_static_assert_error(first.span),
            name @ ("elseif" | "elif") => {
                error(&format!("WGSL has no `{name}`")).with_help("write `else if`")
            }
            _ if first.is_identifier_or_reserved()
                && second.is_identifier_or_reserved()
                && !separator.contains('\n') =>
            {
                let (ty, name) = self.find_type_and_name(position);
                self.make_c_style_declaration_error(ty, name, "var ")
            }
            _ => return None,
        })
    }

    /// Reports that the tokens from `position` up to the next token do not form a statement.
    #[cold]
    #[inline(never)]
    pub(super) fn report_invalid_statement(&mut self, position: usize) -> ErrorReported {
        let first = self.tokens[position];
        let keyword = first.kind.describe();
        let error = |message: String| Diagnostic::error(first.span, message);
        let error =
            self.diagnose_non_wgsl_statement(position).unwrap_or_else(|| match first.kind {
                TokenKind::Fn | TokenKind::Struct | TokenKind::Alias | TokenKind::Override => {
                    self.ast.has_skipped_declarations = true;
                    error(format!("{keyword} can only be used at module scope"))
                }
                TokenKind::Continuing => {
                    error(format!("{keyword} can only end the body of a `loop`"))
                }
                TokenKind::Else => error(format!("this {keyword} follows no `if` block")),
                TokenKind::Case | TokenKind::Default => {
                    error(format!("{keyword} must be directly inside a `switch`"))
                }
                TokenKind::PlusPlus | TokenKind::MinusMinus => {
                    let operator = self.get_text(first.span);
                    error(format!("WGSL has no prefix {keyword}"))
                        .with_help(format!("write `x{operator}`"))
                }
                _ if position == self.position => self.make_expected_error("a statement"),
                _ if self.is_at(TokenKind::CloseBrace) => Diagnostic::error(
                    self.get_span_from(first.span.start),
                    "a block does not end in a value",
                )
                .with_help("to return it, write `return ...;`"),
                _ if self.is_at(TokenKind::Semicolon) => Diagnostic::error(
                    self.get_span_from(first.span.start),
                    "an expression is not a statement",
                )
                .with_help("to evaluate it and drop the value, write `_ = ...;`"),
                _ if self.token.is_identifier_or_reserved()
                    && self.tokens[self.position - 1].kind == TokenKind::CloseTemplate =>
                {
                    self.make_c_style_declaration_error(
                        Token::new(
                            first.kind,
                            self.get_span_from(first.span.start),
                            first.payload(),
                        ),
                        self.token,
                        "var ",
                    )
                }
                _ => self.diagnose_invalid_operator().unwrap_or_else(|| {
                    let error = self.make_expected_error("`=`, `++`, `--` or a call");
                    match Operator::from_token(self.token.kind) {
                        Some(_) => {
                            error.with_help("a value cannot stand alone; assign it, or `return` it")
                        }
                        None => error,
                    }
                }),
            });
        self.report_error(|| error)
    }

    /// Reports that the next token does not start a module-scope declaration.
    #[cold]
    #[inline(never)]
    pub(super) fn report_invalid_declaration(&mut self) -> ErrorReported {
        if let Err(reported) = self.check_early_closing_brace() {
            return reported;
        }
        let (first, second) = (self.token, self.peek(1));
        let text = self.get_text(first.span);
        let error = |message: String| Diagnostic::error(first.span, message);
        let is_identifier_pair =
            first.is_identifier_or_reserved() && second.is_identifier_or_reserved();
        let is_type = first.symbol().as_predeclared().is_some_and(|predeclared| {
            matches!(predeclared, Predeclared::Type(_) | Predeclared::TypeGenerator(_))
        });
        let error = match text {
            "}" => error("this `}` closes nothing".into()),
            "[" if self.get_text(second.span) != "numthreads" => self.make_legacy_attribute_error(),
            "static_assert" => make_static_assert_error(first.span),
            "pub" => error("WGSL has no `pub`".into()).with_help("leave it out"),
            "type" => error("`type` is old WGSL".into()).with_help("write `alias`"),
            "import" | "use" | "include" => error(format!("WGSL has no `{text}`"))
                .with_help("if this is WESL, give the file the extension `.wesl`"),
            "function" | "func" | "def" if is_identifier_pair => {
                error(format!("a function is declared with `fn`, not `{text}`"))
            }
            "layout" | "precision" | "uniform" | "in" | "out" | "varying" | "attribute"
            | "cbuffer" | "groupshared" | "static" | "[" => {
                error("this looks like GLSL or HLSL, not WGSL".into()).with_help(
                    "a resource is declared as in `@group(0) @binding(0) var<uniform> name: Type;`",
                )
            }
            _ if is_identifier_pair && self.peek(2).kind == TokenKind::OpenParen => {
                let name = truncate_text(self.get_text(second.span));
                let return_type = if text == "void" { "" } else { " -> Type" };
                Diagnostic::error(first.span.to(second.span), "a function is declared with `fn`")
                    .with_note("this is how GLSL and HLSL declare things")
                    .with_help(format!("write `fn {name}(...){return_type}`"))
            }
            _ if is_identifier_pair && (is_type || self.find_closest_keyword().is_none()) => {
                let (ty, name) = self.find_type_and_name(self.position);
                self.make_c_style_declaration_error(ty, name, "var<private> ")
            }
            _ => match self.find_closest_keyword() {
                Some(keyword) => self
                    .make_expected_error("a declaration")
                    .with_help(format!("did you mean `{keyword}`?")),
                None => self.make_expected_error("a declaration"),
            },
        };
        self.report_error(|| error)
    }

    fn find_closest_keyword(&self) -> Option<&'static str> {
        let keywords = TokenKind::KEYWORDS.iter().map(|&(text, _)| text);
        crate::message_format::find_closest_match(self.get_text(self.token.span), keywords)
            .filter(|_| self.token.is_identifier_or_reserved())
    }
}
