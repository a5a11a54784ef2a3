//! Computes where a loop ends up, if all that it does is to step or toggle some variables.
//!
//! The loop itself stays. Its phis start from the values that they would have when it leaves, so its tests choose the
//! way out as before, and value numbering removes what can no longer come round. A variable that is only assigned
//! needs the last trip, so for such a loop that one is left to run.

use rustc_hash::FxHashMap;
use seaway_vm::Kind;
use seaway_vm::bytecode::Relation;

use super::counted::Counted;
use super::linear::Linear;
use super::{Loop, counted_loops, substitute};
use crate::ir::{Binary, Cause, Graph, NodeId, Op, Place, Probability, Subject, Test, Type, Unary, Width};
use crate::optimize::control_order::ControlOrder;
use crate::optimize::gvn::Gvn;

/// How far to look for a use of another variable.
const MAX_DEPTH: u32 = 6;

/// What each trip does to a variable.
enum Change {
    /// It adds something invariant, and a multiple of the counter.
    Steps { by: Linear, counters: i64 },
    /// Two trips leave it as it was.
    Toggles,
    /// It becomes something invariant less itself, and so toggles too.
    Reflects(Linear),
    /// Its new value follows from the variables above.
    Assigned,
}

struct Plan {
    /// In the order of a trip.
    exits: Vec<Counted>,
    changes: Vec<(NodeId, Change)>,
}

pub(in crate::optimize) fn run(graph: &mut Graph) {
    if graph.counted_loops.is_empty() {
        return;
    }
    let mut order = ControlOrder::new(graph.cfg());
    let mut plans = Vec::new();
    for (found, counted) in counted_loops(graph, &mut order) {
        plans.extend(plan(graph, &mut order, &found, &counted).map(|plan| (found, counted, plan)));
    }
    let first_new = graph.capacity();
    let mut gvn = Gvn::new(graph);
    for (found, counted, plan) in &plans {
        let poll = found.poll(gvn.graph, &order.cfg);
        skip_trips(gvn.graph, found, counted, plan);
        poll.into_iter().for_each(|poll| gvn.bypass(poll));
        plan.exits.iter().for_each(|exit| gvn.push(exit.test));
    }
    gvn.adopt(first_new);
    gvn.finish();
}

fn plan(graph: &Graph, order: &mut ControlOrder, found: &Loop, counted: &Counted) -> Option<Plan> {
    let mut exits = Vec::new();
    for node in found.control_nodes(&order.cfg).collect::<Vec<_>>() {
        match graph.op(node) {
            Op::Loop | Op::Branch(_) | Op::Anchor | Op::Assert(_) | Op::Safepoint => {}
            Op::If(_) | Op::Guard { .. } => {
                let (stay, stays_if) = found.exit(graph, &order.cfg, node)?;
                let exit = Counted::with_test(graph, order, found, (node, stay, stays_if))?;
                // Only the loop's own test has been shown not to wrap.
                let is_plain = exit.lead == 0 && !exit.tests_equality && exit.width == Width::Int;
                exits.push(
                    Some(exit)
                        .filter(|it| it.counter == counted.counter && (node == counted.test || is_plain))?,
                );
            }
            _ => return None,
        }
    }
    let phis: Vec<NodeId> = graph.phis(found.merge).filter(|&phi| graph.op(phi) == Op::Phi).collect();
    let changes: Vec<_> =
        phis.into_iter().map(|phi| (phi, change_of(graph, order, found, counted, phi))).collect();
    let assigned: Vec<NodeId> =
        changes.iter().filter(|it| matches!(it.1, Change::Assigned)).map(|it| it.0).collect();
    let are_independent = assigned
        .iter()
        .all(|&phi| !may_use(graph, order, found, graph.back_value(phi), &assigned, MAX_DEPTH));
    are_independent.then_some(Plan { exits, changes })
}

fn change_of(
    graph: &Graph,
    order: &mut ControlOrder,
    found: &Loop,
    counted: &Counted,
    phi: NodeId,
) -> Change {
    let next = graph.back_value(phi);
    if graph.ty(phi).range().is_none() {
        return Change::Assigned;
    }
    let mut is_invariant = |node| found.is_invariant(graph, order, node);
    match (graph.op(next), graph.values(next)) {
        (Op::Binary(Binary::Xor), &[a, b] | &[b, a]) if a == phi && is_invariant(b) => {
            return Change::Toggles;
        }
        (Op::Compare(Test::Equal), &[a, b])
            if a == phi && graph.ty(a) == Type::BOOLEAN && graph.integer(b) == Some(0) =>
        {
            return Change::Toggles;
        }
        _ => {}
    }
    let mut by = Linear::wrapping(graph, next);
    match (by.take(phi), by.take(counted.counter)) {
        _ if !by.terms.iter().all(|term| is_invariant(term.0)) => Change::Assigned,
        (1, counters) => Change::Steps { by, counters },
        (-1, 0) => Change::Reflects(by),
        _ => Change::Assigned,
    }
}

