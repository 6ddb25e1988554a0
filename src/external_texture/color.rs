//! YUV encodings and RGB colour spaces. Every matrix is derived from the constants that define
//! its standard.

use super::Transfer;

/// The encoding of RGB as Y, U and V texels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct YuvEncoding {
    /// The weights of red, green and blue in Y.
    pub matrix: YuvMatrix,
    /// The codes of black and white.
    pub range: YuvRange,
    /// Bits in a sample: 8 for 8-bit textures, or up to 16 for 16-bit ones.
    pub bits: u32,
}

/// The position of a sample of 9 to 15 bits in a 16-bit texel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SampleAlignment {
    /// The most significant bits, as in P010 from a hardware decoder.
    #[default]
    HighBits,
    /// The least significant bits, as in `yuv420p10` from a software decoder.
    LowBits,
}

/// The standard that gives the weights of red, green and blue in luma.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum YuvMatrix {
    /// Standard-definition video, and JPEG.
    Bt601,
    /// High-definition video.
    Bt709,
    /// Ultra-high-definition video, with non-constant luminance.
    Bt2020,
}

/// The range of code values in a sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum YuvRange {
    /// With 8 bits, Y is from 16 to 235, and U and V are from 16 to 240.
    Limited,
    /// Every code value.
    Full,
}

/// An RGB colour space.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ColorSpace {
    /// The colour primaries.
    pub primaries: Primaries,
    /// The transfer function.
    pub transfer: Transfer,
}

/// A set of colour primaries. The white point is always D65.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Primaries {
    /// BT.601 with 525 lines, which is SMPTE 170M.
    Bt601Ntsc,
    /// BT.601 with 625 lines.
    Bt601Pal,
    /// BT.709, and sRGB.
    Bt709,
    /// BT.2020.
    Bt2020,
    /// Display P3.
    DisplayP3,
}

impl YuvEncoding {
    /// 8-bit, limited-range BT.709.
    pub const BT709: Self = Self { matrix: YuvMatrix::Bt709, range: YuvRange::Limited, bits: 8 };
    /// 10-bit, limited-range BT.2020, which is the usual encoding of BT.2100 video.
    pub const BT2100: Self = Self { matrix: YuvMatrix::Bt2020, bits: 10, ..Self::BT709 };

    /// The matrix for planes that are 8-bit or 16-bit unorm textures.
    pub(super) fn compute_plane_matrix(self, alignment: SampleAlignment) -> [[f32; 4]; 3] {
        self.compute_rgb_matrix(match (self.bits, alignment) {
            (8, _) => 255.0,
            (bits, SampleAlignment::HighBits) => 65535.0 / f64::from(1u32 << (16 - bits)),
            (_, SampleAlignment::LowBits) => 65535.0,
        })
    }

    /// The matrix for a YCbCr sampler whose model is `RGB_IDENTITY`. Vulkan normalizes each sample
    /// by its own bit depth, and returns V, Y and U in red, green and blue.
    pub(super) fn compute_sampler_matrix(self) -> [[f32; 4]; 3] {
        let matrix = self.compute_rgb_matrix(f64::from((1u32 << self.bits) - 1));
        matrix.map(|[y, u, v, offset]| [v, y, u, offset])
    }

    /// For each of red, green and blue: the weights of the Y, U and V texels, and an offset.
    /// `unorm_scale` is the code that the shader reads as 1.
    fn compute_rgb_matrix(self, unorm_scale: f64) -> [[f32; 4]; 3] {
        let (red, blue) = match self.matrix {
            YuvMatrix::Bt601 => (0.299, 0.114),
            YuvMatrix::Bt709 => (0.2126, 0.0722),
            YuvMatrix::Bt2020 => (0.2627, 0.0593),
        };
        // U and V are blue and red minus luma, scaled to span 1. Green is the rest of luma.
        let (from_u, from_v, green) = (2.0 * (1.0 - blue), 2.0 * (1.0 - red), 1.0 - red - blue);
        let chroma_weights =
            [[0.0, from_v], [-from_u * blue / green, -from_v * red / green], [from_u, 0.0]];

        let codes = f64::from(1u32 << self.bits);
        let (black, luma_span, chroma_span) = match self.range {
            YuvRange::Limited => [16.0, 219.0, 224.0].map(|code| code * codes / 256.0).into(),
            YuvRange::Full => (0.0, codes - 1.0, codes - 1.0),
        };
        chroma_weights.map(|weights| {
            let (y, [u, v]) = (1.0 / luma_span, weights.map(|weight| weight / chroma_span));
            let offset = -y * black - (u + v) * codes / 2.0;
            [y * unorm_scale, u * unorm_scale, v * unorm_scale, offset].map(|value| value as f32)
        })
    }
}

