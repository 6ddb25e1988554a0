//! Driver workarounds. They see the code that lowering and the optimizer's rewriter generate. Only
//! the peephole pass follows, and it must not undo them.
//!
//! One scan [substitutes](substitute) single instructions in place. Only if it finds an instruction
//! that needs an [expansion](expand) is the code [copied](copy).

mod copy;
mod driver;
mod expand;
mod sample_compare;
mod set;
mod substitute;
mod switch;

pub use driver::{Driver, OperatingSystem};
pub use set::Workarounds;

use crate::builder::Builder;

use wgslc_ir::{BinaryOp, Diagnostic, Id, Inst, InstId, Op, UnaryOp};

pub fn apply_workarounds(b: &mut Builder, workarounds: Workarounds) -> Result<(), Diagnostic> {
    if workarounds != Workarounds::NONE && scan_code(b, workarounds) {
        copy::copy_module(b, workarounds)?;
        // An expansion may have emitted an instruction that has a substitute.
        scan_code(b, workarounds);
    }
    Ok(())
}

#[inline]
fn may_be_affected(inst: &Inst) -> bool {
    matches!(
        inst.op,
        Op::Param(_)
            | Op::Case { .. }
            | Op::Binary(BinaryOp::Equal)
            | Op::Unary(UnaryOp::Negate)
            | Op::Builtin(_)
            | Op::Image(_)
            | Op::SubgroupMatrix(_)
    )
}

/// Applies the substitutions, and returns whether any instruction may need more than that.
fn scan_code(b: &mut Builder, workarounds: Workarounds) -> bool {
    let (mut needs_copy, mut next) = (false, 0);
    while let Some(offset) = b.module.code.insts.as_slice()[next..].iter().position(may_be_affected)
    {
        let id = InstId::from_index(next + offset);
        next += offset + 1;
        needs_copy |= match b.module.code[id].op {
            Op::Param(_) => copy::is_passed_by_pointer(b, workarounds, b.module.code[id].ty),
            Op::Case { .. } => {
                workarounds.wide_switch_as_if
                    && switch::has_large_selector(b, b.module.code.operands(id))
            }
            _ => {
                substitute::substitute_inst(b, workarounds, id);
                let Inst { op, ty, .. } = b.module.code[id];
                let operands = b.module.code.operands(id);
                expand::select_expansion(b, workarounds, op, ty, operands).is_some()
            }
        };
    }
    needs_copy
}
