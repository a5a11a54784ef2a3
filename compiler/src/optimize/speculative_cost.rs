//! What it costs to compute a value on every path, which only one path needs.

use crate::ir::{Binary, Graph, NodeId, Op, Place};

const EXPENSIVE: u32 = 100;

/// In instructions, of a node and of those up to `depth` above it that nothing else uses.
pub(super) fn cost(graph: &Graph, node: NodeId, depth: u32) -> u32 {
    let own = match graph.op(node) {
        Op::Constant(_) => return u32::from(graph.integer(node) != Some(0)),
        op if op.shape().place != Place::Floating || !graph.has_one_use(node) => return 0,
        Op::Parameter(_) | Op::Cast(_) => return 0,
        _ if depth == 0 => EXPENSIVE,
        Op::Binary(Binary::Div | Binary::UnsignedDiv) => EXPENSIVE,
        Op::Binary(_) | Op::Unary(_) | Op::Compare(_) | Op::Select => 1,
        _ => EXPENSIVE,
    };
    let operands = graph.values(node).iter().filter(|&&input| !graph.op(input).is_constant());
    own + operands.map(|&input| cost(graph, input, depth.saturating_sub(1))).sum::<u32>()
        * u32::from(own < EXPENSIVE)
}
