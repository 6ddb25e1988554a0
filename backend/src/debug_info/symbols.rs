//! The source's names and scopes, which `NonSemantic.Shader.DebugInfo.100` describes.

use super::Line;
use std::collections::BTreeMap;
use wgslc_ir::{FunctionId, GlobalId, IndexVec, InstId, Span, TypeId, define_id};

define_id!(
    /// A function or a block of the source.
    pub ScopeId
);

#[derive(Clone, Debug, Default)]
pub struct DebugSymbols<'a> {
    /// A scope follows its parent.
    pub scopes: IndexVec<ScopeId, DebugScope>,
    /// The innermost scope of each instruction of the module.
    pub inst_scopes: IndexVec<InstId, Option<ScopeId>>,
    /// The outermost scope of each function of the module. `None` for a generated function.
    pub function_scopes: IndexVec<FunctionId, Option<ScopeId>>,
    /// The source functions, by their outermost scope.
    pub functions: BTreeMap<ScopeId, DebugFunction<'a>>,
    /// Keyed by the id in an `Op::DebugValue` or an `Op::DebugDeclare`.
    pub locals: BTreeMap<InstId, DebugLocal<'a>>,
    /// The variables of the module that the source declares.
    pub globals: Vec<(GlobalId, DebugName<'a>)>,
    /// The structures and members that the source declares, by their span.
    pub type_names: BTreeMap<Span, DebugName<'a>>,
    /// The file of the compilation unit.
    pub root_file: usize,
    pub is_optimized: bool,
}

/// An identifier, as its declaration spells it.
#[derive(Clone, Debug)]
pub struct DebugName<'a> {
    pub text: &'a str,
    pub line: Line,
}

#[derive(Clone, Copy, Debug)]
pub struct DebugScope {
    /// `None` for a function.
    pub parent: Option<ScopeId>,
    /// The outermost scope that contains it, or itself.
    pub function: ScopeId,
    pub line: Line,
}

#[derive(Clone, Debug)]
pub struct DebugFunction<'a> {
    pub name: DebugName<'a>,
    /// The return type, then the type of each parameter.
    pub signature: Vec<TypeId>,
}

/// A parameter, a `let` or a `var`.
#[derive(Clone, Debug)]
pub struct DebugLocal<'a> {
    pub name: DebugName<'a>,
    pub scope: ScopeId,
    /// The 1-based position of a parameter.
    pub argument_number: Option<u32>,
}
