//! Comparison samples as gathers. A shader can read neither the filters of a sampler nor, with a
//! gather, any level but the first, so these assume a linear filter and one level.
//!
//! `operands` start with the image, the sampler, the coordinates and the depth reference.

use crate::builder::Builder;
use crate::texture::{VEC2F, VEC4F, create_image_op};
use wgslc_ir::{BinaryOp, Builtin, ImageOpcode, LodOperand, Op, Scalar, TypeId, Value};

fn emit_gather(b: &mut Builder, operands: &[Value], coordinates: Value) -> Value {
    let op = create_image_op(ImageOpcode::GatherCompare, LodOperand::Implicit);
    b.emit_impure(op, VEC4F, &[operands[0], operands[1], coordinates, operands[3]])
}

/// The bilinear weights of a cube would depend on the orientation of the selected face.
pub fn emit_mean_compare(b: &mut Builder, operands: &[Value]) -> Value {
    let comparisons = emit_gather(b, operands, operands[2]);
    let weights = b.intern_splat(VEC4F, 0.25);
    b.emit_pure(Op::Builtin(Builtin::Dot), TypeId::F32, &[comparisons, weights])
}

/// Vulkan: Texel Linear Filtering
pub fn emit_bilinear_compare(b: &mut Builder, operands: &[Value], offset: Option<Value>) -> Value {
    let (image, coordinates) = (operands[0], operands[2]);
    let size_ty = b.type_of(coordinates).with_scalar(Scalar::U32);
    let level = b.intern_u32(0);
    let query = create_image_op(ImageOpcode::Size, LodOperand::Level);
    let size = b.emit_pure(query, size_ty, &[image, level]);
    let size = b.truncate_vector(size, 2);
    let size = b.emit_pure(Op::Convert, VEC2F, &[size]);

    // `position` is in texels, from the center of the first.
    let normalized = b.truncate_vector(coordinates, 2);
    let scaled = b.emit_binary(BinaryOp::Multiply, normalized, size);
    let position = b.emit_binary_imm(BinaryOp::Subtract, scaled, 0.5);
    let mut first_texel = b.emit_builtin(Builtin::Floor, &[position]);
    let weights = b.emit_binary(BinaryOp::Subtract, position, first_texel);
    if let Some(offset) = offset {
        let offset = b.emit_pure(Op::Convert, VEC2F, &[offset]);
        first_texel = b.emit_binary(BinaryOp::Add, first_texel, offset);
    }

    // At the corner that the four texels share, rounding cannot select other texels.
    let corner = b.emit_binary_imm(BinaryOp::Add, first_texel, 1);
    let mut corner = b.emit_binary(BinaryOp::Divide, corner, size);
    if b.count_components(coordinates) == 3 {
        let layer = b.emit_extract(coordinates, 2);
        corner = b.emit_construct(b.type_of(coordinates), &[corner, layer]);
    }
    // Vulkan: Texel Gathering. The components are the texels (0, 1), (1, 1), (1, 0) and (0, 0).
    let comparisons = emit_gather(b, operands, corner);
    let [left, right] = [[3, 0], [2, 1]].map(|column| b.emit_swizzle(comparisons, &column));
    let horizontal_weights = b.emit_swizzle(weights, &[0, 0]);
    let rows = b.emit_builtin(Builtin::Mix, &[left, right, horizontal_weights]);
    let arguments = [(rows, 0), (rows, 1), (weights, 1)];
    let arguments = arguments.map(|(vector, index)| b.emit_extract(vector, index));
    b.emit_builtin(Builtin::Mix, &arguments)
}
