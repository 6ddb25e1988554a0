//! Builds and serializes the uniform block for any options.

use super::geometry::{self, Axis};
use super::{ExternalTextureParams, Frame, FrameError, TransferMode, TransferParams};
use crate::{Binding, ExternalPlanes, ExternalTextureLayout, ExternalTextureOptions};

/// The contents of an external texture's uniform block, in either layout.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ExternalTextureBlock {
    /// The layout that [`to_bytes`](Self::to_bytes) writes.
    pub layout: ExternalTextureLayout,
    /// The members that every layout has.
    pub params: ExternalTextureParams,
    /// The formula of `params.decode`. The 272-byte layout does not store it.
    pub decode_mode: TransferMode,
    /// The weights of red, green and blue in luminance, and the system gamma minus 1. The 272-byte
    /// layout does not store it.
    pub ootf: [f32; 4],
}

impl ExternalTextureBlock {
    /// Computes the block for `frame`, for a texture that `options.planes_by_binding` omits.
    pub fn new(frame: &Frame, options: &ExternalTextureOptions) -> Result<Self, FrameError> {
        Self::build(frame, options, None)
    }

    /// Computes the block for `frame`, for the texture that the shader declares at `declared`.
    pub fn for_binding(
        frame: &Frame,
        options: &ExternalTextureOptions,
        declared: Binding,
    ) -> Result<Self, FrameError> {
        Self::build(frame, options, options.planes_by_binding.get(&declared).copied())
    }

    /// Creates a block with gamma transfer functions and no OOTF.
    pub const fn from_params(params: ExternalTextureParams, layout: ExternalTextureLayout) -> Self {
        Self { layout, params, decode_mode: TransferMode::Gamma, ootf: [0.0; 4] }
    }

    fn build(
        frame: &Frame,
        options: &ExternalTextureOptions,
        planes_override: Option<ExternalPlanes>,
    ) -> Result<Self, FrameError> {
        frame.validate()?;
        let compatible = frame.planes.get_compatible_options();
        let (required, configured) = (compatible[0], planes_override.unwrap_or(options.planes));
        if !compatible.contains(&configured) {
            let is_override = planes_override.is_some();
            return Err(FrameError::PlanesMismatch { required, configured, is_override });
        }

        let (source, destination) = (frame.source, frame.destination);
        let decoder = source.transfer.to_decoder();
        let yuv_to_rgb_only = source == destination;
        let encode = match destination.transfer.to_encode_params() {
            Some(encode) => encode,
            // The shader passes the signal through, and evaluates neither function.
            None if yuv_to_rgb_only => decoder.params,
            None => return Err(FrameError::HdrDestination),
        };
        if !yuv_to_rgb_only {
            if options.skip_color_conversion {
                return Err(FrameError::ConversionSkipped);
            }
            if decoder.mode != TransferMode::Gamma && !has_hdr_members(options.layout) {
                return Err(FrameError::HdrNeedsLayout);
            }
        }

        let axes = Axis::from_frame(frame);
        let [size0, size1] = frame.planes.sizes();
        let params = ExternalTextureParams {
            num_planes: required.image_count() as u32,
            yuv_to_rgb_only,
            yuv_to_rgb: frame.planes.compute_rgb_matrix(),
            decode: decoder.params,
            encode,
            gamut: source.primaries.compute_conversion_matrix(destination.primaries, decoder.gain),
            sample_transform: geometry::compute_sample_transform(axes),
            load_transform: geometry::compute_load_transform(axes),
            plane0_rect: geometry::compute_sampled_rect(axes, size0),
            plane1_rect: geometry::compute_sampled_rect(axes, size1),
            last_texel: geometry::compute_last_texel(axes),
            plane1_factor: [0, 1].map(|axis| size1[axis] as f32 / size0[axis] as f32),
        };
        let [red, green, blue] = source.primaries.compute_luminance_weights();
        let ootf = [red, green, blue, decoder.ootf_exponent];
        Ok(Self { layout: options.layout, params, decode_mode: decoder.mode, ootf })
    }

    /// The result of `textureDimensions`.
    pub fn dimensions(&self) -> [u32; 2] {
        self.params.dimensions()
    }

    /// Returns the contents of the uniform buffer, which has `layout.size()` bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = vec![0; self.layout.size() as usize];
        self.write_bytes(&mut bytes);
        bytes
    }

    /// Writes each member to `bytes`, which has `layout.size()` zeros.
    pub(super) fn write_bytes(&self, bytes: &mut [u8]) {
        let params = &self.params;
        let mut write_words = |offset: usize, words: &mut dyn Iterator<Item = u32>| {
            for (slot, word) in bytes[offset..].chunks_exact_mut(4).zip(words) {
                slot.copy_from_slice(&word.to_ne_bytes());
            }
        };
        write_words(0, &mut [params.num_planes, params.yuv_to_rgb_only.into()].into_iter());
        write_words(64, &mut self.encode_transfer(self.decode_mode, params.decode).into_iter());
        write_words(96, &mut self.encode_transfer(TransferMode::Gamma, params.encode).into_iter());
        write_words(256, &mut params.last_texel.into_iter());
        let floats: [(usize, &[f32]); 10] = [
            (16, params.yuv_to_rgb.as_flattened()),
            (128, &params.gamut[0]),
            (144, &params.gamut[1]),
            (160, &params.gamut[2]),
            (176, params.sample_transform.as_flattened()),
            (200, params.load_transform.as_flattened()),
            (224, params.plane0_rect.as_flattened()),
            (240, params.plane1_rect.as_flattened()),
            (264, &params.plane1_factor),
            (272, if has_hdr_members(self.layout) { &self.ootf } else { &[] }),
        ];
        for (offset, values) in floats {
            write_words(offset, &mut values.iter().map(|value| value.to_bits()));
        }
    }

    fn encode_transfer(&self, mode: TransferMode, function: TransferParams) -> [u32; 8] {
        let TransferParams { g, a, b, c, d, e, f } = function;
        let [a, b, c, d, e, f, g] = [a, b, c, d, e, f, g].map(f32::to_bits);
        match has_hdr_members(self.layout) {
            true => [mode as u32, a, b, c, d, e, f, g],
            false => [g, a, b, c, d, e, f, 0],
        }
    }
}

/// Whether `layout` has `ootfParam`, and a `mode` in each transfer function.
fn has_hdr_members(layout: ExternalTextureLayout) -> bool {
    layout != ExternalTextureLayout::Bytes272
}
