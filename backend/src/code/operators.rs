//! Opcode selection for operators and conversions, by scalar kind and bit width.

use super::instruction::ValueInst;
use crate::emitter::Emitter;
use spirv::Op;
use wgslc_ir::{BinaryOp, Scalar, ScalarKind, TypeId, UnaryOp, Value};

/// The opcodes of one operation for `bool`, signed, unsigned and floating-point operands. An opcode
/// does not depend on the bit width.
pub(super) struct OpcodesByKind(pub Op, pub Op, pub Op, pub Op);

/// Marks a scalar kind that has no instruction in an [`OpcodesByKind`].
pub(super) const NONE: Op = Op::Nop;

impl OpcodesByKind {
    /// The opcode for a scalar, vector or matrix of type `ty`.
    #[inline]
    pub fn select(&self, ty: TypeId) -> Option<Op> {
        let Self(boolean, signed, unsigned, float) = self;
        // An index needs no indirect jump.
        let opcode = [*boolean, *signed, *unsigned, *float][ty.scalar()?.kind() as usize];
        (opcode != NONE).then_some(opcode)
    }
}

const fn get_binary_opcodes(op: BinaryOp) -> &'static OpcodesByKind {
    use Op::*;
    match op {
        BinaryOp::Add => &OpcodesByKind(NONE, IAdd, IAdd, FAdd),
        BinaryOp::Subtract => &OpcodesByKind(NONE, ISub, ISub, FSub),
        BinaryOp::Multiply => &OpcodesByKind(NONE, IMul, IMul, FMul),
        BinaryOp::Divide => &OpcodesByKind(NONE, SDiv, UDiv, FDiv),
        BinaryOp::Remainder => &OpcodesByKind(NONE, NONE, UMod, FRem),
        BinaryOp::And => &OpcodesByKind(LogicalAnd, BitwiseAnd, BitwiseAnd, NONE),
        BinaryOp::Or => &OpcodesByKind(LogicalOr, BitwiseOr, BitwiseOr, NONE),
        BinaryOp::Xor => &OpcodesByKind(LogicalNotEqual, BitwiseXor, BitwiseXor, NONE),
        BinaryOp::ShiftLeft => &OpcodesByKind(NONE, ShiftLeftLogical, ShiftLeftLogical, NONE),
        BinaryOp::ShiftRight => &OpcodesByKind(NONE, ShiftRightArithmetic, ShiftRightLogical, NONE),
        BinaryOp::Equal => &OpcodesByKind(LogicalEqual, IEqual, IEqual, FOrdEqual),
        // Unordered, as in IEEE 754: a NaN is unequal to every value.
        BinaryOp::NotEqual => &OpcodesByKind(LogicalNotEqual, INotEqual, INotEqual, FUnordNotEqual),
        BinaryOp::Less => &OpcodesByKind(NONE, SLessThan, ULessThan, FOrdLessThan),
        BinaryOp::LessEqual => {
            &OpcodesByKind(NONE, SLessThanEqual, ULessThanEqual, FOrdLessThanEqual)
        }
        BinaryOp::Greater => &OpcodesByKind(NONE, SGreaterThan, UGreaterThan, FOrdGreaterThan),
        BinaryOp::GreaterEqual => {
            &OpcodesByKind(NONE, SGreaterThanEqual, UGreaterThanEqual, FOrdGreaterThanEqual)
        }
        BinaryOp::LogicalAnd | BinaryOp::LogicalOr => &OpcodesByKind(NONE, NONE, NONE, NONE),
    }
}

/// The opcode of `op` for two operands of type `ty`.
#[inline]
pub(crate) fn select_binary_opcode(op: BinaryOp, ty: TypeId) -> Option<Op> {
    get_binary_opcodes(op).select(ty)
}

