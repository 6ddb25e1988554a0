//! One pass over a module's tokens that leaves only WGSL.
//!
//! It finds the extent of each conditional node by matching brackets, so the parser needs no rule
//! for conditions. The braces of a conditional block are removed, which flattens the block.

use wgslc_ir::{Diagnostic, Span};

use super::attributes::ConditionalAttribute;
use super::condition::Conditional;
use super::{Extensions, Visibility};
use crate::message_format::truncate_text;
use crate::syntax::SymbolTable;
use crate::syntax::token::{Token, TokenKind, Tokens};

pub(super) type ScanResult<T> = Result<T, Box<Diagnostic>>;

/// After an error, `tokens` has only its `End`, since the rest would give misleading errors.
pub(super) fn extract_extensions(tokens: &mut Tokens) -> Extensions {
    let first_path_symbol = tokens.symbols.symbol_count();
    let mut scanner = Scanner {
        source: tokens.source,
        lookahead_budget: 4 * tokens.tokens.len(),
        tokens: std::mem::take(&mut tokens.tokens),
        position: 0,
        output_len: 0,
        symbols: &mut tokens.symbols,
        extensions: Extensions { first_path_symbol, ..Extensions::default() },
        frame: Frame::new(FrameKind::Module),
        outer_frames: Vec::new(),
        first_declaration: None,
    };
    let result = scanner.scan_module();
    let Scanner { tokens: mut output, mut output_len, mut extensions, .. } = scanner;
    if let Err(error) = result {
        tokens.errors.report(|| *error);
        (output_len, extensions) = Default::default();
    }
    output.drain(output_len..output.len() - 1);
    tokens.tokens = output;
    extensions
}

/// For each [`TokenKind`], 1 if it opens a frame and -1 if it closes one.
static DEPTH_CHANGES: [i8; 256] = {
    use TokenKind::*;
    let pairs = [
        (OpenBrace, CloseBrace),
        (OpenParen, CloseParen),
        (OpenBracket, CloseBracket),
        (OpenTemplate, CloseTemplate),
    ];
    let (mut changes, mut index) = ([0; 256], 0);
    while index < pairs.len() {
        changes[pairs[index].0 as usize] = 1;
        changes[pairs[index].1 as usize] = -1;
        index += 1;
    }
    changes
};

#[derive(Clone, Copy, PartialEq, Eq)]
enum FrameKind {
    Module,
    /// A conditional block, which is at module scope or in a function.
    Flattened {
        is_module_scope: bool,
    },
    Braces,
    ForHeader {
        semicolon_count: u32,
    },
    /// Any other parentheses or brackets, or a template list.
    List,
}

/// The conditional nodes that can start at a token.
#[derive(Clone, Copy, PartialEq, Eq)]
enum NodeContext {
    None,
    /// A member or a parameter.
    TypedName,
    Any,
}

/// The tokens between a pair of brackets.
struct Frame {
    kind: FrameKind,
    /// The conditional node that has not ended, and whether a `,` ends it.
    open_node: Option<(usize, bool)>,
    /// The `@if` or `@elif` node that has just ended.
    chain: Option<usize>,
    /// Whether a declaration, statement, clause, member or parameter can start here.
    is_node_start: bool,
}

impl Frame {
    fn new(kind: FrameKind) -> Self {
        Self { kind, open_node: None, chain: None, is_node_start: true }
    }

    fn has_statements(&self) -> bool {
        matches!(self.kind, FrameKind::Braces | FrameKind::Flattened { is_module_scope: false })
    }

    fn is_module_scope(&self) -> bool {
        matches!(self.kind, FrameKind::Module | FrameKind::Flattened { is_module_scope: true })
    }
}

pub(super) struct Scanner<'t, 's> {
    source: &'s str,
    /// The output overwrites the tokens before `position`, but never changes the last of them.
    tokens: Vec<Token>,
    position: usize,
    output_len: usize,
    pub symbols: &'t mut SymbolTable<'s>,
    pub extensions: Extensions,
    frame: Frame,
    outer_frames: Vec<Frame>,
    first_declaration: Option<Span>,
    /// The number of tokens that `open_and_copy_frame` may still visit, which keeps it linear.
    lookahead_budget: usize,
}

