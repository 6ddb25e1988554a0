//! Alias analysis: per-function read and write sets of root identifiers, checked at call sites.
//!
//! WGSL: Alias Analysis. Unreachable code counts, so the analysis runs during checking, on the root
//! identifier that each operand carries, and not on the IR.

use smallvec::SmallVec;
use wgslc_ir::{
    Diagnostic, FunctionId, GlobalId, Id, IndexVec, LazyVec, MemoryAttributes, Span, Use, define_id,
};

use super::{Checker, Operand};
use crate::Departure;
use crate::syntax::{Ast, DeclId, ExprId, LocalId, Parameter};

define_id!(
    /// The root identifier of a pointer or reference: a variable or a pointer parameter.
    /// Locals are numbered first, and module-scope declarations follow.
    pub RootId
);

impl RootId {
    #[inline]
    pub fn from_local(local: LocalId) -> Self {
        Self::from_index(local.index())
    }

    pub fn as_local(self, ast: &Ast) -> Option<LocalId> {
        (self.index() < ast.locals.len()).then(|| LocalId::from_index(self.index()))
    }
}

bitflags::bitflags! {
    /// The kinds of access that a function or its callees make through a root identifier.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct MemoryAccess: u8 {
        const READ = 1;
        const WRITE = 1 << 1;
    }
}

impl MemoryAccess {
    fn conflicts_with(self, other: Self) -> bool {
        !self.is_empty() && !other.is_empty() && (self | other).contains(Self::WRITE)
    }
}

pub struct AliasAnalysis {
    /// The accesses to each local by its function, and to each module-scope variable by the
    /// current function. Indexed by `RootId`.
    accesses: SmallVec<[MemoryAccess; 128]>,
    /// Each function's accesses to the module-scope variables that it names, in function order.
    global_accesses: SmallVec<[(FunctionId, RootId, MemoryAccess); 16]>,
    global_arguments: LazyVec<GlobalArgument>,
}

/// A pointer argument whose root identifier is a module-scope variable.
struct GlobalArgument {
    root: RootId,
    callee: FunctionId,
    /// The callee's accesses through the parameter.
    access: MemoryAccess,
    span: Span,
}

/// The module-scope variables that a function reads and writes, with one bit per variable.
#[derive(Clone, Copy, Default)]
struct AccessSets {
    read: u64,
    written: u64,
}

impl AliasAnalysis {
    #[inline]
    pub fn new(ast: &Ast) -> Self {
        let root_count = ast.locals.len() + ast.decls.len();
        Self {
            accesses: SmallVec::from_elem(MemoryAccess::empty(), root_count),
            global_accesses: SmallVec::new(),
            global_arguments: LazyVec::default(),
        }
    }
}

