//! Abstract interpretation of one iteration of a lowered loop, along all of its paths. It finds how
//! one location changes, and how the paths relate to one exit test.

use super::evolution::{Evolution, EvolutionAnalysis};
use super::location::{Location, StoredValue, get_stored_value};
use super::{ExitTest, LoweredLoop};
use crate::builder::Builder;
use wgslc_ir::{BlockKind, ConstructStack, InstId, Op};

/// The result of the exit test on every path to a point.
#[derive(Clone, Copy, PartialEq, Eq)]
enum TestResult {
    Unknown,
    Continues,
    Exits,
}

#[derive(Clone, Copy)]
struct State {
    content: Evolution,
    test_result: TestResult,
}

/// The states of the edges of an open construct. `None` is unreachable.
#[derive(Clone, Copy, Default)]
struct Edges {
    /// To the `Else` block, or to each `Case`.
    alternative: Option<State>,
    continuing: Option<State>,
    merge: Option<State>,
}

pub struct Iteration {
    pub analysis: EvolutionAnalysis,
    /// The content of the location at the back edge.
    pub step: Evolution,
    /// Whether every path to the back edge passes the test.
    pub is_always_tested: bool,
    /// Whether the loop can exit without failing the test.
    pub has_other_exit: bool,
    /// Whether code runs between a failed test and the exit. It may rely on the test's result.
    pub has_exit_code: bool,
}

struct Interpreter<'a> {
    b: &'a mut Builder,
    test: ExitTest,
    /// An `If` whose condition is known, and that value.
    known_branch: Option<(InstId, bool)>,
    state: Option<State>,
    /// The analyzed loop is at index 0.
    constructs: ConstructStack<Edges>,
    is_valid: bool,
    result: Iteration,
}

impl LoweredLoop {
    pub(super) fn analyze_iteration(
        &self,
        b: &mut Builder,
        location: Location,
        test: ExitTest,
        known_branch: Option<(InstId, bool)>,
    ) -> Iteration {
        let mut interpreter = Interpreter {
            b,
            test,
            known_branch,
            state: Some(State { content: Evolution::START, test_result: TestResult::Unknown }),
            constructs: ConstructStack::default(),
            is_valid: true,
            result: Iteration {
                analysis: EvolutionAnalysis { location, loads: Vec::new() },
                step: Evolution::Unknown,
                is_always_tested: false,
                has_other_exit: false,
                has_exit_code: false,
            },
        };
        self.scan_instructions().for_each(|id| interpreter.interpret_inst(id));
        if self.back_edge_condition.is_some() {
            interpreter.interpret_break_if(self.end, true);
        }
        if let Some(state) = interpreter.state.filter(|_| interpreter.is_valid) {
            interpreter.result.step = state.content;
            interpreter.result.is_always_tested = state.test_result == TestResult::Continues;
        }
        interpreter.result
    }
}

impl Interpreter<'_> {
    #[inline]
    fn interpret_inst(&mut self, id: InstId) {
        let op = self.b.module.code[id].op;
        let is_exiting = self.state.is_some_and(|state| state.test_result == TestResult::Exits);
        if is_exiting && !matches!(op, Op::Nop | Op::Else | Op::End | Op::Break | Op::Return) {
            self.result.has_exit_code = true;
        }
        match op {
            Op::Binary(_)
            | Op::Extract(_)
            | Op::AccessChain
            | Op::Bitcast
            | Op::Construct
            | Op::Swizzle(_)
            | Op::Convert => {}
            Op::If => {
                let [alternative, state] = [false, true].map(|taken| self.follow_branch(id, taken));
                self.constructs.push(BlockKind::Then, Edges { alternative, ..Edges::default() });
                self.state = state;
            }
            Op::Switch => {
                let alternative = self.state.take();
                self.constructs.push(BlockKind::Case, Edges { alternative, ..Edges::default() });
            }
            Op::Loop => self.constructs.push(BlockKind::LoopBody, Edges::default()),
            Op::Else | Op::Case { .. } => {
                self.add_merge_edge(self.constructs.depth() - 1, self.state);
                self.state = self.constructs.innermost_mut().alternative;
                if op == Op::Else {
                    self.constructs.begin_block(BlockKind::Else);
                }
            }
            Op::Continuing => {
                let continuing = self.constructs.innermost_mut().continuing;
                self.state = self.join_states(self.state, continuing);
            }
            Op::End => self.end_construct(),
            Op::Break => {
                let state = self.state.take();
                self.add_merge_edge(self.constructs.break_target().expect("a loop is open"), state);
            }
            Op::BreakIf { when } => self.interpret_break_if(id, when),
            Op::Continue => {
                let (index, state) = (self.constructs.continue_target(), self.state.take());
                let index = index.expect("a loop is open");
                self.constructs[index].continuing =
                    self.join_states(self.constructs[index].continuing, state);
            }
            Op::Return | Op::Kill => {
                let state = self.state.take();
                self.add_merge_edge(0, state);
            }
            _ => self.interpret_access(id, op),
        }
    }

    fn interpret_access(&mut self, id: InstId, op: Op) {
        let (Some(state), analysis) = (&mut self.state, &mut self.result.analysis) else { return };
        let variable = analysis.location.variable;
        if op == Op::Load {
            if self.b.get_base_pointer(self.b.module.code.operands(id)[0]) == variable {
                analysis.loads.push((id, state.content));
            }
        } else if self.b.may_write(id, variable) {
            let content = match get_stored_value(self.b, id, analysis.location) {
                StoredValue::Unchanged => return,
                StoredValue::Value(value) => analysis.evaluate(self.b, value),
                StoredValue::Unknown => Evolution::Unknown,
            };
            // A nested loop is interpreted once, so its state must be a fixed point.
            self.is_valid &=
                self.constructs.continue_target() == Some(0) || content == state.content;
            state.content = content;
        }
    }

    /// The state on the edge that the branch `id` takes if its condition equals `condition`.
    fn follow_branch(&self, id: InstId, condition: bool) -> Option<State> {
        let state = self.state.filter(|_| self.known_branch != Some((id, !condition)))?;
        let test_result = match self.test.branch == id {
            true if condition == self.test.continues_when => TestResult::Continues,
            true => TestResult::Exits,
            false => state.test_result,
        };
        Some(State { test_result, ..state })
    }

    fn interpret_break_if(&mut self, id: InstId, when: bool) {
        self.add_merge_edge(self.constructs.depth() - 1, self.follow_branch(id, when));
        self.state = self.follow_branch(id, !when);
    }

    fn add_merge_edge(&mut self, index: usize, state: Option<State>) {
        if index == 0 {
            self.result.has_other_exit |=
                state.is_some_and(|state| state.test_result != TestResult::Exits);
        } else {
            self.constructs[index].merge = self.join_states(self.constructs[index].merge, state);
        }
    }

    fn end_construct(&mut self) {
        let (kind, edges) = (self.constructs.block_kind(), self.constructs.pop());
        let fallthrough = match kind {
            Some(BlockKind::Then) => self.join_states(self.state, edges.alternative),
            Some(BlockKind::LoopBody) => None,
            _ => self.state,
        };
        self.state = self.join_states(edges.merge, fallthrough);
    }

    fn join_states(&mut self, first: Option<State>, second: Option<State>) -> Option<State> {
        let (Some(first), Some(second)) = (first, second) else { return first.or(second) };
        let is_same_result = first.test_result == second.test_result;
        Some(State {
            content: first.content.join(self.b, second.content),
            test_result: if is_same_result { first.test_result } else { TestResult::Unknown },
        })
    }
}
