//! Selection of the functions to inline: those that have one call site, and expressions that are
//! no larger than their calls. Neither increases code size.

use crate::effects::is_pure;
use std::collections::VecDeque;
use wgslc_ir::{
    AddressSpace, FunctionId, IndexVec, InstId, InstRange, List, Module, Op, Pool, Value,
    ValueKind, limits,
};

pub struct Callees {
    infos: IndexVec<FunctionId, CalleeInfo>,
    variables: Pool<InstId>,
    /// The old and new ids of the functions that are kept and not yet rewritten.
    pub worklist: VecDeque<(FunctionId, FunctionId)>,
}

#[derive(Clone, Copy, Default)]
pub struct CalleeInfo {
    call_count: usize,
    nesting_depth: usize,
    /// Its `Var`s.
    variables: List<InstId>,
    pub exits: ExitKind,
    pub inlining: Inlining,
    /// Whether the analysis of variables has queued it.
    pub is_analyzed: bool,
    pub new_id: Option<FunctionId>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Inlining {
    #[default]
    Never,
    /// At its only call site.
    Once,
    /// At every call site. It has no control flow, and accesses no variable that could be promoted.
    Always,
}

/// Where a function exits, in increasing order of difficulty.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum ExitKind {
    #[default]
    AtEnd,
    /// Inside `If`s only, so that each return can become a `Break` from a block around the body.
    InsideIf,
    /// Inside a loop or a switch, or by `Kill`, which a continuing block must not contain.
    NotInlinable,
}

impl Callees {
    pub fn analyze(module: &Module) -> Self {
        let mut callees = Self {
            infos: IndexVec::from_elem(module.functions.len(), CalleeInfo::default()),
            variables: Pool::with_capacity(32),
            worklist: VecDeque::new(),
        };
        module.functions.ids().for_each(|function| callees.scan_function(module, function));
        for (info, function) in
            callees.infos.as_mut_slice().iter_mut().zip(module.functions.as_slice())
        {
            if info.call_count > 1 && is_small_expression(module, function.body, info.call_count) {
                info.inlining = Inlining::Always;
            }
        }
        callees
    }

    fn scan_function(&mut self, module: &Module, function: FunctionId) {
        let first_variable = self.variables.item_count();
        let (mut depth, mut nesting_depth, mut exits) = (0, 0, ExitKind::AtEnd);
        // The depth outside the outermost open loop or switch.
        let mut breakable_depth = None;
        for id in module.functions[function].body.ids() {
            match module.code[id].op {
                Op::Var(_) => self.variables.push(id),
                Op::Call(callee) => self.infos[callee].call_count += 1,
                Op::If => depth += 1,
                Op::Switch | Op::Loop => {
                    breakable_depth.get_or_insert(depth);
                    depth += 1;
                }
                Op::End => {
                    nesting_depth = nesting_depth.max(depth);
                    depth -= 1;
                    breakable_depth.take_if(|outer_depth| *outer_depth == depth);
                }
                Op::Kill => exits = ExitKind::NotInlinable,
                Op::Return if breakable_depth.is_some() => exits = ExitKind::NotInlinable,
                Op::Return if depth > 0 => exits = exits.max(ExitKind::InsideIf),
                _ => {}
            }
        }
        let variables = self.variables.list_since(first_variable);
        let info = &mut self.infos[function];
        *info = CalleeInfo { nesting_depth, exits, variables, ..*info };
    }

    /// Decides whether to inline `callee` at a call that `depth` constructs enclose.
    pub fn select_inlining(&mut self, callee: FunctionId, depth: usize) -> Inlining {
        let info = &mut self.infos[callee];
        if info.call_count == 1
            && info.exits != ExitKind::NotInlinable
            && depth + info.nesting_depth < limits::spirv::MAX_CONTROL_FLOW_DEPTH / 2
        {
            info.inlining = Inlining::Once;
        }
        info.inlining
    }

    pub fn has_inlined(&self) -> bool {
        self.infos.as_slice().iter().any(|info| info.inlining != Inlining::Never)
    }

    /// The `Var`s of `function`.
    pub fn get_variables(&self, function: FunctionId) -> &[InstId] {
        &self.variables[self.infos[function].variables]
    }
}

impl std::ops::Index<FunctionId> for Callees {
    type Output = CalleeInfo;

    fn index(&self, function: FunctionId) -> &CalleeInfo {
        &self.infos[function]
    }
}

impl std::ops::IndexMut<FunctionId> for Callees {
    fn index_mut(&mut self, function: FunctionId) -> &mut CalleeInfo {
        &mut self.infos[function]
    }
}

/// Whether `body` only computes a value, and its copies take no more SPIR-V words than the function
/// and its `call_count` calls.
fn is_small_expression(module: &Module, body: InstRange, call_count: usize) -> bool {
    /// `OpFunction`, `OpLabel`, `OpReturnValue`, `OpFunctionEnd` and `OpTypeFunction`.
    const FUNCTION_WORDS: usize = 13;
    const CALL_WORDS: usize = 4;
    const PARAMETER_WORDS: usize = 4;
    let mut word_limit = FUNCTION_WORDS + call_count * CALL_WORDS;
    let mut added_words = 0;
    let is_private = |operand: &Value| {
        matches!(operand.kind(), ValueKind::Global(id)
            if module.globals[id].space == AddressSpace::Private)
    };
    body.ids().all(|id| {
        let (inst, operands) = (module.code[id], module.code.operands(id));
        let literal_count = match inst.op {
            Op::Nop | Op::Return => return true,
            Op::Param(_) => {
                word_limit += PARAMETER_WORDS + call_count;
                return !inst.ty.is_pointer();
            }
            Op::Load => 0,
            op if !is_pure(op) => return false,
            Op::Extract(_) | Op::Insert(_) => 1,
            Op::Builtin(_) => 2,
            Op::Swizzle(_) => 4,
            _ => 0,
        };
        added_words += (call_count - 1) * (3 + operands.len() + literal_count);
        added_words <= word_limit && !operands.iter().any(is_private)
    })
}
