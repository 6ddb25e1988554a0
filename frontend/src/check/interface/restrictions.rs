//! Constructs that are valid only in some stages, and their propagation through the call graph.

use wgslc_ir::{
    Access, AddressSpace, Builtin, Diagnostic, Dialect, FunctionId, Global, GlobalId, Id, Span,
    Stage, Texture, TextureClass, Type, TypeFlags, TypeId,
};

use super::stage::format_stage;
use crate::Departure;
use crate::check::{Checker, MemoryAccess, Operand};
use crate::departures::format_dialect_note;

/// The stages that can trace a ray.
pub const TRACING_STAGES: &[Stage] = &[Stage::RayGeneration, Stage::ClosestHit, Stage::Miss];

/// A restriction is identified by the index of the stage that it excludes, or by this index. It
/// excludes the vertex stage unless the dialect accepts [`Departure::VertexWritableStorage`].
const WRITABLE_STORAGE: usize = Stage::ALL.len();
const RESTRICTION_COUNT: usize = WRITABLE_STORAGE + 1;

/// A bit set of restriction indices.
#[derive(Clone, Copy, Default)]
pub struct RestrictionSet(u16);

const _: () = assert!(RESTRICTION_COUNT <= u16::BITS as usize);

/// A construct that is valid only in some stages.
#[derive(Clone, Copy)]
pub enum RestrictionCause {
    Discard,
    Builtin(Builtin),
    Variable(GlobalId),
    /// A write to a task payload.
    PayloadWrite,
    HitObject,
    SubgroupMatrix,
    Call(FunctionId),
}

/// The first construct in a function that causes the restrictions in `set`.
#[derive(Clone, Copy)]
pub struct Restriction {
    set: RestrictionSet,
    span: Span,
    cause: RestrictionCause,
}

