//! Instruction selection: dispatch on the IR opcode.

use crate::capabilities::RequiredCapability;
use crate::emitter::Emitter;
use spirv::{Decoration, Op, Word};
use wgslc_ir::hint::unlikely;
use wgslc_ir::{self as ir, Inst, InstId, Swizzle, TypeId, Value};

/// An IR instruction that has a result, which may be void.
#[derive(Clone, Copy)]
pub(super) struct ValueInst<'a> {
    pub id: InstId,
    pub ty: TypeId,
    pub operands: &'a [Value],
}

impl<'a> Emitter<'a> {
    #[inline(always)]
    pub(super) fn emit_instruction(&mut self, id: InstId, inst: &'a Inst, operands: &'a [Value]) {
        let value_inst = ValueInst { id, ty: inst.ty, operands };
        match (inst.op, operands) {
            (ir::Op::Nop | ir::Op::Var(_) | ir::Op::DebugStep, _) => {}
            (ir::Op::Load, &[pointer]) => self.emit_load(value_inst, pointer),
            (ir::Op::Store, &[pointer, value]) => self.emit_store(pointer, value),
            (ir::Op::CopyMemory, &[target, source]) => self.emit_copy(target, source),
            (ir::Op::AccessChain, _) => self.emit_access_chain(value_inst),
            (ir::Op::NonUniform, &[index]) => self.emit_non_uniform_index(value_inst, index),
            (ir::Op::Intrinsic(intrinsic), _) => self.emit_intrinsic(intrinsic, value_inst),
            (ir::Op::SubgroupMatrix(op), _) => self.emit_matrix_op(op, value_inst),
            (ir::Op::DebugPrintf(format), _) => self.emit_debug_printf(format, value_inst),
            (ir::Op::DebugValue(id) | ir::Op::DebugDeclare(id), _) => self.bind_local(id, operands),
            (ir::Op::ArrayLength(member), &[buffer]) => {
                self.emit_with_literal(Op::ArrayLength, value_inst, buffer, member);
            }
            (ir::Op::Construct, _) => self.emit_with_operands(Op::CompositeConstruct, value_inst),
            (ir::Op::Extract(index), &[composite]) => {
                self.emit_with_literal(Op::CompositeExtract, value_inst, composite, index);
            }
            (ir::Op::ExtractNested, [_, ..]) => self.emit_nested_extract(value_inst),
            (ir::Op::ExtractDynamic, _) => {
                self.emit_with_operands(Op::VectorExtractDynamic, value_inst)
            }
            (ir::Op::Insert(index), &[composite, element]) => {
                self.emit_insert(value_inst, composite, index, element)
            }
            (ir::Op::Swizzle(components), &[first @ second] | &[first, second]) => {
                self.emit_shuffle(value_inst, first, second, components);
            }
            (ir::Op::Convert, &[value]) => self.emit_conversion(value_inst, value),
            (ir::Op::Bitcast, &[value]) => self.emit_unary(Op::Bitcast, value_inst, value),
            (ir::Op::Unary(op), &[value]) => self.emit_unary_operator(op, value_inst, value),
            (ir::Op::Binary(op), &[left, right]) => {
                self.emit_binary_operator(op, value_inst, left, right)
            }
            (ir::Op::Builtin(builtin), _) => self.emit_builtin(builtin, value_inst),
            (ir::Op::BallotBit, _) => {
                let scope = self.require_subgroup_scope(RequiredCapability::GroupNonUniformBallot);
                self.emit_with_prefix(Op::GroupNonUniformBallotBitExtract, value_inst, [scope]);
            }
            (ir::Op::Image(op), _) => self.emit_image_op(op, value_inst),
            (ir::Op::Call(callee), _) => {
                self.emit_with_prefix(Op::FunctionCall, value_inst, [self.get_function_id(callee)])
            }

            (ir::Op::If, &[condition]) => self.begin_if(condition),
            (ir::Op::Else, _) => self.begin_else(),
            (ir::Op::Switch, &[selector]) => self.begin_switch(selector),
            (ir::Op::Case { is_default }, _) => self.begin_case(operands, is_default),
            (ir::Op::Loop, _) => self.begin_loop(operands),
            (ir::Op::Continuing, _) => self.begin_continuing(&[]),
            (ir::Op::End, _) => self.end_construct(&[]),
            (ir::Op::Yield, _) => self.emit_yield(operands),
            (ir::Op::Break | ir::Op::Continue, _) => self.emit_break_or_continue(inst.op, operands),
            (ir::Op::BreakIf { when }, [condition, values @ ..]) => {
                self.emit_break_if(*condition, when, values);
            }
            (ir::Op::Return, []) => self.emit_terminator(Op::Return, []),
            (ir::Op::Return, &[value]) => {
                let value = self.get_value_id(value);
                self.emit_terminator(Op::ReturnValue, [value]);
            }
            (ir::Op::Discard, _) => {
                self.capabilities.add(RequiredCapability::DemoteToHelperInvocation);
                self.code.write(Op::DemoteToHelperInvocation, []);
            }
            (ir::Op::Kill, _) => self.emit_terminator(Op::Kill, []),

            // `Param` and `Phi` are consumed elsewhere, and the others have a wrong operand count.
            (
                ir::Op::Load
                | ir::Op::Store
                | ir::Op::ArrayLength(_)
                | ir::Op::Extract(_)
                | ir::Op::CopyMemory
                | ir::Op::ExtractNested
                | ir::Op::Insert(_)
                | ir::Op::Swizzle(_)
                | ir::Op::Convert
                | ir::Op::Bitcast
                | ir::Op::Unary(_)
                | ir::Op::Binary(_)
                | ir::Op::If
                | ir::Op::Switch
                | ir::Op::BreakIf { .. }
                | ir::Op::Return
                | ir::Op::NonUniform
                | ir::Op::Param(_)
                | ir::Op::Phi(_),
                _,
            ) => self.report_unlowered(inst.op),
            // Lowering removes these.
            (
                ir::Op::Let(_)
                | ir::Op::Override(_)
                | ir::Op::AccessIndex(_)
                | ir::Op::AccessDynamic
                | ir::Op::Splat
                | ir::Op::ShortCircuit(_)
                | ir::Op::EndShortCircuit,
                _,
            ) => self.report_unlowered(inst.op),
        }
    }

