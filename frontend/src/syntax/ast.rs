//! The abstract syntax tree, stored in flat arenas and indexed by typed ids.
//!
//! The parser performs these type-independent checks and reports their errors:
//! - **Local name resolution.** A use of a parameter or local is an [`ExprKind::Local`]. Any other
//!   identifier is an [`ExprKind::Name`], resolved by [`Ast::find_global`] or else
//!   [`Symbol::as_predeclared`].
//! - **Redeclarations**, in functions and at module scope (but not of structure members).
//! - **Attributes**: unknown name, duplicate, wrong argument count, invalid target.
//! - **Diagnostic filters**, both directives and attributes. They appear only in [`Ast::filters`].
//! - **Literals**: their values and range errors (but not whether `f16` is enabled).
//!
//! Parentheses have no node. A type is an expression: an identifier with an optional template list.

use std::num::NonZeroU32;

use wgslc_ir::{
    BinaryOp, Id, IndexVec, Lazy, LazyBTreeMap, LazyVec, List, Pool, Scalar, ScalarValue, Span,
    UnaryOp, define_id,
};

use super::source_text::SourceText;
use super::symbol::{Symbol, SymbolTable};
use crate::filters::DiagnosticFilters;

define_id!(
    /// A module-scope declaration. Ids are in source order.
    pub DeclId
);
define_id!(pub ExprId);
define_id!(
    /// A parameter, or a `let`, `const` or `var` in a function. Unique in the module.
    pub LocalId
);
define_id!(pub ForId);

/// A parsed module. Index it with any of its ids or lists: `ast[expr]`, `ast[block]`.
#[derive(Debug, Default)]
pub struct Ast<'s> {
    pub source: SourceText<'s>,
    pub symbols: SymbolTable<'s>,
    /// The names in `enable` directives, not yet checked.
    pub enables: LazyVec<Ident>,
    /// The names in `requires` directives, not yet checked.
    pub requires: LazyVec<Ident>,
    pub filters: DiagnosticFilters,
    pub decls: IndexVec<DeclId, Decl>,
    pub exprs: IndexVec<ExprId, Expr>,
    pub locals: IndexVec<LocalId, Local>,
    /// Whether error recovery skipped text that may contain a declaration. If so, unresolved
    /// identifiers are not reported.
    pub has_skipped_declarations: bool,
    /// The reserved words that are used as names. Each has been reported.
    pub reserved_names: LazyBTreeMap<Symbol, ()>,
    /// For each symbol, the index of its module-scope declaration plus 1.
    pub(crate) globals: IndexVec<Symbol, Option<NonZeroU32>>,
    pub(crate) for_loops: IndexVec<ForId, ForLoop>,
    pub(crate) expr_lists: Pool<ExprId>,
    pub(crate) statements: Pool<Stmt>,
    pub(crate) if_arms: Pool<IfArm>,
    pub(crate) cases: Lazy<Pool<Case>>,
    pub(crate) selectors: Lazy<Pool<Selector>>,
    pub(crate) attributes: Pool<Attribute>,
    pub(crate) members: Pool<Member>,
    pub(crate) parameters: Pool<Parameter>,
    pub(crate) references: Pool<GlobalReference>,
}

