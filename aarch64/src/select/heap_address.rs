//! Takes the address of an access apart into a base, an index and an offset.

use seaway_compiler::ir::{Binary, Graph, NodeId, Op};

use crate::asm::Cell;

/// An array is never within this of the largest int, so an index this far below a sum cannot have wrapped.
const SAFE_DECREMENT: i64 = -2;

const MAX_CONSTANT_OFFSET: i64 = 1 << 10;

/// Where an access goes.
#[derive(Clone, Copy)]
pub(super) struct HeapAddress {
    pub(super) base: NodeId,
    pub(super) index: Option<NodeId>,
    pub(super) offset: i64,
    pub(super) cell: Cell,
    /// The logarithm of the size of an element.
    pub(super) scale: u32,
}

pub(super) fn address_of(graph: &Graph, node: NodeId) -> Option<HeapAddress> {
    let (slice, is_vector) = match graph.op(node) {
        Op::VectorLoad(slice) | Op::VectorStore(slice) => (&graph.slices[slice], true),
        _ => (&graph.slices[graph.access(node)?.slice], false),
    };
    let element = Cell::in_heap(graph.vm.runtime(), slice.declared.kind);
    let (index, steps) =
        if slice.is_elements() { split_index(graph, graph.index_of(node)) } else { (None, 0) };
    Some(HeapAddress {
        base: graph.uncast(graph.object_of(node)),
        index,
        offset: i64::from(slice.offset) + (steps << element.scale()),
        cell: if is_vector { Cell::Vector } else { element },
        scale: element.scale(),
    })
}

/// An index as a variable and a constant. It is within an array, so a sum that wrapped upward would be negative.
fn split_index(graph: &Graph, index: NodeId) -> (Option<NodeId>, i64) {
    if let Some(constant) = graph.integer(index) {
        return (None, constant);
    }
    let Some((variable, constant)) = graph.as_binary_with(Binary::Add, index) else {
        return (Some(index), 0);
    };
    let lowest = graph.ty(variable).range().map_or(i64::MIN, |range| range.low);
    let cannot_wrap = constant >= SAFE_DECREMENT || lowest + constant >= i32::MIN.into();
    if constant.abs() <= MAX_CONSTANT_OFFSET && cannot_wrap {
        (Some(variable), constant)
    } else {
        (Some(index), 0)
    }
}
