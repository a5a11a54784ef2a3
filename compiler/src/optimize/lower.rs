//! Puts the graph into the form that a back end takes.
//!
//! Compressed references become values of their own, so that one which is only copied, compared or kept for
//! deoptimisation is never decoded. Types are not inferred again after this.

use rustc_hash::FxHashMap;
use seaway_vm::Constant;

use super::substitute::substitute;
use super::{boxes, vector_boxes};
use crate::ir::{Binary, Cause, Graph, NodeId, Op, OperandName, RefType, Role, Subject, Test, Type};

const MAX_FOLDED_DISTANCE: i64 = 64;

pub(super) fn run(graph: &mut Graph) {
    vector_boxes::expand(graph);
    for node in graph.nodes().collect::<Vec<_>>() {
        if let Op::LoopEntry | Op::Checkpoint = graph.op(node) {
            graph.rewrite_op(node, Op::Anchor);
            graph.set_inputs(node, &[graph.control(node)]);
        }
        boxes::expand(graph, node);
        unshare_index(graph, node);
        know_outcome_in_state(graph, node);
    }
    let nodes: Vec<NodeId> = graph.nodes().collect();
    if graph.vm.runtime().encodes_references() {
        let decodes: Vec<NodeId> = nodes.iter().filter_map(|&node| narrow_load(graph, node)).collect();
        nodes.iter().for_each(|&node| narrow_operands(graph, node));
        graph.sweep();
        decodes.into_iter().for_each(|decode| skip_for_states(graph, decode));
    } else {
        graph.sweep();
    }
}

/// A guard's state matters only where it has failed. With a constant there, its condition need not become a value.
fn know_outcome_in_state(graph: &mut Graph, guard: NodeId) {
    let (Op::Guard { expect, .. }, Some(state)) = (graph.op(guard), graph.state(guard)) else { return };
    let condition = graph.condition_of(guard);
    if !graph.values(state).contains(&condition) {
        return;
    }
    graph.position = graph.position_of(state);
    // All else stays as it is, so that nothing is computed a second time for the state alone.
    let mut replaced: FxHashMap<NodeId, NodeId> = graph.inputs(state).iter().map(|&it| (it, it)).collect();
    replaced.insert(condition, graph.int((!expect).into()));
    let known = substitute(graph, state, &mut replaced);
    graph.set_state(guard, known);
    graph.remark_on(guard, Subject::State, Cause::KnownInState);
}

/// An address takes in the constant of its index. A sum that is needed elsewhere too can then be made there alone.
fn unshare_index(graph: &mut Graph, node: NodeId) {
    let Some(index) = graph.access(node).and_then(|access| access.index) else { return };
    let is_checked = || graph.users(index).any(|user| matches!(graph.op(user), Op::Compare(_)));
    if matches!(graph.as_binary_with(Binary::Add, index), Some((_, 1..=MAX_FOLDED_DISTANCE)))
        && !graph.has_one_use(index)
        && !is_checked()
    {
        graph.position = graph.position_of(index);
        let inputs = graph.inputs(index).to_vec();
        let own = graph.add(graph.op(index), &inputs, graph.ty(index));
        graph.set_operand(node, OperandName::Index, own);
        graph.remark_on(node, Subject::Address, Cause::FoldedIndex);
    }
}

/// Gives the `Decode` that the load's users now have.
fn narrow_load(graph: &mut Graph, load: NodeId) -> Option<NodeId> {
    let (Op::Load(_) | Op::VolatileLoad(_), Type::Ref(reference)) = (graph.op(load), graph.ty(load)) else {
        return None;
    };
    graph.position = graph.position_of(load);
    graph.set_type(load, Type::Narrow(reference));
    let decode = graph.add(Op::Decode, &[load], Type::Ref(reference));
    graph.interpose(Role::Value, load, decode);
    Some(decode)
}

fn narrow_operands(graph: &mut Graph, node: NodeId) {
    let is_free = |graph: &Graph, value| {
        matches!(graph.op(graph.uncast(value)), Op::Decode | Op::Constant(Constant::Null))
    };
    let count = graph.inputs(node).len();
    let operands = match graph.op(node) {
        Op::Store(_) | Op::VolatileStore(_) => count - 1..count,
        Op::Build(_) => 1..count - 1,
        Op::Compare(Test::Equal) if graph.inputs(node).iter().all(|&value| is_free(graph, value)) => 0..count,
        _ => return,
    };
    graph.position = graph.position_of(node);
    for position in operands {
        let value = graph.inputs(node)[position];
        let (Type::Ref(reference), plain) = (graph.ty(value), graph.uncast(value)) else { continue };
        let narrow = match graph.op(plain) {
            Op::Decode => graph.object_of(plain),
            _ if reference == RefType::Null => graph.intern(Op::NarrowNull, &[], Type::Narrow(reference)),
            _ => graph.intern(Op::Encode, &[value], Type::Narrow(reference)),
        };
        graph.set_input(node, position, narrow);
    }
}

/// The VM can decode what only states use. If code needs the wide value too, one register is better than two.
fn skip_for_states(graph: &mut Graph, decode: NodeId) {
    if graph.op(decode) == Op::Decode && graph.users(decode).all(|user| graph.op(user).is_state()) {
        graph.replace_value(decode, graph.object_of(decode));
        graph.remove(decode);
    }
}
