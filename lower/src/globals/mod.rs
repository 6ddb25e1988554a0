//! Lazy declaration of module-scope variables: each is emitted at its first use.

mod coherence;
mod explicit_layout;
mod matrix_arrays;
mod word_backing;

pub use word_backing::WordBacking;

use crate::Options;
use crate::builder::Builder;
use crate::memory::{Memory, PathId};
use crate::overrides::Overrides;
use explicit_layout::{ExplicitLayouts, LayoutRules};
use matrix_arrays::PaddedMatrixArrays;
use wgslc_ir::{
    AddressSpace, ArraySize, EntryPoint, Global, GlobalId, IndexVec, LayoutVariant, List,
    MemoryAttributes, Module, Scalar, StaticUse, Type, TypeFlags, TypeId, Value,
};

pub struct Globals<'a> {
    source: &'a Module,
    options: &'a Options,
    /// The path of each source variable that has been declared.
    paths: IndexVec<GlobalId, Option<PathId>>,
    /// What the selected entry points require of each resource. May be shorter than `paths`.
    coherence: IndexVec<GlobalId, MemoryAttributes>,
    layouts: ExplicitLayouts,
    word_backing: WordBacking,
    matrix_arrays: PaddedMatrixArrays,
}

impl<'a> Globals<'a> {
    #[inline(always)]
    pub fn new(source: &'a Module, options: &'a Options) -> Self {
        Self {
            source,
            options,
            paths: IndexVec::from_elem(source.globals.len(), None),
            coherence: IndexVec::default(),
            layouts: ExplicitLayouts::new(source, options.version),
            word_backing: WordBacking::new(options.device),
            matrix_arrays: PaddedMatrixArrays::new(source),
        }
    }

    /// Records the coherence that `entry` requires. Must precede the declaration of any resource.
    pub fn require_coherence(&mut self, entry: &EntryPoint, uses: &mut StaticUse) {
        let source = self.source;
        if coherence::can_order_resources(source, entry) {
            uses.collect(source, entry.function);
            for id in uses.globals() {
                *self.coherence.get_or_grow(id) |=
                    coherence::get_required_coherence(source, entry, &source.globals[id]);
            }
        }
    }

    #[inline]
    pub fn get_or_declare(
        &mut self,
        b: &mut Builder,
        memory: &mut Memory,
        overrides: &mut Overrides,
        id: GlobalId,
    ) -> PathId {
        self.paths[id].unwrap_or_else(|| {
            let path = self.declare_variable(b, memory, overrides, id);
            *self.paths[id].insert(path)
        })
    }

    /// Maps a source variable that has not been used yet to `path`, which the caller has declared.
    pub fn set_path(&mut self, id: GlobalId, path: PathId) {
        self.paths[id] = Some(path);
    }

    #[inline]
    pub fn find_path(&self, id: GlobalId) -> Option<PathId> {
        self.paths[id]
    }

    pub fn is_declared(&self, id: GlobalId) -> bool {
        self.paths[id].is_some()
    }

    /// The source variable `id`, with the binding and the size that this pipeline gives it. For a
    /// binding array, returns one element and the count.
    pub fn resolve_variable(
        &self,
        b: &mut Builder,
        overrides: &Overrides,
        id: GlobalId,
    ) -> (Global, Option<ArraySize>) {
        let (declared, map) = (self.source.globals[id], &self.options.bindings);
        let binding = declared.binding.map(|binding| map.emitted(binding));
        let ty = overrides.resolve_type(b, declared.ty);
        let (ty, count) = match b.module.types.get(ty) {
            Type::BindingArray { element, count } => {
                let given = declared.binding.and_then(|binding| map.array_counts.get(&binding));
                (element, Some(given.map_or(count, |given| ArraySize::Fixed(given.get()))))
            }
            _ => (ty, None),
        };
        let memory = declared.memory | self.coherence.get(id).copied().unwrap_or_default();
        (Global { ty, binding, memory, uses: List::EMPTY, ..declared }, count)
    }

