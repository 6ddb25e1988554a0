//! Top-down random generation of an expression of a given type, with a depth limit.

use std::rc::Rc;

use super::access::PathUse;
use super::{ExpressionLevel, Generator, ReservedGlobal, generate_scalar_bits};
use crate::ast::{BOOL, BinaryOp, Builtin, Expression, F32, I32, Op, Scalar, Type, U32};
use crate::interpreter::is_valid_expression;

pub fn get_right_operand_type(op: BinaryOp, left: &Type) -> Type {
    if op.is_shift() {
        Type::from_components(Scalar::U32, left.scalar_count())
    } else {
        left.clone()
    }
}

impl Generator {
    pub(super) fn generate_expression(&mut self, ty: &Type, depth: u32) -> Expression {
        let candidate = depth.checked_sub(1).and_then(|depth| match self.rng.u8(..100) {
            ..12 => self.choose_previous_expression(ty),
            12..22 => self.generate_call(ty, depth),
            22..27 => self.generate_element_of_value(ty, depth),
            27..42 => self.generate_read(ty, depth + 1),
            _ => Some(self.generate_operation(ty, depth)),
        });
        match candidate.filter(is_valid_expression) {
            Some(expression) => {
                self.context.previous_expressions.push(expression.clone());
                expression
            }
            None => self.generate_leaf(ty, depth),
        }
    }

    fn generate_leaf(&mut self, ty: &Type, depth: u32) -> Expression {
        if self.sample_bool(80) {
            if let Some(value) = self.generate_read(ty, depth) {
                return value;
            }
            // Without this, most values of a rare type would be constants.
            if let Type::Scalar(scalar) = ty
                && let Some(value) =
                    self.generate_read(&I32, 0).or_else(|| self.generate_read(&U32, 0))
            {
                return self.generate_conversion(value, *scalar);
            }
        }
        match ty {
            Type::Scalar(scalar) => {
                Expression::from_bits(ty, generate_scalar_bits(&mut self.rng, *scalar))
            }
            _ if self.sample_bool(30) => self.with_max_level(ExpressionLevel::Constants, |this| {
                this.generate_constructor(ty, 0)
            }),
            _ => self.generate_constructor(ty, 0),
        }
    }

    /// An earlier expression whose identifiers are still visible, to exercise common subexpression
    /// elimination.
    fn choose_previous_expression(&mut self, ty: &Type) -> Option<Expression> {
        let visible = self.find_visible(|_| true);
        let is_unavailable = |node: &Expression| match &node.op {
            Op::Variable(variable) if variable.id.0 == ReservedGlobal::Zero as usize => {
                self.context.expression_level < ExpressionLevel::Variables
            }
            Op::Variable(variable) => visible.iter().all(|entry| entry.variable.id != variable.id),
            Op::Call(_) => self.context.expression_level < ExpressionLevel::Calls,
            _ => false,
        };
        let candidates = self.context.previous_expressions.iter().filter(|expression| {
            expression.ty == *ty && !expression.contains_match(&is_unavailable)
        });
        self.rng.choice(candidates.collect::<Vec<_>>()).cloned()
    }

    fn generate_call(&mut self, ty: &Type, depth: u32) -> Option<Expression> {
        let functions = &self.program.functions;
        let candidates = (0..functions.len()).filter(|&index| {
            self.context.expression_level == ExpressionLevel::Calls
                && functions[index].result.as_ref().is_some_and(|result| result.contains_type(ty))
        });
        let index = self.rng.choice(candidates.collect::<Vec<_>>())?;
        let (id, result) = (functions[index].id, functions[index].result.clone()?);
        // Drivers inline every call, so each one counts as a statement.
        self.context.remaining_statements = self.context.remaining_statements.checked_sub(1)?;
        let call = Expression::new(&result, Op::Call(id), self.generate_arguments(index, depth)?);
        Some(self.extend_path_to(call, ty, 1, PathUse::LoadOrStore))
    }

    fn generate_element_of_value(&mut self, ty: &Type, depth: u32) -> Option<Expression> {
        let mut base_types = self.type_pool.clone();
        base_types.retain(|base_type| base_type != ty && base_type.contains_type(ty));
        match ty {
            Type::Scalar(scalar) => base_types.push(Type::Vector(*scalar, self.rng.usize(2..=4))),
            _ if ty.scalar_count() <= 4 => base_types.push(Type::Array(Rc::new(ty.clone()), 2)),
            _ => {}
        }
        let base_type = self.rng.choice(base_types)?;
        let base = self.generate_expression(&base_type, depth);
        Some(self.extend_path_to(base, ty, 1, PathUse::LoadOrStore))
    }

