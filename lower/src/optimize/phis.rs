//! Phi insertion and pruning. Each edge into a merge point has its own operands, followed by the
//! value of each slot that the construct modifies. A `Phi` is inserted where the edges differ,
//! and pruned if it is dead.

use crate::builder::{Builder, get_bool};
use crate::liveness::{LiveSet, LivenessRules, compute_liveness};
use wgslc_ir::{IndexVec, InstId, InstructionArena, List, Op, Pool, Value, define_id};

define_id!(pub MergePointId);
define_id!(EdgeId);

#[derive(Default)]
pub struct MergePoints {
    points: IndexVec<MergePointId, MergePoint>,
    edges: IndexVec<EdgeId, Edge>,
    phis: Pool<Option<InstId>>,
    /// The merge point of each `Phi`, in instruction order.
    by_phi: Vec<(InstId, MergePointId)>,
    /// The merged values of the last merge point. Those of the input `Phi`s come first.
    pub results: Vec<Value>,
    /// The number of values on all edges, which counts against the fuel.
    pub edge_value_count: usize,
}

#[derive(Clone, Copy, Default)]
struct MergePoint {
    last_edge: Option<EdgeId>,
    /// One for each value on an edge.
    phis: List<Option<InstId>>,
}

/// A node in the list of the edges into a merge point.
#[derive(Clone, Copy)]
struct Edge {
    branch: InstId,
    previous: Option<EdgeId>,
}

/// Splits the operands of `id` into those that it uses itself and the values on its edge.
#[inline]
pub fn split_operands(code: &InstructionArena, id: InstId) -> (&[Value], &[Value]) {
    let operands = code.operands(id);
    operands.split_at(match code[id].op {
        Op::Yield | Op::Break | Op::Continue | Op::Loop => 0,
        Op::BreakIf { .. } => 1,
        _ => operands.len(),
    })
}

impl MergePoints {
    /// Reserves what `construct_count` constructs typically need.
    pub fn with_capacity(construct_count: usize) -> Self {
        Self {
            points: IndexVec::with_capacity(construct_count * 3),
            edges: IndexVec::with_capacity(construct_count * 4),
            phis: Pool::with_capacity(construct_count * 8),
            by_phi: Vec::with_capacity(construct_count * 4),
            results: Vec::with_capacity(16),
            edge_value_count: 0,
        }
    }

    pub fn add_point(&mut self) -> MergePointId {
        self.points.push(MergePoint::default())
    }

    pub fn add_edge(&mut self, point: MergePointId, branch: InstId) {
        let last_edge = &mut self.points[point].last_edge;
        *last_edge = Some(self.edges.push(Edge { branch, previous: *last_edge }));
    }

    pub fn clear_edges(&mut self, point: MergePointId) {
        self.points[point].last_edge = None;
    }

    /// The branch instruction of each edge into `point`, last first.
    fn iter_edges(&self, point: MergePointId) -> impl Iterator<Item = InstId> {
        std::iter::successors(self.points[point].last_edge, |&edge| self.edges[edge].previous)
            .map(|edge| self.edges[edge].branch)
    }

    /// The branches of the last two edges into `point`, in order.
    pub fn get_edge_pair(&self, point: MergePointId) -> Option<[InstId; 2]> {
        let mut branches = self.iter_edges(point);
        let last = branches.next()?;
        Some([branches.next()?, last])
    }

    /// Emits the `Phi`s of `point`, and sets `results` to its merged values. A loop header needs a
    /// `Phi` for every value, because its back edge is not known yet.
    pub fn insert_phis(&mut self, b: &mut Builder, point: MergePointId, is_loop_header: bool) {
        let last_branch = self.iter_edges(point).next();
        let values = last_branch.map(|branch| split_operands(&b.module.code, branch).1);
        values.unwrap_or_default().clone_into(&mut self.results);
        let first_phi = self.phis.item_count();
        for index in 0..self.results.len() {
            let value = self.results[index];
            let differs = |branch| split_operands(&b.module.code, branch).1[index] != value;
            let phi = (is_loop_header || self.iter_edges(point).any(differs)).then(|| b.next_id());
            self.phis.push(phi);
            if let Some(phi) = phi {
                self.results[index] = b.emit_impure(Op::Phi(index as u32), b.type_of(value), &[]);
                self.by_phi.push((phi, point));
            }
        }
        self.points[point].phis = self.phis.list_since(first_phi);
    }

    /// Removes each `Phi` that no side effect depends on, and its incoming values. `operands` is
    /// scratch storage.
    pub fn prune_phis(&self, b: &mut Builder, operands: &mut Vec<Value>) {
        let code = &b.module.code;
        let live = match self.by_phi.is_empty() {
            true => LiveSet::default(),
            false => compute_liveness(code, PhiRules { b, code, merge_points: self }),
        };
        let is_live = |phi: &Option<InstId>| phi.is_some_and(|phi| live[phi]);
        for (id, point) in self.points.iter() {
            let phis = &self.phis[point.phis];
            for &phi in phis.iter().filter(|phi| !is_live(phi)).flatten() {
                b.remove_inst(phi);
            }
            let value_count = phis.iter().rposition(is_live).map_or(0, |last| last + 1);
            let are_all_live = phis.iter().all(is_live);
            for branch in self.iter_edges(id) {
                if matches!(b.module.code[branch].op, Op::Yield) && value_count == 0 {
                    b.remove_inst(branch);
                } else if !are_all_live {
                    // A placeholder keeps the indices of the live `Phi`s valid.
                    let (own_operands, values) = split_operands(&b.module.code, branch);
                    let values = (values[..value_count].iter().zip(phis))
                        .map(|(&value, phi)| if is_live(phi) { value } else { get_bool(false) });
                    own_operands.clone_into(operands);
                    operands.extend(values);
                    b.set_operands(branch, operands);
                }
            }
        }
    }
}

/// A value on an edge is live only if its `Phi` is.
struct PhiRules<'a> {
    b: &'a Builder,
    code: &'a InstructionArena,
    merge_points: &'a MergePoints,
}

impl LivenessRules for PhiRules<'_> {
    #[inline]
    fn is_live(&mut self, id: InstId, live: &mut LiveSet) -> bool {
        live[id] || self.b.is_required(id) && !matches!(self.code[id].op, Op::Phi(_))
    }

    #[inline]
    fn visit_dependencies(&self, id: InstId, mut visit: impl FnMut(InstId)) {
        let operands = split_operands(self.code, id).0;
        operands.iter().filter_map(|operand| operand.as_inst()).for_each(&mut visit);
        if let Op::Phi(index) = self.code[id].op {
            let by_phi = &self.merge_points.by_phi;
            let (_, point) = by_phi[by_phi.partition_point(|&(phi, _)| phi < id)];
            (self.merge_points.iter_edges(point))
                .filter_map(|edge| split_operands(self.code, edge).1[index as usize].as_inst())
                .for_each(visit);
        }
    }
}
