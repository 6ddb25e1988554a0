//! Semantic analysis: a single pass over the AST, in dependency order, that resolves identifiers,
//! checks types, evaluates const-expressions and emits the checked IR.
//!
//! An invalid construct yields `Err(Reported)`. The error propagates to dependent constructs
//! without further diagnostics, and independent constructs are still checked.

mod aliasing;
mod buffer_size;
mod builtin_call;
mod constant_departures;
mod declaration;
mod directive;
mod emit;
mod expression;
mod interface;
mod operand;
mod report;
mod scalar_rules;
mod source_text;
mod statement;
mod subgroup_matrix;

use std::cell::RefCell;

use smallvec::SmallVec;
use wgslc_ir::{
    Constants, Diagnostic, Dialect, Features, FunctionFlags, IndexVec, InstructionArena, Lazy,
    List, Module, Name, Names, PipelineCheck, Pool, RequiredBufferSizes, Span, TypeId, Types,
};

use crate::syntax::{self, Ast, DeclId, DeclKind, ExprId, LocalId, Symbol};
use aliasing::{AliasAnalysis, MemoryAccess};
use constant_departures::RoundingCache;
use declaration::{DeclState, Signature};
use expression::{Call, MAX_OPERATOR_RECURSION};
use interface::{Restriction, RestrictionCause, RestrictionSet};
use operand::{EvaluationStage, ExprCategory, Operand, ViewExtent};
use report::{DiagnosticSink, Reported};
use statement::ControlFlowContext;

/// The result of a check whose error, if any, is already in the [`DiagnosticSink`].
type Checked<T> = Result<T, Reported>;

/// Checks `ast` and appends errors and warnings to `diagnostics`, unsorted.
///
/// The module is complete and valid only if neither the parser nor the checker reported an error.
#[inline]
pub fn check(ast: &Ast, features: Features, diagnostics: &mut Vec<Diagnostic>) -> Module {
    let mut checker = Checker::new(ast, features);
    checker.check_directives();
    checker.check_declarations();
    if checker.module.overrides.len() > 1 {
        checker.check_override_ids();
    }
    if checker.check_entry_point_uses().is_ok() {
        checker.check_resources();
        if checker.module.entry_points.iter().any(|entry| entry.stage.dialect() != Dialect::Webgpu)
        {
            checker.check_payload_uses();
        }
    }
    checker.check_global_aliasing();
    if let Some(sink) = checker.sink.take().into_inner() {
        sink.drain_into(&mut checker.module, diagnostics);
    }
    checker.module
}

struct Checker<'t> {
    ast: &'t Ast<'t>,
    module: Module,

    /// The supported language features, plus the extensions that the shader enables.
    enabled_features: Features,
    sink: RefCell<Lazy<DiagnosticSink>>,

    decl_states: IndexVec<DeclId, DeclState>,
    locals: IndexVec<LocalId, Checked<Operand>>,
    /// Indexed by `FunctionId`.
    signatures: SmallVec<[Signature; 8]>,
    parameter_types: SmallVec<[Checked<TypeId>; 16]>,
    /// For each function in turn, the first construct that causes each of its stage restrictions.
    restrictions: SmallVec<[Restriction; 8]>,
    /// Counts towards `limits::MAX_TOTAL_INTERFACE_MEMBERS`.
    interface_member_count: usize,
    /// The member declarations, indexed by `StructId`. Empty for any other type.
    declared_members: SmallVec<[List<syntax::Member>; 16]>,
    /// The most recent index of each symbol in a large structure, which avoids most linear searches.
    member_index_cache: IndexVec<Symbol, u16>,
    /// The types already validated against the uniform address space's layout constraints.
    has_uniform_layout: IndexVec<TypeId, bool>,

    aliasing: AliasAnalysis,
    required_buffer_sizes: RequiredBufferSizes,
    rounding_cache: RoundingCache,

    function: FunctionState,
    /// The pipeline-creation checks of the current declaration.
    pipeline_checks: Vec<PipelineCheck>,
    /// Set in the right operand of `false &&` and `true ||`, which is type-checked only.
    is_unevaluated: bool,
    /// What remains of `MAX_OPERATOR_RECURSION` in the current expression.
    recursion_budget: u32,
}

