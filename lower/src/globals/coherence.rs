//! Selection of the buffers and textures whose accesses must be coherent.
//!
//! Coherence gives each non-atomic access an availability or visibility operation (Vulkan: Memory
//! Model, Informative Descriptions). Those matter only between two accesses by different
//! invocations, of which one is a write and one happens before the other. An unordered pair is a
//! data race, coherent or not. In WGSL's Memory Model:
//!
//! - Atomics are relaxed, so they order nothing, and they are coherent by themselves.
//! - `workgroupBarrier` and `workgroupUniformLoad` have only `WorkgroupMemory` semantics.
//! - `storageBarrier` orders buffers and `textureBarrier` textures, both within one workgroup.
//!   wgpu's `subgroupBarrier` orders both, within a subgroup.
//! - One invocation's accesses through one variable are in program order without coherence, and
//!   WebGPU lets no other binding alias a writable one.
//! - Between commands, the host's pipeline barriers make writes available and visible.
//!
//! So a resource needs coherence, at workgroup scope, only if an entry point that uses it has a
//! barrier of its kind, the shader can write it, and it can be accessed without an atomic.
//!
//! WGSL has no rules for ray tracing pipelines, in which a trace orders the shaders that it calls
//! with its caller. Their writable resources are coherent across the device.

use wgslc_ir::{
    Access, AddressSpace, EntryPoint, FunctionFlags, Global, MemoryAttributes, Module, Stage,
    Texture, TextureClass, Type, TypeId, Types,
};

/// Whether `entry` can order one invocation's access to a resource with another's.
pub fn can_order_resources(source: &Module, entry: &EntryPoint) -> bool {
    let barriers = FunctionFlags::STORAGE_BARRIER | FunctionFlags::TEXTURE_BARRIER;
    source.functions[entry.function].flags.intersects(barriers) || is_ray_stage(entry.stage)
}

/// The coherence that `entry` requires of `global`, which it uses.
pub fn get_required_coherence(
    source: &Module,
    entry: &EntryPoint,
    global: &Global,
) -> MemoryAttributes {
    let ty = source.types.strip_binding_array(global.ty);
    let (access, barrier, has_plain_write) = match source.types.get(ty) {
        Type::Texture(Texture { class: TextureClass::Storage(_, access), .. }) => {
            (access, FunctionFlags::TEXTURE_BARRIER, true)
        }
        _ if global.space == AddressSpace::Storage => {
            let is_written = global.memory.contains(MemoryAttributes::WRITTEN);
            let has_plain_write = is_written && !has_only_atomics(&source.types, ty);
            (global.access, FunctionFlags::STORAGE_BARRIER, has_plain_write)
        }
        _ => return MemoryAttributes::empty(),
    };
    if access == Access::Read {
        MemoryAttributes::empty()
    } else if is_ray_stage(entry.stage) {
        MemoryAttributes::COHERENT
    } else if has_plain_write && source.functions[entry.function].flags.contains(barrier) {
        MemoryAttributes::WORKGROUP_COHERENT
    } else {
        MemoryAttributes::empty()
    }
}

fn is_ray_stage(stage: Stage) -> bool {
    match stage {
        Stage::RayGeneration | Stage::AnyHit | Stage::ClosestHit | Stage::Miss => true,
        Stage::Vertex | Stage::Fragment | Stage::Compute | Stage::Task | Stage::Mesh => false,
    }
}

/// Conservatively false for a type with very many members, so that the cost is bounded.
fn has_only_atomics(types: &Types, ty: TypeId) -> bool {
    const MAX_VISITED_TYPES: usize = 1024;
    let mut pending = vec![ty];
    for _ in 0..MAX_VISITED_TYPES {
        let Some(ty) = pending.pop() else { return true };
        match types.get(ty) {
            Type::Atomic(_) => {}
            Type::Array { element, .. } => pending.push(element),
            Type::Struct(_) if pending.len() + types.members(ty).len() < MAX_VISITED_TYPES => {
                pending.extend(types.members(ty).iter().map(|member| member.ty));
            }
            _ => return false,
        }
    }
    false
}
