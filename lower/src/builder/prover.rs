//! Proofs that a check is redundant, from the definitions of its operands and the active
//! [facts](super::facts). A proof runs on demand, and visits a bounded number of definitions.
//!
//! Only 32-bit integers are analyzed. Any other has just its [stored bound](super::range).

use super::Builder;
use super::facts::{Component, Fact, Relation, is_32_bit_integer};
use super::interval::Interval;
use wgslc_ir::{BinaryOp, Builtin, ImageOpcode, InstId, Op, Scalar, Value, ValueKind};

/// The number of definitions that the proof for one component visits.
const MAX_PROOF_STEPS: u32 = 96;
/// The number of innermost facts that a proof reads: one for each bit of `Prover::open_facts`.
const MAX_SEARCHED_FACTS: usize = u32::BITS as usize;

struct Prover<'a> {
    b: &'a Builder,
    facts: &'a [Fact],
    /// The facts that the current chain of reasoning follows, which would otherwise be a cycle.
    open_facts: u32,
    last_used_branch: Option<InstId>,
    /// The element count that an index is compared with, which is at least 1.
    count: Option<Component>,
    fuel: u32,
}

impl Builder {
    /// Whether every component of `value`, read as unsigned, is at most `max`.
    pub fn prove_at_most(&mut self, value: Value, max: u32) -> bool {
        self.get_upper_bound(value) <= max
            || self.prove_each(value, |prover, component, _| {
                prover.compute_interval(component).to_unsigned().max <= max.into()
            })
    }

    pub fn prove_non_negative(&mut self, value: Value) -> bool {
        self.is_non_negative(value)
            || is_32_bit_integer(self.type_of(value)) && self.prove_at_most(value, i32::MAX as u32)
    }

    /// Whether no component of `value` is `excluded`.
    pub fn prove_not_equal(&mut self, value: Value, excluded: i32) -> bool {
        self.prove_each(value, |prover, component, _| prover.excludes(component, excluded.into()))
    }

    /// Whether every component of the unsigned `index` is below that of `count`, which is not 0.
    pub fn prove_below(&mut self, index: Value, count: Value) -> bool {
        self.prove_each(index, |prover, index, position| {
            let count = prover.b.resolve_component(count, position);
            prover.count = Some(count);
            prover.prove_ordered(index, 1, count)
        })
    }

    /// Whether `prove` holds for each component of `value`. If so, records the facts as used.
    fn prove_each(
        &mut self,
        value: Value,
        prove: impl Fn(&mut Prover, Component, u8) -> bool,
    ) -> bool {
        if !is_32_bit_integer(self.type_of(value)) {
            return false;
        }
        let facts = &self.facts.active;
        let mut prover = Prover {
            b: self,
            facts: &facts[facts.len().saturating_sub(MAX_SEARCHED_FACTS)..],
            open_facts: 0,
            last_used_branch: self.facts.last_used_branch,
            count: None,
            fuel: 0,
        };
        let is_proven = (0..self.count_components(value) as u8).all(|index| {
            prover.fuel = MAX_PROOF_STEPS;
            prove(&mut prover, self.resolve_component(value, index), index)
        });
        if is_proven {
            self.facts.last_used_branch = prover.last_used_branch;
        }
        is_proven
    }
}

