//! Control flow verification in one forward pass: nesting, terminators, phi operands and dominance.

use super::dominators::{BasicBlock, DominatorTree};
use super::types::TypeVerifier;
use super::{IrForm, VerifyError, ensure};
use crate::{
    BlockKind, BranchTarget, ConstructStack, Function, FunctionId, InstId, InstRange, Marker,
    Module, Op, TypeId, Value, ValueKind,
};

const MISPLACED_MARKER: VerifyError = "a marker is invalid in its construct";
const LEAVES_CONTINUING: VerifyError = "a terminator exits a continuing block";

/// The reachable edges to a merge block or a continuing block.
#[derive(Default)]
struct IncomingEdges<'a> {
    /// The nearest common dominator of their sources, or `None` if there are no edges.
    dominator: Option<BasicBlock>,
    /// The phi operands of each edge.
    values: Vec<&'a [Value]>,
}

struct OpenConstruct<'a> {
    header: InstId,
    header_block: Option<BasicBlock>,
    default_count: u32,
    merge: IncomingEdges<'a>,
    continuing: IncomingEdges<'a>,
}

struct FunctionVerifier<'a> {
    module: &'a Module,
    form: IrForm,
    function: &'a Function,
    dominators: DominatorTree,
    /// `None` in unreachable code.
    current_block: Option<BasicBlock>,
    /// The block of each visited instruction.
    inst_blocks: Vec<Option<BasicBlock>>,
    constructs: ConstructStack<OpenConstruct<'a>>,
    /// The latest operation other than `Nop`.
    previous_op: Option<Op>,
}

pub(super) fn verify_function(
    module: &Module,
    form: IrForm,
    function: FunctionId,
    types: &mut TypeVerifier,
) -> Result<(), (InstId, VerifyError)> {
    let function = &module.functions[function];
    let mut dominators = DominatorTree::default();
    let mut verifier = FunctionVerifier {
        module,
        form,
        function,
        current_block: Some(dominators.add_block(None)),
        dominators,
        inst_blocks: Vec::new(),
        constructs: ConstructStack::default(),
        previous_op: None,
    };
    for id in function.body.ids() {
        verifier.verify_inst(id, types).map_err(|error| (id, error))?;
    }
    let Some(last) = function.body.ids().next_back() else { return Ok(()) };
    verifier.verify_function_end().map_err(|error| (last, error))
}

impl<'a> FunctionVerifier<'a> {
    fn verify_inst(&mut self, id: InstId, types: &mut TypeVerifier) -> Result<(), VerifyError> {
        let (op, operands) = (self.module.code[id].op, self.module.code.operands(id));
        ensure(is_allowed(op, self.form), "the operation is not allowed in this form")?;
        if op != Op::Nop {
            self.verify_order(op)?;
            let phi_operands = get_phi_operands(op, operands);
            let is_lowered = self.form == IrForm::Lowered;
            ensure(phi_operands.is_empty() || is_lowered, "an edge has phi operands")?;
            for (index, &operand) in operands.iter().enumerate() {
                // The operand of a removed `Phi` may be removed too. `verify_phis` checks the others.
                let is_phi_operand = index + phi_operands.len() >= operands.len();
                if !(is_phi_operand && self.is_removed(operand)) {
                    self.verify_use(operand)?;
                }
            }
            types.verify_inst(id, self.function.return_type)?;
            match op.as_marker() {
                Some(marker) => self.visit_marker(id, marker, phi_operands)?,
                None => self.visit_branch(op, phi_operands)?,
            }
            self.previous_op = Some(op);
        }
        self.inst_blocks.push(self.current_block);
        Ok(())
    }

    fn verify_function_end(&self) -> Result<(), VerifyError> {
        ensure(self.constructs.is_empty(), "a construct has no end marker")?;
        // The checked form follows WGSL's behavior analysis, which finds more ends unreachable.
        let needs_return =
            self.function.return_type != TypeId::VOID && self.form == IrForm::Lowered;
        ensure(!needs_return || self.current_block.is_none(), "a path has no return value")
    }

    fn verify_order(&self, op: Op) -> Result<(), VerifyError> {
        let is_continuing = self.constructs.block_kind() == Some(BlockKind::Continuing);
        match (self.previous_op, op) {
            (None | Some(Op::Param(_)), Op::Param(_)) => Ok(()),
            (_, Op::Param(_)) => Err("a parameter is not at the start of its function"),
            (Some(Op::End | Op::Loop | Op::Continuing | Op::Phi(_)), Op::Phi(_)) => Ok(()),
            (_, Op::Phi(_)) => Err("a phi is not at a merge point"),
            (Some(Op::Switch), _) => ensure(matches!(op, Op::Case { .. }), "a switch has no case"),
            (_, Op::Else | Op::Case { .. } | Op::Continuing | Op::End) => Ok(()),
            (Some(Op::Yield | Op::Break | Op::Continue | Op::Return | Op::Kill), _) => {
                Err("an instruction follows a terminator")
            }
            (Some(Op::BreakIf { .. }), _) if is_continuing => ensure(
                op == Op::Yield,
                "an instruction follows the `BreakIf` of a continuing block",
            ),
            _ => Ok(()),
        }
    }

