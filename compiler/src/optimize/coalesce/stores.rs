//! Finds the stores, one straight after another, of constants or of the parts of one number.

use seaway_vm::{Constant, Kind};

use super::{ByteOrder, Neighbour, byte_order, kind_of, swap_bytes, wide_access};
use crate::ir::{Binary, Cause, Graph, NodeId, Op, RawAction, Role, Subject, Type, Unary};
use crate::optimize::gvn::Gvn;

pub(super) fn coalesce(graph: &mut Graph) {
    let is_store = |&node: &NodeId| matches!(graph.op(node), Op::Store(_));
    let stores = graph.nodes().filter(is_store).filter_map(|node| Neighbour::new(graph, node));
    let runs: Vec<Vec<Neighbour>> = stores
        .filter(|store| {
            next_in_run(graph, store.access).is_some()
                && next_in_run(graph, graph.memory(store.access)) != Some(store.access)
        })
        .map(|first| {
            std::iter::successors(Some(first), |it| Neighbour::new(graph, next_in_run(graph, it.access)?))
                .collect()
        })
        .collect();
    let first_new = graph.capacity();
    let mut gvn = Gvn::new(graph);
    for run in &runs {
        let mut rest = &run[..];
        while !rest.is_empty() {
            let taken = [8, 4, 2]
                .into_iter()
                .find(|&count| rest.get(..count).is_some_and(|stores| merge(&mut gvn, stores)));
            rest = &rest[taken.unwrap_or(1)..];
        }
    }
    gvn.adopt(first_new);
    gvn.finish();
}

/// The next store to the slice, if nothing can look at memory in between.
fn next_in_run(graph: &Graph, store: NodeId) -> Option<NodeId> {
    let Op::Store(_) = graph.op(store) else { return None };
    let after = |&node: &NodeId| graph.successors(node).next();
    let next = std::iter::successors(after(&store), after)
        .find(|&node| !matches!(graph.op(node), Op::Anchor | Op::Assert(_)))?;
    let is_unread = graph.uses(store).all(|(user, at)| user == next || graph.role(user, at) == Role::Control);
    (graph.op(next) == graph.op(store) && is_unread).then_some(next)
}

/// Says whether it could.
fn merge(gvn: &mut Gvn, stores: &[Neighbour]) -> bool {
    let graph = &mut *gvn.graph;
    let (mut sorted, last) = (stores.to_vec(), stores[stores.len() - 1].access);
    sorted.sort_by_key(|store| store.distance);
    let bits = sorted[0].bits(graph) * stores.len() as i64;
    graph.position = graph.position_of(last);
    let Some(value) = constant_in(graph, &sorted, bits).or_else(|| number_in(graph, &sorted, bits)) else {
        return false;
    };
    let (op, [base, offset]) = wide_access(graph, sorted[0], RawAction::Store, kind_of(bits));
    for store in stores {
        graph.remark_on(store.access, Subject::Store, Cause::PartOfWider);
    }
    gvn.push_inputs(last);
    let graph = &mut *gvn.graph;
    let inputs = [graph.control(last), graph.memory(last), base, offset, value];
    graph.rewrite_op(last, op);
    graph.set_inputs(last, &inputs);
    stores[..stores.len() - 1].iter().for_each(|store| gvn.bypass(store.access));
    true
}

fn constant_in(graph: &mut Graph, sorted: &[Neighbour], bits: i64) -> Option<NodeId> {
    let each = sorted[0].bits(graph);
    let parts: Vec<(Neighbour, i64)> = (0..).zip(sorted).map(|(at, &store)| (store, at * each)).collect();
    byte_order(graph, &parts)?;
    let part = |&(store, shift): &(Neighbour, i64)| {
        Some((graph.integer(graph.value_of(store.access))? & ((1 << each) - 1)) << shift)
    };
    let value = parts.iter().try_fold(0, |value, it| Some(value | part(it)?))?;
    Some(graph.constant(if bits == 64 { Constant::Long(value) } else { Constant::Int(value as i32) }))
}

fn number_in(graph: &mut Graph, sorted: &[Neighbour], bits: i64) -> Option<NodeId> {
    let each = sorted[0].bits(graph);
    let sources: Vec<(NodeId, i64)> =
        sorted.iter().map(|store| source_of(graph, graph.value_of(store.access), each)).collect();
    let number = sources[0].0;
    let parts: Vec<(Neighbour, i64)> =
        sorted.iter().zip(&sources).map(|(&store, source)| (store, source.1)).collect();
    let order = byte_order(graph, &parts).filter(|_| sources.iter().all(|source| source.0 == number))?;
    let mut value = graph.binary_with(Binary::Ushr, number, sources.iter().map(|source| source.1).min()?);
    if graph.ty(value).kind() != kind_of(bits).on_stack() {
        value = graph.unary(Unary::Convert(Kind::Int), value);
    }
    Some(if order == ByteOrder::Big { swap_bytes(graph, value, bits) } else { value })
}

/// The number that the low bits of a value come from, and at which of its bits they begin.
fn source_of(graph: &Graph, value: NodeId, bits: i64) -> (NodeId, i64) {
    let value = graph.with_same_low_bits(value, bits as u32);
    let shifted = graph.as_binary_with(Binary::Shr, value).or(graph.as_binary_with(Binary::Ushr, value));
    match (shifted, graph.ty(value)) {
        (Some((number, shift)), Type::Integer(width, _))
            if shift >= 0 && shift + bits <= width.bits().into() =>
        {
            (graph.with_same_low_bits(number, (shift + bits) as u32), shift)
        }
        _ => (value, 0),
    }
}
