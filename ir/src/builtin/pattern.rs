//! The type patterns of the overload table, and their compile-time parser.

use super::texture_set::TextureSet;
use crate::{ResultStruct, SamplerKind, Scalar, TypeId};

/// The name and domain of each type variable except `S`, whose domain each overload declares.
pub(super) const TYPE_VARIABLES: &[(&str, &str)] = &[
    ("T", "`S` or `vecN<S>`"),
    ("I", "`i32` or `u32`"),
    ("X", "`i32`, or a vector of `i32` as long as `T`"),
    ("V", "a constructible type"),
    ("PS", "`ray_payload` or `incoming_ray_payload`"),
    ("B", "`buffer` or `buffer<N>`"),
    ("U", "the template argument"),
    ("F", "a texel format whose channels are `S`"),
    ("AF", "`r32uint`, `r32sint` or `r64uint`, whose channel is `S`"),
    ("R", "`read` or `read_write`"),
    ("W", "`write` or `read_write`"),
];

/// The type of a parameter or a result, in terms of the overload's type variables.
#[derive(Clone, Copy, Debug)]
pub(super) enum TypePattern {
    Void,
    Numeric(ShapePattern, ScalarPattern),
    Texture(TextureSet),
    Sampler(SamplerKind),
    Pointer(PointerPattern),
    /// A predeclared result structure, instantiated with `T`.
    Struct(fn(TypeId) -> ResultStruct),
    /// A predeclared structure that is not generic.
    FixedStruct(ResultStruct),
    AccelerationStructure,
    /// The positions of a triangle's vertices.
    VertexPositions,
    /// The store type of the first argument.
    StoreType,
    /// The type of the first argument, with the template argument as its store type.
    ViewPointer,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum ShapePattern {
    /// A vector with this component count, or a scalar for 1.
    Fixed(u32),
    /// `T`: a scalar or a vector, with one component count throughout the overload.
    ScalarOrVector,
    /// `vecN`: a vector, with one component count throughout the overload.
    Vector,
    Matrix,
    SquareMatrix,
    TransposedMatrix,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum ScalarPattern {
    Fixed(Scalar),
    /// `S`.
    Variable,
    /// `I`: `i32` or `u32`, independently for each parameter.
    Index,
    /// `i32`, or `abstract-int` if `S` is abstract.
    Exponent,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum PointerPattern {
    RuntimeArray,
    Buffer,
    Atomic,
    ReadOnlyAtomic,
    WorkgroupAtomic,
    WorkgroupValue,
    RayQuery,
    VertexReturnRayQuery,
    HitObject,
    RayPayload,
}

impl TypePattern {
    /// Panics on an unknown `spelling`, which fails the build.
    pub const fn parse(spelling: &str) -> Self {
        use ScalarPattern::{Exponent, Variable};
        match spelling.as_bytes() {
            b"" => Self::Void,
            b"T" => Self::Numeric(ShapePattern::ScalarOrVector, Variable),
            b"X" => Self::Numeric(ShapePattern::ScalarOrVector, Exponent),
            b"V" => Self::StoreType,
            b"matCxR<S>" => Self::Numeric(ShapePattern::Matrix, Variable),
            b"matCxC<S>" => Self::Numeric(ShapePattern::SquareMatrix, Variable),
            b"matRxC<S>" => Self::Numeric(ShapePattern::TransposedMatrix, Variable),
            b"sampler" => Self::Sampler(SamplerKind::NonComparison),
            b"sampler_comparison" => Self::Sampler(SamplerKind::Comparison),
            b"ptr<AS, array<E>, AM>" => Self::Pointer(PointerPattern::RuntimeArray),
            b"ptr<AS, atomic<S>, read_write>" => Self::Pointer(PointerPattern::Atomic),
            b"ptr<storage, atomic<S>, read>" => Self::Pointer(PointerPattern::ReadOnlyAtomic),
            b"ptr<workgroup, atomic<S>>" => Self::Pointer(PointerPattern::WorkgroupAtomic),
            b"ptr<workgroup, V>" => Self::Pointer(PointerPattern::WorkgroupValue),
            b"ptr<AS, B, AM>" => Self::Pointer(PointerPattern::Buffer),
            b"ptr<AS, U, AM>" => Self::ViewPointer,
            b"ptr<function, ray_query>" => Self::Pointer(PointerPattern::RayQuery),
            b"ptr<function, ray_query<vertex_return>>" => {
                Self::Pointer(PointerPattern::VertexReturnRayQuery)
            }
            b"ptr<function, hit_object>" => Self::Pointer(PointerPattern::HitObject),
            b"ptr<PS, V>" => Self::Pointer(PointerPattern::RayPayload),
            b"acceleration_structure" => Self::AccelerationStructure,
            b"RayDesc" => Self::FixedStruct(ResultStruct::RayDesc),
            b"RayIntersection" => Self::FixedStruct(ResultStruct::RayIntersection),
            b"array<vec3<f32>, 3>" => Self::VertexPositions,
            b"__frexp_result<T>" => Self::Struct(ResultStruct::Frexp),
            b"__modf_result<T>" => Self::Struct(ResultStruct::Modf),
            b"__atomic_compare_exchange_result<S>" => {
                Self::Struct(ResultStruct::AtomicCompareExchange)
            }
            [b'v', b'e', b'c', b'N', b'<', scalar @ .., b'>'] => {
                Self::Numeric(ShapePattern::Vector, ScalarPattern::parse(scalar))
            }
            [b'v', b'e', b'c', digit, b'<', scalar @ .., b'>'] => {
                let shape = ShapePattern::Fixed((*digit - b'0') as u32);
                Self::Numeric(shape, ScalarPattern::parse(scalar))
            }
            other => match strip_prefix(other, "texture_") {
                Some(rest) => Self::Texture(TextureSet::parse(rest)),
                None => Self::Numeric(ShapePattern::Fixed(1), ScalarPattern::parse(other)),
            },
        }
    }

    pub const fn union(self, other: Self) -> Self {
        match (self, other) {
            (Self::Texture(left), Self::Texture(right)) => Self::Texture(left.union(right)),
            _ => panic!("only texture patterns have alternatives"),
        }
    }
}

impl ScalarPattern {
    const fn parse(spelling: &[u8]) -> Self {
        match spelling {
            b"S" => return Self::Variable,
            b"I" => return Self::Index,
            _ => {}
        }
        let mut remaining = Scalar::ALL;
        while let [scalar, rest @ ..] = remaining {
            if let Some([]) = strip_prefix(spelling, scalar.name()) {
                return Self::Fixed(*scalar);
            }
            remaining = rest;
        }
        panic!("unknown scalar type")
    }
}

/// `<[u8]>::strip_prefix`, which is not a `const fn`.
pub(super) const fn strip_prefix<'a>(mut text: &'a [u8], prefix: &str) -> Option<&'a [u8]> {
    let mut prefix = prefix.as_bytes();
    while let ([expected, prefix_rest @ ..], [actual, text_rest @ ..]) = (prefix, text) {
        if *expected != *actual {
            break;
        }
        (prefix, text) = (prefix_rest, text_rest);
    }
    if prefix.is_empty() { Some(text) } else { None }
}