impl<'s> Ast<'s> {
    /// Returns the same tree over other text. That lets its owner keep it without a borrow.
    pub(crate) fn replace_text<'t>(
        self,
        source: SourceText<'t>,
        symbols: SymbolTable<'t>,
    ) -> Ast<'t> {
        Ast {
            source,
            symbols,
            enables: self.enables,
            requires: self.requires,
            filters: self.filters,
            decls: self.decls,
            exprs: self.exprs,
            locals: self.locals,
            has_skipped_declarations: self.has_skipped_declarations,
            reserved_names: self.reserved_names,
            globals: self.globals,
            for_loops: self.for_loops,
            expr_lists: self.expr_lists,
            statements: self.statements,
            if_arms: self.if_arms,
            cases: self.cases,
            selectors: self.selectors,
            attributes: self.attributes,
            members: self.members,
            parameters: self.parameters,
            references: self.references,
        }
    }

    /// Frees the unused capacity of the large arenas, for a tree that outlives its compilation.
    pub(crate) fn shrink_to_fit(&mut self) {
        self.exprs.shrink_to_fit();
        self.locals.shrink_to_fit();
        self.expr_lists.shrink_to_fit();
        self.statements.shrink_to_fit();
        self.references.shrink_to_fit();
    }

    /// The first module-scope declaration of `symbol`. It shadows a predeclared object.
    #[inline]
    pub fn find_global(&self, symbol: Symbol) -> Option<DeclId> {
        self.globals[symbol].map(|number| DeclId::from_index(number.get() as usize - 1))
    }

    /// The source text of `symbol`.
    #[inline]
    pub fn get_text(&self, symbol: Symbol) -> &'s str {
        self.symbols.get_text(symbol)
    }

    /// The span of the name `member` in `access`, which is an [`ExprKind::Member`].
    pub fn get_member_span(&self, access: ExprId, member: Symbol) -> Span {
        let end = self[access].span.end;
        Span { start: end - self.get_text(member).len() as u32, end }
    }

    /// The locals in scope at `span`. A linear search, for diagnostics only.
    #[cold]
    pub fn find_locals_in_scope(&self, span: Span) -> impl Iterator<Item = &Local> {
        let locals = self.locals.as_slice().iter();
        locals.filter(move |local| local.scope.range().contains(&(span.start as usize)))
    }
}

/// An identifier and its span.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ident {
    pub symbol: Symbol,
    pub span: Span,
}

/// A module-scope declaration.
#[derive(Clone, Copy, Debug)]
pub struct Decl {
    /// For a `const_assert`: [`Symbol::NONE`] and the span of the keyword.
    pub name: Ident,
    pub kind: DeclKind,
    /// Never a `@diagnostic`. Only functions, variables and overrides have any.
    pub attributes: List<Attribute>,
    /// Every distinct [`ExprKind::Name`] in the declaration, including its body and attributes.
    /// Those that [`Ast::find_global`] resolves are its direct dependencies and static uses.
    pub references: List<GlobalReference>,
    pub span: Span,
}

/// The first use, in one declaration, of a name that is not a local.
#[derive(Clone, Copy, Debug)]
pub struct GlobalReference {
    pub symbol: Symbol,
    pub expr: ExprId,
}

#[derive(Clone, Copy, Debug)]
pub enum DeclKind {
    Var(Var),
    Const(ValueDecl),
    Override {
        ty: Option<ExprId>,
        initializer: Option<ExprId>,
    },
    Alias(ExprId),
    /// Has at least one member.
    Struct(List<Member>),
    Function(Function),
    ConstAssert(ExprId),
    /// A declaration with a reported error. Uses of its name must not cause further errors.
    Invalid,
}

/// The type and initializer of a `let` or `const` declaration.
#[derive(Clone, Copy, Debug)]
pub struct ValueDecl {
    pub ty: Option<ExprId>,
    pub initializer: ExprId,
}

/// `var<template> name: ty = initializer`. All three may be absent.
#[derive(Clone, Copy, Debug)]
pub struct Var {
    pub template: List<ExprId>,
    pub ty: Option<ExprId>,
    pub initializer: Option<ExprId>,
}

#[derive(Clone, Copy, Debug)]
pub struct Member {
    pub name: Ident,
    pub ty: ExprId,
    pub attributes: List<Attribute>,
}

#[derive(Clone, Copy, Debug)]
pub struct Function {
    pub parameters: List<Parameter>,
    pub return_type: Option<ExprId>,
    pub return_attributes: List<Attribute>,
    /// `None` if the closing brace is missing, which is reported. The signature remains valid.
    pub body: Option<Block>,
    /// Whether the body has syntax errors. The erroneous statements may be omitted.
    pub has_syntax_errors: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    /// The local that holds the parameter's name.
    pub local: LocalId,
    pub ty: ExprId,
    pub attributes: List<Attribute>,
}

