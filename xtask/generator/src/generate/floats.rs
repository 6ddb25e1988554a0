//! Random generation of the float operations that WGSL's accuracy rules make exact on small
//! dyadic rationals.

use super::Generator;
use crate::ast::{BinaryOp, Builtin, Expression, F32, Op, Scalar, Type};

impl Generator {
    pub(super) fn generate_float_operation(&mut self, ty: &Type, depth: u32) -> Expression {
        use Builtin::*;
        let (count, inner_count) = (ty.scalar_count(), self.rng.usize(2..=4));
        let (vector, multiply) =
            (Type::Vector(Scalar::F32, inner_count), Op::Binary(BinaryOp::Multiply));
        let (op, operand_types): (_, &[&Type]) = match (self.rng.u8(..20), count) {
            (0, _) => (self.choose_from(&[Op::Negate, Op::Builtin(Abs)]), &[ty]),
            (1 | 2, _) => (Op::Builtin(self.choose_from(&[Min, Max, Step])), &[ty, ty]),
            (3..6, _) => {
                let builtins = [Ceil, Floor, Fract, Round, Saturate, Sign, Trunc];
                (Op::Builtin(self.choose_from(&builtins)), &[ty])
            }
            (6, _) => (Op::Builtin(self.choose_from(&[Fma, Mix])), &[ty, ty, ty]),
            (7, _) => return self.generate_float_clamp(ty, depth),
            (8, _) => {
                let exponent_type = Type::from_components(Scalar::I32, count);
                let exponent = self
                    .generate_expression(&exponent_type, depth)
                    .apply_binary(BinaryOp::Remainder, Expression::from_integer(&exponent_type, 3));
                return self.generate_expression(ty, depth).apply_builtin(Ldexp, [exponent]);
            }
            (9 | 10, 1) => (Op::Builtin(Dot), &[&vector, &vector]),
            (9, 3) => (Op::Builtin(Cross), &[ty, ty]),
            (9, _) => (Op::Builtin(Mix), &[ty, ty, &F32]),
            (10..13, 2..) => {
                (multiply, &[&Type::Matrix { columns: inner_count, rows: count }, &vector])
            }
            (13 | 14, 2..) => {
                (multiply, &[&vector, &Type::Matrix { columns: count, rows: inner_count }])
            }
            _ => return self.generate_arithmetic(ty, depth),
        };
        self.generate_operands(ty, op, operand_types, depth)
    }

    /// `clamp(x, low, high)` with `low <= 0 <= high`, since the other order has two results.
    fn generate_float_clamp(&mut self, ty: &Type, depth: u32) -> Expression {
        let low = self
            .generate_expression(ty, 0)
            .apply_builtin(Builtin::Min, [Expression::from_integer(ty, 0)]);
        let high = self.generate_expression(ty, 0).apply_builtin(Builtin::Abs, []);
        self.generate_expression(ty, depth).apply_builtin(Builtin::Clamp, [low, high])
    }

    pub(super) fn generate_matrix_operation(
        &mut self,
        columns: usize,
        rows: usize,
        depth: u32,
    ) -> Expression {
        let create_type = |columns, rows| Type::Matrix { columns, rows };
        let (ty, multiply) = (&create_type(columns, rows), Op::Binary(BinaryOp::Multiply));
        let (op, operand_types): (_, &[&Type]) = match self.rng.u8(..6) {
            0 => (Op::Builtin(Builtin::Transpose), &[&create_type(rows, columns)]),
            1 => (multiply, &[ty, &F32]),
            2 => (multiply, &[&F32, ty]),
            3 => (multiply, &[&create_type(2, rows), &create_type(columns, 2)]),
            _ => (Op::Binary(self.choose_from(&[BinaryOp::Add, BinaryOp::Subtract])), &[ty, ty]),
        };
        self.generate_operands(ty, op, operand_types, depth)
    }

    /// A small integer that depends on a float through a conversion or a comparison.
    pub(super) fn generate_float_derived_integer(&mut self, ty: &Type, depth: u32) -> Expression {
        let float_type = Type::from_components(Scalar::F32, ty.scalar_count());
        if self.sample_bool(60) {
            return self.generate_expression(&float_type, depth).convert_to(ty);
        }
        self.generate_comparison(&float_type, depth).convert_to(ty)
    }

    /// Converts `integer` to a float that stays exact in later operations.
    pub(super) fn generate_integer_to_float(&mut self, integer: Expression) -> Expression {
        let ty = Type::from_components(Scalar::F32, integer.ty.scalar_count());
        let create_literal = |bits| Expression::from_integer(&integer.ty, bits);
        let (seven, significand_shift, two) =
            (create_literal(7), create_literal(1 << 20), create_literal(2f32.to_bits()));
        match self.rng.u8(..5) {
            // One of 2, 2.25, ..., 3.75.
            0 if integer.ty.first_scalar().bit_width() == 32 => {
                let bits = integer
                    .apply_binary(BinaryOp::And, seven)
                    .apply_binary(BinaryOp::Multiply, significand_shift)
                    .apply_binary(BinaryOp::Or, two);
                Expression::new(&ty, Op::Bitcast, [bits])
            }
            1 | 2 => integer.apply_binary(BinaryOp::Remainder, seven).convert_to(&ty),
            _ => integer.apply_binary(BinaryOp::And, seven).convert_to(&ty),
        }
    }
}
