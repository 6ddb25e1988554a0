//! The integer comparisons that dominating branches establish, for the [prover](super::prover).
//!
//! A fact never enters the stored bound of a value, so value numbering and code motion cannot carry
//! it out of its scope. Only the removal of a check depends on one. That marks each `If` from the
//! fact outwards, which is then never flattened.

use super::{Builder, UNBOUNDED};
use smallvec::SmallVec;
use wgslc_ir::{BinaryOp, Builtin, InstId, Op, Scalar, TypeId, UnaryOp, Value};

/// The number of operators that are visited in one condition.
const MAX_CONDITION_SIZE: u32 = 32;
/// The number of copies that a component is traced through.
const MAX_TRACED_COPIES: usize = 8;

/// A scalar, or a component of a vector. `i32` and `u32` values with the same bits are one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Component {
    pub value: Value,
    pub index: u8,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Relation {
    /// `left + gap <= right`, without wraparound.
    Ordered {
        gap: u8,
        is_signed: bool,
    },
    Equal,
    NotEqual,
}

/// A relation between two 32-bit integers.
#[derive(Clone, Copy)]
pub struct Fact {
    pub left: Component,
    pub relation: Relation,
    pub right: Component,
    /// The branch that establishes it.
    pub branch: InstId,
}

#[derive(Default)]
pub struct Facts {
    /// The facts that hold at the current position, innermost last.
    pub active: SmallVec<[Fact; 8]>,
    /// The last branch whose fact has removed a check.
    pub last_used_branch: Option<InstId>,
    /// Each `&&` and `||` of this function that is a phi, in order, with its operands.
    short_circuits: Vec<(InstId, BinaryOp, [Value; 2])>,
    /// The `If`s in the input of an optimizer pass that stand in for a check, in order.
    input_guards: Vec<InstId>,
}

impl Facts {
    pub fn begin_function(&mut self) {
        self.active.clear();
        self.short_circuits.clear();
    }
}

pub fn is_32_bit_integer(ty: TypeId) -> bool {
    matches!(ty.scalar(), Some(Scalar::U32 | Scalar::I32))
}

impl Builder {
    /// The source of component `index` of `value`, through swizzles, extracts and bitcasts.
    #[inline]
    pub(super) fn resolve_component(&self, value: Value, index: u8) -> Component {
        match self.get_definition(value) {
            Some((Op::Binary(_) | Op::Load, _)) | None => Component { value, index },
            Some(_) => self.trace_copies(value, index),
        }
    }

    fn trace_copies(&self, mut value: Value, mut index: u8) -> Component {
        let is_vector = |value| self.type_of(value).is_vector();
        for _ in 0..MAX_TRACED_COPIES {
            (value, index) = match self.get_definition(value) {
                Some((Op::Bitcast, &[source])) if is_32_bit_integer(self.type_of(source)) => {
                    (source, index)
                }
                Some((Op::Extract(index), &[vector])) if is_vector(vector) => (vector, index as u8),
                Some((Op::Swizzle(_), _)) => self.trace_component(value, index),
                Some((Op::Insert(inserted), &[vector, element])) => {
                    match inserted == index.into() {
                        true => (element, 0),
                        false => (vector, index),
                    }
                }
                Some((Op::Construct, operands)) => {
                    let mut components = operands.iter().flat_map(|&operand| {
                        (0..self.count_components(operand) as u8).map(move |index| (operand, index))
                    });
                    let Some(source) = components.nth(index.into()) else { break };
                    source
                }
                _ => break,
            };
        }
        Component { value, index }
    }

    /// Records that `phi` is `left && right` or `left || right`, as `op` says.
    pub fn record_short_circuit(&mut self, phi: Value, op: BinaryOp, operands: [Value; 2]) {
        let op = if op == BinaryOp::LogicalOr { BinaryOp::Or } else { BinaryOp::And };
        self.facts.short_circuits.extend(phi.as_inst().map(|phi| (phi, op, operands)));
    }

    /// The operator, `And` or `Or`, and the operands of the bool `condition` in any of its forms.
    /// The right operand need not dominate `condition`.
    pub fn split_logical(&self, condition: Value) -> Option<(BinaryOp, Value, Value)> {
        match self.get_definition(condition)? {
            (Op::Binary(op @ (BinaryOp::And | BinaryOp::Or)), &[left, right]) => {
                Some((op, left, right))
            }
            (Op::Builtin(Builtin::Select), &[if_false, if_true, selector])
                if self.type_of(condition) == TypeId::BOOL =>
            {
                match (self.as_bool(if_false), self.as_bool(if_true)) {
                    (Some(false), _) => Some((BinaryOp::And, selector, if_true)),
                    (_, Some(true)) => Some((BinaryOp::Or, selector, if_false)),
                    _ => None,
                }
            }
            (Op::Phi(_), _) => {
                let phis = &self.facts.short_circuits;
                let index = phis.binary_search_by_key(&condition.as_inst()?, |phi| phi.0).ok()?;
                let (_, op, [left, right]) = phis[index];
                Some((op, left, right))
            }
            _ => None,
        }
    }

