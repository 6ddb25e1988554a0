//! The value of a 32-bit scalar in each invocation of a workgroup, and arithmetic on such values.

use super::invocations::InvocationSet;
use wgslc_ir::{BinaryOp, Id, IndexVec, define_id};

/// The tables of one proof have at most this many entries in total.
const MAX_ENTRY_COUNT: usize = 1 << 22;

define_id!(
    /// A `u32` for each invocation.
    pub TableId
);

/// The bits of an `i32`, `u32` or `bool` in each invocation.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Bits {
    Uniform(u32),
    /// The wrapping sum of a table and `addend`, so that stepping a loop needs no new table.
    Varying {
        table: TableId,
        addend: u32,
    },
}

pub struct Tables {
    pub invocation_count: usize,
    entries: Vec<u32>,
    /// The least and the greatest entry of each table, once they are needed.
    ranges: IndexVec<TableId, Option<(u32, u32)>>,
}

impl Tables {
    /// The value of `local_invocation_index`.
    pub const INDEX: Bits = Bits::Varying { table: TableId(0), addend: 0 };

    pub fn new(invocation_count: usize) -> Self {
        let mut entries = Vec::with_capacity(8 * invocation_count);
        entries.extend(0..invocation_count as u32);
        let mut ranges = IndexVec::with_capacity(16);
        ranges.push(Some((0, invocation_count as u32 - 1)));
        Self { invocation_count, entries, ranges }
    }

    pub fn is_full(&self) -> bool {
        self.entries.len() > MAX_ENTRY_COUNT
    }

    fn get_entries(&self, table: TableId) -> &[u32] {
        &self.entries[table.index() * self.invocation_count..][..self.invocation_count]
    }

    #[inline]
    pub fn get(&self, bits: Bits, invocation: usize) -> u32 {
        match bits {
            Bits::Uniform(value) => value,
            Bits::Varying { table, addend } => self.entries
                [table.index() * self.invocation_count + invocation]
                .wrapping_add(addend),
        }
    }

    #[inline]
    pub fn are_equal(&self, left: Bits, right: Bits) -> bool {
        left == right || (0..self.invocation_count).all(|i| self.get(left, i) == self.get(right, i))
    }

    /// The value in invocation 0, if `bits` is known to grow by 1 with each invocation.
    pub fn as_consecutive(&self, bits: Bits) -> Option<u32> {
        if let Bits::Varying { table: TableId(0), addend } = bits { Some(addend) } else { None }
    }

    /// The invocations in which `bits` is not `excluded`.
    pub fn select_unequal(&self, bits: Bits, excluded: u32) -> InvocationSet {
        match bits {
            Bits::Uniform(value) if value == excluded => InvocationSet::default(),
            Bits::Uniform(_) => InvocationSet::from_count(self.invocation_count),
            Bits::Varying { table, addend } => {
                InvocationSet::from_values(self.get_entries(table), excluded.wrapping_sub(addend))
            }
        }
    }

    /// The least and the greatest value of `bits`, read as unsigned.
    pub fn get_range(&mut self, bits: Bits) -> (u32, u32) {
        let (table, addend) = match bits {
            Bits::Uniform(value) => return (value, value),
            Bits::Varying { table, addend } => (table, addend),
        };
        let scan = |this: &Self, addend| {
            let values = this.get_entries(table).iter().map(|entry| entry.wrapping_add(addend));
            values.fold((u32::MAX, 0), |(min, max), value| (min.min(value), max.max(value)))
        };
        let (min, max) = self.ranges[table].unwrap_or_else(|| scan(self, 0));
        self.ranges[table] = Some((min, max));
        let (min, max) = (min.wrapping_add(addend), max.wrapping_add(addend));
        if min <= max { (min, max) } else { scan(self, addend) }
    }

    /// `left` in the invocations of `selected`, and `right` in the others.
    pub fn blend(&mut self, selected: &InvocationSet, left: Bits, right: Bits) -> Bits {
        let (result, start) = self.add_table(right);
        selected.visit_members(|index| self.entries[start + index] = self.get(left, index));
        result
    }

    /// Adds a table that holds `bits`. Also returns the index of its first entry.
    fn add_table(&mut self, bits: Bits) -> (Bits, usize) {
        let (start, count) = (self.entries.len(), self.invocation_count);
        match bits {
            Bits::Uniform(value) => self.entries.resize(start + count, value),
            Bits::Varying { table, addend } => {
                self.entries.extend_from_within(table.index() * count..(table.index() + 1) * count);
                if addend != 0 {
                    self.entries[start..]
                        .iter_mut()
                        .for_each(|entry| *entry = entry.wrapping_add(addend));
                }
            }
        }
        (Bits::Varying { table: self.ranges.push(None), addend: 0 }, start)
    }

    #[inline]
    pub fn combine(&mut self, left: Bits, right: Bits, apply: impl Fn(u32, u32) -> u32) -> Bits {
        if let (Bits::Uniform(left), Bits::Uniform(right)) = (left, right) {
            return Bits::Uniform(apply(left, right));
        }
        let (result, start) = self.add_table(left);
        let (earlier, entries) = self.entries.split_at_mut(start);
        match right {
            Bits::Uniform(right) => entries.iter_mut().for_each(|left| *left = apply(*left, right)),
            Bits::Varying { table, addend } => {
                let rights = &earlier[table.index() * entries.len()..];
                for (left, right) in entries.iter_mut().zip(rights) {
                    *left = apply(*left, right.wrapping_add(addend));
                }
            }
        }
        result
    }

