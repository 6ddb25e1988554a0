//! The optional optimizer. One pass rewrites the lowered code through the builder, which folds and
//! value-numbers it again, with [inlining](inline) and [mem2reg] at once. Two analyses, [`callees`]
//! and [`variables`], decide both beforehand. A module with no work for either, and no `Phi` to
//! prune, is not rewritten.
//!
//! Its only code motion is if-conversion of short, speculatable blocks. After the driver
//! workarounds, a [peephole] pass shortens the code in place and removes unused declarations.

mod callees;
mod control_flow;
mod dead_globals;
mod inline;
mod mem2reg;
mod peephole;
mod phis;
mod stage_inputs;
#[cfg(all(test, debug_assertions))]
mod tests;
mod uniform_blocks;
mod variables;
mod vectors;

use crate::Safety;
use crate::builder::{Builder, ScopedValue};
use crate::dead_code::eliminate_dead_code;
use crate::effects::is_pure;
use callees::Callees;
use foldhash::fast::RandomState;
use hashbrown::HashTable;
use smallvec::SmallVec;
use std::hash::BuildHasher;
use variables::Variables;
use wgslc_ir::{
    Access, Builtin, ConstructStack, Diagnostic, Function, FunctionId, Id, IndexVec, Inst, InstId,
    InstRange, InstructionArena, IrForm, Module, Op, Pool, Scalar, Swizzle, TypeId, Value,
    verify_module,
};

pub fn optimize_module(b: &mut Builder, safety: Safety) -> Result<(), Diagnostic> {
    run_verified(b, |b| rewrite_module(b, safety))
}

/// Shortens the final code, and removes the declarations that it does not need. This renumbers the
/// globals.
pub fn shrink_module(b: &mut Builder) {
    if !b.preserves_variables {
        peephole::shrink_module(b);
    }
}

/// Debug builds verify the input and the output of `pass`, so that it can neither hide invalid IR
/// nor be blamed for it.
fn run_verified(b: &mut Builder, pass: impl FnOnce(&mut Builder)) -> Result<(), Diagnostic> {
    let verify_in_debug = |b: &Builder, note| match cfg!(debug_assertions) {
        true => verify_module(&b.module, IrForm::Lowered).map_err(|error| error.with_note(note)),
        false => Ok(()),
    };
    verify_in_debug(b, "before the optimizer")?;
    pass(b);
    verify_in_debug(b, "after the optimizer")
}

/// Restores the input if the fuel runs out.
fn rewrite_module(b: &mut Builder, safety: Safety) {
    let Module { code, functions, globals, entry_points, .. } = &b.module;
    if functions.len() == entry_points.len()
        && !globals.as_slice().iter().any(|global| variables::may_promote_global(b, global))
        && !code.insts.as_slice().iter().any(|inst| matches!(inst.op, Op::Var(_) | Op::Phi(_)))
    {
        return;
    }
    let mut callees = Callees::analyze(&b.module);
    let variables = Variables::analyze(b, &mut callees);
    // Only the rewriter removes a dead `Phi`.
    if !variables.has_promoted()
        && !callees.has_inlined()
        && !b.module.code.insts.as_slice().iter().any(|inst| matches!(inst.op, Op::Phi(_)))
    {
        return;
    }
    let (edge_slots, merge_points) = match variables.count_regions() {
        0 => Default::default(),
        count => (Pool::with_capacity(count * 8), phis::MergePoints::with_capacity(count)),
    };
    let (code, functions) = b.take_code();
    let mut rewriter = Rewriter {
        b,
        code: &code,
        functions: &functions,
        safety,
        rest: InstRange::EMPTY,
        value_map: IndexVec::from_elem(code.insts.len(), None),
        operands: Vec::with_capacity(16),
        constructs: ConstructStack::default(),
        callees,
        frames: SmallVec::new(),
        variables,
        edge_slots,
        merge_points,
        constant_accesses: ConstantAccesses::default(),
    };
    if rewriter.try_rewrite_functions() {
        eliminate_dead_code(b);
    } else {
        (b.module.code, b.module.functions) = (code, functions);
    }
}

