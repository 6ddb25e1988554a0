//! A copy of the lowered code, in which instructions are expanded, wide switches are converted and
//! matrices are passed by pointer. Every other instruction is unchanged.

use super::Workarounds;
use super::expand::is_min_max_reduction;
use super::switch::ConvertedSwitch;
use crate::builder::{Builder, ScopedValue};
use crate::dead_code::eliminate_dead_code;
use wgslc_ir::{
    Access, AddressSpace, ConstructTree, Diagnostic, Function, FunctionId, IndexVec, Inst, InstId,
    InstRange, InstructionArena, Name, Op, TypeFlags, TypeId, Value, limits,
};

/// Whether a parameter of type `ty` becomes a pointer.
#[inline]
pub fn is_passed_by_pointer(b: &Builder, workarounds: Workarounds, ty: TypeId) -> bool {
    workarounds.pass_matrices_by_pointer
        && !ty.is_pointer()
        && b.module.types.flags(ty).contains(TypeFlags::MATRIX)
}

#[cold]
pub fn copy_module(b: &mut Builder, workarounds: Workarounds) -> Result<(), Diagnostic> {
    let (code, functions) = b.take_code();
    b.module.functions = functions.clone();
    let mut copier = Copier {
        b,
        workarounds,
        code: &code,
        tree: ConstructTree::new(&code, InstRange { end: code.next_id(), ..InstRange::EMPTY }),
        functions: &functions,
        value_map: IndexVec::from_elem(code.insts.len(), None),
        constructs: Vec::new(),
        reductions: IndexVec::default(),
    };
    for id in functions.ids() {
        copier.copy_function(id)?;
    }
    eliminate_dead_code(b);
    Ok(())
}

pub struct Copier<'a> {
    pub(super) b: &'a mut Builder,
    pub(super) workarounds: Workarounds,
    /// The input.
    code: &'a InstructionArena,
    functions: &'a IndexVec<FunctionId, Function>,
    tree: ConstructTree,
    value_map: IndexVec<InstId, Option<Value>>,
    /// One for each open construct of the input.
    constructs: Vec<Option<ConvertedSwitch>>,
    /// Each `subgroupMin` and `subgroupMax` of the output.
    reductions: IndexVec<InstId, Option<ScopedValue>>,
}

