//! A misaligned matrix load or store, in which each invocation copies its own components.

use super::index_tables::emit_word_pointer;
use crate::builder::Builder;
use crate::memory::{ComponentAddress, ElementRange, Memory};
use wgslc_ir::{BinaryOp, Builtin, Majorness, MatrixComponent, MatrixOp, Op, TypeId, Value};

/// An access that is in bounds.
#[derive(Clone, Copy)]
pub struct ComponentwiseAccess {
    pub matrix_ty: TypeId,
    pub component: MatrixComponent,
    pub majorness: Majorness,
    pub range: ElementRange,
    pub stride: Value,
    /// The index table of the matrix type.
    pub table: Value,
}

impl ComponentwiseAccess {
    pub fn emit_load(self, b: &mut Builder, memory: &mut Memory) -> Value {
        let coordinates = self.emit_coordinates(b);
        let zero = b.intern_zero(self.matrix_ty);
        let result = declare_variable(b, "matrix", zero);
        emit_component_loop(b, result, |b, index| {
            let [major, minor] = coordinates.map(|matrix| self.load_coordinate(b, matrix, index));
            let address = self.emit_address(b, memory, major, minor);
            let value = memory.load_component(b, address);
            b.emit_void(Op::SubgroupMatrix(MatrixOp::StoreComponent), &[result, index, value]);
        });
        b.emit_load(result)
    }

    pub fn emit_store(self, b: &mut Builder, memory: &mut Memory, matrix: Value) {
        let coordinates = self.emit_coordinates(b);
        let source = declare_variable(b, "matrix", matrix);
        let pass_count = memory.count_store_passes(b, self.range, self.component);
        let mut emit_pass = |b: &mut Builder, pass: Option<Value>| {
            // The barriers order the updates that invocations make to one scalar.
            b.emit_void(Op::Builtin(Builtin::SubgroupBarrier), &[]);
            emit_component_loop(b, source, |b, index| {
                let [major, minor] =
                    coordinates.map(|matrix| self.load_coordinate(b, matrix, index));
                let is_in_pass = pass.map_or(crate::builder::get_bool(true), |pass| {
                    let position = b.emit_binary_imm(BinaryOp::And, minor, pass_count - 1);
                    b.emit_binary(BinaryOp::Equal, position, pass)
                });
                b.emit_if(is_in_pass, |b| {
                    let value = self.load_component(b, source, index);
                    let address = self.emit_address(b, memory, major, minor);
                    memory.store_component(b, address, value);
                });
            });
        };
        if pass_count == 1 {
            emit_pass(b, None);
        } else {
            let [start, step, end] = [0, 1, pass_count].map(|constant| b.intern_u32(constant));
            let pass = b.begin_counted_loop(start, end);
            emit_pass(b, Some(pass));
            b.end_counted_loop(pass, step);
        }
        b.emit_void(Op::Builtin(Builtin::SubgroupBarrier), &[]);
    }

    /// Two matrix variables, in which each component is its own major and its own minor index.
    fn emit_coordinates(self, b: &mut Builder) -> [Value; 2] {
        let transposed = match self.majorness {
            Majorness::RowMajor => Majorness::ColumnMajor,
            Majorness::ColumnMajor => Majorness::RowMajor,
        };
        let operands = [emit_word_pointer(b, self.table, 0), b.intern_u32(0)];
        [("major_indices", transposed), ("minor_indices", self.majorness)].map(|(name, order)| {
            let load = Op::SubgroupMatrix(MatrixOp::Load(order));
            let indices = b.emit_impure(load, self.matrix_ty, &operands);
            declare_variable(b, name, indices)
        })
    }

    fn load_component(self, b: &mut Builder, variable: Value, index: Value) -> Value {
        let ty = TypeId::from_scalar(self.component.shader_scalar());
        b.mark_read(variable);
        b.emit_impure(Op::SubgroupMatrix(MatrixOp::LoadComponent), ty, &[variable, index])
    }

    fn load_coordinate(self, b: &mut Builder, variable: Value, index: Value) -> Value {
        let value = self.load_component(b, variable, index);
        if b.scalar_of(value).is_float() {
            return b.emit_pure(Op::Convert, TypeId::U32, &[value]);
        }
        let value = b.cast_to_unsigned(value);
        match self.component == MatrixComponent::I8 {
            true => b.emit_binary_imm(BinaryOp::And, value, 0xff),
            false => value,
        }
    }

    fn emit_address(
        self,
        b: &mut Builder,
        memory: &mut Memory,
        major: Value,
        minor: Value,
    ) -> ComponentAddress {
        let element_offset = b.emit_binary(BinaryOp::Multiply, major, self.stride);
        memory.emit_component_address(b, self.range, element_offset, self.component, minor)
    }
}

fn declare_variable(b: &mut Builder, name: &str, value: Value) -> Value {
    let name = b.add_name(name);
    let variable = b.emit_variable(name, b.type_of(value), None);
    b.emit_void(Op::Store, &[variable, value]);
    variable
}

/// Emits a loop over the indices of this invocation's components of the matrix `variable`.
fn emit_component_loop(
    b: &mut Builder,
    variable: Value,
    emit_body: impl FnOnce(&mut Builder, Value),
) {
    let length = b.emit_impure(Op::SubgroupMatrix(MatrixOp::Length), TypeId::U32, &[variable]);
    let [start, step] = [0, 1].map(|constant| b.intern_u32(constant));
    let index = b.begin_counted_loop(start, length);
    emit_body(b, index);
    b.end_counted_loop(index, step);
}
