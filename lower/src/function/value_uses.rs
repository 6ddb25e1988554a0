//! The uses of composite values and the writes to memory in the checked module. Together they
//! decide whether a value can stay in the memory that it was loaded from.

use wgslc_ir::{
    AddressSpace, BinaryOp, BuiltinCategory, ConstructTree, EntryPoint, FunctionFlags, FunctionId,
    GlobalId, Id, IndexVec, InstId, InstRange, MatrixOp, Module, Op, RootTracer, TypeId, Value,
    ValueKind,
};

/// The memory that a pointer may point into.
#[derive(Clone, Copy)]
pub enum Origin {
    Local(InstId),
    Global(GlobalId),
    /// Any variable in this address space that is declared outside the function.
    Parameter(AddressSpace),
    /// Any variable in this address space.
    Unknown(AddressSpace),
}

/// A set of kinds of write, one for each bit.
type Effects = u64;

/// Module-scope variables share the low bits, which can only add conflicts.
const GLOBAL_BIT_COUNT: usize = 52;
/// A point at which another invocation's access may be ordered with this one's.
const SYNCHRONIZATION: Effects = 1 << 63;

fn get_global_effect(id: GlobalId) -> Effects {
    1 << (id.index() % GLOBAL_BIT_COUNT)
}

/// The effects of a write to `space`: by the name of a variable, and through a parameter.
fn get_space_effects(space: AddressSpace) -> [Effects; 2] {
    let spaces = [AddressSpace::Function, AddressSpace::Private, AddressSpace::Workgroup];
    let index = spaces.iter().position(|&other| other == space).unwrap_or(spaces.len());
    [0, 1].map(|bit| 1 << (GLOBAL_BIT_COUNT + 2 * index + bit))
}

fn get_builtin_effects(category: BuiltinCategory) -> Effects {
    use BuiltinCategory::*;
    match category {
        Atomic | Barrier | Ray | WorkgroupUniformLoad => SYNCHRONIZATION,
        Value | Derivative | Texture | Subgroup | Quad | ArrayLength | BufferView
        | BufferLength | TextureAtomic | DebugPrintf => 0,
    }
}

/// Whether `op` writes through its first operand. Calls and builtins are analyzed separately.
///
/// There is no wildcard, because a missed write would elide a copy that is needed.
#[rustfmt::skip]
#[inline]
fn is_store(op: Op) -> bool {
    use MatrixOp as Matrix;
    use Op::*;
    match op {
        Store | CopyMemory | SubgroupMatrix(Matrix::Store(_) | Matrix::StoreComponent) => true,
        SubgroupMatrix(
            Matrix::Splat | Matrix::Load(_) | Matrix::MultiplyAccumulate | Matrix::Add
            | Matrix::Subtract | Matrix::Scale | Matrix::Length | Matrix::LoadComponent,
        )
        | Nop | Param(_) | Var(_) | Let(_) | Override(_) | Load | AccessIndex(_) | AccessDynamic
        | AccessChain | ArrayLength(_) | Construct | Splat | Extract(_) | ExtractDynamic | Insert(_)
        | Swizzle(_) | Convert | Bitcast | Unary(_) | Binary(_) | Builtin(_) | BallotBit | Image(_)
        | Intrinsic(_) | NonUniform | DebugPrintf(_) | Call(_) | DebugValue(_) | DebugDeclare(_)
        | DebugStep | ShortCircuit(_) | EndShortCircuit | If | Else | Switch | Case { .. } | Loop
        | Continuing | End | Phi(_) | Yield | Break | BreakIf { .. } | Continue | Return | Discard
        | Kill | ExtractNested => false,
    }
}

#[derive(Clone, Copy)]
struct Uses {
    /// The last instruction that uses the result, or a composite or pointer derived from it.
    last_use: InstId,
    /// Whether any of those uses has a run-time index.
    is_indexed: bool,
    /// The first instruction that uses the result itself.
    first_use: InstId,
    /// For a `Var` or a pointer `Param`: the number of writes through it, saturated.
    write_count: u8,
}

#[derive(Clone, Copy, Default)]
struct FunctionSummary {
    /// What a call does, other than through its pointer arguments.
    effects: Effects,
    is_accessor: bool,
}

pub struct ValueUses {
    uses: IndexVec<InstId, Uses>,
    functions: IndexVec<FunctionId, FunctionSummary>,
    /// Each bit of [`Effects`] with each instruction that has it. Sorted.
    effect_sites: Vec<(u32, InstId)>,
    /// Each function variable with each instruction that writes it. Sorted.
    local_writes: Vec<(InstId, InstId)>,
    /// Computed for the first value in writable memory.
    constructs: Option<ConstructTree>,
    roots: RootTracer,
}

