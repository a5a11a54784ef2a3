//! Makes one access of the several with which a program moves a number between bytes and a register.

mod copies;
mod loads;
mod stores;

use rustc_hash::FxHashSet;
use seaway_vm::Kind;

use super::loops::offsets::follow_counters;
use crate::ir::{Binary, Graph, NodeId, Op, RawAccess, RawAction, Slice, Unary};

pub(super) fn run(graph: &mut Graph) {
    copies::expand(graph);
    let is_raw = |graph: &Graph, node| matches!(graph.op(node), Op::Raw(_));
    let earlier: FxHashSet<NodeId> = graph.nodes().filter(|&node| is_raw(graph, node)).collect();
    loads::coalesce(graph);
    stores::coalesce(graph);
    let wide: Vec<NodeId> =
        graph.nodes().filter(|&node| is_raw(graph, node) && !earlier.contains(&node)).collect();
    follow_counters(graph, &wide);
}

/// An element, as a distance from an index that its neighbours share. That is `None` for constants.
#[derive(Clone, Copy)]
struct Neighbour {
    access: NodeId,
    row: (Slice, NodeId, Option<NodeId>),
    distance: i64,
}

impl Neighbour {
    /// `None` unless it is an element of one or two bytes.
    fn new(graph: &Graph, node: NodeId) -> Option<Neighbour> {
        let slice = graph.access(node).filter(|access| access.index.is_some())?.slice;
        let ((array, shared), distance) = graph.row_and_distance(node);
        let is_narrow = matches!(graph.slices[slice].declared.kind, Kind::Byte | Kind::Char | Kind::Short);
        is_narrow.then_some(Neighbour { access: node, row: (slice, array, shared), distance })
    }

    fn bits(self, graph: &Graph) -> i64 {
        8 * i64::from(graph.vm.runtime().size_of(graph.slices[self.row.0].declared.kind))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum ByteOrder {
    Little,
    Big,
}

/// How some elements make up a number, given the bit of it at which each begins. They are sorted by distance.
fn byte_order(graph: &Graph, parts: &[(Neighbour, i64)]) -> Option<ByteOrder> {
    let (first, bits, count) = (parts[0].0, parts[0].0.bits(graph), parts.len() as i64);
    let lowest = parts.iter().map(|part| part.1).min()?;
    let lie_as = |place: &dyn Fn(i64) -> i64| {
        (0..).zip(parts).all(|(at, (it, shift))| {
            it.row == first.row && it.distance == first.distance + at && *shift == lowest + bits * place(at)
        })
    };
    match () {
        () if count < 2 || ![16, 32, 64].contains(&(bits * count)) => None,
        () if lie_as(&|at| at) => Some(ByteOrder::Little),
        () => (bits == 8 && lie_as(&|at| count - 1 - at)).then_some(ByteOrder::Big),
    }
}

/// The op, base and offset of an access of some bits from an element on.
fn wide_access(graph: &mut Graph, first: Neighbour, action: RawAction, kind: Kind) -> (Op, [NodeId; 2]) {
    let slice = first.row.0;
    let index = graph.unary(Unary::Convert(Kind::Long), graph.index_of(first.access));
    let bytes = graph.binary_with(Binary::Mul, index, first.bits(graph) / 8);
    let offset = graph.binary_with(Binary::Add, bytes, graph.slices[slice].offset.into());
    (Op::Raw(RawAccess { action, kind, is_ordered: false, slice }), [graph.object_of(first.access), offset])
}

fn kind_of(bits: i64) -> Kind {
    match bits {
        16 => Kind::Short,
        32 => Kind::Int,
        _ => Kind::Long,
    }
}

/// The low bits of a number in the other order, extended by their sign.
fn swap_bytes(graph: &mut Graph, number: NodeId, bits: i64) -> NodeId {
    let reversed = graph.unary(Unary::ReverseBytes, number);
    graph.binary_with(Binary::Shr, reversed, if bits == 16 { 16 } else { 0 })
}
