//! Speculation: whether the code under an `If` is cheap and safe to execute unconditionally.
//!
//! Any float may be poison, as `sqrt(-1)` and `x / 0` are, and so may whatever derives from one.
//! Poison passes through a clamp, and as an index, a divisor or the operand of a conversion to an
//! integer it is undefined behaviour (Vulkan: Poison Values). The condition may be what excludes
//! it, so such an instruction stays in its branch unless its operand is provably not poison.

use super::{Builder, get_bool};
use crate::Safety;
use crate::effects::is_pure;
use wgslc_ir::{
    Access, AddressSpace, BinaryOp, Builtin, InstId, InstRange, Op, Scalar, TypeFlags, TypeId,
    Value,
};

/// The maximum number of instructions that are executed needlessly to save a branch.
const MAX_SPECULATED_INSTRUCTIONS: usize = 16;
/// The maximum number of definitions that one poison query visits.
const MAX_VISITED_DEFINITIONS: u32 = 64;

fn is_float(ty: TypeId) -> bool {
    ty.scalar().is_some_and(Scalar::is_float)
}

impl Builder {
    /// Opens the `If` that guards the right operand of `op`, `&&` or `||`, and returns its header.
    pub fn begin_short_circuit(&mut self, op: BinaryOp, left: Value) -> InstId {
        let condition = if op == BinaryOp::LogicalOr { self.emit_not(left) } else { left };
        self.begin_if(condition)
    }

    /// Ends the `If` at `header`. Keeps the branch unless the right operand can be speculated.
    pub fn end_short_circuit(
        &mut self,
        op: BinaryOp,
        header: InstId,
        [left, right]: [Value; 2],
        safety: Safety,
    ) -> Value {
        let right_range = InstRange { start: header.next(), end: self.next_id() };
        if !self.can_speculate(right_range, safety) {
            let phi = self.end_if_with_phi(right, left);
            self.record_short_circuit(phi, op, [left, right]);
            return phi;
        }
        self.flatten_if();
        let identity = get_bool(op == BinaryOp::LogicalAnd);
        if right == identity { left } else { self.emit_logical_select(op, left, right) }
    }

    /// Whether `range`, an arm of the innermost `If`, may be executed unconditionally.
    pub fn can_speculate(&self, range: InstRange, safety: Safety) -> bool {
        let mut instructions = range.ids().filter(|&id| self.module.code[id].op != Op::Nop);
        !self.is_in_guard()
            && (instructions.by_ref().take(MAX_SPECULATED_INSTRUCTIONS))
                .all(|id| self.is_speculatable(id, safety))
            && instructions.next().is_none()
    }

    fn is_speculatable(&self, id: InstId, safety: Safety) -> bool {
        let (inst, operands) = (self.module.code[id], self.module.code.operands(id));
        let are_defined = |values: &[Value]| {
            values.iter().all(|&value| !self.may_be_poison(value, &mut { MAX_VISITED_DEFINITIONS }))
        };
        match inst.op {
            Op::Convert => is_float(inst.ty) || !is_float(self.type_of(operands[0])),
            // The condition may be what excludes a descriptor that is not bound.
            Op::AccessChain if self.is_binding_array(operands[0]) => false,
            // With a safety check disabled, the condition may be what keeps the code defined.
            Op::AccessChain | Op::ExtractDynamic => {
                safety.index_bounds && are_defined(&operands[1..])
            }
            Op::Binary(BinaryOp::Divide | BinaryOp::Remainder) if !is_float(inst.ty) => {
                // The dividend matters where the divisor may be -1.
                let may_overflow = !self.is_non_negative(operands[1])
                    && inst.ty.scalar().is_some_and(Scalar::is_signed_integer);
                safety.division && are_defined(if may_overflow { operands } else { &operands[1..] })
            }
            Op::Load if self.is_volatile(operands[0]) => false,
            // A load of shared memory could race with a write that the condition excludes.
            Op::Load => matches!(
                self.type_of(operands[0]).space_and_access(),
                Some((_, Access::Read) | (AddressSpace::Function | AddressSpace::Private, _))
            ),
            op => is_pure(op),
        }
    }

    fn is_binding_array(&self, variable: Value) -> bool {
        self.module.types.flags(self.type_of(variable).pointee()).contains(TypeFlags::BINDING_ARRAY)
    }

    /// Whether `value` may derive from a float. Returns `true` once `fuel` runs out.
    fn may_be_poison(&self, value: Value, fuel: &mut u32) -> bool {
        let Some((op, operands)) = self.get_definition(value) else {
            return value.as_const().is_none() && is_float(self.type_of(value));
        };
        if is_float(self.type_of(value)) || *fuel == 0 {
            return true;
        }
        *fuel -= 1;
        let is_read_only_load = op == Op::Load
            && matches!(self.type_of(operands[0]).space_and_access(), Some((_, Access::Read)));
        if is_pure(op) || is_read_only_load {
            return operands.iter().any(|&operand| self.may_be_poison(operand, fuel));
        }
        // The origin of a variable's content, a parameter or a phi is unknown. If it made the
        // condition poison, though, the branch itself would be undefined: speculation adds nothing.
        !self.propagates_poison(value, self.get_branch_condition(), fuel)
    }

    /// Whether the scalar `result` is poison whenever `source` is.
    fn propagates_poison(&self, source: Value, result: Value, fuel: &mut u32) -> bool {
        if result == source {
            return true;
        }
        let strict_operands = match self.get_definition(result) {
            _ if *fuel == 0 => return false,
            Some((Op::Unary(_) | Op::Binary(_) | Op::Bitcast, operands)) => operands,
            Some((Op::Builtin(Builtin::Select), operands)) => &operands[2..],
            _ => return false,
        };
        *fuel -= 1;
        strict_operands.iter().any(|&operand| self.propagates_poison(source, operand, fuel))
    }
}
