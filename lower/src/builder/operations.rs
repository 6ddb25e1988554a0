//! Builder methods for the scalar and vector operations that polyfills are composed of.

use super::Builder;
use wgslc_ir::{
    Access, AddressSpace, BinaryOp, Builtin, Global, Intrinsic, List, MemoryAttributes, Name, Op,
    Scalar, Span, TypeId, UnaryOp, Value,
};

/// A compiler-generated module-scope variable, with no binding and no initializer.
pub fn create_global(name: Name, space: AddressSpace, ty: TypeId) -> Global {
    Global {
        name,
        span: Span::NONE,
        space,
        access: space.default_access(),
        ty,
        binding: None,
        initializer: None,
        io: None,
        memory: MemoryAttributes::empty(),
        uses: List::EMPTY,
    }
}

impl Builder {
    /// The component count of a vector, or 1.
    #[inline]
    pub fn count_components(&self, value: Value) -> u32 {
        self.type_of(value).component_count().unwrap_or(1)
    }

    /// The scalar type of a scalar, vector or matrix.
    #[inline]
    pub fn scalar_of(&self, value: Value) -> Scalar {
        self.type_of(value).scalar().expect("the operand is a scalar, a vector or a matrix")
    }

    pub fn add_name(&mut self, text: &str) -> Name {
        self.module.names.add(text)
    }

    pub fn add_private_variable(&mut self, name: &str, initializer: Value) -> Value {
        let global =
            create_global(self.add_name(name), AddressSpace::Private, self.type_of(initializer));
        self.module.globals.push(Global { initializer: Some(initializer), ..global }).into()
    }

    pub fn emit_variable(&mut self, name: Name, ty: TypeId, initializer: Option<Value>) -> Value {
        let pointer_ty = TypeId::pointer(AddressSpace::Function, Access::ReadWrite, ty);
        self.emit_impure(Op::Var(name), pointer_ty, initializer.as_slice())
    }

    pub fn emit_parameter(&mut self, name: Name, ty: TypeId) -> Value {
        self.emit_impure(Op::Param(name), ty, &[])
    }

