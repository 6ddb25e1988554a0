//! Lowering of a function body with the instructions that describe it to a debugger.

use super::{FunctionLowering, LoweredOperand};
use wgslc_ir::{FunctionId, InstId, InstRange, Op};

impl FunctionLowering<'_> {
    /// Lowers `body`, the part of `function` after its parameters, one instruction at a time.
    #[cold]
    pub(super) fn lower_with_debug_info(&mut self, function: FunctionId, mut body: InstRange) {
        let source = self.source;
        source.parameters(function).for_each(|parameter| self.describe_declaration(parameter));
        while body.start < body.end && !self.b.is_out_of_fuel() {
            if !self.b.is_reachable() {
                body.start = source.code.find_block_end(body);
                if body.start == body.end {
                    break;
                }
            }
            let (id, op) = (body.start, source.code[body.start].op);
            if needs_step(op, self.options.optimize) {
                self.b.span = source.code[id].span;
                self.b.emit_void(Op::DebugStep, &[]);
            }
            body.start = self.lower_until(body, id.next());
            if matches!(op, Op::Let(_) | Op::Var(_)) && !self.b.is_out_of_fuel() {
                self.describe_declaration(id);
            }
        }
    }

    /// Binds the lowered `Param`, `Let` or `Var` at `declaration` to its value or its memory.
    fn describe_declaration(&mut self, declaration: InstId) {
        self.b.span = self.source.code[declaration].span;
        let (op, operand) = match self.resolve_operand(declaration.into()) {
            LoweredOperand::Value(value) => (Op::DebugValue(declaration), Some(value)),
            LoweredOperand::Path(path) => {
                (Op::DebugDeclare(declaration), self.memory.emit_debug_pointer(&mut self.b, path))
            }
            LoweredOperand::Void | LoweredOperand::InMemory(_) => return,
        };
        if let Some(operand) = operand {
            self.b.emit_void(op, &[operand]);
        }
    }
}

/// Whether `op` ends a statement that may lower to no instruction of its own. Optimized code marks
/// only calls, whose location an inlined body needs.
fn needs_step(op: Op, is_optimized: bool) -> bool {
    let may_be_folded = matches!(
        op,
        Op::Let(_)
            | Op::If
            | Op::BreakIf { .. }
            | Op::Break
            | Op::Continue
            | Op::Return
            | Op::Discard
    );
    if is_optimized { matches!(op, Op::Call(_)) } else { may_be_folded }
}
