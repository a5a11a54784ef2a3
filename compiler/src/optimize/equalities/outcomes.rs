//! Puts the outcome of a class test into the states below its guard.
//!
//! The guards after an `instanceof` share the state from before its branch, which has the test on its stack. Without
//! that use, the test need not become a value.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::MAX_USERS;
use crate::ir::{Cause, Graph, NodeId, Op, Subject, Type};
use crate::optimize::control_order::ControlOrder;

pub(super) fn put_in_states(graph: &mut Graph) {
    let is_in_state = |test| graph.users(test).take(MAX_USERS).any(|user| graph.op(user).is_state());
    let as_source = |node| {
        let fact = graph.condition_below(node)?;
        (matches!(graph.op(fact.node), Op::InstanceOf(_)) && is_in_state(fact.node)).then_some((node, fact))
    };
    let cfg = graph.cfg();
    let sources: Vec<_> = cfg.chain.iter().copied().filter_map(as_source).collect();
    let order = ControlOrder::new(cfg);
    for &(source, fact) in &sources {
        let (outcome, mut rebuilt) = (graph.int(fact.expect.into()), FxHashMap::default());
        for owner in owners_of_states(graph, fact.node) {
            if owner != source
                && order.cfg.try_block_of(owner).is_some()
                && order.dominates(order.at(source), order.at(owner))
            {
                graph.remark_on(source, Subject::Branch, Cause::ConstantBelow);
                let state = graph.state(owner).expect("it has a state");
                let state = with_outcome(graph, state, (fact.node, outcome), &mut rebuilt);
                graph.set_state(owner, state);
            }
        }
    }
    if !sources.is_empty() {
        graph.sweep();
    }
}

/// Some of the fixed nodes whose states hold a value.
fn owners_of_states(graph: &Graph, value: NodeId) -> Vec<NodeId> {
    let mut found: Vec<NodeId> = graph.users(value).filter(|&user| graph.op(user).is_state()).collect();
    let mut next = 0;
    while let Some(&node) = found.get(next).filter(|_| next < MAX_USERS) {
        if graph.op(node).is_state() {
            found.extend(graph.users(node).take(MAX_USERS));
        }
        next += 1;
    }
    found.retain(|&node| graph.op(node).is_control());
    found.sort_unstable();
    found.dedup();
    found
}

fn with_outcome(
    graph: &mut Graph,
    node: NodeId,
    (test, outcome): (NodeId, NodeId),
    rebuilt: &mut FxHashMap<NodeId, NodeId>,
) -> NodeId {
    if !graph.op(node).is_state() {
        return if node == test { outcome } else { node };
    }
    if let Some(&known) = rebuilt.get(&node) {
        return known;
    }
    let mut inputs: SmallVec<[NodeId; 16]> = graph.inputs(node).into();
    inputs.iter_mut().for_each(|input| *input = with_outcome(graph, *input, (test, outcome), rebuilt));
    graph.position = graph.position_of(node);
    let state = if inputs[..] == *graph.inputs(node) {
        node
    } else {
        graph.intern(graph.op(node), &inputs, Type::Void)
    };
    *rebuilt.entry(node).or_insert(state)
}
