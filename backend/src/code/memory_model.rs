//! The operands that replace the `Coherent` and `Volatile` decorations in the Vulkan memory model.
//!
//! Each access to workgroup memory or to a coherent resource is non-private and has its own
//! availability or visibility operation, as `Coherent` implies in the GLSL450 model. A barrier then
//! only has to order the accesses. Lowering decides which resources are coherent.
//!
//! Vulkan: Memory Model. WGSL: Private vs Non-private

use super::instruction::ValueInst;
use crate::emitter::Emitter;
use spirv::{ImageOperands, MemoryAccess, MemorySemantics, Op, Scope};
use wgslc_ir::{self as ir, AddressSpace, Global, MemoryAttributes, Value, ValueKind};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum AccessKind {
    Read,
    Write,
}

impl<'a> Emitter<'a> {
    /// The scope of all invocations that can share a buffer or a texture.
    ///
    /// VUID-RuntimeSpirv-vulkanMemoryModel-06265, VUID-RuntimeSpirv-vulkanMemoryModel-06266
    pub(super) fn get_resource_scope(&self) -> Scope {
        if self.options.vulkan_memory_model { Scope::QueueFamily } else { Scope::Device }
    }

    /// The module-scope variable that `pointer` points into. Access chains are never nested, and
    /// only function variables are passed as pointers.
    fn find_global(&self, pointer: Value) -> Option<&'a Global> {
        let module = self.module;
        let base = match pointer.as_inst() {
            Some(id) if module.code[id].op == ir::Op::AccessChain => module.code.operands(id)[0],
            _ => pointer,
        };
        match base.kind() {
            ValueKind::Global(id) => Some(&module.globals[id]),
            ValueKind::Inst(_) | ValueKind::Const(_) | ValueKind::Override(_) => None,
        }
    }

    /// The scope at which the buffer or texture `global` is coherent, if it is.
    pub(crate) fn get_resource_coherence(&self, global: &Global) -> Option<Scope> {
        if global.memory.intersects(MemoryAttributes::COHERENT | MemoryAttributes::VOLATILE) {
            return Some(self.get_resource_scope());
        }
        global.memory.contains(MemoryAttributes::WORKGROUP_COHERENT).then_some(Scope::Workgroup)
    }

    /// The scope of the invocations that communicate through `global`, if any do.
    fn get_coherence_scope(&self, global: &Global) -> Option<Scope> {
        match global.space {
            AddressSpace::Workgroup => Some(Scope::Workgroup),
            AddressSpace::Storage => self.get_resource_coherence(global),
            // `NonPrivatePointer` is invalid in this storage class; see `get_barrier_semantics`.
            AddressSpace::TaskPayload => None,
            AddressSpace::Function
            | AddressSpace::Private
            | AddressSpace::Uniform
            | AddressSpace::Immediate
            | AddressSpace::Handle
            | AddressSpace::Input
            | AddressSpace::Output
            | AddressSpace::RayPayload
            | AddressSpace::IncomingRayPayload
            | AddressSpace::HitAttribute
            | AddressSpace::HitObjectAttribute => None,
        }
    }

    /// Appends the Memory Operands of an access through `pointer` to the unfinished instruction.
    pub(super) fn push_memory_operands(&mut self, pointer: Value, kind: AccessKind) {
        let Some(global) = self.find_global(pointer) else { return };
        let mut mask = MemoryAccess::NONE;
        // For a built-in value, VUID-StandaloneSpirv-VulkanMemoryModel-04679.
        mask.set(MemoryAccess::VOLATILE, global.memory.contains(MemoryAttributes::VOLATILE));
        if let Some(scope) = self.get_coherence_scope(global) {
            mask |= MemoryAccess::NON_PRIVATE_POINTER;
            mask |= match kind {
                AccessKind::Read => MemoryAccess::MAKE_POINTER_VISIBLE,
                AccessKind::Write => MemoryAccess::MAKE_POINTER_AVAILABLE,
            };
            let scope = self.get_u32_constant(scope as u32);
            self.code.words.extend([mask.bits(), scope]);
        } else if !mask.is_empty() {
            self.code.push(mask.bits());
        }
    }

    #[cold]
    #[inline(never)]
    pub(super) fn emit_load_with_memory_operands(&mut self, inst: ValueInst, pointer: Value) {
        let start = self.begin_value_instruction(Op::Load, inst);
        self.push_operands(inst.operands);
        self.push_memory_operands(pointer, AccessKind::Read);
        self.code.end_instruction(start);
    }

    #[cold]
    #[inline(never)]
    pub(super) fn emit_store_with_memory_operands(&mut self, pointer: Value, value: Value) {
        let start = self.code.begin_instruction(Op::Store, []);
        self.push_operands(&[pointer, value]);
        self.push_memory_operands(pointer, AccessKind::Write);
        self.code.end_instruction(start);
    }

    /// The scope of the availability or visibility operation of an access to `image`, if it has one.
    pub(super) fn get_texel_scope(&self, image: Value) -> Option<Scope> {
        let code = &self.module.code;
        let load = image.as_inst().filter(|_| self.options.vulkan_memory_model)?;
        let pointer = (code[load].op == ir::Op::Load).then(|| code.operands(load)[0])?;
        self.get_resource_coherence(self.find_global(pointer)?)
    }

    /// The Image Operands of an access to the storage texture `image`. A scope follows any of them.
    pub(super) fn get_texel_operands(&self, image: Value, kind: AccessKind) -> ImageOperands {
        match kind {
            _ if self.get_texel_scope(image).is_none() => ImageOperands::NONE,
            AccessKind::Read => {
                ImageOperands::NON_PRIVATE_TEXEL | ImageOperands::MAKE_TEXEL_VISIBLE
            }
            AccessKind::Write => {
                ImageOperands::NON_PRIVATE_TEXEL | ImageOperands::MAKE_TEXEL_AVAILABLE
            }
        }
    }

    /// The semantics of an atomic through `pointer`, which is relaxed and so has no storage class
    /// bits (VUID-StandaloneSpirv-MemorySemantics-10871).
    pub(super) fn get_atomic_semantics(&self, pointer: Value) -> MemorySemantics {
        let is_volatile = self.options.vulkan_memory_model
            && (self.find_global(pointer))
                .is_some_and(|global| global.memory.contains(MemoryAttributes::VOLATILE));
        if is_volatile { MemorySemantics::VOLATILE } else { MemorySemantics::RELAXED }
    }

    /// The semantics of a barrier on the storage classes in `memory`. An access to a task payload
    /// can have no availability or visibility operation, so in that stage the barrier has both.
    pub(super) fn get_barrier_semantics(&self, memory: MemorySemantics) -> MemorySemantics {
        let mut semantics = MemorySemantics::ACQUIRE_RELEASE | memory;
        if self.options.vulkan_memory_model
            && self.has_task_payload
            && memory.contains(MemorySemantics::WORKGROUP_MEMORY)
        {
            semantics |= MemorySemantics::MAKE_AVAILABLE | MemorySemantics::MAKE_VISIBLE;
        }
        semantics
    }
}
