//! The stack of open constructs in a forward pass, with constant-time branch target resolution.

use super::BlockKind;
use crate::Op;
use crate::hint;
use std::ops::{Index, IndexMut};

/// The destination of a branch. Each variant holds the index of a construct in a [`ConstructStack`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BranchTarget {
    /// The instruction after the construct's end marker.
    Merge(usize),
    /// The loop's continuing block.
    Continuing(usize),
    /// The start of the loop's body, through the back edge.
    LoopHeader(usize),
}

impl BranchTarget {
    #[inline]
    pub fn index(self) -> usize {
        let (Self::Merge(index) | Self::Continuing(index) | Self::LoopHeader(index)) = self;
        index
    }
}

#[derive(Debug)]
struct Frame<T> {
    state: T,
    context: BlockContext,
}

/// The properties of a construct's current block.
#[derive(Clone, Copy, Debug)]
struct BlockContext {
    kind: BlockKind,
    break_target: Option<u32>,
    continue_target: Option<u32>,
    is_in_continuing: bool,
}

/// The open constructs, each with a pass's own state `T`. The outermost has index 0.
#[derive(Debug)]
pub struct ConstructStack<T> {
    frames: Vec<Frame<T>>,
}

impl<T> ConstructStack<T> {
    /// Opens a construct whose first block has `kind`.
    #[inline]
    pub fn push(&mut self, kind: BlockKind, state: T) {
        let index = Some(self.frames.len() as u32);
        let mut context = match self.frames.last() {
            Some(parent) => BlockContext { kind, ..parent.context },
            None => BlockContext {
                kind,
                break_target: None,
                continue_target: None,
                is_in_continuing: false,
            },
        };
        match kind {
            BlockKind::Then | BlockKind::Else | BlockKind::ShortCircuit => {}
            BlockKind::Case => context.break_target = index,
            BlockKind::LoopBody | BlockKind::Continuing => {
                (context.break_target, context.continue_target) = (index, index);
            }
        }
        hint::push(&mut self.frames, Frame { state, context });
    }

    /// Advances the innermost construct to its next block, which has `kind`.
    #[inline]
    pub fn begin_block(&mut self, kind: BlockKind) {
        let context = &mut self.innermost_frame().context;
        context.kind = kind;
        context.is_in_continuing |= kind == BlockKind::Continuing;
    }

    /// Closes the innermost construct. Panics if none is open.
    #[inline]
    pub fn pop(&mut self) -> T {
        self.frames.pop().expect("markers are balanced").state
    }

    /// The number of open constructs.
    #[inline]
    pub fn depth(&self) -> usize {
        self.frames.len()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.frames.is_empty()
    }

    #[inline]
    pub fn innermost(&self) -> Option<&T> {
        self.frames.last().map(|frame| &frame.state)
    }

    /// Panics if no construct is open.
    #[inline]
    pub fn innermost_mut(&mut self) -> &mut T {
        &mut self.innermost_frame().state
    }

    #[inline]
    fn innermost_frame(&mut self) -> &mut Frame<T> {
        self.frames.last_mut().expect("markers are balanced")
    }

    /// The kind of the current block, or `None` outside all constructs.
    #[inline]
    pub fn block_kind(&self) -> Option<BlockKind> {
        self.frames.last().map(|frame| frame.context.kind)
    }

    /// The kind of the current block of the construct at `index`.
    #[inline]
    pub fn block_kind_at(&self, index: usize) -> BlockKind {
        self.frames[index].context.kind
    }

    /// Whether any open loop is in its continuing block.
    #[inline]
    pub fn is_in_continuing(&self) -> bool {
        self.frames.last().is_some_and(|frame| frame.context.is_in_continuing)
    }

    /// The index of the innermost loop or switch.
    #[inline]
    pub fn break_target(&self) -> Option<usize> {
        self.frames.last()?.context.break_target.map(|index| index as usize)
    }

    /// The index of the innermost loop.
    #[inline]
    pub fn continue_target(&self) -> Option<usize> {
        self.frames.last()?.context.continue_target.map(|index| index as usize)
    }

    /// The target of `op` in the current block, if it is a `Yield`, `Break`, `BreakIf` or `Continue`.
    /// The end of a block falls through to the target of `Yield`.
    #[inline]
    pub fn resolve_branch(&self, op: Op) -> Option<BranchTarget> {
        match op {
            Op::Yield => {
                let index = self.frames.len().checked_sub(1)?;
                Some(match self.block_kind_at(index) {
                    BlockKind::LoopBody => BranchTarget::Continuing(index),
                    BlockKind::Continuing => BranchTarget::LoopHeader(index),
                    BlockKind::Then
                    | BlockKind::Else
                    | BlockKind::Case
                    | BlockKind::ShortCircuit => BranchTarget::Merge(index),
                })
            }
            Op::Break | Op::BreakIf { .. } => self.break_target().map(BranchTarget::Merge),
            Op::Continue => self.continue_target().map(BranchTarget::Continuing),
            _ => None,
        }
    }
}

impl<T> Default for ConstructStack<T> {
    fn default() -> Self {
        Self { frames: Vec::new() }
    }
}

impl<T> Index<usize> for ConstructStack<T> {
    type Output = T;

    #[inline]
    fn index(&self, index: usize) -> &T {
        &self.frames[index].state
    }
}

impl<T> IndexMut<usize> for ConstructStack<T> {
    #[inline]
    fn index_mut(&mut self, index: usize) -> &mut T {
        &mut self.frames[index].state
    }
}
