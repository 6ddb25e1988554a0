//! Rejection sampling of counted loops, whose induction variables increase, decrease, wrap, shift
//! and scale.

use super::expressions::get_right_operand_type;
use super::statements::JumpTargets;
use super::{Generator, Role, ScopeEntry};
use crate::ast::{
    AddressSpace, BOOL, BinaryOp, Block, Builtin, Expression, F32, Op, Statement, Type,
    VariableKind,
};
use crate::interpreter::evaluate_constant;

const MAX_ITERATIONS: usize = 6;

/// `for (var i = initial_value; i comparison limit; i = i step_op step)`
struct Induction {
    initial_value: Expression,
    comparison: BinaryOp,
    limit: Expression,
    step_op: BinaryOp,
    step: Expression,
}

impl Induction {
    /// The induction variable's value at each loop test, or `None` after `MAX_ITERATIONS`.
    fn simulate_loop(&self) -> Option<Vec<Expression>> {
        let mut values = vec![self.initial_value.clone()];
        for iteration in 0..=MAX_ITERATIONS {
            if !compare_constants(&values[iteration], self.comparison, &self.limit) {
                return Some(values);
            }
            let next = values[iteration].clone().apply_binary(self.step_op, self.step.clone());
            values.push(Expression::from_bits(&next.ty, evaluate_constant(&next).ok()?[0]));
        }
        None
    }

    /// Whether the loop has the form of the hang in `driver_bugs.rs`, for some value of the limit.
    fn can_hang_mesa(&self) -> bool {
        !self.step.ty.first_scalar().is_signed_integer()
            && self.step_op == BinaryOp::Add
            && evaluate_constant(&self.step) == Ok(vec![2])
            && matches!(self.comparison, BinaryOp::Greater | BinaryOp::GreaterEqual)
    }

    fn has_wraparound(&self) -> bool {
        use BinaryOp::{Add, Greater, Less, Subtract};
        let values = self.simulate_loop().unwrap_or_default();
        let has_step = |op| values.windows(2).any(|pair| compare_constants(&pair[0], op, &pair[1]));
        let zero = Expression::from_integer(&self.step.ty, 0);
        match (self.step_op, compare_constants(&self.step, Greater, &zero)) {
            (Add, true) | (Subtract, false) => has_step(Greater),
            (Add, false) | (Subtract, true) => has_step(Less),
            _ => has_step(Less) && has_step(Greater),
        }
    }
}

fn create_bool(value: bool) -> Expression {
    Expression::from_bits(&BOOL, value.into())
}

fn compare_constants(left: &Expression, comparison: BinaryOp, right: &Expression) -> bool {
    evaluate_constant(&left.clone().apply_binary(comparison, right.clone())) == Ok(vec![1])
}

impl Generator {
    /// Every value is a multiple of 0.25, so each addition is exact.
    fn generate_float_induction(&mut self) -> Induction {
        loop {
            let [initial_value, limit, step] = [-12..=12, -12..=12, 1..=8].map(|quarters| {
                let value = f32::from(self.rng.i8(quarters)) / 4.0;
                Expression::from_bits(&F32, value.to_bits().into())
            });
            let comparison = self.choose_from(&BinaryOp::COMPARISONS);
            let step_op = self.choose_from(&[BinaryOp::Add, BinaryOp::Subtract]);
            let induction = Induction { initial_value, comparison, limit, step_op, step };
            if induction.simulate_loop().is_some_and(|values| values.len() > 1) {
                return induction;
            }
        }
    }

    fn generate_induction(&mut self, ty: &Type) -> Induction {
        use BinaryOp::{Add, Divide, Multiply, ShiftLeft, ShiftRight, Subtract};
        let width = ty.first_scalar().bit_width();
        let signed_max = i64::MAX >> (i64::BITS - width);
        // A step of 3/8 of the range reaches each multiple of an eighth, after wraparounds. Those
        // multiples are the last limits for which such a loop is finite.
        let eighth = 1 << (width - 3);
        let small_bounds = [0, 0, 0, 1, 1, 2, 3, 4, 5, 9];
        let extreme_bounds = [-1, -2, signed_max - 1, -signed_max, -eighth, 3 * eighth];
        let bounds = [&small_bounds[..], &extreme_bounds].concat();
        let min_iterations = self.choose_from(&[0, 1, 2, 2, 2, 3]);
        loop {
            let step_op = self.choose_from(&[
                Add, Add, Add, Subtract, Subtract, Multiply, Divide, ShiftLeft, ShiftRight,
            ]);
            let step =
                self.choose_from(&[1, 1, 1, 2, 2, 3, !0, 1 << (width - 2), 3 << (width - 3)]);
            let induction = Induction {
                initial_value: Expression::from_bits(ty, self.choose_from(&bounds) as u64),
                comparison: self.choose_from(&BinaryOp::COMPARISONS),
                limit: Expression::from_bits(ty, self.choose_from(&bounds) as u64),
                step_op,
                step: Expression::from_bits(&get_right_operand_type(step_op, ty), step),
            };
            let test_count = induction.simulate_loop().map_or(0, |values| values.len());
            if (step < 32 || !step_op.is_shift()) && test_count > min_iterations {
                return induction;
            }
        }
    }

