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
use super::ssa::{Reaching, Variables, needs_phi};
use crate::id::Id;
use crate::ir::{Graph, NodeId, Op, OperandName, Place, Role, Slice, Type};
use crate::schedule::{BlockId, Cfg, Schedule};

/// The copy of each node of some blocks.
#[derive(Default)]
pub(super) struct Copies(FxHashMap<NodeId, NodeId>);

impl Copies {
    /// The copy of a node. One that was not copied stands for itself.
    pub(super) fn of(&self, node: NodeId) -> NodeId {
        self.0.get(&node).copied().unwrap_or(node)
    }
}

/// Any number of copies may be made with one schedule, if the sets of blocks are equal or do not touch.
pub(super) struct Duplicator<'s> {
    schedule: &'s Schedule,
    first_new: usize,
    /// For a floating node, a control node of its block.
    blocks_of_floating: FxHashMap<NodeId, NodeId>,
    /// For the first node of a block that copies exit to, the merge that now follows it.
    joins: FxHashMap<NodeId, NodeId>,
    /// In the order in which they were first copied.
    originals: Vec<NodeId>,
    versions: FxHashMap<NodeId, SmallVec<[NodeId; 2]>>,
}

impl<'s> Duplicator<'s> {
    pub(super) fn new(graph: &Graph, schedule: &'s Schedule) -> Self {
        let (blocks_of_floating, joins, versions) = Default::default();
        Duplicator {
            schedule,
            first_new: graph.capacity(),
            blocks_of_floating,
            joins,
            originals: Vec::new(),
            versions,
        }
    }

    /// Copies blocks that are entered only through the first. The caller must then share out that
    /// block's predecessors between it and its copy.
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
        let is_loop = graph.op(head(blocks[0])) == Op::Loop;
        if is_loop {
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
            if is_loop && relies_on_outer_proof(graph, node, &copies) {
                graph.set_input(copies.of(node), 0, copies.of(head(blocks[0])));
            }
            if !graph.op(node).is_control()
                && let Some(block) = self.schedule.block_of(node)
            {
                self.blocks_of_floating.insert(copies.of(node), copies.of(head(block)));
            }
        }
        for (from, to) in exits {
            let last = *cfg.control_nodes(from).last().expect("a block has a first node");
            if graph.op(head(to)).is_merge() {
                add_predecessor(graph, head(to), last, &copies);
            } else {
                self.join(graph, head(to), copies.of(head(to)));
            }
        }
        copies
    }

    /// Says in which block a node that the caller has made stands, if it floats.
    pub(super) fn assign_block(&mut self, graph: &Graph, node: NodeId, control: NodeId) {
        if graph.shape(node).place == Place::Floating {
            self.blocks_of_floating.insert(node, control);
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
        let mut repair = Repair { cfg: graph.cfg(), phis: FxHashMap::default(), duplicator: &self };
        let uses =
            self.originals.iter().flat_map(|&node| graph.uses(node).map(move |(user, at)| (node, user, at)));
        let uses: Vec<_> = uses.filter(|&(_, user, at)| !graph.is_control_edge(user, at)).collect();
        let mut edits = Vec::new();
        for (node, user, position) in uses {
            let Some(block) = repair.block_of_use(graph, user, position) else { continue };
            let version = repair.value(graph, (node, graph.role(user, position), block));
            edits.extend((version != node).then_some((user, position, version)));
        }
        for &(user, position, version) in &edits {
            graph.set_input(user, position, version);
        }
        graph.first_shared = 0;
        // What no schedule needed has no block, and may now use a node that does not reach it.
        graph.sweep();
        gvn.adopt(self.first_new);
        self.originals.iter().chain(edits.iter().map(|edit| &edit.0)).for_each(|&node| gvn.revisit(node));
    }
}

/// All copies of a loop can share what is invariant in it, and so can the code before them. Nodes follow their inputs.
fn leave_out_invariants(graph: &Graph, nodes: &mut Vec<NodeId>) {
    let mut varying = FxHashSet::default();
    nodes.retain(|&node| {
        let floats = graph.shape(node).place == Place::Floating;
        (!floats || graph.inputs(node).iter().any(|input| varying.contains(input))) && varying.insert(node)
    });
}

