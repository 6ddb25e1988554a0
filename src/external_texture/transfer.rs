//! Transfer functions, and the coefficients with which the shader evaluates them.

/// A transfer function between linear light and stored values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Transfer {
    /// The identity.
    Linear,
    /// The transfer function of sRGB and Display P3.
    Srgb,
    /// The camera curve that BT.601, BT.709 and BT.2020 share.
    Bt709,
    /// A reference video display with perfect black: a power of 2.4.
    Bt1886,
    /// BT.2100's hybrid log-gamma, with the OOTF of a display with perfect black.
    Hlg {
        /// The nominal peak luminance of the display in cd/m², which determines the system gamma.
        peak_luminance: u32,
        /// The luminance in cd/m² that becomes 1 in linear light.
        reference_white: u32,
    },
    /// BT.2100's perceptual quantization.
    Pq {
        /// The luminance in cd/m² that becomes 1 in linear light.
        reference_white: u32,
    },
}

/// The formula that the shader applies to [`TransferParams`]. Each discriminant is the `mode` in
/// the 288-byte block.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum TransferMode {
    /// The formula in the documentation of [`TransferParams`].
    #[default]
    Gamma = 0,
    /// `x^2 / e` up to `d`, and `(b + exp((x - c) / a)) / f` above it.
    Hlg = 1,
    /// `(max(p - c, 0) / (d - e * p))^(1 / a)`, where `p` is `clamp(x, 0, 1)^(1 / b)`.
    Pq = 2,
}

/// A parametric transfer function: `c * x + f` below `d`, and `(a * x + b)^g + e` from there on.
/// Negative values mirror positive ones. [`TransferMode`] has the formulas for HLG and PQ.
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(missing_docs, reason = "the formula above defines each field")]
pub struct TransferParams {
    pub g: f32,
    pub a: f32,
    pub b: f32,
    pub c: f32,
    pub d: f32,
    pub e: f32,
    pub f: f32,
}

/// Light `x` is stored as `slope * x` below `threshold`, and otherwise as
/// `(1 + offset) * x^(1 / gamma) - offset`.
#[derive(Clone, Copy)]
struct Curve {
    gamma: f32,
    offset: f32,
    slope: f32,
    threshold: f32,
}

impl Curve {
    // Only the linear segment is used, since the shader's `pow` is inexact.
    const LINEAR: Self = Self { gamma: 1.0, offset: 0.0, slope: 1.0, threshold: f32::MAX };
    const SRGB: Self = Self { gamma: 2.4, offset: 0.055, slope: 12.92, threshold: 0.003_130_8 };
    // BT.2020's constants make the curve continuous. The older standards round them.
    const BT709: Self =
        Self { gamma: 1.0 / 0.45, offset: 0.099_296_83, slope: 4.5, threshold: 0.018_053_97 };
    const BT1886: Self = Self { gamma: 2.4, offset: 0.0, slope: 1.0, threshold: 0.0 };

    fn to_decoder(self) -> Decoder {
        let Self { gamma, offset, slope, threshold } = self;
        let a = 1.0 / (1.0 + offset);
        let (b, c, d) = (offset * a, 1.0 / slope, threshold * slope);
        let params = TransferParams { g: gamma, a, b, c, d, e: 0.0, f: 0.0 };
        Decoder { mode: TransferMode::Gamma, params, ootf_exponent: 0.0, gain: 1.0 }
    }

    fn to_encode_params(self) -> TransferParams {
        let Self { gamma, offset, slope, threshold } = self;
        let a = (1.0 + offset).powf(gamma);
        TransferParams { g: 1.0 / gamma, a, b: 0.0, c: slope, d: threshold, e: -offset, f: 0.0 }
    }
}

/// The steps from stored values to linear light in which reference white is 1, in order.
pub(super) struct Decoder {
    pub mode: TransferMode,
    pub params: TransferParams,
    /// The color is multiplied by its luminance to this power.
    pub ootf_exponent: f32,
    /// The block has no member for this factor, so the gamut matrix includes it.
    pub gain: f64,
}

