//! The interpretation of calls, branches and loops.

use super::Interpreter;
use super::bits::Bits;
use super::slice::get_space;
use super::state::{Flow, State};
use super::values::AbstractValue;
use smallvec::SmallVec;
use wgslc_ir::{
    AddressSpace, BinaryOp, Builtin, FunctionFlags, FunctionId, InstId, InstRange, Marker, Op,
    Value,
};

/// Bounds the recursion of the interpreter.
const MAX_DEPTH: u32 = 48;

/// The activation of a function.
struct Frame {
    body: InstRange,
    /// The states on the edges to the innermost `break` and `continue` targets, and to the exit.
    at_break: Flow,
    at_continue: Flow,
    at_return: Flow,
    return_value: AbstractValue,
    /// The loops whose unrolling has added no write, so that `n` nested ones do not run `2^n` times.
    rolled_loops: SmallVec<[InstId; 4]>,
}

/// What the instructions of a loop can do.
#[derive(Default)]
struct LoopEffects {
    /// The function and private variables that it may write, other than by name in a callee.
    written_locals: SmallVec<[Value; 8]>,
    has_call: bool,
    may_add_writes: bool,
    /// Whether it has a workgroup access, a barrier or a `return`.
    is_relevant: bool,
}

impl Interpreter<'_> {
    /// Runs the function `id`. `get_argument` takes the position of a parameter.
    pub(super) fn run_function(
        &mut self,
        id: FunctionId,
        get_argument: &dyn Fn(&mut Self, usize) -> AbstractValue,
    ) -> AbstractValue {
        let body = self.slice.bodies[id];
        let mut start = body.start;
        while start < body.end && matches!(self.slice.code[start].op, Op::Param(_)) {
            self.results[start] = get_argument(self, body.position(start));
            start = start.next();
        }
        self.consume_fuel(body.position(start));
        let (at_break, at_continue, at_return, return_value, rolled_loops) = Default::default();
        let mut frame =
            Frame { body, at_break, at_continue, at_return, return_value, rolled_loops };
        self.run_block(&mut frame, start);
        self.merge_flow(frame.at_return);
        if let Some(state) = &mut self.flow {
            state.locals.retain(|entry| !entry.0.as_inst().is_some_and(|id| body.contains(id)));
        }
        match self.source.functions[id].flags.contains(FunctionFlags::NESTED_RETURN) {
            true => AbstractValue::Unknown,
            false => frame.return_value,
        }
    }

    fn join_flows(&mut self, left: Flow, right: Flow) -> Flow {
        match (left, right) {
            (Some(mut left), Some(right)) => {
                let local_count = left.locals.len();
                self.consume_fuel(1 + local_count * (right.locals.len() + 8) / 4);
                self.consume_varying_fuel();
                if self.remaining != 0 {
                    left.merge(&right, &mut self.values, &mut self.writes);
                }
                Some(left)
            }
            (left, right) => left.or(right),
        }
    }

    /// Adds the paths of `other` to the current ones.
    fn merge_flow(&mut self, other: Flow) {
        let current = self.flow.take();
        self.flow = self.join_flows(current, other);
    }

    /// Ends the current paths with a branch to `target`.
    fn branch_to(&mut self, target: &mut Flow) {
        let current = self.flow.take();
        *target = self.join_flows(target.take(), current);
    }

    /// Returns the paths on which `condition` may equal `when`, and keeps those on which it may not.
    fn split_flow(&mut self, condition: AbstractValue, when: bool) -> Flow {
        let AbstractValue::Scalar(bits) = condition else { return self.flow.clone() };
        if let Bits::Uniform(value) = bits {
            return self.flow.take_if(|_| (value != 0) == when);
        }
        self.consume_varying_fuel();
        let state = self.flow.as_mut()?;
        let is_true = self.values.tables.select_unequal(bits, 0).intersection(&state.active);
        let is_false = state.active.difference(&is_true);
        let (taken, not_taken) = if when { (is_true, is_false) } else { (is_false, is_true) };
        if not_taken.is_empty() {
            return self.flow.take();
        }
        state.active = not_taken;
        (!taken.is_empty()).then(|| Box::new(State { active: taken, ..State::clone(state) }))
    }

    /// Runs from `id` to the end of its block. Returns the marker there, or the end of the function
    /// once no variable remains.
    fn run_block(&mut self, frame: &mut Frame, mut id: InstId) -> InstId {
        let (code, end) = (&self.slice.code, frame.body.end);
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            self.remaining = 0;
        }
        while id < end && self.remaining != 0 {
            if self.flow.is_none() {
                id = self.skip_block(InstRange { start: id, end });
                break;
            }
            self.consume_fuel(1);
            let (op, operands) = (code[id].op, code.operands(id));
            match (op.as_marker(), op) {
                (Some(Marker::NextBlock(_) | Marker::End), _) => break,
                (Some(Marker::Header(_)), Op::Loop) => id = self.run_loop(frame, id),
                (Some(Marker::Header(_)), Op::Switch) => id = self.run_switch(frame, id),
                (Some(Marker::Header(_)), _) => id = self.run_branch(frame, id),
                (None, Op::Break) => self.branch_to(&mut frame.at_break),
                (None, Op::Continue) => self.branch_to(&mut frame.at_continue),
                (None, Op::Return) => {
                    if let Some(&value) = operands.first() {
                        frame.return_value = self.get_operand(value);
                    }
                    self.branch_to(&mut frame.at_return);
                }
                (None, Op::BreakIf { when }) => {
                    let condition = self.get_operand(operands[0]);
                    let exiting = self.split_flow(condition, when);
                    frame.at_break = self.join_flows(frame.at_break.take(), exiting);
                }
                (None, Op::Call(callee)) => {
                    self.results[id] =
                        self.run_function(callee, &|this, index| this.get_operand(operands[index]));
                }
                (None, _) => self.results[id] = self.run_inst(id),
            }
            id = id.next();
        }
        self.depth -= 1;
        if self.remaining == 0 { end } else { id }
    }

    fn skip_block(&mut self, rest: InstRange) -> InstId {
        // Nothing needs the position after the outermost block.
        if self.depth == 1 {
            return rest.end;
        }
        let end = self.slice.code.find_block_end(rest);
        self.consume_fuel(rest.position(end) / 4);
        end
    }

    /// Runs the `If` or `ShortCircuit` at `header`, and returns its end marker.
    fn run_branch(&mut self, frame: &mut Frame, header: InstId) -> InstId {
        let code = &self.slice.code;
        let condition = self.get_operand(code.operands(header)[0]);
        let is_or = code[header].op == Op::ShortCircuit(BinaryOp::LogicalOr);
        let mut other = self.split_flow(condition, is_or);
        let mut marker = self.run_block(frame, header.next());
        let is_skipped = self.flow.is_none();
        if self.remaining != 0 && code[marker].op == Op::Else {
            std::mem::swap(&mut self.flow, &mut other);
            marker = self.run_block(frame, marker.next());
        }
        self.merge_flow(other);
        if let Op::ShortCircuit(op) = code[header].op
            && self.remaining != 0
        {
            self.results[marker] = match is_skipped {
                true => condition,
                false => {
                    let right = self.get_operand(code.operands(marker)[1]);
                    self.apply_binary(op, condition, right, false)
                }
            };
        }
        marker
    }

    /// Any invocation may take any clause.
    fn run_switch(&mut self, frame: &mut Frame, header: InstId) -> InstId {
        let (outer_break, at_header) = (frame.at_break.take(), self.flow.take());
        let mut marker = header.next();
        while self.remaining != 0 && self.slice.code[marker].op != Op::End {
            self.flow.clone_from(&at_header);
            marker = self.run_block(frame, marker.next());
            self.branch_to(&mut frame.at_break);
        }
        self.flow = std::mem::replace(&mut frame.at_break, outer_break);
        marker
    }

    /// Unrolls the loop while that adds writes. Then one iteration, in which the variables that the
    /// loop writes are unknown, stands for the rest: a later one starts with at least its writes.
    fn run_loop(&mut self, frame: &mut Frame, header: InstId) -> InstId {
        let (effects, end) = self.scan_loop(InstRange { start: header, ..frame.body });
        if !effects.is_relevant && !effects.has_call {
            self.forget_locals(&effects);
            return end;
        }
        let outer_targets = (frame.at_break.take(), frame.at_continue.take());
        self.consume_fuel(frame.rolled_loops.len() / 8);
        let is_unrolled = effects.may_add_writes && !frame.rolled_loops.contains(&header);
        let (mut is_unrolling, mut has_added_writes) = (is_unrolled, false);
        while let Some(state) = self.flow.as_ref().filter(|_| self.remaining != 0) {
            let (writes, initialized) = (state.writes, state.initialized);
            if !is_unrolling {
                self.forget_locals(&effects);
            }
            let continuing = self.run_block(frame, header.next());
            self.merge_flow(frame.at_continue.take());
            self.run_block(frame, continuing.next());
            if !is_unrolling {
                break;
            }
            let Some(state) = &self.flow else {
                has_added_writes = true;
                break;
            };
            // The later writes of an invocation that may have exited do not count after the loop.
            let may_all_have_exited = (frame.at_break.as_ref())
                .is_some_and(|exited| state.active.difference(&exited.active).is_empty());
            is_unrolling = state.writes != writes && !may_all_have_exited;
            has_added_writes |= (state.writes, state.initialized) != (writes, initialized);
        }
        if is_unrolled && !has_added_writes {
            frame.rolled_loops.push(header);
        }
        self.flow = frame.at_break.take();
        (frame.at_break, frame.at_continue) = outer_targets;
        end
    }

    fn forget_locals(&mut self, effects: &LoopEffects) {
        let Some(state) = &mut self.flow else { return };
        let local_count = state.locals.len();
        state.locals.retain(|(variable, _)| {
            let is_private = variable.as_inst().is_none();
            !(is_private && effects.has_call)
                && effects.written_locals.binary_search(variable).is_err()
        });
        self.consume_fuel(local_count);
    }

    /// Returns the effects of the loop at the start of `rest`, and its `End`.
    fn scan_loop(&mut self, rest: InstRange) -> (LoopEffects, InstId) {
        let code = &self.slice.code;
        let mut end = rest.start;
        while code[end].op != Op::End {
            end = code.find_block_end(InstRange { start: end.next(), ..rest });
        }
        self.consume_fuel(rest.position(end) / 2);
        let mut effects = LoopEffects::default();
        for id in (InstRange { end, ..rest }).ids() {
            let op = code[id].op;
            match op {
                Op::Return | Op::Builtin(Builtin::WorkgroupBarrier) => effects.is_relevant = true,
                Op::Call(_) => (effects.has_call, effects.may_add_writes) = (true, true),
                Op::Load | Op::Store | Op::Builtin(_) | Op::SubgroupMatrix(_) => {}
                _ => continue,
            }
            for &operand in code.operands(id) {
                match get_space(self.get_type(operand)) {
                    Some(AddressSpace::Workgroup) => {
                        effects.is_relevant = true;
                        effects.may_add_writes |=
                            matches!(op, Op::Store | Op::Builtin(Builtin::AtomicStore));
                    }
                    Some(AddressSpace::Function | AddressSpace::Private)
                        if !matches!(op, Op::Load) =>
                    {
                        effects.written_locals.push(self.find_variable(operand));
                    }
                    _ => {}
                }
            }
        }
        effects.written_locals.sort_unstable();
        (effects, end)
    }

    /// The function or private variable that `pointer` points into, in the current activation.
    fn find_variable(&mut self, mut pointer: Value) -> Value {
        let code = &self.slice.code;
        while let Some(id) = pointer.as_inst().filter(|_| self.remaining != 0) {
            self.consume_fuel(1);
            match (code[id].op, self.results[id]) {
                (Op::Let(_) | Op::AccessIndex(_) | Op::AccessDynamic, _) => {
                    pointer = code.operands(id)[0]
                }
                (
                    Op::Param(_),
                    AbstractValue::Local(variable) | AbstractValue::LocalElement(variable, _),
                ) => {
                    return variable;
                }
                _ => break,
            }
        }
        pointer
    }
}
