//! The construct nesting tree: a constant-time index from instructions to blocks and constructs.

use super::{BlockKind, ConstructStack, Marker};
use crate::{IndexVec, InstId, InstRange, InstructionArena, define_id};

define_id!(
    /// Constructs are numbered in the order of their headers.
    pub ConstructId
);
define_id!(BlockId);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Construct {
    pub header: InstId,
    /// The `Continuing` marker of a loop.
    pub continuing: Option<InstId>,
    /// The `End` or `EndShortCircuit`.
    pub end: InstId,
    pub parent: Option<ConstructId>,
    /// The number of constructs that enclose its blocks, including itself.
    pub depth: u32,
    /// The target of a `Break` directly in it.
    pub break_target: Option<ConstructId>,
    /// The target of a `Continue` directly in it.
    pub continue_target: Option<ConstructId>,
}

impl Construct {
    /// From the header up to, and not including, the end marker.
    pub fn range(&self) -> InstRange {
        InstRange { start: self.header, end: self.end }
    }
}

#[derive(Clone, Copy, Debug)]
struct Block {
    construct: ConstructId,
    end: InstId,
}

/// The constructs in a range of instructions. A header belongs to the block that contains its
/// construct, and every other marker to the block that it ends.
#[derive(Debug)]
pub struct ConstructTree {
    range: InstRange,
    constructs: IndexVec<ConstructId, Construct>,
    blocks: IndexVec<BlockId, Block>,
    /// The block of each instruction in `range`, or `None` outside all constructs.
    inst_blocks: Vec<Option<BlockId>>,
}

impl ConstructTree {
    /// Indexes `range`, which is one function body or several, in one pass.
    pub fn new(code: &InstructionArena, range: InstRange) -> Self {
        let mut constructs = IndexVec::<ConstructId, Construct>::default();
        let mut blocks = IndexVec::<BlockId, Block>::default();
        let mut inst_blocks = Vec::with_capacity(range.ids().len());
        let mut stack = ConstructStack::default();
        for id in range.ids() {
            let current = stack.innermost().copied();
            inst_blocks.push(current);
            match (code[id].op.as_marker(), current) {
                (Some(Marker::Header(kind)), _) => {
                    let end = range.end;
                    stack.push(kind, blocks.push(Block { construct: constructs.next_id(), end }));
                    let get_construct = |block: BlockId| blocks[block].construct;
                    let get_target = |index: usize| get_construct(stack[index]);
                    constructs.push(Construct {
                        header: id,
                        continuing: None,
                        end,
                        parent: current.map(get_construct),
                        depth: stack.depth() as u32,
                        break_target: stack.break_target().map(get_target),
                        continue_target: stack.continue_target().map(get_target),
                    });
                }
                (Some(Marker::NextBlock(kind)), Some(block)) => {
                    *stack.innermost_mut() = blocks.push(blocks[block]);
                    blocks[block].end = id;
                    if kind == BlockKind::Continuing {
                        constructs[blocks[block].construct].continuing = Some(id);
                    }
                }
                (Some(Marker::End), Some(block)) => {
                    stack.pop();
                    blocks[block].end = id;
                    constructs[blocks[block].construct].end = id;
                }
                // Unbalanced markers are the verifier's to report, and such code must still print.
                (Some(_), None) | (None, _) => {}
            }
        }
        Self { range, constructs, blocks, inst_blocks }
    }

    fn get_block(&self, id: InstId) -> Option<Block> {
        self.inst_blocks[self.range.position(id)].map(|block| self.blocks[block])
    }

    /// The innermost construct that encloses `id`.
    pub fn get_enclosing(&self, id: InstId) -> Option<ConstructId> {
        self.get_block(id).map(|block| block.construct)
    }

    /// The construct that begins at `header`.
    pub fn get_construct(&self, header: InstId) -> &Construct {
        &self[self.get_enclosing(header.next()).expect("a header is followed by its first block")]
    }

    /// The marker that ends the block of `id`, or `None` outside all constructs.
    pub fn get_block_end(&self, id: InstId) -> Option<InstId> {
        self.get_block(id).map(|block| block.end)
    }

    /// The number of constructs that enclose `id`.
    pub fn get_depth(&self, id: InstId) -> usize {
        self.get_enclosing(id).map_or(0, |construct| self[construct].depth as usize)
    }
}

impl std::ops::Index<ConstructId> for ConstructTree {
    type Output = Construct;

    fn index(&self, id: ConstructId) -> &Construct {
        &self.constructs[id]
    }
}
