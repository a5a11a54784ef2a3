//! Removes guards and branches whose outcome a dominating test has decided.
//!
//! The walk is in reverse post-order, and values settle after each removal: once two null checks are one, the loads
//! behind them are one, and so are the tests of those loads that the walk meets next.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::gvn::Gvn;
use super::places::Places;
use super::{facts, twins};
use crate::fold::Condition;
use crate::ir::{Graph, NodeId, Op, Subject};
use crate::schedule::{BlockId, Cfg};

/// How many facts about one subject are looked at, newest first. It keeps the pass linear.
const MAX_FACTS_TRIED: usize = 24;

/// A guard or a branch, below which its condition holds.
#[derive(Clone, Copy)]
struct Fact {
    source: NodeId,
    block: BlockId,
}

pub(super) fn run(graph: &mut Graph) {
    let mut places = Places::new(Cfg::new(graph));
    let mut gvn = Gvn::new(graph);
    twins::merge(&mut gvn, &mut places);
    let cfg = places.cfg;
    let mut filed: FxHashMap<NodeId, SmallVec<[Fact; 2]>> = FxHashMap::default();
    for block in cfg.blocks.ids() {
        for &node in cfg.control_nodes(block) {
            let Some(condition) = condition_of(gvn.graph, node).filter(|it| gvn.graph.verdict(*it).is_none())
            else {
                continue;
            };
            let subjects = facts::subjects(gvn.graph, condition.node);
            if matches!(gvn.graph.op(node), Op::Guard { .. } | Op::If(_)) {
                let filed = subjects.iter().flatten().filter_map(|subject| filed.get(subject));
                let recent = filed.flat_map(|facts| facts.iter().rev().take(MAX_FACTS_TRIED));
                let above =
                    recent.filter(|fact| cfg.dominators.dominates(fact.block, block)).map(|fact| fact.source);
                if let Some((outcome, source)) = decide(gvn.graph, above, condition.node) {
                    fold(&mut gvn, node, source, outcome);
                    continue;
                }
            }
            for subject in subjects.into_iter().flatten().filter(|_| !matches!(gvn.graph.op(node), Op::If(_)))
            {
                filed.entry(subject).or_default().push(Fact { source: node, block });
            }
        }
    }
    gvn.finish();
}

/// What holds below a guard or branch. For an `If`, what holds below its true branch.
fn condition_of(graph: &Graph, node: NodeId) -> Option<Condition> {
    let (test, expect) = match graph.op(node) {
        Op::Guard { expect, .. } => (node, expect),
        Op::If(_) => (node, true),
        Op::Branch(number) if matches!(graph.op(graph.control(node)), Op::If(_)) => {
            (graph.control(node), number == 0)
        }
        _ => return None,
    };
    let condition = graph.condition(graph.values(test)[0]);
    Some(if expect { condition } else { !condition })
}

/// The value of a condition below some guards and branches, with the one that tested the very same, if any did.
fn decide(
    graph: &Graph,
    sources: impl Iterator<Item = NodeId>,
    condition: NodeId,
) -> Option<(bool, Option<NodeId>)> {
    let mut known: SmallVec<[Condition; 8]> = SmallVec::new();
    for source in sources {
        match condition_of(graph, source) {
            Some(fact) if fact.node == condition => return Some((fact.expect, Some(source))),
            fact => known.extend(fact),
        }
    }
    facts::decide(graph, &known, condition).map(|outcome| (outcome, None))
}

fn fold(gvn: &mut Gvn, test: NodeId, source: Option<NodeId>, outcome: bool) {
    let graph = &mut *gvn.graph;
    let subject = match graph.op(test) {
        Op::Guard { trap, .. } => Subject::Check(graph.traps[trap].speculation.reason),
        _ => Subject::Branch,
    };
    graph.remark_on(test, subject, "removed", "the tests above it decide it");
    let tested = graph.values(test)[0];
    let plain = graph.condition(tested);
    // Dependents may follow only the very same condition. A stronger one can later be rewritten or moved on
    // grounds that they do not share.
    let holds =
        |node: &NodeId| condition_of(graph, *node) == Some(Condition { node: plain.node, expect: outcome });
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
