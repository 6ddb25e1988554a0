//! The description of a video frame, and its validation.

use super::{ColorSpace, FrameError, SampleAlignment, YuvEncoding};
use crate::ExternalPlanes;

/// A video frame, and its transform: crop, then rotation, then mirroring.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame {
    /// The textures that store the frame.
    pub planes: Planes,
    /// The visible rectangle, or `None` for the whole frame.
    pub crop: Option<Crop>,
    /// The rotation of the cropped image.
    pub rotation: Rotation,
    /// Whether the rotated image is mirrored horizontally.
    pub mirrored: bool,
    /// The colour space of its RGB, after any conversion from YUV.
    pub source: ColorSpace,
    /// The colour space of the values that the shader reads.
    pub destination: ColorSpace,
}

/// The textures of a frame. Sizes are width and height, in texels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Planes {
    /// One RGBA texture. Bind it, or any other 2D float texture, as each unused plane too.
    Rgba {
        /// The size of the texture.
        size: [u32; 2],
    },
    /// [`SemiPlanar`](Self::SemiPlanar) with [`SampleAlignment::HighBits`]: NV12 or P010.
    Yuv {
        /// The size of plane 0.
        luma_size: [u32; 2],
        /// The size of plane 1, which covers the same image.
        chroma_size: [u32; 2],
        /// The encoding of the texels.
        encoding: YuvEncoding,
    },
    /// Y in the red channel of plane 0; U and V in the red and green channels of plane 1.
    SemiPlanar {
        /// The size of plane 0.
        luma_size: [u32; 2],
        /// The size of plane 1, which covers the same image.
        chroma_size: [u32; 2],
        /// The encoding of the texels.
        encoding: YuvEncoding,
        /// The position of a sample in a 16-bit texel.
        alignment: SampleAlignment,
    },
    /// Y, U and V in the red channels of planes 0, 1 and 2: I420, I422 or I444.
    Planar {
        /// The size of plane 0.
        luma_size: [u32; 2],
        /// The size of planes 1 and 2, which cover the same image.
        chroma_size: [u32; 2],
        /// The encoding of the texels.
        encoding: YuvEncoding,
        /// The position of a sample in a 16-bit texel.
        alignment: SampleAlignment,
    },
    /// One image that is read through a sampler with a `VkSamplerYcbcrConversion`.
    YcbcrSampler {
        /// The size of the image.
        size: [u32; 2],
        /// `None` if the sampler converts to RGB. Otherwise the sampler's model is `RGB_IDENTITY`,
        /// and the shader decodes the samples with this encoding.
        encoding: Option<YuvEncoding>,
    },
}

/// A rectangle in texels of plane 0, whose first row is the top.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Crop {
    /// The top left texel.
    pub origin: [u32; 2],
    /// The width and height.
    pub size: [u32; 2],
}

/// A rotation by a multiple of 90 degrees.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Rotation {
    /// No rotation.
    #[default]
    None,
    /// The stored top row becomes the right column.
    Clockwise90,
    /// Upside down.
    Clockwise180,
    /// The stored top row becomes the left column.
    Clockwise270,
}

impl Frame {
    /// Creates a frame with no crop, rotation, mirroring or colour space conversion.
    pub const fn new(planes: Planes) -> Self {
        Self {
            planes,
            crop: None,
            rotation: Rotation::None,
            mirrored: false,
            source: ColorSpace::SRGB,
            destination: ColorSpace::SRGB,
        }
    }

    /// HD video, converted to sRGB: 8-bit, limited-range BT.709 with chroma at half the size.
    pub const fn nv12(size: [u32; 2]) -> Self {
        let (chroma_size, encoding) = (halve_size(size), YuvEncoding::BT709);
        let planes = Planes::Yuv { luma_size: size, chroma_size, encoding };
        Self { source: ColorSpace::BT709, ..Self::new(planes) }
    }

    /// The same as [`nv12`](Self::nv12), with U and V in separate planes.
    pub const fn i420(size: [u32; 2]) -> Self {
        let planes = Planes::Planar {
            luma_size: size,
            chroma_size: halve_size(size),
            encoding: YuvEncoding::BT709,
            alignment: SampleAlignment::LowBits,
        };
        Self { planes, ..Self::nv12(size) }
    }

