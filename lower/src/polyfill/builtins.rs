//! Polyfills for the value builtins whose semantics differ from their GLSL.std.450 or SPIR-V
//! instruction, or that have none.

use super::{bits, sized_bits};
use crate::Device;
use crate::builder::Builder;
use std::cmp::Ordering;
use wgslc_ir::{BinaryOp, Builtin, Op, Scalar, ScalarKind, ScalarValue, TypeId, Value};

/// The match has no wildcard, so that a new builtin of any category fails to build here.
#[rustfmt::skip]
pub fn lower_builtin(
    b: &mut Builder,
    device: Device,
    builtin: Builtin,
    ty: TypeId,
    arguments: &[Value],
) -> Value {
    use Builtin::*;
    let first = arguments[0];
    match builtin {
        Abs => lower_abs(b, first),
        All | Any if b.count_components(first) == 1 => first,
        Saturate => b.emit_clamp_imm(first, 0.0, 1.0),
        Clamp if !are_ordered_constants(b, arguments[1], arguments[2], Ordering::is_le) => {
            b.emit_clamp(first, arguments[1], arguments[2])
        }
        Smoothstep if !are_ordered_constants(b, first, arguments[1], Ordering::is_lt) => {
            emit_smoothstep(b, first, arguments[1], arguments[2])
        }
        Mix => {
            let factor = b.emit_splat(arguments[2], b.count_components(first));
            b.emit_builtin(Mix, &[first, arguments[1], factor])
        }
        Select => b.emit_select(arguments[2], arguments[1], first),
        Dot if b.scalar_of(first).is_integer() => emit_integer_dot(b, first, arguments[1]),
        // Some drivers miscompile the vector form.
        QuantizeToF16 if ty.is_vector() => b.construct_elementwise(ty, |b, index| {
            let component = b.emit_extract(first, index);
            b.emit_builtin(QuantizeToF16, &[component])
        }),
        CountLeadingZeros => bits::emit_count_leading_zeros(b, first),
        CountTrailingZeros => bits::emit_count_trailing_zeros(b, first),
        FirstLeadingBit | FirstTrailingBit => bits::emit_bit_search(b, builtin, first),
        CountOneBits if !bits::is_word_sized(b, first) => sized_bits::emit_count_one_bits(b, first),
        ReverseBits if !bits::is_word_sized(b, first) => sized_bits::emit_reverse_bits(b, first),
        ExtractBits => bits::lower_extract_bits(b, first, &arguments[1..]),
        InsertBits => bits::lower_insert_bits(b, first, arguments[1], &arguments[2..]),
        Dot4I8Packed | Dot4U8Packed if !device.integer_dot_product => {
            let bytes_ty = TypeId::vector(ty.scalar().unwrap_or(Scalar::U32), 4);
            let [left, right] = [first, arguments[1]].map(|word| bits::unpack_bytes(b, word, bytes_ty));
            emit_integer_dot(b, left, right)
        }
        Unpack4xI8 | Unpack4xU8 => bits::unpack_bytes(b, first, ty),
        Pack4xI8 | Pack4xU8 => bits::pack_bytes(b, first),
        Pack4xI8Clamp | Pack4xU8Clamp => {
            let (low, high) = if builtin == Pack4xI8Clamp { (-128.0, 127.0) } else { (0.0, 255.0) };
            let clamped = b.emit_clamp_imm(first, low, high);
            bits::pack_bytes(b, clamped)
        }

        // These have an instruction with WGSL's semantics, in the cases that remain.
        All | Any | Clamp | Smoothstep | Dot | QuantizeToF16 | Dot4I8Packed | Dot4U8Packed
        | Acos | Acosh | Asin | Asinh | Atan | Atan2 | Atanh | Cos | Cosh | Sin | Sinh | Tan | Tanh
        | Ceil | Floor | Fract | Round | Trunc | Sign | Max | Min | Step | Fma | Degrees | Radians
        | Exp | Exp2 | Log | Log2 | Pow | Sqrt | InverseSqrt | Frexp | Modf | Ldexp
        | Cross | Length | Distance | Normalize | FaceForward | Reflect | Refract
        | Determinant | Transpose | CountOneBits | ReverseBits
        | Pack4x8snorm | Pack4x8unorm | Pack2x16snorm | Pack2x16unorm | Pack2x16float
        | Unpack4x8snorm | Unpack4x8unorm | Unpack2x16snorm | Unpack2x16unorm | Unpack2x16float => {
            b.emit_pure(Op::Builtin(builtin), ty, arguments)
        }

        // The checker emits `Op::Bitcast` and `Op::DebugPrintf`.
        Bitcast | DebugPrintf
        // Lowered in `function/builtin_call.rs`.
        | Dpdx | DpdxCoarse | DpdxFine | Dpdy | DpdyCoarse | DpdyFine
        | Fwidth | FwidthCoarse | FwidthFine
        // Lowered in `ray/`.
        | RayQueryInitialize | RayQueryProceed | RayQueryTerminate
        | RayQueryGenerateIntersection | RayQueryConfirmIntersection
        | RayQueryGetCommittedIntersection | RayQueryGetCandidateIntersection
        | GetCommittedHitVertexPositions | GetCandidateHitVertexPositions
        | TraceRay | ReorderThread | HitObjectTraceRay | HitObjectExecuteShader
        | HitObjectRecordMiss | HitObjectRecordFromQuery | HitObjectRecordEmpty
        | HitObjectIsEmpty | HitObjectIsHit | HitObjectIsMiss | HitObjectGetIntersection
        // Lowered in `texture/`.
        | TextureDimensions | TextureNumLayers | TextureNumLevels | TextureNumSamples
        | TextureLoad | TextureStore | TextureGather | TextureGatherCompare
        | TextureSample | TextureSampleBias | TextureSampleCompare | TextureSampleCompareLevel
        | TextureSampleGrad | TextureSampleLevel | TextureSampleBaseClampToEdge
        | TextureAtomicMin | TextureAtomicMax | TextureAtomicAdd
        | TextureAtomicAnd | TextureAtomicOr | TextureAtomicXor
        // Lowered in `memory/`.
        | ArrayLength | BufferView | BufferArrayView | BufferLength
        | AtomicLoad | AtomicStore | AtomicAdd | AtomicSub | AtomicMax | AtomicMin
        | AtomicAnd | AtomicOr | AtomicXor | AtomicExchange | AtomicCompareExchangeWeak
        | StorageBarrier | WorkgroupBarrier | TextureBarrier | SubgroupBarrier | WorkgroupUniformLoad
        // Lowered in `subgroups.rs`.
        | SubgroupAdd | SubgroupExclusiveAdd | SubgroupInclusiveAdd | SubgroupMax | SubgroupMin
        | SubgroupMul | SubgroupExclusiveMul | SubgroupInclusiveMul
        | SubgroupAnd | SubgroupOr | SubgroupXor | SubgroupAll | SubgroupAny
        | SubgroupBallot | SubgroupElect | SubgroupBroadcast | SubgroupBroadcastFirst
        | SubgroupShuffle | SubgroupShuffleDown | SubgroupShuffleUp | SubgroupShuffleXor
        | QuadBroadcast | QuadSwapDiagonal | QuadSwapX | QuadSwapY => {
            unreachable!("`{builtin}` is not a value builtin")
        }
    }
}

