//! Resource usage analysis: finds texture-sampler pairs and buffer views by root identifier.

mod propagation;

pub use propagation::{TooManyUsages, Usages, collect_usages};

use crate::{
    Builtin, FunctionId, GlobalId, Id, InstId, InstRange, MatrixOp, Module, Op, RootTracer, Type,
    TypeFlags, Value, ValueKind,
};

/// The declaration from which a texture, a sampler or a pointer to a buffer is derived.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum RootIdentifier {
    Global(GlobalId),
    /// The parameter at this index.
    Parameter(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Usage {
    Sampled {
        texture: RootIdentifier,
        sampler: RootIdentifier,
    },
    /// A view of `buffer` as a type whose minimum size is `bytes`, or a load or store of a subgroup
    /// matrix of that size in its runtime-sized array.
    Viewed {
        buffer: RootIdentifier,
        bytes: u32,
    },
}

/// An instruction that uses a resource, or that may pass one to a callee.
#[derive(Clone, Debug)]
pub enum ResourceUse {
    Direct(Usage),
    Call { callee: FunctionId, arguments: Vec<Option<RootIdentifier>> },
}

/// Scans one function for resource uses, incrementally if its body is still being emitted.
#[derive(Default)]
pub struct UsageScanner {
    /// The length of the prefix of the body that has been scanned.
    scanned_count: usize,
    roots: RootTracer,
}

impl UsageScanner {
    /// Calls `visit_use` for each use in the instructions of `body` that are not yet scanned.
    pub fn scan(
        &mut self,
        module: &Module,
        body: InstRange,
        mut visit_use: impl FnMut(ResourceUse),
    ) {
        let start = InstId::from_index(body.start.index() + self.scanned_count);
        self.scanned_count = body.ids().len();
        for id in (InstRange { start, ..body }).ids() {
            // Unreachable code may refer to an instruction that has been removed.
            let is_defined = |operand: &Value| operand.as_inst().is_none_or(|inst| inst < id);
            let mut find_root = |operand: Value| {
                self.find_root_identifier(module, body, Some(operand).filter(is_defined)?)
            };
            match module.code[id].op {
                Op::Builtin(Builtin::BufferView | Builtin::BufferArrayView) => {
                    if let Some(buffer) = find_root(module.code.operands(id)[0]) {
                        let bytes = module.types.min_size(module.code[id].ty.pointee());
                        visit_use(ResourceUse::Direct(Usage::Viewed { buffer, bytes }));
                    }
                }
                // gpuweb proposals/subgroup-matrix.md: MinStorageSize
                Op::SubgroupMatrix(MatrixOp::Load(_) | MatrixOp::Store(_)) => {
                    let (types, operands) = (&module.types, module.code.operands(id));
                    if operands.iter().all(is_defined)
                        && types
                            .flags(module.type_of(operands[0]).pointee())
                            .contains(TypeFlags::RUNTIME_SIZED)
                        && let Some(buffer) = find_root(operands[0])
                        && let Some(matrix) = types.as_subgroup_matrix(
                            operands
                                .get(3)
                                .map_or(module.code[id].ty, |&value| module.type_of(value)),
                        )
                    {
                        let bytes = matrix.min_storage_size();
                        visit_use(ResourceUse::Direct(Usage::Viewed { buffer, bytes }));
                    }
                }
                // In every builtin that takes a sampler, the preceding argument is the texture.
                Op::Builtin(_) => {
                    let is_sampler = |operand: Value| {
                        is_defined(&operand)
                            && matches!(module.types.get(module.type_of(operand)), Type::Sampler(_))
                    };
                    let mut pairs = module.code.operands(id).windows(2);
                    if let Some(pair) = pairs.find(|pair| is_sampler(pair[1]))
                        && let Some((texture, sampler)) = find_root(pair[0]).zip(find_root(pair[1]))
                    {
                        visit_use(ResourceUse::Direct(Usage::Sampled { texture, sampler }));
                    }
                }
                Op::Call(callee) => {
                    let arguments = module.code.operands(id).iter().copied().map(find_root);
                    visit_use(ResourceUse::Call { callee, arguments: arguments.collect() });
                }
                _ => {}
            }
        }
    }

    fn find_root_identifier(
        &mut self,
        module: &Module,
        body: InstRange,
        value: Value,
    ) -> Option<RootIdentifier> {
        match self.roots.find_root(module, value).kind() {
            ValueKind::Global(id) => Some(RootIdentifier::Global(id)),
            ValueKind::Inst(id) => matches!(module.code[id].op, Op::Param(_))
                .then(|| RootIdentifier::Parameter(body.position(id))),
            ValueKind::Const(_) | ValueKind::Override(_) => None,
        }
    }

    /// Invalidates the state for the instructions after `body`, which are being removed.
    pub fn truncate(&mut self, body: InstRange) {
        self.scanned_count = self.scanned_count.min(body.ids().len());
        self.roots.truncate(body.end);
    }
}
