//! Keeps a lock that is released and taken again, if nothing in between can stop or leave the compiled code.

use super::gvn::Gvn;
use crate::ir::{Cause, Graph, NodeId, Op, Place, Subject};

pub(super) fn run(graph: &mut Graph) {
    let locks: Vec<NodeId> = graph.nodes().filter(|&node| matches!(graph.op(node), Op::Lock(_))).collect();
    let mut gvn = Gvn::new(graph);
    for lock in locks {
        if let Some(unlock) = release_before(gvn.graph, lock) {
            gvn.graph.remark_on(lock, Subject::Lock, Cause::JustReleased);
            gvn.bypass(unlock);
            gvn.bypass(lock);
        }
    }
    gvn.finish();
}

fn release_before(graph: &Graph, lock: NodeId) -> Option<NodeId> {
    let Op::Lock(slot) = graph.op(lock) else { return None };
    let can_hold_lock_across = |op: Op| {
        op.shape().place == Place::Fixed && !op.effects().exposes_frame() && !op.effects().is_external
    };
    let mut before = graph.control(lock);
    while can_hold_lock_across(graph.op(before)) {
        before = graph.control(before);
    }
    let owner = |node| graph.uncast(graph.object_of(node));
    (graph.op(before) == Op::Unlock(slot) && owner(before) == owner(lock)).then_some(before)
}
