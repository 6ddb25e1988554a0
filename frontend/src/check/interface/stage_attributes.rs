//! The attributes of the `wgpu` dialect's entry points: payloads, mesh outputs and early depth
//! tests.

use wgslc_ir::{
    AddressSpace, BuiltinValue, Diagnostic, Dialect, EarlyDepthTest, EntryPoint, GlobalId, Io,
    Stage, StageAttributes, StaticUse, TypeId, ValueKind,
};

use super::stage::format_stage;
use crate::Departure;
use crate::check::{Checked, Checker};
use crate::syntax::{Attribute, AttributeKind, Decl, DeclKind, ExprId};

/// The name of `kind` and the stages that can have it, if it is specific to some stages.
fn get_attribute_stages(kind: AttributeKind) -> Option<(&'static str, &'static [Stage])> {
    match kind {
        AttributeKind::EarlyDepthTest(_) => Some(("early_depth_test", &[Stage::Fragment])),
        AttributeKind::Payload(_) => Some(("payload", &[Stage::Task, Stage::Mesh])),
        AttributeKind::IncomingPayload(_) => {
            Some(("incoming_payload", &[Stage::AnyHit, Stage::ClosestHit, Stage::Miss]))
        }
        _ => None,
    }
}

#[inline]
pub(super) fn is_stage_specific(attribute: &Attribute) -> bool {
    get_attribute_stages(attribute.kind).is_some()
}

/// The attribute that names the payload of `stage`, and the payload's address space.
fn get_payload_kind(stage: Stage) -> Option<(&'static str, AddressSpace)> {
    match stage {
        Stage::Task | Stage::Mesh => Some(("payload", AddressSpace::TaskPayload)),
        Stage::AnyHit | Stage::ClosestHit | Stage::Miss => {
            Some(("incoming_payload", AddressSpace::IncomingRayPayload))
        }
        Stage::Vertex | Stage::Fragment | Stage::Compute | Stage::RayGeneration => None,
    }
}

