//! The table of the ray tracing and mesh instructions of the lowered form.

use std::ops::RangeInclusive;

enum Effect {
    /// Reads the state of a ray query or hit object, so it may be removed but not reused or moved.
    Read,
    Write,
}

macro_rules! intrinsics {
    ($($variant:ident = $opcode:ident, $effect:ident, $operand_counts:expr;)*) => {
        /// One SPIR-V instruction, with the same operands in the same order.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Intrinsic { $($variant,)* }

        impl Intrinsic {
            pub const fn opcode(self) -> spirv::Op {
                match self {
                    $(Self::$variant => spirv::Op::$opcode,)*
                }
            }

            /// Whether the instruction must be kept even if its result is unused.
            pub const fn has_side_effect(self) -> bool {
                let effect = match self {
                    $(Self::$variant => Effect::$effect,)*
                };
                matches!(effect, Effect::Write)
            }

            /// The valid operand counts.
            pub const fn arity(self) -> RangeInclusive<usize> {
                match self {
                    $(Self::$variant => $operand_counts,)*
                }
            }
        }
    };
}

// An `intersection` is a `u32` constant: 0 for the candidate, and 1 for the committed one.
// `EmitMeshTasks` is last at the top level of an entry function, where only a `Return` may follow.
intrinsics! {
    // variant = opcode, effect, operand counts
    // (query, acceleration structure, flags, cull mask, origin, t min, direction, t max)
    RayQueryInitialize = RayQueryInitializeKHR, Write, 8..=8;
    // (query)
    RayQueryProceed = RayQueryProceedKHR, Write, 1..=1;
    RayQueryTerminate = RayQueryTerminateKHR, Write, 1..=1;
    // (query, t)
    RayQueryGenerateIntersection = RayQueryGenerateIntersectionKHR, Write, 2..=2;
    // (query)
    RayQueryConfirmIntersection = RayQueryConfirmIntersectionKHR, Write, 1..=1;
    RayQueryGetRayTMin = RayQueryGetRayTMinKHR, Read, 1..=1;
    RayQueryGetRayFlags = RayQueryGetRayFlagsKHR, Read, 1..=1;
    RayQueryGetWorldRayOrigin = RayQueryGetWorldRayOriginKHR, Read, 1..=1;
    RayQueryGetWorldRayDirection = RayQueryGetWorldRayDirectionKHR, Read, 1..=1;
    // (query, intersection)
    RayQueryGetIntersectionType = RayQueryGetIntersectionTypeKHR, Read, 2..=2;
    RayQueryGetIntersectionT = RayQueryGetIntersectionTKHR, Read, 2..=2;
    RayQueryGetIntersectionInstanceCustomIndex = RayQueryGetIntersectionInstanceCustomIndexKHR, Read, 2..=2;
    RayQueryGetIntersectionInstanceId = RayQueryGetIntersectionInstanceIdKHR, Read, 2..=2;
    RayQueryGetIntersectionInstanceShaderBindingTableRecordOffset = RayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR, Read, 2..=2;
    RayQueryGetIntersectionGeometryIndex = RayQueryGetIntersectionGeometryIndexKHR, Read, 2..=2;
    RayQueryGetIntersectionPrimitiveIndex = RayQueryGetIntersectionPrimitiveIndexKHR, Read, 2..=2;
    RayQueryGetIntersectionBarycentrics = RayQueryGetIntersectionBarycentricsKHR, Read, 2..=2;
    RayQueryGetIntersectionFrontFace = RayQueryGetIntersectionFrontFaceKHR, Read, 2..=2;
    RayQueryGetIntersectionObjectToWorld = RayQueryGetIntersectionObjectToWorldKHR, Read, 2..=2;
    RayQueryGetIntersectionWorldToObject = RayQueryGetIntersectionWorldToObjectKHR, Read, 2..=2;
    RayQueryGetIntersectionTriangleVertexPositions = RayQueryGetIntersectionTriangleVertexPositionsKHR, Read, 2..=2;
    // (acceleration structure, flags, cull mask, SBT offset, SBT stride, miss index, origin, t
    // min, direction, t max, payload)
    TraceRay = TraceRayKHR, Write, 11..=11;
    // (hit object, the operands of `TraceRay`...)
    HitObjectTraceRay = HitObjectTraceRayEXT, Write, 12..=12;
    // (hit object, flags, miss index, origin, t min, direction, t max)
    HitObjectRecordMiss = HitObjectRecordMissEXT, Write, 7..=7;
    // (hit object, query, SBT index, attribute variable, hit kind?)
    HitObjectRecordFromQuery = HitObjectRecordFromQueryEXT, Write, 4..=5;
    // (hit object)
    HitObjectRecordEmpty = HitObjectRecordEmptyEXT, Write, 1..=1;
    // (hit object, payload)
    HitObjectExecuteShader = HitObjectExecuteShaderEXT, Write, 2..=2;
    // (hit object, attribute variable)
    HitObjectGetAttributes = HitObjectGetAttributesEXT, Write, 2..=2;
    // (hit object)
    HitObjectIsEmpty = HitObjectIsEmptyEXT, Read, 1..=1;
    HitObjectIsHit = HitObjectIsHitEXT, Read, 1..=1;
    HitObjectIsMiss = HitObjectIsMissEXT, Read, 1..=1;
    HitObjectGetHitKind = HitObjectGetHitKindEXT, Read, 1..=1;
    HitObjectGetRayTMax = HitObjectGetRayTMaxEXT, Read, 1..=1;
    HitObjectGetInstanceCustomIndex = HitObjectGetInstanceCustomIndexEXT, Read, 1..=1;
    HitObjectGetInstanceId = HitObjectGetInstanceIdEXT, Read, 1..=1;
    HitObjectGetShaderBindingTableRecordIndex = HitObjectGetShaderBindingTableRecordIndexEXT, Read, 1..=1;
    HitObjectGetGeometryIndex = HitObjectGetGeometryIndexEXT, Read, 1..=1;
    HitObjectGetPrimitiveIndex = HitObjectGetPrimitiveIndexEXT, Read, 1..=1;
    HitObjectGetObjectToWorld = HitObjectGetObjectToWorldEXT, Read, 1..=1;
    HitObjectGetWorldToObject = HitObjectGetWorldToObjectEXT, Read, 1..=1;
    // (hint, bit count)
    ReorderThreadWithHint = ReorderThreadWithHintEXT, Write, 2..=2;
    // (hit object, hint?, bit count?)
    ReorderThreadWithHitObject = ReorderThreadWithHitObjectEXT, Write, 1..=3;
    // (vertex count, primitive count)
    SetMeshOutputs = SetMeshOutputsEXT, Write, 2..=2;
    // (x, y, z, payload?)
    EmitMeshTasks = EmitMeshTasksEXT, Write, 3..=4;
}
