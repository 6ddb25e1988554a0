//! Function emission: the header, local variables, operand ids and the instruction loop.

mod atomics;
mod binding_arrays;
mod blocks;
mod builtins;
mod control_flow;
mod image;
mod instruction;
mod intrinsics;
mod memory_model;
mod operators;
mod subgroup_matrices;

use crate::emitter::Emitter;
use crate::id_table::UNASSIGNED_ID;
use crate::section::Section;
use blocks::{Block, Edge};
use control_flow::Frame;
pub(crate) use operators::{select_binary_opcode, select_unary_opcode};
use spirv::{FunctionControl, Op, StorageClass, Word};
use wgslc_ir::hint::cold_path;
use wgslc_ir::{
    self as ir, ConstructStack, FunctionId, Id, Inst, InstId, TypeId, Value, ValueKind, limits,
};

/// Buffers that many functions do not need are allocated on demand, with room for this many items.
const MIN_BUFFER_CAPACITY: usize = 16;

/// The state of the function that is being emitted. Its buffers are reused across functions.
#[derive(Default)]
pub(crate) struct BodyState<'a> {
    /// The instructions that are not yet emitted.
    remaining: &'a [Inst],
    /// The index just after the function's last instruction.
    end: usize,
    /// The current block, or `None` after a terminator.
    block: Option<Block>,
    constructs: ConstructStack<Frame>,
    /// The number of open SPIR-V constructs.
    nesting_depth: usize,
    edges: Vec<Edge<'a>>,
    /// The literals and labels of the open switches. Also scratch space for `OpTypeFunction`
    /// operands.
    pending_words: Vec<Word>,
    variables: Section,
    variable_count: usize,
}

impl<'a> BodyState<'a> {
    #[inline]
    fn next_inst(&mut self) -> Option<(InstId, &'a Inst)> {
        let id = self.get_next_inst_id();
        Some((id, self.remaining.split_off_first()?))
    }

    /// The id of the next instruction.
    #[inline]
    fn get_next_inst_id(&self) -> InstId {
        InstId::from_index(self.end - self.remaining.len())
    }

    /// Skips `Nop`s, and returns the next instruction without consuming it.
    #[inline]
    fn peek(&mut self) -> Option<&'a Inst> {
        while let [Inst { op: ir::Op::Nop, .. }, remaining @ ..] = self.remaining {
            self.remaining = remaining;
        }
        self.remaining.first()
    }
}

impl<'a> Emitter<'a> {
    #[inline(never)]
    pub fn emit_function(&mut self, id: FunctionId) {
        let function = &self.module.functions[id];
        self.current_span = function.span;
        self.body.end = function.body.end.index();
        self.body.remaining =
            &self.module.code.insts.as_slice()[function.body.start.index()..self.body.end];
        self.emit_function_header(id);
        let label = self.allocate_id();
        self.begin_block(label);
        let variables_offset = self.code.position();

        let debug_info = self.options.debug_info;
        if let Some(symbols) = debug_info.and_then(|info| info.symbols.as_ref()) {
            self.begin_debug_function(symbols, id, label);
        }
        let code = &self.module.code;
        while let Some((id, inst)) = self.body.next_inst() {
            if let Some(info) = debug_info
                && let Some(block) = self.body.block
            {
                cold_path();
                self.emit_line(info, id, block.label);
            }
            self.emit_instruction(id, inst, code.operands_of(inst));
        }
        if self.body.block.is_some() {
            let has_return_value = function.return_type != TypeId::VOID;
            self.emit_terminator(if has_return_value { Op::Unreachable } else { Op::Return }, []);
        }
        self.code.write(Op::FunctionEnd, []);

        // SPIR-V: every `OpVariable` of a function must be at the start of its first block.
        self.code.insert(variables_offset, &self.body.variables.words);
        let count = std::mem::take(&mut self.body.variable_count);
        self.check_limit(count, limits::spirv::MAX_LOCAL_VARIABLES, "variables in one function");
        self.body.variables.words.clear();
        self.body.edges.clear();
    }

