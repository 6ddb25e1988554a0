//! Type verification: checks each instruction's operand count, operand types and result type.

use super::subgroup_matrix::is_valid_matrix_op;
use super::{IrForm, VerifyError, ensure};
use crate::{
    AddressSpace, ArraySize, BinaryOp, Builtin, BuiltinCategory, Dialect, FunctionId, ImageOp,
    ImageOpcode, InstId, Module, Names, Op, Scalar, Swizzle, TextureClass, Type, TypeFlags, TypeId,
    Types, UnaryOp, Value, ValueKind,
};

pub(super) struct TypeVerifier<'a> {
    module: &'a Module,
    form: IrForm,
    /// Copies of the module's tables, because computing a builtin's result type may intern a type.
    scratch: (Types, Names),
}

fn is_integer_scalar(ty: TypeId) -> bool {
    ty.is_scalar() && ty.scalar().is_some_and(Scalar::is_integer)
}

impl<'a> TypeVerifier<'a> {
    pub fn new(module: &'a Module, form: IrForm) -> Self {
        Self { module, form, scratch: (module.types.clone(), module.names.clone()) }
    }

    /// `return_type` is that of the function that contains `id`.
    pub fn verify_inst(&mut self, id: InstId, return_type: TypeId) -> Result<(), VerifyError> {
        let module = self.module;
        let (op, ty, values) = (module.code[id].op, module.code[id].ty, module.code.operands(id));
        let is_concrete =
            !module.types.flags(ty).intersects(TypeFlags::ABSTRACT | TypeFlags::INVALID);
        ensure(is_concrete, "a result's type is not concrete")?;
        let operands: Vec<TypeId> = values.iter().map(|&value| module.type_of(value)).collect();
        let is_well_typed = self.is_well_typed(op, ty, values, &operands, return_type);
        ensure(is_well_typed, "the operand or result types are invalid for the operation")
    }

