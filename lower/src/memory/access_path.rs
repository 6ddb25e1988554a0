//! Construction of access paths with bounds clamping, and their translation to access chains.
//!
//! WGSL: Out-of-Bounds Access

use super::{AccessPath, Addressing, Memory, PathId};
use crate::builder::Builder;
use smallvec::SmallVec;
use wgslc_ir::{AddressSpace, ArraySize, Op, Type, TypeId, Value};

impl Memory {
    /// The member, element, column or component of `parent` at a constant `index`.
    pub fn access_constant(&mut self, b: &mut Builder, parent: PathId, index: u32) -> PathId {
        let count = b.module.types.element_count(self.paths[parent].ty);
        let constant = b.intern_u32(index);
        match count {
            Some(count) if index < count => self.access_unchecked(b, parent, constant),
            _ => self.access_clamped(b, parent, constant),
        }
    }

    /// The element of `parent` at any 32-bit `index`, which is clamped.
    pub fn access_clamped(&mut self, b: &mut Builder, parent: PathId, index: Value) -> PathId {
        let index = match b.module.types.element_count(self.paths[parent].ty) {
            Some(count) => self.clamp_index(b, index, count),
            None => self.clamp_runtime_index(b, parent, index),
        };
        self.access_unchecked(b, parent, index)
    }

    /// Converts `index` to a `u32` below `count`.
    #[inline]
    pub(super) fn clamp_index(&self, b: &mut Builder, index: Value, count: u32) -> Value {
        match b.as_u32(index) {
            // The validator rejects some constant indices out of range, so they are always clamped.
            Some(constant) => b.intern_u32(constant.min(count - 1)),
            None => {
                let index = b.cast_to_unsigned(index);
                if self.clamps_indices { b.emit_min_imm(index, count - 1) } else { index }
            }
        }
    }

    fn clamp_runtime_index(&mut self, b: &mut Builder, array: PathId, index: Value) -> Value {
        let index = b.cast_to_unsigned(index);
        // The minimum buffer binding size guarantees one element.
        if b.get_upper_bound(index) == 0 || !self.clamps_indices || self.is_robust(array) {
            return index;
        }
        let length = self.emit_array_length(b, array);
        match self.may_compare_lengths || length.as_inst().is_none() {
            true => b.emit_index_clamp(index, length),
            false => b.emit_unconditional_clamp(index, length),
        }
    }

    /// The result of `arrayLength`.
    pub fn lower_array_length(&mut self, b: &mut Builder, array: PathId) -> Value {
        self.may_compare_lengths = true;
        self.emit_array_length(b, array)
    }

    /// Whether the device bounds accesses to `array`. It cannot know where a buffer view ends.
    fn is_robust(&self, array: PathId) -> bool {
        self.has_robust_buffer_access
            && self.get_address_space(array) == AddressSpace::Storage
            && !matches!(self.paths[array].addressing, Addressing::Bytes { .. })
    }

    /// The element count of a runtime-sized array, or of one sized by a specialization constant.
    pub fn emit_array_length(&mut self, b: &mut Builder, array: PathId) -> Value {
        let AccessPath { ty, addressing, .. } = self.paths[array];
        if let Type::Array { count: ArraySize::Override(count), .. } = b.module.types.get(ty) {
            return count.into();
        }
        let Addressing::Chain { index: Some(member), .. } = addressing else {
            return self.emit_view_array_length(b, array);
        };
        b.get_if_dominating(self.get_root(array).array_length).unwrap_or_else(|| {
            let block = self.emit_pointer(b, self.get_root_path(array));
            let member = b.as_u32(member).expect("a member index is a constant");
            let length = b.emit_impure(Op::ArrayLength(member), TypeId::U32, &[block]);
            self.get_root_mut(array).array_length = b.bind_to_scope(length);
            length
        })
    }

    /// The element of `parent` at a `u32` `index` that is known to be in bounds.
    #[inline]
    pub fn access_unchecked(&mut self, b: &mut Builder, parent: PathId, index: Value) -> PathId {
        self.find_child(parent, index).unwrap_or_else(|| self.add_element_path(b, parent, index))
    }

    #[inline(never)]
    fn add_element_path(&mut self, b: &mut Builder, parent: PathId, index: Value) -> PathId {
        let AccessPath { root, ty: parent_ty, addressing, .. } = self.paths[parent];
        let constant = b.as_u32(index);
        let ty = b.module.types.element_type(parent_ty, constant.unwrap_or(0));
        let addressing = match (addressing, constant) {
            (Addressing::Bytes { offset, end }, Some(constant)) => {
                let displacement = b.module.types.element_offset(parent_ty, constant);
                Addressing::Bytes { offset: offset.with_displacement(displacement), end }
            }
            (Addressing::Bytes { offset, end }, None)
                if self.get_address_space(parent) != AddressSpace::Immediate =>
            {
                // The offset is an instruction of the current block, so the path is not interned.
                let offset = offset.add_element_offset(b, parent_ty, index);
                let addressing = Addressing::Bytes { offset, end };
                return self.add_path(root, Some((parent, index)), ty, addressing);
            }
            (Addressing::Columns { first_member }, Some(column)) => Addressing::Chain {
                index: Some(b.intern_u32(first_member + column)),
                stored_ty: ty,
            },
            (Addressing::Chain { stored_ty, .. }, _)
                if !self.needs_extraction(parent, stored_ty, constant) =>
            {
                match stored_ty == parent_ty {
                    true => Addressing::Chain { index: Some(index), stored_ty: ty },
                    false => extend_chain(b, parent_ty, stored_ty, index, constant.unwrap_or(0)),
                }
            }
            _ => Addressing::Extracted,
        };
        let path = self.add_path(root, Some((parent, index)), ty, addressing);
        self.add_child(parent, index, path);
        path
    }