#[derive(Clone, Copy, Debug)]
pub struct Local {
    pub name: Ident,
    pub kind: LocalKind,
    /// The source range in which the name is in scope.
    pub scope: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum LocalKind {
    Parameter,
    Let(ValueDecl),
    Const(ValueDecl),
    Var(Var),
    /// Declared by a statement with a syntax error. Its uses must not cause further errors.
    Invalid,
}

#[derive(Clone, Copy, Debug)]
pub struct Attribute {
    pub kind: AttributeKind,
    /// From the `@` to the end of the arguments.
    pub span: Span,
}

/// An attribute. Each kind appears at most once per list, and only on the targets noted below. An
/// [`Ident`] argument is a context-dependent name, which the checker resolves.
#[derive(Clone, Copy, Debug)]
pub enum AttributeKind {
    // On members.
    Align(ExprId),
    Size(ExprId),
    // On members, parameters and results.
    BlendSrc(ExprId),
    Builtin {
        value: Ident,
        depth_mode: Option<Ident>,
    },
    Interpolate {
        kind: Ident,
        sampling: Option<Ident>,
    },
    Invariant,
    Location(ExprId),
    PerPrimitive,
    // On module-scope variables.
    Binding(ExprId),
    Group(ExprId),
    Coherent,
    Volatile,
    // On overrides.
    Id(ExprId),
    // On functions.
    Compute,
    Fragment,
    Vertex,
    Task,
    /// The argument is the output variable.
    Mesh(ExprId),
    RayGeneration,
    AnyHit,
    ClosestHit,
    Miss,
    Payload(ExprId),
    IncomingPayload(ExprId),
    EarlyDepthTest(Ident),
    MustUse,
    SubgroupSize(ExprId),
    /// One to three sizes.
    WorkgroupSize(List<ExprId>),
}

impl AttributeKind {
    /// Whether it makes a function an entry point.
    pub fn is_stage(self) -> bool {
        use AttributeKind::*;
        matches!(
            self,
            Compute
                | Fragment
                | Vertex
                | Task
                | Mesh(_)
                | RayGeneration
                | AnyHit
                | ClosestHit
                | Miss
        )
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    /// Excludes parentheses around the whole expression.
    pub span: Span,
}

/// An expression. Its subexpressions have lower ids.
///
/// Chains through [`ExprKind::first_operand`] (`a + b + c`, `a.b[i].c`, `- - -a`) are unbounded, so
/// traverse them iteratively. `limits::MAX_EXPRESSION_DEPTH` bounds recursion into all other
/// subexpressions.
#[derive(Clone, Copy, Debug)]
// An explicit tag is cheaper to match on than one in the niche of a field.
#[repr(u8)]
pub enum ExprKind {
    /// The type and the [`ScalarValue::to_bits`] of a value.
    Literal(Scalar, u64),
    /// The quoted format at the start of the arguments of `debugPrintf`. Its text is its span.
    FormatString,
    Local(LocalId),
    /// A name that is not a local: module-scope, predeclared or unknown.
    Name(Symbol),
    /// `name<arguments>`, with at least one argument. `name` is a `Name` or a `Local`.
    Templated {
        name: ExprId,
        arguments: List<ExprId>,
    },
    /// `callee` is a `Name`, a `Local` or a `Templated`.
    Call {
        callee: ExprId,
        arguments: List<ExprId>,
    },
    Unary {
        op: UnaryOp,
        operand: ExprId,
    },
    /// `&operand`
    AddressOf(ExprId),
    /// `*operand`
    Deref(ExprId),
    Binary {
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
    },
    Index {
        base: ExprId,
        index: ExprId,
    },
    /// A structure member or a swizzle. See [`Ast::get_member_span`].
    Member {
        base: ExprId,
        member: Symbol,
    },
}

const _: () = assert!(size_of::<Expr>() <= 24);

impl ExprKind {
    #[inline]
    pub(crate) fn from_literal(value: ScalarValue) -> Self {
        Self::Literal(value.scalar(), value.to_bits())
    }