    #[inline(always)]
    fn emit_load(&mut self, inst: ValueInst, pointer: Value) {
        if self.options.vulkan_memory_model {
            self.emit_load_with_memory_operands(inst, pointer);
        } else {
            self.emit_unary(Op::Load, inst, pointer);
        }
        if self.has_binding_array {
            self.decorate_loaded_handle(inst, pointer);
        }
    }

    #[inline(always)]
    fn emit_store(&mut self, pointer: Value, value: Value) {
        if self.options.vulkan_memory_model {
            return self.emit_store_with_memory_operands(pointer, value);
        }
        let operands = [self.get_value_id(pointer), self.get_value_id(value)];
        self.code.write(Op::Store, operands);
    }

    #[inline(always)]
    fn emit_access_chain(&mut self, inst: ValueInst) {
        self.emit_with_operands(Op::AccessChain, inst);
        if self.has_binding_array {
            self.decorate_binding_array_access(inst);
        }
    }

    #[inline(always)]
    pub(super) fn emit_unary(&mut self, op: Op, inst: ValueInst, operand: Value) {
        let operand = self.get_value_id(operand);
        let [ty, id] = self.allocate_result(inst.id, inst.ty);
        self.code.write(op, [ty, id, operand]);
    }

    #[inline]
    pub(super) fn emit_binary(&mut self, op: Op, inst: ValueInst, left: Value, right: Value) {
        let right = self.get_value_id(right);
        self.emit_with_literal(op, inst, left, right);
    }

