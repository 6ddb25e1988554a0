//! The errors of the parameter builder.

use super::Crop;
use super::transfer::MAX_LUMINANCE;
use crate::ExternalPlanes;

/// Why a [`Frame`](super::Frame) is invalid, or why the options cannot express it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FrameError {
    /// A plane of this size has no texels.
    #[error("a {} plane has no texels", format_size(.0))]
    EmptyPlane([u32; 2]),
    /// Plane 1 is wider or taller than plane 0.
    #[error(
        "the {} chroma plane is larger than the {} luma plane",
        format_size(.chroma_size),
        format_size(.luma_size)
    )]
    #[non_exhaustive]
    ChromaLargerThanLuma {
        /// The size of plane 0.
        luma_size: [u32; 2],
        /// The size of plane 1.
        chroma_size: [u32; 2],
    },
    /// The crop has no texels.
    #[error("a {} crop has no texels", format_size(&.0.size))]
    EmptyCrop(Crop),
    /// The crop does not lie within plane 0.
    #[error(
        "the {} crop at ({}, {}) reaches outside the {} frame",
        format_size(&.crop.size),
        .crop.origin[0],
        .crop.origin[1],
        format_size(.frame_size)
    )]
    #[non_exhaustive]
    CropOutsideFrame {
        /// The crop.
        crop: Crop,
        /// The size of plane 0.
        frame_size: [u32; 2],
    },
    /// [`YuvEncoding::bits`](super::YuvEncoding::bits) is not from 8 to 16.
    #[error("a YUV sample must have from 8 to 16 bits, not {0}")]
    UnsupportedBits(u32),
    /// A peak luminance or reference white is out of range.
    #[error(
        "`peak_luminance` and `reference_white` must be from 1 to {MAX_LUMINANCE} cd/m², not {0}"
    )]
    InvalidLuminance(u32),
    /// The destination is HLG or PQ, and differs from the source.
    #[error("no layout can encode HLG or PQ, so an HDR `destination` must equal `source`")]
    HdrDestination,
    /// The source is HLG or PQ, and the layout has gamma transfer functions only.
    #[error("decoding HLG or PQ requires the option `external_textures.layout` to be `Bytes288`")]
    HdrNeedsLayout,
    /// The shader has no code for the frame's planes.
    #[error(
        "the frame requires `{required:?}`, but the option `external_textures.{}` is `{configured:?}`",
        if *.is_override { "planes_by_binding" } else { "planes" }
    )]
    #[non_exhaustive]
    PlanesMismatch {
        /// The value of the option that accepts exactly the frame's planes.
        required: ExternalPlanes,
        /// The value of the option.
        configured: ExternalPlanes,
        /// Whether `configured` is from `planes_by_binding`.
        is_override: bool,
    },
    /// The source and destination differ, and the shader has no code to convert between them.
    #[error(
        "`source` differs from `destination`, but the option \
         `external_textures.skip_color_conversion` is set"
    )]
    ConversionSkipped,
}

fn format_size([width, height]: &[u32; 2]) -> String {
    format!("{width}x{height}")
}
