//! Vectorises counted loops over arrays and raw memory: maps, fills, reductions and searches, with any branches made
//! into selects.
//!
//! [`body`] finds out what a trip does, and [`elements`] whether trips may run side by side. [`lanes`] writes each
//! value for a whole round of trips, in lanes as narrow as its range and its users allow. The result is a main loop,
//! and the scalar loop stays behind it. That makes the trips that are left, the round in which some trip leaves the
//! loop early, or all the trips if the arrays overlap.
//!
//! With SVE a tail comes between them: a loop of single vectors that masks off the trips beyond the limit.

mod body;
mod elements;
mod lanes;
mod reduction;
mod unrolled;

use rustc_hash::FxHashMap;
use seaway_vm::Kind;

use super::counted::Counted;
use super::decided::Decided;
use super::main_loop::{Limits, MainLoop};
use super::margins::usual_outcome;
use super::{Loop, counted_loops, substitute};
use crate::fold::Condition;
use crate::ir::{Binary, Cause, Graph, NodeId, Op, Slice, Subject, Test, Type, Unary, VectorShape};
use crate::optimize::control_order::ControlOrder;
use crate::optimize::gvn::Gvn;
use body::Body;
use lanes::Lanes;

/// Why a loop stays scalar.
type Refusal = Cause;

