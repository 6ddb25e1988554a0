//! The table of built-in functions, which a macro expands to static data.
//!
//! An entry is `variants => category [flags] { overloads }`; builtins that differ only in name
//! share one. An overload may start with the domain of `S`, which defaults to the texture channel
//! types, and before that with `@Dialect` if only that dialect has it. The other type variables are
//! listed in `pattern::TYPE_VARIABLES`.
// WGSL: Built-in Functions

use super::overload::{ConstConstraint, Overload, Parameter};
use super::pattern::TypePattern;
use super::scalar_set::ScalarSet;
use super::{BuiltinCategory, BuiltinFlags};
use crate::Dialect;

macro_rules! builtins {
    ($(
        $($variant:ident = $name:literal),+ => $category:ident [$($flag:ident),*] {$(
            $(@$dialect:ident)?
            $(<S: $scalars:ident>)?
            ($($parameter:ident: $first:ty $(| $other:ty)* $([$constraint:ident])?),*) $(-> $result:ty)?;
        )*}
    )*) => {
        crate::named_enum! {
            /// A builtin function other than a value constructor.
            pub enum Builtin { $($($variant = $name,)+)* }
        }

        impl Builtin {
            /// The category and the flags of each builtin.
            const PROPERTIES: &[(BuiltinCategory, BuiltinFlags); Self::ALL.len()] = &{
                let mut table = [(BuiltinCategory::Value, BuiltinFlags::empty()); _];
                $(
                    let flags = BuiltinFlags::empty()$(.union(BuiltinFlags::$flag))*;
                    $(table[Self::$variant as usize] = (BuiltinCategory::$category, flags);)+
                )*
                table
            };

            #[inline]
            pub const fn category(self) -> BuiltinCategory {
                Self::PROPERTIES[self as usize].0
            }

            #[inline]
            pub(super) const fn flags(self) -> BuiltinFlags {
                Self::PROPERTIES[self as usize].1
            }

            /// The overloads of the builtin. A call resolves to the first that it matches.
            #[inline]
            pub const fn overloads(self) -> &'static [Overload] {
                match self {$(
                    $(Self::$variant)|+ => const {&[$(Overload {
                        scalar_domain: [$(ScalarSet::$scalars,)? ScalarSet::CHANNEL][0],
                        dialect: [$(Dialect::$dialect,)? Dialect::Webgpu][0],
                        parameters: &[$(Parameter {
                            name: stringify!($parameter),
                            spelling: concat!(stringify!($first) $(, " | ", stringify!($other))*),
                            pattern: TypePattern::parse(stringify!($first))
                                $(.union(TypePattern::parse(stringify!($other))))*,
                            constraint: [$(ConstConstraint::$constraint,)? ConstConstraint::None][0],
                        }),*],
                        result: TypePattern::parse(stringify!($($result)?)),
                        result_spelling: stringify!($($result)?),
                    }),*]},
                )*}
            }
        }

        define_runtime_builtins!([] $(([$($flag)*] $($variant)+))*);
    };
}

/// Defines `runtime_builtins!()`, a pattern of the builtins whose flags do not start with `CONST`.
/// With it the constant evaluator's match is exhaustive only if each `CONST` builtin has an arm.
macro_rules! define_runtime_builtins {
    ([$($runtime:ident)*]) => {
        macro_rules! runtime_builtins {
            () => { $(crate::Builtin::$runtime)|* };
        }
        pub(crate) use runtime_builtins;
    };
    ([$($runtime:ident)*] ([CONST $($flag:ident)*] $($variant:ident)*) $($rest:tt)*) => {
        define_runtime_builtins!([$($runtime)*] $($rest)*);
    };
    ([$($runtime:ident)*] ($flags:tt $($variant:ident)*) $($rest:tt)*) => {
        define_runtime_builtins!([$($runtime)* $($variant)*] $($rest)*);
    };
}

