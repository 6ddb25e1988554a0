//! Module-scope declarations: depth-first traversal in dependency order, cycle detection and static
//! uses.

mod address_space;
mod function;
mod structure;
mod uniform_layout;
mod value;
mod variable;

use foldhash::fast::RandomState;
use hashbrown::HashSet;
use smallvec::SmallVec;
use wgslc_ir::{Diagnostic, FunctionId, GlobalId, List, TypeId, Use, limits};

use super::{Checked, Checker, Operand, Reported};
use crate::syntax::{Decl, DeclId, DeclKind, ExprId, GlobalReference};
pub use function::Signature;

/// The traversal state of a module-scope declaration, or the result of checking it.
#[derive(Clone, Copy)]
pub enum DeclState {
    Unvisited,
    /// Its dependencies are being checked, so a reference to it closes a cycle.
    InProgress,
    Error,
    /// A `const_assert` that holds. It declares no identifier.
    ConstAssert,
    /// A `const`, `override` or `var`, with the static use that a reference to it implies.
    Value(Operand, Option<Use>),
    /// A structure or alias, with the overrides that its element count references.
    Type(TypeId, List<Use>),
    Function(FunctionId),
}

/// An in-progress declaration and its unvisited references.
type TraversalFrame<'t> = (DeclId, &'t [GlobalReference]);

impl<'t> Checker<'t> {
    /// Checks each declaration after its dependencies, and otherwise in source order.
    pub fn check_declarations(&mut self) {
        let ast = self.ast;
        let mut stack = SmallVec::<[TraversalFrame; 8]>::new();
        for root in ast.decls.ids() {
            if !matches!(self.decl_states[root], DeclState::Unvisited) {
                continue;
            }
            let mut frame = Some(self.begin_declaration(root));
            while let Some((decl, references)) = frame {
                let Some((reference, rest)) = references.split_first() else {
                    self.decl_states[decl] =
                        self.check_declaration(decl).unwrap_or(DeclState::Error);
                    frame = stack.pop();
                    continue;
                };
                frame = Some((decl, rest));
                match ast.find_global(reference.symbol).map(|next| (next, self.decl_states[next])) {
                    Some((next, DeclState::Unvisited)) => {
                        stack.extend(frame.replace(self.begin_declaration(next)))
                    }
                    Some((next, DeclState::InProgress)) => {
                        self.report_cycle(&stack, decl, next, reference)
                    }
                    _ => {}
                }
            }
        }
    }

    fn begin_declaration(&mut self, decl: DeclId) -> TraversalFrame<'t> {
        self.decl_states[decl] = DeclState::InProgress;
        (decl, &self.ast[self.ast[decl].references])
    }

    // WGSL: Declaration and Scope
    #[cold]
    fn report_cycle(
        &self,
        stack: &[TraversalFrame],
        last: DeclId,
        first: DeclId,
        reference: &GlobalReference,
    ) {
        const MAX_LISTED_NAMES: usize = 8;
        self.report_diagnostic(|| {
            let quote_name =
                |decl: DeclId| format!("`{}`", self.quote_span(self.ast[decl].name.span));
            let decls = stack.iter().map(|&(decl, _)| decl).chain([last]);
            let mut cycle: Vec<_> = decls
                .skip_while(|&decl| decl != first)
                .take(MAX_LISTED_NAMES + 1)
                .map(quote_name)
                .collect();
            if let Some(extra) = cycle.get_mut(MAX_LISTED_NAMES) {
                "...".clone_into(extra);
            }
            let message = match self.ast[first].kind {
                DeclKind::Function(_) => {
                    format!("{} is recursive, which WGSL does not allow", quote_name(first))
                }
                _ => format!("{} is defined in terms of itself", quote_name(first)),
            };
            let error = Diagnostic::error(self.get_span(reference.expr), message)
                .with_label(self.ast[first].name.span, "declared here");
            if first == last {
                error
            } else {
                error.with_note(format!(
                    "the cycle is {} -> {}",
                    cycle.join(" -> "),
                    quote_name(first)
                ))
            }
        });
    }

    fn check_declaration(&mut self, id: DeclId) -> Checked<DeclState> {
        let decl = &self.ast[id];
        self.pipeline_checks.clear();
        match decl.kind {
            DeclKind::Var(var) => self.check_global_variable(id, var),
            DeclKind::Const(value) => {
                let operand = self.check_const_declaration(value)?;
                self.record_constant(decl.name, operand);
                Ok(DeclState::Value(operand, None))
            }
            DeclKind::Override { ty, initializer } => {
                self.check_override_declaration(decl, ty, initializer)
            }
            DeclKind::Alias(ty) => {
                Ok(DeclState::Type(self.resolve_type(ty)?, self.collect_uses(decl)))
            }
            DeclKind::Struct(members) => {
                Ok(DeclState::Type(self.check_structure(decl, members)?, List::EMPTY))
            }
            DeclKind::Function(function) => {
                Ok(DeclState::Function(self.check_function(decl, function)))
            }
            DeclKind::ConstAssert(condition) => {
                self.check_const_assert(condition).map(|()| DeclState::ConstAssert)
            }
            DeclKind::Invalid => Err(Reported),
        }
    }

    /// Collects the variables, overrides and functions that `decl` references, directly or through
    /// an alias.
    // WGSL: Shader Interface
    fn collect_uses(&mut self, decl: &Decl) -> List<Use> {
        self.collect_uses_with(decl, |_, _, _, _| {})
    }

    /// Like [`Self::collect_uses`], and calls `visit_variable` with the first reference to each
    /// variable.
    #[inline(always)]
    fn collect_uses_with(
        &mut self,
        decl: &Decl,
        mut visit_variable: impl FnMut(&mut Self, DeclId, GlobalId, ExprId),
    ) -> List<Use> {
        let start = self.module.uses.item_count();
        let mut aliased = Vec::new();
        for reference in &self.ast[decl.references] {
            let Some(referenced) = self.ast.find_global(reference.symbol) else { continue };
            match self.decl_states[referenced] {
                DeclState::Value(_, Some(used)) => {
                    self.module.uses.push(used);
                    if let Use::Global(global) = used {
                        visit_variable(self, referenced, global, reference.expr);
                    }
                }
                DeclState::Function(id) => self.module.uses.push(Use::Function(id)),
                DeclState::Type(_, uses) if !uses.is_empty() => aliased.push(uses),
                _ => {}
            }
        }
        if !aliased.is_empty() {
            self.add_aliased_uses(decl, start, &aliased);
        }
        self.module.uses.list_since(start)
    }

    /// Appends the overrides in `lists` that are not already in `module.uses[start..]`.
    #[cold]
    fn add_aliased_uses(&mut self, decl: &Decl, start: usize, lists: &[List<Use>]) {
        let uses = &self.module.uses;
        if uses.item_count() + lists.iter().map(|list| list.len()).sum::<usize>()
            > limits::MAX_STATIC_USES
        {
            let limit = limits::MAX_STATIC_USES;
            self.report_error(
                decl.name.span,
                format_args!("declarations use one another more than {limit} times"),
            );
            return;
        }
        let mut seen: HashSet<_, RandomState> =
            uses[uses.list_since(start)].iter().copied().collect();
        let added: Vec<_> = lists
            .iter()
            .flat_map(|&list| &uses[list])
            .copied()
            .filter(|&used| seen.insert(used))
            .collect();
        self.module.uses.add_list(added);
    }
}
