//! Sizes that depend on overrides: of workgroups, and of arrays and buffers in workgroup memory.
//!
//! An unspecialized size must be a constant instruction. It is first lowered like any expression,
//! and then scalarized into the operations that `OpSpecConstantOp` supports.

use super::{Evaluated, Overrides, Result, create_pipeline_error};
use crate::builder::Builder;
use crate::memory::Memory;
use crate::small_map::LazyMap;
use wgslc_ir::{
    ArraySize, BinaryOp, Builtin, Diagnostic, Extension, IndexVec, InstId, InstRange, Layout,
    LayoutVariant, Op, OverrideExprId, Scalar, Span, Swizzle, Type, TypeId, Value, ValueKind,
};

/// The constant for each component of a value, or the span of the unsupported operation.
type Scalarized = std::result::Result<Vec<Value>, Span>;

#[derive(Default)]
pub struct SpecializedSizes {
    /// The `u32` specialization constant of each expression that is a size.
    constants: IndexVec<OverrideExprId, Option<Value>>,
    /// Whether the instructions being emitted compute a size.
    pub is_emitting: bool,
    /// These instructions never execute, so they need not dominate those of a later size.
    pub emitted_values: IndexVec<OverrideExprId, Option<Value>>,
    scalarized: IndexVec<InstId, Option<Scalarized>>,
    /// Interns `OpSpecConstantOp`s, so that equal sizes are one constant.
    operations: LazyMap<(Op, TypeId, [Option<Value>; 3]), Value>,
}

