//! Pipeline-creation-time evaluation of override-expressions, and the checks that depend on them.
//!
//! WGSL: `override` Expressions

mod host_interface;
mod sizes;
mod specialization;

pub use host_interface::{HostInterface, evaluate_host_interface};
pub use specialization::Specialization;

use crate::builder::Builder;
use crate::memory::Memory;
use crate::{Options, format_candidates};
use std::collections::BTreeMap;
use wgslc_ir::{
    BinaryOp, ConstId, Constants, Diagnostic, FunctionId, IndexVec, Lazy, List, Module, Op,
    Override, OverrideExprId, OverrideId, PipelineCheck, RequiredBufferSizes, Scalar, ScalarValue,
    Span, StaticUse, Value, ValueKind, eval,
};

type Result<T> = std::result::Result<T, Diagnostic>;

const PIPELINE_NOTE: &str = "this follows from the values of the overrides";

pub struct Overrides<'a> {
    source: &'a Module,
    options: &'a Options,
    /// The values that the pipeline provides.
    provided_values: Lazy<IndexVec<OverrideId, Option<ConstId>>>,
    results: Lazy<IndexVec<OverrideExprId, Option<Evaluated>>>,
    /// Whether an earlier entry point has run the pipeline checks of each function.
    is_function_checked: Lazy<IndexVec<FunctionId, bool>>,
    required_buffer_sizes: RequiredBufferSizes,
    specialization: Lazy<specialization::SpecializationState>,
    sizes: Lazy<sizes::SpecializedSizes>,
}

/// The result of an override-expression.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Evaluated {
    Constant(ConstId),
    /// It depends on a specialization constant.
    Unspecialized,
}

impl Evaluated {
    fn as_constant(self) -> Option<ConstId> {
        if let Self::Constant(constant) = self { Some(constant) } else { None }
    }
}

/// A result, or the dependency that has to be evaluated first.
type EvaluationStep = std::result::Result<Evaluated, OverrideExprId>;

impl<'a> Overrides<'a> {
    #[inline(always)]
    pub fn new(source: &'a Module, options: &'a Options) -> Self {
        Self {
            source,
            options,
            provided_values: Lazy::from_elem(source.overrides.len(), None),
            results: Lazy::from_elem(source.override_exprs.insts.len(), None),
            is_function_checked: Lazy::default(),
            required_buffer_sizes: RequiredBufferSizes::default(),
            specialization: Default::default(),
            sizes: Default::default(),
        }
    }

    /// Converts the values in the options. Must precede any evaluation.
    pub fn intern_provided_values(&mut self, constants: &mut Constants) -> Result<()> {
        if !self.options.overrides.is_empty() {
            *self.provided_values = convert_provided_values(self.source, self.options, constants)?;
        }
        Ok(())
    }

    /// The value of a constant or of an override-expression that the current entry point uses,
    /// unless it depends on a specialization constant.
    #[inline]
    pub fn get_constant(&self, value: Value) -> Option<ConstId> {
        let result = self.get_result(value);
        result
            .expect("an entry point's expressions are evaluated before it is lowered")
            .as_constant()
    }

    fn get_result(&self, value: Value) -> EvaluationStep {
        match value.kind() {
            ValueKind::Const(constant) => Ok(Evaluated::Constant(constant)),
            ValueKind::Override(id) => self.results[id].ok_or(id),
            ValueKind::Inst(_) | ValueKind::Global(_) => {
                unreachable!("an override-expression has no run-time operand")
            }
        }
    }

