//! The uniformity graph of one function, and reachability searches over it.
//!
//! An edge from X to Y means that X is uniform only if Y is. Unions are simplified on construction,
//! so most instructions add no node: [`Node::CF_START`] is the identity, and a node that is known
//! to reach [`Node::MAY_BE_NON_UNIFORM`] absorbs the other operand.

use wgslc_ir::{Id, InstId};

/// The uniformity of a value, of a variable's contents, or of control flow at a program point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Node(u32);

/// Set in a node that was known to reach MayBeNonUniform when it was created.
const NON_UNIFORM_BIT: u32 = 1 << 31;
const FIRST_INPUT_INDEX: usize = 2;

/// The maximum number of start nodes in [`Graph::compute_reachability`].
pub(super) const MAX_BATCH_SIZE: usize = u64::BITS as usize;

impl Node {
    /// CF_start, which also represents every value that depends on nothing else.
    pub const CF_START: Self = Self(0);
    pub const MAY_BE_NON_UNIFORM: Self = Self(1 | NON_UNIFORM_BIT);

    fn index(self) -> usize {
        (self.0 & !NON_UNIFORM_BIT) as usize
    }

    fn is_known_non_uniform(self) -> bool {
        self.0 & NON_UNIFORM_BIT != 0
    }
}

/// A node whose uniformity depends on the call site: param_i or param_i_contents.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Input(u32);

impl Input {
    const PER_PARAMETER: usize = 2;

    pub fn from_parameter(parameter_index: usize) -> Self {
        Self((parameter_index * Self::PER_PARAMETER) as u32)
    }

    pub fn from_contents(parameter_index: usize) -> Self {
        Self(Self::from_parameter(parameter_index).0 + 1)
    }

    pub fn parameter_index(self) -> usize {
        self.index() / Self::PER_PARAMETER
    }

    pub fn to_node(self) -> Node {
        Node(self.0 + FIRST_INPUT_INDEX as u32)
    }
}

impl Id for Input {
    fn from_index(index: usize) -> Self {
        Self(index as u32)
    }

    fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy)]
struct NodeData {
    successors: [Node; 2],
    /// The instruction that a diagnostic labels if its path includes this node.
    label: Option<InstId>,
}

const LEAF: NodeData = NodeData { successors: [Node::CF_START; 2], label: None };

#[derive(Default)]
pub(super) struct Graph {
    nodes: Vec<NodeData>,
    input_count: usize,
    /// The predecessor of each visited node in its breadth-first search tree.
    predecessors: Vec<Option<Node>>,
    worklist: Vec<Node>,
    /// For each node, the mask of the start nodes that reach it in the latest batch.
    reachability_masks: Vec<u64>,
    /// The number of node visits, which counts towards `limits::MAX_UNIFORMITY_STEPS`.
    pub step_count: usize,
}

impl Graph {
    pub fn reset(&mut self, parameter_count: usize) {
        self.predecessors.clear();
        self.worklist.clear();
        self.input_count = parameter_count * Input::PER_PARAMETER;
        self.nodes.clear();
        self.nodes.reserve(128);
        self.nodes.resize(FIRST_INPUT_INDEX + self.input_count, LEAF);
    }

    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    #[inline]
    fn add_node(&mut self, successors: [Node; 2], label: Option<InstId>) -> Node {
        self.nodes.push(NodeData { successors, label });
        Node((self.nodes.len() - 1) as u32 | successors[0].0 & NON_UNIFORM_BIT)
    }

    /// Returns a node that is uniform if `left` and `right` are.
    #[inline]
    pub fn add_union(&mut self, left: Node, right: Node) -> Node {
        if right == Node::CF_START || left == right || left.is_known_non_uniform() {
            left
        } else if left == Node::CF_START || right.is_known_non_uniform() {
            right
        } else {
            self.add_node([left, right], None)
        }
    }

    /// Returns a node equivalent to `node` that adds `inst` to a diagnostic's path.
    #[inline]
    pub fn add_label(&mut self, node: Node, inst: InstId) -> Node {
        if node == Node::CF_START {
            return node;
        }
        self.add_node([node, Node::CF_START], Some(inst))
    }

