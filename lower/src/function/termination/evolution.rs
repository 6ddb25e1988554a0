//! Scalar evolution: a value as a function of what a variable held at the start of the iteration.

use super::location::{Location, find_content, match_load};
use crate::builder::Builder;
use crate::function::loop_condition::Interval;
use wgslc_ir::{BinaryOp, Builtin, InstId, Op, Scalar, TypeId, Value};

/// The depth of the expressions that are analyzed.
const MAX_DEPTH: u32 = 8;

#[derive(Clone, Copy, PartialEq)]
pub enum Evolution {
    Unknown,
    Constant(Value),
    /// The start value plus this, with wraparound.
    Add(Addend),
    /// The start value times this factor, which is at least 2, with wraparound.
    Multiply(i128),
    /// A quotient by a `divisor` of at least 2, which is rounded toward zero.
    Divide {
        divisor: i128,
        is_signed: bool,
    },
    /// An arithmetic right shift by this count, which is at least 1.
    ShiftRightSigned(i128),
    /// `x & (x - 1)`
    ClearLowestBit,
    AddFloat(f32),
}

/// The sum of a number in `offset` and of `term`.
#[derive(Clone, Copy, PartialEq)]
pub struct Addend {
    pub offset: Interval,
    /// A run-time value, and whether it is subtracted.
    pub term: Option<(Value, bool)>,
}

impl Addend {
    pub const ZERO: Self = Self { offset: Interval::from_constant(0), term: None };

    fn from_operand(b: &Builder, operand: Value, is_subtracted: bool) -> Self {
        let Some(constant) = b.as_integer(operand) else {
            return Self { term: Some((operand, is_subtracted)), ..Self::ZERO };
        };
        let signed = Interval::from_scalar(b.scalar_of(operand).to_signed());
        let constant = if is_subtracted { -constant } else { constant };
        let constant = signed.expect("the operand is an integer").wrap(constant);
        Self { offset: Interval::from_constant(constant), term: None }
    }

    /// The possible values, without wraparound.
    pub fn compute_interval(self, b: &mut Builder) -> Interval {
        let Some((term, is_subtracted)) = self.term else { return self.offset };
        let unsigned = Interval::from_scalar(b.scalar_of(term).to_unsigned());
        let Interval { max, .. } =
            Interval::from_value(b, term, unsigned.expect("the term is an integer"));
        let min = i128::from(b.prove_not_equal(term, 0));
        let (min, max) = if is_subtracted { (-max, -min) } else { (min, max) };
        Interval { min: self.offset.min + min, max: self.offset.max + max }
    }

    fn add(self, b: &mut Builder, other: Self) -> Self {
        let (offset, term) = match self.term {
            Some(_) => (other.compute_interval(b), self.term),
            None => (other.offset, other.term),
        };
        let (min, max) = (self.offset.min + offset.min, self.offset.max + offset.max);
        Self { offset: Interval { min, max }, term }
    }
}

impl Evolution {
    pub const START: Self = Self::Add(Addend::ZERO);

    /// Describes a value that is either `self` or `other`.
    pub fn join(self, b: &mut Builder, other: Self) -> Self {
        match (self, other) {
            _ if self == other => self,
            (Self::Add(first), Self::Add(second)) => {
                let (first, second) = (first.compute_interval(b), second.compute_interval(b));
                let (min, max) = (first.min.min(second.min), first.max.max(second.max));
                Self::Add(Addend { offset: Interval { min, max }, term: None })
            }
            _ => Self::Unknown,
        }
    }
}

fn is_integer_scalar(ty: TypeId) -> bool {
    ty.is_scalar() && ty.scalar().is_some_and(Scalar::is_integer)
}

/// What is known about one location in one iteration.
pub struct EvolutionAnalysis {
    pub location: Location,
    /// Each load from its variable, in order, with the content of the location at that point.
    pub loads: Vec<(InstId, Evolution)>,
}

impl EvolutionAnalysis {
    /// The evolution of the scalar `value`.
    pub fn evaluate(&self, b: &mut Builder, value: Value) -> Evolution {
        self.evaluate_operand(b, value, MAX_DEPTH)
    }

