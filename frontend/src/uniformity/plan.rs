//! A linear scan that selects the functions, and the prefix of each, that need a uniformity graph.

use wgslc_ir::{AddressSpace, Function, FunctionId, IndexVec, InstId, Marker, Op, TypeId, Use};

use super::Context;
use super::builtins::Requirement;

#[derive(Clone, Copy)]
pub(super) enum FunctionPlan {
    /// The function has no requirement, and no caller needs its outputs.
    Skip,
    /// Every requirement is on CF_start, so the call site tag is the function's only tag.
    TagCallSite(Requirement),
    BuildGraph(GraphExtent),
}

/// The prefix of a function that its graph covers.
#[derive(Clone, Copy)]
pub(super) struct GraphExtent {
    /// The first instruction that is not analyzed.
    pub end: InstId,
    /// Whether a caller needs the uniformity of the return value and of the pointer parameters.
    pub needs_outputs: bool,
}

/// Returns the plan of each function, or `None` if no uniformity failure is possible.
pub(super) fn plan_module(context: Context) -> Option<IndexVec<FunctionId, FunctionPlan>> {
    let module = context.module;
    let mut plans = IndexVec::with_capacity(module.functions.len());
    for function in module.functions.as_slice() {
        plans.push(match function.flags.intersects(context.scope.get_operations()) {
            true => plan_function(context, function, &plans),
            false => FunctionPlan::Skip,
        });
    }

    // A graph depends on the outputs of its function's callees.
    let mut needs_any_graph = false;
    for (caller, function) in module.functions.iter().rev() {
        if !matches!(plans[caller], FunctionPlan::BuildGraph(_)) {
            continue;
        }
        needs_any_graph = true;
        for &used in &module.uses[function.uses] {
            if let Use::Function(callee) = used
                && has_outputs(context, callee)
            {
                let end = module.functions[callee].body.end;
                plans[callee] = FunctionPlan::BuildGraph(GraphExtent { end, needs_outputs: true });
            }
        }
    }
    needs_any_graph.then_some(plans)
}

pub(super) fn has_outputs(Context { module, .. }: Context, function: FunctionId) -> bool {
    let mut parameters = module.parameters(function);
    module.functions[function].return_type != TypeId::VOID
        || parameters.any(|parameter| is_function_pointer(module.code[parameter].ty))
}

/// Whether `ty` is a pointer into the `function` address space.
#[inline]
pub(super) fn is_function_pointer(ty: TypeId) -> bool {
    matches!(ty.space_and_access(), Some((AddressSpace::Function, _)))
}

fn plan_function(
    context: Context,
    function: &Function,
    callee_plans: &IndexVec<FunctionId, FunctionPlan>,
) -> FunctionPlan {
    let mut most_severe: Option<Requirement> = None;
    let mut depth = 0u32;
    let mut follows_return = false;
    let mut needs_graph = false;
    // Whether the current top-level instruction or construct contains a requirement.
    let mut has_requirement = false;
    let mut end = function.body.start;
    for id in function.body.ids() {
        let requirement = match context.module.code[id].op {
            Op::Return => {
                follows_return = true;
                continue;
            }
            Op::Builtin(builtin) => context.get_requirement(id, builtin).inspect(|_| {
                needs_graph |= builtin.uniform_argument().is_some();
            }),
            Op::SubgroupMatrix(_) => {
                context.get_matrix_requirement(id).inspect(|_| needs_graph = true)
            }
            Op::Var(_) => context.get_matrix_requirement(id),
            Op::Call(callee) => match callee_plans[callee] {
                FunctionPlan::Skip => None,
                FunctionPlan::TagCallSite(requirement) => Some(requirement),
                FunctionPlan::BuildGraph(_) => {
                    (needs_graph, has_requirement) = (true, true);
                    None
                }
            },
            op => match op.as_marker() {
                Some(Marker::Header(_)) => {
                    depth += 1;
                    continue;
                }
                Some(Marker::End) => {
                    depth -= 1;
                    None
                }
                Some(Marker::NextBlock(_)) | None => continue,
            },
        };
        if let Some(requirement) = requirement {
            has_requirement = true;
            needs_graph |= depth > 0 || follows_return;
            if most_severe.is_none_or(|previous| previous.severity < requirement.severity) {
                most_severe = Some(requirement);
            }
        }
        if depth == 0 && std::mem::take(&mut has_requirement) {
            end = id.next();
        }
    }
    match most_severe {
        _ if needs_graph => FunctionPlan::BuildGraph(GraphExtent { end, needs_outputs: false }),
        Some(requirement) => FunctionPlan::TagCallSite(requirement),
        None => FunctionPlan::Skip,
    }
}
