//! A prepass that numbers a function's variables, collects the variables that each loop assigns,
//! and detects `else if` chains.

use std::ops::Range;

use wgslc_ir::{
    ConstructStack, Id, InstId, InstRange, InstructionArena, Marker, Module, Op, RootTracer, Value,
};

use super::plan::is_function_pointer;
use super::variables::VariableId;

/// A reference to all or part of a function-scope variable.
#[derive(Clone, Copy)]
pub(super) struct VariableReference {
    pub variable: VariableId,
    /// Whether it is a full reference, so that a store through it is a full assignment.
    pub is_full: bool,
}

#[derive(Clone, Copy)]
enum InstInfo {
    None,
    /// A `Var`, or a `Param` that points into the `function` address space.
    Variable(VariableId),
    /// An `If` that ends immediately before its parent `If` does.
    TailIf,
    /// A `Loop`, with its index in `FunctionPrepass::loops`.
    Loop(u32),
}

struct LoopInfo {
    /// A range of `FunctionPrepass::assignments`.
    assignments: Range<usize>,
    end: InstId,
}

pub(super) struct FunctionPrepass<'m> {
    module: &'m Module,
    range: InstRange,
    inst_infos: Vec<InstInfo>,
    /// The variable of each store and each pointer argument in a loop, in instruction order.
    assignments: Vec<VariableId>,
    loops: Vec<LoopInfo>,
    /// The header of each open construct.
    headers: ConstructStack<InstId>,
    roots: RootTracer,
}

impl<'m> FunctionPrepass<'m> {
    pub fn new(module: &'m Module) -> Self {
        Self {
            module,
            range: InstRange::EMPTY,
            inst_infos: Vec::new(),
            assignments: Vec::new(),
            loops: Vec::new(),
            headers: ConstructStack::default(),
            roots: RootTracer::default(),
        }
    }

    /// Replaces the results with those for `range`, a prefix of a function's body.
    pub fn scan_function(&mut self, range: InstRange) {
        let code = &self.module.code;
        self.range = range;
        self.inst_infos.clear();
        self.inst_infos.resize(range.ids().len(), InstInfo::None);
        self.assignments.clear();
        self.loops.clear();
        let mut variable_count = 0;
        for id in range.ids() {
            let inst = &code[id];
            match inst.op {
                Op::Param(_) | Op::Var(_) if is_function_pointer(inst.ty) => {
                    self.set_info(id, InstInfo::Variable(VariableId::from_index(variable_count)));
                    variable_count += 1;
                }
                Op::Store | Op::Call(_) if self.headers.continue_target().is_some() => {
                    for &operand in code.operands(id) {
                        let reference = self.resolve_reference(operand);
                        self.assignments.extend(reference.map(|reference| reference.variable));
                    }
                }
                op => match op.as_marker() {
                    Some(Marker::Header(kind)) => {
                        self.headers.push(kind, id);
                        if op == Op::Loop {
                            self.set_info(id, InstInfo::Loop(self.loops.len() as u32));
                            let assignments = self.assignments.len()..0;
                            self.loops.push(LoopInfo { assignments, end: id });
                        }
                    }
                    Some(Marker::End) => self.end_construct(code, id),
                    Some(Marker::NextBlock(_)) | None => {}
                },
            }
        }
    }

    fn end_construct(&mut self, code: &InstructionArena, end: InstId) {
        let header = self.headers.pop();
        let is_if = |&id: &InstId| code[id].op == Op::If;
        if let InstInfo::Loop(index) = self.get_info(header) {
            let info = &mut self.loops[index as usize];
            (info.assignments.end, info.end) = (self.assignments.len(), end);
        } else if is_if(&header)
            && self.headers.innermost().is_some_and(is_if)
            && code[end.next()].op == Op::End
        {
            self.set_info(header, InstInfo::TailIf);
        }
    }

    #[inline]
    fn get_info(&self, id: InstId) -> InstInfo {
        self.inst_infos[self.range.position(id)]
    }

    fn set_info(&mut self, id: InstId, info: InstInfo) {
        self.inst_infos[self.range.position(id)] = info;
    }

    /// Returns `None` unless `pointer` points into the `function` address space.
    // WGSL: Pointer Desugaring
    #[inline]
    pub fn resolve_reference(&mut self, pointer: Value) -> Option<VariableReference> {
        let code = &self.module.code;
        let ty = Some(code[pointer.as_inst()?].ty).filter(|&ty| is_function_pointer(ty))?;
        let root = self.roots.find_root(self.module, pointer).as_inst()?;
        let InstInfo::Variable(variable) = self.get_info(root) else { return None };
        // A type never contains itself, so only a full reference has the type of its root.
        Some(VariableReference { variable, is_full: ty == code[root].ty })
    }

    pub fn is_tail_if(&self, header: InstId) -> bool {
        matches!(self.get_info(header), InstInfo::TailIf)
    }

    /// The variables that the loop at `header` may assign, with duplicates, and the loop's `End`.
    pub fn get_loop(&self, header: InstId) -> (&[VariableId], InstId) {
        let InstInfo::Loop(index) = self.get_info(header) else { return (&[], header) };
        let info = &self.loops[index as usize];
        (&self.assignments[info.assignments.clone()], info.end)
    }
}
