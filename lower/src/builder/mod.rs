//! The instruction builder, with constant folding and local value numbering.
//!
//! A pure instruction is folded, simplified or replaced by a dominating equal one as it is emitted.
//! A polyfill can therefore emit its general case, and pay only for what is not constant.

mod constants;
mod control_flow;
mod facts;
mod fuel;
mod hoist;
mod insertion;
mod interval;
mod local_writes;
mod operations;
mod prover;
mod range;
mod simplify;
mod speculate;

pub use constants::get_bool;
pub use control_flow::{Scope, ScopedValue};
pub use insertion::InsertionPoint;
pub use operations::create_global;
pub use range::UNBOUNDED;

use crate::effects::has_side_effect;
use wgslc_ir::hint::unlikely;
use wgslc_ir::{
    AddressSpace, Function, FunctionId, GlobalId, IndexVec, Inst, InstId, InstructionArena,
    MatrixOp, MemoryAttributes, Module, Op, Operands, Scalar, Span, TypeId, Value, ValueKind,
};

pub struct Builder {
    pub module: Module,
    /// The span of the instructions that are emitted next.
    pub span: Span,
    /// Whether a debugger may read any variable, so that no store or copy is redundant.
    pub preserves_variables: bool,
    inst_info: IndexVec<InstId, InstInfo>,
    control_flow: control_flow::ControlFlowState,
    facts: facts::Facts,
    pending_moves: Vec<insertion::Move>,
    is_global_read: IndexVec<GlobalId, bool>,
    fuel: fuel::Fuel,
}

#[derive(Clone, Copy)]
struct InstInfo {
    scope: Scope,
    /// Each pure instruction is in the user list of its last-defined operand, which is where value
    /// numbering searches. That operand is usually new, so most lists are empty. An instruction
    /// that links to itself ends a list.
    last_user: InstId,
    previous_user: InstId,
    /// The upper bound of every component of an integer result, read as unsigned.
    upper_bound: u32,
    /// For a `Var`: whether any instruction may read it.
    is_read: bool,
    /// Whether a fact has ever been about it.
    has_fact: bool,
    /// For an `If`: whether it stands in for a check that was removed.
    is_guard: bool,
}

pub const NOP: Inst =
    Inst { op: Op::Nop, ty: TypeId::VOID, operands: Operands::EMPTY, span: Span::NONE };

/// The number of users that value numbering searches, which keeps it linear.
const MAX_SEARCHED_USERS: usize = 12;

impl Builder {
    #[inline(always)]
    pub fn new(source: &Module) -> Self {
        let inst_count = source.code.insts.len();
        let capacity = inst_count + (inst_count / 4).min(512) + 32;
        let module = Module {
            globals: IndexVec::with_capacity(source.globals.len() + 8),
            code: InstructionArena::with_capacity(capacity),
            ..Module::from_tables(
                source.names.clone(),
                source.types.clone_with_extra_capacity(source.globals.len()),
                source.constants.clone_with_extra_capacity(16),
            )
        };
        Self {
            module,
            span: Span::NONE,
            preserves_variables: false,
            inst_info: IndexVec::with_capacity(capacity),
            control_flow: control_flow::ControlFlowState::default(),
            facts: facts::Facts::default(),
            pending_moves: Vec::new(),
            is_global_read: IndexVec::default(),
            fuel: fuel::Fuel::new(inst_count + source.override_exprs.insts.len()),
        }
    }

    /// Removes the instructions and the functions, so that a pass can emit them again.
    pub fn take_code(&mut self) -> (InstructionArena, IndexVec<FunctionId, Function>) {
        self.save_guards();
        self.inst_info.clear();
        self.is_global_read.clear();
        let code = InstructionArena::with_capacity(self.module.code.insts.len());
        (std::mem::replace(&mut self.module.code, code), std::mem::take(&mut self.module.functions))
    }

    #[inline]
    pub fn next_id(&self) -> InstId {
        self.module.code.next_id()
    }

    #[inline]
    pub fn type_of(&self, value: Value) -> TypeId {
        self.module.type_of(value)
    }

    /// The operation and operands of the instruction that defines `value`, if one does.
    #[inline]
    pub fn get_definition(&self, value: Value) -> Option<(Op, &[Value])> {
        let id = value.as_inst()?;
        Some((self.module.code[id].op, self.module.code.operands(id)))
    }

    /// Appends an instruction without simplifying it.
    #[inline(always)]
    fn append_inst(&mut self, op: Op, ty: TypeId, operands: &[Value]) -> InstId {
        let id = self.module.code.push(op, ty, operands, self.span);
        self.inst_info.push(InstInfo {
            scope: self.scope(),
            last_user: id,
            previous_user: id,
            upper_bound: UNBOUNDED,
            is_read: false,
            has_fact: false,
            is_guard: false,
        });
        id
    }

    /// Emits an instruction that has no result.
    #[inline]
    pub fn emit_void(&mut self, op: Op, operands: &[Value]) -> InstId {
        self.append_inst(op, TypeId::VOID, operands)
    }