    /// Whether an element of `parent` has to be extracted from its loaded value.
    fn needs_extraction(&self, parent: PathId, stored_ty: TypeId, index: Option<u32>) -> bool {
        let ty = self.paths[parent].ty;
        match self.get_address_space(parent) {
            // Qualcomm drivers miscompile a load of one component of a uniform vector. The columns
            // of a decomposed matrix are members, which a run-time index cannot select.
            AddressSpace::Uniform => {
                ty.is_vector() || index.is_none() && ty.is_matrix() && stored_ty != ty
            }
            // An index must be dynamically uniform (Vulkan: Push Constant Interface).
            AddressSpace::Immediate => index.is_none(),
            AddressSpace::Function
            | AddressSpace::Private
            | AddressSpace::Workgroup
            | AddressSpace::Storage
            | AddressSpace::Handle
            | AddressSpace::Input
            | AddressSpace::Output
            | AddressSpace::TaskPayload
            | AddressSpace::RayPayload
            | AddressSpace::IncomingRayPayload
            | AddressSpace::HitAttribute
            | AddressSpace::HitObjectAttribute => false,
        }
    }

    /// The pointer through which a debugger reads `path`, if SPIR-V has one.
    #[cold]
    pub fn emit_debug_pointer(&mut self, b: &mut Builder, path: PathId) -> Option<Value> {
        let root = self.get_root(path);
        // An element of a binding array need not be bound.
        let has_pointer = matches!(self.paths[path].addressing, Addressing::Chain { .. })
            && root.descriptor.is_none();
        root.ray_query.or_else(|| has_pointer.then(|| self.emit_pointer(b, path)))
    }

    /// The lowered pointer of a path with [`Addressing::Chain`]. It always starts at the root,
    /// because Qualcomm drivers miscompile nested access chains.
    #[inline]
    pub fn emit_pointer(&mut self, b: &mut Builder, path: PathId) -> Value {
        let Addressing::Chain { index: Some(_), stored_ty } = self.paths[path].addressing else {
            return self.get_variable(path);
        };
        b.get_if_dominating(self.paths[path].pointer)
            .unwrap_or_else(|| self.emit_access_chain(b, path, stored_ty))
    }

    #[inline(never)]
    fn emit_access_chain(&mut self, b: &mut Builder, path: PathId, stored_ty: TypeId) -> Value {
        let variable = self.get_variable(path);
        let mut operands = SmallVec::<[Value; 8]>::new();
        let mut current = path;
        while let Some((parent, _)) = self.paths[current].step {
            if let Addressing::Chain { index: Some(index), .. } = self.paths[current].addressing {
                operands.push(index);
            }
            current = parent;
        }
        if let Some((_, index)) = self.get_root(path).descriptor {
            operands.push(index);
        }
        operands.push(variable);
        operands.reverse();
        let pointer_ty = b.type_of(variable).with_pointee(stored_ty);
        let pointer = b.emit_impure(Op::AccessChain, pointer_ty, &operands);
        self.paths[path].pointer = b.bind_to_scope(pointer);
        pointer
    }
}

/// The addressing of element `index` of a `ty` that is stored as a `stored_ty`. `member_index` is
/// the value of `index` if `ty` is a structure.
fn extend_chain(
    b: &mut Builder,
    ty: TypeId,
    stored_ty: TypeId,
    index: Value,
    member_index: u32,
) -> Addressing {
    let types = &b.module.types;
    let (members, stored_members) = (types.members(ty), types.members(stored_ty));
    if members.is_empty() || members.len() == stored_members.len() {
        let stored_ty = types.element_type(stored_ty, member_index);
        return Addressing::Chain { index: Some(index), stored_ty };
    }
    // Decomposing matrices changes the indices of members, but not their offsets.
    let member = members[member_index as usize];
    let stored_index = stored_members.partition_point(|stored| stored.offset < member.offset);
    let stored_ty = stored_members[stored_index].ty;
    if member.ty.is_matrix() && stored_ty != member.ty {
        Addressing::Columns { first_member: stored_index as u32 }
    } else {
        Addressing::Chain { index: Some(b.intern_u32(stored_index as u32)), stored_ty }
    }
}