    #[inline(always)]
    fn emit_with_literal(&mut self, op: Op, inst: ValueInst, operand: Value, literal: Word) {
        let operand = self.get_value_id(operand);
        let [ty, id] = self.allocate_result(inst.id, inst.ty);
        self.code.write(op, [ty, id, operand, literal]);
    }

    /// Emits `op` with the operands of `inst`.
    #[inline]
    pub(super) fn emit_with_operands(&mut self, op: Op, inst: ValueInst) {
        self.emit_with_prefix(op, inst, []);
    }

    /// Emits `op` with the words `prefix` followed by the operands of `inst`.
    #[inline]
    pub(super) fn emit_with_prefix<const N: usize>(
        &mut self,
        op: Op,
        inst: ValueInst,
        prefix: [Word; N],
    ) {
        self.check_word_count(3 + N + inst.operands.len());
        let result = self.allocate_result(inst.id, inst.ty);
        self.code.write_parts(op, result, prefix, inst.operands.len());
        self.push_operands(inst.operands);
    }

    /// Begins an instruction with the result type and result id of `inst`.
    #[inline]
    pub(super) fn begin_value_instruction(&mut self, op: Op, inst: ValueInst) -> usize {
        let result = self.allocate_result(inst.id, inst.ty);
        self.code.begin_instruction(op, result)
    }

    #[inline(always)]
    pub(super) fn push_operands(&mut self, values: &[Value]) {
        for &value in values {
            let id = self.get_value_id(value);
            self.code.push(id);
        }
    }

    #[cold]
    fn emit_copy(&mut self, target: Value, source: Value) {
        let operands = [self.get_value_id(target), self.get_value_id(source)];
        self.code.write(Op::CopyMemory, operands);
    }

    #[inline]
    fn emit_insert(&mut self, inst: ValueInst, composite: Value, index: u32, element: Value) {
        let (composite, element) = (self.get_value_id(composite), self.get_value_id(element));
        let [ty, id] = self.allocate_result(inst.id, inst.ty);
        self.code.write(Op::CompositeInsert, [ty, id, element, composite, index]);
    }

    #[inline(never)]
    fn emit_nested_extract(&mut self, inst: ValueInst) {
        let (composite, indices) = (self.get_value_id(inst.operands[0]), &inst.operands[1..]);
        let result = self.allocate_result(inst.id, inst.ty);
        self.code.write_parts(Op::CompositeExtract, result, [composite], indices.len());
        for &index in indices {
            match index.as_const().and_then(|id| self.module.constants.scalar_value(id)) {
                Some(index) => self.code.push(index.to_bits() as Word),
                None => self.report_unlowered(index),
            }
        }
    }

    fn emit_shuffle(
        &mut self,
        inst: ValueInst,
        first: Value,
        second: Value,
        Swizzle(components): Swizzle,
    ) {
        let (first, second) = (self.get_value_id(first), self.get_value_id(second));
        let [ty, id] = self.allocate_result(inst.id, inst.ty);
        let [x, y, z, w] = components.map(Word::from);
        match inst.ty.component_count() {
            Some(2) => self.code.write(Op::VectorShuffle, [ty, id, first, second, x, y]),
            Some(3) => self.code.write(Op::VectorShuffle, [ty, id, first, second, x, y, z]),
            Some(4) => self.code.write(Op::VectorShuffle, [ty, id, first, second, x, y, z, w]),
            _ => self.report_unlowered(Swizzle(components)),
        }
    }

    /// Prevents contraction of the floating-point result of `inst`, if `precise_floats` is set.
    #[inline]
    pub(super) fn decorate_no_contraction(&mut self, inst: ValueInst) {
        if unlikely(self.options.precise_floats)
            && inst.ty.scalar().is_some_and(ir::Scalar::is_float)
        {
            self.decorate(self.ids[inst.id], Decoration::NoContraction);
        }
    }
}
