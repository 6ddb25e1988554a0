//! Incremental dominator tree construction, in the order of a forward pass over structured code.

use crate::{IndexVec, define_id};

define_id!(pub BasicBlock);

struct Node {
    immediate_dominator: Option<BasicBlock>,
    depth: usize,
}

#[derive(Default)]
pub struct DominatorTree {
    nodes: IndexVec<BasicBlock, Node>,
    /// The path from the entry block to the current block, which is the one added last.
    current_path: Vec<Option<BasicBlock>>,
}

impl DominatorTree {
    /// Adds a block, which becomes the current block.
    pub fn add_block(&mut self, immediate_dominator: Option<BasicBlock>) -> BasicBlock {
        let depth = immediate_dominator.map_or(0, |parent| self.nodes[parent].depth + 1);
        let block = self.nodes.push(Node { immediate_dominator, depth });
        self.current_path.resize(depth + 1, None);
        let mut next = Some(block);
        while let Some(ancestor) = next.filter(|&ancestor| !self.dominates_current(ancestor)) {
            self.current_path[self.nodes[ancestor].depth] = next;
            next = self.nodes[ancestor].immediate_dominator;
        }
        block
    }

    pub fn dominates_current(&self, block: BasicBlock) -> bool {
        self.current_path.get(self.nodes[block].depth) == Some(&Some(block))
    }

    /// The nearest common dominator of `block` and the current block.
    pub fn find_common_dominator(&self, mut block: BasicBlock) -> BasicBlock {
        while !self.dominates_current(block)
            && let Some(parent) = self.nodes[block].immediate_dominator
        {
            block = parent;
        }
        block
    }
}
