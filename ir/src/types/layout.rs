//! Memory layout and flags of types, computed once when a type is interned.
// WGSL: Memory Layout

use super::id::FIXED_TYPE_COUNT;
use super::{ArraySize, Member, Struct, StructId, Type, TypeId, Types};
use crate::{Id, Scalar};
use std::hint::select_unpredictable;

/// Size and alignment in bytes.
// WGSL: Alignment and Size
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    /// Saturates at [`Layout::TOO_LARGE`]. An array without a constant count counts one element.
    pub size: u32,
    pub align: u32,
}

impl Layout {
    pub const TOO_LARGE: u32 = u32::MAX;
    const NONE: Self = Self { size: 0, align: 1 };

    /// The element stride of an array of this type.
    #[inline]
    pub const fn stride(self) -> u32 {
        round_up(self.size, self.align)
    }

    const fn for_vector(scalar: Scalar, component_count: u32) -> Self {
        Self {
            size: scalar.size() * component_count,
            align: scalar.size() * component_count.next_power_of_two(),
        }
    }
}

/// `align` is a power of two.
#[inline]
const fn round_up(value: u32, align: u32) -> u32 {
    debug_assert!(align.is_power_of_two());
    match value.checked_add(align - 1) {
        Some(sum) => sum & !(align - 1),
        None => Layout::TOO_LARGE,
    }
}

bitflags::bitflags! {
    /// The properties of a type, including those of its elements and members at any depth.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct TypeFlags: u32 {
        const BOOL = 1;
        const F16 = 1 << 1;
        const ABSTRACT = 1 << 2;
        const ATOMIC = 1 << 3;
        const MATRIX = 1 << 4;
        const RUNTIME_SIZED = 1 << 5;
        const OVERRIDE_SIZED = 1 << 6;
        /// Has padding bytes within its size.
        const PADDING = 1 << 7;
        const BUFFER = 1 << 8;
        /// A pointer, an opaque type, a binding array or `void`.
        const NON_PLAIN = 1 << 9;
        const INVALID = 1 << 10;
        const ARRAY = 1 << 11;
        const INT16 = 1 << 12;
        const INT64 = 1 << 13;
        const F64 = 1 << 14;
        const ATOMIC_INT64 = 1 << 15;
        const ATOMIC_F32 = 1 << 16;
        const BINDING_ARRAY = 1 << 17;
        const SUBGROUP_MATRIX = 1 << 18;

        const WIDTH_16 = Self::F16.bits() | Self::INT16.bits();
        const WIDTH_64 = Self::F64.bits() | Self::INT64.bits();
    }
}

impl TypeFlags {
    const fn from_scalar(scalar: Scalar) -> Self {
        match scalar {
            Scalar::Bool => Self::BOOL,
            Scalar::F16 => Self::F16,
            Scalar::AbstractInt | Scalar::AbstractFloat => Self::ABSTRACT,
            Scalar::I32 | Scalar::U32 | Scalar::F32 => Self::empty(),
            Scalar::F64 => Self::F64,
            Scalar::I64 | Scalar::U64 => Self::INT64,
            Scalar::I16 | Scalar::U16 => Self::INT16,
        }
    }

    const fn from_atomic(scalar: Scalar) -> Self {
        Self::ATOMIC.union(match scalar {
            Scalar::I64 | Scalar::U64 => Self::ATOMIC_INT64.union(Self::INT64),
            Scalar::F32 => Self::ATOMIC_F32,
            _ => Self::empty(),
        })
    }

    /// Whether the type is constructible, once it is concretized.
    // WGSL: Constructible Types
    #[inline]
    pub fn is_constructible(self) -> bool {
        let no_fixed_footprint = Self::RUNTIME_SIZED | Self::OVERRIDE_SIZED;
        !self.intersects(no_fixed_footprint | Self::ATOMIC | Self::BUFFER | Self::NON_PLAIN)
    }

