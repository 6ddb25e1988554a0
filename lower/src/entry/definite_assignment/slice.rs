//! Program slicing: a copy of the code that has only what the proof depends on.
//!
//! The slice starts from the accesses to workgroup memory and the barriers, and follows their data
//! and control dependences. Most of a shader is arithmetic on the data, which is left out.

use super::values::can_be_known;
use wgslc_ir::{
    AddressSpace, Builtin, ConstructStack, EntryPoint, FunctionId, IndexVec, InstId, InstRange,
    InstructionArena, Marker, Module, Op, RootTracer, Span, TypeId, Value, define_id,
};

/// A sliced variable has all its writes, so its known value is never stale.
pub struct Slice {
    /// Instruction 0 is a `Nop`, which replaces each operand that is not in the slice.
    pub code: InstructionArena,
    /// A body that is not empty starts with all its parameters.
    pub bodies: IndexVec<FunctionId, InstRange>,
}

define_id!(EdgeId);

/// A list of dependences, linked through [`Slicer::edges`].
type EdgeList = Option<EdgeId>;

#[derive(Clone, Copy, Default)]
struct FunctionNode {
    /// What any call of it needs: its `return`s, and its writes through parameters.
    dependences: EdgeList,
    /// Whether it or a callee has a criterion, so that every call of it is one.
    has_criterion: bool,
    is_called: bool,
}

/// The effect of an instruction that is not control flow.
enum Effect {
    /// A workgroup access, a barrier, or a write that another function can read.
    Criterion,
    /// A write to this `Var`.
    Local(InstId),
    /// A write through a parameter.
    Parameter,
}

struct Slicer<'a> {
    source: &'a Module,
    /// The dependences of each instruction, other than its operands.
    dependences: IndexVec<InstId, EdgeList>,
    functions: IndexVec<FunctionId, FunctionNode>,
    edges: IndexVec<EdgeId, (InstId, EdgeList)>,
    is_kept: IndexVec<InstId, bool>,
    worklist: Vec<InstId>,
    roots: RootTracer,
}

impl Slice {
    pub fn new(source: &Module, entry_points: &[EntryPoint]) -> Self {
        let inst_count = source.code.insts.len();
        let mut slicer = Slicer {
            source,
            dependences: IndexVec::from_elem(inst_count, None),
            functions: IndexVec::from_elem(source.functions.len(), FunctionNode::default()),
            edges: IndexVec::with_capacity(inst_count / 2),
            is_kept: IndexVec::from_elem(inst_count, false),
            worklist: Vec::with_capacity(64),
            roots: RootTracer::default(),
        };
        for function in source.list_reachable_functions(entry_points) {
            slicer.scan_function(function);
        }
        entry_points.iter().for_each(|entry| slicer.keep_function(entry.function));
        while let Some(id) = slicer.worklist.pop() {
            slicer.keep_dependences(id);
        }
        slicer.copy_code()
    }
}