/// Emits the input, `code` and `functions`, into `b`.
struct Rewriter<'a> {
    b: &'a mut Builder,
    code: &'a InstructionArena,
    functions: &'a IndexVec<FunctionId, Function>,
    safety: Safety,
    /// The input instructions that remain in the innermost function.
    rest: InstRange,
    value_map: IndexVec<InstId, Option<Value>>,
    /// The operands of the next output instruction.
    operands: Vec<Value>,
    constructs: ConstructStack<control_flow::OpenConstruct>,
    callees: Callees,
    /// The calls being inlined, innermost last.
    frames: SmallVec<[inline::Frame; 8]>,
    variables: Variables,
    edge_slots: control_flow::EdgeSlots,
    merge_points: phis::MergePoints,
    constant_accesses: ConstantAccesses,
}

impl Rewriter<'_> {
    /// Returns false if the fuel runs out.
    fn try_rewrite_functions(&mut self) -> bool {
        for index in 0..self.b.module.entry_points.len() {
            self.request_function(self.b.module.entry_points[index].function);
        }
        while let Some((old, new)) = self.callees.worklist.pop_front() {
            let start = self.b.begin_function();
            self.rest = self.functions[old].body;
            while let Some(id) = self.rest.ids().next()
                && let Op::Param(name) = self.code[id].op
            {
                self.value_map[id] = Some(self.b.emit_parameter(name, self.code[id].ty));
                self.rest.start = id.next();
            }
            self.initialize_variables(old);
            while self.rewrite_next() {
                if !self.b.require_capacity(self.merge_points.edge_value_count) {
                    return false;
                }
            }
            self.b.end_function(new, start);
        }
        self.merge_points.prune_phis(self.b, &mut self.operands);
        for entry in &mut self.b.module.entry_points {
            entry.function = self.callees[entry.function].new_id.expect("it was requested");
        }
        true
    }

    /// Moves to the marker that ends the current input block, or to the end of the function.
    fn skip_block(&mut self) {
        self.rest.start = self.code.find_block_end(self.rest);
    }

    /// Rewrites the operators and extracts from `first` on, which are most of the code.
    #[inline(never)]
    fn rewrite_arithmetic(&mut self, first: InstId) {
        let (code, b, value_map) = (self.code, &mut *self.b, self.value_map.as_mut_slice());
        let range = first.index()..self.rest.end.index();
        let mut next = range.start;
        for inst @ &Inst { op, ty, span, .. } in &code.insts.as_slice()[range] {
            let map = |value: Value| match value.as_inst() {
                Some(id) => value_map[id.index()].expect("an operand precedes its use"),
                None => value,
            };
            value_map[next] = match (op, code.operands_of(inst)) {
                (Op::Nop, _) => None,
                (Op::Binary(operator), &[left, right]) => {
                    b.span = span;
                    let [left, right] = [map(left), map(right)];
                    let is_float = ty.scalar().is_some_and(Scalar::is_float);
                    Some(match !is_float && b.type_of(left) == ty {
                        true => b.emit_binary(operator, left, right),
                        false => b.emit_pure(op, ty, &[left, right]),
                    })
                }
                (Op::Extract(index), &[composite]) => {
                    b.span = span;
                    Some(b.emit_extract(map(composite), index))
                }
                _ => break,
            };
            next += 1;
        }
        self.rest.start = InstId::from_index(next);
    }

    /// Rewrites at least one instruction. Returns false at the end of the function.
    #[inline(always)]
    fn rewrite_next(&mut self) -> bool {
        if !self.b.is_reachable() {
            self.skip_block();
        }
        let Some(id) = self.rest.ids().next() else { return self.return_to_caller() };
        self.rest.start = id.next();
        let inst = self.code[id];
        if matches!(inst.op, Op::Nop) {
            return true;
        }
        self.describe_merged_variables(inst.op);
        self.b.span = inst.span;
        match inst.op {
            Op::Binary(_) | Op::Extract(_) => self.rewrite_arithmetic(id),
            Op::Var(_) | Op::AccessChain | Op::DebugDeclare(_) | Op::Load | Op::Store
                if self.try_rewrite_promoted(id) => {}
            Op::Var(_) => _ = self.map_value(id.into()),
            Op::Phi(index) => self.value_map[id] = Some(self.merge_points.results[index as usize]),
            Op::Call(callee) => self.rewrite_call(id, callee),
            _ if self.try_rewrite_control_flow(id, inst.op) => {}
            _ => {
                self.map_operands(id);
                self.value_map[id] = Some(self.emit_simplified(inst));
            }
        }
        true
    }

    #[inline]
    fn map_value(&mut self, operand: Value) -> Value {
        let Some(id) = operand.as_inst() else { return operand };
        self.value_map[id].unwrap_or_else(|| self.declare_variable(id, None))
    }

    #[cold]
    fn declare_variable(&mut self, id: InstId, initializer: Option<Value>) -> Value {
        let Inst { op: Op::Var(name), ty, .. } = self.code[id] else {
            unreachable!("only a `Var` may follow its first use");
        };
        *self.value_map[id].insert(self.b.emit_variable(name, ty.pointee(), initializer))
    }

    /// Sets `self.operands` to those of the input instruction `id`.
    #[inline(always)]
    fn map_operands(&mut self, id: InstId) {
        self.operands.clear();
        for &operand in self.code.operands(id) {
            let value = self.map_value(operand);
            self.operands.push(value);
        }
    }

    #[inline(always)]
    fn emit_simplified(&mut self, Inst { op, ty, .. }: Inst) -> Value {
        let (b, operands) = (&mut *self.b, self.operands.as_slice());
        match (op, operands) {
            (Op::Construct, _) => b.emit_construct(ty, operands),
            (Op::Insert(index), &[composite, element]) => b.emit_insert(composite, index, element),
            (Op::Swizzle(Swizzle(indices)), _) => b.emit_shuffle(ty, operands, indices),
            (Op::NonUniform, &[index]) => b.emit_non_uniform(index),
            (Op::Bitcast, &[value]) => b.emit_bitcast(value, ty),
            (Op::Builtin(Builtin::Select), &[if_false, if_true, condition]) => {
                b.emit_select(condition, if_true, if_false)
            }
            (Op::Load, &[pointer])
                if matches!(b.type_of(pointer).space_and_access(), Some((_, Access::Read)))
                    && !b.is_volatile(pointer) =>
            {
                self.constant_accesses.emit_invariant_access(b, op, ty, operands)
            }
            (Op::Load, &[pointer]) => b.emit_load(pointer),
            (Op::AccessChain | Op::ArrayLength(_), _) => {
                self.constant_accesses.emit_invariant_access(b, op, ty, operands)
            }
            (Op::Image(image), _) if image.opcode.is_query() => b.emit_pure(op, ty, operands),
            _ if is_pure(op) => b.emit_pure(op, ty, operands),
            _ => b.emit_impure(op, ty, operands),
        }
    }
}

