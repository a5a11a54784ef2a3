//! Shortens the chain of operations that a reduction makes from one round of an unrolled loop to the next.
//!
//! In `((sum + a) + b) + c` every addition waits for the round before. In `sum + ((a + b) + c)` only the last does, and
//! there are no more of them. Integer operations wrap, so both give the same. Floating point would not.

use smallvec::SmallVec;

use crate::ir::{Binary, Cause, Graph, NodeId, Op, Subject, Unary};
use crate::optimize::gvn::Gvn;
use crate::optimize::latency::{ISSUE_WIDTH, latency};

/// `size` is about how many instructions a round has.
pub(super) fn shorten(gvn: &mut Gvn, header: NodeId, size: u32) {
    for phi in gvn.graph.phis(header).collect::<Vec<_>>() {
        let graph = &mut *gvn.graph;
        let Some((op, terms)) = reduction(graph, phi) else { continue };
        let last = graph.back_value(phi);
        // A round that takes longer to issue than the chain takes to run would gain nothing.
        if terms.len() as u32 * latency(graph, last) * ISSUE_WIDTH <= size
            || terms.iter().all(|&term| is_free_operand(graph, op, term))
        {
            continue;
        }
        graph.position = graph.position_of(last);
        let first = terms.iter().position(|&term| !is_free_operand(graph, op, term)).unwrap_or(0);
        let others = terms[..first].iter().chain(&terms[first + 1..]);
        let total = others.fold(terms[first], |total, &term| graph.binary(op, total, term));
        let next = graph.binary(op, phi, total);
        graph.remark_on(header, Subject::Loop, Cause::LongReduction);
        graph.set_input(phi, 2, next);
        gvn.push(last);
    }
}

/// The operation and its other operands, first to last, if nothing else needs the steps from a phi to its next value.
fn reduction(graph: &Graph, phi: NodeId) -> Option<(Binary, SmallVec<[NodeId; 8]>)> {
    use Binary::{Add, And, Max, Min, Mul, Or, Xor};
    let last = graph.back_value(phi);
    let (Op::Binary(op @ (Add | Mul | And | Or | Xor | Min | Max)), Some(_)) =
        (graph.op(last), graph.ty(phi).range())
    else {
        return None;
    };
    let is_step = |&node: &NodeId| graph.op(node) == Op::Binary(op) && graph.has_one_use(node);
    graph.users(phi).filter(is_step).find_map(|first| {
        let (mut terms, mut before, mut step) = (SmallVec::new(), phi, first);
        loop {
            terms.push(if graph.left_of(step) == before {
                graph.right_of(step)
            } else {
                graph.left_of(step)
            });
            if step == last {
                return (terms.len() > 1).then_some((op, terms));
            }
            (before, step) = (step, graph.users(step).next().filter(is_step)?);
        }
    })
}

/// Whether the instruction for an operation also computes this operand. It can do so for only one of its two.
fn is_free_operand(graph: &Graph, op: Binary, term: NodeId) -> bool {
    use Binary::{Add, And, Mul, Or, RotateRight, Shl, Shr, Ushr, Xor};
    match (op, graph.op(term)) {
        (Add, Op::Binary(Mul) | Op::Unary(Unary::Convert(_))) | (_, Op::Constant(_)) => true,
        (Add | And | Or | Xor, Op::Binary(Shl | Shr | Ushr | RotateRight)) => {
            graph.integer(graph.right_of(term)).is_some()
        }
        _ => false,
    }
}
