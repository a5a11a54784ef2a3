//! Makes two guards of an index's bounds into one.

use super::gvn::Gvn;
use crate::ir::{Cause, Graph, NodeId, Op, OperandName, Subject, Test};

const MAX_STEPS_BACK: usize = 6;

/// `guard` is the last of those that may become one.
pub(super) fn fuse(gvn: &mut Gvn, guard: NodeId) {
    fuse_halves(gvn, guard);
    fuse_size_test(gvn, guard);
}

/// One unsigned comparison does for `index < 0 || index >= length`. `upper` guards the second half.
fn fuse_halves(gvn: &mut Gvn, upper: NodeId) {
    let graph = &mut *gvn.graph;
    let Some([index, length]) = less_than(graph, upper, true) else { return };
    if graph.ty(length).range().is_none_or(|range| range.low < 0) {
        return;
    }
    let is_lower = |&node: &NodeId| {
        less_than(graph, node, false).is_some_and(|[a, b]| a == index && graph.integer(b) == Some(0))
            && graph.has_one_use(node)
    };
    let Some(lower) = guards_before(graph, upper).find(is_lower) else { return };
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
    graph.remark_on(lower, Subject::Check(lower_site.speculation.reason), Cause::UnsignedTest);
    gvn.bypass(lower);
    gvn.push(tested);
    gvn.push(upper);
}

/// A list checks that its size is not negative and its index is unsigned-less, and then reads its array. That read's
/// range check rules out a negative index, so one signed test is enough before it.
fn fuse_size_test(gvn: &mut Gvn, range_check: NodeId) {
    let graph = &mut *gvn.graph;
    let is_length = |node| graph.ty(node).range().is_some_and(|range| range.low >= 0);
    let Some([index, _]) = operands(graph, range_check, Test::Below, true).filter(|it| is_length(it[1]))
    else {
        return;
    };
    let as_index_test = |test: NodeId| {
        let [_, size] = operands(graph, test, Test::Below, true).filter(|it| it[0] == index)?;
        (test != range_check && graph.has_one_use(test)).then_some((test, size))
    };
    let Some((test, size)) = guards_before(graph, range_check).find_map(as_index_test) else { return };
    let is_sign_test = |&node: &NodeId| {
        less_than(graph, node, false).is_some_and(|[a, b]| a == size && graph.integer(b) == Some(0))
            && graph.has_one_use(node)
    };
    let Some(sign_test) = guards_before(graph, test).find(is_sign_test) else { return };
    let (Op::Guard { trap, .. }, Op::Guard { trap: own, .. }) = (graph.op(sign_test), graph.op(test)) else {
        return;
    };
    let reason = graph.traps[trap].speculation.reason;
    graph.position = graph.position_of(test);
    let (tested, is_less) = (graph.condition_of(test), graph.test(Op::Compare(Test::Less), &[index, size]));
    graph.rewrite_op(test, Op::Guard { expect: is_less.expect, trap: own });
    graph.set_operand(test, OperandName::Condition, is_less.node);
    graph.remark_on(sign_test, Subject::Check(reason), Cause::SignedTest);
    gvn.bypass(sign_test);
    gvn.push(tested);
    gvn.push(test);
}

/// A guard, and the few nodes before it whose tests may be left to it.
///
/// With one state for them all, it does not matter which of these guards fails first. But what hangs on an anchor, or
/// on a guard that is about to become one, relies on every test above it.
fn guards_before(graph: &Graph, last: NodeId) -> impl Iterator<Item = NodeId> {
    let can_pass = move |&node: &NodeId| match graph.op(node) {
        Op::Guard { .. } if graph.verdict(graph.condition(graph.condition_of(node))).is_none() => {
            graph.state(node) == graph.state(last)
        }
        Op::Guard { .. } | Op::Anchor => graph.has_one_use(node),
        _ => false,
    };
    std::iter::successors(Some(last), move |&node| Some(graph.control(node)).filter(can_pass))
        .take(MAX_STEPS_BACK)
}

/// The operands of a guard that one is less than the other, or is not.
fn less_than(graph: &Graph, guard: NodeId, holds: bool) -> Option<[NodeId; 2]> {
    operands(graph, guard, Test::Less, holds)
}

fn operands(graph: &Graph, guard: NodeId, test: Test, holds: bool) -> Option<[NodeId; 2]> {
    let is_meant = matches!(graph.op(guard), Op::Guard { expect, .. } if expect == holds);
    let condition =
        is_meant.then(|| graph.condition_of(guard)).filter(|&it| graph.op(it) == Op::Compare(test))?;
    graph.inputs(condition).try_into().ok()
}
