//! Gathers the printer's input from a linked AST.

use std::collections::HashSet;

use wgslc_ir::{Id, Span};

use super::declaration::{Declaration, Edit, NamePriority};
use crate::link::{LinkedModule, Program};
use crate::syntax::{AttributeKind, DeclId, DeclKind, ExprKind, is_line_break};

/// Returns the active directives of the used modules, each once and without its `;`.
pub(super) fn collect_directives(program: &Program) -> Vec<String> {
    let (mut directives, mut keys) = (Vec::new(), HashSet::new());
    for module in program.modules().iter().filter(|module| module.is_used) {
        let (parsed, ast) = (&module.parsed, &module.parsed.ast);
        // A row is the keyword to prepend, the name that identifies the directive, and its text.
        let extensions = [("enable ", &ast.enables), ("requires ", &ast.requires)].into_iter();
        let extensions = extensions.flat_map(|(keyword, names)| {
            names.iter().map(move |name| (keyword, parsed.get_text(name.span), name.span))
        });
        let filters =
            ast.filters.directives.iter().map(|filter| ("", filter.rule.name(), filter.span));
        let unknown_filters = ast.filters.unknown_directives.iter();
        let unknown_filters =
            unknown_filters.map(|&(rule, span)| ("", parsed.get_text(rule), span));
        for (keyword, name, span) in extensions.chain(filters).chain(unknown_filters) {
            if module.inactive.is_active(span) && keys.insert((keyword, name)) {
                directives.push([keyword, parsed.get_text(span)].concat());
            }
        }
    }
    directives
}

/// Keeps the order of the linked AST, so that the output compiles to the same SPIR-V.
pub(super) fn collect_declarations(program: &Program) -> Vec<Declaration<'_>> {
    let edits = collect_edits(program);
    let declarations = program.declarations.iter().map(|(id, linked)| {
        let (decl, module) = (&program.ast[id], &program.modules[linked.origin.module]);
        let start = find_start(module, &edits, decl.span.start);
        let [first, last] = [start, decl.span.end]
            .map(|offset| edits.partition_point(|(span, _)| span.start < offset));
        let get_range = |span: Span| (span.start - start) as usize..(span.end - start) as usize;
        let name = Program::get_name(&program.modules, linked);
        let (name, priority) = match name.rsplit_once("::") {
            Some((_, declared_name)) => (declared_name, NamePriority::Qualified),
            None => (name, get_priority(program, id)),
        };
        Declaration {
            text: get_text(module, Span { start, end: decl.span.end }),
            name,
            name_span: decl.name.span,
            priority,
            edits: edits[first..last].iter().map(|&(span, edit)| (get_range(span), edit)).collect(),
        }
    });
    declarations.collect()
}

fn get_priority(program: &Program, id: DeclId) -> NamePriority {
    let (decl, is_exposed) = (&program.ast[id], program.declarations[id].is_exposed);
    let is_in_pipeline = program.ast[decl.attributes].iter().any(|attribute| {
        attribute.kind.is_stage()
            || is_exposed && matches!(attribute.kind, AttributeKind::Binding(_))
    });
    if is_in_pipeline || matches!(decl.kind, DeclKind::Override { .. }) {
        NamePriority::Pipeline
    } else if is_exposed {
        NamePriority::Root
    } else {
        NamePriority::Imported
    }
}

/// `span` is in the program's offsets.
fn get_text(module: &LinkedModule, span: Span) -> &str {
    let base = module.span.start;
    module.parsed.get_text(Span { start: span.start - base, end: span.end - base })
}

/// Returns the names and the removals of every module, sorted and disjoint.
fn collect_edits(program: &Program) -> Vec<(Span, Edit)> {
    let (ast, mut edits) = (&program.ast, Vec::new());
    for module in program.modules().iter().filter(|module| module.is_used) {
        let spans = module.inactive.spans.iter().chain(&module.parsed.extensions.removed_spans);
        edits.extend(spans.map(|&span| (module.rebase(span), Edit::Remove)));
    }
    for linked in program.declarations.as_slice().iter().filter(|linked| linked.is_hidden_override)
    {
        let module = &program.modules[linked.origin.module];
        let attributes = &module.parsed.ast[module.parsed.ast[linked.origin.decl].attributes];
        let id = attributes.iter().find(|attribute| matches!(attribute.kind, AttributeKind::Id(_)));
        edits.extend(id.map(|attribute| (module.rebase(attribute.span), Edit::Remove)));
    }
    edits.extend(ast.locals.as_slice().iter().map(|local| (local.name.span, Edit::Local)));
    for (index, decl) in ast.decls.as_slice().iter().enumerate() {
        if !matches!(decl.kind, DeclKind::ConstAssert(_)) {
            edits.push((decl.name.span, Edit::Global(index)));
        }
    }
    for expr in ast.exprs.as_slice() {
        if let ExprKind::Name(symbol) = expr.kind {
            let target = ast.find_global(symbol);
            edits
                .push((expr.span, target.map_or(Edit::Predeclared, |id| Edit::Global(id.index()))));
        } else if let ExprKind::Local(_) = expr.kind {
            edits.push((expr.span, Edit::Local));
        }
    }
    // The sort is stable, so an inactive node precedes the edits inside it.
    edits.sort_by_key(|(span, _)| span.start);
    edits.dedup_by(|(span, _), (previous, _)| span.start < previous.end);
    edits
}

/// Extends a declaration that begins at `start` over its condition and the line comments above it.
fn find_start(module: &LinkedModule, edits: &[(Span, Edit)], start: u32) -> u32 {
    let get_prefix = |end| get_text(module, Span { start: module.span.start, end });
    let get_end = |prefix: &str| module.span.start + prefix.len() as u32;
    let mut prefix = get_prefix(start);
    let previous_edits = &edits[..edits.partition_point(|(span, _)| span.start < start)];
    for &(span, edit) in previous_edits.iter().rev() {
        let is_adjacent = span.start >= module.span.start && span.end >= get_end(prefix.trim_end());
        // The comments above an inactive declaration describe that one.
        if edit != Edit::Remove || !is_adjacent || prefix.trim_end().ends_with([';', '{', '}']) {
            break;
        }
        prefix = get_prefix(span.start);
    }
    let mut start = start;
    while let Some(previous_lines) = prefix.trim_end_matches([' ', '\t']).strip_suffix('\n') {
        let previous_lines = previous_lines.strip_suffix('\r').unwrap_or(previous_lines);
        let line = previous_lines.rsplit(is_line_break).next().unwrap_or_default().trim_start();
        // A line with `*/` may end a block comment and then hold code.
        if !line.starts_with("//") || line.contains("*/") {
            break;
        }
        prefix = &previous_lines[..previous_lines.len() - line.len()];
        start = get_end(prefix);
    }
    start
}
