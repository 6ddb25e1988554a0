//! Graph construction in one forward pass over a function: values, memory and parameters.
//!
//! WGSL: Uniformity Rules for Expressions. There every value has an edge to the control flow in
//! which it is evaluated. Here that edge is added once, where the value has a side effect.

use wgslc_ir::{
    Access, BuiltinValue, FunctionId, Id, IndexVec, InstId, InstRange, Io, Op, Stage, TypeId,
    Value, limits,
};

use super::binding_indices::IndexUse;
use super::builtins::Requirement;
use super::control_flow::ControlFlowState;
use super::graph::{Graph, Input, Node};
use super::plan::{GraphExtent, is_function_pointer};
use super::prepass::FunctionPrepass;
use super::tags::ModuleTags;
use super::variables::{VariableId, VariableValues};
use super::{Context, UniformityScope};

/// An edge from RequiredToBeUniform.S to `node`, where S is the severity of `requirement`.
#[derive(Clone, Copy)]
pub(super) struct RequiredToBeUniform {
    pub node: Node,
    pub call_site: InstId,
    /// The index of the argument that `node` represents, or `None` for the control flow.
    pub argument: Option<usize>,
    pub requirement: Requirement,
}

/// The analysis exceeded `limits::MAX_UNIFORMITY_STEPS`.
pub(super) struct StepLimitExceeded;

/// Builds the graph of one function at a time, and reuses its buffers for the next.
pub(super) struct GraphBuilder<'m> {
    pub context: Context<'m>,
    pub graph: Graph,
    pub variables: VariableValues,
    pub prepass: FunctionPrepass<'m>,
    pub flow: ControlFlowState,
    pub required: Vec<RequiredToBeUniform>,
    /// The values on which the index of a binding array depends.
    pub index_uses: Vec<(IndexUse, Node)>,
    /// Value_return, then Value_return_i_contents for each parameter that points into the
    /// `function` address space. Empty if no caller needs them.
    pub outputs: Vec<Node>,
    /// Scratch space for a call: the caller's node for each input of the callee.
    pub call_inputs: IndexVec<Input, Node>,
    range: InstRange,
    /// The node of each instruction in `range`. A pointer's node is its address, not its contents.
    inst_nodes: Vec<Node>,
    /// The index in `Module::entry_points` of each function that is an entry point.
    entry_point_indices: IndexVec<FunctionId, Option<u32>>,
    /// The total number of nodes in the graphs of the previous functions.
    previous_node_count: usize,
}

impl<'m> GraphBuilder<'m> {
    pub fn new(context: Context<'m>) -> Self {
        let mut entry_point_indices = IndexVec::from_elem(context.module.functions.len(), None);
        for (index, entry_point) in context.module.entry_points.iter().enumerate() {
            entry_point_indices[entry_point.function] = Some(index as u32);
        }
        Self {
            context,
            graph: Graph::default(),
            variables: VariableValues::default(),
            prepass: FunctionPrepass::new(context.module),
            flow: ControlFlowState::new(),
            required: Vec::new(),
            index_uses: Vec::new(),
            outputs: Vec::new(),
            call_inputs: IndexVec::default(),
            range: InstRange::EMPTY,
            inst_nodes: Vec::new(),
            entry_point_indices,
            previous_node_count: 0,
        }
    }

    /// `tags` must have the tags of all callees of `function`.
    pub fn build_graph(
        &mut self,
        function: FunctionId,
        extent: GraphExtent,
        tags: &ModuleTags,
    ) -> Result<(), StepLimitExceeded> {
        let mut id = self.begin_function(function, extent);
        while id < extent.end {
            id = self.visit_inst(id, tags)?;
        }
        if self.flow.is_reachable() {
            self.record_outputs(Node::CF_START);
        }
        Ok(())
    }

