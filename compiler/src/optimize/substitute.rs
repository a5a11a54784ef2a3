//! Rebuilds a floating node over other inputs.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::ir::{Graph, NodeId, Place};

/// A floating node as it would be if some nodes were others. `replaced` also gathers what has been rebuilt.
pub(super) fn substitute(
    graph: &mut Graph,
    node: NodeId,
    replaced: &mut FxHashMap<NodeId, NodeId>,
) -> NodeId {
    if let Some(&known) = replaced.get(&node) {
        return known;
    }
    if graph.shape(node).place != Place::Floating {
        return node;
    }
    let mut inputs: SmallVec<[NodeId; 8]> = graph.inputs(node).into();
    inputs.iter_mut().for_each(|input| *input = substitute(graph, *input, replaced));
    let rebuilt = if inputs[..] == *graph.inputs(node) {
        node
    } else {
        graph.intern(graph.op(node), &inputs, graph.type_with(node, &inputs))
    };
    replaced.insert(node, rebuilt);
    rebuilt
}
