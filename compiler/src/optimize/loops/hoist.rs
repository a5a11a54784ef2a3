//! Moves invariant checks out of loops, inner loops first.
//!
//! Pure values, and loads of slices that a loop does not write, need no moving: they float, and code motion places
//! them outside as soon as their inputs are. What holds them in is the guards that they depend on. An invariant guard
//! moves to the pre-header and leaves from the state there. It may then fail on behalf of a trip that would never
//! have run, so it becomes a speculation of its own, which is not made again once it is lost.

use rustc_hash::FxHashSet;
use seaway_vm::{Action, Reason};

use super::Loop;
use crate::id::Table;
use crate::ir::{Cause, Graph, NodeId, Op, Place, Subject, Test, Type};
use crate::schedule::{BlockId, Cfg};

/// A block that runs exactly as often as its loop is entered must not miss out by a rounding error.
const TOLERANCE: f32 = 0.999;

pub(in crate::optimize) fn run(graph: &mut Graph, _round: usize) -> bool {
    if !super::has_loops(graph) {
        return false;
    }
    let cfg = graph.cfg();
    // Where the guards and anchors are now, which for a hoisted one is no longer where the blocks have it.
    let mut guards: Table<BlockId, Vec<NodeId>> = Table::default();
    for block in cfg.blocks.ids() {
        let is_guard = |node: &NodeId| matches!(graph.op(*node), Op::Guard { .. } | Op::Anchor);
        guards.push(cfg.control_nodes(block).iter().copied().filter(is_guard).collect());
    }
    let loops = super::describe_loops(graph, &cfg, cfg.loops.members(0));
    let mut hoister = Hoister { verdicts: Table::filled(graph.capacity(), None), graph, cfg: &cfg };
    let mut has_hoisted = false;
    for Loop { header, entry, blocks, .. } in loops {
        let pre_header = cfg.block_of(entry);
        let is_worth_it =
            |block: BlockId| cfg.blocks[block].frequency >= cfg.blocks[pre_header].frequency * TOLERANCE;
        // An invariant branch may be all that keeps a check from failing. Such a loop must be unswitched first.
        let mut under_invariant_branch = FxHashSet::default();
        for &block in &blocks {
            let is_conditional = under_invariant_branch.contains(&cfg.dominators.parent(block))
                || hoister.is_invariant_arm(block, header);
            under_invariant_branch.extend(is_conditional.then_some(block));
            if is_conditional || !is_worth_it(block) {
                continue;
            }
            let mut hoisted = Vec::new();
            guards[block].retain(|&node| {
                hoisted.extend(hoister.check_loads_again(node, header, entry));
                let leaves = hoister.try_hoist(node, header, entry);
                hoisted.extend(leaves.then_some(node));
                !leaves
            });
            has_hoisted |= !hoisted.is_empty();
            guards[pre_header].extend(hoisted);
        }
    }
    // Checks from different branches of a loop now stand one after another, so `dominated` follows.
    has_hoisted
}

struct Hoister<'a, 'vm> {
    graph: &'a mut Graph<'vm>,
    cfg: &'a Cfg,
    /// For a floating node, the last loop that asked and whether it is invariant there. For a hoisted guard, the
    /// last loop that it left.
    verdicts: Table<NodeId, Option<(BlockId, bool)>>,
}

impl Hoister<'_, '_> {
    fn try_hoist(&mut self, guard: NodeId, header: BlockId, entry: NodeId) -> bool {
        let Op::Guard { expect, trap } = self.graph.op(guard) else { return false };
        let (site, condition) = (self.graph.traps[trap], self.graph.condition_of(guard));
        let (position, subject) = (self.graph.position_of(guard), Subject::Check(site.speculation.reason));
        // A guard that keeps its code is one that is expected to fail.
        if site.action == Action::Keep || !self.is_invariant(condition, header) {
            return false;
        }
        let (state, graph) = (self.graph.state(entry), &mut *self.graph);
        if !graph.may_speculate(position, Reason::Hoisted) {
            graph.remark_on(guard, subject, Cause::FailedWhenHoisted);
            return false;
        }
        graph.remark_on(guard, subject, Cause::Invariant);
        let trap = graph.trap_site(position, Reason::Hoisted, Action::Recompile);
        graph.unchain(guard);
        graph.rewrite_op(guard, Op::Guard { expect, trap });
        graph.set_inputs(guard, &[graph.control(entry), condition, state.expect("a loop entry has a state")]);
        graph.set_input(entry, 0, guard);
        self.verdicts[guard] = Some((header, true));
        true
    }