    /// Records that the condition of `branch`, its first operand, equals `expected` from here on.
    pub(super) fn assume_condition(&mut self, branch: InstId, expected: bool) {
        let condition = self.module.code.operands(branch)[0];
        self.assume_component(branch, condition, 0, expected, &mut { MAX_CONDITION_SIZE });
    }

    fn assume_component(
        &mut self,
        branch: InstId,
        condition: Value,
        index: u8,
        expected: bool,
        fuel: &mut u32,
    ) {
        let Some(remaining) = fuel.checked_sub(1) else { return };
        *fuel = remaining;
        let Component { value, index } = self.resolve_component(condition, index);
        match self.get_definition(value) {
            Some((Op::Binary(op), &[left, right])) if op.is_comparison() => {
                self.assume_comparison(branch, op, [left, right], index, expected);
            }
            Some((Op::Unary(UnaryOp::Not), &[operand])) => {
                self.assume_component(branch, operand, index, !expected, fuel);
            }
            Some((Op::Builtin(reduction @ (Builtin::All | Builtin::Any)), &[vector])) => {
                if expected == (reduction == Builtin::All) {
                    for index in 0..self.count_components(vector) as u8 {
                        self.assume_component(branch, vector, index, expected, fuel);
                    }
                }
            }
            _ => {
                if let Some((op, left, right)) = self.split_logical(value)
                    && expected == (op == BinaryOp::And)
                {
                    self.assume_component(branch, left, index, expected, fuel);
                    self.assume_component(branch, right, index, expected, fuel);
                }
            }
        }
    }

    fn assume_comparison(
        &mut self,
        branch: InstId,
        op: BinaryOp,
        operands: [Value; 2],
        index: u8,
        expected: bool,
    ) {
        use BinaryOp::{Equal, Greater, GreaterEqual, Less, LessEqual, NotEqual};
        let ty = self.type_of(operands[0]);
        if !is_32_bit_integer(ty) {
            return;
        }
        let [left, right] = operands.map(|operand| self.resolve_component(operand, index));
        let is_signed = ty.scalar() == Some(Scalar::I32);
        let [less, less_equal] = [1, 0].map(|gap| Relation::Ordered { gap, is_signed });
        let (left, relation, right) = match (op, expected) {
            (Less, true) | (GreaterEqual, false) => (left, less, right),
            (LessEqual, true) | (Greater, false) => (left, less_equal, right),
            (Greater, true) | (LessEqual, false) => (right, less, left),
            (GreaterEqual, true) | (Less, false) => (right, less_equal, left),
            (Equal, true) | (NotEqual, false) => (left, Relation::Equal, right),
            (NotEqual, true) | (Equal, false) => (left, Relation::NotEqual, right),
            _ => unreachable!("`{op}` is not a comparison"),
        };
        self.add_fact(Fact { left, relation, right, branch });
    }

    /// Records that component `index` of the `u32` `value` is below `limit` from its definition on.
    pub fn assume_below(&mut self, value: Value, index: u8, limit: Value) {
        let Some(branch) = value.as_inst() else { return };
        let (left, right) =
            (self.resolve_component(value, index), self.resolve_component(limit, 0));
        let relation = Relation::Ordered { gap: 1, is_signed: false };
        self.add_fact(Fact { left, relation, right, branch });
    }

    /// Records that the `u32` `value` is not 0, from its definition on.
    pub fn assume_nonzero(&mut self, value: Value) {
        let (Some(branch), zero) = (value.as_inst(), self.intern_u32(0)) else { return };
        let [left, right] = [value, zero].map(|operand| self.resolve_component(operand, 0));
        self.add_fact(Fact { left, relation: Relation::NotEqual, right, branch });
    }

    /// Records the upper bound of each component of the integer `value`, from its definition on.
    pub fn assume_component_bounds(&mut self, value: Value, bounds: &[u32]) {
        let max = bounds.iter().copied().max().unwrap_or(UNBOUNDED);
        self.assume_upper_bound(value, max);
        for (index, &bound) in (0..).zip(bounds) {
            if bound < max && self.scalar_of(value) == Scalar::U32 {
                let limit = self.intern_u32(bound + 1);
                self.assume_below(value, index, limit);
            }
        }
    }

    /// Only instructions have facts. An override is also used in sizes, outside of any branch.
    fn add_fact(&mut self, fact: Fact) {
        for id in [fact.left, fact.right].iter().filter_map(|side| side.value.as_inst()) {
            self.inst_info[id].has_fact = true;
        }
        self.facts.active.push(fact);
    }

    /// Whether a check has been removed because of the branch at `header`, or of a later one.
    #[inline]
    pub fn is_fact_used_since(&self, header: InstId) -> bool {
        self.facts.last_used_branch >= Some(header)
    }

    /// Keeps the marks of the current instructions, which become the input of an optimizer pass.
    pub(super) fn save_guards(&mut self) {
        let input_guards = self.inst_info.ids().filter(|&id| self.inst_info[id].is_guard).collect();
        self.facts = Facts { input_guards, ..Facts::default() };
    }

    /// Gives the `If` at `header` the mark of `input_header`, of which it is the copy.
    pub fn restore_guard(&mut self, input_header: InstId, header: InstId) {
        if self.facts.input_guards.binary_search(&input_header).is_ok() {
            self.facts.last_used_branch = Some(header);
        }
    }
}
