//! A heuristic WGSL parser that finds tokens, statements and expressions. It accepts any text and
//! may be inexact, since the compiler validates each mutation.

use std::ops::Range;

/// A range of token indices.
pub(super) type TokenRange = Range<usize>;

pub(super) struct Tokens<'a> {
    pub text: &'a str,
    spans: Vec<Range<usize>>,
    /// For each opening bracket, the index of the matching closing bracket.
    closing_brackets: Vec<Option<usize>>,
    /// Module-scope declarations.
    pub declarations: Vec<TokenRange>,
    pub statements: Vec<TokenRange>,
    /// Each operand with each prefix of its postfix accessors, and whole initializers and
    /// conditions.
    pub expressions: Vec<TokenRange>,
}

const TEMPLATE_PREFIXES: &[&str] =
    &["array", "atomic", "bitcast", "buffer", "mat", "ptr", "texture_", "var", "vec"];

fn is_declaration_keyword(token: &str) -> bool {
    matches!(token, "alias" | "const" | "fn" | "let" | "override" | "struct" | "var")
}

fn is_keyword(token: &str) -> bool {
    is_declaration_keyword(token)
        || matches!(token, "if" | "else" | "switch" | "case" | "default" | "loop" | "for" | "while")
        || matches!(token, "break" | "continue" | "continuing" | "discard" | "return")
        || matches!(token, "_" | "const_assert" | "diagnostic" | "enable" | "requires")
}

fn is_identifier_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