    fn emit_function_header(&mut self, function: FunctionId) {
        let module = self.module;
        let id = self.get_function_id(function);
        let return_type_id = self.get_type_id(module.functions[function].return_type);
        let ty = self.get_function_type_id(function, return_type_id);
        self.code.write(Op::Function, [return_type_id, id, FunctionControl::NONE.bits(), ty]);
        self.emit_name(id, module.functions[function].name);
        while let Some(&Inst { op: ir::Op::Param(name), ty, .. }) = self.body.peek() {
            let [ty, id] = self.allocate_result(self.body.get_next_inst_id(), ty);
            self.code.write(Op::FunctionParameter, [ty, id]);
            self.emit_name(id, name);
            self.body.next_inst();
        }
    }

    fn get_function_type_id(&mut self, function: FunctionId, return_type_id: Word) -> Word {
        let insts = self.body.remaining.iter().filter(|inst| !matches!(inst.op, ir::Op::Nop));
        let parameters = insts.take_while(|inst| matches!(inst.op, ir::Op::Param(_)));
        let count = parameters.clone().count();
        if count == 0 && self.module.functions[function].return_type == TypeId::VOID {
            if self.void_function_type_id == UNASSIGNED_ID {
                self.void_function_type_id = self.write_type(Op::TypeFunction, &[return_type_id]);
            }
            return self.void_function_type_id;
        }
        self.check_limit(count, limits::MAX_PARAMETERS, "parameters in one function");
        let mut operands = std::mem::take(&mut self.body.pending_words);
        operands.push(return_type_id);
        operands.extend(parameters.map(|parameter| self.get_type_id(parameter.ty)));
        let id = self.intern_declaration(Op::TypeFunction, &[], &operands);
        operands.clear();
        self.body.pending_words = operands;
        id
    }

    /// Allocates the result id of `inst`. Returns the result type id and the result id.
    #[inline(always)]
    fn allocate_result(&mut self, inst: InstId, ty: TypeId) -> [Word; 2] {
        let ty = self.get_type_id(ty);
        let id = self.allocate_id();
        self.ids[inst] = id;
        [ty, id]
    }

    #[inline]
    fn get_operands(&self, inst: &'a Inst) -> &'a [Value] {
        self.module.code.operands_of(inst)
    }

    /// The id of `value`. This never writes to `self.code`, so it is safe inside an unfinished
    /// instruction.
    #[inline(always)]
    pub fn get_value_id(&mut self, value: Value) -> Word {
        match self.ids[value] {
            UNASSIGNED_ID => self.declare_value(value),
            id => id,
        }
    }

    /// Constants and variables are declared at their first use.
    #[cold]
    #[inline(never)]
    fn declare_value(&mut self, value: Value) -> Word {
        match value.kind() {
            ValueKind::Const(constant) => return self.declare_constant(constant),
            ValueKind::Inst(id) => match &self.module.code[id] {
                inst @ &Inst { op: ir::Op::Var(name), .. } => {
                    return self.declare_local_variable(id, inst, name);
                }
                inst => self.report_unlowered(format_args!("a use of {:?} before it", inst.op)),
            },
            _ => self.report_unlowered(value),
        }
        UNASSIGNED_ID
    }

    fn declare_local_variable(&mut self, inst_id: InstId, inst: &'a Inst, name: ir::Name) -> Word {
        let [ty, id] = self.allocate_result(inst_id, inst.ty);
        let storage_class = StorageClass::Function as Word;
        self.body.variables.words.reserve(MIN_BUFFER_CAPACITY * 4);
        if let Some(&initializer) = self.get_operands(inst).first() {
            let value = self.get_value_id(initializer);
            self.body.variables.write(Op::Variable, [ty, id, storage_class, value]);
        } else {
            self.body.variables.write(Op::Variable, [ty, id, storage_class]);
        }
        self.body.variable_count += 1;
        self.emit_name(id, name);
        id
    }
}
