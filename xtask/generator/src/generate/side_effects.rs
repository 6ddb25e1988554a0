//! Evaluation-order testing: calls that write the memory which the enclosing expression accesses.

use super::{ExpressionLevel, FunctionContext, Generator, ReservedGlobal, Role, ScopeEntry};
use crate::ast::{AddressSpace, Expression, Function, Op, Statement, Type, VariableKind};

/// Each mutator is a function, which adds to the cost of pipeline creation.
const MAX_MUTATORS: usize = 3;

impl Generator {
    /// A call to a new function that overwrites `reference` and returns a `result_type`. Returns
    /// `None` unless `reference` is a writable reference or swizzle view.
    pub(super) fn generate_mutator_call(
        &mut self,
        mut reference: &Expression,
        result_type: &Type,
    ) -> Option<Expression> {
        while let Op::Swizzle(_) = reference.op {
            reference = &reference.operands[0];
        }
        let root = reference.find_root_variable()?;
        let space = root.address_space().filter(|space| space.is_writable())?;
        let is_runtime_sized = match &reference.op {
            Op::Variable(variable) => variable.kind == VariableKind::RuntimeArray,
            op => matches!(op, Op::BufferArrayView),
        };
        if is_runtime_sized
            || reference.contains_call()
            || self.context.expression_level < ExpressionLevel::Calls
            || self.mutator_count == MAX_MUTATORS
        {
            return None;
        }
        self.mutator_count += 1;

        // The callee has one writable root identifier, so no call to it can break the alias rules.
        let callee_context = FunctionContext {
            scope: vec![self.context.scope[ReservedGlobal::COUNT].clone()],
            expression_level: ExpressionLevel::Variables,
            ..FunctionContext::default()
        };
        let caller_context = std::mem::replace(&mut self.context, callee_context);
        let is_global = root.kind == VariableKind::Var(space) && space != AddressSpace::Function;
        let (variable, parameters, arguments) = if is_global && self.sample_bool(50) {
            let entry = ScopeEntry { variable: root.clone(), root: root.id, role: Role::Ordinary };
            self.context.scope.push(entry);
            (root.clone(), vec![], vec![])
        } else {
            let pointer =
                self.add_variable(&reference.ty, VariableKind::Pointer(space), Role::Ordinary);
            (pointer.clone(), vec![pointer], vec![reference.clone().take_address()])
        };
        let target = self.reference_variable(&variable);
        let body = vec![
            Statement::Assign(target, None, self.generate_constructor(&variable.ty, 0)),
            Statement::Return(Some(self.generate_expression(result_type, 0))),
        ];
        let id = self.allocate_function_id();
        let index =
            self.add_function(Function { id, parameters, result: Some(result_type.clone()), body });
        self.context = caller_context;
        self.record_call(index);
        Some(Expression::new(result_type, Op::Call(id), arguments))
    }
}
