//! Lowering of pointers and memory accesses through symbolic access paths.
//!
//! A checked pointer becomes an access path: a root variable and a sequence of clamped indices. A
//! path emits no instruction until it is loaded or stored, and then emits one access chain from its
//! root. Paths are interned, so each can cache its pointer and its stored value.

mod access_path;
mod arguments;
mod atomics;
mod binding_array;
mod byte_address;
mod element_range;
mod interning;
mod load_store;
mod matrix_component;
mod spill;
mod store_forwarding;
mod write;

pub use arguments::PathShape;
pub use binding_array::Uniformity;
pub use element_range::ElementRange;
pub use matrix_component::ComponentAddress;
pub use write::WriteTarget;

use crate::Options;
use crate::builder::{Builder, ScopedValue};
use crate::small_map::{LazyMap, SmallMap};
use byte_address::ByteOffset;
use interning::PathLinks;
use store_forwarding::{CachedValue, LastStore, VersionCounter};
use wgslc_ir::{
    AddressSpace, Dialect, Global, IndexVec, LazyBTreeMap, Module, Span, TypeId, Value, define_id,
};

define_id!(pub PathId);
define_id!(pub RootId);

pub struct Memory {
    paths: IndexVec<PathId, AccessPath>,
    roots: IndexVec<RootId, Root>,
    /// By parent and index, the paths that are not in the list of their parent.
    unlisted_children: LazyMap<(PathId, Value), PathId>,
    /// For a composite value, an immutable path that holds it.
    spill_slots: SmallMap<Value, PathId>,
    versions: VersionCounter,
    /// The flag that is false in a discarded invocation, if the current function can run in one.
    write_guard: Option<Value>,
    /// The function variables that the current call or parameter list has passed so far.
    passed_locals: Vec<PathId>,
    /// Each binding array that has an index and no count to clamp it to, with the first such access.
    unbounded_arrays: LazyBTreeMap<Value, Span>,
    /// Whether two arguments may point into a variable that the callee writes.
    allows_aliasing: bool,
    clamps_indices: bool,
    /// Whether a small constant array is indexed as vectors. Only the optimizer removes its variable.
    transposes_tables: bool,
    /// Whether the source has called `arrayLength`, without which no index is provably below one.
    may_compare_lengths: bool,
    has_robust_buffer_access: bool,
}

#[derive(Clone, Copy)]
struct AccessPath {
    root: RootId,
    /// The parent path, and the `u32` index of this element in it.
    step: Option<(PathId, Value)>,
    /// The store type in the source.
    ty: TypeId,
    addressing: Addressing,
    pointer: Option<ScopedValue>,
    cached_value: CachedValue,
    links: PathLinks,
}

/// How the lowered module reaches the memory of a path.
#[derive(Clone, Copy)]
enum Addressing {
    /// An access chain that ends in `index`, which a root has only in a binding array.
    Chain { index: Option<Value>, stored_ty: TypeId },
    /// A decomposed matrix, whose columns are the members of its parent from `first_member` on.
    Columns { first_member: u32 },
    /// An extraction from the loaded value of the parent.
    Extracted,
    /// An offset into a word-backed variable. A view may `end` before the variable does.
    Bytes { offset: ByteOffset, end: Option<Value> },
    /// A binding array, each of whose elements is a root of type `root_ty`. That is the source type
    /// of an element, unless it is word-backed.
    Descriptors { root_ty: TypeId },
}

/// A variable, a pointer parameter, or an element of a binding array.
struct Root {
    variable: Value,
    /// The binding array that it is an element of, and its index there.
    descriptor: Option<(PathId, Value)>,
    /// The ray query whose state it tracks.
    ray_query: Option<Value>,
    space: AddressSpace,
    /// The path of the whole variable.
    path: PathId,
    /// The length of its trailing runtime-sized array.
    array_length: Option<ScopedValue>,
    /// For a word-backed variable, the offset of the last byte of its source type.
    last_byte: u32,
    last_store: LastStore,
}

