//! Proves before a counted loop what would otherwise be checked on each of its trips.
//!
//! Three things are proved, each by guards in the pre-header that are not made again once they have failed: that the
//! counter does not wrap, that the indices which follow it stay within their arrays, and that the loop is short
//! enough to need no safepoint poll.

use seaway_vm::{Action, Kind, Reason};

use super::counted::Counted;
use super::linear::Linear;
use super::margins::{margins, misalignment};
use super::short::ShortLoops;
use super::{Loop, find_loops, meeting, rising};
use crate::ir::{Binary, Cause, Graph, NodeId, Op, OperandName, Position, Role, Subject, Test, Type, Width};
use crate::optimize::control_order::ControlOrder;
use crate::optimize::gvn::Gvn;

/// With fewer trips, the guards in the pre-header cost more than those that they replace.
const MIN_TRIPS: f32 = 2.0;

pub(in crate::optimize) fn run(graph: &mut Graph) {
    if !super::has_loops(graph) {
        return;
    }
    super::merge_latches(graph);
    let mut order = ControlOrder::new(graph.cfg());
    let mut gvn = Gvn::new(graph);
    let (first_new, mut polls) = (gvn.graph.capacity(), ShortLoops::default());
    for found in find_loops(gvn.graph, &order.cfg) {
        gvn.graph.position = gvn.graph.position_of(found.merge);
        meeting::limit_by_the_middle(&mut gvn, &order, &found);
        rising::bound_from_below(&mut gvn, &order, &found);
        let Some(counted) = Counted::new(gvn.graph, &mut order, &found, |_| true) else {
            gvn.graph.remark(Subject::Loop, Cause::NoCounter);
            polls.remove_if_bounded(&mut gvn, &mut order, &found);
            continue;
        };
        let mut prover = Prover { gvn: &mut gvn, order: &mut order, found: &found, counted: &counted };
        if prover.rule_out_wrapping() {
            prover.derive_other_counters();
            prover.remove_range_checks();
            let most = counted.distance(gvn.graph);
            polls.remove_if_short(&mut gvn, &order.cfg, &found, &most, counted.stride.abs());
        }
    }
    gvn.adopt(first_new);
    gvn.finish();
}

struct Prover<'a, 'g, 'vm> {
    gvn: &'a mut Gvn<'g, 'vm>,
    order: &'a mut ControlOrder,
    found: &'a Loop,
    counted: &'a Counted,
}

/// A sum that must not be negative, and the check on whose behalf it is tested.
struct Claim {
    sum: Linear,
    position: Position,
}