    // WGSL: Host-shareable Types
    #[inline]
    pub fn is_host_shareable(self) -> bool {
        let no_layout = Self::NON_PLAIN | Self::SUBGROUP_MATRIX;
        !self.intersects(no_layout | Self::BOOL | Self::ABSTRACT | Self::OVERRIDE_SIZED)
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct TypeInfo {
    pub ty: Type,
    layout: Layout,
    flags: TypeFlags,
    nesting_depth: u8,
    /// The type of each component, column or element, or else [`TypeId::INVALID`].
    pub element: TypeId,
    /// The number of components, columns, elements or members, if it is constant.
    pub element_count: Option<u32>,
    pub declaration: Option<Struct>,
}

static FIXED_TYPE_INFOS: [TypeInfo; FIXED_TYPE_COUNT] = {
    let mut infos = [compute_leaf_info(Type::Void); FIXED_TYPE_COUNT];
    let mut index = 0;
    while index < FIXED_TYPE_COUNT {
        infos[index] = compute_leaf_info(TypeId::decode_fixed(index));
        index += 1;
    }
    infos
};

/// Computes the properties of a type that refers to no interned type.
const fn compute_leaf_info(ty: Type) -> TypeInfo {
    let (layout, flags, nesting_depth) = match ty {
        Type::Scalar(scalar) => (Layout::for_vector(scalar, 1), TypeFlags::from_scalar(scalar), 0),
        Type::Atomic(scalar) => (Layout::for_vector(scalar, 1), TypeFlags::from_atomic(scalar), 0),
        Type::Vector { scalar, component_count } => {
            (Layout::for_vector(scalar, component_count), TypeFlags::from_scalar(scalar), 1)
        }
        Type::Matrix { scalar, columns, rows } => {
            let column = Layout::for_vector(scalar, rows);
            let padding = if rows == 3 { TypeFlags::PADDING } else { TypeFlags::empty() };
            let flags = TypeFlags::from_scalar(scalar).union(TypeFlags::MATRIX).union(padding);
            (Layout { size: column.stride() * columns, align: column.align }, flags, 2)
        }
        Type::Buffer(count) => {
            let (size, flags) = classify_array_size(count);
            (Layout { size, align: 1 }, flags.union(TypeFlags::BUFFER), 0)
        }
        Type::SubgroupMatrix(matrix) => {
            let flags = TypeFlags::from_scalar(matrix.component.shader_scalar());
            // No memory that has a layout holds one, so this only bounds the size of an array.
            let layout = Layout { size: matrix.component.size(), align: matrix.component.size() };
            (layout, flags.union(TypeFlags::SUBGROUP_MATRIX), 0)
        }
        Type::Invalid => (Layout::NONE, TypeFlags::INVALID, 0),
        Type::Void
        | Type::Pointer { .. }
        | Type::Sampler(_)
        | Type::Texture(_)
        | Type::AccelerationStructure { .. }
        | Type::RayQuery { .. }
        | Type::HitObject => (Layout::NONE, TypeFlags::NON_PLAIN, 0),
        Type::Array { .. } | Type::BindingArray { .. } | Type::Struct(_) => {
            panic!("an array or structure is not a leaf type")
        }
    };
    let (element, element_count) = match ty {
        Type::Vector { scalar, component_count } => {
            (TypeId::from_scalar(scalar), Some(component_count))
        }
        Type::Matrix { scalar, columns, rows } => (TypeId::vector(scalar, rows), Some(columns)),
        _ => (TypeId::INVALID, None),
    };
    TypeInfo { ty, layout, flags, nesting_depth, element, element_count, declaration: None }
}

const fn classify_array_size(count: ArraySize) -> (u32, TypeFlags) {
    match count {
        ArraySize::Fixed(count) => (count, TypeFlags::empty()),
        ArraySize::Override(_) => (1, TypeFlags::OVERRIDE_SIZED),
        ArraySize::Runtime => (1, TypeFlags::RUNTIME_SIZED),
    }
}

// WGSL: Structure Member Layout
pub(super) fn assign_member_offsets(members: &mut [Member]) {
    let mut end = 0;
    for member in members {
        member.offset = round_up(member.offset.max(end), member.layout.align);
        end = member.offset.saturating_add(member.layout.size);
    }
}

impl Types {
    #[inline]
    pub fn layout(&self, ty: TypeId) -> Layout {
        self.get_info(ty).layout
    }

    #[inline]
    pub fn flags(&self, ty: TypeId) -> TypeFlags {
        self.get_info(ty).flags
    }

    /// The nesting depth of composites in `ty`: 0 for a scalar, 1 for a vector.
    pub fn nesting_depth(&self, ty: TypeId) -> u8 {
        self.get_info(ty).nesting_depth
    }

    /// The minimum byte size of a buffer view of `ty`, in which a trailing runtime-sized array has
    /// one element.
    pub fn min_size(&self, ty: TypeId) -> u32 {
        match self.members(ty).last() {
            Some(last) if self.flags(ty).contains(TypeFlags::RUNTIME_SIZED) => {
                last.offset.saturating_add(self.layout(last.ty).size)
            }
            _ => self.layout(ty).size,
        }
    }

    /// The byte offset of the element or member of `ty` at `index`.
    pub fn element_offset(&self, ty: TypeId, index: u32) -> u32 {
        match self.members(ty).get(index as usize) {
            Some(member) => member.offset,
            None => self.layout(self.element_type(ty, 0)).stride().saturating_mul(index),
        }
    }

    #[inline]
    pub(super) fn get_info(&self, ty: TypeId) -> &TypeInfo {
        let (table, index) = select_unpredictable(
            ty.index() < FIXED_TYPE_COUNT,
            (&FIXED_TYPE_INFOS[..], ty.index()),
            (&self.infos[..], ty.index().wrapping_sub(FIXED_TYPE_COUNT)),
        );
        // The tag of a pointer puts its id past the end of both tables.
        debug_assert!(index < table.len() || ty.is_pointer());
        table.get(index).unwrap_or(&FIXED_TYPE_INFOS[TypeId::VOID.index()])
    }

    pub(super) fn compute_info(&self, ty: Type) -> TypeInfo {
        let (Type::Array { element, count, .. } | Type::BindingArray { element, count }) = ty
        else {
            return compute_leaf_info(ty);
        };
        let TypeInfo { layout, mut flags, nesting_depth, .. } = *self.get_info(element);
        let (stride_count, size_flags) = classify_array_size(count);
        let layout = if let Type::Array { .. } = ty {
            flags |= size_flags | TypeFlags::ARRAY;
            if layout.stride() != layout.size {
                flags |= TypeFlags::PADDING;
            }
            Layout { size: layout.stride().saturating_mul(stride_count), ..layout }
        } else {
            flags |= TypeFlags::BINDING_ARRAY | TypeFlags::NON_PLAIN;
            flags |= size_flags & TypeFlags::OVERRIDE_SIZED;
            Layout::NONE
        };
        let (nesting_depth, element_count) = (nesting_depth.saturating_add(1), count.as_fixed());
        TypeInfo { ty, layout, flags, nesting_depth, element, element_count, declaration: None }
    }

    pub(super) fn compute_struct_info(&self, id: StructId, declaration: Struct) -> TypeInfo {
        let (mut flags, mut nesting_depth, mut align) = (TypeFlags::empty(), 0, 1);
        let (mut end, mut unpadded_size) = (0u32, 0u32);
        for member in &self.members[declaration.members] {
            let info = self.get_info(member.ty);
            flags |= info.flags;
            nesting_depth = nesting_depth.max(info.nesting_depth);
            align = align.max(member.layout.align);
            end = member.offset.saturating_add(member.layout.size);
            unpadded_size = unpadded_size.saturating_add(info.layout.size);
        }
        let size = round_up(end, align);
        if unpadded_size != size {
            flags |= TypeFlags::PADDING;
        }
        TypeInfo {
            ty: Type::Struct(id),
            layout: Layout { size, align },
            flags,
            nesting_depth: nesting_depth.saturating_add(1),
            element: TypeId::INVALID,
            element_count: Some(declaration.members.len() as u32),
            declaration: Some(declaration),
        }
    }
}
