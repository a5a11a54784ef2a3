//! Finds the one statement of a loop that was unrolled by hand.

use super::elements::Element;
use crate::ir::{Graph, NodeId, Op, Place};

const MAX_DEPTH: u32 = 8;

/// The first of some stores to neighbouring elements, if each other one is the same but for its places.
pub(super) fn first_copy(
    graph: &Graph,
    stores: &[NodeId],
    is_invariant: &mut impl FnMut(NodeId) -> bool,
) -> Option<NodeId> {
    let mut stores: Vec<Element> =
        stores.iter().map(|&store| Element::new(graph, store, 1).ok()).collect::<Option<_>>()?;
    stores.sort_by_key(|store| store.place.constant);
    let first = stores.first()?;
    let is_copy = |(distance, store): (i64, &Element)| {
        let values = [first, store].map(|it| graph.value_of(it.node));
        first.is_before(store, distance) && is_copy(graph, values, distance, is_invariant, MAX_DEPTH)
    };
    (0..).zip(&stores).all(is_copy).then_some(first.node)
}

fn is_copy(
    graph: &Graph,
    [model, copy]: [NodeId; 2],
    distance: i64,
    is_invariant: &mut impl FnMut(NodeId) -> bool,
    depth: u32,
) -> bool {
    if is_invariant(model) {
        return model == copy;
    }
    let op = graph.op(model);
    if op != graph.op(copy) || depth == 0 {
        return false;
    }
    if let Op::Load(_) = op {
        let [model, copy] = [model, copy].map(|load| Element::new(graph, load, 0).ok());
        return model.zip(copy).is_some_and(|(model, copy)| model.is_before(&copy, distance));
    }
    let mut are_copies = |a, b| is_copy(graph, [a, b], distance, is_invariant, depth - 1);
    match (graph.inputs(model), graph.inputs(copy)) {
        _ if op.shape().place != Place::Floating || op.shape().control => false,
        // Folding orders such operands by their age.
        (&[a, b], &[c, d]) if matches!(op, Op::Binary(op) if op.is_commutative()) => {
            (are_copies(a, c) && are_copies(b, d)) || (are_copies(a, d) && are_copies(b, c))
        }
        (inputs, others) => inputs.iter().zip(others).all(|(&a, &b)| are_copies(a, b)),
    }
}
