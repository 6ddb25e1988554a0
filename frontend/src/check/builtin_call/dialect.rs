//! Calls to the built-in functions of the `wgpu` dialect, and its forms of the standard ones.

use wgslc_ir::{
    AddressSpace, Builtin, Diagnostic, Op, Scalar, ScalarValue, Texture, TextureClass, Type,
    TypeId, ValueKind,
};

use crate::Departure;
use crate::check::{Call, Checked, Checker, MemoryAccess, Operand, Reported};
use crate::departures::format_dialect_note;

impl Checker<'_> {
    /// Checks a call to a `builtin` that the specification does not define.
    #[cold]
    #[inline(never)]
    pub(super) fn check_dialect_call(
        &mut self,
        builtin: Builtin,
        call: &Call,
        operands: &mut [Operand],
    ) -> Checked<Operand> {
        let is_available = self.dialect().includes(builtin.dialect());
        // Otherwise the error is at the `enable` directive.
        if builtin.required_feature().is_none() {
            self.require_identifier_dialect(builtin.dialect(), self.split_template(call.callee).0);
        }
        if !is_available {
            return Err(Reported);
        }
        if builtin.is_must_use() {
            self.require_result_used(call)?;
        }
        self.reject_template_list(call.callee, call.template)?;
        if builtin == Builtin::DebugPrintf {
            return self.check_debug_printf(call, operands);
        }
        let ty = self.apply_overload(builtin, call, operands, TypeId::VOID)?;
        match builtin {
            Builtin::RayQueryInitialize => self.check_vertex_return(call, operands)?,
            Builtin::TraceRay | Builtin::HitObjectTraceRay | Builtin::HitObjectExecuteShader => {
                self.check_payload_argument(call, operands)?
            }
            _ => {}
        }
        self.record_builtin_effects(builtin, operands, call.span);
        let result =
            self.emit_checked_instruction(Op::Builtin(builtin), ty, operands, call.span)?;
        Ok(Operand::from_runtime_value(ty, result))
    }

    /// A query can return vertex positions only from an acceleration structure that stores them.
    fn check_vertex_return(&self, call: &Call, operands: &[Operand]) -> Checked<()> {
        let [query, scene] =
            [0, 1].map(|index| self.module.types.get(operands[index].ty().pointee()));
        if query != (Type::RayQuery { vertex_return: true })
            || scene != (Type::AccelerationStructure { vertex_return: false })
        {
            return Ok(());
        }
        Err(self.report_diagnostic(|| {
            Diagnostic::error(
                self.get_span(call.arguments[1]),
                "this acceleration structure has no vertex positions",
            )
            .with_label(self.get_span(call.arguments[0]), "this query has `vertex_return`")
            .with_help("declare it as `acceleration_structure<vertex_return>`")
        }))
    }

    /// The last argument must point to an entire variable.
    // SPV_KHR_ray_tracing: OpTraceRayKHR
    fn check_payload_argument(&mut self, call: &Call, operands: &[Operand]) -> Checked<()> {
        let (Some(&payload), Some(&expr)) = (operands.last(), call.arguments.last()) else {
            return Ok(());
        };
        let root = payload.runtime_value().map(|pointer| self.skip_lets(pointer).kind());
        if !matches!(root, Some(ValueKind::Global(_))) {
            return Err(self.report_error(
                self.get_span(expr),
                "a payload must be a pointer to an entire variable",
            ));
        }
        self.record_access(payload, MemoryAccess::READ | MemoryAccess::WRITE);
        Ok(())
    }

    /// wgpu has read-modify-write operations on `atomic<f32>` only in the `storage` address space.
    #[inline]
    pub(super) fn check_float_atomic(
        &self,
        builtin: Builtin,
        pointer: Operand,
        call: &Call,
    ) -> Checked<()> {
        if self.module.types.get(pointer.ty().pointee()) != Type::Atomic(Scalar::F32)
            || matches!(builtin, Builtin::AtomicLoad | Builtin::AtomicStore)
        {
            return Ok(());
        }
        match pointer.ty().space_and_access() {
            Some((AddressSpace::Storage, _)) | None => Ok(()),
            Some((space, _)) => Err(self.report_error(
                self.get_span(call.arguments[0]),
                format_args!(
                    "`{builtin}` on an `atomic<f32>` needs `storage` memory, not `{space}`"
                ),
            )),
        }
    }

    /// Handles a call to a standard `builtin` that matches no overload.
    #[cold]
    pub(super) fn check_unmatched_call(
        &mut self,
        builtin: Builtin,
        call: &Call,
        operands: &mut [Operand],
    ) -> Checked<Operand> {
        let is_depth_texture = |operand: Operand| {
            matches!(
                self.module.types.get(operand.ty()),
                Type::Texture(Texture { class: TextureClass::Depth, .. })
            )
        };
        let build_error = || self.build_overload_error(builtin, call, operands);
        match (builtin, &*operands) {
            (Builtin::SubgroupBallot, []) => {
                self.report_departure(Departure::BallotWithoutPredicate, build_error)?;
                let call = Call { arguments: &[call.callee], ..*call };
                self.check_builtin_call(
                    builtin,
                    &call,
                    &mut [Operand::from_scalar_value(ScalarValue::Bool(true))],
                )
            }
            (Builtin::TextureGather, &[component, texture, ..])
                if component.as_integer() == Some(0) && is_depth_texture(texture) =>
            {
                self.report_departure(Departure::DepthGatherComponent, || {
                    Diagnostic::error(
                        self.get_span(call.arguments[0]),
                        "`textureGather` takes no component for a depth texture",
                    )
                    .with_help("remove this argument")
                })?;
                let call = Call { arguments: &call.arguments[1..], ..*call };
                self.check_builtin_call(builtin, &call, &mut operands[1..])
            }
            _ => Err(self.report_diagnostic(|| {
                let mut error = build_error();
                let types: Vec<_> = operands.iter().map(|operand| operand.ty()).collect();
                let mut dialects = wgslc_ir::Dialect::ALL.iter().copied();
                let accepting = dialects.find(|&dialect| {
                    builtin.resolve_overload(&self.module.types, &types, false, dialect).is_some()
                });
                error.notes.extend(
                    accepting
                        .filter(|&dialect| !self.dialect().includes(dialect))
                        .map(format_dialect_note),
                );
                error
            })),
        }
    }
}
