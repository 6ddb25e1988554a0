//! Emission of structured control flow, with scope-based dominance and reachability.

use super::Builder;
use wgslc_ir::{
    BinaryOp, BlockKind, BranchTarget, ConstructStack, Function, FunctionFlags, FunctionId,
    IndexVec, InstId, InstRange, List, Name, Op, Span, TypeId, Value, define_id,
};

define_id!(
    /// A block. The instructions of an open scope dominate the next instruction.
    pub Scope
);

/// A cached value, which is valid while the scope that recorded it is open.
#[derive(Clone, Copy)]
pub struct ScopedValue {
    value: Value,
    scope: Scope,
}

#[derive(Clone, Copy)]
struct OpenConstruct {
    header: InstId,
    parent_scope: Scope,
    /// Whether a branch targets the merge block, other than one that implements a `return`.
    has_merge_edge: bool,
    has_return_edge: bool,
    has_continue_edge: bool,
    /// In an `Else` block: whether the `Then` block reaches the merge block. `has_merge_edge` is
    /// then about the `Else` block alone.
    has_then_edge: bool,
    /// The number of facts that hold at the header.
    fact_count: u32,
}

#[derive(Clone, Copy)]
struct ScopeInfo {
    is_open: bool,
    is_in_loop: bool,
}

pub struct ControlFlowState {
    scopes: IndexVec<Scope, ScopeInfo>,
    current_scope: Scope,
    /// The flattened scopes that stay open as long as the scope around them, in order.
    flattened_scopes: Vec<Scope>,
    constructs: ConstructStack<OpenConstruct>,
    is_reachable: bool,
}

impl Default for ControlFlowState {
    fn default() -> Self {
        let mut scopes = IndexVec::with_capacity(32);
        let current_scope = scopes.push(ScopeInfo { is_open: true, is_in_loop: false });
        Self {
            scopes,
            current_scope,
            flattened_scopes: Vec::new(),
            constructs: ConstructStack::default(),
            is_reachable: true,
        }
    }
}

impl ControlFlowState {
    fn open_scope(&mut self) {
        let is_in_loop = self.constructs.continue_target().is_some();
        self.current_scope = self.scopes.push(ScopeInfo { is_open: true, is_in_loop });
    }

    fn close_scope(&mut self) {
        let current = self.current_scope;
        self.scopes[current].is_open = false;
        while let Some(nested) = self.flattened_scopes.pop_if(|scope| *scope > current) {
            self.scopes[nested].is_open = false;
        }
    }

    fn open_sibling_scope(&mut self, is_reachable: bool) {
        self.close_scope();
        self.open_scope();
        self.is_reachable = is_reachable;
    }

    /// Records the edge of the branch `op`, if the current block is reachable.
    fn record_edge(&mut self, op: Op) {
        match self.constructs.resolve_branch(op).filter(|_| self.is_reachable) {
            Some(BranchTarget::Merge(index)) => self.constructs[index].has_merge_edge = true,
            Some(BranchTarget::Continuing(index)) => {
                self.constructs[index].has_continue_edge = true;
            }
            Some(BranchTarget::LoopHeader(_)) | None => {}
        }
    }

    fn begin_block(&mut self, kind: BlockKind) -> OpenConstruct {
        self.record_edge(Op::Yield);
        self.constructs.begin_block(kind);
        let construct = self.constructs.innermost_mut();
        if kind == BlockKind::Else {
            construct.has_then_edge = std::mem::take(&mut construct.has_merge_edge);
        }
        let construct = *construct;
        self.open_sibling_scope(kind != BlockKind::Continuing || construct.has_continue_edge);
        construct
    }

    fn close_construct(&mut self) -> OpenConstruct {
        self.record_edge(Op::Yield);
        let has_implicit_else = self.constructs.block_kind() == Some(BlockKind::Then);
        let construct = self.constructs.pop();
        self.close_scope();
        self.current_scope = construct.parent_scope;
        self.is_reachable = construct.has_merge_edge
            || construct.has_then_edge
            || construct.has_return_edge
            || has_implicit_else;
        construct
    }
}

impl Builder {
    /// Begins the next block of the innermost construct, and returns its header.
    fn begin_block(&mut self, kind: BlockKind) -> InstId {
        let construct = self.control_flow.begin_block(kind);
        self.facts.active.truncate(construct.fact_count as usize);
        construct.header
    }

    /// Closes the innermost construct. If only one block of an `If` reaches the merge block, its
    /// condition holds there.
    fn close_construct(&mut self) {
        let kind = self.block_kind();
        let OpenConstruct { header, has_then_edge, has_merge_edge, fact_count, .. } =
            self.control_flow.close_construct();
        self.inst_info[header].is_guard = self.is_fact_used_since(header);
        if kind == Some(BlockKind::Else) && !has_then_edge {
            return;
        }
        self.facts.active.truncate(fact_count as usize);
        if matches!(kind, Some(BlockKind::Then | BlockKind::Else)) && !has_merge_edge {
            self.assume_condition(header, kind == Some(BlockKind::Else));
        }
    }