    /// `operands` has the type of each of `values`, and `ty` is the result type.
    fn is_well_typed(
        &mut self,
        op: Op,
        ty: TypeId,
        values: &[Value],
        operands: &[TypeId],
        return_type: TypeId,
    ) -> bool {
        let types = &self.module.types;
        let is_checked = self.form == IrForm::Checked;
        let is_void = ty == TypeId::VOID;
        let is_function_pointer =
            matches!(ty.space_and_access(), Some((AddressSpace::Function, _)));
        match (op, operands) {
            (Op::Param(_) | Op::Phi(_), []) => !is_void,
            (Op::Var(_), []) => is_function_pointer,
            (Op::Var(_), &[initializer]) => {
                is_function_pointer
                    && initializer == ty.pointee()
                    && (is_checked || values[0].as_const().is_some())
            }
            (Op::Let(_), &[value]) => value == ty,
            (Op::Load, &[pointer]) => self.is_pointer_to(pointer, ty),
            (Op::Store, &[pointer, value]) => is_void && self.is_pointer_to(pointer, value),
            (Op::CopyMemory, &[target, source]) => {
                is_void && source.is_pointer() && self.is_pointer_to(target, source.pointee())
            }
            (Op::AccessIndex(index), &[pointer]) => self.is_valid_access(ty, pointer, Some(index)),
            (Op::AccessDynamic, &[pointer, index]) => {
                is_integer_scalar(index) && self.is_valid_access(ty, pointer, None)
            }
            (Op::AccessChain, [_, ..]) => self.is_valid_access_chain(ty, values),
            (Op::ArrayLength(member), &[buffer]) => {
                let array = self
                    .get_element_type(buffer.pointee(), Some(member))
                    .map(|array| types.get(array));
                ty == TypeId::U32
                    && matches!(array, Some(Type::Array { count: ArraySize::Runtime, .. }))
            }
            (Op::Construct, _) => self.is_valid_construct(ty, operands),
            (Op::Splat, &[component]) => ty.is_vector() && types.element_type(ty, 0) == component,
            (Op::Extract(index), &[composite]) => {
                self.get_element_type(composite, Some(index)) == Some(ty)
            }
            (Op::ExtractNested, &[composite, _, ..]) => {
                self.get_nested_type(composite, &values[1..]) == Some(ty)
            }
            (Op::ExtractDynamic, &[composite, index]) => {
                is_integer_scalar(index)
                    && (is_checked || composite.is_vector())
                    && self.get_element_type(composite, None) == Some(ty)
            }
            (Op::Insert(index), &[composite, element]) => {
                composite == ty && self.get_element_type(ty, Some(index)) == Some(element)
            }
            (Op::Swizzle(swizzle), [_]) => is_valid_swizzle(swizzle, ty, operands),
            (Op::Swizzle(swizzle), [_, _]) => {
                !is_checked && is_valid_swizzle(swizzle, ty, operands)
            }
            (Op::Convert, &[from]) => self.is_valid_conversion(from, ty),
            (Op::Bitcast, &[from]) => {
                from.component_count().and(ty.component_count()).is_some()
                    && types.layout(from).size == types.layout(ty).size
                    && (is_checked || from != ty)
            }
            (Op::Unary(op), &[value]) => value == ty && is_valid_unary(op, ty),
            (Op::Binary(op), &[left, right]) => self.get_binary_type(op, left, right) == Some(ty),
            (Op::BallotBit, &[ballot, TypeId::U32]) => {
                ballot == TypeId::vector(Scalar::U32, 4) && ty == TypeId::BOOL
            }
            (Op::Builtin(builtin), _) => self.is_valid_builtin_call(builtin, ty, operands),
            (Op::SubgroupMatrix(op), _) => is_valid_matrix_op(types, self.form, op, ty, operands),
            (Op::Image(op), _) => self.is_valid_image_op(op, ty, values),
            (Op::Intrinsic(intrinsic), _) => {
                intrinsic.arity().contains(&operands.len())
                    && (intrinsic.has_side_effect() || !is_void)
            }
            (Op::NonUniform, &[index]) => index == ty && is_integer_scalar(index),
            (Op::DebugValue(_) | Op::DebugDeclare(_) | Op::DebugStep | Op::DebugPrintf(_), _) => {
                is_void && are_valid_debug_operands(op, operands)
            }
            (Op::Call(callee), _) => self.is_valid_call(callee, ty, operands),
            (Op::EndShortCircuit, [TypeId::BOOL, TypeId::BOOL]) => ty == TypeId::BOOL,
            (Op::ShortCircuit(_), [TypeId::BOOL]) => true,
            (Op::If, [TypeId::BOOL]) | (Op::BreakIf { .. }, [TypeId::BOOL, ..]) => is_void,
            (Op::Switch, &[selector]) => is_void && is_integer_scalar(selector),
            (Op::Case { .. }, _) => {
                operands.iter().all(|&selector| is_integer_scalar(selector))
                    && values.iter().all(|selector| selector.as_const().is_some())
            }
            (Op::Loop | Op::Yield | Op::Break | Op::Continue, _)
            | (Op::Else | Op::Continuing | Op::End | Op::Discard | Op::Kill, []) => is_void,
            (Op::Return, []) => return_type == TypeId::VOID,
            (Op::Return, &[value]) => return_type == value,
            // The operands match none of the operation's patterns above.
            (Op::Nop | Op::Param(_) | Op::Var(_) | Op::Let(_) | Op::Override(_), _)
            | (Op::Load | Op::Store | Op::AccessIndex(_) | Op::AccessDynamic, _)
            | (Op::AccessChain | Op::ArrayLength(_) | Op::Splat | Op::Extract(_), _)
            | (Op::ExtractDynamic | Op::Insert(_) | Op::Swizzle(_) | Op::Convert, _)
            | (Op::Bitcast | Op::Unary(_) | Op::Binary(_) | Op::BallotBit, _)
            | (Op::ShortCircuit(_) | Op::EndShortCircuit | Op::If | Op::Else | Op::Switch, _)
            | (Op::Continuing | Op::End | Op::Phi(_) | Op::BreakIf { .. } | Op::Return, _)
            | (Op::Discard | Op::Kill | Op::NonUniform | Op::CopyMemory | Op::ExtractNested, _) => {
                false
            }
        }
    }

