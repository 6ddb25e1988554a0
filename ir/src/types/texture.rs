//! Texture and sampler types.
// WGSL: Texture and Sampler Types

use super::{Access, TexelFormat};
use crate::{Scalar, named_enum};

named_enum! {
    pub enum SamplerKind {
        NonComparison = "sampler",
        Comparison = "sampler_comparison",
    }
}

named_enum! {
    /// The dimensionality of a texture view.
    pub enum Dimension {
        D1 = "1d",
        D2 = "2d",
        D2Array = "2d_array",
        D3 = "3d",
        Cube = "cube",
        CubeArray = "cube_array",
    }
}

impl Dimension {
    /// Whether the texture has array layers.
    pub const fn is_arrayed(self) -> bool {
        matches!(self, Self::D2Array | Self::CubeArray)
    }

    /// The component count of a coordinate, excluding the array layer.
    const fn coordinate_component_count(self) -> u32 {
        match self {
            Self::D1 => 1,
            Self::D2 | Self::D2Array => 2,
            Self::D3 | Self::Cube | Self::CubeArray => 3,
        }
    }

    /// The component count of a size, excluding the layer count.
    pub const fn size_component_count(self) -> u32 {
        match self {
            Self::Cube | Self::CubeArray => 2,
            _ => self.coordinate_component_count(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Texture {
    pub dimension: Dimension,
    pub class: TextureClass,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TextureClass {
    Sampled(Scalar),
    Multisampled(Scalar),
    Depth,
    DepthMultisampled,
    Storage(TexelFormat, Access),
    /// In the lowered form, a combined image sampler that has a Y'CbCr conversion. Any other
    /// external texture is lowered to sampled planes.
    External,
}

impl TextureClass {
    /// The shader type of a channel.
    pub const fn scalar(self) -> Scalar {
        match self {
            Self::Sampled(scalar) | Self::Multisampled(scalar) => scalar,
            Self::Storage(format, _) => format.scalar(),
            Self::Depth | Self::DepthMultisampled | Self::External => Scalar::F32,
        }
    }

    pub const fn is_depth(self) -> bool {
        matches!(self, Self::Depth | Self::DepthMultisampled)
    }

    pub const fn is_multisampled(self) -> bool {
        matches!(self, Self::Multisampled(_) | Self::DepthMultisampled)
    }

    /// Whether the texture has mip levels.
    pub const fn has_mip_levels(self) -> bool {
        matches!(self, Self::Sampled(_) | Self::Depth)
    }
}
