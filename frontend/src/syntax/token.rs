//! Token kinds and the packed token representation.

use wgslc_ir::{BinaryOp, Dialect, Id, ScalarValue, Span};

use super::DiagnosticBuffer;
use super::symbol::{Symbol, SymbolTable};

/// A lexed module.
#[derive(Debug)]
pub struct Tokens<'s> {
    pub(super) source: &'s str,
    /// The tokens of the first file, terminated by one [`TokenKind::End`].
    pub(super) tokens: Vec<Token>,
    /// The tokens of each subsequent file, terminated likewise.
    pub(super) remaining_files: Vec<Vec<Token>>,
    pub(super) numbers: Vec<ScalarValue>,
    pub(super) symbols: SymbolTable<'s>,
    pub(super) errors: DiagnosticBuffer,
    pub(super) warnings: DiagnosticBuffer,
    pub(super) dialect: Dialect,
    /// Whether a preprocessor directive was reported and skipped.
    pub(super) has_preprocessor_directive: bool,
}

#[derive(Clone, Copy, Debug)]

pub(super) struct Token {
    pub span: Span,
    pub kind: TokenKind,
    /// The symbol index of an identifier, or the index of a literal in [`Tokens::numbers`].
    payload: u32,
}

// One vector load or store moves a token.
const _: () = assert!(size_of::<Token>() == 16);

impl Token {
    #[inline(always)]
    pub const fn new(kind: TokenKind, span: Span, payload: usize) -> Self {
        Self { kind, span, payload: payload as u32 }
    }

    #[inline(always)]
    pub fn with_span(mut self, span: Span) -> Self {
        self.span = span;
        self
    }

    #[inline(always)]
    pub fn payload(self) -> usize {
        self.payload as usize
    }

    pub fn is_identifier_or_reserved(self) -> bool {
        matches!(self.kind, TokenKind::Identifier | TokenKind::Reserved)
    }

    #[inline]
    pub fn symbol(self) -> Symbol {
        Symbol::from_index(self.payload())
    }
}

macro_rules! define_token_kinds {
    (
        classes { $($(#[$doc:meta])* $class:ident = $description:literal,)* }
        keywords { $($keyword:ident = $word:literal,)* }
        punctuation { $($punctuation:ident = $text:literal,)* }
    ) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(super) enum TokenKind {
            $($(#[$doc])* $class,)*
            $($keyword,)*
            $($punctuation,)*
        }

        impl TokenKind {
            pub const KEYWORDS: &[(&str, TokenKind)] = &[$(($word, Self::$keyword),)*];

            /// The description of this kind in diagnostics.
            pub fn describe(self) -> &'static str {
                match self {
                    $(Self::$class => $description,)*
                    $(Self::$keyword => concat!("`", $word, "`"),)*
                    $(Self::$punctuation => concat!("`", $text, "`"),)*
                }
            }

            pub fn is_keyword(self) -> bool {
                matches!(self, $(Self::$keyword)|*)
            }
        }
    };
}

define_token_kinds! {
    classes {
        Identifier = "a name",
        /// A reserved word, or an identifier that starts with `__`. It has a symbol, for error
        /// recovery.
        Reserved = "a reserved word",
        Number = "a number",
        /// A string, which is valid only as the first argument of `debugPrintf`.
        FormatString = "a string",
        /// A lexical error that is already reported. The parser does not report it again.
        Invalid = "invalid text",
        End = "the end of the file",
    }
    keywords {
        Alias = "alias",
        Break = "break",
        Case = "case",
        Const = "const",
        ConstAssert = "const_assert",
        Continue = "continue",
        Continuing = "continuing",
        Default = "default",
        Diagnostic = "diagnostic",
        Discard = "discard",
        Else = "else",
        Enable = "enable",
        False = "false",
        Fn = "fn",
        For = "for",
        If = "if",
        Let = "let",
        Loop = "loop",
        Override = "override",
        Requires = "requires",
        Return = "return",
        Struct = "struct",
        Switch = "switch",
        True = "true",
        Var = "var",
        While = "while",
    }
    punctuation {
        Underscore = "_",
        OpenParen = "(",
        CloseParen = ")",
        OpenBracket = "[",
        CloseBracket = "]",
        OpenBrace = "{",
        CloseBrace = "}",
        OpenTemplate = "<",
        CloseTemplate = ">",
        Arrow = "->",
        At = "@",
        Colon = ":",
        Comma = ",",
        Dot = ".",
        Semicolon = ";",
        Bang = "!",
        Tilde = "~",
        PlusPlus = "++",
        Star = "*",
        Slash = "/",
        Percent = "%",
        Plus = "+",
        Minus = "-",
        MinusMinus = "--",
        ShiftLeft = "<<",
        ShiftRight = ">>",
        Less = "<",
        LessEqual = "<=",
        Greater = ">",
        GreaterEqual = ">=",
        EqualEqual = "==",
        BangEqual = "!=",
        And = "&",
        Or = "|",
        Caret = "^",
        AndAnd = "&&",
        OrOr = "||",
        Equal = "=",
        PlusEqual = "+=",
        MinusEqual = "-=",
        StarEqual = "*=",
        SlashEqual = "/=",
        PercentEqual = "%=",
        AndEqual = "&=",
        OrEqual = "|=",
        CaretEqual = "^=",
        ShiftLeftEqual = "<<=",
        ShiftRightEqual = ">>=",
    }
}

impl TokenKind {
    /// The operator of a compound assignment.
    #[inline]
    pub fn as_compound_operator(self) -> Option<BinaryOp> {
        Some(match self {
            Self::PlusEqual => BinaryOp::Add,
            Self::MinusEqual => BinaryOp::Subtract,
            Self::StarEqual => BinaryOp::Multiply,
            Self::SlashEqual => BinaryOp::Divide,
            Self::PercentEqual => BinaryOp::Remainder,
            Self::AndEqual => BinaryOp::And,
            Self::OrEqual => BinaryOp::Or,
            Self::CaretEqual => BinaryOp::Xor,
            Self::ShiftLeftEqual => BinaryOp::ShiftLeft,
            Self::ShiftRightEqual => BinaryOp::ShiftRight,
            _ => return None,
        })
    }
}
