//! Declaration of module-scope variables, with their binding and access decorations.

use super::types::get_storage_class;
use crate::capabilities::RequiredCapability;
use crate::emitter::Emitter;
use crate::id_table::get_global_id;
use spirv::{Decoration, Op, Word};
use wgslc_ir::{
    Access, AddressSpace, FormatSupport, Global, GlobalId, MemoryAttributes, Texture, TextureClass,
    Type, TypeFlags, limits,
};

impl Emitter<'_> {
    pub fn declare_globals(&mut self) {
        let globals = &self.module.globals;
        self.check_limit(
            globals.len(),
            limits::spirv::MAX_GLOBAL_VARIABLES,
            "module-scope variables",
        );
        for (id, global) in globals.iter() {
            self.current_span = global.span;
            self.declare_global(id, global);
        }
    }

    fn declare_global(&mut self, global_id: GlobalId, global: &Global) {
        let id = get_global_id(global_id);
        let (ty, storage_class) =
            (self.get_type_id(global.pointer_type()), get_storage_class(global.space));
        if let Some(initializer) = global.initializer {
            // VUID-StandaloneSpirv-OpVariable-04734: a workgroup initializer must be
            // `OpConstantNull`.
            let value = match global.space {
                AddressSpace::Workgroup => self.get_null_constant(global.ty),
                AddressSpace::Function
                | AddressSpace::Private
                | AddressSpace::Uniform
                | AddressSpace::Storage
                | AddressSpace::Immediate
                | AddressSpace::Handle
                | AddressSpace::Input
                | AddressSpace::Output
                | AddressSpace::TaskPayload
                | AddressSpace::RayPayload
                | AddressSpace::IncomingRayPayload
                | AddressSpace::HitAttribute
                | AddressSpace::HitObjectAttribute => self.get_value_id(initializer),
            };
            self.declarations.write(Op::Variable, [ty, id, storage_class, value]);
        } else {
            self.declarations.write(Op::Variable, [ty, id, storage_class]);
        }
        self.emit_name(id, global.name);
        if global.space.is_host_shareable() {
            self.decorate_block(self.module.types.strip_binding_array(global.ty));
        }
        if let Some(binding) = global.binding {
            self.decorate_with(id, Decoration::DescriptorSet, binding.group);
            self.decorate_with(id, Decoration::Binding, binding.binding);
            self.decorate_access(id, global);
        }
        // For a built-in value, VUID-StandaloneSpirv-VulkanMemoryModel-04678.
        if global.memory.contains(MemoryAttributes::VOLATILE) && !self.options.vulkan_memory_model {
            self.decorate(id, Decoration::Volatile);
        }
        self.has_task_payload |= global.space == AddressSpace::TaskPayload;
        if let Some(io) = global.io {
            self.decorate_io(global_id, io, global.space);
        }
        if self.module.types.flags(global.ty).intersects(TypeFlags::WIDTH_16)
            && let Some(capability) = get_16_bit_storage_capability(global.space)
        {
            self.capabilities.add(capability);
        }
    }

    fn decorate_access(&mut self, id: Word, global: &Global) {
        let types = &self.module.types;
        let access = match types.get(types.strip_binding_array(global.ty)) {
            Type::Texture(Texture { class: TextureClass::Storage(format, access), .. }) => {
                match format.support() {
                    FormatSupport::WithoutFormat => self.require_unknown_format(access),
                    FormatSupport::Basic | FormatSupport::Extended | FormatSupport::Int64 => {}
                }
                access
            }
            Type::Texture(_) | Type::Sampler(_) | Type::AccelerationStructure { .. } => return,
            Type::Void
            | Type::Invalid
            | Type::Scalar(_)
            | Type::Vector { .. }
            | Type::Matrix { .. }
            | Type::Atomic(_)
            | Type::Array { .. }
            | Type::Struct(_)
            | Type::Buffer(_)
            | Type::BindingArray { .. }
            | Type::RayQuery { .. }
            | Type::HitObject
            | Type::SubgroupMatrix(_)
            | Type::Pointer { .. } => global.access,
        };
        let is_coherent = match access {
            Access::Read => global.memory.contains(MemoryAttributes::COHERENT),
            Access::Write | Access::ReadWrite | Access::Atomic => {
                self.get_resource_coherence(global).is_some()
            }
        };
        match access {
            // SPIR-V: a `Block` in the `Uniform` storage class is read-only without a decoration.
            Access::Read if global.space == AddressSpace::Uniform => {}
            Access::Read => self.decorate(id, Decoration::NonWritable),
            Access::Write => self.decorate(id, Decoration::NonReadable),
            Access::ReadWrite | Access::Atomic => {}
        }
        if is_coherent && !self.options.vulkan_memory_model {
            self.decorate(id, Decoration::Coherent);
        }
    }

    /// Before Vulkan 1.3, the declared `access` determines these capabilities, even if no
    /// instruction reads or writes the image.
    ///
    /// VUID-RuntimeSpirv-apiVersion-07954, VUID-RuntimeSpirv-apiVersion-07955
    fn require_unknown_format(&mut self, access: Access) {
        if access != Access::Write {
            self.capabilities.add(RequiredCapability::StorageImageReadWithoutFormat);
        }
        if access != Access::Read {
            self.capabilities.add(RequiredCapability::StorageImageWriteWithoutFormat);
        }
    }
}

/// The capability that a 16-bit type requires in `space`, in addition to that of the type itself.
fn get_16_bit_storage_capability(space: AddressSpace) -> Option<RequiredCapability> {
    match space {
        AddressSpace::Uniform => Some(RequiredCapability::UniformAndStorageBuffer16BitAccess),
        AddressSpace::Storage => Some(RequiredCapability::StorageBuffer16BitAccess),
        AddressSpace::Input | AddressSpace::Output => {
            Some(RequiredCapability::StorageInputOutput16)
        }
        AddressSpace::Immediate => Some(RequiredCapability::StoragePushConstant16),
        AddressSpace::Function
        | AddressSpace::Private
        | AddressSpace::Workgroup
        | AddressSpace::Handle
        | AddressSpace::TaskPayload
        | AddressSpace::RayPayload
        | AddressSpace::IncomingRayPayload
        | AddressSpace::HitAttribute
        | AddressSpace::HitObjectAttribute => None,
    }
}
