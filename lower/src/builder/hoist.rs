//! Loop-invariant code motion of generated code: array lengths, texture queries, clamps and divisor
//! guards. A driver can move the shader's own arithmetic, but may treat a query as a memory access.
//!
//! A hoisted instruction executes even if the loop would not have reached it, so it must be defined
//! for all operands. It keeps its scope, and is therefore not reused outside of that.

use super::Builder;
use wgslc_ir::{
    Access, AddressSpace, BinaryOp, Builtin, ImageOpcode, InstId, InstRange, Op, Scalar, TypeFlags,
    TypeId, Value,
};

/// The maximum number of instructions in an expression that is hoisted.
const MAX_HOISTED_INSTRUCTIONS: u32 = 32;

fn is_integer(ty: TypeId) -> bool {
    ty.scalar().is_some_and(Scalar::is_integer)
}

impl Builder {
    /// Moves each invariant piece of generated code in `range` before the outermost loop in which
    /// it is invariant. No loop is open at the start of `range`.
    pub fn hoist_generated_code(&mut self, range: InstRange) {
        // Each open loop's header, and the number of other constructs that are open directly in it.
        let mut loops: Vec<(InstId, u32)> = Vec::new();
        for id in range.ids() {
            let inst = self.module.code[id];
            let root = match (inst.op, loops.last_mut()) {
                (Op::Loop, _) => {
                    loops.push((id, 0));
                    continue;
                }
                (Op::If | Op::Switch, Some((_, depth))) => {
                    *depth += 1;
                    continue;
                }
                (Op::End, Some((_, depth @ 1..))) => {
                    *depth -= 1;
                    continue;
                }
                (Op::End, _) => {
                    loops.pop();
                    continue;
                }
                (Op::ArrayLength(_) | Op::Image(_), _) => id.into(),
                (Op::Builtin(Builtin::Min), _) if is_integer(inst.ty) => {
                    // The limit of a clamp may be invariant where its index is not.
                    let limit = self.module.code.operands(id)[1];
                    self.try_hoist(limit, &loops);
                    id.into()
                }
                (Op::Binary(BinaryOp::Divide | BinaryOp::Remainder), _) if is_integer(inst.ty) => {
                    self.hoist_divisor(self.module.code.operands(id)[1], &loops);
                    continue;
                }
                _ => continue,
            };
            self.try_hoist(root, &loops);
        }
    }

    /// The guard of a signed division also depends on the dividend, but two of its tests do not.
    fn hoist_divisor(&mut self, divisor: Value, loops: &[(InstId, u32)]) {
        if !self.try_hoist(divisor, loops)
            && let Some((Op::Builtin(Builtin::Select), &[_, _, condition])) =
                self.get_definition(divisor)
            && let Some((BinaryOp::Or, is_zero, overflows)) = self.split_logical(condition)
        {
            self.try_hoist(is_zero, loops);
            if let Some((BinaryOp::And, _, is_minus_one)) = self.split_logical(overflows) {
                self.try_hoist(is_minus_one, loops);
            }
        }
    }

    /// Returns whether `value` is invariant in one of `loops`, which are outermost first.
    fn try_hoist(&mut self, value: Value, loops: &[(InstId, u32)]) -> bool {
        let is_invariant = |b: &Self, header| b.is_invariant(value, header, &|id| b.is_total(id));
        let Some((&(innermost, _), outer)) = loops.split_last() else { return false };
        if !is_invariant(self, innermost) {
            return false;
        }
        let index = outer.partition_point(|&(header, _)| !is_invariant(self, header));
        self.hoist_value(value, loops[index].0);
        true
    }

    /// Whether `value` derives from values that precede the loop at `header`, through instructions
    /// that satisfy `can_move`.
    pub fn is_invariant(
        &self,
        value: Value,
        header: InstId,
        can_move: &impl Fn(InstId) -> bool,
    ) -> bool {
        self.check_invariant(value, header, can_move, &mut { MAX_HOISTED_INSTRUCTIONS })
    }

