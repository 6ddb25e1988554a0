//! Lowering of unspecialized overrides to specialization constants.
//!
//! Only the overrides themselves become constants. An expression over them is rematerialized as
//! ordinary instructions at its uses, which the driver folds, so that every operation is supported.

use super::{Evaluated, Overrides, Result};
use crate::builder::{Builder, ScopedValue};
use crate::memory::Memory;
use crate::polyfill;
use std::collections::BTreeSet;
use wgslc_ir::{
    BinaryOp, Diagnostic, IndexVec, Inst, InstId, Module, Name, Op, Override, OverrideExprId,
    OverrideId, TypeId, Value, ValueKind,
};

/// The `SpecId`s by which a host sets an override.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Specialization {
    pub id: u16,
    /// The default of a specialization constant is a literal. If the override's default depends on
    /// other constants, this bool selects between that default and the value that the host sets.
    pub is_set: Option<u16>,
}

#[derive(Default)]
pub struct SpecializationState {
    declared: Vec<(OverrideId, Specialization)>,
    /// The `SpecId`s of each override: one for its value, and one for its flag if it may need one.
    spec_ids: IndexVec<OverrideId, [Option<u16>; 2]>,
    constants: IndexVec<OverrideId, Option<SpecConstants>>,
    emitted_values: IndexVec<OverrideExprId, Option<ScopedValue>>,
}

#[derive(Clone, Copy)]
struct SpecConstants {
    value: Value,
    is_set: Option<Value>,
}

impl SpecializationState {
    /// Declares the specialization constant of an override whose initializer evaluates to `default`.
    pub(super) fn declare_constant(
        &mut self,
        b: &mut Builder,
        source: &Module,
        id: OverrideId,
        default: Option<Evaluated>,
    ) -> Result<()> {
        let declared = source.overrides[id];
        if self.constants.get_or_grow(id).is_some() {
            return Ok(());
        } else if self.spec_ids.is_empty() {
            self.spec_ids = assign_spec_ids(source);
        }
        let require_id = |spec_id: Option<u16>| {
            let message = "too many overrides for specialization constants, which have 65536 ids";
            spec_id.ok_or_else(|| Diagnostic::error(declared.span, message))
        };
        let [value_id, flag_id] = self.spec_ids[id];
        let needs_flag = default == Some(Evaluated::Unspecialized);
        let flag_id = needs_flag.then(|| require_id(flag_id)).transpose()?;
        let value_id = require_id(value_id)?;

        // A number defaults to 1, which is valid as an array count and as a divisor.
        let literal = match default.and_then(Evaluated::as_constant) {
            Some(constant) => constant.into(),
            None => b.intern_splat(declared.ty, u32::from(declared.ty != TypeId::BOOL)),
        };
        let value = add_spec_constant(b, declared, declared.name, value_id, literal);
        let is_set = flag_id.map(|flag_id| {
            let name = b.module.names.add_with_suffix(declared.name, "_is_set");
            add_spec_constant(b, declared, name, flag_id, crate::builder::get_bool(false))
        });
        self.constants[id] = Some(SpecConstants { value, is_set });
        self.declared.push((id, Specialization { id: value_id, is_set: flag_id }));
        Ok(())
    }
}

/// An override keeps its `@id`. The others take the lowest free ids in source order, and the flags
/// follow them, so that the ids do not depend on the options.
pub(super) fn assign_spec_ids(source: &Module) -> IndexVec<OverrideId, [Option<u16>; 2]> {
    let explicit_ids: BTreeSet<u16> =
        source.overrides.as_slice().iter().filter_map(|declared| declared.id).collect();
    let mut free_ids = (0..=u16::MAX).filter(|id| !explicit_ids.contains(id));
    let mut source_order: Vec<_> = source.overrides.ids().collect();
    source_order.sort_by_key(|&id| source.overrides[id].span);
    let mut spec_ids = IndexVec::from_elem(source_order.len(), [None; 2]);
    for &id in &source_order {
        spec_ids[id][0] = source.overrides[id].id.or_else(|| free_ids.next());
    }
    for id in source_order {
        let is_derived =
            source.overrides[id].default.is_some_and(|value| value.as_const().is_none());
        spec_ids[id][1] = is_derived.then(|| free_ids.next()).flatten();
    }
    spec_ids
}

fn add_spec_constant(
    b: &mut Builder,
    declared: Override,
    name: Name,
    spec_id: u16,
    default: Value,
) -> Value {
    let (ty, module) = (b.type_of(default), &mut b.module);
    let constant = Override { name, ty, id: Some(spec_id), default: Some(default), ..declared };
    let op = Op::Override(module.overrides.push(constant));
    module.override_exprs.push(op, ty, &[], declared.span).into()
}

