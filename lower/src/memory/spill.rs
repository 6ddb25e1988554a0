//! Spilling of composite values for run-time indexing. SPIR-V can index only vectors and pointers
//! dynamically, so an array or matrix value needs a spill slot in memory.

use super::{AccessPath, Addressing, Memory, PathId};
use crate::builder::{Builder, InsertionPoint};
use wgslc_ir::{AddressSpace, Op, TypeId, Value};

impl Memory {
    /// The element, column or component of `composite` at any 32-bit `index`, which is clamped.
    pub fn extract_dynamic(&mut self, b: &mut Builder, composite: Value, index: Value) -> Value {
        let ty = b.type_of(composite);
        let count = b.module.types.element_count(ty).expect("a value has a fixed size");
        let index = self.clamp_index(b, index, count);
        let element_ty = b.module.types.element_type(ty, 0);
        if let Some(index) = b.as_u32(index) {
            b.emit_extract(composite, index)
        } else if composite.as_const().is_some_and(|id| b.module.constants.is_zero(id)) {
            b.intern_zero(element_ty)
        } else if ty.is_vector() {
            b.emit_pure(Op::ExtractDynamic, element_ty, &[composite, index])
        } else {
            let spill_slot = self.get_spill_slot(b, composite);
            let element = self.access_unchecked(b, spill_slot, index);
            self.load_value(b, element)
        }
    }

    /// The element at `path`, if that is in a constant array of two to four scalars or `vec2`s. Each
    /// component comes from a constant vector, so the array needs no memory.
    #[inline]
    pub(super) fn try_extract_from_table(
        &mut self,
        b: &mut Builder,
        path: PathId,
    ) -> Option<Value> {
        let (root, AccessPath { ty, step, .. }) = (self.get_root(path), self.paths[path]);
        let table = root.last_store.get_constant()?;
        let (_, index) = step.filter(|&(parent, _)| parent == root.path)?;
        let count = b.module.types.element_count(b.type_of(table))?;
        let (scalar, width) = ty.scalar().zip(ty.component_count())?;
        if !(2..=4).contains(&count) || width > 2 {
            return None;
        }
        let extract_component = |b: &mut Builder, component| {
            let column = b.construct_elementwise(TypeId::vector(scalar, count), |b, row| {
                let element = b.emit_extract(table, row);
                if width == 1 { element } else { b.emit_extract(element, component) }
            });
            b.emit_pure(Op::ExtractDynamic, TypeId::from_scalar(scalar), &[column, index])
        };
        Some(b.construct_elementwise(ty, extract_component))
    }

    /// A path that holds `value` at every point that `value` dominates.
    pub fn get_spill_slot(&mut self, b: &mut Builder, value: Value) -> PathId {
        if let Some(spill_slot) = self.spill_slots.get(&value) {
            return spill_slot;
        }
        if let Some((Op::Extract(index), &[composite])) = b.get_definition(value) {
            let parent = self.get_spill_slot(b, composite);
            let element = self.access_constant(b, parent, index);
            if self.try_register_spill_slot(element, value) {
                return element;
            }
        }
        let ty = b.type_of(value);
        let spill_slot = match value.as_inst() {
            Some(definition) => {
                let temporary = self.add_temporary(b, "indexed", ty);
                let store = self.store_untracked(b, self.get_root(temporary).variable, value);
                b.move_inst(store, InsertionPoint::After(definition));
                temporary
            }
            None => {
                let variable = b.add_private_variable("constant", value);
                let path = self.add_root(b, variable, ty);
                if value.as_const().is_some() {
                    self.mark_constant(path, value);
                }
                path
            }
        };
        self.get_root_mut(spill_slot).last_store.mark_immutable();
        self.spill_slots.insert(value, spill_slot);
        spill_slot
    }

    /// A new function variable that holds the current value of `path`.
    pub fn copy_to_temporary(&mut self, b: &mut Builder, path: PathId) -> PathId {
        let value = self.load_value(b, path);
        let copy = self.add_temporary(b, "copy", self.paths[path].ty);
        self.store_value(b, copy, value);
        copy
    }

    /// Registers `path` as the spill slot of `value` if it is immutable and supports dynamic indexing.
    pub(super) fn try_register_spill_slot(&mut self, path: PathId, value: Value) -> bool {
        let (root, ty) = (self.get_root(path), self.paths[path].ty);
        let is_indexable = match self.paths[path].addressing {
            Addressing::Chain { stored_ty, .. } => stored_ty == ty || !ty.is_matrix(),
            Addressing::Bytes { .. } => true,
            Addressing::Columns { .. } | Addressing::Extracted | Addressing::Descriptors { .. } => {
                false
            }
        };
        let is_usable =
            is_indexable && root.last_store.is_immutable() && root.space != AddressSpace::Immediate;
        if is_usable {
            self.spill_slots.insert(value, path);
        }
        is_usable
    }
}
