//! The table of predeclared identifiers, built at compile time.
//!
//! WGSL: Predeclared Types and Type-Generators Summary

use wgslc_ir::{
    Access, AddressSpace, Builtin, Dialect, Dimension, Extension, MatrixRole, ResultStruct,
    SamplerKind, Scalar, TexelFormat, Texture, TextureClass, TypeId, named_enum,
};

const _: () =
    assert!(Scalar::ALL.len() == 12, "add the new scalar type and its aliases to `TYPES`");

/// The object that a predeclared identifier denotes. The checker tests for required extensions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Predeclared {
    /// A scalar type, or an alias such as `vec3f` or `mat4x4h`.
    Type(TypeId),
    Sampler(SamplerKind),
    /// A texture type that takes no template list.
    Texture(Texture),
    TypeGenerator(TypeGenerator),
    AddressSpace(AddressSpace),
    Access(Access),
    TexelFormat(TexelFormat),
    Builtin(Builtin),
    MatrixFunction(MatrixFunction),
    Struct(ResultStruct),
    /// A `u32` constant.
    Constant(u32),
    /// The template argument of a ray query or acceleration structure that has vertex positions.
    VertexReturn,
}

impl Predeclared {
    /// The dialect that defines the identifier.
    pub fn dialect(self) -> Dialect {
        match self {
            Self::Type(ty) => ty.scalar().map_or(Dialect::Webgpu, Scalar::dialect),
            Self::Sampler(_) | Self::Texture(_) => Dialect::Webgpu,
            Self::TypeGenerator(generator) => generator.dialect(),
            Self::AddressSpace(space) => space.dialect(),
            Self::Access(access) => access.dialect(),
            Self::TexelFormat(format) => format.dialect(),
            Self::Builtin(builtin) => builtin.dialect(),
            Self::MatrixFunction(function) => function.extension().dialect(),
            Self::Struct(_) | Self::Constant(_) | Self::VertexReturn => Dialect::Wgpu,
        }
    }
}

named_enum! {
    /// A built-in function on subgroup matrices. None is a [`Builtin`], because each becomes
    /// [`wgslc_ir::MatrixOp`]s.
    pub enum MatrixFunction {
        Load = "subgroupMatrixLoad",
        Store = "subgroupMatrixStore",
        Multiply = "subgroupMatrixMultiply",
        MultiplyAccumulate = "subgroupMatrixMultiplyAccumulate",
        ScalarAdd = "subgroupMatrixScalarAdd",
        ScalarSubtract = "subgroupMatrixScalarSubtract",
        ScalarMultiply = "subgroupMatrixScalarMultiply",
        // The `wgpu` dialect.
        CoopLoad = "coopLoad",
        CoopLoadT = "coopLoadT",
        CoopStore = "coopStore",
        CoopStoreT = "coopStoreT",
        CoopMultiplyAdd = "coopMultiplyAdd",
    }
}

impl MatrixFunction {
    /// The extension that declares the function.
    pub fn extension(self) -> Extension {
        match self < Self::CoopLoad {
            true => Extension::ChromiumExperimentalSubgroupMatrix,
            false => Extension::WgpuCooperativeMatrix,
        }
    }
}

/// A type-generator: it denotes a type when followed by a template list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeGenerator {
    Vector {
        components: u8,
    },
    Matrix {
        columns: u8,
        rows: u8,
    },
    Array,
    Atomic,
    /// Also denotes a type without a template list.
    Buffer,
    Pointer,
    SampledTexture(Dimension),
    MultisampledTexture,
    StorageTexture(Dimension),
    BindingArray,
    /// Also denotes a type without a template list.
    AccelerationStructure,
    /// Also denotes a type without a template list.
    RayQuery,
    /// Takes no template list.
    HitObject,
    SubgroupMatrix(MatrixRole),
    /// Has `size` columns and `size` rows.
    CooperativeMatrix {
        size: u8,
    },
}

impl TypeGenerator {
    fn dialect(self) -> Dialect {
        match self {
            Self::Vector { .. }
            | Self::Matrix { .. }
            | Self::Array
            | Self::Atomic
            | Self::Buffer
            | Self::Pointer
            | Self::SampledTexture(_)
            | Self::MultisampledTexture
            | Self::StorageTexture(_) => Dialect::Webgpu,
            Self::BindingArray
            | Self::AccelerationStructure
            | Self::RayQuery
            | Self::HitObject
            | Self::CooperativeMatrix { .. } => Dialect::Wgpu,
            Self::SubgroupMatrix(_) => Dialect::Dawn,
        }
    }
}

