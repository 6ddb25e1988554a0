//! Types and their interner. Structures are nominal; all other types are hash-consed.

mod address_space;
mod conversion;
mod display;
mod id;
mod layout;
mod subgroup_matrix;
mod texel_format;
mod texture;

pub use address_space::{Access, AddressSpace};
pub use id::TypeId;
pub use layout::{Layout, TypeFlags};
pub use subgroup_matrix::{Majorness, MatrixComponent, MatrixRole, SubgroupMatrix};
pub use texel_format::{FormatSupport, TexelFormat};
pub use texture::*;

use crate::hint::unlikely;
use crate::index_vec::clone_with_extra_capacity;
use crate::{Id, Io, Lazy, LazyVec, List, Name, OverrideExprId, Pool, Scalar, Span, define_id};
use foldhash::fast::RandomState;
use hashbrown::HashMap;
use layout::TypeInfo;

/// The element count of an array, or the byte size of a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ArraySize {
    Fixed(u32),
    /// Evaluated at pipeline creation. Lowered: a `u32` specialization constant.
    Override(OverrideExprId),
    Runtime,
}

impl ArraySize {
    #[inline]
    pub fn as_fixed(self) -> Option<u32> {
        if let Self::Fixed(count) = self { Some(count) } else { None }
    }
}

/// Distinguishes otherwise equal array types. SPIR-V requires `ArrayStride` in buffers and forbids
/// it in workgroup memory, so one WGSL type may lower to two types.
// VUID-StandaloneSpirv-None-10684
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LayoutVariant {
    Source,
    /// Has an explicit layout: used only in host-shareable address spaces.
    Explicit,
    /// Has no explicit layout: never used in a host-shareable address space.
    Implicit,
}

/// The structure of a [`TypeId`]. Reference types exist only in the checker.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    Invalid,
    Scalar(Scalar),
    Vector {
        scalar: Scalar,
        component_count: u32,
    },
    Matrix {
        scalar: Scalar,
        columns: u32,
        rows: u32,
    },
    Atomic(Scalar),
    Array {
        element: TypeId,
        count: ArraySize,
        layout_variant: LayoutVariant,
    },
    Struct(StructId),
    Buffer(ArraySize),
    Pointer {
        space: AddressSpace,
        access: Access,
        store: TypeId,
    },
    Sampler(SamplerKind),
    Texture(Texture),
    /// An array of handles or of buffers. It is only the store type of a module-scope variable.
    BindingArray {
        element: TypeId,
        count: ArraySize,
    },
    /// A handle. `vertex_return` says that a query may read the vertices of the triangle it hits.
    AccelerationStructure {
        vertex_return: bool,
    },
    /// The store type of a variable that is never loaded or stored.
    RayQuery {
        vertex_return: bool,
    },
    /// The store type of a variable that is never loaded or stored.
    HitObject,
    /// Not a composite. Only function variables and values hold one.
    SubgroupMatrix(SubgroupMatrix),
}

define_id!(
    /// The index of a structure among the types that its module adds.
    pub StructId
);

#[derive(Clone, Copy, Debug)]
pub struct Struct {
    pub name: Name,
    pub span: Span,
    pub members: List<Member>,
    /// Set for a structure that a builtin takes or returns.
    pub(crate) predeclared: Option<ResultStruct>,
}

/// A predeclared structure, with the type that it is instantiated for if it is generic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ResultStruct {
    Frexp(TypeId),
    Modf(TypeId),
    AtomicCompareExchange(TypeId),
    RayDesc,
    RayIntersection,
}

const RAY_DESC_MEMBERS: &[(&str, TypeId)] = &[
    ("flags", TypeId::U32),
    ("cull_mask", TypeId::U32),
    ("tmin", TypeId::F32),
    ("tmax", TypeId::F32),
    ("origin", TypeId::vector(Scalar::F32, 3)),
    ("dir", TypeId::vector(Scalar::F32, 3)),
];

const RAY_INTERSECTION_MEMBERS: &[(&str, TypeId)] = &[
    ("kind", TypeId::U32),
    ("t", TypeId::F32),
    ("instance_custom_data", TypeId::U32),
    ("instance_index", TypeId::U32),
    ("sbt_record_offset", TypeId::U32),
    ("geometry_index", TypeId::U32),
    ("primitive_index", TypeId::U32),
    ("barycentrics", TypeId::vector(Scalar::F32, 2)),
    ("front_face", TypeId::BOOL),
    ("object_to_world", TypeId::matrix(Scalar::F32, 4, 3)),
    ("world_to_object", TypeId::matrix(Scalar::F32, 4, 3)),
];

