//! Global code motion.
//!
//! A floating node may stand anywhere between the lowest of its inputs and the point that dominates all its uses.
//! Those points lie on one path of the dominator tree, and the node takes the least frequent of them. That is what
//! moves invariant values out of loops, and sinks values into the branches that want them.

use smallvec::SmallVec;

use super::gap::Gap;
use super::writers::Writers;
use super::{BlockId, Cfg, Placement, Schedule};
use crate::arenas::{Scratch, ScratchTable, ScratchVec};
use crate::id::Table;
use crate::ir::{Graph, NodeId, Op, Place};

/// A block must be this much rarer to be worth a longer live range. It also absorbs rounding errors.
const WORTH_HOISTING: f32 = 0.95;

struct Motion<'a> {
    graph: &'a Graph<'a>,
    cfg: &'a Cfg,
    scratch: &'a Scratch<'a>,
    /// The floating nodes that are needed, each after its inputs.
    floating: ScratchVec<'a, NodeId>,
    /// The phis that are needed, each with its merge's step in the chain of control nodes.
    phis: ScratchVec<'a, (u32, NodeId)>,
    early: ScratchTable<'a, NodeId, Option<Gap>>,
    /// The point that dominates the uses seen so far, and in the end the chosen one.
    late: ScratchTable<'a, NodeId, Option<Gap>>,
}

pub(super) fn schedule(graph: &Graph, placement: Placement) -> Schedule {
    let cfg = graph.cfg();
    let scratch = graph.scratch();
    let mut motion = Motion {
        graph,
        cfg: &cfg,
        scratch: &scratch,
        floating: scratch.vec(graph.capacity() / 3),
        phis: scratch.vec(0),
        early: scratch.table(graph.capacity(), None),
        late: scratch.table(graph.capacity(), None),
    };
    motion.find_earliest();
    motion.place(placement);
    let order = motion.order();
    drop(motion);

    let mut blocks = Table::filled(graph.capacity(), None);
    let mut stretches: Table<BlockId, std::ops::Range<u32>> = Table::with_capacity(cfg.blocks.len());
    let mut block = BlockId(0);
    for (index, &node) in (0..).zip(&order) {
        if graph.shape(node).place == Place::BlockStart {
            block = stretches.push(index..index);
        }
        stretches[block].end += 1;
        blocks[node] = Some(block);
    }
    Schedule { cfg, order, stretches, blocks }
}

