//! Random generation of access paths, their indices, and call arguments.

use std::rc::Rc;

use super::buffer_views::is_viewable_as;
use super::expressions::get_right_operand_type;
use super::{Generator, Role};
use crate::ast::{BinaryOp, Builtin, Expression, Op, Scalar, Type, U32, Variable, VariableKind};
use crate::interpreter::is_valid_expression;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PathUse {
    LoadOrStore,
    /// The path must not end in a vector component, which has no address.
    AddressOf,
}

/// Whether a non-empty access path leads from a `base_type` to a `ty`.
fn has_nested_type(base_type: &Type, ty: &Type, path_use: PathUse) -> bool {
    base_type.contains_match(&|parent| {
        (path_use == PathUse::LoadOrStore || parent.is_aggregate())
            && parent.iter_elements().any(|element| element == *ty)
    })
}

fn has_path_to(variable: &Variable, ty: &Type, path_use: PathUse) -> bool {
    match variable.kind {
        VariableKind::OpaqueBuffer { .. } => is_viewable_as(variable, ty),
        VariableKind::RuntimeArray => has_nested_type(&variable.ty, ty, path_use),
        _ => variable.ty == *ty || has_nested_type(&variable.ty, ty, path_use),
    }
}

impl Generator {
    /// Reads a `ty` from a declaration in scope.
    pub(super) fn generate_read(&mut self, ty: &Type, depth: u32) -> Option<Expression> {
        let entry =
            self.choose_visible(|entry| has_path_to(&entry.variable, ty, PathUse::LoadOrStore))?;
        Some(self.generate_path_to(&entry.variable, ty, depth, PathUse::LoadOrStore))
    }

    fn generate_path_to(
        &mut self,
        variable: &Rc<Variable>,
        ty: &Type,
        depth: u32,
        path_use: PathUse,
    ) -> Expression {
        let base = if variable.is_opaque_buffer() {
            let view_types = self.type_pool.iter().filter(|view_type| {
                has_nested_type(view_type, ty, path_use) && is_viewable_as(variable, view_type)
            });
            let view_types: Vec<_> = view_types.chain([ty]).cloned().collect();
            let view_type = self.choose_from(&view_types);
            self.generate_buffer_view(variable, &view_type, depth)
        } else {
            self.reference_variable(variable)
        };
        self.extend_path_to(base, ty, depth, path_use)
    }

    /// The shortest path into `variable` that has a constructible type.
    pub(super) fn generate_path_root(&mut self, variable: &Rc<Variable>) -> Expression {
        let path = self.reference_variable(variable);
        match variable.kind {
            VariableKind::OpaqueBuffer { .. } => {
                let view_type = self.choose_view_type(variable);
                self.generate_buffer_view(variable, &view_type, 1)
            }
            VariableKind::RuntimeArray => self.generate_random_access(path, 1),
            _ => path,
        }
    }

    /// A path of any length and type into `variable`.
    pub(super) fn generate_random_path(
        &mut self,
        variable: &Rc<Variable>,
        path_use: PathUse,
    ) -> Expression {
        let mut path = self.generate_path_root(variable);
        while match path.ty {
            Type::Scalar(_) => false,
            Type::Vector(..) => path_use == PathUse::LoadOrStore && self.sample_bool(45),
            Type::Matrix { .. } | Type::Array(..) | Type::Struct(_) => self.sample_bool(65),
        } {
            path = self.generate_random_access(path, 1);
        }
        path
    }

    pub(super) fn extend_path_to(
        &mut self,
        mut path: Expression,
        ty: &Type,
        depth: u32,
        path_use: PathUse,
    ) -> Expression {
        while path.ty != *ty {
            let indices = (0..path.ty.element_count()).filter(|&index| {
                let element = path.ty.element_type(index);
                element == *ty || has_nested_type(&element, ty, path_use)
            });
            let index = self.choose_from(&indices.collect::<Vec<_>>());
            path = self.generate_element_access(path, index, depth);
        }
        path
    }

