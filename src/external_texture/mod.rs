//! Computes the uniform parameter block of a `texture_external` from a description of the video
//! frame.
//!
//! ```
//! use wgslc::external_texture::{ExternalTextureBlock, Frame, Rotation};
//!
//! let mut options = wgslc::Options::default();
//! options.external_textures.layout = wgslc::ExternalTextureLayout::Bytes288;
//!
//! let frame = Frame { rotation: Rotation::Clockwise90, ..Frame::p010_hlg([1920, 1080]) };
//! let block = ExternalTextureBlock::new(&frame, &options.external_textures)?;
//! assert_eq!(block.dimensions(), [1080, 1920]);
//! assert_eq!(block.to_bytes().len(), 288);
//! # Ok::<(), wgslc::external_texture::FrameError>(())
//! ```

mod block;
mod color;
mod error;
mod frame;
mod geometry;
mod transfer;

pub use block::ExternalTextureBlock;
pub use color::{ColorSpace, Primaries, SampleAlignment, YuvEncoding, YuvMatrix, YuvRange};
pub use error::FrameError;
pub use frame::{Crop, Frame, Planes, Rotation};
pub use transfer::{Transfer, TransferMode, TransferParams};

use crate::{ExternalTextureLayout, ExternalTextureOptions};

/// Runs the manual's example.
#[cfg(doctest)]
#[doc = include_str!("../../docs/external-textures.md")]
struct Manual;

/// The members that every layout of the uniform block has, which are all of the default layout.
/// Matrices are lists of columns.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ExternalTextureParams {
    /// With 1, plane 0 is RGBA. With 3, the planes are Y, U and V. Otherwise they are Y and UV.
    pub num_planes: u32,
    /// Whether to skip `decode`, `gamut` and `encode`.
    pub yuv_to_rgb_only: bool,
    /// For each of red, green and blue: the weights of Y, U and V, and then an offset.
    pub yuv_to_rgb: [[f32; 4]; 3],
    /// From the source's RGB to linear light.
    pub decode: TransferParams,
    /// From linear light to the destination's RGB.
    pub encode: TransferParams,
    /// From the source's primaries to the destination's.
    pub gamut: [[f32; 3]; 3],
    /// The affine map from the shader's coordinates in 0 to 1 to those of the planes.
    pub sample_transform: [[f32; 2]; 3],
    /// The affine map from the shader's texel coordinates to those of plane 0.
    pub load_transform: [[f32; 2]; 3],
    /// The minimum and maximum coordinates at which plane 0 is sampled.
    pub plane0_rect: [[f32; 2]; 2],
    /// The same for planes 1 and 2.
    pub plane1_rect: [[f32; 2]; 2],
    /// The maximum texel coordinates in the shader: the texture's dimensions minus one.
    pub last_texel: [u32; 2],
    /// The size of plane 1 divided by that of plane 0.
    pub plane1_factor: [f32; 2],
}

impl ExternalTextureParams {
    /// The size of the default layout in bytes.
    pub const SIZE: usize = ExternalTextureLayout::Bytes272.size() as usize;

    /// Computes the block for `frame` and the default options. [`ExternalTextureBlock`] accepts
    /// any options.
    pub fn new(frame: &Frame) -> Result<Self, FrameError> {
        Ok(ExternalTextureBlock::new(frame, &ExternalTextureOptions::default())?.params)
    }

    /// The result of `textureDimensions`.
    pub fn dimensions(&self) -> [u32; 2] {
        self.last_texel.map(|last| last.wrapping_add(1))
    }

    /// Returns the contents of the uniform buffer, in the default layout.
    pub fn to_bytes(&self) -> [u8; Self::SIZE] {
        let mut bytes = [0; Self::SIZE];
        ExternalTextureBlock::from_params(*self, ExternalTextureLayout::Bytes272)
            .write_bytes(&mut bytes);
        bytes
    }
}