impl Prover<'_, '_, '_> {
    fn rule_out_wrapping(&mut self) -> bool {
        let (graph, counter) = (&mut *self.gvn.graph, self.counted.counter);
        let (hazards, position) = (self.counted.hazards(graph), graph.position_of(self.counted.test));
        let is_worth_it =
            self.found.trips(&self.order.cfg) >= MIN_TRIPS && !self.found.calls_often(graph, &self.order.cfg);
        let is_counted =
            hazards.is_empty() || (is_worth_it && graph.may_speculate(position, Reason::LoopLimit));
        if !is_counted {
            graph.remark(Subject::Loop, Cause::CounterMayWrap);
            return false;
        }
        graph.remark(Subject::Loop, Cause::SteppedCounter);
        graph.counted_loops.push((counter, self.counted.test));
        if let Some(range) = self.counted.range(graph) {
            let ty = graph.ty(counter).narrowed_by(&graph.lattice, Type::Integer(self.counted.width, range));
            self.gvn.set_type(counter, ty);
        }
        hazards
            .into_iter()
            .for_each(|sum| self.found.require(self.gvn.graph, &sum, position, Reason::LoopLimit));
        true
    }

    /// Writes an int that steps along with the counter in terms of the counter, so that its indices follow that too.
    fn derive_other_counters(&mut self) {
        let counted = self.counted;
        if counted.width != Width::Int {
            return;
        }
        let phis: Vec<NodeId> =
            self.gvn.graph.phis(self.found.merge).filter(|&phi| phi != counted.counter).collect();
        for phi in phis {
            let graph = &mut *self.gvn.graph;
            let stepped = (graph.ty(phi).kind() == Kind::Int)
                .then(|| graph.as_binary_with(Binary::Add, graph.back_value(phi)))
                .flatten();
            let Some((_, stride)) =
                stepped.filter(|&(from, stride)| from == phi && stride % counted.stride == 0)
            else {
                continue;
            };
            let ratio = stride / counted.stride;
            if ratio.unsigned_abs().is_power_of_two() && ratio.abs() <= 8 {
                let lead = Linear::wrapping(graph, graph.entry_value(phi))
                    .plus(-ratio, &Linear::wrapping(graph, counted.first));
                let lead = lead.emit(graph, Width::Int);
                let steps = graph.binary_with(Binary::Mul, counted.counter, ratio.abs());
                let derived = graph.binary(if ratio < 0 { Binary::Sub } else { Binary::Add }, lead, steps);
                self.gvn.replace(phi, derived);
                self.order.forget_values();
            }
        }
    }

    fn remove_range_checks(&mut self) {
        let is_guard = |node: &NodeId| {
            matches!(self.gvn.graph.op(*node), Op::Guard { .. }) && *node != self.counted.test
        };
        let guards: Vec<NodeId> = self.found.control_nodes(&self.order.cfg).filter(is_guard).collect();
        let mut claims: Vec<Claim> = Vec::new();
        for guard in guards {
            let Op::Guard { trap, .. } = self.gvn.graph.op(guard) else { continue };
            let subject = Subject::Check(self.gvn.graph.traps[trap].speculation.reason);
            let (sums, proof) = match self.predicate(guard) {
                Ok(predicate) => predicate,
                Err(reason) => {
                    reason.into_iter().for_each(|reason| self.gvn.graph.remark_on(guard, subject, reason));
                    continue;
                }
            };
            let cause = if sums.is_empty() { Cause::ProvedByTrips } else { Cause::DecidedByTrips };
            self.gvn.graph.remark_on(guard, subject, cause);
            for sum in sums {
                // Of two claims that differ by a constant, the lower implies the other.
                match claims.iter_mut().find(|claim| claim.sum.terms == sum.terms) {
                    Some(claim) if claim.sum.constant <= sum.constant => {}
                    Some(claim) => *claim = Claim { sum, position: self.gvn.graph.position_of(guard) },
                    None => claims.push(Claim { sum, position: self.gvn.graph.position_of(guard) }),
                }
            }
            self.widen_offsets(guard);
            self.release(guard, proof);
        }
        claims
            .iter()
            .for_each(|it| self.found.require(self.gvn.graph, &it.sum, it.position, Reason::Hoisted));
    }

    /// The sums that stand for a guard on all trips, and the node below which they do.
    fn predicate(&mut self, guard: NodeId) -> Result<(Vec<Linear>, NodeId), Option<Cause>> {
        let (graph, counted, found) = (&mut *self.gvn.graph, self.counted, self.found);
        let Op::Guard { expect, trap } = graph.op(guard) else { return Err(None) };
        let condition = graph.condition_of(guard);
        if graph.traps[trap].action == Action::Keep {
            return Err(None);
        }
        let is_range_check = graph.op(condition) == Op::Compare(Test::Below) && expect;
        let explain = |reason| is_range_check.then_some(reason);
        let misaligned =
            if expect { misalignment(graph, self.order, (found, counted), condition) } else { None };
        let margins = match misaligned {
            Some(_) => Vec::new(),
            None => margins(graph, self.order, (found, counted), condition, expect).map_err(explain)?,
        };
        let (order, at) = (&*self.order, self.order.at(guard));
        let is_after_test = order.dominates(order.at(counted.stay), at);
        if !(is_after_test || (counted.lead == counted.stride && found.always_runs(&order.cfg, at.block))) {
            return Err(explain(Cause::BeforeLoopTest));
        }
        let (first, last) = (Linear::exactly(graph, counted.first), counted.last(graph));
        let mut ends = Vec::from_iter(misaligned);
        for margin in margins {
            let shrinks = margin.shrinks(counted);
            // The trip that fails a test at the bottom has run the body, and so has the first.
            ends.extend((!shrinks || !is_after_test).then(|| margin.at(&first)));
            let step = if is_after_test { 0 } else { counted.stride };
            ends.extend(shrinks.then(|| margin.at(&last.clone().offset(step))));
        }
        ends.retain(|sum| sum.extremes(graph).0 < 0);
        let is_seldom = order.frequency(at) < order.frequency(order.at(found.entry)) * ends.len() as f32;
        let hazards: Option<Vec<_>> = ends.iter().map(|sum| sum.overflow_hazards(graph)).collect();
        ends.extend(hazards.ok_or(explain(Cause::IndexMayOverflow))?.concat());
        let refusal = match () {
            () if ends.is_empty() => None,
            () if is_seldom => Some(Cause::SeldomChecked),
            () if ends.iter().any(|sum| sum.extremes(graph).1 < 0) => Some(Cause::FailsOnLastTrip),
            () if !graph.may_speculate(graph.position_of(guard), Reason::Hoisted) => {
                Some(Cause::FailedWhenHoisted)
            }
            () => None,
        };
        refusal.map_or(Ok((ends, if is_after_test { counted.stay } else { found.merge })), |reason| {
            Err(explain(reason))
        })
    }

    /// The ints that a hoisted guard compares do not wrap. So the raw accesses below it can compute them as longs,
    /// and their addresses then follow the counter.
    fn widen_offsets(&mut self, guard: NodeId) {
        let graph = &mut *self.gvn.graph;
        let condition = graph.condition_of(guard);
        let mut compared = match (graph.op(condition), graph.inputs(condition)) {
            (Op::Compare(Test::Less), &[a, b]) => vec![a, b],
            (Op::Compare(Test::Below), &[index, _]) => vec![index],
            _ => return,
        };
        compared.retain(|&it| {
            graph.ty(it).kind() == Kind::Int && !self.found.is_invariant(graph, self.order, it)
        });
        let order = &*self.order;
        let is_below = |&node: &NodeId| {
            matches!(graph.op(node), Op::Raw(_)) && order.dominates(order.at(guard), order.at(node))
        };
        for access in self.found.control_nodes(&order.cfg).filter(is_below).collect::<Vec<_>>() {
            let offset = Linear::wrapping(graph, graph.index_of(access));
            let widened =
                offset.expanded(|term| compared.contains(&term).then(|| Linear::wrapping(graph, term)));
            if widened != offset {
                let widened = widened.emit(graph, Width::Long);
                graph.set_operand(access, OperandName::Index, widened);
            }
        }
    }

    /// Removes a guard, and lets what depended on it rise to `proof`.
    fn release(&mut self, guard: NodeId, proof: NodeId) {
        let graph = &mut *self.gvn.graph;
        // They rely on the guards in the pre-header too, and so must not follow the loop's test if that moves.
        let proof = if proof == self.found.merge { proof } else { self.order.anchor_after(graph, proof) };
        let is_pinned = |&(user, at): &(NodeId, usize)| {
            graph.role(user, at) == Role::Control && !graph.is_control_edge(user, at)
        };
        for (dependent, position) in graph.uses(guard).filter(is_pinned).collect::<Vec<_>>() {
            self.gvn.graph.set_input(dependent, position, proof);
            self.gvn.push(dependent);
        }
        if let Op::Guard { expect, .. } = self.gvn.graph.op(guard) {
            self.gvn.graph.assert_outcome(guard, expect);
        }
        self.gvn.bypass(guard);
    }
}