#[derive(Clone, Copy, Debug)]
pub struct Member {
    pub name: Name,
    pub span: Span,
    pub ty: TypeId,
    pub offset: u32,
    /// The layout of `ty`, overridden by `@size` and `@align`.
    pub layout: Layout,
    pub io: Option<Io>,
}

/// The first types of a module are found by linear search, so that most need no hash table.
const UNHASHED_TYPE_COUNT: usize = 16;

/// The types of a module.
#[derive(Clone, Debug)]
pub struct Types {
    /// Indexed by type id minus `FIXED_TYPE_COUNT`.
    infos: Vec<TypeInfo>,
    /// The types after the first `UNHASHED_TYPE_COUNT`.
    interned: Lazy<HashMap<Type, TypeId, RandomState>>,
    members: Pool<Member>,
    result_structs: LazyVec<(ResultStruct, TypeId)>,
    subgroup_matrix_count: usize,
}

impl Default for Types {
    fn default() -> Self {
        Self::with_capacity(0, 0)
    }
}

impl Types {
    /// Reserves capacity for `type_count` types with `member_count` members in total.
    #[inline]
    pub fn with_capacity(type_count: usize, member_count: usize) -> Self {
        Self {
            infos: Vec::with_capacity(type_count),
            interned: Lazy::default(),
            members: Pool::with_capacity(member_count),
            result_structs: LazyVec::default(),
            subgroup_matrix_count: 0,
        }
    }

    /// Clones, with capacity for the types that lowering adds for `variable_count` variables.
    #[inline]
    pub fn clone_with_extra_capacity(&self, variable_count: usize) -> Self {
        Self {
            infos: clone_with_extra_capacity(&self.infos, 2 * variable_count),
            interned: self.interned.clone(),
            members: self
                .members
                .clone_with_extra_capacity(variable_count + self.members.item_count()),
            result_structs: self.result_structs.clone(),
            subgroup_matrix_count: self.subgroup_matrix_count,
        }
    }

    #[inline]
    pub fn get(&self, id: TypeId) -> Type {
        if unlikely(id.is_pointer())
            && let Some((space, access)) = id.space_and_access()
        {
            return Type::Pointer { space, access, store: id.pointee() };
        }
        self.get_info(id).ty
    }

    /// The length of a side table indexed by non-pointer type ids.
    #[inline]
    pub fn type_count(&self) -> usize {
        id::FIXED_TYPE_COUNT + self.infos.len()
    }

    /// The total member count of all structures.
    pub fn member_count(&self) -> usize {
        self.members.item_count()
    }

    /// The id of `ty`. Structures are nominal, and come from [`Types::add_struct`].
    pub fn intern(&mut self, ty: Type) -> TypeId {
        match ty {
            Type::Void => TypeId::VOID,
            Type::Invalid => TypeId::INVALID,
            Type::Scalar(scalar) => TypeId::from_scalar(scalar),
            Type::Vector { scalar, component_count } => TypeId::vector(scalar, component_count),
            Type::Matrix { scalar, columns, rows } => TypeId::matrix(scalar, columns, rows),
            Type::Pointer { space, access, store } => TypeId::pointer(space, access, store),
            _ => self.find_interned(ty).unwrap_or_else(|| {
                let is_hashed = self.infos.len() >= UNHASHED_TYPE_COUNT;
                let id = self.add_info(self.compute_info(ty));
                if is_hashed {
                    self.interned.get_or_create().insert(ty, id);
                }
                self.subgroup_matrix_count += usize::from(matches!(ty, Type::SubgroupMatrix(_)));
                id
            }),
        }
    }

    fn find_interned(&self, ty: Type) -> Option<TypeId> {
        match self.infos.iter().take(UNHASHED_TYPE_COUNT).position(|info| info.ty == ty) {
            Some(index) => Some(TypeId::from_index(id::FIXED_TYPE_COUNT + index)),
            None => self.interned.get_if_created()?.get(&ty).copied(),
        }
    }

    pub fn intern_array(&mut self, element: TypeId, count: ArraySize) -> TypeId {
        self.intern(Type::Array { element, count, layout_variant: LayoutVariant::Source })
    }

