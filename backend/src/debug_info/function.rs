//! The part of `NonSemantic.Shader.DebugInfo.100` that describes code: functions, scopes, inlined
//! calls, lines and local variables.

use super::unit::flags;
use super::{DebugInfo, DebugSymbols, Line, ScopeId, has_own_location};
use crate::emitter::Emitter;
use spirv::{NonsemanticShaderDebuginfo100Op as DebugOp, Op, Word};
use wgslc_ir::{self as ir, FunctionId, Id, InstId, TypeId, Value};

/// The state of the function that is being emitted.
#[derive(Default)]
pub(super) struct FunctionState {
    /// The function itself, then each inlined call that contains the current instruction.
    frames: Vec<Frame>,
    /// The label of the block that `scope` and `line` apply to. Both end with that block.
    block: Word,
    scope: Option<(Word, Option<Word>)>,
    /// `None` until the block has a `DebugLine` or a `DebugNoLine`.
    line: Option<Option<Line>>,
    /// The file and the line of the block's last executable instruction.
    executed_line: Option<(usize, u32)>,
    /// The arguments and the result of the last search for a `DebugLexicalBlock`.
    last_scope: Option<((Word, ScopeId), Word)>,
}

#[derive(Clone, Copy)]
struct Frame {
    function: ScopeId,
    /// The `DebugFunction`.
    function_id: Word,
    /// The `DebugInlinedAt`.
    inlined_at: Option<Word>,
    /// The scope and the line number of the frame's last instruction.
    scope: ScopeId,
    line: u32,
}

