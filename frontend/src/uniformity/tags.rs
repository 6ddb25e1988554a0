//! Function summaries: searches a function's graph for uniformity failures and computes its tags.
//!
//! WGSL: Analyzing the Uniformity Requirements of a Function

use std::cmp::Reverse;

use wgslc_ir::{Diagnostic, FunctionId, Id, IndexVec, InstId, List, Pool, limits};

use super::builder::{GraphBuilder, StepLimitExceeded};
use super::builtins::Requirement;
use super::graph::{Graph, Input, MAX_BATCH_SIZE, Node};
use super::report;

#[derive(Clone, Copy)]
pub(super) struct FunctionTags {
    /// CallSiteRequiredToBeUniform.S, or `None` for CallSiteNoRestriction.
    pub call_site_tag: Option<Requirement>,
    /// ParameterRequiredToBeUniform.S and ParameterContentsRequiredToBeUniform.S. An input that is
    /// not listed has ParameterNoRestriction.
    pub parameter_tags: List<(Input, Requirement)>,
    /// One tag for each of [`GraphBuilder::outputs`].
    pub output_tags: List<OutputTag>,
    /// The inputs on which the index of a binding array depends.
    pub index_inputs: List<Input>,
}

/// The uniformity of a function's return value, or of a pointer parameter's contents on return.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum OutputTag {
    /// Uniform if these inputs and the call site's control flow are: the parameter return tags.
    DependsOn(List<Input>),
    /// ReturnValueMayBeNonUniform or PointerParameterMayBeNonUniform, with the source instruction.
    MayBeNonUniform(InstId),
}

/// The tags of all functions, and the pools that hold their lists.
pub(super) struct ModuleTags {
    pub functions: IndexVec<FunctionId, FunctionTags>,
    pub parameter_tags: Pool<(Input, Requirement)>,
    pub output_tags: Pool<OutputTag>,
    pub dependencies: Pool<Input>,
    /// The number of uniformity failures of each severity.
    failure_counts: [usize; 3],
}

impl ModuleTags {
    pub fn new(function_count: usize) -> Self {
        let no_restriction = FunctionTags {
            call_site_tag: None,
            parameter_tags: List::EMPTY,
            output_tags: List::EMPTY,
            index_inputs: List::EMPTY,
        };
        Self {
            functions: IndexVec::from_elem(function_count, no_restriction),
            parameter_tags: Pool::default(),
            output_tags: Pool::default(),
            dependencies: Pool::default(),
            failure_counts: [0; 3],
        }
    }

    /// Reports the failures in the graph of `function`, which `builder` holds, and sets its tags.
    pub fn analyze_graph(
        &mut self,
        function: FunctionId,
        builder: &mut GraphBuilder,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Result<(), StepLimitExceeded> {
        // Each node is visited once, from the most severe requirement that reaches it, so one cause
        // produces one diagnostic for any number of calls.
        builder.required.sort_by_key(|required| Reverse(required.requirement.severity));
        let start = self.parameter_tags.item_count();
        for required in &builder.required {
            let requirement = required.requirement;
            let tag_input = |input| self.parameter_tags.push((input, requirement));
            if builder.graph.search_unvisited(required.node, tag_input) {
                let count = &mut self.failure_counts[requirement.severity as usize];
                *count += 1;
                if *count <= limits::MAX_ERRORS {
                    let (context, graph) = (builder.context, &builder.graph);
                    diagnostics.push(report::report_failure(context, function, required, graph));
                }
            }
        }
        let parameter_tags = self.parameter_tags.list_since(start);
        // Every node implicitly reaches CF_start.
        let call_site_tag = builder.required.first().map(|required| required.requirement);

        let outputs = std::mem::take(&mut builder.outputs);
        let output_tags = self.tag_nodes(builder, &outputs)?;
        builder.outputs = outputs;
        self.functions[function] =
            FunctionTags { call_site_tag, parameter_tags, output_tags, index_inputs: List::EMPTY };
        Ok(())
    }

    /// Returns one tag for each of `nodes`, which are in the graph that `builder` holds.
    pub fn tag_nodes(
        &mut self,
        builder: &mut GraphBuilder,
        nodes: &[Node],
    ) -> Result<List<OutputTag>, StepLimitExceeded> {
        let start = self.output_tags.item_count();
        for batch in nodes.chunks(MAX_BATCH_SIZE) {
            self.tag_outputs(&mut builder.graph, batch);
            builder.check_step_limit()?;
        }
        Ok(self.output_tags.list_since(start))
    }

    fn tag_outputs(&mut self, graph: &mut Graph, outputs: &[Node]) {
        let mut sources = [None; MAX_BATCH_SIZE];
        let input_masks = graph.compute_reachability(outputs, &mut sources);
        // Adjacent outputs with equal dependencies share one list, which a call site applies once.
        let differs_from_previous =
            input_masks.iter().fold(1, |differs, mask| differs | (mask ^ mask << 1));
        let mut dependencies = List::EMPTY;
        for (bit, source) in sources[..outputs.len()].iter().enumerate() {
            if differs_from_previous >> bit & 1 != 0 {
                let inputs =
                    (0..input_masks.len()).filter(|&index| input_masks[index] >> bit & 1 != 0);
                dependencies = self.dependencies.add_list(inputs.map(Input::from_index));
            }
            let tag = source.map_or(OutputTag::DependsOn(dependencies), OutputTag::MayBeNonUniform);
            self.output_tags.push(tag);
        }
    }
}
