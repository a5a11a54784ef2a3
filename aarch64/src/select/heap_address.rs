//! Takes the address of an access apart into a base, an index and an offset.

use seaway_compiler::ir::{Binary, Graph, NodeId, Op, OperandName, RawAccess};
use seaway_vm::{Constant, Kind};

use crate::asm::Cell;

/// An array is never within this of the largest int, so an index this far below a sum cannot have wrapped.
const SAFE_DECREMENT: i64 = -2;

const MAX_CONSTANT_OFFSET: i64 = 1 << 10;
const MAX_RAW_OFFSET: u64 = 1 << 15;
const MAX_SCALE: i64 = 4;

/// Where an access goes.
#[derive(Clone, Copy)]
pub(super) struct HeapAddress {
    pub(super) base: NodeId,
    /// An int, or for a raw access perhaps a long.
    pub(super) index: Option<NodeId>,
    pub(super) offset: i64,
    pub(super) cell: Cell,
    /// How far the index is shifted left.
    pub(super) scale: u32,
}

pub(super) fn address_of(graph: &Graph, node: NodeId) -> Option<HeapAddress> {
    let slice = match graph.op(node) {
        Op::Raw(access) => return access.is_plain_data().then(|| raw_address(graph, node, access)),
        Op::VectorLoad(slice, _) | Op::VectorStore(slice, _) => &graph.slices[slice],
        _ => &graph.slices[graph.access(node)?.slice],
    };
    let element = Cell::in_heap(graph.vm.runtime(), slice.declared.kind);
    let (index, steps) =
        if slice.is_elements() { split_index(graph, graph.index_of(node)) } else { (None, 0) };
    Some(HeapAddress {
        base: graph.uncast(graph.object_of(node)),
        index,
        offset: i64::from(slice.offset) + (steps << element.scale()),
        cell: vector_cell(graph, node).unwrap_or(element),
        scale: element.scale(),
    })
}

fn vector_cell(graph: &Graph, node: NodeId) -> Option<Cell> {
    Some(match graph.op(node).vector_bytes()? {
        4 => Cell::INT,
        8 => Cell::WORD,
        16 if graph.operand(node, OperandName::Mask).is_none() => Cell::Vector,
        bytes => Cell::Scalable(bytes),
    })
}

fn raw_address(graph: &Graph, node: NodeId, access: RawAccess) -> HeapAddress {
    let cell = vector_cell(graph, node).unwrap_or(Cell::in_heap(graph.vm.runtime(), access.kind));
    let (object, whole) = (graph.uncast(graph.object_of(node)), graph.index_of(node));
    let is_near = |offset: i64| offset.unsigned_abs() < MAX_RAW_OFFSET;
    let (variable, offset) = match (graph.integer(whole), graph.as_binary_with(Binary::Add, whole)) {
        (Some(offset), _) if is_near(offset) => (None, offset),
        (_, Some((variable, offset))) if is_near(offset) => (Some(variable), offset),
        _ => (Some(whole), 0),
    };
    let (base, index) = match variable {
        // Outside the heap the offset is the whole address, and may be a sum of a base and an index in its turn.
        Some(address) if graph.op(object) == Op::Constant(Constant::Null) => {
            match (graph.op(address), graph.values(address)) {
                (Op::Binary(Binary::Add), &[a, b] | &[b, a]) if scaled_int(graph, b).is_some() => {
                    (a, Some(b))
                }
                _ => (address, None),
            }
        }
        _ => (object, variable),
    };
    let (index, scale) =
        index.and_then(|it| scaled_int(graph, it)).map_or((index, 0), |(int, scale)| (Some(int), scale));
    HeapAddress { base, index, offset, cell, scale }
}

/// The int that a long is made of, and how far it is shifted.
fn scaled_int(graph: &Graph, long: NodeId) -> Option<(NodeId, u32)> {
    let (widened, scale) = graph.as_binary_with(Binary::Shl, long).unwrap_or((long, 0));
    graph.widened_int(widened).filter(|_| (0..=MAX_SCALE).contains(&scale)).map(|int| (int, scale as u32))
}

impl HeapAddress {
    pub(super) fn is_vector(&self) -> bool {
        matches!(self.cell, Cell::Vector | Cell::Scalable(_))
    }

    pub(super) fn has_long_index(&self, graph: &Graph) -> bool {
        self.index.is_some_and(|index| graph.ty(index).kind() == Kind::Long)
    }
}

/// Whether an element's address is made without computing its index.
pub(crate) fn is_folded_index(graph: &Graph, index: NodeId) -> bool {
    split_index(graph, index).0 != Some(index)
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
