//! Removes the safepoint polls that no cycle needs. A Java call polls when it returns.

use crate::id::Table;
use crate::ir::{Graph, NodeId, Op, Subject};
use crate::schedule::BlockId;

pub(in crate::optimize) fn run(graph: &mut Graph) {
    let polls: Vec<NodeId> = graph.nodes().filter(|&node| graph.op(node) == Op::Safepoint).collect();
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
    for poll in polls {
        let header = cfg.block_of(poll);
        let mut latches = cfg.blocks[header].predecessors.iter().filter(|&&from| from >= header);
        if latches.all(|&latch| last_call[latch].is_some_and(|call| call >= header)) {
            graph.remark_on(poll, Subject::Poll, "removed", "every trip makes a call");
            graph.unchain(poll);
            graph.remove(poll);
        }
    }
}