impl ValueUses {
    #[inline(never)]
    pub fn new(source: &Module, entry_points: &[EntryPoint]) -> Self {
        let first = InstId::from_index(0);
        let unused = Uses { last_use: first, is_indexed: false, first_use: first, write_count: 0 };
        let mut this = Self {
            uses: IndexVec::from_elem(source.code.insts.len(), unused),
            functions: IndexVec::from_elem(source.functions.len(), FunctionSummary::default()),
            effect_sites: Vec::new(),
            local_writes: Vec::new(),
            constructs: None,
            roots: RootTracer::default(),
        };
        for id in source.list_reachable_functions(entry_points) {
            let body = source.functions[id].body;
            this.functions[id].effects = this.collect_writes(source, body);
            this.collect_uses(source, body);
            this.functions[id].is_accessor = this.match_accessor(source, id);
        }
        this.effect_sites.sort_unstable();
        this.local_writes.sort_unstable();
        this
    }

    pub fn is_indexed(&self, id: InstId) -> bool {
        self.uses[id].is_indexed
    }

    pub fn is_written(&self, variable: InstId) -> bool {
        self.uses[variable].write_count > 0
    }

    /// The function variable that `store` assigns as a whole, if nothing else writes it.
    fn get_assigned_variable(&self, source: &Module, store: InstId) -> Option<InstId> {
        let variable = source.code.operands(store)[0].as_inst()?;
        (matches!(source.code[variable].op, Op::Var(_)) && self.uses[variable].write_count == 1)
            .then_some(variable)
    }

    /// The function variable whose only write is `store`, if that dominates all its other uses.
    pub fn find_initialized_variable(&mut self, source: &Module, store: InstId) -> Option<InstId> {
        let variable = self.get_assigned_variable(source, store)?;
        let Uses { first_use, last_use, .. } = self.uses[variable];
        let block_end = self.get_constructs(source).get_block_end(store);
        (first_use == store && block_end.is_none_or(|end| last_use < end)).then_some(variable)
    }

    fn get_constructs(&mut self, source: &Module) -> &ConstructTree {
        let code = InstRange { start: InstId::from_index(0), end: source.code.next_id() };
        self.constructs.get_or_insert_with(|| ConstructTree::new(&source.code, code))
    }

    /// Whether `function` has no loop, no `discard` and one `return`, whose value is part of a
    /// module-scope variable, a parameter or a constant.
    pub fn is_accessor(&self, function: FunctionId) -> bool {
        self.functions[function].is_accessor
    }

    pub fn find_origin(&mut self, source: &Module, pointer: Value) -> Origin {
        match self.roots.find_root(source, pointer).kind() {
            ValueKind::Global(id) => Origin::Global(id),
            ValueKind::Inst(id) if matches!(source.code[id].op, Op::Var(_)) => Origin::Local(id),
            ValueKind::Inst(_) | ValueKind::Const(_) | ValueKind::Override(_) => {
                Origin::Parameter(get_space(source, pointer))
            }
        }
    }

    /// Whether `origin` may change after `definition` and before or at a use of its result.
    pub fn may_change(&mut self, source: &Module, origin: Origin, definition: InstId) -> bool {
        let last = self.find_live_range_end(source, definition);
        let (space, mut conflicts) = match origin {
            Origin::Local(variable) => {
                return has_site(&self.local_writes, variable, definition, last);
            }
            // WebGPU lets no other binding alias a writable one.
            Origin::Global(id) => (source.globals[id].space, get_global_effect(id)),
            Origin::Parameter(AddressSpace::Function) => (AddressSpace::Function, 0),
            Origin::Parameter(space) | Origin::Unknown(space) => {
                (space, get_space_effects(space)[0])
            }
        };
        // In the wgpu dialect, a pointer parameter may alias any variable that is in use.
        conflicts |= get_space_effects(space)[1];
        if !matches!(space, AddressSpace::Function | AddressSpace::Private) {
            conflicts |= SYNCHRONIZATION;
        }
        iterate_bits(conflicts).any(|bit| has_site(&self.effect_sites, bit, definition, last))
    }

    /// A use in a loop that does not contain `definition` can follow all of that loop.
    fn find_live_range_end(&mut self, source: &Module, definition: InstId) -> InstId {
        let mut last = self.uses[definition].last_use.max(definition);
        let tree = self.get_constructs(source);
        let mut enclosing = tree.get_enclosing(last);
        while let Some(id) = enclosing.and_then(|id| tree[id].continue_target)
            && tree[id].header > definition
        {
            (last, enclosing) = (tree[id].end, tree[id].parent);
        }
        last
    }