    /// Whether `ty` points to the element of `pointer` at `index`, which is `None` if it is dynamic.
    fn is_valid_access(&self, ty: TypeId, pointer: TypeId, index: Option<u32>) -> bool {
        self.is_pointer_to_element(ty, pointer, self.get_element_type(pointer.pointee(), index))
    }

    /// The type at `indices` in a `composite`, if each is a constant in range.
    fn get_nested_type(&self, composite: TypeId, indices: &[Value]) -> Option<TypeId> {
        indices.iter().try_fold(composite, |ty, index| {
            let index = self.module.constants.scalar_value(index.as_const()?)?.as_integer()?;
            self.get_element_type(ty, Some(index.try_into().ok()?))
        })
    }

    fn is_pointer_to(&self, pointer: TypeId, value: TypeId) -> bool {
        let store_type = match self.module.types.get(pointer.pointee()) {
            Type::Atomic(scalar) if self.form == IrForm::Lowered => TypeId::from_scalar(scalar),
            _ => pointer.pointee(),
        };
        pointer.is_pointer() && store_type == value
    }

    /// The type of the element of `composite` at `index`, which is `None` for a dynamic index.
    fn get_element_type(&self, composite: TypeId, index: Option<u32>) -> Option<TypeId> {
        let types = &self.module.types;
        let is_in_bounds = match (index, types.element_count(composite)) {
            (Some(index), Some(count)) => index < count,
            _ => types.as_struct(composite).is_none(),
        };
        let element = is_in_bounds.then(|| types.element_type(composite, index.unwrap_or(0)));
        element.filter(|&element| element != TypeId::INVALID)
    }

    fn is_pointer_to_element(&self, result: TypeId, base: TypeId, element: Option<TypeId>) -> bool {
        let get_space = |pointer: TypeId| pointer.space_and_access().map(|(space, _)| space);
        base.is_pointer()
            && get_space(result) == get_space(base)
            && element == Some(result.pointee())
    }

    fn is_valid_access_chain(&self, ty: TypeId, values: &[Value]) -> bool {
        let module = self.module;
        let is_root = match values[0].kind() {
            ValueKind::Inst(id) => matches!(module.code[id].op, Op::Var(_) | Op::Param(_)),
            kind => matches!(kind, ValueKind::Global(_)),
        };
        let base = module.type_of(values[0]);
        let element = values[1..].iter().try_fold(base.pointee(), |composite, &index| {
            // Only a member index must be in bounds. Any other is valid, with undefined behavior.
            let constant =
                index.as_const().and_then(|id| module.constants.scalar_value(id)?.as_integer());
            let member_index = constant.filter(|_| module.types.as_struct(composite).is_some());
            self.get_element_type(composite, member_index.map(|index| index as u32))
                .filter(|_| is_integer_scalar(module.type_of(index)))
        });
        is_root && self.is_pointer_to_element(ty, base, element)
    }

    fn is_valid_construct(&self, ty: TypeId, elements: &[TypeId]) -> bool {
        let types = &self.module.types;
        let count_components = |element: &TypeId| {
            element.component_count().filter(|_| element.scalar() == ty.scalar())
        };
        if ty.is_vector() {
            return elements.len() > 1
                && elements.iter().map(count_components).sum::<Option<u32>>()
                    == ty.component_count();
        }
        if let Some((columns, rows)) = ty.columns_and_rows()
            && self.form == IrForm::Checked
            && elements.len() == (columns * rows) as usize
        {
            return elements.iter().all(|element| count_components(element) == Some(1));
        }
        types.element_count(ty) == Some(elements.len() as u32)
            && (0..).zip(elements).all(|(index, &element)| types.element_type(ty, index) == element)
    }

    fn is_valid_conversion(&self, from: TypeId, to: TypeId) -> bool {
        let is_numeric_non_matrix =
            |ty: TypeId| !ty.is_matrix() && ty.scalar() != Some(Scalar::Bool);
        from.scalar().and(to.scalar()).is_some_and(|scalar| from.with_scalar(scalar) == to)
            && (self.form == IrForm::Checked
                || is_numeric_non_matrix(from) && is_numeric_non_matrix(to))
    }

