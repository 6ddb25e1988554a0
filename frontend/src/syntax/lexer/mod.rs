//! The lexer: a single pass over SIMD-classified windows of bytes that also interns identifiers,
//! evaluates literals and discovers template lists.

mod interner;
mod invalid_tokens;
mod number;
mod outline_tokens;
mod prefix;
mod scan;
mod static_words;
mod templates;

use wgslc_ir::{Diagnostic, Dialect, ScalarValue, Span, limits};

use self::interner::Interner;
pub(super) use self::outline_tokens::iter_outline_tokens;
use self::prefix::Prefix;
use self::scan::{BLANKSPACE_BYTES, ByteSet, IDENTIFIER_BYTES, WINDOW_BYTES, get_byte};
pub use self::scan::{find_line_break_or_non_ascii, is_line_break};
use self::templates::TemplateCandidates;
use super::DiagnosticBuffer;
use super::token::{Token, TokenKind, Tokens};
use crate::Departure;

/// Splits the standard WGSL `source` into tokens. Lexical errors are stored in the result, and
/// [`parse`](super::parse) reports them.
pub fn lex(source: &str) -> Tokens<'_> {
    lex_files(source, &[], Dialect::Webgpu)
}

/// Like [`lex`], for a `source` that concatenates `files`, separated by line feeds. No comment or
/// template list crosses a file boundary. If `files` is empty, `source` is one file.
pub fn lex_files<'s>(mut source: &'s str, mut files: &[Span], dialect: Dialect) -> Tokens<'s> {
    let mut errors = DiagnosticBuffer::default();
    if source.len() > limits::MAX_SOURCE_BYTES {
        errors.report(|| {
            let message = format!("the source is longer than {} bytes", limits::MAX_SOURCE_BYTES);
            Diagnostic::error(None, message)
        });
        (source, files) = ("", &[]);
    }
    let whole_source = make_span(0, source.len());
    let mut lexer = Lexer {
        source,
        tokens: Vec::new(),
        numbers: Vec::with_capacity(8 + clamp_size_hint(source.len()) / 32),
        interner: Interner::new(source),
        template_candidates: TemplateCandidates::default(),
        errors,
        warnings: DiagnosticBuffer::default(),
        dialect,
        has_preprocessor_directive: false,
    };
    let (&first, remaining) = files.split_first().unwrap_or((&whole_source, &[]));
    let tokens = lexer.lex_file(source, first);
    let remaining_files = remaining.iter().map(|&file| lexer.lex_file(source, file)).collect();
    let Lexer { numbers, interner, errors, warnings, has_preprocessor_directive, .. } = lexer;
    let symbols = interner.into_symbols();
    Tokens {
        source,
        tokens,
        remaining_files,
        numbers,
        symbols,
        errors,
        warnings,
        dialect,
        has_preprocessor_directive,
    }
}

/// Caps preallocation, because a very large source may consist mostly of comments.
fn clamp_size_hint(len: usize) -> usize {
    len.min(1 << 22)
}

/// The class of the first byte of a token.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ByteClass {
    Identifier,
    Digit,
    /// Punctuation that is always one byte.
    Punctuation,
    /// Punctuation that can be extended by `=`, by the same byte or, for `-`, by `>`.
    Operator,
    Dot,
    Slash,
    Less,
    Greater,
    Other,
}

/// Tables that the first byte of a token indexes.
struct ByteTables {
    classes: [ByteClass; 256],
    /// The token that the byte forms alone.
    tokens: [Token; 256],
}

