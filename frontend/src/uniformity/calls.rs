//! Graph construction for calls: applies the callee's tags at the call site.
//!
//! WGSL: Uniformity Rules for Function Calls

use wgslc_ir::{Builtin, Dialect, FunctionId, InstId, Op, Value};

use super::binding_indices::IndexUse;
use super::builder::{GraphBuilder, RequiredToBeUniform};
use super::builtins::{Requirement, RequirementKind};
use super::graph::Node;
use super::plan::is_function_pointer;
use super::tags::{ModuleTags, OutputTag};

impl GraphBuilder<'_> {
    fn require_uniform(
        &mut self,
        node: Node,
        call_site: InstId,
        argument: Option<usize>,
        requirement: Requirement,
    ) {
        self.required.push(RequiredToBeUniform { node, call_site, argument, requirement });
    }

    pub(super) fn visit_builtin_call(
        &mut self,
        id: InstId,
        builtin: Builtin,
        arguments: &[Value],
    ) -> Node {
        if let Some(requirement) = self.context.get_requirement(id, builtin) {
            self.require_uniform(self.flow.cf, id, None, requirement);
            if let Some((index, name)) = builtin.uniform_argument() {
                let kind = RequirementKind::Parameter(name);
                let node = self.get_node(arguments[index]);
                self.require_uniform(node, id, Some(index), Requirement { kind, ..requirement });
            }
        }
        if self.context.may_return_non_uniform(id, builtin) {
            self.graph.add_non_uniform_source(id)
        } else {
            self.union_operands(arguments)
        }
    }

    /// Requires uniform control flow and uniform `operands`, if `id` is a subgroup matrix operation
    /// or declares a variable that contains such a matrix.
    #[inline]
    pub(super) fn visit_matrix_inst(&mut self, id: InstId, operands: &[Value]) {
        let Some(requirement) = self.context.get_matrix_requirement(id) else { return };
        self.require_uniform(self.flow.cf, id, None, requirement);
        let module = self.context.module;
        let Op::SubgroupMatrix(op) = module.code[id].op else { return };
        for (index, (&operand, &name)) in operands.iter().zip(op.operand_names()).enumerate() {
            // naga allows a matrix in `private` memory, from which no load is provably uniform.
            if module.features.dialect == Dialect::Wgpu
                && module.types.as_subgroup_matrix(module.type_of(operand)).is_some()
            {
                continue;
            }
            let requirement = Requirement { kind: RequirementKind::Parameter(name), ..requirement };
            self.require_uniform(self.get_node(operand), id, Some(index), requirement);
        }
    }

    pub(super) fn visit_user_call(
        &mut self,
        id: InstId,
        callee: FunctionId,
        arguments: &[Value],
        tags: &ModuleTags,
    ) -> Node {
        let module = self.context.module;
        let is_tracked = |argument| is_function_pointer(module.type_of(argument));
        let callee_tags = tags.functions[callee];
        self.call_inputs.clear();
        for &argument in arguments {
            // The callee's own graph treats all other writable memory as non-uniform.
            let contents =
                if is_tracked(argument) { self.visit_load(argument, id) } else { Node::CF_START };
            self.call_inputs.push(self.get_node(argument));
            self.call_inputs.push(contents);
        }

        if let Some(requirement) = callee_tags.call_site_tag {
            self.require_uniform(self.flow.cf, id, None, requirement);
        }
        for &(input, requirement) in &tags.parameter_tags[callee_tags.parameter_tags] {
            let node = self.call_inputs[input];
            self.require_uniform(node, id, Some(input.parameter_index()), requirement);
        }
        for &input in &tags.dependencies[callee_tags.index_inputs] {
            self.index_uses.push((IndexUse::Argument(callee, input), self.call_inputs[input]));
        }
        let output_tags = &tags.output_tags[callee_tags.output_tags];
        let Some((&function_tag, pointer_tags)) = output_tags.split_first() else {
            return Node::CF_START;
        };
        let result = self.apply_output_tag(function_tag, tags);
        let (mut previous_tag, mut contents) = (function_tag, result);
        let pointers = arguments.iter().filter(|&&argument| is_tracked(argument));
        for (&pointer, &tag) in pointers.zip(pointer_tags) {
            if tag != previous_tag {
                (previous_tag, contents) = (tag, self.apply_output_tag(tag, tags));
            }
            self.visit_store(pointer, contents, id);
        }
        self.graph.add_label(result, id)
    }

    /// Returns the caller's node for the callee's output that has `tag`.
    fn apply_output_tag(&mut self, tag: OutputTag, tags: &ModuleTags) -> Node {
        match tag {
            OutputTag::MayBeNonUniform(source) => self.graph.add_non_uniform_source(source),
            OutputTag::DependsOn(inputs) => {
                self.graph.step_count += inputs.len();
                tags.dependencies[inputs].iter().fold(Node::CF_START, |union, &input| {
                    self.graph.add_union(union, self.call_inputs[input])
                })
            }
        }
    }
}
