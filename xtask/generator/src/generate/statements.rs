//! Top-down random generation of statements, with a limit on their count in each function.

use super::access::PathUse;
use super::expressions::get_right_operand_type;
use super::{ExpressionLevel, Generator, Role, ScopeEntry, generate_scalar_bits};
use crate::ast::{
    AddressSpace, BOOL, Block, Clause, Declaration, Expression, I32, Op, Scalar, Statement, Type,
    U32, VariableKind,
};
use crate::interpreter::is_valid_expression;

const FUNCTION_VAR: VariableKind = VariableKind::Var(AddressSpace::Function);

/// The jumps that are valid in a block.
#[derive(Clone, Copy)]
pub struct JumpTargets<'a> {
    pub can_break: bool,
    pub can_continue: bool,
    return_kind: Option<ReturnKind<'a>>,
}

#[derive(Clone, Copy)]
enum ReturnKind<'a> {
    EntryPoint,
    Function(Option<&'a Type>),
}

impl<'a> JumpTargets<'a> {
    pub const NONE: Self = Self { can_break: false, can_continue: false, return_kind: None };
    pub const ENTRY_POINT: Self = Self { return_kind: Some(ReturnKind::EntryPoint), ..Self::NONE };

    pub fn for_function(result: Option<&'a Type>) -> Self {
        Self { return_kind: Some(ReturnKind::Function(result)), ..Self::NONE }
    }
}

impl Generator {
    /// Up to `count` statements in the current scope, and observations of what they declare.
    pub(super) fn generate_statements(&mut self, count: usize, targets: JumpTargets) -> Block {
        let (mut block, scope_start) = (Block::new(), self.context.scope.len());
        for _ in 0..count {
            self.generate_statement(targets, &mut block);
            if self.context.remaining_statements == 0 {
                break;
            }
        }
        self.observe_variables(scope_start, &mut block);
        block
    }

    /// A nested block, which ends with a jump with a probability of `jump_percent`.
    pub(super) fn generate_block(&mut self, targets: JumpTargets, jump_percent: u8) -> Block {
        self.with_block_scope(|this| {
            let count = this.choose_from(&[0, 1, 1, 1, 2, 2, 3]);
            let mut block = this.generate_statements(count, targets);
            if this.sample_bool(jump_percent) {
                this.generate_jump(targets, &mut block);
            }
            block
        })
    }

    pub(super) fn generate_jump(&mut self, targets: JumpTargets, block: &mut Block) {
        match (self.rng.u8(..4), targets.return_kind) {
            (0 | 1, _) if targets.can_continue => block.push(Statement::Continue),
            (0 | 2, _) if targets.can_break => block.push(Statement::Break),
            (_, Some(ReturnKind::Function(result))) => {
                block.push(Statement::Return(result.map(|ty| self.generate_expression(ty, 1))));
            }
            (3, Some(ReturnKind::EntryPoint)) => {
                block.extend([self.create_checksum_store(), Statement::Return(None)]);
            }
            _ => {}
        }
    }

    fn generate_statement(&mut self, targets: JumpTargets, block: &mut Block) {
        self.context.remaining_statements = self.context.remaining_statements.saturating_sub(1);
        let has_few_locals = self.context.scope.len() < self.program.globals.len() + 2;
        match self.rng.u8(..if self.context.remaining_statements == 0 { 62 } else { 110 }) {
            choice if choice < 16 || has_few_locals && self.sample_bool(50) => {
                self.generate_declaration(block);
            }
            ..47 => self.generate_assignments(block),
            47..52 => {
                let ty = self.choose_type();
                let value = self.generate_expression(&ty, 3);
                self.observe_value(value, block);
            }
            52..54 => self.generate_constant_folding_check(block),
            54..62 => match self.rng.choice(0..self.program.functions.len()) {
                Some(function_index) => self.generate_call_statement(function_index, block),
                None => self.generate_assignments(block),
            },
            62..73 => block.push(self.generate_if(targets)),
            73..78 => self.generate_guarded_use(targets, block),
            78..84 => block.push(self.generate_switch(targets)),
            84 => block.push(Statement::Block(self.generate_block(targets, 20))),
            85..100 => {
                let body = self.with_block_scope(|this| this.generate_counted_loop(targets));
                block.push(Statement::Block(body));
            }
            _ => self.generate_value_indexing(targets, block),
        }
    }

    /// Appends a declaration to `block`, and returns a reference to the new identifier.
    pub(super) fn declare_local(
        &mut self,
        ty: &Type,
        kind: VariableKind,
        role: Role,
        initializer: Option<Expression>,
        block: &mut Block,
    ) -> Expression {
        let variable = self.add_variable(ty, kind, role);
        let identifier = Expression::from_variable(&variable);
        block.push(Statement::Declare(Declaration { variable, initializer }));
        identifier
    }

