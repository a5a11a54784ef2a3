//! How frame states are read. Selection and emission must agree on which of their values need a location.

use seaway_compiler::ir::{FrameLayout, Graph, NodeId, Op};
use seaway_vm::Constant;
use smallvec::SmallVec;

/// The interpreter frames of a state, outermost first, each with its live values and then its locks' owners.
pub(crate) fn frames<'g>(
    graph: &'g Graph,
    state: NodeId,
) -> impl Iterator<Item = (&'g FrameLayout, &'g [NodeId])> {
    let chain: SmallVec<[NodeId; 8]> =
        std::iter::successors(Some(state), |&state| graph.state(state)).collect();
    chain.into_iter().rev().map(|state| match graph.op(state) {
        Op::State { frame, .. } => (&graph.frames[frame], graph.values(state)),
        other => unreachable!("{other:?} is no frame state"),
    })
}

/// The value behind any casts and changes of representation.
pub(crate) fn origin(graph: &Graph, mut node: NodeId) -> NodeId {
    while let Op::Cast(_) | Op::Encode | Op::Decode = graph.op(node) {
        node = graph.values(node)[0];
    }
    node
}

/// The constant that a node stands for, in whichever representation.
pub(crate) fn constant(graph: &Graph, node: NodeId) -> Option<Constant> {
    match graph.op(origin(graph, node)) {
        Op::Constant(constant) => Some(constant),
        Op::NarrowNull => Some(Constant::Null),
        _ => None,
    }
}
