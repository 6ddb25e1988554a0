//! Instruction selection for subgroup matrices (SPV_KHR_cooperative_matrix).

use super::instruction::ValueInst;
use super::memory_model::AccessKind;
use crate::emitter::Emitter;
use spirv::{
    CooperativeMatrixLayout, CooperativeMatrixOperands, Decoration, Op, StorageClass, Word,
};
use wgslc_ir::{Majorness, MatrixComponent, MatrixOp, Value};

impl Emitter<'_> {
    #[cold]
    #[inline(never)]
    pub(super) fn emit_matrix_op(&mut self, op: MatrixOp, inst: ValueInst) {
        let result = self.module.types.as_subgroup_matrix(inst.ty).map(|matrix| matrix.component);
        match (op, inst.operands, result) {
            (MatrixOp::Splat, &[scalar], Some(component)) => {
                let scalar = self.emit_component(scalar, component);
                let [ty, id] = self.allocate_result(inst.id, inst.ty);
                self.code.write(Op::CompositeConstruct, [ty, id, scalar]);
            }
            (MatrixOp::Load(majorness), &[pointer, stride], _) => {
                let start = self.begin_value_instruction(Op::CooperativeMatrixLoadKHR, inst);
                self.push_operands(&[pointer]);
                self.push_matrix_layout(majorness, stride);
                self.push_memory_operands(pointer, AccessKind::Read);
                self.code.end_instruction(start);
            }
            (MatrixOp::Store(majorness), &[pointer, stride, matrix], _) => {
                let start = self.code.begin_instruction(Op::CooperativeMatrixStoreKHR, []);
                self.push_operands(&[pointer, matrix]);
                self.push_matrix_layout(majorness, stride);
                self.push_memory_operands(pointer, AccessKind::Write);
                self.code.end_instruction(start);
            }
            (MatrixOp::MultiplyAccumulate, &[left, right, accumulator], _) => {
                self.emit_multiply_accumulate(inst, [left, right, accumulator]);
            }
            (MatrixOp::Add | MatrixOp::Subtract, [_, _], Some(component)) => {
                let opcode = match (op == MatrixOp::Add, component.shader_scalar().is_float()) {
                    (true, true) => Op::FAdd,
                    (true, false) => Op::IAdd,
                    (false, true) => Op::FSub,
                    (false, false) => Op::ISub,
                };
                self.emit_with_operands(opcode, inst);
                self.decorate_matrix_no_contraction(inst, component);
            }
            (MatrixOp::Scale, &[matrix, scalar], Some(component)) => {
                let (matrix, scalar) =
                    (self.get_value_id(matrix), self.emit_component(scalar, component));
                let [ty, id] = self.allocate_result(inst.id, inst.ty);
                self.code.write(Op::MatrixTimesScalar, [ty, id, matrix, scalar]);
                self.decorate_matrix_no_contraction(inst, component);
            }
            (MatrixOp::Length, &[variable], _) => {
                let matrix_ty = self.get_type_id(self.module.type_of(variable).pointee());
                let [ty, id] = self.allocate_result(inst.id, inst.ty);
                self.code.write(Op::CooperativeMatrixLengthKHR, [ty, id, matrix_ty]);
            }
            (MatrixOp::LoadComponent, &[variable, index], _) => {
                let (pointer, component) = self.emit_component_pointer(variable, index);
                let [ty, id] = self.allocate_result(inst.id, inst.ty);
                match select_conversion(component) {
                    Some(opcode) => {
                        let byte = [self.get_component_type_id(component), self.allocate_id()];
                        self.code.write(Op::Load, [byte[0], byte[1], pointer]);
                        self.code.write(opcode, [ty, id, byte[1]]);
                    }
                    None => self.code.write(Op::Load, [ty, id, pointer]),
                }
            }
            (MatrixOp::StoreComponent, &[variable, index, scalar], _) => {
                let (pointer, component) = self.emit_component_pointer(variable, index);
                let scalar = self.emit_component(scalar, component);
                self.code.write(Op::Store, [pointer, scalar]);
            }
            // The operand count or the result type is wrong.
            (
                MatrixOp::Splat
                | MatrixOp::Load(_)
                | MatrixOp::Store(_)
                | MatrixOp::MultiplyAccumulate
                | MatrixOp::Add
                | MatrixOp::Subtract
                | MatrixOp::Scale
                | MatrixOp::Length
                | MatrixOp::LoadComponent
                | MatrixOp::StoreComponent,
                ..,
            ) => self.report_unlowered(op),
        }
    }

    /// Converts `scalar`, which has the shader scalar type of `component`, to the component type.
    fn emit_component(&mut self, scalar: Value, component: MatrixComponent) -> Word {
        let scalar = self.get_value_id(scalar);
        let Some(opcode) = select_conversion(component) else { return scalar };
        let (ty, id) = (self.get_component_type_id(component), self.allocate_id());
        self.code.write(opcode, [ty, id, scalar]);
        id
    }

    fn emit_component_pointer(&mut self, variable: Value, index: Value) -> (Word, MatrixComponent) {
        let matrix = self.module.types.as_subgroup_matrix(self.module.type_of(variable).pointee());
        let component = matrix.expect("the variable holds a matrix").component;
        let pointee = [StorageClass::Function as u32, self.get_component_type_id(component)];
        let (ty, id) =
            (self.intern_declaration(Op::TypePointer, &[], &pointee), self.allocate_id());
        let [variable, index] = [variable, index].map(|operand| self.get_value_id(operand));
        self.code.write(Op::AccessChain, [ty, id, variable, index]);
        (id, component)
    }

    fn push_matrix_layout(&mut self, majorness: Majorness, stride: Value) {
        let layout = match majorness {
            Majorness::RowMajor => CooperativeMatrixLayout::RowMajorKHR,
            Majorness::ColumnMajor => CooperativeMatrixLayout::ColumnMajorKHR,
        };
        let operands = [self.get_u32_constant(layout as u32), self.get_value_id(stride)];
        self.code.words.extend(operands);
    }

    /// The signedness of an integer type has no effect here: only the operand mask has.
    fn emit_multiply_accumulate(&mut self, inst: ValueInst, matrices: [Value; 3]) {
        let masks = [
            CooperativeMatrixOperands::MATRIX_A_SIGNED_COMPONENTS_KHR,
            CooperativeMatrixOperands::MATRIX_B_SIGNED_COMPONENTS_KHR,
            CooperativeMatrixOperands::MATRIX_C_SIGNED_COMPONENTS_KHR
                | CooperativeMatrixOperands::MATRIX_RESULT_SIGNED_COMPONENTS_KHR,
        ];
        let mut signedness = CooperativeMatrixOperands::empty();
        for (matrix, mask) in matrices.into_iter().zip(masks) {
            let matrix = self.module.types.as_subgroup_matrix(self.module.type_of(matrix));
            if matrix.is_some_and(|matrix| matrix.component.shader_scalar().is_signed_integer()) {
                signedness |= mask;
            }
        }
        let start = self.begin_value_instruction(Op::CooperativeMatrixMulAddKHR, inst);
        self.push_operands(&matrices);
        if !signedness.is_empty() {
            self.code.push(signedness.bits());
        }
        self.code.end_instruction(start);
    }

    fn decorate_matrix_no_contraction(&mut self, inst: ValueInst, component: MatrixComponent) {
        if self.options.precise_floats && component.shader_scalar().is_float() {
            self.decorate(self.ids[inst.id], Decoration::NoContraction);
        }
    }
}

/// The conversion between `component` and its shader scalar, if they differ.
fn select_conversion(component: MatrixComponent) -> Option<Op> {
    use MatrixComponent::{F16, F32, I8, I32, U8, U32};
    match component {
        U8 => Some(Op::UConvert),
        I8 => Some(Op::SConvert),
        F32 | F16 | U32 | I32 => None,
    }
}
