//! Unrolls small counted loops, and takes the polls out of long ones by running them in strips.

use super::counted::Counted;
use super::decided::Decided;
use super::linear::Linear;
use super::main_loop::{MainLoop, Stage};
use super::{Loop, chains, counted_loops};
use crate::id::Id;
use crate::ir::{Binary, Cause, Graph, NodeId, Op, OperandName, Subject, Width};
use crate::optimize::control_order::ControlOrder;
use crate::optimize::duplicate::{Copies, Duplicator};
use crate::optimize::gvn::Gvn;
use crate::schedule::{Cfg, Placement, Schedule};

/// The most instructions that all the trips of one round may have together.
const MAX_ROUND_SIZE: u32 = 72;
const MAX_FACTOR: u32 = 8;
/// The part of a trip's size that a round has only once: its step, its test and its branch.
const OVERHEAD: u32 = 3;
/// A larger loop does not notice its poll.
const MAX_STRIP_MINED_SIZE: u32 = 40;
/// A round must be this small a part of the usual trips, or the trips left over would be most of the work.
const MIN_ROUNDS: f32 = 3.5;
/// The header must run this often for each entry to the method.
const MIN_FREQUENCY: f32 = 4.0;

pub(in crate::optimize) fn run(graph: &mut Graph) {
    if graph.counted_loops.is_empty() {
        return;
    }
    let mut order = ControlOrder::new(graph.cfg());
    let mut loops = counted_loops(graph, &mut order);
    loops.retain(|(found, _)| {
        let refusal = match () {
            () if found
                .runs_per_trip(graph, &order.cfg, |op| op.is_call() || matches!(op, Op::Native(_)))
                > 0.0 =>
            {
                Cause::MakesCall
            }
            () if order.cfg.blocks[found.header].frequency < MIN_FREQUENCY => Cause::SeldomRuns,
            () if found.trips(&order.cfg) < 2.0 * MIN_ROUNDS => Cause::TooFewTripsToUnroll,
            () => return true,
        };
        graph.remark_on(found.merge, Subject::Loop, refusal);
        false
    });
    if loops.is_empty() {
        return;
    }
    // A phi that nothing needs would have no copy.
    graph.sweep();
    let (schedule, mut plans) = (Schedule::new(graph, Placement::Cheapest), Vec::new());
    for (found, counted) in loops {
        match choose_factor(graph, &schedule, &found) {
            Some(factor) => {
                let decided = Decided::new(graph, &mut order, (&found, &counted), |_| true);
                plans.push(Plan { found, counted, factor, decided });
            }
            None => graph.remark_on(found.merge, Subject::Loop, Cause::TooLargeToUnroll),
        }
    }
    if plans.is_empty() {
        return;
    }
    let sizes: Vec<u32> = plans
        .iter()
        .map(|plan| plan.factor * plan.found.size(graph, &schedule).saturating_sub(OVERHEAD))
        .collect();
    let (first_new, mut duplicator) = (graph.capacity(), Duplicator::new(graph, &schedule));
    let mut doomed = Vec::new();
    let rounds: Vec<Round> =
        plans.iter().map(|plan| unroll(graph, &mut duplicator, &schedule.cfg, plan, &mut doomed)).collect();
    let mut gvn = Gvn::new(graph);
    duplicator.finish(&mut gvn);
    doomed.into_iter().for_each(|poll| gvn.bypass(poll));
    gvn.finish();
    share_indices(graph, first_new, &rounds);
    let mut gvn = Gvn::new(graph);
    for (round, size) in rounds.iter().zip(sizes) {
        // A round that turned out to be the only one is no loop any more.
        if gvn.graph.op(round.header) == Op::Loop {
            chains::shorten(&mut gvn, round.header, size);
        }
    }
    gvn.finish();
}

struct Plan {
    found: Loop,
    counted: Counted,
    factor: u32,
    decided: Decided,
}

/// An unrolled loop's counter, and how far each round takes it. Within the loop, no part of that step wraps.
struct Round {
    header: NodeId,
    counter: NodeId,
    step: i64,
}

impl Round {
    fn exactly(&self, graph: &Graph, node: NodeId) -> Option<Linear> {
        let (counter, lead) = graph.as_binary_with(Binary::Add, node)?;
        let is_on_the_way = (self.step.min(0)..=self.step.max(0)).contains(&lead);
        (counter == self.counter && is_on_the_way).then(|| Linear::of(counter).offset(lead))
    }
}

