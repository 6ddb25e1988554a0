//! The capabilities of binding array accesses, and forward propagation of `NonUniform`.
//!
//! VUID-RuntimeSpirv-None-10148: the pointer, image or sampled image that an instruction accesses
//! must itself be decorated, and not only the index.

use super::instruction::ValueInst;
use crate::capabilities::RequiredCapability;
use crate::emitter::Emitter;
use spirv::{Decoration, Op, Word};
use wgslc_ir::{AddressSpace, Texture, TextureClass, Type, TypeFlags, TypeId, Value};

impl Emitter<'_> {
    pub(super) fn emit_non_uniform_index(&mut self, inst: ValueInst, index: Value) {
        self.capabilities.add(RequiredCapability::ShaderNonUniform);
        // The same value may also index an array uniformly, so the decoration needs its own id.
        self.emit_unary(Op::CopyObject, inst, index);
        self.decorate_non_uniform(self.ids[inst.id]);
    }

    /// Handles an emitted `AccessChain`, if its base is a binding array.
    #[cold]
    #[inline(never)]
    pub(super) fn decorate_binding_array_access(&mut self, inst: ValueInst) {
        let &[base, index, ..] = inst.operands else { return };
        let pointer_type = self.module.type_of(base);
        if !self.module.types.flags(pointer_type.pointee()).contains(TypeFlags::BINDING_ARRAY)
            || index.as_const().is_some()
        {
            return;
        }
        let index = self.get_value_id(index);
        let is_non_uniform = self.propagate_non_uniform(self.ids[inst.id], &[index]);
        if let Some([dynamic, non_uniform]) = self.get_indexing_capabilities(pointer_type) {
            self.capabilities.add(if is_non_uniform { non_uniform } else { dynamic });
        }
    }

    /// Handles an emitted `Load`, if its result is a handle.
    #[cold]
    #[inline(never)]
    pub(super) fn decorate_loaded_handle(&mut self, inst: ValueInst, pointer: Value) {
        if self.module.types.flags(inst.ty).contains(TypeFlags::NON_PLAIN) {
            let pointer = self.get_value_id(pointer);
            self.propagate_non_uniform(self.ids[inst.id], &[pointer]);
        }
    }

    /// Decorates the new id `result` if any of `operands` is non-uniform, and returns whether it is.
    #[inline]
    pub(super) fn propagate_non_uniform(&mut self, result: Word, operands: &[Word]) -> bool {
        let is_non_uniform =
            operands.iter().any(|id| self.non_uniform_ids.binary_search(id).is_ok());
        if is_non_uniform {
            self.decorate_non_uniform(result);
        }
        is_non_uniform
    }

    fn decorate_non_uniform(&mut self, id: Word) {
        self.decorate(id, Decoration::NonUniform);
        self.non_uniform_ids.push(id);
    }

    /// The capabilities for a dynamically uniform and a non-uniform index of a binding array.
    fn get_indexing_capabilities(&self, pointer_type: TypeId) -> Option<[RequiredCapability; 2]> {
        use RequiredCapability::*;
        let types = &self.module.types;
        let element = types.get(types.strip_binding_array(pointer_type.pointee()));
        Some(match (pointer_type.space_and_access()?.0, element) {
            (AddressSpace::Uniform, _) => {
                [UniformBufferArrayDynamicIndexing, UniformBufferArrayNonUniformIndexing]
            }
            (AddressSpace::Storage, _) => {
                [StorageBufferArrayDynamicIndexing, StorageBufferArrayNonUniformIndexing]
            }
            (_, Type::Texture(Texture { class: TextureClass::Storage(..), .. })) => {
                [StorageImageArrayDynamicIndexing, StorageImageArrayNonUniformIndexing]
            }
            (_, Type::Texture(_) | Type::Sampler(_)) => {
                [SampledImageArrayDynamicIndexing, SampledImageArrayNonUniformIndexing]
            }
            // Acceleration structures have no indexing capability.
            _ => return None,
        })
    }
}