static BYTE_TABLES: ByteTables = {
    let mut classes = [ByteClass::Other; 256];
    let mut tokens = [Token::new(TokenKind::Invalid, Span::NONE, 0); 256];
    let mut byte = 0;
    while byte < 0x80 {
        let (class, kind) = match byte {
            b'0'..=b'9' => (ByteClass::Digit, TokenKind::Number),
            _ if IDENTIFIER_BYTES.contains(byte) => (ByteClass::Identifier, TokenKind::Identifier),
            b'(' => (ByteClass::Punctuation, TokenKind::OpenParen),
            b')' => (ByteClass::Punctuation, TokenKind::CloseParen),
            b'[' => (ByteClass::Punctuation, TokenKind::OpenBracket),
            b']' => (ByteClass::Punctuation, TokenKind::CloseBracket),
            b'{' => (ByteClass::Punctuation, TokenKind::OpenBrace),
            b'}' => (ByteClass::Punctuation, TokenKind::CloseBrace),
            b'@' => (ByteClass::Punctuation, TokenKind::At),
            b':' => (ByteClass::Punctuation, TokenKind::Colon),
            b',' => (ByteClass::Punctuation, TokenKind::Comma),
            b';' => (ByteClass::Punctuation, TokenKind::Semicolon),
            b'~' => (ByteClass::Punctuation, TokenKind::Tilde),
            b'=' => (ByteClass::Operator, TokenKind::Equal),
            b'!' => (ByteClass::Operator, TokenKind::Bang),
            b'+' => (ByteClass::Operator, TokenKind::Plus),
            b'-' => (ByteClass::Operator, TokenKind::Minus),
            b'*' => (ByteClass::Operator, TokenKind::Star),
            b'%' => (ByteClass::Operator, TokenKind::Percent),
            b'&' => (ByteClass::Operator, TokenKind::And),
            b'|' => (ByteClass::Operator, TokenKind::Or),
            b'^' => (ByteClass::Operator, TokenKind::Caret),
            b'.' => (ByteClass::Dot, TokenKind::Dot),
            b'/' => (ByteClass::Slash, TokenKind::Slash),
            b'<' => (ByteClass::Less, TokenKind::Less),
            b'>' => (ByteClass::Greater, TokenKind::Greater),
            _ => (ByteClass::Other, TokenKind::Invalid),
        };
        classes[byte as usize] = class;
        tokens[byte as usize].kind = kind;
        byte += 1;
    }
    ByteTables { classes, tokens }
};

#[inline(always)]
fn is_identifier_byte(byte: u8) -> bool {
    matches!(BYTE_TABLES.classes[usize::from(byte)], ByteClass::Identifier | ByteClass::Digit)
}

/// The operator that `kind` forms with the `next` byte, if any.
#[inline]
fn extend_operator(kind: TokenKind, next: u8) -> Option<TokenKind> {
    Some(match (next, kind) {
        (b'=', TokenKind::Equal) => TokenKind::EqualEqual,
        (b'=', TokenKind::Bang) => TokenKind::BangEqual,
        (b'=', TokenKind::Plus) => TokenKind::PlusEqual,
        (b'=', TokenKind::Minus) => TokenKind::MinusEqual,
        (b'=', TokenKind::Star) => TokenKind::StarEqual,
        (b'=', TokenKind::Slash) => TokenKind::SlashEqual,
        (b'=', TokenKind::Percent) => TokenKind::PercentEqual,
        (b'=', TokenKind::And) => TokenKind::AndEqual,
        (b'=', TokenKind::Or) => TokenKind::OrEqual,
        (b'=', TokenKind::Caret) => TokenKind::CaretEqual,
        (b'=', TokenKind::Less) => TokenKind::LessEqual,
        (b'=', TokenKind::Greater) => TokenKind::GreaterEqual,
        (b'=', TokenKind::ShiftLeft) => TokenKind::ShiftLeftEqual,
        (b'=', TokenKind::ShiftRight) => TokenKind::ShiftRightEqual,
        (b'+', TokenKind::Plus) => TokenKind::PlusPlus,
        (b'-', TokenKind::Minus) => TokenKind::MinusMinus,
        (b'&', TokenKind::And) => TokenKind::AndAnd,
        (b'|', TokenKind::Or) => TokenKind::OrOr,
        (b'<', TokenKind::Less) => TokenKind::ShiftLeft,
        (b'>', TokenKind::Greater) => TokenKind::ShiftRight,
        (b'>', TokenKind::Minus) => TokenKind::Arrow,
        _ => return None,
    })
}

/// Each `lex_*` and `skip_*` method takes a start offset and returns the end offset.
struct Lexer<'s> {
    /// The source up to the end of the current file.
    source: &'s str,
    tokens: Vec<Token>,
    numbers: Vec<ScalarValue>,
    interner: Interner<'s>,
    template_candidates: TemplateCandidates,
    errors: DiagnosticBuffer,
    warnings: DiagnosticBuffer,
    dialect: Dialect,
    has_preprocessor_directive: bool,
}

fn make_span(start: usize, end: usize) -> Span {
    Span { start: start as u32, end: end as u32 }
}

impl<'s> Lexer<'s> {
    /// Returns the tokens of the range `file` of `source`.
    #[inline(never)]
    fn lex_file(&mut self, source: &'s str, file: Span) -> Vec<Token> {
        self.source = &source[..file.end as usize];
        self.tokens = Vec::with_capacity(16 + clamp_size_hint(file.range().len()) / 3);
        self.template_candidates = TemplateCandidates::default();
        let bytes = self.source.as_bytes();
        let mut buffer = [0; WINDOW_BYTES + Prefix::LEN];
        let mut offset = file.start as usize;
        while offset < bytes.len() {
            offset = self.lex_window(scan::load_chunk(bytes, offset, &mut buffer, b' '), offset);
        }
        self.push_token(TokenKind::End, make_span(bytes.len(), bytes.len()), 0);
        std::mem::take(&mut self.tokens)
    }

