//! Vectorises counted loops over arrays and raw memory: maps, fills, reductions and searches, with any branches made
//! into selects.
//!
//! [`body`] finds out what a trip does, and [`elements`] whether trips may run side by side. [`lanes`] writes each
//! value for a whole round of trips, in lanes as narrow as its range and its users allow. The result is a main loop,
//! and the scalar loop stays behind it. That makes the trips that are left, the round in which some trip leaves the
//! loop early, or all the trips if the arrays overlap.

mod body;
mod elements;
mod lanes;
mod reduction;
mod unrolled;

use rustc_hash::FxHashMap;
use seaway_vm::Kind;
use seaway_vm::bytecode::Relation;

use super::counted::Counted;
use super::decided::Decided;
use super::main_loop::{Limits, MainLoop};
use super::margins::usual_outcome;
use super::{Loop, counted_loops, substitute};
use crate::fold::Condition;
use crate::ir::{Binary, Graph, Lane, NodeId, Op, Slice, Subject, Type, VectorOp};
use crate::optimize::control_order::ControlOrder;
use crate::optimize::gvn::Gvn;
use body::Body;
use lanes::Lanes;

/// Why a loop stays scalar.
type Refusal = &'static str;

/// How many vectors of the narrowest element a round may take, each with the most operations that it may then have,
/// and the fewest such rounds that the loop must usually make. More operations would not stay in registers.
const SIZES: [(u32, usize, f32); 3] = [(4, 70, 10.0), (2, 160, 6.0), (1, 160, 1.5)];
/// A search makes half of its last round twice.
const MIN_ROUNDS_OF_SEARCH: f32 = 3.0;
/// After rounds of at least this many trips, a loop of single vectors takes most of those that are left.
const MIN_TRIPS_TO_DRAIN: u32 = 16;

pub(in crate::optimize) fn run(graph: &mut Graph) {
    if graph.counted_loops.is_empty() {
        return;
    }
    let mut order = ControlOrder::new(graph.cfg());
    let first_new = graph.capacity();
    let mut chosen = Vec::new();
    for (found, counted) in counted_loops(graph, &mut order) {
        graph.position = graph.position_of(found.merge);
        match choose(graph, &mut order, &found, &counted) {
            Ok(choice) => chosen.push((found, counted, choice)),
            Err(reason) => graph.remark(Subject::Loop, "not vectorised", reason),
        }
    }
    let mut polls = Vec::new();
    for (found, counted, Choice { plans, step, decided, are_apart }) in chosen {
        graph.position = graph.position_of(found.merge);
        graph.remark(Subject::Loop, "vectorised", "its trips can run side by side");
        graph.counted_loops.retain(|&(counter, _)| counter != counted.counter);
        let mut limits = decided.limits(graph);
        limits.conditions.extend(are_apart);
        let (mut poll, mut trips) = (found.poll(graph, &order.cfg), found.trips(&order.cfg));
        polls.extend(poll.filter(|_| limits.is_empty()));
        for plan in plans {
            let round = plan.factor / step.unsigned_abs() as u32;
            build(graph, (&found, &counted), plan, &limits, poll.take(), (round, trips));
            trips = round as f32 / 2.0;
        }
    }
    if graph.capacity() > first_new {
        graph.sweep();
        let mut gvn = Gvn::new(graph);
        polls.into_iter().for_each(|poll| gvn.bypass(poll));
        gvn.adopt(first_new);
        gvn.finish();
    }
}

struct Choice {
    /// The main loop, and perhaps one that drains it.
    plans: Vec<Plan>,
    step: i64,
    decided: Decided,
    are_apart: Option<Condition>,
}

/// The vector code of one round. Its fixed nodes have no inputs yet.
#[derive(Default)]
struct Plan {
    /// How many elements each access takes.
    factor: u32,
    /// The nodes that go before the loop, each with its operands.
    before: Vec<(NodeId, Vec<NodeId>)>,
    within: Vec<Step>,
    reductions: Vec<reduction::Reduction>,
    /// A vector that is not all zero if some trip leaves the loop.
    leaving: Option<NodeId>,
}

struct Step {
    node: NodeId,
    values: Vec<NodeId>,
    /// Twice the number of the trip's stores that come before it, and one more if it is a store itself.
    order: usize,
}

