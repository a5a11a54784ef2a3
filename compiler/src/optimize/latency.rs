//! How many cycles values take on a Neoverse N1, for the passes that can lengthen or shorten a chain of them.

use seaway_vm::Kind;

use crate::ir::{Binary, Graph, NodeId, Op, Place, Unary};

/// The cycles that are lost when a branch was predicted wrongly.
pub(super) const MISPREDICTION: u32 = 11;
/// The most instructions that start in one cycle.
pub(super) const ISSUE_WIDTH: u32 = 4;
/// How many nodes a search looks at.
const MAX_NODES: u32 = 64;

/// The cycles from a node's last operand to its value. A load is taken to hit the first cache.
pub(super) fn latency(graph: &Graph, node: NodeId) -> u32 {
    let is_float = || matches!(graph.ty(node).kind(), Kind::Float | Kind::Double);
    match graph.op(node) {
        Op::Cast(_) | Op::Phi => 0,
        Op::Load(_) | Op::ArrayLength | Op::FusedMultiplyAdd => 4,
        Op::Quotient | Op::Remainder if graph.integer(graph.right_of(node)).is_some() => 6,
        Op::Quotient
        | Op::Remainder
        | Op::Binary(Binary::Div | Binary::UnsignedDiv)
        | Op::Unary(Unary::Sqrt) => 12,
        Op::Binary(Binary::MulHigh | Binary::UnsignedMulHigh) => 5,
        Op::Binary(Binary::Mul) => match graph.ty(node).kind() {
            Kind::Int => 2,
            Kind::Long => 4,
            _ => 3,
        },
        Op::Binary(Binary::Min | Binary::Max) => 2,
        Op::Unary(Unary::BitCount) => 10,
        Op::Binary(_) | Op::Unary(_) | Op::Select if is_float() => 2,
        _ => 1,
    }
}

/// The cycles from a phi's value on one trip of a loop to a node's on the next, if the node needs that value.
pub(super) fn round_the_loop(graph: &Graph, phi: NodeId, node: NodeId) -> Option<u32> {
    Search { graph, source: phi, nodes_left: MAX_NODES }.longest_path(node, false)
}

struct Search<'a> {
    graph: &'a Graph<'a>,
    source: NodeId,
    nodes_left: u32,
}

impl Search<'_> {
    fn longest_path(&mut self, node: NodeId, is_earlier_trip: bool) -> Option<u32> {
        self.nodes_left = self.nodes_left.checked_sub(1)?;
        let (graph, op) = (self.graph, self.graph.op(node));
        let is_carried = op == Op::Phi && graph.op(graph.control(node)) == Op::Loop;
        let inputs = match () {
            () if node == self.source => return is_earlier_trip.then_some(0),
            () if is_carried && !is_earlier_trip => graph.back_values(node),
            () if !is_carried && (op == Op::Phi || op.shape().place == Place::Floating) => graph.values(node),
            () => return None,
        };
        let paths =
            inputs.iter().filter_map(|&input| self.longest_path(input, is_earlier_trip || is_carried));
        Some(paths.max()? + latency(graph, node))
    }
}
