//! Makes one test of those with which a buffer sees that each of several values has room.

use rustc_hash::FxHashMap;
use seaway_vm::{Action, Reason};
use smallvec::SmallVec;

use crate::ir::{Binary, Cause, Graph, NodeId, Op, Subject, Test, Type};
use crate::optimize::gvn::Gvn;

/// The furthest ahead that one test may look.
const MAX_SPAN: i64 = 1 << 10;

/// A guard that `limit - (position + distance) >= size`.
struct RoomTest {
    guard: NodeId,
    distance: i64,
    size: i64,
}

/// `nodes` are the control nodes of one block.
pub(super) fn merge_tests(gvn: &mut Gvn, nodes: &[NodeId]) {
    let (mut groups, mut numbers) = (Vec::<SmallVec<[RoomTest; 4]>>::new(), FxHashMap::default());
    for (subjects, test) in nodes.iter().filter_map(|&node| as_test(gvn.graph, node)) {
        let number = *numbers.entry(subjects).or_insert(groups.len());
        groups.resize_with(groups.len().max(number + 1), SmallVec::new);
        // Less is left at a later position, so no difference can wrap if the first is large enough.
        if groups[number].first().is_none_or(|first| test.distance >= first.distance) {
            groups[number].push(test);
        }
    }
    groups.iter().filter(|tests| tests.len() > 1).for_each(|tests| merge(gvn, tests));
}

/// Also gives the limit and the position.
fn as_test(graph: &Graph, guard: NodeId) -> Option<([NodeId; 2], RoomTest)> {
    let Op::Guard { expect: false, trap } = graph.op(guard) else { return None };
    let condition = graph.condition_of(guard);
    let (Op::Compare(Test::Less), &[left, size]) = (graph.op(condition), graph.inputs(condition)) else {
        return None;
    };
    let (Op::Binary(Binary::Sub), &[limit, at]) = (graph.op(left), graph.inputs(left)) else { return None };
    let ((position, distance), size) = (graph.without_offset(at), graph.integer(size)?);
    let is_small = [distance, size].iter().all(|it| (0..=MAX_SPAN).contains(it));
    (is_small && graph.traps[trap].action != Action::Keep)
        .then_some(([limit, position], RoomTest { guard, distance, size }))
}

fn merge(gvn: &mut Gvn, tests: &[RoomTest]) {
    let (graph, first) = (&mut *gvn.graph, &tests[0]);
    let position = graph.position_of(first.guard);
    if !graph.may_speculate(position, Reason::Hoisted) {
        return;
    }
    graph.position = position;
    let left = graph.left_of(graph.condition_of(first.guard));
    let needed = tests.iter().map(|it| it.distance - first.distance + it.size).fold(0, i64::max);
    let needed = graph.integer_like(left, needed);
    let is_short = graph.test(Op::Compare(Test::Less), &[left, needed]);
    let op = Op::Guard {
        expect: !is_short.expect,
        trap: graph.trap_site(position, Reason::Hoisted, Action::Recompile),
    };
    let state = graph.state(first.guard).expect("a guard has a state");
    graph.insert_before(first.guard, op, &[is_short.node, state], Type::Void);
    for &RoomTest { guard, .. } in tests {
        let Op::Guard { trap, .. } = gvn.graph.op(guard) else { continue };
        let subject = Subject::Check(gvn.graph.traps[trap].speculation.reason);
        gvn.graph.remark_on(guard, subject, Cause::CoversRoom);
        gvn.push(gvn.graph.condition_of(guard));
        gvn.graph.decide(guard, false);
        gvn.push(guard);
    }
}
