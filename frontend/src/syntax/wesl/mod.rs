//! The syntax that WESL adds to WGSL.
//!
//! A scanner removes it from the tokens and records it in side tables, and merges each path into one
//! identifier token. The WGSL parser then builds one AST with the nodes of every condition. Plain
//! WGSL skips the scanner, and so pays nothing.

mod attributes;
mod condition;
mod imports;
mod items;
mod scanner;

use std::sync::Arc;

use smallvec::SmallVec;
use wgslc_ir::{Diagnostic, Dialect, Id, Severity, Span, named_enum};

pub(crate) use self::condition::{Conditions, InactiveRanges};
pub(crate) use self::items::Item;
use self::items::ItemTable;
use super::{Ast, DeclId, ExprKind, SourceText, Symbol, SymbolTable, lex_files, parser};

/// WESL: Import statements, Grammar
const KEYWORDS: [&str; 6] = ["as", "import", "package", "public", "self", "super"];

/// Whether `text` can be a package name, or a segment of a module path.
pub fn is_path_segment(text: &str) -> bool {
    let tokens = super::lex(text).tokens;
    matches!(tokens[..], [token, _] if token.is_identifier_or_reserved() && token.span.range() == (0..text.len()))
        && !KEYWORDS.contains(&text)
}

named_enum! {
    /// WESL: Suppressible diagnostics
    pub enum ImportRule {
        UnsupportedWildcard = "unsupported_wildcard",
        WildcardShadow = "wildcard_shadow",
        CrossPackageWildcard = "cross_package_wildcard",
        BuiltinShadow = "builtin_shadow",
    }
}

/// A diagnostic filter for an [`ImportRule`].
#[derive(Debug)]
pub(crate) struct ImportFilter {
    pub rule: ImportRule,
    /// `None` is `off`.
    pub severity: Option<Severity>,
    /// The attribute or the directive.
    pub span: Span,
    /// For an attribute, the offset of the first token after all attributes of its node.
    pub target: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Visibility {
    Private,
    Package,
    Public,
}

/// One import, after collections are flattened.
#[derive(Debug)]
pub(crate) struct Import {
    /// The last segment of the path, as an index into [`Extensions::import_segments`].
    pub last_segment: usize,
    /// The name that it binds, which is `None` for a wildcard.
    pub name: Option<Span>,
    pub is_public: bool,
    /// The statement, without its attributes.
    pub statement: Span,
}

/// The imports of a collection share their leading segments, so the paths form a tree.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ImportSegment {
    pub span: Span,
    pub parent: Option<usize>,
}

/// The segments of a path, of which most have two.
type Segments = SmallVec<[Span; 2]>;

/// What the scanner has removed from a module's tokens. Each list is in source order.
#[derive(Debug, Default)]
pub(crate) struct Extensions {
    pub imports: Vec<Import>,
    pub import_segments: Vec<ImportSegment>,
    /// The segments of each inline path. Path `n` has the symbol `first_path_symbol + n`.
    paths: Vec<Segments>,
    first_path_symbol: usize,
    pub conditions: Conditions,
    /// Each visibility keyword, with the offset of the token that follows it.
    visibilities: Vec<(u32, Visibility)>,
    pub filters: Vec<ImportFilter>,
    pub is_wildcardable: bool,
    /// The text, other than imports, that a WGSL parser would reject.
    pub removed_spans: Vec<Span>,
}

/// One WESL module. It depends on no flag and on no other module, so all permutations share it.
#[derive(Debug)]
pub struct ParsedModule {
    pub(crate) text: Arc<str>,
    /// It has no text of its own; `symbol_spans` has that of its user-defined symbols.
    pub(crate) ast: Ast<'static>,
    pub(crate) symbol_spans: Vec<Span>,
    pub(crate) extensions: Extensions,
    items: ItemTable,
    pub(crate) diagnostics: Vec<Diagnostic>,
}

