//! Makes the offset of a raw access to an array follow its loop's counter, although an int in it might wrap.
//!
//! An access that every trip makes is within its array on each. So the int cannot jump by 2^32 from one trip to the
//! next, and stays at its first value plus its steps.

use rustc_hash::FxHashMap;
use seaway_vm::Kind;

use super::counted::Counted;
use super::linear::Linear;
use super::{Loop, counted_loops};
use crate::ir::{Cause, Graph, NodeId, Op, OperandName, Subject, Width};
use crate::optimize::control_order::ControlOrder;
use crate::optimize::gvn::Gvn;

/// `accesses` are raw ones that stand for loads or stores of elements.
pub(in crate::optimize) fn follow_counters(graph: &mut Graph, accesses: &[NodeId]) {
    if accesses.is_empty() || graph.counted_loops.is_empty() {
        return;
    }
    let mut order = ControlOrder::new(graph.cfg());
    let mut plans = FxHashMap::default();
    for (found, counted) in counted_loops(graph, &mut order) {
        for access in found.certain_nodes(&order.cfg).into_iter().filter(|node| accesses.contains(node)) {
            plans.extend(plan(graph, &mut order, (&found, &counted), access).map(|plan| (access, plan)));
        }
    }
    let first_new = graph.capacity();
    let mut gvn = Gvn::new(graph);
    for &access in accesses {
        let Some(Plan { rest, factor, first }) = plans.remove(&access) else { continue };
        gvn.push_inputs(access);
        let graph = &mut *gvn.graph;
        graph.position = graph.position_of(access);
        graph.remark(Subject::Loop, Cause::OffsetCannotWrap);
        let first = first.emit(graph, Width::Int);
        let offset = rest.plus(factor, &Linear::exactly(graph, first)).emit(graph, Width::Long);
        graph.set_operand(access, OperandName::Index, offset);
    }
    gvn.adopt(first_new);
    gvn.finish();
}

/// The offset is `rest`, plus `factor` times the int that has the low bits of `first`.
struct Plan {
    rest: Linear,
    factor: i64,
    first: Linear,
}

fn plan(
    graph: &Graph,
    order: &mut ControlOrder,
    (found, counted): (&Loop, &Counted),
    access: NodeId,
) -> Option<Plan> {
    let Op::Raw(raw) = graph.op(access) else { return None };
    let mut rest = Linear::wrapping(graph, graph.index_of(access));
    let varying: Vec<_> =
        rest.terms.iter().filter(|term| !found.is_invariant(graph, order, term.0)).collect();
    let &[&(int, factor)] = &varying[..] else { return None };
    let mut index = Linear::wrapping(graph, int);
    let step = index.take(counted.counter);
    let element = i64::from(graph.vm.runtime().size_of(graph.slices[raw.slice].declared.kind));
    let is_stepped = graph.ty(int).kind() == Kind::Int
        && int != counted.counter
        && counted.width == Width::Int
        && factor.abs() >= element
        && index.terms.iter().all(|term| found.is_invariant(graph, order, term.0));
    is_stepped.then(|| {
        rest.take(int);
        let progress = Linear::of(counted.counter).plus(-1, &Linear::exactly(graph, counted.first));
        let first = index.plus(step, &Linear::wrapping(graph, counted.first));
        Plan { rest: rest.plus(factor * step, &progress), factor, first }
    })
}
