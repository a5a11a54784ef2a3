//! Copies a loop's body to be rid of what does not change in it.
//!
//! | A loop with | Becomes |
//! |---|---|
//! | A few trips, whose number is constant | Straight code |
//! | A branch on something invariant | Two loops, one for each outcome, and the branch before them |
//! | An invariant check that may not be hoisted | A first trip, whose check then stands for the loop's |
//! | A test that fails only on the first trip | That trip, and a loop whose counter's range decides the test |
//! | Seldom more than one trip | That trip, in which the first values fold, and the loop |

use rustc_hash::FxHashSet;
use seaway_vm::{Action, Reason};

use super::counted::Counted;
use super::main_loop::Stage;
use super::unroll::chain;
use super::{Loop, innermost_loops, substitute};
use crate::id::Id;
use crate::ir::{Cause, Graph, NodeId, Op, OperandName, Subject, Test, Type};
use crate::optimize::control_order::ControlOrder;
use crate::optimize::duplicate::{Copies, Duplicator};
use crate::optimize::gvn::Gvn;

use crate::schedule::{Placement, Schedule};

const MAX_STRAIGHT_TRIPS: u64 = 64;
/// With more trips, a loop over arrays is left for vectors.
const MAX_TRIPS_OVER_ARRAYS: u64 = 12;
/// The most instructions that the copies of a loop may have until their constants have folded.
const MAX_UNFOLDED_GROWTH: u32 = 1000;
/// The most instructions that the copies of one loop may add.
const MAX_GROWTH: u32 = 200;
const MAX_UNSWITCHED_SIZE: u32 = 90;
/// How often the copied test must run for each entry to its loop, and for each entry to the method.
const MIN_RUNS: f32 = 5.0;
/// How often the header of a brief loop may run for each entry, and how often it must be entered.
const MAX_BRIEF_TRIPS: f32 = 2.2;
const MIN_BRIEF_ENTRIES: f32 = 0.5;

enum Plan {
    Straighten(Counted, u64),
    Unswitch(NodeId),
    Peel(Cause),
}

pub(in crate::optimize) fn run(graph: &mut Graph, round: usize) -> bool {
    if !super::has_loops(graph) {
        return false;
    }
    super::merge_latches(graph);
    let mut order = ControlOrder::new(graph.cfg());
    let mut plans = Vec::new();
    for found in innermost_loops(graph, &order.cfg) {
        if graph.inputs(found.merge).len() == 2
            && let options = options(graph, &mut order, &found, round == 0)
            && !options.is_empty()
        {
            plans.push((options, found));
        }
    }
    !plans.is_empty() && carry_out(graph, &plans)
}

/// The best comes first.
fn options(graph: &mut Graph, order: &mut ControlOrder, found: &Loop, may_peel: bool) -> Vec<Plan> {
    let counted = Counted::new(graph, order, found, |_| true);
    let other = plan_for_a_test(graph, order, found, counted.as_ref(), may_peel).or_else(|| {
        (may_peel && counted.is_none() && is_mostly_first_trip(graph, order, found))
            .then_some(Plan::Peel(Cause::MostlyFirstTrip))
    });
    let trips =
        counted.as_ref().and_then(|it| it.constant_trips(graph)).filter(|&it| it <= MAX_STRAIGHT_TRIPS);
    counted
        .zip(trips)
        .map(|(counted, trips)| Plan::Straighten(counted, trips))
        .into_iter()
        .chain(other)
        .collect()
}