impl Checker<'_> {
    /// Restricts the current function to the `allowed` stages.
    #[inline]
    pub fn restrict_stages(&mut self, allowed: &[Stage], span: Span, cause: RestrictionCause) {
        let every_stage = (1 << Stage::ALL.len()) - 1;
        let excluded = allowed.iter().fold(every_stage, |set, &stage| set & !(1 << stage as u16));
        self.add_restrictions(RestrictionSet(excluded), span, cause);
    }

    #[inline]
    pub fn add_restrictions(
        &mut self,
        RestrictionSet(added): RestrictionSet,
        span: Span,
        cause: RestrictionCause,
    ) {
        let RestrictionSet(current) = &mut self.function.stage_restrictions;
        let new_bits = added & !*current;
        if new_bits != 0 {
            *current |= new_bits;
            self.restrictions.push(Restriction { set: RestrictionSet(new_bits), span, cause });
        }
    }

    /// The first construct in `function` that causes the restriction with `index`.
    fn find_restriction(
        &self,
        function: FunctionId,
        index: usize,
    ) -> Option<(Span, RestrictionCause)> {
        let range = self.signatures[function.index()].restriction_range.clone();
        let found = self.restrictions[range].iter().find(|first| first.set.0 >> index & 1 == 1)?;
        Some((found.span, found.cause))
    }

    /// Records a write at `span` through the pointer or reference `destination`.
    #[inline]
    pub fn record_write(&mut self, destination: Operand, span: Span) {
        self.record_access(destination, MemoryAccess::WRITE);
        // No parameter points to a task payload, so every write to one is seen here.
        if destination.ty().with_pointee(TypeId::U32)
            == const { TypeId::pointer(AddressSpace::TaskPayload, Access::ReadWrite, TypeId::U32) }
        {
            self.add_restrictions(
                RestrictionSet(1 << Stage::Mesh as u16),
                span,
                RestrictionCause::PayloadWrite,
            );
        }
    }

    /// Applies the stage restrictions of the variable `id`, which is referenced at `span`.
    // WGSL: Address Spaces; Variable and Value Declarations
    pub fn restrict_stages_by_variable(&mut self, id: GlobalId, span: Span) {
        let (Global { space, access, ty, .. }, cause) =
            (self.module.globals[id], RestrictionCause::Variable(id));
        let allowed: &[Stage] = match space {
            AddressSpace::Workgroup => &[Stage::Compute, Stage::Task, Stage::Mesh],
            AddressSpace::TaskPayload => &[Stage::Task, Stage::Mesh],
            AddressSpace::RayPayload => TRACING_STAGES,
            AddressSpace::IncomingRayPayload => &[Stage::AnyHit, Stage::ClosestHit, Stage::Miss],
            AddressSpace::Storage | AddressSpace::Handle => {
                let types = &self.module.types;
                let access = match types.get(types.strip_binding_array(ty)) {
                    Type::Texture(Texture { class: TextureClass::Storage(_, access), .. }) => {
                        access
                    }
                    _ => access,
                };
                if access != Access::Read {
                    self.add_restrictions(RestrictionSet(1 << WRITABLE_STORAGE), span, cause);
                }
                return;
            }
            AddressSpace::Private
                if self.module.types.flags(ty).contains(TypeFlags::SUBGROUP_MATRIX) =>
            {
                return self.record_matrix_use(span);
            }
            AddressSpace::Function
            | AddressSpace::Private
            | AddressSpace::Uniform
            | AddressSpace::Immediate
            | AddressSpace::Input
            | AddressSpace::Output
            | AddressSpace::HitAttribute
            | AddressSpace::HitObjectAttribute => return,
        };
        self.restrict_stages(allowed, span, cause);
    }

    /// Reports the first construct that is reachable from `entry_point` and invalid in `stage`.
    // WGSL: Shader Stages
    pub fn check_stage_restrictions(&self, entry_point: FunctionId, stage: Stage) {
        if let Some(first) = self.find_restriction(entry_point, stage as usize) {
            self.report_diagnostic(|| {
                self.build_stage_error(entry_point, stage, stage as usize, first)
            });
        } else if stage == Stage::Vertex
            && let Some(first) = self.find_restriction(entry_point, WRITABLE_STORAGE)
        {
            _ = self.report_departure(Departure::VertexWritableStorage, || {
                self.build_stage_error(entry_point, stage, WRITABLE_STORAGE, first)
            });
        }
    }

    /// `first` is the cause of the restriction with `index` in the function `entry_point` itself.
    #[cold]
    fn build_stage_error(
        &self,
        entry_point: FunctionId,
        stage: Stage,
        index: usize,
        first: (Span, RestrictionCause),
    ) -> Diagnostic {
        let follow_call = |&(_, cause): &(Span, RestrictionCause)| match cause {
            RestrictionCause::Call(callee) => self.find_restriction(callee, index),
            _ => None,
        };
        let (span, cause) = std::iter::successors(Some(first), follow_call).last().unwrap_or(first);
        let action = match cause {
            RestrictionCause::Builtin(builtin) => format!("use `{builtin}`"),
            RestrictionCause::Variable(id) => {
                let Global { span, space, .. } = self.module.globals[id];
                let kind = match space {
                    AddressSpace::Storage => "writable storage buffer".to_owned(),
                    AddressSpace::Handle => "writable storage texture".to_owned(),
                    _ => format!("{space} variable"),
                };
                format!("use the {kind} `{}`", self.quote_span(span))
            }
            RestrictionCause::PayloadWrite => "write to its task payload".to_owned(),
            RestrictionCause::HitObject => "use a `hit_object`".to_owned(),
            RestrictionCause::SubgroupMatrix => format!("use {}", self.describe_matrix_kind()),
            RestrictionCause::Discard | RestrictionCause::Call(_) => "use `discard`".to_owned(),
        };
        let stage_name = format_stage(stage);
        let mut error = Diagnostic::error(span, format!("{stage_name} shader cannot {action}"))
            .with_label(
                self.module.functions[entry_point].span,
                format!("this is {stage_name} entry point"),
            );
        if let RestrictionCause::Builtin(builtin) = cause {
            if let Some(alternative) = builtin.explicit_level_alternative() {
                error = error
                    .with_note(
                        "it computes the mip level from derivatives, which only fragment shaders \
                         have",
                    )
                    .with_help(format!("use `{alternative}`, which needs no derivatives"));
            }
            let is_allowed = |&dialect: &Dialect| {
                builtin.allowed_stages(dialect).is_none_or(|stages| stages.contains(&stage))
            };
            error
                .notes
                .extend(Dialect::ALL.iter().copied().find(is_allowed).map(format_dialect_note));
        }
        if span == first.0 { error } else { error.with_label(first.0, "reached through this call") }
    }
}
