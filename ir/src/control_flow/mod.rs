//! Structured control flow analysis, for the checked and the lowered form.
//!
//! A *construct* is the range from a header (`If`, `Switch`, `Loop`, `ShortCircuit`) to its end
//! marker, and its other markers divide it into *blocks*. A forward pass tracks the constructs that
//! enclose its position in a [`ConstructStack`]. A pass that needs random access or lookahead
//! computes a [`ConstructTree`]. Neither is stored in the module, so editing the code invalidates
//! nothing there.

mod stack;
mod tree;

pub use stack::{BranchTarget, ConstructStack};
pub use tree::{Construct, ConstructId, ConstructTree};

use crate::Op;

/// The role of a block in its construct.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockKind {
    Then,
    Else,
    /// A clause of a `Switch`, or the empty block before its first `Case`.
    Case,
    LoopBody,
    Continuing,
    /// The right operand of `&&` or `||`.
    ShortCircuit,
}

/// The effect of an instruction on the nesting of constructs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Marker {
    /// Begins a construct and its first block.
    Header(BlockKind),
    /// Ends a block and begins the next block of the same construct.
    NextBlock(BlockKind),
    /// Ends a construct and its last block.
    End,
}

impl Op {
    #[inline]
    pub const fn as_marker(self) -> Option<Marker> {
        match self {
            Op::If => Some(Marker::Header(BlockKind::Then)),
            Op::Switch => Some(Marker::Header(BlockKind::Case)),
            Op::Loop => Some(Marker::Header(BlockKind::LoopBody)),
            Op::ShortCircuit(_) => Some(Marker::Header(BlockKind::ShortCircuit)),
            Op::Else => Some(Marker::NextBlock(BlockKind::Else)),
            Op::Case { .. } => Some(Marker::NextBlock(BlockKind::Case)),
            Op::Continuing => Some(Marker::NextBlock(BlockKind::Continuing)),
            Op::End | Op::EndShortCircuit => Some(Marker::End),
            Op::Nop
            | Op::Param(_)
            | Op::Var(_)
            | Op::Let(_)
            | Op::Override(_)
            | Op::Load
            | Op::Store
            | Op::AccessIndex(_)
            | Op::AccessDynamic
            | Op::AccessChain
            | Op::ArrayLength(_)
            | Op::Construct
            | Op::Splat
            | Op::Extract(_)
            | Op::ExtractDynamic
            | Op::CopyMemory
            | Op::ExtractNested
            | Op::Insert(_)
            | Op::Swizzle(_)
            | Op::Convert
            | Op::Bitcast
            | Op::Unary(_)
            | Op::Binary(_)
            | Op::Builtin(_)
            | Op::SubgroupMatrix(_)
            | Op::BallotBit
            | Op::Image(_)
            | Op::Intrinsic(_)
            | Op::NonUniform
            | Op::DebugValue(_)
            | Op::DebugDeclare(_)
            | Op::DebugStep
            | Op::DebugPrintf(_)
            | Op::Call(_)
            | Op::Phi(_)
            | Op::Yield
            | Op::Break
            | Op::BreakIf { .. }
            | Op::Continue
            | Op::Return
            | Op::Discard
            | Op::Kill => None,
        }
    }
}
