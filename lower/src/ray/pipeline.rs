//! The builtins of ray tracing pipelines: traced rays, hit objects and invocation reordering.
//!
//! The shader binding table offset and stride, and the miss index, are always 0, as in wgpu.

use super::RayLowering;
use super::descriptor::Ray;
use super::intersection::{
    BARYCENTRICS_TYPE, IntersectionKind, IntersectionMembers, IntersectionSource, emit_hit_test,
};
use super::query::{Intersection, emit_command};
use crate::builder::{Builder, create_global};
use crate::function::LoweredOperand;
use crate::memory::PathId;
use wgslc_ir::{AddressSpace, BinaryOp, Intrinsic, Scalar, TypeId, Value};

/// The hit kind of a front-facing triangle. That of a back-facing one follows it.
// SPV_KHR_ray_tracing: Hit Kinds
const FRONT_FACING_HIT_KIND: u32 = 0xfe;

impl RayLowering<'_> {
    /// Emits an intrinsic whose only operand is the hit object `hit`.
    pub(super) fn emit_on_hit(&mut self, intrinsic: Intrinsic, ty: TypeId, hit: PathId) -> Value {
        self.b.emit_intrinsic(intrinsic, ty, &[self.memory.get_variable(hit)])
    }

    /// An invalid ray is not traced, and leaves `hit` empty.
    pub(super) fn lower_trace(
        &mut self,
        hit: Option<PathId>,
        scene: PathId,
        descriptor: Value,
        payload: PathId,
    ) {
        let (scene, b) = (self.memory.load_value(self.b, scene), &mut *self.b);
        let ray = Ray::from_descriptor(b, descriptor);
        let (is_valid, zero) = (ray.validate(b, self.safety.traced_rays), b.intern_u32(0));
        let hit = hit.map(|hit| self.memory.get_variable(hit));
        let mut operands = Vec::from_iter(hit);
        operands.extend([scene, ray.flags, ray.cull_mask, zero, zero, zero]);
        operands.extend(ray.list_geometry());
        operands.push(self.memory.get_variable(payload));
        match hit {
            Some(hit) => {
                let is_invalid = b.emit_not(is_valid);
                emit_command(b, is_invalid, Intrinsic::HitObjectRecordEmpty, &[hit]);
                emit_command(b, is_valid, Intrinsic::HitObjectTraceRay, &operands);
            }
            None => emit_command(b, is_valid, Intrinsic::TraceRay, &operands),
        }
        // The shaders that the ray invokes may write the payload and any buffer.
        self.memory.invalidate_shared();
    }

    pub(super) fn lower_execute(&mut self, hit: PathId, payload: PathId) {
        let operands = [hit, payload].map(|path| self.memory.get_variable(path));
        self.b.emit_intrinsic(Intrinsic::HitObjectExecuteShader, TypeId::VOID, &operands);
        self.memory.invalidate_shared();
    }

    pub(super) fn lower_record_miss(&mut self, hit: PathId, descriptor: Value) {
        let ray = Ray::from_descriptor(self.b, descriptor);
        emit_record_miss(self.b, self.memory.get_variable(hit), ray.flags, ray.list_geometry());
    }

    /// Records the committed hit of a query, or a miss along its ray. An unfinished query leaves
    /// `hit` empty.
    pub(super) fn lower_record_from_query(&mut self, hit: PathId, tracker: PathId) {
        use Intrinsic::*;
        let is_finished = self.emit_state_test(tracker, Intersection::Committed);
        let kind = self.read_kind(tracker, Intersection::Committed);
        let committed @ [query, _] = self.select_intersection(tracker, Intersection::Committed);
        let (t_max, attributes) = (self.load_t_max(tracker), self.get_attribute_variable());
        // A generated hit takes its attributes from the variable.
        let no_attributes = self.b.intern_zero(BARYCENTRICS_TYPE);
        self.memory.store_untracked(self.b, attributes, no_attributes);
        self.emit_on_hit(HitObjectRecordEmpty, TypeId::VOID, hit);
        let (hit, b) = (self.memory.get_variable(hit), &mut *self.b);
        let is_hit = emit_hit_test(b, kind);
        b.emit_if(is_hit, |b| {
            let getter = RayQueryGetIntersectionInstanceShaderBindingTableRecordOffset;
            let record_index = b.emit_intrinsic(getter, TypeId::U32, &committed);
            let operands = [hit, query, record_index, attributes, b.intern_u32(0)];
            b.emit_intrinsic(HitObjectRecordFromQuery, TypeId::VOID, &operands);
        });
        let has_no_hit = b.emit_not(is_hit);
        let is_miss = b.emit_logical_select(BinaryOp::LogicalAnd, is_finished, has_no_hit);
        b.emit_if(is_miss, |b| {
            let vector_ty = TypeId::vector(Scalar::F32, 3);
            let [flags, origin, t_min, direction] = [
                (RayQueryGetRayFlags, TypeId::U32),
                (RayQueryGetWorldRayOrigin, vector_ty),
                (RayQueryGetRayTMin, TypeId::F32),
                (RayQueryGetWorldRayDirection, vector_ty),
            ]
            .map(|(getter, ty)| b.emit_intrinsic(getter, ty, &[query]));
            emit_record_miss(b, hit, flags, [origin, t_min, direction, t_max]);
        });
    }

    pub(super) fn read_hit_intersection(&mut self, hit: PathId, ty: TypeId) -> Value {
        let is_hit = self.emit_on_hit(Intrinsic::HitObjectIsHit, TypeId::BOOL, hit);
        let (attributes, hit) = (self.get_attribute_variable(), self.memory.get_variable(hit));
        let b = &mut *self.b;
        let types = [TypeId::U32, TypeId::F32, TypeId::BOOL];
        let [kind, t, front_face] = b.emit_conditional(is_hit, types, |b| {
            let hit_kind = b.emit_intrinsic(Intrinsic::HitObjectGetHitKind, TypeId::U32, &[hit]);
            let [is_triangle, front_face] = [BinaryOp::GreaterEqual, BinaryOp::Equal]
                .map(|op| b.emit_binary_imm(op, hit_kind, FRONT_FACING_HIT_KIND));
            let [triangle, generated] = [IntersectionKind::Triangle, IntersectionKind::Generated]
                .map(|kind| kind.intern(b));
            let t = b.emit_intrinsic(Intrinsic::HitObjectGetRayTMax, TypeId::F32, &[hit]);
            [b.emit_select(is_triangle, triangle, generated), t, front_face]
        });
        let is_triangle = IntersectionKind::Triangle.emit_test(b, kind);
        let [barycentrics] = b.emit_conditional(is_triangle, [BARYCENTRICS_TYPE], |b| {
            b.emit_intrinsic(Intrinsic::HitObjectGetAttributes, TypeId::VOID, &[hit, attributes]);
            [b.emit_load(attributes)]
        });
        let members = IntersectionMembers { kind, t, barycentrics, front_face };
        members.construct(b, IntersectionSource::HitObject(hit), ty)
    }

    /// `arguments` are a hit object, a hint with its bit count, or both.
    pub(super) fn lower_reorder(&mut self, arguments: &[LoweredOperand]) {
        let hit = arguments[0].as_path().map(|hit| self.memory.get_variable(hit));
        let mut operands = Vec::from_iter(hit);
        if let [.., LoweredOperand::Value(hint), LoweredOperand::Value(bit_count)] = *arguments {
            operands.extend([hint, self.b.emit_min_imm(bit_count, u32::BITS)]);
        }
        let intrinsic = match hit {
            Some(_) => Intrinsic::ReorderThreadWithHitObject,
            None => Intrinsic::ReorderThreadWithHint,
        };
        self.b.emit_intrinsic(intrinsic, TypeId::VOID, &operands);
    }

    fn get_attribute_variable(&mut self) -> Value {
        *self.globals.hit_object_attributes.get_or_insert_with(|| {
            let name = self.b.add_name("hit_object_attributes");
            let global = create_global(name, AddressSpace::HitObjectAttribute, BARYCENTRICS_TYPE);
            self.b.module.globals.push(global).into()
        })
    }
}

fn emit_record_miss(b: &mut Builder, hit: Value, flags: Value, geometry: [Value; 4]) {
    let operands = [&[hit, flags, b.intern_u32(0)], &geometry[..]].concat();
    b.emit_intrinsic(Intrinsic::HitObjectRecordMiss, TypeId::VOID, &operands);
}
