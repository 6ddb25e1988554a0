//! Resolves module-scope names and paths to declarations.
//!
//! WESL: Resolving a declaration path; Scope precedence

use std::sync::Arc;

use wgslc_ir::{Diagnostic, Span, limits};

use super::{LinkResult, LinkedModule, Linker, ModuleId, Origin, PackageId};
use crate::syntax::Symbol;
use crate::syntax::wesl::{Item, Visibility};

/// A path, with the spans of its segments in `module`, which is where it is written.
pub(super) struct Path {
    pub module: ModuleId,
    pub segments: Vec<Span>,
}

/// An import binds a name in both.
// WESL: Module and package names form a separate namespace from declarations
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Namespace {
    Declarations,
    Modules,
}

impl LinkedModule {
    /// Whether `item` is active, and binds its name in `namespace`.
    fn is_candidate(&self, item: Item, namespace: Namespace) -> bool {
        (namespace == Namespace::Declarations || matches!(item, Item::Import(_)))
            && self.inactive.is_active(self.parsed.get_name_span(item))
    }
}

impl Linker<'_> {
    /// Returns the program's symbol for a use of `symbol`, at `span` in `module`, that is no local.
    /// The symbol of a predeclared or an unknown name has no declaration.
    #[inline]
    pub(super) fn resolve_name(&mut self, module: ModuleId, symbol: Symbol, span: Span) -> Symbol {
        let resolved = self.modules[module].resolved_names[symbol];
        if resolved != Symbol::NONE {
            return resolved;
        }
        let resolved = match self.find_declaration(module, symbol, span) {
            Ok(Some(origin)) => {
                let id = self.reach_declaration(origin);
                self.declarations[id].symbol
            }
            Ok(None) | Err(_) => self.modules[module].rebase_symbol(symbol),
        };
        self.modules[module].resolved_names[symbol] = resolved;
        resolved
    }

    fn find_declaration(
        &mut self,
        module: ModuleId,
        symbol: Symbol,
        span: Span,
    ) -> LinkResult<Option<Origin>> {
        let parsed = Arc::clone(&self.modules[module].parsed);
        if let Some(written) = parsed.get_path(symbol) {
            // A first segment that an import binds stands for that import's path.
            let segments = match self.find_import(module, parsed.get_text(written[0]))? {
                Some(index) => {
                    let prefix = parsed.get_import_path(&parsed.extensions.imports[index]);
                    [&prefix, &written[1..]].concat()
                }
                None => written.to_vec(),
            };
            return self.resolve_path(Path { module, segments }).map(Some);
        }
        let name = parsed.get_symbol_text(symbol);
        match self.find_item(module, name)? {
            Some(Item::Decl(decl)) => Ok(Some(Origin { module, decl })),
            Some(Item::Import(index)) => self.resolve_import(module, index).map(Some),
            None => match self.find_wildcard_declaration(module, name, span)? {
                None if symbol.as_predeclared().is_none() => {
                    self.check_not_hidden(module, name, span).map(|()| None)
                }
                found => Ok(found),
            },
        }
    }

    /// The active item that binds `name` in `module`.
    pub(super) fn find_item(&mut self, module: ModuleId, name: &str) -> LinkResult<Option<Item>> {
        self.find_in_namespace(module, name, Namespace::Declarations)
    }

    fn find_import(&mut self, module: ModuleId, name: &str) -> LinkResult<Option<usize>> {
        Ok(match self.find_in_namespace(module, name, Namespace::Modules)? {
            Some(Item::Import(index)) => Some(index),
            Some(Item::Decl(_)) | None => None,
        })
    }

    fn find_in_namespace(
        &mut self,
        module: ModuleId,
        name: &str,
        namespace: Namespace,
    ) -> LinkResult<Option<Item>> {
        let linked = &self.modules[module];
        let key = match linked.parsed.find_items(name) {
            [] => return Ok(None),
            &[item] => return Ok(linked.is_candidate(item, namespace).then_some(item)),
            &[first, ..] => (module, first, namespace),
        };
        if let Some(&result) = self.selected_items.get(&key) {
            return result;
        }
        let result = self.select_item(module, name, namespace);
        self.selected_items.insert(key, result);
        result
    }

    /// Reports a conflict if `name` has several active items.
    fn select_item(
        &mut self,
        id: ModuleId,
        name: &str,
        namespace: Namespace,
    ) -> LinkResult<Option<Item>> {
        let module = &self.modules[id];
        let parsed = &module.parsed;
        let items = parsed.find_items(name).iter().copied();
        let mut active = items.filter(|&item| module.is_candidate(item, namespace));
        let Some(first) = active.next() else { return Ok(None) };
        // Conditions often make one module import an item twice, which is harmless.
        let get_path = |item| match item {
            Item::Import(index) => {
                let path = parsed.get_import_path(&parsed.extensions.imports[index]);
                Some(path.into_iter().map(|span| parsed.get_text(span)).collect::<Vec<_>>())
            }
            Item::Decl(_) => None,
        };
        let Some(second) =
            active.find(|&item| get_path(item).is_none() || get_path(item) != get_path(first))
        else {
            return Ok(Some(first));
        };
        let [previous, span] =
            [first, second].map(|item| module.rebase(parsed.get_name_span(item)));
        let error = crate::syntax::describe_redeclaration(name, span, previous);
        Err(self.report(|_| error))
    }

    pub(super) fn resolve_import(&mut self, module: ModuleId, index: usize) -> LinkResult<Origin> {
        let parsed = &self.modules[module].parsed;
        let import = &parsed.extensions.imports[index];
        let (path, is_public) =
            (Path { module, segments: parsed.get_import_path(import) }, import.is_public);
        self.follow_re_exports(path, is_public)
    }

    fn resolve_path(&mut self, path: Path) -> LinkResult<Origin> {
        self.follow_re_exports(path, false)
    }

    /// `is_re_export` tells whether `path` is that of a `public import`.
    fn follow_re_exports(&mut self, mut path: Path, mut is_re_export: bool) -> LinkResult<Origin> {
        for _ in 0..limits::MAX_RE_EXPORT_DEPTH {
            let importer = Arc::clone(&self.modules[path.module].parsed);
            let name_span = path.segments.pop().expect("a path has a segment");
            let (name, span) =
                (importer.get_text(name_span), self.modules[path.module].rebase(name_span));
            if path.segments.is_empty() {
                return Err(self.report(|_| {
                    Diagnostic::error(span, format!("`{name}` is a package, not a declaration"))
                }));
            }
            let module = self.resolve_module(&path)?;
            let parsed = Arc::clone(&self.modules[module].parsed);
            match self.find_item(module, name)? {
                Some(Item::Decl(decl)) => {
                    let origin = Origin { module, decl };
                    return match self.is_visible(origin, path.module)
                        && (!is_re_export || self.get_visibility(origin) == Visibility::Public)
                    {
                        true => Ok(origin),
                        false => Err(self.report_invisible_item(origin, span, is_re_export)),
                    };
                }
                Some(Item::Import(index)) if parsed.extensions.imports[index].is_public => {
                    path = Path {
                        module,
                        segments: parsed.get_import_path(&parsed.extensions.imports[index]),
                    };
                    is_re_export = true;
                }
                import => return Err(self.report_unknown_item(module, name, span, import)),
            }
        }
        let span = self.modules[path.module].rebase(path.segments[path.segments.len() - 1]);
        let message = format!(
            "this re-export is part of a cycle, or of a chain of more than {}",
            limits::MAX_RE_EXPORT_DEPTH
        );
        Err(self.report(|_| Diagnostic::error(span, message)))
    }

    // WESL: Visibility between modules
    pub(super) fn is_visible(&self, origin: Origin, user: ModuleId) -> bool {
        match self.get_visibility(origin) {
            Visibility::Public => true,
            Visibility::Package => {
                self.modules[origin.module].package == self.modules[user].package
            }
            Visibility::Private => origin.module == user,
        }
    }

    /// Loads the module that the whole of `path` names.
    pub(super) fn resolve_module(&mut self, path: &Path) -> LinkResult<ModuleId> {
        let span = self.modules[path.module].rebase(path.segments[path.segments.len() - 1]);
        if let Some(&module) = self.resolved_modules.get(&span.start) {
            return Ok(module);
        }
        let (package, module_path) = self.make_absolute(path)?;
        let Some(module) = self.load_module(package, module_path.clone(), span)? else {
            return Err(self.report_unknown_module(package, &module_path, span));
        };
        self.resolved_modules.insert(span.start, module);
        Ok(module)
    }

    fn make_absolute(&mut self, path: &Path) -> LinkResult<(PackageId, String)> {
        let module = &self.modules[path.module];
        let (mut package, mut segments) = (module.package, Vec::new());
        for (index, &span) in path.segments.iter().enumerate() {
            match (module.parsed.get_text(span), index) {
                ("package", _) => {}
                ("super", _) => {
                    if index == 0 {
                        segments
                            .extend(module.path.split("::").filter(|segment| !segment.is_empty()));
                    }
                    if segments.pop().is_none() {
                        let span = module.rebase(span);
                        return Err(self.report(|_| {
                            Diagnostic::error(span, "`super` goes past the root of the package")
                        }));
                    }
                }
                (name, 0) => match self.loader.find_package(package, name) {
                    Some(found) => package = found,
                    None => return Err(self.report_unknown_package(path.module, span)),
                },
                (name, _) => segments.push(name),
            }
        }
        Ok((package, segments.join("::")))
    }
}