    /// Evaluates and checks everything in the static use of an entry point that depends on overrides.
    pub fn evaluate_static_use(
        &mut self,
        b: &mut Builder,
        memory: &mut Memory,
        uses: &StaticUse,
    ) -> Result<()> {
        let source = self.source;
        if source.overrides.is_empty() {
            return Ok(());
        }
        for id in uses.overrides() {
            if self.provided_values[id].is_none() {
                self.get_default(id)?.map(|default| self.evaluate_value(b, default)).transpose()?;
            }
        }
        for global in uses.globals().map(|id| &source.globals[id]) {
            global.initializer.map(|value| self.evaluate_value(b, value)).transpose()?;
            self.check_type_size(b, memory, global.ty, global.span)?;
        }
        let unchecked_functions: Vec<_> = (uses.functions())
            .filter(|&id| !std::mem::replace(self.is_function_checked.get_or_grow(id), true))
            .collect();
        for &id in &unchecked_functions {
            for parameter in source.parameters(id) {
                let (ty, span) = (source.code[parameter].ty.pointee(), source.code[parameter].span);
                self.check_type_size(b, memory, ty, span)?;
            }
            self.run_pipeline_checks(b, memory, source.functions[id].pipeline_checks)?;
        }
        let mut required_sizes = std::mem::take(&mut self.required_buffer_sizes);
        let get_integer =
            |value| b.module.constants.scalar_value(self.get_constant(value)?)?.as_integer();
        let functions = unchecked_functions.into_iter();
        wgslc_ir::check_buffer_constraints(source, &mut required_sizes, functions, get_integer)?;
        self.required_buffer_sizes = required_sizes;
        Ok(())
    }

    /// The initializer of an override. Only a specialization constant may have none.
    fn get_default(&self, id: OverrideId) -> Result<Option<Value>> {
        let declared = &self.source.overrides[id];
        if self.options.specialization_constants {
            return Ok(declared.default);
        }
        declared.default.map(Some).ok_or_else(|| {
            let name = &self.source.names[declared.name];
            Diagnostic::error(declared.span, format!("override `{name}` has no value"))
                .with_label(declared.span, "declared with no default")
                .with_help("give it a value for this pipeline, or a default in the shader")
                .with_missing_override(name)
        })
    }

    fn run_pipeline_checks(
        &mut self,
        b: &mut Builder,
        memory: &mut Memory,
        checks: List<PipelineCheck>,
    ) -> Result<()> {
        for check in &self.source.pipeline_checks[checks] {
            match check {
                &PipelineCheck::Evaluate(id) => _ = self.evaluate_value(b, id.into())?,
                // These span functions, so they are checked once all values are evaluated.
                PipelineCheck::Buffer(_) => {}
                PipelineCheck::Operands { op, result, operands, span } => {
                    let mut resolved = Vec::with_capacity(operands.len());
                    for &(ty, value) in operands {
                        self.check_type_size(b, memory, ty.pointee(), *span)?;
                        let ty = ty.with_pointee(self.resolve_type(b, ty.pointee()));
                        let value = value.map(|value| self.evaluate_value(b, value)).transpose()?;
                        resolved.push((ty, value.and_then(Evaluated::as_constant)));
                    }
                    let module = &b.module;
                    eval::check_operands(&module.types, &module.constants, *op, *result, &resolved)
                        .map_err(|error| create_pipeline_error(*span, error))?;
                }
            }
        }
        Ok(())
    }

    /// Evaluates `value` on demand. The stack is explicit, because expressions can be deep.
    fn evaluate_value(&mut self, b: &mut Builder, value: Value) -> Result<Evaluated> {
        let exprs = &self.source.override_exprs;
        let (mut stack, mut operand_buffer) = (Vec::new(), Vec::new());
        loop {
            let id = match (stack.last(), self.get_result(value)) {
                (_, Ok(result)) => return Ok(result),
                (Some(&id), _) | (None, Err(id)) => id,
            };
            match self.evaluate_node(b, id, &mut operand_buffer)? {
                Ok(result) => {
                    self.results[id] = Some(result);
                    stack.pop();
                }
                // Push all operands at once, or a long array would be rescanned for each element.
                Err(_) if exprs[id].op == Op::Construct => {
                    let operands = exprs.operands(id).iter().rev();
                    stack.extend(operands.filter_map(|&operand| self.get_result(operand).err()));
                }
                Err(dependency) => stack.push(dependency),
            }
        }
    }

