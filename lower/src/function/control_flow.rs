//! Lowering of structured control flow, with constant branch folding and if-conversion of
//! short-circuiting operators.

use super::{FunctionLowering, LoweredOperand};
use wgslc_ir::{BinaryOp, BlockKind, InstId, InstRange, Op, Value};

/// How an open construct of the source function is lowered.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SourceConstruct {
    If,
    /// An `If` with a constant condition, of which one block is emitted without markers.
    FoldedIf,
    Switch {
        earlier_returns: u32,
    },
    Loop {
        earlier_returns: u32,
    },
    /// `&&` or `||` whose left operand is a constant. `is_decided` if that is also the result.
    FoldedShortCircuit {
        is_decided: bool,
    },
    ShortCircuit {
        op: BinaryOp,
        header: InstId,
    },
}

impl FunctionLowering<'_> {
    /// Lowers the control-flow instruction at the start of `rest`, and returns the next to lower.
    pub(super) fn lower_control_flow(&mut self, rest: InstRange) -> InstId {
        let id = rest.start;
        let operands = self.source.code.operands(id);
        let earlier_returns = self.returns.count_nested_returns();
        match self.source.code[id].op {
            Op::If => return self.lower_if(rest, operands[0]),
            Op::Else if self.constructs.innermost() == Some(&SourceConstruct::FoldedIf) => {
                return self.skip_block(rest);
            }
            Op::Else => _ = self.b.begin_else(),
            Op::Switch => {
                let selector = self.get_value(operands[0]);
                self.b.begin_switch(selector);
                self.constructs.push(BlockKind::Case, SourceConstruct::Switch { earlier_returns });
            }
            Op::Case { is_default } => self.b.begin_case(is_default, operands),
            Op::Loop => {
                self.loops.begin_loop(
                    &mut self.b,
                    &mut self.memory,
                    &mut self.operands,
                    self.source,
                    rest,
                );
                self.constructs
                    .push(BlockKind::LoopBody, SourceConstruct::Loop { earlier_returns });
            }
            Op::Continuing => self.b.begin_continuing(),
            Op::End => self.end_construct(),
            Op::BreakIf { when } => {
                let condition = self.get_value(operands[0]);
                self.loops.lower_exit_test(&mut self.b, &mut self.memory, condition, when);
            }
            op @ (Op::Break | Op::Continue) => {
                self.memory.record_control_transfer(&self.b);
                self.b.emit_terminator(op, &[]);
            }
            Op::Return => {
                let value = operands.first().map(|&value| self.get_value(value));
                let is_in_breakable = self.is_in_breakable();
                self.returns.lower_return(&mut self.b, &mut self.memory, value, is_in_breakable);
            }
            Op::Discard => {
                self.discard.lower_discard(&mut self.b, &mut self.memory, &mut self.callees, id)
            }
            Op::ShortCircuit(op) => return self.begin_short_circuit(rest, op, operands[0]),
            Op::EndShortCircuit => {
                let result = self.end_short_circuit(operands[0], operands[1]);
                self.operands.set_result(id, LoweredOperand::Value(result));
            }
            op => unreachable!("{op:?} is not in the checked form"),
        }
        id.next()
    }

    fn is_in_breakable(&self) -> bool {
        self.constructs.break_target().is_some()
    }

    /// The end of the block that begins with the marker at the start of `rest`.
    fn skip_block(&self, rest: InstRange) -> InstId {
        self.source.code.find_block_end(InstRange { start: rest.start.next(), ..rest })
    }

    fn lower_if(&mut self, rest: InstRange, condition: Value) -> InstId {
        let condition = self.get_value(condition);
        if let Some(is_taken) = self.b.as_bool(condition) {
            self.constructs.push(BlockKind::Then, SourceConstruct::FoldedIf);
            if is_taken {
                return rest.start.next();
            }
            let marker = self.skip_block(rest);
            return if self.source.code[marker].op == Op::Else { marker.next() } else { marker };
        }
        if let Some((when, end)) = self.match_exit_test(rest) {
            self.loops.lower_exit_test(&mut self.b, &mut self.memory, condition, when);
            return end.next();
        }
        self.b.begin_if(condition);
        self.constructs.push(BlockKind::Then, SourceConstruct::If);
        rest.start.next()
    }

    /// Matches `if c { break; }` and `if c {} else { break; }` directly in a loop body. Returns the
    /// value of `c` that exits, and the `End`.
    fn match_exit_test(&self, rest: InstRange) -> Option<(bool, InstId)> {
        if self.b.block_kind() != Some(BlockKind::LoopBody) {
            return None;
        }
        let mut following = rest.ids().skip(1).map(|id| (self.source.code[id].op, id));
        match (following.next()?, following.next()?) {
            ((Op::Break, _), (Op::End, end)) => Some((true, end)),
            ((Op::Else, _), (Op::Break, _)) => Some((false, following.next()?.1)),
            _ => None,
        }
    }

    fn end_construct(&mut self) {
        let construct = self.constructs.pop();
        let (is_in_breakable, b, memory) = (self.is_in_breakable(), &mut self.b, &mut self.memory);
        match construct {
            SourceConstruct::If => b.end_construct(),
            SourceConstruct::Switch { earlier_returns } => {
                let can_complete = b.can_complete_normally();
                b.end_construct();
                self.returns.propagate_returns(b, memory, earlier_returns, can_complete);
            }
            SourceConstruct::Loop { earlier_returns } => {
                let can_complete = self.loops.end_loop(b, memory);
                self.returns.propagate_returns(b, memory, earlier_returns, can_complete);
                // The checker drops the code after an infinite loop, so the guard's exit returns.
                if !can_complete && b.is_reachable() && !b.is_in_continuing() {
                    self.returns.emit_default_return(b, memory, is_in_breakable);
                }
            }
            SourceConstruct::FoldedIf => {}
            SourceConstruct::FoldedShortCircuit { .. } | SourceConstruct::ShortCircuit { .. } => {
                unreachable!("`EndShortCircuit` ends this construct")
            }
        }
    }

    fn begin_short_circuit(&mut self, rest: InstRange, op: BinaryOp, left: Value) -> InstId {
        let left = self.get_value(left);
        let is_or = op == BinaryOp::LogicalOr;
        let is_decided = self.b.as_bool(left).map(|left| left == is_or);
        let construct = match is_decided {
            Some(is_decided) => SourceConstruct::FoldedShortCircuit { is_decided },
            None => {
                SourceConstruct::ShortCircuit { op, header: self.b.begin_short_circuit(op, left) }
            }
        };
        self.constructs.push(BlockKind::ShortCircuit, construct);
        if is_decided == Some(true) { self.skip_block(rest) } else { rest.start.next() }
    }

    fn end_short_circuit(&mut self, left: Value, right: Value) -> Value {
        let left = self.get_value(left);
        let (op, header) = match self.constructs.pop() {
            SourceConstruct::ShortCircuit { op, header } => (op, header),
            SourceConstruct::FoldedShortCircuit { is_decided: true } => return left,
            _ => return self.get_value(right),
        };
        let right = self.get_value(right);
        self.b.end_short_circuit(op, header, [left, right], self.options.safety)
    }
}
