//! Validates vertex attributes and inter-stage variables.

use super::rules::Allowance;
use super::varyings::{UserVarying, list_builtins, list_user_inputs, list_user_outputs};
use super::{Limits, RenderState, Rules, Topology, create_error, ensure};
use crate::Error;
use crate::reflection::{BuiltinValue, EntryPoint, Interpolation, Sampling, Slot, Type};

// WebGPU: validating GPUVertexState
pub(super) fn check_vertex_inputs(vertex: &EntryPoint, state: &RenderState) -> Result<(), Error> {
    for input in list_user_inputs(vertex) {
        let mut attributes = state.vertex_attributes.iter();
        let Some(attribute) = attributes.find(|attribute| attribute.location == input.location)
        else {
            return Err(create_error(format_args!("no vertex attribute provides {input}")));
        };
        ensure!(
            attribute.ty.matches(input.ty.scalar),
            "{input} has type {}, but the vertex attribute has a {} format",
            input.ty,
            attribute.ty
        );
    }
    Ok(())
}

// WebGPU: validating inter-stage interfaces
pub(super) fn check_vertex_outputs(
    vertex: &EntryPoint,
    state: &RenderState,
    limits: &Limits,
) -> Result<(), Error> {
    let mut budget = VariableBudget::new(limits);
    for (value, ty) in list_builtins(&vertex.outputs) {
        if let (BuiltinValue::ClipDistances, &Type::Array { count: Some(count), .. }) = (value, ty)
        {
            budget.reserve(value.name(), count.div_ceil(4));
        }
    }
    list_user_outputs(vertex).try_for_each(|output| budget.check_location(output))?;
    if state.topology == Topology::PointList {
        budget.reserve("point-list", 1);
    }
    budget.check_count(vertex, list_user_outputs(vertex).count(), "outputs")
}

/// `producer` is the vertex or the mesh shader.
pub(super) fn check_fragment_inputs(
    fragment: &EntryPoint,
    producer: &EntryPoint,
    limits: &Limits,
    rules: Rules,
) -> Result<(), Error> {
    let mut budget = VariableBudget::new(limits);
    for input in list_user_inputs(fragment) {
        budget.check_location(input)?;
        check_input_is_provided(input, producer, rules)?;
    }
    for (value, _) in list_builtins(&fragment.inputs) {
        budget.reserve(value.name(), count_input_variables(value));
    }
    budget.check_count(fragment, list_user_inputs(fragment).count(), "inputs")
}

fn check_input_is_provided(
    input: UserVarying<'_>,
    producer: &EntryPoint,
    rules: Rules,
) -> Result<(), Error> {
    let Some(output) = list_user_outputs(producer).find(|output| output.location == input.location)
    else {
        let EntryPoint { name, stage, .. } = producer;
        return Err(create_error(format_args!(
            "no output of the {stage} shader `{name}` provides {input}"
        )));
    };
    let is_narrower =
        input.ty.scalar == output.ty.scalar && input.ty.component_count < output.ty.component_count;
    ensure!(
        input.ty == output.ty || is_narrower && rules.allows(Allowance::NarrowerInput),
        "{input} has type {}, but {output} has type {}",
        input.ty,
        output.ty
    );
    ensure!(
        is_per_primitive(input) == is_per_primitive(output),
        "{input} and {output} must either both be `@per_primitive`, or neither"
    );
    let (expected, actual) = (get_interpolation(input), get_interpolation(output));
    ensure!(
        expected == actual || expected.0 == Interpolation::PerVertex,
        "{input} has `@interpolate({}, {})`, but {output} has `@interpolate({}, {})`",
        expected.0,
        expected.1,
        actual.0,
        actual.1
    );
    Ok(())
}

fn is_per_primitive(user_varying: UserVarying<'_>) -> bool {
    matches!(user_varying.varying.slot, Slot::Location { per_primitive: true, .. })
}

fn get_interpolation(user_varying: UserVarying<'_>) -> (Interpolation, Sampling) {
    match user_varying.varying.slot {
        Slot::Location { interpolation, sampling, .. } => (interpolation, sampling),
        Slot::Builtin { .. } => Default::default(),
    }
}

/// Returns how many inter-stage variables a built-in input of a fragment shader counts as.
fn count_input_variables(value: BuiltinValue) -> u32 {
    match value {
        BuiltinValue::Position => 0,
        BuiltinValue::Barycentric | BuiltinValue::BarycentricNoPerspective => 3,
        _ => 1,
    }
}

/// `max_inter_stage_shader_variables`, and what built-in values and the topology use of it.
struct VariableBudget {
    limit: u32,
    reservations: Vec<(&'static str, u32)>,
}

impl VariableBudget {
    fn new(limits: &Limits) -> Self {
        Self { limit: limits.max_inter_stage_shader_variables, reservations: Vec::new() }
    }

    fn reserve(&mut self, name: &'static str, count: u32) {
        self.reservations.extend((count > 0).then_some((name, count)));
    }

    fn count_reserved(&self) -> u64 {
        self.reservations.iter().map(|&(_, count)| u64::from(count)).sum()
    }

    fn check_location(&self, varying: UserVarying<'_>) -> Result<(), Error> {
        ensure!(
            varying.compute_end_location() + self.count_reserved() <= self.limit.into(),
            "{varying} is out of range: {}",
            self.describe_limit()
        );
        Ok(())
    }

    fn check_count(&self, entry_point: &EntryPoint, count: usize, noun: &str) -> Result<(), Error> {
        ensure!(
            count as u64 + self.count_reserved() <= self.limit.into(),
            "`{}` has {count} user-defined {noun}, but {}",
            entry_point.name,
            self.describe_limit()
        );
        Ok(())
    }

    fn describe_limit(&self) -> String {
        let deductions: String = (self.reservations.iter())
            .map(|(name, count)| format!(", minus {count} for `{name}`"))
            .collect();
        format!("`max_inter_stage_shader_variables` is {}{deductions}", self.limit)
    }
}
