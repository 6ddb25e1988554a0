//! Lexical scoping with a shadowing stack. Resolves locals, and collects the module-scope
//! references of each declaration.
//!
//! WGSL: Declaration and Scope

use std::num::NonZeroU32;

use wgslc_ir::{Diagnostic, Id, IndexVec, List, Span};

use super::{Language, Parser};
use crate::message_format::truncate_text;
use crate::syntax::Symbol;
use crate::syntax::ast::{
    Decl, DeclId, DeclKind, ExprId, ExprKind, GlobalReference, Ident, Local, LocalId, LocalKind,
};

/// The current binding of a symbol, packed into 4 bytes to keep the table small.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Binding(u32);

impl Binding {
    const UNUSED: Self = Self(0);

    fn from_local(local: LocalId) -> Self {
        Self(local.index() as u32 * 2 + 1)
    }

    /// The symbol is not a local, and is already among the references of `decl`.
    fn from_referencing_decl(decl: DeclId) -> Self {
        Self(decl.index() as u32 * 2 + 2)
    }

    fn as_local(self) -> Option<LocalId> {
        (self.0 % 2 == 1).then(|| LocalId::from_index(self.0 as usize / 2))
    }
}

pub(super) struct Scopes {
    bindings: IndexVec<Symbol, Binding>,
    /// The locals in scope, each with the binding that it shadows.
    shadowed: Vec<(LocalId, Binding)>,
    /// An in-scope local with this id or a higher one belongs to the innermost scope.
    first_innermost_local: LocalId,
}

impl Scopes {
    pub fn new(symbol_count: usize) -> Self {
        Self {
            bindings: IndexVec::from_elem(symbol_count, Binding::UNUSED),
            shadowed: Vec::with_capacity(32),
            first_innermost_local: LocalId::from_index(0),
        }
    }
}

impl Parser<'_> {
    /// Runs `parse` in a new scope.
    #[inline(always)]
    pub(super) fn with_scope<T>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> T {
        let outer =
            std::mem::replace(&mut self.scopes.first_innermost_local, self.ast.locals.next_id());
        let result = parse(self);
        self.exit_scope(outer);
        result
    }

    fn exit_scope(&mut self, outer: LocalId) {
        let Scopes { bindings, shadowed, first_innermost_local } = &mut self.scopes;
        while let Some((local, binding)) =
            shadowed.pop_if(|(local, _)| *local >= *first_innermost_local)
        {
            let local = &mut self.ast.locals[local];
            local.scope.end = self.previous_end;
            bindings[local.name.symbol] = binding;
        }
        *first_innermost_local = outer;
    }

    /// Creates a local. It is not in scope until [`Self::bind_local`] is called.
    #[inline(always)]
    pub(super) fn add_local(&mut self, name: Ident, kind: LocalKind) -> LocalId {
        self.ast.locals.push(Local { name, kind, scope: Span::NONE })
    }

    /// Binds `local` in the innermost scope, starting at the current position.
    #[inline]
    pub(super) fn bind_local(&mut self, local: LocalId) {
        let Local { name, scope, .. } = &mut self.ast.locals[local];
        scope.start = self.previous_end;
        let name = *name;
        let shadowed =
            std::mem::replace(&mut self.scopes.bindings[name.symbol], Binding::from_local(local));
        self.scopes.shadowed.push((local, shadowed));
        if let Some(previous) =
            shadowed.as_local().filter(|&other| other >= self.scopes.first_innermost_local)
        {
            self.report_redeclared_local(local, previous);
        }
    }

    /// Creates the expression for a use of an identifier, and records a non-local reference.
    #[inline(always)]
    pub(super) fn resolve_ident(&mut self, Ident { symbol, span }: Ident) -> ExprId {
        let binding = &mut self.scopes.bindings[symbol];
        if let Some(local) = binding.as_local() {
            return self.add_expr(ExprKind::Local(local), span);
        }
        let referenced = Binding::from_referencing_decl(self.ast.decls.next_id());
        if std::mem::replace(binding, referenced) != referenced {
            self.ast.references.push(GlobalReference { symbol, expr: self.ast.exprs.next_id() });
        }
        self.add_expr(ExprKind::Name(symbol), span)
    }

    /// Binds the module-scope names, once all functions are parsed.
    pub(super) fn declare_globals(&mut self) {
        // The table has an entry for each predeclared symbol, so its allocation is worth reusing.
        self.ast.globals = std::mem::take(&mut self.scopes.bindings).map(|_| None);
        for id in self.ast.decls.ids() {
            let symbol = self.ast.decls[id].name.symbol;
            match self.ast.find_global(symbol) {
                Some(previous) => self.report_redeclared_global(self.ast.decls[id], previous),
                None if symbol == Symbol::NONE => {}
                None => self.set_global(symbol, id),
            }
        }
    }

    fn set_global(&mut self, symbol: Symbol, decl: DeclId) {
        self.ast.globals[symbol] = NonZeroU32::new(decl.index() as u32 + 1);
    }

    #[cold]
    fn report_redeclared_local(&mut self, local: LocalId, previous: LocalId) {
        let locals = [local, previous].map(|id| self.ast.locals[id]);
        if !locals.iter().any(|local| matches!(local.kind, LocalKind::Invalid)) {
            self.report_redeclaration(locals[0].name, locals[1].name.span, None);
        }
    }

    #[cold]
    fn report_redeclared_global(&mut self, decl: Decl, previous: DeclId) {
        let previous = self.ast.decls[previous];
        let is_overload =
            matches!((decl.kind, previous.kind), (DeclKind::Function(_), DeclKind::Function(_)));
        self.report_redeclaration(
            decl.name,
            previous.name.span,
            is_overload.then_some("WGSL has no overloading; give each function its own name"),
        );
        if is_overload && self.language == Language::Wgsl {
            // Calls are ambiguous, so bind the name to an invalid declaration that suppresses their
            // errors.
            let invalid_decl =
                Decl { kind: DeclKind::Invalid, references: List::EMPTY, ..previous };
            let invalid_decl = self.ast.decls.push(invalid_decl);
            self.set_global(decl.name.symbol, invalid_decl);
        }
    }

    fn report_redeclaration(&mut self, name: Ident, previous: Span, help: Option<&str>) {
        // The declarations may be in different branches of an `#if` or an `@if`.
        if self.recovery.has_preprocessor_directive || self.language == Language::Wesl {
            return;
        }
        let text = self.get_text(name.span);
        self.errors.report(|| {
            let error = describe_redeclaration(text, name.span, previous);
            Diagnostic { help: help.map(Into::into), ..error }
        });
    }
}

#[cold]
pub(crate) fn describe_redeclaration(name: &str, span: Span, previous: Span) -> Diagnostic {
    Diagnostic::error(
        span,
        format!("`{}` is declared twice in the same scope", truncate_text(name)),
    )
    .with_label(previous, "first declared here")
}
