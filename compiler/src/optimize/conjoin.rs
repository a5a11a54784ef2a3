//! Makes one branch of the two that `a && b` leaves, where both are cheap and the first usually passes.
//!
//! Two bounds on one value become an unsigned comparison. Other pairs become an `And` of comparisons, which a back
//! end can make without a branch in between.

use smallvec::SmallVec;

use super::gvn::Gvn;
use super::speculative_cost::cost;
use crate::fold::Condition;
use crate::ir::{Binary, Cause, Graph, NodeId, Op, OperandName, Probability, Range, Subject, Test, Type};

/// Below this, making the second comparison every time costs more than the branch that it saves.
const MIN_PASSING: f32 = 0.4;
/// A larger constant needs a register in a conditional comparison.
const MAX_CONSTANT: u64 = 31;

/// Two tests, of which the second follows the first at once. Each is named by its branch to one merge.
struct Pair {
    merge: NodeId,
    branches: [NodeId; 2],
}

pub(super) fn run(graph: &mut Graph, _round: usize) -> bool {
    let pairs: Vec<Pair> = graph.nodes().filter_map(|node| find_pair(graph, node)).collect();
    let (mut gvn, mut has_joined) = (Gvn::new(graph), false);
    for pair in pairs {
        // An earlier pair may have taken one of its tests.
        has_joined |= find_pair(gvn.graph, pair.branches[1]).is_some() && join(&mut gvn, &pair);
    }
    gvn.finish();
    has_joined
}

fn find_pair(graph: &Graph, second: NodeId) -> Option<Pair> {
    let only_user = |node| if graph.has_one_use(node) { graph.users(node).next() } else { None };
    let test_of = |branch| {
        let test = matches!(graph.op(branch), Op::Branch(_)).then(|| graph.control(branch))?;
        let compared = matches!(graph.op(test), Op::If(_)).then(|| graph.condition_of(test))?;
        (matches!(graph.op(compared), Op::Compare(_)) && graph.ty(graph.left_of(compared)).range().is_some())
            .then_some(test)
    };
    let between = graph.control(test_of(second)?);
    let first = graph.successors(test_of(between)?).find(|&branch| branch != between)?;
    let merge = only_user(second)
        .filter(|&merge| graph.op(merge) == Op::Region && only_user(first) == Some(merge))?;
    let [a, b] = [first, second].map(|branch| graph.inputs(merge).iter().position(|&input| input == branch));
    let (a, b) = (a?, b?);
    let agree = graph.phis(merge).all(|phi| graph.phi_input(phi, a) == graph.phi_input(phi, b));
    (agree && only_user(between).is_some()).then_some(Pair { merge, branches: [first, second] })
}

/// What holds if a branch is not taken, and how often that is.
fn passing(graph: &Graph, branch: NodeId) -> (Condition, f32) {
    let (test, expect) = (graph.control(branch), graph.op(branch) == Op::Branch(1));
    let Op::If(probability) = graph.op(test) else { unreachable!("it is a branch of an If") };
    (
        Condition { node: graph.condition_of(test), expect },
        if expect { probability.get() } else { 1.0 - probability.get() },
    )
}

fn join(gvn: &mut Gvn, pair: &Pair) -> bool {
    let graph = &mut *gvn.graph;
    let ([first, second], tests) = (
        pair.branches.map(|branch| passing(graph, branch)),
        pair.branches.map(|branch| graph.control(branch)),
    );
    if first.1 < MIN_PASSING || graph.inputs(second.0.node).iter().any(|&it| cost(graph, it, 2) > 1) {
        return false;
    }
    graph.position = graph.position_of(tests[1]);
    let Some(both) =
        within_bounds(graph, first.0, second.0).or_else(|| conjunction(graph, first.0, second.0))
    else {
        return false;
    };
    graph.remark_on(tests[0], Subject::Branch, Cause::SharedWayOut);
    let passes = first.1 * second.1;
    let of_true = if both.expect { passes } else { 1.0 - passes };
    graph.set_operand(tests[1], OperandName::Condition, both.node);
    for branch in graph.successors(tests[1]).collect::<SmallVec<[NodeId; 2]>>() {
        graph.rewrite_op(branch, Op::Branch(((branch == pair.branches[1]) == both.expect).into()));
    }
    graph.rewrite_op(tests[1], Op::If(Probability::new(of_true)));
    graph.force(tests[0], first.0.expect);
    [first.0.node, second.0.node, tests[0], tests[1], pair.merge].into_iter().for_each(|node| gvn.push(node));
    true
}

fn within_bounds(graph: &mut Graph, first: Condition, second: Condition) -> Option<Condition> {
    let ((value, a), (other, b)) = (bound(graph, first)?, bound(graph, second)?);
    let range = a.intersect(b).filter(|it| value == other && it.high.abs_diff(it.low) < i32::MAX as u64)?;
    let (offset, count) = (
        graph.binary_with(Binary::Sub, value, range.low),
        graph.integer_like(value, range.high - range.low + 1),
    );
    Some(graph.test(Op::Compare(Test::Below), &[offset, count]))
}

/// The value that a condition compares with a constant, and its range where the condition holds.
fn bound(graph: &Graph, condition: Condition) -> Option<(NodeId, Range)> {
    let (Op::Compare(Test::Less), &[a, b]) = (graph.op(condition.node), graph.inputs(condition.node)) else {
        return None;
    };
    let Type::Integer(width, _) = graph.ty(a) else { return None };
    let Range { low, high } = width.range();
    let (value, low, high) = match (graph.integer(a), graph.integer(b), condition.expect) {
        (_, Some(limit), true) => (a, low, limit.checked_sub(1)?),
        (_, Some(limit), false) => (a, limit, high),
        (Some(limit), _, true) => (b, limit.checked_add(1)?, high),
        (Some(limit), _, false) => (b, low, limit),
        _ => return None,
    };
    (low <= high).then(|| (value, Range::new(low, high)))
}

fn conjunction(graph: &mut Graph, first: Condition, second: Condition) -> Option<Condition> {
    let constants: SmallVec<[u64; 2]> = [first, second]
        .iter()
        .flat_map(|it| graph.inputs(it.node))
        .filter_map(|&operand| Some(graph.integer(operand)?.unsigned_abs()))
        .collect();
    // A test against zero is one instruction as it is.
    if constants.contains(&0) || constants.iter().filter(|&&it| it > MAX_CONSTANT).count() > 1 {
        return None;
    }
    let (first, second) = (graph.materialize(first), graph.materialize(second));
    let both = graph.binary(Binary::And, first, second);
    Some(graph.condition(both))
}
