//! Rounding of values just beyond the range of a floating-point type.

use wgslc_ir::Scalar;

/// The finite limit of `scalar` to which `value` rounds, if `value` is beyond that limit by less
/// than half a unit in the last place.
pub fn round_to_limit(value: f64, scalar: Scalar) -> Option<f64> {
    let format = scalar.float_format()?;
    let half_ulp =
        libm::scalbn(1.0, libm::ilogb(format.max_finite) - format.mantissa_digits as i32);
    let excess = value.abs() - format.max_finite;
    (excess > 0.0 && excess < half_ulp).then(|| format.max_finite.copysign(value))
}
