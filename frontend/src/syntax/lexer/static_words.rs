//! A hash table of the predeclared identifiers, keywords and reserved words, built at compile time.

use wgslc_ir::Span;

use super::prefix::Prefix;
use crate::syntax::predeclared::{PREDECLARED, PREDECLARED_COUNT};
use crate::syntax::symbol::Symbol;
use crate::syntax::token::{Token, TokenKind};

/// WGSL: Reserved Words
#[rustfmt::skip]
const RESERVED_WORDS: &[&str] = &[
    "NULL", "Self", "abstract", "active", "alignas", "alignof", "as", "asm", "asm_fragment",
    "async", "attribute", "auto", "await", "become", "cast", "catch", "class", "co_await",
    "co_return", "co_yield", "coherent", "column_major", "common", "compile", "compile_fragment",
    "concept", "const_cast", "consteval", "constexpr", "constinit", "crate", "debugger", "decltype",
    "delete", "demote", "demote_to_helper", "do", "dynamic_cast", "enum", "explicit", "export",
    "extends", "extern", "external", "fallthrough", "filter", "final", "finally", "friend", "from",
    "fxgroup", "get", "goto", "groupshared", "highp", "impl", "implements", "import", "inline",
    "instanceof", "interface", "layout", "lowp", "macro", "macro_rules", "match", "mediump", "meta",
    "mod", "module", "move", "mut", "mutable", "namespace", "new", "nil", "noexcept", "noinline",
    "nointerpolation", "non_coherent", "noncoherent", "noperspective", "null", "nullptr", "of",
    "operator", "package", "packoffset", "partition", "pass", "patch", "pixelfragment", "precise",
    "precision", "premerge", "priv", "protected", "pub", "public", "readonly", "ref", "regardless",
    "register", "reinterpret_cast", "require", "resource", "restrict", "self", "set", "shared",
    "sizeof", "smooth", "snorm", "static", "static_assert", "static_cast", "std", "subroutine",
    "super", "target", "template", "this", "thread_local", "throw", "trait", "try", "type",
    "typedef", "typeid", "typename", "typeof", "union", "unless", "unorm", "unsafe", "unsized",
    "use", "using", "varying", "virtual", "volatile", "wgsl", "where", "with", "writeonly", "yield",
];

/// The first index of each group in [`WORDS`], after the predeclared identifiers.
const FIRST_KEYWORD: usize = PREDECLARED_COUNT;
const UNDERSCORE: usize = FIRST_KEYWORD + TokenKind::KEYWORDS.len();
const FIRST_RESERVED: usize = UNDERSCORE + 1;
const WORD_COUNT: usize = FIRST_RESERVED + RESERVED_WORDS.len();

/// The text and token kind of the word at `index`.
const fn get_word(index: usize) -> (&'static str, TokenKind) {
    match index {
        ..FIRST_KEYWORD => (PREDECLARED[index].0, TokenKind::Identifier),
        FIRST_KEYWORD..UNDERSCORE => TokenKind::KEYWORDS[index - FIRST_KEYWORD],
        UNDERSCORE => ("_", TokenKind::Underscore),
        _ => (RESERVED_WORDS[index - FIRST_RESERVED], TokenKind::Reserved),
    }
}

/// The prefix and token of each word. Only a predeclared identifier has a symbol.
static WORDS: [(Prefix, Token); WORD_COUNT] = {
    let mut words = [(Prefix::new(b""), Token::new(TokenKind::End, Span::NONE, 0)); WORD_COUNT];
    let mut index = 0;
    while index < WORD_COUNT {
        let (text, kind) = get_word(index);
        let symbol = if index < FIRST_KEYWORD { Symbol::FIRST_PREDECLARED + index } else { 0 };
        words[index] = (Prefix::new(text.as_bytes()), Token::new(kind, Span::NONE, symbol));
        index += 1;
    }
    words
};

const SLOT_BITS: u32 = 12;
const SLOT_COUNT: usize = 1 << SLOT_BITS;
const EMPTY_SLOT: u16 = u16::MAX;

/// Indices into [`WORDS`], with linear probing.
static SLOTS: [u16; SLOT_COUNT] = {
    let mut slots = [EMPTY_SLOT; SLOT_COUNT];
    let mut index = 0;
    while index < WORD_COUNT {
        let mut slot = get_initial_slot(WORDS[index].0);
        while slots[slot] != EMPTY_SLOT {
            slot = (slot + 1) % SLOT_COUNT;
        }
        slots[slot] = index as u16;
        index += 1;
    }
    slots
};

const fn get_initial_slot(Prefix([low, high]): Prefix) -> usize {
    ((low ^ high).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (u64::BITS - SLOT_BITS)) as usize
}

/// The token of the word with `prefix`. `long_text` is the word if `prefix` does not identify it.
#[inline(always)]
pub(super) fn find_token(prefix: Prefix, long_text: Option<&str>) -> Option<&'static Token> {
    let mut slot = get_initial_slot(prefix);
    loop {
        let index = usize::from(SLOTS[slot]);
        let (slot_prefix, token) = WORDS.get(index)?;
        if *slot_prefix == prefix && long_text.is_none_or(|text| text == get_word(index).0) {
            return Some(token);
        }
        slot = (slot + 1) % SLOT_COUNT;
    }
}
