//! Persistent lists of the writes to workgroup memory. A branch shares the list of its header, so a
//! merge visits only the writes that its paths have added.

use super::bits::{Bits, Tables};
use super::invocations::InvocationSet;
use smallvec::SmallVec;
use wgslc_ir::{IndexVec, define_id};

define_id!(pub WriteId);

/// The last write of a list. Each write has a higher id than those before it.
pub type WriteList = Option<WriteId>;

/// `leaf_count` leaves of `variable`, from each invocation's own `offset`.
#[derive(Clone, Copy)]
pub struct WriteTarget {
    pub variable: u8,
    pub leaf_count: u32,
    pub offset: Bits,
}

#[derive(Clone, Copy)]
pub struct Write {
    pub target: WriteTarget,
    /// Meaningful only for the invocations that are active in the state that has the list.
    pub invocations: InvocationSet,
    /// The offset of invocation 0, which tells most targets apart.
    first_offset: u32,
    previous: WriteList,
}

#[derive(Default)]
pub struct Writes {
    writes: IndexVec<WriteId, Write>,
    /// For each variable, the greatest `first_offset` of any write. A loop usually writes past it.
    max_first_offsets: SmallVec<[u32; 8]>,
    /// The number of writes that searches have visited, for the interpreter to charge.
    pub visit_count: usize,
}

impl Writes {
    /// The writes of `list` that are not in its tail `end`, last first.
    pub fn iterate(&self, list: WriteList, end: WriteList) -> impl Iterator<Item = &Write> {
        let ids = std::iter::successors(list, |&id| self.writes[id].previous);
        ids.take_while(move |&id| Some(id) != end).map(|id| &self.writes[id])
    }

    pub fn append(
        &mut self,
        tables: &Tables,
        list: &mut WriteList,
        target: WriteTarget,
        invocations: InvocationSet,
    ) {
        let first_offset = tables.get(target.offset, 0);
        let variable = usize::from(target.variable);
        self.max_first_offsets.resize(self.max_first_offsets.len().max(variable + 1), 0);
        self.max_first_offsets[variable] = self.max_first_offsets[variable].max(first_offset);
        *list =
            Some(self.writes.push(Write { target, invocations, first_offset, previous: *list }));
    }

    /// The invocations that have written `target`, by the writes of `list` that are not in `end`.
    pub fn find_writers(
        &mut self,
        tables: &Tables,
        [list, end]: [WriteList; 2],
        target: WriteTarget,
    ) -> InvocationSet {
        let first_offset = tables.get(target.offset, 0);
        if self.max_first_offsets.get(usize::from(target.variable)) < Some(&first_offset) {
            return InvocationSet::default();
        }
        let key = (target.variable, target.leaf_count, first_offset);
        let (mut writers, mut visit_count) = (InvocationSet::default(), 0);
        for Write { target: other, invocations, first_offset, .. } in self.iterate(list, end) {
            visit_count += 1;
            if (other.variable, other.leaf_count, *first_offset) == key {
                visit_count += tables.invocation_count / 8;
                if tables.are_equal(other.offset, target.offset) {
                    writers = writers.union(invocations);
                }
            }
        }
        self.visit_count += visit_count;
        writers
    }

    /// Joins two lists, each with its active invocations. An invocation that may take either path
    /// keeps only the writes that it makes on both: different invocations may choose differently.
    pub fn merge(&mut self, tables: &Tables, paths: [(WriteList, &InvocationSet); 2]) -> WriteList {
        let [first, second] = paths;
        let common = self.find_common_tail(first.0, second.0);
        let mut merged = common;
        for (is_first, (mut list, active), (other_list, other_active)) in
            [(true, first, second), (false, second, first)]
        {
            while let Some(id) = list.filter(|_| list != common) {
                let Write { target, invocations, previous, .. } = self.writes[id];
                let mut excluded = *other_active;
                // The writes on both paths are added once.
                if is_first {
                    excluded = excluded.difference(&self.find_writers(
                        tables,
                        [other_list, common],
                        target,
                    ));
                }
                let invocations = invocations.intersection(active).difference(&excluded);
                if !invocations.is_empty() {
                    self.append(tables, &mut merged, target, invocations);
                }
                list = previous;
            }
        }
        merged
    }

    fn find_common_tail(&mut self, mut left: WriteList, mut right: WriteList) -> WriteList {
        while let Some(id) = left.max(right).filter(|_| left != right) {
            (left, right) = (self.writes[id].previous, left.min(right));
            // A write that is visited may also be copied.
            self.visit_count += 16;
        }
        left
    }
}
