//! The options that choose how `texture_external` is lowered.

use wgslc::{ExternalPlanes, ExternalTextureLayout, ExternalTextureOptions};

use crate::WgslcBinding;
use crate::extensible::check_unknown_members;
use crate::ffi::{Result, read_enum, read_slice};

/// Tint's layout of September 2024, which has gamma transfer functions only.
pub const WGSLC_EXTERNAL_TEXTURE_LAYOUT_BYTES_272: u32 = 0;
/// Tint's current layout, which adds HLG, PQ and an OOTF.
pub const WGSLC_EXTERNAL_TEXTURE_LAYOUT_BYTES_288: u32 = 1;

/// Two images. The parameter block says whether the frame has one plane or two.
pub const WGSLC_EXTERNAL_PLANES_ONE_OR_TWO: u32 = 0;
/// Three images. The parameter block says whether the frame has one, two or three planes.
pub const WGSLC_EXTERNAL_PLANES_UP_TO_THREE: u32 = 1;
/// One RGBA image.
pub const WGSLC_EXTERNAL_PLANES_ONE: u32 = 2;
/// One image of Y, and one of U and V.
pub const WGSLC_EXTERNAL_PLANES_TWO: u32 = 3;
/// One image each of Y, U and V.
pub const WGSLC_EXTERNAL_PLANES_THREE: u32 = 4;
/// One combined image sampler, whose immutable sampler has a `VkSamplerYcbcrConversion`.
pub const WGSLC_EXTERNAL_PLANES_YCBCR_SAMPLER: u32 = 5;

const LAYOUTS: &[(u32, ExternalTextureLayout)] = &[
    (WGSLC_EXTERNAL_TEXTURE_LAYOUT_BYTES_272, ExternalTextureLayout::Bytes272),
    (WGSLC_EXTERNAL_TEXTURE_LAYOUT_BYTES_288, ExternalTextureLayout::Bytes288),
];

const PLANES: &[(u32, ExternalPlanes)] = &[
    (WGSLC_EXTERNAL_PLANES_ONE_OR_TWO, ExternalPlanes::OneOrTwo),
    (WGSLC_EXTERNAL_PLANES_UP_TO_THREE, ExternalPlanes::UpToThree),
    (WGSLC_EXTERNAL_PLANES_ONE, ExternalPlanes::One),
    (WGSLC_EXTERNAL_PLANES_TWO, ExternalPlanes::Two),
    (WGSLC_EXTERNAL_PLANES_THREE, ExternalPlanes::Three),
    (WGSLC_EXTERNAL_PLANES_YCBCR_SAMPLER, ExternalPlanes::YcbcrSampler),
];

/// How each `texture_external` is lowered. Zero is the default value of every member.
#[repr(C)]
pub struct WgslcExternalTextureOptions {
    /// The layout of every parameter block: one of the `WGSLC_EXTERNAL_TEXTURE_LAYOUT_` values.
    pub layout: u32,
    /// The images that the host binds: one of the `WGSLC_EXTERNAL_PLANES_` values.
    pub planes: u32,
    /// The external textures that have another value than `planes`.
    pub planes_by_binding: *const WgslcBindingPlanes,
    /// The length of `planes_by_binding`.
    pub planes_by_binding_count: usize,
    /// Emit no transfer functions and no gamut matrix.
    pub skip_color_conversion: bool,
    /// Must be zero. Later versions take new members from these bytes.
    pub reserved: [u8; 39],
}

/// The images that the host binds for one external texture.
#[repr(C)]
pub struct WgslcBindingPlanes {
    /// The texture's `@group` and `@binding`.
    pub declared: WgslcBinding,
    /// One of the `WGSLC_EXTERNAL_PLANES_` values.
    pub planes: u32,
}

impl WgslcExternalTextureOptions {
    pub(crate) unsafe fn to_options(&self) -> Result<ExternalTextureOptions> {
        check_unknown_members("WgslcExternalTextureOptions.reserved", 0, &self.reserved)?;
        let name = "WgslcExternalTextureOptions.planes_by_binding";
        let entries =
            unsafe { read_slice(name, self.planes_by_binding, self.planes_by_binding_count)? };
        let entries = entries.iter().map(|&WgslcBindingPlanes { declared, planes }| {
            Ok((declared.into(), read_enum("WgslcBindingPlanes.planes", planes, PLANES)?))
        });
        Ok(ExternalTextureOptions {
            layout: read_enum("WgslcExternalTextureOptions.layout", self.layout, LAYOUTS)?,
            planes: read_enum("WgslcExternalTextureOptions.planes", self.planes, PLANES)?,
            planes_by_binding: entries.collect::<Result<_>>()?,
            skip_color_conversion: self.skip_color_conversion,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_variant_has_a_constant_and_fits_the_block() {
        assert!(LAYOUTS.iter().map(|(_, layout)| layout).eq(ExternalTextureLayout::ALL));
        assert!(PLANES.iter().map(|(_, planes)| planes).eq(ExternalPlanes::ALL));
        let max_size = LAYOUTS.iter().map(|(_, layout)| layout.size() as usize).max();
        assert_eq!(max_size, Some(crate::WGSLC_MAX_EXTERNAL_TEXTURE_BLOCK_SIZE));
    }
}