    /// Whether the innermost construct stands in for a check that was removed.
    pub(super) fn is_in_guard(&self) -> bool {
        let innermost = self.control_flow.constructs.innermost();
        innermost.is_some_and(|construct| self.is_fact_used_since(construct.header))
    }

    #[inline]
    pub fn scope(&self) -> Scope {
        self.control_flow.current_scope
    }

    #[inline]
    pub(super) fn is_scope_open(&self, scope: Scope) -> bool {
        self.control_flow.scopes[scope].is_open
    }

    pub fn is_in_loop(&self, id: InstId) -> bool {
        self.control_flow.scopes[self.inst_info[id].scope].is_in_loop
    }

    /// Makes a cache entry for `value`, which dominates the current position.
    #[inline]
    pub fn bind_to_scope(&self, value: Value) -> Option<ScopedValue> {
        Some(ScopedValue { value, scope: self.scope() })
    }

    /// The cached value, if it dominates the current position.
    #[inline]
    pub fn get_if_dominating(&self, cached: Option<ScopedValue>) -> Option<Value> {
        cached.filter(|cached| self.is_scope_open(cached.scope)).map(|cached| cached.value)
    }

    pub fn is_defined_in_current_scope(&self, value: Value) -> bool {
        value.as_inst().is_some_and(|id| self.inst_info[id].scope == self.scope())
    }

    #[inline]
    pub fn is_reachable(&self) -> bool {
        self.control_flow.is_reachable
    }

    pub fn block_kind(&self) -> Option<BlockKind> {
        self.control_flow.constructs.block_kind()
    }

    pub fn is_in_continuing(&self) -> bool {
        self.control_flow.constructs.is_in_continuing()
    }

    /// The condition of the innermost construct, an `If`.
    pub(super) fn get_branch_condition(&self) -> Value {
        let header = self.control_flow.constructs.innermost().expect("an `If` is open").header;
        self.module.code.operands(header)[0]
    }

    /// Whether the innermost construct, if it ended here, could complete without a `return`.
    pub fn can_complete_normally(&self) -> bool {
        let falls_through = self.block_kind() == Some(BlockKind::Case) && self.is_reachable();
        let innermost = self.control_flow.constructs.innermost();
        falls_through || innermost.is_some_and(|construct| construct.has_merge_edge)
    }

    /// Whether the innermost construct is a loop whose every iteration passes the current position.
    pub fn is_executed_every_iteration(&self) -> bool {
        let constructs = &self.control_flow.constructs;
        match constructs.block_kind().zip(constructs.innermost()) {
            Some((BlockKind::LoopBody, construct)) => !construct.has_continue_edge,
            Some((kind, _)) => kind == BlockKind::Continuing,
            None => false,
        }
    }

    /// Adds a function with an empty body.
    pub fn declare_function(&mut self, name: Name, span: Span, return_type: TypeId) -> FunctionId {
        self.module.functions.push(Function {
            name,
            span,
            return_type,
            body: InstRange::EMPTY,
            flags: FunctionFlags::empty(),
            uses: List::EMPTY,
            pipeline_checks: List::EMPTY,
        })
    }

    /// Starts code that no earlier instruction dominates, and returns its first id.
    pub fn begin_function(&mut self) -> InstId {
        self.pending_moves.clear();
        self.facts.begin_function();
        self.control_flow.open_sibling_scope(true);
        self.next_id()
    }

    /// Makes the instructions from `start` the body of `function`. Their ids may change.
    pub fn end_function(&mut self, function: FunctionId, start: InstId) {
        if !self.pending_moves.is_empty() {
            self.apply_moves();
        }
        self.module.functions[function].body = InstRange { start, end: self.next_id() };
    }

    fn begin_construct(&mut self, op: Op, kind: BlockKind, operands: &[Value]) -> InstId {
        let construct = OpenConstruct {
            header: self.emit_void(op, operands),
            parent_scope: self.scope(),
            has_merge_edge: false,
            has_return_edge: false,
            has_continue_edge: false,
            has_then_edge: false,
            fact_count: self.facts.active.len() as u32,
        };
        self.control_flow.constructs.push(kind, construct);
        self.control_flow.open_scope();
        construct.header
    }

    pub fn begin_if(&mut self, condition: Value) -> InstId {
        let header = self.begin_construct(Op::If, BlockKind::Then, &[condition]);
        self.assume_condition(header, true);
        header
    }

    pub fn begin_else(&mut self) -> InstId {
        let header = self.begin_block(BlockKind::Else);
        self.assume_condition(header, false);
        self.emit_void(Op::Else, &[])
    }

    pub fn begin_switch(&mut self, selector: Value) {
        self.begin_construct(Op::Switch, BlockKind::Case, &[selector]);
        self.control_flow.is_reachable = false;
    }

    pub fn begin_case(&mut self, is_default: bool, selectors: &[Value]) {
        self.begin_block(BlockKind::Case);
        self.emit_void(Op::Case { is_default }, selectors);
    }

    /// Opens a `Switch` with only a default case, so that `Break` is a forward jump.
    pub fn begin_breakable_block(&mut self) {
        let selector = self.intern_u32(0);
        self.begin_switch(selector);
        self.begin_case(true, &[]);
    }

