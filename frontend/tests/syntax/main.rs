//! Tests of the lexer and parser, through the AST and the diagnostics.

mod expressions;
mod limits;
mod literals;
mod recovery;
mod scopes;
mod text;

use wgslc_frontend::syntax::{Ast, DeclKind, ExprId, ExprKind, lex, parse};
use wgslc_ir::{Diagnostic, List};

fn parse_source(source: &str) -> (Ast<'_>, Vec<Diagnostic>) {
    let mut diagnostics = Vec::new();
    let ast = parse(lex(source), &mut diagnostics);
    (ast, diagnostics)
}

#[track_caller]
fn parse_valid(source: &str) -> Ast<'_> {
    let (ast, diagnostics) = parse_source(source);
    assert_eq!(diagnostics, [], "in `{source}`");
    ast
}

fn collect_messages(source: &str) -> Vec<String> {
    parse_source(source).1.into_iter().map(|diagnostic| diagnostic.message).collect()
}

/// Asserts that `source` has exactly one error, whose message contains `expected_message`.
#[track_caller]
fn assert_rejected(source: &str, expected_message: &str) {
    let messages = collect_messages(source);
    assert!(
        matches!(&messages[..], [message] if message.contains(expected_message)),
        "{messages:?} in `{source}`"
    );
}

/// The initializer of the first declaration, which is a `const`.
fn get_initializer(ast: &Ast) -> ExprId {
    match ast.decls.as_slice()[0].kind {
        DeclKind::Const(value) => value.initializer,
        other => panic!("{other:?} is not a `const`"),
    }
}

/// Formats `expr` with every operation in parentheses, template lists in braces, and `$` before
/// locals.
fn format_expr(ast: &Ast, expr: ExprId) -> String {
    let format = |expr| format_expr(ast, expr);
    let format_list = |list: List<ExprId>| {
        ast[list].iter().map(|&item| format(item)).collect::<Vec<_>>().join(", ")
    };
    match ast[expr].kind {
        ExprKind::Literal(..) => ast.source.get_text(ast[expr].span).to_owned(),
        ExprKind::Local(local) => format!("${}", ast.get_text(ast[local].name.symbol)),
        ExprKind::Name(symbol) => ast.get_text(symbol).to_owned(),
        ExprKind::Templated { name, arguments } => {
            format!("{}{{{}}}", format(name), format_list(arguments))
        }
        ExprKind::Call { callee, arguments } => {
            format!("{}({})", format(callee), format_list(arguments))
        }
        ExprKind::Unary { op, operand } => format!("({op}{})", format(operand)),
        ExprKind::AddressOf(operand) => format!("(&{})", format(operand)),
        ExprKind::Deref(operand) => format!("(*{})", format(operand)),
        ExprKind::Binary { op, left, right } => {
            format!("({} {op} {})", format(left), format(right))
        }
        ExprKind::Index { base, index } => format!("{}[{}]", format(base), format(index)),
        ExprKind::FormatString => ast.source.get_text(ast[expr].span).to_owned(),
        ExprKind::Member { base, member } => format!("{}.{}", format(base), ast.get_text(member)),
    }
}

#[track_caller]
fn assert_parses_as(expression: &str, expected: &str) {
    let source = format!("const x = {expression};");
    let ast = parse_valid(&source);
    assert_eq!(format_expr(&ast, get_initializer(&ast)), expected, "from `{expression}`");
}
