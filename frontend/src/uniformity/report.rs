//! Diagnostics for uniformity failures: labels the graph path from the non-uniform source to the
//! builtin call.

use wgslc_ir::{
    AddressSpace, Builtin, Diagnostic, Dialect, FunctionId, InstId, Module, Name, Op, RootTracer,
    Severity, Type, ValueKind, limits,
};

use super::builder::RequiredToBeUniform;
use super::builtins::{RequirementKind, get_triggering_rule};
use super::early_exits::EarlyExits;
use super::graph::Graph;
use super::{Context, UniformityScope};
use crate::Departure;
use crate::filters::TriggeringRule;
use crate::message_format::truncate_text;

/// A long path is abbreviated to this many steps at each end.
const STEPS_AT_EACH_END: usize = 3;

/// The labeled instructions on a path from a non-uniform source.
struct FailurePath {
    labels: Vec<(InstId, String)>,
    omitted_step_count: usize,
    /// The last operation on the path at which invocations diverge.
    divergence: Option<Op>,
}

/// The diagnostic for `required`, whose node was the start of the latest search of `graph`.
#[cold]
pub(super) fn report_failure(
    Context { module, scope, .. }: Context,
    function: FunctionId,
    required: &RequiredToBeUniform,
    graph: &Graph,
) -> Diagnostic {
    let RequiredToBeUniform { call_site, argument, requirement, .. } = *required;
    let (code, builtin_call) = (&module.code, requirement.builtin_call);
    let name = format_callee(module, builtin_call);
    let uniform = if scope == UniformityScope::Subgroup { "subgroup-uniform" } else { "uniform" };
    let (subject, verb, noun) = match code[builtin_call].op {
        Op::Builtin(_) => (format!("`{name}`"), "called", "call"),
        Op::Var(_) => (format!("the matrix variable `{name}`"), "declared", "declaration"),
        _ => ("this matrix operation".to_owned(), "executed", "operation"),
    };
    let (message, last_label) = match requirement.kind {
        RequirementKind::CallSite => (
            format!("{subject} must be {verb} in {uniform} control flow"),
            format!("so only some invocations may reach this {noun}"),
        ),
        RequirementKind::Parameter(parameter) => (
            format!("the {parameter} given to {subject} must be {uniform}"),
            format!("so the {parameter} may differ between invocations"),
        ),
    };
    let mut diagnostic = Diagnostic::new(requirement.severity, code[builtin_call].span, message);

    let FailurePath { mut labels, omitted_step_count, divergence } =
        describe_path(module, function, call_site, graph);
    if omitted_step_count > 0 {
        diagnostic = diagnostic.with_note(format!(
            "steps omitted from the middle of this chain: {omitted_step_count}"
        ));
    }
    let callee = format_callee(module, call_site);
    if call_site != builtin_call {
        let text = match argument {
            Some(index) => format!("it is passed to `{callee}` as argument {}", index + 1),
            None => format!("so only some invocations may call `{callee}`"),
        };
        labels.push((call_site, text));
    }
    labels.push((builtin_call, last_label));
    for (index, (inst, text)) in labels.into_iter().enumerate() {
        diagnostic = diagnostic.with_label(code[inst].span, format!("({}) {text}", index + 1));
    }
    let rule = match code[builtin_call].op {
        Op::Builtin(builtin) => {
            diagnostic.help = suggest_fix(builtin, requirement.kind, divergence, &callee, uniform)
                .map(Into::into);
            get_triggering_rule(builtin)
        }
        _ => Some(TriggeringRule::SubgroupMatrixUniformity),
    };
    if let Some(rule) = rule {
        diagnostic = diagnostic
            .with_note(format!("`diagnostic(off, {})` turns this check off", rule.name()));
    }
    let dialect = module.features.dialect;
    match requirement.severity {
        // The `wgpu` dialect does not accept the shader, so its flag is no help.
        Severity::Error if dialect == Dialect::Dawn => diagnostic,
        Severity::Error => Departure::NonUniformCall.annotate(dialect, diagnostic),
        Severity::Warning | Severity::Info => diagnostic,
    }
}

fn describe_path(
    module: &Module,
    function: FunctionId,
    call_site: InstId,
    graph: &Graph,
) -> FailurePath {
    let code = &module.code;
    let path: Vec<_> = graph.iter_failure_path().collect();
    // Each instruction, paired with its dependent. Adjacent ones with equal spans form one step.
    let edges: Vec<_> = path.iter().zip(path.iter().skip(1).chain([&call_site])).collect();
    let mut steps: Vec<_> =
        edges.chunk_by(|left, right| code[*left.0].span == code[*right.0].span).collect();
    let omitted_step_count = steps.len().saturating_sub(2 * STEPS_AT_EACH_END);
    if omitted_step_count > 0 {
        steps.drain(STEPS_AT_EACH_END..STEPS_AT_EACH_END + omitted_step_count);
    }
    let early_exits = EarlyExits::new(code, module.functions[function].body);
    let (mut labels, mut divergence) = (Vec::new(), None);
    for (index, step) in steps.iter().enumerate() {
        let ((&first, _), (&last, &dependent)) = (step[0], step[step.len() - 1]);
        let describe = if index == 0 { describe_source } else { describe_dependence };
        labels.push((first, describe(module, first)));
        if matches!(code[last].op, Op::If | Op::Switch | Op::BreakIf { .. }) {
            divergence = Some(code[last].op);
            for exit in early_exits.find_between(last, dependent) {
                divergence = Some(code[exit].op);
                let keyword = get_exit_keyword(code[exit].op).unwrap_or_default();
                labels.push((exit, format!("only some invocations may execute this `{keyword}`")));
            }
        }
    }
    FailurePath { labels, omitted_step_count, divergence }
}