#[inline]
pub(crate) fn select_unary_opcode(op: UnaryOp, ty: TypeId) -> Option<Op> {
    match op {
        UnaryOp::Negate => OpcodesByKind(NONE, Op::SNegate, Op::SNegate, Op::FNegate).select(ty),
        UnaryOp::Not => Some(Op::LogicalNot),
        UnaryOp::Complement => Some(Op::Not),
    }
}

/// The opcode that converts `from` to a different type `to`. Lowering replaces `bool` conversions.
fn select_conversion_opcode(from: Scalar, to: Scalar) -> Option<Op> {
    use ScalarKind::{Bool, Float, Signed, Unsigned};
    Some(match (from.kind(), to.kind()) {
        (Bool, _) | (_, Bool) => return None,
        (Signed | Unsigned, Signed | Unsigned) if from.bit_width() == to.bit_width() => Op::Bitcast,
        (Signed, Signed | Unsigned) => Op::SConvert,
        (Unsigned, Signed | Unsigned) => Op::UConvert,
        (Signed, Float) => Op::ConvertSToF,
        (Unsigned, Float) => Op::ConvertUToF,
        (Float, Signed) => Op::ConvertFToS,
        (Float, Unsigned) => Op::ConvertFToU,
        (Float, Float) => Op::FConvert,
    })
}

impl Emitter<'_> {
    pub(super) fn emit_unary_operator(&mut self, op: UnaryOp, inst: ValueInst, operand: Value) {
        let Some(opcode) = select_unary_opcode(op, inst.ty) else {
            return self.report_unlowered(op);
        };
        self.emit_unary(opcode, inst, operand);
        self.decorate_no_contraction(inst);
    }

    #[inline]
    pub(super) fn emit_binary_operator(
        &mut self,
        op: BinaryOp,
        inst: ValueInst,
        mut left: Value,
        mut right: Value,
    ) {
        let ty = if op.is_comparison() { self.module.type_of(left) } else { inst.ty };
        let Some(mut opcode) = select_binary_opcode(op, ty) else {
            return self.report_unlowered(op);
        };
        if opcode == Op::FMul && !ty.is_scalar() {
            if self.module.type_of(left).is_scalar() {
                (left, right) = (right, left);
            }
            opcode = select_product_opcode(self.module.type_of(left), self.module.type_of(right));
        }
        self.emit_binary(opcode, inst, left, right);
        self.decorate_no_contraction(inst);
    }

    pub(super) fn emit_conversion(&mut self, inst: ValueInst, value: Value) {
        let from = self.module.type_of(value);
        if from == inst.ty {
            self.ids[inst.id] = self.get_value_id(value);
            return;
        }
        let scalars = from.scalar().zip(inst.ty.scalar());
        match scalars.and_then(|(from, to)| Some((select_conversion_opcode(from, to)?, to))) {
            // SPIR-V: `OpUConvert` requires an unsigned result type.
            Some((Op::UConvert, to)) if to.is_signed_integer() => {
                let unsigned_type = self.get_type_id(inst.ty.with_scalar(to.to_unsigned()));
                let (operand, converted) = (self.get_value_id(value), self.allocate_id());
                self.code.write(Op::UConvert, [unsigned_type, converted, operand]);
                let [ty, id] = self.allocate_result(inst.id, inst.ty);
                self.code.write(Op::Bitcast, [ty, id, converted]);
            }
            Some((opcode, _)) => self.emit_unary(opcode, inst, value),
            None => self.report_unlowered("a conversion of bools"),
        }
    }
}

/// The opcode of a floating-point product whose `left` operand is a vector or matrix.
fn select_product_opcode(left: TypeId, right: TypeId) -> Op {
    match (left.is_matrix(), right.component_count()) {
        (false, Some(1)) => Op::VectorTimesScalar,
        (false, Some(_)) => Op::FMul,
        (false, None) => Op::VectorTimesMatrix,
        (true, Some(1)) => Op::MatrixTimesScalar,
        (true, Some(_)) => Op::MatrixTimesVector,
        (true, None) => Op::MatrixTimesMatrix,
    }
}