    /// Lexes the tokens that start in the first [`WINDOW_BYTES`] of `bytes`, at source offset
    /// `base`.
    ///
    /// Bit masks give token starts and identifier lengths, so blankspace is skipped without a
    /// branch, and finding the next token has no data dependency on lexing the current one.
    #[inline(always)]
    fn lex_window(&mut self, bytes: &[u8; WINDOW_BYTES + Prefix::LEN], base: usize) -> usize {
        let identifier_mask = IDENTIFIER_BYTES.match_window(bytes);
        let mut start_mask =
            !BLANKSPACE_BYTES.match_window(bytes) & !(identifier_mask & identifier_mask << 1);
        while start_mask != 0 {
            let index = start_mask.trailing_zeros() as usize;
            start_mask &= start_mask - 1;
            let offset = base + index;
            let byte = usize::from(bytes[index]);
            let (class, token) = (BYTE_TABLES.classes[byte], &BYTE_TABLES.tokens[byte]);
            let end = if class == ByteClass::Punctuation {
                self.push_punctuation(token, offset);
                continue;
            } else if token.kind == TokenKind::Identifier {
                let len = (!identifier_mask >> index).trailing_zeros() as usize;
                if len < Prefix::LEN && bytes[index + len].is_ascii() {
                    let prefix = Prefix::new(&bytes[index..]).truncate(len);
                    let span = make_span(offset, offset + len);
                    self.interner.push_prefixed_word(&mut self.tokens, span, prefix, None);
                    continue;
                }
                if len == WINDOW_BYTES && index > 0 {
                    // The identifier extends past the mask, so start the next window at it.
                    return offset;
                }
                self.lex_identifier_slow(offset, offset)
            } else {
                let next = bytes[index + 1];
                match (class, next) {
                    (ByteClass::Digit, _) | (ByteClass::Dot, b'0'..=b'9') => {
                        self.lex_number(&bytes[index..], offset)
                    }
                    (ByteClass::Slash, b'/') => self.skip_line_comments(offset),
                    (ByteClass::Slash, b'*') => self.skip_block_comment(offset),
                    (ByteClass::Less, _) if self.try_open_template(offset, next) => continue,
                    (ByteClass::Greater, _) if self.try_close_template(offset) => continue,
                    (ByteClass::Other, _) => self.lex_other(offset),
                    // Blankspace follows most operators.
                    (ByteClass::Dot, _) | (_, b' ') => {
                        self.push_punctuation(token, offset);
                        continue;
                    }
                    _ => self.lex_operator(token.kind, offset),
                }
            };
            if end - base >= WINDOW_BYTES {
                return end;
            }
            start_mask &= u64::MAX << (end - base);
        }
        base + WINDOW_BYTES
    }

    #[inline(always)]
    fn push_token(&mut self, kind: TokenKind, span: Span, payload: usize) -> usize {
        self.tokens.push(Token::new(kind, span, payload));
        span.end as usize
    }

    /// Appends a one-byte `token`.
    #[inline(always)]
    fn push_punctuation(&mut self, token: &Token, start: usize) {
        self.tokens.push(token.with_span(make_span(start, start + 1)));
        self.template_candidates.process_punctuation(token.kind, self.source, start);
    }

    /// Lexes the longest operator whose first byte alone is a `kind` token (maximal munch).
    #[inline(never)]
    fn lex_operator(&mut self, mut kind: TokenKind, start: usize) -> usize {
        let mut end = start + 1;
        while let Some(longer) = extend_operator(kind, get_byte(self.source.as_bytes(), end)) {
            kind = longer;
            end += 1;
        }
        self.template_candidates.process_punctuation(kind, self.source, start);
        self.push_token(kind, make_span(start, end), 0)
    }

    /// Lexes the `<` at `start` if it may open a template list. `next` is the byte after it.
    #[inline(always)]
    fn try_open_template(&mut self, start: usize, next: u8) -> bool {
        let follows_identifier = self.tokens.last().is_some_and(|token| match token.kind {
            TokenKind::Identifier | TokenKind::Reserved => true,
            TokenKind::True | TokenKind::False => false,
            kind => kind.is_keyword(),
        });
        let is_candidate = follows_identifier && !matches!(next, b'<' | b'=');
        if is_candidate {
            self.template_candidates.push_candidate(self.tokens.len());
            self.push_token(TokenKind::Less, make_span(start, start + 1), 0);
        }
        is_candidate
    }