    /// Adds a structure. Each member gets the lowest aligned offset that is at least its own
    /// `offset` and the end of the preceding member.
    #[inline]
    pub fn add_struct(
        &mut self,
        name: Name,
        span: Span,
        members: impl IntoIterator<Item = Member>,
    ) -> TypeId {
        let members = self.members.add_list(members);
        self.declare_struct(Struct { name, span, members, predeclared: None })
    }

    /// Adds a structure that has the name and the members of the structure `ty`.
    pub fn duplicate_struct(&mut self, ty: TypeId) -> TypeId {
        let mut info = *self.get_info(ty);
        info.ty = Type::Struct(StructId::from_index(self.infos.len()));
        info.declaration.as_mut().expect("`ty` is a structure").predeclared = None;
        self.add_info(info)
    }

    fn declare_struct(&mut self, declaration: Struct) -> TypeId {
        layout::assign_member_offsets(&mut self.members[declaration.members]);
        let id = StructId::from_index(self.infos.len());
        self.add_info(self.compute_struct_info(id, declaration))
    }

    /// For renaming only: layouts are not recomputed.
    pub fn structs_and_members_mut(
        &mut self,
    ) -> (impl Iterator<Item = &mut Struct>, &mut Pool<Member>) {
        (self.infos.iter_mut().filter_map(|info| info.declaration.as_mut()), &mut self.members)
    }

    #[inline]
    fn add_info(&mut self, info: TypeInfo) -> TypeId {
        self.infos.push(info);
        TypeId::from_index(self.type_count() - 1)
    }

    /// Creates a member with the layout of `ty` and no attributes, for [`Types::add_struct`].
    pub fn create_member(&self, name: Name, ty: TypeId) -> Member {
        Member { name, span: Span::NONE, ty, offset: 0, layout: self.layout(ty), io: None }
    }

    /// Returns the predeclared structure `kind`, adding it on first use.
    pub fn intern_result_struct(&mut self, names: &mut crate::Names, kind: ResultStruct) -> TypeId {
        if let Some(&(_, id)) = self.result_structs.iter().find(|(cached, _)| *cached == kind) {
            return id;
        }
        let members: &[(&str, TypeId)] = match kind {
            ResultStruct::Frexp(ty) => {
                let is_abstract = ty.scalar().is_some_and(Scalar::is_abstract);
                let exponent = if is_abstract { Scalar::AbstractInt } else { Scalar::I32 };
                &[("fract", ty), ("exp", ty.with_scalar(exponent))]
            }
            ResultStruct::Modf(ty) => &[("fract", ty), ("whole", ty)],
            ResultStruct::AtomicCompareExchange(ty) => {
                &[("old_value", ty), ("exchanged", TypeId::BOOL)]
            }
            ResultStruct::RayDesc => RAY_DESC_MEMBERS,
            ResultStruct::RayIntersection => RAY_INTERSECTION_MEMBERS,
        };
        let members: Vec<_> =
            members.iter().map(|&(name, ty)| self.create_member(names.add(name), ty)).collect();
        let (name, members) = (names.add(&kind.to_string()), self.members.add_list(members));
        let id = self.declare_struct(Struct {
            name,
            span: Span::NONE,
            members,
            predeclared: Some(kind),
        });
        self.result_structs.push((kind, id));
        id
    }

    /// The declaration of a structure type.
    #[inline]
    pub fn as_struct(&self, ty: TypeId) -> Option<&Struct> {
        self.get_info(ty).declaration.as_ref()
    }

    fn get_struct(&self, id: StructId) -> &Struct {
        self.infos[id.index()].declaration.as_ref().expect("a `StructId` indexes a structure")
    }

    /// The element type of a binding array. Any other type is returned unchanged.
    #[inline]
    pub fn strip_binding_array(&self, ty: TypeId) -> TypeId {
        match self.get(ty) {
            Type::BindingArray { element, .. } => element,
            _ => ty,
        }
    }

    /// The members of a structure; any other type has none.
    #[inline]
    pub fn members(&self, ty: TypeId) -> &[Member] {
        self.as_struct(ty).map_or(&[], |declaration| &self.members[declaration.members])
    }

    /// The type of the component, column, element or member of `ty` at `index`.
    #[inline]
    pub fn element_type(&self, ty: TypeId, index: u32) -> TypeId {
        let info = self.get_info(ty);
        match &info.declaration {
            Some(declaration) => self.members[declaration.members][index as usize].ty,
            None => info.element,
        }
    }

    /// The number of components, columns, elements or members of `ty`, if it is constant.
    #[inline]
    pub fn element_count(&self, ty: TypeId) -> Option<u32> {
        self.get_info(ty).element_count
    }
}