/// Value numbering for operations that have no instruction among their operands, which the
/// builder's cannot find.
#[derive(Default)]
struct ConstantAccesses {
    /// The hash of the operands, the last instruction that has them, and its scope.
    table: HashTable<(u64, Value, Option<ScopedValue>)>,
    hasher: RandomState,
}

impl ConstantAccesses {
    /// Reuses or emits an operation on memory whose result never changes.
    fn emit_invariant_access(
        &mut self,
        b: &mut Builder,
        op: Op,
        ty: TypeId,
        operands: &[Value],
    ) -> Value {
        if operands.iter().any(|operand| operand.as_inst().is_some()) {
            return b.emit_pure(op, ty, operands);
        }
        if self.table.is_empty() {
            self.table = HashTable::with_capacity(28);
        }
        let hash = self.hasher.hash_one(operands);
        let entry = self.table.entry(
            hash,
            |&(_, value, _)| b.get_definition(value) == Some((op, operands)),
            |&(hash, ..)| hash,
        );
        if let hashbrown::hash_table::Entry::Occupied(cached) = &entry
            && let Some(value) = b.get_if_dominating(cached.get().2)
        {
            return value;
        }
        let value = b.emit_impure(op, ty, operands);
        entry.insert((hash, value, b.bind_to_scope(value)));
        value
    }
}