    fn is_removed(&self, value: Value) -> bool {
        value.as_inst().is_some_and(|id| self.module.code[id].op == Op::Nop)
    }

    fn verify_use(&self, value: Value) -> Result<(), VerifyError> {
        let id = match value.kind() {
            ValueKind::Inst(id) => id,
            ValueKind::Override(id) => {
                let exists = self.module.override_exprs.insts.get(id).is_some();
                return ensure(exists, "an override-expression does not exist");
            }
            ValueKind::Const(_) | ValueKind::Global(_) => return Ok(()),
        };
        ensure(self.function.body.contains(id), "an operand is from another function")?;
        let inst = &self.module.code[id];
        ensure(inst.ty != TypeId::VOID, "an operand was removed, or has no value")?;
        // The back end hoists each `Var` to the entry block.
        if self.form == IrForm::Lowered && matches!(inst.op, Op::Var(_)) {
            return Ok(());
        }
        let block = self.inst_blocks.get(self.function.body.position(id));
        let block = block.ok_or("an operand is defined after its use")?;
        let dominates = block.is_some_and(|block| self.dominators.dominates_current(block));
        ensure(dominates || self.current_block.is_none(), "an operand does not dominate its use")
    }

    fn visit_marker(
        &mut self,
        id: InstId,
        marker: Marker,
        phi_operands: &[Value],
    ) -> Result<(), VerifyError> {
        let op = self.module.code[id].op;
        match (marker, self.constructs.block_kind()) {
            (Marker::Header(kind), _) => {
                if kind == BlockKind::LoopBody {
                    self.verify_phis(id, &[phi_operands])?;
                }
                let header_block = self.current_block;
                let (merge, continuing) = Default::default();
                let construct =
                    OpenConstruct { header: id, header_block, default_count: 0, merge, continuing };
                self.constructs.push(kind, construct);
                // No edge enters a `Switch` before its first `Case`.
                self.begin_basic_block(header_block.filter(|_| kind != BlockKind::Case));
                Ok(())
            }
            (Marker::NextBlock(kind @ BlockKind::Else), Some(BlockKind::Then))
            | (Marker::NextBlock(kind @ BlockKind::Case), Some(BlockKind::Case)) => {
                let is_default = op == Op::Case { is_default: true };
                self.constructs.innermost_mut().default_count += u32::from(is_default);
                self.begin_clause(kind)
            }
            (Marker::NextBlock(BlockKind::Continuing), Some(BlockKind::LoopBody)) => {
                self.fall_through(&[])?;
                self.constructs.begin_block(BlockKind::Continuing);
                let edges = std::mem::take(&mut self.constructs.innermost_mut().continuing);
                self.merge_edges(id, &edges)
            }
            (Marker::End, Some(kind)) => {
                let is_short_circuit = kind == BlockKind::ShortCircuit;
                ensure(is_short_circuit == (op == Op::EndShortCircuit), MISPLACED_MARKER)?;
                match kind {
                    BlockKind::Then | BlockKind::ShortCircuit => {
                        self.begin_clause(BlockKind::Else)?;
                    }
                    BlockKind::Case => {
                        let default_count = self.constructs.innermost_mut().default_count;
                        ensure(default_count == 1, "a switch does not have exactly one default")?;
                    }
                    BlockKind::LoopBody => return Err("a loop has no continuing block"),
                    BlockKind::Else | BlockKind::Continuing => {}
                }
                self.fall_through(&[])?;
                let construct = self.constructs.pop();
                self.merge_edges(id, &construct.merge)
            }
            (Marker::NextBlock(_), _) | (Marker::End, None) => Err(MISPLACED_MARKER),
        }
    }

    /// Adds the edge of `op`, if it is a terminator or a `BreakIf`.
    fn visit_branch(&mut self, op: Op, phi_operands: &'a [Value]) -> Result<(), VerifyError> {
        match op {
            Op::Yield => self.fall_through(phi_operands)?,
            Op::Break | Op::Continue => {
                let target = self.constructs.resolve_branch(op).ok_or("a branch has no target")?;
                let target_kind = self.constructs.block_kind_at(target.index());
                ensure(target_kind != BlockKind::Continuing, LEAVES_CONTINUING)?;
                self.add_edge(target, phi_operands)?;
                self.current_block = None;
            }
            Op::BreakIf { .. } => {
                let kind = self.constructs.block_kind();
                let is_in_loop = matches!(kind, Some(BlockKind::LoopBody | BlockKind::Continuing));
                let target = self.constructs.resolve_branch(op).filter(|_| is_in_loop);
                self.add_edge(
                    target.ok_or("a `BreakIf` is not directly in a loop")?,
                    phi_operands,
                )?;
                self.begin_basic_block(self.current_block);
            }
            Op::Return | Op::Kill => {
                ensure(!self.constructs.is_in_continuing(), LEAVES_CONTINUING)?;
                self.current_block = None;
            }
            _ => {}
        }
        Ok(())
    }

