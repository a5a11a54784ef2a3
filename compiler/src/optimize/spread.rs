//! Gives rare paths their own copies of a value that the usual path does not need.
//!
//! Value numbering makes one node of equal computations, and the scheduler can put that only above all of its uses.
//! No path meets two copies of a load, since another thread could write between them. No value numbering may follow, since it would merge the copies again.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::ir::{Binary, Cause, Graph, NodeId, Op, Place, Subject};
use crate::schedule::{BlockId, Placement, Schedule, Sinking};

const MAX_COPIES: usize = 6;
const MAX_USES: usize = 48;
/// How many dominators of a use are searched for a rarer block.
const MAX_CLIMB: usize = 64;
const MAX_BLOCKS_SEARCHED: usize = 256;
/// The copies together must run less than this share of the one node's runs.
const RARER: f32 = 0.8;
/// The same for the step of a loop's variable, with room for rounding errors.
const NO_MORE: f32 = 1.001;

pub(super) fn run(graph: &mut Graph) {
    if graph.cfg().blocks.len() < 3 {
        return;
    }
    graph.sweep();
    let schedule = Schedule::new(graph, Placement::Cheapest);
    let (moved, for_traps) = Default::default();
    let mut spreader =
        Spreader { sinking: Sinking::new(graph, &schedule), schedule: &schedule, moved, for_traps };
    // Users come before their inputs, which can then follow them.
    for block in schedule.cfg.blocks.ids().rev() {
        let mut fixed = schedule.cfg.control_nodes(block).iter().rev().copied().peekable();
        for &node in schedule.nodes(block).iter().rev() {
            if fixed.next_if_eq(&node).is_none() && graph.shape(node).place == Place::Floating {
                spreader.visit(graph, node, *fixed.peek().expect("a block starts with a control node"));
            }
        }
    }
}

struct Spreader<'a> {
    schedule: &'a Schedule,
    sinking: Sinking<'a>,
    /// The blocks of the copies, and of the nodes that will now stand lower than in the schedule.
    moved: FxHashMap<NodeId, BlockId>,
    /// The states that only traps have, and the values that the back end computes on the way to those.
    for_traps: FxHashSet<NodeId>,
}

type Uses = SmallVec<[(NodeId, usize); 8]>;

/// An input of a node, and the block in which it could be computed most cheaply.
struct Use {
    user: NodeId,
    position: usize,
    home: BlockId,
}