    pub fn emit_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        ty: TypeId,
        operands: &[Value],
    ) -> Value {
        self.emit_impure(Op::Intrinsic(intrinsic), ty, operands)
    }

    /// Marks an `index` of a binding array as possibly non-uniform, unless it is a constant.
    pub fn emit_non_uniform(&mut self, index: Value) -> Value {
        match index.as_inst() {
            Some(_) => self.emit_pure(Op::NonUniform, TypeId::U32, &[index]),
            None => index,
        }
    }

    pub fn emit_not(&mut self, value: Value) -> Value {
        match self.get_definition(value) {
            Some((Op::Unary(UnaryOp::Not), operands)) => operands[0],
            _ => self.emit_pure(Op::Unary(UnaryOp::Not), self.type_of(value), &[value]),
        }
    }

    /// Whether every component of the bool scalar or vector `value` is true.
    pub fn emit_all(&mut self, value: Value) -> Value {
        match self.count_components(value) {
            1 => value,
            _ => self.emit_pure(Op::Builtin(Builtin::All), TypeId::BOOL, &[value]),
        }
    }

    /// Unary minus. An integer wraps, as in [`Self::emit_binary`].
    pub fn emit_negation(&mut self, value: Value) -> Value {
        let ty = self.type_of(value);
        if self.scalar_of(value).is_float() {
            return self.emit_pure(Op::Unary(UnaryOp::Negate), ty, &[value]);
        }
        let zero = self.intern_zero(ty);
        self.emit_binary(BinaryOp::Subtract, zero, value)
    }

    /// A component-wise operator on operands of the same shape.
    pub fn emit_binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        let ty = self.type_of(left);
        let ty = if op.is_comparison() { ty.with_scalar(Scalar::Bool) } else { ty };
        if let Some(operand) = self.simplify_identity(op, ty, left, right) {
            return operand;
        }
        // SPIR-V wraps, but NVIDIA and Intel drivers assume that signed arithmetic does not
        // overflow (Dawn 5f7120ae3a).
        if self.may_overflow_signed(op, ty, &[left, right]) {
            let operands = [left, right].map(|operand| self.cast_to_unsigned(operand));
            let result = self.emit_pure(Op::Binary(op), self.type_of(operands[0]), &operands);
            return self.emit_bitcast(result, ty);
        }
        self.emit_pure(Op::Binary(op), ty, &[left, right])
    }

    /// An operator whose right operand is the constant `right` in the shape of `left`.
    pub fn emit_binary_imm(&mut self, op: BinaryOp, left: Value, right: impl Into<f64>) -> Value {
        let ty = self.type_of(left);
        let right_ty = if op.is_shift() { ty.with_scalar(Scalar::U32) } else { ty };
        let right = self.intern_splat(right_ty, right);
        self.emit_binary(op, left, right)
    }

    /// A pure builtin whose result has the type of its first argument.
    pub fn emit_builtin(&mut self, builtin: Builtin, arguments: &[Value]) -> Value {
        self.emit_pure(Op::Builtin(builtin), self.type_of(arguments[0]), arguments)
    }

    /// `clamp` with constant bounds, where `low <= high`.
    pub fn emit_clamp_imm(&mut self, value: Value, low: f64, high: f64) -> Value {
        let [low, high] = [low, high].map(|bound| self.intern_splat(self.type_of(value), bound));
        self.emit_builtin(Builtin::Clamp, &[value, low, high])
    }

    /// `min(max(value, low), high)`. The clamp instructions are undefined if `low > high`.
    pub fn emit_clamp(&mut self, value: Value, low: Value, high: Value) -> Value {
        let at_least_low = self.emit_builtin(Builtin::Max, &[value, low]);
        self.emit_builtin(Builtin::Min, &[at_least_low, high])
    }

    /// `min(value, max)` of an unsigned `value`, unless range analysis shows it to be redundant.
    pub fn emit_min_imm(&mut self, value: Value, max: u32) -> Value {
        if self.prove_at_most(value, max) {
            return value;
        }
        let max = self.intern_splat(self.type_of(value), max);
        self.emit_builtin(Builtin::Min, &[value, max])
    }

    /// `left - right` of unsigned operands, or 0 if `right` is greater.
    pub fn emit_saturating_subtraction(&mut self, left: Value, right: Value) -> Value {
        let subtrahend = self.emit_builtin(Builtin::Min, &[right, left]);
        self.emit_binary(BinaryOp::Subtract, left, subtrahend)
    }

    /// `min(index, count - 1)` of unsigned operands, where `count >= 1`.
    pub fn emit_index_clamp(&mut self, index: Value, count: Value) -> Value {
        if self.prove_below(index, count) {
            index
        } else {
            self.emit_unconditional_clamp(index, count)
        }
    }

    /// [`Self::emit_index_clamp`] without the search for a proof.
    pub fn emit_unconditional_clamp(&mut self, index: Value, count: Value) -> Value {
        let last_index = self.emit_binary_imm(BinaryOp::Subtract, count, 1);
        self.emit_builtin(Builtin::Min, &[index, last_index])
    }

    pub fn emit_select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        if self.count_components(condition) == 1
            && let Some(condition) = self.as_bool(condition)
        {
            return if condition { if_true } else { if_false };
        }
        let condition = self.emit_splat(condition, self.count_components(if_true));
        self.emit_builtin(Builtin::Select, &[if_false, if_true, condition])
    }

    /// `left && right` or `left || right`, with both evaluated. Unlike `OpLogicalAnd`, a select does
    /// not propagate poison from `right` when `left` decides the result (Vulkan: Removing Poison).
    pub fn emit_logical_select(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        match op == BinaryOp::LogicalOr {
            true => self.emit_select(left, super::get_bool(true), right),
            false => self.emit_select(left, right, super::get_bool(false)),
        }
    }

    /// Replicates a scalar `component_count` times. A vector is returned unchanged.
    #[inline]
    pub fn emit_splat(&mut self, value: Value, component_count: u32) -> Value {
        let ty = self.type_of(value);
        match ty.scalar() {
            Some(scalar) if component_count > 1 && ty.is_scalar() => {
                let components = &[value; 4][..component_count as usize];
                self.emit_construct(TypeId::vector(scalar, component_count), components)
            }
            _ => value,
        }
    }

    /// Never emits a bitcast to the operand's own type, which Qualcomm drivers miscompile.
    pub fn emit_bitcast(&mut self, value: Value, ty: TypeId) -> Value {
        let value = match self.get_definition(value) {
            Some((Op::Bitcast, operands)) => operands[0],
            _ => value,
        };
        if self.type_of(value) == ty { value } else { self.emit_pure(Op::Bitcast, ty, &[value]) }
    }

    /// Reinterprets an integer scalar or vector as unsigned.
    #[inline]
    pub fn cast_to_unsigned(&mut self, value: Value) -> Value {
        let ty = self.type_of(value);
        match ty.scalar() {
            Some(scalar) if scalar.is_signed_integer() => {
                self.emit_bitcast(value, ty.with_scalar(scalar.to_unsigned()))
            }
            _ => value,
        }
    }

    /// Truncates `value`, or extends it as its own signedness says, to the integer type `ty`.
    pub fn emit_integer_conversion(&mut self, mut value: Value, ty: TypeId) -> Value {
        let (source, target) = (self.scalar_of(value), ty.scalar().expect("`ty` is an integer"));
        if source.bit_width() != target.bit_width() {
            let resized = Scalar::from_kind(source.kind(), target.bit_width());
            let resized = resized.expect("each integer width has both kinds");
            value = self.emit_pure(Op::Convert, ty.with_scalar(resized), &[value]);
        }
        self.emit_bitcast(value, ty)
    }

    /// The first `component_count` components of `vector`.
    pub fn truncate_vector(&mut self, vector: Value, component_count: u32) -> Value {
        match component_count {
            1 if self.count_components(vector) == 1 => vector,
            1 => self.emit_extract(vector, 0),
            _ => self.emit_swizzle(vector, &[0, 1, 2, 3][..component_count as usize]),
        }
    }

    /// A vector or matrix of type `ty` whose element at each index is `emit_element(index)`.
    pub fn construct_elementwise(
        &mut self,
        ty: TypeId,
        mut emit_element: impl FnMut(&mut Self, u32) -> Value,
    ) -> Value {
        let count = self.module.types.element_count(ty).unwrap_or(1);
        let mut elements = [emit_element(self, 0); 4];
        for index in 1..count {
            elements[index as usize] = emit_element(self, index);
        }
        if count == 1 { elements[0] } else { self.emit_construct(ty, &elements[..count as usize]) }
    }
}