    /// Returns the next instruction to visit.
    #[inline]
    fn visit_inst(&mut self, id: InstId, tags: &ModuleTags) -> Result<InstId, StepLimitExceeded> {
        let code = &self.context.module.code;
        let (op, operands) = (code[id].op, code.operands(id));
        let node = match op {
            Op::Load => self.visit_load(operands[0], id),
            Op::Store => {
                self.visit_store(operands[0], self.get_node(operands[1]), id);
                Node::CF_START
            }
            Op::Var(_) => {
                self.visit_matrix_inst(id, &[]);
                let initializer = self.union_operands(operands);
                let initializer = self.add_control_dependence(initializer, id);
                self.variables.declare(initializer);
                Node::CF_START
            }
            Op::Builtin(builtin) => self.visit_builtin_call(id, builtin, operands),
            Op::SubgroupMatrix(_) => {
                self.visit_matrix_inst(id, operands);
                self.union_operands(operands)
            }
            Op::Call(callee) => {
                self.check_step_limit()?;
                self.visit_user_call(id, callee, operands, tags)
            }
            Op::EndShortCircuit => {
                self.end_construct();
                self.union_operands(operands)
            }
            // The result is uniform if the operands are. `discard` does not affect control flow.
            Op::Let(_)
            | Op::AccessIndex(_)
            | Op::AccessDynamic
            | Op::Construct
            | Op::Splat
            | Op::Extract(_)
            | Op::ExtractDynamic
            | Op::Swizzle(_)
            | Op::Convert
            | Op::Bitcast
            | Op::Unary(_)
            | Op::Binary(_)
            | Op::DebugPrintf(_)
            | Op::Discard => self.union_operands(operands),
            Op::If
            | Op::Else
            | Op::Switch
            | Op::Case { .. }
            | Op::Loop
            | Op::Continuing
            | Op::End
            | Op::Break
            | Op::BreakIf { .. }
            | Op::Continue
            | Op::Return
            | Op::ShortCircuit(_) => {
                self.check_step_limit()?;
                let operand = self.union_operands(operands);
                return Ok(self.visit_control_flow(id, op, operand));
            }
            Op::Nop
            | Op::Param(_)
            | Op::Override(_)
            | Op::AccessChain
            | Op::ArrayLength(_)
            | Op::CopyMemory
            | Op::ExtractNested
            | Op::Insert(_)
            | Op::BallotBit
            | Op::Image(_)
            | Op::Phi(_)
            | Op::Yield
            | Op::DebugValue(_)
            | Op::DebugDeclare(_)
            | Op::DebugStep
            | Op::NonUniform
            | Op::Intrinsic(_)
            | Op::Kill => unreachable!("{op:?} does not follow the parameters in the checked form"),
        };
        self.inst_nodes[self.range.position(id)] = node;
        Ok(id.next())
    }

    /// Variable merges grow with nesting depth, and tags with parameter count, so both are bounded.
    pub fn check_step_limit(&self) -> Result<(), StepLimitExceeded> {
        let node_count = self.previous_node_count + self.graph.node_count();
        let step_count = node_count + self.graph.step_count + self.variables.step_count;
        if step_count > limits::MAX_UNIFORMITY_STEPS { Err(StepLimitExceeded) } else { Ok(()) }
    }

    /// Resets the state, declares the parameters, and returns the instruction after them.
    fn begin_function(&mut self, function: FunctionId, extent: GraphExtent) -> InstId {
        let module = self.context.module;
        let parameters = module.parameters(function);
        let parameter_count = parameters.clone().count();
        self.range = InstRange { start: module.functions[function].body.start, end: extent.end };
        self.previous_node_count += self.graph.node_count();
        self.graph.reset(parameter_count);
        self.variables.reset();
        self.prepass.scan_function(self.range);
        self.flow.reset();
        self.required.clear();
        self.index_uses.clear();
        self.outputs.clear();
        self.outputs.extend(extent.needs_outputs.then_some(Node::CF_START));
        self.inst_nodes.clear();
        let entry_point =
            self.entry_point_indices[function].map(|index| &module.entry_points[index as usize]);
        for (index, id) in parameters.enumerate() {
            let ty = module.code[id].ty;
            if is_function_pointer(ty) {
                self.variables.declare(Input::from_contents(index).to_node());
                self.outputs.extend(extent.needs_outputs.then_some(Node::CF_START));
            }
            let node = match entry_point {
                None => Input::from_parameter(index).to_node(),
                Some(entry)
                    if self.is_uniform_input(entry.stage, entry.parameter_io[index], ty) =>
                {
                    Node::CF_START
                }
                Some(_) => self.graph.add_non_uniform_source(id),
            };
            self.inst_nodes.push(node);
        }
        self.inst_nodes.resize(self.range.ids().len(), Node::CF_START);
        InstId::from_index(self.range.start.index() + parameter_count)
    }

    /// A structure is uniform only if all its members are.
    // WGSL: Composite Value Analysis Limitations
    fn is_uniform_input(&self, stage: Stage, io: Option<Io>, ty: TypeId) -> bool {
        let is_uniform = |io| match io {
            Some(Io::Builtin { value, .. }) => is_uniform_builtin(value, stage, self.context.scope),
            Some(Io::Location { .. } | Io::PointSize) | None => false,
        };
        match self.context.module.types.members(ty) {
            [] => is_uniform(io),
            members => members.iter().all(|member| is_uniform(member.io)),
        }
    }

    #[inline]
    pub fn get_node(&self, value: Value) -> Node {
        value.as_inst().map_or(Node::CF_START, |id| self.inst_nodes[self.range.position(id)])
    }

