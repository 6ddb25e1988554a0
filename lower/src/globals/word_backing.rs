//! Selects the variables that are declared as arrays of 32-bit words, and not with their own types.

use crate::Device;
use crate::small_map::SmallMap;
use wgslc_ir::{AddressSpace, Global, Member, Type, TypeFlags, TypeId, Types};

/// Decides which variables are word-backed. Their bindings have to cover whole words.
pub struct WordBacking {
    has_standard_uniform_layout: bool,
    std140_cache: SmallMap<TypeId, bool, 4>,
}

impl WordBacking {
    pub fn new(device: Device) -> Self {
        Self {
            has_standard_uniform_layout: device.standard_uniform_layout,
            std140_cache: SmallMap::default(),
        }
    }

    pub fn is_word_backed(&mut self, types: &Types, global: &Global) -> bool {
        let ty = types.strip_binding_array(global.ty);
        let flags = types.flags(ty);
        match global.space {
            _ if flags.contains(TypeFlags::BUFFER) => true,
            AddressSpace::Uniform => {
                !self.has_standard_uniform_layout && !self.is_std140(types, ty)
            }
            // A 16-bit type needs `storagePushConstant16`, which `shader-f16` does not imply.
            AddressSpace::Immediate => flags.intersects(TypeFlags::WIDTH_16),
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

    /// Whether `ty` meets Vulkan's "Standard Buffer Layout" for uniform buffers once its matrices
    /// are split into columns.
    fn is_std140(&mut self, types: &Types, ty: TypeId) -> bool {
        if ty.scalar().is_some() {
            return true;
        }
        if let Some(is_std140) = self.std140_cache.get(&ty) {
            return is_std140;
        }
        let is_std140 = match types.get(ty) {
            Type::Array { element, .. } => {
                types.layout(element).stride().is_multiple_of(16) && self.is_std140(types, element)
            }
            _ => self.has_std140_members(types, ty),
        };
        self.std140_cache.insert(ty, is_std140);
        is_std140
    }

    /// An array or structure starts at a multiple of 16, and its size is padded to one.
    fn has_std140_members(&mut self, types: &Types, ty: TypeId) -> bool {
        let mut min_offset = 0;
        types.members(ty).iter().all(|&Member { ty, offset, .. }| {
            if u64::from(offset) < min_offset {
                return false;
            }
            if ty.scalar().is_some() {
                return true;
            }
            min_offset =
                (u64::from(offset) + u64::from(types.layout(ty).size)).next_multiple_of(16);
            offset.is_multiple_of(16) && self.is_std140(types, ty)
        })
    }
}
