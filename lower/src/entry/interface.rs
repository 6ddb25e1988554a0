//! Call graph traversal that completes the interface of each `OpEntryPoint` with the variables that
//! its functions reference.

use wgslc_ir::{
    AddressSpace, Diagnostic, FunctionId, GlobalId, IndexVec, List, Module, Op, Pool, Span,
    SpirvVersion, limits,
};

/// The distinct callees and interface variables of each function. Entry points that share a
/// function walk these lists, so its instructions are scanned only once.
#[derive(Default)]
struct CallGraph {
    nodes: IndexVec<FunctionId, (List<FunctionId>, List<GlobalId>)>,
    callees: Pool<FunctionId>,
    globals: Pool<GlobalId>,
}

impl CallGraph {
    fn new(module: &Module, is_listed: impl Fn(GlobalId) -> bool) -> Self {
        let mut graph = Self::default();
        let mut last_caller = IndexVec::<FunctionId, _>::from_elem(module.functions.len(), None);
        let mut last_user = IndexVec::<GlobalId, _>::from_elem(module.globals.len(), None);
        for (function_id, function) in module.functions.iter() {
            let (first_callee, first_global) =
                (graph.callees.item_count(), graph.globals.item_count());
            for inst in function.body.ids() {
                if let Op::Call(callee) = module.code[inst].op
                    && last_caller[callee].replace(function_id) != Some(function_id)
                {
                    graph.callees.push(callee);
                }
                for operand in module.code.operands(inst) {
                    if let Some(global) = operand.as_global()
                        && is_listed(global)
                        && last_user[global].replace(function_id) != Some(function_id)
                    {
                        graph.globals.push(global);
                    }
                }
            }
            graph.nodes.push((
                graph.callees.list_since(first_callee),
                graph.globals.list_since(first_global),
            ));
        }
        graph
    }
}

/// Up to SPIR-V 1.3 an interface lists inputs and outputs, and from 1.4 every variable that is used.
/// So up to 1.3 this is needed only if callees load inputs of their own.
#[cold]
pub fn complete_interfaces(module: &mut Module, version: SpirvVersion) -> Result<(), Diagnostic> {
    let lists_all = version >= SpirvVersion::V1_4;

    let graph = CallGraph::new(module, |global| {
        lists_all || module.globals[global].space == AddressSpace::Input
    });
    // The last entry point that reached each function and each variable.
    let mut function_visitors = IndexVec::<FunctionId, _>::from_elem(module.functions.len(), None);
    let mut global_visitors = IndexVec::<GlobalId, _>::from_elem(module.globals.len(), None);
    let (mut worklist, mut step_count) = (Vec::new(), 0);
    for entry in &mut module.entry_points {
        let root = entry.function;
        for &listed in &entry.interface {
            global_visitors[listed] = Some(root);
        }
        worklist.push(root);
        while let Some(function) = worklist.pop() {
            let (callees, globals) = graph.nodes[function];
            step_count += callees.len() + globals.len();
            let callees = graph.callees[callees].iter();
            worklist.extend(
                callees.filter(|&&callee| function_visitors[callee].replace(root) != Some(root)),
            );
            let globals = graph.globals[globals].iter();
            entry.interface.extend(
                globals
                    .copied()
                    .filter(|&global| global_visitors[global].replace(root) != Some(root)),
            );
        }
        if step_count > limits::MAX_INTERFACE_STEPS {
            return Err(report_step_limit(module.functions[root].span));
        }
    }
    Ok(())
}

#[cold]
fn report_step_limit(span: Span) -> Diagnostic {
    let limit = limits::MAX_INTERFACE_STEPS;
    let message =
        format!("listing the variables of the entry points passes the limit of {limit} steps");
    Diagnostic::error(span, message).with_help("compile each entry point on its own")
}
