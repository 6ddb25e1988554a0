//! The workarounds that replace one instruction by several, or by none.

use super::copy::Copier;
use super::{Workarounds, sample_compare};
use crate::builder::Builder;
use crate::polyfill::{pack_bytes, unpack_bytes};
use wgslc_ir::{
    BinaryOp, Builtin, Dimension, ImageOp, ImageOpcode, InstId, MatrixOp, Op, Scalar, Type, TypeId,
    UnaryOp, Value,
};

const SIGN_BIT: u32 = 1 << 31;

#[derive(Clone, Copy)]
pub enum Expansion {
    Scalarize,
    Saturate,
    /// With the 32-bit type of a byte.
    PackNormalized(Scalar),
    UnpackNormalized(Scalar),
    /// With the operator and the mask that it applies to the bits.
    SignBit(BinaryOp, u32),
    Distance,
    /// With the reduction from which the operand derives.
    CollapseReduction(InstId),
    Compare2d,
    CompareCubeArray,
    /// With the sizes in bytes of the pointee's scalar and of the matrix component.
    MatrixStride(u32, u32),
}

#[inline]
pub fn select_expansion(
    b: &Builder,
    workarounds: Workarounds,
    op: Op,
    ty: TypeId,
    operands: &[Value],
) -> Option<Expansion> {
    let has_sign_bit_form = || {
        workarounds.float_sign_as_bits
            && !ty.is_matrix()
            && matches!(ty.scalar(), Some(Scalar::F32 | Scalar::F16))
    };
    let emulates_packing = workarounds.emulate_4x8_norm_packing;
    Some(match op {
        Op::Builtin(Builtin::Clamp)
            if workarounds.f16_saturate_as_min_max && is_f16_saturate(b, ty, operands) =>
        {
            Expansion::Saturate
        }
        Op::Builtin(Builtin::Min | Builtin::Max | Builtin::Clamp)
            if workarounds.scalarize_min_max_clamp && ty.is_vector() =>
        {
            Expansion::Scalarize
        }
        Op::Builtin(Builtin::Pack4x8snorm) if emulates_packing => {
            Expansion::PackNormalized(Scalar::I32)
        }
        Op::Builtin(Builtin::Pack4x8unorm) if emulates_packing => {
            Expansion::PackNormalized(Scalar::U32)
        }
        Op::Builtin(Builtin::Unpack4x8snorm) if emulates_packing => {
            Expansion::UnpackNormalized(Scalar::I32)
        }
        Op::Builtin(Builtin::Unpack4x8unorm) if emulates_packing => {
            Expansion::UnpackNormalized(Scalar::U32)
        }
        Op::Unary(UnaryOp::Negate) if has_sign_bit_form() => {
            Expansion::SignBit(BinaryOp::Xor, SIGN_BIT)
        }
        Op::Builtin(Builtin::Abs) if has_sign_bit_form() => {
            Expansion::SignBit(BinaryOp::And, !SIGN_BIT)
        }
        Op::Builtin(Builtin::Distance)
            if workarounds.scalar_length_as_abs && b.type_of(operands[0]).is_scalar() =>
        {
            Expansion::Distance
        }
        _ if is_min_max_reduction(op) && workarounds.collapse_subgroup_min_max => {
            Expansion::CollapseReduction(find_reduction(b, operands[0])?)
        }
        Op::Image(ImageOp { opcode: ImageOpcode::SampleCompare, .. }) => {
            let Type::Texture(texture) = b.module.types.get(b.type_of(operands[0])) else {
                unreachable!("the first operand of an image instruction is a texture");
            };
            match texture.dimension {
                Dimension::D2 | Dimension::D2Array if workarounds.gather_compare_2d => {
                    Expansion::Compare2d
                }
                Dimension::CubeArray if workarounds.gather_compare_cube_array => {
                    Expansion::CompareCubeArray
                }
                _ => return None,
            }
        }
        Op::SubgroupMatrix(MatrixOp::Load(_) | MatrixOp::Store(_))
            if workarounds.matrix_stride_in_components =>
        {
            select_stride_expansion(
                b,
                operands.get(2).map_or(ty, |&value| b.type_of(value)),
                operands[0],
            )?
        }
        _ => return None,
    })
}

fn is_f16_saturate(b: &Builder, ty: TypeId, operands: &[Value]) -> bool {
    let is_splat = |value, expected| {
        b.is_constant_where(value, |component| component.as_float() == Some(expected))
    };
    ty.is_vector()
        && ty.scalar() == Some(Scalar::F16)
        && is_splat(operands[1], 0.0)
        && is_splat(operands[2], 1.0)
}

pub fn is_min_max_reduction(op: Op) -> bool {
    matches!(op, Op::Builtin(Builtin::SubgroupMin | Builtin::SubgroupMax))
}

/// The `subgroupMin` or `subgroupMax` that defines `value`. Two conversions separate reductions of a
/// 16-bit type.
fn find_reduction(b: &Builder, mut value: Value) -> Option<InstId> {
    for _ in 0..2 {
        if let Some((Op::Convert, &[operand])) = b.get_definition(value) {
            value = operand;
        }
    }
    value.as_inst().filter(|&id| is_min_max_reduction(b.module.code[id].op))
}

/// The drivers account for the vector width of the pointee, and ignore only its scalar type.
fn select_stride_expansion(b: &Builder, matrix_ty: TypeId, pointer: Value) -> Option<Expansion> {
    let component_size = b.module.types.as_subgroup_matrix(matrix_ty)?.component.size();
    let scalar_size = b.type_of(pointer).pointee().scalar()?.bit_width() / 8;
    (scalar_size != component_size).then_some(Expansion::MatrixStride(scalar_size, component_size))
}