impl ColorSpace {
    /// sRGB.
    pub const SRGB: Self = Self { primaries: Primaries::Bt709, transfer: Transfer::Srgb };
    /// sRGB's primaries with linear transfer, for lighting or for a target with an sRGB format.
    pub const LINEAR_SRGB: Self = Self { transfer: Transfer::Linear, ..Self::SRGB };
    /// Display P3.
    pub const DISPLAY_P3: Self = Self { primaries: Primaries::DisplayP3, ..Self::SRGB };
    /// BT.601 with 525 lines.
    pub const BT601_NTSC: Self = Self { primaries: Primaries::Bt601Ntsc, ..Self::BT709 };
    /// BT.601 with 625 lines.
    pub const BT601_PAL: Self = Self { primaries: Primaries::Bt601Pal, ..Self::BT709 };
    /// BT.709.
    pub const BT709: Self = Self { primaries: Primaries::Bt709, transfer: Transfer::Bt709 };
    /// BT.2020, in standard dynamic range.
    pub const BT2020: Self = Self { primaries: Primaries::Bt2020, ..Self::BT709 };
    /// BT.2100 with [`Transfer::HLG`].
    pub const BT2100_HLG: Self = Self { transfer: Transfer::HLG, ..Self::BT2020 };
    /// BT.2100 with [`Transfer::PQ`].
    pub const BT2100_PQ: Self = Self { transfer: Transfer::PQ, ..Self::BT2020 };
}

type Vector = [f64; 3];

impl Primaries {
    /// The columns of the matrix from linear RGB in these primaries to that in `other`,
    /// multiplied by `gain`.
    pub(super) fn compute_conversion_matrix(self, other: Self, gain: f64) -> [[f32; 3]; 3] {
        let basis = other.to_xyz();
        self.to_xyz().map(|primary| {
            solve_linear_system(basis, primary).map(|coefficient| (coefficient * gain) as f32)
        })
    }

    /// The weights of linear red, green and blue in luminance.
    pub(super) fn compute_luminance_weights(self) -> [f32; 3] {
        self.to_xyz().map(|[_, luminance, _]| luminance as f32)
    }

    /// Red, green and blue in CIE XYZ, scaled so that their sum is the white point.
    fn to_xyz(self) -> [Vector; 3] {
        const D65: [f64; 2] = [0.3127, 0.3290];
        let chromaticities = match self {
            Self::Bt601Ntsc => [[0.630, 0.340], [0.310, 0.595], [0.155, 0.070]],
            Self::Bt601Pal => [[0.640, 0.330], [0.290, 0.600], [0.150, 0.060]],
            Self::Bt709 => [[0.640, 0.330], [0.300, 0.600], [0.150, 0.060]],
            Self::Bt2020 => [[0.708, 0.292], [0.170, 0.797], [0.131, 0.046]],
            Self::DisplayP3 => [[0.680, 0.320], [0.265, 0.690], [0.150, 0.060]],
        };
        let unit_luminance = |[x, y]: [f64; 2]| [x / y, 1.0, (1.0 - x - y) / y];
        let primaries = chromaticities.map(unit_luminance);
        let scales = solve_linear_system(primaries, unit_luminance(D65));
        [0, 1, 2].map(|index| primaries[index].map(|component| component * scales[index]))
    }
}

/// Returns the coefficients of `target` in `basis`, by Cramer's rule.
fn solve_linear_system(basis: [Vector; 3], target: Vector) -> Vector {
    let determinant = |[a, b, c]: [Vector; 3]| -> f64 {
        let rotations = [(0, 1, 2), (1, 2, 0), (2, 0, 1)];
        rotations.map(|(i, j, k)| a[i] * (b[j] * c[k] - b[k] * c[j])).iter().sum()
    };
    [0, 1, 2].map(|index| {
        let mut replaced = basis;
        replaced[index] = target;
        determinant(replaced) / determinant(basis)
    })
}
