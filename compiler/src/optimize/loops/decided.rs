//! The tests that a [main loop](super::main_loop) need not make, because it stops short of the first trip on which
//! one would fail. So it loses even the range checks that could not be made before the loop.

use seaway_vm::{Kind, Reason};

use super::Loop;
use super::counted::Counted;
use super::linear::Linear;
use super::main_loop::Limits;
use super::margins::{margins, usual_outcome};
use crate::ir::{Cause, Graph, NodeId, Op, Subject, Test};
use crate::optimize::control_order::ControlOrder;

/// A test must run this often for each entry to its loop, or working out where it fails costs more than making it.
const MIN_RUNS_OF_TEST: f32 = 6.0;

#[derive(Default)]
pub(super) struct Decided {
    /// The sums that must not be negative for the main loop to start.
    starts: Vec<Linear>,
    bounds: Vec<Linear>,
    /// With their outcomes.
    pub tests: Vec<(NodeId, bool)>,
}

impl Decided {
    /// Looks at the tests that are wanted, other than the loop's own.
    pub(super) fn new(
        graph: &Graph,
        order: &mut ControlOrder,
        (found, counted): (&Loop, &Counted),
        is_wanted: impl Fn(NodeId) -> bool,
    ) -> Decided {
        let often = MIN_RUNS_OF_TEST * order.frequency(order.at(found.entry));
        let is_frequent = |&node: &NodeId| {
            node != counted.test && order.frequency(order.at(node)) >= often && is_wanted(node)
        };
        let tests: Vec<NodeId> = found.control_nodes(&order.cfg).filter(is_frequent).collect();
        let mut decided = Decided::default();
        for test in tests {
            let Some(outcome) = usual_outcome(graph, test) else { continue };
            let Ok(margins) = margins(graph, order, (found, counted), graph.condition_of(test), outcome)
            else {
                continue;
            };
            // The limits are computed with no guard against overflow, which only sums of ints can do without.
            let is_int = |node| graph.ty(node).kind() == Kind::Int;
            if !is_int(counted.counter)
                || !margins.iter().flat_map(|it| &it.rest.terms).all(|term| is_int(term.0))
            {
                continue;
            }
            let (shrinking, growing): (Vec<_>, Vec<_>) =
                margins.into_iter().partition(|it| it.shrinks(counted));
            let at_start: Vec<Linear> =
                growing.iter().map(|it| it.at(&Linear::exactly(graph, counted.first))).collect();
            // A branch may well have its rare outcome on the first trips, and then the main loop would never run.
            let is_check = is_range_check(graph, test);
            let starts_well =
                |sum: &Linear| if is_check { sum.extremes(graph).1 >= 0 } else { sum.extremes(graph).0 >= 0 };
            if shrinking.iter().all(|it| it.factor.abs() == 1) && at_start.iter().all(starts_well) {
                decided.starts.extend(at_start.into_iter().filter(|sum| sum.extremes(graph).0 < 0));
                decided.bounds.extend(shrinking.into_iter().map(|it| it.rest.offset(1)));
                decided.tests.push((test, outcome));
            }
        }
        decided
    }

    pub(super) fn contains(&self, test: NodeId) -> bool {
        self.tests.iter().any(|it| it.0 == test)
    }

    /// For a main loop that is being built.
    pub(super) fn limits(&self, graph: &mut Graph) -> Limits {
        for &(test, _) in &self.tests {
            if is_range_check(graph, test) {
                graph.remark_on(test, Subject::Check(Reason::RangeCheck), Cause::FasterLoop);
            }
        }
        let conditions = self.starts.iter().map(|sum| !sum.is_negative(graph)).collect();
        Limits { conditions, bounds: self.bounds.clone() }
    }
}

fn is_range_check(graph: &Graph, test: NodeId) -> bool {
    graph.op(graph.condition_of(test)) == Op::Compare(Test::Below)
}
