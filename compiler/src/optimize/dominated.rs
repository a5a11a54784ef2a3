//! Removes guards and branches whose outcome a dominating test has decided.
//!
//! The walk is in reverse post-order, and values settle after each removal: once two null checks are one, the loads
//! behind them are one, and so are the tests of those loads that the walk meets next.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::gvn::Gvn;
use crate::fold::Condition;
use crate::ir::{Graph, NodeId, Op, RefType, Test};
use crate::schedule::{BlockId, Cfg};

/// How many facts about one subject are looked at, newest first. It keeps the pass linear.
const MAX_FACTS_TRIED: usize = 32;

/// A guard or a branch, below which its condition holds.
#[derive(Clone, Copy)]
struct Fact {
    source: NodeId,
    block: BlockId,
}

pub(super) fn run(graph: &mut Graph, stress: Option<u64>) {
    let cfg = Cfg::new(graph);
    let mut gvn = Gvn::new(graph, stress);
    let mut facts: FxHashMap<NodeId, SmallVec<[Fact; 2]>> = FxHashMap::default();
    for block in cfg.blocks.ids() {
        for &node in cfg.control_nodes(block) {
            let Some(condition) = condition_of(gvn.graph, node).filter(|it| gvn.graph.verdict(*it).is_none())
            else {
                continue;
            };
            let known = facts.entry(subject(gvn.graph, condition.node)).or_default();
            let above = known
                .iter()
                .rev()
                .take(MAX_FACTS_TRIED)
                .filter(|fact| cfg.dominators.dominates(fact.block, block));
            let decision = { above }
                .find_map(|fact| Some((fact.source, decide(gvn.graph, fact.source, condition.node)?)));
            match (gvn.graph.op(node), decision) {
                (Op::Guard { .. } | Op::If(_), Some((source, outcome))) => {
                    fold(&mut gvn, node, source, outcome)
                }
                (Op::If(_), None) => {}
                _ => known.push(Fact { source: node, block }),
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

/// The node under which conditions that may bear on each other are filed.
fn subject(graph: &Graph, condition: NodeId) -> NodeId {
    match (graph.op(condition), graph.inputs(condition)) {
        (Op::InstanceOf(_), &[object]) => graph.uncast(object),
        (Op::Compare(Test::Below), &[index, length]) if graph.integer(index).is_some() => length,
        _ => graph.null_tested(condition).unwrap_or(condition),
    }
}

/// The value of a condition below `source`, if that decides it. Both have one subject.
fn decide(graph: &Graph, source: NodeId, condition: NodeId) -> Option<bool> {
    let known = condition_of(graph, source)?;
    if known.node == condition {
        return Some(known.expect);
    }
    if !known.expect || subject(graph, known.node) != subject(graph, condition) {
        return None;
    }
    match (graph.op(known.node), graph.op(condition)) {
        (Op::InstanceOf(proven), Op::InstanceOf(wanted)) => {
            RefType::Within(proven, None).is_within(graph.vm, wanted)
        }
        (Op::InstanceOf(proven), _) if graph.null_tested(condition).is_some() => {
            (!proven.nullable).then_some(false)
        }
        (Op::Compare(Test::Below), Op::Compare(Test::Below)) => {
            let (checked, wanted) = (graph.inputs(known.node), graph.inputs(condition));
            let is_lower = (0..=graph.integer(checked[0])?).contains(&graph.integer(wanted[0])?);
            (checked[1] == wanted[1] && is_lower).then_some(true)
        }
        _ => None,
    }
}

fn fold(gvn: &mut Gvn, test: NodeId, source: NodeId, outcome: bool) {
    let graph = &mut *gvn.graph;
    let tested = graph.values(test)[0];
    let plain = graph.condition(tested);
    // Dependents may follow only the very same condition. A stronger one can later be rewritten or moved on
    // grounds that they do not share.
    let is_same = condition_of(graph, source).is_some_and(|known| known.node == plain.node);
    let holds =
        |node: &NodeId| condition_of(graph, *node) == Some(Condition { node: plain.node, expect: outcome });
    let below = match graph.op(test) {
        Op::If(_) => graph.successors(test).find(holds),
        _ => Some(test).filter(holds),
    };
    if let Some(below) = below.filter(|_| is_same) {
        let dependents: SmallVec<[NodeId; 8]> =
            graph.users(below).filter(|&user| !graph.op(user).is_control()).collect();
        for dependent in dependents {
            gvn.graph.set_input(dependent, 0, source);
            gvn.push(dependent);
        }
    }
    let constant = gvn.graph.int((outcome == plain.expect).into());
    gvn.graph.set_input(test, 1, constant);
    gvn.push(tested);
    gvn.push(test);
    gvn.settle_values();
}
