//! Lexical and syntactic analysis: [`lex`] produces tokens, and [`parse`] builds the AST.

mod ast;
mod lexer;
mod outline;
mod parser;
mod predeclared;
mod source_text;
mod symbol;
mod token;
pub mod wesl;

use wgslc_ir::{Diagnostic, limits};

pub use ast::*;
pub use lexer::{find_line_break_or_non_ascii, is_line_break, lex, lex_files};
pub use outline::{ScopeBoundary, list_scope_boundaries};
pub use parser::parse;
pub(crate) use parser::{MISPLACED_BREAK_IF, describe_redeclaration};
pub use predeclared::{MatrixFunction, PREDECLARED, Predeclared, TypeGenerator};
pub use source_text::SourceText;
pub use symbol::{Symbol, SymbolTable};
pub use token::Tokens;

/// The diagnostics of one phase. Once it exceeds [`limits::MAX_ERRORS`], no more are constructed.
#[derive(Debug, Default)]
pub(crate) struct DiagnosticBuffer(pub Vec<Diagnostic>);

impl DiagnosticBuffer {
    #[cold]
    #[inline(never)]
    pub fn report(&mut self, build: impl FnOnce() -> Diagnostic) {
        // One extra entry tells the caller that the list is truncated.
        if self.0.len() <= limits::MAX_ERRORS {
            self.0.push(build());
        }
    }
}