impl Memory {
    #[inline(always)]
    pub fn new(source: &Module, options: &Options) -> Self {
        let capacity = source.code.insts.len() / 8 + 8;
        Self {
            paths: IndexVec::with_capacity(capacity),
            roots: IndexVec::with_capacity(capacity / 2),
            unlisted_children: LazyMap::default(),
            spill_slots: SmallMap::default(),
            versions: VersionCounter::default(),
            write_guard: None,
            passed_locals: Vec::new(),
            unbounded_arrays: LazyBTreeMap::default(),
            allows_aliasing: source.features.dialect.includes(Dialect::Wgpu),
            may_compare_lengths: false,
            transposes_tables: options.optimize && !options.debug_info,
            clamps_indices: options.safety.index_bounds,
            has_robust_buffer_access: options.device.robust_buffer_access,
        }
    }

    /// The path of a lowered variable or pointer parameter, whose source type is `ty`.
    pub fn add_root(&mut self, b: &Builder, variable: Value, ty: TypeId) -> PathId {
        let pointer_ty = b.type_of(variable);
        let (space, access) = pointer_ty.space_and_access().expect("a variable is a pointer");
        let addressing = Addressing::Chain { index: None, stored_ty: pointer_ty.pointee() };
        let path = self.add_path(self.roots.next_id(), None, ty, addressing);
        self.roots.push(Root {
            variable,
            descriptor: None,
            ray_query: None,
            space,
            path,
            array_length: None,
            last_byte: u32::MAX,
            last_store: LastStore::new(space, access, b.is_volatile(variable)),
        });
        path
    }

    /// Adds `global` to the lowered module unchanged, and returns its path.
    pub fn add_global(&mut self, b: &mut Builder, global: Global) -> PathId {
        let variable = b.module.globals.push(global);
        self.add_root(b, variable.into(), global.ty)
    }

    /// The path that stands for the lowered variable `query`: that of its `tracker`, so that what
    /// invalidates or passes a query in the source does so for its state.
    pub fn add_ray_query(&mut self, b: &Builder, query: Value, tracker: Value) -> PathId {
        let path = self.add_root(b, tracker, b.type_of(tracker).pointee());
        self.get_root_mut(path).ray_query = Some(query);
        path
    }

    pub fn get_ray_query(&self, tracker: PathId) -> Value {
        self.get_root(tracker).ray_query.expect("the path stands for a ray query")
    }

    /// The lowered variable or parameter that contains `path`.
    #[inline]
    pub fn get_variable(&self, path: PathId) -> Value {
        self.get_root(path).variable
    }

    fn add_temporary(&mut self, b: &mut Builder, name: &str, ty: TypeId) -> PathId {
        let name = b.add_name(name);
        let variable = b.emit_variable(name, ty, None);
        self.add_root(b, variable, ty)
    }

    #[inline]
    fn add_path(
        &mut self,
        root: RootId,
        step: Option<(PathId, Value)>,
        ty: TypeId,
        addressing: Addressing,
    ) -> PathId {
        let (cached_value, links) = Default::default();
        self.paths.push(AccessPath {
            root,
            step,
            ty,
            addressing,
            pointer: None,
            cached_value,
            links,
        })
    }

    #[inline]
    fn get_root(&self, path: PathId) -> &Root {
        &self.roots[self.paths[path].root]
    }

    #[inline]
    fn get_root_mut(&mut self, path: PathId) -> &mut Root {
        &mut self.roots[self.paths[path].root]
    }

    /// The path of the whole variable that contains `path`.
    #[inline]
    pub fn get_root_path(&self, path: PathId) -> PathId {
        self.get_root(path).path
    }

    #[inline]
    pub fn get_address_space(&self, path: PathId) -> AddressSpace {
        self.get_root(path).space
    }

    #[inline]
    pub fn get_store_type(&self, path: PathId) -> TypeId {
        self.paths[path].ty
    }
}
