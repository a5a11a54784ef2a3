//! Copies blocks, and then makes the code after them take its values from whichever copy ran.
//!
//! Floating nodes have no block, so the copying goes by a schedule: a node is copied if it stands in a copied block,
//! and every other node stays where it is. A value that is used outside gets phis where the copies meet. States,
//! merged memories and tests cannot pass through a phi, and are rebuilt at each such use.
//!
//! Each node takes the versions that reach its own block. So from a copy until the repair, whatever is built must
//! not share a node that stands elsewhere. Value numbering merges the equal ones afterwards.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::gvn::Gvn;
use crate::id::Id;
use crate::ir::{Graph, NodeId, Op, Place, Role, Slice, Type};
use crate::schedule::{BlockId, Cfg, Schedule};

/// The copy of each node of some blocks.
#[derive(Default)]
pub(super) struct Copies(FxHashMap<NodeId, NodeId>);

impl Copies {
    /// A node from elsewhere stands for itself.
    pub(super) fn of(&self, node: NodeId) -> NodeId {
        self.0.get(&node).copied().unwrap_or(node)
    }
}

/// Any number of copies may be made with one schedule, if the sets of blocks are equal or do not touch.
pub(super) struct Duplicator<'s> {
    schedule: &'s Schedule,
    first_new: usize,
    /// For a floating node, a control node of its block.
    homes: FxHashMap<NodeId, NodeId>,
    /// For the first node of a block that copies exit to, the merge that now follows it.
    joins: FxHashMap<NodeId, NodeId>,
    /// In the order in which they were first copied.
    originals: Vec<NodeId>,
    versions: FxHashMap<NodeId, SmallVec<[NodeId; 2]>>,
}

impl<'s> Duplicator<'s> {
    pub(super) fn new(graph: &Graph, schedule: &'s Schedule) -> Self {
        let (homes, joins, versions) = Default::default();
        Duplicator { schedule, first_new: graph.capacity(), homes, joins, originals: Vec::new(), versions }
    }

    /// Copies blocks that are entered only through the first. The caller must then share out the ways in between
    /// that block and its copy.
    pub(super) fn copy(&mut self, graph: &mut Graph, blocks: &[BlockId]) -> Copies {
        graph.first_shared = graph.capacity();
        let cfg = &self.schedule.cfg;
        let inside: FxHashSet<BlockId> = blocks.iter().copied().collect();
        let edges =
            blocks.iter().flat_map(|&from| cfg.blocks[from].successors.iter().map(move |&to| (from, to)));
        let exits: Vec<(BlockId, BlockId)> = edges.filter(|edge| !inside.contains(&edge.1)).collect();
        let head = |block| cfg.head(block);
        let heads = exits.iter().map(|exit| head(exit.1)).filter(|&head| !graph.op(head).is_merge());
        let nodes = blocks.iter().flat_map(|&block| self.schedule.nodes(block)).copied();
        let mut nodes: Vec<NodeId> = nodes.chain(heads).collect();
        if graph.op(head(blocks[0])) == Op::Loop {
            leave_out_invariants(graph, &mut nodes);
        }

        let mut copies = Copies::default();
        for &node in &nodes {
            graph.position = graph.position_of(node);
            let copy = graph.add(graph.op(node), &[], graph.ty(node));
            copies.0.insert(node, copy);
            let versions = self.versions.entry(node).or_insert_with(|| smallvec::smallvec![node]);
            self.originals.extend((versions.len() == 1).then_some(node));
            versions.push(copy);
        }
        for &node in &nodes {
            let inputs: SmallVec<[NodeId; 8]> =
                graph.inputs(node).iter().map(|&input| copies.of(input)).collect();
            graph.set_inputs(copies.of(node), &inputs);
            if let Some(block) = self.schedule.block_of(node).filter(|_| !graph.op(node).is_control()) {
                self.homes.insert(copies.of(node), copies.of(head(block)));
            }
        }
        for (from, to) in exits {
            let last = *cfg.control_nodes(from).last().expect("a block has a first node");
            if graph.op(head(to)).is_merge() {
                add_way(graph, head(to), last, &copies);
            } else {
                self.join(graph, head(to), copies.of(head(to)));
            }
        }
        copies
    }

    /// Says in which block a node that the caller has made stands, if it floats.
    pub(super) fn house(&mut self, graph: &Graph, node: NodeId, control: NodeId) {
        if graph.op(node).shape().place == Place::Floating {
            self.homes.insert(node, control);
        }
    }

    fn join(&mut self, graph: &mut Graph, head: NodeId, copy: NodeId) {
        let merge = *self.joins.entry(head).or_insert_with(|| {
            let merge = graph.add(Op::Region, &[head], Type::Void);
            graph.interpose(Role::Control, head, merge);
            merge
        });
        graph.push_input(merge, copy);
    }

    /// To be called when the control flow is whole again.
    pub(super) fn finish(self, gvn: &mut Gvn) {
        let graph = &mut *gvn.graph;
        graph.first_shared = graph.capacity();
        let mut repair = Repair { cfg: graph.cfg(), made: FxHashMap::default(), duplicator: &self };
        let uses =
            self.originals.iter().flat_map(|&node| graph.uses(node).map(move |(user, at)| (node, user, at)));
        let uses: Vec<_> = uses.filter(|&(_, user, at)| !graph.is_control_edge(user, at)).collect();
        let mut edits = Vec::new();
        for (node, user, position) in uses {
            let Some(block) = repair.block_of_use(graph, user, position) else { continue };
            let version = repair.version(graph, node, graph.role(user, position), block);
            edits.extend((version != node).then_some((user, position, version)));
        }
        for &(user, position, version) in &edits {
            graph.set_input(user, position, version);
        }
        graph.first_shared = 0;
        // What no schedule needed has no block, and may now use a node that does not reach it.
        super::dead_code::sweep(graph);
        super::split_memory::split(graph, edits.iter().map(|edit| edit.0).collect());
        gvn.adopt(self.first_new);
        self.originals.iter().chain(edits.iter().map(|edit| &edit.0)).for_each(|&node| gvn.push(node));
    }
}

