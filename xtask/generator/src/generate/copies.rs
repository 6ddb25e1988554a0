//! Programs on both sides of the proofs that elide a copy, or the zeroing of workgroup memory.

use std::rc::Rc;

use super::{ExpressionLevel, FunctionContext, Generator, ReservedGlobal, Role, ScopeEntry};
use crate::ast::{
    AddressSpace, BinaryOp, Block, Expression, Function, I32, Op, Statement, Type, U32, Variable,
    VariableKind,
};

impl Generator {
    /// Copies an array through `let`s, `var`s and calls, and indexes the copy in a loop. The source
    /// is sometimes overwritten before a use, after it, or in the callee.
    pub(super) fn generate_array_copy(&mut self, block: &mut Block) {
        let source = self.choose_array_source(block);
        let mut value = source.clone();
        for _ in 0..self.rng.usize(..3) {
            value = match self.rng.u8(..4) {
                0 => self.declare_let(value, block),
                1 => {
                    let (ty, kind) = (value.ty.clone(), VariableKind::Var(AddressSpace::Function));
                    self.declare_local(&ty, kind, Role::InductionVariable, Some(value), block)
                }
                2 => {
                    let kind = VariableKind::Var(AddressSpace::Function);
                    let copy =
                        self.declare_local(&value.ty, kind, Role::InductionVariable, None, block);
                    let assignment = Statement::Assign(copy.clone(), None, value);
                    block.push(match self.sample_bool(30) {
                        true => {
                            Statement::If(self.generate_condition(), vec![assignment], Block::new())
                        }
                        false => assignment,
                    });
                    copy
                }
                _ => self.generate_array_call(value, &source, false),
            };
            if !source.find_root_variable().is_some_and(|root| self.is_visible(root)) {
                return self.observe_value(value, block);
            }
        }
        self.generate_overwrite(&source, 15, block);
        let kind = VariableKind::Var(AddressSpace::Function);
        let mut initializer = Block::new();
        let index = self.declare_local(&U32, kind, Role::InductionVariable, None, &mut initializer);
        let element = match self.sample_bool(50) {
            true => self.generate_array_call(value, &source, true),
            false => Expression::new(&value.ty.element_type(0), Op::Index, [value, index.clone()]),
        };
        let mut body = Block::new();
        self.observe_value(element, &mut body);
        self.generate_overwrite(&source, 25, &mut body);
        let [one, two] = [1, 2].map(|constant| Expression::from_integer(&U32, constant));
        let condition = index.clone().apply_binary(BinaryOp::Less, two);
        let update = vec![Statement::Assign(index, Some(BinaryOp::Add), one)];
        block.push(Statement::For { initializer, condition, update, body });
    }

    fn is_visible(&self, variable: &Variable) -> bool {
        !self.find_visible(|entry| entry.variable.id == variable.id).is_empty()
    }

    /// A module-scope array, or else a new local one that is large enough to be passed in memory.
    fn choose_array_source(&mut self, block: &mut Block) -> Expression {
        let global_count = self.program.globals.len();
        let global = self.choose_visible(|ScopeEntry { variable, .. }| {
            variable.id.0 < global_count
                && matches!(variable.ty, Type::Array(_, 2..))
                && matches!(variable.kind, VariableKind::Var(_))
        });
        if let Some(entry) = global.filter(|_| self.sample_bool(80)) {
            return self.reference_variable(&entry.variable);
        }
        let ty = Type::Array(Rc::new(U32), 9);
        let initializer = Some(self.generate_constant_value(&ty));
        let kind = VariableKind::Var(AddressSpace::Function);
        self.declare_local(&ty, kind, Role::InductionVariable, initializer, block)
    }

    fn generate_constant_value(&mut self, ty: &Type) -> Expression {
        self.generate_constant(ty, ExpressionLevel::Constants).0
    }

    fn generate_overwrite(&mut self, target: &Expression, percent: u8, block: &mut Block) {
        if target.find_root_variable().is_some_and(|root| root.is_writable())
            && self.sample_bool(percent)
        {
            let value = self.generate_constant_value(&target.ty);
            block.push(Statement::Assign(target.clone(), None, value));
        }
    }

    /// Passes `array` to a new function, which returns it or, if it `is_indexed`, an element.
    fn generate_array_call(
        &mut self,
        array: Expression,
        source: &Expression,
        is_indexed: bool,
    ) -> Expression {
        let callee_context = FunctionContext {
            scope: vec![self.context.scope[ReservedGlobal::COUNT].clone()],
            expression_level: ExpressionLevel::Variables,
            ..FunctionContext::default()
        };
        let caller_context = std::mem::replace(&mut self.context, callee_context);
        let parameter = self.add_variable(&array.ty, VariableKind::Let, Role::Ordinary);
        let mut body = Block::new();
        if source.find_root_variable().is_some_and(|root| root.id.0 < self.program.globals.len()) {
            self.generate_overwrite(source, 20, &mut body);
        }
        let mut result = Expression::from_variable(&parameter);
        if is_indexed {
            result = self.generate_dynamic_indexing(result);
        }
        let (id, ty) = (self.allocate_function_id(), result.ty.clone());
        body.push(Statement::Return(Some(result)));
        let parameters = vec![parameter];
        self.add_function(Function { id, parameters, result: Some(ty.clone()), body });
        self.context = caller_context;
        Expression::new(&ty, Op::Call(id), [array])
    }

    /// Writes the elements of the workgroup variables, except for a few, before a barrier.
    pub(super) fn generate_workgroup_fill(&mut self) -> Block {
        let variables = self.program.globals.iter().map(|global| global.variable.clone());
        let is_workgroup =
            |variable: &Rc<Variable>| variable.kind == VariableKind::Var(AddressSpace::Workgroup);
        let variables: Vec<_> = variables.filter(is_workgroup).collect();
        let mut block = Block::new();
        for variable in &variables {
            let whole = Expression::from_variable(variable);
            let targets = match &variable.ty {
                Type::Array(element, count) => (0..*count as u32)
                    .map(|index| Expression::from_integer(&I32, index))
                    .map(|index| Expression::new(element, Op::Index, [whole.clone(), index]))
                    .collect(),
                _ => vec![whole],
            };
            for target in &targets {
                self.generate_overwrite(target, 90, &mut block);
            }
        }
        block.extend((!variables.is_empty()).then_some(Statement::Barrier));
        block
    }
}
