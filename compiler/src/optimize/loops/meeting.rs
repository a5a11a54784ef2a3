//! Gives a fixed limit to a loop whose two counters walk towards each other.
//!
//! Their sum never changes, so they meet at half of it. Neither can wrap on the way there.

use seaway_vm::Kind;

use super::Loop;
use super::linear::Linear;
use crate::ir::{Binary, Cause, Graph, NodeId, Op, OperandName, Range, Subject, Test, Unary, Width};
use crate::optimize::control_order::ControlOrder;
use crate::optimize::gvn::Gvn;

pub(super) fn limit_by_the_middle(gvn: &mut Gvn, order: &ControlOrder, found: &Loop) {
    let (graph, cfg) = (&mut *gvn.graph, &order.cfg);
    if graph.inputs(found.merge).len() != 2 {
        return;
    }

    for test in found.certain_nodes(cfg) {
        let Some((_, stays_if)) = found.exit(graph, cfg, test) else { continue };
        let tested = graph.condition_of(test);
        let (Op::Compare(Test::Less), &[a, b]) = (graph.op(tested), graph.inputs(tested)) else { continue };
        let (rising, falling) = if stays_if { (a, b) } else { (b, a) };
        if !steps_by(graph, found, rising, 1) || !steps_by(graph, found, falling, -1) {
            continue;
        }
        let sum = Linear::of(graph.entry_value(rising)).plus(1, &Linear::of(graph.entry_value(falling)));
        // A loop that goes on while they are equal takes them one step past the middle.
        let Range { low, high } = Width::Int.range();
        if !stays_if && !sum.fits(graph, Range::new(2 * (low + 1), 2 * high - 1)) {
            continue;
        }
        let sum = sum.offset(stays_if.into()).emit(graph, Width::Long);
        let middle = graph.binary_with(Binary::Shr, sum, 1);
        let middle = graph.unary(Unary::Convert(Kind::Int), middle);
        let condition =
            graph.make(Op::Compare(Test::Less), &if stays_if { [rising, middle] } else { [middle, rising] });
        graph.remark_on(test, Subject::Branch, Cause::CountersMeet);
        graph.set_operand(test, OperandName::Condition, condition);
        gvn.push(tested);
        return gvn.push(test);
    }
}

fn steps_by(graph: &Graph, found: &Loop, phi: NodeId, stride: i64) -> bool {
    found.has_phi(graph, phi)
        && graph.ty(phi).kind() == Kind::Int
        && graph.as_binary_with(Binary::Add, graph.back_value(phi)) == Some((phi, stride))
}