impl Checker<'_> {
    /// Checks the attributes of the function `decl`. It is an entry point if it has a `stage`.
    #[cold]
    #[inline(never)]
    pub(super) fn check_dialect_attributes(
        &mut self,
        decl: &Decl,
        stage: Option<Stage>,
    ) -> StageAttributes {
        let mut checked = StageAttributes::default();
        let mut has_payload = false;
        for attribute in &self.ast[decl.attributes] {
            if !self.check_attribute_stage(attribute, stage) {
                continue;
            }
            match (attribute.kind, stage.and_then(get_payload_kind)) {
                (AttributeKind::EarlyDepthTest(name), _) => {
                    let test = self.resolve_context_dependent_name(
                        name,
                        "early depth test",
                        EarlyDepthTest::ALL,
                        EarlyDepthTest::name,
                    );
                    checked.early_depth_test = test.ok();
                }
                (
                    AttributeKind::Payload(expr) | AttributeKind::IncomingPayload(expr),
                    Some((name, space)),
                ) => {
                    checked.payload = self.resolve_attribute_variable(expr, name, space).ok();
                    has_payload = true;
                }
                (AttributeKind::Mesh(expr), _) => checked.mesh = self.check_mesh_output(expr).ok(),
                _ => {}
            }
        }
        if let Some(stage) = stage.filter(|&stage| stage != Stage::Mesh && !has_payload)
            && let Some((name, space)) = get_payload_kind(stage)
        {
            self.report_diagnostic(|| {
                Diagnostic::error(
                    decl.name.span,
                    format!("{} entry point needs the `@{name}` attribute", format_stage(stage)),
                )
                .with_help(format!(
                    "declare a `var<{space}>`, and name it as in `@{name}(variable)`"
                ))
            });
        }
        checked
    }

    /// Returns whether a function of `stage` can have `attribute`, and reports it otherwise.
    fn check_attribute_stage(&self, attribute: &Attribute, stage: Option<Stage>) -> bool {
        let Some((name, stages)) = get_attribute_stages(attribute.kind) else { return true };
        // The error for a stage of another dialect covers its attributes.
        if stage.is_none_or(|stage| stage.dialect() == Dialect::Webgpu) {
            self.require_dialect(Dialect::Wgpu, attribute.span, format_args!("`@{name}`"));
        }
        let build_error = || {
            let stages: Vec<_> = stages.iter().map(|stage| format!("`@{stage}`")).collect();
            Diagnostic::error(
                attribute.span,
                format!("`@{name}` belongs on an entry point that is {}", stages.join(" or ")),
            )
        };
        match stage {
            Some(stage) if stages.contains(&stage) => return true,
            Some(_) => _ = self.report_diagnostic(build_error),
            None => _ = self.report_departure(Departure::MisplacedAttribute, build_error),
        }
        false
    }

    /// Resolves the argument `expr` of the attribute `name`, which must name a variable in `space`.
    pub(super) fn resolve_attribute_variable(
        &mut self,
        expr: ExprId,
        name: &str,
        space: AddressSpace,
    ) -> Checked<GlobalId> {
        let operand = self.check_expression(expr)?;
        match operand.runtime_value().map(|value| value.kind()) {
            Some(ValueKind::Global(id))
                if operand.is_reference()
                    && operand.value_type() == self.module.globals[id].ty
                    && self.module.globals[id].space == space =>
            {
                Ok(id)
            }
            _ => Err(self.report_diagnostic(|| {
                let mut error = Diagnostic::error(
                    self.get_span(expr),
                    format!("`@{name}` takes the name of a `var<{space}>`"),
                );
                error.labels.extend(
                    self.find_declaration(expr)
                        .map(|(declared, _)| (declared.span, "declared here".to_owned())),
                );
                error
            })),
        }
    }

    /// Reports the inputs and outputs of `entry_point` that its attributes exclude.
    #[cold]
    #[inline(never)]
    pub(super) fn check_attribute_conflicts(
        &self,
        entry_point: &EntryPoint,
        decl: &Decl,
        first_type_index: usize,
        result: Checked<TypeId>,
    ) {
        let DeclKind::Function(function) = decl.kind else { return };
        let parameters = self.ast[function.parameters]
            .iter()
            .zip(&entry_point.parameter_io)
            .zip(&self.parameter_types[first_type_index..]);
        let parameters =
            parameters.map(|((parameter, &io), &ty)| (io, ty, self.ast[parameter.local].name.span));
        let result =
            function.return_type.map(|expr| (entry_point.result_io, result, self.get_span(expr)));
        let StageAttributes { early_depth_test, payload, mesh } = entry_point.attributes;
        // An interface that exceeds its limit is already reported.
        if self.interface_member_count > wgslc_ir::limits::MAX_TOTAL_INTERFACE_MEMBERS {
            return;
        }
        for (io, ty, span) in parameters.chain(result) {
            let members = self
                .module
                .types
                .members(ty.unwrap_or(TypeId::INVALID))
                .iter()
                .take(wgslc_ir::limits::MAX_INTERFACE_MEMBERS);
            for (io, span) in members.map(|member| (member.io, member.span)).chain([(io, span)]) {
                let message = match io {
                    // Vulkan: DrawIndex. Only the first active stage can read it.
                    Some(Io::Builtin { value: BuiltinValue::DrawIndex, .. })
                        if mesh.is_some() && payload.is_some() =>
                    {
                        "a mesh shader that follows a task shader has no `draw_index`; pass it in \
                         the payload"
                    }
                    // SPIR-V allows at most one of DepthGreater, DepthLess and DepthUnchanged.
                    Some(Io::Builtin { depth_mode: Some(_), .. })
                        if early_depth_test.is_some_and(|test| test != EarlyDepthTest::Force) =>
                    {
                        "`frag_depth` cannot have a depth mode if `@early_depth_test` gives one"
                    }
                    _ => continue,
                };
                self.report_error(span, message);
            }
        }
    }

    /// Reports each entry point that uses a payload other than the one that its attribute names.
    // VUID-StandaloneSpirv-IncomingRayPayloadKHR-04700; SPV_EXT_mesh_shader:
    // TaskPayloadWorkgroupEXT
    pub fn check_payload_uses(&self) {
        let mut static_use = None;
        for entry_point in &self.module.entry_points {
            let Some((name, space)) = get_payload_kind(entry_point.stage) else { continue };
            let static_use = static_use.get_or_insert_with(StaticUse::default);
            static_use.collect(&self.module, entry_point.function);
            let payload = entry_point.attributes.payload;
            // Only a mesh shader's attribute is optional. Otherwise its absence is already
            // reported.
            let is_undeclared = |&id: &GlobalId| {
                self.module.globals[id].space == space
                    && payload.map_or(entry_point.stage == Stage::Mesh, |payload| payload != id)
            };
            let Some(id) = static_use.globals().find(is_undeclared) else { continue };
            self.report_diagnostic(|| {
                let (entry, variable) = (
                    self.module.functions[entry_point.function].span,
                    self.module.globals[id].span,
                );
                let (entry_name, variable_name) =
                    (self.quote_span(entry), self.quote_span(variable));
                Diagnostic::error(
                    entry,
                    format!("`{entry_name}` uses `{variable_name}`, which is not its payload"),
                )
                .with_label(variable, "declared here")
                .with_note(format!(
                    "an entry point can use only the `var<{space}>` that its `@{name}` attribute \
                     names"
                ))
            });
        }
    }
}
