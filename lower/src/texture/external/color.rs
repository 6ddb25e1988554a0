//! Conversion of an external texture's RGB from the source color space to the destination's.
//!
//! The formulas are those that a host written for Tint fills the parameter block for.

use super::params::{BlockLayout, COEFFICIENTS, MODE, Param};
use super::{TextureLowering, VEC3F, VEC4F};
use crate::builder::Builder;
use crate::memory::PathId;
use wgslc_ir::{BinaryOp, Builtin, Op, TypeId, Value};

/// The values of a transfer function's `mode`. Any other value is PQ.
const MODE_GAMMA: u32 = 0;
const MODE_HLG: u32 = 1;

/// The members that [`COEFFICIENTS`] names, each as a `vec3f`.
type Coefficients = [Value; COEFFICIENTS.len()];

impl TextureLowering<'_> {
    pub(super) fn convert_color_space(&mut self, texture: PathId, color: Value) -> Value {
        if self.options.external_textures.skip_color_conversion {
            return color;
        }
        let layout = BlockLayout::new(self.options.external_textures.layout);
        let conversion_only = self.load_param(texture, Param::ConversionOnly);
        let needs_conversion = self.b.emit_binary_imm(BinaryOp::Equal, conversion_only, 0);
        self.b.begin_if(needs_conversion);
        let (rgb, alpha) = (self.b.truncate_vector(color, 3), self.b.emit_extract(color, 3));
        let linear = self.decode_color(texture, &layout, rgb);
        let gamut = self.load_param(texture, Param::Gamut);
        let linear = self.b.emit_pure(Op::Binary(BinaryOp::Multiply), VEC3F, &[gamut, linear]);
        // The destination's `mode` is ignored, as in Tint.
        let function = self.load_param(texture, Param::Encode);
        let coefficients = extract_coefficients(self.b, &layout, function);
        let rgb = apply_gamma(self.b, coefficients, linear);
        let converted = self.b.emit_construct(VEC4F, &[rgb, alpha]);
        self.b.end_if_with_phi(converted, color)
    }

    /// Applies the source transfer function, and then any OOTF.
    fn decode_color(&mut self, texture: PathId, layout: &BlockLayout, rgb: Value) -> Value {
        let (function, b) = (self.load_param(texture, Param::Decode), &mut *self.b);
        let coefficients = extract_coefficients(b, layout, function);
        if !layout.has_hdr {
            return apply_gamma(b, coefficients, rgb);
        }
        let mode = b.emit_extract(function, layout.get_transfer_index(MODE));
        let [is_gamma, is_hlg] =
            [MODE_GAMMA, MODE_HLG].map(|value| b.emit_binary_imm(BinaryOp::Equal, mode, value));
        let linear = b.emit_if_else(
            is_gamma,
            |b| apply_gamma(b, coefficients, rgb),
            |b| {
                b.emit_if_else(
                    is_hlg,
                    |b| decode_hlg(b, coefficients, rgb),
                    |b| decode_pq(b, coefficients, rgb),
                )
            },
        );
        let ootf = self.load_param(texture, Param::Ootf);
        apply_ootf(self.b, ootf, linear)
    }
}

fn extract_coefficients(b: &mut Builder, layout: &BlockLayout, function: Value) -> Coefficients {
    COEFFICIENTS.map(|name| {
        let coefficient = b.emit_extract(function, layout.get_transfer_index(name));
        b.emit_splat(coefficient, 3)
    })
}

/// With `m = abs(rgb)`: `sign(rgb)` times `C*m + F` if `m < D`, and otherwise times `(A*m + B)^G + E`.
fn apply_gamma(builder: &mut Builder, [g, a, b, c, d, e, f]: Coefficients, rgb: Value) -> Value {
    let magnitude = builder.emit_builtin(Builtin::Abs, &[rgb]);
    let linear_segment = builder.emit_builtin(Builtin::Fma, &[c, magnitude, f]);
    let base = builder.emit_builtin(Builtin::Fma, &[a, magnitude, b]);
    let power = builder.emit_builtin(Builtin::Pow, &[base, g]);
    let power_segment = builder.emit_binary(BinaryOp::Add, power, e);
    let is_linear = builder.emit_binary(BinaryOp::Less, magnitude, d);
    let result = builder.emit_select(is_linear, linear_segment, power_segment);
    let sign = builder.emit_builtin(Builtin::Sign, &[rgb]);
    builder.emit_binary(BinaryOp::Multiply, sign, result)
}

