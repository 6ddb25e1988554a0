//! Random generation of indices and divisors under conditions that almost, or exactly, make their
//! checks redundant. The value is at the edge of its condition, so a wrong proof changes the result.

use super::Generator;
use super::observations::collect_scalars;
use super::statements::JumpTargets;
use crate::ast::{
    BOOL, BinaryOp, Block, Builtin, Expression, I32, Op, Scalar, Statement, Type, U32, VariableKind,
};

impl Generator {
    pub(super) fn generate_guarded_use(&mut self, targets: JumpTargets, block: &mut Block) {
        let mut nested = Block::new();
        self.with_block_scope(|this| {
            let wide_or_narrow = Type::Scalar(this.choose_integer_scalar());
            let ty = this.choose_from(&[U32, U32, I32, I32, wide_or_narrow]);
            let array = this.choose_indexable().filter(|_| this.sample_bool(75));
            let count = array.as_ref().map_or(0, |array| array.ty.element_count() as u32);
            let edge = if this.sample_bool(75) { count } else { 0 };
            let value = this.generate_value_near(&ty, edge);
            let value = this.declare_let(value, &mut nested);
            // The `let` may shadow the array.
            let array = array.filter(|array| {
                let root = array.find_root_variable().expect("a path has a root");
                !this.find_visible(|entry| entry.variable.id == root.id).is_empty()
            });
            let (condition, guarded) = match array {
                Some(array) => this.generate_guarded_element(array, &value),
                None => this.generate_guarded_division(&value),
            };
            this.place_under_guard(condition, guarded, targets, &mut nested);
        });
        block.push(Statement::Block(nested));
    }

    fn choose_indexable(&mut self) -> Option<Expression> {
        let is_indexable = |ty: &Type| !matches!(ty, Type::Scalar(_) | Type::Struct(_));
        let requires_runtime_size = self.sample_bool(30);
        let entry = self.choose_visible(|entry| match entry.variable.kind {
            VariableKind::RuntimeArray => true,
            VariableKind::OpaqueBuffer { .. } => false,
            _ => !requires_runtime_size && is_indexable(&entry.variable.ty),
        })?;
        Some(self.reference_variable(&entry.variable))
    }

    /// A run-time value from `edge - 2` to `edge + 1`, whose range the compiler cannot infer.
    fn generate_value_near(&mut self, ty: &Type, edge: u32) -> Expression {
        let checksum = self.reference_reserved(super::ReservedGlobal::Checksum);
        let bit_count = checksum.apply_builtin(Builtin::CountOneBits, []);
        let offset = bit_count.apply_binary(BinaryOp::And, Expression::from_integer(&U32, 3));
        let reversed = offset.apply_builtin(Builtin::ReverseBits, []);
        let offset = reversed.apply_builtin(Builtin::ReverseBits, []).convert_to(ty);
        offset
            .apply_binary(BinaryOp::Add, Expression::from_bits(ty, u64::from(edge).wrapping_sub(2)))
    }

    fn generate_guarded_element(
        &mut self,
        array: Expression,
        value: &Expression,
    ) -> (Expression, Expression) {
        use BinaryOp::*;
        let ty = &value.ty;
        let is_runtime_sized = matches!(&array.op, Op::Variable(variable) if variable.kind == VariableKind::RuntimeArray);
        let length = match is_runtime_sized {
            true => Expression::new(&U32, Op::ArrayLength, [array.clone()]).convert_to(ty),
            false => Expression::from_integer(ty, array.ty.element_count() as u32),
        };
        let limit = self.perturb_by_one(length.clone());
        let op = self.choose_from(&[Less, Less, Less, LessEqual, Equal, NotEqual]);
        let mut condition = self.disguise_comparison(value, op, limit.clone());
        if self.sample_bool(if ty.first_scalar().is_signed_integer() { 80 } else { 30 }) {
            let op = self.choose_from(&[GreaterEqual, GreaterEqual, Greater, NotEqual]);
            let lower = self.disguise_comparison(value, op, Expression::from_integer(ty, 0));
            let op = self.choose_from(&[LogicalAnd, LogicalAnd, And, LogicalOr]);
            condition = match self.sample_bool(50) {
                true => condition.apply_binary(op, lower),
                false => lower.apply_binary(op, condition),
            };
        }
        let index = match self.rng.u8(..10) {
            0 => value.clone().apply_builtin(Builtin::Min, [limit]),
            1 if is_runtime_sized => value.clone().apply_binary(Remainder, limit),
            2 => self.perturb_by_one(length).apply_binary(Subtract, value.clone()),
            _ => self.perturb_by_one(value.clone()),
        };
        let element = Expression::new(&array.ty.element_type(0), Op::Index, [array, index]);
        (condition, select_first_scalar(element))
    }

