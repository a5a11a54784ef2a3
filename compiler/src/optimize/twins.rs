//! Makes one load of two that differ only in the proof that they are safe.
//!
//! Two checks of one object give two casts, and value numbering cannot see that loads through them are equal. The
//! load whose proof comes first can serve for both.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::control_order::ControlOrder;
use super::gvn::Gvn;
use crate::ir::{NodeId, Op};

const MAX_TWINS_TRIED: usize = 8;

pub(super) fn merge(gvn: &mut Gvn, order: &mut ControlOrder) {
    let graph = &*gvn.graph;
    let is_proven = |&node: &NodeId| {
        matches!(
            graph.op(node),
            Op::Load(_) | Op::ArrayLength | Op::Quotient | Op::Remainder | Op::ClassOf(_)
        )
    };
    let mut nodes: Vec<_> =
        graph.nodes().filter(is_proven).map(|node| (order.earliest(graph, node), node)).collect();
    nodes.sort_unstable();
    let mut seen: FxHashMap<(Op, [NodeId; 3]), SmallVec<[_; 1]>> = FxHashMap::default();
    for (point, node) in nodes {
        let graph = &*gvn.graph;
        let (op, mut operands) = (graph.op(node), [NodeId::default(); 3]);
        let inputs = &graph.inputs(node)[usize::from(op.shape().control)..];
        operands.iter_mut().zip(inputs).for_each(|(operand, &input)| *operand = graph.uncast(input));
        let twins = seen.entry((op, operands)).or_default();
        let serves = |&&(above, twin): &&(_, NodeId)| {
            order.dominates(above, point) && graph.ty(twin) == graph.ty(node)
        };
        match twins.iter().rev().take(MAX_TWINS_TRIED).find(serves) {
            Some(&(_, twin)) => gvn.replace(node, twin),
            None => twins.push((point, node)),
        }
    }
    gvn.settle_values();
}