/// BT.2100's inverse HLG OETF: `rgb^2 / E` if `rgb <= D`, and otherwise `(exp((rgb - C) / A) + B) / F`.
fn decode_hlg(builder: &mut Builder, [_, a, b, c, d, e, f]: Coefficients, rgb: Value) -> Value {
    let square = builder.emit_binary(BinaryOp::Multiply, rgb, rgb);
    let square_segment = builder.emit_binary(BinaryOp::Divide, square, e);
    let difference = builder.emit_binary(BinaryOp::Subtract, rgb, c);
    let exponent = builder.emit_binary(BinaryOp::Divide, difference, a);
    let exponential = builder.emit_builtin(Builtin::Exp, &[exponent]);
    let sum = builder.emit_binary(BinaryOp::Add, exponential, b);
    let exponential_segment = builder.emit_binary(BinaryOp::Divide, sum, f);
    let is_square = builder.emit_binary(BinaryOp::LessEqual, rgb, d);
    builder.emit_select(is_square, square_segment, exponential_segment)
}

/// BT.2100's PQ EOTF, where 1 is 10,000 cd/m² and `A` to `E` are its constants in their usual order.
/// With `p = saturate(rgb)^(1/m2)`, it is `(max(p - c1, 0) / (c2 - c3*p))^(1/m1)`.
///
/// Both differences cancel in `f32` as `p` nears 1, so they are computed from `1 - p`.
fn decode_pq(b: &mut Builder, [_, m1, m2, c1, c2, c3, _]: Coefficients, rgb: Value) -> Value {
    let [zero, one] = [0, 1].map(|value| b.intern_splat(VEC3F, value));
    // `Log` is undefined unless its operand is positive.
    let signal = b.emit_clamp_imm(rgb, f32::MIN_POSITIVE.into(), 1.0);
    let logarithm = b.emit_builtin(Builtin::Log, &[signal]);
    let exponent = b.emit_binary(BinaryOp::Divide, logarithm, m2);
    let complement = emit_one_minus_exp(b, exponent);
    let max_numerator = b.emit_binary(BinaryOp::Subtract, one, c1);
    let difference = b.emit_binary(BinaryOp::Subtract, max_numerator, complement);
    let numerator = b.emit_builtin(Builtin::Max, &[difference, zero]);
    let min_denominator = b.emit_binary(BinaryOp::Subtract, c2, c3);
    let denominator = b.emit_builtin(Builtin::Fma, &[c3, complement, min_denominator]);
    let ratio = b.emit_binary(BinaryOp::Divide, numerator, denominator);
    let inverse_m1 = b.emit_binary(BinaryOp::Divide, one, m1);
    b.emit_builtin(Builtin::Pow, &[ratio, inverse_m1])
}

/// `1 - exp(x)` for `x <= 0`. Near 0, where that cancels, it is the Padé approximant
/// `x / (x/2 - x^2/12 - 1)`, whose relative error is `x^4 / 720`.
fn emit_one_minus_exp(b: &mut Builder, x: Value) -> Value {
    let [quadratic, linear, constant, one] =
        [-1.0 / 12.0, 0.5, -1.0, 1.0].map(|value| b.intern_splat(VEC3F, value));
    let slope = b.emit_builtin(Builtin::Fma, &[x, quadratic, linear]);
    let denominator = b.emit_builtin(Builtin::Fma, &[x, slope, constant]);
    let approximation = b.emit_binary(BinaryOp::Divide, x, denominator);
    let exponential = b.emit_builtin(Builtin::Exp, &[x]);
    let difference = b.emit_binary(BinaryOp::Subtract, one, exponential);
    let is_near_zero = b.emit_binary_imm(BinaryOp::Greater, x, -0.125);
    b.emit_select(is_near_zero, approximation, difference)
}

/// With `Y = dot(ootf.xyz, rgb)`: `rgb * sign(Y) * abs(Y)^ootf.w`, or `rgb` if `ootf.w` is 0.
fn apply_ootf(b: &mut Builder, ootf: Value, rgb: Value) -> Value {
    let exponent = b.emit_extract(ootf, 3);
    let is_enabled = b.emit_binary_imm(BinaryOp::NotEqual, exponent, 0);
    b.begin_if(is_enabled);
    let weights = b.truncate_vector(ootf, 3);
    let luminance = b.emit_pure(Op::Builtin(Builtin::Dot), TypeId::F32, &[weights, rgb]);
    let magnitude = b.emit_builtin(Builtin::Abs, &[luminance]);
    let power = b.emit_builtin(Builtin::Pow, &[magnitude, exponent]);
    let sign = b.emit_builtin(Builtin::Sign, &[luminance]);
    let gain = b.emit_binary(BinaryOp::Multiply, sign, power);
    // A dim display has a negative exponent, for which `Pow` is undefined at 0.
    let is_black = b.emit_binary_imm(BinaryOp::Less, magnitude, f32::MIN_POSITIVE);
    let zero = b.intern_zero(TypeId::F32);
    let gain = b.emit_select(is_black, zero, gain);
    let gain = b.emit_splat(gain, 3);
    let scaled = b.emit_binary(BinaryOp::Multiply, rgb, gain);
    b.end_if_with_phi(scaled, rgb)
}
