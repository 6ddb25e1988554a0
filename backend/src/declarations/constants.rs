//! Lazy declaration of constants.

use crate::emitter::Emitter;
use crate::id_table::UNASSIGNED_ID;
use crate::section::encode_literal;
use spirv::{Op, Word};
use wgslc_ir::{ConstId, Constant, ScalarValue, TypeId};

impl Emitter<'_> {
    #[inline]
    pub fn get_constant_id(&mut self, constant: ConstId) -> Word {
        match self.ids[constant] {
            UNASSIGNED_ID => self.declare_constant(constant),
            id => id,
        }
    }

    /// The id of the `u32` constant `value`, for an operand such as a scope or an array length.
    #[inline]
    pub fn get_u32_constant(&mut self, value: u32) -> Word {
        match self.debug.number_ids.get(value as usize) {
            Some(&id) if id != UNASSIGNED_ID => id,
            _ => self.declare_u32_constant(value),
        }
    }

    #[inline(never)]
    fn declare_u32_constant(&mut self, value: u32) -> Word {
        let id = if let Some(constant) = self.module.constants.find_u32(value) {
            self.get_constant_id(constant)
        } else if (value as usize) < self.debug.number_ids.len() {
            let (ty, id) = (self.get_type_id(TypeId::U32), self.allocate_id());
            self.declarations.write(Op::Constant, [ty, id, value]);
            id
        } else {
            let ty = self.get_type_id(TypeId::U32);
            self.intern_declaration(Op::Constant, &[ty], &[value])
        };
        if let Some(entry) =
            self.debug.number_ids.get_mut_if_created().and_then(|ids| ids.get_mut(value as usize))
        {
            *entry = id;
        }
        id
    }

    pub fn get_null_constant(&mut self, ty: TypeId) -> Word {
        let ty = self.get_type_id(ty);
        self.intern_declaration(Op::ConstantNull, &[ty], &[])
    }

    #[cold]
    pub fn get_undef(&mut self, ty: TypeId) -> Word {
        let ty = self.get_type_id(ty);
        self.intern_declaration(Op::Undef, &[ty], &[])
    }

    #[inline(never)]
    pub fn declare_constant(&mut self, constant: ConstId) -> Word {
        let constants = &self.module.constants;
        let id = match constants.get(constant) {
            Constant::Scalar(value) => self.declare_scalar_constant(value),
            Constant::Zero => self.get_null_constant(constants.type_of(constant)),
            Constant::Composite(elements) => {
                self.declare_composite_constant(constants.type_of(constant), elements)
            }
        };
        self.ids[constant] = id;
        id
    }

    fn declare_scalar_constant(&mut self, value: ScalarValue) -> Word {
        let ty = self.get_type_id(TypeId::from_scalar(value.scalar()));
        let id = self.allocate_id();
        if self.options.null_float_zero && value.to_bits() == 0 && value.scalar().is_float() {
            self.declarations.write(Op::ConstantNull, [ty, id]);
        } else {
            let opcodes = [Op::ConstantTrue, Op::ConstantFalse, Op::Constant];
            self.write_scalar_constant(opcodes, [ty, id], value);
        }
        id
    }

    /// Writes a constant or specialization constant. `result` holds its type id and result id.
    #[inline(always)]
    pub(super) fn write_scalar_constant(
        &mut self,
        [true_op, false_op, numeric_op]: [Op; 3],
        result: [Word; 2],
        value: ScalarValue,
    ) {
        if let ScalarValue::Bool(is_true) = value {
            return self.declarations.write(if is_true { true_op } else { false_op }, result);
        }
        let mut literal = encode_literal(value);
        let low = literal.next().unwrap_or(0);
        match literal.next() {
            None => self.declarations.write_parts(numeric_op, result, [low], 0),
            Some(high) => self.declarations.write_parts(numeric_op, result, [low, high], 0),
        }
    }

    /// The recursion depth is bounded by the nesting depth of `ty`.
    #[inline(never)]
    fn declare_composite_constant(&mut self, ty: TypeId, elements: &[ConstId]) -> Word {
        let ty = self.get_type_id(ty);
        for &element in elements {
            self.get_constant_id(element);
        }
        let id = self.allocate_id();
        let start = self.declarations.begin_instruction(Op::ConstantComposite, [ty, id]);
        self.declarations.words.extend(elements.iter().map(|&element| self.ids[element]));
        let word_count = self.declarations.end_instruction(start);
        self.check_word_count(word_count);
        id
    }
}