    pub fn begin_loop(&mut self, initial_values: &[Value]) -> InstId {
        self.begin_construct(Op::Loop, BlockKind::LoopBody, initial_values)
    }

    pub fn begin_continuing(&mut self) {
        self.begin_block(BlockKind::Continuing);
        self.emit_void(Op::Continuing, &[]);
    }

    pub fn end_construct(&mut self) {
        self.close_construct();
        self.emit_void(Op::End, &[]);
    }

    /// Ends the innermost construct, an `If`, by making its instructions unconditional.
    pub fn flatten_if(&mut self) {
        let header = self.control_flow.constructs.innermost_mut().header;
        let scope = self.scope();
        self.close_construct();
        self.remove_inst(header);
        // The values of its last block now dominate what follows.
        self.control_flow.scopes[scope].is_open = true;
        self.control_flow.flattened_scopes.push(scope);
    }

    /// Ends the current block with `Yield`, `Break`, `Continue`, `Return` or `Kill`.
    pub fn emit_terminator(&mut self, op: Op, operands: &[Value]) -> InstId {
        self.control_flow.record_edge(op);
        self.control_flow.is_reachable = false;
        self.emit_void(op, operands)
    }

    /// Emits a `Break` that implements a `return`. [`Self::can_complete_normally`] ignores it.
    pub fn emit_return_break(&mut self) {
        self.emit_void(Op::Break, &[]);
        if let Some(index) = self.control_flow.constructs.break_target() {
            self.control_flow.constructs[index].has_return_edge = true;
        }
        self.control_flow.is_reachable = false;
    }

    /// Exits the innermost construct, a loop, if `operands[0]` equals `when`. The other operands
    /// are the values of the edge. Emits nothing if the branch is never taken.
    pub fn emit_break_if(&mut self, operands: &[Value], when: bool) -> Option<InstId> {
        (self.as_bool(operands[0]) != Some(!when)).then(|| {
            self.control_flow.constructs.innermost_mut().has_merge_edge = true;
            let branch = self.emit_void(Op::BreakIf { when }, operands);
            self.assume_condition(branch, !when);
            branch
        })
    }

    /// Ends an `If` that has no `Else` with a phi of two scalars or vectors.
    pub fn end_if_with_phi(&mut self, then_value: Value, else_value: Value) -> Value {
        self.end_if_with_branch(then_value, |_| else_value)
    }

    fn end_if_with_branch(
        &mut self,
        then_value: Value,
        emit_else: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        self.emit_terminator(Op::Yield, &[then_value]);
        self.begin_else();
        let else_value = emit_else(self);
        self.emit_terminator(Op::Yield, &[else_value]);
        self.end_construct();
        self.emit_impure(Op::Phi(0), self.type_of(then_value), &[])
    }

    /// Returns the value of the branch that `condition` selects.
    pub fn emit_if_else(
        &mut self,
        condition: Value,
        emit_then: impl FnOnce(&mut Self) -> Value,
        emit_else: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        self.begin_if(condition);
        let then_value = emit_then(self);
        self.end_if_with_branch(then_value, emit_else)
    }

    /// Executes what `emit_body` emits only if `condition` is true. Returns the values of the body,
    /// which have `types`, or else their zero values.
    pub fn emit_conditional<const N: usize>(
        &mut self,
        condition: Value,
        types: [TypeId; N],
        emit_body: impl FnOnce(&mut Self) -> [Value; N],
    ) -> [Value; N] {
        let zeros = types.map(|ty| self.intern_zero(ty));
        if let Some(is_taken) = self.as_bool(condition) {
            return if is_taken { emit_body(self) } else { zeros };
        }
        self.begin_if(condition);
        let values = emit_body(self);
        if N > 0 {
            self.emit_terminator(Op::Yield, &values);
            self.begin_else();
            self.emit_terminator(Op::Yield, &zeros);
        }
        self.end_construct();
        std::array::from_fn(|index| self.emit_impure(Op::Phi(index as u32), types[index], &[]))
    }

    /// [`Self::emit_conditional`] for a body that has no values.
    pub fn emit_if(&mut self, condition: Value, emit_body: impl FnOnce(&mut Self)) {
        self.emit_conditional(condition, [], |b| {
            emit_body(b);
            []
        });
    }

    /// Opens `for (var index = start; index < end; ..)` and returns `index`.
    pub fn begin_counted_loop(&mut self, start: Value, end: Value) -> Value {
        self.begin_loop(&[start]);
        let index = self.emit_impure(Op::Phi(0), TypeId::U32, &[]);
        let is_in_range = self.emit_binary(BinaryOp::Less, index, end);
        self.emit_break_if(&[is_in_range], false);
        index
    }

    pub fn end_counted_loop(&mut self, index: Value, step: Value) {
        self.begin_continuing();
        let next_index = self.emit_binary(BinaryOp::Add, index, step);
        self.emit_terminator(Op::Yield, &[next_index]);
        self.end_construct();
    }
}
