//! Conversion of a `switch` whose selectors span a wide range to `if`s. The block around them keeps
//! the target of each `Break`:
//!
//! ```text
//! switch x {                  switch 0 { default {
//!     case -1 { A }               if x == -1 { A; break; }
//!     default { B }     =>        if !(x == -1 | x == 0) { B; break; }
//!     case 0 { C }                C
//! }                           } }
//! ```

use crate::builder::{Builder, get_bool};
use wgslc_ir::{BinaryOp, ConstructTree, InstId, InstructionArena, Op, Value};

/// The smallest difference between two selectors, as `u32`, at which a `switch` is converted.
const MIN_WIDE_SPAN: u32 = i32::MAX as u32 - 1;

/// A wide `switch` has at least one such selector.
pub fn has_large_selector(b: &Builder, selectors: &[Value]) -> bool {
    selectors.iter().any(|&selector| b.as_u32(selector) >= Some(MIN_WIDE_SPAN))
}

pub struct ConvertedSwitch {
    /// The condition of each case that has not begun, except the last, which needs none.
    conditions: std::vec::IntoIter<Value>,
    is_in_if: bool,
}

impl ConvertedSwitch {
    /// Begins the conversion of the `Switch` at `header` in `code`, if it is wide.
    pub fn try_begin(
        b: &mut Builder,
        (code, tree): (&InstructionArena, &ConstructTree),
        header: InstId,
        selector: Value,
    ) -> Option<Self> {
        let cases = std::iter::successors(Some(header.next()), |case| {
            tree.get_block_end(case.next()).filter(|&marker| code[marker].op != Op::End)
        });
        let values = cases.clone().flat_map(|case| code.operands(case));
        let values = values.filter_map(|&value| b.as_u32(value));
        if values.clone().max()? - values.min()? < MIN_WIDE_SPAN {
            return None;
        }
        let emit_or = |b: &mut Builder, left, right| b.emit_binary(BinaryOp::Or, left, right);
        let (mut conditions, mut has_match, mut default_index) = (Vec::new(), get_bool(false), 0);
        for case in cases {
            let mut condition = get_bool(false);
            if code[case].op == (Op::Case { is_default: true }) {
                default_index = conditions.len();
            } else {
                for &value in code.operands(case) {
                    let is_equal = b.emit_binary(BinaryOp::Equal, selector, value);
                    condition = emit_or(b, condition, is_equal);
                }
                has_match = emit_or(b, has_match, condition);
            }
            conditions.push(condition);
        }
        conditions[default_index] = b.emit_not(has_match);
        conditions.pop();
        b.begin_breakable_block();
        Some(Self { conditions: conditions.into_iter(), is_in_if: false })
    }

    pub fn begin_case(&mut self, b: &mut Builder) {
        if self.is_in_if {
            if b.is_reachable() {
                b.emit_terminator(Op::Break, &[]);
            }
            b.end_construct();
        }
        self.is_in_if = self.conditions.next().map(|condition| b.begin_if(condition)).is_some();
    }
}