    fn evaluate_operand(&self, b: &mut Builder, value: Value, depth: u32) -> Evolution {
        let (Some(depth), ty) = (depth.checked_sub(1), b.type_of(value)) else {
            return Evolution::Unknown;
        };
        match b.get_definition(value) {
            None if value.as_const().is_some() => Evolution::Constant(value),
            Some((Op::Load | Op::Extract(_), _)) => match match_load(b, value) {
                Some((id, location)) if location == self.location => {
                    let index = self.loads.binary_search_by_key(&id, |load| load.0);
                    index.map_or(Evolution::Unknown, |index| self.loads[index].1)
                }
                load => match load {
                    Some((id, location)) => find_content(b, location, id),
                    None => scalarize_component(b, value),
                }
                .map_or(Evolution::Unknown, |value| self.evaluate_operand(b, value, depth)),
            },
            Some((Op::Bitcast, &[operand]))
                if is_integer_scalar(ty) && is_integer_scalar(b.type_of(operand)) =>
            {
                self.evaluate_operand(b, operand, depth)
            }
            Some((Op::Builtin(Builtin::Select), &[if_false, if_true, _])) => {
                let if_false = self.evaluate_operand(b, if_false, depth);
                let if_true = self.evaluate_operand(b, if_true, depth);
                if_false.join(b, if_true)
            }
            Some((Op::Binary(op), &[left, right])) if !op.is_comparison() => {
                match self.evaluate_operand(b, left, depth) {
                    Evolution::Unknown | Evolution::Constant(_)
                        if matches!(op, BinaryOp::Add | BinaryOp::Multiply) =>
                    {
                        let base = self.evaluate_operand(b, right, depth);
                        apply_operator(b, op, base, [right, left])
                    }
                    base if op == BinaryOp::And && is_integer_scalar(ty) => {
                        let offset = Interval::from_constant(-1);
                        let decremented = Evolution::Add(Addend { offset, term: None });
                        let operands = [base, self.evaluate_operand(b, right, depth)];
                        match operands.contains(&Evolution::START)
                            && operands.contains(&decremented)
                        {
                            true => Evolution::ClearLowestBit,
                            false => Evolution::Unknown,
                        }
                    }
                    base => apply_operator(b, op, base, [left, right]),
                }
            }
            _ => Evolution::Unknown,
        }
    }
}

/// The scalar form of `value`, if it is a component of a sum or of a bitcast of vectors.
fn scalarize_component(b: &mut Builder, value: Value) -> Option<Value> {
    let (Op::Extract(index), &[vector]) = b.get_definition(value)? else { return None };
    let ty = b.type_of(value);
    match b.get_definition(vector)? {
        (op @ Op::Binary(BinaryOp::Add | BinaryOp::Subtract), &[left, right]) => {
            let operands = [left, right].map(|operand| b.emit_extract(operand, index));
            Some(b.emit_pure(op, ty, &operands))
        }
        (Op::Bitcast, &[operand]) if b.count_components(operand) == b.count_components(vector) => {
            let component = b.emit_extract(operand, index);
            Some(b.emit_bitcast(component, ty))
        }
        _ => None,
    }
}

/// The evolution of `left op right`, where that of `left` is `base`.
fn apply_operator(
    b: &mut Builder,
    op: BinaryOp,
    base: Evolution,
    [left, right]: [Value; 2],
) -> Evolution {
    use BinaryOp::{Add, Divide, Multiply, ShiftLeft, ShiftRight, Subtract};
    let Evolution::Add(addend) = base else { return Evolution::Unknown };
    let (scalar, is_start) = (b.scalar_of(left), base == Evolution::START);
    if !scalar.is_integer() {
        let constant = right.as_const().and_then(|id| b.module.constants.scalar_value(id));
        return match (op, constant.and_then(|constant| constant.as_float())) {
            (Add | Subtract, Some(step)) if scalar == Scalar::F32 && is_start => {
                Evolution::AddFloat(if op == Add { step } else { -step } as f32)
            }
            _ => Evolution::Unknown,
        };
    }
    let is_signed = scalar.is_signed_integer();
    let shift_counts = 1..scalar.bit_width().into();
    match (op, b.as_integer(right).filter(|_| is_start)) {
        (Add, _) if is_start && left == right => Evolution::Multiply(2),
        (Add | Subtract, _) => {
            let operand = Addend::from_operand(b, right, op == Subtract);
            Evolution::Add(addend.add(b, operand))
        }
        (Multiply, Some(factor @ 2..)) => Evolution::Multiply(factor),
        (Divide, Some(divisor @ 2..)) => Evolution::Divide { divisor, is_signed },
        (ShiftLeft | ShiftRight, Some(count)) if shift_counts.contains(&count) => match op {
            ShiftLeft => Evolution::Multiply(1 << count),
            _ if is_signed => Evolution::ShiftRightSigned(count),
            _ => Evolution::Divide { divisor: 1 << count, is_signed },
        },
        _ => Evolution::Unknown,
    }
}
