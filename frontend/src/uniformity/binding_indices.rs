//! Proves indices of binding arrays dynamically uniform, so that they need no `NonUniform`
//! decoration.
//!
//! A bottom-up pass tags each index, and each argument on which a callee's index depends, with the
//! inputs of its function that it depends on. A top-down pass then marks an input non-uniform if
//! any call passes it a non-uniform value. Non-uniform control flow around an access does not
//! matter: Vulkan compares only the invocations that execute one dynamic instance of it.

use foldhash::fast::RandomState;
use hashbrown::HashSet;
use wgslc_ir::{FunctionId, Id, IndexVec, InstId, Module, Use};

use super::builder::{GraphBuilder, StepLimitExceeded};
use super::graph::Input;
use super::plan::{GraphExtent, has_outputs};
use super::tags::{ModuleTags, OutputTag};
use super::{Context, UniformityScope};
use crate::filters::DiagnosticFilters;

/// A use of a value that determines the index of a binding array.
#[derive(Clone, Copy)]
pub(super) enum IndexUse {
    /// The value is the index operand of this `AccessDynamic`.
    Access(InstId),
    /// The value is passed to this input of this function.
    Argument(FunctionId, Input),
}

/// Removes from `module.non_uniform_accesses` each access whose index is proven uniform. If the
/// analysis exceeds its step limit, all of them stay, which is always correct.
pub fn remove_uniform_accesses(module: &mut Module) {
    let filters = &DiagnosticFilters::default();
    let context = Context { module, filters, scope: UniformityScope::InvocationGroup };
    let mut analysis = IndexAnalysis {
        builder: GraphBuilder::new(context),
        tags: ModuleTags::new(module.functions.len()),
        is_analyzed: IndexVec::from_elem(module.functions.len(), false),
        tagged_uses: Vec::new(),
    };
    if analysis.tag_index_uses().is_ok() {
        *module.non_uniform_accesses = analysis.collect_non_uniform_accesses();
    }
}

struct IndexAnalysis<'m> {
    builder: GraphBuilder<'m>,
    tags: ModuleTags,
    is_analyzed: IndexVec<FunctionId, bool>,
    /// Each use with its function and its tag. Callees precede their callers.
    tagged_uses: Vec<(FunctionId, IndexUse, OutputTag)>,
}

fn iter_callees(module: &Module, function: FunctionId) -> impl Iterator<Item = FunctionId> {
    module.uses[module.functions[function].uses]
        .iter()
        .filter_map(|&used| if let Use::Function(callee) = used { Some(callee) } else { None })
}

impl IndexAnalysis<'_> {
    fn tag_index_uses(&mut self) -> Result<(), StepLimitExceeded> {
        let module = self.builder.context.module;
        let mut remaining = module.non_uniform_accesses.as_slice();
        for (id, function) in module.functions.iter() {
            let accesses;
            (accesses, remaining) =
                remaining.split_at(remaining.partition_point(|&access| access < function.body.end));
            let has_index_inputs =
                |callee: FunctionId| !self.tags.functions[callee].index_inputs.is_empty();
            if !accesses.is_empty() || iter_callees(module, id).any(has_index_inputs) {
                for callee in self.collect_unanalyzed_callees(id) {
                    self.analyze_function(callee, &[])?;
                }
                self.analyze_function(id, accesses)?;
            }
        }
        Ok(())
    }

    /// The functions whose output tags the graph of `caller` needs and that have none, callees
    /// first.
    fn collect_unanalyzed_callees(&mut self, caller: FunctionId) -> Vec<FunctionId> {
        let context = self.builder.context;
        self.is_analyzed[caller] = true;
        let (mut functions, mut next) = (vec![caller], 0);
        while let Some(&function) = functions.get(next) {
            next += 1;
            let callees = iter_callees(context.module, function);
            functions.extend(callees.filter(|&callee| {
                !std::mem::replace(&mut self.is_analyzed[callee], true)
                    && has_outputs(context, callee)
            }));
        }
        functions.swap_remove(0);
        functions.sort_unstable();
        functions
    }

    /// Tags the outputs and the index uses of `function`, which contains `accesses`.
    fn analyze_function(
        &mut self,
        function: FunctionId,
        accesses: &[InstId],
    ) -> Result<(), StepLimitExceeded> {
        let Self { builder, tags, tagged_uses, .. } = self;
        let module = builder.context.module;
        let extent = GraphExtent { end: module.functions[function].body.end, needs_outputs: true };
        builder.build_graph(function, extent, tags)?;
        tags.analyze_graph(function, builder, &mut Vec::new())?;
        for &access in accesses {
            let node = builder.get_node(module.code.operands(access)[1]);
            builder.index_uses.push((IndexUse::Access(access), node));
        }
        let nodes: Vec<_> = builder.index_uses.iter().map(|&(_, node)| node).collect();
        let use_tags = tags.tag_nodes(builder, &nodes)?;
        let mut inputs = Vec::new();
        for (&(index_use, _), &tag) in builder.index_uses.iter().zip(&tags.output_tags[use_tags]) {
            tagged_uses.push((function, index_use, tag));
            if let OutputTag::DependsOn(dependencies) = tag {
                inputs.extend_from_slice(&tags.dependencies[dependencies]);
            }
        }
        builder.graph.step_count += inputs.len();
        inputs.sort_unstable_by_key(|input| input.index());
        inputs.dedup();
        tags.functions[function].index_inputs = tags.dependencies.add_list(inputs);
        builder.check_step_limit()
    }

    fn collect_non_uniform_accesses(&self) -> Vec<InstId> {
        let mut non_uniform_inputs = HashSet::<_, RandomState>::default();
        let mut accesses = Vec::new();
        for &(function, index_use, tag) in self.tagged_uses.iter().rev() {
            let is_non_uniform = match tag {
                OutputTag::MayBeNonUniform(_) => true,
                OutputTag::DependsOn(inputs) => self.tags.dependencies[inputs]
                    .iter()
                    .any(|input| non_uniform_inputs.contains(&(function, input.index()))),
            };
            match index_use {
                _ if !is_non_uniform => {}
                IndexUse::Access(access) => accesses.push(access),
                IndexUse::Argument(callee, input) => {
                    _ = non_uniform_inputs.insert((callee, input.index()))
                }
            }
        }
        accesses.reverse();
        accesses
    }
}
