//! Declaration of specialization constants, and of the sizes that derive from them.

use crate::code::{select_binary_opcode, select_unary_opcode};
use crate::emitter::Emitter;
use spirv::{BuiltIn, Decoration, Op, Word};
use wgslc_ir::{self as ir, Builtin, Inst, OverrideId, Scalar, TypeId, Value};

impl Emitter<'_> {
    pub fn declare_spec_constants(&mut self) {
        let module = self.module;
        for (expr_id, &Inst { op, ty, .. }) in module.override_exprs.insts.iter() {
            let operands = module.override_exprs.operands(expr_id);
            let id = match (op, operands) {
                (ir::Op::Override(declaration), _) => Some(self.declare_spec_constant(declaration)),
                (ir::Op::Unary(op), _) => select_unary_opcode(op, ty)
                    .map(|opcode| self.declare_spec_constant_op(opcode, ty, operands)),
                (ir::Op::Binary(op), &[left, _]) => select_binary_opcode(op, module.type_of(left))
                    .map(|opcode| self.declare_spec_constant_op(opcode, ty, operands)),
                (ir::Op::Builtin(Builtin::Select), &[if_false, if_true, condition]) => Some(
                    self.declare_spec_constant_op(Op::Select, ty, &[condition, if_true, if_false]),
                ),
                _ => None,
            };
            let Some(id) = id else { return self.report_unlowered(op) };
            self.ids[expr_id] = id;
        }
        let mut sizes = module.entry_points.iter().filter_map(|entry| entry.workgroup_size);
        if module.find_workgroup_size_conflict().is_some() {
            // Declares the operands of each `LocalSizeId` now, before the id bound is written to
            // the header.
            sizes.flatten().for_each(|dimension| _ = self.get_value_id(dimension));
        } else if let Some(size) =
            sizes.find(|size| size.iter().any(|dimension| dimension.as_const().is_none()))
        {
            let ty = self.get_type_id(TypeId::vector(Scalar::U32, 3));
            let [x, y, z] = size.map(|dimension| self.get_value_id(dimension));
            let id = self.allocate_id();
            self.declarations.write(Op::SpecConstantComposite, [ty, id, x, y, z]);
            self.decorate_with(id, Decoration::BuiltIn, BuiltIn::WorkgroupSize as Word);
        }
    }

    fn declare_spec_constant(&mut self, declaration: OverrideId) -> Word {
        let declaration = self.module.overrides[declaration];
        let (ty, id) = (self.get_type_id(declaration.ty), self.allocate_id());
        let default = declaration
            .default
            .and_then(|value| self.module.constants.scalar_value(value.as_const()?));
        match default {
            Some(value) => {
                let opcodes = [Op::SpecConstantTrue, Op::SpecConstantFalse, Op::SpecConstant];
                self.write_scalar_constant(opcodes, [ty, id], value);
            }
            None => self.report_unlowered("an override with no constant default"),
        }
        self.decorate_with(id, Decoration::SpecId, declaration.id.map_or(0, Word::from));
        self.emit_name(id, declaration.name);
        id
    }

    fn declare_spec_constant_op(&mut self, op: Op, ty: TypeId, operands: &[Value]) -> Word {
        let operands: Vec<Word> =
            operands.iter().map(|&operand| self.get_value_id(operand)).collect();
        let (ty, id) = (self.get_type_id(ty), self.allocate_id());
        let start = self.declarations.begin_instruction(Op::SpecConstantOp, [ty, id, op as Word]);
        self.declarations.words.extend(operands);
        self.declarations.end_instruction(start);
        id
    }
}