    /// The result type of `op`, or `None` if `left` and `right` are invalid operand types.
    fn get_binary_type(&self, op: BinaryOp, left: TypeId, right: TypeId) -> Option<TypeId> {
        let scalar = left.scalar()?;
        let is_checked = self.form == IrForm::Checked;
        if op.is_shift() {
            let count = right.scalar().filter(|count| count.is_unsigned_integer())?;
            return (scalar.is_integer() && right == left.with_scalar(count)).then_some(left);
        }
        let is_valid_scalar = match op {
            BinaryOp::LogicalAnd | BinaryOp::LogicalOr => false,
            BinaryOp::Equal | BinaryOp::NotEqual => true,
            BinaryOp::And | BinaryOp::Or | BinaryOp::Xor => !scalar.is_float(),
            BinaryOp::Remainder if !is_checked && scalar.is_signed_integer() => false,
            BinaryOp::Add
            | BinaryOp::Subtract
            | BinaryOp::Multiply
            | BinaryOp::Divide
            | BinaryOp::Remainder
            | BinaryOp::ShiftLeft
            | BinaryOp::ShiftRight
            | BinaryOp::Less
            | BinaryOp::LessEqual
            | BinaryOp::Greater
            | BinaryOp::GreaterEqual => scalar != Scalar::Bool,
        };
        if !is_valid_scalar || right.scalar() != Some(scalar) {
            return None;
        }
        if op == BinaryOp::Multiply && scalar.is_float() {
            return get_product_type(scalar, left, right);
        }
        let is_additive = matches!(op, BinaryOp::Add | BinaryOp::Subtract);
        match (left.component_count(), right.component_count()) {
            (Some(_), _) if op.is_comparison() => {
                (left == right).then(|| left.with_scalar(Scalar::Bool))
            }
            (Some(_), _) if left == right => Some(left),
            (Some(1), Some(_)) if is_checked => Some(right),
            (Some(_), Some(1)) if is_checked => Some(left),
            _ => (is_checked && is_additive && left == right).then_some(left),
        }
    }

    fn is_valid_builtin_call(
        &mut self,
        builtin: Builtin,
        ty: TypeId,
        arguments: &[TypeId],
    ) -> bool {
        // Lowering accesses half of a non-atomic `u32` with SPIR-V atomic instructions.
        if self.form == IrForm::Lowered
            && let (Builtin::AtomicLoad, &[word])
            | (Builtin::AtomicAnd | Builtin::AtomicOr, &[word, TypeId::U32]) =
                (builtin, arguments)
            && self.is_pointer_to(word, TypeId::U32)
        {
            return ty == TypeId::U32;
        }
        match (self.form, builtin.category()) {
            (IrForm::Lowered, BuiltinCategory::TextureAtomic) => {
                return ty == TypeId::VOID && self.is_valid_texture_atomic(arguments);
            }
            (IrForm::Lowered, BuiltinCategory::Ray) => return false,
            _ => {}
        }
        let Some(resolved) =
            builtin.resolve_overload(&self.module.types, arguments, false, Dialect::Wgpu)
        else {
            return false;
        };
        let (types, names) = &mut self.scratch;
        let result = resolved.result_type(types, names, ty.pointee());
        match builtin {
            Builtin::AtomicCompareExchangeWeak if self.form == IrForm::Lowered => {
                ty == types.element_type(result, 0)
            }
            _ => ty == result,
        }
    }

    fn is_valid_texture_atomic(&self, arguments: &[TypeId]) -> bool {
        let &[pointer, coordinates, value] = arguments else { return false };
        let Type::Texture(texture) = self.module.types.get(pointer.pointee()) else { return false };
        pointer.is_pointer()
            && coordinates.scalar().is_some_and(Scalar::is_integer)
            && value == TypeId::from_scalar(texture.class.scalar())
    }

