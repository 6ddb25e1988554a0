//! Collects the source's scopes and names. A name is the text at its declaration, because linking
//! renames the declarations of WESL modules.

use super::locate_start;
use crate::diagnostics::LineIndex;
use crate::source::Source;
use std::ops::Range;
use wgslc_backend::{DebugFunction, DebugLocal, DebugName, DebugScope, DebugSymbols, ScopeId};
use wgslc_frontend::syntax::{ScopeBoundary, list_scope_boundaries};
use wgslc_ir::{self as ir, FunctionId, Id, Op, Span, TypeId};

struct SymbolCollector<'a, 'i> {
    source: Source<'a>,
    line_index: &'i LineIndex<'a>,
    /// The innermost scope from each offset on, in ascending order.
    scope_starts: Vec<(u32, Option<ScopeId>)>,
    symbols: DebugSymbols<'a>,
}

#[cold]
pub(super) fn collect_symbols<'a>(
    source: Source<'a>,
    line_index: &LineIndex<'a>,
    [checked, lowered]: [&'a ir::Module; 2],
) -> DebugSymbols<'a> {
    let symbols = DebugSymbols::default();
    let mut collector = SymbolCollector { source, line_index, scope_starts: Vec::new(), symbols };
    for file in 0..source.file_count() {
        collector.collect_scopes(file);
    }
    checked.functions.ids().for_each(|function| collector.collect_function(checked, function));
    collector.collect_module_scope_names(checked, lowered);
    collector.collect_inst_scopes(lowered);
    for function in lowered.functions.as_slice() {
        collector.symbols.function_scopes.push(collector.find_scope(function.span));
    }
    let entry_span =
        lowered.entry_points.first().map(|entry| lowered.functions[entry.function].span);
    let entry_span = entry_span.filter(|&span| span != Span::NONE);
    let root_file = entry_span.map_or(0, |span| source.find_file(span.start).0);
    DebugSymbols { root_file, ..collector.symbols }
}

impl<'a> SymbolCollector<'a, '_> {
    fn collect_scopes(&mut self, file: usize) {
        let file_start = self.source.file_spans.get(file).map_or(0, |span| span.start);
        let (scopes, mut current) = (&mut self.symbols.scopes, None);
        let boundaries = list_scope_boundaries(self.source.get_file(file).text);
        self.scope_starts.reserve(boundaries.len());
        for (offset, boundary) in boundaries {
            let start = file_start + offset;
            current = match boundary {
                ScopeBoundary::Begin => {
                    let function = current.map_or(scopes.next_id(), |id| scopes[id].function);
                    let line = locate_start(self.line_index, Span { start, end: start });
                    Some(scopes.push(DebugScope { parent: current, function, line }))
                }
                ScopeBoundary::End => current.and_then(|id| scopes[id].parent),
            };
            self.scope_starts.push((start, current));
        }
    }

    fn find_scope(&self, span: Span) -> Option<ScopeId> {
        self.find_scope_range(span.start).1.filter(|_| span != Span::NONE)
    }

    /// The offsets around `offset` that have the same innermost scope, and that scope.
    fn find_scope_range(&self, offset: u32) -> (Range<u32>, Option<ScopeId>) {
        let count = self.scope_starts.partition_point(|&(start, _)| start <= offset);
        let (start, scope) = self.scope_starts[..count].last().copied().unwrap_or_default();
        (start..self.scope_starts.get(count).map_or(u32::MAX, |&(end, _)| end), scope)
    }

    /// Consecutive instructions are mostly in the same scope, so few need a search.
    fn collect_inst_scopes(&mut self, lowered: &ir::Module) {
        let (mut offsets, mut scope) = (0..0, None);
        let mut scopes = ir::IndexVec::with_capacity(lowered.code.insts.len());
        for inst in lowered.code.insts.as_slice() {
            if inst.span != Span::NONE && !offsets.contains(&inst.span.start) {
                (offsets, scope) = self.find_scope_range(inst.span.start);
            }
            scopes.push(scope.filter(|_| inst.span != Span::NONE));
        }
        self.symbols.inst_scopes = scopes;
    }

    fn get_name(&self, span: Span) -> DebugName<'a> {
        let (file, start) = self.source.find_file(span.start);
        let range = (span.start - start) as usize..(span.end - start) as usize;
        let text = &self.source.get_file(file).text[range];
        DebugName { text, line: locate_start(self.line_index, span) }
    }

    fn collect_function(&mut self, checked: &ir::Module, id: FunctionId) {
        let (function, code) = (&checked.functions[id], &checked.code);
        let Some(scope) = self.find_scope(function.span) else { return };
        let parameter_types = checked.parameters(id).map(|parameter| code[parameter].ty);
        let signature = [function.return_type].into_iter().chain(parameter_types).collect();
        let name = self.get_name(function.span);
        self.symbols.functions.insert(scope, DebugFunction { name, signature });
        for (inst, number) in function.body.ids().zip(1..) {
            let (op, span) = (code[inst].op, code[inst].span);
            if matches!(op, Op::Param(_) | Op::Let(_) | Op::Var(_))
                && let Some(scope) = self.find_scope(span)
            {
                let argument_number = matches!(op, Op::Param(_)).then_some(number);
                let local = DebugLocal { name: self.get_name(span), scope, argument_number };
                self.symbols.locals.insert(inst, local);
            }
        }
    }

    fn collect_module_scope_names(&mut self, checked: &ir::Module, lowered: &'a ir::Module) {
        for ty in (0..checked.types.type_count()).map(TypeId::from_index) {
            let Some(structure) = checked.types.as_struct(ty) else { continue };
            let member_spans = checked.types.members(ty).iter().map(|member| member.span);
            for span in member_spans.chain([structure.span]).filter(|&span| span != Span::NONE) {
                self.symbols.type_names.insert(span, self.get_name(span));
            }
        }
        let declared: std::collections::BTreeMap<_, _> =
            checked.globals.as_slice().iter().map(|global| (global.span, global.name)).collect();
        for (id, global) in lowered.globals.iter() {
            let Some(&declared_name) = declared.get(&global.span) else { continue };
            let mut name = self.get_name(global.span);
            // One of several variables for a declaration, such as a plane of an external texture.
            if global.name != declared_name {
                name.text = &lowered.names[global.name];
            }
            self.symbols.globals.push((id, name));
        }
    }
}
