//! The passes that work on loops, and what they all need to know of one.

mod chains;
pub(super) mod closed_form;
mod counted;
mod decided;
pub(super) mod hoist;
mod linear;
mod main_loop;
mod margins;
mod meeting;
pub(super) mod offsets;
pub(super) mod peel;
pub(super) mod polls;
pub(super) mod predicate;
mod rising;
mod short;
pub(super) mod sink;
pub(super) mod unroll;
pub(super) mod vector;

use rustc_hash::FxHashSet;
use seaway_vm::{Action, Reason};
use smallvec::SmallVec;

use super::control_order::ControlOrder;
use super::substitute::substitute;
use crate::ir::{Graph, NodeId, Op, Position, Type};
use crate::schedule::{BlockId, Cfg, Schedule};
use counted::Counted;
use linear::Linear;

/// A loop with more levels of loops within it takes a tiny share of their time, and to walk it costs as much as they do.
const MAX_LEVELS_WITHIN: usize = 8;
/// A loop that makes more Java calls than this on each trip gains little from losing its checks or its poll.
const MAX_CALLS_PER_TRIP: f32 = 0.5;

/// A natural loop with one entry edge, and its `LoopEntry` still on that edge.
struct Loop {
    header: BlockId,
    /// The `Op::Loop`.
    merge: NodeId,
    entry: NodeId,
    /// In reverse post-order, with those of inner loops.
    blocks: Vec<BlockId>,
}

pub(super) fn has_loops(graph: &Graph) -> bool {
    graph.nodes().any(|node| matches!(graph.op(node), Op::LoopEntry))
}

/// Inner loops first, and none that has more than [`MAX_LEVELS_WITHIN`].
fn find_loops(graph: &Graph, cfg: &Cfg) -> Vec<Loop> {
    let is_header = |&block: &BlockId| cfg.loops.is_header(block);
    let far_above = |header| cfg.loops.enclosing(header).nth(MAX_LEVELS_WITHIN + 1);
    let too_tall: FxHashSet<BlockId> = cfg.blocks.ids().filter(is_header).filter_map(far_above).collect();
    describe_loops(graph, cfg, cfg.loops.members(MAX_LEVELS_WITHIN).filter(|it| !too_tall.contains(&it.0)))
}

fn innermost_loops(graph: &Graph, cfg: &Cfg) -> Vec<Loop> {
    describe_loops(graph, cfg, cfg.loops.members(0).filter(|found| cfg.loops.is_leaf(found.0)))
}

fn describe_loops(
    graph: &Graph,
    cfg: &Cfg,
    members: impl Iterator<Item = (BlockId, Vec<BlockId>)>,
) -> Vec<Loop> {
    let describe = |(header, blocks): (BlockId, Vec<BlockId>)| {
        let merge = cfg.head(header);
        let entry = graph.inputs(merge).first().copied().filter(|&entry| graph.op(entry) == Op::LoopEntry)?;
        let (&first, latches) = cfg.blocks[header].predecessors.split_first()?;
        let is_only_entry =
            !cfg.loops.contains(header, first) && latches.iter().all(|&it| cfg.loops.contains(header, it));
        is_only_entry.then_some(Loop { header, merge, entry, blocks })
    };
    members.filter_map(describe).collect()
}

/// The innermost loops that `predicate` has shown to reach their limits.
fn counted_loops(graph: &Graph, order: &mut ControlOrder) -> Vec<(Loop, Counted)> {
    let loops = innermost_loops(graph, &order.cfg);
    let with_counter = |found: Loop| {
        // Another exit may have come to look counted since, but nothing has ruled out that its limit wraps.
        let is_proven = |it: &Counted| graph.counted_loops.contains(&(it.counter, it.test));
        Counted::new(graph, order, &found, is_proven).map(|counted| (found, counted))
    };
    loops.into_iter().filter_map(with_counter).collect()
}

impl Loop {
    fn control_nodes<'a>(&'a self, cfg: &'a Cfg) -> impl Iterator<Item = NodeId> + 'a {
        self.blocks.iter().flat_map(|&block| cfg.control_nodes(block)).copied()
    }

    fn is_invariant(&self, graph: &Graph, order: &mut ControlOrder, node: NodeId) -> bool {
        let block = order.earliest(graph, node).block;
        !order.cfg.loops.contains(self.header, block)
    }

    /// Whether a node is one of the header's phis of values.
    fn has_phi(&self, graph: &Graph, node: NodeId) -> bool {
        graph.op(node) == Op::Phi && graph.control(node) == self.merge
    }

    fn calls_often(&self, graph: &Graph, cfg: &Cfg) -> bool {
        self.runs_per_trip(graph, cfg, Op::is_call) >= MAX_CALLS_PER_TRIP
    }

