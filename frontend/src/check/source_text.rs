//! Formatting of types and expressions for diagnostics, using the spelling in the source.

use std::borrow::Cow;
use std::fmt::Display;

use wgslc_ir::{Diagnostic, Id, Span, TypeId};

use super::Checker;
use crate::message_format::truncate_text;
use crate::syntax::{
    DeclKind, ExprId, ExprKind, LocalKind, Predeclared, Symbol, TypeGenerator, ValueDecl, Var,
};

/// The maximum number of accesses, initializers or aliases followed to find a type expression.
const MAX_SEARCH_DEPTH: usize = 8;

impl<'t> Checker<'t> {
    /// Displays `ty`, using a predeclared alias such as `vec3f` if the source uses it.
    pub fn display_type(&self, ty: TypeId) -> impl Display {
        SourceTypeDisplay(self, ty)
    }

    /// Formats `ty`, the type of `expr`, as spelled in the declaration that `expr` refers to.
    #[cold]
    pub fn format_type_of(&self, expr: ExprId, ty: TypeId) -> Cow<'t, str> {
        self.find_declared_type(expr).map_or_else(
            || self.display_type(ty).to_string().into(),
            |type_expr| self.quote_expr(type_expr),
        )
    }

    /// The source text at `span`, truncated for a message.
    pub fn quote_span(&self, span: Span) -> Cow<'t, str> {
        truncate_text(self.ast.source.get_text(span))
    }

    /// The source text of `expr`, truncated for a message.
    pub fn quote_expr(&self, expr: ExprId) -> Cow<'t, str> {
        self.quote_span(self.get_span(expr))
    }

    /// Source text for a pointer to the reference `expr`: `&x` for `x`, and `p` for `*p`.
    pub fn format_address_of(&self, expr: ExprId) -> String {
        match self.ast[expr].kind {
            ExprKind::Deref(pointer) => self.quote_expr(pointer).into_owned(),
            _ => format!("&{}", self.quote_expr(expr)),
        }
    }

    /// If `diagnostic` uses an alias such as `vec4f`, rewrites its other vector and matrix types as
    /// aliases too. Its text may combine source text, inferred types and the builtin table.
    #[cold]
    pub fn unify_type_spelling(&self, diagnostic: &mut Diagnostic) {
        let is_separator = |character: char| !character.is_alphanumeric() && character != '_';
        let labels = diagnostic.labels.iter().map(|(_, label)| label);
        let texts = labels.chain(&diagnostic.notes).chain([&diagnostic.message]);
        let texts = texts.map(String::as_str).chain(diagnostic.help.as_deref());
        let candidates: Vec<_> = (texts.flat_map(|text| text.split(is_separator)))
            .filter(|identifier| identifier.starts_with("vec") || identifier.starts_with("mat"))
            .collect();
        if candidates.is_empty() {
            return;
        }
        let symbols = (Symbol::FIRST_PREDECLARED..).map(Symbol::from_index);
        let aliases: Vec<_> = symbols
            .map_while(|symbol| Some((symbol, symbol.as_predeclared()?)))
            .filter_map(|(symbol, predeclared)| {
                let Predeclared::Type(ty) = predeclared else { return None };
                let is_alias = !ty.is_scalar() && self.ast.find_global(symbol).is_none();
                is_alias.then(|| (self.ast.get_text(symbol), ty))
            })
            .collect();
        if !aliases.iter().any(|(alias, _)| candidates.contains(alias)) {
            return;
        }
        let mut help = diagnostic.help.take().map(String::from);
        let labels = diagnostic.labels.iter_mut().map(|(_, label)| label);
        let mut texts: Vec<_> = labels.chain(&mut diagnostic.notes).chain(&mut help).collect();
        texts.push(&mut diagnostic.message);
        for (alias, ty) in aliases {
            let expansion = self.module.display_type(ty).to_string();
            texts.iter_mut().for_each(|text| **text = text.replace(&expansion, alias));
        }
        diagnostic.help = help.map(Into::into);
    }

    /// Finds the type expression that declares the type of `expr`, if there is one.
    #[cold]
    pub fn find_declared_type(&self, expr: ExprId) -> Option<ExprId> {
        // The search is expensive, and its result is unused past the error limit.
        if self.is_error_limit_exceeded() {
            None
        } else {
            self.search_declared_type(expr, MAX_SEARCH_DEPTH)
        }
    }

    /// Like [`Self::find_declared_type`], but returns the store type of a pointer.
    pub fn find_declared_store_type(&self, expr: ExprId) -> Option<ExprId> {
        self.find_declared_type(expr).map(|ty| self.strip_pointer_type(ty))
    }

    fn strip_pointer_type(&self, ty: ExprId) -> ExprId {
        self.get_template_argument(ty, TypeGenerator::Pointer, 1).unwrap_or(ty)
    }

    fn search_declared_type(&self, expr: ExprId, max_depth: usize) -> Option<ExprId> {
        let (ast, max_depth) = (self.ast, max_depth.checked_sub(1)?);
        let find_type = |expr| self.search_declared_type(expr, max_depth);
        let find_store_type = |base| find_type(base).map(|ty| self.strip_pointer_type(ty));
        match ast[expr].kind {
            ExprKind::Local(local) => match ast[local].kind {
                LocalKind::Let(ValueDecl { ty, initializer })
                | LocalKind::Const(ValueDecl { ty, initializer }) => {
                    ty.or_else(|| find_type(initializer))
                }
                LocalKind::Var(var) => var.ty.or_else(|| find_type(var.initializer?)),
                LocalKind::Parameter | LocalKind::Invalid => ast[self.function.parameters]
                    .iter()
                    .find(|parameter| parameter.local == local)
                    .map(|parameter| parameter.ty),
            },
            ExprKind::Call { callee, .. } => match self.find_global_declaration(callee)? {
                DeclKind::Function(function) => function.return_type,
                _ => Some(callee),
            },
            ExprKind::Deref(pointer) => {
                self.get_template_argument(find_type(pointer)?, TypeGenerator::Pointer, 1)
            }
            ExprKind::Index { base, .. } => {
                self.get_template_argument(find_store_type(base)?, TypeGenerator::Array, 0)
            }
            ExprKind::Member { base, member } => {
                match self.find_global_declaration(self.resolve_aliases(find_store_type(base)?))? {
                    DeclKind::Struct(members) => ast[members]
                        .iter()
                        .find(|candidate| candidate.name.symbol == member)
                        .map(|candidate| candidate.ty),
                    _ => None,
                }
            }
            _ => match self.find_global_declaration(expr)? {
                DeclKind::Var(Var { ty, .. })
                | DeclKind::Const(ValueDecl { ty, .. })
                | DeclKind::Override { ty, .. } => ty,
                _ => None,
            },
        }
    }

    fn find_global_declaration(&self, expr: ExprId) -> Option<DeclKind> {
        let ExprKind::Name(symbol) = self.ast[expr].kind else { return None };
        Some(self.ast[self.ast.find_global(symbol)?].kind)
    }

    fn resolve_aliases(&self, ty: ExprId) -> ExprId {
        let get_aliased_type = |&ty: &ExprId| match self.find_global_declaration(ty)? {
            DeclKind::Alias(target) => Some(target),
            _ => None,
        };
        std::iter::successors(Some(ty), get_aliased_type)
            .take(MAX_SEARCH_DEPTH)
            .last()
            .unwrap_or(ty)
    }

    /// The template argument at `index`, if the type expression `ty` instantiates `generator`.
    fn get_template_argument(
        &self,
        ty: ExprId,
        generator: TypeGenerator,
        index: usize,
    ) -> Option<ExprId> {
        let (name, arguments) = self.split_template(self.resolve_aliases(ty));
        let has_generator =
            self.resolve_predeclared(name) == Some(Predeclared::TypeGenerator(generator));
        arguments.get(index).copied().filter(|_| has_generator)
    }
}

struct SourceTypeDisplay<'c>(&'c Checker<'c>, TypeId);

impl Display for SourceTypeDisplay<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self(Checker { ast, module, .. }, ty) = *self;
        let mut text = module.display_type(ty).to_string();
        let references = ast.decls.as_slice().iter().flat_map(|decl| &ast[decl.references]);
        let mut seen = Vec::new();
        for reference in references {
            if let Some(Predeclared::Type(aliased_type)) = reference.symbol.as_predeclared()
                && !seen.contains(&aliased_type)
            {
                seen.push(aliased_type);
                text = text.replace(
                    &module.display_type(aliased_type).to_string(),
                    ast.get_text(reference.symbol),
                );
            }
        }
        formatter.write_str(&truncate_text(&text))
    }
}