impl ParsedModule {
    /// Syntax errors are kept, and are reported by each link that loads the module.
    pub fn parse(text: Arc<str>, dialect: Dialect) -> Self {
        let mut tokens = lex_files(&text, &[], dialect);
        let mut extensions = scanner::extract_extensions(&mut tokens);
        let mut diagnostics = Vec::new();
        let mut ast = parser::parse_wesl(tokens, &mut diagnostics);
        ast.shrink_to_fit();
        report_misplaced_paths(&ast, &extensions, &mut diagnostics);
        extensions.removed_spans.sort_unstable();

        let mut items = ItemTable::with_capacity(ast.decls.len() + extensions.imports.len());
        for (index, import) in extensions.imports.iter().enumerate() {
            if let Some(name) = import.name {
                items.insert(&text, name, Item::Import(index));
            }
        }
        for (id, decl) in ast.decls.iter().filter(|(_, decl)| decl.name.symbol != Symbol::NONE) {
            items.insert(&text, decl.name.span, Item::Decl(id));
        }
        let symbol_spans = ast.symbols.list_spans(&text);
        let ast = ast.replace_text(SourceText::default(), SymbolTable::default());
        Self { text, ast, symbol_spans, extensions, items, diagnostics }
    }

    /// The source text.
    pub fn text(&self) -> &Arc<str> {
        &self.text
    }

    pub(crate) fn get_text(&self, span: Span) -> &str {
        &self.text[span.range()]
    }

    pub(crate) fn get_symbol_text(&self, symbol: Symbol) -> &str {
        match symbol.as_user_defined() {
            Some(index) => self.get_text(self.symbol_spans[index]),
            None => self.ast.get_text(symbol),
        }
    }

    /// The items that bind `name`, under any condition.
    pub(crate) fn find_items(&self, name: &str) -> &[Item] {
        self.items.find(&self.text, name)
    }

    /// The names that have an item, in no particular order.
    pub(crate) fn list_item_names(&self) -> impl Iterator<Item = &str> {
        self.items.list_names().map(|span| self.get_text(span))
    }

    /// The segments of `symbol`, if it is a path.
    pub(crate) fn get_path(&self, symbol: Symbol) -> Option<&[Span]> {
        let Extensions { paths, first_path_symbol, .. } = &self.extensions;
        paths.get(symbol.index().checked_sub(*first_path_symbol)?).map(Segments::as_slice)
    }

    pub(crate) fn get_import_path(&self, import: &Import) -> Vec<Span> {
        let segments = &self.extensions.import_segments;
        let last = segments[import.last_segment];
        let chain = std::iter::successors(Some(last), |segment| Some(segments[segment.parent?]));
        let mut path: Vec<Span> = chain.map(|segment| segment.span).collect();
        path.reverse();
        path
    }

    /// The keyword of `decl`, if it has one.
    pub(crate) fn get_visibility(&self, decl: DeclId) -> Option<Visibility> {
        let (decl, keywords) = (&self.ast[decl], &self.extensions.visibilities);
        let index = keywords.partition_point(|&(offset, _)| offset < decl.span.start);
        keywords.get(index).filter(|&&(offset, _)| offset < decl.name.span.start).map(|row| row.1)
    }

    /// The span of the name that `item` binds.
    pub(crate) fn get_name_span(&self, item: Item) -> Span {
        match item {
            Item::Decl(decl) => self.ast[decl].name.span,
            Item::Import(index) => self.extensions.imports[index].name.unwrap_or_default(),
        }
    }
}

/// The parser takes a path wherever it takes an identifier, but only a use can be one.
fn report_misplaced_paths(ast: &Ast, extensions: &Extensions, diagnostics: &mut Vec<Diagnostic>) {
    if extensions.paths.is_empty() || diagnostics.iter().any(crate::is_error) {
        return;
    }
    let mut is_used = vec![false; extensions.paths.len()];
    for expr in ast.exprs.as_slice() {
        if let ExprKind::Name(symbol) = expr.kind
            && let Some(index) = symbol.index().checked_sub(extensions.first_path_symbol)
        {
            is_used[index] = true;
        }
    }
    let misplaced = extensions.paths.iter().zip(is_used).filter(|(_, is_used)| !is_used);
    diagnostics.extend(misplaced.map(|(path, _)| {
        Diagnostic::error(path[0].to(path[path.len() - 1]), "expected a name, found a path")
    }));
}
