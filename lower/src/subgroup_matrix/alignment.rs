//! The alignment check of a matrix load or store, which WGSL does not require of a shader.
//!
//! VUID-RuntimeSpirv-OpCooperativeMatrixLoadKHR-08986

use crate::builder::{Builder, get_bool};
use wgslc_ir::{BinaryOp, Builtin, InstId, Op, Scalar, Value};

/// The number of definitions that one alignment proof visits.
const MAX_VISITED_DEFINITIONS: u32 = 64;

/// A variable that holds `initial` plus a multiple of `step` throughout a loop that is open.
pub struct Progression {
    pub variable: Value,
    pub header: InstId,
    pub initial: Value,
    pub step: i128,
}

/// What the offset and the stride of one access must satisfy.
#[derive(Clone, Copy)]
pub struct Alignment {
    /// A power of two.
    pub bytes: u32,
    /// In bytes, and a power of two.
    pub element_stride: u32,
    /// The byte offset of element 0 in its variable, modulo `bytes`.
    pub base: Value,
}

impl Alignment {
    /// The number of elements in `self.bytes`.
    fn count_elements(self) -> u32 {
        (self.bytes / self.element_stride).max(1)
    }

    /// Whether the access is aligned. It is a constant where that is provable.
    pub fn emit_check(
        self,
        b: &mut Builder,
        progressions: &[Progression],
        offset: Value,
        stride: Value,
    ) -> Value {
        let is_multiple = |b: &Builder, value, divisor: u32| {
            let zero_count =
                count_trailing_zeros(b, progressions, value, &mut { MAX_VISITED_DEFINITIONS });
            zero_count >= divisor.trailing_zeros()
        };
        let (mut terms, mut divisor) = ([offset, stride], self.count_elements());
        if !is_multiple(b, self.base, self.bytes) {
            // A wraparound preserves the low bits.
            terms =
                terms.map(|term| b.emit_binary_imm(BinaryOp::Multiply, term, self.element_stride));
            terms[0] = b.emit_binary(BinaryOp::Add, self.base, terms[0]);
            divisor = self.bytes;
        }
        let unproven = terms.map(|term| Some(term).filter(|&term| !is_multiple(b, term, divisor)));
        let bits = unproven
            .into_iter()
            .flatten()
            .reduce(|left, right| b.emit_binary(BinaryOp::Or, left, right));
        bits.map_or(get_bool(true), |bits| {
            let remainder = b.emit_binary_imm(BinaryOp::And, bits, divisor - 1);
            b.emit_binary_imm(BinaryOp::Equal, remainder, 0)
        })
    }
}

/// A lower bound on the trailing zeros of the integer scalar `value`.
fn count_trailing_zeros(
    b: &Builder,
    progressions: &[Progression],
    value: Value,
    fuel: &mut u32,
) -> u32 {
    use BinaryOp::{Add, And, Multiply, Or, Remainder, ShiftLeft, Subtract, Xor};
    if let Some(constant) = b.as_u32(value) {
        return constant.trailing_zeros();
    }
    let Some((op, operands)) = b.get_definition(value).filter(|_| *fuel > 0) else { return 0 };
    *fuel -= 1;
    let mut count = |index: usize| count_trailing_zeros(b, progressions, operands[index], fuel);
    match op {
        Op::Binary(Add | Subtract | Or | Xor | Remainder)
        | Op::Builtin(Builtin::Min | Builtin::Max | Builtin::Select) => count(0).min(count(1)),
        Op::Binary(And) => count(0).max(count(1)),
        Op::Binary(Multiply) => (count(0) + count(1)).min(u32::BITS),
        Op::Binary(ShiftLeft) => (count(0) + b.as_u32(operands[1]).unwrap_or(0)).min(u32::BITS),
        Op::Bitcast if matches!(b.scalar_of(operands[0]), Scalar::I32 | Scalar::U32) => count(0),
        Op::Load => (progressions.iter())
            .find(|known| known.variable == operands[0] && value.as_inst() > Some(known.header))
            .map_or(0, |known| {
                count_trailing_zeros(b, progressions, known.initial, fuel)
                    .min(known.step.trailing_zeros())
            }),
        _ => 0,
    }
}
