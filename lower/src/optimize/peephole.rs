//! Peephole optimization of the final code, in place. One scan counts uses and lists the candidates,
//! which are then rewritten into shorter forms. No rewrite adds an instruction or changes an id.

use super::uniform_blocks::{ALL_MEMBERS, Block, MemberMask};
use crate::builder::Builder;
use smallvec::{SmallVec, smallvec};
use wgslc_ir::{
    AddressSpace, FunctionId, GlobalId, Id, InstId, Module, Op, TypeId, Value, ValueKind,
};

#[derive(Clone, Copy, Default)]
pub struct GlobalUses {
    /// The members that the code uses. It is 0 if the variable is unused.
    pub members: MemberMask,
    pub block: Block,
}

pub struct Peephole<'a> {
    pub b: &'a mut Builder,
    /// An upper bound on the uses of each instruction.
    use_counts: &'a mut [u32],
    pub globals: &'a mut [GlobalUses],
    /// The first instruction of the current basic block.
    pub block_start: InstId,
}

/// An instruction that may have a shorter form.
#[derive(Clone, Copy)]
struct Candidate {
    id: InstId,
    block_start: InstId,
    kind: CandidateKind,
}

#[derive(Clone, Copy)]
enum CandidateKind {
    UniformChain(GlobalId),
    OutputStore(GlobalId),
    VectorConstruct,
    MatrixConstruct(FunctionId),
}

type Candidates = SmallVec<[Candidate; 128]>;

pub fn shrink_module(b: &mut Builder) {
    let mut use_counts: SmallVec<[u32; 256]> = smallvec![0; b.module.code.insts.len()];
    let mut globals: SmallVec<[GlobalUses; 32]> =
        smallvec![GlobalUses::default(); b.module.globals.len()];
    let block_start = InstId::from_index(0);
    let mut pass = Peephole { b, use_counts: &mut use_counts, globals: &mut globals, block_start };
    let mut candidates = Candidates::new();
    for function in pass.b.module.functions.ids() {
        pass.scan_function(function, &mut candidates);
    }
    pass.remove_dead_members();
    for &Candidate { id, block_start, kind } in &candidates {
        pass.block_start = block_start;
        match kind {
            CandidateKind::UniformChain(buffer) => pass.shrink_uniform_access(id, buffer),
            CandidateKind::OutputStore(output) => pass.copy_input_to_output(id, output),
            CandidateKind::VectorConstruct => pass.shrink_vector_construct(id),
            CandidateKind::MatrixConstruct(function) => pass.merge_column_inputs(id, function),
        }
    }
    super::dead_globals::remove_dead_globals(&mut b.module, &globals);
}

impl Peephole<'_> {
    /// Counts the uses in `function`, and appends its `candidates` in order.
    fn scan_function(&mut self, function: FunctionId, candidates: &mut Candidates) {
        let (b, use_counts, uses) = (&*self.b, &mut *self.use_counts, &mut *self.globals);
        let Module { code, globals, functions, .. } = &b.module;
        let body = functions[function].body;
        let mut block_start = body.start;
        let insts = &code.insts.as_slice()[body.start.index()..body.end.index()];
        for (id, inst) in body.ids().zip(insts) {
            let mut add_candidate = |kind| candidates.push(Candidate { id, block_start, kind });
            match inst.op {
                Op::Nop => continue,
                Op::Construct if inst.ty.is_vector() => {
                    add_candidate(CandidateKind::VectorConstruct)
                }
                Op::Construct if inst.ty.is_matrix() => {
                    add_candidate(CandidateKind::MatrixConstruct(function))
                }
                _ => {}
            }
            let operands = code.operands_of(inst);
            for operand in operands {
                match operand.kind() {
                    ValueKind::Inst(id) => use_counts[id.index()] += 1,
                    ValueKind::Global(global) => {
                        let mut members = ALL_MEMBERS;
                        match (inst.op, globals[global].space) {
                            (Op::AccessChain, AddressSpace::Uniform) => {
                                if let Some(member @ ..MemberMask::BITS) = b.as_u32(operands[1]) {
                                    members = 1 << member;
                                }
                                add_candidate(CandidateKind::UniformChain(global));
                            }
                            (Op::Store, AddressSpace::Output) => {
                                add_candidate(CandidateKind::OutputStore(global))
                            }
                            _ => {}
                        }
                        uses[global.index()].members |= members;
                    }
                    ValueKind::Const(_) | ValueKind::Override(_) => {}
                }
            }
            if inst.op.as_marker().is_some() || matches!(inst.op, Op::BreakIf { .. }) {
                block_start = id;
            }
        }
    }

    /// The instruction that defines `value`, if it has no other use.
    #[inline]
    pub fn get_single_use(&self, value: Value) -> Option<InstId> {
        value.as_inst().filter(|id| self.use_counts[id.index()] == 1)
    }

    /// Removes one use of the pure instruction `value`, and the instruction with its last use.
    pub fn remove_use(&mut self, value: Value) {
        let id = value.as_inst().expect("`value` is an instruction");
        self.use_counts[id.index()] -= 1;
        if self.use_counts[id.index()] == 0 {
            self.b.remove_inst(id);
        }
    }

    pub fn replace_inst(&mut self, id: InstId, op: Op, ty: TypeId, operands: &[Value]) {
        self.b.set_operands(id, operands);
        let inst = &mut self.b.module.code.insts[id];
        (inst.op, inst.ty) = (op, ty);
    }
}
