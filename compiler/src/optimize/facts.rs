//! What some conditions that are known to hold say about another.

use crate::fold::{Condition, ranges};
use crate::ir::{Binary, Graph, NodeId, Op, Range, RefType, Test, Type};

/// The nodes under which a condition is filed, so that it meets those that may bear on it.
pub(super) fn subjects(graph: &Graph, condition: NodeId) -> [Option<NodeId>; 2] {
    match (graph.op(condition), graph.inputs(condition)) {
        (Op::InstanceOf(_), &[object]) => [Some(graph.uncast(object)), None],
        (Op::Compare(_), &[a, b]) => [a, b].map(|it| {
            Some(with_same_sign(graph, graph.without_offset(it).0)).filter(|&it| !graph.op(it).is_constant())
        }),
        _ => [Some(condition), None],
    }
}

/// For the lesser of two integers of which one is never negative, the other.
fn with_same_sign(graph: &Graph, node: NodeId) -> NodeId {
    let is_positive = |it| graph.ty(it).range().is_some_and(|range| range.low >= 0);
    match (graph.op(node), graph.inputs(node)) {
        (Op::Binary(Binary::Min), &[a, b] | &[b, a]) if is_positive(a) && !is_positive(b) => b,
        _ => node,
    }
}

/// The value of a condition where all these facts hold, if they decide it.
pub(super) fn decide(graph: &Graph, facts: &[Condition], condition: NodeId) -> Option<bool> {
    match (graph.op(condition), graph.inputs(condition)) {
        (Op::Compare(test), &[a, b]) if graph.ty(a).range().is_some() => {
            decide_integers(graph, facts, test, a, b)
        }
        _ => facts
            .iter()
            .find_map(|&fact| decide_object(graph, fact, condition))
            .or_else(|| is_instance_but_for_null(graph, facts, condition)),
    }
}

fn decide_object(graph: &Graph, fact: Condition, condition: NodeId) -> Option<bool> {
    if subjects(graph, fact.node) != subjects(graph, condition) {
        return None;
    }
    match (graph.op(fact.node), graph.op(condition)) {
        (Op::InstanceOf(proven), Op::InstanceOf(wanted)) if fact.expect => {
            RefType::Within(proven, None).is_within(&graph.lattice, wanted)
        }
        (Op::InstanceOf(excluded), Op::InstanceOf(wanted)) => {
            (RefType::Within(wanted, None).is_within(&graph.lattice, excluded) == Some(true)).then_some(false)
        }
        (Op::InstanceOf(tested), _) if graph.null_tested(condition).is_some() => {
            (tested.nullable != fact.expect).then_some(false)
        }
        (_, Op::InstanceOf(wanted)) if fact.expect && graph.null_tested(fact.node).is_some() => {
            Some(wanted.nullable)
        }
        _ => None,
    }
}

/// One fact may give an object's class, and another that it is not null.
fn is_instance_but_for_null(graph: &Graph, facts: &[Condition], condition: NodeId) -> Option<bool> {
    let Op::InstanceOf(wanted) = graph.op(condition) else { return None };
    let about_it = || facts.iter().filter(|fact| subjects(graph, fact.node) == subjects(graph, condition));
    let is_not_null = !graph.ty(graph.object_of(condition)).may_be_null()
        || about_it().any(|fact| !fact.expect && graph.null_tested(fact.node).is_some());
    about_it().filter(|fact| fact.expect && is_not_null).find_map(|fact| match graph.op(fact.node) {
        Op::InstanceOf(proven) => RefType::Within(proven.non_null(), None).is_within(&graph.lattice, wanted),
        _ => None,
    })
}

fn decide_integers(graph: &Graph, facts: &[Condition], test: Test, a: NodeId, b: NodeId) -> Option<bool> {
    let (a_range, b_range) = (range_of(graph, facts, a)?, range_of(graph, facts, b)?);
    ranges::compare(test, a_range, b_range).or_else(|| {
        let is_less =
            |a, b, b_range: Range| facts.iter().any(|&fact| proves_less(graph, fact, a, b, b_range));
        match test {
            Test::Less if is_at_most(graph, b, a) => Some(false),
            Test::Below if b_range.low >= 0 && is_at_most(graph, b, a) => Some(false),
            Test::Below => (a_range.low >= 0 && is_less(a, b, b_range)).then_some(true),
            _ if is_less(a, b, b_range) => Some(test == Test::Less),
            _ => is_less(b, a, a_range).then_some(false),
        }
    })
}

/// Whether that follows from one being a minimum, or the other a maximum.
fn is_at_most(graph: &Graph, low: NodeId, high: NodeId) -> bool {
    let with_operands = |node: NodeId, op| {
        let operands = if graph.op(node) == Op::Binary(op) { graph.inputs(node) } else { &[] };
        operands.iter().copied().chain([node])
    };
    with_operands(low, Binary::Min).any(|above| with_operands(high, Binary::Max).any(|below| below == above))
}

fn proves_less(graph: &Graph, fact: Condition, a: NodeId, b: NodeId, b_range: Range) -> bool {
    match graph.op(fact.node) {
        Op::Compare(Test::Less) => fact.expect && graph.inputs(fact.node) == [a, b],
        Op::Compare(Test::Below) => fact.expect && graph.inputs(fact.node) == [a, b] && b_range.low >= 0,
        _ => false,
    }
}

/// `None` if the facts contradict each other.
fn range_of(graph: &Graph, facts: &[Condition], node: NodeId) -> Option<Range> {
    let Type::Integer(width, mut range) = graph.ty(node) else { return None };
    if let Some((base, offset)) = graph.as_binary_with(Binary::Add, node) {
        let sum =
            ranges::binary(Binary::Add, width, range_of(graph, facts, base)?, Range::new(offset, offset));
        range = range.intersect(sum)?;
    }
    let signed = with_same_sign(graph, node);
    if signed != node && range_of(graph, facts, signed)?.low >= 0 {
        range = range.intersect(Range::new(0, width.range().high))?;
    }
    facts.iter().try_fold(range, |range, &fact| narrowed(graph, fact, node, range))
}

fn narrowed(graph: &Graph, fact: Condition, node: NodeId, range: Range) -> Option<Range> {
    let (Op::Compare(test), &[a, b]) = (graph.op(fact.node), graph.inputs(fact.node)) else {
        return Some(range);
    };
    if node != a && node != b {
        return Some(range);
    }
    let Some(other) = graph.ty(if node == a { b } else { a }).range() else { return Some(range) };
    let (low, high) = match (test, fact.expect, node == a) {
        (Test::Equal, true, _) => (other.low, other.high),
        (Test::Equal, false, _) if other.constant() == Some(range.low) => {
            (range.low.checked_add(1)?, range.high)
        }
        (Test::Less, true, true) => (range.low, other.high.checked_sub(1)?),
        (Test::Less, true, false) => (other.low.checked_add(1)?, range.high),
        (Test::Less, false, true) => (other.low, range.high),
        (Test::Less, false, false) => (range.low, other.high),
        (Test::Below, true, true) if other.low >= 0 => (0, other.high - 1),
        (Test::Below, true, false) if range.low >= 0 => (other.low.max(0).checked_add(1)?, range.high),
        (Test::Below, false, false) if other.low >= 0 => (0, other.high),
        _ => return Some(range),
    };
    range.intersect(Range::new(low, high))
}