/// All copies of a loop can share what is invariant in it, and so can the code before them. Nodes follow their inputs.
fn leave_out_invariants(graph: &Graph, nodes: &mut Vec<NodeId>) {
    let mut varying = FxHashSet::default();
    nodes.retain(|&node| {
        let floats = graph.op(node).shape().place == Place::Floating;
        (!floats || graph.inputs(node).iter().any(|input| varying.contains(input))) && varying.insert(node)
    });
}

/// Gives a merge one more way in, like the one from `original`.
fn add_way(graph: &mut Graph, merge: NodeId, original: NodeId, copies: &Copies) {
    let way = graph.inputs(merge).iter().position(|&input| input == original).expect("an edge to the merge");
    graph.push_input(merge, copies.of(original));
    for phi in graph.phis(merge).collect::<Vec<_>>() {
        graph.push_input(phi, copies.of(graph.values(phi)[way]));
    }
}

struct Repair<'a> {
    duplicator: &'a Duplicator<'a>,
    cfg: Rc<Cfg>,
    made: FxHashMap<(NodeId, bool, BlockId), NodeId>,
}

impl Repair<'_> {
    fn block_of(&self, graph: &Graph, node: NodeId) -> Option<BlockId> {
        let Duplicator { schedule, homes, joins, first_new, .. } = self.duplicator;
        let control = match graph.op(node).shape().place {
            Place::Phi => graph.control(node),
            Place::Floating if node.index() >= *first_new => *homes.get(&node)?,
            Place::Floating => {
                let head = schedule.cfg.head(schedule.block_of(node)?);
                joins.get(&head).copied().unwrap_or(head)
            }
            _ => node,
        };
        self.cfg.try_block_of(control)
    }

    fn block_of_use(&self, graph: &Graph, user: NodeId, position: usize) -> Option<BlockId> {
        let block = self.block_of(graph, user)?;
        match graph.op(user).shape().place {
            Place::Phi => self.cfg.blocks[block].predecessors.get(position.checked_sub(1)?).copied(),
            _ => Some(block),
        }
    }

    /// What stands for a node at the end of a block.
    fn version(&mut self, graph: &mut Graph, node: NodeId, role: Role, mut block: BlockId) -> NodeId {
        let Some(versions) = self.duplicator.versions.get(&node) else { return node };
        let homes: SmallVec<[(NodeId, BlockId); 3]> =
            versions.iter().filter_map(|&version| Some((version, self.block_of(graph, version)?))).collect();
        let dominators = &self.cfg.dominators;
        if let Some(home) =
            homes.iter().filter(|home| dominators.dominates(home.1, block)).max_by_key(|home| home.1)
            && homes.iter().all(|other| other.1 == home.1 || !dominators.dominates(home.1, other.1))
        {
            return home.0;
        }
        let op = graph.op(node);
        if op.is_state() || op.is_test() || matches!(op, Op::MergeMem(_)) {
            let mut inputs: SmallVec<[NodeId; 8]> = graph.inputs(node).into();
            for (position, input) in inputs.iter_mut().enumerate() {
                *input = self.version(graph, *input, graph.role(node, position), block);
            }
            graph.position = graph.position_of(node);
            return graph.intern(op, &inputs, graph.type_with(node, &inputs));
        }
        loop {
            if let Some(home) = homes.iter().find(|home| home.1 == block) {
                return home.0;
            }
            let parent = dominators.parent(block);
            let lies_between =
                |home: &(NodeId, BlockId)| home.1 != parent && dominators.dominates(parent, home.1);
            if self.cfg.blocks[block].predecessors.len() > 1 && homes.iter().any(lies_between) {
                return self.merged(graph, node, role, block);
            }
            assert_ne!(block, parent, "some copy reaches every use");
            block = parent;
        }
    }

    fn merged(&mut self, graph: &mut Graph, node: NodeId, role: Role, block: BlockId) -> NodeId {
        let (merge, key) = (self.cfg.head(block), (node, role == Role::Memory, block));
        let (op, ty) = match (role, graph.op(node)) {
            (Role::Control, _) => return merge,
            (Role::Memory, Op::MemoryPhi(slice)) => (Op::MemoryPhi(slice), Type::Void),
            (Role::Memory, op) => (Op::MemoryPhi(op.writes().unwrap_or(Slice::ALL)), Type::Void),
            _ => (Op::Phi, graph.ty(node)),
        };
        if let Some(&phi) = self.made.get(&key) {
            return phi;
        }
        graph.position = graph.position_of(merge);
        let phi = graph.add(op, &[merge], ty);
        self.made.insert(key, phi);
        let ways = self.cfg.blocks[block].predecessors.clone();
        let inputs: SmallVec<[NodeId; 4]> = [merge]
            .into_iter()
            .chain(ways.into_iter().map(|from| self.version(graph, node, role, from)))
            .collect();
        graph.set_inputs(phi, &inputs);
        phi
    }
}
