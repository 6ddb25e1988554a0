//! Finds the few tokens that delimit scopes, at a fifth of the cost of lexing all.

use wgslc_ir::Span;

use super::scan::{
    ByteSet, IDENTIFIER_BYTES, find_line_break_or_non_ascii, is_blankspace, is_line_break,
};
use crate::syntax::token::TokenKind;

/// Yields each `fn`, `for`, `{` and `}` of `text`, which has no lexical error.
pub(in crate::syntax) fn iter_outline_tokens(
    text: &str,
) -> impl Iterator<Item = (TokenKind, Span)> {
    const FIRST_BYTES: ByteSet<5> =
        ByteSet([(b'f', b'f'), (b'{', b'{'), (b'}', b'}'), (b'/', b'/'), (b'"', b'"')]);
    let (bytes, mut offset) = (text.as_bytes(), 0);
    std::iter::from_fn(move || {
        loop {
            let start = FIRST_BYTES.find(bytes, offset);
            let kind;
            (kind, offset) = match bytes[start..] {
                [] => return None,
                [b'{', ..] => (Some(TokenKind::OpenBrace), start + 1),
                [b'}', ..] => (Some(TokenKind::CloseBrace), start + 1),
                [b'f', b'n', ..] if is_word(text, start, start + 2) => {
                    (Some(TokenKind::Fn), start + 2)
                }
                [b'f', b'o', b'r', ..] if is_word(text, start, start + 3) => {
                    (Some(TokenKind::For), start + 3)
                }
                [b'/', b'/', ..] => (None, find_line_end(text, start)),
                [b'/', b'*', ..] => (None, find_block_comment_end(bytes, start)),
                [b'"', ..] => (None, find_string_end(bytes, start)),
                _ => (None, start + 1),
            };
            if let Some(kind) = kind {
                return Some((kind, Span { start: start as u32, end: offset as u32 }));
            }
        }
    })
}

/// Whether `start..end` is not part of a longer identifier.
fn is_word(text: &str, start: usize, end: usize) -> bool {
    let is_delimiter = |character: char| match character.is_ascii() {
        true => !IDENTIFIER_BYTES.contains(character as u8),
        false => is_blankspace(character),
    };
    text[..start].chars().next_back().is_none_or(is_delimiter)
        && text[end..].chars().next().is_none_or(is_delimiter)
}

fn find_line_end(text: &str, mut offset: usize) -> usize {
    while let Some(found) = find_line_break_or_non_ascii(text.as_bytes(), offset) {
        match text[found..].chars().next() {
            Some(character) if !is_line_break(character) => offset = found + character.len_utf8(),
            _ => return found,
        }
    }
    text.len()
}

fn find_block_comment_end(bytes: &[u8], start: usize) -> usize {
    let (mut offset, mut depth) = (start + 2, 1);
    while depth > 0 && offset < bytes.len() {
        (offset, depth) = match bytes[offset..] {
            [b'/', b'*', ..] => (offset + 2, depth + 1),
            [b'*', b'/', ..] => (offset + 2, depth - 1),
            _ => (ByteSet([(b'*', b'*'), (b'/', b'/')]).find(bytes, offset + 1), depth),
        };
    }
    offset
}

fn find_string_end(bytes: &[u8], start: usize) -> usize {
    let mut offset = start + 1;
    while let Some(&byte) = bytes.get(offset).filter(|&&byte| byte != b'"') {
        offset += 1 + usize::from(byte == b'\\');
    }
    bytes.len().min(offset + 1)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::lex;

    #[test]
    fn tokens_are_those_of_the_lexer() {
        use TokenKind::{CloseBrace, Fn, For, OpenBrace};
        let pieces = [
            "fn",
            "for",
            "{",
            "}",
            " ",
            "\u{200e}",
            "é",
            "x_",
            "/ ",
            "// { é fn\u{2028}",
            "//}\r",
            "/*/ } /* { */ for **/",
            r#" debugPrintf("\" } // \\")"#,
        ];
        for index in 0..pieces.len().pow(4) {
            let text = [0, 1, 2, 3]
                .map(|digit| pieces[index / pieces.len().pow(digit) % pieces.len()])
                .concat();
            let tokens = lex(&text).tokens;
            let expected = tokens.iter().map(|token| (token.kind, token.span));
            let expected =
                expected.filter(|(kind, _)| matches!(kind, Fn | For | OpenBrace | CloseBrace));
            assert!(iter_outline_tokens(&text).eq(expected), "{text:?}");
        }
    }
}
