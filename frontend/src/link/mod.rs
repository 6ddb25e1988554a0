//! Links one permutation of a WESL program.
//!
//! Starting from the root module's declarations, it copies each declaration that is reached from
//! its module's AST into the program's, without the inactive nodes and with each name resolved.
//! The checker then sees one ordinary module. No text is copied: each module has a range of span
//! offsets and a range of symbols.

mod instantiate;
mod interface;
mod lookup_errors;
mod resolve;
mod wildcards;

use std::sync::Arc;

use foldhash::fast::RandomState;
use hashbrown::HashMap;
use wgslc_ir::{Diagnostic, Features, Id, IndexVec, Span, define_id, limits};

use self::instantiate::Scopes;
use self::resolve::Namespace;
use crate::syntax::wesl::{InactiveRanges, Item, ParsedModule, Visibility};
use crate::syntax::{Ast, DeclId, DeclKind, DiagnosticBuffer, SourceText, Symbol, SymbolTable};
use crate::{CheckedModule, is_error};

/// Chosen by the [`Loader`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PackageId(pub usize);

define_id!(
    /// A module that a link has loaded. The root is the first.
    pub ModuleId
);

/// Supplies packages and modules. A module path is relative to its package, with `::` between
/// its segments. It is empty for the package's root module.
pub trait Loader {
    /// The package that the modules of `importer` know as `name`.
    fn find_package(&self, importer: PackageId, name: &str) -> Option<PackageId>;

    /// The name that diagnostics and qualified names use for `package`.
    fn get_package_name(&self, package: PackageId) -> &str;

    /// Whether `package` has a `wesl.toml`. Without one, a declaration is public by default, and
    /// its resources and overrides are visible to the host.
    fn has_manifest(&self, package: PackageId) -> bool;

    /// Called at most once for each module in a link. The error is a message.
    fn load_module(
        &mut self,
        package: PackageId,
        path: &str,
    ) -> Result<Option<Arc<ParsedModule>>, String>;

    /// For suggestions: the names that [`Self::find_package`] accepts.
    fn list_packages(&self, importer: PackageId) -> Vec<String>;

    /// For suggestions: the last segments of the modules and directories directly under `parent`.
    fn list_modules(&self, package: PackageId, parent: &str) -> Vec<String>;
}

/// A module, as one permutation sees it.
#[derive(Debug)]
pub struct LinkedModule {
    pub package: PackageId,
    pub path: Box<str>,
    pub parsed: Arc<ParsedModule>,
    /// The offsets of its text in the program's spans.
    pub span: Span,
    pub(crate) inactive: InactiveRanges,
    /// Whether the program has one of its declarations, and so its directives and assertions.
    pub(crate) is_used: bool,
    /// The number of user-defined symbols of the modules before it.
    symbol_offset: usize,
    /// What each symbol resolves to at module scope, or [`Symbol::NONE`] before its lookup.
    resolved_names: IndexVec<Symbol, Symbol>,
    /// The shared symbol of each name that the module uses for a member, or [`Symbol::NONE`].
    member_names: IndexVec<Symbol, Symbol>,
    /// The index in `Program::declarations` of each declaration that is reached.
    reached: IndexVec<DeclId, Option<DeclId>>,
    /// The modules that it imports by wildcard, once they have been looked up.
    wildcard_modules: Option<Arc<[ModuleId]>>,
    /// Whether a module imports it by wildcard.
    is_exporter: bool,
}

impl LinkedModule {
    pub(crate) fn rebase(&self, span: Span) -> Span {
        Span { start: span.start + self.span.start, end: span.end + self.span.start }
    }

    /// The program's symbol for the module's `symbol`, before name resolution.
    fn rebase_symbol(&self, symbol: Symbol) -> Symbol {
        match symbol.as_user_defined() {
            Some(_) => Symbol::from_index(symbol.index() + self.symbol_offset),
            None => symbol,
        }
    }

