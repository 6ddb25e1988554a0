//! Constant folding, algebraic identities, and peephole rules for composite construction and
//! extraction.

use super::Builder;
use wgslc_ir::{BinaryOp, ConstId, Op, Swizzle, TypeId, Value, eval};

/// The number of definitions that an `Extract` is forwarded through.
const MAX_FORWARDING_STEPS: usize = 32;

/// A vector and the index of one of its components.
type Component = (Value, u8);

impl Builder {
    /// Evaluates an operation on constants. An operation that would be an error in a
    /// const-expression is not folded.
    pub(super) fn fold_constants(
        &mut self,
        op: Op,
        ty: TypeId,
        operands: &[Value],
    ) -> Option<Value> {
        let (mut on_stack, on_heap);
        let constants: &[ConstId] = if operands.len() <= 4 {
            on_stack = [ConstId::FALSE; 4];
            for (constant, operand) in on_stack.iter_mut().zip(operands) {
                *constant = operand.as_const()?;
            }
            &on_stack[..operands.len()]
        } else {
            on_heap =
                operands.iter().map(|operand| operand.as_const()).collect::<Option<Vec<_>>>()?;
            &on_heap
        };
        let module = &mut self.module;
        eval::evaluate(&module.types, &mut module.constants, op, ty, constants)
            .ok()
            .map(Value::from)
    }

    /// The other operand, if one is the identity element of an integer or bool operator.
    #[inline]
    pub(super) fn simplify_identity(
        &self,
        op: BinaryOp,
        ty: TypeId,
        left: Value,
        right: Value,
    ) -> Option<Value> {
        use BinaryOp::{Add, And, Divide, Multiply, Or, ShiftLeft, ShiftRight, Subtract, Xor};
        if ty.scalar()?.is_float() {
            return None;
        }
        let (identity, is_commutative) = match op {
            Add | Or | Xor => (0, true),
            Subtract | ShiftLeft | ShiftRight => (0, false),
            Multiply => (1, true),
            And if ty == TypeId::BOOL => (1, true),
            Divide => (1, false),
            _ => return None,
        };
        let is_identity = |value: Value| {
            value.as_const().is_some_and(|id| self.module.constants.is_splat_of(id, identity))
        };
        if is_identity(right) {
            Some(left)
        } else {
            (is_commutative && is_identity(left)).then_some(right)
        }
    }

    pub fn emit_extract(&mut self, mut composite: Value, mut index: u32) -> Value {
        for _ in 0..MAX_FORWARDING_STEPS {
            match self.get_definition(composite) {
                Some((Op::Insert(inserted), operands)) if inserted == index => return operands[1],
                Some((Op::Insert(_), operands)) => composite = operands[0],
                Some((Op::Swizzle(_), _)) => {
                    let (vector, source_index) = self.trace_component(composite, index as u8);
                    (composite, index) = (vector, source_index.into());
                }
                Some((Op::Construct, elements)) if !self.type_of(composite).is_vector() => {
                    return elements[index as usize];
                }
                Some((Op::Construct, operands)) => {
                    for &operand in operands {
                        match self.count_components(operand) {
                            1 if index == 0 => return operand,
                            count if index < count => {
                                composite = operand;
                                break;
                            }
                            count => index -= count,
                        }
                    }
                }
                _ => break,
            }
        }
        match composite.as_const() {
            Some(constant) => {
                self.module.constants.extract_element(&self.module.types, constant, index).into()
            }
            None => {
                let ty = self.module.types.element_type(self.type_of(composite), index);
                self.emit_pure(Op::Extract(index), ty, &[composite])
            }
        }
    }

    /// `composite` with its element at `index` replaced by `element`.
    pub fn emit_insert(&mut self, composite: Value, index: u32, element: Value) -> Value {
        let ty = self.type_of(composite);
        if ty.is_vector() && self.are_other_components_scalars(composite, index) {
            return self.construct_elementwise(ty, |b, other| match other == index {
                true => element,
                false => b.emit_extract(composite, other),
            });
        }
        self.emit_impure(Op::Insert(index), ty, &[composite, element])
    }

