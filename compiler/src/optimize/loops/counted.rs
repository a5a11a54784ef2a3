//! Recognises loops that step a counter towards a limit.
//!
//! Whichever way it counts and however its test is written, such a loop stays while `sign * counter < bound`. That
//! is true only if nothing wraps on the way, which [`Counted::hazards`] spells out.

use seaway_vm::Reason;

use super::Loop;
use super::linear::Linear;
use crate::ir::{Binary, Graph, NodeId, Op, Range, Test, Type, Width};
use crate::optimize::control_order::ControlOrder;

const MAX_STRIDE: i64 = 1 << 10;
/// A long counter stays within this, so that sums with it do not overflow.
const LONG_LIMIT: i64 = 1 << 61;

pub(super) struct Counted {
    pub counter: NodeId,
    pub width: Width,
    pub first: NodeId,
    pub stride: i64,
    /// The `If` or `Guard` that ends the loop, and the value of its condition while the loop goes on.
    pub test: NodeId,
    pub stays_if: bool,
    /// The control node below which the test has passed.
    pub stay: NodeId,
    pub bound: Linear,
    /// What the test adds to the counter.
    pub lead: i64,
    limit: NodeId,
    /// It goes on until the counter equals the limit, and so must not start beyond it.
    pub tests_equality: bool,
}

impl Counted {
    pub(super) fn new(
        graph: &Graph,
        order: &mut ControlOrder,
        found: &Loop,
        accepts: impl Fn(&Counted) -> bool,
    ) -> Option<Counted> {
        if graph.inputs(found.merge).len() != 2 {
            return None;
        }
        let cfg = &order.cfg;
        let own = found
            .blocks
            .iter()
            .filter(|&&it| cfg.loops.innermost(it) == Some(found.header) && found.always_runs(cfg, it));
        let exit = |node: NodeId| match graph.op(node) {
            Op::Guard { trap, .. } if graph.traps[trap].speculation.reason != Reason::UntakenBranch => None,
            _ => found.exit(graph, cfg, node).map(|(stay, stays_if)| (node, stay, stays_if)),
        };
        let mut exits: Vec<_> =
            own.flat_map(|&block| cfg.control_nodes(block)).copied().filter_map(exit).collect();
        // A real exit says more about the trips than one that has never been taken.
        exits.sort_by_key(|exit| exit.0 == exit.1);
        exits.into_iter().filter_map(|exit| Counted::with_test(graph, order, found, exit)).find(accepts)
    }

    pub(super) fn with_test(
        graph: &Graph,
        order: &mut ControlOrder,
        found: &Loop,
        (test, stay, stays_if): (NodeId, NodeId, bool),
    ) -> Option<Counted> {
        let condition = graph.condition_of(test);
        let (Op::Compare(compare @ (Test::Less | Test::Equal)), &[a, b]) =
            (graph.op(condition), graph.inputs(condition))
        else {
            return None;
        };
        let counter_in = |node| {
            let (counter, lead) = graph.without_offset(node);
            let (stepped, stride) = found
                .has_phi(graph, counter)
                .then(|| graph.as_binary_with(Binary::Add, graph.back_value(counter)))??;
            let is_small = |it: i64| it.unsigned_abs() <= MAX_STRIDE as u64;
            (stepped == counter && is_small(stride) && is_small(lead)).then_some((counter, lead, stride))
        };
        let is_left = counter_in(a).is_some() && found.is_invariant(graph, order, b);
        let (tested, limit) = if is_left { (a, b) } else { (b, a) };
        let (counter, lead, stride) = counter_in(tested)?;
        if !found.is_invariant(graph, order, limit) {
            return None;
        }
        let Type::Integer(width, _) = graph.ty(counter) else { return None };
        let is_inclusive = match compare {
            Test::Equal if !stays_if && stride.abs() == 1 => false,
            Test::Less if (is_left == stays_if) == (stride > 0) => !stays_if,
            _ => return None,
        };
        let bound =
            Linear::exactly(graph, limit).offset(-lead).times(stride.signum()).offset(is_inclusive.into());
        let (first, tests_equality) = (graph.entry_value(counter), compare == Test::Equal);
        Some(Counted {
            counter,
            width,
            first,
            stride,
            test,
            stays_if,
            stay,
            bound,
            lead,
            limit,
            tests_equality,
        })
    }