    fn evaluate_node(
        &mut self,
        b: &mut Builder,
        id: OverrideExprId,
        constants: &mut Vec<ConstId>,
    ) -> Result<EvaluationStep> {
        let exprs = &self.source.override_exprs;
        let op = exprs[id].op;
        let short_circuit_value = match op {
            Op::Override(declared) => return self.evaluate_override(b, declared),
            Op::Binary(BinaryOp::LogicalAnd) => Some(ConstId::FALSE),
            Op::Binary(BinaryOp::LogicalOr) => Some(ConstId::TRUE),
            _ => None,
        };
        constants.clear();
        for &operand in exprs.operands(id) {
            match self.get_result(operand) {
                Ok(Evaluated::Constant(constant)) if Some(constant) != short_circuit_value => {
                    constants.push(constant);
                }
                Ok(Evaluated::Unspecialized) => {}
                result_or_dependency => return Ok(result_or_dependency),
            }
        }
        if constants.len() < exprs.operands(id).len() {
            return Ok(Ok(Evaluated::Unspecialized));
        }
        let module = &mut b.module;
        eval::evaluate(&module.types, &mut module.constants, op, exprs[id].ty, constants)
            .map(|constant| Ok(Evaluated::Constant(constant)))
            .map_err(|error| error.to_diagnostic(exprs[id].span).with_note(PIPELINE_NOTE))
    }

    fn evaluate_override(&mut self, b: &mut Builder, id: OverrideId) -> Result<EvaluationStep> {
        if let Some(provided) = self.provided_values[id] {
            return Ok(Ok(Evaluated::Constant(provided)));
        }
        match self.get_default(id)?.map(|default| self.get_result(default)).transpose() {
            Ok(Some(default)) if !self.options.specialization_constants => Ok(Ok(default)),
            Ok(default) => {
                self.specialization.get_or_create().declare_constant(
                    b,
                    self.source,
                    id,
                    default,
                )?;
                Ok(Ok(Evaluated::Unspecialized))
            }
            Err(dependency) => Ok(Err(dependency)),
        }
    }
}

fn convert_provided_values(
    source: &Module,
    options: &Options,
    constants: &mut Constants,
) -> Result<IndexVec<OverrideId, Option<ConstId>>> {
    let mut values = IndexVec::from_elem(source.overrides.len(), None);
    let (mut by_name, mut by_id) = (BTreeMap::new(), BTreeMap::new());
    for (id, declared) in source.overrides.iter() {
        by_name.insert(&source.names[declared.name], id);
        by_id.extend(declared.id.map(|number| (number.to_string(), id)));
    }
    for (key, value) in &options.overrides {
        let Some(&id) = by_name.get(key.as_str()).or_else(|| by_id.get(key)) else {
            return Err(report_unknown_override(source, key));
        };
        let declared = &source.overrides[id];
        let converted = declared.ty.scalar().and_then(|scalar| convert_double(*value, scalar));
        values[id] = Some(constants.intern_scalar(converted.ok_or_else(|| {
            let (name, ty) = (&source.names[declared.name], source.display_type(declared.ty));
            let message = format!("override `{name}` is a `{ty}`, which cannot be {value}");
            Diagnostic::error(declared.span, message)
        })?));
    }
    Ok(values)
}

/// Integers are truncated and floats are rounded, and the result must be in range.
// WebGPU: Conversion to WGSL Type
fn convert_double(value: f64, scalar: Scalar) -> Option<ScalarValue> {
    match scalar {
        _ if !value.is_finite() => None,
        Scalar::Bool => Some(ScalarValue::Bool(value != 0.0)),
        Scalar::F32 => Some(value as f32).filter(|float| float.is_finite()).map(ScalarValue::F32),
        Scalar::F16 => eval::materialize_scalar(ScalarValue::AbstractFloat(value), scalar).ok(),
        Scalar::F64 => Some(ScalarValue::F64(value)),
        Scalar::I16 | Scalar::U16 | Scalar::I32 | Scalar::U32 | Scalar::I64 | Scalar::U64 => {
            let is_in_range = scalar.integer_range()?.contains(&(value as i128));
            is_in_range.then(|| ScalarValue::from_f64(scalar, value))
        }
        Scalar::AbstractInt | Scalar::AbstractFloat => unreachable!("an override is concrete"),
    }
}

#[cold]
fn report_unknown_override(source: &Module, key: &str) -> Diagnostic {
    let format_override = |declared: &Override| match declared.id {
        Some(id) => format!("@id({id}) {}", &source.names[declared.name]),
        None => source.names[declared.name].to_owned(),
    };
    let names = source.overrides.as_slice().iter().map(format_override);
    Diagnostic::error(None, format!("there is no override `{key}`"))
        .with_note(format_candidates("overrides", names))
}

#[cold]
fn create_pipeline_error(span: Span, message: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(span, message.to_string()).with_note(PIPELINE_NOTE)
}
