//! Inlining: the rewriter continues in the body of each callee that [`super::callees`] selects.

use super::Rewriter;
use super::callees::{CalleeInfo, ExitKind, Inlining};
use wgslc_ir::{Function, FunctionId, InstId, InstRange, Op, TypeId};

/// A call that is being inlined.
pub struct Frame {
    call: InstId,
    caller_rest: InstRange,
    exits: ExitKind,
}

impl Rewriter<'_> {
    /// The new id of a function that is kept. The first request queues it.
    pub(super) fn request_function(&mut self, old: FunctionId) -> FunctionId {
        self.callees[old].new_id.unwrap_or_else(|| {
            let new = self.b.module.functions.push(self.functions[old]);
            self.callees.worklist.push_back((old, new));
            *self.callees[old].new_id.insert(new)
        })
    }

    pub(super) fn rewrite_call(&mut self, call: InstId, callee: FunctionId) {
        let CalleeInfo { inlining, exits, .. } = self.callees[callee];
        let Function { return_type, body, .. } = self.functions[callee];
        if inlining == Inlining::Never {
            self.map_operands(call);
            for &argument in &self.operands {
                if self.b.type_of(argument).is_pointer() {
                    self.b.mark_read(argument);
                }
            }
            let op = Op::Call(self.request_function(callee));
            self.value_map[call] = Some(self.b.emit_impure(op, return_type, &self.operands));
            return;
        }
        self.frames.push(Frame { call, caller_rest: self.rest, exits });
        self.rest = body;
        for &argument in self.code.operands(call) {
            let parameter = self.rest.start;
            if self.variables.find_promoted(parameter).is_none() {
                self.value_map[parameter] = Some(self.map_value(argument));
            }
            self.rest.start = parameter.next();
        }
        self.initialize_variables(callee);
        if exits == ExitKind::InsideIf {
            self.begin_breakable_block(call);
        }
    }

    /// Applies the initializers of `function`, once per call. An inlined body may execute many
    /// times in its caller, so there an initializer becomes a store.
    pub(super) fn initialize_variables(&mut self, function: FunctionId) {
        for index in 0..self.callees.get_variables(function).len() {
            let id = self.callees.get_variables(function)[index];
            let &[initializer] = self.code.operands(id) else { continue };
            if let Some(variable) = self.variables.find_promoted(id) {
                self.store_promoted(variable, &[], initializer);
            } else if self.frames.is_empty() {
                self.declare_variable(id, Some(initializer));
            } else {
                let pointer = self.declare_variable(id, None);
                self.b.emit_void(Op::Store, &[pointer, initializer]);
            }
        }
    }

    /// Returns the value in `self.operands`, if there is one.
    pub(super) fn rewrite_return(&mut self) {
        match self.frames.last() {
            None => _ = self.b.emit_terminator(Op::Return, &self.operands),
            Some(Frame { exits: ExitKind::InsideIf, .. }) => self.emit_branch(Op::Break),
            Some(frame) => self.value_map[frame.call] = self.operands.first().copied(),
        }
    }

    /// Resumes the caller after an inlined body. Returns false if no call is being inlined.
    pub(super) fn return_to_caller(&mut self) -> bool {
        let Some(Frame { call, caller_rest, exits }) = self.frames.pop() else {
            return false;
        };
        if exits == ExitKind::InsideIf {
            self.end_construct();
            if self.code[call].ty != TypeId::VOID {
                self.value_map[call] = self.merge_points.results.first().copied();
            }
        }
        self.rest = caller_rest;
        true
    }
}