    pub(super) fn generate_random_access(&mut self, base: Expression, depth: u32) -> Expression {
        let index = self.rng.usize(..base.ty.element_count());
        self.generate_element_access(base, index, depth)
    }

    /// Element `index` of `base`, or another element of the same type.
    pub(super) fn generate_element_access(
        &mut self,
        base: Expression,
        index: usize,
        depth: u32,
    ) -> Expression {
        let is_swizzle = matches!(base.op, Op::Swizzle(_));
        let is_named = match base.ty {
            Type::Vector(..) if self.sample_bool(if depth > 0 { 28 } else { 6 }) => {
                let components = self.choose_components(&base.ty);
                return self.generate_random_access(base.apply_swizzle(components), depth);
            }
            Type::Vector(..) => self.sample_bool(if is_swizzle { 25 } else { 80 }),
            Type::Struct(_) => true,
            Type::Scalar(_) | Type::Matrix { .. } | Type::Array(..) => false,
        };
        if is_named {
            return Expression::new(&base.ty.element_type(index), Op::Member(index), [base]);
        }
        let computed_index = self.generate_index(&base, depth);
        create_indexing(base, computed_index, index)
    }

    pub(super) fn generate_dynamic_indexing(&mut self, base: Expression) -> Expression {
        let index_type = Type::Scalar(self.choose_integer_scalar());
        create_indexing(base, Some(self.generate_expression(&index_type, 0)), 0)
    }

    /// A swizzle's index list for `vector_type`, possibly with repetitions.
    fn choose_components(&mut self, vector_type: &Type) -> Vec<usize> {
        let component_count = vector_type.element_count();
        if self.sample_bool(20) {
            return (0..self.rng.usize(2..=4)).map(|_| self.rng.usize(..component_count)).collect();
        }
        let mut components: Vec<usize> = (0..component_count).collect();
        self.rng.shuffle(&mut components);
        components.truncate(self.rng.usize(2..=component_count));
        components
    }

    /// A chain of swizzles of `vector` whose resolved components are distinct, as an assignment
    /// requires. The inner swizzles may repeat components.
    pub(super) fn generate_assignable_swizzle(&mut self, vector: &Expression) -> Expression {
        loop {
            let mut view = vector.clone();
            let mut resolved: Vec<usize> = (0..vector.ty.element_count()).collect();
            for _ in 0..self.choose_from(&[1, 1, 1, 2, 2, 3]) {
                let components = self.choose_components(&view.ty);
                resolved = components.iter().map(|&index| resolved[index]).collect();
                view = view.apply_swizzle(components);
            }
            if (1..resolved.len()).all(|index| !resolved[..index].contains(&resolved[index])) {
                return view;
            }
        }
    }

    /// An index into `base`, or `None` to use a literal.
    fn generate_index(&mut self, base: &Expression, depth: u32) -> Option<Expression> {
        let (count, ty) = (base.ty.element_count(), Type::Scalar(self.choose_integer_scalar()));
        let mutator_percent = if let Op::Swizzle(_) = base.op { 40 } else { 10 };
        let index = if self.sample_bool(mutator_percent)
            && let Some(call) = self.generate_mutator_call(base, &ty)
        {
            call
        } else if self.sample_bool(50)
            && let Some(entry) = self.choose_visible(|entry| {
                entry.role == Role::InductionVariable
                    && matches!(entry.variable.ty, Type::Scalar(scalar) if scalar.is_integer())
            })
        {
            let index = self.reference_variable(&entry.variable);
            return Some(if self.sample_bool(70) {
                index
            } else {
                self.perturb_range(index, count)
            });
        } else {
            let depth = depth.checked_sub(1).filter(|_| self.sample_bool(60))?;
            if self.sample_bool(15) {
                return Some(self.generate_float_derived_integer(&ty, depth));
            }
            self.generate_expression(&ty, depth)
        };
        Some(if self.sample_bool(70) { self.restrict_range(index, count) } else { index })
    }