/// `callee` is the function at the call site, and `uniform` is the adjective for the scope.
fn suggest_fix(
    builtin: Builtin,
    kind: RequirementKind,
    divergence: Option<Op>,
    callee: &str,
    uniform: &str,
) -> Option<String> {
    Some(match (builtin.explicit_level_alternative(), divergence.and_then(get_exit_keyword)) {
        (Some(alternative), Some(keyword)) => {
            format!(
                "sample before the branch that contains the `{keyword}`, or use `{alternative}`"
            )
        }
        (Some(alternative), None) => format!("sample before the branch, or use `{alternative}`"),
        // Removing a `break` could make the loop infinite.
        (None, Some(keyword)) if divergence == Some(Op::Break) => format!(
            "every invocation must reach `{callee}`: make the condition of the `{keyword}` \
             {uniform}, and put the statements that only some invocations need in an `if`"
        ),
        (None, Some(keyword)) => format!(
            "every invocation must reach `{callee}`: remove the `{keyword}`, and put the other \
             statements that it skips in an `if`"
        ),
        (None, None) if matches!(divergence, Some(Op::BreakIf { .. })) => format!(
            "make the loop condition {uniform}, and put the statements that only some invocations \
             need in an `if`"
        ),
        (None, None) if divergence.is_some() && kind == RequirementKind::CallSite => {
            format!("call `{callee}` outside the branch, or make the condition {uniform}")
        }
        (None, None) => return None,
    })
}

fn get_exit_keyword(op: Op) -> Option<&'static str> {
    match op {
        Op::Return => Some("return"),
        Op::Break => Some("break"),
        Op::Continue => Some("continue"),
        _ => None,
    }
}

fn format_callee(module: &Module, call: InstId) -> String {
    match module.code[call].op {
        Op::Call(function) => format_name(module, module.functions[function].name),
        Op::Builtin(builtin) => builtin.name().to_owned(),
        Op::Var(name) => format_name(module, name),
        _ => String::new(),
    }
}

fn format_name(module: &Module, name: Name) -> String {
    truncate_text(&module.names[name]).into_owned()
}

/// The root identifier of the pointer operand of `access`, a `Load` or `Store`.
fn format_root_identifier(module: &Module, access: InstId) -> String {
    match RootTracer::default().find_root(module, module.code.operands(access)[0]).kind() {
        ValueKind::Global(id) => format_name(module, module.globals[id].name),
        ValueKind::Inst(id) => match module.code[id].op {
            Op::Var(name) | Op::Param(name) => format_name(module, name),
            _ => String::new(),
        },
        ValueKind::Const(_) | ValueKind::Override(_) => String::new(),
    }
}

/// Explains why the result of `id` has an edge to MayBeNonUniform.
fn describe_source(module: &Module, id: InstId) -> String {
    let inst = module.code[id];
    match inst.op {
        Op::Param(name) if matches!(module.types.get(inst.ty), Type::Struct(_)) => {
            let name = format_name(module, name);
            format!(
                "a member of `{name}` may differ between invocations, so all of it counts as non-uniform"
            )
        }
        Op::Param(name) => {
            format!("`{}` may differ between invocations", format_name(module, name))
        }
        Op::Load => {
            let pointer_type = module.type_of(module.code.operands(id)[0]);
            let memory = match pointer_type.space_and_access() {
                Some((AddressSpace::Private, _)) => {
                    "`private` memory, which is separate for each invocation".to_owned()
                }
                Some((AddressSpace::Storage, _)) => {
                    "`read_write` storage, which can change at any time".to_owned()
                }
                Some((space, _)) => format!("`{space}` memory, which can change at any time"),
                None => unreachable!("the operand of a `Load` is a pointer"),
            };
            format!("`{}` is in {memory}", format_root_identifier(module, id))
        }
        _ => {
            format!("the result of `{}` may differ between invocations", format_callee(module, id))
        }
    }
}

/// Explains how `id` propagates non-uniformity.
fn describe_dependence(module: &Module, id: InstId) -> String {
    match module.code[id].op {
        Op::Var(name) => format!("that affects the value of `{}`", format_name(module, name)),
        Op::Store => format!("that affects the value of `{}`", format_root_identifier(module, id)),
        Op::Call(_) => format!("that affects the output of `{}`", format_callee(module, id)),
        Op::ShortCircuit(op) => format!("that decides whether the right side of `{op}` runs"),
        Op::BreakIf { .. } => "that decides when each invocation leaves the loop".to_owned(),
        Op::If | Op::Switch => "that decides which branch each invocation takes".to_owned(),
        _ => "that affects this operation".to_owned(),
    }
}

#[cold]
pub(super) fn report_step_limit(module: &Module, function: FunctionId) -> Diagnostic {
    let function = &module.functions[function];
    let message = format!(
        "checking uniformity takes more than {} steps, and stopped in `{}`",
        limits::MAX_UNIFORMITY_STEPS,
        format_name(module, function.name),
    );
    Diagnostic::error(function.span, message)
        .with_note("this is a limit of the compiler")
        .with_help("assign to fewer variables inside deeply nested statements")
}
