//! Constant evaluation of the builtins that pack a vector into a `u32`, or unpack one.
// WGSL: Data Packing Built-in Functions, Data Unpacking Built-in Functions

use super::bits::{BitField, reinterpret_bits};
use super::components::{build_constant, count_scalars, get_component};
use super::convert::convert_scalar;
use super::{EvalError, Result};
use crate::{ConstId, Constants, Scalar, ScalarValue, TypeId};

/// The encoding of one component in a packed `u32`.
#[derive(Clone, Copy)]
pub(super) enum ChannelFormat {
    Snorm,
    Unorm,
    Float16,
    /// The low 8 bits of an integer.
    WrappingInteger,
    /// An integer clamped to 8 bits.
    SaturatingInteger,
}

/// The field of channel `index` in a `u32` that has `channel_count` channels.
fn get_channel_field(index: u32, channel_count: u32) -> BitField {
    let count = u32::BITS / channel_count;
    BitField { offset: index * count, count }
}

/// `dot4I8Packed` or `dot4U8Packed`, according to the signedness of `result_scalar`.
pub(super) fn compute_packed_dot(
    result_scalar: Scalar,
    left: ScalarValue,
    right: ScalarValue,
) -> ScalarValue {
    let read_byte = |packed: ScalarValue, index| {
        get_channel_field(index, 4).read(packed.to_bits(), result_scalar.is_signed_integer())
    };
    let sum = (0..4).map(|index| read_byte(left, index) * read_byte(right, index)).sum();
    ScalarValue::from_i64(result_scalar, sum)
}

/// Encodes `value` in the low `bit_width` bits of the result.
fn encode_channel(format: ChannelFormat, bit_width: u32, value: ScalarValue) -> Result<u64> {
    let quantize = |min: f64, magnitude_bits: u32| {
        let clamped = value.as_float().unwrap_or(0.0).clamp(min, 1.0);
        libm::floor(0.5 + f64::from((1 << magnitude_bits) - 1) * clamped) as i64 as u64
    };
    Ok(match format {
        ChannelFormat::Snorm => quantize(-1.0, bit_width - 1),
        ChannelFormat::Unorm => quantize(0.0, bit_width),
        ChannelFormat::Float16 => convert_scalar(value, Scalar::F16)?.to_bits(),
        ChannelFormat::WrappingInteger => value.to_bits(),
        ChannelFormat::SaturatingInteger => {
            let (min, max) =
                if value.scalar().is_signed_integer() { (-128, 127) } else { (0, 255) };
            value.as_integer().unwrap_or(0).clamp(min, max) as u64
        }
    })
}

pub(super) fn pack_vector(
    constants: &mut Constants,
    format: ChannelFormat,
    vector: ConstId,
) -> Result<ConstId> {
    let channel_count = count_scalars(constants.type_of(vector));
    let mut packed = ScalarValue::U32(0);
    for index in 0..channel_count {
        let field = get_channel_field(index, channel_count);
        let bits = encode_channel(format, field.count, get_component(constants, vector, index))?;
        packed = field.insert(packed, ScalarValue::U32(bits as u32));
    }
    Ok(constants.intern_scalar(packed))
}

pub(super) fn unpack_vector(
    constants: &mut Constants,
    format: ChannelFormat,
    result_type: TypeId,
    packed: ConstId,
) -> Result<ConstId> {
    let bits = get_component(constants, packed, 0).to_bits();
    build_constant(constants, result_type, |_, index| {
        let field = get_channel_field(index, count_scalars(result_type));
        let dequantize = |is_signed: bool| {
            let max = (1 << (field.count - u32::from(is_signed))) - 1;
            ScalarValue::F32((field.read(bits, is_signed) as f32 / max as f32).max(-1.0))
        };
        match format {
            ChannelFormat::Snorm => Ok(dequantize(true)),
            ChannelFormat::Unorm => Ok(dequantize(false)),
            ChannelFormat::Float16 => {
                convert_scalar(reinterpret_bits(Scalar::F16, bits >> field.offset)?, Scalar::F32)
            }
            ChannelFormat::WrappingInteger | ChannelFormat::SaturatingInteger => {
                let scalar = result_type.scalar().ok_or(EvalError::NotConstant)?;
                Ok(field.extract(ScalarValue::from_bits(scalar, bits)))
            }
        }
    })
}