    #[inline(never)]
    fn declare_variable(
        &mut self,
        b: &mut Builder,
        memory: &mut Memory,
        overrides: &mut Overrides,
        id: GlobalId,
    ) -> PathId {
        let (mut global, count) = self.resolve_variable(b, overrides, id);
        let source_ty = global.ty;
        let word_array = self.intern_word_array(b, overrides, &global);
        global.ty = word_array.unwrap_or(source_ty);
        if let Some(count) = count.filter(|_| global.space.is_host_shareable()) {
            let (root_ty, ty) = self.get_block_types(&mut b.module, &global);
            let element = Global { ty, ..global };
            return declare_binding_array(b, memory, element, source_ty, count, root_ty);
        }
        let path = match global.space {
            AddressSpace::Uniform | AddressSpace::Storage | AddressSpace::Immediate => {
                self.declare_block(b, memory, global)
            }
            AddressSpace::Private => {
                // The entry point stores an initializer that depends on a specialization constant.
                let constant = global.initializer.and_then(|value| overrides.get_constant(value));
                let initializer = constant.map_or_else(|| b.intern_zero(global.ty), Value::from);
                let path =
                    memory.add_global(b, Global { initializer: Some(initializer), ..global });
                if !global.memory.contains(MemoryAttributes::WRITTEN)
                    && constant.is_some() == global.initializer.is_some()
                {
                    memory.mark_constant(path, initializer);
                }
                path
            }
            AddressSpace::Workgroup => {
                // VUID-StandaloneSpirv-OpVariable-04734
                let is_zeroed_by_driver = self.options.safety.workgroup_zeroing
                    && self.options.device.zero_workgroup_memory;
                let initializer = is_zeroed_by_driver.then(|| b.intern_zero(global.ty));
                memory.add_global(b, Global { initializer, ..global })
            }
            AddressSpace::Handle => declare_handle_variable(b, memory, global, count),
            AddressSpace::TaskPayload
            | AddressSpace::RayPayload
            | AddressSpace::IncomingRayPayload => memory.add_global(b, global),
            AddressSpace::Function
            | AddressSpace::Input
            | AddressSpace::Output
            | AddressSpace::HitAttribute
            | AddressSpace::HitObjectAttribute => {
                unreachable!("no source variable at module scope is in `{}`", global.space)
            }
        };
        if word_array.is_some() { memory.reinterpret_words(b, path, source_ty) } else { path }
    }

    /// The array type that backs `global`, if it is word-backed.
    pub fn intern_word_array(
        &mut self,
        b: &mut Builder,
        overrides: &mut Overrides,
        global: &Global,
    ) -> Option<TypeId> {
        if !self.word_backing.is_word_backed(&b.module.types, global)
            && !self.matrix_arrays.needs_word_backing(&b.module.types, global)
        {
            return None;
        }
        let size = b.module.types.layout(global.ty).size;
        let count = match b.module.types.get(global.ty) {
            Type::Buffer(ArraySize::Override(size)) => overrides.derive_word_count(b, size),
            _ => ArraySize::Fixed(size.div_ceil(4)),
        };
        let types = &mut b.module.types;
        Some(if global.space == AddressSpace::Uniform {
            // The stride of a uniform array is a multiple of 16 (Vulkan: Standard Buffer Layout).
            types.intern_array(TypeId::vector(Scalar::U32, 4), ArraySize::Fixed(size.div_ceil(16)))
        } else if types.flags(global.ty).contains(TypeFlags::RUNTIME_SIZED) {
            types.intern_array(TypeId::U32, ArraySize::Runtime)
        } else {
            let layout_variant = LayoutVariant::Implicit;
            types.intern(Type::Array { element: TypeId::U32, count, layout_variant })
        })
    }

    /// Declares a uniform, storage or immediate variable, whose type must be a `Block` structure
    /// (VUID-StandaloneSpirv-Uniform-06807, VUID-StandaloneSpirv-PushConstant-06808).
    pub fn declare_block(
        &mut self,
        b: &mut Builder,
        memory: &mut Memory,
        global: Global,
    ) -> PathId {
        let (struct_ty, ty) = self.get_block_types(&mut b.module, &global);
        let variable = b.module.globals.push(Global { ty, ..global });
        let path = memory.add_root(b, variable.into(), struct_ty);
        if struct_ty == global.ty { path } else { memory.access_constant(b, path, 0) }
    }

    /// The structure that is or wraps the type of `global`, and its `Block` variant.
    fn get_block_types(&mut self, module: &mut Module, global: &Global) -> (TypeId, TypeId) {
        let is_std140 =
            global.space == AddressSpace::Uniform && !self.options.device.standard_uniform_layout;
        let rules = if is_std140 { LayoutRules::Std140 } else { LayoutRules::Natural };
        let struct_ty = match module.types.as_struct(global.ty) {
            Some(_) => global.ty,
            None => self.layouts.get_wrapper_type(module, global.name, global.ty),
        };
        (struct_ty, self.layouts.get_block_type(module, struct_ty, rules))
    }
}

/// Declares the handle `global`, or with a `count` a binding array of such handles.
pub fn declare_handle_variable(
    b: &mut Builder,
    memory: &mut Memory,
    global: Global,
    count: Option<ArraySize>,
) -> PathId {
    let Some(count) = count else { return memory.add_global(b, global) };
    declare_binding_array(b, memory, global, global.ty, count, global.ty)
}

/// Declares an array of `count` variables like the lowered `element`, which holds a `source_ty`.
#[cold]
fn declare_binding_array(
    b: &mut Builder,
    memory: &mut Memory,
    element: Global,
    source_ty: TypeId,
    count: ArraySize,
    root_ty: TypeId,
) -> PathId {
    let [ty, source_ty] = [element.ty, source_ty]
        .map(|element| b.module.types.intern(Type::BindingArray { element, count }));
    let variable = b.module.globals.push(Global { ty, ..element });
    memory.add_binding_array(b, variable.into(), source_ty, root_ty)
}