    #[inline]
    pub fn union_operands(&mut self, operands: &[Value]) -> Node {
        operands.iter().fold(Node::CF_START, |union, &operand| {
            self.graph.add_union(union, self.get_node(operand))
        })
    }

    /// Returns the union of `node` and the current control flow, labeled with the instruction `id`.
    #[inline]
    fn add_control_dependence(&mut self, node: Node, id: InstId) -> Node {
        let node = self.graph.add_union(node, self.flow.cf);
        self.graph.add_label(node, id)
    }

    /// Returns the node of the value that the instruction `id` reads through `pointer`.
    #[inline]
    pub fn visit_load(&mut self, pointer: Value, id: InstId) -> Node {
        let address = self.get_node(pointer);
        if let Some(reference) = self.prepass.resolve_reference(pointer) {
            return self.graph.add_union(address, self.variables.get(reference.variable));
        }
        match self.context.module.type_of(pointer).space_and_access() {
            Some((_, Access::Write | Access::ReadWrite | Access::Atomic)) => {
                self.graph.add_non_uniform_source(id)
            }
            Some((_, Access::Read)) | None => address,
        }
    }

    /// Ignores a store to a module-scope variable, because every load from one that is writable
    /// may be non-uniform.
    #[inline]
    pub fn visit_store(&mut self, pointer: Value, value: Node, id: InstId) {
        let Some(reference) = self.prepass.resolve_reference(pointer) else { return };
        let node = if reference.is_full {
            self.add_control_dependence(value, id)
        } else {
            // A partial assignment also depends on its indices and on the previous value.
            let node = self.graph.add_union(value, self.get_node(pointer));
            let node = self.add_control_dependence(node, id);
            self.graph.add_union(self.variables.get(reference.variable), node)
        };
        self.variables.set(reference.variable, node);
    }

    /// Adds `result` and the current contents of the pointer parameters to `outputs`.
    pub fn record_outputs(&mut self, result: Node) {
        let Some((return_value, pointer_contents)) = self.outputs.split_first_mut() else { return };
        *return_value = self.graph.add_union(*return_value, result);
        // The pointer parameters have the first variable ids.
        for (index, contents) in pointer_contents.iter_mut().enumerate() {
            let current = self.variables.get(VariableId::from_index(index));
            *contents = self.graph.add_union(*contents, current);
        }
    }
}

// WGSL: Uniformity Rules for Expressions
fn is_uniform_builtin(value: BuiltinValue, stage: Stage, scope: UniformityScope) -> bool {
    match value {
        BuiltinValue::WorkgroupId | BuiltinValue::NumWorkgroups | BuiltinValue::NumSubgroups => {
            true
        }
        BuiltinValue::SubgroupSize => stage.has_workgroup(),
        // Vulkan: Invocation Group. Each draw of a multi-draw command is a separate group.
        BuiltinValue::DrawIndex | BuiltinValue::NumRayInvocations => true,
        BuiltinValue::SubgroupId => scope == UniformityScope::Subgroup,
        BuiltinValue::VertexIndex
        | BuiltinValue::InstanceIndex
        | BuiltinValue::ClipDistances
        | BuiltinValue::Position
        | BuiltinValue::FrontFacing
        | BuiltinValue::FragDepth
        | BuiltinValue::PrimitiveIndex
        | BuiltinValue::SampleIndex
        | BuiltinValue::SampleMask
        | BuiltinValue::LocalInvocationId
        | BuiltinValue::LocalInvocationIndex
        | BuiltinValue::GlobalInvocationId
        | BuiltinValue::GlobalInvocationIndex
        | BuiltinValue::WorkgroupIndex
        | BuiltinValue::SubgroupInvocationId
        | BuiltinValue::ViewIndex
        | BuiltinValue::Barycentric
        | BuiltinValue::BarycentricNoPerspective
        | BuiltinValue::CullDistances
        | BuiltinValue::CullPrimitive
        | BuiltinValue::PointIndex
        | BuiltinValue::LineIndices
        | BuiltinValue::TriangleIndices
        | BuiltinValue::MeshTaskSize
        | BuiltinValue::VertexCount
        | BuiltinValue::Vertices
        | BuiltinValue::PrimitiveCount
        | BuiltinValue::Primitives
        | BuiltinValue::RayInvocationId
        | BuiltinValue::InstanceCustomData
        | BuiltinValue::GeometryIndex
        | BuiltinValue::WorldRayOrigin
        | BuiltinValue::WorldRayDirection
        | BuiltinValue::ObjectRayOrigin
        | BuiltinValue::ObjectRayDirection
        | BuiltinValue::RayTMin
        | BuiltinValue::RayTCurrentMax
        | BuiltinValue::ObjectToWorld
        | BuiltinValue::WorldToObject
        | BuiltinValue::HitKind
        | BuiltinValue::HitBarycentrics => false,
    }
}