fn choose(
    graph: &mut Graph,
    order: &mut ControlOrder,
    found: &Loop,
    counted: &Counted,
) -> Result<Choice, Refusal> {
    let cfg = order.cfg.clone();
    let stays_usually = |test| {
        found
            .exit(graph, &cfg, test)
            .is_some_and(|(_, stays_if)| usual_outcome(graph, test) == Some(stays_if))
    };
    let decided = Decided::new(graph, order, (found, counted), stays_usually);
    let body = Body::new(graph, order, (found, counted), &decided)?;
    let (single, step) = (body.narrowest().count(), body.step);
    let elements = found.trips(&cfg) * step.abs() as f32;
    let mut write = |graph: &mut Graph, factor: u32, most_operations| {
        let first_new = graph.capacity();
        if !factor.is_multiple_of(step.unsigned_abs() as u32) {
            return Err("its trips do not fill whole vectors");
        }
        let plan = Lanes::new(graph, order, found, counted, &body, factor).write()?;
        if graph.capacity() - first_new > most_operations { Err("it is too large") } else { Ok(plan) }
    };

    let mut refusal = "it makes too few trips";
    for (vectors, most_operations, mut fewest_rounds) in SIZES {
        let factor = vectors * single;
        if !body.exits.is_empty() {
            fewest_rounds = fewest_rounds.max(MIN_ROUNDS_OF_SEARCH);
        }
        if elements < fewest_rounds * factor as f32 {
            continue;
        }
        let attempt = elements::are_apart(graph, &body.elements, step, factor)
            .and_then(|are_apart| Ok((write(graph, factor, most_operations)?, are_apart)));
        match attempt {
            Ok((main, are_apart)) => {
                let drain = (vectors > 1 && factor >= MIN_TRIPS_TO_DRAIN)
                    .then(|| write(graph, single, most_operations).ok());
                return Ok(Choice {
                    plans: [main].into_iter().chain(drain.flatten()).collect(),
                    step,
                    decided,
                    are_apart,
                });
            }
            Err(reason) => refusal = reason,
        }
    }
    Err(refusal)
}

/// Each round makes `round` of the loop's usual `trips`.
fn build(
    graph: &mut Graph,
    (found, counted): (&Loop, &Counted),
    mut plan: Plan,
    limits: &Limits,
    poll: Option<NodeId>,
    (round, trips): (u32, f32),
) {
    let mut main = MainLoop::new(graph, found, counted, round, trips, limits);
    if let Some(poll) = poll {
        main.open_strips(graph, poll);
    }
    for (node, values) in &plan.before {
        main.stage.control = attach(graph, *node, &[main.stage.control], values);
    }
    let (header, mut exit) = main.open(graph);
    let (mut replaced, mut written) = (main.replacements(), Vec::new());
    plan.within.sort_by_key(|step| step.order);
    let (first_loads, rest) = plan.within.split_at(plan.within.partition_point(|step| step.order == 0));
    first_loads.iter().for_each(|step| take_step(graph, &mut main, step, &mut replaced, &mut written));
    if let Some(leaving) = plan.leaving {
        let stays = is_all_zero(graph, &mut main.stage.control, leaving);
        main.leave_unless(graph, stays, &mut exit);
    }
    rest.iter().for_each(|step| take_step(graph, &mut main, step, &mut replaced, &mut written));

    written.sort_unstable();
    for phi in main.phis.clone() {
        let value = *main.value_mut(phi);
        *main.value_mut(phi) = match graph.op(phi) {
            Op::MemoryPhi(Slice::ALL) => graph.merge_memory(value, &written),
            Op::MemoryPhi(slice) => {
                written.iter().find(|entry| entry.0 == slice).map_or(value, |entry| entry.1)
            }
            _ if phi == counted.counter => {
                graph.binary_with(Binary::Add, value, i64::from(round) * counted.stride)
            }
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
    main.finish(graph, round as f32 / 2.0);
}

fn attach(graph: &mut Graph, node: NodeId, fixed: &[NodeId], values: &[NodeId]) -> NodeId {
    graph.set_inputs(node, &[fixed, values].concat());
    node
}

/// `written` has the last store to each slice.
fn take_step(
    graph: &mut Graph,
    main: &mut MainLoop,
    step: &Step,
    replaced: &mut FxHashMap<NodeId, NodeId>,
    written: &mut Vec<(Slice, NodeId)>,
) {
    let mut values = step.values.clone();
    for value in &mut values {
        if graph.ty(*value) != Type::Vector {
            *value = substitute(graph, *value, replaced);
        }
    }
    let memory = graph.op(step.node).writes().map(|slice| {
        let phi = main
            .phis
            .iter()
            .find(|&&phi| graph.op(phi) == Op::MemoryPhi(slice))
            .expect("the slice has a phi");
        let earlier = written.iter().position(|entry| entry.0 == slice).map(|at| written.remove(at).1);
        written.push((slice, step.node));
        earlier.unwrap_or(replaced[phi])
    });
    let fixed: Vec<NodeId> = [main.stage.control].into_iter().chain(memory).collect();
    main.stage.control = attach(graph, step.node, &fixed, &values);
}

fn is_all_zero(graph: &mut Graph, control: &mut NodeId, vector: NodeId) -> Condition {
    let upper = graph.vector(VectorOp::Rotate(8), Lane::I64, &[vector]);
    let both = graph.vector_binary(Binary::Or, Lane::I64, vector, upper);
    *control = graph.add(
        Op::Vector(VectorOp::First, Lane::I64),
        &[*control, both],
        Type::of_kind(graph.vm, Kind::Long),
    );
    let zero = graph.integer_like(*control, 0);
    graph.relation(Relation::Eq, *control, zero)
}