fn plan_for_a_test(
    graph: &mut Graph,
    order: &mut ControlOrder,
    found: &Loop,
    counted: Option<&Counted>,
    may_peel: bool,
) -> Option<Plan> {
    let often = MIN_RUNS * order.frequency(order.at(found.entry)).max(1.0);
    let is_test = |&node: &NodeId| {
        matches!(graph.op(node), Op::If(_) | Op::Guard { .. }) && order.frequency(order.at(node)) >= often
    };
    let tests: Vec<NodeId> = found.control_nodes(&order.cfg).filter(is_test).collect();
    tests.into_iter().find_map(|test| match graph.op(test) {
        Op::If(_) if may_peel && counted.is_some_and(|it| marks_first_trip(graph, it, test)) => {
            Some(Plan::Peel(Cause::SpecialFirstTrip))
        }
        _ if !found.is_invariant(graph, order, graph.condition_of(test)) => None,
        Op::Guard { trap, .. } => {
            let is_stuck = graph.traps[trap].action == Action::Keep
                || !graph.may_speculate(graph.position_of(test), Reason::Hoisted);
            (may_peel && is_stuck && found.always_runs(&order.cfg, order.at(test).block))
                .then_some(Plan::Peel(Cause::UnhoistableCheck))
        }
        _ => Some(Plan::Unswitch(test)),
    })
}

fn is_mostly_first_trip(graph: &Graph, order: &ControlOrder, found: &Loop) -> bool {
    found.trips(&order.cfg) <= MAX_BRIEF_TRIPS
        && order.frequency(order.at(found.entry)) >= MIN_BRIEF_ENTRIES
        && graph.phis(found.merge).any(|phi| graph.integer(graph.entry_value(phi)).is_some())
}

/// Whether a branch compares the counter with the constant that it starts from.
fn marks_first_trip(graph: &Graph, counted: &Counted, test: NodeId) -> bool {
    let condition = graph.condition_of(test);
    let (Op::Compare(compare), &[a, b]) = (graph.op(condition), graph.inputs(condition)) else {
        return false;
    };
    let [behind, ahead] = if counted.stride > 0 { [a, b] } else { [b, a] };
    let pair = [counted.first, counted.counter];
    graph.integer(counted.first).is_some()
        && test != counted.test
        && ([behind, ahead] == pair || (compare == Test::Equal && [ahead, behind] == pair))
}

/// Makes the planned copies, and says whether any loop was small enough.
fn carry_out(graph: &mut Graph, plans: &[(Vec<Plan>, Loop)]) -> bool {
    graph.sweep();
    let schedule = Schedule::new(graph, Placement::Cheapest);
    let (mut duplicator, mut has_copied) = (Duplicator::new(graph, &schedule), false);
    let mut polls = Vec::new();
    for (options, found) in plans {
        let Some(plan) = options.iter().find(|plan| is_affordable(graph, &schedule, found, plan)) else {
            continue;
        };
        let poll = found.poll(graph, &schedule.cfg);
        let cause = match *plan {
            Plan::Straighten(ref counted, trips) => {
                let copies = peel(graph, &mut duplicator, found, trips);
                copies.iter().for_each(|copies| graph.decide(copies.of(counted.test), counted.stays_if));
                graph.decide(counted.test, !counted.stays_if);
                polls.extend(
                    poll.into_iter().flat_map(|poll| copies.iter().map(move |it| it.of(poll)).chain([poll])),
                );
                Cause::FewConstantTrips
            }
            Plan::Unswitch(test) => {
                unswitch(graph, &mut duplicator, found, test);
                Cause::InvariantBranch
            }
            Plan::Peel(reason) => {
                polls.extend(
                    peel(graph, &mut duplicator, found, 1)
                        .iter()
                        .zip(poll)
                        .map(|(copies, poll)| copies.of(poll)),
                );
                reason
            }
        };
        graph.remark_on(found.merge, Subject::Loop, cause);
        has_copied = true;
    }
    if has_copied {
        let mut gvn = Gvn::new(graph);
        duplicator.finish(&mut gvn);
        polls.into_iter().for_each(|poll| gvn.bypass(poll));
        gvn.finish();
    }
    has_copied
}

