//! Explicit-layout variants of the types in buffers, with std140 matrix decomposition.
//!
//! A buffer uses the source type wherever that is valid. It gets a variant with the same offsets
//! where the source type must have no layout decorations (VUID-StandaloneSpirv-None-10684), and
//! where a uniform buffer has a matrix that std140 cannot express: each column is then a member.

use crate::small_map::SmallMap;
use smallvec::SmallVec;
use wgslc_ir::{
    AddressSpace, IndexVec, Layout, LayoutVariant, Member, Module, Name, Span, SpirvVersion, Type,
    TypeFlags, TypeId, Types,
};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum LayoutRules {
    /// WGSL's layout, unchanged.
    Natural,
    /// Vulkan's for uniform buffers, which aligns arrays, structures and columns to 16 bytes.
    Std140,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum VariantKind {
    Nested(LayoutRules),
    Block(LayoutRules),
    Wrapper,
}

type Members = SmallVec<[Member; 16]>;

pub struct ExplicitLayouts {
    variants: SmallMap<(TypeId, VariantKind), TypeId>,
    is_in_workgroup: IndexVec<TypeId, bool>,
    /// From SPIR-V 1.5, function and private variables must have no explicit layout either.
    always_needs_variant: bool,
}

impl ExplicitLayouts {
    #[inline(always)]
    pub fn new(source: &Module, version: SpirvVersion) -> Self {
        let mut is_in_workgroup = IndexVec::default();
        for global in source.globals.as_slice() {
            if forbids_explicit_layout(global.space) {
                mark_reachable_types(&source.types, global.ty, &mut is_in_workgroup);
            }
        }
        Self {
            variants: SmallMap::default(),
            is_in_workgroup,
            always_needs_variant: version >= SpirvVersion::V1_5,
        }
    }

    /// A structure whose only member is a `ty`, for the variable `name`.
    pub fn get_wrapper_type(&mut self, module: &mut Module, name: Name, ty: TypeId) -> TypeId {
        self.memoize_variant(ty, VariantKind::Wrapper, |_| {
            let member = module.types.create_member(module.names.add("inner"), ty);
            let name = module.names.add_with_suffix(name, "_block");
            module.types.add_struct(name, Span::NONE, [member])
        })
    }

    /// The structure `ty` as the type of a whole buffer. It is always a variant, because a `Block`
    /// must not be nested in another.
    pub fn get_block_type(
        &mut self,
        module: &mut Module,
        ty: TypeId,
        rules: LayoutRules,
    ) -> TypeId {
        let rules = canonicalize_rules(&module.types, ty, rules);
        self.memoize_variant(ty, VariantKind::Block(rules), |layouts| {
            layouts
                .convert_struct(module, ty, rules)
                .unwrap_or_else(|| module.types.duplicate_struct(ty))
        })
    }

    #[inline]
    fn get_nested_type(&mut self, module: &mut Module, ty: TypeId, rules: LayoutRules) -> TypeId {
        if ty.scalar().is_some() && !is_decomposed(ty, rules) {
            return ty;
        }
        let rules = canonicalize_rules(&module.types, ty, rules);
        self.memoize_variant(ty, VariantKind::Nested(rules), |layouts| {
            layouts.convert_type(module, ty, rules)
        })
    }

    fn convert_type(&mut self, module: &mut Module, ty: TypeId, rules: LayoutRules) -> TypeId {
        let needs_variant =
            self.always_needs_variant || self.is_in_workgroup.get(ty) == Some(&true);
        match module.types.get(ty) {
            Type::Matrix { scalar, columns, rows } => {
                let name = module.names.add(&format!("mat{columns}x{rows}_{scalar}_std140"));
                add_column_struct(module, name, ty)
            }
            Type::Array { element: source_element, count, layout_variant } => {
                let element = self.get_nested_type(module, source_element, rules);
                if element == source_element
                    && layout_variant == LayoutVariant::Source
                    && !needs_variant
                {
                    return ty;
                }
                let layout_variant = LayoutVariant::Explicit;
                module.types.intern(Type::Array { element, count, layout_variant })
            }
            Type::Struct(_) => match self.convert_struct(module, ty, rules) {
                Some(variant) => variant,
                None if needs_variant => module.types.duplicate_struct(ty),
                None => ty,
            },
            Type::Scalar(_) | Type::Vector { .. } | Type::Atomic(_) => ty,
            Type::Void
            | Type::Invalid
            | Type::Buffer(_)
            | Type::Pointer { .. }
            | Type::Sampler(_)
            | Type::Texture(_)
            | Type::BindingArray { .. }
            | Type::AccelerationStructure { .. }
            | Type::RayQuery { .. }
            | Type::SubgroupMatrix(_)
            | Type::HitObject => unreachable!("a block contains only host-shareable types"),
        }
    }

    /// The variant of the structure `ty`, unless each of its members keeps its type.
    fn convert_struct(
        &mut self,
        module: &mut Module,
        ty: TypeId,
        rules: LayoutRules,
    ) -> Option<TypeId> {
        let mut is_changed = false;
        for index in 0..module.types.members(ty).len() {
            let member_ty = module.types.members(ty)[index].ty;
            is_changed |= is_decomposed(member_ty, rules)
                || self.get_nested_type(module, member_ty, rules) != member_ty;
        }
        is_changed.then(|| self.add_struct_variant(module, ty, rules))
    }

    /// The variants of the members of `ty` are memoized by now, so this does not recurse. It is not
    /// inlined, to keep its buffer out of the recursive frames.
    #[inline(never)]
    fn add_struct_variant(
        &mut self,
        module: &mut Module,
        ty: TypeId,
        rules: LayoutRules,
    ) -> TypeId {
        let original = *module.types.as_struct(ty).expect("only a structure has members");
        let mut members = Members::new();
        for index in 0..original.members.len() {
            let member = module.types.members(ty)[index];
            if is_decomposed(member.ty, rules) {
                push_column_members(module, member, &mut members);
            } else {
                members
                    .push(Member { ty: self.get_nested_type(module, member.ty, rules), ..member });
            }
        }
        let name = match members.len() == original.members.len() {
            true => original.name,
            false => module.names.add_with_suffix(original.name, "_std140"),
        };
        module.types.add_struct(name, original.span, members.iter().copied())
    }

    fn memoize_variant(
        &mut self,
        ty: TypeId,
        kind: VariantKind,
        create_variant: impl FnOnce(&mut Self) -> TypeId,
    ) -> TypeId {
        self.variants.get(&(ty, kind)).unwrap_or_else(|| {
            let variant = create_variant(self);
            self.variants.insert((ty, kind), variant);
            variant
        })
    }
}

/// Whether the source type of a variable in `space` must have no layout in every SPIR-V version.
fn forbids_explicit_layout(space: AddressSpace) -> bool {
    match space {
        AddressSpace::Workgroup
        | AddressSpace::Input
        | AddressSpace::Output
        | AddressSpace::TaskPayload
        | AddressSpace::RayPayload
        | AddressSpace::IncomingRayPayload
        | AddressSpace::HitAttribute
        | AddressSpace::HitObjectAttribute => true,
        AddressSpace::Function
        | AddressSpace::Private
        | AddressSpace::Uniform
        | AddressSpace::Storage
        | AddressSpace::Immediate
        | AddressSpace::Handle => false,
    }
}

#[cold]
fn mark_reachable_types(types: &Types, ty: TypeId, is_marked: &mut IndexVec<TypeId, bool>) {
    if std::mem::replace(is_marked.get_or_grow(ty), true) {
        return;
    }
    if let Type::Array { element, .. } = types.get(ty) {
        mark_reachable_types(types, element, is_marked);
    }
    for member in types.members(ty) {
        mark_reachable_types(types, member.ty, is_marked);
    }
}

/// Whether `ty` is a matrix that `rules` decompose: its column stride is not a multiple of 16, or
/// it has three rows, which Qualcomm drivers miscompile.
fn is_decomposed(ty: TypeId, rules: LayoutRules) -> bool {
    rules == LayoutRules::Std140
        && (ty.columns_and_rows().zip(ty.scalar())).is_some_and(|((_, rows), scalar)| {
            rows == 3 || !(rows * scalar.size()).is_multiple_of(16)
        })
}

/// Both sets of rules give the same variant of a type that contains no matrix.
fn canonicalize_rules(types: &Types, ty: TypeId, rules: LayoutRules) -> LayoutRules {
    if types.flags(ty).contains(TypeFlags::MATRIX) { rules } else { LayoutRules::Natural }
}

/// The first column takes the alignment of `matrix` and the last takes the rest of its size, so the
/// layout of the enclosing structure does not change.
fn push_column_members(module: &mut Module, matrix: Member, members: &mut Members) {
    let count = module.types.element_count(matrix.ty).unwrap_or(0);
    let ty = module.types.element_type(matrix.ty, 0);
    let natural = module.types.layout(ty);
    for (column, suffix) in (0..count).zip(["_col0", "_col1", "_col2", "_col3"]) {
        let offset = column * natural.stride();
        let layout = Layout {
            size: if column + 1 == count { matrix.layout.size - offset } else { natural.size },
            align: if column == 0 { matrix.layout.align } else { natural.align },
        };
        let name = module.names.add_with_suffix(matrix.name, suffix);
        members.push(Member { name, ty, offset: matrix.offset + offset, layout, ..matrix });
    }
}

/// A structure of the columns of `matrix`. It is not inlined into its recursive caller.
#[inline(never)]
fn add_column_struct(module: &mut Module, name: Name, matrix: TypeId) -> TypeId {
    let member = module.types.create_member(module.names.add("matrix"), matrix);
    let mut members = Members::new();
    push_column_members(module, member, &mut members);
    module.types.add_struct(name, Span::NONE, members.iter().copied())
}