    /// Begins a block that is unreachable if `dominator` is `None`.
    fn begin_basic_block(&mut self, dominator: Option<BasicBlock>) {
        self.current_block = dominator.map(|_| self.dominators.add_block(dominator));
    }

    /// Ends the current block, and begins one that the innermost construct's header branches to.
    fn begin_clause(&mut self, kind: BlockKind) -> Result<(), VerifyError> {
        self.fall_through(&[])?;
        self.constructs.begin_block(kind);
        let header_block = self.constructs.innermost_mut().header_block;
        self.begin_basic_block(header_block);
        Ok(())
    }

    /// Begins the block after `marker`, which is the target of `edges`.
    fn merge_edges(&mut self, marker: InstId, edges: &IncomingEdges) -> Result<(), VerifyError> {
        self.begin_basic_block(edges.dominator);
        self.verify_phis(marker, &edges.values)
    }

    fn fall_through(&mut self, phi_operands: &'a [Value]) -> Result<(), VerifyError> {
        let target = self.constructs.resolve_branch(Op::Yield).ok_or("a branch has no target")?;
        self.add_edge(target, phi_operands)?;
        self.current_block = None;
        Ok(())
    }

    /// Adds an edge from the current block, if that is reachable.
    fn add_edge(&mut self, target: BranchTarget, values: &'a [Value]) -> Result<(), VerifyError> {
        let Some(block) = self.current_block else { return Ok(()) };
        let construct = &mut self.constructs[target.index()];
        let edges = match target {
            BranchTarget::Merge(_) => &mut construct.merge,
            BranchTarget::Continuing(_) => &mut construct.continuing,
            BranchTarget::LoopHeader(_) => {
                let header = construct.header;
                return self.verify_phis(header, &[values]);
            }
        };
        let dominator = self.dominators.find_common_dominator(edges.dominator.unwrap_or(block));
        edges.dominator = Some(dominator);
        edges.values.push(values);
        Ok(())
    }

    /// Each of `edges` must have an operand of the right type for each `Phi` after `marker`.
    fn verify_phis(&self, marker: InstId, edges: &[&[Value]]) -> Result<(), VerifyError> {
        let following = InstRange { start: marker.next(), ..self.function.body };
        for inst in following.ids().map(|id| &self.module.code[id]) {
            let index = match inst.op {
                Op::Nop => continue,
                Op::Phi(index) => index as usize,
                _ => break,
            };
            for edge in edges {
                let &value = edge.get(index).ok_or("an edge has no operand for a phi")?;
                ensure(self.module.type_of(value) == inst.ty, "a phi operand has the wrong type")?;
            }
        }
        Ok(())
    }
}

/// The operands that `op` passes to the `Phi`s at its target.
fn get_phi_operands(op: Op, operands: &[Value]) -> &[Value] {
    match op {
        Op::Loop | Op::Yield | Op::Break | Op::Continue => operands,
        Op::BreakIf { .. } => operands.get(1..).unwrap_or_default(),
        _ => &[],
    }
}

/// Whether a function in `form` may contain `op`. A new terminator also needs an arm in
/// `verify_order` and in `visit_branch`.
fn is_allowed(op: Op, form: IrForm) -> bool {
    match op {
        Op::Override(_) => false,
        Op::Let(_)
        | Op::AccessIndex(_)
        | Op::AccessDynamic
        | Op::Splat
        | Op::ShortCircuit(_)
        | Op::EndShortCircuit => form == IrForm::Checked,
        Op::Nop
        | Op::AccessChain
        | Op::ArrayLength(_)
        | Op::BallotBit
        | Op::CopyMemory
        | Op::ExtractNested
        | Op::Insert(_)
        | Op::Image(_)
        | Op::Intrinsic(_)
        | Op::NonUniform
        | Op::Phi(_)
        | Op::Yield
        | Op::DebugValue(_)
        | Op::DebugDeclare(_)
        | Op::DebugStep
        | Op::Kill => form == IrForm::Lowered,
        Op::Param(_)
        | Op::Var(_)
        | Op::Load
        | Op::Store
        | Op::Construct
        | Op::Extract(_)
        | Op::ExtractDynamic
        | Op::Swizzle(_)
        | Op::Convert
        | Op::Bitcast
        | Op::Unary(_)
        | Op::Binary(_)
        | Op::Builtin(_)
        | Op::SubgroupMatrix(_)
        | Op::Call(_)
        | Op::If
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
        | Op::DebugPrintf(_)
        | Op::Discard => true,
    }
}
