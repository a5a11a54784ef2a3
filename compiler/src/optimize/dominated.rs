//! Removes guards and branches whose outcome a dominating test has decided.
//!
//! The walk is in reverse post-order, and values settle after each removal: once two null checks are one, the loads
//! behind them are one, and so are the tests of those loads that the walk meets next.

use rustc_hash::FxHashMap;
use seaway_vm::Reason;
use smallvec::SmallVec;

use super::control_order::ControlOrder;
use super::gvn::Gvn;
use super::{bounds, facts, twins};
use crate::fold::Condition;
use crate::ir::{Cause, Graph, NodeId, Op, Subject, Test};
use crate::schedule::BlockId;

/// How many facts about one subject are looked at, newest first. It keeps the pass linear.
const MAX_FACTS_TRIED: usize = 24;

/// A guard or a branch, below which its condition holds.
#[derive(Clone, Copy)]
struct Fact {
    source: NodeId,
    block: BlockId,
}

pub(super) fn run(graph: &mut Graph) {
    let mut order = ControlOrder::new(graph.cfg());
    let mut gvn = Gvn::new(graph);
    twins::merge(&mut gvn, &mut order);
    let mut filed: FxHashMap<NodeId, SmallVec<[Fact; 2]>> = FxHashMap::default();
    for block in order.cfg.blocks.ids() {
        for step in order.cfg.blocks[block].steps.clone() {
            let (cfg, node) = (&order.cfg, order.cfg.chain[step as usize]);
            bounds::fuse(&mut gvn, node);
            let Some(condition) = fact_of(gvn.graph, node).filter(|it| gvn.graph.verdict(*it).is_none())
            else {
                continue;
            };
            let subjects = facts::subjects(gvn.graph, condition.node);
            if matches!(gvn.graph.op(node), Op::Guard { .. } | Op::If(_)) {
                let filed = subjects.iter().flatten().filter_map(|subject| filed.get(subject));
                let recent = filed.flat_map(|facts| facts.iter().rev().take(MAX_FACTS_TRIED));
                let mut above: SmallVec<[NodeId; 8]> = recent
                    .filter(|fact| cfg.dominators.dominates(fact.block, block))
                    .map(|fact| fact.source)
                    .collect();
                if let Some((outcome, source)) = decide(gvn.graph, &above, condition.node) {
                    if source.is_none() && cfg.loops.innermost(block).is_some() {
                        above.sort_unstable_by_key(|&source| order.at(source));
                        lift_loads(&mut gvn, &mut order, node, &above, outcome);
                    }
                    fold(&mut gvn, node, source, outcome);
                    continue;
                }
            }
            if !matches!(gvn.graph.op(node), Op::If(_)) {
                for subject in subjects.into_iter().flatten() {
                    filed.entry(subject).or_default().push(Fact { source: node, block });
                }
            }
        }
    }
    gvn.finish();
}

/// What holds below a guard or branch. For an `If`, what holds below its true branch.
fn fact_of(graph: &Graph, node: NodeId) -> Option<Condition> {
    match graph.op(node) {
        Op::If(_) => Some(graph.condition(graph.condition_of(node))),
        _ => graph.condition_below(node),
    }
}

/// The value of a condition below some guards and branches, with the one that tested the very same, if any did.
fn decide(graph: &Graph, sources: &[NodeId], condition: NodeId) -> Option<(bool, Option<NodeId>)> {
    let mut known: SmallVec<[Condition; 8]> = SmallVec::new();
    for &source in sources {
        match fact_of(graph, source) {
            Some(fact) if fact.node == condition => return Some((fact.expect, Some(source))),
            fact => known.extend(fact),
        }
    }
    facts::decide(graph, &known, condition).map(|outcome| (outcome, None))
}

/// Lets the loads behind a range check rise to the first point where the tests above, in order, have decided it.
fn lift_loads(gvn: &mut Gvn, order: &mut ControlOrder, guard: NodeId, above: &[NodeId], outcome: bool) {
    let graph = &mut *gvn.graph;
    let is_element =
        |&user: &NodeId| matches!(graph.op(user), Op::Load(slice) if graph.slices[slice].is_elements());
    let loads: SmallVec<[NodeId; 4]> = graph.users(guard).filter(is_element).collect();
    let Op::Guard { expect, trap } = graph.op(guard) else { return };
    let condition = graph.condition_of(guard);
    let is_range_check = graph.op(condition) == Op::Compare(Test::Below)
        && matches!(graph.traps[trap].speculation.reason, Reason::RangeCheck | Reason::Hoisted);
    if loads.is_empty() || !(is_range_check && expect && outcome) {
        return;
    }
    let suffices = |&last: &usize| decide(graph, &above[..=last], condition).is_some_and(|it| it.0);
    if let Some(last) = (0..above.len()).find(suffices) {
        let anchor = order.anchor_after(graph, above[last]);
        loads.into_iter().for_each(|load| graph.set_input(load, 0, anchor));
    }
}

fn fold(gvn: &mut Gvn, test: NodeId, source: Option<NodeId>, outcome: bool) {
    let graph = &mut *gvn.graph;
    let subject = match graph.op(test) {
        Op::Guard { trap, .. } => Subject::Check(graph.traps[trap].speculation.reason),
        _ => Subject::Branch,
    };
    graph.remark_on(test, subject, Cause::Dominated);
    let tested = graph.condition_of(test);
    let plain = graph.condition(tested);
    // Dependents may follow only the very same condition. A stronger one can later be rewritten or moved on
    // grounds that they do not share.
    let holds =
        |node: &NodeId| fact_of(graph, *node) == Some(Condition { node: plain.node, expect: outcome });
    let below = match graph.op(test) {
        Op::If(_) => graph.successors(test).find(holds),
        _ => Some(test).filter(holds),
    };
    if let Some((below, source)) = below.zip(source) {
        let dependents: SmallVec<[NodeId; 8]> =
            graph.users(below).filter(|&user| !graph.op(user).is_control()).collect();
        for dependent in dependents {
            gvn.graph.set_input(dependent, 0, source);
            gvn.push(dependent);
        }
    }
    gvn.graph.decide(test, outcome == plain.expect);
    gvn.push(tested);
    gvn.push(test);
    gvn.settle_values();
}
