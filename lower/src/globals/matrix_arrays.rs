//! Selects the variables that are word-backed because a matrix is accessed in an array of `vec3`.
//!
//! WGSL counts the padding of each element in the stride, and stores components in it. SPIR-V ignores
//! `ArrayStride` there, and a workgroup array need not have the padding at all.

use crate::small_map::LazyMap;
use wgslc_ir::{
    AddressSpace, Global, LazyVec, MatrixOp, Module, Op, Type, TypeFlags, TypeId, Types,
};

#[derive(Default)]
pub struct PaddedMatrixArrays {
    /// The `vec3` types that some matrix access has as its element type, in each address space.
    elements: LazyVec<(AddressSpace, TypeId)>,
    cache: LazyMap<(AddressSpace, TypeId), bool>,
}

impl PaddedMatrixArrays {
    pub fn new(source: &Module) -> Self {
        let mut arrays = Self::default();
        if !source.types.has_subgroup_matrix() {
            return arrays;
        }
        for (id, inst) in source.code.insts.iter() {
            let Op::SubgroupMatrix(MatrixOp::Load(_) | MatrixOp::Store(_)) = inst.op else {
                continue;
            };
            let pointer_ty = source.type_of(source.code.operands(id)[0]);
            let element = match source.types.get(pointer_ty.pointee()) {
                Type::Array { element, .. } => element,
                _ => pointer_ty.pointee(),
            };
            if let (Some(3), Some((space, _))) =
                (element.component_count(), pointer_ty.space_and_access())
                && !arrays.elements.contains(&(space, element))
            {
                arrays.elements.push((space, element));
            }
        }
        arrays
    }

    #[inline]
    pub fn needs_word_backing(&mut self, types: &Types, global: &Global) -> bool {
        /// The types that byte addressing does not implement.
        const UNSUPPORTED: TypeFlags =
            TypeFlags::ATOMIC.union(TypeFlags::BOOL).union(TypeFlags::OVERRIDE_SIZED);
        !self.elements.is_empty()
            && !types.flags(global.ty).intersects(UNSUPPORTED)
            && self.contains_array(types, global.space, global.ty)
    }

    fn contains_array(&mut self, types: &Types, space: AddressSpace, ty: TypeId) -> bool {
        if let Some(is_contained) = self.cache.get(&(space, ty)) {
            return is_contained;
        }
        let is_contained = match types.get(ty) {
            Type::Array { element, .. } => {
                self.elements.contains(&(space, element))
                    || self.contains_array(types, space, element)
            }
            _ => {
                types.members(ty).iter().any(|member| self.contains_array(types, space, member.ty))
            }
        };
        self.cache.insert((space, ty), is_contained);
        is_contained
    }
}
