//! Decomposition of a loop's condition into the comparisons that must hold for it to continue.

use crate::builder::{Builder, UNBOUNDED};
use wgslc_ir::{BinaryOp, Op, Scalar, UnaryOp, Value};

/// The number of operators that are visited in one condition.
const MAX_CONDITION_SIZE: u32 = 16;

/// `left op right`, of scalars. For floats it holds only if neither is a NaN.
#[derive(Clone, Copy)]
pub struct Comparison {
    pub left: Value,
    pub op: BinaryOp,
    pub right: Value,
    /// Whether it is the whole condition.
    pub is_sufficient: bool,
}

/// Inclusive at both ends.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Interval {
    pub min: i128,
    pub max: i128,
}

impl Interval {
    pub const fn from_constant(value: i128) -> Self {
        Self { min: value, max: value }
    }

    /// The values of `scalar`, if it is an integer.
    pub fn from_scalar(scalar: Scalar) -> Option<Self> {
        scalar.integer_range().map(|range| Self { min: *range.start(), max: *range.end() })
    }

    /// The possible values of the integer `value`, read as the type that has the values `full`.
    pub fn from_value(b: &Builder, value: Value, full: Self) -> Self {
        let upper_bound = b.get_upper_bound(value);
        match b.as_integer(value) {
            Some(constant) => Self::from_constant(full.wrap(constant)),
            None if upper_bound != UNBOUNDED && i128::from(upper_bound) <= full.max => {
                Self { min: 0, max: upper_bound.into() }
            }
            None => full,
        }
    }

    /// The member that is congruent to `value`. `self` has all values of a type.
    pub fn wrap(self, value: i128) -> i128 {
        ((value - self.min) & (self.max - self.min)) + self.min
    }

    pub fn contains(self, value: i128) -> bool {
        self.min <= value && value <= self.max
    }

    pub fn count_values(self) -> i128 {
        self.max - self.min + 1
    }
}

impl Comparison {
    pub fn swap_operands(self) -> Self {
        let op = match self.op {
            BinaryOp::Less => BinaryOp::Greater,
            BinaryOp::LessEqual => BinaryOp::GreaterEqual,
            BinaryOp::Greater => BinaryOp::Less,
            BinaryOp::GreaterEqual => BinaryOp::LessEqual,
            symmetric => symmetric,
        };
        Self { left: self.right, op, right: self.left, ..self }
    }

    pub fn is_upper_limit(self) -> bool {
        matches!(self.op, BinaryOp::Less | BinaryOp::LessEqual)
    }

    pub fn is_lower_limit(self) -> bool {
        matches!(self.op, BinaryOp::Greater | BinaryOp::GreaterEqual)
    }

    pub fn is_inclusive(self) -> bool {
        matches!(self.op, BinaryOp::LessEqual | BinaryOp::GreaterEqual)
    }

    /// An interval that contains each `left` for which this can hold. Its type has the values `full`.
    pub fn compute_accepted_interval(self, b: &Builder, full: Interval) -> Interval {
        let limit = Interval::from_value(b, self.right, full);
        match self.op {
            BinaryOp::Less => Interval { max: limit.max - 1, ..full },
            BinaryOp::LessEqual => Interval { max: limit.max, ..full },
            BinaryOp::Greater => Interval { min: limit.min + 1, ..full },
            BinaryOp::GreaterEqual => Interval { min: limit.min, ..full },
            BinaryOp::NotEqual if limit.max == full.min => Interval { min: full.min + 1, ..full },
            BinaryOp::Equal => limit,
            _ => full,
        }
    }
}

/// The integer comparison that has the opposite result.
pub fn invert_comparison(op: BinaryOp) -> BinaryOp {
    match op {
        BinaryOp::Less => BinaryOp::GreaterEqual,
        BinaryOp::LessEqual => BinaryOp::Greater,
        BinaryOp::Greater => BinaryOp::LessEqual,
        BinaryOp::GreaterEqual => BinaryOp::Less,
        BinaryOp::Equal => BinaryOp::NotEqual,
        BinaryOp::NotEqual => BinaryOp::Equal,
        _ => unreachable!("`{op}` is not a comparison"),
    }
}

/// Calls `visit` for each comparison that holds if `condition` equals `expected`, in both orders.
pub fn visit_comparisons(
    b: &mut Builder,
    condition: Value,
    expected: bool,
    visit: &mut dyn FnMut(&mut Builder, Comparison),
) {
    visit_operand(b, condition, expected, true, &mut { MAX_CONDITION_SIZE }, visit);
}

fn visit_operand(
    b: &mut Builder,
    condition: Value,
    expected: bool,
    is_sufficient: bool,
    fuel: &mut u32,
    visit: &mut dyn FnMut(&mut Builder, Comparison),
) {
    let Some(remaining) = fuel.checked_sub(1) else { return };
    *fuel = remaining;
    match b.get_definition(condition) {
        Some((Op::Unary(UnaryOp::Not), &[operand])) => {
            visit_operand(b, operand, !expected, is_sufficient, fuel, visit);
        }
        Some((Op::Binary(op), &[left, right])) if op.is_comparison() => {
            let op = if expected { op } else { invert_comparison(op) };
            let comparison = Comparison { left, op, right, is_sufficient };
            visit(b, comparison);
            visit(b, comparison.swap_operands());
        }
        _ => {
            if let Some((op, left, right)) = b.split_logical(condition)
                && expected == (op == BinaryOp::And)
            {
                visit_operand(b, left, expected, false, fuel, visit);
                visit_operand(b, right, expected, false, fuel, visit);
            }
        }
    }
}