impl Motion<'_> {
    /// Finds every node that the control flow needs, and records the uses by nodes that cannot move.
    fn find_earliest(&mut self) {
        let (graph, cfg) = (self.graph, self.cfg);
        for &node in &cfg.chain {
            let (block, step) = cfg.place_of(node);
            self.early[node] = Some(Gap { after: step, block });
        }
        let mut stack = self.scratch.vec(32);
        for &node in cfg.chain.iter().filter(|&&node| graph.shape(node).place != Place::BlockStart) {
            let (block, step) = cfg.place_of(node);
            for &input in &graph.inputs(node)[1..] {
                self.note_use(input, Gap { after: step - 1, block }, &mut stack);
            }
        }
        let mut next = 0;
        while let Some(&(_, phi)) = self.phis.get(next) {
            next += 1;
            let predecessors = &cfg.blocks[cfg.block_of(graph.control(phi))].predecessors;
            for (&input, &predecessor) in graph.values(phi).iter().zip(predecessors) {
                self.note_use(input, Gap::end_of(graph, cfg, predecessor), &mut stack);
            }
        }
    }

    #[inline]
    fn note_use(&mut self, node: NodeId, point: Gap, stack: &mut ScratchVec<(NodeId, usize)>) {
        if self.early[node].is_none() {
            self.visit(node, stack);
        }
        self.add_use(node, point);
    }

    /// Gives a node and its inputs their earliest points. Every cycle passes through a phi, where the walk stops.
    fn visit(&mut self, root: NodeId, stack: &mut ScratchVec<(NodeId, usize)>) {
        stack.push((root, 0));
        while let Some((node, next_input)) = stack.pop() {
            let (op, inputs) = (self.graph.op(node), self.graph.inputs(node));
            if self.graph.shape(node).place == Place::Phi {
                self.early[node] = self.early[inputs[0]];
                self.phis.push((self.cfg.place_of(inputs[0]).1, node));
            } else if let Some(at) = (next_input..inputs.len()).find(|&at| self.early[inputs[at]].is_none()) {
                stack.extend([(node, at + 1), (inputs[at], 0)]);
            } else {
                self.early[node] =
                    inputs.iter().map(|&input| self.early[input]).max().unwrap_or(Some(Gap::START));
                if !op.is_constant() {
                    self.floating.push(node);
                }
            }
        }
    }

    fn add_use(&mut self, node: NodeId, point: Gap) {
        if self.graph.shape(node).place != Place::Floating || self.graph.op(node).is_constant() {
            return;
        }
        self.late[node] = Some(self.late[node].map_or(point, |other| {
            if other.block == point.block {
                return point.min(other);
            }
            let (first, block) = (point.min(other), self.cfg.dominators.common(point.block, other.block));
            if block == first.block { first } else { Gap::end_of(self.graph, self.cfg, block) }
        }));
    }

    fn place(&mut self, placement: Placement) {
        let (graph, cfg) = (self.graph, self.cfg);
        let rarer = if placement == Placement::Cheapest { rarer_dominators(cfg) } else { Table::default() };
        let mut writers = None;
        let mut random =
            fastrand::Rng::with_seed(if let Placement::Random(seed) = placement { seed } else { 0 });
        for index in (0..self.floating.len()).rev() {
            let node = self.floating[index];
            let (Some(early), Some(mut late)) = (self.early[node], self.late[node]) else { continue };
            let op = graph.op(node);
            if let Op::Load(slice) = op {
                graph.deadline().enforce();
                late = writers
                    .get_or_insert_with(|| Writers::new(graph, cfg))
                    .limit(graph, cfg, slice, early, late);
            }
            let point = match (op, placement) {
                (Op::Parameter(_) | Op::Cast(_), _) => early,
                _ if op.is_state() => late,
                (Op::MergeMem(_), _) | (_, Placement::Latest) => late,
                (_, Placement::Earliest) => early,
                (_, Placement::Random(_)) => self.random_point(early, late, &mut random),
                (_, Placement::Cheapest) => self.cheapest_point(node, early, late, &rarer),
            };
            self.late[node] = Some(point);
            graph.inputs(node).iter().for_each(|&input| self.add_use(input, point));
        }
    }

    fn cheapest_point(
        &self,
        node: NodeId,
        early: Gap,
        late: Gap,
        rarer: &Table<BlockId, Option<BlockId>>,
    ) -> Gap {
        let mut point = late;
        while let Some(block) = rarer[point.block].filter(|&block| block >= early.block) {
            point = Gap::end_of(self.graph, self.cfg, block);
        }
        // Straight after its null check, a load can make the check by faulting.
        let follows_null_check = || {
            let before = self.cfg.chain[early.after as usize];
            let is_guard = matches!(self.graph.op(before), Op::Guard { .. });
            is_guard && self.graph.null_tested(self.graph.condition_of(before)).is_some()
        };
        let is_load = matches!(self.graph.op(node), Op::Load(_) | Op::ArrayLength);
        if is_load && point.block == early.block && follows_null_check() { early } else { point }
    }

    fn random_point(&self, early: Gap, late: Gap, random: &mut fastrand::Rng) -> Gap {
        let mut point = late;
        while point.block != early.block && random.bool() {
            point = Gap::end_of(self.graph, self.cfg, self.cfg.dominators.parent(point.block));
        }
        let first = early.after.max(self.cfg.blocks[point.block].steps.start);
        Gap { after: random.u32(first..=point.after), ..point }
    }

    /// Whether a value only advances a phi. It then comes last in its gap, so that it can take the phi's register.
    fn only_steps_a_phi(&self, node: NodeId) -> bool {
        let graph = self.graph;
        let is_stepped = |user| graph.op(user) == Op::Phi && graph.inputs(node).contains(&user);
        let is_elsewhere =
            |user| graph.shape(user).place != Place::Floating || self.late[user] != self.late[node];
        matches!(graph.op(node), Op::Binary(_))
            && graph.users(node).any(is_stepped)
            && graph.users(node).all(is_elsewhere)
    }

    /// All nodes in order. Within a gap, floating nodes keep the order in which their users first wanted them.
    fn order(&mut self) -> Vec<NodeId> {
        self.phis.sort_unstable();
        let is_parameter = |node: &NodeId| matches!(self.graph.op(*node), Op::Parameter(_));
        let mut parameters: SmallVec<[NodeId; 8]> =
            self.floating.iter().copied().filter(is_parameter).collect();
        parameters.sort_unstable();
        let (mut last, mut others) = (self.scratch.vec(0), self.scratch.vec(self.floating.len()));
        for &node in self.floating.iter().filter(|node| !is_parameter(node)) {
            if self.only_steps_a_phi(node) { last.push(node) } else { others.push(node) }
        }
        let others = others.iter().chain(&last);
        let steps = (0..)
            .zip(self.cfg.chain.iter().copied())
            .chain(self.phis.iter().copied())
            .chain(parameters.iter().map(|&node| (0, node)))
            .chain(others.filter_map(|&node| Some((self.late[node]?.after, node))));
        // A counting sort by step, which is stable.
        let starts = self.scratch.alloc_slice_fill_copy(self.cfg.chain.len() + 1, 0);
        steps.clone().for_each(|(step, _)| starts[step as usize + 1] += 1);
        (1..starts.len()).for_each(|step| starts[step] += starts[step - 1]);
        let mut order = vec![Graph::START; starts[starts.len() - 1]];
        steps.for_each(|(step, node)| {
            order[starts[step as usize]] = node;
            starts[step as usize] += 1;
        });
        order
    }
}

/// For each block, the nearest dominator that runs markedly less often.
fn rarer_dominators(cfg: &Cfg) -> Table<BlockId, Option<BlockId>> {
    let mut rarer: Table<BlockId, Option<BlockId>> = Table::filled(cfg.blocks.len(), None);
    for block in cfg.blocks.ids().skip(1) {
        let limit = cfg.blocks[block].frequency * WORTH_HOISTING;
        let mut candidates = std::iter::successors(Some(cfg.dominators.parent(block)), |&above| rarer[above]);
        rarer[block] = candidates.find(|&above| cfg.blocks[above].frequency < limit);
    }
    rarer
}