    fn rebase_diagnostic(&self, diagnostic: &Diagnostic) -> Diagnostic {
        let mut diagnostic = diagnostic.clone();
        let labels = diagnostic.labels.iter_mut().map(|label| &mut label.0);
        labels.chain(&mut diagnostic.span).for_each(|span| *span = self.rebase(*span));
        diagnostic
    }
}

/// A declaration of a loaded module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Origin {
    pub module: ModuleId,
    pub decl: DeclId,
}

/// A declaration that the root module reaches.
#[derive(Debug)]
pub(crate) struct Declaration {
    pub origin: Origin,
    /// Its own symbol in the program, which no other declaration and no local has.
    pub symbol: Symbol,
    /// The name that reflection shows, if that is not the declared one.
    pub new_name: Option<Box<str>>,
    /// Whether it is in the root module or is re-exported by it, and is not `private`.
    pub is_exposed: bool,
    /// Whether it is an override that the host cannot set. It has no `@id` in the program.
    pub is_hidden_override: bool,
}

/// One permutation.
#[derive(Debug)]
pub struct Program {
    pub(crate) modules: IndexVec<ModuleId, LinkedModule>,
    /// Parallel to the declarations of `ast`.
    pub(crate) declarations: IndexVec<DeclId, Declaration>,
    /// It has no text, except during [`Program::check`].
    pub(crate) ast: Ast<'static>,
    diagnostics: Vec<Diagnostic>,
}

/// Links the program whose root module is `root`, which is at `path` in `package`.
pub fn link(
    loader: &mut dyn Loader,
    (package, path): (PackageId, &str),
    root: Arc<ParsedModule>,
    is_flag_set: &dyn Fn(&str) -> bool,
) -> Program {
    let mut linker = Linker {
        loader,
        is_flag_set,
        modules: IndexVec::default(),
        module_ids: HashMap::default(),
        resolved_modules: HashMap::default(),
        selected_items: HashMap::default(),
        member_names: HashMap::with_capacity_and_hasher(256, RandomState::default()),
        exporters_by_name: HashMap::default(),
        declarations: IndexVec::default(),
        ast: Ast::default(),
        scopes: Scopes::default(),
        errors: DiagnosticBuffer::default(),
        warnings: DiagnosticBuffer::default(),
    };
    if let Ok(root) = linker.add_module(package, path, root, None) {
        linker.module_ids.insert((package, path.into()), Ok(Some(root)));
        linker.reach_root_declarations(root);
    }
    while linker.ast.decls.len() < linker.declarations.len() {
        linker.instantiate_next_declaration();
    }
    linker.check_interface();
    linker.merge_filters();
    let Linker { modules, declarations, ast, errors, warnings, .. } = linker;
    Program { modules, declarations, ast, diagnostics: [errors.0, warnings.0].concat() }
}

/// Proof that an error has been reported.
#[derive(Clone, Copy, Debug)]
struct Reported;

type LinkResult<T> = Result<T, Reported>;

struct Linker<'a> {
    loader: &'a mut dyn Loader,
    is_flag_set: &'a dyn Fn(&str) -> bool,
    modules: IndexVec<ModuleId, LinkedModule>,
    /// The result of each load. `None` is a module that does not exist.
    module_ids: HashMap<(PackageId, Box<str>), LinkResult<Option<ModuleId>>, RandomState>,
    /// Keyed by the offset of a path's last segment, which the imports of a collection share.
    resolved_modules: HashMap<u32, ModuleId, RandomState>,
    /// The active item of each name that has several, keyed by its first one.
    selected_items: HashMap<(ModuleId, Item, Namespace), LinkResult<Option<Item>>, RandomState>,
    member_names: HashMap<String, Symbol, RandomState>,
    /// The modules that are imported by wildcard and have an item of each name.
    exporters_by_name: HashMap<String, Vec<ModuleId>, RandomState>,
    /// Those that `ast` does not have yet are the work list.
    declarations: IndexVec<DeclId, Declaration>,
    ast: Ast<'static>,
    scopes: Scopes,
    errors: DiagnosticBuffer,
    warnings: DiagnosticBuffer,
}