    pub fn add(&mut self, left: Bits, right: Bits) -> Bits {
        match (left, right) {
            (Bits::Varying { table, addend }, Bits::Uniform(other))
            | (Bits::Uniform(other), Bits::Varying { table, addend }) => {
                Bits::Varying { table, addend: addend.wrapping_add(other) }
            }
            _ => self.combine(left, right, u32::wrapping_add),
        }
    }

    pub fn multiply(&mut self, left: Bits, right: Bits) -> Bits {
        if right == Bits::Uniform(1) { left } else { self.combine(left, right, u32::wrapping_mul) }
    }

    /// Whether `left < right`, or with `or_equal` whether `left <= right`.
    fn compare(&mut self, left: Bits, right: Bits, or_equal: bool, is_signed: bool) -> Bits {
        // The bias maps the order of `i32` to that of `u32`.
        let bias = Bits::Uniform(u32::from(is_signed) << 31);
        let (left, right) = (self.add(left, bias), self.add(right, bias));
        let holds = |left: u32, right: u32| (left < right) | (or_equal & (left == right));
        let [(left_min, left_max), (right_min, right_max)] =
            [left, right].map(|bits| self.get_range(bits));
        match (holds(left_max, right_min), holds(left_min, right_max)) {
            (true, _) => Bits::Uniform(1),
            (_, false) => Bits::Uniform(0),
            (false, true) => self.combine(left, right, |left, right| holds(left, right).into()),
        }
    }

    /// Returns `None` where the result depends on a safety option or on the sign of an operand.
    pub fn apply_binary(
        &mut self,
        op: BinaryOp,
        left: Bits,
        right: Bits,
        is_signed: bool,
    ) -> Option<Bits> {
        use BinaryOp::*;
        let mut is_negative = |bits| is_signed && self.get_range(bits).1 > i32::MAX as u32;
        if matches!(op, Divide | Remainder | ShiftRight)
            && (is_negative(left) || is_negative(right))
        {
            return None;
        }
        Some(match (op, right) {
            (Add, _) => self.add(left, right),
            (Subtract, Bits::Uniform(right)) => self.add(left, Bits::Uniform(right.wrapping_neg())),
            (Subtract, _) => self.combine(left, right, u32::wrapping_sub),
            (Multiply, _) => self.multiply(left, right),
            (Divide, Bits::Uniform(divisor)) if divisor.is_power_of_two() => {
                self.apply_binary(ShiftRight, left, Bits::Uniform(divisor.ilog2()), false)?
            }
            (Remainder, Bits::Uniform(divisor)) if divisor.is_power_of_two() => {
                self.apply_binary(And, left, Bits::Uniform(divisor - 1), false)?
            }
            (Divide | Remainder, _) if self.get_range(right).0 == 0 => return None,
            (Divide, _) => self.combine(left, right, |left, right| left / right),
            (Remainder, _) => self.combine(left, right, |left, right| left % right),
            (And | LogicalAnd, _) => self.combine(left, right, |left, right| left & right),
            (Or | LogicalOr, _) => self.combine(left, right, |left, right| left | right),
            (Xor, _) => self.combine(left, right, |left, right| left ^ right),
            (ShiftLeft, _) => self.combine(left, right, u32::wrapping_shl),
            (ShiftRight, _) => self.combine(left, right, u32::wrapping_shr),
            (Equal, _) => self.combine(left, right, |left, right| (left == right).into()),
            (NotEqual, _) => self.combine(left, right, |left, right| (left != right).into()),
            (Less | LessEqual, _) => self.compare(left, right, op == LessEqual, is_signed),
            (Greater | GreaterEqual, _) => self.compare(right, left, op == GreaterEqual, is_signed),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use wgslc_ir::{ScalarValue, eval};

    #[test]
    fn each_known_result_equals_that_of_the_evaluator() {
        use BinaryOp::*;
        let mut tables = Tables::new(4);
        let mut operands = vec![tables.multiply(Tables::INDEX, Bits::Uniform(5))];
        for value in [0, 1, 2, 3, 8, i32::MAX as u32 - 1, u32::MAX - 1] {
            operands
                .extend([Bits::Uniform(value), tables.add(Tables::INDEX, Bits::Uniform(value))]);
        }
        let ops = [Add, Subtract, Multiply, Divide, Remainder, And, Or, Xor, Equal, NotEqual];
        let pairs =
            operands.iter().flat_map(|&left| operands.iter().map(move |&right| (left, right)));
        for op in ops.into_iter().chain([Less, LessEqual, Greater, GreaterEqual]) {
            for ((left, right), is_signed) in
                pairs.clone().flat_map(|pair| [(pair, false), (pair, true)])
            {
                let Some(result) = tables.apply_binary(op, left, right, is_signed) else {
                    assert!(matches!(op, Divide | Remainder));
                    continue;
                };
                for invocation in 0..4 {
                    let [left, right] =
                        [left, right].map(|bits| match tables.get(bits, invocation) {
                            value if is_signed => ScalarValue::I32(value as i32),
                            value => ScalarValue::U32(value),
                        });
                    let expected = eval::evaluate_binary(op, left, right).unwrap().to_bits() as u32;
                    assert_eq!(tables.get(result, invocation), expected, "{left:?} {op} {right:?}");
                }
            }
        }
    }
}
