//! The description of a video frame, and the parameter block that is computed from it.

use wgslc::external_texture::{
    ColorSpace, Crop, ExternalTextureBlock, Frame, Planes, Primaries, Rotation, SampleAlignment,
    Transfer, YuvEncoding, YuvMatrix, YuvRange,
};

use crate::extensible::{Extensible, read_extensible};
use crate::ffi::{Failure, Result, check_non_null, read_enum, run_operation};
use crate::{WgslcBinding, WgslcDiagnostics, WgslcExternalTextureOptions, WgslcStatus};

/// One RGBA image.
pub const WGSLC_FRAME_PLANES_RGBA: u32 = 0;
/// One image of Y, and one of U and V, as in NV12 and P010.
pub const WGSLC_FRAME_PLANES_SEMI_PLANAR: u32 = 1;
/// One image each of Y, U and V, as in I420.
pub const WGSLC_FRAME_PLANES_PLANAR: u32 = 2;
/// One image with a `VkSamplerYcbcrConversion` that converts it to RGB.
pub const WGSLC_FRAME_PLANES_YCBCR_SAMPLER: u32 = 3;
/// The same with the model `RGB_IDENTITY`. The shader converts from the frame's `encoding`.
pub const WGSLC_FRAME_PLANES_YCBCR_SAMPLER_RGB_IDENTITY: u32 = 4;

/// High-definition video.
pub const WGSLC_YUV_MATRIX_BT709: u32 = 0;
/// Standard-definition video, and JPEG.
pub const WGSLC_YUV_MATRIX_BT601: u32 = 1;
/// BT.2020 and BT.2100, with non-constant luminance.
pub const WGSLC_YUV_MATRIX_BT2020: u32 = 2;

/// With 8 bits, Y is from 16 to 235, and U and V are from 16 to 240.
pub const WGSLC_YUV_RANGE_LIMITED: u32 = 0;
/// Every code value.
pub const WGSLC_YUV_RANGE_FULL: u32 = 1;

/// A sample is in the high bits of a 16-bit texel, as in P010.
pub const WGSLC_SAMPLE_ALIGNMENT_HIGH_BITS: u32 = 0;
/// A sample is in the low bits of a 16-bit texel, as in FFmpeg's `yuv420p10`.
pub const WGSLC_SAMPLE_ALIGNMENT_LOW_BITS: u32 = 1;

/// BT.709, and sRGB.
pub const WGSLC_PRIMARIES_BT709: u32 = 0;
/// BT.601 with 525 lines, which is SMPTE 170M.
pub const WGSLC_PRIMARIES_BT601_NTSC: u32 = 1;
/// BT.601 with 625 lines.
pub const WGSLC_PRIMARIES_BT601_PAL: u32 = 2;
/// BT.2020 and BT.2100.
pub const WGSLC_PRIMARIES_BT2020: u32 = 3;
/// Display P3.
pub const WGSLC_PRIMARIES_DISPLAY_P3: u32 = 4;

/// The transfer function of sRGB and Display P3.
pub const WGSLC_TRANSFER_SRGB: u32 = 0;
/// The identity.
pub const WGSLC_TRANSFER_LINEAR: u32 = 1;
/// The camera curve that BT.601, BT.709 and BT.2020 share.
pub const WGSLC_TRANSFER_BT709: u32 = 2;
/// A power of 2.4.
pub const WGSLC_TRANSFER_BT1886: u32 = 3;
/// BT.2100's hybrid log-gamma. Only for a source, with the 288-byte layout.
pub const WGSLC_TRANSFER_HLG: u32 = 4;
/// BT.2100's perceptual quantizer. Only for a source, with the 288-byte layout.
pub const WGSLC_TRANSFER_PQ: u32 = 5;

/// No rotation.
pub const WGSLC_ROTATION_NONE: u32 = 0;
/// The stored top row becomes the right column.
pub const WGSLC_ROTATION_CLOCKWISE_90: u32 = 1;
/// Upside down.
pub const WGSLC_ROTATION_CLOCKWISE_180: u32 = 2;
/// The stored top row becomes the left column.
pub const WGSLC_ROTATION_CLOCKWISE_270: u32 = 3;

/// The size of the largest layout of the parameter block, in bytes.
pub const WGSLC_MAX_EXTERNAL_TEXTURE_BLOCK_SIZE: usize = 288;

