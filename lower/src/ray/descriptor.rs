//! The operands of a `RayDesc`, and their validation.

use crate::builder::{Builder, get_bool};
use wgslc_ir::{BinaryOp, Scalar, Value};

// SPIR-V: Ray Flags
const OPAQUE: u32 = 0x1;
const NO_OPAQUE: u32 = 0x2;
const CULL_BACK_FACING: u32 = 0x10;
const CULL_FRONT_FACING: u32 = 0x20;
const CULL_OPAQUE: u32 = 0x40;
const CULL_NO_OPAQUE: u32 = 0x80;
const SKIP_TRIANGLES: u32 = 0x100;
const SKIP_AABBS: u32 = 0x200;
/// Higher bits belong to other extensions.
const DEFINED_FLAGS: u32 = 2 * SKIP_AABBS - 1;

/// A ray may have at most one flag of each set.
// VUID-RuntimeSpirv-OpRayQueryInitializeKHR-06889, -06890 and -06891
const EXCLUSIVE_FLAGS: [u32; 3] = [
    SKIP_TRIANGLES | SKIP_AABBS,
    SKIP_TRIANGLES | CULL_BACK_FACING | CULL_FRONT_FACING,
    OPAQUE | NO_OPAQUE | CULL_OPAQUE | CULL_NO_OPAQUE,
];

#[derive(Clone, Copy)]
pub struct Ray {
    pub flags: Value,
    pub cull_mask: Value,
    pub t_min: Value,
    pub t_max: Value,
    pub origin: Value,
    pub direction: Value,
}

impl Ray {
    pub fn from_descriptor(b: &mut Builder, descriptor: Value) -> Self {
        let [flags, cull_mask, t_min, t_max, origin, direction] =
            std::array::from_fn(|member| b.emit_extract(descriptor, member as u32));
        // A constant with other flags is invalid SPIR-V, and the optimizer may expose one.
        let flags = b.emit_binary_imm(BinaryOp::And, flags, DEFINED_FLAGS);
        Self { flags, cull_mask, t_min, t_max, origin, direction }
    }

    /// The last four operands of each instruction that takes a ray.
    pub fn list_geometry(self) -> [Value; 4] {
        [self.origin, self.t_min, self.direction, self.t_max]
    }

    /// Returns whether Vulkan allows the ray, which is assumed unless it `is_checked`.
    // VUID-RuntimeSpirv-OpRayQueryInitializeKHR-06348 to -06351, and the same for `OpTraceRayKHR`
    pub fn validate(self, b: &mut Builder, is_checked: bool) -> Value {
        if !is_checked {
            return get_bool(true);
        }
        let flag_tests = EXCLUSIVE_FLAGS.map(|set| emit_at_most_one_test(b, self.flags, set));
        let float_tests = [
            emit_class_test(b, self.origin, f32::MAX),
            emit_class_test(b, self.direction, f32::MAX),
            emit_class_test(b, self.t_min, f32::INFINITY),
            emit_class_test(b, self.t_max, f32::INFINITY),
            b.emit_binary_imm(BinaryOp::GreaterEqual, self.t_min, 0),
            b.emit_binary(BinaryOp::LessEqual, self.t_min, self.t_max),
        ];
        flag_tests.into_iter().chain(float_tests).fold(get_bool(true), |is_valid, test| {
            match b.as_bool(test) {
                Some(false) => test,
                _ if b.as_bool(is_valid) == Some(false) => is_valid,
                _ => b.emit_binary(BinaryOp::And, is_valid, test),
            }
        })
    }
}

/// Whether `flags` has at most one bit of `set`.
fn emit_at_most_one_test(b: &mut Builder, flags: Value, set: u32) -> Value {
    let bits = b.emit_binary_imm(BinaryOp::And, flags, set);
    let predecessor = b.emit_binary_imm(BinaryOp::Add, bits, u32::MAX);
    let other_bits = b.emit_binary(BinaryOp::And, bits, predecessor);
    b.emit_binary_imm(BinaryOp::Equal, other_bits, 0)
}

/// Whether no component of `value` is NaN or has a magnitude above `max`. It compares bits, since a
/// driver may assume that the operands of a float instruction are finite.
fn emit_class_test(b: &mut Builder, value: Value, max: f32) -> Value {
    let bits = b.emit_bitcast(value, b.type_of(value).with_scalar(Scalar::U32));
    let magnitude = b.emit_binary_imm(BinaryOp::And, bits, i32::MAX);
    let is_in_range = b.emit_binary_imm(BinaryOp::LessEqual, magnitude, max.to_bits());
    b.emit_all(is_in_range)
}