    /// How many times the header runs for each entry.
    fn trips(&self, cfg: &Cfg) -> f32 {
        cfg.blocks[self.header].frequency / cfg.blocks[cfg.blocks[self.header].predecessors[0]].frequency
    }

    /// Whether a block runs on every trip that comes round again.
    fn always_runs(&self, cfg: &Cfg, block: BlockId) -> bool {
        cfg.blocks[self.header].predecessors[1..].iter().all(|&latch| cfg.dominators.dominates(block, latch))
    }

    /// The control nodes of the blocks that always run.
    fn certain_nodes(&self, cfg: &Cfg) -> Vec<NodeId> {
        let always = self.blocks.iter().filter(|&&block| self.always_runs(cfg, block));
        always.flat_map(|&block| cfg.control_nodes(block)).copied().collect()
    }

    /// For a guard or a branch out of the loop, the node below which it has passed and its condition's value there.
    fn exit(&self, graph: &Graph, cfg: &Cfg, test: NodeId) -> Option<(NodeId, bool)> {
        match graph.op(test) {
            Op::Guard { expect, .. } => Some((test, expect)),
            Op::If(_) => {
                let mut inside =
                    graph.successors(test).filter(|&it| cfg.loops.contains(self.header, cfg.block_of(it)));
                let (Some(stay), None) = (inside.next(), inside.next()) else { return None };
                Some((stay, graph.op(stay) == Op::Branch(0)))
            }
            _ => None,
        }
    }

    /// Enters the loop only where a sum is not negative.
    fn require(&self, graph: &mut Graph, sum: &Linear, position: Position, reason: Reason) {
        let fails = sum.is_negative(graph);
        if graph.verdict(fails) != Some(false) {
            graph.position = position;
            let op = Op::Guard {
                expect: !fails.expect,
                trap: graph.trap_site(position, reason, Action::Recompile),
            };
            let state = graph.state(self.entry).expect("a loop entry has a state");
            graph.insert_before(self.entry, op, &[fails.node, state], Type::Void);
        }
    }

    /// The loop's own poll, whose state is that at the start of a trip. A collapsed inner loop may leave another.
    fn poll(&self, graph: &Graph, cfg: &Cfg) -> Option<NodeId> {
        let is_own = |&node: &NodeId| {
            graph.op(node) == Op::Safepoint && graph.position_of(node) == graph.position_of(self.merge)
        };
        cfg.control_nodes(self.header).iter().copied().find(is_own)
    }

    /// About how many instructions a copy would have.
    fn size(&self, graph: &Graph, schedule: &Schedule) -> u32 {
        self.blocks.iter().flat_map(|&block| schedule.nodes(block)).map(|&node| graph.op(node).cost()).sum()
    }

    /// How many nodes of some kind a trip usually runs.
    fn runs_per_trip(&self, graph: &Graph, cfg: &Cfg, is_counted: impl Fn(Op) -> bool) -> f32 {
        let nodes = self.control_nodes(cfg).filter(|&node| is_counted(graph.op(node)));
        nodes.map(|node| cfg.blocks[cfg.block_of(node)].frequency).sum::<f32>()
            / cfg.blocks[self.header].frequency
    }
}

/// Gives each loop whose back edges agree on some integer just one back edge, so that it can be counted.
fn merge_latches(graph: &mut Graph) {
    let has_counter = |graph: &Graph, merge| {
        let agrees = |phi: NodeId| graph.back_values(phi).iter().all(|&value| value == graph.back_value(phi));
        graph.phis(merge).any(|phi| graph.ty(phi).range().is_some() && agrees(phi))
    };
    let is_wanted = |&node: &NodeId| {
        graph.op(node) == Op::Loop && graph.inputs(node).len() > 2 && has_counter(graph, node)
    };
    let merges: Vec<NodeId> = graph.nodes().filter(is_wanted).collect();
    let cfg = (!merges.is_empty()).then(|| graph.cfg());
    let loops = cfg.as_ref().map(|cfg| find_loops(graph, cfg)).unwrap_or_default();
    for merge in loops.iter().map(|found| found.merge).filter(|merge| merges.contains(merge)) {
        graph.position = graph.position_of(merge);
        let inputs: SmallVec<[NodeId; 4]> = graph.inputs(merge).into();
        let latch = graph.add(Op::Region, &inputs[1..], Type::Void);
        graph.set_inputs(merge, &[inputs[0], latch]);
        for phi in graph.phis(merge).collect::<Vec<_>>() {
            let mut inputs: SmallVec<[NodeId; 4]> = graph.values(phi).into();
            let first = std::mem::replace(&mut inputs[0], latch);
            let agrees = inputs[2..].iter().all(|&value| value == inputs[1]);
            let back = if agrees { inputs[1] } else { graph.add(graph.op(phi), &inputs, graph.ty(phi)) };
            graph.set_inputs(phi, &[merge, first, back]);
        }
    }
}
