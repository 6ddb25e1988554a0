//! The table of texel formats.
// WGSL: Texel Formats

use crate::{Dialect, LanguageFeature, Scalar, named_enum};
use spirv::ImageFormat;

/// The SPIR-V capability that a storage image of a format requires.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FormatSupport {
    Basic,
    /// `StorageImageExtendedFormats`.
    Extended,
    /// SPIR-V has no such image format, so reads and writes need the `WithoutFormat` capabilities.
    WithoutFormat,
    /// `Int64ImageEXT`.
    Int64,
}

/// Which WGSL feature level has the format.
enum Tier {
    Core,
    Tier1,
}

struct FormatInfo {
    scalar: Scalar,
    tier: Tier,
    image_format: ImageFormat,
    support: FormatSupport,
}

macro_rules! texel_formats {
    ($($format:ident = $name:literal, $scalar:ident, $tier:ident, $image:ident, $support:ident;)*) => {
        named_enum! {
            /// The format of a storage texture.
            pub enum TexelFormat { $($format = $name,)* }
        }

        /// Expands to `$callback! { Rgba8Unorm Rgba8Snorm .. }`, with every texel format.
        #[macro_export]
        macro_rules! with_texel_formats {
            ($callback:ident) => { $callback! { $($format)* } };
        }

        impl TexelFormat {
            const fn info(self) -> FormatInfo {
                match self {
                    $(Self::$format => FormatInfo {
                        scalar: Scalar::$scalar,
                        tier: Tier::$tier,
                        image_format: ImageFormat::$image,
                        support: FormatSupport::$support,
                    },)*
                }
            }
        }
    };
}

texel_formats! {
    // variant = spelling, channel type, tier, SPIR-V image format, device requirement
    Rgba8Unorm = "rgba8unorm", F32, Core, Rgba8, Basic;
    Rgba8Snorm = "rgba8snorm", F32, Core, Rgba8Snorm, Basic;
    Rgba8Uint = "rgba8uint", U32, Core, Rgba8ui, Basic;
    Rgba8Sint = "rgba8sint", I32, Core, Rgba8i, Basic;
    Rgba16Uint = "rgba16uint", U32, Core, Rgba16ui, Basic;
    Rgba16Sint = "rgba16sint", I32, Core, Rgba16i, Basic;
    Rgba16Float = "rgba16float", F32, Core, Rgba16f, Basic;
    R32Uint = "r32uint", U32, Core, R32ui, Basic;
    R32Sint = "r32sint", I32, Core, R32i, Basic;
    R32Float = "r32float", F32, Core, R32f, Basic;
    Rg32Uint = "rg32uint", U32, Core, Rg32ui, Extended;
    Rg32Sint = "rg32sint", I32, Core, Rg32i, Extended;
    Rg32Float = "rg32float", F32, Core, Rg32f, Extended;
    Rgba32Uint = "rgba32uint", U32, Core, Rgba32ui, Basic;
    Rgba32Sint = "rgba32sint", I32, Core, Rgba32i, Basic;
    Rgba32Float = "rgba32float", F32, Core, Rgba32f, Basic;
    Bgra8Unorm = "bgra8unorm", F32, Core, Unknown, WithoutFormat;
    Rgba16Unorm = "rgba16unorm", F32, Tier1, Rgba16, Extended;
    Rgba16Snorm = "rgba16snorm", F32, Tier1, Rgba16Snorm, Extended;
    Rg8Unorm = "rg8unorm", F32, Tier1, Rg8, Extended;
    Rg8Snorm = "rg8snorm", F32, Tier1, Rg8Snorm, Extended;
    Rg8Uint = "rg8uint", U32, Tier1, Rg8ui, Extended;
    Rg8Sint = "rg8sint", I32, Tier1, Rg8i, Extended;
    Rg16Unorm = "rg16unorm", F32, Tier1, Rg16, Extended;
    Rg16Snorm = "rg16snorm", F32, Tier1, Rg16Snorm, Extended;
    Rg16Uint = "rg16uint", U32, Tier1, Rg16ui, Extended;
    Rg16Sint = "rg16sint", I32, Tier1, Rg16i, Extended;
    Rg16Float = "rg16float", F32, Tier1, Rg16f, Extended;
    R8Unorm = "r8unorm", F32, Tier1, R8, Extended;
    R8Snorm = "r8snorm", F32, Tier1, R8Snorm, Extended;
    R8Uint = "r8uint", U32, Tier1, R8ui, Extended;
    R8Sint = "r8sint", I32, Tier1, R8i, Extended;
    R16Unorm = "r16unorm", F32, Tier1, R16, Extended;
    R16Snorm = "r16snorm", F32, Tier1, R16Snorm, Extended;
    R16Uint = "r16uint", U32, Tier1, R16ui, Extended;
    R16Sint = "r16sint", I32, Tier1, R16i, Extended;
    R16Float = "r16float", F32, Tier1, R16f, Extended;
    Rgb10a2Unorm = "rgb10a2unorm", F32, Tier1, Rgb10A2, Extended;
    Rgb10a2Uint = "rgb10a2uint", U32, Tier1, Rgb10a2ui, Extended;
    Rg11b10Ufloat = "rg11b10ufloat", F32, Tier1, R11fG11fB10f, Extended;
    // The `wgpu` dialect.
    R64Uint = "r64uint", U64, Core, R64ui, Int64;
}

impl TexelFormat {
    /// The dialect that defines the format.
    #[inline]
    pub const fn dialect(self) -> Dialect {
        Dialect::from_row(self as usize, Self::R64Uint as usize)
    }

    /// The shader type of a channel.
    pub const fn scalar(self) -> Scalar {
        self.info().scalar
    }

    /// The language feature that adds the format, unless it is in core WGSL.
    pub const fn feature(self) -> Option<LanguageFeature> {
        match self.info().tier {
            Tier::Core => None,
            Tier::Tier1 => Some(LanguageFeature::TextureFormatsTier1),
        }
    }

    /// The SPIR-V image format.
    pub const fn image_format(self) -> ImageFormat {
        self.info().image_format
    }

    /// The SPIR-V capability that the format requires.
    pub const fn support(self) -> FormatSupport {
        self.info().support
    }
}
