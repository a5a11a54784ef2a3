//! Vectorises counted loops over arrays: maps, fills and reductions, with any branches made into selects.
//!
//! [`body`] finds out what a trip does and whether trips may run side by side. [`lanes`] writes each value for a
//! whole round of trips, in lanes as narrow as its range and its users allow. The result is a main loop, and the
//! scalar loop stays behind it for the trips that are left, or for all of them if the arrays overlap.

mod body;
mod lanes;
mod reduction;

use super::counted::Counted;
use super::main_loop::{Limits, MainLoop};
use super::{Loop, counted_loops, substitute};
use crate::fold::Condition;
use crate::ir::{Binary, Graph, NodeId, Op, Slice, Subject, Type};
use crate::optimize::control_order::ControlOrder;
use crate::optimize::gvn::Gvn;
use body::Body;
use lanes::Lanes;

/// Why a loop stays scalar.
type Refusal = &'static str;

/// A round takes two vectors of the narrowest element if the loop usually has this many such rounds.
const ROUNDS_TO_DOUBLE: f32 = 6.0;
const MIN_ROUNDS: f32 = 1.5;
/// A round with more operations than this would not stay in registers.
const MAX_OPERATIONS: usize = 160;

pub(in crate::optimize) fn run(graph: &mut Graph) {
    if graph.counted_loops.is_empty() {
        return;
    }
    let mut order = ControlOrder::new(graph.cfg());
    let first_new = graph.capacity();
    let mut plans = Vec::new();
    for (found, counted) in counted_loops(graph, &mut order) {
        graph.position = graph.position_of(found.merge);
        match plan(graph, &mut order, &found, &counted) {
            Ok(plan) => plans.push((found, counted, plan)),
            Err(reason) => graph.remark(Subject::Loop, "not vectorised", reason),
        }
    }
    let mut polls = Vec::new();
    for (found, counted, plan) in plans {
        graph.position = graph.position_of(found.merge);
        graph.remark(Subject::Loop, "vectorised", "its trips can run side by side");
        graph.counted_loops.retain(|&(counter, _)| counter != counted.counter);
        let poll = found.poll(graph, &order.cfg);
        if plan.is_safe.is_none() {
            polls.extend(poll);
        }
        build(graph, &found, &counted, plan, poll, found.trips(&order.cfg));
    }
    if graph.capacity() > first_new {
        graph.sweep();
        let mut gvn = Gvn::new(graph);
        polls.into_iter().for_each(|poll| gvn.bypass(poll));
        gvn.adopt(first_new);
        gvn.finish();
    }
}

/// The vector code of one round. Its fixed nodes have no inputs yet.
struct Plan {
    factor: u32,
    is_safe: Option<Condition>,
    /// The nodes that go before the loop, each with its operands.
    before: Vec<(NodeId, Vec<NodeId>)>,
    within: Vec<Step>,
    reductions: Vec<reduction::Reduction>,
}

struct Step {
    node: NodeId,
    values: Vec<NodeId>,
    /// Twice the number of the trip's stores that come before it, and one more if it is a store itself.
    order: usize,
}

fn plan(
    graph: &mut Graph,
    order: &mut ControlOrder,
    found: &Loop,
    counted: &Counted,
) -> Result<Plan, Refusal> {
    let body = Body::new(graph, order, found, counted)?;
    let (trips, single) = (found.trips(&order.cfg), body.narrowest(graph).count());
    if trips < MIN_ROUNDS * single as f32 {
        return Err("it makes too few trips");
    }
    let mut factors = [2 * single, single]
        .into_iter()
        .filter(|&it| it == single || trips >= ROUNDS_TO_DOUBLE * it as f32)
        .peekable();
    loop {
        let factor = factors.next().expect("the last attempt returns");
        let first_new = graph.capacity();
        let attempt = body.is_safe(graph, factor).and_then(|is_safe| {
            let plan = Lanes::new(graph, order, found, counted, &body, factor).write(is_safe)?;
            if graph.capacity() - first_new > MAX_OPERATIONS { Err("it is too large") } else { Ok(plan) }
        });
        if attempt.is_ok() || factors.peek().is_none() {
            return attempt;
        }
    }
}

fn build(
    graph: &mut Graph,
    found: &Loop,
    counted: &Counted,
    mut plan: Plan,
    poll: Option<NodeId>,
    trips: f32,
) {
    let limits = Limits { conditions: plan.is_safe.into_iter().collect(), bounds: Vec::new() };
    let mut main = MainLoop::new(graph, found, counted, plan.factor, trips, &limits);
    if let Some(poll) = poll {
        main.open_strips(graph, poll);
    }
    for (node, values) in &plan.before {
        main.stage.control = attach(graph, *node, &[main.stage.control], values);
    }
    let (header, exit) = main.open(graph);
    let mut replaced = main.replacements();
    plan.within.sort_by_key(|step| step.order);
    let mut written: Vec<(Slice, NodeId)> = Vec::new();
    for Step { node, mut values, .. } in plan.within {
        for value in &mut values {
            if graph.ty(*value) != Type::Vector {
                *value = substitute(graph, *value, &mut replaced);
            }
        }
        let memory = graph.op(node).writes().map(|slice| {
            let phi = main
                .phis
                .iter()
                .find(|&&phi| graph.op(phi) == Op::MemoryPhi(slice))
                .expect("the slice has a phi");
            let earlier = written.iter().position(|entry| entry.0 == slice).map(|at| written.remove(at).1);
            written.push((slice, node));
            earlier.unwrap_or(replaced[phi])
        });
        let fixed: Vec<NodeId> = [main.stage.control].into_iter().chain(memory).collect();
        main.stage.control = attach(graph, node, &fixed, &values);
    }
    written.sort_unstable();
    for phi in main.phis.clone() {
        let value = *main.value_mut(phi);
        *main.value_mut(phi) = match graph.op(phi) {
            Op::MemoryPhi(Slice::ALL) => graph.merge_memory(value, &written),
            Op::MemoryPhi(slice) => {
                written.iter().find(|entry| entry.0 == slice).map_or(value, |entry| entry.1)
            }
            _ if phi == counted.counter => graph.binary_with(Binary::Add, value, plan.factor.into()),
            _ => value,
        };
    }
    let totals: Vec<Vec<NodeId>> = plan.reductions.iter().map(|it| it.accumulate(graph, header)).collect();
    main.close(graph, exit);
    for (reduction, totals) in plan.reductions.iter().zip(totals) {
        let before = *main.value_mut(reduction.phi);
        let (control, total) = reduction.finish(graph, main.stage.control, &totals, before);
        (main.stage.control, *main.value_mut(reduction.phi)) = (control, total);
    }
    main.finish(graph, plan.factor as f32 / 2.0);
}

fn attach(graph: &mut Graph, node: NodeId, fixed: &[NodeId], values: &[NodeId]) -> NodeId {
    graph.set_inputs(node, &[fixed, values].concat());
    node
}
