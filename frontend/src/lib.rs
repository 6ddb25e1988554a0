//! The front end: WGSL source to checked IR. [`parse_and_check`] runs the phases [`lex`],
//! [`parse`], [`check()`] and [`uniformity::check`] in order.

#![forbid(unsafe_code)]

mod behavior;
mod capabilities;
mod check;
mod departures;
pub mod filters;
mod float_limit;
pub mod link;
mod message_format;
pub mod print;
mod reflection_limits;
mod suggestions;
pub mod syntax;
pub mod uniformity;

use std::sync::Arc;

use wgslc_ir::{Diagnostic, Features, Module, Severity, Span, limits};

pub use check::check;
pub use departures::Departure;
pub use syntax::{lex, parse};

/// A valid module.
#[derive(Clone, Debug)]
pub struct CheckedModule {
    /// Has no other owner.
    pub module: Arc<Module>,
    /// In source order.
    pub warnings: Vec<Diagnostic>,
}

/// Validates `source` as `createShaderModule` does on a device that supports `features`.
///
/// On failure, the errors and warnings are in source order, and at most [`limits::MAX_ERRORS`].
pub fn parse_and_check(source: &str, features: Features) -> Result<CheckedModule, Vec<Diagnostic>> {
    parse_and_check_files(source, &[], features)
}

/// Like [`parse_and_check`], for a `source` that concatenates `files`; see [`syntax::lex_files`].
/// Each file may start with directives, which apply to the whole module.
pub fn parse_and_check_files(
    source: &str,
    files: &[Span],
    features: Features,
) -> Result<CheckedModule, Vec<Diagnostic>> {
    let mut diagnostics = Vec::new();
    let ast = parse(syntax::lex_files(source, files, features.dialect), &mut diagnostics);
    check_ast(&ast, features, diagnostics)
}

/// Runs the phases after parsing, which has given `diagnostics`.
fn check_ast(
    ast: &syntax::Ast,
    features: Features,
    mut diagnostics: Vec<Diagnostic>,
) -> Result<CheckedModule, Vec<Diagnostic>> {
    // A module is large, so it moves to the heap once and not through each caller.
    let mut shared = Arc::new(check(ast, features, &mut diagnostics));
    let module = Arc::get_mut(&mut shared).expect("the module is not shared yet");
    if !diagnostics.iter().any(is_error) {
        let earlier_count = diagnostics.len();
        uniformity::check(module, &ast.filters, &features, &mut diagnostics);
        module.has_non_uniform_calls = diagnostics.len() > earlier_count;
        diagnostics.extend(reflection_limits::check_limits(module).err());
        if !module.non_uniform_accesses.is_empty() {
            uniformity::remove_uniform_accesses(module);
        }
        capabilities::check_capabilities(module, &mut diagnostics);
    }
    if diagnostics.len() > 1 {
        sort_and_truncate(&mut diagnostics);
    }
    if diagnostics.iter().any(is_error) {
        return Err(diagnostics);
    }
    Ok(CheckedModule { module: shared, warnings: diagnostics })
}

fn is_error(diagnostic: &Diagnostic) -> bool {
    diagnostic.severity == Severity::Error
}

/// Sorts `diagnostics` by span and truncates them to [`limits::MAX_ERRORS`], dropping warnings first.
fn sort_and_truncate(diagnostics: &mut Vec<Diagnostic>) {
    if diagnostics.len() > limits::MAX_ERRORS {
        diagnostics.sort_by_key(|diagnostic| (!is_error(diagnostic), diagnostic.span));
        diagnostics.truncate(limits::MAX_ERRORS);
        let note = format!("only {} diagnostics are shown, and there are more", limits::MAX_ERRORS);
        if let Some(last) = diagnostics.iter_mut().max_by_key(|diagnostic| diagnostic.span) {
            last.notes.push(note);
        }
    }
    diagnostics.sort_by_key(|diagnostic| diagnostic.span);
}