    pub(super) fn generate_constructor(&mut self, ty: &Type, depth: u32) -> Expression {
        let operand_types: Vec<Type> = match (ty, self.rng.u8(..10)) {
            (_, 0) => Vec::new(),
            (Type::Vector(..), 1) => vec![ty.element_type(0)],
            (&Type::Vector(scalar, mut remaining_count), 2..7) => std::iter::from_fn(|| {
                let count =
                    (remaining_count > 0).then(|| self.rng.usize(1..=remaining_count.min(3)))?;
                remaining_count -= count;
                Some(Type::from_components(scalar, count))
            })
            .collect(),
            (Type::Matrix { .. }, 1) => vec![F32; ty.scalar_count()],
            _ => ty.iter_elements().collect(),
        };
        let depth = if ty.scalar_count() > 4 { 0 } else { depth };
        // Cycling through four operands keeps a large constructor cheap.
        let mut operands: Vec<Expression> = Vec::new();
        for operand_type in &operand_types {
            let previous = operands.len().checked_sub(4).map(|index| operands[index].clone());
            let previous =
                previous.filter(|operand| operand.ty == *operand_type && !operand.contains_call());
            operands
                .push(previous.unwrap_or_else(|| self.generate_expression(operand_type, depth)));
        }
        Expression::new(ty, Op::Construct, operands)
    }

    /// Applies `op` to random operands of `operand_types`.
    pub(super) fn generate_operands(
        &mut self,
        ty: &Type,
        op: Op,
        operand_types: &[&Type],
        depth: u32,
    ) -> Expression {
        let operands = operand_types.iter().map(|ty| self.generate_expression(ty, depth));
        Expression::new(ty, op, operands.collect::<Vec<_>>())
    }

    fn generate_operation(&mut self, ty: &Type, depth: u32) -> Expression {
        let Some((scalar, count)) = ty.as_components() else {
            return match *ty {
                Type::Matrix { columns, rows } if self.sample_bool(60) => {
                    self.generate_matrix_operation(columns, rows, depth)
                }
                _ => self.generate_constructor(ty, depth),
            };
        };
        match (self.rng.u8(..100), scalar) {
            (..22, _) if count > 1 => self.generate_constructor(ty, depth),
            (22..42, _) if count > 1 => {
                let source_count = self.rng.usize(2..=4);
                let components = (0..count).map(|_| self.rng.usize(..source_count)).collect();
                self.generate_expression(&Type::Vector(scalar, source_count), depth)
                    .apply_swizzle(components)
            }
            (42..48, _) => {
                let condition =
                    self.choose_from(&[BOOL, Type::from_components(Scalar::Bool, count)]);
                self.generate_operands(
                    ty,
                    Op::Builtin(Builtin::Select),
                    &[ty, ty, &condition],
                    depth,
                )
            }
            (48..56, _) => {
                let source =
                    self.choose_from(&[Scalar::I32, Scalar::U32, Scalar::Bool, Scalar::F32]);
                let source = self.vary_width(source);
                let value = self.generate_expression(&Type::from_components(source, count), depth);
                self.generate_conversion(value, scalar)
            }
            (_, Scalar::Bool) => self.generate_boolean_operation(ty, depth),
            (_, Scalar::F32) => self.generate_float_operation(ty, depth),
            (56..72, _) => self.generate_integer_builtin(ty, depth),
            (72..78, _) => {
                let (value, bound) =
                    (self.generate_expression(ty, depth), self.choose_from(&[3, 4, 31, 32]));
                self.restrict_range(value, bound)
            }
            (78..84, _) if scalar.is_signed_integer() => self.generate_signed_overflow(ty, depth),
            _ => self.generate_arithmetic(ty, depth),
        }
    }

    fn generate_conversion(&mut self, mut value: Expression, target: Scalar) -> Expression {
        use Scalar::{Bool, F32};
        let ty = Type::from_components(target, value.ty.scalar_count());
        match (value.ty.first_scalar(), target) {
            (source, F32) if source.is_integer() => self.generate_integer_to_float(value),
            (source, _)
                if source != Bool
                    && target.is_integer()
                    && source.bit_width() == target.bit_width()
                    && self.sample_bool(30) =>
            {
                // The bits of a float zero are indeterminate.
                if source == F32 {
                    let one = Expression::from_integer(&value.ty, 1);
                    value = value.apply_builtin(Builtin::Max, [one]);
                }
                Expression::new(&ty, Op::Bitcast, [value])
            }
            _ => value.convert_to(&ty),
        }
    }