    /// A load hangs on an anchor where its range check was proved. That proof may be in the loop although the load is
    /// invariant: `a[0]` is safe below a check of `a[i]`, which never leaves. A new check in the pre-header frees it.
    fn check_loads_again(&mut self, anchor: NodeId, header: BlockId, entry: NodeId) -> Vec<NodeId> {
        let graph = &*self.graph;
        let is_element = |&user: &NodeId| {
            matches!(graph.op(user), Op::Load(slice) if graph.slices[slice].is_elements())
                && graph.control(user) == anchor
        };
        let loads: Vec<NodeId> =
            graph.users(anchor).filter(|_| graph.op(anchor) == Op::Anchor).filter(is_element).collect();
        loads.into_iter().filter_map(|load| self.check_again(load, header, entry)).collect()
    }

    fn check_again(&mut self, load: NodeId, header: BlockId, entry: NodeId) -> Option<NodeId> {
        let (array, index, position) =
            (self.graph.object_of(load), self.graph.index_of(load), self.graph.position_of(load));
        let is_invariant =
            [array, index, self.graph.memory(load)].into_iter().all(|it| self.is_invariant(it, header));
        let graph = &mut *self.graph;
        if !is_invariant || !graph.may_speculate(position, Reason::Hoisted) {
            return None;
        }
        graph.position = position;
        let length = graph.make(Op::ArrayLength, &[array]);
        let in_range = graph.test(Op::Compare(Test::Below), &[index, length]);
        let guard = match graph.verdict(in_range) {
            Some(false) => return None,
            Some(true) => graph.insert_before(entry, Op::Anchor, &[], Type::Void),
            None => {
                let trap = graph.trap_site(position, Reason::Hoisted, Action::Recompile);
                let inputs = [in_range.node, graph.state(entry)?];
                graph.insert_before(entry, Op::Guard { expect: in_range.expect, trap }, &inputs, Type::Void)
            }
        };
        graph.remark(Subject::Load, Cause::Invariant);
        graph.set_input(load, 0, guard);
        for _ in self.verdicts.len()..graph.capacity() {
            self.verdicts.push(None);
        }
        self.verdicts[guard] = Some((header, true));
        Some(guard)
    }

    /// Whether a block is one arm of an invariant branch whose other arm is in the loop too.
    fn is_invariant_arm(&mut self, block: BlockId, header: BlockId) -> bool {
        let (cfg, head) = (self.cfg, self.cfg.head(block));
        let stays = |arm| cfg.loops.contains(header, cfg.block_of(arm));
        matches!(self.graph.op(head), Op::Branch(_)) && {
            let test = self.graph.control(head);
            self.graph.successors(test).all(stays) && self.is_invariant(self.graph.selector_of(test), header)
        }
    }

    /// Guards are tried in an order in which each follows those that its condition depends on, so a verdict stands.
    fn is_invariant(&mut self, node: NodeId, header: BlockId) -> bool {
        let (op, loops) = (self.graph.op(node), &self.cfg.loops);
        match (op.shape().place, self.verdicts[node]) {
            (Place::Floating, Some((asker, verdict))) if asker == header => verdict,
            (Place::Floating, _) => {
                let verdict = (0..self.graph.inputs(node).len())
                    .all(|at| self.is_invariant(self.graph.inputs(node)[at], header));
                self.verdicts[node] = Some((header, verdict));
                verdict
            }
            (Place::Phi, _) => self.is_invariant(self.graph.control(node), header),
            (_, Some((left, _))) => !loops.contains(header, self.cfg.blocks[left].predecessors[0]),
            (_, None) => !loops.contains(header, self.cfg.block_of(node)),
        }
    }
}