impl Overrides<'_> {
    /// Converts an integer that must be positive to a `u32` constant or specialization constant.
    /// `description` names it in errors. Must be called between functions.
    pub fn lower_size(
        &mut self,
        b: &mut Builder,
        memory: &mut Memory,
        value: Value,
        description: &str,
    ) -> Result<Value> {
        let expression = match value.kind() {
            ValueKind::Override(id) => Some(id),
            _ => None,
        };
        let Evaluated::Constant(constant) = self.evaluate_value(b, value)? else {
            let id = expression.expect("a constant evaluates to itself");
            return self.lower_unspecialized_size(b, memory, id, description);
        };
        match b.as_integer(constant.into()).unwrap_or(0) {
            size @ 1..=0xffff_ffff => Ok(b.intern_u32(size as u32)),
            size => {
                let bound = if size < 1 { "at least 1" } else { "less than 2^32" };
                let span = expression.map_or(Span::NONE, |id| self.source.override_exprs[id].span);
                let message = format!("{description} must be {bound}, not {size}");
                Err(create_pipeline_error(span, message))
            }
        }
    }

    /// Checks `ty`, if an override-expression determines its size.
    pub(super) fn check_type_size(
        &mut self,
        b: &mut Builder,
        memory: &mut Memory,
        ty: TypeId,
        span: Span,
    ) -> Result<()> {
        match self.source.types.get(ty) {
            Type::Array { count: ArraySize::Override(count), .. }
            | Type::BindingArray { count: ArraySize::Override(count), .. } => {
                self.lower_size(b, memory, count.into(), "an array count")?;
            }
            Type::Buffer(ArraySize::Override(size)) => {
                let size = self.lower_size(b, memory, size.into(), "a buffer size")?;
                let has_f16 = self.source.enabled_extensions.contains(&Extension::F16);
                let alignment = if has_f16 { 2 } else { 4 };
                if let Some(size) = b.as_integer(size).filter(|size| size % alignment != 0) {
                    let message =
                        format!("the buffer size {size} is not a multiple of {alignment}");
                    return Err(create_pipeline_error(span, message));
                }
            }
            _ => return Ok(()),
        }
        let ty = self.resolve_type(b, ty);
        if b.module.types.layout(ty).size == Layout::TOO_LARGE {
            return Err(create_pipeline_error(span, "the type's size does not fit in 32 bits"));
        }
        Ok(())
    }

    /// Substitutes the value of the override-expression that sizes `ty`, which has been checked.
    pub fn resolve_type(&self, b: &mut Builder, ty: TypeId) -> TypeId {
        let resolve_size = |id: OverrideExprId| {
            let specialized =
                self.sizes.get_if_created().and_then(|sizes| *sizes.constants.get(id)?);
            let size = specialized.or_else(|| self.get_constant(id.into()).map(Value::from));
            size.map_or(ArraySize::Fixed(1), |size| to_array_size(b, size))
        };
        let resolved = match self.source.types.get(ty) {
            // Only workgroup memory has such arrays, and a buffer may contain one of the same count.
            Type::Array { element, count: ArraySize::Override(id), .. } => Type::Array {
                element,
                count: resolve_size(id),
                layout_variant: LayoutVariant::Implicit,
            },
            Type::BindingArray { element, count: ArraySize::Override(id) } => {
                Type::BindingArray { element, count: resolve_size(id) }
            }
            Type::Buffer(ArraySize::Override(id)) => Type::Buffer(resolve_size(id)),
            _ => return ty,
        };
        b.module.types.intern(resolved)
    }

    /// The number of words in a buffer whose `byte_size` is a specialization constant.
    pub fn derive_word_count(&mut self, b: &mut Builder, byte_size: OverrideExprId) -> ArraySize {
        let (three, two) = (b.intern_u32(3), b.intern_u32(2));
        let [add, shift] = [BinaryOp::Add, BinaryOp::ShiftRight].map(Op::Binary);
        let padded = self.sizes.get_or_create().intern_operation(
            b,
            add,
            TypeId::U32,
            &[byte_size.into(), three],
        );
        let word_count =
            self.sizes.get_or_create().intern_operation(b, shift, TypeId::U32, &[padded, two]);
        to_array_size(b, word_count)
    }

    #[cold]
    fn lower_unspecialized_size(
        &mut self,
        b: &mut Builder,
        memory: &mut Memory,
        id: OverrideExprId,
        description: &str,
    ) -> Result<Value> {
        if let Some(size) = *self.sizes.get_or_create().constants.get_or_grow(id) {
            return Ok(size);
        }
        // These instructions belong to no function, and reuse only those of other sizes.
        let start = b.begin_function();
        let span = self.source.override_exprs[id].span;
        b.span = span;
        self.sizes.get_or_create().is_emitting = true;
        let size = self.lower_expression(b, memory, id);
        self.sizes.get_or_create().is_emitting = false;
        let mut size = b.emit_integer_conversion(size, TypeId::U32);
        if has_zero_default(b, size) || b.as_integer(size) == Some(0) {
            let one = b.intern_u32(1);
            size = b.emit_builtin(Builtin::Max, &[size, one]);
        }
        b.check_fuel(span)?;
        for inst in (InstRange { start, end: b.next_id() }).ids() {
            *self.sizes.get_or_create().scalarized.get_or_grow(inst) =
                Some(self.sizes.get_or_create().scalarize_inst(b, inst));
            b.check_fuel(span)?;
        }
        let components = self.sizes.get_or_create().get_components(b, size);
        let size = components.map_err(|span| report_unsupported_operation(span, description))?[0];
        self.sizes.get_or_create().constants[id] = Some(size);
        Ok(size)
    }
}

impl SpecializedSizes {
    fn get_components(&self, b: &mut Builder, value: Value) -> Scalarized {
        match value.as_inst() {
            Some(id) => self.scalarized[id].clone().expect("an operand precedes its user"),
            None if b.type_of(value).is_vector() => Ok((0..b.count_components(value))
                .map(|index| b.emit_extract(value, index))
                .collect()),
            None => Ok(vec![value]),
        }
    }

    fn scalarize_inst(&mut self, b: &mut Builder, id: InstId) -> Scalarized {
        let (inst, span) = (b.module.code[id], b.module.code[id].span);
        // Shaders have `OpSpecConstantOp`s only for integers and bools.
        let count_supported_components = |ty: TypeId| {
            let is_float = ty.scalar().is_some_and(Scalar::is_float);
            ty.component_count().filter(|_| !is_float).ok_or(span)
        };
        let mut operands = Vec::new();
        for operand in b.module.code.operands(id).to_vec() {
            operands.push(self.get_components(b, operand)?);
            count_supported_components(b.type_of(operand))?;
        }
        let count = count_supported_components(inst.ty)? as usize;
        let flattened = operands.concat();
        let scalar_ty = inst.ty.scalar().map_or(inst.ty, TypeId::from_scalar);
        match inst.op {
            Op::Construct => Ok(flattened),
            Op::Extract(index) => Ok(vec![flattened[index as usize]]),
            Op::Swizzle(Swizzle(indices)) => {
                Ok(indices[..count].iter().map(|&index| flattened[index as usize]).collect())
            }
            op => (0..count)
                .map(|index| {
                    let scalars: Option<Vec<_>> =
                        operands.iter().map(|components| components.get(index).copied()).collect();
                    scalars
                        .and_then(|scalars| self.convert_scalar_op(b, op, scalar_ty, &scalars))
                        .ok_or(span)
                })
                .collect(),
        }
    }

