//! Wildcard imports, and their suppressible diagnostics.
//!
//! WESL: Wildcard imports; Import errors and warnings

use std::sync::Arc;

use wgslc_ir::{Diagnostic, Severity, Span};

use super::resolve::Path;
use super::{LinkResult, Linker, ModuleId, Origin, Reported};
use crate::message_format::truncate_text;
use crate::syntax::wesl::{Import, ImportRule, Item};

impl Linker<'_> {
    /// The declaration that the wildcard imports of `module` give to the use of `name` at `span`.
    pub(super) fn find_wildcard_declaration(
        &mut self,
        module: ModuleId,
        name: &str,
        span: Span,
    ) -> LinkResult<Option<Origin>> {
        let mut found: Option<Origin> = None;
        let exporters = self.load_wildcard_modules(module);
        for exporter in self.list_candidates(&exporters, name) {
            match (found, self.find_exported_declaration(exporter, name, module)?) {
                (Some(first), Some(second)) if first != second => {
                    return Err(self.report_ambiguity(
                        self.modules[module].rebase(span),
                        name,
                        [first, second],
                    ));
                }
                (_, origin) => found = found.or(origin),
            }
        }
        Ok(found)
    }

    /// Those of the sorted `exporters` that may have `name`. It searches the shorter of two lists,
    /// so that neither many imports nor a common name takes quadratic time.
    fn list_candidates(&self, exporters: &[ModuleId], name: &str) -> Vec<ModuleId> {
        let holders = self.exporters_by_name.get(name).map_or(&[][..], Vec::as_slice);
        if exporters.len() <= holders.len() {
            return exporters.to_vec();
        }
        holders.iter().copied().filter(|id| exporters.binary_search(id).is_ok()).collect()
    }

    fn index_exporter(&mut self, id: ModuleId) {
        let module = &mut self.modules[id];
        if !std::mem::replace(&mut module.is_exporter, true) {
            for name in module.parsed.list_item_names() {
                self.exporters_by_name.entry_ref(name).or_default().push(id);
            }
        }
    }

    fn find_exported_declaration(
        &mut self,
        exporter: ModuleId,
        name: &str,
        importer: ModuleId,
    ) -> LinkResult<Option<Origin>> {
        Ok(match self.find_item(exporter, name)? {
            Some(Item::Decl(decl)) => Some(Origin { module: exporter, decl })
                .filter(|&origin| self.is_visible(origin, importer)),
            Some(Item::Import(index))
                if self.modules[exporter].parsed.extensions.imports[index].is_public =>
            {
                Some(self.resolve_import(exporter, index)?)
            }
            Some(Item::Import(_)) | None => None,
        })
    }

    #[cold]
    fn report_ambiguity(&mut self, span: Span, name: &str, origins: [Origin; 2]) -> Reported {
        self.report(|linker| {
            let message =
                format!("`{}` is ambiguous between two wildcard imports", truncate_text(name));
            let error = Diagnostic::error(span, message).with_help("import one of them by name");
            origins.into_iter().fold(error, |error, Origin { module, decl }| {
                let module = &linker.modules[module];
                error.with_label(
                    module.rebase(module.parsed.ast[decl].name.span),
                    "it could be this",
                )
            })
        })
    }

    /// Loads the modules that `id` imports by wildcard, and reports the diagnostics once.
    pub(super) fn load_wildcard_modules(&mut self, id: ModuleId) -> Arc<[ModuleId]> {
        if let Some(modules) = &self.modules[id].wildcard_modules {
            return Arc::clone(modules);
        }
        let parsed = Arc::clone(&self.modules[id].parsed);
        let mut exporters = Vec::new();
        for import in parsed.extensions.imports.iter().filter(|import| import.name.is_none()) {
            if self.modules[id].inactive.is_active(import.statement)
                && let Ok(exporter) = self
                    .resolve_module(&Path { module: id, segments: parsed.get_import_path(import) })
            {
                self.check_wildcard_import(id, import, exporter);
                self.index_exporter(exporter);
                exporters.push(exporter);
            }
        }
        exporters.sort_unstable();
        exporters.dedup();
        self.check_shadowing(id, &exporters);
        Arc::clone(self.modules[id].wildcard_modules.insert(exporters.into()))
    }

    fn check_wildcard_import(&mut self, id: ModuleId, import: &Import, exporter: ModuleId) {
        let (package, exporter) = (self.modules[id].package, &self.modules[exporter]);
        if package == exporter.package {
            return;
        }
        let is_wildcardable = exporter.parsed.extensions.is_wildcardable;
        let (span, error) = (import.statement, Severity::Error);
        if !is_wildcardable {
            let message = "this module of another package is not marked `@!wildcardable`";
            self.report_rule(id, ImportRule::UnsupportedWildcard, error, [span; 2], message.into());
        }
        if package != self.modules.as_slice()[0].package {
            let message = "a library imports another package's module by wildcard";
            self.report_rule(
                id,
                ImportRule::CrossPackageWildcard,
                error,
                [span; 2],
                message.into(),
            );
        }
    }

    fn check_shadowing(&mut self, id: ModuleId, exporters: &[ModuleId]) {
        let parsed = Arc::clone(&self.modules[id].parsed);
        if exporters.is_empty() && !parsed.extensions.is_wildcardable {
            return;
        }
        let imports = parsed.extensions.imports.iter().enumerate();
        let imports = imports
            .filter(|(_, import)| import.name.is_some())
            .map(|(index, import)| (Item::Import(index), import.statement));
        for (item, node) in
            imports.chain(parsed.ast.decls.iter().map(|(id, decl)| (Item::Decl(id), decl.span)))
        {
            let span = parsed.get_name_span(item);
            if !self.modules[id].inactive.is_active(span) {
                continue;
            }
            let name = parsed.get_text(span);
            let candidates = self.list_candidates(exporters, name);
            if candidates.into_iter().any(|exporter| self.is_shadowed_by(exporter, name, id, item))
            {
                let message =
                    format!("`{}` shadows a name of a wildcard import", truncate_text(name));
                self.report_rule(
                    id,
                    ImportRule::WildcardShadow,
                    Severity::Warning,
                    [span, node],
                    message,
                );
            }
            if let Item::Decl(decl) = item
                && parsed.extensions.is_wildcardable
                && parsed.ast[decl].name.symbol.as_predeclared().is_some()
            {
                let message =
                    format!("`{name}` shadows a WGSL builtin in a `@!wildcardable` module");
                self.report_rule(
                    id,
                    ImportRule::BuiltinShadow,
                    Severity::Warning,
                    [span, node],
                    message,
                );
            }
        }
    }

    /// Whether `exporter` has another declaration of `name` than `item` of `importer` has.
    fn is_shadowed_by(
        &mut self,
        exporter: ModuleId,
        name: &str,
        importer: ModuleId,
        item: Item,
    ) -> bool {
        let Ok(Some(exported)) = self.find_exported_declaration(exporter, name, importer) else {
            return false;
        };
        match item {
            Item::Decl(decl) => exported != Origin { module: importer, decl },
            Item::Import(index) => {
                self.resolve_import(importer, index).is_ok_and(|origin| origin != exported)
            }
        }
    }

    /// Reports `rule` at `span`, with the severity that the filters of `node` give it.
    fn report_rule(
        &mut self,
        id: ModuleId,
        rule: ImportRule,
        default: Severity,
        [span, node]: [Span; 2],
        message: String,
    ) {
        let module = &self.modules[id];
        let filters = module.parsed.extensions.filters.iter();
        let filters =
            filters.filter(|filter| filter.rule == rule && module.inactive.is_active(filter.span));
        // A node's span may start after its attributes and its visibility keyword, or before them.
        let node_start = module.parsed.text[..node.start as usize].trim_end();
        let node_start = ["public", "private"]
            .iter()
            .find_map(|word| node_start.strip_suffix(word))
            .map_or(node.start, |rest| rest.len() as u32);
        let applicable = filters.filter(|filter| {
            filter.target.is_none_or(|offset| (node_start..node.end).contains(&offset))
        });
        let innermost = applicable.max_by_key(|filter| filter.target.is_some());
        let Some(severity) = innermost.map_or(Some(default), |filter| filter.severity) else {
            return;
        };
        let buffer =
            if severity == Severity::Error { &mut self.errors } else { &mut self.warnings };
        buffer.report(|| {
            Diagnostic::new(severity, module.rebase(span), message)
                .with_help(format!("`@diagnostic(off, {rule})` allows it"))
        });
    }
}
