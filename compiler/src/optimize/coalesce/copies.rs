//! Makes a copy of a few bytes without a call.

use seaway_vm::code::Stub;
use smallvec::SmallVec;

use crate::ir::{Binary, Cause, Graph, NodeId, Op, RawAccess, RawAction, Role, Slice, Subject, Type};
use crate::optimize::gvn::Gvn;
use crate::pieces::Pieces;

pub(super) fn expand(graph: &mut Graph) {
    let is_copy =
        |&node: &NodeId| matches!(graph.op(node), Op::Native(call) if call.target == Stub::CopyBytes.into());
    let with_pieces = |copy| Some((copy, Pieces::of(graph, *graph.values(copy).last()?)?));
    let copies: Vec<_> = graph.nodes().filter(is_copy).filter_map(with_pieces).collect();
    if copies.is_empty() {
        return;
    }
    let first_new = graph.capacity();
    let mut gvn = Gvn::new(graph);
    for (copy, pieces) in copies {
        let memory = copy_before(gvn.graph, copy, pieces);
        gvn.redirect(Role::Memory, copy, memory);
        gvn.bypass(copy);
    }
    gvn.adopt(first_new);
    gvn.finish();
}

/// All is read before any is written, since the two places may overlap. Gives the memory afterwards.
fn copy_before(graph: &mut Graph, copy: NodeId, Pieces { kind, offsets }: Pieces) -> NodeId {
    let (Some(slice), &[source, from, target, to, _]) = (graph.op(copy).writes(), graph.values(copy)) else {
        unreachable!("a copy has two addresses and a size")
    };
    graph.position = graph.position_of(copy);
    graph.remark(Subject::Store, Cause::ShortCopy);
    // The chars of a string are copied out of an array of bytes.
    let read = if slice != Slice::ALL && graph.has_slice(source, slice) { slice } else { Slice::ALL };
    let access = |action| {
        let slice = if action == RawAction::Load { read } else { slice };
        Op::Raw(RawAccess { action, kind, is_ordered: false, slice })
    };
    let load = |&offset: &i64| {
        let from = graph.binary_with(Binary::Add, from, offset);
        graph.insert_before(copy, access(RawAction::Load), &[source, from], Type::of_kind(graph.vm, kind))
    };
    let values: SmallVec<[NodeId; 2]> = offsets.iter().map(load).collect();
    offsets.into_iter().zip(values).fold(graph.memory(copy), |memory, (offset, value)| {
        let to = graph.binary_with(Binary::Add, to, offset);
        graph.insert_before(copy, access(RawAction::Store), &[memory, target, to, value], Type::Void)
    })
}