fn lower_abs(b: &mut Builder, value: Value) -> Value {
    match b.scalar_of(value).kind() {
        ScalarKind::Bool | ScalarKind::Unsigned => value,
        // NVIDIA and Intel drivers assume that `SAbs` is never negative (Dawn 000664cb06).
        ScalarKind::Signed => {
            let negated = b.emit_negation(value);
            b.emit_builtin(Builtin::Max, &[value, negated])
        }
        ScalarKind::Float => b.emit_builtin(Builtin::Abs, &[value]),
    }
}

/// Whether `low` and `high` are constants, and each pair of their components `is_ordered`.
fn are_ordered_constants(
    b: &Builder,
    low: Value,
    high: Value,
    is_ordered: fn(Ordering) -> bool,
) -> bool {
    let compare = |(low, high): (ScalarValue, ScalarValue)| {
        (low.as_i128(), low.as_float()).partial_cmp(&(high.as_i128(), high.as_float()))
    };
    low.as_const().zip(high.as_const()).is_some_and(|(low, high)| {
        let pairs = b.module.constants.components(low).zip(b.module.constants.components(high));
        pairs.map(compare).all(|ordering| ordering.is_some_and(is_ordered))
    })
}

/// WGSL allows `edge0 > edge1`, for which `SmoothStep` is undefined.
fn emit_smoothstep(b: &mut Builder, edge0: Value, edge1: Value, x: Value) -> Value {
    let distance = b.emit_binary(BinaryOp::Subtract, x, edge0);
    let width = b.emit_binary(BinaryOp::Subtract, edge1, edge0);
    let normalized = b.emit_binary(BinaryOp::Divide, distance, width);
    let [zero, one] = [0, 1].map(|edge| b.intern_splat(b.type_of(x), edge));
    b.emit_builtin(Builtin::Smoothstep, &[zero, one, normalized])
}

/// `OpDot` takes only floats.
fn emit_integer_dot(b: &mut Builder, left: Value, right: Value) -> Value {
    let products = b.emit_binary(BinaryOp::Multiply, left, right);
    bits::reduce_components(b, BinaryOp::Add, products)
}
