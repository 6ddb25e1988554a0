//! Instruction selection for builtin functions.

use super::instruction::ValueInst;
use super::operators::{NONE, OpcodesByKind};
use crate::capabilities::RequiredCapability;
use crate::emitter::Emitter;
use crate::id_table::UNASSIGNED_ID;
use spirv::{
    GlslStd450Op as Glsl, GroupOperation, MemorySemantics, Op, PackedVectorFormat, Scope, Word,
};
use wgslc_ir::{Builtin, Scalar, ScalarKind, TypeId};

/// The opcode and operand layout of a builtin's instruction.
enum Encoding {
    Core(Op),
    /// Like `Core`, and requires a capability.
    WithCapability(Op, RequiredCapability),
    Extended(Glsl),
    Select,
    Dot,
    PackedDot(Op),
    Barrier(Scope, MemorySemantics),
    Atomic(Op),
    /// The opcodes for a signed and for an unsigned texel.
    TextureAtomic([Op; 2]),
    /// The scope, then the operands.
    Subgroup(Op, RequiredCapability),
    /// The scope, the group operation, then the operand.
    GroupArithmetic(Op, GroupOperation),
    /// The scope, the operand, then this direction.
    QuadSwap(u32),
}

/// The encoding of `builtin` with result type `ty`, or `None` if lowering must replace the call.
#[expect(clippy::too_many_lines, reason = "a flat table")]
fn select_encoding(builtin: Builtin, ty: TypeId) -> Option<Encoding> {
    use Builtin as B;
    use Encoding::*;
    use GroupOperation::{ExclusiveScan, InclusiveScan, Reduce};
    let is_float = || ty.scalar().is_some_and(Scalar::is_float);
    let select_glsl = |signed, unsigned, float| match ty.scalar()?.kind() {
        ScalarKind::Bool => None,
        ScalarKind::Signed => Some(Extended(signed)),
        ScalarKind::Unsigned => Some(Extended(unsigned)),
        ScalarKind::Float => Some(Extended(float)),
    };
    let select = |signed, unsigned, float| OpcodesByKind(NONE, signed, unsigned, float).select(ty);
    let select_add =
        || select(Op::GroupNonUniformIAdd, Op::GroupNonUniformIAdd, Op::GroupNonUniformFAdd);
    let select_mul =
        || select(Op::GroupNonUniformIMul, Op::GroupNonUniformIMul, Op::GroupNonUniformFMul);
    Some(match builtin {
        B::All => Core(Op::All),
        B::Any => Core(Op::Any),
        B::Select => Select,
        B::Abs if is_float() => Extended(Glsl::FAbs),
        B::Acos => Extended(Glsl::Acos),
        B::Acosh => Extended(Glsl::Acosh),
        B::Asin => Extended(Glsl::Asin),
        B::Asinh => Extended(Glsl::Asinh),
        B::Atan => Extended(Glsl::Atan),
        B::Atanh => Extended(Glsl::Atanh),
        B::Atan2 => Extended(Glsl::Atan2),
        B::Ceil => Extended(Glsl::Ceil),
        B::Clamp => select_glsl(Glsl::SClamp, Glsl::UClamp, Glsl::NClamp)?,
        B::Cos => Extended(Glsl::Cos),
        B::Cosh => Extended(Glsl::Cosh),
        B::CountOneBits => Core(Op::BitCount),
        B::Cross => Extended(Glsl::Cross),
        B::Degrees => Extended(Glsl::Degrees),
        B::Determinant => Extended(Glsl::Determinant),
        B::Distance => Extended(Glsl::Distance),
        B::Dot if is_float() => Dot,
        B::Dot4I8Packed => PackedDot(Op::SDot),
        B::Dot4U8Packed => PackedDot(Op::UDot),
        B::Exp => Extended(Glsl::Exp),
        B::Exp2 => Extended(Glsl::Exp2),
        B::ExtractBits => Core(select(Op::BitFieldSExtract, Op::BitFieldUExtract, NONE)?),
        B::FaceForward => Extended(Glsl::FaceForward),
        B::FirstLeadingBit => select_glsl(Glsl::FindSMsb, Glsl::FindUMsb, Glsl::FindUMsb)?,
        B::FirstTrailingBit => Extended(Glsl::FindILsb),
        B::Floor => Extended(Glsl::Floor),
        B::Fma => Extended(Glsl::Fma),
        B::Fract => Extended(Glsl::Fract),
        B::Frexp => Extended(Glsl::FrexpStruct),
        B::InsertBits => Core(Op::BitFieldInsert),
        B::InverseSqrt => Extended(Glsl::InverseSqrt),
        B::Ldexp => Extended(Glsl::Ldexp),
        B::Length => Extended(Glsl::Length),
        B::Log => Extended(Glsl::Log),
        B::Log2 => Extended(Glsl::Log2),
        B::Max => select_glsl(Glsl::SMax, Glsl::UMax, Glsl::NMax)?,
        B::Min => select_glsl(Glsl::SMin, Glsl::UMin, Glsl::NMin)?,
        B::Mix => Extended(Glsl::FMix),
        B::Modf => Extended(Glsl::ModfStruct),
        B::Normalize => Extended(Glsl::Normalize),
        B::Pow => Extended(Glsl::Pow),
        B::QuantizeToF16 => Core(Op::QuantizeToF16),
        B::Radians => Extended(Glsl::Radians),
        B::Reflect => Extended(Glsl::Reflect),
        B::Refract => Extended(Glsl::Refract),
        B::ReverseBits => Core(Op::BitReverse),
        B::Round => Extended(Glsl::RoundEven),
        B::Sign => select_glsl(Glsl::SSign, Glsl::SSign, Glsl::FSign)?,
        B::Sin => Extended(Glsl::Sin),
        B::Sinh => Extended(Glsl::Sinh),
        B::Smoothstep => Extended(Glsl::SmoothStep),
        B::Sqrt => Extended(Glsl::Sqrt),
        B::Step => Extended(Glsl::Step),
        B::Tan => Extended(Glsl::Tan),
        B::Tanh => Extended(Glsl::Tanh),
        B::Transpose => Core(Op::Transpose),
        B::Trunc => Extended(Glsl::Trunc),
        B::Dpdx => Core(Op::DPdx),
        B::Dpdy => Core(Op::DPdy),
        B::Fwidth => Core(Op::Fwidth),
        B::DpdxCoarse => WithCapability(Op::DPdxCoarse, RequiredCapability::DerivativeControl),
        B::DpdxFine => WithCapability(Op::DPdxFine, RequiredCapability::DerivativeControl),
        B::DpdyCoarse => WithCapability(Op::DPdyCoarse, RequiredCapability::DerivativeControl),
        B::DpdyFine => WithCapability(Op::DPdyFine, RequiredCapability::DerivativeControl),
        B::FwidthCoarse => WithCapability(Op::FwidthCoarse, RequiredCapability::DerivativeControl),
        B::FwidthFine => WithCapability(Op::FwidthFine, RequiredCapability::DerivativeControl),
        B::AtomicLoad => Atomic(Op::AtomicLoad),
        B::AtomicStore => Atomic(Op::AtomicStore),
        B::AtomicAdd => Atomic(Op::AtomicIAdd),
        B::AtomicSub => Atomic(Op::AtomicISub),
        B::AtomicMax => Atomic(select(Op::AtomicSMax, Op::AtomicUMax, NONE)?),
        B::AtomicMin => Atomic(select(Op::AtomicSMin, Op::AtomicUMin, NONE)?),
        B::AtomicAnd => Atomic(Op::AtomicAnd),
        B::AtomicOr => Atomic(Op::AtomicOr),
        B::AtomicXor => Atomic(Op::AtomicXor),
        B::AtomicExchange => Atomic(Op::AtomicExchange),
        B::AtomicCompareExchangeWeak => Atomic(Op::AtomicCompareExchange),
        B::Pack4x8snorm => Extended(Glsl::PackSnorm4x8),
        B::Pack4x8unorm => Extended(Glsl::PackUnorm4x8),
        B::Pack2x16snorm => Extended(Glsl::PackSnorm2x16),
        B::Pack2x16unorm => Extended(Glsl::PackUnorm2x16),
        B::Pack2x16float => Extended(Glsl::PackHalf2x16),
        B::Unpack4x8snorm => Extended(Glsl::UnpackSnorm4x8),
        B::Unpack4x8unorm => Extended(Glsl::UnpackUnorm4x8),
        B::Unpack2x16snorm => Extended(Glsl::UnpackSnorm2x16),
        B::Unpack2x16unorm => Extended(Glsl::UnpackUnorm2x16),
        B::Unpack2x16float => Extended(Glsl::UnpackHalf2x16),
        B::StorageBarrier => Barrier(Scope::Workgroup, MemorySemantics::UNIFORM_MEMORY),
        B::TextureBarrier => Barrier(Scope::Workgroup, MemorySemantics::IMAGE_MEMORY),
        B::WorkgroupBarrier => Barrier(Scope::Workgroup, MemorySemantics::WORKGROUP_MEMORY),
        // Vulkan ignores `SubgroupMemory`, so this orders every kind of shared memory, as in GLSL.
        B::SubgroupBarrier => Barrier(
            Scope::Subgroup,
            MemorySemantics::UNIFORM_MEMORY
                | MemorySemantics::WORKGROUP_MEMORY
                | MemorySemantics::IMAGE_MEMORY,
        ),
        B::TextureAtomicMin => TextureAtomic([Op::AtomicSMin, Op::AtomicUMin]),
        B::TextureAtomicMax => TextureAtomic([Op::AtomicSMax, Op::AtomicUMax]),
        B::TextureAtomicAdd => TextureAtomic([Op::AtomicIAdd; 2]),
        B::TextureAtomicAnd => TextureAtomic([Op::AtomicAnd; 2]),
        B::TextureAtomicOr => TextureAtomic([Op::AtomicOr; 2]),
        B::TextureAtomicXor => TextureAtomic([Op::AtomicXor; 2]),
        B::SubgroupAdd => GroupArithmetic(select_add()?, Reduce),
        B::SubgroupExclusiveAdd => GroupArithmetic(select_add()?, ExclusiveScan),
        B::SubgroupInclusiveAdd => GroupArithmetic(select_add()?, InclusiveScan),
        B::SubgroupMul => GroupArithmetic(select_mul()?, Reduce),
        B::SubgroupExclusiveMul => GroupArithmetic(select_mul()?, ExclusiveScan),
        B::SubgroupInclusiveMul => GroupArithmetic(select_mul()?, InclusiveScan),
        B::SubgroupMax => GroupArithmetic(
            select(Op::GroupNonUniformSMax, Op::GroupNonUniformUMax, Op::GroupNonUniformFMax)?,
            Reduce,
        ),
        B::SubgroupMin => GroupArithmetic(
            select(Op::GroupNonUniformSMin, Op::GroupNonUniformUMin, Op::GroupNonUniformFMin)?,
            Reduce,
        ),
        B::SubgroupAnd => GroupArithmetic(Op::GroupNonUniformBitwiseAnd, Reduce),
        B::SubgroupOr => GroupArithmetic(Op::GroupNonUniformBitwiseOr, Reduce),
        B::SubgroupXor => GroupArithmetic(Op::GroupNonUniformBitwiseXor, Reduce),
        B::SubgroupElect => Subgroup(Op::GroupNonUniformElect, RequiredCapability::GroupNonUniform),
        B::SubgroupAll => Subgroup(Op::GroupNonUniformAll, RequiredCapability::GroupNonUniformVote),
        B::SubgroupAny => Subgroup(Op::GroupNonUniformAny, RequiredCapability::GroupNonUniformVote),
        B::SubgroupBallot => {
            Subgroup(Op::GroupNonUniformBallot, RequiredCapability::GroupNonUniformBallot)
        }
        B::SubgroupBroadcast => {
            Subgroup(Op::GroupNonUniformBroadcast, RequiredCapability::GroupNonUniformBallot)
        }
        B::SubgroupBroadcastFirst => {
            Subgroup(Op::GroupNonUniformBroadcastFirst, RequiredCapability::GroupNonUniformBallot)
        }
        B::SubgroupShuffle => {
            Subgroup(Op::GroupNonUniformShuffle, RequiredCapability::GroupNonUniformShuffle)
        }
        B::SubgroupShuffleXor => {
            Subgroup(Op::GroupNonUniformShuffleXor, RequiredCapability::GroupNonUniformShuffle)
        }
        B::SubgroupShuffleDown => Subgroup(
            Op::GroupNonUniformShuffleDown,
            RequiredCapability::GroupNonUniformShuffleRelative,
        ),
        B::SubgroupShuffleUp => Subgroup(
            Op::GroupNonUniformShuffleUp,
            RequiredCapability::GroupNonUniformShuffleRelative,
        ),
        B::QuadBroadcast => {
            Subgroup(Op::GroupNonUniformQuadBroadcast, RequiredCapability::GroupNonUniformQuad)
        }
        B::QuadSwapX => QuadSwap(0),
        B::QuadSwapY => QuadSwap(1),
        B::QuadSwapDiagonal => QuadSwap(2),
        // Lowering expands the integer overloads.
        B::Abs | B::Dot => return None,
        // Lowering replaces these with other instructions.
        B::Bitcast
        | B::ArrayLength
        | B::CountLeadingZeros
        | B::CountTrailingZeros
        | B::Saturate
        | B::Pack4xI8
        | B::Pack4xU8
        | B::Pack4xI8Clamp
        | B::Pack4xU8Clamp
        | B::Unpack4xI8
        | B::Unpack4xU8
        | B::TextureDimensions
        | B::TextureNumLayers
        | B::TextureNumLevels
        | B::TextureNumSamples
        | B::TextureLoad
        | B::TextureStore
        | B::TextureGather
        | B::TextureGatherCompare
        | B::TextureSample
        | B::TextureSampleBias
        | B::TextureSampleCompare
        | B::TextureSampleCompareLevel
        | B::TextureSampleGrad
        | B::TextureSampleLevel
        | B::TextureSampleBaseClampToEdge
        | B::WorkgroupUniformLoad
        | B::BufferView
        | B::BufferArrayView
        | B::BufferLength
        | B::DebugPrintf
        | B::RayQueryInitialize
        | B::RayQueryProceed
        | B::RayQueryGenerateIntersection
        | B::RayQueryConfirmIntersection
        | B::RayQueryTerminate
        | B::RayQueryGetCommittedIntersection
        | B::RayQueryGetCandidateIntersection
        | B::GetCommittedHitVertexPositions
        | B::GetCandidateHitVertexPositions
        | B::TraceRay
        | B::HitObjectTraceRay
        | B::HitObjectRecordMiss
        | B::HitObjectRecordFromQuery
        | B::HitObjectRecordEmpty
        | B::HitObjectExecuteShader
        | B::HitObjectIsEmpty
        | B::HitObjectIsHit
        | B::HitObjectIsMiss
        | B::HitObjectGetIntersection
        | B::ReorderThread => return None,
    })
}