    pub(super) fn sign(&self) -> i64 {
        self.stride.signum()
    }

    /// The one of two limits that the counter reaches first.
    pub(super) fn nearer(&self, graph: &mut Graph, a: NodeId, b: NodeId) -> NodeId {
        graph.binary(if self.stride > 0 { Binary::Min } else { Binary::Max }, a, b)
    }

    /// How far the counter has to go. The loop stays while some of this is left.
    pub(super) fn distance(&self, graph: &Graph) -> Linear {
        self.bound.clone().plus(-self.sign(), &Linear::exactly(graph, self.first))
    }

    /// The sums of which none may be negative for the loop to be counted.
    pub(super) fn hazards(&self, graph: &Graph) -> Vec<Linear> {
        let (first, sign) = (Linear::exactly(graph, self.first), self.sign());
        let within = |value: &Linear, range: Range| {
            [value.clone().offset(-range.low), value.times(-1).offset(range.high)]
        };
        let mut hazards = Vec::new();
        let (furthest, reach) =
            (self.bound.clone().offset(self.stride.abs() - 1).times(sign), self.lead.abs());
        if self.width == Width::Int {
            let range = Width::Int.range();
            let ahead = if self.lead.signum() == sign { reach } else { 0 };
            let end = if sign > 0 { range.high } else { -range.low };
            hazards.push(furthest.times(-sign).offset(end - ahead));
            hazards.extend(within(&first.offset(self.lead), range));
        } else {
            let range = Range::new(-LONG_LIMIT, LONG_LIMIT);
            hazards
                .extend([self.first, self.limit].into_iter().flat_map(|end| within(&Linear::of(end), range)));
        }
        hazards.extend(self.tests_equality.then(|| self.distance(graph)));
        hazards.retain(|hazard| hazard.extremes(graph).0 < 0);
        hazards
    }

    /// The values that the counter has at the header, once there is no hazard.
    pub(super) fn range(&self, graph: &Graph) -> Option<Range> {
        let (first, whole) = (graph.ty(self.first).range()?, self.width.range());
        let furthest =
            (self.bound.extremes(graph).1 + i128::from(self.stride.abs() - 1)) * i128::from(self.sign());
        let furthest = furthest.clamp(whole.low.into(), whole.high.into()) as i64;
        Some(if self.stride > 0 {
            Range::new(first.low, first.high.max(furthest))
        } else {
            Range::new(first.low.min(furthest), first.high)
        })
    }

    /// The counter's value on the last trip that passes the test, if any does.
    pub(super) fn last(&self, graph: &mut Graph) -> Linear {
        let (first, left) = (Linear::exactly(graph, self.first), self.distance(graph).offset(-1));
        let whole_strides = match self.stride.abs() {
            1 => left,
            stride => {
                let (left, divisor) =
                    (left.emit(graph, Width::Long), graph.constant(Width::Long.constant(stride)));
                let over = match stride.count_ones() {
                    1 => graph.binary_with(Binary::And, left, stride - 1),
                    _ => graph.make(Op::Remainder, &[Graph::START, left, divisor]),
                };
                self.distance(graph).offset(-1).plus(-1, &Linear::exactly(graph, over))
            }
        };
        first.plus(self.sign(), &whole_strides)
    }

    /// How many trips pass the test, if that is constant.
    pub(super) fn constant_trips(&self, graph: &Graph) -> Option<u64> {
        let distance =
            Some(self.distance(graph)).filter(|it| it.terms.is_empty() && self.hazards(graph).is_empty())?;
        Some((distance.constant.max(0) as u64).div_ceil(self.stride.unsigned_abs()))
    }
}