impl Emitter<'_> {
    /// Describes `function`, whose first block has the label `block`.
    #[cold]
    pub fn begin_debug_function(
        &mut self,
        symbols: &DebugSymbols,
        function: FunctionId,
        block: Word,
    ) {
        self.debug.function = FunctionState::default();
        let Some(scope) = symbols.function_scopes[function] else { return };
        // Each instance of a source function needs its own, as it has at most one definition.
        let operands = self.get_function_operands(symbols, scope);
        let function_id = self.declare_debug(DebugOp::DebugFunction, &operands);
        *self.debug.definition_ids.get_or_grow(function) = Some(function_id);
        let line = symbols.scopes[scope].line.line;
        let frame = Frame { function: scope, function_id, inlined_at: None, scope, line };
        self.debug.function.frames.push(frame);
        self.emit_scope(symbols, block);
        let operands = [function_id, self.get_function_id(function)];
        self.emit_debug(DebugOp::DebugFunctionDefinition, &operands);
    }

    fn get_function_operands(&mut self, symbols: &DebugSymbols, scope: ScopeId) -> [Word; 9] {
        let function = &symbols.functions[&scope];
        let mut signature = Vec::with_capacity(1 + function.signature.len());
        signature.push(self.get_u32_constant(flags::NONE));
        signature.extend(function.signature.iter().map(|&ty| self.get_debug_type_id(symbols, ty)));
        let ty = self.intern_debug(DebugOp::DebugTypeFunction, &signature);
        let name = self.get_string_id(function.name.text);
        let [source, line, column] = self.get_location_ids(function.name.line);
        let optimized = if symbols.is_optimized { flags::OPTIMIZED } else { flags::NONE };
        let flags = self.get_u32_constant(flags::PUBLIC | flags::DEFINITION | optimized);
        [name, ty, source, line, column, self.debug.unit_id, name, flags, line]
    }

    /// The id of `scope` in the `DebugFunction` `function_id`. The recursion depth is bounded by
    /// the nesting depth of statements.
    fn get_scope_id(&mut self, symbols: &DebugSymbols, function_id: Word, scope: ScopeId) -> Word {
        let Some(parent) = symbols.scopes[scope].parent else { return function_id };
        let key = (function_id, scope);
        if let Some((last_key, id)) = self.debug.function.last_scope
            && last_key == key
        {
            return id;
        }
        let id = self.debug.block_ids.get(&key).copied().unwrap_or_else(|| {
            let parent = self.get_scope_id(symbols, function_id, parent);
            let [source, line, column] = self.get_location_ids(symbols.scopes[scope].line);
            let id =
                self.declare_debug(DebugOp::DebugLexicalBlock, &[source, line, column, parent]);
            self.debug.block_ids.insert(key, id);
            id
        });
        self.debug.function.last_scope = Some((key, id));
        id
    }

    /// Emits the scope and the line of `inst`, where they differ from the current ones.
    pub(super) fn emit_location(
        &mut self,
        (info, symbols): (&DebugInfo, &DebugSymbols),
        inst: InstId,
        block: Word,
    ) {
        let op = self.module.code[inst].op;
        if self.debug.function.frames.is_empty() || matches!(op, ir::Op::Nop | ir::Op::Var(_)) {
            return;
        }
        if !has_own_location(op) {
            self.emit_scope(symbols, block);
            // RenderDoc gives a block without a line the last line of the preceding block.
            return self.emit_debug_line(self.debug.function.line.flatten());
        }
        let scope = symbols.inst_scopes[inst];
        let line = scope.and(info.lines[inst.index()]);
        if let Some((scope, line)) = scope.zip(line) {
            self.enter_scope(symbols, scope, line.line);
        }
        self.emit_scope(symbols, block);
        self.emit_debug_line(line);
        if !matches!(op, ir::Op::DebugValue(_) | ir::Op::DebugDeclare(_)) {
            let executed_line = line.map(|line| (line.file, line.line));
            let previous = std::mem::replace(&mut self.debug.function.executed_line, executed_line);
            if op == ir::Op::DebugStep && previous != executed_line && !symbols.is_optimized {
                self.emit_step();
            }
        }
    }

    /// Continues the current scope and line in `block`, which is the rest of a split block.
    #[cold]
    pub fn continue_location(&mut self, info: &DebugInfo, block: Word) {
        if let Some(symbols) = &info.symbols {
            let line = self.debug.function.line.flatten();
            self.emit_scope(symbols, block);
            self.emit_debug_line(line);
        }
    }

    /// A debugger stops only at an executable instruction. Drivers remove this one.
    fn emit_step(&mut self) {
        let (ty, zero) = (self.get_type_id(TypeId::U32), self.get_u32_constant(0));
        let id = self.allocate_id();
        self.code.write(Op::CopyObject, [ty, id, zero]);
    }

    /// WGSL has no recursion, so a scope of a function that has no frame begins an inlined call.
    /// The preceding instruction is the `DebugStep` of that call.
    fn enter_scope(&mut self, symbols: &DebugSymbols, scope: ScopeId, line: u32) {
        let function = symbols.scopes[scope].function;
        let frames = &mut self.debug.function.frames;
        if let Some(index) = frames.iter().rposition(|frame| frame.function == function) {
            frames.truncate(index + 1);
            frames[index] = Frame { scope, line, ..frames[index] };
        } else if let Some(&caller) = frames.last() {
            let call_scope = self.get_scope_id(symbols, caller.function_id, caller.scope);
            let mut operands = vec![self.get_u32_constant(caller.line), call_scope];
            operands.extend(caller.inlined_at);
            let inlined_at = Some(self.intern_debug(DebugOp::DebugInlinedAt, &operands));
            let operands = self.get_function_operands(symbols, function);
            let function_id = self.intern_debug(DebugOp::DebugFunction, &operands);
            let frame = Frame { function, function_id, inlined_at, scope, line };
            self.debug.function.frames.push(frame);
        }
    }

    fn emit_scope(&mut self, symbols: &DebugSymbols, block: Word) {
        let Some(&frame) = self.debug.function.frames.last() else { return };
        let id = self.get_scope_id(symbols, frame.function_id, frame.scope);
        let state = &mut self.debug.function;
        if std::mem::replace(&mut state.block, block) != block {
            (state.scope, state.line, state.executed_line) = (None, None, None);
        }
        self.switch_scope(id, frame.inlined_at);
    }

    fn switch_scope(&mut self, id: Word, inlined_at: Option<Word>) {
        let scope = Some((id, inlined_at));
        if std::mem::replace(&mut self.debug.function.scope, scope) != scope {
            match inlined_at {
                Some(inlined_at) => self.emit_debug(DebugOp::DebugScope, &[id, inlined_at]),
                None => self.emit_debug(DebugOp::DebugScope, &[id]),
            }
        }
    }

    fn emit_debug_line(&mut self, line: Option<Line>) {
        if self.debug.function.line.replace(line) == Some(line) {
            return;
        }
        match line.map(|line| self.get_location_ids(line)) {
            Some([source, line, column]) => {
                self.emit_debug(DebugOp::DebugLine, &[source, line, line, column, column]);
            }
            None => self.emit_debug(DebugOp::DebugNoLine, &[]),
        }
    }

    /// Emits an `Op::DebugValue` or an `Op::DebugDeclare` of the local at `declaration`.
    #[cold]
    pub fn bind_local(&mut self, declaration: InstId, operands: &[Value]) {
        let &[operand] = operands else { return self.report_unlowered(operands) };
        let Some(symbols) = self.options.debug_info.and_then(|info| info.symbols.as_ref()) else {
            return;
        };
        let Some(local) = symbols.locals.get(&declaration) else { return };
        let function = symbols.scopes[local.scope].function;
        let frames = &self.debug.function.frames;
        let Some(&frame) = frames.iter().rfind(|frame| frame.function == function) else { return };

        // `DebugDeclare` takes only a whole variable. A pointer into one is a value.
        let ty = self.module.type_of(operand);
        let is_access_chain =
            operand.as_inst().is_some_and(|id| self.module.code[id].op == ir::Op::AccessChain);
        let (op, ty) = match ty.is_pointer() && !is_access_chain {
            true => (DebugOp::DebugDeclare, ty.pointee()),
            false => (DebugOp::DebugValue, ty),
        };
        let (name, ty) = (self.get_string_id(local.name.text), self.get_debug_type_id(symbols, ty));
        let [source, line, column] = self.get_location_ids(local.name.line);
        let scope = self.get_scope_id(symbols, frame.function_id, local.scope);
        let flags = self.get_u32_constant(flags::LOCAL);
        let operands: &[Word] = match local.argument_number {
            Some(number) => {
                &[name, ty, source, line, column, scope, flags, self.get_u32_constant(number)]
            }
            None => &[name, ty, source, line, column, scope, flags],
        };
        let variable = self.intern_debug(DebugOp::DebugLocalVariable, operands);
        let expression = self
            .debug
            .expression_id
            .unwrap_or_else(|| self.declare_debug(DebugOp::DebugExpression, &[]));
        self.debug.expression_id = Some(expression);
        let operand = self.get_value_id(operand);
        // RenderDoc applies a binding only within the scope that is current at the instruction.
        self.switch_scope(scope, frame.inlined_at);
        self.emit_debug(op, &[variable, operand, expression]);
    }
}