    pub(super) fn declare_let(&mut self, value: Expression, block: &mut Block) -> Expression {
        self.declare_local(&value.ty.clone(), VariableKind::Let, Role::Ordinary, Some(value), block)
    }

    fn generate_declaration(&mut self, block: &mut Block) {
        let mut ty = self.choose_type();
        let mut pointer_root = None;
        let source = self.choose_visible(|entry| entry.variable.address_space().is_some());
        let (kind, initializer) = match (self.rng.u8(..22), source) {
            (0, _) => {
                let (initializer, value) = self.generate_constant(&ty, ExpressionLevel::Constants);
                (VariableKind::Const(value), Some(initializer))
            }
            // Such a `let` is a run-time expression whose value the compiler can fold.
            (1, _) => {
                (VariableKind::Let, Some(self.generate_constant(&ty, ExpressionLevel::Overrides).0))
            }
            (2 | 3, Some(ScopeEntry { variable, root, .. })) => {
                let path = self.generate_random_path(&variable, PathUse::AddressOf);
                (ty, pointer_root) = (path.ty.clone(), Some(root));
                let space = variable.address_space().expect("`source` has an address space");
                (VariableKind::Pointer(space), Some(path.take_address()))
            }
            (4 | 5, Some(ScopeEntry { variable, .. })) => {
                let path = self.generate_random_path(&variable, PathUse::LoadOrStore);
                ty = path.ty.clone();
                (VariableKind::Let, Some(path))
            }
            (..10, _) => (VariableKind::Let, Some(self.generate_expression(&ty, 2))),
            (..13, _) => (FUNCTION_VAR, None),
            _ => (FUNCTION_VAR, Some(self.generate_expression(&ty, 2))),
        };
        self.declare_local(&ty, kind, Role::Ordinary, initializer, block);
        if let Some((entry, root)) = self.context.scope.last_mut().zip(pointer_root) {
            entry.root = root;
        }
    }

    /// A chain of `let`s into a nested value, then dynamic indexing of the last one in blocks that
    /// do not dominate each other. A compiler that caches the value's address must not reuse it.
    fn generate_value_indexing(&mut self, targets: JumpTargets, block: &mut Block) {
        let is_nested = |ty: &Type| ty.iter_elements().any(|element| element.is_aggregate());
        let requires_read_only = self.sample_bool(60);
        let source = self.choose_visible(|ScopeEntry { variable, .. }| {
            (variable.is_opaque_buffer() || is_nested(&variable.ty))
                && (!requires_read_only || variable.is_buffer() && !variable.is_writable())
        });
        let Some(source) = source else { return block.push(self.generate_if(targets)) };
        let mut value = self.generate_path_root(&source.variable);
        // The first step mostly selects a run-time address, and the later ones split the value.
        let (mut let_percent, mut dynamic_percent) = (15, 70);
        while is_nested(&value.ty) {
            if self.sample_bool(let_percent) {
                value = self.declare_let(value, block);
            }
            let indices = 0..value.ty.element_count();
            let indices = indices.filter(|&index| value.ty.element_type(index).is_aggregate());
            let index = self.choose_from(&indices.collect::<Vec<_>>());
            value = match value.ty {
                Type::Array(..) if self.sample_bool(dynamic_percent) => {
                    self.generate_dynamic_indexing(value)
                }
                _ => self.generate_element_access(value, index, 0),
            };
            (let_percent, dynamic_percent) = (80, 25);
        }
        let value = self.declare_let(value, block);
        let condition = self.generate_condition();
        let [mut then_block, mut else_block, following] = [(); 3].map(|()| {
            let element = match value.ty {
                Type::Scalar(_) | Type::Struct(_) => value.clone(),
                Type::Vector(..) | Type::Matrix { .. } | Type::Array(..) => {
                    self.generate_dynamic_indexing(value.clone())
                }
            };
            let mut observation = Block::new();
            self.observe_value(element, &mut observation);
            observation
        });
        then_block.extend(self.generate_block(targets, 20));
        if self.sample_bool(30) {
            else_block.clear();
        }
        block.push(Statement::If(condition, then_block, else_block));
        block.extend(following);
    }

    /// One to three assignments to one variable, of which the earlier ones may be dead stores.
    fn generate_assignments(&mut self, block: &mut Block) {
        let allows_induction_variable = self.sample_bool(8);
        let entry = self.choose_visible(|entry| {
            entry.variable.is_writable()
                && (allows_induction_variable || entry.role != Role::InductionVariable)
        });
        let Some(entry) = entry else { return self.generate_declaration(block) };
        for _ in 0..self.choose_from(&[1, 1, 1, 2, 2, 3]) {
            block.push(self.generate_assignment(&entry));
        }
    }