/// Whether a node in a loop is made safe by a test before the loop, together with the ranges of the loop's phis.
/// Those ranges hold only below the header, and a copy's phis are about to be replaced by values that float higher.
/// If it depends on no test at all, [`Graph::replace_value`] sees to it.
fn relies_on_outer_proof(graph: &Graph, node: NodeId, copies: &Copies) -> bool {
    let (op, shape) = (graph.op(node), graph.shape(node));
    let needs_range =
        matches!(op, Op::Quotient | Op::Remainder) || graph.operand(node, OperandName::Index).is_some();
    shape.place == Place::Floating && needs_range && {
        let dependence = graph.control(node);
        dependence != Graph::START && copies.of(dependence) == dependence
    }
}

/// Gives a merge one more predecessor, like the one from `original`.
fn add_predecessor(graph: &mut Graph, merge: NodeId, original: NodeId, copies: &Copies) {
    let edge = graph.inputs(merge).iter().position(|&input| input == original).expect("an edge to the merge");
    graph.push_input(merge, copies.of(original));
    for phi in graph.phis(merge).collect::<Vec<_>>() {
        graph.push_input(phi, copies.of(graph.phi_input(phi, edge)));
    }
}

/// What stands for a copied node, in one of its roles, at the end of a block.
type Version = (NodeId, Role, BlockId);

struct Repair<'a> {
    duplicator: &'a Duplicator<'a>,
    cfg: Rc<Cfg>,
    phis: FxHashMap<Version, NodeId>,
}

impl Repair<'_> {
    fn block_of(&self, graph: &Graph, node: NodeId) -> Option<BlockId> {
        let Duplicator { schedule, blocks_of_floating, joins, first_new, .. } = self.duplicator;
        let control = match graph.shape(node).place {
            Place::Phi if node.index() < *first_new && schedule.block_of(node).is_none() => return None,
            Place::Phi => graph.control(node),
            Place::Floating if node.index() >= *first_new => *blocks_of_floating.get(&node)?,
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
        match graph.shape(user).place {
            Place::Phi => self.cfg.blocks[block].predecessors.get(position.checked_sub(1)?).copied(),
            _ => Some(block),
        }
    }
}

impl Variables for Repair<'_> {
    type Query = Version;
    type Key = Version;

    fn reaching(&mut self, graph: &mut Graph, (node, role, mut block): Version) -> Reaching<Version> {
        let Some(versions) = self.duplicator.versions.get(&node) else { return Reaching::Definition(node) };
        let definitions: SmallVec<[(NodeId, BlockId); 3]> =
            versions.iter().filter_map(|&version| Some((version, self.block_of(graph, version)?))).collect();
        let dominators = &self.cfg.dominators;
        let nearest = definitions.iter().filter(|it| dominators.dominates(it.1, block)).max_by_key(|it| it.1);
        if let Some(&(version, its_block)) = nearest
            && definitions
                .iter()
                .all(|other| other.1 == its_block || !dominators.dominates(its_block, other.1))
        {
            return Reaching::Definition(version);
        }
        let op = graph.op(node);
        if op.is_state() || op.is_test() || matches!(op, Op::MergeMem(_)) {
            let mut inputs: SmallVec<[NodeId; 8]> = graph.inputs(node).into();
            for (position, input) in inputs.iter_mut().enumerate() {
                *input = self.value(graph, (*input, graph.role(node, position), block));
            }
            graph.position = graph.position_of(node);
            return Reaching::Definition(graph.intern(op, &inputs, graph.type_with(node, &inputs)));
        }
        loop {
            if let Some(&(version, _)) = definitions.iter().find(|it| it.1 == block) {
                return Reaching::Definition(version);
            }
            if needs_phi(&self.cfg, block, definitions.iter().map(|it| it.1)) {
                break;
            }
            assert_ne!(block, dominators.parent(block), "some copy reaches every use");
            block = dominators.parent(block);
        }
        let merge = self.cfg.head(block);
        let (op, ty) = match (role, op) {
            (Role::Control, _) => return Reaching::Definition(merge),
            (Role::Memory, Op::MemoryPhi(_)) => (op, Type::Void),
            (Role::Memory, _) => (Op::MemoryPhi(op.writes().unwrap_or(Slice::ALL)), Type::Void),
            _ => (Op::Phi, graph.ty(node)),
        };
        graph.position = graph.position_of(merge);
        Reaching::Merge { key: (node, role, block), merge, op, ty }
    }

    fn in_predecessor(&self, _: &Graph, (node, role, block): Version, predecessor: usize) -> Version {
        (node, role, self.cfg.blocks[block].predecessors[predecessor])
    }

    fn phis(&mut self) -> &mut FxHashMap<Version, NodeId> {
        &mut self.phis
    }
}