impl Slicer<'_> {
    /// Records the dependences in `function`, and keeps its criteria. Its callees come first.
    fn scan_function(&mut self, function: FunctionId) {
        let source = self.source;
        let mut headers = ConstructStack::<InstId>::default();
        for id in source.functions[function].body.ids() {
            let op = source.code[id].op;
            if has_no_effect(op) {
                continue;
            }
            if let Some(&header) = headers.innermost() {
                self.add_dependence(id, header);
            }
            match (op.as_marker(), op) {
                (Some(Marker::Header(kind)), _) => headers.push(kind, id),
                (Some(Marker::NextBlock(_)), _) => {
                    self.add_dependence(*headers.innermost_mut(), id)
                }
                (Some(Marker::End), _) => self.add_dependence(headers.pop(), id),
                (None, Op::Return) => self.add_call_dependence(function, id),
                (None, Op::Break | Op::BreakIf { .. } | Op::Continue) => {
                    let target = headers.resolve_branch(op).expect("a branch has a target");
                    self.add_dependence(headers[target.index()], id);
                }
                (None, Op::Builtin(Builtin::WorkgroupBarrier)) => {
                    self.record_effect(function, id, Effect::Criterion);
                }
                (None, Op::Call(callee)) if self.functions[callee].has_criterion => {
                    self.record_effect(function, id, Effect::Criterion);
                }
                (None, _) => {
                    for &operand in source.code.operands(id) {
                        if let Some(effect) = self.classify_use(op, operand) {
                            self.record_effect(function, id, effect);
                        }
                    }
                }
            }
        }
    }

    /// The effect of `op` through `operand`. Any use of a pointer but a load counts as a write.
    #[inline]
    fn classify_use(&mut self, op: Op, operand: Value) -> Option<Effect> {
        let source = self.source;
        match source.type_of(operand).space_and_access()?.0 {
            AddressSpace::Workgroup => return Some(Effect::Criterion),
            AddressSpace::Function | AddressSpace::Private if !matches!(op, Op::Load) => {}
            _ => return None,
        }
        let root = self.roots.find_root(source, operand);
        can_be_known(&source.types, source.type_of(root).pointee()).then(|| match root.as_inst() {
            Some(id) if matches!(source.code[id].op, Op::Var(_)) => Effect::Local(id),
            Some(_) => Effect::Parameter,
            None => Effect::Criterion,
        })
    }

    fn record_effect(&mut self, function: FunctionId, id: InstId, effect: Effect) {
        match effect {
            Effect::Criterion => {
                self.functions[function].has_criterion = true;
                self.keep_inst(id);
            }
            Effect::Local(variable) => self.add_dependence(variable, id),
            Effect::Parameter => self.add_call_dependence(function, id),
        }
    }

    fn add_dependence(&mut self, user: InstId, dependence: InstId) {
        self.dependences[user] = Some(self.edges.push((dependence, self.dependences[user])));
    }

    fn add_call_dependence(&mut self, function: FunctionId, dependence: InstId) {
        let list = &mut self.functions[function].dependences;
        *list = Some(self.edges.push((dependence, *list)));
    }

    fn keep_inst(&mut self, id: InstId) {
        if !std::mem::replace(&mut self.is_kept[id], true) {
            self.worklist.push(id);
        }
    }

    fn keep_list(&mut self, mut list: EdgeList) {
        while let Some((id, rest)) = list.map(|edge| self.edges[edge]) {
            self.keep_inst(id);
            list = rest;
        }
    }

    fn keep_function(&mut self, function: FunctionId) {
        if !std::mem::replace(&mut self.functions[function].is_called, true) {
            self.source.parameters(function).for_each(|id| self.keep_inst(id));
            self.keep_list(self.functions[function].dependences);
        }
    }

    fn keep_dependences(&mut self, id: InstId) {
        let source = self.source;
        let (op, operands) = (source.code[id].op, source.code.operands(id));
        self.keep_list(self.dependences[id]);
        if let Op::Call(callee) = op {
            self.keep_function(callee);
        }
        // The interpreter reads only the pointers of these.
        let reads_values = match op {
            Op::Store => get_space(source.type_of(operands[0])) != Some(AddressSpace::Workgroup),
            Op::Builtin(builtin) => matches!(builtin, Builtin::Min | Builtin::Max),
            Op::ExtractDynamic | Op::SubgroupMatrix(_) | Op::Switch => false,
            _ => true,
        };
        for operand in operands.iter().filter_map(|operand| operand.as_inst()) {
            let ty = source.code[operand].ty;
            let is_read = match get_space(ty) {
                Some(AddressSpace::Workgroup | AddressSpace::Function | AddressSpace::Private) => {
                    true
                }
                Some(_) => false,
                None => reads_values && can_be_known(&source.types, ty),
            };
            if is_read {
                self.keep_inst(operand);
            }
        }
    }

    fn copy_code(self) -> Slice {
        let source = self.source;
        let mut code: InstructionArena =
            InstructionArena::with_capacity(source.code.insts.len() / 4);
        let omitted = code.push(Op::Nop, TypeId::VOID, &[], Span::NONE);
        let mut new_ids = IndexVec::from_elem(source.code.insts.len(), omitted);
        let mut bodies = IndexVec::from_elem(source.functions.len(), InstRange::EMPTY);

        for (function, _) in self.functions.iter().filter(|(_, node)| node.is_called) {
            let start = code.next_id();
            for id in source.functions[function].body.ids().filter(|&id| self.is_kept[id]) {
                let copy = code.push(
                    source.code[id].op,
                    source.code[id].ty,
                    source.code.operands(id),
                    Span::NONE,
                );
                for operand in code.operands_mut(copy) {
                    *operand = operand.as_inst().map_or(*operand, |id| new_ids[id].into());
                }
                new_ids[id] = copy;
            }
            bodies[function] = InstRange { start, end: code.next_id() };
        }
        Slice { code, bodies }
    }
}

/// Whether `op` matters only through its result. Its definition dominates its uses, so it needs no
/// control dependence of its own.
#[inline]
fn has_no_effect(op: Op) -> bool {
    use Op::*;
    matches!(
        op,
        Param(_)
            | Var(_)
            | Let(_)
            | AccessIndex(_)
            | AccessDynamic
            | Construct
            | Splat
            | Extract(_)
            | ExtractDynamic
            | Swizzle(_)
            | Convert
            | Bitcast
            | Unary(_)
            | Binary(_)
    )
}

#[inline]
pub fn get_space(ty: TypeId) -> Option<AddressSpace> {
    ty.space_and_access().map(|(space, _)| space)
}