impl Checker<'_> {
    #[inline]
    pub fn get_global_root(&self, decl: DeclId) -> RootId {
        RootId::from_index(self.ast.locals.len() + decl.index())
    }

    /// The span of the name in the declaration of `root`.
    #[cold]
    pub fn get_root_span(&self, root: RootId) -> Span {
        match root.index().checked_sub(self.ast.locals.len()) {
            Some(index) => self.ast[DeclId::from_index(index)].name.span,
            None => self.ast[LocalId::from_index(root.index())].name.span,
        }
    }

    /// Records `access` through `operand`, if that is a pointer or reference.
    #[inline]
    pub fn record_access(&mut self, operand: Operand, access: MemoryAccess) {
        if let Some(root) = operand.root() {
            self.aliasing.accesses[root.index()] |= access;
        }
    }

    /// Moves the accesses to the variable `decl` into the sets of `function`, after its body.
    pub fn record_global_access(&mut self, function: FunctionId, decl: DeclId, global: GlobalId) {
        let root = self.get_global_root(decl);
        let access = std::mem::take(&mut self.aliasing.accesses[root.index()]);
        if access.contains(MemoryAccess::WRITE) {
            self.module.globals[global].memory |= MemoryAttributes::WRITTEN;
        }
        if !access.is_empty() {
            self.aliasing.global_accesses.push((function, root, access));
        }
    }

    /// Checks that the pointer arguments of a call do not alias, and records the callee's accesses
    /// through them.
    #[cold]
    #[inline(never)]
    pub fn check_pointer_arguments(
        &mut self,
        callee: FunctionId,
        parameters: &[Parameter],
        operands: &[Operand],
        exprs: &[ExprId],
    ) {
        for (index, operand) in operands.iter().enumerate() {
            let Some(root) = operand.root() else { continue };
            let get_access = |index: usize| {
                self.aliasing.accesses[RootId::from_local(parameters[index].local).index()]
            };
            let (access, span) = (get_access(index), self.get_span(exprs[index]));
            let is_conflict = |&other: &usize| {
                operands[other].root() == Some(root) && access.conflicts_with(get_access(other))
            };
            if let Some(other) = (0..index).find(is_conflict) {
                _ = self.report_departure(Departure::AliasedPointers, || {
                    let name = self.quote_span(self.get_root_span(root));
                    Diagnostic::error(span, format!("two arguments point into `{name}`"))
                        .with_label(self.get_span(exprs[other]), "the other argument")
                        .with_note(
                            "the function writes through one of them and also uses the other",
                        )
                });
            }
            self.aliasing.accesses[root.index()] |= access;
            if root.as_local(self.ast).is_none() && !access.is_empty() {
                self.aliasing.global_arguments.push(GlobalArgument { root, callee, access, span });
            }
        }
    }

    /// Reports each callee that accesses a module-scope variable by name and through an argument,
    /// if either access is a write.
    ///
    /// Only the variables that are passed by pointer are propagated through the call graph, in
    /// batches of 64.
    #[inline]
    pub fn check_global_aliasing(&mut self) {
        if !self.aliasing.global_arguments.is_empty() {
            self.check_global_arguments();
        }
    }

    #[cold]
    #[inline(never)]
    fn check_global_arguments(&mut self) {
        let mut arguments = std::mem::take(&mut self.aliasing.global_arguments);
        arguments.sort_by_key(|argument| argument.root);
        let groups: Vec<_> = arguments.chunk_by(|left, right| left.root == right.root).collect();
        for batch in groups.chunks(u64::BITS as usize) {
            let roots = batch[0][0].root..=batch[batch.len() - 1][0].root;
            let find_bit = |root| batch.binary_search_by_key(&root, |group| group[0].root).ok();
            let sets =
                self.compute_access_sets(|root| roots.contains(&root).then(|| find_bit(root))?);
            for (bit, group) in batch.iter().enumerate() {
                for argument in *group {
                    let AccessSets { read, written } = sets[argument.callee];
                    let [is_read, is_written] = [read, written].map(|set| set >> bit & 1 == 1);
                    if is_written || is_read && argument.access.contains(MemoryAccess::WRITE) {
                        _ = self.report_departure(Departure::AliasedPointers, || {
                            self.describe_global_alias(argument, is_written)
                        });
                    }
                }
            }
        }
    }

    /// The transitive access sets of each function, over the variables that `find_bit` maps.
    fn compute_access_sets(
        &self,
        find_bit: impl Fn(RootId) -> Option<usize>,
    ) -> IndexVec<FunctionId, AccessSets> {
        let mut sets = IndexVec::from_elem(self.module.functions.len(), AccessSets::default());
        for &(function, root, access) in &self.aliasing.global_accesses {
            if let Some(bit) = find_bit(root) {
                sets[function].read |= u64::from(access.contains(MemoryAccess::READ)) << bit;
                sets[function].written |= u64::from(access.contains(MemoryAccess::WRITE)) << bit;
            }
        }
        // A callee has a lower id than its callers.
        for (caller, function) in self.module.functions.iter() {
            for &used in &self.module.uses[function.uses] {
                if let Use::Function(callee) = used {
                    let AccessSets { read, written } = sets[callee];
                    sets[caller].read |= read;
                    sets[caller].written |= written;
                }
            }
        }
        sets
    }

    fn describe_global_alias(&self, argument: &GlobalArgument, writes_by_name: bool) -> Diagnostic {
        let name = self.quote_span(self.get_root_span(argument.root));
        let callee = self.quote_span(self.module.functions[argument.callee].span);
        let get_verb = |writes| if writes { "writes" } else { "reads" };
        let message = format!("`{callee}` accesses `{name}` both through this pointer and by name");
        Diagnostic::error(argument.span, message).with_note(format!(
            "it, or a function that it calls, {} through the pointer and {} `{name}` directly",
            get_verb(argument.access.contains(MemoryAccess::WRITE)),
            get_verb(writes_by_name),
        ))
    }
}