impl Overrides<'_> {
    /// Each override that became a specialization constant.
    pub fn take_specializations(&mut self) -> Vec<(OverrideId, Specialization)> {
        std::mem::take(&mut self.specialization)
            .into_inner()
            .map_or_else(Vec::new, |state| state.declared)
    }

    /// The value of an override-expression that the current entry point uses.
    #[inline(never)]
    pub fn lower_expression(
        &mut self,
        b: &mut Builder,
        memory: &mut Memory,
        id: OverrideExprId,
    ) -> Value {
        match self.get_constant(id.into()) {
            Some(constant) => constant.into(),
            None => self.rematerialize_expression(b, memory, id),
        }
    }

    /// Emits an unspecialized expression in postorder. The stack is explicit, because expressions
    /// can be deep.
    #[cold]
    fn rematerialize_expression(
        &mut self,
        b: &mut Builder,
        memory: &mut Memory,
        root: OverrideExprId,
    ) -> Value {
        let (source, use_span) = (self.source, b.span);
        let mut stack = vec![root];
        // Each `&&` and `||` whose right operand is being emitted, with its operator and header.
        let mut open_branches: Vec<(OverrideExprId, BinaryOp, InstId)> = Vec::new();
        while let Some(&id) = stack.last() {
            if self.get_emitted_value(b, id).is_some() {
                stack.pop();
                continue;
            } else if b.is_out_of_fuel() {
                open_branches.iter().for_each(|_| b.flatten_if());
                return b.intern_zero(source.override_exprs[root].ty);
            }
            let operands = match source.override_exprs[id].op {
                Op::Override(declared) => source.overrides[declared].default.as_slice(),
                _ => source.override_exprs.operands(id),
            };
            let depth = stack.len();
            b.span = source.override_exprs[id].span;
            match source.override_exprs[id].op {
                // A size is computed outside of any function, and only from integers and bools.
                Op::Binary(op @ (BinaryOp::LogicalAnd | BinaryOp::LogicalOr))
                    if !self.sizes.get_or_create().is_emitting =>
                {
                    match [0, 1].map(|index| self.get_operand(b, operands[index])) {
                        [Err(left), _] => stack.push(left),
                        [Ok(left), Err(right)] => {
                            if open_branches.is_empty() {
                                self.push_pending_overrides(b, right, &mut stack);
                            }
                            if stack.len() == depth {
                                open_branches.push((id, op, b.begin_short_circuit(op, left)));
                                stack.push(right);
                            }
                        }
                        [Ok(_), Ok(_)] => {}
                    }
                }
                _ => stack.extend(self.list_pending_operands(b, operands)),
            }
            if stack.len() > depth {
                continue;
            }
            let first_inst = b.next_id();
            let values: Vec<_> =
                operands.iter().flat_map(|&operand| self.get_operand(b, operand)).collect();
            let value = match open_branches.pop_if(|&mut (owner, ..)| owner == id) {
                Some((_, op, header)) => {
                    b.end_short_circuit(op, header, [values[0], values[1]], self.options.safety)
                }
                None => self.emit_node(b, memory, source.override_exprs[id], &values),
            };
            // Each block emits the expression again, even where it simplifies to no instruction.
            b.consume_fuel(usize::from(b.next_id() == first_inst));
            b.consume_scan_fuel(operands.len());
            match self.sizes.get_or_create().is_emitting {
                true => *self.sizes.get_or_create().emitted_values.get_or_grow(id) = Some(value),
                false => {
                    *self.specialization.get_or_create().emitted_values.get_or_grow(id) =
                        b.bind_to_scope(value)
                }
            }
        }
        b.span = use_span;
        self.get_emitted_value(b, root).expect("the root is emitted last")
    }

    /// Pushes the overrides in `root` that are not emitted yet. WGSL evaluates their initializers
    /// unconditionally, and emitting them again in each branch could take exponential time.
    fn push_pending_overrides(
        &self,
        b: &Builder,
        root: OverrideExprId,
        stack: &mut Vec<OverrideExprId>,
    ) {
        let (exprs, mut worklist) = (&self.source.override_exprs, vec![root]);
        while let Some(id) = worklist.pop() {
            match exprs[id].op {
                Op::Override(_) => stack.push(id),
                _ => worklist.extend(self.list_pending_operands(b, exprs.operands(id))),
            }
        }
    }

    fn list_pending_operands(
        &self,
        b: &Builder,
        operands: &[Value],
    ) -> impl Iterator<Item = OverrideExprId> {
        operands.iter().filter_map(|&operand| self.get_operand(b, operand).err())
    }

    /// The lowered value of `operand`, or the expression that has to be emitted first.
    fn get_operand(
        &self,
        b: &Builder,
        operand: Value,
    ) -> std::result::Result<Value, OverrideExprId> {
        match (self.get_constant(operand), operand.kind()) {
            (None, ValueKind::Override(id)) => self.get_emitted_value(b, id).ok_or(id),
            (constant, _) => Ok(constant.map_or(operand, Value::from)),
        }
    }

    fn get_emitted_value(&self, b: &Builder, id: OverrideExprId) -> Option<Value> {
        match self.sizes.get_if_created().filter(|sizes| sizes.is_emitting) {
            Some(sizes) => *sizes.emitted_values.get(id)?,
            None => {
                b.get_if_dominating(*self.specialization.get_if_created()?.emitted_values.get(id)?)
            }
        }
    }

    fn emit_node(
        &self,
        b: &mut Builder,
        memory: &mut Memory,
        node: Inst,
        operands: &[Value],
    ) -> Value {
        match node.op {
            Op::Override(id) => {
                let constants = self
                    .specialization
                    .get_if_created()
                    .and_then(|state| state.constants[id])
                    .expect("the override is declared");
                match constants.is_set {
                    Some(is_set) => b.emit_select(is_set, constants.value, operands[0]),
                    None => constants.value,
                }
            }
            // The right operand is part of a size, or is already emitted, so it needs no guard.
            Op::Binary(op @ (BinaryOp::LogicalAnd | BinaryOp::LogicalOr)) => {
                b.emit_logical_select(op, operands[0], operands[1])
            }
            op => polyfill::lower_pure_operation(b, memory, self.options, op, node.ty, operands),
        }
    }
}