builtins! {
    // Any two numeric types of equal size form an overload: see `resolve_bitcast_source`.
    Bitcast = "bitcast" => Value [CONST, TEMPLATE] {}

    All = "all", Any = "any" => Value [CONST] {
        <S: BOOL> (e: T) -> bool;
    }
    Select = "select" => Value [CONST] {
        <S: ANY> (f: T, t: T, cond: bool) -> T;
        <S: ANY> (f: vecN<S>, t: vecN<S>, cond: vecN<bool>) -> vecN<S>;
    }
    ArrayLength = "arrayLength" => ArrayLength [MUST_USE, PURE] {
        (p: ptr<AS, array<E>, AM>) -> u32;
    }

    // Numeric functions.
    Acos = "acos", Acosh = "acosh", Asin = "asin", Asinh = "asinh", Atan = "atan", Atanh = "atanh",
    Cos = "cos", Cosh = "cosh", Degrees = "degrees", Exp = "exp", Exp2 = "exp2", Log = "log",
    Log2 = "log2", Radians = "radians", Sin = "sin", Sinh = "sinh", Tan = "tan", Tanh = "tanh"
    => Value [CONST] {
        <S: FLOAT_EXCEPT_F64> (e: T) -> T;
    }
    Ceil = "ceil", Floor = "floor", Fract = "fract", InverseSqrt = "inverseSqrt", Round = "round",
    Saturate = "saturate", Sqrt = "sqrt", Trunc = "trunc" => Value [CONST] {
        <S: FLOAT> (e: T) -> T;
    }
    Abs = "abs" => Value [CONST] { <S: NUMERIC> (e: T) -> T; }
    Sign = "sign" => Value [CONST] { <S: SIGNED> (e: T) -> T; }
    Max = "max", Min = "min" => Value [CONST] { <S: NUMERIC> (e1: T, e2: T) -> T; }
    Clamp = "clamp" => Value [CONST] { <S: NUMERIC> (e: T, low: T, high: T) -> T; }
    Atan2 = "atan2" => Value [CONST] { <S: FLOAT_EXCEPT_F64> (y: T, x: T) -> T; }
    Pow = "pow" => Value [CONST] { <S: FLOAT_EXCEPT_F64> (e1: T, e2: T) -> T; }
    Fma = "fma" => Value [CONST] { <S: FLOAT> (e1: T, e2: T, e3: T) -> T; }
    Step = "step" => Value [CONST] { <S: FLOAT> (edge: T, x: T) -> T; }
    Smoothstep = "smoothstep" => Value [CONST] { <S: FLOAT> (edge0: T, edge1: T, x: T) -> T; }
    Mix = "mix" => Value [CONST] {
        <S: FLOAT> (e1: T, e2: T, e3: T) -> T;
        <S: FLOAT> (e1: vecN<S>, e2: vecN<S>, e3: S) -> vecN<S>;
    }
    Frexp = "frexp" => Value [CONST] { <S: FLOAT> (e: T) -> __frexp_result<T>; }
    Modf = "modf" => Value [CONST] { <S: FLOAT> (e: T) -> __modf_result<T>; }
    Ldexp = "ldexp" => Value [CONST] { <S: FLOAT> (e1: T, e2: X) -> T; }
    QuantizeToF16 = "quantizeToF16" => Value [CONST] { <S: F32> (e: T) -> T; }

    // Vectors and matrices.
    Dot = "dot" => Value [CONST] { <S: NUMERIC> (e1: vecN<S>, e2: vecN<S>) -> S; }
    Cross = "cross" => Value [CONST] { <S: FLOAT> (a: vec3<S>, b: vec3<S>) -> vec3<S>; }
    Length = "length" => Value [CONST] { <S: FLOAT> (e: T) -> S; }
    Distance = "distance" => Value [CONST] { <S: FLOAT> (e1: T, e2: T) -> S; }
    Normalize = "normalize" => Value [CONST] { <S: FLOAT> (e: vecN<S>) -> vecN<S>; }
    FaceForward = "faceForward" => Value [CONST] {
        <S: FLOAT> (e1: vecN<S>, e2: vecN<S>, e3: vecN<S>) -> vecN<S>;
    }
    Reflect = "reflect" => Value [CONST] { <S: FLOAT> (e1: vecN<S>, e2: vecN<S>) -> vecN<S>; }
    Refract = "refract" => Value [CONST] {
        <S: FLOAT> (e1: vecN<S>, e2: vecN<S>, e3: S) -> vecN<S>;
    }
    Determinant = "determinant" => Value [CONST] { <S: FLOAT> (e: matCxC<S>) -> S; }
    Transpose = "transpose" => Value [CONST] { <S: FLOAT> (e: matCxR<S>) -> matRxC<S>; }

    // Bits.
    CountLeadingZeros = "countLeadingZeros", CountOneBits = "countOneBits",
    CountTrailingZeros = "countTrailingZeros", FirstLeadingBit = "firstLeadingBit",
    FirstTrailingBit = "firstTrailingBit", ReverseBits = "reverseBits" => Value [CONST] {
        <S: INTEGER> (e: T) -> T;
    }
    ExtractBits = "extractBits" => Value [CONST] {
        <S: INTEGER> (e: T, offset: u32, count: u32) -> T;
    }
    InsertBits = "insertBits" => Value [CONST] {
        <S: INTEGER> (e: T, newbits: T, offset: u32, count: u32) -> T;
    }

    // Packing.
    Pack4x8snorm = "pack4x8snorm", Pack4x8unorm = "pack4x8unorm" => Value [CONST] {
        (e: vec4<f32>) -> u32;
    }
    Pack2x16snorm = "pack2x16snorm", Pack2x16unorm = "pack2x16unorm",
    Pack2x16float = "pack2x16float" => Value [CONST] {
        (e: vec2<f32>) -> u32;
    }
    Unpack4x8snorm = "unpack4x8snorm", Unpack4x8unorm = "unpack4x8unorm" => Value [CONST] {
        (e: u32) -> vec4<f32>;
    }
    Unpack2x16snorm = "unpack2x16snorm", Unpack2x16unorm = "unpack2x16unorm",
    Unpack2x16float = "unpack2x16float" => Value [CONST] {
        (e: u32) -> vec2<f32>;
    }
    Pack4xI8 = "pack4xI8", Pack4xI8Clamp = "pack4xI8Clamp" => Value [CONST, PACKED_4X8] {
        (e: vec4<i32>) -> u32;
    }
    Pack4xU8 = "pack4xU8", Pack4xU8Clamp = "pack4xU8Clamp" => Value [CONST, PACKED_4X8] {
        (e: vec4<u32>) -> u32;
    }
    Unpack4xI8 = "unpack4xI8" => Value [CONST, PACKED_4X8] { (e: u32) -> vec4<i32>; }
    Unpack4xU8 = "unpack4xU8" => Value [CONST, PACKED_4X8] { (e: u32) -> vec4<u32>; }
    Dot4I8Packed = "dot4I8Packed" => Value [CONST, PACKED_4X8] { (e1: u32, e2: u32) -> i32; }
    Dot4U8Packed = "dot4U8Packed" => Value [CONST, PACKED_4X8] { (e1: u32, e2: u32) -> u32; }

    // Derivatives.
    Dpdx = "dpdx", DpdxCoarse = "dpdxCoarse", DpdxFine = "dpdxFine",
    Dpdy = "dpdy", DpdyCoarse = "dpdyCoarse", DpdyFine = "dpdyFine",
    Fwidth = "fwidth", FwidthCoarse = "fwidthCoarse", FwidthFine = "fwidthFine"
    => Derivative [MUST_USE] {
        <S: F32> (e: T) -> T;
    }

    // Textures.
    TextureDimensions = "textureDimensions" => Texture [MUST_USE, PURE] {
        (t: texture_1d<S> | texture_storage_1d<F, AM>) -> u32;
        (t: texture_2d<S> | texture_2d_array<S> | texture_cube<S> | texture_cube_array<S>) -> vec2<u32>;
        (t: texture_depth_2d | texture_depth_2d_array | texture_depth_cube | texture_depth_cube_array) -> vec2<u32>;
        (t: texture_multisampled_2d<S> | texture_depth_multisampled_2d | texture_external) -> vec2<u32>;
        (t: texture_storage_2d<F, AM> | texture_storage_2d_array<F, AM>) -> vec2<u32>;
        (t: texture_3d<S> | texture_storage_3d<F, AM>) -> vec3<u32>;
        (t: texture_1d<S>, level: I) -> u32;
        (t: texture_2d<S> | texture_2d_array<S> | texture_cube<S> | texture_cube_array<S>, level: I) -> vec2<u32>;
        (t: texture_depth_2d | texture_depth_2d_array | texture_depth_cube | texture_depth_cube_array, level: I) -> vec2<u32>;
        (t: texture_3d<S>, level: I) -> vec3<u32>;
    }
    TextureNumLayers = "textureNumLayers" => Texture [MUST_USE, PURE] {
        (t: texture_2d_array<S> | texture_cube_array<S> | texture_storage_2d_array<F, AM>) -> u32;
        (t: texture_depth_2d_array | texture_depth_cube_array) -> u32;
    }
    TextureNumLevels = "textureNumLevels" => Texture [MUST_USE, PURE] {
        (t: texture_1d<S> | texture_2d<S> | texture_2d_array<S> | texture_3d<S> | texture_cube<S> | texture_cube_array<S>) -> u32;
        (t: texture_depth_2d | texture_depth_2d_array | texture_depth_cube | texture_depth_cube_array) -> u32;
    }
    TextureNumSamples = "textureNumSamples" => Texture [MUST_USE, PURE] {
        (t: texture_multisampled_2d<S> | texture_depth_multisampled_2d) -> u32;
    }
    // Not pure, since a storage texture may be written between two loads.
    TextureLoad = "textureLoad" => Texture [MUST_USE] {
        (t: texture_2d<S>, coords: vec2<I>, level: I) -> vec4<S>;
        (t: texture_2d_array<S>, coords: vec2<I>, array_index: I, level: I) -> vec4<S>;
        (t: texture_1d<S>, coords: I, level: I) -> vec4<S>;
        (t: texture_3d<S>, coords: vec3<I>, level: I) -> vec4<S>;
        (t: texture_multisampled_2d<S>, coords: vec2<I>, sample_index: I) -> vec4<S>;
        (t: texture_depth_2d, coords: vec2<I>, level: I) -> f32;
        (t: texture_depth_2d_array, coords: vec2<I>, array_index: I, level: I) -> f32;
        (t: texture_depth_multisampled_2d, coords: vec2<I>, sample_index: I) -> f32;
        (t: texture_external, coords: vec2<I>) -> vec4<f32>;
        (t: texture_storage_1d<F, R>, coords: I) -> vec4<S>;
        (t: texture_storage_2d<F, R>, coords: vec2<I>) -> vec4<S>;
        (t: texture_storage_2d_array<F, R>, coords: vec2<I>, array_index: I) -> vec4<S>;
        (t: texture_storage_3d<F, R>, coords: vec3<I>) -> vec4<S>;
    }
    TextureStore = "textureStore" => Texture [SIDE_EFFECT] {
        (t: texture_storage_2d<F, W>, coords: vec2<I>, value: vec4<S>);
        (t: texture_storage_2d_array<F, W>, coords: vec2<I>, array_index: I, value: vec4<S>);
        (t: texture_storage_1d<F, W>, coords: I, value: vec4<S>);
        (t: texture_storage_3d<F, W>, coords: vec3<I>, value: vec4<S>);
    }
    TextureGather = "textureGather" => Texture [MUST_USE, PURE] {
        (component: I [Component], t: texture_2d<S>, s: sampler, coords: vec2<f32>, offset: vec2<i32> [TexelOffset]) -> vec4<S>;
        (component: I [Component], t: texture_2d_array<S>, s: sampler, coords: vec2<f32>, array_index: I, offset: vec2<i32> [TexelOffset]) -> vec4<S>;
        (component: I [Component], t: texture_cube<S>, s: sampler, coords: vec3<f32>) -> vec4<S>;
        (component: I [Component], t: texture_cube_array<S>, s: sampler, coords: vec3<f32>, array_index: I) -> vec4<S>;
        (t: texture_depth_2d, s: sampler, coords: vec2<f32>, offset: vec2<i32> [TexelOffset]) -> vec4<f32>;
        (t: texture_depth_2d_array, s: sampler, coords: vec2<f32>, array_index: I, offset: vec2<i32> [TexelOffset]) -> vec4<f32>;
        (t: texture_depth_cube, s: sampler, coords: vec3<f32>) -> vec4<f32>;
        (t: texture_depth_cube_array, s: sampler, coords: vec3<f32>, array_index: I) -> vec4<f32>;
    }
    TextureGatherCompare = "textureGatherCompare" => Texture [MUST_USE, PURE] {
        (t: texture_depth_2d, s: sampler_comparison, coords: vec2<f32>, depth_ref: f32, offset: vec2<i32> [TexelOffset]) -> vec4<f32>;
        (t: texture_depth_2d_array, s: sampler_comparison, coords: vec2<f32>, array_index: I, depth_ref: f32, offset: vec2<i32> [TexelOffset]) -> vec4<f32>;
        (t: texture_depth_cube, s: sampler_comparison, coords: vec3<f32>, depth_ref: f32) -> vec4<f32>;
        (t: texture_depth_cube_array, s: sampler_comparison, coords: vec3<f32>, array_index: I, depth_ref: f32) -> vec4<f32>;
    }
    TextureSample = "textureSample" => Texture [MUST_USE, IMPLICIT_LOD] {
        (t: texture_2d<f32>, s: sampler, coords: vec2<f32>, offset: vec2<i32> [TexelOffset]) -> vec4<f32>;
        (t: texture_2d_array<f32>, s: sampler, coords: vec2<f32>, array_index: I, offset: vec2<i32> [TexelOffset]) -> vec4<f32>;
        (t: texture_1d<f32>, s: sampler, coords: f32) -> vec4<f32>;
        (t: texture_3d<f32>, s: sampler, coords: vec3<f32>, offset: vec3<i32> [TexelOffset]) -> vec4<f32>;
        (t: texture_cube<f32>, s: sampler, coords: vec3<f32>) -> vec4<f32>;
        (t: texture_cube_array<f32>, s: sampler, coords: vec3<f32>, array_index: I) -> vec4<f32>;
        (t: texture_depth_2d, s: sampler, coords: vec2<f32>, offset: vec2<i32> [TexelOffset]) -> f32;
        (t: texture_depth_2d_array, s: sampler, coords: vec2<f32>, array_index: I, offset: vec2<i32> [TexelOffset]) -> f32;
        (t: texture_depth_cube, s: sampler, coords: vec3<f32>) -> f32;
        (t: texture_depth_cube_array, s: sampler, coords: vec3<f32>, array_index: I) -> f32;
        @Wgpu (t: texture_1d<f32>, s: sampler, coords: f32, offset: i32 [TexelOffset]) -> vec4<f32>;
    }
    TextureSampleBias = "textureSampleBias" => Texture [MUST_USE, IMPLICIT_LOD] {
        (t: texture_2d<f32>, s: sampler, coords: vec2<f32>, bias: f32, offset: vec2<i32> [TexelOffset]) -> vec4<f32>;
        (t: texture_2d_array<f32>, s: sampler, coords: vec2<f32>, array_index: I, bias: f32, offset: vec2<i32> [TexelOffset]) -> vec4<f32>;
        (t: texture_3d<f32>, s: sampler, coords: vec3<f32>, bias: f32, offset: vec3<i32> [TexelOffset]) -> vec4<f32>;
        (t: texture_cube<f32>, s: sampler, coords: vec3<f32>, bias: f32) -> vec4<f32>;
        (t: texture_cube_array<f32>, s: sampler, coords: vec3<f32>, array_index: I, bias: f32) -> vec4<f32>;
        @Wgpu (t: texture_1d<f32>, s: sampler, coords: f32, bias: f32, offset: i32 [TexelOffset]) -> vec4<f32>;
    }
    TextureSampleCompare = "textureSampleCompare" => Texture [MUST_USE, IMPLICIT_LOD] {
        (t: texture_depth_2d, s: sampler_comparison, coords: vec2<f32>, depth_ref: f32, offset: vec2<i32> [TexelOffset]) -> f32;
        (t: texture_depth_2d_array, s: sampler_comparison, coords: vec2<f32>, array_index: I, depth_ref: f32, offset: vec2<i32> [TexelOffset]) -> f32;
        (t: texture_depth_cube, s: sampler_comparison, coords: vec3<f32>, depth_ref: f32) -> f32;
        (t: texture_depth_cube_array, s: sampler_comparison, coords: vec3<f32>, array_index: I, depth_ref: f32) -> f32;
    }
    TextureSampleCompareLevel = "textureSampleCompareLevel" => Texture [MUST_USE, PURE] {
        (t: texture_depth_2d, s: sampler_comparison, coords: vec2<f32>, depth_ref: f32, offset: vec2<i32> [TexelOffset]) -> f32;
        (t: texture_depth_2d_array, s: sampler_comparison, coords: vec2<f32>, array_index: I, depth_ref: f32, offset: vec2<i32> [TexelOffset]) -> f32;
        (t: texture_depth_cube, s: sampler_comparison, coords: vec3<f32>, depth_ref: f32) -> f32;
        (t: texture_depth_cube_array, s: sampler_comparison, coords: vec3<f32>, array_index: I, depth_ref: f32) -> f32;
    }
    TextureSampleGrad = "textureSampleGrad" => Texture [MUST_USE, PURE] {
        (t: texture_2d<f32>, s: sampler, coords: vec2<f32>, ddx: vec2<f32>, ddy: vec2<f32>, offset: vec2<i32> [TexelOffset]) -> vec4<f32>;
        (t: texture_2d_array<f32>, s: sampler, coords: vec2<f32>, array_index: I, ddx: vec2<f32>, ddy: vec2<f32>, offset: vec2<i32> [TexelOffset]) -> vec4<f32>;
        (t: texture_3d<f32>, s: sampler, coords: vec3<f32>, ddx: vec3<f32>, ddy: vec3<f32>, offset: vec3<i32> [TexelOffset]) -> vec4<f32>;
        (t: texture_cube<f32>, s: sampler, coords: vec3<f32>, ddx: vec3<f32>, ddy: vec3<f32>) -> vec4<f32>;
        (t: texture_cube_array<f32>, s: sampler, coords: vec3<f32>, array_index: I, ddx: vec3<f32>, ddy: vec3<f32>) -> vec4<f32>;
        @Wgpu (t: texture_1d<f32>, s: sampler, coords: f32, ddx: f32, ddy: f32, offset: i32 [TexelOffset]) -> vec4<f32>;
        @Wgpu (t: texture_depth_2d, s: sampler, coords: vec2<f32>, ddx: vec2<f32>, ddy: vec2<f32>, offset: vec2<i32> [TexelOffset]) -> f32;
        @Wgpu (t: texture_depth_2d_array, s: sampler, coords: vec2<f32>, array_index: I, ddx: vec2<f32>, ddy: vec2<f32>, offset: vec2<i32> [TexelOffset]) -> f32;
        @Wgpu (t: texture_depth_cube, s: sampler, coords: vec3<f32>, ddx: vec3<f32>, ddy: vec3<f32>) -> f32;
        @Wgpu (t: texture_depth_cube_array, s: sampler, coords: vec3<f32>, array_index: I, ddx: vec3<f32>, ddy: vec3<f32>) -> f32;
    }
    TextureSampleLevel = "textureSampleLevel" => Texture [MUST_USE, PURE] {
        (t: texture_2d<f32>, s: sampler, coords: vec2<f32>, level: f32, offset: vec2<i32> [TexelOffset]) -> vec4<f32>;
        (t: texture_2d_array<f32>, s: sampler, coords: vec2<f32>, array_index: I, level: f32, offset: vec2<i32> [TexelOffset]) -> vec4<f32>;
        (t: texture_1d<f32>, s: sampler, coords: f32, level: f32) -> vec4<f32>;
        (t: texture_3d<f32>, s: sampler, coords: vec3<f32>, level: f32, offset: vec3<i32> [TexelOffset]) -> vec4<f32>;
        (t: texture_cube<f32>, s: sampler, coords: vec3<f32>, level: f32) -> vec4<f32>;
        (t: texture_cube_array<f32>, s: sampler, coords: vec3<f32>, array_index: I, level: f32) -> vec4<f32>;
        (t: texture_depth_2d, s: sampler, coords: vec2<f32>, level: I, offset: vec2<i32> [TexelOffset]) -> f32;
        (t: texture_depth_2d_array, s: sampler, coords: vec2<f32>, array_index: I, level: I, offset: vec2<i32> [TexelOffset]) -> f32;
        (t: texture_depth_cube, s: sampler, coords: vec3<f32>, level: I) -> f32;
        (t: texture_depth_cube_array, s: sampler, coords: vec3<f32>, array_index: I, level: I) -> f32;
        @Wgpu (t: texture_1d<f32>, s: sampler, coords: f32, level: f32, offset: i32 [TexelOffset]) -> vec4<f32>;
    }
    TextureSampleBaseClampToEdge = "textureSampleBaseClampToEdge" => Texture [MUST_USE, PURE] {
        (t: texture_2d<f32> | texture_external, s: sampler, coords: vec2<f32>) -> vec4<f32>;
    }

    // Atomics.
    AtomicLoad = "atomicLoad" => Atomic [READS] {
        <S: ATOMIC_INTEGER> (atomic_ptr: ptr<AS, atomic<S>, read_write>) -> S;
        @Wgpu <S: F32> (atomic_ptr: ptr<AS, atomic<S>, read_write>) -> S;
        @Wgpu <S: ATOMIC> (atomic_ptr: ptr<storage, atomic<S>, read>) -> S;
    }
    AtomicStore = "atomicStore" => Atomic [WRITES] {
        <S: ATOMIC_INTEGER> (atomic_ptr: ptr<AS, atomic<S>, read_write>, v: S);
        @Wgpu <S: F32> (atomic_ptr: ptr<AS, atomic<S>, read_write>, v: S);
    }
    AtomicAdd = "atomicAdd", AtomicSub = "atomicSub", AtomicExchange = "atomicExchange"
    => Atomic [READS, WRITES] {
        <S: ATOMIC_INTEGER> (atomic_ptr: ptr<AS, atomic<S>, read_write>, v: S) -> S;
        @Wgpu <S: F32> (atomic_ptr: ptr<AS, atomic<S>, read_write>, v: S) -> S;
    }
    AtomicMax = "atomicMax", AtomicMin = "atomicMin", AtomicAnd = "atomicAnd",
    AtomicOr = "atomicOr", AtomicXor = "atomicXor" => Atomic [READS, WRITES] {
        <S: ATOMIC_INTEGER> (atomic_ptr: ptr<AS, atomic<S>, read_write>, v: S) -> S;
    }
    AtomicCompareExchangeWeak = "atomicCompareExchangeWeak" => Atomic [READS, WRITES] {
        <S: ATOMIC_INTEGER> (atomic_ptr: ptr<AS, atomic<S>, read_write>, cmp: S, v: S) -> __atomic_compare_exchange_result<S>;
    }

    // Synchronization.
    StorageBarrier = "storageBarrier", WorkgroupBarrier = "workgroupBarrier"
    => Barrier [SIDE_EFFECT] {
        ();
    }
    TextureBarrier = "textureBarrier" => Barrier [SIDE_EFFECT, READ_WRITE_TEXTURES] { (); }
    WorkgroupUniformLoad = "workgroupUniformLoad"
    => WorkgroupUniformLoad [MUST_USE, SIDE_EFFECT, READS, UNIFORM_LAST_ARGUMENT] {
        (pointer: ptr<workgroup, V>) -> V;
        <S: ATOMIC_INTEGER> (pointer: ptr<workgroup, atomic<S>>) -> S;
        @Wgpu <S: F32> (pointer: ptr<workgroup, atomic<S>>) -> S;
    }

    // Subgroups and quads.
    SubgroupAdd = "subgroupAdd", SubgroupMul = "subgroupMul", SubgroupMax = "subgroupMax",
    SubgroupMin = "subgroupMin", SubgroupBroadcastFirst = "subgroupBroadcastFirst"
    => Subgroup [MUST_USE, UNIFORM_RESULT] {
        <S: CONCRETE> (e: T) -> T;
    }
    SubgroupExclusiveAdd = "subgroupExclusiveAdd", SubgroupInclusiveAdd = "subgroupInclusiveAdd",
    SubgroupExclusiveMul = "subgroupExclusiveMul", SubgroupInclusiveMul = "subgroupInclusiveMul"
    => Subgroup [MUST_USE] {
        <S: CONCRETE> (e: T) -> T;
    }
    QuadSwapDiagonal = "quadSwapDiagonal", QuadSwapX = "quadSwapX", QuadSwapY = "quadSwapY"
    => Quad [MUST_USE] {
        <S: CONCRETE> (e: T) -> T;
    }
    SubgroupAnd = "subgroupAnd", SubgroupOr = "subgroupOr", SubgroupXor = "subgroupXor"
    => Subgroup [MUST_USE, UNIFORM_RESULT] {
        <S: INTEGER> (e: T) -> T;
    }
    SubgroupAll = "subgroupAll", SubgroupAny = "subgroupAny"
    => Subgroup [MUST_USE, UNIFORM_RESULT] {
        (e: bool) -> bool;
    }
    SubgroupBallot = "subgroupBallot" => Subgroup [MUST_USE, UNIFORM_RESULT] {
        (pred: bool) -> vec4<u32>;
    }
    SubgroupElect = "subgroupElect" => Subgroup [MUST_USE] { () -> bool; }
    SubgroupBroadcast = "subgroupBroadcast" => Subgroup [MUST_USE, UNIFORM_RESULT] {
        <S: CONCRETE> (e: T, id: I [SubgroupId]) -> T;
    }
    QuadBroadcast = "quadBroadcast" => Quad [MUST_USE] {
        <S: CONCRETE> (e: T, id: I [QuadId]) -> T;
    }
    SubgroupShuffle = "subgroupShuffle" => Subgroup [MUST_USE] { <S: CONCRETE> (e: T, id: I) -> T; }
    SubgroupShuffleDown = "subgroupShuffleDown", SubgroupShuffleUp = "subgroupShuffleUp"
    => Subgroup [MUST_USE, UNIFORM_LAST_ARGUMENT] {
        <S: CONCRETE> (e: T, delta: u32) -> T;
    }
    SubgroupShuffleXor = "subgroupShuffleXor" => Subgroup [MUST_USE, UNIFORM_LAST_ARGUMENT] {
        <S: CONCRETE> (e: T, mask: u32) -> T;
    }

    // Buffer views.
    BufferView = "bufferView" => BufferView [MUST_USE, PURE, TEMPLATE] {
        (p: ptr<AS, B, AM>, offset: I) -> ptr<AS, U, AM>;
    }
    BufferArrayView = "bufferArrayView" => BufferView [MUST_USE, PURE, TEMPLATE] {
        (p: ptr<AS, B, AM>, offset: I, size: I) -> ptr<AS, U, AM>;
    }
    BufferLength = "bufferLength" => BufferLength [MUST_USE, PURE] { (p: ptr<AS, B, AM>) -> u32; }

    // The remaining rows are in the `wgpu` dialect.
    SubgroupBarrier = "subgroupBarrier" => Barrier [SIDE_EFFECT] { (); }
    // The IR represents it as `Op::DebugPrintf`, and its format string determines its parameters.
    DebugPrintf = "debugPrintf" => DebugPrintf [SIDE_EFFECT] {}

    // Texture atomics.
    TextureAtomicMin = "textureAtomicMin", TextureAtomicMax = "textureAtomicMax"
    => TextureAtomic [SIDE_EFFECT] {
        <S: INTEGER_CHANNEL> (t: texture_storage_2d<AF, atomic>, coords: vec2<I>, value: S);
        <S: INTEGER_CHANNEL> (t: texture_storage_2d_array<AF, atomic>, coords: vec2<I>, array_index: I, value: S);
        <S: INTEGER_CHANNEL> (t: texture_storage_1d<AF, atomic>, coords: I, value: S);
        <S: INTEGER_CHANNEL> (t: texture_storage_3d<AF, atomic>, coords: vec3<I>, value: S);
    }
    TextureAtomicAdd = "textureAtomicAdd", TextureAtomicAnd = "textureAtomicAnd",
    TextureAtomicOr = "textureAtomicOr", TextureAtomicXor = "textureAtomicXor"
    => TextureAtomic [SIDE_EFFECT] {
        <S: INTEGER_32> (t: texture_storage_2d<AF, atomic>, coords: vec2<I>, value: S);
        <S: INTEGER_32> (t: texture_storage_2d_array<AF, atomic>, coords: vec2<I>, array_index: I, value: S);
        <S: INTEGER_32> (t: texture_storage_1d<AF, atomic>, coords: I, value: S);
        <S: INTEGER_32> (t: texture_storage_3d<AF, atomic>, coords: vec3<I>, value: S);
    }

    // Ray queries.
    RayQueryInitialize = "rayQueryInitialize" => Ray [READS, WRITES] {
        (query: ptr<function, ray_query>, scene: acceleration_structure, ray: RayDesc);
    }
    RayQueryProceed = "rayQueryProceed" => Ray [READS, WRITES] {
        (query: ptr<function, ray_query>) -> bool;
    }
    RayQueryGenerateIntersection = "rayQueryGenerateIntersection" => Ray [READS, WRITES] {
        (query: ptr<function, ray_query>, hit_t: f32);
    }
    RayQueryConfirmIntersection = "rayQueryConfirmIntersection",
    RayQueryTerminate = "rayQueryTerminate" => Ray [READS, WRITES] {
        (query: ptr<function, ray_query>);
    }
    RayQueryGetCommittedIntersection = "rayQueryGetCommittedIntersection",
    RayQueryGetCandidateIntersection = "rayQueryGetCandidateIntersection" => Ray [READS] {
        (query: ptr<function, ray_query>) -> RayIntersection;
    }
    GetCommittedHitVertexPositions = "getCommittedHitVertexPositions",
    GetCandidateHitVertexPositions = "getCandidateHitVertexPositions" => Ray [READS] {
        (query: ptr<function, ray_query<vertex_return>>) -> array<vec3<f32>, 3>;
    }

    // Ray tracing pipelines. A call reads and writes its `payload`.
    TraceRay = "traceRay" => Ray [SIDE_EFFECT, RAY_PIPELINE] {
        (scene: acceleration_structure, ray: RayDesc, payload: ptr<PS, V>);
    }
    HitObjectTraceRay = "hitObjectTraceRay" => Ray [WRITES, RAY_PIPELINE, REORDER] {
        (hit: ptr<function, hit_object>, scene: acceleration_structure, ray: RayDesc, payload: ptr<PS, V>);
    }
    HitObjectRecordMiss = "hitObjectRecordMiss" => Ray [WRITES, RAY_PIPELINE, REORDER] {
        (hit: ptr<function, hit_object>, ray: RayDesc);
    }
    HitObjectRecordFromQuery = "hitObjectRecordFromQuery" => Ray [WRITES, RAY_PIPELINE, REORDER] {
        (hit: ptr<function, hit_object>, query: ptr<function, ray_query>);
    }
    HitObjectRecordEmpty = "hitObjectRecordEmpty" => Ray [WRITES, RAY_PIPELINE, REORDER] {
        (hit: ptr<function, hit_object>);
    }
    HitObjectExecuteShader = "hitObjectExecuteShader"
    => Ray [SIDE_EFFECT, READS, RAY_PIPELINE, REORDER] {
        (hit: ptr<function, hit_object>, payload: ptr<PS, V>);
    }
    HitObjectIsEmpty = "hitObjectIsEmpty", HitObjectIsHit = "hitObjectIsHit",
    HitObjectIsMiss = "hitObjectIsMiss" => Ray [MUST_USE, READS, RAY_PIPELINE, REORDER] {
        (hit: ptr<function, hit_object>) -> bool;
    }
    HitObjectGetIntersection = "hitObjectGetIntersection"
    => Ray [MUST_USE, READS, RAY_PIPELINE, REORDER] {
        (hit: ptr<function, hit_object>) -> RayIntersection;
    }
    ReorderThread = "reorderThread" => Ray [SIDE_EFFECT, RAY_PIPELINE, REORDER] {
        (hit: ptr<function, hit_object>);
        (hint: u32, bits: u32);
        (hit: ptr<function, hit_object>, hint: u32, bits: u32);
    }
}