/// A video frame, and its transform: crop, then rotation, then mirroring. If only `size` is not
/// zero, it is an RGBA image that is read unchanged.
#[repr(C)]
pub struct WgslcFrame {
    /// One of the `WGSLC_FRAME_PLANES_` values.
    pub planes: u32,
    /// The width and height of plane 0.
    pub size: [u32; 2],
    /// The width and height of each further plane. Ignored if there is one image.
    pub chroma_size: [u32; 2],
    /// The encoding of Y, U and V. Ignored if the image is read as RGB.
    pub encoding: WgslcYuvEncoding,
    /// One of the `WGSLC_SAMPLE_ALIGNMENT_` values. Ignored with 8 bits, or if there is one image.
    pub alignment: u32,
    /// The visible rectangle. If null, the whole frame.
    pub crop: *const WgslcCrop,
    /// One of the `WGSLC_ROTATION_` values.
    pub rotation: u32,
    /// Whether the rotated image is mirrored horizontally.
    pub mirrored: bool,
    /// The color space of its RGB, after any conversion from YUV.
    pub source: WgslcColorSpace,
    /// The color space of the values that the shader reads.
    pub destination: WgslcColorSpace,
}

/// The encoding of RGB as Y, U and V. All zeros is 8-bit, limited-range BT.709.
#[repr(C)]
pub struct WgslcYuvEncoding {
    /// One of the `WGSLC_YUV_MATRIX_` values.
    pub matrix: u32,
    /// One of the `WGSLC_YUV_RANGE_` values.
    pub range: u32,
    /// Bits in a sample: 8 for 8-bit textures, or up to 16 for 16-bit ones. 0 selects 8.
    pub bits: u32,
}

/// A rectangle in texels of plane 0, whose first row is the top.
#[repr(C)]
pub struct WgslcCrop {
    /// The top left texel.
    pub origin: [u32; 2],
    /// The width and height.
    pub size: [u32; 2],
}

/// An RGB color space. All zeros is sRGB.
#[repr(C)]
pub struct WgslcColorSpace {
    /// One of the `WGSLC_PRIMARIES_` values.
    pub primaries: u32,
    /// One of the `WGSLC_TRANSFER_` values.
    pub transfer: u32,
    /// For HLG, the display's peak luminance in cd/m2. 0 selects 1000.
    pub peak_luminance: u32,
    /// For HLG and PQ, the luminance in cd/m2 that becomes 1.0. 0 selects 203.
    pub reference_white: u32,
}

/// The contents of an external texture's uniform buffer.
#[repr(C)]
pub struct WgslcExternalTextureBlock {
    /// The block, followed by zeros.
    pub bytes: [u8; WGSLC_MAX_EXTERNAL_TEXTURE_BLOCK_SIZE],
    /// The size of the block in bytes, which depends on its layout.
    pub size: usize,
    /// The result of `textureDimensions`.
    pub dimensions: [u32; 2],
}

const MATRICES: &[(u32, YuvMatrix)] = &[
    (WGSLC_YUV_MATRIX_BT709, YuvMatrix::Bt709),
    (WGSLC_YUV_MATRIX_BT601, YuvMatrix::Bt601),
    (WGSLC_YUV_MATRIX_BT2020, YuvMatrix::Bt2020),
];

const RANGES: &[(u32, YuvRange)] =
    &[(WGSLC_YUV_RANGE_LIMITED, YuvRange::Limited), (WGSLC_YUV_RANGE_FULL, YuvRange::Full)];

const ALIGNMENTS: &[(u32, SampleAlignment)] = &[
    (WGSLC_SAMPLE_ALIGNMENT_HIGH_BITS, SampleAlignment::HighBits),
    (WGSLC_SAMPLE_ALIGNMENT_LOW_BITS, SampleAlignment::LowBits),
];

const PRIMARIES: &[(u32, Primaries)] = &[
    (WGSLC_PRIMARIES_BT709, Primaries::Bt709),
    (WGSLC_PRIMARIES_BT601_NTSC, Primaries::Bt601Ntsc),
    (WGSLC_PRIMARIES_BT601_PAL, Primaries::Bt601Pal),
    (WGSLC_PRIMARIES_BT2020, Primaries::Bt2020),
    (WGSLC_PRIMARIES_DISPLAY_P3, Primaries::DisplayP3),
];

const ROTATIONS: &[(u32, Rotation)] = &[
    (WGSLC_ROTATION_NONE, Rotation::None),
    (WGSLC_ROTATION_CLOCKWISE_90, Rotation::Clockwise90),
    (WGSLC_ROTATION_CLOCKWISE_180, Rotation::Clockwise180),
    (WGSLC_ROTATION_CLOCKWISE_270, Rotation::Clockwise270),
];

fn replace_zero(value: u32, default: u32) -> u32 {
    if value == 0 { default } else { value }
}

// SAFETY: each member is an integer, a `bool` or a raw pointer, or a structure of those.
unsafe impl Extensible for WgslcFrame {
    const MIN_SIZE: usize = std::mem::offset_of!(Self, crop);
}

