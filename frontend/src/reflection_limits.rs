//! Resource limits for reflection. Reflection is infallible, so the front end rejects a module that
//! exceeds them.

use wgslc_ir::{
    Diagnostic, FunctionId, Module, Span, StaticUse, TooManyUsages, Type, check_reflection_size,
    collect_usages, limits,
};

pub fn check_limits(module: &Module) -> Result<(), Diagnostic> {
    check_usage_count(module)?;
    check_reflection_size(module).map_err(make_size_error)
}

#[cold]
fn make_size_error(span: Span) -> Diagnostic {
    let limit = limits::MAX_REFLECTION_BYTES;
    Diagnostic::error(span, format!("the shader's reflection exceeds the limit of {limit} bytes"))
        .with_note(
            "it repeats a name and a type for each member, and for each entry point's variables",
        )
}

fn check_usage_count(module: &Module) -> Result<(), Diagnostic> {
    let is_within_limit = |has_resource_parameter| {
        estimate_max_usages(module, has_resource_parameter) <= limits::MAX_PASSED_USAGES
    };
    if is_within_limit(true) || is_within_limit(has_resource_parameter(module)) {
        return Ok(());
    }
    let usages =
        collect_usages(module).map_err(|TooManyUsages(id)| make_usage_count_error(module, id))?;
    let (mut static_use, mut total) = (StaticUse::default(), 0);
    for entry_point in &module.entry_points {
        static_use.collect(module, entry_point.function);
        total += static_use.functions().map(|id| usages[id].len()).sum::<usize>();
        if total > limits::MAX_PASSED_USAGES {
            return Err(make_usage_count_error(module, entry_point.function));
        }
    }
    Ok(())
}

fn has_resource_parameter(module: &Module) -> bool {
    let is_resource = |id| {
        let ty = module.types.get(module.types.strip_binding_array(module.code[id].ty.pointee()));
        matches!(ty, Type::Texture(_) | Type::Sampler(_) | Type::Buffer(_))
    };
    module.functions.ids().any(|id| module.parameters(id).any(is_resource))
}

/// An upper bound on the number of propagated usages. An operand causes at most one, except that a
/// resource argument can pair with each global variable and each other parameter.
fn estimate_max_usages(module: &Module, has_resource_parameter: bool) -> usize {
    // A pointer argument propagates one usage for each size of subgroup matrix.
    let max_matrix_sizes = module.types.subgroup_matrix_count();
    let max_pairs =
        if has_resource_parameter { module.globals.len() + limits::MAX_PARAMETERS } else { 1 };
    let operand_count = module.code.max_operand_count();
    operand_count
        .saturating_mul(max_pairs + max_matrix_sizes)
        .saturating_mul(module.entry_points.len().max(1))
}

#[cold]
fn make_usage_count_error(module: &Module, function: FunctionId) -> Diagnostic {
    let limit = limits::MAX_PASSED_USAGES;
    Diagnostic::error(
        module.functions[function].span,
        format!("calls and entry points propagate more than {limit} samples and buffer views"),
    )
}
