//! What the host sees of a program: its entry points, resources and overrides, and their names.
//!
//! WESL: Pipeline visibility

use std::sync::Arc;

use foldhash::fast::RandomState;
use hashbrown::HashSet;
use wgslc_ir::{Diagnostic, Id, IndexVec};

use super::{Linker, ModuleId, Origin, Program};
use crate::is_error;
use crate::message_format::truncate_text;
use crate::syntax::wesl::{Item, Visibility};
use crate::syntax::{AttributeKind, Decl, DeclId, DeclKind, ExprKind, Symbol};

impl Linker<'_> {
    pub(super) fn reach_root_declarations(&mut self, root: ModuleId) {
        let parsed = Arc::clone(&self.modules[root].parsed);
        self.use_module(root);
        for (decl, node) in parsed.ast.decls.iter() {
            if node.name.symbol != Symbol::NONE
                && self.modules[root].inactive.is_active(node.span)
                && self
                    .find_item(root, parsed.get_text(node.name.span))
                    .is_ok_and(|item| item == Some(Item::Decl(decl)))
            {
                let origin = Origin { module: root, decl };
                let id = self.reach_declaration(origin);
                self.declarations[id].is_exposed =
                    self.get_visibility(origin) != Visibility::Private;
            }
        }
        for (index, import) in parsed.extensions.imports.iter().enumerate() {
            if let Some(name) = import.name.filter(|_| import.is_public)
                && self.modules[root].inactive.is_active(name)
                && self.find_item(root, parsed.get_text(name)).is_ok()
                && let Ok(origin) = self.resolve_import(root, index)
            {
                let id = self.reach_declaration(origin);
                let declaration = &mut self.declarations[id];
                if !std::mem::replace(&mut declaration.is_exposed, true) {
                    declaration.new_name = Some(parsed.get_text(name).into());
                }
            }
        }
    }

    /// A package without a manifest cannot be expected to follow the rules of pipeline visibility.
    pub(super) fn is_visible_to_host(&self, id: DeclId) -> bool {
        let declaration = &self.declarations[id];
        let package = self.modules[declaration.origin.module].package;
        declaration.is_exposed
            || !self.loader.has_manifest(package)
                && self.get_visibility(declaration.origin) != Visibility::Private
    }

    pub(super) fn check_interface(&mut self) {
        let mut aliased_structs = IndexVec::default();
        for id in self.declarations.ids() {
            let decl = self.ast[id];
            let attributes = self.ast[decl.attributes].iter().map(|attribute| attribute.kind);
            let subject = match decl.kind {
                DeclKind::Var(_)
                    if attributes.clone().any(|kind| matches!(kind, AttributeKind::Binding(_))) =>
                {
                    "resource"
                }
                DeclKind::Function(_) if attributes.clone().any(|kind| kind.is_stage()) => {
                    "entry point"
                }
                DeclKind::Override { initializer: None, .. } => "required override",
                DeclKind::Alias(_) => {
                    self.check_alias_visibility(id, &mut aliased_structs);
                    continue;
                }
                _ => continue,
            };
            if !self.is_visible_to_host(id) {
                self.report(|linker| linker.describe_invisible_declaration(id, subject));
            }
        }
        self.qualify_duplicate_names();
    }

    fn describe_invisible_declaration(&self, id: DeclId, subject: &str) -> Diagnostic {
        let declaration = &self.declarations[id];
        let name = truncate_text(Program::get_name(&self.modules, declaration));
        let module = &self.modules[declaration.origin.module];
        let help = match self.get_visibility(declaration.origin) {
            Visibility::Private => "remove `private`".to_owned(),
            Visibility::Package | Visibility::Public => {
                let is_own_package = module.package == self.modules.as_slice()[0].package;
                let package = if is_own_package {
                    "package"
                } else {
                    self.loader.get_package_name(module.package)
                };
                let path =
                    [package, &module.path, &name].into_iter().filter(|part| !part.is_empty());
                format!(
                    "it must be `public`, and the root module needs `public import {};`",
                    path.collect::<Vec<_>>().join("::")
                )
            }
        };
        Diagnostic::error(
            self.ast[id].name.span,
            format!("the {subject} `{name}` is not visible to the host"),
        )
        .with_help(help)
    }

    /// `targets` caches the declaration at the end of each chain of aliases.
    // WESL: Referring to less-visible declarations
    fn check_alias_visibility(
        &mut self,
        alias: DeclId,
        targets: &mut IndexVec<DeclId, Option<DeclId>>,
    ) {
        let (mut target, mut chain) = (alias, Vec::new());
        while let DeclKind::Alias(ty) = self.ast[target].kind
            && let ExprKind::Name(symbol) = self.ast[ty].kind
            && let Some(next) = self.ast.find_global(symbol)
        {
            if let Some(known) = *targets.get_or_grow(target) {
                target = known;
                break;
            }
            // This entry ends a cycle, which the checker reports.
            targets[target] = Some(target);
            chain.push(target);
            target = next;
        }
        chain.into_iter().for_each(|id| targets[id] = Some(target));
        let [alias_visibility, visibility] =
            [alias, target].map(|id| self.get_visibility(self.declarations[id].origin));
        if matches!(self.ast[target].kind, DeclKind::Struct(_)) && alias_visibility > visibility {
            self.report(|linker| {
                Diagnostic::error(
                    linker.ast[alias].name.span,
                    "an alias cannot be more visible than its structure",
                )
                .with_label(linker.ast[target].name.span, "the structure")
            });
        }
    }

    /// Reflection identifies these declarations by name. Of several with one name, an exposed one
    /// or else the first keeps it, and the others get their full path, as a hidden override does.
    fn qualify_duplicate_names(&mut self) {
        let is_reflected = |decl: &Decl| {
            matches!(decl.kind, DeclKind::Struct(_) | DeclKind::Var(_) | DeclKind::Override { .. })
        };
        let mut ids: Vec<DeclId> =
            self.declarations.ids().filter(|&id| is_reflected(&self.ast[id])).collect();
        ids.sort_by_key(|&id| !self.declarations[id].is_exposed);
        let mut names = HashSet::with_capacity_and_hasher(ids.len(), RandomState::default());
        let mut new_names = Vec::new();
        for id in ids {
            let declaration = &self.declarations[id];
            let name = Program::get_name(&self.modules, declaration);
            if declaration.is_hidden_override || !names.insert(name) {
                let module = &self.modules[declaration.origin.module];
                new_names.push((
                    id,
                    format!("{}::{name}", self.format_module_path(module.package, &module.path)),
                ));
            }
        }
        drop(names);
        for (id, name) in new_names {
            self.declarations[id].new_name = Some(name.into());
        }
    }

    /// Merges the diagnostic filters and the syntax warnings of the modules that are used.
    /// A directive applies to the whole program, as it does in linked WGSL.
    pub(super) fn merge_filters(&mut self) {
        for module in self.modules.as_slice().iter().filter(|module| module.is_used) {
            let (ast, is_active) = (&module.parsed.ast, |span| module.inactive.is_active(span));
            self.ast.filters.append_ranges(&ast.filters, module.span.start);
            for directive in
                ast.filters.directives.iter().filter(|directive| is_active(directive.span))
            {
                let span = module.rebase(directive.span);
                if let Err(other) =
                    self.ast.filters.add_directive(directive.rule, directive.severity, span)
                {
                    self.errors.report(|| {
                        crate::filters::describe_conflict(directive.rule.name(), span, other)
                    });
                }
            }
            for warning in
                module.parsed.diagnostics.iter().filter(|&diagnostic| !is_error(diagnostic))
            {
                let span = warning.span.unwrap_or_default();
                let index =
                    ast.decls.as_slice().partition_point(|decl| decl.span.end <= span.start);
                let decl =
                    ast.decls.as_slice().get(index).filter(|decl| decl.span.start <= span.start);
                if is_active(span)
                    && decl.is_none_or(|_| module.reached[DeclId::from_index(index)].is_some())
                {
                    self.warnings.report(|| module.rebase_diagnostic(warning));
                }
            }
        }
    }
}
