//! Lowering of ray queries, traced rays and hit objects to guarded intrinsics.

mod descriptor;
mod intersection;
mod pipeline;
mod query;

use crate::Safety;
use crate::builder::Builder;
use crate::function::LoweredOperand;
use crate::memory::{Memory, PathId};
use wgslc_ir::{Builtin, BuiltinCategory, Intrinsic, Name, Type, TypeId, Value, count_variants};

const _: () = assert!(
    count_variants!(Builtin, |builtin| matches!(builtin.category(), BuiltinCategory::Ray)) == 20,
    "add the new builtin to `RayLowering::lower_builtin`"
);

/// The module-scope variables that ray builtins share, each declared at its first use.
#[derive(Default)]
pub struct RayGlobals {
    /// Passes barycentric coordinates to and from hit objects.
    hit_object_attributes: Option<Value>,
}

pub struct RayLowering<'a> {
    pub b: &'a mut Builder,
    pub memory: &'a mut Memory,
    pub globals: &'a mut RayGlobals,
    pub safety: Safety,
}

impl RayLowering<'_> {
    /// Declares a ray query that is not initialized, or a hit object that is empty.
    #[cold]
    pub fn declare_variable(&mut self, name: Name, ty: TypeId) -> PathId {
        let variable = self.b.emit_variable(name, ty, None);
        if self.b.module.types.get(ty) != Type::HitObject {
            return self.declare_tracker(name, variable);
        }
        self.b.emit_intrinsic(Intrinsic::HitObjectRecordEmpty, TypeId::VOID, &[variable]);
        self.memory.add_root(self.b, variable, ty)
    }

    /// Returns the result, which has type `ty`, unless the builtin has none.
    pub fn lower_builtin(
        &mut self,
        builtin: Builtin,
        ty: TypeId,
        arguments: &[LoweredOperand],
    ) -> Option<Value> {
        use Builtin::*;
        use query::Intersection::{Candidate, Committed};
        let path = |index: usize| arguments[index].as_path().expect("the argument is a pointer");
        let value = |index: usize| arguments[index].as_value().expect("the argument is a value");
        let result = match builtin {
            RayQueryProceed => self.lower_proceed(path(0)),
            RayQueryGetCommittedIntersection => self.read_intersection(path(0), Committed, ty),
            RayQueryGetCandidateIntersection => self.read_intersection(path(0), Candidate, ty),
            GetCommittedHitVertexPositions => self.read_vertices(path(0), Committed, ty),
            GetCandidateHitVertexPositions => self.read_vertices(path(0), Candidate, ty),
            HitObjectIsEmpty => self.emit_on_hit(Intrinsic::HitObjectIsEmpty, ty, path(0)),
            HitObjectIsHit => self.emit_on_hit(Intrinsic::HitObjectIsHit, ty, path(0)),
            HitObjectIsMiss => self.emit_on_hit(Intrinsic::HitObjectIsMiss, ty, path(0)),
            HitObjectGetIntersection => self.read_hit_intersection(path(0), ty),
            _ => {
                match builtin {
                    RayQueryInitialize => self.lower_initialize(path(0), path(1), value(2)),
                    RayQueryGenerateIntersection => self.lower_generate(path(0), value(1)),
                    RayQueryConfirmIntersection => self.lower_confirm(path(0)),
                    RayQueryTerminate => self.lower_terminate(path(0)),
                    TraceRay => self.lower_trace(None, path(0), value(1), path(2)),
                    HitObjectTraceRay => {
                        self.lower_trace(Some(path(0)), path(1), value(2), path(3))
                    }
                    HitObjectExecuteShader => self.lower_execute(path(0), path(1)),
                    HitObjectRecordMiss => self.lower_record_miss(path(0), value(1)),
                    HitObjectRecordFromQuery => self.lower_record_from_query(path(0), path(1)),
                    HitObjectRecordEmpty => {
                        self.emit_on_hit(Intrinsic::HitObjectRecordEmpty, ty, path(0));
                    }
                    ReorderThread => self.lower_reorder(arguments),
                    _ => unreachable!("`{builtin}` is not a ray builtin"),
                }
                return None;
            }
        };
        Some(result)
    }
}