/// How many vectors of the narrowest element a round may take, each with the most operations that it may then have,
/// and the fewest such rounds that the loop must usually make. More operations would not stay in registers.
const SIZES: [(u32, usize, f32); 3] = [(4, 70, 10.0), (2, 160, 6.0), (1, 160, 1.5)];
/// A search makes half of its last round twice.
const MIN_ROUNDS_OF_SEARCH: f32 = 3.0;
/// After rounds of at least this many trips, a loop of single vectors takes most of those that are left.
const MIN_TRIPS_TO_DRAIN: u32 = 16;
/// A tail that stands alone must usually take this many elements, to be worth its masks.
const MIN_ELEMENTS_OF_TAIL: f32 = 4.0;
/// The scalar loop then runs only for a search, or where something went wrong.
const TRIPS_AFTER_TAIL: f32 = 0.5;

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
            Err(reason) => graph.remark(Subject::Loop, reason),
        }
    }
    let mut polls = Vec::new();
    for (found, counted, Choice { plans, step, decided, are_apart }) in chosen {
        graph.position = graph.position_of(found.merge);
        graph.remark(Subject::Loop, Cause::IndependentTrips);
        if plans.iter().any(|plan| plan.round.is_tail) {
            graph.remark(Subject::Loop, Cause::MaskedTail);
        }
        graph.counted_loops.retain(|&(counter, _)| counter != counted.counter);
        let mut limits = decided.limits(graph);
        limits.conditions.extend(are_apart);
        let (mut poll, mut trips) = (found.poll(graph, &order.cfg), found.trips(&order.cfg));
        polls.extend(poll.filter(|_| limits.is_empty()));
        for plan in plans {
            let round = plan.round.factor / step.unsigned_abs() as u32;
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
    /// The main loop, and perhaps one that drains it or is its tail.
    plans: Vec<Plan>,
    step: i64,
    decided: Decided,
    are_apart: Option<Condition>,
}

#[derive(Clone, Copy, Default)]
struct Round {
    /// Of each vector.
    bytes: u8,
    /// How many elements each access takes.
    factor: u32,
    /// It takes fewer where fewer are left.
    is_tail: bool,
}

/// The vector code of one round. The nodes that take control have no inputs yet.
#[derive(Default)]
struct Plan {
    round: Round,
    /// In a tail, each mask of the trips that are left, with the number of its first lane in the round.
    active: Vec<(NodeId, u32)>,
    /// The nodes that go before the loop, each with its operands.
    before: Vec<(NodeId, Vec<NodeId>)>,
    within: Vec<Step>,
    reductions: Vec<reduction::Reduction>,
    /// A mask of the trips that leave the loop.
    leaving: Option<(VectorShape, NodeId)>,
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
    let (bytes, step) = (graph.vm.processor().vector_bytes(), body.step);
    let single = VectorShape { lane: body.narrowest, bytes }.count();
    let elements = found.trips(&cfg) * step.abs() as f32;
    let mut write = |graph: &mut Graph, round: Round, most_operations| {
        let first_new = graph.capacity();
        if !round.factor.is_multiple_of(step.unsigned_abs() as u32) {
            return Err(Cause::PartialVectors);
        }
        let plan = Lanes::new(graph, order, found, counted, &body, round).write()?;
        if graph.capacity() - first_new > most_operations { Err(Cause::TooLargeForVectors) } else { Ok(plan) }
    };

    // The rounds that the main loop could have, best first, each with its most operations and fewest elements.
    let of_size = |bytes, (vectors, most_operations, fewest_rounds): (u32, usize, f32)| {
        let factor = vectors * VectorShape { lane: body.narrowest, bytes }.count();
        let fewest_rounds =
            if body.exits.is_empty() { fewest_rounds } else { fewest_rounds.max(MIN_ROUNDS_OF_SEARCH) };
        (Round { bytes, factor, is_tail: false }, most_operations, fewest_rounds * factor as f32)
    };
    let mut candidates = Vec::from(SIZES.map(|size| of_size(bytes, size)));
    let has_tail = graph.has_sve() && (step, counted.stride) == (1, 1);
    let rest = Round { bytes, factor: single, is_tail: has_tail };
    if has_tail && body.exits.is_empty() {
        candidates.push((rest, SIZES[2].1, MIN_ELEMENTS_OF_TAIL));
    }
    // Fewer trips, or a nearer dependence, may still suit NEON, which has no masks.
    if bytes > VectorShape::NEON && body.elements.iter().all(|element| element.condition.is_none()) {
        candidates.push(of_size(VectorShape::NEON, SIZES[2]));
    }

    let mut refusal = Cause::TooFewTripsForVectors;
    for (round, most_operations, _) in candidates.into_iter().filter(|candidate| elements >= candidate.2) {
        let attempt = elements::are_apart(graph, &body.elements, step, round.factor)
            .and_then(|are_apart| Ok((write(graph, round, most_operations)?, are_apart)));
        match attempt {
            Ok((main, are_apart)) => {
                let is_worth_more = match has_tail {
                    true => round.bytes == bytes && !round.is_tail && round.factor > 2,
                    false => round.factor > single && round.factor >= MIN_TRIPS_TO_DRAIN,
                };
                let rest = is_worth_more.then(|| write(graph, rest, SIZES[2].1).ok());
                let plans = [main].into_iter().chain(rest.flatten()).collect();
                return Ok(Choice { plans, step, decided, are_apart });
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
    let mut main = match plan.round.is_tail {
        true => MainLoop::new(graph, found, counted, 1, trips / round as f32, limits),
        false => MainLoop::new(graph, found, counted, round, trips, limits),
    };
    if let Some(poll) = poll {
        main.open_strips(graph, poll);
    }
    for (node, values) in &plan.before {
        graph.set_inputs(*node, &[&[main.stage.control], &values[..]].concat());
    }
    let (header, mut exit) = main.open(graph);
    let (mut replaced, mut written) = (main.replacements(), Vec::new());
    let distance = match plan.round.is_tail {
        true => mask_tail(graph, &mut main, &plan),
        false => graph.integer_like(counted.counter, i64::from(round) * counted.stride),
    };
    plan.within.sort_by_key(|step| step.order);
    let (first_loads, rest) = plan.within.split_at(plan.within.partition_point(|step| step.order == 0));
    first_loads.iter().for_each(|step| take_step(graph, &mut main, step, &mut replaced, &mut written));
    if let Some((shape, leaving)) = plan.leaving {
        let stays = !graph.is_any_set(&mut main.stage.control, shape, leaving);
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
            _ if phi == counted.counter => graph.binary(Binary::Add, value, distance),
            _ => value,
        };
    }
    let totals: Vec<Vec<NodeId>> =
        plan.reductions.iter().map(|it| it.accumulate(graph, header, main.value_mut(it.phi))).collect();
    main.close(graph, exit);
    for (reduction, totals) in plan.reductions.iter().zip(totals) {
        let before = *main.value_mut(reduction.phi);
        let total = reduction.finish(graph, &mut main.stage.control, &totals, before);
        *main.value_mut(reduction.phi) = total;
    }
    main.finish(graph, if plan.round.is_tail { TRIPS_AFTER_TAIL } else { round as f32 / 2.0 });
}

/// Says how many trips this round of a tail makes, and gives its masks that count.
fn mask_tail(graph: &mut Graph, main: &mut MainLoop, plan: &Plan) -> NodeId {
    let left = main.distance_to_limit(graph);
    let most = graph.integer_like(left, plan.round.factor.into());
    // The distance may be more than half of all the integers.
    let is_last = graph.test(Op::Compare(Test::Below), &[left, most]);
    let trips = graph.select(is_last, left, most);
    let count = if graph.ty(trips).kind() == Kind::Long {
        graph.unary(Unary::Convert(Kind::Int), trips)
    } else {
        trips
    };
    for &(mask, first_lane) in &plan.active {
        let count = graph.binary_with(Binary::Sub, count, first_lane.into());
        graph.set_inputs(mask, &[main.stage.control, count]);
    }
    trips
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
    graph.set_inputs(step.node, &[fixed, values].concat());
    if graph.op(step.node).is_control() {
        main.stage.control = step.node;
    }
}
