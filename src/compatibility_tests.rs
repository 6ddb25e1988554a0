//! Doctests that check, from another crate, that public types can grow without breaking callers.
//! The mirrors of IR enums generate theirs in `enums.rs`.

/// A wildcard after every variant is reachable only if the enum is non-exhaustive.
///
/// ```
/// use wgslc::{external_texture::*, reflection::*, *};
///
/// macro_rules! assert_non_exhaustive {
///     ($($name:ident: $($variant:ident)*;)*) => {$(
///         const _: fn($name) = |value| {
///             #[deny(unreachable_patterns)]
///             match value {
///                 $($name::$variant { .. } => {})*
///                 _ => {}
///             }
///         };
///     )*};
/// }
///
/// assert_non_exhaustive! {
///     DepthRange: Unit PushConstants Unclamped;
///     Dialect: Webgpu Wgpu Dawn;
///     ExternalPlanes: OneOrTwo UpToThree One Two Three YcbcrSampler;
///     ExternalTextureLayout: Bytes272 Bytes288;
///     Feature: Extension Language Capability;
///     Planes: Rgba Yuv;
///     ResourceKind: UniformBuffer StorageBuffer Sampler Texture StorageTexture ExternalTexture
///         AccelerationStructure;
///     SampleType: Float Sint Uint Depth;
///     Slot: Builtin Location;
///     SpirvVersion: Auto V1_3 V1_4 V1_5 V1_6;
///     Type: Scalar Atomic Vector Matrix Array Struct Buffer;
/// }
/// ```
struct Enums;

/// Checks that each pattern, which lists every field, compiles with `..` and does not without it.
macro_rules! assert_rest_pattern_is_required {
    ($($name:ident $(:: $variant:ident)? { $($field:ident)* })*) => {
        $(
            #[doc = format_doctest!("", ".."; $name $($variant)? { $($field)* })]
            #[doc = format_doctest!("compile_fail", ""; $name $($variant)? { $($field)* })]
        )*
        struct Fields;
    };
}

macro_rules! format_doctest {
    ($mode:literal, $rest:literal; $name:ident $($variant:ident)? { $($field:ident)* }) => {
        concat!(
            "```", $mode, "\nuse wgslc::{reflection::*, *};\n",
            "fn check(value: ", stringify!($name), ") -> bool { matches!(value, ",
            stringify!($name $(:: $variant)?), " { ",
            $(stringify!($field), ": _, ",)* $rest, " }) }\n```",
        )
    };
}

// One macro declares all reflection types, so one structure and one variant represent them.
assert_rest_pattern_is_required! {
    Label { location message }
    Location { file span line column offset length }
    SampledPair { texture sampler }
    ResourceKind::Sampler { comparison }
}
