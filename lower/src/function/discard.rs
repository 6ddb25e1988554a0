//! Lowering of `discard`, which demotes the invocation to a helper (WGSL: Discard Statement).
//!
//! A helper keeps executing for derivatives and subgroup operations, whereas `OpKill` terminates
//! the invocation. Where no such operation can follow, nothing can observe the difference, and
//! `discard` is `OpKill`. Elsewhere it is `OpDemoteToHelperInvocation`, or it clears a flag that
//! guards each write to a resource, and the entry point executes `OpKill` when it returns.

use crate::Device;
use crate::builder::{Builder, get_bool};
use crate::callees::{Callees, Instance};
use crate::memory::Memory;
use wgslc_ir::{
    ConstructStack, ConstructTree, FunctionFlags, FunctionId, IndexVec, InstId, InstRange, Lazy,
    LazyVec, Marker, Module, Op, TypeId, Value,
};

pub struct DiscardLowering {
    can_demote: bool,
    /// A private variable that is true until the invocation is discarded.
    active_flag: Option<Value>,
    /// Each `discard`, or call that may discard, that a collective operation can follow before its
    /// function returns. Sorted.
    helper_sites: LazyVec<InstId>,
    /// Whether each function or a callee has such a site. Empty until an entry point needs it.
    needs_helpers: Lazy<IndexVec<FunctionId, bool>>,
    /// Whether a collective operation can follow the return of the current function.
    pub caller_needs_helpers: bool,
}

impl DiscardLowering {
    pub fn new(device: Device) -> Self {
        Self {
            can_demote: device.demote_to_helper,
            active_flag: None,
            helper_sites: LazyVec::default(),
            needs_helpers: Lazy::default(),
            caller_needs_helpers: false,
        }
    }

    /// Analyzes the entry point `function`, and returns whether it needs the flag.
    pub fn analyze_entry_point(
        &mut self,
        b: &mut Builder,
        source: &Module,
        function: FunctionId,
    ) -> bool {
        let flags = source.functions[function].flags;
        if !flags.contains(FunctionFlags::DISCARD) || !flags.intersects(FunctionFlags::COLLECTIVE) {
            return false;
        }
        if self.needs_helpers.is_empty() {
            for function in source.functions.as_slice() {
                let needs_helpers = function.flags.contains(FunctionFlags::DISCARD)
                    && function.flags.intersects(FunctionFlags::COLLECTIVE)
                    && self.collect_helper_sites(source, function.body);
                self.needs_helpers.push(needs_helpers);
            }
            self.helper_sites.sort_unstable();
        }
        let needs_flag = self.needs_helpers[function] && !self.can_demote;
        if needs_flag && self.active_flag.is_none() {
            self.active_flag = Some(b.add_private_variable("is_active", get_bool(true)));
        }
        needs_flag
    }

    /// A backward pass over `body`. Returns whether it or a callee has a site.
    fn collect_helper_sites(&mut self, source: &Module, body: InstRange) -> bool {
        let get_flags = |id: InstId| match source.code[id].op {
            Op::Discard => FunctionFlags::DISCARD,
            Op::Call(callee) => source.functions[callee].flags,
            Op::Builtin(builtin) => builtin.function_flags(),
            Op::SubgroupMatrix(_) => FunctionFlags::SUBGROUP_MATRIX,
            _ => FunctionFlags::empty(),
        };
        let is_collective = |&id: &InstId| get_flags(id).intersects(FunctionFlags::COLLECTIVE);
        let collectives: Vec<_> = body.ids().filter(is_collective).collect();
        let tree = ConstructTree::new(&source.code, body);
        let mut constructs = ConstructStack::<Successors>::default();
        let (mut is_followed, mut has_site) = (false, false);
        for id in body.ids().rev() {
            let op = source.code[id].op;
            match (op.as_marker(), op) {
                (Some(Marker::End), _) => {
                    let header = tree[tree.get_enclosing(id).expect("`id` ends a block")].header;
                    let Some(Marker::Header(kind)) = source.code[header].op.as_marker() else {
                        unreachable!("a construct begins with a header")
                    };
                    let at_merge = is_followed;
                    // A later iteration can reach any instruction of the loop.
                    if source.code[header].op == Op::Loop {
                        let first = collectives.partition_point(|&other| other < header);
                        is_followed |= collectives.get(first).is_some_and(|&other| other < id);
                    }
                    let at_block_end = is_followed;
                    constructs.push(kind, Successors { at_merge, at_block_end, at_header: false });
                }
                (Some(Marker::NextBlock(_)), _) => {
                    let construct = constructs.innermost_mut();
                    construct.at_header |= is_followed;
                    is_followed = construct.at_block_end;
                }
                (Some(Marker::Header(_)), _) => {
                    let construct = constructs.pop();
                    is_followed |= construct.at_header || construct.at_block_end;
                }
                (None, Op::Return) => is_followed = false,
                (None, Op::Break | Op::BreakIf { .. }) => {
                    let target = constructs.break_target().expect("`break` has a target");
                    is_followed = constructs[target].at_merge || is_followed && op != Op::Break;
                }
                (None, Op::Continue) => {
                    let target = constructs.continue_target().expect("`continue` has a target");
                    is_followed = constructs[target].at_block_end;
                }
                (None, _) => {
                    let flags = get_flags(id);
                    if is_followed && flags.contains(FunctionFlags::DISCARD) {
                        self.helper_sites.push(id);
                        has_site = true;
                    }
                    has_site |= matches!(op, Op::Call(callee) if self.needs_helpers[callee]);
                    is_followed |= flags.intersects(FunctionFlags::COLLECTIVE);
                }
            }
        }
        has_site
    }

    /// Whether an invocation that is discarded at `site`, a `discard` or a call, must continue.
    pub fn needs_helper(&self, site: InstId) -> bool {
        self.caller_needs_helpers || self.helper_sites.binary_search(&site).is_ok()
    }

    /// The flag that guards the writes of a function, given the flags of its entry points. Those
    /// include `DISCARD` only for an entry point that needs the flag.
    pub fn get_write_guard(&self, entry_point_flags: FunctionFlags) -> Option<Value> {
        self.active_flag.filter(|_| entry_point_flags.contains(FunctionFlags::DISCARD))
    }

    pub fn lower_discard(
        &self,
        b: &mut Builder,
        memory: &mut Memory,
        callees: &mut Callees,
        site: InstId,
    ) {
        match (self.needs_helper(site), self.active_flag) {
            (true, Some(flag)) => _ = memory.store_untracked(b, flag, get_bool(false)),
            (true, None) => _ = b.emit_void(Op::Discard, &[]),
            (false, _) if b.is_in_continuing() => {
                callees.emit_helper_call(b, Instance::Kill, "discard", TypeId::VOID, &[]);
            }
            (false, _) => _ = b.emit_terminator(Op::Kill, &[]),
        }
    }
}

/// Whether a collective operation can follow each point of a construct.
#[derive(Clone, Copy)]
struct Successors {
    at_merge: bool,
    at_block_end: bool,
    /// Through the blocks that the backward pass has finished.
    at_header: bool,
}
