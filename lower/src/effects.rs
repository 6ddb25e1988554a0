//! Side-effect classification of lowered operations.

use wgslc_ir::{ImageOpcode, MatrixOp, Op};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Effect {
    /// The result depends only on the operands, so the operation can be reused or speculated.
    Pure,
    /// The result also depends on memory or on other invocations. An unused one is dead.
    Removable,
    /// The operation writes memory, affects control flow, or belongs to a signature or a join.
    Required,
}

#[inline]
fn classify_effect(op: Op) -> Effect {
    match op {
        Op::Builtin(builtin) if builtin.has_side_effect() => Effect::Required,
        Op::Builtin(builtin) if builtin.is_pure() => Effect::Pure,
        Op::Image(image) if image.opcode == ImageOpcode::Write => Effect::Required,
        Op::Intrinsic(intrinsic) if intrinsic.has_side_effect() => Effect::Required,
        Op::SubgroupMatrix(MatrixOp::Store(_) | MatrixOp::StoreComponent) => Effect::Required,
        Op::Builtin(_)
        | Op::Image(_)
        | Op::Intrinsic(_)
        | Op::SubgroupMatrix(_)
        | Op::Nop
        | Op::Var(_)
        | Op::Load => Effect::Removable,
        Op::AccessChain
        | Op::ArrayLength(_)
        | Op::BallotBit
        | Op::NonUniform
        | Op::Construct
        | Op::Extract(_)
        | Op::ExtractDynamic
        | Op::ExtractNested
        | Op::Insert(_)
        | Op::Swizzle(_)
        | Op::Convert
        | Op::Bitcast
        | Op::Unary(_)
        | Op::Binary(_) => Effect::Pure,
        // Conservative for any other operation.
        _ => Effect::Required,
    }
}

#[inline]
pub fn is_pure(op: Op) -> bool {
    classify_effect(op) == Effect::Pure
}

/// Whether an instruction must be kept even if its result is unused.
#[inline]
pub fn has_side_effect(op: Op) -> bool {
    classify_effect(op) == Effect::Required
}
