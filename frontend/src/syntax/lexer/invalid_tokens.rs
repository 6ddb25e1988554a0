//! The lexer's cold paths: non-ASCII characters, strings and invalid tokens.

use wgslc_ir::{Builtin, Diagnostic};

use super::scan::{IDENTIFIER_BYTES, is_blankspace, is_line_break};
use super::{Lexer, make_span};
use crate::message_format::truncate_text;
use crate::syntax::token::TokenKind;

const BYTE_ORDER_MARK: char = '\u{FEFF}';

impl Lexer<'_> {
    /// Lexes a character that starts no ASCII token and is not ASCII blankspace.
    #[cold]
    pub(super) fn lex_other(&mut self, start: usize) -> usize {
        let Some(character) = self.source[start..].chars().next() else { return start };
        let end = start + character.len_utf8();
        match character {
            _ if is_blankspace(character) => end,
            _ if unicode_ident::is_xid_start(character) => self.lex_identifier_slow(start, end),
            '\0' => self.report_null_characters(start),
            '#' if self.is_at_line_start(start) => self.skip_preprocessor_directive(start),
            BYTE_ORDER_MARK => {
                self.errors.report(|| {
                    Diagnostic::error(
                        make_span(start, end),
                        "WGSL text cannot have a byte order mark",
                    )
                    .with_help("save the file as UTF-8 without a byte order mark")
                });
                end
            }
            '"' if self.is_at_format_string() => self.lex_format_string(start),
            '"' | '\'' => self.report_string_literal(start, character),
            _ => self.report_unexpected_character(start, character),
        }
    }

    fn is_at_line_start(&self, offset: usize) -> bool {
        let before = self.source[..offset].trim_end_matches([' ', '\t', BYTE_ORDER_MARK]);
        before.chars().next_back().is_none_or(is_line_break)
    }

    /// Reports a run of null characters, which are invalid even in comments (WGSL: Textual
    /// Structure).
    #[cold]
    pub(super) fn report_null_characters(&mut self, start: usize) -> usize {
        self.errors.report(|| {
            Diagnostic::error(make_span(start, start + 1), "WGSL text cannot have a null character")
                .with_help("if the file is UTF-16 with no byte order mark, save it as UTF-8")
        });
        self.source.len() - self.source[start..].trim_start_matches('\0').len()
    }

    #[cold]
    pub(super) fn report_unterminated_comment(&mut self, start: usize) -> usize {
        self.errors.report(|| {
            Diagnostic::error(make_span(start, start + 2), "this comment is never closed")
                .with_note("block comments nest, so every `/*` needs its own `*/`")
        });
        self.push_token(TokenKind::Invalid, make_span(start, self.source.len()), 0)
    }

    fn skip_preprocessor_directive(&mut self, start: usize) -> usize {
        let end = IDENTIFIER_BYTES.skip(self.source.as_bytes(), start + 1);
        let directive = &self.source[start..end];
        self.errors.report(|| {
            let help = match directive {
                "#import" | "#define_import_path" => {
                    "this is naga_oil's syntax, as in Bevy; compile the text that it composes"
                }
                "#include" => "join the files first, and compile the result",
                "#define" => "declare a `const`, an `override` or an `alias` instead",
                "#version" | "#extension" => "this looks like GLSL, which is another language",
                _ => "run the preprocessor first, and compile its output",
            };
            let name = truncate_text(directive);
            let message = format!("`{name}` is a preprocessor directive, and WGSL has none");
            Diagnostic::error(make_span(start, end), message).with_help(help)
        });
        self.has_preprocessor_directive = true;
        let mut end = self.skip_line(end);
        let line = self.source[start..end].trim_end();
        if directive == "#import" && line.contains('{') && !line.contains('}') {
            // An import list can span several lines, and contains no `;` or `(`.
            let rest = &self.source[end..];
            let list = &rest[..rest.find([';', '(', '#']).unwrap_or(rest.len())];
            end += list.rfind('}').map_or(0, |close| close + 1);
        }
        end
    }

    /// Whether the next token is the first argument of `debugPrintf`.
    fn is_at_format_string(&self) -> bool {
        matches!(self.tokens[..], [.., callee, open] if open.kind == TokenKind::OpenParen
            && self.source[callee.span.range()] == *Builtin::DebugPrintf.name())
    }

    /// A backslash keeps the next character from ending the string, and stays in its text.
    fn lex_format_string(&mut self, start: usize) -> usize {
        let mut is_escaped = false;
        let len = self.source.as_bytes()[start + 1..].iter().position(|&byte| {
            let is_end = byte == b'"' && !is_escaped;
            is_escaped = byte == b'\\' && !is_escaped;
            is_end
        });
        let Some(len) = len else {
            self.errors.report(|| {
                Diagnostic::error(make_span(start, start + 1), "this string is never closed")
            });
            return self.push_token(TokenKind::Invalid, make_span(start, self.source.len()), 0);
        };
        let span = make_span(start, start + len + 2);
        if let Some(offset) = self.source[span.range()].find('\0') {
            self.report_null_characters(start + offset);
        }
        self.push_token(TokenKind::FormatString, span, 0)
    }

    fn report_string_literal(&mut self, start: usize, quote: char) -> usize {
        let rest = &self.source[start + 1..];
        let len = rest
            .find(|character| character == quote || is_line_break(character))
            .unwrap_or(rest.len());
        let end = start + 1 + if rest[len..].starts_with(quote) { len + 1 } else { 0 };
        self.errors.report(|| {
            Diagnostic::error(make_span(start, end), "WGSL has no strings or characters")
        });
        self.push_token(TokenKind::Invalid, make_span(start, end), 0)
    }

    fn report_unexpected_character(&mut self, start: usize, character: char) -> usize {
        // Report a placeholder such as `#{GROUP}` as one token, so that its braces open no block.
        let bytes = self.source.as_bytes();
        let name_end = matches!(bytes[start..], [b'#' | b'$', b'{', ..])
            .then(|| IDENTIFIER_BYTES.skip(bytes, start + 2));
        let close_brace = name_end.filter(|&end| bytes.get(end) == Some(&b'}'));
        let span =
            make_span(start, close_brace.map_or(start + character.len_utf8(), |brace| brace + 1));
        // Merge adjacent invalid characters into one token and one diagnostic.
        let last = self.tokens.last_mut();
        if let Some(run) =
            last.filter(|token| token.kind == TokenKind::Invalid && token.span.end == span.start)
        {
            run.span.end = span.end;
            return span.end as usize;
        }
        self.errors.report(|| {
            let error = |message: String| Diagnostic::error(span, message);
            match character {
                '?' => error("WGSL has no `?:` operator".into())
                    .with_help("write `select(if_false, if_true, condition)`"),
                '#' | '$' => error(format!("unexpected character `{character}`"))
                    .with_help("if this is a template's placeholder, fill it in before compiling"),
                _ if character.is_ascii_graphic() => {
                    error(format!("unexpected character `{character}`"))
                }
                _ if character.is_whitespace() => {
                    error(format!("U+{:04X} is not blankspace in WGSL", u32::from(character)))
                        .with_help("replace it with a plain space")
                }
                _ => error(format!("unexpected character U+{:04X}", u32::from(character))),
            }
        });
        self.push_token(TokenKind::Invalid, span, 0)
    }
}
