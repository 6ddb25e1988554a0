//! Construction of a `RayIntersection`. Each getter is undefined for some kinds of intersection, so
//! it runs behind a test of the kind, and its member is otherwise zero.

use crate::builder::Builder;
use wgslc_ir::{BinaryOp, Intrinsic, Scalar, TypeId, Value};

pub const BARYCENTRICS_TYPE: TypeId = TypeId::vector(Scalar::F32, 2);
const TRANSFORM_TYPE: TypeId = TypeId::matrix(Scalar::F32, 4, 3);

/// `RayIntersection::kind`. The first three are also SPIR-V's committed intersection types.
#[derive(Clone, Copy)]
pub enum IntersectionKind {
    None = 0,
    Triangle = 1,
    Generated = 2,
    Aabb = 3,
}

impl IntersectionKind {
    pub fn intern(self, b: &mut Builder) -> Value {
        b.intern_u32(self as u32)
    }

    pub fn emit_test(self, b: &mut Builder, kind: Value) -> Value {
        b.emit_binary_imm(BinaryOp::Equal, kind, self as u32)
    }
}

pub fn emit_hit_test(b: &mut Builder, kind: Value) -> Value {
    b.emit_binary_imm(BinaryOp::NotEqual, kind, IntersectionKind::None as u32)
}

/// The members that every hit has, in order: the type of each, and its getter for a ray query and
/// for a hit object.
#[rustfmt::skip]
const HIT_MEMBERS: [(TypeId, Intrinsic, Intrinsic); 7] = {
    use Intrinsic::*;
    [
        (TypeId::U32, RayQueryGetIntersectionInstanceCustomIndex, HitObjectGetInstanceCustomIndex),
        (TypeId::U32, RayQueryGetIntersectionInstanceId, HitObjectGetInstanceId),
        // These agree because a ray is traced with a shader binding table offset and stride of 0.
        (TypeId::U32, RayQueryGetIntersectionInstanceShaderBindingTableRecordOffset,
            HitObjectGetShaderBindingTableRecordIndex),
        (TypeId::U32, RayQueryGetIntersectionGeometryIndex, HitObjectGetGeometryIndex),
        (TypeId::U32, RayQueryGetIntersectionPrimitiveIndex, HitObjectGetPrimitiveIndex),
        (TRANSFORM_TYPE, RayQueryGetIntersectionObjectToWorld, HitObjectGetObjectToWorld),
        (TRANSFORM_TYPE, RayQueryGetIntersectionWorldToObject, HitObjectGetWorldToObject),
    ]
};

/// The operands of the getters.
#[derive(Clone, Copy)]
pub enum IntersectionSource {
    /// A ray query, and the constant that selects one of its intersections.
    Query([Value; 2]),
    HitObject(Value),
}

/// The members that a ray query and a hit object provide in different ways.
pub struct IntersectionMembers {
    pub kind: Value,
    pub t: Value,
    pub barycentrics: Value,
    pub front_face: Value,
}

impl IntersectionMembers {
    /// Reads the other members from `source`, and returns the structure, which has type `ty`.
    pub fn construct(self, b: &mut Builder, source: IntersectionSource, ty: TypeId) -> Value {
        let Self { kind, t, barycentrics, front_face } = self;
        let is_hit = emit_hit_test(b, kind);
        let members = b.emit_conditional(is_hit, HIT_MEMBERS.map(|(ty, ..)| ty), |b| {
            HIT_MEMBERS.map(|(ty, query_getter, hit_getter)| match source {
                IntersectionSource::Query(operands) => {
                    b.emit_intrinsic(query_getter, ty, &operands)
                }
                IntersectionSource::HitObject(hit) => b.emit_intrinsic(hit_getter, ty, &[hit]),
            })
        });
        let (indices, transforms) = members.split_at(5);
        b.emit_construct(
            ty,
            &[&[kind, t], indices, &[barycentrics, front_face], transforms].concat(),
        )
    }
}