    /// Returns a node for the result of `inst` with an edge to MayBeNonUniform.
    #[inline]
    pub fn add_non_uniform_source(&mut self, inst: InstId) -> Node {
        self.add_label(Node::MAY_BE_NON_UNIFORM, inst)
    }

    /// Returns the union of `initial` and the node later passed to [`Self::set_back_edge`].
    pub fn add_loop_header(&mut self, initial: Node) -> Node {
        self.add_node([initial, Node::CF_START], None)
    }

    pub fn set_back_edge(&mut self, header: Node, next_iteration: Node) {
        self.nodes[header.index()].successors[1] = next_iteration;
    }

    /// Searches breadth-first from `start`, skipping the nodes that earlier searches visited.
    /// Calls `visit_input` for each input reached, and returns whether MayBeNonUniform is reached.
    pub fn search_unvisited(&mut self, start: Node, mut visit_input: impl FnMut(Input)) -> bool {
        if start == Node::CF_START {
            return false;
        }
        if self.predecessors.len() < self.nodes.len() {
            self.predecessors.resize(self.nodes.len(), None);
        }
        self.predecessors[Node::MAY_BE_NON_UNIFORM.index()] = None;
        let mut next = self.worklist.len();
        self.enqueue_node(start, Node::CF_START);
        while let Some(&node) = self.worklist.get(next) {
            next += 1;
            self.step_count += 1;
            if let Some(index) = node.index().checked_sub(FIRST_INPUT_INDEX)
                && index < self.input_count
            {
                visit_input(Input::from_index(index));
            }
            for successor in self.nodes[node.index()].successors {
                self.enqueue_node(successor, node);
            }
        }
        self.predecessors[Node::MAY_BE_NON_UNIFORM.index()].is_some()
    }

    fn enqueue_node(&mut self, node: Node, predecessor: Node) {
        let slot = &mut self.predecessors[node.index()];
        if node != Node::CF_START && slot.is_none() {
            *slot = Some(predecessor);
            self.worklist.push(node);
        }
    }

    /// The labels on the latest search's path, from MayBeNonUniform back to the start node.
    pub fn iter_failure_path(&self) -> impl Iterator<Item = InstId> {
        let get_predecessor = |node: &Node| self.predecessors[node.index()];
        let path = std::iter::successors(Some(Node::MAY_BE_NON_UNIFORM), get_predecessor);
        path.filter_map(|node| self.nodes[node.index()].label)
    }

    /// Bit-parallel reachability from up to [`MAX_BATCH_SIZE`] `starts`, with one bit for each.
    ///
    /// Sets `sources[bit]` to a non-uniform source that `starts[bit]` reaches, if there is one.
    /// Returns, for each input, the mask of the starts that reach it.
    pub fn compute_reachability(
        &mut self,
        starts: &[Node],
        sources: &mut [Option<InstId>],
    ) -> &[u64] {
        let masks = &mut self.reachability_masks;
        masks.clear();
        masks.resize(self.nodes.len(), 0);
        self.worklist.clear();
        for (bit, start) in starts.iter().enumerate() {
            masks[start.index()] |= 1 << bit;
        }
        let inputs = FIRST_INPUT_INDEX..FIRST_INPUT_INDEX + self.input_count;
        // Only back edges lead to higher indices, so one descending sweep suffices, with a worklist
        // for the nodes that a back edge updates after the sweep has passed them.
        for sweep_index in (inputs.end..self.nodes.len()).rev() {
            let mut next = Some(sweep_index).filter(|&index| masks[index] != 0);
            while let Some(index) = next {
                self.step_count += 1;
                let NodeData { successors, label } = self.nodes[index];
                for successor in successors {
                    let mut new_bits = masks[index] & !masks[successor.index()];
                    masks[successor.index()] |= new_bits;
                    if new_bits != 0 && successor.index() >= sweep_index {
                        self.worklist.push(successor);
                    }
                    while new_bits != 0 && successor == Node::MAY_BE_NON_UNIFORM {
                        sources[new_bits.trailing_zeros() as usize] = label;
                        new_bits &= new_bits - 1;
                    }
                }
                next = self.worklist.pop().map(Node::index);
            }
        }
        &masks[inputs]
    }
}
