//! Intervals of 32-bit integers, modulo 2^32.
//!
//! An interval holds the bit patterns of the integers from `min` to `max`. It has no signedness, so
//! it passes through bitcasts and wrapping arithmetic. An operation that has one converts first.

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Interval {
    pub min: i64,
    pub max: i64,
}

const MODULUS: i64 = 1 << 32;

impl Interval {
    pub const FULL: Self = Self { min: 0, max: MODULUS - 1 };

    /// The integers from `min` to `max`, reduced so that the ends stay small.
    pub fn new(min: i64, max: i64) -> Self {
        match max.checked_sub(min) {
            Some(width @ 0..0xffff_ffff) => {
                let min = i64::from(min as i32);
                Self { min, max: min + width }
            }
            _ => Self::FULL,
        }
    }

    pub fn is_full(self) -> bool {
        self.max - self.min >= MODULUS - 1
    }

    pub fn as_constant(self) -> Option<i64> {
        (self.min == self.max).then_some(self.min)
    }

    /// The bounds of the values when they are read as `i32` or as `u32`.
    pub fn interpret(self, is_signed: bool) -> Self {
        let lowest = if is_signed { -MODULUS / 2 } else { 0 };
        let min = (self.min - lowest).rem_euclid(MODULUS) + lowest;
        let max = min + (self.max - self.min);
        match max < lowest + MODULUS {
            true => Self { min, max },
            false => Self { min: lowest, max: lowest + MODULUS - 1 },
        }
    }

    pub fn to_unsigned(self) -> Self {
        self.interpret(false)
    }

    pub fn is_non_negative(self) -> bool {
        self.interpret(true).min >= 0
    }

    pub fn contains(self, value: i64) -> bool {
        (value - self.min).rem_euclid(MODULUS) <= self.max - self.min
    }

    /// A subset that has every value from `min` to `max` in the given interpretation. An empty
    /// intersection, as in dead code, gives `self`.
    pub fn restrict(self, is_signed: bool, min: i64, max: i64) -> Self {
        let bounds = self.interpret(is_signed);
        let (min, max) = (bounds.min.max(min), bounds.max.min(max));
        if min <= max && max - min < self.max - self.min { Self { min, max } } else { self }
    }

    pub fn intersect(self, other: Self) -> Self {
        let is_signed = other.to_unsigned().is_full();
        let bounds = other.interpret(is_signed);
        self.restrict(is_signed, bounds.min, bounds.max)
    }

    /// Removes `value` if it is at an end. In the full interval, every value is.
    pub fn exclude(self, value: i64) -> Self {
        let is_value = |end: i64| (end - value) % MODULUS == 0 && self.min < self.max;
        match self {
            _ if self.is_full() => Self::new(value + 1, value + MODULUS - 1),
            Self { min, max } if is_value(min) => Self { min: min + 1, max },
            Self { min, max } if is_value(max) => Self { min, max: max - 1 },
            _ => self,
        }
    }

    pub fn union(self, other: Self) -> Self {
        Self::new(self.min.min(other.min), self.max.max(other.max))
    }

    pub fn add(self, other: Self) -> Self {
        Self::new(self.min + other.min, self.max + other.max)
    }

    pub fn subtract(self, other: Self) -> Self {
        Self::new(self.min - other.max, self.max - other.min)
    }

    pub fn multiply(self, other: Self) -> Self {
        let (mut min, mut max) = (i64::MAX, i64::MIN);
        for left in [self.min, self.max] {
            for right in [other.min, other.max] {
                let Some(product) = left.checked_mul(right) else { return Self::FULL };
                (min, max) = (min.min(product), max.max(product));
            }
        }
        Self::new(min, max)
    }

    /// Applies `operation`, which is monotonic in both operands, to the bounds.
    pub fn map_bounds(self, other: Self, is_signed: bool, operation: fn(i64, i64) -> i64) -> Self {
        let (left, right) = (self.interpret(is_signed), other.interpret(is_signed));
        Self::new(operation(left.min, right.min), operation(left.max, right.max))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Intervals around each point at which an interpretation wraps.
    fn list_intervals() -> Vec<Interval> {
        let points = [0, MODULUS / 2, MODULUS].into_iter().flat_map(|point| point - 2..=point + 2);
        let widths = [0, 1, 3, MODULUS / 2, MODULUS - 2, MODULUS - 1];
        points.flat_map(|min| widths.map(|width| Interval::new(min, min + width))).collect()
    }

    fn list_samples(interval: Interval) -> impl Iterator<Item = u32> {
        let candidates = [interval.min, interval.max, -1, 0, 1, MODULUS / 2 - 1, MODULUS / 2];
        candidates.into_iter().filter(move |&value| interval.contains(value)).map(|v| v as u32)
    }

    #[test]
    fn each_operation_contains_every_concrete_result() {
        let intervals = list_intervals();
        for (&a, &b) in intervals.iter().flat_map(|a| intervals.iter().map(move |b| (a, b))) {
            for (x, y) in list_samples(a).flat_map(|x| list_samples(b).map(move |y| (x, y))) {
                let results = [
                    (a.add(b), x.wrapping_add(y)),
                    (a.subtract(b), x.wrapping_sub(y)),
                    (a.multiply(b), x.wrapping_mul(y)),
                    (a.union(b), x),
                    (a.union(b), y),
                    (a.map_bounds(b, false, i64::min), x.min(y)),
                    (a.map_bounds(b, true, i64::max), (x as i32).max(y as i32) as u32),
                    (if b.contains(x.into()) { a.intersect(b) } else { a }, x),
                    (if x == y { a } else { a.exclude(y.into()) }, x),
                ];
                for (index, (interval, result)) in results.into_iter().enumerate() {
                    assert!(interval.contains(result.into()), "operation {index} of {x} and {y}");
                }
            }
        }
    }
}
