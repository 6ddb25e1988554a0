//! The options that choose how `texture_external` is lowered.

use std::collections::BTreeMap;
use wgslc_ir::Binding;

/// How each `texture_external` is lowered.
///
/// Fields may be added in any release, so end a literal with `..Default::default()`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ExternalTextureOptions {
    /// The layout of every parameter block.
    pub layout: ExternalTextureLayout,
    /// The planes that the host binds, for each texture that `planes_by_binding` omits.
    pub planes: ExternalPlanes,
    /// Maps an external texture's declared binding to the planes that the host binds for it.
    pub planes_by_binding: BTreeMap<Binding, ExternalPlanes>,
    /// Emit no transfer functions and no gamut matrix, as if every parameter block had
    /// `doYuvToRgbConversionOnly` set.
    pub skip_color_conversion: bool,
}

impl ExternalTextureOptions {
    /// Returns the planes of the external texture that is declared at `declared`.
    pub fn get_planes(&self, declared: Binding) -> ExternalPlanes {
        self.planes_by_binding.get(&declared).copied().unwrap_or(self.planes)
    }
}

wgslc_ir::named_enum! {
    /// The layout of an external texture's uniform block of parameters.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum ExternalTextureLayout {
        /// Tint's layout of September 2024, which has gamma transfer functions only.
        #[default]
        Bytes272 = "272",
        /// Tint's current layout, which adds HLG, PQ and an OOTF.
        Bytes288 = "288",
    }
}

impl ExternalTextureLayout {
    /// The size of the block in bytes.
    pub const fn size(self) -> u32 {
        match self {
            Self::Bytes272 => 272,
            Self::Bytes288 => 288,
        }
    }
}

wgslc_ir::named_enum! {
    /// The images that the host binds for an external texture.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum ExternalPlanes {
        /// Two images. The block's `numPlanes` chooses between `One` and `Two`.
        #[default]
        OneOrTwo = "one_or_two",
        /// Three images. The block's `numPlanes` chooses between `One`, `Two` and `Three`.
        UpToThree = "up_to_three",
        /// One RGBA image.
        One = "one",
        /// Y in the red channel of plane 0, and U and V in the red and green channels of plane 1.
        Two = "two",
        /// Y, U and V in the red channels of three images.
        Three = "three",
        /// One combined image sampler, whose immutable sampler has a `VkSamplerYcbcrConversion`.
        YcbcrSampler = "ycbcr_sampler",
    }
}

impl ExternalPlanes {
    /// The number of image bindings, including the texture's own.
    pub const fn image_count(self) -> usize {
        match self {
            Self::One | Self::YcbcrSampler => 1,
            Self::OneOrTwo | Self::Two => 2,
            Self::UpToThree | Self::Three => 3,
        }
    }
}