fn choose_factor(graph: &Graph, schedule: &Schedule, found: &Loop) -> Option<u32> {
    let (cfg, size) = (&schedule.cfg, found.size(graph, schedule));
    let fits =
        |&factor: &u32| factor * size <= MAX_ROUND_SIZE && found.trips(cfg) >= MIN_ROUNDS * factor as f32;
    let factor =
        std::iter::successors(Some(MAX_FACTOR), |&factor| (factor > 2).then_some(factor / 2)).find(fits);
    let is_worth_strips =
        found.poll(graph, cfg).is_some() && size <= MAX_STRIP_MINED_SIZE && found.trips(cfg) > 100.0;
    factor.or(is_worth_strips.then_some(1))
}

/// Adds to `doomed` the polls that are no longer needed.
fn unroll(
    graph: &mut Graph,
    duplicator: &mut Duplicator,
    cfg: &Cfg,
    plan: &Plan,
    doomed: &mut Vec<NodeId>,
) -> Round {
    let (found, counted, factor) = (&plan.found, &plan.counted, plan.factor);
    graph.position = graph.position_of(found.merge);
    graph.remark(Subject::Loop, if factor > 1 { Cause::SmallLoop } else { Cause::SmallLoopWithPoll });
    let poll = found.poll(graph, cfg);
    let trips: Vec<Copies> = (0..factor).map(|_| duplicator.copy(graph, &found.blocks)).collect();
    graph.position = graph.position_of(found.merge);
    let before = graph.capacity();
    let limits = plan.decided.limits(graph);
    if limits.is_empty() {
        doomed.extend(poll);
    }
    let mut main = MainLoop::new(graph, found, counted, factor, found.trips(cfg), &limits);
    if let Some(poll) = poll {
        main.open_strips(graph, poll);
    }
    let (header, exit) = main.open(graph);
    let round = Round { header, counter: main.counter(), step: i64::from(factor) * counted.stride };
    (before..graph.capacity())
        .for_each(|index| duplicator.assign_block(graph, NodeId::new(index), found.entry));
    for copies in &trips {
        main.stage = chain(graph, found, &main.phis, copies, &main.stage);
        graph.decide(copies.of(counted.test), counted.stays_if);
        plan.decided.tests.iter().for_each(|&(test, outcome)| graph.decide(copies.of(test), outcome));
        doomed.extend(poll.map(|poll| copies.of(poll)));
    }
    main.close(graph, exit);
    main.finish(graph, factor as f32 / 2.0);
    round
}

/// Turns a copy of a loop into one trip that starts at a stage, and gives the stage at its end.
pub(super) fn chain(
    graph: &mut Graph,
    found: &Loop,
    phis: &[NodeId],
    copies: &Copies,
    start: &Stage,
) -> Stage {
    let header = copies.of(found.merge);
    let &[_, latch] = graph.inputs(header) else { unreachable!("the loop has one back edge") };
    let end =
        Stage { control: latch, values: phis.iter().map(|&phi| graph.back_value(copies.of(phi))).collect() };
    graph.rewrite_op(header, Op::Region);
    graph.set_inputs(header, &[start.control]);
    phis.iter()
        .zip(&start.values)
        .for_each(|(&phi, &value)| graph.set_inputs(copies.of(phi), &[header, value]));
    end
}

/// Moves the constants of the new trips' indices outward, so that neighbouring elements share one address.
fn share_indices(graph: &mut Graph, first_new: usize, rounds: &[Round]) {
    let (nodes, mut gvn) = (first_new..graph.capacity(), Gvn::new(graph));
    for node in nodes.map(NodeId::new) {
        let (index, width) = match gvn.graph.access(node).and_then(|access| access.index) {
            Some(index) => (index, Width::Int),
            None if matches!(gvn.graph.op(node), Op::Raw(_)) => (gvn.graph.index_of(node), Width::Long),
            None => continue,
        };
        // One that is still checked has to be computed anyway.
        if gvn.graph.users(index).any(|user| matches!(gvn.graph.op(user), Op::Compare(_))) {
            continue;
        }
        gvn.graph.position = gvn.graph.position_of(node);
        let exactly = |term| rounds.iter().find_map(|round| round.exactly(gvn.graph, term));
        let shared = Linear::wrapping(gvn.graph, index).expanded(exactly).emit(gvn.graph, width);
        if shared != index {
            gvn.graph.set_operand(node, OperandName::Index, shared);
            // The new form may have a wider range, where it was the range that made the access safe.
            if gvn.graph.lacks_proof(node) {
                gvn.graph.set_operand(node, OperandName::Index, index);
            }
            gvn.push(index);
        }
    }
    gvn.finish();
}
