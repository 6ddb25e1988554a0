//! Type punning: overlapping views of an opaque buffer, at constant and run-time offsets.

use std::rc::Rc;

use super::{Generator, Role};
use crate::ast::{
    AddressSpace, BOOL, BinaryOp, Builtin, Expression, F32, I32, Op, Type, U32, Variable,
    VariableKind,
};
use crate::interpreter::is_valid_expression;

/// Whether `ty` fits in `buffer`, and no view can read integer bits as a float. Those could be a
/// NaN or a subnormal, which a device need not preserve.
pub fn is_viewable_as(buffer: &Variable, ty: &Type) -> bool {
    let is_compatible = if buffer.ty.contains_type(&F32) {
        !buffer.is_writable() || !ty.contains_match(&|nested| nested.first_scalar().is_integer())
    } else {
        !ty.contains_type(&F32)
    };
    is_compatible && !ty.contains_type(&BOOL) && ty.size_in_bytes() <= buffer.ty.size_in_bytes()
}

impl Generator {
    pub(super) fn generate_opaque_buffer(&mut self) {
        use AddressSpace::{ReadOnlyStorage, Storage, Uniform, Workgroup};
        let space = self.choose_from(&[Uniform, ReadOnlyStorage, Storage, Storage, Workgroup]);
        let is_sized = matches!(space, Uniform | Workgroup) || self.sample_bool(50);
        let word_count =
            if space.is_writable() { self.rng.usize(6..20) } else { self.rng.usize(16..80) };
        let ty = Type::Array(Rc::new(self.choose_from(&[U32, U32, F32])), word_count);
        self.add_global(&ty, VariableKind::OpaqueBuffer { space, is_sized }, Role::Ordinary, None);
    }

    pub(super) fn choose_view_type(&mut self, buffer: &Variable) -> Type {
        loop {
            let struct_count = self.program.structs.len();
            let is_nested = !buffer.is_writable() && self.sample_bool(60);
            let ty = if is_nested { self.generate_nested_type() } else { self.choose_type() };
            if is_viewable_as(buffer, &ty) {
                return ty;
            }
            self.program.structs.truncate(struct_count);
        }
    }

    /// A reference to a `ty` in `buffer`: a view, or an element of an array view.
    pub(super) fn generate_buffer_view(
        &mut self,
        buffer: &Rc<Variable>,
        ty: &Type,
        depth: u32,
    ) -> Expression {
        let max_count = buffer.ty.size_in_bytes() / ty.stride_in_bytes();
        if max_count == 0 || self.sample_bool(70) {
            return self.generate_view_call(buffer, ty, Op::BufferView, depth);
        }
        let array_type = Type::Array(Rc::new(ty.clone()), self.rng.usize(1..=max_count.min(4)));
        let mut view = self.generate_view_call(buffer, &array_type, Op::BufferArrayView, depth);
        let size = Expression::from_integer(&U32, array_type.size_in_bytes() as u32);
        view.operands.push(self.obscure_literal(&size));
        self.generate_element_access(view, 0, depth)
    }

    /// The offset is always in bounds. A run-time offset may be misaligned, and is rounded down.
    fn generate_view_call(
        &mut self,
        buffer: &Rc<Variable>,
        ty: &Type,
        op: Op,
        depth: u32,
    ) -> Expression {
        let max_offset = (buffer.ty.size_in_bytes() - ty.size_in_bytes()) as u32;
        let alignment = ty.alignment_in_bytes() as u32;
        let aligned_count = max_offset / alignment + 1;
        let create_literal = |value| Expression::from_integer(&U32, value);
        let constant_offset = create_literal(self.rng.u32(..aligned_count) * alignment);
        let offset = match depth.checked_sub(1).filter(|_| self.sample_bool(60)) {
            Some(depth) => {
                let value = self.generate_expression(&U32, depth);
                match self.rng.u8(..4) {
                    0 => value.apply_builtin(Builtin::Min, [create_literal(max_offset)]),
                    1 => value.apply_binary(BinaryOp::Remainder, create_literal(max_offset + 1)),
                    _ => value
                        .apply_binary(BinaryOp::Remainder, create_literal(aligned_count))
                        .apply_binary(BinaryOp::Multiply, create_literal(alignment)),
                }
            }
            None => self.obscure_literal(&constant_offset),
        };
        let offset = offset.convert_to(&self.choose_from(&[U32, U32, U32, I32]));
        let mut view = Expression::new(ty, op, [self.reference_variable(buffer), offset]);
        if !is_valid_expression(&view) {
            view.operands[1] = constant_offset;
        }
        view
    }
}