fn is_affordable(graph: &Graph, schedule: &Schedule, found: &Loop, plan: &Plan) -> bool {
    let size = found.size(graph, schedule);
    let &Plan::Straighten(_, trips) = plan else { return size <= MAX_UNSWITCHED_SIZE };
    let nodes = || found.blocks.iter().flat_map(|&block| schedule.nodes(block)).copied();
    let uses_arrays = nodes().any(|node| graph.operand(node, OperandName::Index).is_some());
    let folding = folding_nodes(graph, found, nodes());
    let folded_size: u32 =
        nodes().filter(|node| !folding.contains(node)).map(|node| graph.op(node).cost()).sum();
    (trips <= MAX_TRIPS_OVER_ARRAYS || !uses_arrays)
        && folded_size * trips as u32 <= MAX_GROWTH
        && size * trips as u32 <= MAX_UNFOLDED_GROWTH
}

/// The nodes that are constant in each copy of a trip. They come in the order of a schedule.
fn folding_nodes(
    graph: &Graph,
    found: &Loop,
    nodes: impl Iterator<Item = NodeId> + Clone,
) -> FxHashSet<NodeId> {
    let mut phis: Vec<NodeId> = graph.phis(found.merge).collect();
    phis.retain(|&phi| graph.op(graph.entry_value(phi)).is_constant());
    loop {
        let mut folding: FxHashSet<NodeId> = phis.iter().copied().collect();
        for node in nodes.clone() {
            let computes = matches!(
                graph.op(node),
                Op::Unary(_)
                    | Op::Binary(_)
                    | Op::Quotient
                    | Op::Remainder
                    | Op::Compare(_)
                    | Op::If(_)
                    | Op::Guard { .. }
            );
            if computes
                && graph
                    .values(node)
                    .iter()
                    .all(|input| graph.op(*input).is_constant() || folding.contains(input))
            {
                folding.insert(node);
            }
        }
        let count = phis.len();
        phis.retain(|&phi| folding.contains(&graph.back_value(phi)));
        if phis.len() == count {
            return folding;
        }
    }
}

/// Puts copies of the first trips before a loop.
fn peel(graph: &mut Graph, duplicator: &mut Duplicator, found: &Loop, trips: u64) -> Vec<Copies> {
    let phis: Vec<NodeId> = graph.phis(found.merge).collect();
    let all: Vec<_> = (0..trips).map(|_| duplicator.copy(graph, &found.blocks)).collect();
    let mut stage =
        Stage { control: found.entry, values: phis.iter().map(|&phi| graph.entry_value(phi)).collect() };
    for copies in &all {
        stage = chain(graph, found, &phis, copies, &stage);
    }
    // The header's poll describes the frame in terms of its phis, and so gives the loop's new entry a state.
    let poll = graph.successors(found.merge).next().filter(|&it| graph.op(it) == Op::Safepoint && trips == 1);
    if let Some(state) = poll.and_then(|poll| graph.state(poll)) {
        let before = graph.capacity();
        let state =
            substitute(graph, state, &mut phis.iter().copied().zip(stage.values.iter().copied()).collect());
        stage.control = graph.add(Op::LoopEntry, &[stage.control, state], Type::Void);
        (before..graph.capacity())
            .for_each(|index| duplicator.assign_block(graph, NodeId::new(index), stage.control));
    }
    graph.set_input(found.merge, 0, stage.control);
    phis.iter().zip(&stage.values).for_each(|(&phi, &value)| graph.set_input(phi, 1, value));
    all
}

fn unswitch(graph: &mut Graph, duplicator: &mut Duplicator, found: &Loop, test: NodeId) {
    let Op::If(probability) = graph.op(test) else { return };
    let copies = duplicator.copy(graph, &found.blocks);
    graph.position = graph.position_of(test);
    let condition = graph.condition(graph.condition_of(test));
    let state = graph.state(found.entry).expect("a loop entry has a state");
    let [if_true, if_false] = graph.fork(graph.control(found.entry), condition, probability.get());
    graph.set_input(found.entry, 0, if_true);
    let entry = graph.add(Op::LoopEntry, &[if_false, state], Type::Void);
    graph.set_input(copies.of(found.merge), 0, entry);
    graph.decide(test, true);
    graph.decide(copies.of(test), false);
}