impl Linker<'_> {
    #[cold]
    fn report(&mut self, build: impl FnOnce(&Self) -> Diagnostic) -> Reported {
        let mut errors = std::mem::take(&mut self.errors);
        errors.report(|| build(self));
        self.errors = errors;
        Reported
    }

    /// `span` is the path that names the module.
    fn load_module(
        &mut self,
        package: PackageId,
        path: String,
        span: Span,
    ) -> LinkResult<Option<ModuleId>> {
        let key = (package, path.into_boxed_str());
        if let Some(&result) = self.module_ids.get(&key) {
            return result;
        }
        let result = if self.module_ids.len() >= limits::MAX_MODULES {
            let message =
                format!("the program refers to more than {} modules", limits::MAX_MODULES);
            return Err(self.report(|_| Diagnostic::error(span, message)));
        } else {
            match self.loader.load_module(package, &key.1) {
                Ok(Some(parsed)) => self.add_module(package, &key.1, parsed, Some(span)).map(Some),
                Ok(None) => Ok(None),
                Err(message) => Err(self.report(|_| Diagnostic::error(span, message))),
            }
        };
        self.module_ids.insert(key, result);
        result
    }

    /// Fails if the module has syntax errors, so that they cause no others.
    fn add_module(
        &mut self,
        package: PackageId,
        path: &str,
        parsed: Arc<ParsedModule>,
        importer: Option<Span>,
    ) -> LinkResult<ModuleId> {
        const LIMIT: usize = limits::MAX_SOURCE_BYTES;
        let previous = self.modules.as_slice().last();
        let start = previous.map_or(0, |module| module.span.end + 1);
        if start as usize + parsed.text.len() > LIMIT {
            let message =
                format!("the modules of the program are longer than {LIMIT} bytes in total");
            return Err(self.report(|_| Diagnostic::error(importer, message)));
        }
        let module = LinkedModule {
            package,
            path: path.into(),
            span: Span { start, end: start + parsed.text.len() as u32 },
            inactive: parsed.extensions.conditions.evaluate(&parsed.text, self.is_flag_set),
            is_used: false,
            symbol_offset: self.ast.globals.len().saturating_sub(Symbol::FIRST_USER_DEFINED),
            resolved_names: IndexVec::from_elem(parsed.ast.globals.len(), Symbol::NONE),
            member_names: IndexVec::from_elem(parsed.ast.globals.len(), Symbol::NONE),
            reached: IndexVec::from_elem(parsed.ast.decls.len(), None),
            wildcard_modules: None,
            is_exporter: false,
            parsed,
        };
        let symbol_count = module.symbol_offset + module.parsed.ast.globals.len();
        self.ast.globals.get_or_grow(Symbol::from_index(symbol_count - 1));
        let syntax_errors =
            module.parsed.diagnostics.iter().filter(|&diagnostic| is_error(diagnostic));
        let has_error = syntax_errors
            .inspect(|error| self.errors.report(|| module.rebase_diagnostic(error)))
            .count()
            > 0;
        let id = self.modules.push(module);
        if has_error { Err(Reported) } else { Ok(id) }
    }

    /// Adds `origin` to the program, and returns its index there.
    fn reach_declaration(&mut self, origin: Origin) -> DeclId {
        if let Some(id) = self.modules[origin.module].reached[origin.decl] {
            return id;
        }
        let id = self.declarations.next_id();
        let symbol = self.ast.globals.push(std::num::NonZeroU32::new(id.index() as u32 + 1));
        self.declarations.push(Declaration {
            origin,
            symbol,
            new_name: None,
            is_exposed: false,
            is_hidden_override: false,
        });
        self.modules[origin.module].reached[origin.decl] = Some(id);
        self.use_module(origin.module);
        id
    }

    // WESL: Side-effects and `const_assert`
    fn use_module(&mut self, id: ModuleId) {
        let module = &mut self.modules[id];
        if std::mem::replace(&mut module.is_used, true) {
            return;
        }
        let (module, ast) = (&*module, &mut self.ast);
        let parsed = Arc::clone(&module.parsed);
        for (names, merged) in
            [(&parsed.ast.enables, &mut ast.enables), (&parsed.ast.requires, &mut ast.requires)]
        {
            let active = names.iter().filter(|name| module.inactive.is_active(name.span));
            merged.extend(active.map(|&name| instantiate::rebase_ident(module, name)));
        }
        for (decl, node) in parsed.ast.decls.iter() {
            if matches!(node.kind, DeclKind::ConstAssert(_))
                && self.modules[id].inactive.is_active(node.span)
            {
                self.reach_declaration(Origin { module: id, decl });
            }
        }
        self.load_wildcard_modules(id);
    }

    fn get_visibility(&self, Origin { module, decl }: Origin) -> Visibility {
        let module = &self.modules[module];
        let default = match self.loader.has_manifest(module.package) {
            true => Visibility::Package,
            false => Visibility::Public,
        };
        module.parsed.get_visibility(decl).unwrap_or(default)
    }

    /// The path of a module, from its package's name.
    fn format_module_path(&self, package: PackageId, path: &str) -> String {
        let name = self.loader.get_package_name(package);
        if path.is_empty() { name.to_owned() } else { format!("{name}::{path}") }
    }
}

