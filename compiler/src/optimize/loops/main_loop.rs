//! Puts a fast loop, which makes several trips at a time, in front of a counted one.
//!
//! The original stays behind it, takes over its values, and makes the trips that are left. So the fast loop needs no
//! exit test between its trips and no code for odd counts. It has no safepoint poll either. If the original had one,
//! the fast loop runs in strips, inside an outer loop that polls.

use rustc_hash::FxHashMap;
use seaway_vm::bytecode::Relation;

use super::counted::Counted;
use super::linear::Linear;
use super::short::MOST_TRIPS_BETWEEN_POLLS;
use super::{Loop, substitute};
use crate::fold::Condition;
use crate::ir::{Binary, Graph, NodeId, Op, Probability, Type};

/// A point in the control flow, with a value for each of the original's phis.
#[derive(Clone)]
pub(super) struct Stage {
    pub control: NodeId,
    pub values: Vec<NodeId>,
}

/// What the fast loop needs besides the original's own test.
#[derive(Default)]
pub(super) struct Limits {
    /// It does not run at all unless these hold.
    pub conditions: Vec<Condition>,
    /// More limits on the counter, in the form of [`Counted::bound`].
    pub bounds: Vec<Linear>,
}

impl Limits {
    /// Whether the original makes only the trips that fill no round, and so needs no poll.
    pub(super) fn is_empty(&self) -> bool {
        self.conditions.is_empty() && self.bounds.is_empty()
    }
}

pub(super) struct MainLoop<'a> {
    found: &'a Loop,
    counted: &'a Counted,
    /// The phis of the original's header.
    pub phis: Vec<NodeId>,
    /// Where to go on building.
    pub stage: Stage,
    /// The counter must be short of this for one more round to fit.
    limit: NodeId,
    rounds: f32,
    /// The headers that are still open, innermost last.
    headers: Vec<Stage>,
}

impl<'a> MainLoop<'a> {
    /// Each round makes `factor` of the original's `trips`.
    pub(super) fn new(
        graph: &mut Graph,
        found: &'a Loop,
        counted: &'a Counted,
        factor: u32,
        trips: f32,
        limits: &Limits,
    ) -> Self {
        let phis: Vec<NodeId> = graph.phis(found.merge).collect();
        let stage = Stage {
            control: graph.inputs(found.merge)[0],
            values: phis.iter().map(|&phi| graph.entry_value(phi)).collect(),
        };
        let limit_of = |graph: &mut Graph, bound: &Linear| {
            let short = bound.clone().offset(-i64::from(factor - 1) * counted.stride.abs());
            short.times(counted.sign()).emit_clamped(graph, counted.width)
        };
        let mut limit = limit_of(graph, &counted.bound);
        for bound in &limits.bounds {
            let other = limit_of(graph, bound);
            limit = counted.nearer(graph, limit, other);
        }
        for &condition in &limits.conditions {
            limit = graph.select(condition, limit, counted.first);
        }
        MainLoop {
            found,
            counted,
            phis,
            stage,
            limit,
            rounds: (trips / factor as f32).max(1.0),
            headers: Vec::new(),
        }
    }

    /// Opens the outer loop, with a poll like the original's.
    pub(super) fn open_strips(&mut self, graph: &mut Graph, poll: NodeId) {
        self.open_header(graph);
        let state =
            substitute(graph, graph.state(poll).expect("a poll has a state"), &mut self.replacements());
        self.stage.control = graph.add(Op::Safepoint, &[self.stage.control, state], Type::Void);
    }

    /// Opens the fast loop. Gives its header, and its exit.
    pub(super) fn open(&mut self, graph: &mut Graph) -> (NodeId, Stage) {
        let mut limit = self.limit;
        if !self.headers.is_empty() {
            let end = Linear::of(self.counter()).offset(MOST_TRIPS_BETWEEN_POLLS * self.counted.stride);
            let end = end.emit_clamped(graph, self.counted.width);
            limit = self.counted.nearer(graph, limit, end);
        }
        let header = self.open_header(graph);
        let exit = self.test(graph, limit, self.rounds / (self.rounds + 1.0));
        (header, exit)
    }