    fn convert_scalar_op(
        &mut self,
        b: &mut Builder,
        op: Op,
        ty: TypeId,
        operands: &[Value],
    ) -> Option<Value> {
        use BinaryOp::{Greater, Less};
        Some(match (op, operands) {
            (Op::Unary(_) | Op::Binary(_) | Op::Builtin(Builtin::Select), _) => {
                self.intern_operation(b, op, ty, operands)
            }
            // Shaders have no constant `OpBitcast`, but a sum may change signedness.
            (Op::Bitcast, &[value]) => {
                let zero = b.intern_zero(b.type_of(value));
                self.intern_operation(b, Op::Binary(BinaryOp::Add), ty, &[value, zero])
            }
            // Sorting the operands makes `min(a, b)` and `min(b, a)` one constant.
            (Op::Builtin(builtin @ (Builtin::Min | Builtin::Max)), &[left, right]) => {
                let comparison = if builtin == Builtin::Min { Less } else { Greater };
                self.intern_extremum(b, comparison, left.min(right), left.max(right))
            }
            (Op::Builtin(Builtin::Clamp), &[value, low, high]) => {
                let at_least_low = self.intern_extremum(b, Greater, value, low);
                self.intern_extremum(b, Less, at_least_low, high)
            }
            _ => return None,
        })
    }

    /// `select(right, left, left comparison right)`
    fn intern_extremum(
        &mut self,
        b: &mut Builder,
        comparison: BinaryOp,
        left: Value,
        right: Value,
    ) -> Value {
        let condition =
            self.intern_operation(b, Op::Binary(comparison), TypeId::BOOL, &[left, right]);
        let ty = b.type_of(left);
        self.intern_operation(b, Op::Builtin(Builtin::Select), ty, &[right, left, condition])
    }

    fn intern_operation(
        &mut self,
        b: &mut Builder,
        op: Op,
        ty: TypeId,
        operands: &[Value],
    ) -> Value {
        let mut key = [0, 1, 2].map(|index| operands.get(index).copied());
        if is_commutative(op) {
            key[..2].sort_unstable();
        }
        self.operations.get_or_insert_with((op, ty, key), || {
            b.consume_fuel(1);
            b.module.override_exprs.push(op, ty, operands, Span::NONE).into()
        })
    }
}

fn to_array_size(b: &Builder, size: Value) -> ArraySize {
    match size.kind() {
        ValueKind::Override(id) => ArraySize::Override(id),
        _ => ArraySize::Fixed(b.as_u32(size).unwrap_or(1)),
    }
}

/// The validator rejects a size that is a specialization constant with a default of 0.
fn has_zero_default(b: &Builder, size: Value) -> bool {
    let ValueKind::Override(id) = size.kind() else { return false };
    let Op::Override(id) = b.module.override_exprs[id].op else { return false };
    b.module.overrides[id].default.and_then(|default| b.as_integer(default)) == Some(0)
}

fn is_commutative(op: Op) -> bool {
    use BinaryOp::{Add, And, Equal, Multiply, NotEqual, Or, Xor};
    matches!(op, Op::Binary(Add | Multiply | And | Or | Xor | Equal | NotEqual))
}

#[cold]
fn report_unsupported_operation(span: Span, description: &str) -> Diagnostic {
    let message = format!("{description} cannot compute this from a specialization constant");
    Diagnostic::error(span, message)
        .with_note(
            "Vulkan computes sizes from integers and bools alone, with operators, conversions, \
             `min`, `max`, `clamp`, `abs` and `select`",
        )
        .with_help("give the overrides that this uses their values now")
}
