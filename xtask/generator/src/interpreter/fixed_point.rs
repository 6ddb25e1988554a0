//! Fixed-point arithmetic for the floats on which every conforming device agrees.
//!
//! Each float, and each product inside a built-in, must be a multiple of 2^-8 with a magnitude of
//! at most 2^11. A sum of up to 32 such terms fits the 24-bit significand in any order, and the
//! significand of a partial product divides that of the whole product. So no operation rounds,
//! under any reassociation or fusion (WGSL: Reassociation and Fusion). Division, `sqrt` and the
//! transcendental functions have error bounds even on exact inputs, and are not generated.

use super::{EvaluationError, Result};
use crate::ast::FRACTION_BITS;

pub const ONE: i128 = 1 << FRACTION_BITS;
const MAX_MAGNITUDE: i128 = ONE << 11;

fn check_range(value: i128) -> Result<i128> {
    if value.abs() <= MAX_MAGNITUDE { Ok(value) } else { Err(EvaluationError::Indeterminate) }
}

pub fn encode_float(value: i128) -> Result<u64> {
    Ok((check_range(value)? as f32 / ONE as f32).to_bits().into())
}

/// Fails for negative zero, whose sign a device may drop.
pub fn decode_float(bits: u64) -> Result<i128> {
    let value = i128::from((f32::from_bits(bits as u32) * ONE as f32) as i32);
    if encode_float(value)? == bits { Ok(value) } else { Err(EvaluationError::Indeterminate) }
}

pub fn multiply_exactly(left: i128, right: i128) -> Result<i128> {
    match left * right {
        product if product % ONE == 0 => check_range(product / ONE),
        _ => Err(EvaluationError::Indeterminate),
    }
}

/// Applies `rounding_function`, which must return a whole number.
pub fn round_with(value: i128, rounding_function: fn(f64) -> f64) -> i128 {
    rounding_function(value as f64 / ONE as f64) as i128 * ONE
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floats_outside_the_exact_domain_are_rejected() {
        assert_eq!(decode_float((-2.25f32).to_bits().into()), Ok(-576));
        for value in [0.1, 1.0 / 512.0, 2049.0, -0.0, f32::NAN, f32::INFINITY, 1e-40] {
            assert_eq!(decode_float(value.to_bits().into()), Err(EvaluationError::Indeterminate));
        }
        assert_eq!(multiply_exactly(ONE / 16, ONE / 16), Ok(1));
        assert_eq!(multiply_exactly(ONE / 16, ONE / 32), Err(EvaluationError::Indeterminate));
        assert_eq!(multiply_exactly(64 * ONE, 64 * ONE), Err(EvaluationError::Indeterminate));
    }
}