/// BT.2100, table 5: the inverse OETF.
const HLG_PARAMS: TransferParams = TransferParams {
    a: 0.178_832_77,
    b: 0.284_668_92,
    c: 0.559_910_7,
    d: 0.5,
    e: 3.0,
    f: 12.0,
    g: 0.0,
};

/// BT.2100, table 4: `m1`, `m2`, `c1`, `c2` and `c3` of the EOTF.
const PQ_PARAMS: TransferParams = TransferParams {
    a: 2610.0 / 16384.0,
    b: 2523.0 / 32.0,
    c: 3424.0 / 4096.0,
    d: 2413.0 / 128.0,
    e: 2392.0 / 128.0,
    f: 0.0,
    g: 0.0,
};

/// The luminance of a PQ signal of 1, in cd/m².
pub(super) const MAX_LUMINANCE: u32 = 10_000;

impl Transfer {
    /// The peak luminance of BT.2100's reference HLG display, in cd/m².
    pub const DEFAULT_PEAK_LUMINANCE: u32 = 1000;
    /// BT.2408's HDR reference white, in cd/m².
    pub const DEFAULT_REFERENCE_WHITE: u32 = 203;
    /// HLG with the default peak luminance and reference white.
    pub const HLG: Self = Self::Hlg {
        peak_luminance: Self::DEFAULT_PEAK_LUMINANCE,
        reference_white: Self::DEFAULT_REFERENCE_WHITE,
    };
    /// PQ with the default reference white.
    pub const PQ: Self = Self::Pq { reference_white: Self::DEFAULT_REFERENCE_WHITE };

    /// Returns a luminance parameter that is not from 1 to [`MAX_LUMINANCE`].
    pub(super) fn find_invalid_luminance(self) -> Option<u32> {
        let luminances: &[u32] = match self {
            Self::Linear | Self::Srgb | Self::Bt709 | Self::Bt1886 => &[],
            Self::Hlg { peak_luminance, reference_white } => &[peak_luminance, reference_white],
            Self::Pq { reference_white } => &[reference_white],
        };
        luminances.iter().copied().find(|luminance| !(1..=MAX_LUMINANCE).contains(luminance))
    }

    fn to_formula(self) -> Formula {
        match self {
            Self::Linear => Formula::Invertible(Curve::LINEAR),
            Self::Srgb => Formula::Invertible(Curve::SRGB),
            Self::Bt709 => Formula::Invertible(Curve::BT709),
            Self::Bt1886 => Formula::Invertible(Curve::BT1886),
            Self::Hlg { peak_luminance, reference_white } => Formula::DecodeOnly(Decoder {
                mode: TransferMode::Hlg,
                params: HLG_PARAMS,
                ootf_exponent: (compute_system_gamma(peak_luminance) - 1.0) as f32,
                gain: f64::from(peak_luminance) / f64::from(reference_white),
            }),
            Self::Pq { reference_white } => Formula::DecodeOnly(Decoder {
                mode: TransferMode::Pq,
                params: PQ_PARAMS,
                ootf_exponent: 0.0,
                gain: f64::from(MAX_LUMINANCE) / f64::from(reference_white),
            }),
        }
    }

    pub(super) fn to_decoder(self) -> Decoder {
        match self.to_formula() {
            Formula::Invertible(curve) => curve.to_decoder(),
            Formula::DecodeOnly(decoder) => decoder,
        }
    }

    /// Returns `None` for HLG and PQ, which no layout can encode.
    pub(super) fn to_encode_params(self) -> Option<TransferParams> {
        match self.to_formula() {
            Formula::Invertible(curve) => Some(curve.to_encode_params()),
            Formula::DecodeOnly(_) => None,
        }
    }
}

enum Formula {
    Invertible(Curve),
    DecodeOnly(Decoder),
}

/// BT.2100's system gamma for an HLG display: the basic formula in the range for which it is
/// specified, and the extended formula outside it.
fn compute_system_gamma(peak_luminance: u32) -> f64 {
    let ratio = f64::from(peak_luminance) / 1000.0;
    match peak_luminance {
        400..=2000 => 1.2 + 0.42 * ratio.log10(),
        _ => 1.2 * 1.111_f64.powf(ratio.log2()),
    }
}
