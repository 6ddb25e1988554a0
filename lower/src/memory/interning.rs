//! Interning of access paths by parent and index. A path links its first few children in a list, so
//! that most accesses hash nothing.

use super::{Memory, PathId};
use wgslc_ir::Value;

/// Later children are in a hash table, which keeps a lookup constant-time.
const MAX_LISTED_CHILDREN: u8 = 8;

/// A path and its index in its parent.
type Link = Option<(Value, PathId)>;

#[derive(Clone, Copy, Default)]
pub struct PathLinks {
    last_child: Link,
    previous_sibling: Link,
    listed_child_count: u8,
}

impl Memory {
    #[inline(always)]
    pub(super) fn find_child(&self, parent: PathId, index: Value) -> Option<PathId> {
        let PathLinks { last_child: mut link, listed_child_count, .. } = self.paths[parent].links;
        while let Some((child_index, child)) = link {
            if child_index == index {
                return Some(child);
            }
            link = self.paths[child].links.previous_sibling;
        }
        if listed_child_count < MAX_LISTED_CHILDREN {
            return None;
        }
        self.unlisted_children.get(&(parent, index))
    }

    /// Interns the new path `child`.
    #[inline(always)]
    pub(super) fn add_child(&mut self, parent: PathId, index: Value, child: PathId) {
        let links = &mut self.paths[parent].links;
        if links.listed_child_count == MAX_LISTED_CHILDREN {
            return self.unlisted_children.insert((parent, index), child);
        }
        links.listed_child_count += 1;
        self.paths[child].links.previous_sibling = links.last_child.replace((index, child));
    }
}
