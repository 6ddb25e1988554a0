//! Emission of atomic instructions on memory and on texels.

use super::instruction::ValueInst;
use crate::capabilities::RequiredCapability;
use crate::emitter::Emitter;
use spirv::{Op, Scope, StorageClass, Word};
use wgslc_ir::{AddressSpace, Builtin, Scalar, Type, TypeId, Value};

impl Emitter<'_> {
    pub(super) fn emit_atomic(&mut self, op: Op, inst: ValueInst) {
        let pointer_type = self.module.type_of(inst.operands[0]);
        let scope = match pointer_type.space_and_access().map(|(space, _)| space) {
            Some(AddressSpace::Workgroup | AddressSpace::TaskPayload) => Scope::Workgroup,
            Some(AddressSpace::Storage) => self.get_resource_scope(),
            Some(
                AddressSpace::Function
                | AddressSpace::Private
                | AddressSpace::Uniform
                | AddressSpace::Immediate
                | AddressSpace::Handle
                | AddressSpace::Input
                | AddressSpace::Output
                | AddressSpace::RayPayload
                | AddressSpace::IncomingRayPayload
                | AddressSpace::HitAttribute
                | AddressSpace::HitObjectAttribute,
            )
            | None => return self.report_unlowered("an atomic outside shared memory"),
        };
        if let Type::Atomic(scalar) = self.module.types.get(pointer_type.pointee()) {
            self.require_atomic_width(scalar);
        }
        let relaxed = self.get_relaxed_semantics(inst.operands[0]);
        let leading_operands =
            [self.get_value_id(inst.operands[0]), self.get_u32_constant(scope as u32), relaxed];
        if let (Op::AtomicIAdd | Op::AtomicISub, TypeId::F32, &[_, value]) =
            (op, inst.ty, inst.operands)
        {
            return self.emit_float_atomic_add(inst, leading_operands, value, op == Op::AtomicISub);
        }
        let start = if op == Op::AtomicStore {
            self.code.begin_instruction(op, [])
        } else {
            self.begin_value_instruction(op, inst)
        };
        self.code.words.extend(leading_operands);
        match inst.operands[1..] {
            [comparator, value] => {
                self.code.push(relaxed);
                self.push_operands(&[value, comparator]);
            }
            ref values => self.push_operands(values),
        }
        self.code.end_instruction(start);
    }

    /// SPIR-V has no atomic float subtraction, so `is_negated` adds the negation of `value`.
    fn emit_float_atomic_add(
        &mut self,
        inst: ValueInst,
        [pointer, scope, semantics]: [Word; 3],
        value: Value,
        is_negated: bool,
    ) {
        self.capabilities.add(RequiredCapability::AtomicFloat32AddEXT);
        let mut addend = self.get_value_id(value);
        if is_negated {
            let (ty, negation) = (self.get_type_id(inst.ty), self.allocate_id());
            self.code.write(Op::FNegate, [ty, negation, addend]);
            addend = negation;
        }
        let [ty, id] = self.allocate_result(inst.id, inst.ty);
        self.code.write(Op::AtomicFAddEXT, [ty, id, pointer, scope, semantics, addend]);
    }

    pub(super) fn emit_texture_atomic(
        &mut self,
        builtin: Builtin,
        [signed_op, unsigned_op]: [Op; 2],
        inst: ValueInst,
    ) {
        let &[texture, coordinates, value] = inst.operands else {
            return self.report_unlowered(builtin);
        };
        let texel_type = self.module.type_of(value);
        let Some(scalar) = texel_type.scalar() else { return self.report_unlowered(builtin) };
        self.require_atomic_width(scalar);
        let ty = self.get_type_id(texel_type);
        let pointer_type =
            self.intern_declaration(Op::TypePointer, &[], &[StorageClass::Image as Word, ty]);
        let [texture_id, coordinates, value] =
            [texture, coordinates, value].map(|operand| self.get_value_id(operand));
        let (sample, pointer) = (self.get_u32_constant(0), self.allocate_id());
        self.code
            .write(Op::ImageTexelPointer, [pointer_type, pointer, texture_id, coordinates, sample]);
        self.propagate_non_uniform(pointer, &[texture_id]);
        let scope = self.get_u32_constant(self.get_resource_scope() as u32);
        let relaxed = self.get_relaxed_semantics(texture);
        let op = if scalar.is_signed_integer() { signed_op } else { unsigned_op };
        let id = self.allocate_id();
        self.code.write(op, [ty, id, pointer, scope, relaxed, value]);
    }

    fn require_atomic_width(&mut self, scalar: Scalar) {
        if scalar.bit_width() == 64 {
            self.capabilities.add(RequiredCapability::Int64Atomics);
        }
    }

    fn get_relaxed_semantics(&mut self, pointer: Value) -> Word {
        self.get_u32_constant(self.get_atomic_semantics(pointer).bits())
    }
}