    /// Returns the condition to continue and the condition to exit.
    fn generate_loop_conditions(
        &mut self,
        variable: &Expression,
        induction: &Induction,
    ) -> (Expression, Expression) {
        use BinaryOp::*;
        let (negated, swapped) = match induction.comparison {
            Less => (GreaterEqual, Greater),
            LessEqual => (Greater, GreaterEqual),
            Greater => (LessEqual, Less),
            GreaterEqual => (Less, LessEqual),
            Equal => (NotEqual, Equal),
            _ => (Equal, NotEqual),
        };
        let mut limit = self.obscure_literal(&induction.limit);
        if induction.comparison == Less && self.sample_bool(30) {
            limit = self.generate_expression(&variable.ty, 0).apply_builtin(Builtin::Min, [limit]);
        }
        let negate_condition = |condition| Expression::new(&BOOL, Op::Not, [condition]);
        let condition = variable.clone().apply_binary(induction.comparison, limit.clone());
        let exit_condition = variable.clone().apply_binary(negated, limit.clone());
        match self.rng.u8(..10) {
            0 => (negate_condition(exit_condition), negate_condition(condition)),
            1 | 2 => {
                let condition = limit.apply_binary(swapped, variable.clone());
                (condition.clone(), negate_condition(condition))
            }
            3 | 4 => {
                let extra = self.generate_condition();
                let (and, or) = self.choose_from(&[(LogicalAnd, LogicalOr), (And, Or)]);
                (condition.apply_binary(and, extra.clone()), extra.apply_binary(or, exit_condition))
            }
            // One more iteration, in which the induction variable equals the limit.
            5 => {
                let is_at_limit = variable.clone().apply_binary(Equal, induction.limit.clone());
                let condition = condition.apply_binary(Or, is_at_limit);
                (condition.clone(), negate_condition(condition))
            }
            _ => (condition, exit_condition),
        }
    }

    /// Appends to `block` the initialization of a new variable, or of an existing one that other
    /// code may alias.
    fn generate_induction_variable(
        &mut self,
        initial_value: Expression,
        block: &mut Block,
    ) -> Expression {
        let ty = initial_value.ty.clone();
        let existing = self.choose_visible(|entry| {
            entry.role == Role::Ordinary && entry.variable.ty == ty && entry.variable.is_writable()
        });
        let Some(entry) = existing.filter(|_| self.sample_bool(25)) else {
            let kind = VariableKind::Var(AddressSpace::Function);
            return self.declare_local(
                &ty,
                kind,
                Role::InductionVariable,
                Some(initial_value),
                block,
            );
        };
        let variable = self.reference_variable(&entry.variable);
        // This second entry overrides the role until the loop ends.
        self.context.scope.push(ScopeEntry { role: Role::InductionVariable, ..entry });
        block.push(Statement::Assign(variable.clone(), None, initial_value));
        variable
    }

    pub(super) fn generate_counted_loop(&mut self, mut targets: JumpTargets) -> Block {
        self.context.remaining_statements += 1;
        let ty = Type::Scalar(self.choose_integer_scalar());
        let mut induction = match self.sample_bool(10) {
            true => self.generate_float_induction(),
            false => self.generate_induction(&ty),
        };
        let mut initial_value = self.obscure_literal(&induction.initial_value);
        // Mesa miscompiles a wrapping loop with two constant bounds; see `driver_bugs.rs`.
        match induction.has_wraparound().then(|| self.sample_bool(50)) {
            Some(true) => initial_value = self.make_opaque_loop_bound(&induction.initial_value),
            Some(false) => induction.limit = self.make_opaque_loop_bound(&induction.limit),
            None => {}
        }
        if induction.can_hang_mesa() {
            induction.step = self.make_opaque_loop_step(induction.step);
        }
        let mut block = Block::new();
        let flag = self.sample_bool(20).then(|| {
            let (kind, value) = (VariableKind::Var(AddressSpace::Function), create_bool(true));
            self.declare_local(&BOOL, kind, Role::InductionVariable, Some(value), &mut block)
        });
        let variable = self.generate_induction_variable(initial_value, &mut block);
        let (condition, exit_condition) = self.generate_loop_conditions(&variable, &induction);
        let step =
            if self.sample_bool(80) { induction.step } else { self.make_opaque(&induction.step) };
        let update = match self.sample_bool(70) {
            true => Statement::Assign(variable, Some(induction.step_op), step),
            false => Statement::Assign(
                variable.clone(),
                None,
                variable.apply_binary(induction.step_op, step),
            ),
        };
        // Only a loop with one exit can have a test before it in place of a counter.
        match self.sample_bool(35) {
            true => targets = JumpTargets::NONE,
            false => targets.can_break = true,
        }
        targets.can_continue = true;
        let statement = match (self.rng.u8(..10), flag) {
            (_, Some(flag)) => {
                self.generate_translated_loop(targets, flag, condition, exit_condition, update)
            }
            (..4, None) => {
                let (initializer, body) =
                    (std::mem::take(&mut block), self.generate_loop_body(targets));
                Statement::For { initializer, condition, update: vec![update], body }
            }
            (4 | 5, None) => {
                targets.can_continue = self.sample_bool(50);
                let mut body = vec![Statement::Block(self.generate_loop_body(targets))];
                body.insert(usize::from(!targets.can_continue), update);
                Statement::For { initializer: Block::new(), condition, update: Block::new(), body }
            }
            _ => self.with_block_scope(|this| {
                this.generate_loop_statement(targets, condition, exit_condition, update)
            }),
        };
        block.push(statement);
        block
    }

