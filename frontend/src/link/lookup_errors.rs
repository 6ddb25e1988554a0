//! The errors of a name or a path that does not resolve, with suggestions.

use wgslc_ir::{Diagnostic, Span};

use super::{LinkResult, Linker, ModuleId, Origin, PackageId, Reported};
use crate::message_format::{find_closest_match, truncate_text};
use crate::syntax::wesl::{Item, Visibility};

fn suggest_closest<'c>(
    error: Diagnostic,
    name: &str,
    candidates: impl Iterator<Item = &'c str>,
) -> Diagnostic {
    match find_closest_match(name, candidates) {
        Some(closest) => error.with_help(format!("did you mean `{closest}`?")),
        None => error,
    }
}

impl Linker<'_> {
    /// Describes the use at `span` of the node at `hidden` in `module`, which a condition removes.
    pub(super) fn describe_hidden_name(
        &self,
        module: ModuleId,
        hidden: Span,
        span: Span,
    ) -> Diagnostic {
        let module = &self.modules[module];
        let cause = module.inactive.find_cause(hidden.start).unwrap_or(hidden);
        let [name, attribute] =
            [hidden, cause].map(|span| truncate_text(module.parsed.get_text(span)));
        let value = module.inactive.is_active(cause);
        Diagnostic::error(span, format!("`{name}` is hidden, because `{attribute}` is {value}"))
            .with_label(module.rebase(hidden), "it is declared here")
    }

    fn find_hidden_item(&self, module: ModuleId, name: &str) -> Option<Span> {
        let module = &self.modules[module];
        let spans =
            module.parsed.find_items(name).iter().map(|&item| module.parsed.get_name_span(item));
        spans.clone().all(|span| !module.inactive.is_active(span)).then(|| spans.min())?
    }

    /// `name` has no active item. The checker reports it unless a condition is the cause.
    pub(super) fn check_not_hidden(
        &mut self,
        module: ModuleId,
        name: &str,
        span: Span,
    ) -> LinkResult<()> {
        let hidden_local = || self.find_hidden_local(module, name, span);
        let Some(hidden) = self.find_hidden_item(module, name).or_else(hidden_local) else {
            return Ok(());
        };
        let span = self.modules[module].rebase(span);
        Err(self.report(|linker| linker.describe_hidden_name(module, hidden, span)))
    }

    fn find_hidden_local(&self, module: ModuleId, name: &str, span: Span) -> Option<Span> {
        let module = &self.modules[module];
        // The search is linear, and the checker's own errors are limited in the same way.
        if self.scopes.count_unknown_name() > wgslc_ir::limits::MAX_ERRORS {
            return None;
        }
        let names = module.parsed.ast.find_locals_in_scope(span).map(|local| local.name.span);
        names
            .filter(|&local| module.parsed.get_text(local) == name)
            .find(|&local| !module.inactive.is_active(local))
    }

    /// `import` is the item that binds `name` in `module` without re-exporting it, if any.
    #[cold]
    pub(super) fn report_unknown_item(
        &mut self,
        module: ModuleId,
        name: &str,
        span: Span,
        import: Option<Item>,
    ) -> Reported {
        self.report(|linker| {
            if let Some(hidden) = linker.find_hidden_item(module, name) {
                return linker.describe_hidden_name(module, hidden, span);
            }
            let module = &linker.modules[module];
            let path = linker.format_module_path(module.package, &module.path);
            let error = Diagnostic::error(
                span,
                format!("the module `{path}` has no item `{}`", truncate_text(name)),
            );
            if let Some(import) = import {
                let label = "it is imported here, but only `public import` re-exports";
                return error.with_label(module.rebase(module.parsed.get_name_span(import)), label);
            }
            let names = module.parsed.ast.decls.as_slice().iter().map(|decl| decl.name.symbol);
            suggest_closest(error, name, names.map(|symbol| module.parsed.get_symbol_text(symbol)))
        })
    }

    #[cold]
    pub(super) fn report_invisible_item(
        &mut self,
        origin: Origin,
        span: Span,
        is_re_export: bool,
    ) -> Reported {
        self.report(|linker| {
            let module = &linker.modules[origin.module];
            let declared = module.parsed.ast[origin.decl].name.span;
            let name = truncate_text(module.parsed.get_text(declared));
            let message = match linker.get_visibility(origin) {
                _ if is_re_export => {
                    format!("`{name}` is not `public`, so it cannot be re-exported")
                }
                Visibility::Private => format!("`{name}` is private to its module"),
                Visibility::Package | Visibility::Public => {
                    format!("`{name}` is visible only in its own package")
                }
            };
            Diagnostic::error(span, message)
                .with_label(module.rebase(declared), "declared here, without `public`")
        })
    }

    #[cold]
    pub(super) fn report_unknown_module(
        &mut self,
        package: PackageId,
        path: &str,
        span: Span,
    ) -> Reported {
        self.report(|linker| {
            let full_path = linker.format_module_path(package, path);
            let error = Diagnostic::error(
                span,
                format!("there is no module `{}`", truncate_text(&full_path)),
            );
            // The suggestion is for the first segment that does not exist.
            let mut parent_len = 0;
            for segment in path.split("::") {
                let siblings = linker.loader.list_modules(package, &path[..parent_len]);
                if !siblings.iter().any(|sibling| sibling == segment) {
                    return suggest_closest(error, segment, siblings.iter().map(String::as_str));
                }
                parent_len += segment.len() + if parent_len == 0 { 0 } else { "::".len() };
            }
            error
        })
    }

    /// `span` is in `module`.
    #[cold]
    pub(super) fn report_unknown_package(&mut self, id: ModuleId, span: Span) -> Reported {
        self.report(|linker| {
            let module = &linker.modules[id];
            let name = module.parsed.get_text(span);
            if let Some(hidden) = linker.find_hidden_item(id, name) {
                return linker.describe_hidden_name(id, hidden, module.rebase(span));
            }
            let quoted = truncate_text(name);
            let error =
                Diagnostic::error(module.rebase(span), format!("there is no package `{quoted}`"));
            if linker.loader.list_modules(module.package, "").iter().any(|sibling| sibling == name)
            {
                return error
                    .with_help(format!("write `package::{quoted}` for this package's module"));
            }
            let packages = linker.loader.list_packages(module.package);
            let imports = module.parsed.extensions.imports.iter().filter_map(|import| import.name);
            let candidates =
                imports.map(|span| module.parsed.get_text(span)).filter(|&import| import != name);
            let error = error
                .with_help(format!("add it with `--package {quoted}=PATH`, or in `wesl.toml`"));
            suggest_closest(error, name, packages.iter().map(String::as_str).chain(candidates))
        })
    }
}
