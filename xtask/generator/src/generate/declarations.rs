//! Random generation of module-scope declarations and functions.

use std::rc::Rc;

use super::statements::JumpTargets;
use super::{ExpressionLevel, Generator, ReservedGlobal, Role, generate_scalar_bits};
use crate::ast::{
    AddressSpace, BOOL, Declaration, Expression, Function, FunctionId, Statement, Type, U32, Value,
    VariableKind,
};
use crate::interpreter::evaluate_constant;

impl Generator {
    pub(super) fn generate_module(&mut self) {
        use AddressSpace::{Private, ReadOnlyStorage, Storage, Uniform};
        for _ in 0..3 {
            self.extend_type_pool();
        }
        for space in [Uniform, Private, Storage] {
            self.add_global(&U32, VariableKind::Var(space), Role::Hidden, None);
        }
        let input_type = Type::Vector(self.choose_integer_scalar(), 4);
        self.add_global(&input_type, VariableKind::Var(Uniform), Role::Ordinary, None);
        for _ in 0..self.rng.usize(3..7) {
            self.generate_global();
        }
        if self.sample_bool(50) {
            let ty = self.generate_nested_type();
            let space = self.choose_from(&[Uniform, Uniform, Uniform, ReadOnlyStorage]);
            self.add_global(&ty, VariableKind::Var(space), Role::Ordinary, None);
        }
        if self.sample_bool(40) {
            self.generate_opaque_buffer();
        }
        for _ in 0..self.rng.usize(..4) {
            self.generate_helper_function();
        }
        self.generate_entry_point();
        self.declare_loop_zero();
    }

    pub(super) fn add_global(
        &mut self,
        ty: &Type,
        kind: VariableKind,
        role: Role,
        initializer: Option<Expression>,
    ) {
        let variable = self.add_variable(ty, kind, role);
        self.program.globals.push(Declaration { variable, initializer });
    }

    /// A const-expression or override-expression, and its value.
    pub(super) fn generate_constant(
        &mut self,
        ty: &Type,
        level: ExpressionLevel,
    ) -> (Expression, Value) {
        let expression = self.with_max_level(level, |this| this.generate_expression(ty, 2));
        let value = evaluate_constant(&expression).expect("the expression is a valid constant");
        (expression, value)
    }

    fn generate_global(&mut self) {
        use VariableKind::Var;
        let mut ty = self.choose_type();
        let (kind, initializer) = match self.rng.u8(..14) {
            0 => {
                let (initializer, value) = self.generate_constant(&ty, ExpressionLevel::Constants);
                (VariableKind::Const(value), Some(initializer))
            }
            1 | 2 => {
                // A pipeline gives an override's value as an `f64`, which not every integer fits.
                ty = Some(Type::Scalar(ty.first_scalar()))
                    .filter(|ty| ty.size_in_bytes() == 4)
                    .unwrap_or(U32);
                let (initializer, mut value) =
                    self.generate_constant(&ty, ExpressionLevel::Overrides);
                let is_supplied = self.sample_bool(50);
                if is_supplied {
                    value = vec![generate_scalar_bits(&mut self.rng, ty.first_scalar())];
                }
                let has_default = !is_supplied || self.sample_bool(50);
                (VariableKind::Override { value, is_supplied }, has_default.then_some(initializer))
            }
            3 | 4 => {
                let (initializer, _) = self.generate_constant(&ty, ExpressionLevel::Overrides);
                (Var(AddressSpace::Private), Some(initializer))
            }
            5 | 6 => (Var(AddressSpace::Workgroup), None),
            choice if choice == 7 || ty.contains_type(&BOOL) => (Var(AddressSpace::Private), None),
            8 | 9 => (Var(AddressSpace::Uniform), None),
            10 => (Var(AddressSpace::ReadOnlyStorage), None),
            11 => {
                // The buffer is a whole number of words, and must have no room for another element.
                let multiple = if ty.stride_in_bytes().is_multiple_of(4) { 1 } else { 2 };
                ty = Type::Array(Rc::new(ty), multiple * self.rng.usize(1..4));
                (VariableKind::RuntimeArray, None)
            }
            _ => (Var(AddressSpace::Storage), None),
        };
        self.add_global(&ty, kind, Role::Ordinary, initializer);
    }