    /// The operand that is evaluated first, for the kinds that form chains.
    #[inline]
    pub fn first_operand(self) -> Option<ExprId> {
        match self {
            Self::Unary { operand, .. } | Self::AddressOf(operand) | Self::Deref(operand) => {
                Some(operand)
            }
            Self::Binary { left, .. } => Some(left),
            Self::Index { base, .. } | Self::Member { base, .. } => Some(base),
            _ => None,
        }
    }
}

/// The statements between two braces, without the empty ones.
/// Blocks nest no deeper than `limits::MAX_STATEMENT_DEPTH`.
pub type Block = List<Stmt>;

#[derive(Clone, Copy, Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    /// Excludes attributes and the final `;`.
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum StmtKind {
    Block(Block),
    /// A `let`, `const` or `var`.
    Declare(LocalId),
    /// `target = value`, or `target op= value`.
    Assign {
        target: ExprId,
        op: Option<BinaryOp>,
        value: ExprId,
    },
    /// `_ = value`
    Phony(ExprId),
    Increment(ExprId),
    Decrement(ExprId),
    /// Always an [`ExprKind::Call`].
    Call(ExprId),
    /// The `if` and each `else if` are one arm. `else_block` is empty if there is no `else`.
    If {
        arms: List<IfArm>,
        else_block: Block,
    },
    /// Has at least one case, unless the function has syntax errors. The checker counts the
    /// `default` selectors.
    Switch {
        selector: ExprId,
        cases: List<Case>,
    },
    /// `continuing` is empty if absent. The locals of `body` are in scope in it. In a WESL module
    /// before linking, it has a block for each conditional alternative.
    Loop {
        body: Block,
        continuing: Block,
    },
    For(ForId),
    While {
        condition: ExprId,
        body: Block,
    },
    Break,
    /// Only ever the last statement of a `continuing` block.
    BreakIf(ExprId),
    Continue,
    Return(Option<ExprId>),
    Discard,
    ConstAssert(ExprId),
}

#[derive(Clone, Copy, Debug)]
pub struct IfArm {
    pub condition: ExprId,
    pub body: Block,
}

#[derive(Clone, Copy, Debug)]
pub struct Case {
    /// At least one.
    pub selectors: List<Selector>,
    pub body: Block,
}

#[derive(Clone, Copy, Debug)]
pub enum Selector {
    Default(Span),
    Value(ExprId),
}

#[derive(Clone, Copy, Debug)]
pub struct ForLoop {
    pub initializer: Option<Stmt>,
    pub condition: Option<ExprId>,
    pub update: Option<Stmt>,
    pub body: Block,
}

macro_rules! impl_ast_index {
    ($($field:ident[$key:ty] -> $output:ty;)*) => {$(
        impl std::ops::Index<$key> for Ast<'_> {
            type Output = $output;

            #[inline]
            fn index(&self, key: $key) -> &$output {
                &self.$field[key]
            }
        }
    )*};
}

impl_ast_index! {
    decls[DeclId] -> Decl;
    exprs[ExprId] -> Expr;
    locals[LocalId] -> Local;
    for_loops[ForId] -> ForLoop;
    expr_lists[List<ExprId>] -> [ExprId];
    statements[List<Stmt>] -> [Stmt];
    if_arms[List<IfArm>] -> [IfArm];
    cases[List<Case>] -> [Case];
    selectors[List<Selector>] -> [Selector];
    attributes[List<Attribute>] -> [Attribute];
    members[List<Member>] -> [Member];
    parameters[List<Parameter>] -> [Parameter];
    references[List<GlobalReference>] -> [GlobalReference];
}