    /// Emits an instruction that must be neither folded nor reused.
    #[inline]
    pub fn emit_impure(&mut self, op: Op, ty: TypeId, operands: &[Value]) -> Value {
        self.append_inst(op, ty, operands).into()
    }

    /// Folds, reuses or emits an operation whose result depends only on `operands`.
    #[inline(always)]
    pub fn emit_pure(&mut self, op: Op, ty: TypeId, operands: &[Value]) -> Value {
        // The instances for the most frequent operand counts have no loops.
        match *operands {
            [operand] => self.emit_numbered(op, ty, [operand]),
            [left, right] => self.emit_numbered(op, ty, [left, right]),
            _ => self.emit_numbered(op, ty, operands),
        }
    }

    #[inline(never)]
    fn emit_numbered(&mut self, op: Op, ty: TypeId, operands: impl AsRef<[Value]>) -> Value {
        let operands = operands.as_ref();
        let Some(last_defined) = operands.iter().filter_map(|operand| operand.as_inst()).max()
        else {
            return self.fold_or_emit(op, ty, operands);
        };
        let last_user = self.inst_info[last_defined].last_user;
        if unlikely(last_user != last_defined)
            && let Some(equal) = self.find_common_subexpression(last_user, op, ty, operands)
        {
            return equal.into();
        }
        let id = self.append_inst(op, ty, operands);
        self.inst_info[last_defined].last_user = id;
        self.inst_info[id].previous_user = if last_user == last_defined { id } else { last_user };
        if ty.scalar().is_some_and(Scalar::is_integer) {
            self.inst_info[id].upper_bound = self.compute_upper_bound(op, ty, operands);
        }
        id.into()
    }

    #[cold]
    #[inline(never)]
    fn fold_or_emit(&mut self, op: Op, ty: TypeId, operands: &[Value]) -> Value {
        self.fold_constants(op, ty, operands).unwrap_or_else(|| self.emit_impure(op, ty, operands))
    }

    #[cold]
    fn find_common_subexpression(
        &self,
        mut user: InstId,
        op: Op,
        ty: TypeId,
        operands: &[Value],
    ) -> Option<InstId> {
        for _ in 0..MAX_SEARCHED_USERS {
            let (inst, info) = (&self.module.code[user], &self.inst_info[user]);
            if inst.ty == ty
                && self.module.code.operands_of(inst).iter().eq(operands)
                && inst.op == op
                && self.is_scope_open(info.scope)
            {
                return Some(user);
            }
            if info.previous_user == user {
                break;
            }
            user = info.previous_user;
        }
        None
    }

    pub fn set_operands(&mut self, id: InstId, operands: &[Value]) {
        self.module.code.set_operands(id, operands);
    }

    /// Replaces an instruction that has no uses by `Nop`, so that no id changes.
    #[inline]
    pub fn remove_inst(&mut self, id: InstId) {
        let inst = &mut self.module.code.insts[id];
        *inst = Inst { span: inst.span, ..NOP };
    }

    #[inline]
    pub fn emit_load(&mut self, pointer: Value) -> Value {
        let ty = self.type_of(pointer);
        if let Some((AddressSpace::Function | AddressSpace::Private, _)) = ty.space_and_access() {
            self.mark_read(pointer);
        }
        self.append_inst(Op::Load, ty.pointee(), &[pointer]).into()
    }

    /// The variable or parameter that `pointer` points into. Access chains are never nested.
    #[inline]
    pub fn get_base_pointer(&self, pointer: Value) -> Value {
        match self.get_definition(pointer) {
            Some((Op::AccessChain, operands)) => operands[0],
            _ => pointer,
        }
    }

    /// Whether each load through `pointer` must execute exactly as often as the source says.
    #[inline(always)]
    pub fn is_volatile(&self, pointer: Value) -> bool {
        matches!(self.get_base_pointer(pointer).kind(), ValueKind::Global(id)
            if self.module.globals[id].memory.contains(MemoryAttributes::VOLATILE))
    }

    /// Whether the instruction `id` must be kept even if its result is unused.
    #[inline(always)]
    pub fn is_required(&self, id: InstId) -> bool {
        match self.module.code[id].op {
            Op::Load | Op::SubgroupMatrix(MatrixOp::Load(_)) => {
                self.is_volatile(self.module.code.operands(id)[0])
            }
            op => has_side_effect(op),
        }
    }

    pub fn mark_read(&mut self, pointer: Value) {
        match self.get_base_pointer(pointer).kind() {
            ValueKind::Inst(id) => self.inst_info[id].is_read = true,
            ValueKind::Global(id) => *self.is_global_read.get_or_grow(id) = true,
            ValueKind::Const(_) | ValueKind::Override(_) => {}
        }
    }

    /// Whether any instruction emitted so far may read the `function` or `private` `variable`.
    #[inline]
    pub fn is_read(&self, variable: Value) -> bool {
        match variable.kind() {
            ValueKind::Inst(id) => self.inst_info[id].is_read,
            ValueKind::Global(id) => self.is_global_read.get(id) == Some(&true),
            ValueKind::Const(_) | ValueKind::Override(_) => false,
        }
    }
}