    /// A loop in one of the forms that translators from other languages write. `flag` is true.
    fn generate_translated_loop(
        &mut self,
        mut targets: JumpTargets,
        flag: Expression,
        condition: Expression,
        exit_condition: Expression,
        update: Statement,
    ) -> Statement {
        let form = self.rng.u8(..4);
        targets.can_continue = form != 3;
        let inner = Statement::Block(self.generate_loop_body(targets));
        let create_exit =
            |condition| Statement::If(condition, vec![Statement::Break], Block::new());
        let (body, continuing) = match form {
            0 => {
                let is_later = Expression::new(&BOOL, Op::Not, [flag.clone()]);
                let step = Statement::If(is_later, vec![update], Block::new());
                let clear_flag = Statement::Assign(flag, None, create_bool(false));
                (vec![step, clear_flag, create_exit(exit_condition), inner], Block::new())
            }
            1 => {
                let test = Statement::Assign(flag.clone(), None, exit_condition);
                (vec![test, create_exit(flag), inner], vec![update])
            }
            2 => {
                (vec![Statement::If(condition, vec![inner], vec![Statement::Break])], vec![update])
            }
            _ => {
                let early_update = vec![update.clone(), Statement::Continue];
                let skip = Statement::If(self.generate_condition(), early_update, Block::new());
                (vec![create_exit(exit_condition), skip, inner, update], Block::new())
            }
        };
        Statement::Loop { body, continuing, break_if: None }
    }

    fn generate_loop_body(&mut self, targets: JumpTargets) -> Block {
        self.with_block_scope(|this| {
            let count = this.rng.usize(1..4);
            let mut body = this.generate_statements(count, targets);
            if this.sample_bool(30) {
                let (condition, exit_block) =
                    (this.generate_condition(), this.generate_block(targets, 100));
                body.push(Statement::If(condition, exit_block, Block::new()));
                body.extend(this.generate_statements(1, targets));
            }
            body
        })
    }

    /// A `loop`. No `continue` may skip the exit test, or a declaration that `continuing` uses.
    fn generate_loop_statement(
        &mut self,
        targets: JumpTargets,
        condition: Expression,
        exit_condition: Expression,
        update: Statement,
    ) -> Statement {
        let (mut body, mut break_if) = (Block::new(), None);
        let mut prefix_targets = targets;
        prefix_targets.can_continue = false;
        // The conditions were generated in the outer scope, so nothing before them may shadow.
        let block_start = std::mem::take(&mut self.context.block_start);
        if self.sample_bool(50) {
            body = self.generate_statements(1, prefix_targets);
        }
        self.context.block_start = block_start;
        match self.rng.u8(..5) {
            0 | 1 => body.push(Statement::If(exit_condition, vec![Statement::Break], Block::new())),
            2 => body.push(Statement::If(condition, Block::new(), vec![Statement::Break])),
            _ => break_if = Some(exit_condition),
        }
        let mut continuing = Block::new();
        match self.rng.u8(..6) {
            0 => body.insert(0, update),
            1 => body.push(update),
            _ => continuing.push(update),
        }
        body.push(Statement::Block(self.generate_loop_body(targets)));
        if self.sample_bool(40) {
            let block = Statement::Block(self.generate_block(JumpTargets::NONE, 0));
            continuing.insert(self.rng.usize(..=continuing.len()), block);
        }
        Statement::Loop { body, continuing, break_if }
    }
}
