//! Moves a guard from just after a merge into those of its predecessors that do not decide it.

use rustc_hash::FxHashMap;

use super::{MAX_CONDITION_DEPTH, MAX_STEPS_BACK, is_forward, type_on_edge};
use crate::ir::{Cause, Graph, NodeId, Op, Subject, Type};
use crate::optimize::gvn::Gvn;
use crate::optimize::substitute::substitute;

const MAX_COPIES: usize = 2;

/// Says whether it moved any.
pub(super) fn split(graph: &mut Graph) -> bool {
    let is_candidate =
        |&node: &NodeId| undecided_edges(graph, node).is_some_and(|it| is_forward(graph, it.0));
    let guards: Vec<NodeId> = graph
        .nodes()
        .filter(|&node| matches!(graph.op(node), Op::Guard { .. }))
        .filter(is_candidate)
        .collect();
    let first_new = graph.capacity();
    let mut gvn = Gvn::new(graph);
    for &guard in &guards {
        let graph = &mut *gvn.graph;
        let Some((merge, edges)) = undecided_edges(graph, guard) else { continue };
        let Op::Guard { expect, trap } = graph.op(guard) else { continue };
        graph.position = graph.position_of(guard);
        graph.remark(Subject::Check(graph.traps[trap].speculation.reason), Cause::GuardThreaded);
        edges.into_iter().for_each(|edge| copy_into(graph, guard, merge, edge));
        gvn.push(gvn.graph.condition_of(guard));
        gvn.graph.decide(guard, expect);
        gvn.push(guard);
    }
    gvn.adopt(first_new);
    gvn.finish();
    !guards.is_empty()
}

/// The merge before a guard, and the edges on which the guard may fail, unless that is all of them.
fn undecided_edges(graph: &Graph, guard: NodeId) -> Option<(NodeId, Vec<usize>)> {
    let Op::Guard { expect, .. } = graph.op(guard) else { return None };
    let (merge, condition) = (idle_nodes_before(graph, guard).last()?, graph.condition_of(guard));
    if graph.op(merge) != Op::Region || graph.integer(condition).is_some() {
        return None;
    }
    let passes = |edge| {
        let known = type_on_edge(graph, condition, merge, edge, MAX_CONDITION_DEPTH).range();
        known.and_then(|range| range.constant()) == Some(expect.into())
    };
    let edges: Vec<usize> = (0..graph.inputs(merge).len()).filter(|&edge| !passes(edge)).collect();
    // What a copy is built from may have needed a phi's range.
    let knows_as_much = |phi| {
        edges.iter().all(|&edge| graph.ty(graph.phi_input(phi, edge)).implies(&graph.lattice, graph.ty(phi)))
    };
    (edges.len() < graph.inputs(merge).len()
        && edges.len() <= MAX_COPIES
        && graph.phis(merge).all(knows_as_much))
    .then_some((merge, edges))
}

/// The nodes before a guard that do nothing, and the one before those.
fn idle_nodes_before(graph: &Graph, guard: NodeId) -> impl Iterator<Item = NodeId> {
    let before = |&node: &NodeId| {
        matches!(graph.op(node), Op::Anchor | Op::Assert(_) | Op::Checkpoint).then(|| graph.control(node))
    };
    std::iter::successors(Some(graph.control(guard)), before).take(MAX_STEPS_BACK)
}

fn copy_into(graph: &mut Graph, guard: NodeId, merge: NodeId, edge: usize) {
    let anchor = graph.add(Op::Anchor, &[graph.inputs(merge)[edge]], Type::Void);
    let mut replaced: FxHashMap<NodeId, NodeId> =
        graph.phis(merge).map(|phi| (phi, graph.phi_input(phi, edge))).collect();
    replaced.extend(idle_nodes_before(graph, guard).map(|node| (node, anchor)));
    let [condition, state] =
        [1, 2].map(|position| substitute(graph, graph.inputs(guard)[position], &mut replaced));
    let copy = graph.add(graph.op(guard), &[anchor, condition, state], Type::Void);
    graph.set_input(merge, edge, copy);
}