/// The largest value of a normalized byte, and the smallest float that it represents.
fn get_normalized_range(byte: Scalar) -> (f64, f64) {
    if byte.is_signed_integer() { (127.0, -1.0) } else { (255.0, 0.0) }
}

impl Copier<'_> {
    /// Emits an instruction, or its expansion if it has one.
    pub(super) fn emit_expanded(&mut self, op: Op, ty: TypeId, operands: &[Value]) -> Value {
        let b = &mut *self.b;
        let Some(expansion) = select_expansion(b, self.workarounds, op, ty, operands) else {
            return self.emit_unchanged(op, ty, operands);
        };
        match expansion {
            Expansion::Scalarize => b.construct_elementwise(ty, |b, index| {
                let components: Vec<_> =
                    operands.iter().map(|&vector| b.emit_extract(vector, index)).collect();
                b.emit_pure(op, b.type_of(components[0]), &components)
            }),
            Expansion::Saturate => {
                let at_least_zero = self.emit_builtin(Builtin::Max, &operands[..2]);
                self.emit_builtin(Builtin::Min, &[at_least_zero, operands[2]])
            }
            Expansion::PackNormalized(byte) => self.pack_normalized(byte, operands[0]),
            Expansion::UnpackNormalized(byte) => self.unpack_normalized(byte, operands[0], ty),
            Expansion::SignBit(operator, mask) => {
                emit_sign_operation(b, operator, operands[0], mask)
            }
            Expansion::Distance => {
                let difference = b.emit_binary(BinaryOp::Subtract, operands[0], operands[1]);
                self.emit_builtin(Builtin::Abs, &[difference])
            }
            // In the block of the inner reduction, each active invocation has the same result of it.
            // After that block they may differ, as invocations leave a loop in different iterations.
            Expansion::CollapseReduction(inner) => match self.is_reduction_in_scope(inner) {
                true => operands[0],
                false => self.emit_unchanged(op, ty, operands),
            },
            Expansion::Compare2d => {
                let has_offset = matches!(op, Op::Image(ImageOp { has_offset: true, .. }));
                let offset = operands.last().copied().filter(|_| has_offset);
                sample_compare::emit_bilinear_compare(b, operands, offset)
            }
            Expansion::CompareCubeArray => sample_compare::emit_mean_compare(b, operands),
            Expansion::MatrixStride(scalar_size, component_size) => {
                let (operator, factor) = match scalar_size > component_size {
                    true => (BinaryOp::Multiply, scalar_size / component_size),
                    false => (BinaryOp::Divide, component_size / scalar_size),
                };
                let mut operands = operands.to_vec();
                operands[1] = b.emit_binary_imm(operator, operands[1], factor);
                self.emit_unchanged(op, ty, &operands)
            }
        }
    }

    fn emit_builtin(&mut self, builtin: Builtin, arguments: &[Value]) -> Value {
        self.emit_expanded(Op::Builtin(builtin), self.b.type_of(arguments[0]), arguments)
    }

    /// WGSL: `pack4x8snorm`, `pack4x8unorm`
    fn pack_normalized(&mut self, byte: Scalar, vector: Value) -> Value {
        let (ty, (scale, min)) = (self.b.type_of(vector), get_normalized_range(byte));
        let [min, max] = [min, 1.0].map(|bound| self.b.intern_splat(ty, bound));
        let clamped = self.emit_builtin(Builtin::Clamp, &[vector, min, max]);
        let b = &mut *self.b;
        let scaled = b.emit_binary_imm(BinaryOp::Multiply, clamped, scale);
        let biased = b.emit_binary_imm(BinaryOp::Add, scaled, 0.5);
        let rounded = b.emit_builtin(Builtin::Floor, &[biased]);
        let bytes = b.emit_pure(Op::Convert, ty.with_scalar(byte), &[rounded]);
        pack_bytes(b, bytes)
    }

    /// WGSL: `unpack4x8snorm`, `unpack4x8unorm`
    fn unpack_normalized(&mut self, byte: Scalar, word: Value, ty: TypeId) -> Value {
        let (b, (scale, min)) = (&mut *self.b, get_normalized_range(byte));
        let bytes = unpack_bytes(b, word, ty.with_scalar(byte));
        let floats = b.emit_pure(Op::Convert, ty, &[bytes]);
        let normalized = b.emit_binary_imm(BinaryOp::Divide, floats, scale);
        if !byte.is_signed_integer() {
            return normalized;
        }
        let min = b.intern_splat(ty, min);
        self.emit_builtin(Builtin::Max, &[normalized, min])
    }
}

/// An `f16` is widened first, because a device that has it need not have 16-bit integers.
fn emit_sign_operation(b: &mut Builder, operator: BinaryOp, value: Value, mask: u32) -> Value {
    let convert = |b: &mut Builder, value, ty| match b.type_of(value) == ty {
        true => value,
        false => b.emit_pure(Op::Convert, ty, &[value]),
    };
    let ty = b.type_of(value);
    let widened = convert(b, value, ty.with_scalar(Scalar::F32));
    let bits = b.emit_bitcast(widened, ty.with_scalar(Scalar::U32));
    let bits = b.emit_binary_imm(operator, bits, mask);
    let result = b.emit_bitcast(bits, b.type_of(widened));
    convert(b, result, ty)
}