fn get_token_length(rest: &str) -> usize {
    let first = rest.chars().next().expect("`rest` is not empty");
    if is_identifier_character(first) {
        let is_in_token = |character| {
            is_identifier_character(character) || character == '.' && first.is_ascii_digit()
        };
        return rest.find(|character| !is_in_token(character)).unwrap_or(rest.len());
    }
    // A `>` is far likelier to close a template list than to start `>>`.
    match rest.as_bytes() {
        [b'<', b'<', b'=', ..] => 3,
        [b'-', b'>', ..] => 2,
        [a @ (b'+' | b'-' | b'<' | b'&' | b'|'), b, ..] if a == b => 2,
        [a, b'=', ..] if b"<>=!+-*/%&|^".contains(a) => 2,
        _ => first.len_utf8(),
    }
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Self {
        let (mut spans, mut rest) = (Vec::new(), text.trim_start());
        while !rest.is_empty() {
            let start = text.len() - rest.len();
            let length = match rest.starts_with("//") {
                true => rest.find('\n').unwrap_or(rest.len()),
                false => get_token_length(rest),
            };
            spans.extend((!rest.starts_with("//")).then_some(start..start + length));
            rest = rest[length..].trim_start();
        }
        let closing_brackets = vec![None; spans.len()];
        let [declarations, statements, expressions] = Default::default();
        let mut tokens =
            Self { text, spans, closing_brackets, declarations, statements, expressions };
        tokens.match_brackets();
        tokens.find_statements();
        tokens.find_expressions();
        tokens
    }

    pub fn len(&self) -> usize {
        self.spans.len()
    }

    /// Returns an empty string if `index` is out of bounds.
    pub fn get_token(&self, index: usize) -> &'a str {
        self.spans.get(index).map_or("", |span| &self.text[span.clone()])
    }

    pub fn get_byte_range(&self, range: &TokenRange) -> Range<usize> {
        let start = self.spans.get(range.start).map_or(self.text.len(), |span| span.start);
        start..if range.is_empty() { start } else { self.spans[range.end - 1].end }
    }

    pub fn slice(&self, range: &TokenRange) -> &'a str {
        &self.text[self.get_byte_range(range)]
    }

    pub fn is_identifier(&self, index: usize) -> bool {
        let token = self.get_token(index);
        token.starts_with(|character: char| {
            is_identifier_character(character) && !character.is_ascii_digit()
        }) && !is_keyword(token)
    }

    pub fn is_number(&self, index: usize) -> bool {
        self.get_token(index).starts_with(|character: char| character.is_ascii_digit())
    }

    /// Whether the token is the name in a declaration, a parameter or a member.
    pub fn is_declared(&self, index: usize) -> bool {
        let previous = self.get_token(index.wrapping_sub(1));
        self.is_identifier(index)
            && (is_declaration_keyword(previous) || self.get_token(index + 1) == ":")
    }

    /// Iterates over the names of the module-scope declarations.
    pub fn iter_global_names(&self) -> impl Iterator<Item = &'a str> {
        let get_name = |range: &TokenRange| {
            let keyword =
                range.clone().find(|&index| is_declaration_keyword(self.get_token(index)))?;
            let has_template = self.get_token(keyword + 1) == "<";
            Some(self.get_token(if has_template {
                self.skip_balanced(keyword + 1)
            } else {
                keyword + 1
            }))
        };
        self.declarations.iter().filter_map(get_name)
    }

    fn match_brackets(&mut self) {
        let mut open_brackets: Vec<usize> = Vec::new();
        for index in 0..self.len() {
            let previous = self.get_token(index.wrapping_sub(1));
            match self.get_token(index) {
                "(" | "[" | "{" => open_brackets.push(index),
                "<" if TEMPLATE_PREFIXES.iter().any(|prefix| previous.starts_with(prefix)) => {
                    open_brackets.push(index)
                }
                ">" if open_brackets.last().is_none_or(|&opener| self.get_token(opener) != "<") => {
                }
                ")" | "]" | "}" | ">" => {
                    if let Some(opener) = open_brackets.pop() {
                        self.closing_brackets[opener] = Some(index);
                    }
                }
                _ => {}
            }
        }
    }

    /// Returns the index after token `index`, or after its matching bracket if it has one.
    fn skip_balanced(&self, index: usize) -> usize {
        self.closing_brackets.get(index).copied().flatten().unwrap_or(index) + 1
    }

    /// Returns the first index from `index` on, outside any brackets, of one of `delimiters`.
    fn find_delimiter(&self, mut index: usize, delimiters: &[&str]) -> usize {
        while index < self.len() && !delimiters.contains(&self.get_token(index)) {
            index = self.skip_balanced(index);
        }
        index
    }

    fn find_statements(&mut self) {
        let mut blocks = vec![TokenRange { start: 0, end: self.len() }];
        while let Some(block) = blocks.pop() {
            let (mut start, mut index) = (block.start, block.start);
            while index < block.end {
                let last = self.find_delimiter(index, &[";", "{"]);
                index = self.skip_balanced(last);
                if index > block.end {
                    break;
                } else if self.get_token(last) == "{" && self.get_token(start) != "struct" {
                    blocks.push(last + 1..index - 1);
                }
                if self.get_token(index) != "else" {
                    let is_global = block.start == 0;
                    let list =
                        if is_global { &mut self.declarations } else { &mut self.statements };
                    list.push(start..index);
                    start = index;
                }
            }
        }
        self.statements.sort_by_key(|range| range.start);
    }

    fn find_expressions(&mut self) {
        for start in 1..self.len() {
            let previous = self.get_token(start - 1);
            if matches!(previous, "=" | "+=" | "-=" | "*=" | "return" | "if" | "while" | "switch") {
                self.expressions.push(start..self.find_delimiter(start, &[";", "{", ")", "}"]));
            }
            let is_operand = self.is_identifier(start) && !self.is_declared(start)
                || self.is_number(start)
                || self.get_token(start) == "("
                    && !self.is_identifier(start - 1)
                    && previous != ">";
            if !is_operand || matches!(previous, "." | "@" | ":" | "->") {
                continue;
            }
            let mut end = self.skip_balanced(start);
            for opener in ["<", "("] {
                if self.get_token(end) == opener && self.closing_brackets[end].is_some() {
                    end = self.skip_balanced(end);
                }
            }
            while end <= self.len() {
                self.expressions.push(start..end);
                end = match self.get_token(end) {
                    "." => end + 2,
                    "[" => self.skip_balanced(end),
                    _ => break,
                };
            }
        }
    }
}