    /// Returns the effects that a caller of `body` sees.
    fn collect_writes(&mut self, source: &Module, body: InstRange) -> Effects {
        let mut inherited = 0;
        for id in body.ids() {
            let mut effects = 0;
            let mut record_write = |this: &mut Self, pointer: Value| {
                let [named, indirect] = get_space_effects(get_space(source, pointer));
                let root = this.roots.find_root(source, pointer);
                if let Some(root) = root.as_inst() {
                    this.uses[root].write_count = this.uses[root].write_count.saturating_add(1);
                }
                effects |= match this.find_origin(source, root) {
                    Origin::Local(variable) => {
                        this.local_writes.push((variable, id));
                        named
                    }
                    Origin::Global(global) => {
                        inherited |= named | get_global_effect(global);
                        named | get_global_effect(global)
                    }
                    Origin::Parameter(_) | Origin::Unknown(_) => indirect,
                };
            };
            let operands = source.code.operands(id);
            let shared_effects = match source.code[id].op {
                op if is_store(op) => {
                    record_write(self, operands[0]);
                    0
                }
                Op::Call(callee) => {
                    for (&argument, parameter) in operands.iter().zip(source.parameters(callee)) {
                        if self.is_written(parameter) {
                            record_write(self, argument);
                        }
                    }
                    self.functions[callee].effects
                }
                Op::Builtin(builtin) => {
                    if builtin.writes_pointer() && source.type_of(operands[0]).is_pointer() {
                        record_write(self, operands[0]);
                    }
                    get_builtin_effects(builtin.category())
                }
                _ => continue,
            };
            inherited |= shared_effects;
            iterate_bits(effects | shared_effects)
                .for_each(|bit| self.effect_sites.push((bit, id)));
        }
        inherited
    }

    fn collect_uses(&mut self, source: &Module, body: InstRange) {
        for id in body.ids().rev() {
            let inst = source.code[id];
            if has_only_register_operands(inst.op, inst.ty) {
                continue;
            }
            // The only store to a variable is like its initializer.
            let assigned =
                matches!(inst.op, Op::Store).then(|| self.get_assigned_variable(source, id));
            let own = self.uses[assigned.flatten().unwrap_or(id)];
            let is_derived = match inst.op {
                Op::Var(_) => own.write_count == 0,
                Op::Store => assigned.flatten().is_some(),
                Op::Let(_) | Op::AccessIndex(_) | Op::AccessDynamic => true,
                Op::Load | Op::Extract(_) | Op::ExtractDynamic => can_stay_in_memory(inst.ty),
                Op::Call(callee) => self.is_accessor(callee),
                _ => false,
            };
            for (position, operand) in source.code.operands(id).iter().enumerate() {
                let Some(operand) = operand.as_inst() else { continue };
                let is_indexed = match inst.op {
                    Op::AccessDynamic | Op::ExtractDynamic => true,
                    Op::Call(callee) => {
                        let first_parameter = source.functions[callee].body.start;
                        self.is_indexed(InstId::from_index(first_parameter.index() + position))
                    }
                    _ => false,
                };
                let uses = &mut self.uses[operand];
                let last_use = if is_derived { own.last_use.max(id) } else { id };
                uses.last_use = uses.last_use.max(last_use);
                uses.first_use = id;
                uses.is_indexed |= is_indexed || is_derived && own.is_indexed;
            }
        }
    }

    fn match_accessor(&self, source: &Module, id: FunctionId) -> bool {
        let (function, code) = (&source.functions[id], &source.code);
        let Some(last) = function.body.ids().next_back() else { return false };
        if !can_stay_in_memory(function.return_type)
            || function.flags.intersects(FunctionFlags::NESTED_RETURN | FunctionFlags::DISCARD)
            || code[last].op != Op::Return
            || function.body.ids().any(|id| matches!(code[id].op, Op::Loop))
        {
            return false;
        }
        let mut current = last;
        loop {
            let Some(base) = code.operands(current).first() else { return false };
            let Some(base) = base.as_inst() else { return true };
            current = base;
            match code[current].op {
                Op::Param(_) => return true,
                Op::Call(callee) => return self.is_accessor(callee),
                Op::Var(_) if !self.is_written(current) => {}
                Op::Let(_) | Op::Load | Op::Extract(_) | Op::ExtractDynamic => {}
                Op::AccessIndex(_) | Op::AccessDynamic => {}
                _ => return false,
            }
        }
    }
}

/// Whether an element of type `ty` stays in memory with the value that it is extracted from.
#[inline]
pub fn can_stay_in_memory(ty: TypeId) -> bool {
    !ty.is_scalar() && !ty.is_vector() && ty != TypeId::VOID
}

/// Whether each operand of `op` with a result of type `ty` is a scalar or a vector, whose uses do
/// not matter. Conservatively false.
#[inline]
fn has_only_register_operands(op: Op, ty: TypeId) -> bool {
    match op {
        Op::Binary(BinaryOp::Multiply) => ty.is_scalar(),
        Op::Binary(_) | Op::Convert | Op::Construct => ty.component_count().is_some(),
        _ => matches!(op, Op::Unary(_) | Op::Bitcast | Op::Splat | Op::Swizzle(_)),
    }
}

fn get_space(source: &Module, pointer: Value) -> AddressSpace {
    source.type_of(pointer).space_and_access().expect("`pointer` has a pointer type").0
}

/// Whether the sorted `sites` pair `key` with an instruction after `start` and up to `last`.
fn has_site<K: Copy + Ord>(sites: &[(K, InstId)], key: K, start: InstId, last: InstId) -> bool {
    let next = sites.partition_point(|&site| site <= (key, start));
    sites.get(next).is_some_and(|&site| site <= (key, last))
}

fn iterate_bits(mut effects: Effects) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let bit = (effects != 0).then(|| effects.trailing_zeros())?;
        effects &= effects - 1;
        Some(bit)
    })
}
