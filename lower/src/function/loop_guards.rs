//! Loop bounding. A driver may assume that a loop terminates, and delete the bounds checks around
//! one that does not (WGSL: Loop Statement). A loop without a
//! [termination proof](super::termination) gets a 64-bit iteration counter that exits it.

use super::loop_induction::{InductionAnalysis, InductionVariable};
use super::loop_summary::LoopSummaries;
use super::operands::OperandMap;
use super::termination::{LoweredLoop, Termination};
use crate::Safety;
use crate::builder::{Builder, InsertionPoint};
use crate::memory::Memory;
use crate::subgroup_matrix::Progression;
use wgslc_ir::{BinaryOp, BlockKind, InstId, InstRange, Module, Op, Scalar, TypeId, Value};

/// The number of candidate induction variables that are tracked for one loop.
const MAX_INDUCTION_VARIABLES: usize = 4;

pub struct LoopGuards {
    is_enabled: bool,
    summaries: LoopSummaries,
    open_loops: Vec<OpenLoop>,
    /// See [`LoweredLoop::scanned_count`].
    scanned_count: usize,
}

struct OpenLoop {
    /// The lowered `Loop`.
    header: InstId,
    induction_variables: [Option<InductionVariable>; MAX_INDUCTION_VARIABLES],
    /// Whether an induction variable ends it, as in most `for` loops. It then needs no other proof.
    is_counted: bool,
    /// The first `BreakIf` that every iteration executes.
    first_exit: Option<InstId>,
    /// The condition of `break if`, deferred so that the counter's test can share its branch.
    back_edge_condition: Option<Value>,
}

impl LoopGuards {
    pub fn new(safety: Safety) -> Self {
        Self {
            is_enabled: safety.loop_bounds,
            summaries: LoopSummaries::default(),
            open_loops: Vec::new(),
            scanned_count: 0,
        }
    }

    /// Begins the source loop at the start of `rest`.
    pub fn begin_loop(
        &mut self,
        b: &mut Builder,
        memory: &mut Memory,
        operands: &mut OperandMap,
        source: &Module,
        rest: InstRange,
    ) {
        let summary = self.summaries.get_summary(source, rest);
        let writes = self.summaries.get_writes(summary.range);
        let mut analysis = InductionAnalysis { b, memory, operands, source, summary };

        let mut induction_variables = [None; MAX_INDUCTION_VARIABLES];
        let updates =
            writes.iter().rev().filter(|write| write.unconditional_in == Some(rest.start));
        let candidates = updates.filter_map(|write| analysis.match_update(write.inst));
        for (slot, candidate) in induction_variables.iter_mut().zip(candidates) {
            *slot = Some(candidate);
        }

        // A later iteration reads the writes of an earlier one.
        for write in writes {
            let Some(root) = analysis.get_invariant_path(write.root) else { continue };
            analysis.memory.invalidate_root(root);
            for slot in &mut induction_variables {
                slot.take_if(|variable| {
                    variable.update != write.inst
                        && analysis.memory.get_root_path(variable.path)
                            == analysis.memory.get_root_path(root)
                });
            }
        }
        if summary.has_call {
            memory.invalidate_globals();
        } else {
            memory.invalidate_shared();
        }
        self.open_loops.push(OpenLoop {
            header: b.begin_loop(&[]),
            induction_variables,
            is_counted: false,
            first_exit: None,
            back_edge_condition: None,
        });
    }

    /// The induction variables of the open loops that have a constant increment.
    pub fn list_progressions(&self, memory: &Memory) -> Vec<Progression> {
        let variables = self.open_loops.iter().flat_map(|open| {
            let variables = open.induction_variables.iter().flatten();
            variables.filter_map(|variable| variable.as_progression(memory, open.header))
        });
        variables.collect()
    }

    /// Exits the innermost loop if `condition` equals `when`.
    pub fn lower_exit_test(
        &mut self,
        b: &mut Builder,
        memory: &mut Memory,
        condition: Value,
        when: bool,
    ) {
        memory.record_control_transfer(b);
        let current = self.open_loops.last_mut().expect("a loop is open");
        if b.block_kind() == Some(BlockKind::Continuing) {
            current.back_edge_condition = Some(condition);
            return;
        }
        let is_unconditional = b.is_executed_every_iteration();
        for variable in current.induction_variables.iter().flatten().filter(|_| is_unconditional) {
            current.is_counted |= variable.record_bound(b, memory, condition, !when);
        }
        let exit = b.emit_break_if(&[condition], when);
        if is_unconditional && b.as_bool(condition).is_none() {
            current.first_exit = current.first_exit.or(exit);
        }
    }

