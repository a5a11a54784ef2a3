//! Takes the safepoint poll out of a loop that makes few trips, or that a guard before it can hold to few.

use rustc_hash::FxHashSet;
use seaway_vm::{Kind, Reason};

use super::Loop;
use super::linear::Linear;
use crate::ir::{Binary, Cause, Graph, NodeId, Op, Subject, Test, Unary};
use crate::optimize::control_order::ControlOrder;
use crate::optimize::gvn::Gvn;
use crate::schedule::{BlockId, Cfg};

/// No thread waits longer for a loop to reach a safepoint than this many trips take.
pub(super) const MOST_TRIPS_BETWEEN_POLLS: i64 = 1 << 14;
/// The same for a loop that calls native code, which may go through a whole array.
const MOST_NATIVE_TRIPS: i64 = 512;
/// A loop whose profile has more than this share of the most trips is not expected to be short.
const SHORT_SHARE: f32 = 0.25;
/// With fewer trips than this, the guard costs as much as the polls.
const MIN_GUARDED_TRIPS: f32 = 1.5;

/// Decides which loops lose their polls. Inner loops must be offered first.
#[derive(Default)]
pub(super) struct ShortLoops {
    /// The headers that have lost their polls. The loops around them keep theirs, or the waits would multiply.
    without_polls: FxHashSet<BlockId>,
}

impl ShortLoops {
    /// Removes the poll of a loop whose every trip uses up at least `step` of `distance`, if that makes it short.
    pub(super) fn remove_if_short(
        &mut self,
        gvn: &mut Gvn,
        cfg: &Cfg,
        found: &Loop,
        distance: &Linear,
        step: i64,
    ) {
        let graph = &mut *gvn.graph;
        // A Java call polls. Where most trips make one, the loop's own poll costs little, or goes without a guard.
        let is_candidate = || {
            found.blocks.iter().all(|block| !self.without_polls.contains(block))
                && !cfg.loops.is_irreducible
                && !found.calls_often(graph, cfg)
        };
        let Some(poll) = found.poll(graph, cfg) else { return };
        if !is_candidate() {
            return;
        }
        let calls_native_code = found.control_nodes(cfg).any(|node| matches!(graph.op(node), Op::Native(_)));
        let most_trips = if calls_native_code { MOST_NATIVE_TRIPS } else { MOST_TRIPS_BETWEEN_POLLS };
        let (position, spare) = (graph.position_of(poll), distance.times(-1).offset(most_trips * step));
        // The loop that an OSR entry is in has already run for long.
        let is_running =
            graph.request.osr_bci == Some(position.bci) && graph.scopes[position.scope].caller.is_none();
        let (least, most) = spare.extremes(graph);
        let seems_short = !is_running
            && (MIN_GUARDED_TRIPS..most_trips as f32 * SHORT_SHARE).contains(&found.trips(cfg))
            && most >= 0;
        if least >= 0 || (seems_short && graph.may_speculate(position, Reason::LoopLimit)) {
            graph.remark_on(poll, Subject::Poll, Cause::ShortLoop);
            found.require(graph, &spare, position, Reason::LoopLimit);
            gvn.bypass(poll);
            self.without_polls.insert(found.header);
        }
    }

    /// Removes the poll of a loop that is not counted, if some test bounds its trips.
    pub(super) fn remove_if_bounded(&mut self, gvn: &mut Gvn, order: &mut ControlOrder, found: &Loop) {
        let tests = found.certain_nodes(&order.cfg);
        let Some((trips, step)) =
            tests.into_iter().find_map(|test| most_trips(gvn.graph, order, found, test))
        else {
            return;
        };
        let position = gvn.graph.position_of(found.merge);
        if step.is_some() && !gvn.graph.may_speculate(position, Reason::LoopLimit) {
            return;
        }
        self.remove_if_short(gvn, &order.cfg, found, &trips, 1);
        if let Some(step) = step.filter(|_| self.without_polls.contains(&found.header)) {
            let is_not_zero = unsigned(gvn.graph, step).offset(-1);
            found.require(gvn.graph, &is_not_zero, position, Reason::LoopLimit);
        }
    }
}

/// How many trips can pass a test that each of them makes, perhaps with a step that must not be zero for that.
fn most_trips(
    graph: &mut Graph,
    order: &mut ControlOrder,
    found: &Loop,
    test: NodeId,
) -> Option<(Linear, Option<NodeId>)> {
    let (_, stays_if) = found.exit(graph, &order.cfg, test)?;
    let condition = graph.condition_of(test);
    let (Op::Compare(compare), &[a, b]) = (graph.op(condition), graph.inputs(condition)) else { return None };
    let back_values = |phi: NodeId| found.has_phi(graph, phi).then(|| graph.back_values(phi));
    match (compare, stays_if) {
        (Test::Below, true) if found.is_invariant(graph, order, b) && graph.ty(b).kind() == Kind::Int => {
            let (index, _) = graph.without_offset(a);
            let moves = |sign| {
                Some(back_values(index)?.iter().all(|&next| direction(graph, index, next) == Some(sign)))
            };
            if moves(1)? || moves(-1)? {
                return Some((unsigned(graph, b), None));
            }
            let &[next] = back_values(index)? else { return None };
            let step = step_of(graph, index, next).filter(|&step| found.is_invariant(graph, order, step))?;
            Some((unsigned(graph, b), Some(step)))
        }
        (Test::Equal, false) | (Test::Less, true) => {
            let (value, zero) = if compare == Test::Equal { (a, b) } else { (b, a) };
            let shrinks = back_values(value)?.iter().all(|&next| loses_a_bit(graph, value, next));
            (shrinks && graph.integer(zero) == Some(0)).then(|| (Linear::default().offset(64), None))
        }
        _ => None,
    }
}

/// The length of a new array is what it was made from, whose type may allow any int.
fn unsigned(graph: &mut Graph, int: NodeId) -> Linear {
    let long = graph.unary(Unary::Convert(Kind::Long), int);
    let unsigned = graph.binary_with(Binary::And, long, u32::MAX.into());
    Linear::exactly(graph, unsigned)
}

/// 1 or -1, if `next` is `index` plus a step that always has this sign. A sum that wraps fails the range check.
fn direction(graph: &Graph, index: NodeId, next: NodeId) -> Option<i64> {
    let step = graph.ty(step_of(graph, index, next)?).range()?;
    (!step.contains(0)).then_some(step.low.signum())
}

fn step_of(graph: &Graph, index: NodeId, next: NodeId) -> Option<NodeId> {
    let (Op::Binary(Binary::Add), &[a, b]) = (graph.op(next), graph.inputs(next)) else { return None };
    [(a, b), (b, a)].into_iter().find(|operands| operands.0 == index).map(|operands| operands.1)
}

fn loses_a_bit(graph: &Graph, value: NodeId, next: NodeId) -> bool {
    let is_one_less = |node| graph.as_binary_with(Binary::Add, node) == Some((value, -1));
    match (graph.op(next), graph.values(next)) {
        (Op::Binary(Binary::And), &[a, b]) => {
            (a == value && is_one_less(b)) || (b == value && is_one_less(a))
        }
        (Op::Binary(Binary::Ushr | Binary::Shl), &[a, b]) => {
            a == value && graph.integer(b).is_some_and(|count| count % 32 != 0)
        }
        (Op::Quotient, &[a, b]) => a == value && graph.integer(b).is_some_and(|divisor| divisor > 1),
        _ => false,
    }
}