    fn generate_guarded_division(&mut self, value: &Expression) -> (Expression, Expression) {
        let (ty, op) = (&value.ty, self.choose_from(&BinaryOp::COMPARISONS));
        let limit = Expression::from_bits(ty, self.choose_from(&[0, 0, 1, u64::MAX]));
        let condition = self.disguise_comparison(value, op, limit);
        let sign_bit = 1 << (ty.first_scalar().bit_width() - 1);
        let dividend = match self.rng.u8(..3) {
            0 => Expression::from_bits(ty, sign_bit),
            1 => self.generate_value_near(ty, 0),
            _ => Expression::from_integer(ty, 77),
        };
        let op = self.choose_from(&[BinaryOp::Divide, BinaryOp::Remainder]);
        (condition, dividend.apply_binary(op, self.perturb_by_one(value.clone())))
    }

    /// Mostly `value`, else one more or one less.
    fn perturb_by_one(&mut self, value: Expression) -> Expression {
        let one = Expression::from_integer(&value.ty, 1);
        match self.rng.u8(..6) {
            0 => value.apply_binary(BinaryOp::Add, one),
            1 => value.apply_binary(BinaryOp::Subtract, one),
            _ => value,
        }
    }

    /// `value op limit`, possibly as a double negation or as a comparison of vectors.
    fn disguise_comparison(
        &mut self,
        value: &Expression,
        op: BinaryOp,
        limit: Expression,
    ) -> Expression {
        match self.rng.u8(..6) {
            0 => negate(value.clone().apply_binary(invert_comparison(op), limit)),
            1 => {
                let ty = Type::Vector(value.ty.first_scalar(), 2);
                let other = self.perturb_by_one(value.clone());
                let left = Expression::new(&ty, Op::Construct, [other, value.clone()]);
                let right = Expression::new(&ty, Op::Construct, [limit]);
                let results =
                    Expression::new(&Type::Vector(Scalar::Bool, 2), Op::Binary(op), [left, right]);
                let reduction = self.choose_from(&[Builtin::All, Builtin::All, Builtin::Any]);
                Expression::new(&BOOL, Op::Builtin(reduction), [results])
            }
            _ => value.clone().apply_binary(op, limit),
        }
    }

    /// Evaluates the scalar `guarded` where `condition` holds, and often again where it need not.
    fn place_under_guard(
        &mut self,
        condition: Expression,
        guarded: Expression,
        targets: JumpTargets,
        block: &mut Block,
    ) {
        let mut observation = Block::new();
        self.observe_value(guarded.clone(), &mut observation);
        match self.rng.u8(..5) {
            0 => block.push(Statement::If(condition, observation.clone(), Block::new())),
            1 => block.push(Statement::If(negate(condition), Block::new(), observation.clone())),
            2 => {
                let mut exit = Block::new();
                self.generate_jump(targets, &mut exit);
                block.push(Statement::If(negate(condition), exit, Block::new()));
                block.extend(observation.clone());
            }
            3 => {
                let op = self.choose_from(&[BinaryOp::LogicalAnd, BinaryOp::LogicalOr]);
                let zero = Expression::from_integer(&guarded.ty, 0);
                let is_zero = guarded.apply_binary(BinaryOp::Equal, zero);
                self.observe_value(condition.apply_binary(op, is_zero), block);
            }
            _ => {
                let jump = self.choose_from(&[Statement::Break, Statement::Continue]);
                let mut body = vec![Statement::If(negate(condition), vec![jump], Block::new())];
                body.extend(observation.clone());
                let break_if = Some(Expression::from_bits(&BOOL, 1));
                block.push(Statement::Loop { body, continuing: observation.clone(), break_if });
            }
        }
        if self.sample_bool(50) {
            block.extend(observation);
        }
    }
}

fn negate(condition: Expression) -> Expression {
    Expression::new(&BOOL, Op::Not, [condition])
}

fn invert_comparison(op: BinaryOp) -> BinaryOp {
    use BinaryOp::{Equal, Greater, GreaterEqual, Less, LessEqual, NotEqual};
    let pairs = [[Less, GreaterEqual], [Greater, LessEqual], [Equal, NotEqual]];
    let pair = pairs.iter().find(|pair| pair.contains(&op)).expect("`op` is a comparison");
    pair[usize::from(pair[0] == op)]
}

fn select_first_scalar(value: Expression) -> Expression {
    let mut scalars = Vec::new();
    collect_scalars(value, &mut scalars);
    scalars.swap_remove(0)
}