fn may_use(
    graph: &Graph,
    order: &mut ControlOrder,
    found: &Loop,
    node: NodeId,
    phis: &[NodeId],
    depth: u32,
) -> bool {
    if graph.shape(node).place != Place::Floating {
        return phis.contains(&node);
    }
    !found.is_invariant(graph, order, node)
        && (depth == 0
            || graph.values(node).iter().any(|&input| may_use(graph, order, found, input, phis, depth - 1)))
}

fn skip_trips(graph: &mut Graph, found: &Loop, counted: &Counted, plan: &Plan) {
    graph.position = graph.position_of(found.merge);
    graph.counted_loops.retain(|&(counter, _)| counter != counted.counter);
    let keeps_last = plan.changes.iter().any(|it| matches!(it.1, Change::Assigned));
    let skipped = whole_trips(graph, &plan.exits, keeps_last.into());
    let mut values = Vec::new();
    for (phi, change) in &plan.changes {
        values.push(value_after(graph, counted, *phi, change, skipped));
    }
    plan.changes.iter().zip(values).for_each(|(&(phi, _), value)| graph.set_input(phi, 1, value));

    let last = plan.exits.last().expect("a counted loop has an exit");
    if !keeps_last {
        graph.remark(Subject::Loop, Cause::ClosedForm);
        return graph.decide(last.test, !last.stays_if);
    }
    graph.remark(Subject::Loop, Cause::LastTripMatters);
    if let Op::If(_) = graph.op(counted.test) {
        graph.rewrite_op(counted.test, Op::If(Probability::new(0.5)));
    }
}

/// How many trips pass every test, less some. It is a long, and not negative.
fn whole_trips(graph: &mut Graph, exits: &[Counted], spared: i64) -> NodeId {
    let stride = exits[0].stride.abs();
    let distances: Vec<Linear> =
        exits.iter().map(|exit| exit.distance(graph).offset(stride - 1 - spared * stride)).collect();
    let are_ints = distances.iter().all(|distance| distance.fits(graph, Width::Int.range()));
    let width = if are_ints { Width::Int } else { Width::Long };
    let distances: Vec<NodeId> = distances.iter().map(|distance| distance.emit(graph, width)).collect();
    let nearest = distances.into_iter().reduce(|a, b| graph.binary(Binary::Min, a, b)).expect("an exit");
    let (distance, stride) =
        (graph.binary_with(Binary::Max, nearest, 0), graph.integer_like(nearest, stride));
    let trips = graph.make(Op::Quotient, &[Graph::START, distance, stride]);
    if are_ints { graph.unary(Unary::Convert(Kind::Long), trips) } else { trips }
}

fn value_after(graph: &mut Graph, counted: &Counted, phi: NodeId, change: &Change, trips: NodeId) -> NodeId {
    let (first, ty) = (graph.entry_value(phi), graph.ty(phi));
    let width = || if ty.kind() == Kind::Long { Width::Long } else { Width::Int };
    match change {
        Change::Assigned => first,
        Change::Toggles => {
            let toggled = substitute(graph, graph.back_value(phi), &mut FxHashMap::from_iter([(phi, first)]));
            if_odd(graph, trips, toggled, first)
        }
        Change::Reflects(sum) => {
            // Its own expression may have terms that change with the trips and cancel.
            let reflected = sum.clone().plus(-1, &Linear::of(first)).emit(graph, width());
            if_odd(graph, trips, reflected, first)
        }
        Change::Steps { by, counters } => {
            let width = width();
            let narrowed = |graph: &mut Graph, long| {
                if width == Width::Int { graph.unary(Unary::Convert(Kind::Int), long) } else { long }
            };
            let first_step = by.clone().plus(*counters, &Linear::of(counted.first)).emit(graph, width);
            let count = narrowed(graph, trips);
            let steps = graph.binary(Binary::Mul, count, first_step);
            // 0 + 1 + .. + (trips - 1), halving whichever factor is even before the product can overflow.
            let (half, previous) =
                (graph.binary_with(Binary::Ushr, trips, 1), graph.binary_with(Binary::Sub, trips, 1));
            let odd = graph.binary_with(Binary::Or, previous, 1);
            let series = graph.binary(Binary::Mul, half, odd);
            let series = narrowed(graph, series);
            let growth = graph.binary_with(Binary::Mul, series, counters * counted.stride);
            let total = graph.binary(Binary::Add, steps, growth);
            graph.binary(Binary::Add, first, total)
        }
    }
}

fn if_odd(graph: &mut Graph, trips: NodeId, odd: NodeId, even: NodeId) -> NodeId {
    let (lowest_bit, zero) = (graph.binary_with(Binary::And, trips, 1), graph.integer_like(trips, 0));
    let is_odd = graph.relation(Relation::Ne, lowest_bit, zero);
    graph.select(is_odd, odd, even)
}