    fn check_invariant(
        &self,
        value: Value,
        header: InstId,
        can_move: &impl Fn(InstId) -> bool,
        fuel: &mut u32,
    ) -> bool {
        let Some(id) = value.as_inst().filter(|&id| id >= header) else { return true };
        let Some(remaining) = fuel.checked_sub(1) else { return false };
        *fuel = remaining;
        let mut operands = self.module.code.operands(id).iter();
        can_move(id) && operands.all(|&value| self.check_invariant(value, header, can_move, fuel))
    }

    /// Moves the instructions that compute the invariant `value` before the loop at `header`.
    pub fn hoist_value(&mut self, value: Value, header: InstId) {
        let Some(id) = value.as_inst().filter(|&id| id > header) else { return };
        self.hoist_inst(id, header);
        for index in 0..self.module.code.operands(id).len() {
            self.hoist_value(self.module.code.operands(id)[index], header);
        }
    }

    /// Whether `id` depends only on its operands, and is defined wherever they are available.
    pub fn is_total(&self, id: InstId) -> bool {
        let (inst, operands) = (self.module.code[id], self.module.code.operands(id));
        match inst.op {
            Op::Load => self.is_immutable(operands[0]),
            Op::AccessChain => self.is_always_in_bounds(operands),
            Op::ArrayLength(_) => true,
            Op::Image(image) => match (image.opcode, operands) {
                (ImageOpcode::Size, &[handle, level]) => self.is_valid_level(handle, level),
                (opcode, _) => {
                    matches!(opcode, ImageOpcode::Size | ImageOpcode::Levels | ImageOpcode::Samples)
                }
            },
            Op::Binary(BinaryOp::Divide | BinaryOp::Remainder) if is_integer(inst.ty) => self
                .is_constant_where(operands[1], |divisor| {
                    !matches!(divisor.as_integer(), Some(0 | -1))
                }),
            // Converting a float that is out of range or poison is undefined behavior.
            Op::Convert => is_integer(self.type_of(operands[0])),
            Op::Builtin(Builtin::Min | Builtin::Max | Builtin::Select | Builtin::Clamp)
            | Op::Construct
            | Op::Extract(_)
            | Op::Swizzle(_)
            | Op::Bitcast
            | Op::Unary(_)
            | Op::Binary(_) => true,
            _ => false,
        }
    }

    /// Whether every load through `pointer` gives the same value.
    pub fn is_immutable(&self, pointer: Value) -> bool {
        let space_and_access = self.type_of(pointer).space_and_access();
        matches!(space_and_access, Some((AddressSpace::Handle, _) | (_, Access::Read)))
            && !self.is_volatile(pointer)
    }

    /// Whether the access chain with `operands` has only constant indices into types of fixed size.
    /// An element of a binding array need not be bound.
    fn is_always_in_bounds(&self, operands: &[Value]) -> bool {
        let (types, mut ty) = (&self.module.types, self.type_of(operands[0]).pointee());
        !types.flags(ty).contains(TypeFlags::BINDING_ARRAY)
            && operands[1..].iter().all(|&index| {
                match self.as_u32(index).zip(types.element_count(ty)) {
                    Some((index, count)) if index < count => ty = types.element_type(ty, index),
                    _ => return false,
                }
                true
            })
    }

    /// Whether `level` is 0, or is clamped to the levels of the texture `handle`.
    fn is_valid_level(&self, handle: Value, level: Value) -> bool {
        let Some((Op::Builtin(Builtin::Min), &[_, last_level])) = self.get_definition(level) else {
            return self.as_integer(level) == Some(0);
        };
        let Some((Op::Binary(BinaryOp::Subtract), &[count, one])) = self.get_definition(last_level)
        else {
            return false;
        };
        self.as_integer(one) == Some(1)
            && matches!(self.get_definition(count), Some((Op::Image(query), &[image]))
                if query.opcode == ImageOpcode::Levels && image == handle)
    }
}
