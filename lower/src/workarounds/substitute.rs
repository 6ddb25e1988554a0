//! The workarounds that replace one instruction by another, in place.

use super::Workarounds;
use crate::builder::Builder;
use wgslc_ir::{AddressSpace, BinaryOp, Builtin, InstId, Op, ScalarKind};

#[inline]
pub fn substitute_inst(b: &mut Builder, workarounds: Workarounds, id: InstId) {
    match (b.module.code[id].op, b.module.code.operands(id)) {
        (Op::Binary(BinaryOp::Equal), &[left, right])
            if workarounds.zero_test_as_less_than
                && b.scalar_of(left).kind() == ScalarKind::Unsigned =>
        {
            let is_zero = |value| b.is_constant_where(value, |component| component.to_bits() == 0);
            let value = match (is_zero(left), is_zero(right)) {
                (_, true) => left,
                (true, false) => right,
                (false, false) => return,
            };
            let one = b.intern_splat(b.type_of(value), 1);
            b.module.code.insts[id].op = Op::Binary(BinaryOp::Less);
            b.set_operands(id, &[value, one]);
        }
        (Op::Builtin(Builtin::AtomicStore), &[pointer, value])
            if workarounds.atomic_store_as_exchange
                && matches!(
                    b.type_of(pointer).space_and_access(),
                    Some((AddressSpace::Workgroup, _))
                ) =>
        {
            let ty = b.type_of(value);
            let inst = &mut b.module.code.insts[id];
            (inst.op, inst.ty) = (Op::Builtin(Builtin::AtomicExchange), ty);
        }
        (Op::Builtin(Builtin::Length), &[value])
            if workarounds.scalar_length_as_abs && b.type_of(value).is_scalar() =>
        {
            b.module.code.insts[id].op = Op::Builtin(Builtin::Abs);
        }
        _ => {}
    }
}