    /// Whether each component of `vector` except `excluded` is available without an `Extract`. Then
    /// `v.x = ..; v.y = ..;` ends in one `Construct`, and the `Insert`s before it are dead.
    fn are_other_components_scalars(&self, mut vector: Value, excluded: u32) -> bool {
        let component_count = self.count_components(vector);
        let mut missing_mask = ((1u32 << component_count) - 1) & !(1 << excluded);
        for _ in 1..component_count {
            match self.get_definition(vector) {
                Some((Op::Insert(index), &[previous, _])) => {
                    missing_mask &= !(1 << index);
                    vector = previous;
                }
                Some((Op::Construct, operands)) => {
                    return operands.len() == component_count as usize;
                }
                _ => break,
            }
        }
        missing_mask == 0 || vector.as_const().is_some()
    }

    pub fn emit_swizzle(&mut self, vector: Value, indices: &[u8]) -> Value {
        let ty = TypeId::vector(self.scalar_of(vector), indices.len() as u32);
        let padded = std::array::from_fn(|index| indices.get(index).copied().unwrap_or(0));
        self.emit_shuffle(ty, &[vector], padded)
    }

    /// Selects components by their `indices` in the concatenation of one or two `vectors`.
    pub fn emit_shuffle(&mut self, ty: TypeId, vectors: &[Value], indices: [u8; 4]) -> Value {
        let first_count = self.count_components(vectors[0]) as u8;
        let components = indices.map(|index| match index.checked_sub(first_count) {
            Some(index) => (vectors[1], index),
            None => (vectors[0], index),
        });
        let count = ty.component_count().unwrap_or(1) as usize;
        let traced = components.map(|(vector, index)| self.trace_component(vector, index));
        self.try_gather_components(ty, &traced[..count])
            .or_else(|| self.try_gather_components(ty, &components[..count]))
            .expect("there are at most two source vectors")
    }

    pub fn emit_construct(&mut self, ty: TypeId, operands: &[Value]) -> Value {
        if ty.is_vector()
            && let Some(shuffle) = self.try_construct_as_shuffle(ty, operands)
        {
            return shuffle;
        }
        self.emit_pure(Op::Construct, ty, operands)
    }

    /// `vec4(a.x, a.y, b.z, b.w)` is one shuffle, not four extracts and a construct.
    fn try_construct_as_shuffle(&mut self, ty: TypeId, operands: &[Value]) -> Option<Value> {
        let mut components = [(operands[0], 0); 4];
        let (mut count, mut is_profitable) = (0, operands.len() == 1);
        for &operand in operands {
            let (width, definition) =
                (self.count_components(operand), self.get_definition(operand));
            is_profitable |= matches!(definition, Some((Op::Extract(_) | Op::Swizzle(_), _)));
            for index in 0..width {
                components[count] = match definition {
                    _ if width > 1 => self.trace_component(operand, index as u8),
                    Some((Op::Extract(index), &[vector])) if self.type_of(vector).is_vector() => {
                        (vector, index as u8)
                    }
                    _ => return None,
                };
                count += 1;
            }
        }
        if is_profitable { self.try_gather_components(ty, &components[..count]) } else { None }
    }

    /// Builds a vector in one instruction, if `components` come from at most two vectors.
    fn try_gather_components(&mut self, ty: TypeId, components: &[Component]) -> Option<Value> {
        let first = components[0].0;
        let mut second = None;
        let mut indices = [0; 4];
        for (index, &(vector, source_index)) in indices.iter_mut().zip(components) {
            *index = match vector {
                _ if vector == first => source_index,
                _ if *second.get_or_insert(vector) == vector => {
                    self.count_components(first) as u8 + source_index
                }
                _ => return None,
            };
        }
        let op = Op::Swizzle(Swizzle(indices));
        Some(match second {
            None if self.type_of(first) == ty
                && indices[..components.len()] == [0, 1, 2, 3][..components.len()] =>
            {
                first
            }
            None => self.emit_pure(op, ty, &[first]),
            // The evaluator implements only the checked form, which has one operand.
            Some(second) if first.as_const().and(second.as_const()).is_some() => self
                .construct_elementwise(ty, |b, index| {
                    let (vector, source_index) = components[index as usize];
                    b.emit_extract(vector, source_index.into())
                }),
            Some(second) => self.emit_pure(op, ty, &[first, second]),
        })
    }

    /// The source of component `index` of `vector`, through at most one swizzle.
    #[inline(always)]
    pub(super) fn trace_component(&self, vector: Value, index: u8) -> Component {
        let Some((Op::Swizzle(Swizzle(indices)), operands)) = self.get_definition(vector) else {
            return (vector, index);
        };
        let (index, first_count) =
            (indices[index as usize], self.count_components(operands[0]) as u8);
        if index < first_count { (operands[0], index) } else { (operands[1], index - first_count) }
    }
}