    /// Lexes the `>` at `start` if it closes a template list.
    #[inline(always)]
    fn try_close_template(&mut self, start: usize) -> bool {
        let Some(open_index) = self.template_candidates.pop_matching() else { return false };
        self.tokens[open_index].kind = TokenKind::OpenTemplate;
        self.push_token(TokenKind::CloseTemplate, make_span(start, start + 1), 0);
        true
    }

    /// Lexes an identifier that is long or adjoins non-ASCII text. `start..offset` is already
    /// scanned.
    #[inline(never)]
    fn lex_identifier_slow(&mut self, start: usize, offset: usize) -> usize {
        let bytes = self.source.as_bytes();
        let mut end = IDENTIFIER_BYTES.skip(bytes, offset);
        if !get_byte(bytes, end).is_ascii() {
            let rest = &self.source[end..];
            end += rest
                .find(|character| !unicode_ident::is_xid_continue(character))
                .unwrap_or(rest.len());
        }
        self.interner.push_word(&mut self.tokens, make_span(start, end));
        end
    }

    /// `bytes` holds the source bytes at `start`.
    #[inline(never)]
    fn lex_number(&mut self, bytes: &[u8], start: usize) -> usize {
        match bytes.first_chunk().and_then(number::scan_short_literal) {
            Some((len, value)) => self.push_number(value, make_span(start, start + len)),
            None => self.lex_number_slow(start),
        }
    }

    #[inline(always)]
    fn push_number(&mut self, value: ScalarValue, span: Span) -> usize {
        let index = self.numbers.len();
        self.numbers.push(value);
        self.push_token(TokenKind::Number, span, index)
    }

    #[cold]
    fn lex_number_slow(&mut self, start: usize) -> usize {
        let (end, value) = number::scan_literal(self.source, start);
        let span = make_span(start, end);
        match value.ok().or_else(|| self.recover_invalid_number(value.err()?, span)) {
            Some(number) => self.push_number(number, span),
            None => self.push_token(TokenKind::Invalid, span, 0),
        }
    }

    /// Reports `error`, and returns the value that the dialect gives to the literal at `span`.
    #[cold]
    fn recover_invalid_number(
        &mut self,
        error: number::LiteralError,
        span: Span,
    ) -> Option<ScalarValue> {
        const DEPARTURE: Departure = Departure::RoundedFloatLimit;
        let (source, dialect) = (self.source, self.dialect);
        let Some(limit) = error.round_to_limit(&source[span.range()]) else {
            self.errors.report(|| error.to_diagnostic(source, span));
            return None;
        };
        let is_accepted = DEPARTURE.is_accepted(dialect);
        let buffer = if is_accepted { &mut self.warnings } else { &mut self.errors };
        buffer.report(|| DEPARTURE.annotate(dialect, error.to_diagnostic(source, span)));
        is_accepted.then_some(limit)
    }

    /// Skips consecutive line comments, which saves classifying a window for each.
    #[inline(never)]
    fn skip_line_comments(&mut self, mut offset: usize) -> usize {
        let bytes = self.source.as_bytes();
        while bytes[offset..].starts_with(b"//") {
            offset = BLANKSPACE_BYTES.skip(bytes, self.skip_line(offset + 2));
        }
        offset
    }

    /// Skips to the next line break.
    #[inline(always)]
    fn skip_line(&mut self, mut offset: usize) -> usize {
        loop {
            // 0xC2 and 0xE2 start the line breaks that are not ASCII.
            offset = ByteSet([(0, b'\r'), (0xC2, 0xC2), (0xE2, 0xE2)])
                .find(self.source.as_bytes(), offset);
            if matches!(get_byte(self.source.as_bytes(), offset), b'\n' | b'\r') {
                return offset;
            }
            match self.source[offset..].chars().next() {
                Some(character) if is_line_break(character) => return offset,
                None => return offset,
                Some('\0') => offset = self.report_null_characters(offset),
                Some(character) => offset += character.len_utf8(),
            }
        }
    }

    /// Block comments nest (WGSL: Comments).
    #[inline(never)]
    fn skip_block_comment(&mut self, start: usize) -> usize {
        let bytes = self.source.as_bytes();
        let mut offset = start + 2;
        let mut depth = 1;
        while depth > 0 {
            offset = ByteSet([(0, 0), (b'*', b'*'), (b'/', b'/')]).find(bytes, offset);
            (offset, depth) = match bytes[offset..] {
                [] => return self.report_unterminated_comment(start),
                [b'/', b'*', ..] => (offset + 2, depth + 1),
                [b'*', b'/', ..] => (offset + 2, depth - 1),
                [0, ..] => (self.report_null_characters(offset), depth),
                _ => (offset + 1, depth),
            };
        }
        offset
    }
}