    /// Starts a function to which about `visible_percent` of the writable globals are visible.
    fn begin_function(&mut self, visible_percent: u8, statement_count: usize) {
        for index in ReservedGlobal::COUNT..self.context.scope.len() {
            let is_writable = self.context.scope[index].variable.is_writable();
            let is_hidden = is_writable && !self.sample_bool(visible_percent);
            self.context.scope[index].role = if is_hidden { Role::Hidden } else { Role::Ordinary };
        }
        self.context.previous_expressions.clear();
        self.context.referenced_variables.clear();
        self.context.remaining_statements = statement_count;
    }

    pub(super) fn allocate_function_id(&mut self) -> FunctionId {
        self.function_count += 1;
        FunctionId(self.function_count)
    }

    /// Adds `function`, which was generated in the current context, and returns its index.
    pub(super) fn add_function(&mut self, function: Function) -> usize {
        let variables = self.context.referenced_variables.iter().copied();
        let globals = variables.filter(|id| id.0 < self.program.globals.len());
        self.accessed_globals.push(globals.collect());
        self.program.functions.push(function);
        self.program.functions.len() - 1
    }

    fn generate_helper_function(&mut self) {
        let (id, statement_count) = (self.allocate_function_id(), self.rng.usize(1..7));
        self.begin_function(50, statement_count);
        let result = self.sample_bool(75).then(|| self.choose_type());
        let function = self.with_block_scope(|this| {
            let parameters = (0..this.rng.usize(..4))
                .map(|_| {
                    let (ty, kind) = this.choose_parameter_type();
                    this.add_variable(&ty, kind, Role::Ordinary)
                })
                .collect();
            let targets = JumpTargets::for_function(result.as_ref());
            let mut body = this.generate_statements(statement_count, targets);
            if let Some(result) = &result {
                body.push(Statement::Return(Some(this.generate_expression(result, 2))));
            }
            Function { id, parameters, result: result.clone(), body }
        });
        self.add_function(function);
    }

    /// A pointer into a module-scope address space gets a store type that a caller can supply.
    fn choose_parameter_type(&mut self) -> (Type, VariableKind) {
        let index = self.rng.usize(ReservedGlobal::COUNT..self.program.globals.len());
        let global = self.context.scope[index].clone();
        match global.variable.address_space() {
            Some(space) if self.sample_bool(if global.role == Role::Hidden { 90 } else { 15 }) => {
                let mut ty = match global.variable.kind {
                    VariableKind::RuntimeArray => global.variable.ty.element_type(0),
                    VariableKind::OpaqueBuffer { .. } => self.choose_view_type(&global.variable),
                    _ => global.variable.ty.clone(),
                };
                while ty.is_aggregate() && self.sample_bool(60) {
                    ty = ty.element_type(self.rng.usize(..ty.element_count()));
                }
                (ty, VariableKind::Pointer(space))
            }
            _ if self.sample_bool(35) => {
                (self.choose_type(), VariableKind::Pointer(AddressSpace::Function))
            }
            _ => (self.choose_type(), VariableKind::Let),
        }
    }

    /// A barrier at the top level is in uniform control flow if the function has no early return.
    fn generate_entry_point(&mut self) {
        let (has_barrier, statement_count) = (self.sample_bool(40), self.rng.usize(4..12));
        self.begin_function(95, statement_count);
        let targets = if has_barrier { JumpTargets::NONE } else { JumpTargets::ENTRY_POINT };
        let mut body = self.with_block_scope(|this| {
            let mut body = this.generate_statements(statement_count, targets);
            for index in (0..this.program.functions.len()).rev() {
                if !this.called_functions.contains(&this.program.functions[index].id) {
                    this.generate_call_statement(index, &mut body);
                }
            }
            if has_barrier {
                body.insert(this.rng.usize(..=body.len()), Statement::Barrier);
            }
            this.observe_variables(0, &mut body);
            if this.sample_bool(40) {
                this.generate_array_copy(&mut body);
            }
            body.push(this.create_checksum_store());
            body
        });
        if self.sample_bool(30) {
            body.splice(..0, self.generate_workgroup_fill());
        }
        self.add_function(Function {
            id: FunctionId::MAIN,
            parameters: Vec::new(),
            result: None,
            body,
        });
    }
}