    /// Ends the innermost loop, and returns whether the source loop can complete normally.
    pub fn end_loop(&mut self, b: &mut Builder, memory: &mut Memory) -> bool {
        let mut current = self.open_loops.pop().expect("a loop is open");
        let can_complete_normally =
            b.can_complete_normally() || current.back_edge_condition.is_some();
        let range = InstRange { start: current.header, end: b.next_id() };
        // A loop whose continuing block is unreachable has one iteration.
        if self.is_enabled && b.is_reachable() && !current.is_counted {
            current.bound_iterations(b, memory, &mut self.scanned_count);
        }
        if self.open_loops.is_empty() {
            b.hoist_generated_code(range);
        }
        if let Some(condition) = current.back_edge_condition {
            b.emit_break_if(&[condition], true);
        }
        b.end_construct();
        can_complete_normally
    }
}

impl OpenLoop {
    fn bound_iterations(
        &mut self,
        b: &mut Builder,
        memory: &mut Memory,
        scanned_count: &mut usize,
    ) {
        let Self { header, back_edge_condition, .. } = *self;
        let end = b.next_id();
        let lowered = LoweredLoop {
            header,
            end,
            back_edge_condition,
            scanned_count: (*scanned_count).into(),
        };
        let termination = lowered.analyze_termination(b);
        *scanned_count = lowered.scanned_count.get();
        let (test, condition, start) = match termination {
            Termination::Proven => return,
            Termination::WithCondition(test, condition, start) => (test, condition, start),
            // Mesa 22 and 26 miscompute the iteration count of a loop that exits after a
            // wraparound. They do not analyze a test that also depends on the counter.
            Termination::NeedsWraparound(test) => {
                let (is_exhausted, start) = emit_counter_decrement(b, memory, header);
                let (operand, op) = match test.continues_when {
                    true => (b.emit_not(is_exhausted), BinaryOp::And),
                    false => (is_exhausted, BinaryOp::Or),
                };
                (test, b.emit_binary(op, test.condition, operand), start)
            }
            Termination::Unknown => return self.add_counter_exit(b, memory),
        };
        if test.branch == end {
            self.back_edge_condition = Some(condition);
        } else {
            b.set_operands(test.branch, &[condition]);
            move_instructions(b, start, InsertionPoint::Before(test.branch));
        }
    }

    fn add_counter_exit(&mut self, b: &mut Builder, memory: &mut Memory) {
        let (is_exhausted, start) = emit_counter_decrement(b, memory, self.header);
        // Next to an existing exit, the counter's exit has the same live values, which is cheaper.
        self.back_edge_condition = match (self.first_exit, self.back_edge_condition) {
            (Some(exit), _) => {
                b.emit_void(Op::BreakIf { when: true }, &[is_exhausted]);
                return move_instructions(b, start, InsertionPoint::After(exit));
            }
            (None, Some(condition)) => Some(b.emit_binary(BinaryOp::Or, condition, is_exhausted)),
            (None, None) => Some(is_exhausted),
        };
    }
}

/// Moves the instructions from `start` on to `point`.
fn move_instructions(b: &mut Builder, start: InstId, point: InsertionPoint) {
    InstRange { start, end: b.next_id() }.ids().for_each(|id| b.move_inst(id, point));
}

/// Decrements the counter of the loop at `header`, and returns whether it is exhausted and the first
/// instruction of the decrement. It counts down, because counting up hangs some Intel drivers.
fn emit_counter_decrement(b: &mut Builder, memory: &mut Memory, header: InstId) -> (Value, InstId) {
    let ty = TypeId::vector(Scalar::U32, 2);
    let (name, initial_count) = (b.add_name("loop_counter"), b.intern_splat(ty, u32::MAX));
    let variable = b.emit_variable(name, ty, None);
    let initialization = memory.store_untracked(b, variable, initial_count);
    b.move_inst(initialization, InsertionPoint::Before(header));

    let start = b.next_id();
    let count = b.emit_load(variable);
    let [low, high] = [0, 1].map(|index| b.emit_extract(count, index));
    // Both comparisons read the old count, so that neither depends on a subtraction.
    let [has_borrow, is_exhausted] =
        [low, high].map(|word| b.emit_binary_imm(BinaryOp::Equal, word, 0));
    let low = b.emit_binary_imm(BinaryOp::Subtract, low, 1);
    let (one, zero) = (b.intern_u32(1), b.intern_u32(0));
    let borrow = b.emit_select(has_borrow, one, zero);
    let high = b.emit_binary(BinaryOp::Subtract, high, borrow);
    let count = b.emit_construct(ty, &[low, high]);
    memory.store_untracked(b, variable, count);
    (is_exhausted, start)
}