    fn generate_assignment(&mut self, entry: &ScopeEntry) -> Statement {
        let mut target = self.generate_random_path(&entry.variable, PathUse::LoadOrStore);
        let is_vector = matches!(target.ty, Type::Vector(..));
        if is_vector && self.sample_bool(50) {
            target = self.generate_assignable_swizzle(&target);
        }
        let components = target.ty.as_components().filter(|_| self.sample_bool(45));
        let op = components.map(|(scalar, _)| self.choose_operator(scalar));
        let ty = op.map_or(target.ty.clone(), |op| get_right_operand_type(op, &target.ty));
        let mut value = if is_vector
            && self.sample_bool(20)
            && let Some(call) = self.generate_mutator_call(&target, &ty)
        {
            call
        } else {
            let depth = self.choose_from(&[0, 1, 1, 2]);
            self.generate_expression(&ty, depth)
        };
        if op
            .is_some_and(|op| !is_valid_expression(&target.clone().apply_binary(op, value.clone())))
        {
            value = Expression::from_integer(&ty, 1);
        }
        Statement::Assign(target, op, value)
    }

    /// Calls a function, declaring variables for its pointer parameters if none are in scope.
    pub(super) fn generate_call_statement(&mut self, function_index: usize, block: &mut Block) {
        let scope_start = self.context.scope.len();
        let mut arguments = self.generate_arguments(function_index, 1);
        if arguments.is_none() {
            for parameter in self.program.functions[function_index].parameters.clone() {
                if parameter.address_space() == Some(AddressSpace::Function) {
                    let parent_type = self.type_pool.iter().find(|ty| {
                        ty.is_aggregate()
                            && ty.iter_elements().any(|element| element == parameter.ty)
                    });
                    let ty = parent_type.unwrap_or(&parameter.ty).clone();
                    let initializer = Some(self.generate_expression(&ty, 0));
                    self.declare_local(&ty, FUNCTION_VAR, Role::Ordinary, initializer, block);
                }
            }
            arguments = self.generate_arguments(function_index, 1);
        }
        let Some(arguments) = arguments else { return };
        let callee = &self.program.functions[function_index];
        match (callee.id, callee.result.clone()) {
            (id, Some(ty)) if self.sample_bool(85) => {
                self.observe_value(Expression::new(&ty, Op::Call(id), arguments), block);
            }
            (id, _) => block.push(Statement::Call(id, arguments)),
        }
        self.observe_variables(scope_start, block);
    }

    pub(super) fn generate_condition(&mut self) -> Expression {
        match self.rng.u8(..10) {
            0 => self.generate_constant(&BOOL, ExpressionLevel::Overrides).0,
            1..5 => {
                let integer = self.choose_integer_scalar();
                let scalar = self.choose_from(&[integer, integer, integer, Scalar::F32]);
                self.generate_comparison(&Type::Scalar(scalar), 0)
            }
            _ => self.generate_expression(&BOOL, 2),
        }
    }

    fn generate_if(&mut self, targets: JumpTargets) -> Statement {
        let (condition, then_block) = (self.generate_condition(), self.generate_block(targets, 50));
        let else_block = match self.rng.u8(..10) {
            ..5 => Block::new(),
            5 => vec![self.generate_if(targets)],
            _ => self.generate_block(targets, 25),
        };
        Statement::If(condition, then_block, else_block)
    }

    fn generate_switch(&mut self, targets: JumpTargets) -> Statement {
        let ty = self.choose_from(&[I32, U32]);
        let mut selector = self.generate_expression(&ty, 1);
        if self.sample_bool(60) {
            selector = self.restrict_range(selector, 3);
        }
        let mut selectors = vec![None];
        for _ in 0..self.rng.usize(..5) {
            let value = Some(generate_scalar_bits(&mut self.rng, Scalar::U32));
            if !selectors.contains(&value) {
                selectors.push(value);
            }
        }
        self.rng.shuffle(&mut selectors);
        let clauses = selectors.chunks(self.rng.usize(1..3)).map(|selectors| Clause {
            selectors: selectors.to_vec(),
            body: self.generate_block(JumpTargets { can_break: true, ..targets }, 35),
        });
        Statement::Switch(selector, clauses.collect())
    }

    /// Observes one expression twice: folded by the compiler, and computed at run time.
    fn generate_constant_folding_check(&mut self, block: &mut Block) {
        let ty = Some(self.choose_type()).filter(|ty| !ty.is_aggregate()).unwrap_or(I32);
        let level = self.choose_from(&[ExpressionLevel::Constants, ExpressionLevel::Overrides]);
        let constant = self.with_max_level(level, |this| this.generate_expression(&ty, 3));
        let runtime_expression = self.make_opaque(&constant);
        self.observe_value(constant, block);
        self.observe_value(runtime_expression, block);
    }
}
