//! Removes what cannot be reached from the start, and what nothing reachable needs.
//!
//! Marking finds what counting uses cannot: a cycle of phis that only feed each other, and a loop that has lost the
//! last of its entries.

use fixedbitset::FixedBitSet;
use smallvec::SmallVec;

use crate::id::Id;
use crate::ir::{Graph, NodeId, Op};

pub(super) fn run(graph: &mut Graph) {
    sweep(graph);
}

/// Gives the nodes that remain and have lost an input or a user.
pub(super) fn sweep(graph: &mut Graph) -> Vec<NodeId> {
    let mut live = FixedBitSet::with_capacity(graph.capacity());
    let mut found = Vec::with_capacity(graph.capacity());
    found.push(Graph::START);
    live.insert(Graph::START.index());
    extend(&mut found, &mut live, |node| graph.successors(node));

    let mut changed = Vec::new();
    for &node in &found {
        if graph.op(node).is_merge() && graph.inputs(node).iter().any(|input| !live.contains(input.index())) {
            let kept: SmallVec<[bool; 8]> =
                graph.inputs(node).iter().map(|it| live.contains(it.index())).collect();
            changed.extend(keep_ways(graph, node, &kept));
        }
    }
    extend(&mut found, &mut live, |node| graph.inputs(node).iter().copied());

    for node in live.zeroes().map(NodeId::new) {
        if matches!(graph.op(node), Op::Dead) {
            continue;
        }
        changed.extend(graph.inputs(node).iter().filter(|input| live.contains(input.index())));
        graph.remove(node);
    }
    changed
}

/// Adds to `found` all that can be reached from it.
fn extend<I: Iterator<Item = NodeId>>(
    found: &mut Vec<NodeId>,
    live: &mut FixedBitSet,
    next_to: impl Fn(NodeId) -> I,
) {
    let mut next = 0;
    while let Some(&node) = found.get(next) {
        next_to(node).filter(|node| !live.put(node.index())).for_each(|node| found.push(node));
        next += 1;
    }
}

/// The one place where an edge leaves a merge, together with its input to each phi. Gives the nodes that changed.
pub(super) fn keep_ways(graph: &mut Graph, merge: NodeId, kept: &[bool]) -> Vec<NodeId> {
    if !kept[0] {
        // An irreducible loop can outlive the entry that it was built for.
        graph.rewrite_op(merge, Op::Region);
    }
    let nodes: Vec<NodeId> = graph.phis(merge).chain([merge]).collect();
    for &node in &nodes {
        let (own, per_edge) = graph.inputs(node).split_at(usize::from(node != merge));
        let remaining = per_edge.iter().zip(kept).filter(|edge| *edge.1).map(|edge| edge.0);
        let inputs: SmallVec<[NodeId; 8]> = own.iter().chain(remaining).copied().collect();
        graph.set_inputs(node, &inputs);
    }
    nodes
}