impl<'s> Scanner<'_, 's> {
    pub fn peek(&self, distance: usize) -> Token {
        self.tokens[(self.position + distance).min(self.tokens.len() - 1)]
    }

    pub fn skip(&mut self, count: usize) {
        self.position = (self.position + count).min(self.tokens.len() - 1);
    }

    pub fn advance(&mut self) -> Token {
        let token = self.peek(0);
        self.skip(1);
        token
    }

    pub fn eat(&mut self, kind: TokenKind) -> bool {
        let is_match = self.peek(0).kind == kind;
        self.skip(is_match.into());
        is_match
    }

    pub fn expect(&mut self, kind: TokenKind) -> ScanResult<Token> {
        match self.peek(0).kind == kind {
            true => Ok(self.advance()),
            false => Err(self.describe_expected(kind.describe())),
        }
    }

    pub fn get_text(&self, span: Span) -> &'s str {
        &self.source[span.range()]
    }

    pub fn is_at_word(&self, distance: usize, word: &str) -> bool {
        self.get_text(self.peek(distance).span) == word
    }

    #[cold]
    pub fn describe_expected(&self, expected: &str) -> Box<Diagnostic> {
        let token = self.peek(0);
        let found = match token.kind {
            TokenKind::End => token.kind.describe().to_owned(),
            _ => format!("`{}`", truncate_text(self.get_text(token.span))),
        };
        Diagnostic::error(token.span, format!("expected {expected}, found {found}")).into()
    }

    fn get_previous_span(&self) -> Span {
        self.tokens[self.position - 1].span
    }

    /// Records the text from `start` through the last consumed token as removed.
    pub fn remove_since(&mut self, start: Span) -> Span {
        let span = start.to(self.get_previous_span());
        self.extensions.removed_spans.push(span);
        span
    }

    /// Moves the next token, or the path that it starts, to the output.
    #[inline]
    pub fn copy_token(&mut self) -> ScanResult<()> {
        let is_path = self.peek(1).kind == TokenKind::Colon
            && self.peek(0).is_identifier_or_reserved()
            && self.is_path_separator(1);
        let token = if is_path { self.parse_path()? } else { self.advance() };
        self.push_token(token);
        Ok(())
    }

    fn push_token(&mut self, token: Token) {
        self.tokens[self.output_len] = token;
        self.output_len += 1;
    }

    fn get_output(&self) -> &[Token] {
        &self.tokens[..self.output_len]
    }

    /// Moves a statement up to its `;` or brace at once, if it has no attribute. Its brackets then
    /// need no frames. Most statements are of this kind.
    fn copy_plain_statement(&mut self) -> ScanResult<bool> {
        use TokenKind::{At, CloseBrace, Colon, End, For, OpenBrace, Semicolon};
        let (mut end, mut has_path) = (self.position, false);
        loop {
            match self.tokens[end].kind {
                Semicolon | OpenBrace | CloseBrace if end > self.position => break,
                Semicolon | OpenBrace | CloseBrace | At | For | End => return Ok(false),
                Colon => has_path |= self.tokens[end + 1].kind == Colon,
                _ => {}
            }
            end += 1;
        }
        self.frame.chain = None;
        self.copy_tokens_before(end, has_path).map(|()| true)
    }

    /// Opens a frame, and moves the tokens before its closing bracket at once if they have no
    /// attribute of WESL. Most functions and structures are of this kind.
    fn open_and_copy_frame(&mut self, kind: FrameKind) -> ScanResult<()> {
        use TokenKind::{At, Colon, Identifier};
        self.open_frame(kind);
        let (mut depth, mut end, mut has_path) = (1, self.position, false);
        let limit = self.tokens.len().min(self.position + self.lookahead_budget);
        for token in &self.tokens[self.position..limit] {
            // Brackets are unpredictable, so they update `depth` without a branch.
            depth += i32::from(DEPTH_CHANGES[token.kind as usize]);
            match token.kind {
                _ if depth == 0 => break,
                At if self.tokens[end + 1].kind != Identifier => break,
                At if self.get_text(self.tokens[end + 1].span) == "elif" => break,
                Colon => has_path |= self.tokens[end + 1].kind == Colon,
                _ => {}
            }
            end += 1;
        }
        self.lookahead_budget -= end - self.position;
        if depth == 0 { self.copy_tokens_before(end, has_path) } else { Ok(()) }
    }

    /// Moves the tokens before `end`, which is no part of a path, to the output.
    fn copy_tokens_before(&mut self, end: usize, has_path: bool) -> ScanResult<()> {
        if has_path {
            // `copy_token` examines each token that precedes a colon.
            while let Some(run_length) = self.tokens[self.position..end]
                .iter()
                .skip(1)
                .position(|token| token.kind == TokenKind::Colon)
            {
                self.move_tokens_before(self.position + run_length);
                self.copy_token()?;
            }
        }
        self.move_tokens_before(end);
        Ok(())
    }

    fn move_tokens_before(&mut self, end: usize) {
        self.tokens.copy_within(self.position..end, self.output_len);
        self.output_len += end - self.position;
        self.position = end;
    }

    fn scan_module(&mut self) -> ScanResult<()> {
        loop {
            let kind = self.peek(0).kind;
            let is_node_start = std::mem::take(&mut self.frame.is_node_start);
            match kind {
                TokenKind::End => return self.check_closed(),
                TokenKind::Semicolon | TokenKind::Comma => self.scan_separator(is_node_start),
                TokenKind::CloseBrace
                | TokenKind::CloseParen
                | TokenKind::CloseBracket
                | TokenKind::CloseTemplate => {
                    self.close_frame(is_node_start)?;
                }
                _ if kind == TokenKind::At || is_node_start && self.frame.is_module_scope() => {
                    self.scan_node_prefix(is_node_start)?;
                }
                _ if is_node_start
                    && self.frame.has_statements()
                    && self.copy_plain_statement()? => {}
                _ => {
                    self.frame.chain = None;
                    self.copy_token()?;
                    let follows_for =
                        matches!(self.get_output(), [.., Token { kind: TokenKind::For, .. }, _]);
                    match kind {
                        TokenKind::OpenBrace => self.open_and_copy_frame(FrameKind::Braces)?,
                        TokenKind::OpenParen if follows_for => {
                            self.open_and_copy_frame(FrameKind::ForHeader { semicolon_count: 0 })?;
                        }
                        TokenKind::OpenParen | TokenKind::OpenBracket | TokenKind::OpenTemplate => {
                            self.open_and_copy_frame(FrameKind::List)?
                        }
                        _ => {}
                    }
                }
            }
        }
    }

    fn open_frame(&mut self, kind: FrameKind) {
        self.outer_frames.push(std::mem::replace(&mut self.frame, Frame::new(kind)));
    }

    /// The parser reports any other bracket that is not closed.
    fn check_closed(&self) -> ScanResult<()> {
        match self.frame.kind {
            FrameKind::Flattened { .. } => Err(self.describe_expected("`}`")),
            _ => Ok(()),
        }
    }

    fn scan_separator(&mut self, was_node_start: bool) {
        let is_semicolon = self.peek(0).kind == TokenKind::Semicolon;
        let is_typed_name = self.frame.open_node.is_some_and(|(_, is_typed_name)| is_typed_name);
        let mut span = self.peek(0).span;
        if let FrameKind::ForHeader { semicolon_count } = &mut self.frame.kind {
            *semicolon_count += u32::from(is_semicolon);
            // The `;` of a `for` header stays, and its condition is not a statement.
            self.frame.is_node_start = is_semicolon && *semicolon_count == 2;
            span = self.get_previous_span();
        } else {
            self.frame.is_node_start = is_semicolon || self.peek(1).kind == TokenKind::At;
        }
        if is_semicolon || is_typed_name {
            self.end_node(span);
        }
        // An empty declaration is dropped, so that a directive can follow a removed one.
        let token = self.advance();
        if !(is_semicolon && was_node_start && self.frame.is_module_scope()) {
            self.push_token(token);
        }
    }

    fn end_node(&mut self, last_token: Span) {
        if let Some((index, _)) = self.frame.open_node.take() {
            let node = &mut self.extensions.conditions.nodes[index];
            node.span.end = last_token.end;
            self.frame.chain = (!node.condition.is_empty()).then_some(index);
        }
    }

    fn close_frame(&mut self, was_node_start: bool) -> ScanResult<()> {
        let token = self.peek(0);
        if self.frame.open_node.is_some() {
            self.end_node(self.get_previous_span());
        }
        if let FrameKind::Flattened { .. } = self.frame.kind {
            if token.kind != TokenKind::CloseBrace || !was_node_start {
                return Err(self.describe_expected("`;`"));
            }
            self.extensions.removed_spans.push(token.span);
        } else {
            self.push_token(token);
        }
        self.advance();
        if let Some(outer) = self.outer_frames.pop() {
            self.frame = outer;
        }
        if token.kind == TokenKind::CloseBrace && self.peek(0).kind != TokenKind::Else {
            self.end_node(token.span);
            self.frame.is_node_start = true;
        }
        Ok(())
    }

    /// Scans the attributes of a node, and at module scope an import or a visibility keyword.
    fn scan_node_prefix(&mut self, is_node_start: bool) -> ScanResult<()> {
        let (start, output_len) = (self.peek(0).span, self.output_len);
        let follows_comma =
            self.position > 0 && self.tokens[self.position - 1].kind == TokenKind::Comma;
        let context = match self.frame.kind {
            _ if !is_node_start => NodeContext::None,
            kind if follows_comma || kind == FrameKind::List => NodeContext::TypedName,
            _ => NodeContext::Any,
        };
        let conditional = self.scan_attributes()?;
        let has_attributes = self.output_len > output_len;
        let chain = self.frame.chain.take();
        let is_module_scope = is_node_start && self.frame.is_module_scope();
        if let Some(attribute) = conditional {
            self.begin_node(start, attribute, chain, context)?;
            if self.peek(0).kind == TokenKind::OpenBrace && !has_attributes {
                let brace = self.advance().span;
                self.extensions.removed_spans.push(brace);
                self.open_frame(FrameKind::Flattened { is_module_scope });
                return Ok(());
            }
        }
        if self.peek(0).kind == TokenKind::At && !is_module_scope {
            let message = "a module attribute must be at module scope";
            return Err(Diagnostic::error(self.peek(0).span, message).into());
        }
        if is_module_scope { self.scan_module_scope_prefix(has_attributes) } else { Ok(()) }
    }

    fn begin_node(
        &mut self,
        start: Span,
        attribute: ConditionalAttribute,
        chain: Option<usize>,
        context: NodeContext,
    ) -> ScanResult<()> {
        let is_typed_name = self.peek(0).is_identifier_or_reserved()
            && self.peek(1).kind == TokenKind::Colon
            && !self.is_path_separator(1);
        let has_node = !matches!(
            self.peek(0).kind,
            TokenKind::Else
                | TokenKind::CloseBrace
                | TokenKind::CloseParen
                | TokenKind::Semicolon
                | TokenKind::End
                | TokenKind::At
        );
        if !has_node
            || context == NodeContext::None
            || context == NodeContext::TypedName && !is_typed_name
        {
            let error = Diagnostic::error(attribute.span, "a condition cannot be put here").with_note(
                "it belongs on an import, directive, declaration, member, parameter, statement or `switch` clause",
            );
            return Err(error.into());
        }
        if attribute.continues_chain && chain.is_none() {
            let message = "the previous node must have an `@if` or an `@elif`";
            return Err(Diagnostic::error(attribute.span, message).into());
        }
        let nodes = &mut self.extensions.conditions.nodes;
        self.frame.open_node = Some((nodes.len(), is_typed_name));
        nodes.push(Conditional {
            // It is empty until the node ends, which it may not do after a syntax error.
            span: Span { end: start.start, ..start },
            attribute: attribute.span,
            condition: attribute.condition,
            previous: chain.filter(|_| attribute.continues_chain),
        });
        Ok(())
    }

    fn scan_module_scope_prefix(&mut self, has_attributes: bool) -> ScanResult<()> {
        let first = self.peek(0);
        let visibility = match self.get_text(first.span) {
            "public" => Some(Visibility::Public),
            "private" => Some(Visibility::Private),
            _ => None,
        };
        let is_import =
            self.is_at_word(usize::from(visibility == Some(Visibility::Public)), "import");
        if is_import || first.kind == TokenKind::At {
            let subject = if is_import { "an import" } else { "a module attribute" };
            if has_attributes {
                let message = format!("this attribute cannot be put on {subject}");
                return Err(
                    Diagnostic::error(self.tokens[self.output_len - 1].span, message).into()
                );
            }
            if let Some(declaration) = self.first_declaration {
                let error = Diagnostic::error(
                    first.span,
                    format!("{subject} must come before all declarations"),
                );
                return Err(error
                    .with_label(declaration, "the first declaration starts here")
                    .into());
            }
            if is_import { self.parse_import() } else { self.scan_module_attribute() }?;
        } else if self.scan_import_filter(0)? {
            self.expect(TokenKind::Semicolon)?;
        } else {
            return self.scan_visibility(visibility);
        }
        self.end_node(self.get_previous_span());
        self.frame.is_node_start = true;
        Ok(())
    }

    // WESL: Visibility, Grammar
    fn scan_visibility(&mut self, visibility: Option<Visibility>) -> ScanResult<()> {
        use TokenKind::{Alias, Const, Diagnostic, Enable, Fn, Override, Requires, Struct, Var};
        let first = self.peek(0);
        if !matches!(first.kind, Enable | Requires | Diagnostic) {
            self.first_declaration.get_or_insert(first.span);
        }
        if let Some(visibility) = visibility {
            self.advance();
            if !matches!(self.peek(0).kind, Alias | Const | Fn | Override | Struct | Var) {
                return Err(self.describe_expected("a declaration that has a name"));
            }
            self.extensions.removed_spans.push(first.span);
            self.extensions.visibilities.push((self.peek(0).span.start, visibility));
        }
        Ok(())
    }
}
