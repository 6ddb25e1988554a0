//! The contexts in which WGSL and its dialects allow each scalar type.
//!
//! The specification lists these types by name, so the rules cannot be derived from kind and width.
//! Each match is exhaustive: a new scalar type fails to build until it has an answer here.

use wgslc_ir::Scalar::{
    self, AbstractFloat, AbstractInt, Bool, F16, F32, F64, I16, I32, I64, U16, U32, U64,
};
use wgslc_ir::{Dialect, Extension};

/// Whether every shader can use `scalar`, without an extension or a dialect.
#[inline(always)]
pub fn is_core_scalar(scalar: Scalar) -> bool {
    match scalar {
        Bool | I32 | U32 | AbstractInt | AbstractFloat | F32 => true,
        F16 | F64 | I64 | U64 | I16 | U16 => false,
    }
}

/// The extension that a shader must enable to use `scalar` in a type or a literal.
// WGSL: Enable Extensions
#[inline]
pub fn get_required_extension(scalar: Scalar) -> Option<Extension> {
    match scalar {
        F16 => Some(Extension::F16),
        F64 => Some(Extension::WgpuF64),
        I16 | U16 => Some(Extension::WgpuInt16),
        Bool | I32 | U32 | AbstractInt | AbstractFloat | F32 | I64 | U64 => None,
    }
}

/// Whether `scalar` is valid, without conversion, for an index, element count, `switch` selector or
/// attribute argument.
// WGSL: Array Access Expression; Array Types; Switch Statement; Attributes
#[inline]
pub fn is_index_scalar(scalar: Scalar) -> bool {
    match scalar {
        I32 | U32 | AbstractInt => true,
        Bool | AbstractFloat | F32 | F16 | F64 | I64 | U64 | I16 | U16 => false,
    }
}

/// Whether `scalar` is a valid `T` in `matCxR<T>`.
// WGSL: Matrix Types
pub fn is_matrix_scalar(scalar: Scalar) -> bool {
    match scalar {
        AbstractFloat | F32 | F16 | F64 => true,
        Bool | I32 | U32 | AbstractInt | I64 | U64 | I16 | U16 => false,
    }
}

/// The dialect in which `scalar` is a valid `T` in `atomic<T>`, if there is one.
// WGSL: Atomic Types
pub fn get_atomic_dialect(scalar: Scalar) -> Option<Dialect> {
    match scalar {
        I32 | U32 => Some(Dialect::Webgpu),
        F32 | I64 | U64 => Some(Dialect::Wgpu),
        Bool | AbstractInt | AbstractFloat | F16 | F64 | I16 | U16 => None,
    }
}

/// Whether `scalar` is a valid sampled type of a texture.
// WGSL: Sampled Texture Types
pub fn is_sampled_scalar(scalar: Scalar) -> bool {
    match scalar {
        F32 | I32 | U32 => true,
        Bool | AbstractInt | AbstractFloat | F16 | F64 | I64 | U64 | I16 | U16 => false,
    }
}

/// Whether `scalar` is a valid component type for a `@location`.
// WGSL: User-defined Inputs and Outputs
pub fn is_user_io_scalar(scalar: Scalar) -> bool {
    match scalar {
        I32 | U32 | F32 | F16 | F64 | I64 | U64 | I16 | U16 => true,
        Bool | AbstractInt | AbstractFloat => false,
    }
}

/// Whether an `override` can have the type `scalar`. The host gives its value as an `f64`.
// WebGPU: GPUPipelineConstantValue
pub fn is_override_scalar(scalar: Scalar) -> bool {
    match scalar {
        Bool | I32 | U32 | F32 | F16 | F64 | I16 | U16 => true,
        AbstractInt | AbstractFloat | I64 | U64 => false,
    }
}
