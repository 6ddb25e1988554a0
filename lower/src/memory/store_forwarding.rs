//! Store-to-load forwarding, redundant load elimination and local dead store elimination.
//!
//! Each cached value stores a memory version. A possible write increments the version of its root,
//! which invalidates all cached values of that root.

use super::{Memory, PathId};
use crate::builder::{Builder, Scope, ScopedValue};
use wgslc_ir::hint::unlikely;
use wgslc_ir::{Access, AddressSpace, InstId, Op, Value};

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct MemoryVersion(u32);

#[derive(Default)]
pub struct VersionCounter {
    current: MemoryVersion,
    /// For each [`Mutability`], the version of the last write that may have changed any such root.
    last_writes: [MemoryVersion; Mutability::Volatile as usize + 1],
    /// The last branch or call, after which a load may read any earlier store.
    last_control_transfer: Option<InstId>,
}

impl VersionCounter {
    fn increment(&mut self) -> MemoryVersion {
        self.current.0 += 1;
        self.current
    }
}

#[derive(Clone, Copy, Default)]
pub struct CachedValue {
    value: Option<ScopedValue>,
    version: MemoryVersion,
}

/// What can write to a root.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Mutability {
    Immutable,
    /// Only the current function, and the callees that it passes a pointer.
    Local,
    /// Any function of this invocation.
    Private,
    /// Other invocations too, or this one through another binding.
    Shared,
    /// Anything, at any time.
    Volatile,
}

pub struct LastStore {
    mutability: Mutability,
    version: MemoryVersion,
    /// The value of a root that only its initializer writes.
    constant: Option<Value>,
    /// The last store to the root, until a load reads the root.
    unread_store: Option<(InstId, PathId, Scope)>,
}

impl LastStore {
    pub fn new(space: AddressSpace, access: Access, is_volatile: bool) -> Self {
        let mutability = match (space, access) {
            _ if is_volatile => Mutability::Volatile,
            (_, Access::Read) => Mutability::Immutable,
            (AddressSpace::Function | AddressSpace::Output, _) => Mutability::Local,
            (AddressSpace::Private, _) => Mutability::Private,
            // Conservative for any other address space.
            _ => Mutability::Shared,
        };
        Self { mutability, version: MemoryVersion::default(), constant: None, unread_store: None }
    }

    /// For a spill slot, whose only store is at the definition of its value.
    pub fn mark_immutable(&mut self) {
        self.mutability = Mutability::Immutable;
    }

    pub fn get_constant(&self) -> Option<Value> {
        self.constant
    }

    pub fn is_immutable(&self) -> bool {
        self.mutability == Mutability::Immutable
    }

    /// Whether this invocation, and no other, can write to the root.
    pub fn is_invocation_local(&self) -> bool {
        matches!(self.mutability, Mutability::Local | Mutability::Private)
    }
}

impl Memory {
    /// Records that the variable at `root` always holds the constant `value`.
    pub fn mark_constant(&mut self, root: PathId, value: Value) {
        let last_store = &mut self.get_root_mut(root).last_store;
        last_store.mark_immutable();
        last_store.constant = Some(value);
    }

    #[inline]
    pub fn is_immutable(&self, path: PathId) -> bool {
        self.get_root(path).last_store.is_immutable()
    }

    /// The value stored at `path`, if it is available without a load.
    #[inline]
    pub fn forward_value(&mut self, b: &mut Builder, path: PathId) -> Option<Value> {
        let last_store = &self.get_root(path).last_store;
        if unlikely(last_store.mutability == Mutability::Volatile) {
            return None;
        }
        let last_write =
            last_store.version.max(self.versions.last_writes[last_store.mutability as usize]);
        let cached = self.paths[path].cached_value;
        if cached.version >= last_write
            && let Some(value) = b.get_if_dominating(cached.value)
        {
            return Some(value);
        }
        let Some((parent, index)) = self.paths[path].step else { return last_store.constant };
        if !last_store.is_invocation_local() && last_store.constant.is_none() {
            return None;
        }
        let value = self.forward_element(b, parent, index)?;
        self.record_value(b, path, value);
        Some(value)
    }

    fn forward_element(&mut self, b: &mut Builder, parent: PathId, index: Value) -> Option<Value> {
        let index = b.as_u32(index)?;
        let composite = self.forward_value(b, parent)?;
        let first_inst = b.next_id();
        let element = b.emit_extract(composite, index);
        // Each block traverses a deep path again, even where its extracts fold or are reused.
        b.consume_fuel(usize::from(b.next_id() == first_inst));
        Some(element)
    }

    #[inline]
    pub(super) fn record_value(&mut self, b: &Builder, path: PathId, value: Value) {
        let cached = CachedValue { value: b.bind_to_scope(value), version: self.versions.current };
        self.paths[path].cached_value = cached;
    }

    /// Loads a path whose stored type is its source type.
    #[inline]
    pub(super) fn emit_direct_load(&mut self, b: &mut Builder, path: PathId) -> Value {
        self.get_root_mut(path).last_store.unread_store = None;
        let pointer = self.emit_pointer(b, path);
        b.emit_load(pointer)
    }

    /// Stores to a path whose stored type is its source type, and removes the previous store to it
    /// if no load can read that.
    pub(super) fn emit_direct_store(&mut self, b: &mut Builder, path: PathId, value: Value) {
        let pointer = self.emit_pointer(b, path);
        let store = b.emit_void(Op::Store, &[pointer, value]);
        let last_store = &mut self.get_root_mut(path).last_store;
        if last_store.is_invocation_local()
            && let Some((previous, previous_path, scope)) =
                last_store.unread_store.replace((store, path, b.scope()))
            && (previous_path, scope) == (path, b.scope())
            && self.versions.last_control_transfer < Some(previous)
            && !b.preserves_variables
        {
            b.remove_inst(previous);
        }
    }

    /// Invalidates the cached values of the root of `path`, and of the roots that may alias it.
    #[inline]
    pub fn invalidate_root(&mut self, path: PathId) {
        let version = self.versions.increment();
        let last_store = &mut self.get_root_mut(path).last_store;
        last_store.version = version;
        if matches!(last_store.mutability, Mutability::Shared | Mutability::Volatile) {
            self.versions.last_writes[Mutability::Shared as usize] = version;
        }
    }

    /// For a point at which the writes of other invocations may become visible.
    pub fn invalidate_shared(&mut self) {
        self.versions.last_writes[Mutability::Shared as usize] = self.versions.increment();
    }

    /// For a point at which any module-scope variable may change.
    pub fn invalidate_globals(&mut self) {
        self.invalidate_shared();
        self.versions.last_writes[Mutability::Private as usize] = self.versions.current;
    }

    /// Records that the next instruction is a branch or a call, which keeps earlier stores live.
    #[inline]
    pub fn record_control_transfer(&mut self, b: &Builder) {
        self.versions.last_control_transfer = Some(b.next_id());
    }
}