impl Spreader<'_> {
    /// The node is scheduled after the control node `after`.
    fn visit(&mut self, graph: &mut Graph, node: NodeId, after: NodeId) {
        let op = graph.op(node);
        if op.is_state() {
            let traps = |user| {
                matches!(graph.op(user), Op::Guard { .. } | Op::Trap(_) | Op::LoopEntry | Op::Checkpoint)
            };
            if graph.users(node).all(|user| traps(user) || self.for_traps.contains(&user)) {
                self.for_traps.insert(node);
            }
            return;
        }
        let is_free = |&(user, position): &(NodeId, usize)| {
            is_deferrable(graph, node)
                && self.for_traps.contains(&user)
                && (graph.op(user).is_state() || position == 0)
        };
        if op.cost() == 0 {
            return;
        }
        let (free, needed): (Uses, Uses) = graph.uses(node).partition(is_free);
        if needed.len() > MAX_USES {
            return;
        }
        let block = self.schedule.cfg.block_of(after);
        let stepped = stepped_phi(graph, node);
        let share = if stepped.is_some() { NO_MORE } else { RARER };
        let Some((uses, homes)) = self.plan(graph, block, &needed, share) else { return };
        if let Op::Load(slice) = op
            && !(homes.iter().all(|&home| self.sinking.can_reach(graph, slice, after, home))
                && self.are_exclusive(block, &homes))
        {
            return;
        }
        if let Some(phi) = stepped.filter(|_| homes.len() > 1) {
            graph.remark_on(graph.control(phi), Subject::Loop, Cause::StepsApart);
        }
        graph.position = graph.position_of(node);
        let inputs: SmallVec<[NodeId; 4]> = graph.inputs(node).into();
        for (number, &home) in homes.iter().enumerate() {
            if number == 0 && free.is_empty() {
                self.moved.insert(node, home);
                continue;
            }
            if let Op::Load(_) = op {
                graph.remark(Subject::Load, Cause::RarelyNeeded);
            }
            let copy = graph.add(op, &inputs, graph.ty(node));
            self.moved.insert(copy, home);
            for it in uses.iter().filter(|it| self.schedule.cfg.dominators.dominates(home, it.home)) {
                graph.set_input(it.user, it.position, copy);
            }
        }
        if !free.is_empty() {
            self.for_traps.insert(node);
        }
    }

    /// The uses, and the blocks that would get a copy, of which none dominates another. `None` unless they run less
    /// than a share of the node's runs.
    fn plan(
        &self,
        graph: &Graph,
        block: BlockId,
        uses: &[(NodeId, usize)],
        share: f32,
    ) -> Option<(Vec<Use>, Vec<BlockId>)> {
        let cfg = &self.schedule.cfg;
        let frequency = |block: BlockId| cfg.blocks[block].frequency;
        let with_home = |&(user, position): &(NodeId, usize)| {
            let above = std::iter::successors(Some(self.block_of_use(graph, user, position)?), |&it| {
                Some(cfg.dominators.parent(it))
            });
            let candidates = above.take(MAX_CLIMB).take_while(|&it| it > block);
            Some(Use {
                user,
                position,
                home: candidates.min_by(|&a, &b| frequency(a).total_cmp(&frequency(b)))?,
            })
        };
        let mut uses: Vec<Use> = uses.iter().map(with_home).collect::<Option<_>>()?;
        uses.sort_by_key(|it| it.home);
        let mut homes: Vec<BlockId> = Vec::new();
        for it in &uses {
            if !homes.iter().any(|&home| cfg.dominators.dominates(home, it.home)) {
                homes.push(it.home);
            }
        }
        let runs: f32 = homes.iter().map(|&home| frequency(home)).sum();
        (homes.len() <= MAX_COPIES && runs < share * frequency(block)).then_some((uses, homes))
    }

    /// Whether no path from one of some blocks gets to one again, without going through `above` first.
    fn are_exclusive(&self, above: BlockId, homes: &[BlockId]) -> bool {
        if homes.len() == 1 {
            return true;
        }
        let (cfg, mut seen, mut pending) = (&self.schedule.cfg, FxHashSet::default(), homes.to_vec());
        while let Some(block) = pending.pop() {
            // From any other block the only way back is through `above`.
            for &next in cfg.blocks[block]
                .successors
                .iter()
                .filter(|&&it| it != above && cfg.dominators.dominates(above, it))
            {
                if homes.contains(&next) || seen.len() > MAX_BLOCKS_SEARCHED {
                    return false;
                }
                pending.extend(seen.insert(next).then_some(next));
            }
        }
        true
    }

    fn block_of_use(&self, graph: &Graph, user: NodeId, position: usize) -> Option<BlockId> {
        let block = self.moved.get(&user).copied().or_else(|| self.schedule.block_of(user))?;
        match graph.shape(user).place {
            Place::Phi => Some(self.schedule.cfg.blocks[block].predecessors[position - 1]),
            _ => Some(block),
        }
    }
}

/// The phi of a loop that a node steps. Above a branch the new value must be kept beside the old one, and then moved.
fn stepped_phi(graph: &Graph, node: NodeId) -> Option<NodeId> {
    let (phi, _) = graph.as_binary_with(Binary::Add, node)?;
    let is_header = matches!(graph.op(phi), Op::Phi) && matches!(graph.op(graph.control(phi)), Op::Loop);
    (is_header && graph.back_values(phi).contains(&node)).then_some(phi)
}

/// Whether the back end can put off computing it until a trap is taken.
fn is_deferrable(graph: &Graph, node: NodeId) -> bool {
    use Binary::*;
    matches!(graph.op(node), Op::Binary(Add | Sub | Mul | And | Or | Xor | Shl | Shr | Ushr))
        && graph.ty(node).range().is_some()
}
