//! Validation of entry points: their attributes, inputs and outputs.

mod builtin_value;
mod io;
mod mesh;
mod resources;
mod restrictions;
mod stage;
mod stage_attributes;

use smallvec::SmallVec;
use wgslc_ir::{
    BuiltinValue, Diagnostic, Dialect, EntryPoint, Extension, FunctionId, Interpolation, Io,
    Member, Op, Scalar, ScalarValue, Span, Stage, StageAttributes, Type, TypeFlags, TypeId, Value,
    limits,
};

use super::{Checked, Checker, EvaluationStage, Operand};
use crate::Departure;
use crate::syntax::{self, Attribute, AttributeKind, Decl, ExprId};
pub use io::IoOwner;
use io::{Direction, IoSlots};
pub use restrictions::{Restriction, RestrictionCause, RestrictionSet, TRACING_STAGES};
use stage::format_stage;

/// An input or an output of an entry point.
#[derive(Clone, Copy)]
struct InterfaceVariable {
    io: Option<Io>,
    ty: TypeId,
    span: Span,
}

fn get_builtin_value(io: Io) -> Option<BuiltinValue> {
    if let Io::Builtin { value, .. } = io { Some(value) } else { None }
}

impl Checker<'_> {
    /// Checks the stage and I/O attributes of `function`. Returns `None` unless it is an entry
    /// point.
    // WGSL: Entry Point Declaration
    pub fn check_entry_point(
        &mut self,
        id: FunctionId,
        decl: &Decl,
        function: syntax::Function,
        first_type_index: usize,
        result: Checked<TypeId>,
    ) -> Option<EntryPoint> {
        let attributes = &self.ast[decl.attributes];
        let stage = self.check_stage_attributes(attributes);
        let (workgroup_size, subgroup_size) = self.check_compute_attributes(decl, stage);
        let attributes = match stage.is_some_and(|stage| stage.dialect() != Dialect::Webgpu)
            || attributes.iter().any(stage_attributes::is_stage_specific)
        {
            true => self.check_dialect_attributes(decl, stage),
            false => StageAttributes::default(),
        };
        let parameters = &self.ast[function.parameters];
        let Some(stage) = stage else {
            let lists = parameters
                .iter()
                .map(|parameter| parameter.attributes)
                .chain([function.return_attributes]);
            if let Some(attribute) = lists.flat_map(|list| &self.ast[list]).next() {
                self.report_io_outside_entry_point(attribute.span);
            }
            return None;
        };

        let mut slots = IoSlots::default();
        let mut parameter_io = SmallVec::new();
        for (index, parameter) in parameters.iter().enumerate() {
            let ty = self.parameter_types[first_type_index + index];
            let io = self.check_io_attributes(
                parameter.attributes,
                ty,
                parameter.ty,
                IoOwner::EntryPoint,
            );
            if let (Ok(io), Ok(ty)) = (io, ty) {
                let span = self.ast[parameter.local].name.span;
                _ = self.check_interface_variables(
                    &InterfaceVariable { io, ty, span },
                    stage,
                    Direction::Input,
                    &mut slots,
                );
            }
            parameter_io.push(io.unwrap_or(None));
        }
        self.report_duplicate_slots(&mut slots, IoOwner::EntryPoint);
        let result_io =
            self.check_entry_point_result(decl, function, result, stage).unwrap_or(None);
        let interface = SmallVec::new();
        let entry_point = EntryPoint {
            function: id,
            stage,
            attributes,
            workgroup_size,
            subgroup_size,
            parameter_io,
            result_io,
            interface,
        };
        if attributes != StageAttributes::default() {
            self.check_attribute_conflicts(&entry_point, decl, first_type_index, result);
        }
        Some(entry_point)
    }

    // WGSL: `location`; `builtin`
    #[cold]
    fn report_io_outside_entry_point(&self, span: Span) {
        self.report_diagnostic(|| {
            Diagnostic::error(
                span,
                "only the parameters and result of an entry point can have attributes",
            )
            .with_help("to make this an entry point, mark it `@vertex`, `@fragment` or `@compute`")
        });
    }

    // WGSL: Shader Stage Attributes
    fn check_stage_attributes(&self, attributes: &[Attribute]) -> Option<Stage> {
        let mut stages = attributes.iter().filter_map(|attribute| {
            Some((stage::find_declared_stage(attribute.kind)?, attribute.span))
        });
        let (stage, first) = stages.next()?;
        if let Some(extension) = stage::get_stage_extension(stage) {
            _ = self.require_feature(extension, first, format_args!("`@{stage}`"));
        }
        if let Some((_, second)) = stages.next() {
            self.report_diagnostic(|| {
                Diagnostic::error(second, "a function can be the entry point of only one stage")
                    .with_label(first, "its first stage")
            });
        }
        Some(stage)
    }

    /// Returns the workgroup size and the subgroup size.
    // WGSL: Function Attributes for Entry Points
    fn check_compute_attributes(
        &mut self,
        decl: &Decl,
        stage: Option<Stage>,
    ) -> (Option<[Value; 3]>, Option<Value>) {
        let has_workgroups = stage.is_some_and(Stage::has_workgroup);
        let (mut workgroup_size, mut subgroup_size) = (None, None);
        for attribute in &self.ast[decl.attributes] {
            match attribute.kind {
                AttributeKind::WorkgroupSize(_) | AttributeKind::SubgroupSize(_)
                    if !has_workgroups =>
                {
                    let build_error = || {
                        Diagnostic::error(
                            attribute.span,
                            "only a `@compute` entry point can have this attribute",
                        )
                    };
                    match (stage, attribute.kind) {
                        (None, AttributeKind::WorkgroupSize(_)) => {
                            _ = self.report_departure(Departure::MisplacedAttribute, build_error)
                        }
                        _ => _ = self.report_diagnostic(build_error),
                    }
                }
                AttributeKind::WorkgroupSize(sizes) => {
                    workgroup_size = Some(self.check_workgroup_size(&self.ast[sizes]))
                }
                AttributeKind::SubgroupSize(size) => {
                    subgroup_size = self.check_subgroup_size(size, attribute.span).ok()
                }
                _ => {}
            }
        }
        if let Some(stage) = stage.filter(|_| has_workgroups && workgroup_size.is_none()) {
            self.report_error(
                decl.name.span,
                format_args!("a `@{stage}` entry point needs a `@workgroup_size` attribute"),
            );
        }
        (workgroup_size.and_then(Result::ok), subgroup_size)
    }

    // WGSL: `workgroup_size`
    fn check_workgroup_size(&mut self, exprs: &[ExprId]) -> Checked<[Value; 3]> {
        const SUBJECT: &str = "a workgroup size";
        let mut sizes = [Operand::from_scalar_value(ScalarValue::AbstractInt(1)); 3];
        let mut ty = TypeId::ABSTRACT_INT;
        for (size, &expr) in sizes.iter_mut().zip(exprs) {
            let operand = self.check_integer_expression(expr, SUBJECT)?;
            *size =
                self.require_evaluation_stage(operand, EvaluationStage::Override, expr, SUBJECT)?;
            if let Some(value) = size.as_integer() {
                self.require_range(value, 1..=u32::MAX, expr, SUBJECT)?;
            }
            ty = match self.module.types.common_type(ty, size.ty()) {
                Some(common) => common,
                None => {
                    self.report_departure(Departure::MixedWorkgroupSize, || {
                        Diagnostic::error(
                            self.get_span(expr),
                            "workgroup sizes must all be `i32` or all be `u32`",
                        )
                    })?;
                    TypeId::U32
                }
            };
        }
        let ty = if ty == TypeId::ABSTRACT_INT { TypeId::I32 } else { ty };
        let [x, y, z] = std::array::from_fn(|axis| {
            let span = exprs.get(axis).map_or(Span::NONE, |&expr| self.get_span(expr));
            let size = match self.module.types.converts_to(sizes[axis].ty(), ty) {
                true => self.materialize_operand(sizes[axis], ty, span),
                false => self.apply_operation(Op::Convert, ty, &[sizes[axis]], span),
            };
            size.map(|size| self.intern_operand(size))
        });
        Ok([x?, y?, z?])
    }

    // WGSL: `subgroup_size`
    fn check_subgroup_size(&mut self, expr: ExprId, attribute: Span) -> Checked<Value> {
        const SUBJECT: &str = "`@subgroup_size`";
        self.require_feature(Extension::SubgroupSizeControl, attribute, SUBJECT)?;
        let size = self.check_early_integer(expr, EvaluationStage::Override, SUBJECT)?;
        if let Some(value) =
            size.as_integer().filter(|&value| !u32::try_from(value).is_ok_and(u32::is_power_of_two))
        {
            return Err(self.report_error(
                self.get_span(expr),
                format_args!("{SUBJECT} must be a power of two, but this is {value}"),
            ));
        }
        Ok(self.intern_operand(size))
    }

    // WGSL: Entry Point Declaration; Restrictions on Functions
    fn check_entry_point_result(
        &mut self,
        decl: &Decl,
        function: syntax::Function,
        ty: Checked<TypeId>,
        stage: Stage,
    ) -> Checked<Option<Io>> {
        let mut io = None;
        if let Some(expr) = function.return_type {
            let span = self.get_span(expr);
            if !stage::has_result(stage) {
                let message =
                    format_args!("{} entry point cannot return a value", format_stage(stage));
                return Err(self.report_error(span, message));
            }
            io = self.check_io_attributes(
                function.return_attributes,
                ty,
                expr,
                IoOwner::EntryPoint,
            )?;
            let mut slots = IoSlots::default();
            self.check_interface_variables(
                &InterfaceVariable { io, ty: ty?, span },
                stage,
                Direction::Output,
                &mut slots,
            )?;
            self.report_duplicate_slots(&mut slots, IoOwner::EntryPoint);
        }
        let types = &self.module.types;
        let members = types.members(ty?);
        let direct_output = (members.is_empty() && function.return_type.is_some()).then_some(io);
        let mut outputs = members.iter().map(|member| member.io).chain(direct_output);
        // An output with no attribute is already reported, and is probably the required one.
        if let Some(required) = stage::get_required_output(stage)
            && !types.flags(ty?).contains(TypeFlags::INVALID)
            && !outputs.any(|io| io.is_none_or(|io| get_builtin_value(io) == Some(required)))
        {
            let span = function.return_type.map_or(decl.name.span, |expr| self.get_span(expr));
            self.report_error(
                span,
                format_args!("a {stage} entry point must return a `@builtin({required})`"),
            );
        }
        Ok(io)
    }

    /// Checks the parameter or result `outer`, or each of its members if it is a structure.
    // WGSL: Inter-stage Input and Output Interface
    fn check_interface_variables(
        &mut self,
        outer: &InterfaceVariable,
        stage: Stage,
        direction: Direction,
        slots: &mut IoSlots,
    ) -> Checked<()> {
        let members = self.module.types.members(outer.ty);
        if let Some(Io::Location { blend_src: Some(_), .. }) = outer.io {
            return Err(
                self.report_error(outer.span, "only a structure member can have `@blend_src`")
            );
        }
        if members.len() > limits::MAX_INTERFACE_MEMBERS {
            let limit = limits::MAX_INTERFACE_MEMBERS;
            return Err(self.report_error(
                outer.span,
                format_args!("an entry point's {direction} can have at most {limit} members"),
            ));
        }
        self.interface_member_count += members.len();
        if self.interface_member_count > limits::MAX_TOTAL_INTERFACE_MEMBERS {
            let limit = limits::MAX_TOTAL_INTERFACE_MEMBERS;
            return Err(self.report_error(
                outer.span,
                format_args!("the entry points together have more than {limit} inputs and outputs"),
            ));
        }
        let mut check_variable = |variable: &InterfaceVariable| {
            if let Some(message) = self.find_interface_error(variable, stage, direction) {
                self.report_diagnostic(|| {
                    let error = Diagnostic::error(variable.span, message);
                    if members.is_empty() {
                        return error;
                    }
                    let label = format!("used as {} {direction} here", format_stage(stage));
                    error.with_label(outer.span, label)
                });
            } else if let Some(io) = variable.io {
                slots.add_slot(io, self.get_location_type(variable.ty), variable.span)
            }
        };
        if members.is_empty() {
            check_variable(outer);
        }
        for &Member { io, ty, span, .. } in members {
            if ty != TypeId::INVALID {
                check_variable(&InterfaceVariable { io, ty, span });
            }
        }
        Ok(())
    }

    /// The type that determines how many locations a variable of type `ty` consumes. That of a
    /// `per_vertex` array is its element type.
    fn get_location_type(&self, ty: TypeId) -> TypeId {
        if let Type::Array { element, .. } = self.module.types.get(ty) { element } else { ty }
    }

    /// Returns the reason that `variable` cannot be an input or output of `stage`, if there is one.
    // WGSL: Built-in Inputs and Outputs; User-defined Inputs and Outputs; Interpolation
    fn find_interface_error(
        &self,
        variable: &InterfaceVariable,
        stage: Stage,
        direction: Direction,
    ) -> Option<String> {
        let is_fragment_input = (stage, direction) == (Stage::Fragment, Direction::Input);
        let is_primitive_output = direction == Direction::PrimitiveOutput;
        let is_mesh_output = is_primitive_output || direction == Direction::VertexOutput;
        Some(match variable.io {
            Some(Io::Builtin { value, .. })
                if !builtin_value::is_builtin_available(value, stage, direction) =>
            {
                let article = if is_mesh_output { "a" } else { "an" };
                let stage = format_stage(stage);
                format!("`@builtin({value})` is not {article} {direction} of {stage} shader")
            }
            Some(Io::Location { .. }) if !is_mesh_output && !stage::has_user_io(stage) => {
                let stage = format_stage(stage);
                format!("{stage} shader has only `@builtin` {direction}s, and no `@location`")
            }
            Some(Io::Location { per_primitive: false, .. }) if is_primitive_output => {
                "a primitive output with a `@location` needs `@per_primitive`".to_owned()
            }
            Some(Io::Location { per_primitive: true, .. })
                if !is_primitive_output && !is_fragment_input =>
            {
                "only a primitive output or a fragment input can be `@per_primitive`".to_owned()
            }
            Some(Io::Location {
                interpolation: Interpolation::PerVertex, per_primitive, ..
            }) if !is_fragment_input || per_primitive => {
                "only a fragment input without `@per_primitive` can be `per_vertex`".to_owned()
            }
            Some(Io::Location { interpolation, .. })
                if is_fragment_input
                    && interpolation != Interpolation::Flat
                    && variable.ty.scalar() == Some(Scalar::F64) =>
            {
                "an `f64` fragment input needs `@interpolate(flat)`".to_owned()
            }
            Some(Io::Location { blend_src: Some(_), .. })
                if (stage, direction) != (Stage::Fragment, Direction::Output) =>
            {
                "only a fragment output can have `@blend_src`".to_owned()
            }
            Some(Io::Location { interpolation, .. })
                if stage::is_interpolated(stage, direction)
                    && interpolation != Interpolation::Flat
                    && variable.ty.scalar().is_some_and(Scalar::is_integer) =>
            {
                format!("an integer {stage} {direction} needs `@interpolate(flat)`")
            }
            Some(_) if !Departure::UnusedIoAttribute.is_accepted(self.dialect()) => return None,
            // The dialect may have accepted a member of the wrong type, with a warning.
            Some(io) => {
                return self.find_io_type_error(io, variable.ty, || {
                    self.display_type(variable.ty).to_string()
                });
            }
            None if self.module.types.as_struct(variable.ty).is_some() => {
                format!("an entry point's {direction} cannot nest one structure in another")
            }
            None => format!("this {stage} {direction} needs a `@location` or `@builtin` attribute"),
        })
    }
}
