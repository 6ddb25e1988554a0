//! Loads and stores. They are decomposed by element where the stored type differs from the source
//! type, or has padding that a store must preserve (WGSL: Memory Operation).

use super::{AccessPath, Addressing, Memory, PathId, WriteTarget};
use crate::builder::Builder;
use smallvec::SmallVec;
use wgslc_ir::{AddressSpace, ArraySize, Type, TypeFlags, TypeId, Types, Value};

/// An array that exceeds either limit is copied by a loop.
const MAX_UNROLLED_ELEMENTS: u32 = 8;
const MAX_UNROLLED_BYTES: u32 = 512;

/// The size of the largest variable in which a store to an element is widened to the whole.
const MAX_WIDENED_BYTES: u32 = 256;

impl Memory {
    #[inline]
    pub fn load_value(&mut self, b: &mut Builder, path: PathId) -> Value {
        self.forward_value(b, path).unwrap_or_else(|| self.load_uncached(b, path))
    }

    /// Loads the element of `parent` at a constant `index`.
    pub fn load_element(&mut self, b: &mut Builder, parent: PathId, index: u32) -> Value {
        let element = self.access_constant(b, parent, index);
        self.load_value(b, element)
    }

    fn load_uncached(&mut self, b: &mut Builder, path: PathId) -> Value {
        if self.transposes_tables
            && let Some(element) = self.try_extract_from_table(b, path)
        {
            return element;
        }
        let AccessPath { ty, addressing, step, .. } = self.paths[path];
        let value = match (addressing, step) {
            (Addressing::Chain { stored_ty, .. }, _) if stored_ty == ty => {
                self.emit_direct_load(b, path)
            }
            (Addressing::Extracted, Some((parent, index))) => {
                let composite = self.load_value(b, parent);
                self.extract_dynamic(b, composite, index)
            }
            (Addressing::Bytes { offset, .. }, _) if ty.is_scalar() => {
                self.load_from_words(b, path, offset)
            }
            _ => self.load_elementwise(b, path),
        };
        self.record_value(b, path, value);
        if ty.component_count().is_none()
            && b.module.types.flags(ty).intersects(TypeFlags::ARRAY | TypeFlags::MATRIX)
        {
            self.try_register_spill_slot(path, value);
        }
        value
    }

    #[cold]
    fn load_elementwise(&mut self, b: &mut Builder, path: PathId) -> Value {
        let ty = self.paths[path].ty;
        if b.is_out_of_fuel() {
            return b.intern_zero(ty);
        }
        if let Some(count) = get_looped_count(&b.module.types, ty) {
            let copy = self.add_temporary(b, "copy", ty);
            self.write_path(b, copy, |memory, b| memory.emit_copy_loop(b, path, copy, count));
            return self.load_value(b, copy);
        }
        let indices = 0..b.module.types.element_count(ty).unwrap_or(0);
        let elements: SmallVec<[Value; 8]> =
            indices.map(|index| self.load_element(b, path, index)).collect();
        b.emit_construct(ty, &elements)
    }

    pub fn store_value(&mut self, b: &mut Builder, path: PathId, value: Value) {
        if let Some((parent, composite)) = self.try_widen_store(b, path, value) {
            return self.store_value(b, parent, composite);
        }
        self.write_path(b, path, |memory, b| memory.emit_stores(b, path, value));
        // A discarded invocation leaves the memory unchanged.
        if !self.is_write_guarded(path) {
            self.record_value(b, path, value);
        }
    }

    /// [`Self::emit_write`] for a write that has no result.
    #[inline]
    fn write_path(
        &mut self,
        b: &mut Builder,
        path: PathId,
        emit: impl FnOnce(&mut Self, &mut Builder),
    ) {
        self.emit_write(b, WriteTarget::Path(path), |memory, b| {
            emit(memory, b);
            None
        });
    }

    /// The parent of `path` and its new value, if its old value can be forwarded. Storing the whole
    /// parent keeps it forwardable, which often makes the variable dead.
    #[inline]
    fn try_widen_store(
        &mut self,
        b: &mut Builder,
        path: PathId,
        value: Value,
    ) -> Option<(PathId, Value)> {
        let (parent, index) = self.paths[path].step?;
        let root = self.get_root(path);
        let (root_ty, types) = (self.paths[root.path].ty, &b.module.types);
        if !root.last_store.is_invocation_local()
            || types.flags(root_ty).contains(TypeFlags::ARRAY)
            || types.layout(root_ty).size > MAX_WIDENED_BYTES
        {
            return None;
        }
        let index = b.as_u32(index)?;
        let composite = self.forward_value(b, parent)?;
        Some((parent, b.emit_insert(composite, index, value)))
    }

    fn emit_stores(&mut self, b: &mut Builder, path: PathId, value: Value) {
        let AccessPath { ty, addressing, .. } = self.paths[path];
        let preserves_padding = self.get_address_space(path) == AddressSpace::Storage
            && b.module.types.flags(ty).contains(TypeFlags::PADDING);
        match addressing {
            Addressing::Chain { stored_ty, .. } if stored_ty == ty && !preserves_padding => {
                self.emit_direct_store(b, path, value);
            }
            Addressing::Bytes { offset, .. } if ty.is_scalar() => {
                self.store_to_words(b, path, offset, value);
            }
            _ if b.is_out_of_fuel() => {}
            _ => self.store_elementwise(b, path, value),
        }
    }

    #[cold]
    fn store_elementwise(&mut self, b: &mut Builder, path: PathId, value: Value) {
        let ty = self.paths[path].ty;
        if let Some(count) = get_looped_count(&b.module.types, ty) {
            let spill_slot = self.get_spill_slot(b, value);
            return self.emit_copy_loop(b, spill_slot, path, count);
        }
        for index in 0..b.module.types.element_count(ty).unwrap_or(0) {
            let element_path = self.access_constant(b, path, index);
            let element = b.emit_extract(value, index);
            self.emit_stores(b, element_path, element);
        }
    }

    fn emit_copy_loop(&mut self, b: &mut Builder, source: PathId, target: PathId, count: u32) {
        let [start, step, end] = [0, 1, count].map(|constant| b.intern_u32(constant));
        let index = b.begin_counted_loop(start, end);
        let [source, target] = [source, target].map(|array| self.access_unchecked(b, array, index));
        let element = self.load_value(b, source);
        self.emit_stores(b, target, element);
        b.end_counted_loop(index, step);
    }
}

/// The element count of `ty`, if it is an array that is copied by a loop.
fn get_looped_count(types: &Types, ty: TypeId) -> Option<u32> {
    match types.get(ty) {
        Type::Array { count: ArraySize::Fixed(count @ 2..), .. }
            if count > MAX_UNROLLED_ELEMENTS || types.layout(ty).size > MAX_UNROLLED_BYTES =>
        {
            Some(count)
        }
        _ => None,
    }
}