impl Copier<'_> {
    fn copy_function(&mut self, function: FunctionId) -> Result<(), Diagnostic> {
        let (code, body) = (self.code, self.functions[function].body);
        let span = self.b.module.functions[function].span;
        self.b.span = span;
        let start = self.b.begin_function();
        self.copy_parameters(function);
        // A `Var` may follow its first use.
        for id in body.ids().filter(|&id| matches!(code[id].op, Op::Var(_))) {
            self.copy_inst(id);
        }
        for id in body.ids() {
            if !matches!(code[id].op, Op::Nop | Op::Param(_) | Op::Var(_)) {
                self.copy_inst(id);
            }
            // Expansion is linear, so only the absolute limit applies to it.
            if self.b.module.code.insts.len() > limits::MAX_INSTRUCTIONS {
                self.b.check_fuel(span)?;
            }
        }
        self.b.end_function(function, start);
        Ok(())
    }

    fn list_parameters(&self, function: FunctionId) -> Vec<(InstId, Name)> {
        let parameters =
            self.functions[function].body.ids().map_while(|id| match self.code[id].op {
                Op::Param(name) => Some((id, name)),
                _ => None,
            });
        parameters.collect()
    }

    fn copy_parameters(&mut self, function: FunctionId) {
        let mut pointers = Vec::new();
        for (id, name) in self.list_parameters(function) {
            let ty = self.code[id].ty;
            if is_passed_by_pointer(self.b, self.workarounds, ty) {
                let ty = TypeId::pointer(AddressSpace::Function, Access::ReadWrite, ty);
                pointers.push((id, self.b.emit_parameter(name, ty)));
            } else {
                self.value_map[id] = Some(self.b.emit_parameter(name, ty));
            }
        }
        for (id, pointer) in pointers {
            self.value_map[id] = Some(self.b.emit_load(pointer));
        }
    }

    /// Each argument gets its own variable, because pointer parameters must not alias.
    fn spill_matrix_arguments(&mut self, callee: FunctionId, arguments: &mut [Value]) {
        for ((parameter, name), argument) in self.list_parameters(callee).into_iter().zip(arguments)
        {
            let ty = self.code[parameter].ty;
            if is_passed_by_pointer(self.b, self.workarounds, ty) {
                let variable = self.b.emit_variable(name, ty, None);
                self.b.emit_void(Op::Store, &[variable, *argument]);
                *argument = variable;
            }
        }
    }

    fn copy_inst(&mut self, id: InstId) {
        let Inst { op, ty, .. } = self.code[id];
        let map_value = |&value: &Value| match value.as_inst() {
            Some(id) => self.value_map[id].expect("a definition precedes its uses"),
            None => value,
        };
        let mut operands: Vec<_> = self.code.operands(id).iter().map(map_value).collect();
        self.b.span = self.code[id].span;
        if let Op::Call(callee) = op {
            self.spill_matrix_arguments(callee, &mut operands);
        }
        if !self.try_copy_control_flow(id, &operands) {
            self.value_map[id] = Some(self.emit_expanded(op, ty, &operands));
        }
    }

    fn try_copy_control_flow(&mut self, id: InstId, operands: &[Value]) -> bool {
        let (b, op) = (&mut *self.b, self.code[id].op);
        match (op, self.constructs.last_mut()) {
            (Op::If, _) => {
                b.begin_if(operands[0]);
                self.constructs.push(None);
            }
            (Op::Loop, _) => {
                b.begin_loop(operands);
                self.constructs.push(None);
            }
            (Op::Switch, _) => {
                let converted = match self.workarounds.wide_switch_as_if {
                    true => ConvertedSwitch::try_begin(b, (self.code, &self.tree), id, operands[0]),
                    false => None,
                };
                if converted.is_none() {
                    b.begin_switch(operands[0]);
                }
                self.constructs.push(converted);
            }
            (Op::Else, _) => _ = b.begin_else(),
            (Op::Continuing, _) => b.begin_continuing(),
            (Op::Case { .. }, Some(Some(converted))) => converted.begin_case(b),
            (Op::Case { is_default }, _) => b.begin_case(is_default, operands),
            (Op::End, _) => {
                b.end_construct();
                self.constructs.pop();
            }
            (Op::Yield, Some(Some(_))) => _ = b.emit_terminator(Op::Break, operands),
            (Op::Yield | Op::Break | Op::Continue | Op::Return | Op::Kill, _) => {
                b.emit_terminator(op, operands);
            }
            (Op::BreakIf { when }, _) => _ = b.emit_break_if(operands, when),
            _ => return false,
        }
        true
    }

    pub(super) fn emit_unchanged(&mut self, op: Op, ty: TypeId, operands: &[Value]) -> Value {
        let b = &mut *self.b;
        // Dead code elimination removes the stores to a variable that is not marked as read.
        if !matches!(op, Op::Store | Op::AccessChain) {
            for &operand in operands {
                if b.type_of(operand).is_pointer() {
                    b.mark_read(operand);
                }
            }
        }
        let id = b.next_id();
        let value = b.emit_impure(op, ty, operands);
        if is_min_max_reduction(op) {
            *self.reductions.get_or_grow(id) = b.bind_to_scope(value);
        }
        value
    }

    /// Whether the block of the emitted `reduction` encloses the current position.
    pub(super) fn is_reduction_in_scope(&self, reduction: InstId) -> bool {
        self.b.get_if_dominating(self.reductions[reduction]).is_some()
    }
}