impl WgslcFrame {
    unsafe fn to_frame(&self) -> Result<Frame> {
        let crop = unsafe { self.crop.as_ref() };
        Ok(Frame {
            planes: self.read_planes()?,
            crop: crop.map(|&WgslcCrop { origin, size }| Crop { origin, size }),
            rotation: read_enum("WgslcFrame.rotation", self.rotation, ROTATIONS)?,
            mirrored: self.mirrored,
            source: self.source.to_color_space()?,
            destination: self.destination.to_color_space()?,
        })
    }

    fn read_planes(&self) -> Result<Planes> {
        let encoding = YuvEncoding {
            matrix: read_enum("WgslcYuvEncoding.matrix", self.encoding.matrix, MATRICES)?,
            range: read_enum("WgslcYuvEncoding.range", self.encoding.range, RANGES)?,
            bits: replace_zero(self.encoding.bits, 8),
        };
        let alignment = read_enum("WgslcFrame.alignment", self.alignment, ALIGNMENTS)?;
        let (size @ luma_size, chroma_size) = (self.size, self.chroma_size);
        let variants = [
            (WGSLC_FRAME_PLANES_RGBA, Planes::Rgba { size }),
            (
                WGSLC_FRAME_PLANES_SEMI_PLANAR,
                Planes::SemiPlanar { luma_size, chroma_size, encoding, alignment },
            ),
            (
                WGSLC_FRAME_PLANES_PLANAR,
                Planes::Planar { luma_size, chroma_size, encoding, alignment },
            ),
            (WGSLC_FRAME_PLANES_YCBCR_SAMPLER, Planes::YcbcrSampler { size, encoding: None }),
            (
                WGSLC_FRAME_PLANES_YCBCR_SAMPLER_RGB_IDENTITY,
                Planes::YcbcrSampler { size, encoding: Some(encoding) },
            ),
        ];
        read_enum("WgslcFrame.planes", self.planes, &variants)
    }
}

impl WgslcColorSpace {
    fn to_color_space(&self) -> Result<ColorSpace> {
        let peak_luminance = replace_zero(self.peak_luminance, Transfer::DEFAULT_PEAK_LUMINANCE);
        let reference_white = replace_zero(self.reference_white, Transfer::DEFAULT_REFERENCE_WHITE);
        let transfers = [
            (WGSLC_TRANSFER_SRGB, Transfer::Srgb),
            (WGSLC_TRANSFER_LINEAR, Transfer::Linear),
            (WGSLC_TRANSFER_BT709, Transfer::Bt709),
            (WGSLC_TRANSFER_BT1886, Transfer::Bt1886),
            (WGSLC_TRANSFER_HLG, Transfer::Hlg { peak_luminance, reference_white }),
            (WGSLC_TRANSFER_PQ, Transfer::Pq { reference_white }),
        ];
        Ok(ColorSpace {
            primaries: read_enum("WgslcColorSpace.primaries", self.primaries, PRIMARIES)?,
            transfer: read_enum("WgslcColorSpace.transfer", self.transfer, &transfers)?,
        })
    }
}

/// Computes the parameter block of `frame`, for a shader that was compiled with `options`.
///
/// `options` may be null for the defaults. `declared` is the texture's `@group` and `@binding`, to
/// look up in `planes_by_binding`; if it is null, `planes` applies. `diagnostics` may be null.
/// A frame that is invalid, or that the options cannot express, is
/// `WGSLC_STATUS_INVALID_ARGUMENT`, and leaves `*block` unchanged.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wgslc_compute_external_texture_block_sized(
    frame: *const WgslcFrame,
    frame_size: usize,
    options: *const WgslcExternalTextureOptions,
    declared: *const WgslcBinding,
    block: *mut WgslcExternalTextureBlock,
    diagnostics: *mut *mut WgslcDiagnostics,
) -> WgslcStatus {
    let operation = || unsafe {
        check_non_null("block", block)?;
        let frame = read_extensible("frame", frame, frame_size)?.to_frame()?;
        let options = options.as_ref().map(|options| options.to_options());
        let options = options.transpose()?.unwrap_or_default();
        let result = match declared.as_ref() {
            Some(&declared) => ExternalTextureBlock::for_binding(&frame, &options, declared.into()),
            None => ExternalTextureBlock::new(&frame, &options),
        };
        let computed = result.map_err(|error| Failure::invalid_argument(error.to_string()))?;
        let (contents, dimensions) = (computed.to_bytes(), computed.dimensions());
        let mut bytes = [0; WGSLC_MAX_EXTERNAL_TEXTURE_BLOCK_SIZE];
        bytes[..contents.len()].copy_from_slice(&contents);
        block.write(WgslcExternalTextureBlock { bytes, size: contents.len(), dimensions });
        Ok(())
    };
    unsafe { run_operation(diagnostics, operation) }
}