/// The state of the function being checked.
#[derive(Default)]
struct FunctionState {
    flags: FunctionFlags,
    stage_restrictions: RestrictionSet,
    parameters: List<syntax::Parameter>,
    /// The return type and its type expression.
    return_type: Option<(Checked<TypeId>, ExprId)>,
    control_flow: ControlFlowContext,
    /// Set if error recovery skipped statements, which makes behavior analysis unreliable.
    has_syntax_errors: bool,
    /// Set in a loop that has no exit other than `discard`, which then also returns.
    returns_after_discard: bool,
    /// In a `continuing` block: the locals whose declarations a `continue` bypasses, sorted, each
    /// with the span of that `continue`.
    bypassed_locals: Vec<(LocalId, Span)>,
    /// The function's first instruction, or `None` once the function is checked.
    start: Option<wgslc_ir::InstId>,
    /// Collects resource uses from unreachable code before it is removed.
    scanner: wgslc_ir::UsageScanner,
}

/// The number of declarations of each kind, used to preallocate the module's tables.
#[derive(Default)]
struct DeclarationCounts {
    constants: usize,
    variables: usize,
    functions: usize,
    structs: usize,
    members: usize,
    /// References from functions to non-local identifiers.
    global_references: usize,
}

impl DeclarationCounts {
    fn from_ast(ast: &Ast) -> Self {
        let mut counts = Self::default();
        for decl in ast.decls.as_slice() {
            match decl.kind {
                DeclKind::Const(_) => counts.constants += 1,
                DeclKind::Var(_) => counts.variables += 1,
                DeclKind::Function(_) => {
                    counts.functions += 1;
                    counts.global_references += decl.references.len();
                }
                DeclKind::Struct(members) => {
                    counts.structs += 1;
                    counts.members += members.len();
                }
                _ => {}
            }
        }
        counts
    }
}

impl<'t> Checker<'t> {
    #[inline(always)]
    fn new(ast: &'t Ast<'t>, supported_features: Features) -> Self {
        let (counts, expr_count) = (DeclarationCounts::from_ast(ast), ast.exprs.len());
        Self {
            ast,
            module: Module {
                globals: IndexVec::with_capacity(counts.variables),
                functions: IndexVec::with_capacity(counts.functions),
                code: InstructionArena::with_capacity(expr_count),
                declared_constants: Vec::with_capacity(counts.constants),
                uses: Pool::with_capacity(counts.global_references),
                features: supported_features,
                ..Module::from_tables(
                    ast.source.as_unlinked().map_or_else(Names::default, Names::from_source),
                    Types::with_capacity(2 * counts.structs + counts.variables, counts.members),
                    Constants::with_capacity(12 + expr_count / 16),
                )
            },
            enabled_features: supported_features,
            sink: RefCell::default(),
            decl_states: IndexVec::from_elem(ast.decls.len(), DeclState::Unvisited),
            locals: IndexVec::from_elem(ast.locals.len(), Err(Reported)),
            signatures: SmallVec::new(),
            parameter_types: SmallVec::new(),
            restrictions: SmallVec::new(),
            interface_member_count: 0,
            declared_members: SmallVec::new(),
            member_index_cache: IndexVec::default(),
            has_uniform_layout: IndexVec::default(),

            aliasing: AliasAnalysis::new(ast),
            required_buffer_sizes: RequiredBufferSizes::default(),
            rounding_cache: RoundingCache::default(),
            function: FunctionState::default(),
            pipeline_checks: Vec::new(),
            is_unevaluated: false,
            recursion_budget: MAX_OPERATOR_RECURSION,
        }
    }

    #[inline]
    fn dialect(&self) -> Dialect {
        self.module.features.dialect
    }

    #[inline]
    fn get_span(&self, expr: ExprId) -> Span {
        self.ast[expr].span
    }

    /// Adds a declared name to the module.
    #[inline]
    fn add_name(&mut self, name: syntax::Ident) -> Name {
        match self.ast.source.as_unlinked() {
            Some(_) => self.module.names.add_span(name.span),
            None => self.module.names.add(self.ast.get_text(name.symbol)),
        }
    }
}
