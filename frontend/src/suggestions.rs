//! Lookup tables of suggestions for identifiers from GLSL, HLSL, Rust and WGSL dialects.

use wgslc_ir::Diagnostic;

/// Returns `error` with a help or note about `name`, or `None` if no table has `name`.
#[cold]
pub fn add_suggestion(name: &str, error: &Diagnostic) -> Option<Diagnostic> {
    let error = error.clone();
    match (find_wgsl_equivalent(name), find_help(name), find_dialect_note(name)) {
        (Some(equivalent), ..) => Some(error.with_help(format!("did you mean `{equivalent}`?"))),
        (_, Some(help), _) => Some(error.with_help(help)),
        (.., note) => note.map(|note| error.with_note(note)),
    }
}

/// The WGSL equivalent of an identifier of another language.
pub fn find_wgsl_equivalent(name: &str) -> Option<&'static str> {
    Some(match name {
        "float" => "f32",
        "half" => "f16",
        "int" | "isize" => "i32",
        "uint" | "usize" => "u32",
        "vec2" | "float2" => "vec2f",
        "vec3" | "float3" => "vec3f",
        "vec4" | "float4" => "vec4f",
        "ivec2" | "int2" => "vec2i",
        "ivec3" | "int3" => "vec3i",
        "ivec4" | "int4" => "vec4i",
        "uvec2" | "uint2" => "vec2u",
        "uvec3" | "uint3" => "vec3u",
        "uvec4" | "uint4" => "vec4u",
        "mat2" | "float2x2" => "mat2x2f",
        "mat3" | "float3x3" => "mat3x3f",
        "mat4" | "float4x4" => "mat4x4f",
        "True" => "true",
        "False" => "false",
        "lerp" => "mix",
        "rsqrt" => "inverseSqrt",
        "dFdx" | "ddx" => "dpdx",
        "dFdy" | "ddy" => "dpdy",
        "texture" | "texture2D" | "tex2D" => "textureSample",
        "textureLod" => "textureSampleLevel",
        "textureSize" | "imageSize" => "textureDimensions",
        "texelFetch" | "imageLoad" => "textureLoad",
        "imageStore" => "textureStore",
        "barrier" | "GroupMemoryBarrierWithGroupSync" => "workgroupBarrier",
        "asuint" | "floatBitsToUint" => "bitcast<u32>",
        "asint" | "floatBitsToInt" => "bitcast<i32>",
        "asfloat" | "uintBitsToFloat" | "intBitsToFloat" => "bitcast<f32>",
        _ => return None,
    })
}

/// The help text for an identifier that has no direct WGSL equivalent.
pub fn find_help(name: &str) -> Option<&'static str> {
    Some(match name {
        "mod" => "GLSL's `mod(x, y)` is `x - y * floor(x / y)`; `x % y` keeps the sign of `x`",
        "fmod" => "write `x % y`",
        "mul" => "multiply matrices and vectors with `*`",
        "inverse" => "WGSL cannot invert a matrix; have the host pass the inverse",
        "void" => "a function that returns nothing has no `->`",
        "sampler2D" | "sampler3D" | "samplerCube" => {
            "declare a texture, such as a `texture_2d<f32>`, and a `sampler` of its own"
        }
        _ if name.starts_with("gl_") => {
            "an entry point takes and returns such values, marked `@builtin` or `@location`"
        }
        _ => return None,
    })
}

/// A note for a `name` of another implementation that no dialect of this compiler has.
fn find_dialect_note(name: &str) -> Option<&'static str> {
    const COOPERATIVE_PREFIXES: [&str; 5] =
        ["wgpu_cooperative_matrix", "coop_mat", "coopLoad", "coopStore", "coopMultiplyAdd"];
    Some(match name {
        "push_constant" => "this is wgpu's old name for WGSL's `immediate` address space",
        _ if COOPERATIVE_PREFIXES.iter().any(|prefix| name.starts_with(prefix)) => {
            "wgslc does not support wgpu's cooperative matrices"
        }
        _ if name.starts_with("chromium_") => {
            "this is an experiment of Chromium's, and no part of WGSL"
        }
        _ => return None,
    })
}