    /// An operator whose result has the type of its left operand, a `scalar` or a vector of them.
    pub(super) fn choose_operator(&mut self, scalar: Scalar) -> BinaryOp {
        use BinaryOp::*;
        self.choose_from(match scalar {
            Scalar::Bool => &[And, Or],
            Scalar::F32 => &[Add, Add, Subtract, Subtract, Multiply, Multiply],
            Scalar::I32 | Scalar::U32 | Scalar::I64 | Scalar::U64 | Scalar::I16 | Scalar::U16 => &[
                Add, Add, Add, Subtract, Subtract, Multiply, Divide, Remainder, And, Or, Xor, Xor,
                ShiftLeft, ShiftRight,
            ],
        })
    }

    pub(super) fn generate_arithmetic(&mut self, ty: &Type, depth: u32) -> Expression {
        use BinaryOp::{Add, Divide, Multiply, Remainder, Subtract};
        let op = self.choose_operator(ty.first_scalar());
        if matches!(op, Divide | Remainder) && self.sample_bool(30) {
            let divisor = self.generate_float_derived_integer(ty, depth);
            return self.generate_expression(ty, depth).apply_binary(op, divisor);
        }
        let mut operand_types = [ty.clone(), get_right_operand_type(op, ty)];
        if matches!(op, Add | Subtract | Multiply | Divide | Remainder) && self.sample_bool(25) {
            operand_types[self.rng.usize(..2)] = ty.element_type(0);
        }
        self.generate_operands(ty, Op::Binary(op), &operand_types.each_ref(), depth)
    }

    /// An operation on the minimum value or 0. Its result may feed a signed comparison, which an optimizer
    /// could fold by assuming no overflow.
    fn generate_signed_overflow(&mut self, ty: &Type, depth: u32) -> Expression {
        let create_literal = |value| Expression::from_integer(ty, value);
        let operand = self.generate_expression(ty, depth).apply_binary(
            BinaryOp::Multiply,
            Expression::from_bits(ty, 1 << (ty.first_scalar().bit_width() - 1)),
        );
        let result = match self.rng.u8(..4) {
            0 => Expression::new(ty, Op::Negate, [operand]),
            1 => operand.apply_binary(BinaryOp::Subtract, create_literal(1)),
            _ => operand.apply_builtin(Builtin::Abs, []),
        };
        match self.sample_bool(50) {
            true => result.apply_builtin(Builtin::Max, [create_literal(0)]),
            false => result,
        }
    }

    pub(super) fn generate_comparison(&mut self, operand_type: &Type, depth: u32) -> Expression {
        let ty = Type::from_components(Scalar::Bool, operand_type.scalar_count());
        let op = Op::Binary(self.choose_from(&BinaryOp::COMPARISONS));
        self.generate_operands(&ty, op, &[operand_type, operand_type], depth)
    }

    fn generate_boolean_operation(&mut self, ty: &Type, depth: u32) -> Expression {
        use BinaryOp::{And, Equal, LogicalAnd, LogicalOr, NotEqual, Or};
        match self.rng.u8(..20) {
            ..6 if *ty == BOOL => {
                let op = self.choose_from(&[LogicalAnd, LogicalOr]);
                self.generate_operands(ty, Op::Binary(op), &[ty, ty], depth.max(1))
            }
            6 if *ty == BOOL => {
                let builtin = self.choose_from(&[Builtin::All, Builtin::Any]);
                let operand_type = Type::from_components(Scalar::Bool, self.rng.usize(1..=4));
                self.generate_operands(ty, Op::Builtin(builtin), &[&operand_type], depth)
            }
            7 | 8 => self.generate_operands(ty, Op::Not, &[ty], depth),
            9 | 10 => {
                let op = self.choose_from(&[And, Or, Equal, NotEqual]);
                self.generate_operands(ty, Op::Binary(op), &[ty, ty], depth)
            }
            choice => {
                let scalar = if choice >= 17 { Scalar::F32 } else { self.choose_integer_scalar() };
                self.generate_comparison(&Type::from_components(scalar, ty.scalar_count()), depth)
            }
        }
    }