    /// HDR video, converted to sRGB: 10-bit, limited-range BT.2100 HLG in the high bits of two
    /// planes, with chroma at half the size.
    pub const fn p010_hlg(size: [u32; 2]) -> Self {
        let (chroma_size, encoding) = (halve_size(size), YuvEncoding::BT2100);
        let planes = Planes::Yuv { luma_size: size, chroma_size, encoding };
        Self { source: ColorSpace::BT2100_HLG, ..Self::new(planes) }
    }

    pub(super) fn effective_crop(&self) -> Crop {
        self.crop.unwrap_or(Crop { origin: [0, 0], size: self.planes.sizes()[0] })
    }

    pub(super) fn validate(&self) -> Result<(), FrameError> {
        let sizes @ [luma_size, chroma_size] = self.planes.sizes();
        if let Some(&size) = sizes.iter().find(|size| size.contains(&0)) {
            return Err(FrameError::EmptyPlane(size));
        }
        if (0..2).any(|axis| chroma_size[axis] > luma_size[axis]) {
            return Err(FrameError::ChromaLargerThanLuma { luma_size, chroma_size });
        }
        let crop = self.effective_crop();
        if crop.size.contains(&0) {
            return Err(FrameError::EmptyCrop(crop));
        }
        if (0..2).any(|axis| crop.size[axis] > luma_size[axis].saturating_sub(crop.origin[axis])) {
            return Err(FrameError::CropOutsideFrame { crop, frame_size: luma_size });
        }
        if let Some(YuvEncoding { bits: bits @ (..8 | 17..), .. }) = self.planes.get_encoding() {
            return Err(FrameError::UnsupportedBits(bits));
        }
        match self.source.transfer.find_invalid_luminance() {
            Some(luminance) => Err(FrameError::InvalidLuminance(luminance)),
            None => Ok(()),
        }
    }
}

impl Planes {
    /// The sizes of planes 0 and 1. A single plane's size is repeated.
    pub(super) fn sizes(self) -> [[u32; 2]; 2] {
        match self {
            Self::Rgba { size } | Self::YcbcrSampler { size, .. } => [size; 2],
            Self::Yuv { luma_size, chroma_size, .. }
            | Self::SemiPlanar { luma_size, chroma_size, .. }
            | Self::Planar { luma_size, chroma_size, .. } => [luma_size, chroma_size],
        }
    }

    fn get_encoding(self) -> Option<YuvEncoding> {
        match self {
            Self::Rgba { .. } => None,
            Self::Yuv { encoding, .. }
            | Self::SemiPlanar { encoding, .. }
            | Self::Planar { encoding, .. } => Some(encoding),
            Self::YcbcrSampler { encoding, .. } => encoding,
        }
    }

    /// The values of the `planes` option that can read these planes. The first reads no others.
    pub(super) fn get_compatible_options(self) -> &'static [ExternalPlanes] {
        use ExternalPlanes::{One, OneOrTwo, Three, Two, UpToThree};
        match self {
            Self::Rgba { .. } => &[One, OneOrTwo, UpToThree],
            Self::Yuv { .. } | Self::SemiPlanar { .. } => &[Two, OneOrTwo, UpToThree],
            Self::Planar { .. } => &[Three, UpToThree],
            Self::YcbcrSampler { .. } => &[ExternalPlanes::YcbcrSampler],
        }
    }

    /// The block's `yuvToRgbConversionMatrix`, for validated planes.
    pub(super) fn compute_rgb_matrix(self) -> [[f32; 4]; 3] {
        match self {
            Self::Rgba { .. } => [[0.0; 4]; 3],
            Self::Yuv { encoding, .. } => encoding.compute_plane_matrix(SampleAlignment::HighBits),
            Self::SemiPlanar { encoding, alignment, .. }
            | Self::Planar { encoding, alignment, .. } => encoding.compute_plane_matrix(alignment),
            Self::YcbcrSampler { encoding: Some(encoding), .. } => {
                encoding.compute_sampler_matrix()
            }
            Self::YcbcrSampler { encoding: None, .. } => {
                [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0]]
            }
        }
    }
}

const fn halve_size([width, height]: [u32; 2]) -> [u32; 2] {
    [width.div_ceil(2), height.div_ceil(2)]
}
