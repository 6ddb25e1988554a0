//! Ray queries. Most of their instructions are undefined in some states (SPV_KHR_ray_query), so a
//! tracker variable holds the state, and a call in the wrong one does nothing and returns zero.

use super::RayLowering;
use super::descriptor::Ray;
use super::intersection::{
    BARYCENTRICS_TYPE, IntersectionKind, IntersectionMembers, IntersectionSource, emit_hit_test,
};
use crate::builder::{Builder, get_bool};
use crate::memory::PathId;
use wgslc_ir::{BinaryOp, Intrinsic, Name, Scalar, TypeId, Value};

const TRACKER_TYPE: TypeId = TypeId::vector(Scalar::U32, 2);
/// The components of a tracker. No instruction returns the `t_max` of a query's ray.
const STATE_INDEX: u32 = 0;
const T_MAX_INDEX: u32 = 1;

/// The state of an initialized query. Before that, the tracker holds 0.
#[derive(Clone, Copy)]
enum State {
    Initialized = CAN_PROCEED,
    HasCandidate = CAN_PROCEED | 2,
    Finished = 4,
}

const CAN_PROCEED: isize = 1;

/// SPIR-V's `Intersection` operand.
#[derive(Clone, Copy)]
pub enum Intersection {
    Candidate = 0,
    Committed = 1,
}

