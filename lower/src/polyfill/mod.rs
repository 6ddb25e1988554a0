//! Polyfills: rewrites of single operations from WGSL's semantics to defined SPIR-V instructions.
//!
//! The instructions that a polyfill emits are final, and are not rewritten again.

mod bits;
mod builtins;
mod conversions;
mod operators;
mod sized_bits;
mod subgroups;

pub use bits::{pack_bytes, unpack_bytes};
pub use conversions::{convert_to_word_width, emit_conversion};
pub use subgroups::{SubgroupInputs, SubgroupLowering};

use crate::Options;
use crate::builder::Builder;
use crate::memory::Memory;
use wgslc_ir::{Op, Swizzle, TypeId, UnaryOp, Value};

/// Lowers a checked operation on values, with result type `ty` and lowered `operands`.
#[inline(always)]
pub fn lower_pure_operation(
    b: &mut Builder,
    memory: &mut Memory,
    options: &Options,
    op: Op,
    ty: TypeId,
    operands: &[Value],
) -> Value {
    let component_count = || ty.component_count().unwrap_or(1);
    match (op, operands) {
        (Op::Binary(op), &[left, right]) => {
            operators::lower_binary(b, options.safety, op, ty, left, right)
        }
        (Op::Builtin(builtin), _) => {
            builtins::lower_builtin(b, options.device, builtin, ty, operands)
        }
        (Op::Construct, _) => conversions::lower_constructor(b, ty, operands),
        (Op::Splat, &[scalar]) => b.emit_splat(scalar, component_count()),
        (Op::Extract(index), &[composite]) => b.emit_extract(composite, index),
        (Op::ExtractDynamic, &[composite, index]) => memory.extract_dynamic(b, composite, index),
        (Op::Swizzle(Swizzle(indices)), &[vector]) => {
            b.emit_swizzle(vector, &indices[..component_count() as usize])
        }
        (Op::Convert, &[value]) => emit_conversion(b, value, ty),
        (Op::Bitcast, &[value]) => b.emit_bitcast(value, ty),
        (Op::Unary(UnaryOp::Negate), &[value]) => b.emit_negation(value),
        (Op::Unary(UnaryOp::Not | UnaryOp::Complement), _) => b.emit_pure(op, ty, operands),
        _ => unreachable!("{op:?} is not a pure operation on values"),
    }
}