    /// Gives `value` a range that value-range analysis can infer, with an end near `bound`.
    pub(super) fn restrict_range(&mut self, value: Expression, bound: usize) -> Expression {
        let ty = value.ty.clone();
        let limit =
            Expression::from_integer(&ty, self.rng.usize(bound.max(2) - 1..=bound + 1) as u32);
        let restricted = match self.rng.u8(..8) {
            0 | 1 => value.apply_binary(BinaryOp::And, limit),
            2 | 3 => value.apply_binary(BinaryOp::Remainder, limit),
            4 => {
                let shift_type = Type::from_components(Scalar::U32, ty.scalar_count());
                let shift = Expression::from_integer(
                    &shift_type,
                    ty.first_scalar().bit_width() - 3 + self.rng.u32(..3),
                );
                value.apply_binary(BinaryOp::ShiftRight, shift)
            }
            5 => value.apply_builtin(Builtin::Min, [limit]),
            6 => {
                let low = Expression::from_integer(&ty, self.rng.u32(..2));
                value.apply_builtin(Builtin::Clamp, [low, limit])
            }
            _ => value.apply_binary(BinaryOp::And, Expression::from_integer(&ty, 1)),
        };
        if self.sample_bool(35) { self.perturb_range(restricted, bound) } else { restricted }
    }

    /// Shifts or scales the range of a small integer by a small amount.
    fn perturb_range(&mut self, value: Expression, bound: usize) -> Expression {
        use BinaryOp::*;
        let op = self
            .choose_from(&[Add, Add, Subtract, Multiply, Divide, Or, Xor, ShiftLeft, ShiftRight]);
        let ty = get_right_operand_type(op, &value.ty);
        let perturbed = match self.rng.u8(..4) {
            0 if !op.is_shift() => {
                Expression::from_integer(&ty, bound as u32 - 1).apply_binary(op, value.clone())
            }
            1 => {
                let right = self.generate_expression(&ty, 0);
                value.clone().apply_binary(op, self.restrict_range(right, 2))
            }
            _ => value.clone().apply_binary(op, Expression::from_integer(&ty, self.rng.u32(1..3))),
        };
        if is_valid_expression(&perturbed) { perturbed } else { value }
    }

    /// Returns `None` if a pointer parameter has no valid argument. No two arguments share a
    /// writable root identifier, and none has one that the callee accesses (WGSL: Alias Analysis).
    pub(super) fn generate_arguments(
        &mut self,
        function_index: usize,
        depth: u32,
    ) -> Option<Vec<Expression>> {
        let mut used_roots = self.accessed_globals[function_index].clone();
        let mut arguments = Vec::new();
        for parameter in self.program.functions[function_index].parameters.clone() {
            let (ty, Some(space)) = (&parameter.ty, parameter.address_space()) else {
                arguments.push(self.generate_expression(&parameter.ty, depth));
                continue;
            };
            let allows_induction_variable = self.sample_bool(10);
            let entry = self.choose_visible(|entry| {
                entry.variable.address_space() == Some(space)
                    && (allows_induction_variable || entry.role != Role::InductionVariable)
                    && !(space.is_writable() && used_roots.contains(&entry.root))
                    && has_path_to(&entry.variable, ty, PathUse::AddressOf)
            })?;
            used_roots.insert(entry.root);
            let path = self.generate_path_to(&entry.variable, ty, 1, PathUse::AddressOf);
            arguments.push(path.take_address());
        }
        self.record_call(function_index);
        Some(arguments)
    }

    pub(super) fn record_call(&mut self, function_index: usize) {
        self.context.referenced_variables.extend(&self.accessed_globals[function_index]);
        self.called_functions.push(self.program.functions[function_index].id);
    }
}

/// `base[index]`, or `base[default_index]` if `index` is absent or a constant out of bounds.
fn create_indexing(
    base: Expression,
    index: Option<Expression>,
    default_index: usize,
) -> Expression {
    let literal = Expression::from_integer(&U32, default_index as u32);
    let ty = base.ty.element_type(0);
    let mut path = Expression::new(&ty, Op::Index, [base, index.unwrap_or(literal.clone())]);
    if !is_valid_expression(&path) {
        path.operands[1] = literal;
    }
    path
}
