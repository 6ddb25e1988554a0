//! Removal of the members of uniform buffers that nothing reads, and loading of small buffers whole.
//!
//! The members that remain keep their offsets, so the host writes the same bytes. An extract from a
//! whole buffer needs neither a pointer type nor index constants. Each basic block has its own
//! load, so no value is read before a branch or kept across a loop where it was not before.

use super::peephole::Peephole;
use smallvec::SmallVec;
use wgslc_ir::{
    AddressSpace, GlobalId, Id, Inst, InstId, Member, Module, Op, Struct, TypeFlags, TypeId, Types,
};

/// A set of member indices.
pub type MemberMask = u64;
pub const ALL_MEMBERS: MemberMask = MemberMask::MAX;

/// The total size of the members of the largest buffer that is loaded whole.
const MAX_LOADED_BYTES: u32 = 256;

/// The state of a uniform buffer. Any other variable has the default.
#[derive(Clone, Copy, Default)]
pub struct Block {
    removed_members: MemberMask,
    is_loaded_whole: bool,
    last_load: Option<InstId>,
}

impl Peephole<'_> {
    pub(super) fn remove_dead_members(&mut self) {
        let (globals, types) = (&mut self.b.module.globals, &mut self.b.module.types);
        let mut buffers = SmallVec::<[(TypeId, GlobalId); 8]>::new();
        let mut has_uniform = false;
        for (id, global) in globals.iter() {
            if global.space.is_host_shareable() {
                buffers.push((global.ty, id));
                has_uniform |= global.space == AddressSpace::Uniform;
            }
        }
        if !has_uniform {
            return;
        }
        // The buffers that share a type keep sharing one, as a copy takes more words.
        buffers.sort_unstable_by_key(|&(ty, _)| ty);
        for group in buffers.chunk_by(|first, second| first.0 == second.0) {
            let is_uniform = |&(_, id): &(_, GlobalId)| globals[id].space == AddressSpace::Uniform;
            if !group.iter().all(is_uniform) {
                continue;
            }
            let used =
                group.iter().fold(0, |mask, (_, id)| mask | self.globals[id.index()].members);
            // A buffer that is never read keeps its first member.
            let kept = used.max(1);
            let (ty, removed_members) = match try_filter_members(types, group[0].0, kept) {
                Some(ty) => (ty, !kept),
                None => (group[0].0, 0),
            };
            let is_loaded_whole = is_small_structure(types, ty);
            for &(_, id) in group {
                globals[id].ty = ty;
                self.globals[id.index()].block =
                    Block { removed_members, is_loaded_whole, last_load: None };
            }
        }
    }

    /// Renumbers the member that `chain` selects in `buffer`. If that is loaded whole, a load
    /// through `chain` at constant indices becomes an extract.
    #[inline]
    pub(super) fn shrink_uniform_access(&mut self, chain: InstId, buffer: GlobalId) {
        let Block { removed_members, is_loaded_whole, last_load } =
            self.globals[buffer.index()].block;

        if removed_members != 0 {
            let index = self.b.as_u32(self.b.module.code.operands(chain)[1]);
            let preceding = (1 << index.expect("a member index is a constant")) - 1;
            self.b.module.code.operands_mut(chain)[1] =
                self.b.intern_u32((preceding & !removed_members).count_ones());
        }
        // A chain is emitted for the load that follows it.
        let (code, load) = (&self.b.module.code, chain.next());
        if !is_loaded_whole
            || self.get_single_use(chain.into()).is_none()
            || !matches!(code[load].op, Op::Load)
            || code.operands(load)[0] != chain.into()
            || code.operands(chain)[1..].iter().any(|index| index.as_const().is_none())
        {
            return;
        }
        // `chain` becomes the load of `buffer`, unless the basic block already has one.
        let whole = last_load.filter(|&id| id >= self.block_start).unwrap_or(chain);
        let Module { code, globals, .. } = &mut self.b.module;
        code.insts[load] =
            Inst { op: Op::ExtractNested, operands: code[chain].operands, ..code[load] };
        code.operands_mut(load)[0] = whole.into();
        if whole == chain {
            code.insts[chain] = Inst { op: Op::Load, ty: globals[buffer].ty, ..code[chain] };
            code.set_operands(chain, &[buffer.into()]);
            self.globals[buffer.index()].block.last_load = Some(chain);
        } else {
            self.b.remove_inst(chain);
        }
    }
}

/// An array is excluded, because a driver may copy one that is loaded to private memory.
fn is_small_structure(types: &Types, ty: TypeId) -> bool {
    let sizes = types.members(ty).iter().map(|member| types.layout(member.ty).size);
    types.as_struct(ty).is_some()
        && !types.flags(ty).contains(TypeFlags::ARRAY)
        && sizes.fold(0, u32::saturating_add) <= MAX_LOADED_BYTES
}

/// Adds a copy of the structure `ty` with the members in `mask`, if that omits any.
fn try_filter_members(types: &mut Types, ty: TypeId, mask: MemberMask) -> Option<TypeId> {
    let Struct { name, span, members, .. } = *types.as_struct(ty)?;
    if mask.count_ones() as usize >= members.len().min(MemberMask::BITS as usize) {
        return None;
    }
    let mut kept = SmallVec::<[Member; 16]>::new();
    for (index, &member) in (0..MemberMask::BITS).zip(types.members(ty)) {
        if mask >> index & 1 == 1 {
            kept.push(member);
        }
    }
    Some(types.add_struct(name, span, kept.iter().copied()))
}
