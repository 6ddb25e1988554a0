//! The interpretation of the instructions that are not control flow.

use super::Interpreter;
use super::values::{AbstractValue, is_tracked_type};
use wgslc_ir::{BinaryOp, Builtin, ConstId, InstId, Op, Scalar, TypeId, UnaryOp, Value, ValueKind};

impl Interpreter<'_> {
    #[inline(always)]
    pub(super) fn get_operand(&mut self, operand: Value) -> AbstractValue {
        match operand.as_inst() {
            Some(id) => self.results[id],
            None => self.get_any_operand(operand),
        }
    }

    /// Out of line, because most operands are instructions.
    #[inline(never)]
    fn get_any_operand(&mut self, operand: Value) -> AbstractValue {
        match operand.kind() {
            ValueKind::Inst(id) => self.results[id],
            ValueKind::Global(id) => self.get_global_pointer(id),
            ValueKind::Const(id) => self.convert_constant(id),
            ValueKind::Override(_) => (self.overrides.get_constant(operand))
                .map_or(AbstractValue::Unknown, |id| self.convert_constant(id)),
        }
    }

    pub(super) fn get_type(&self, operand: Value) -> TypeId {
        operand.as_inst().map_or_else(|| self.source.type_of(operand), |id| self.slice.code[id].ty)
    }

    fn convert_constant(&mut self, id: ConstId) -> AbstractValue {
        if let Some(value) = id.as_small_u32() {
            return AbstractValue::from_u32(value);
        }
        let constants = &self.lowered.constants;
        let ty = constants.type_of(id);
        let mut components =
            constants.components(id).map(|value| AbstractValue::from_u32(value.to_bits() as u32));
        match ty.component_count().filter(|_| is_tracked_type(ty)) {
            None => AbstractValue::Unknown,
            Some(1) => components.next().unwrap_or_default(),
            Some(count) => self
                .values
                .add_composite(count as usize, |_, _| components.next().unwrap_or_default()),
        }
    }

    #[inline]
    pub(super) fn run_inst(&mut self, id: InstId) -> AbstractValue {
        let (inst, operands) = (self.slice.code[id], self.slice.code.operands(id));
        let first = operands.first().map(|&operand| self.get_operand(operand)).unwrap_or_default();
        match inst.op {
            Op::Var(_) => {
                let ty = inst.ty.pointee();
                let is_zero = operands.is_empty() && ty.is_scalar() && is_tracked_type(ty);
                let pointer = AbstractValue::Local(id.into());
                self.store_value(pointer, if is_zero { AbstractValue::from_u32(0) } else { first });
                return pointer;
            }
            Op::Let(_) => return first,
            Op::Load | Op::Builtin(Builtin::AtomicLoad) => return self.load_value(first),
            Op::AccessIndex(index) => {
                return self.access_element(first, AbstractValue::from_u32(index));
            }
            Op::AccessDynamic => {
                let index = self.get_operand(operands[1]);
                return self.access_element(first, index);
            }
            Op::Extract(index) => return self.values.get_element(first, index as usize),
            Op::Binary(_)
            | Op::Unary(_)
            | Op::Convert
            | Op::Bitcast
            | Op::Construct
            | Op::Splat
            | Op::Swizzle(_)
            | Op::Builtin(Builtin::Min | Builtin::Max) => {
                if is_tracked_type(inst.ty) && (!first.is_unknown() || inst.op == Op::Construct) {
                    return self.evaluate_operation(id, first);
                }
            }
            Op::Store | Op::Builtin(Builtin::AtomicStore) => {
                let value = self.get_operand(operands[1]);
                self.store_value(first, value);
            }
            Op::Builtin(Builtin::WorkgroupBarrier) => self.run_barrier(),
            Op::Builtin(Builtin::WorkgroupUniformLoad) => {
                self.run_barrier();
                self.load_value(first);
            }
            // Any other use of a pointer may read or write anything that it can reach.
            _ => {
                for &operand in operands {
                    match self.get_operand(operand) {
                        AbstractValue::Workgroup(pointer) => {
                            self.record_unknown_read(pointer.variable)
                        }
                        other => self.store_value(other, AbstractValue::Unknown),
                    }
                }
            }
        }
        AbstractValue::Unknown
    }

    pub(super) fn apply_binary(
        &mut self,
        op: BinaryOp,
        left: AbstractValue,
        right: AbstractValue,
        is_signed: bool,
    ) -> AbstractValue {
        (self.values).map_components(left, right, &|tables, left, right| {
            tables.apply_binary(op, left, right, is_signed)
        })
    }

    /// Evaluates a pure operation with a tracked result type. Only tracked operands can be known.
    fn evaluate_operation(&mut self, id: InstId, first: AbstractValue) -> AbstractValue {
        let (inst, operands) = (self.slice.code[id], self.slice.code.operands(id));
        self.consume_varying_fuel();
        let is_signed = self.get_type(operands[0]).scalar() == Some(Scalar::I32);
        let [zero, one, all_ones] = [0, 1, u32::MAX].map(AbstractValue::from_u32);
        let count = inst.ty.component_count().unwrap_or(1) as usize;
        let (op, left, right) = match inst.op {
            Op::Binary(op) => (op, first, self.get_operand(operands[1])),
            Op::Unary(UnaryOp::Negate) => (BinaryOp::Subtract, zero, first),
            Op::Unary(UnaryOp::Not) => (BinaryOp::Xor, first, one),
            Op::Unary(UnaryOp::Complement) => (BinaryOp::Xor, first, all_ones),
            Op::Convert if inst.ty.scalar() == Some(Scalar::Bool) => {
                (BinaryOp::NotEqual, first, zero)
            }
            Op::Convert | Op::Bitcast => return first,
            Op::Builtin(builtin @ (Builtin::Min | Builtin::Max)) => {
                // The mask makes the selected operand the lesser one as a `u32`.
                let mask =
                    u32::from(is_signed) << 31 ^ if builtin == Builtin::Max { !0 } else { 0 };
                let select = |left: u32, right: u32| (left ^ mask).min(right ^ mask) ^ mask;
                let second = self.get_operand(operands[1]);
                return (self.values).map_components(first, second, &|tables, left, right| {
                    Some(tables.combine(left, right, select))
                });
            }
            Op::Splat => return self.values.add_composite(count, |_, _| first),
            Op::Swizzle(swizzle) if count > 1 => {
                return (self.values).add_composite(count, |values, index| {
                    values.get_element(first, swizzle.0[index].into())
                });
            }
            Op::Construct if count > 1 && operands.len() == count => {
                let mut elements = [first; 4];
                for (element, &operand) in elements.iter_mut().zip(operands) {
                    *element = self.get_operand(operand);
                }
                return self.values.add_composite(count, |_, index| elements[index]);
            }
            _ => return AbstractValue::Unknown,
        };
        self.apply_binary(op, left, right, is_signed)
    }
}
