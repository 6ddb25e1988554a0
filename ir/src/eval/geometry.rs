//! Constant evaluation of the geometric builtins, which are not component-wise.
//!
//! Each is computed by its defining formula in the operands' type, so intermediate results can
//! overflow.
// WGSL: Numeric Built-in Functions

use super::components::{count_scalars, get_component};
use super::float::FloatValue;
use crate::{ConstId, Constants};

#[derive(Clone, Copy)]
pub(super) enum Formula {
    Cross,
    Determinant,
    Distance,
    FaceForward,
    Length,
    Normalize,
    Reflect,
    Refract,
}

/// Computes the component at `index` of `formula` applied to `operands`.
pub(super) fn compute_component(
    constants: &Constants,
    formula: Formula,
    operands: &[ConstId],
    index: u32,
) -> FloatValue {
    let [e1, e2, e3] = [0, 1, 2].map(|operand_index: usize| {
        move |index| FloatValue::from(get_component(constants, operands[operand_index], index))
    });
    let count = count_scalars(constants.type_of(operands[0]));
    let make_constant = |value| e1(0).with_value(value);
    match formula {
        Formula::Cross => {
            let (next, previous) = ((index + 1) % 3, (index + 2) % 3);
            e1(next) * e2(previous) - e1(previous) * e2(next)
        }
        Formula::Determinant => {
            let order = count.isqrt();
            compute_minor(&e1, order, 0, (1 << order) - 1)
        }
        Formula::Distance => compute_length(count, |index| e1(index) - e2(index)),
        Formula::FaceForward => match compute_dot(count, e2, e3) {
            dot if dot.value.is_nan() => dot,
            dot if dot.value < 0.0 => e1(index),
            _ => -e1(index),
        },
        Formula::Length => compute_length(count, e1),
        Formula::Normalize => e1(index) / compute_length(count, e1),
        Formula::Reflect => e1(index) - make_constant(2.0) * compute_dot(count, e2, e1) * e2(index),
        Formula::Refract => {
            let (ratio, cosine, one) = (e3(0), compute_dot(count, e2, e1), make_constant(1.0));
            let k = one - ratio * ratio * (one - cosine * cosine);
            if k.value < 0.0 {
                return make_constant(0.0);
            }
            ratio * e1(index) - (ratio * cosine + k.map(libm::sqrt)) * e2(index)
        }
    }
}

fn compute_dot(
    component_count: u32,
    left: impl Fn(u32) -> FloatValue,
    right: impl Fn(u32) -> FloatValue,
) -> FloatValue {
    (1..component_count).fold(left(0) * right(0), |sum, index| sum + left(index) * right(index))
}

fn compute_length(component_count: u32, vector: impl Fn(u32) -> FloatValue) -> FloatValue {
    if component_count == 1 {
        return vector(0).map(f64::abs);
    }
    compute_dot(component_count, &vector, &vector).map(libm::sqrt)
}

/// Computes, by Laplace expansion, the minor of the columns from `column` on and the rows in
/// `row_mask`.
fn compute_minor(
    matrix: &impl Fn(u32) -> FloatValue,
    order: u32,
    column: u32,
    row_mask: u32,
) -> FloatValue {
    if column == order {
        return matrix(0).with_value(1.0);
    }
    let rows = (0..order).filter(|row| row_mask >> row & 1 != 0);
    rows.enumerate().fold(matrix(0).with_value(0.0), |sum, (term_index, row)| {
        let minor = compute_minor(matrix, order, column + 1, row_mask & !(1 << row));
        let term = matrix(column * order + row) * minor;
        if term_index % 2 == 0 { sum + term } else { sum - term }
    })
}