impl Program {
    /// The modules that were loaded, in the order of their spans.
    pub fn modules(&self) -> &[LinkedModule] {
        self.modules.as_slice()
    }

    /// The errors of parsing and of name resolution, with any warnings.
    pub fn get_errors(&self) -> Option<Vec<Diagnostic>> {
        let mut diagnostics = self.diagnostics.clone();
        crate::sort_and_truncate(&mut diagnostics);
        // Each use of a broken import reports it.
        diagnostics.dedup();
        diagnostics.iter().any(is_error).then_some(diagnostics)
    }

    /// The name of a declaration in the program, which is empty for a `const_assert`.
    pub(crate) fn get_name<'a>(
        modules: &'a IndexVec<ModuleId, LinkedModule>,
        declaration: &'a Declaration,
    ) -> &'a str {
        let parsed = &modules[declaration.origin.module].parsed;
        let declared = || parsed.get_symbol_text(parsed.ast[declaration.origin.decl].name.symbol);
        declaration.new_name.as_deref().unwrap_or_else(declared)
    }

    /// Validates the program, as [`parse_and_check`](crate::parse_and_check) does a WGSL module.
    pub fn check(&mut self, features: Features) -> Result<CheckedModule, Vec<Diagnostic>> {
        if let Some(errors) = self.get_errors() {
            return Err(errors);
        }
        let mut symbols = SymbolTable::with_len(self.ast.globals.len());
        for module in self.modules.as_slice() {
            let texts = module.parsed.symbol_spans.iter().map(|&span| module.parsed.get_text(span));
            symbols.set_texts(
                Symbol::from_index(Symbol::FIRST_USER_DEFINED + module.symbol_offset),
                texts,
            );
        }
        for declaration in self.declarations.as_slice() {
            symbols.set_texts(declaration.symbol, [Self::get_name(&self.modules, declaration)]);
        }
        let files =
            self.modules.as_slice().iter().map(|module| (module.span.start, &*module.parsed.text));
        let source = SourceText::from_files(files);
        let ast = std::mem::take(&mut self.ast).replace_text(source, symbols);
        let result = crate::check_ast(&ast, features, self.diagnostics.clone());
        self.ast = ast.replace_text(SourceText::default(), SymbolTable::default());
        result
    }
}
