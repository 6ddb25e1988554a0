//! Polyfill of a fragment's `position` under per-sample shading.
//!
//! WebGPU evaluates `position` at the pixel centre, and Vulkan evaluates `FragCoord` at the sample
//! (Vulkan: FragCoord). Depth is affine in framebuffer coordinates, so its derivatives extrapolate
//! it to the centre. That needs no extra varying, which a vertex stage from another module would
//! not write.
//!
//! Vulkan does not say where `w` is evaluated, and lavapipe evaluates it at the centre already, so
//! it is left unchanged.

use crate::builder::Builder;
use wgslc_ir::{
    BinaryOp, Builtin, BuiltinValue, EntryPoint, Io, Module, Op, Sampling, Stage, TypeId, Value,
};

/// Whether an input of `entry` may enable sample shading (Vulkan: Sample Shading).
pub fn is_shaded_per_sample(module: &Module, entry: &EntryPoint) -> bool {
    if entry.stage != Stage::Fragment {
        return false;
    }
    let members =
        module.parameters(entry.function).flat_map(|id| module.types.members(module.code[id].ty));
    members.map(|member| &member.io).chain(&entry.parameter_io).flatten().any(|io| {
        matches!(
            io,
            Io::Builtin { value: BuiltinValue::SampleIndex, .. }
                | Io::Location { sampling: Sampling::Sample, .. }
        )
    })
}

/// Must be emitted in uniform control flow. If the shader does not read `z`, the derivatives are dead.
pub fn move_to_pixel_center(b: &mut Builder, position: Value) -> Value {
    let (sample_xy, sample_z) = (b.emit_swizzle(position, &[0, 1]), b.emit_extract(position, 2));
    let corner = b.emit_builtin(Builtin::Floor, &[sample_xy]);
    let center_xy = b.emit_binary_imm(BinaryOp::Add, corner, 0.5);
    let offset = b.emit_binary(BinaryOp::Subtract, center_xy, sample_xy);
    let slopes = [Builtin::Dpdx, Builtin::Dpdy]
        .map(|derivative| b.emit_impure(Op::Builtin(derivative), TypeId::F32, &[sample_z]));
    let gradient = b.emit_construct(b.type_of(offset), &slopes);
    let step = b.emit_pure(Op::Builtin(Builtin::Dot), TypeId::F32, &[gradient, offset]);
    let center_z = b.emit_binary(BinaryOp::Add, sample_z, step);
    let sample_zw = b.emit_swizzle(position, &[2, 3]);
    let center_zw = b.emit_insert(sample_zw, 0, center_z);
    b.emit_shuffle(b.type_of(position), &[center_xy, center_zw], [0, 1, 2, 3])
}
