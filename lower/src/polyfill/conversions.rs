//! Polyfills for value constructors and conversions.

use crate::builder::Builder;
use crate::scalar_widths::get_word_scalar;
use wgslc_ir::{BinaryOp, Op, Scalar, ScalarKind, TypeId, Value};

/// `OpCompositeConstruct` builds a matrix only from columns.
#[inline]
pub fn lower_constructor(b: &mut Builder, ty: TypeId, operands: &[Value]) -> Value {
    match ty.columns_and_rows() {
        Some((columns, rows)) if operands.len() > columns as usize => {
            let column_ty = b.module.types.element_type(ty, 0);
            b.construct_elementwise(ty, |b, column| {
                b.emit_construct(column_ty, &operands[(column * rows) as usize..][..rows as usize])
            })
        }
        _ => b.emit_construct(ty, operands),
    }
}

/// Converts a scalar, vector or matrix to `target_ty`, which has the same shape.
pub fn emit_conversion(b: &mut Builder, value: Value, target_ty: TypeId) -> Value {
    use ScalarKind::{Bool, Float, Signed, Unsigned};
    let source = b.scalar_of(value);
    let target = target_ty.scalar().expect("a conversion gives a scalar, a vector or a matrix");
    match (source.kind(), target.kind()) {
        _ if source == target => value,
        _ if target_ty.is_matrix() => b.construct_elementwise(target_ty, |b, index| {
            let column = b.emit_extract(value, index);
            emit_conversion(b, column, b.type_of(column).with_scalar(target))
        }),
        (Bool, _) => {
            let (one, zero) = (b.intern_splat(target_ty, 1), b.intern_zero(target_ty));
            b.emit_select(value, one, zero)
        }
        (_, Bool) => b.emit_binary_imm(BinaryOp::NotEqual, value, 0),
        (Signed | Unsigned, Signed | Unsigned) => b.emit_integer_conversion(value, target_ty),
        // SPIR-V leaves a value out of range undefined (WGSL: Floating Point Conversion).
        (Float, Signed | Unsigned) => {
            let (low, high) = compute_convertible_range(source, target);
            let clamped = b.emit_clamp_imm(value, low, high);
            b.emit_pure(Op::Convert, target_ty, &[clamped])
        }
        (Signed | Unsigned | Float, Float) => b.emit_pure(Op::Convert, target_ty, &[value]),
    }
}

/// Converts a scalar or vector to the 32-bit type of its kind.
#[inline]
pub fn convert_to_word_width(b: &mut Builder, value: Value) -> Value {
    match b.scalar_of(value) {
        scalar if scalar.bit_width() == 32 => value,
        scalar => emit_conversion(b, value, b.type_of(value).with_scalar(get_word_scalar(scalar))),
    }
}

/// The minimum and maximum values that both `float` and `integer` represent exactly.
fn compute_convertible_range(float: Scalar, integer: Scalar) -> (f64, f64) {
    let format = float.float_format().expect("the source is a float");
    let range = integer.integer_range().expect("the target is an integer");
    let inexact_bits = (range.end().ilog2() + 1).saturating_sub(format.mantissa_digits);
    let max = (range.end() >> inexact_bits << inexact_bits) as f64;
    ((*range.start() as f64).max(-format.max_finite), max.min(format.max_finite))
}
