//! Makes one unsigned comparison of the two guards that `index < 0 || index >= length` leaves.

use super::gvn::Gvn;
use crate::ir::{Graph, NodeId, Op, OperandName, Subject, Test};

const MAX_STEPS_BACK: usize = 6;

/// If `upper` is a guard of the second half, gives it the first half too.
pub(super) fn fuse(gvn: &mut Gvn, upper: NodeId) {
    let graph = &mut *gvn.graph;
    let Some([index, length]) = less_than(graph, upper, true) else { return };
    if graph.ty(length).range().is_none_or(|range| range.low < 0) {
        return;
    }
    // With one state for them all, it does not matter which of these guards fails first. But what hangs on an
    // anchor, or on a guard that is about to become one, relies on every test above it.
    let can_pass = |&node: &NodeId| match graph.op(node) {
        Op::Guard { .. } if graph.verdict(graph.condition(graph.condition_of(node))).is_none() => {
            graph.state(node) == graph.state(upper)
        }
        Op::Guard { .. } | Op::Anchor => graph.has_one_use(node),
        _ => false,
    };
    let before = std::iter::successors(Some(upper), |&node| Some(graph.control(node)).filter(can_pass));
    let is_lower = |&node: &NodeId| {
        less_than(graph, node, false).is_some_and(|[a, b]| a == index && graph.integer(b) == Some(0))
            && graph.has_one_use(node)
    };
    let Some(lower) = before.take(MAX_STEPS_BACK).find(is_lower) else { return };
    let (Op::Guard { trap, .. }, Op::Guard { trap: own, .. }) = (graph.op(lower), graph.op(upper)) else {
        return;
    };
    let (lower_site, site) = (graph.traps[trap], graph.traps[own]);
    if lower_site.action != site.action || !graph.has_one_use(upper) {
        return;
    }
    graph.position = graph.position_of(upper);
    let (tested, within) =
        (graph.condition_of(upper), graph.test(Op::Compare(Test::Below), &[index, length]));
    graph.rewrite_op(upper, Op::Guard { expect: within.expect, trap: own });
    graph.set_operand(upper, OperandName::Condition, within.node);
    graph.remark_on(
        lower,
        Subject::Check(lower_site.speculation.reason),
        "removed",
        "one unsigned test does for two",
    );
    gvn.bypass(lower);
    gvn.push(tested);
    gvn.push(upper);
}

/// The operands of a guard that one is less than the other, or is not.
fn less_than(graph: &Graph, guard: NodeId, holds: bool) -> Option<[NodeId; 2]> {
    let is_meant = matches!(graph.op(guard), Op::Guard { expect, .. } if expect == holds);
    let condition =
        is_meant.then(|| graph.condition_of(guard)).filter(|&it| graph.op(it) == Op::Compare(Test::Less))?;
    graph.inputs(condition).try_into().ok()
}