impl RayLowering<'_> {
    /// Returns the path that stands for the variable `query`.
    pub(super) fn declare_tracker(&mut self, name: Name, query: Value) -> PathId {
        let name = self.b.module.names.add_with_suffix(name, "_state");
        let variable = self.b.emit_variable(name, TRACKER_TYPE, None);
        let tracker = self.memory.add_ray_query(self.b, query, variable);
        let zero = self.b.intern_zero(TRACKER_TYPE);
        self.memory.store_value(self.b, tracker, zero);
        tracker
    }

    /// Stores `value` to the component of `tracker` at `index`, if `condition` is true.
    fn update_tracker(&mut self, tracker: PathId, index: u32, condition: Value, value: Value) {
        let path = self.memory.access_constant(self.b, tracker, index);
        let old_value = self.memory.load_value(self.b, path);
        let value = self.b.emit_select(condition, value, old_value);
        self.memory.store_value(self.b, path, value);
    }

    pub(super) fn load_t_max(&mut self, tracker: PathId) -> Value {
        let bits = self.memory.load_element(self.b, tracker, T_MAX_INDEX);
        self.b.emit_bitcast(bits, TypeId::F32)
    }

    /// Whether the query is in the state in which it has `intersection`.
    pub(super) fn emit_state_test(&mut self, tracker: PathId, intersection: Intersection) -> Value {
        if !self.safety.ray_queries {
            return get_bool(true);
        }
        let expected = match intersection {
            Intersection::Candidate => State::HasCandidate,
            Intersection::Committed => State::Finished,
        };
        let state = self.memory.load_element(self.b, tracker, STATE_INDEX);
        self.b.emit_binary_imm(BinaryOp::Equal, state, expected as u32)
    }

    /// The operands of a getter.
    pub(super) fn select_intersection(
        &mut self,
        tracker: PathId,
        intersection: Intersection,
    ) -> [Value; 2] {
        [self.memory.get_ray_query(tracker), self.b.intern_u32(intersection as u32)]
    }

    /// The kind of `intersection`, which is `None` if the query is in another state.
    pub(super) fn read_kind(&mut self, tracker: PathId, intersection: Intersection) -> Value {
        let is_valid = self.emit_state_test(tracker, intersection);
        let operands = self.select_intersection(tracker, intersection);
        let [kind] = self.b.emit_conditional(is_valid, [TypeId::U32], |b| {
            let ty =
                b.emit_intrinsic(Intrinsic::RayQueryGetIntersectionType, TypeId::U32, &operands);
            [match intersection {
                Intersection::Committed => ty,
                // SPIR-V: Ray Query Candidate Intersection Type
                Intersection::Candidate => {
                    let is_triangle = b.emit_binary_imm(BinaryOp::Equal, ty, 0);
                    let [triangle, aabb] = [IntersectionKind::Triangle, IntersectionKind::Aabb]
                        .map(|kind| kind.intern(b));
                    b.emit_select(is_triangle, triangle, aabb)
                }
            }]
        });
        kind
    }

    /// An invalid ray leaves the query unchanged.
    pub(super) fn lower_initialize(&mut self, tracker: PathId, scene: PathId, descriptor: Value) {
        let (query, scene) =
            (self.memory.get_ray_query(tracker), self.memory.load_value(self.b, scene));
        let ray = Ray::from_descriptor(self.b, descriptor);
        let is_valid = ray.validate(self.b, self.safety.ray_queries);
        let operands = [[query, scene, ray.flags, ray.cull_mask], ray.list_geometry()];
        emit_command(self.b, is_valid, Intrinsic::RayQueryInitialize, operands.as_flattened());
        let state = self.b.intern_u32(State::Initialized as u32);
        let t_max = self.b.emit_bitcast(ray.t_max, TypeId::U32);
        self.update_tracker(tracker, STATE_INDEX, is_valid, state);
        self.update_tracker(tracker, T_MAX_INDEX, is_valid, t_max);
    }

    /// The instruction must not run again once it has returned false.
    pub(super) fn lower_proceed(&mut self, tracker: PathId) -> Value {
        let query = self.memory.get_ray_query(tracker);
        let emit_proceed =
            |b: &mut Builder| b.emit_intrinsic(Intrinsic::RayQueryProceed, TypeId::BOOL, &[query]);
        if !self.safety.ray_queries {
            return emit_proceed(self.b);
        }
        let (state, b) = (self.memory.load_element(self.b, tracker, STATE_INDEX), &mut *self.b);
        let proceed_bit = b.emit_binary_imm(BinaryOp::And, state, CAN_PROCEED as u32);
        let can_proceed = b.emit_binary_imm(BinaryOp::NotEqual, proceed_bit, 0);
        let [has_candidate] =
            b.emit_conditional(can_proceed, [TypeId::BOOL], |b| [emit_proceed(b)]);
        let [if_true, if_false] =
            [State::HasCandidate, State::Finished].map(|state| b.intern_u32(state as u32));
        let state = b.emit_select(has_candidate, if_true, if_false);
        self.update_tracker(tracker, STATE_INDEX, can_proceed, state);
        has_candidate
    }

    pub(super) fn lower_terminate(&mut self, tracker: PathId) {
        let has_candidate = self.emit_state_test(tracker, Intersection::Candidate);
        let query = self.memory.get_ray_query(tracker);
        emit_command(self.b, has_candidate, Intrinsic::RayQueryTerminate, &[query]);
    }

    /// Whether the query has a candidate of kind `expected`.
    fn emit_candidate_test(&mut self, tracker: PathId, expected: IntersectionKind) -> Value {
        if !self.safety.ray_queries {
            return get_bool(true);
        }
        let kind = self.read_kind(tracker, Intersection::Candidate);
        expected.emit_test(self.b, kind)
    }

    pub(super) fn lower_confirm(&mut self, tracker: PathId) {
        let is_triangle = self.emit_candidate_test(tracker, IntersectionKind::Triangle);
        let query = self.memory.get_ray_query(tracker);
        emit_command(self.b, is_triangle, Intrinsic::RayQueryConfirmIntersection, &[query]);
    }

    /// `t` must be from `t_min` to the committed `t`, or to `t_max` if nothing is committed.
    // VUID-RuntimeSpirv-OpRayQueryGenerateIntersectionKHR-06353
    pub(super) fn lower_generate(&mut self, tracker: PathId, t: Value) {
        let mut is_valid = self.emit_candidate_test(tracker, IntersectionKind::Aabb);
        let committed @ [query, _] = self.select_intersection(tracker, Intersection::Committed);
        if self.safety.ray_queries {
            let t_max = self.load_t_max(tracker);
            [is_valid] = self.b.emit_conditional(is_valid, [TypeId::BOOL], |b| {
                let t_min = b.emit_intrinsic(Intrinsic::RayQueryGetRayTMin, TypeId::F32, &[query]);
                let kind = b.emit_intrinsic(
                    Intrinsic::RayQueryGetIntersectionType,
                    TypeId::U32,
                    &committed,
                );
                let is_hit = emit_hit_test(b, kind);
                let committed_t = read_t(b, is_hit, committed);
                let t_max = b.emit_select(is_hit, committed_t, t_max);
                let [is_above_min, is_below_max] = [(t_min, t), (t, t_max)]
                    .map(|(low, high)| b.emit_binary(BinaryOp::LessEqual, low, high));
                [b.emit_binary(BinaryOp::And, is_above_min, is_below_max)]
            });
        }
        emit_command(self.b, is_valid, Intrinsic::RayQueryGenerateIntersection, &[query, t]);
    }

    pub(super) fn read_intersection(
        &mut self,
        tracker: PathId,
        intersection: Intersection,
        ty: TypeId,
    ) -> Value {
        let kind = self.read_kind(tracker, intersection);
        let (operands, b) = (self.select_intersection(tracker, intersection), &mut *self.b);
        let is_triangle = IntersectionKind::Triangle.emit_test(b, kind);
        let has_t = match intersection {
            Intersection::Candidate => is_triangle,
            Intersection::Committed => emit_hit_test(b, kind),
        };
        let t = read_t(b, has_t, operands);
        let getters = [
            (Intrinsic::RayQueryGetIntersectionBarycentrics, BARYCENTRICS_TYPE),
            (Intrinsic::RayQueryGetIntersectionFrontFace, TypeId::BOOL),
        ];
        let [barycentrics, front_face] =
            b.emit_conditional(is_triangle, getters.map(|(_, ty)| ty), |b| {
                getters.map(|(getter, ty)| b.emit_intrinsic(getter, ty, &operands))
            });
        let members = IntersectionMembers { kind, t, barycentrics, front_face };
        members.construct(b, IntersectionSource::Query(operands), ty)
    }

    pub(super) fn read_vertices(
        &mut self,
        tracker: PathId,
        intersection: Intersection,
        ty: TypeId,
    ) -> Value {
        let kind = self.read_kind(tracker, intersection);
        let operands = self.select_intersection(tracker, intersection);
        let is_triangle = IntersectionKind::Triangle.emit_test(self.b, kind);
        let getter = Intrinsic::RayQueryGetIntersectionTriangleVertexPositions;
        self.b.emit_conditional(is_triangle, [ty], |b| [b.emit_intrinsic(getter, ty, &operands)])[0]
    }
}

/// The `t` of the intersection that `operands` select if `has_t`, and otherwise 0.
fn read_t(b: &mut Builder, has_t: Value, operands: [Value; 2]) -> Value {
    let getter = Intrinsic::RayQueryGetIntersectionT;
    b.emit_conditional(has_t, [TypeId::F32], |b| [b.emit_intrinsic(getter, TypeId::F32, &operands)])
        [0]
}

/// Executes `intrinsic`, which has no result, if `condition` is true.
pub fn emit_command(b: &mut Builder, condition: Value, intrinsic: Intrinsic, operands: &[Value]) {
    b.emit_if(condition, |b| _ = b.emit_intrinsic(intrinsic, TypeId::VOID, operands));
}
