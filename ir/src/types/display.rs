//! Formatting of types in WGSL syntax.

use super::{
    AddressSpace, ArraySize, ResultStruct, SubgroupMatrix, Texture, TextureClass, Type, TypeId,
};
use crate::{Dialect, Module, Op};
use std::fmt::{self, Display, Formatter};

impl Module {
    /// Displays `ty` in WGSL syntax.
    pub fn display_type(&self, ty: TypeId) -> impl Display + '_ {
        TypeDisplay(self, ty)
    }
}

struct TypeDisplay<'a>(&'a Module, TypeId);

struct ArraySizeDisplay<'a>(&'a Module, ArraySize);

impl Display for TypeDisplay<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self(module, ty) = *self;
        match module.types.get(ty) {
            Type::Void => f.write_str("void"),
            Type::Invalid => f.write_str("{unknown}"),
            Type::Scalar(scalar) => scalar.fmt(f),
            Type::Vector { scalar, component_count } => write!(f, "vec{component_count}<{scalar}>"),
            Type::Matrix { scalar, columns, rows } => write!(f, "mat{columns}x{rows}<{scalar}>"),
            Type::Atomic(scalar) => write!(f, "atomic<{scalar}>"),
            Type::Array { element, count: ArraySize::Runtime, .. } => {
                write!(f, "array<{}>", module.display_type(element))
            }
            Type::Array { element, count, .. } => {
                write!(
                    f,
                    "array<{}, {}>",
                    module.display_type(element),
                    ArraySizeDisplay(module, count)
                )
            }
            Type::Struct(id) => f.write_str(&module.names[module.types.get_struct(id).name]),
            Type::Buffer(ArraySize::Runtime) => f.write_str("buffer"),
            Type::Buffer(count) => write!(f, "buffer<{}>", ArraySizeDisplay(module, count)),
            Type::Pointer { space: AddressSpace::Storage, access, store } => {
                write!(f, "ptr<storage, {}, {access}>", module.display_type(store))
            }
            Type::Pointer { space, store, .. } => {
                write!(f, "ptr<{space}, {}>", module.display_type(store))
            }
            Type::Sampler(kind) => kind.fmt(f),
            Type::Texture(texture) => texture.fmt(f),
            Type::BindingArray { element, count: ArraySize::Runtime } => {
                write!(f, "binding_array<{}>", module.display_type(element))
            }
            Type::BindingArray { element, count } => {
                let count = ArraySizeDisplay(module, count);
                write!(f, "binding_array<{}, {count}>", module.display_type(element))
            }
            Type::AccelerationStructure { vertex_return } => {
                write!(f, "acceleration_structure{}", get_ray_template_list(vertex_return))
            }
            Type::RayQuery { vertex_return } => {
                write!(f, "ray_query{}", get_ray_template_list(vertex_return))
            }
            Type::HitObject => f.write_str("hit_object"),
            Type::SubgroupMatrix(SubgroupMatrix { role, component, columns, rows }) => {
                if module.features.dialect != Dialect::Wgpu {
                    return write!(f, "subgroup_matrix_{role}<{component}, {columns}, {rows}>");
                }
                write!(f, "coop_mat{columns}x{rows}<{component}, {}>", role.wgpu_name())
            }
        }
    }
}

fn get_ray_template_list(vertex_return: bool) -> &'static str {
    if vertex_return { "<vertex_return>" } else { "" }
}

impl Display for ArraySizeDisplay<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self(module, count) = *self;
        match count {
            ArraySize::Fixed(count) => count.fmt(f),
            ArraySize::Override(expression) => match module.override_exprs[expression].op {
                Op::Override(id) => f.write_str(&module.names[module.overrides[id].name]),
                _ => f.write_str("{override-expression}"),
            },
            ArraySize::Runtime => Ok(()),
        }
    }
}

impl Display for Texture {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let dimension = self.dimension;
        match self.class {
            TextureClass::Sampled(scalar) => write!(f, "texture_{dimension}<{scalar}>"),
            TextureClass::Multisampled(scalar) => {
                write!(f, "texture_multisampled_{dimension}<{scalar}>")
            }
            TextureClass::Depth => write!(f, "texture_depth_{dimension}"),
            TextureClass::DepthMultisampled => write!(f, "texture_depth_multisampled_{dimension}"),
            TextureClass::Storage(format, access) => {
                write!(f, "texture_storage_{dimension}<{format}, {access}>")
            }
            TextureClass::External => f.write_str("texture_external"),
        }
    }
}

impl Display for ResultStruct {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (builtin, ty) = match *self {
            Self::Frexp(ty) => ("frexp", ty),
            Self::Modf(ty) => ("modf", ty),
            Self::AtomicCompareExchange(ty) => ("atomic_compare_exchange", ty),
            Self::RayDesc => return f.write_str("RayDesc"),
            Self::RayIntersection => return f.write_str("RayIntersection"),
        };
        write!(f, "__{builtin}_result")?;
        if let Some(component_count @ 2..) = ty.component_count() {
            write!(f, "_vec{component_count}")?;
        }
        match ty.scalar() {
            Some(scalar) if !scalar.is_abstract() => write!(f, "_{scalar}"),
            _ => f.write_str("_abstract"),
        }
    }
}