impl Emitter<'_> {
    pub(super) fn emit_builtin(&mut self, builtin: Builtin, inst: ValueInst) {
        let Some(encoding) = select_encoding(builtin, inst.ty) else {
            return self.report_unlowered(builtin);
        };
        match (encoding, inst.operands) {
            (Encoding::Core(op), _) => self.emit_with_operands(op, inst),
            (Encoding::WithCapability(op, capability), _) => {
                self.capabilities.add(capability);
                self.emit_with_operands(op, inst);
            }
            (Encoding::Extended(glsl_opcode), _) => {
                if self.glsl_import_id == UNASSIGNED_ID {
                    self.glsl_import_id = self.allocate_id();
                }
                self.emit_with_prefix(
                    Op::ExtInst,
                    inst,
                    [self.glsl_import_id, glsl_opcode as Word],
                );
            }
            (Encoding::Select, &[if_false, if_true, condition]) => {
                self.emit_with_operands(
                    Op::Select,
                    ValueInst { operands: &[condition, if_true, if_false], ..inst },
                );
            }
            (Encoding::Dot, &[left, right]) => {
                self.emit_binary(Op::Dot, inst, left, right);
                self.decorate_no_contraction(inst);
            }
            (Encoding::PackedDot(op), _) => {
                self.capabilities.add(RequiredCapability::DotProduct);
                self.capabilities.add(RequiredCapability::DotProductInput4x8BitPacked);
                let start = self.begin_value_instruction(op, inst);
                self.push_operands(inst.operands);
                self.code.push(PackedVectorFormat::PackedVectorFormat4x8Bit as Word);
                self.code.end_instruction(start);
            }
            (Encoding::Barrier(scope, memory), _) => {
                if scope == Scope::Subgroup {
                    self.capabilities.add(RequiredCapability::GroupNonUniform);
                }
                let scope = self.get_u32_constant(scope as u32);
                let semantics = self.get_u32_constant(self.get_barrier_semantics(memory).bits());
                self.code.write(Op::ControlBarrier, [scope, scope, semantics]);
            }
            (Encoding::Atomic(op), [_, ..]) => self.emit_atomic(op, inst),
            (Encoding::TextureAtomic(opcodes), _) => {
                self.emit_texture_atomic(builtin, opcodes, inst)
            }
            (Encoding::Subgroup(op, capability), _) => {
                let scope = self.require_subgroup_scope(capability);
                self.emit_with_prefix(op, inst, [scope]);
            }
            (Encoding::GroupArithmetic(op, group_operation), _) => {
                let scope =
                    self.require_subgroup_scope(RequiredCapability::GroupNonUniformArithmetic);
                self.emit_with_prefix(op, inst, [scope, group_operation as Word]);
            }
            (Encoding::QuadSwap(direction), &[value]) => {
                let scope = self.require_subgroup_scope(RequiredCapability::GroupNonUniformQuad);
                let (value, direction) =
                    (self.get_value_id(value), self.get_u32_constant(direction));
                let [ty, id] = self.allocate_result(inst.id, inst.ty);
                self.code.write(Op::GroupNonUniformQuadSwap, [ty, id, scope, value, direction]);
            }
            // The operand count is wrong.
            (Encoding::Select | Encoding::Dot | Encoding::Atomic(_) | Encoding::QuadSwap(_), _) => {
                self.report_unlowered(builtin)
            }
        }
    }

    pub(super) fn require_subgroup_scope(&mut self, capability: RequiredCapability) -> Word {
        self.capabilities.add(RequiredCapability::GroupNonUniform);
        self.capabilities.add(capability);
        self.get_u32_constant(Scope::Subgroup as u32)
    }
}