type Row = (&'static str, Predeclared);

const TYPES: &[Row] = {
    use self::TypeGenerator as G;
    use Dimension::{Cube, CubeArray, D1, D2, D2Array, D3};
    use Predeclared::{Constant, Type, TypeGenerator};
    use Scalar::{F16, F32, I32, U32};
    const fn make_texture(dimension: Dimension, class: TextureClass) -> Predeclared {
        Predeclared::Texture(Texture { dimension, class })
    }
    &[
        ("bool", Type(TypeId::BOOL)),
        ("i32", Type(TypeId::I32)),
        ("u32", Type(TypeId::U32)),
        ("f32", Type(TypeId::F32)),
        ("f16", Type(TypeId::F16)),
        ("vec2", TypeGenerator(G::Vector { components: 2 })),
        ("vec2i", Type(TypeId::vector(I32, 2))),
        ("vec2u", Type(TypeId::vector(U32, 2))),
        ("vec2f", Type(TypeId::vector(F32, 2))),
        ("vec2h", Type(TypeId::vector(F16, 2))),
        ("vec3", TypeGenerator(G::Vector { components: 3 })),
        ("vec3i", Type(TypeId::vector(I32, 3))),
        ("vec3u", Type(TypeId::vector(U32, 3))),
        ("vec3f", Type(TypeId::vector(F32, 3))),
        ("vec3h", Type(TypeId::vector(F16, 3))),
        ("vec4", TypeGenerator(G::Vector { components: 4 })),
        ("vec4i", Type(TypeId::vector(I32, 4))),
        ("vec4u", Type(TypeId::vector(U32, 4))),
        ("vec4f", Type(TypeId::vector(F32, 4))),
        ("vec4h", Type(TypeId::vector(F16, 4))),
        ("mat2x2", TypeGenerator(G::Matrix { columns: 2, rows: 2 })),
        ("mat2x2f", Type(TypeId::matrix(F32, 2, 2))),
        ("mat2x2h", Type(TypeId::matrix(F16, 2, 2))),
        ("mat2x3", TypeGenerator(G::Matrix { columns: 2, rows: 3 })),
        ("mat2x3f", Type(TypeId::matrix(F32, 2, 3))),
        ("mat2x3h", Type(TypeId::matrix(F16, 2, 3))),
        ("mat2x4", TypeGenerator(G::Matrix { columns: 2, rows: 4 })),
        ("mat2x4f", Type(TypeId::matrix(F32, 2, 4))),
        ("mat2x4h", Type(TypeId::matrix(F16, 2, 4))),
        ("mat3x2", TypeGenerator(G::Matrix { columns: 3, rows: 2 })),
        ("mat3x2f", Type(TypeId::matrix(F32, 3, 2))),
        ("mat3x2h", Type(TypeId::matrix(F16, 3, 2))),
        ("mat3x3", TypeGenerator(G::Matrix { columns: 3, rows: 3 })),
        ("mat3x3f", Type(TypeId::matrix(F32, 3, 3))),
        ("mat3x3h", Type(TypeId::matrix(F16, 3, 3))),
        ("mat3x4", TypeGenerator(G::Matrix { columns: 3, rows: 4 })),
        ("mat3x4f", Type(TypeId::matrix(F32, 3, 4))),
        ("mat3x4h", Type(TypeId::matrix(F16, 3, 4))),
        ("mat4x2", TypeGenerator(G::Matrix { columns: 4, rows: 2 })),
        ("mat4x2f", Type(TypeId::matrix(F32, 4, 2))),
        ("mat4x2h", Type(TypeId::matrix(F16, 4, 2))),
        ("mat4x3", TypeGenerator(G::Matrix { columns: 4, rows: 3 })),
        ("mat4x3f", Type(TypeId::matrix(F32, 4, 3))),
        ("mat4x3h", Type(TypeId::matrix(F16, 4, 3))),
        ("mat4x4", TypeGenerator(G::Matrix { columns: 4, rows: 4 })),
        ("mat4x4f", Type(TypeId::matrix(F32, 4, 4))),
        ("mat4x4h", Type(TypeId::matrix(F16, 4, 4))),
        ("array", TypeGenerator(G::Array)),
        ("atomic", TypeGenerator(G::Atomic)),
        ("buffer", TypeGenerator(G::Buffer)),
        ("ptr", TypeGenerator(G::Pointer)),
        ("texture_multisampled_2d", TypeGenerator(G::MultisampledTexture)),
        ("texture_1d", TypeGenerator(G::SampledTexture(D1))),
        ("texture_2d", TypeGenerator(G::SampledTexture(D2))),
        ("texture_2d_array", TypeGenerator(G::SampledTexture(D2Array))),
        ("texture_3d", TypeGenerator(G::SampledTexture(D3))),
        ("texture_cube", TypeGenerator(G::SampledTexture(Cube))),
        ("texture_cube_array", TypeGenerator(G::SampledTexture(CubeArray))),
        ("texture_storage_1d", TypeGenerator(G::StorageTexture(D1))),
        ("texture_storage_2d", TypeGenerator(G::StorageTexture(D2))),
        ("texture_storage_2d_array", TypeGenerator(G::StorageTexture(D2Array))),
        ("texture_storage_3d", TypeGenerator(G::StorageTexture(D3))),
        ("texture_depth_2d", make_texture(D2, TextureClass::Depth)),
        ("texture_depth_2d_array", make_texture(D2Array, TextureClass::Depth)),
        ("texture_depth_cube", make_texture(Cube, TextureClass::Depth)),
        ("texture_depth_cube_array", make_texture(CubeArray, TextureClass::Depth)),
        ("texture_depth_multisampled_2d", make_texture(D2, TextureClass::DepthMultisampled)),
        ("texture_external", make_texture(D2, TextureClass::External)),
        // The `wgpu` dialect.
        ("f64", Type(TypeId::from_scalar(Scalar::F64))),
        ("i64", Type(TypeId::from_scalar(Scalar::I64))),
        ("u64", Type(TypeId::from_scalar(Scalar::U64))),
        ("i16", Type(TypeId::from_scalar(Scalar::I16))),
        ("u16", Type(TypeId::from_scalar(Scalar::U16))),
        ("binding_array", TypeGenerator(G::BindingArray)),
        ("acceleration_structure", TypeGenerator(G::AccelerationStructure)),
        ("ray_query", TypeGenerator(G::RayQuery)),
        ("hit_object", TypeGenerator(G::HitObject)),
        ("RayDesc", Predeclared::Struct(ResultStruct::RayDesc)),
        ("RayIntersection", Predeclared::Struct(ResultStruct::RayIntersection)),
        ("vertex_return", Predeclared::VertexReturn),
        // SPIR-V: Ray Flags
        ("RAY_FLAG_NONE", Constant(0x0)),
        ("RAY_FLAG_FORCE_OPAQUE", Constant(0x1)),
        ("RAY_FLAG_FORCE_NO_OPAQUE", Constant(0x2)),
        ("RAY_FLAG_TERMINATE_ON_FIRST_HIT", Constant(0x4)),
        ("RAY_FLAG_SKIP_CLOSEST_HIT_SHADER", Constant(0x8)),
        ("RAY_FLAG_CULL_BACK_FACING", Constant(0x10)),
        ("RAY_FLAG_CULL_FRONT_FACING", Constant(0x20)),
        ("RAY_FLAG_CULL_OPAQUE", Constant(0x40)),
        ("RAY_FLAG_CULL_NO_OPAQUE", Constant(0x80)),
        ("RAY_FLAG_SKIP_TRIANGLES", Constant(0x100)),
        ("RAY_FLAG_SKIP_AABBS", Constant(0x200)),
        ("RAY_QUERY_INTERSECTION_NONE", Constant(0)),
        ("RAY_QUERY_INTERSECTION_TRIANGLE", Constant(1)),
        ("RAY_QUERY_INTERSECTION_GENERATED", Constant(2)),
        ("RAY_QUERY_INTERSECTION_AABB", Constant(3)),
        ("coop_mat8x8", TypeGenerator(G::CooperativeMatrix { size: 8 })),
        ("coop_mat16x16", TypeGenerator(G::CooperativeMatrix { size: 16 })),
        // The `dawn` dialect, which also has `binding_array`.
        ("subgroup_matrix_left", TypeGenerator(G::SubgroupMatrix(MatrixRole::Left))),
        ("subgroup_matrix_right", TypeGenerator(G::SubgroupMatrix(MatrixRole::Right))),
        ("subgroup_matrix_result", TypeGenerator(G::SubgroupMatrix(MatrixRole::Result))),
    ]
};

/// Builds the table from `TYPES` and from slices of enumerants that have a `name` method.
macro_rules! define_predeclared {
    ($($variant:ident: $values:expr,)*) => {
        pub(super) const PREDECLARED_COUNT: usize = TYPES.len() $(+ $values.len())*;

        /// Every predeclared identifier and the object that it denotes, in symbol order.
        pub static PREDECLARED: [Row; PREDECLARED_COUNT] = {
            let mut rows = [TYPES[0]; PREDECLARED_COUNT];
            rows.split_at_mut(TYPES.len()).0.copy_from_slice(TYPES);
            let mut row_index = TYPES.len();
            $(
                let mut values = $values;
                while let [value, rest @ ..] = values {
                    rows[row_index] = (value.name(), Predeclared::$variant(*value));
                    row_index += 1;
                    values = rest;
                }
            )*
            assert!(row_index == PREDECLARED_COUNT);
            rows
        };
    };
}

define_predeclared! {
    Sampler: SamplerKind::ALL,
    AddressSpace: AddressSpace::PREDECLARED,
    AddressSpace: AddressSpace::WGPU,
    // The access mode `atomic` has the spelling of the type-generator, and so shares its row.
    Access: Access::ALL.split_at(Access::Atomic as usize).0,
    TexelFormat: TexelFormat::ALL,
    Builtin: Builtin::ALL,
    MatrixFunction: MatrixFunction::ALL,
}
