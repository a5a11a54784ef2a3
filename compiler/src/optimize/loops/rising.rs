//! Bounds a variable that rises on only some trips of its loop, as the positions in a merge or a scanner do.
//!
//! It never falls below its first value unless it wraps. It cannot wrap if each trip finds it below some limit, and
//! adds no more than there is room for above that limit.

use super::Loop;
use crate::ir::{Cause, Graph, NodeId, Op, Range, Subject, Test, Type, Width};
use crate::optimize::control_order::ControlOrder;
use crate::optimize::gvn::Gvn;

/// How many nodes of a variable's next value to look at.
const MAX_NODES: u32 = 24;

pub(super) fn bound_from_below(gvn: &mut Gvn, order: &ControlOrder, found: &Loop) {
    for test in found.certain_nodes(&order.cfg) {
        let graph = &mut *gvn.graph;
        let Some((_, true)) = found.exit(graph, &order.cfg, test) else { continue };
        let condition = graph.condition_of(test);
        let (Op::Compare(Test::Less), &[phi, limit]) = (graph.op(condition), graph.inputs(condition)) else {
            continue;
        };
        if !found.has_phi(graph, phi) {
            continue;
        }
        let [Type::Integer(Width::Int, range), Type::Integer(_, first), Type::Integer(_, limit)] =
            [phi, graph.entry_value(phi), limit].map(|node| graph.ty(node))
        else {
            continue;
        };
        let (room, mut budget) = (Width::Int.range().high - (limit.high - 1), MAX_NODES);
        let mut steps = graph.back_values(phi).iter().map(|&next| rise(graph, phi, next, &mut budget));
        let is_steady =
            graph.without_offset(graph.back_value(phi)).0 == phi && graph.back_values(phi).len() == 1;
        if !is_steady && range.low < first.low && steps.all(|step| step.is_some_and(|step| step <= room)) {
            graph.remark_on(test, Subject::Loop, Cause::OnlyRises);
            gvn.set_type(phi, Type::Integer(Width::Int, Range::new(first.low, range.high.max(first.low))));
        }
    }
}

/// The most by which a value is above the phi, if it is never below it.
fn rise(graph: &Graph, phi: NodeId, value: NodeId, budget: &mut u32) -> Option<i64> {
    *budget = budget.checked_sub(1)?;
    let (from, step) = graph.without_offset(value);
    let choices = match graph.op(from) {
        _ if step < 0 => return None,
        _ if from == phi => return Some(step),
        Op::Phi if graph.op(graph.control(from)) == Op::Region => graph.values(from),
        Op::Select => &graph.values(from)[1..],
        _ => return None,
    };
    choices.iter().try_fold(step, |most, &choice| Some(most.max(step + rise(graph, phi, choice, budget)?)))
}