    fn is_valid_image_op(&self, op: ImageOp, ty: TypeId, values: &[Value]) -> bool {
        let module = self.module;
        let get_type = |index: usize| module.types.get(module.type_of(values[index]));
        // A combined image sampler can only be sampled or queried.
        let is_valid_class = |class| {
            op.opcode.is_query()
                || (class == TextureClass::External) == (op.opcode == ImageOpcode::SampleCombined)
        };
        values.len() == op.operand_count()
            && matches!(get_type(0), Type::Texture(texture) if is_valid_class(texture.class))
            && (!op.opcode.has_sampler() || matches!(get_type(1), Type::Sampler(_)))
            && (!op.has_offset || values[values.len() - 1].as_const().is_some())
            && match op.opcode {
                ImageOpcode::Write => ty == TypeId::VOID,
                ImageOpcode::SampleCompare => ty == TypeId::F32,
                ImageOpcode::Size | ImageOpcode::Levels | ImageOpcode::Samples => {
                    ty.scalar().is_some_and(Scalar::is_integer)
                }
                ImageOpcode::Sample
                | ImageOpcode::SampleCombined
                | ImageOpcode::Gather
                | ImageOpcode::GatherCompare
                | ImageOpcode::Fetch
                | ImageOpcode::Read => ty.component_count() == Some(4),
            }
    }

    fn is_valid_call(&self, callee: FunctionId, ty: TypeId, arguments: &[TypeId]) -> bool {
        let module = self.module;
        let parameters = module.parameters(callee).map(|id| module.code[id].ty);
        // A pointer to a buffer converts implicitly to a pointer to a smaller buffer.
        let is_buffer = |ty: TypeId| module.types.flags(ty.pointee()).contains(TypeFlags::BUFFER);
        ty == module.functions[callee].return_type
            && parameters.clone().count() == arguments.len()
            && parameters
                .zip(arguments)
                .all(|(to, &from)| to == from || is_buffer(to) && is_buffer(from))
    }
}

fn is_valid_unary(op: UnaryOp, ty: TypeId) -> bool {
    let Some(scalar) = ty.component_count().and(ty.scalar()) else { return false };
    match op {
        UnaryOp::Negate => scalar != Scalar::Bool,
        UnaryOp::Not => scalar == Scalar::Bool,
        UnaryOp::Complement => scalar.is_integer(),
    }
}

fn is_valid_swizzle(Swizzle(indices): Swizzle, ty: TypeId, vectors: &[TypeId]) -> bool {
    let count_components = |vector: &TypeId| {
        vector.component_count().filter(|&count| count > 1 && vector.scalar() == ty.scalar())
    };
    let source_count = vectors.iter().map(count_components).sum::<Option<u32>>();
    ty.is_vector() && indices.iter().all(|&index| Some(u32::from(index)) < source_count)
}

fn get_product_type(scalar: Scalar, left: TypeId, right: TypeId) -> Option<TypeId> {
    match (left.columns_and_rows(), right.columns_and_rows()) {
        _ if left.is_scalar() => Some(right),
        _ if right.is_scalar() => Some(left),
        (None, None) => (left == right).then_some(left),
        (Some((columns, rows)), None) => {
            (right.component_count() == Some(columns)).then(|| TypeId::vector(scalar, rows))
        }
        (None, Some((columns, rows))) => {
            (left.component_count() == Some(rows)).then(|| TypeId::vector(scalar, columns))
        }
        (Some((left_columns, rows)), Some((columns, right_rows))) => {
            (left_columns == right_rows).then(|| TypeId::matrix(scalar, columns, rows))
        }
    }
}

fn are_valid_debug_operands(op: Op, operands: &[TypeId]) -> bool {
    match (op, operands) {
        (Op::DebugValue(_), [value]) => !value.is_pointer(),
        (Op::DebugDeclare(_), [pointer]) => pointer.is_pointer(),
        (Op::DebugStep, []) => true,
        (Op::DebugPrintf(_), _) => operands.iter().all(|ty| ty.component_count().is_some()),
        _ => false,
    }
}