    fn generate_integer_builtin(&mut self, ty: &Type, depth: u32) -> Expression {
        use Builtin::*;
        let is_signed = ty.first_scalar().is_signed_integer();
        let has_32_bits = ty.first_scalar().bit_width() == 32;
        let select_by_sign = |signed, unsigned| if is_signed { signed } else { unsigned };
        let vector = Type::Vector(ty.first_scalar(), self.rng.usize(2..=4));
        let (vec4i, vec4u) = (Type::Vector(Scalar::I32, 4), Type::Vector(Scalar::U32, 4));
        let (builtin, operand_types): (_, &[&Type]) = match (self.rng.u8(..16), ty.scalar_count()) {
            (0, _) => return self.generate_operands(ty, Op::Not, &[ty], depth),
            (1, _) if is_signed => return self.generate_operands(ty, Op::Negate, &[ty], depth),
            (1..4, _) if !has_32_bits => return self.generate_repacking(ty, depth),
            (1, 1) => (self.choose_from(&[Pack4xI8, Pack4xI8Clamp]), &[&vec4i]),
            (2, 1) if !is_signed => (self.choose_from(&[Pack4xU8, Pack4xU8Clamp]), &[&vec4u]),
            (2, _) => (select_by_sign(Sign, Abs), &[ty]),
            (3, 1) => (select_by_sign(Dot4I8Packed, Dot4U8Packed), &[&U32, &U32]),
            (3 | 4, 4) if has_32_bits => (select_by_sign(Unpack4xI8, Unpack4xU8), &[&U32]),
            (4, 1) => (Dot, &[&vector, &vector]),
            (5, _) => (ExtractBits, &[ty, &U32, &U32]),
            (6, _) => (InsertBits, &[ty, ty, &U32, &U32]),
            (7 | 8, _) => (Clamp, &[ty, ty, ty]),
            (9..12, _) => (self.choose_from(&[Min, Max]), &[ty, ty]),
            (12, _) => (self.choose_from(&[Abs, ReverseBits, CountOneBits]), &[ty]),
            (13, _) => (self.choose_from(&[FirstLeadingBit, FirstTrailingBit]), &[ty]),
            _ => (self.choose_from(&[CountLeadingZeros, CountTrailingZeros]), &[ty]),
        };
        self.generate_operands(ty, Op::Builtin(builtin), operand_types, depth)
    }

    /// A bitcast from an integer type of another width if one has the size of `ty`, or else `sign`
    /// or `abs`.
    fn generate_repacking(&mut self, ty: &Type, depth: u32) -> Expression {
        let source = self.choose_integer_scalar();
        let count = ty.size_in_bytes() / source.size_in_bytes();
        if (1..=4).contains(&count) && count * source.size_in_bytes() == ty.size_in_bytes() {
            return self.generate_operands(
                ty,
                Op::Bitcast,
                &[&Type::from_components(source, count)],
                depth,
            );
        }
        let builtin =
            if ty.first_scalar().is_signed_integer() { Builtin::Sign } else { Builtin::Abs };
        self.generate_operands(ty, Op::Builtin(builtin), &[ty], depth)
    }

    /// The value of `constant`, with each literal made opaque to constant folding.
    pub(super) fn make_opaque(&self, constant: &Expression) -> Expression {
        let Expression { ty, op, operands } = constant;
        if let Op::Literal(_) = op {
            let op = if *ty == BOOL { BinaryOp::Or } else { BinaryOp::Add };
            let zero = self.reference_reserved(ReservedGlobal::Zero).convert_to(ty);
            return zero.apply_binary(op, constant.clone());
        }
        let operands: Vec<_> = operands.iter().map(|operand| self.make_opaque(operand)).collect();
        Expression::new(ty, op.clone(), operands)
    }

    /// The value of `literal`, which static analysis can only prove to be `literal` or 0.
    fn make_opaque_with_bound(&self, literal: &Expression) -> Expression {
        let opaque_false = self.reference_reserved(ReservedGlobal::Zero).convert_to(&BOOL);
        let zero = Expression::from_integer(&literal.ty, 0);
        literal.clone().apply_builtin(Builtin::Select, [zero, opaque_false])
    }

    /// The value of `literal`, as a constant, a value with a known range, or an opaque value.
    pub(super) fn obscure_literal(&mut self, literal: &Expression) -> Expression {
        match self.rng.u8(..10) {
            0 | 1 => self.make_opaque(literal),
            2 => self.make_opaque_with_bound(literal),
            _ => literal.clone(),
        }
    }
}
