//! The single entry point for writes to memory, which guards them against discarded invocations and
//! invalidates forwarded values.
//!
//! WGSL: Discard Statement

use super::{Memory, PathId};
use crate::builder::Builder;
use wgslc_ir::hint::unlikely;
use wgslc_ir::{AddressSpace, InstId, Op, Value};

#[derive(Clone, Copy)]
pub enum WriteTarget {
    /// The memory at a path, or the texels of the texture that it holds.
    Path(PathId),
    /// A compiler-generated variable of this invocation, whose loads are never forwarded.
    Untracked,
    /// The output of `debugPrintf`.
    DebugOutput,
}

/// The result of an atomic read-modify-write.
#[derive(Clone, Copy)]
pub struct WriteResult {
    pub value: Value,
    /// The result in a discarded invocation, which skips the write.
    pub value_if_skipped: Value,
}

impl Memory {
    /// Emits a write to `target` by calling `emit`, and returns its result if it has one.
    #[inline]
    pub fn emit_write(
        &mut self,
        b: &mut Builder,
        target: WriteTarget,
        emit: impl FnOnce(&mut Self, &mut Builder) -> Option<WriteResult>,
    ) -> Option<Value> {
        let (path, is_guarded) = match target {
            WriteTarget::Path(path) => (Some(path), self.is_write_guarded(path)),
            WriteTarget::Untracked => (None, false),
            WriteTarget::DebugOutput => (None, self.write_guard.is_some()),
        };
        if is_guarded {
            self.begin_if_not_discarded(b);
        }
        let result = emit(self, b);
        // Writing texels does not change the handle.
        if let Some(path) =
            path.filter(|&path| self.get_address_space(path) != AddressSpace::Handle)
        {
            self.invalidate_root(path);
        }
        match result {
            Some(result) if is_guarded => {
                Some(b.end_if_with_phi(result.value, result.value_if_skipped))
            }
            Some(result) => Some(result.value),
            None => {
                if is_guarded {
                    b.end_construct();
                }
                None
            }
        }
    }

    /// Stores to a compiler-generated variable, and returns the id of the store.
    #[inline]
    pub fn store_untracked(&mut self, b: &mut Builder, variable: Value, value: Value) -> InstId {
        let store = b.next_id();
        self.emit_write(b, WriteTarget::Untracked, |_, b| {
            b.emit_void(Op::Store, &[variable, value]);
            None
        });
        store
    }

    #[inline]
    pub(super) fn is_write_guarded(&self, path: PathId) -> bool {
        unlikely(self.write_guard.is_some()) && is_resource_space(self.get_address_space(path))
    }

    /// Sets the variable that is false once the invocation is discarded, for the current function.
    pub fn set_write_guard(&mut self, active_flag: Option<Value>) {
        self.write_guard = active_flag;
    }

    #[cold]
    fn begin_if_not_discarded(&self, b: &mut Builder) {
        let is_active = b.emit_load(self.write_guard.expect("the function has a write guard"));
        b.begin_if(is_active);
    }

    /// Terminates a discarded invocation that has continued as a helper.
    pub fn emit_kill_if_discarded(&self, b: &mut Builder) {
        if self.write_guard.is_some() {
            self.begin_if_not_discarded(b);
            b.begin_else();
            b.emit_terminator(Op::Kill, &[]);
            b.end_construct();
        }
    }
}

/// Whether a fragment shader's write to `space` is visible outside the invocation.
fn is_resource_space(space: AddressSpace) -> bool {
    match space {
        AddressSpace::Storage | AddressSpace::Handle => true,
        AddressSpace::Function
        | AddressSpace::Private
        | AddressSpace::Workgroup
        | AddressSpace::Uniform
        | AddressSpace::Immediate
        | AddressSpace::Input
        | AddressSpace::Output
        | AddressSpace::TaskPayload
        | AddressSpace::RayPayload
        | AddressSpace::IncomingRayPayload
        | AddressSpace::HitAttribute
        | AddressSpace::HitObjectAttribute => false,
    }
}
