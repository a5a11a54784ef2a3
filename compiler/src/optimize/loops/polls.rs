//! Removes the safepoint polls that no cycle needs, and moves others from the start of a trip to its end.
//!
//! A Java call polls when it returns. The trip that leaves a loop needs no poll, and in many loops it is the only one.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::substitute;
use crate::id::Table;
use crate::ir::{Cause, Graph, NodeId, Op, Subject, Type};
use crate::optimize::control_order::ControlOrder;
use crate::schedule::BlockId;

const MAX_COPIES: usize = 3;
/// The copies together must run less than this share of the poll's runs.
const RARER: f32 = 0.9;
/// How much arithmetic may lie between a phi and a state.
const MAX_DEPTH: u32 = 3;

pub(in crate::optimize) fn run(graph: &mut Graph) {
    let polls: Vec<NodeId> = graph.nodes().filter(|&node| matches!(graph.op(node), Op::Safepoint)).collect();
    if polls.is_empty() {
        return;
    }
    let cfg = graph.cfg();
    let starts_with_loop = |block| graph.op(cfg.head(block)) == Op::Loop;
    // Otherwise some cycle has no poll of its own, and relies on one that it passes.
    if cfg.loops.is_irreducible
        || cfg.blocks.ids().any(|block| cfg.loops.is_header(block) && !starts_with_loop(block))
    {
        return;
    }
    // The nearest block, at or above each, that makes a call.
    let mut last_call: Table<BlockId, Option<BlockId>> = Table::filled(cfg.blocks.len(), None);
    for block in cfg.blocks.ids() {
        let calls = cfg.control_nodes(block).iter().any(|&node| graph.op(node).is_call());
        last_call[block] = if calls { Some(block) } else { last_call[cfg.dominators.parent(block)] };
    }
    let (mut order, mut plans) = (ControlOrder::new(cfg.clone()), Vec::new());
    for poll in polls.into_iter().filter(|&poll| !ends_trip(graph, poll)) {
        let header = cfg.block_of(poll);
        let latches = &cfg.blocks[header].predecessors;
        let lacks_call = |&edge: &usize| {
            latches[edge] >= header && last_call[latches[edge]].is_none_or(|call| call < header)
        };
        let edges: SmallVec<[usize; 4]> = (0..latches.len()).filter(lacks_call).collect();
        if edges.is_empty() || can_move(graph, &mut order, poll, &edges) {
            plans.push((poll, cfg.head(header), edges));
        }
    }
    for (poll, merge, edges) in plans {
        let cause = match edges[..] {
            [] => Cause::AlwaysCalls,
            _ => Cause::PollOnBackEdge,
        };
        graph.remark_on(poll, Subject::Poll, cause);
        edges.into_iter().for_each(|edge| copy_into(graph, poll, merge, edge));
        if graph.has_one_use(poll) {
            graph.unchain(poll);
            graph.remove(poll);
        } else {
            graph.rewrite_op(poll, Op::Anchor);
            graph.set_inputs(poll, &[graph.control(poll)]);
        }
    }
}

fn ends_trip(graph: &Graph, poll: NodeId) -> bool {
    let is_back_edge = |(user, position)| graph.op(user) == Op::Loop && position > 0;
    graph.uses(poll).any(is_back_edge) && graph.op(graph.control(poll)) != Op::Loop
}

/// Whether a header's poll can stand on some of its back edges instead, and would run less often there.
fn can_move(graph: &Graph, order: &mut ControlOrder, poll: NodeId, edges: &[usize]) -> bool {
    let cfg = order.cfg.clone();
    let header = cfg.block_of(poll);
    let runs: f32 =
        edges.iter().map(|&edge| cfg.blocks[cfg.blocks[header].predecessors[edge]].frequency).sum();
    let before = cfg.control_nodes(header)[1..].iter().take_while(|&&node| node != poll);
    // A short loop may have lost its own poll on the strength of this one, which then stands between whole inner loops.
    let is_between_loops = !cfg.loops.is_leaf(header) && cfg.loops.outer(header).is_some();
    edges.len() <= MAX_COPIES
        && !is_between_loops
        && runs < RARER * cfg.blocks[header].frequency
        && before.into_iter().all(|&node| matches!(graph.op(node), Op::Anchor | Op::Assert(_)))
        && graph.state_chain(graph.state(poll).expect("a poll has a state")).all(|state| {
            graph.values(state).iter().all(|&value| follows_from_phis(graph, order, header, value, MAX_DEPTH))
        })
}

/// Whether a value in a header is invariant, or is only arithmetic on its phis.
fn follows_from_phis(
    graph: &Graph,
    order: &mut ControlOrder,
    header: BlockId,
    node: NodeId,
    depth: u32,
) -> bool {
    match graph.op(node) {
        _ if order.earliest(graph, node).block != header => true,
        Op::Phi => true,
        Op::Unary(_) | Op::Binary(_) if depth > 0 => {
            graph.values(node).iter().all(|&input| follows_from_phis(graph, order, header, input, depth - 1))
        }
        _ => false,
    }
}

/// The copy resumes at the start of the next trip.
fn copy_into(graph: &mut Graph, poll: NodeId, merge: NodeId, edge: usize) {
    graph.position = graph.position_of(poll);
    let mut next: FxHashMap<NodeId, NodeId> =
        graph.phis(merge).map(|phi| (phi, graph.phi_input(phi, edge))).collect();
    let state = substitute(graph, graph.state(poll).expect("a poll has a state"), &mut next);
    let copy = graph.add(Op::Safepoint, &[graph.inputs(merge)[edge], state], Type::Void);
    graph.set_input(merge, edge, copy);
}
