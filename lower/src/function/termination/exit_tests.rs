//! Finds the branches that may be exit tests of a loop. [`super::iteration`] checks whether they are.

use super::{ExitTest, LoweredLoop};
use crate::builder::Builder;
use wgslc_ir::{InstId, Op};

pub struct ExitTestFinder {
    next: InstId,
    /// For each open construct, the test that it is if its current block exits.
    constructs: Vec<(Op, Option<ExitTest>)>,
    nested_loop_count: u32,
    /// The last `If` that has ended, as in `if c { ..; continue; } break;`.
    last_closed: Option<ExitTest>,
}

impl ExitTestFinder {
    pub fn new(lowered: &LoweredLoop) -> Self {
        let next = lowered.header.next();
        Self { next, constructs: Vec::new(), nested_loop_count: 0, last_closed: None }
    }

    pub fn find_next(&mut self, b: &Builder, lowered: &LoweredLoop) -> Option<ExitTest> {
        while self.next < lowered.end {
            let branch = self.next;
            self.next = branch.next();
            let create_test = |continues_when| {
                let condition = b.module.code.operands(branch)[0];
                (self.nested_loop_count == 0).then_some(ExitTest {
                    branch,
                    condition,
                    continues_when,
                })
            };
            let mut found = None;
            match b.module.code[branch].op {
                Op::If => self.constructs.push((Op::If, create_test(false))),
                op @ (Op::Switch | Op::Loop) => {
                    self.nested_loop_count += u32::from(op == Op::Loop);
                    self.constructs.push((op, None));
                }
                Op::Else => {
                    if let Some((_, Some(test))) = self.constructs.last_mut() {
                        test.continues_when = true;
                    }
                }
                Op::End => {
                    let (op, test) = self.constructs.pop().expect("markers are balanced");
                    self.nested_loop_count -= u32::from(op == Op::Loop);
                    self.last_closed = test.map(|test| ExitTest { continues_when: true, ..test });
                }
                Op::BreakIf { when } => found = create_test(!when),
                Op::Break | Op::Return => {
                    found = self.constructs.last().map_or(self.last_closed, |&(_, test)| test);
                }
                _ => {}
            }
            if found.is_some() {
                return found;
            }
        }
        let condition = lowered.back_edge_condition.filter(|_| self.next == lowered.end)?;
        self.next = lowered.end.next();
        Some(ExitTest { branch: lowered.end, condition, continues_when: false })
    }
}