impl Prover<'_> {
    fn consume_fuel(&mut self) -> bool {
        self.fuel.checked_sub(1).map(|fuel| self.fuel = fuel).is_some()
    }

    /// Calls `visit` with each fact about `subject`, whether that is its left side, and its other
    /// side. `visit` returns whether it used the fact.
    fn visit_facts(
        &mut self,
        subject: Component,
        mut visit: impl FnMut(&mut Self, Relation, bool, Component) -> bool,
    ) {
        let is_size = self.is_size(subject);
        if !self.has_facts(subject) && !is_size {
            return;
        }
        for (position, fact) in self.facts.iter().enumerate() {
            let is_subject = |side| side == subject || is_size && self.is_same(side, subject);
            let (mask, is_left) = (1 << position, is_subject(fact.left));
            if self.open_facts & mask == 0 && (is_left || is_subject(fact.right)) {
                self.open_facts |= mask;
                if visit(self, fact.relation, is_left, if is_left { fact.right } else { fact.left })
                {
                    self.last_used_branch = self.last_used_branch.max(Some(fact.branch));
                }
                self.open_facts &= !mask;
            }
        }
    }

    fn has_facts(&self, component: Component) -> bool {
        component.value.as_inst().is_some_and(|id| self.b.inst_info[id].has_fact)
    }

    fn is_size(&self, component: Component) -> bool {
        match self.b.get_definition(component.value) {
            Some((Op::ArrayLength(_), _)) => true,
            Some((Op::Image(image), _)) => {
                matches!(
                    image.opcode,
                    ImageOpcode::Size | ImageOpcode::Levels | ImageOpcode::Samples
                )
            }
            _ => false,
        }
    }

    /// Whether `left` and `right` are one value, or the same query of one resource.
    #[inline]
    fn is_same(&self, left: Component, right: Component) -> bool {
        left.index == right.index
            && (left.value == right.value || self.is_size(right) && self.is_same_query(left, right))
    }

    fn is_same_query(&self, left: Component, right: Component) -> bool {
        let definitions = [left, right].map(|query| self.b.get_definition(query.value));
        let [Some((left_op, left)), Some((right_op, right))] = definitions else { return false };
        let get_texture = |handle| match self.b.get_definition(handle) {
            Some((Op::Load, &[variable])) if matches!(variable.kind(), ValueKind::Global(_)) => {
                variable
            }
            _ => handle,
        };
        left_op == right_op
            && get_texture(left[0]) == get_texture(right[0])
            && left[1..] == right[1..]
    }

    /// The operation that defines `component`, whether it is signed, and its first two operands.
    fn decompose(&self, component: Component) -> Option<(Op, bool, [Component; 2])> {
        let (op, operands) = self.b.get_definition(component.value)?;
        let operands = match (op, operands) {
            (
                Op::Binary(_) | Op::Builtin(Builtin::Min | Builtin::Max | Builtin::Select),
                &[left, right, ..],
            ) => [left, right],
            // The lowered `Clamp` has ordered bounds, and its result is between them.
            (Op::Builtin(Builtin::Clamp), &[_, low, high]) => [low, high],
            _ => return None,
        };
        let is_signed = self.b.scalar_of(component.value) == Scalar::I32;
        let [left, right] = operands;
        let resolve = |operand| self.b.resolve_component(operand, component.index);
        Some((op, is_signed, [resolve(left), resolve(right)]))
    }

    fn compute_interval(&mut self, component: Component) -> Interval {
        if let Some(id) = component.value.as_const() {
            let constants = &self.b.module.constants;
            let constant = (constants.scalar_value(id))
                .or_else(|| constants.components(id).nth(component.index.into()));
            let bits = constant.map(|constant| i64::from(constant.to_bits() as u32));
            return bits.map_or(Interval::FULL, |bits| Interval::new(bits, bits));
        }
        let min = self.count.is_some_and(|count| self.is_same(component, count)).into();
        let max = self.b.get_upper_bound(component.value).into();
        if !self.consume_fuel() {
            return Interval::new(0, max);
        }
        let mut interval = self.evaluate_definition(component).restrict(false, min, max);
        self.visit_facts(component, |this, relation, is_left, other| {
            let (previous, other) = (interval, this.compute_interval(other));
            interval = match relation {
                Relation::Ordered { gap, is_signed } => {
                    let (Interval { min, max }, gap) = (other.interpret(is_signed), i64::from(gap));
                    match is_left {
                        true => interval.restrict(is_signed, i64::MIN, max - gap),
                        false => interval.restrict(is_signed, min + gap, i64::MAX),
                    }
                }
                Relation::Equal => interval.intersect(other),
                Relation::NotEqual => {
                    other.as_constant().map_or(interval, |value| interval.exclude(value))
                }
            };
            interval != previous
        });
        interval
    }

    fn evaluate_definition(&mut self, component: Component) -> Interval {
        use BinaryOp::{
            Add, And, Divide, Multiply, Or, Remainder, ShiftLeft, ShiftRight, Subtract, Xor,
        };
        let Some((op, is_signed, [left, right])) = self.decompose(component) else {
            // A binding is smaller than 2^32 bytes (`maxStorageBufferRange`), and an element has at
            // least two. The extent of an image is addressed by signed coordinates.
            return if self.is_size(component) {
                Interval::new(0, i32::MAX.into())
            } else {
                Interval::FULL
            };
        };
        let operands = [left, right];
        let left = self.compute_interval(left);
        if left.is_full() && matches!(op, Op::Binary(Add | Subtract | Multiply | ShiftLeft | Xor)) {
            return left;
        }
        let right = self.compute_interval(right);
        let (a, b) = (left.to_unsigned(), right.to_unsigned());
        // Signed operations agree with unsigned ones on non-negative operands.
        let is_unsigned = !is_signed || left.is_non_negative() && right.is_non_negative();
        let bit_mask = (1 << (i64::BITS - (a.max | b.max).leading_zeros())) - 1;
        match op {
            Op::Binary(Add) => left.add(right),
            // As in a prefix sum: `if i >= offset { a[i - offset] }`.
            Op::Binary(Subtract)
                if a.min < b.max
                    && self.has_facts(operands[1])
                    && self.prove_ordered(operands[1], 0, operands[0]) =>
            {
                Interval::new(0, a.max - b.min)
            }
            Op::Binary(Subtract) => left.subtract(right),
            Op::Binary(Multiply) => left.multiply(right),
            Op::Binary(ShiftLeft) if b.max < 32 => {
                left.multiply(Interval::new(1 << b.min, 1 << b.max))
            }
            Op::Binary(ShiftRight) if is_unsigned && b.max < 32 => {
                Interval::new(a.min >> b.max, a.max >> b.min)
            }
            // A divisor of 0 has been replaced.
            Op::Binary(Divide) if is_unsigned => {
                Interval::new(a.min / b.max.max(1), a.max / b.min.max(1))
            }
            Op::Binary(Remainder) if is_unsigned => Interval::new(0, a.max.min(b.max.max(1) - 1)),
            Op::Binary(And) => Interval::new(0, a.max.min(b.max)),
            Op::Binary(Or) => Interval::new(a.min.max(b.min), bit_mask),
            Op::Binary(Xor) => Interval::new(0, bit_mask),
            Op::Builtin(Builtin::Min) => left.map_bounds(right, is_signed, i64::min),
            Op::Builtin(Builtin::Max) => left.map_bounds(right, is_signed, i64::max),
            Op::Builtin(Builtin::Select) => left.union(right),
            Op::Builtin(Builtin::Clamp) => {
                Interval::new(left.interpret(is_signed).min, right.interpret(is_signed).max)
            }
            _ => Interval::FULL,
        }
    }

    fn excludes(&mut self, component: Component, value: i64) -> bool {
        let mut is_proven = !self.compute_interval(component).contains(value);
        self.visit_facts(component, |this, relation, _, other| {
            let is_used = !is_proven
                && relation == Relation::NotEqual
                && this.compute_interval(other).interpret(true).as_constant() == Some(value);
            is_proven |= is_used;
            is_used
        });
        is_proven
    }

    /// Whether `left + gap <= right`, with both read as unsigned and without wraparound.
    fn prove_ordered(&mut self, left: Component, gap: i64, right: Component) -> bool {
        if self.is_same(left, right) {
            return gap <= 0;
        } else if !self.consume_fuel() {
            return false;
        }
        let mut is_proven = false;
        self.visit_facts(left, |this, relation, is_left, other| {
            let is_used = !is_proven
                && match relation {
                    Relation::Ordered { gap: known_gap, is_signed } => {
                        is_left
                            && this.prove_ordered(other, gap - i64::from(known_gap), right)
                            && (!is_signed || this.compute_interval(left).is_non_negative())
                    }
                    Relation::Equal => this.prove_ordered(other, gap, right),
                    Relation::NotEqual => false,
                };
            is_proven |= is_used;
            is_used
        });
        is_proven
            || self.prove_by_definition(left, gap, right)
            || self.prove_below_difference(left, gap, right)
            || self.compute_interval(left).to_unsigned().max + gap
                <= self.compute_interval(right).to_unsigned().min
    }

    /// [`Self::prove_ordered`], from an operand that bounds `left`.
    fn prove_by_definition(&mut self, left: Component, gap: i64, right: Component) -> bool {
        use BinaryOp::{Add, And, Divide, Multiply, Remainder, ShiftRight, Subtract};
        let Some((op, is_signed, [a, b])) = self.decompose(left) else { return false };
        let get_bounds = |this: &mut Self, operand| this.compute_interval(operand).to_unsigned();
        let is_unsigned = |this: &mut Self| {
            !is_signed
                || [a, b]
                    .into_iter()
                    .all(|operand| this.compute_interval(operand).is_non_negative())
        };
        match op {
            // A wraparound only makes a sum or a product smaller.
            Op::Binary(Add) => {
                let (term, offset) = if a.value.as_const().is_some() { (b, a) } else { (a, b) };
                let offset = get_bounds(self, offset).max;
                offset <= i32::MAX.into() && self.prove_ordered(term, gap + offset, right)
            }
            Op::Binary(Multiply) => {
                self.prove_scaled(a, b, gap, right) || self.prove_scaled(b, a, gap, right)
            }
            Op::Binary(Subtract) => {
                let subtrahend = get_bounds(self, b).min;
                self.prove_ordered(a, gap - subtrahend, right) && self.prove_ordered(b, 0, a)
            }
            Op::Binary(Divide | ShiftRight) => {
                self.prove_ordered(a, gap, right) && is_unsigned(self)
            }
            Op::Binary(Remainder) => {
                (self.prove_ordered(b, gap - 1, right) || self.prove_ordered(a, gap, right))
                    && is_unsigned(self)
            }
            Op::Binary(And) => {
                self.prove_ordered(b, gap, right) || self.prove_ordered(a, gap, right)
            }
            Op::Builtin(Builtin::Min) => {
                (self.prove_ordered(b, gap, right) || self.prove_ordered(a, gap, right))
                    && is_unsigned(self)
            }
            // The result is one of the operands.
            Op::Builtin(Builtin::Max | Builtin::Select) => {
                self.prove_ordered(a, gap, right) && self.prove_ordered(b, gap, right)
            }
            Op::Builtin(Builtin::Clamp) => self.prove_ordered(b, gap, right) && is_unsigned(self),
            _ => false,
        }
    }

    /// Whether `index * scale + gap <= right`, because `index < right / scale`.
    fn prove_scaled(
        &mut self,
        index: Component,
        scale: Component,
        gap: i64,
        right: Component,
    ) -> bool {
        if scale.value.as_const().is_none() {
            return false;
        }
        let (scale, mut is_proven) = (self.compute_interval(scale).to_unsigned(), false);
        self.visit_facts(index, |this, relation, is_left, limit| {
            let is_used = !is_proven
                && is_left
                && relation == Relation::Ordered { gap: 1, is_signed: false }
                && matches!(this.decompose(limit),
                    Some((Op::Binary(BinaryOp::Divide), false, [dividend, divisor]))
                        if this.compute_interval(divisor).to_unsigned().min >= scale.max.max(1)
                            && this.prove_ordered(dividend, gap - scale.min, right));
            is_proven |= is_used;
            is_used
        });
        is_proven
    }

    /// [`Self::prove_ordered`] where `right` is a difference, as in `count - 1 - index`.
    fn prove_below_difference(&mut self, left: Component, gap: i64, right: Component) -> bool {
        let Some((Op::Binary(BinaryOp::Subtract), _, [minuend, subtrahend])) =
            self.decompose(right)
        else {
            return false;
        };
        // A wraparound only makes a difference greater.
        let subtrahend = self.compute_interval(subtrahend).to_unsigned().max;
        self.prove_ordered(left, gap + subtrahend, minuend)
    }
}