    /// Leaves a round to the original unless a condition holds. The round must have done nothing so far.
    pub(super) fn leave_unless(&mut self, graph: &mut Graph, stays: Condition, exit: &mut Stage) {
        let [on, out] = graph.fork(self.stage.control, stays, self.rounds / (self.rounds + 1.0));
        self.stage.control = on;
        exit.control = graph.add(Op::Region, &[exit.control, out], Type::Void);
        // The strips must end here too.
        let (counter, ty) = (self.counter(), Type::Integer(self.counted.width, self.counted.width.range()));
        self.limit = graph.add(Op::Phi, &[exit.control, self.limit, counter], ty);
    }

    /// Closes the innermost open loop, and goes on from its exit.
    pub(super) fn close(&mut self, graph: &mut Graph, exit: Stage) {
        let header = self.headers.pop().expect("a loop is open");
        graph.push_input(header.control, self.stage.control);
        header.values.iter().zip(&self.stage.values).for_each(|(&phi, &value)| graph.push_input(phi, value));
        self.stage = exit;
    }

    /// Hands over to the original, which is expected to make some more `trips`.
    pub(super) fn finish(mut self, graph: &mut Graph, trips: f32) {
        if !self.headers.is_empty() {
            let exit = self.test(graph, self.limit, 0.1);
            self.close(graph, exit);
        }
        graph.set_input(self.found.merge, 0, self.stage.control);
        self.phis.iter().zip(&self.stage.values).for_each(|(&phi, &value)| graph.set_input(phi, 1, value));
        if let Op::If(_) = graph.op(self.counted.test) {
            let stays = trips / (trips + 1.0);
            graph.rewrite_op(
                self.counted.test,
                Op::If(Probability::new(if self.counted.stays_if { stays } else { 1.0 - stays })),
            );
        }
    }

    /// From the original's header to the innermost open one, and from each of its phis to the value here. A phi
    /// may have become a cast that depends on the header.
    pub(super) fn replacements(&self) -> FxHashMap<NodeId, NodeId> {
        let header = self.headers.last().map(|header| (self.found.merge, header.control));
        self.phis.iter().copied().zip(self.stage.values.iter().copied()).chain(header).collect()
    }

    pub(super) fn value_mut(&mut self, phi: NodeId) -> &mut NodeId {
        let at = self.phis.iter().position(|&it| it == phi).expect("a phi of the header");
        &mut self.stage.values[at]
    }

    pub(super) fn counter(&mut self) -> NodeId {
        *self.value_mut(self.counted.counter)
    }

    /// How far the counter may still rise.
    pub(super) fn distance_to_limit(&mut self, graph: &mut Graph) -> NodeId {
        graph.binary(Binary::Sub, self.limit, self.counter())
    }

    fn open_header(&mut self, graph: &mut Graph) -> NodeId {
        let header = graph.add(Op::Loop, &[self.stage.control], Type::Void);
        self.stage.control = header;
        for (&phi, value) in self.phis.iter().zip(&mut self.stage.values) {
            *value = graph.add(graph.op(phi), &[header, *value], graph.ty(phi));
        }
        self.headers.push(self.stage.clone());
        header
    }

    /// Goes on where the counter is short of a limit, and gives the other branch.
    fn test(&mut self, graph: &mut Graph, limit: NodeId, probability: f32) -> Stage {
        let goes_on = graph.relation(
            if self.counted.stride > 0 { Relation::Lt } else { Relation::Gt },
            self.counter(),
            limit,
        );
        let [on, out] = graph.fork(self.stage.control, goes_on, probability);
        self.stage.control = on;
        Stage { control: out, values: self.stage.values.clone() }
    }
}
