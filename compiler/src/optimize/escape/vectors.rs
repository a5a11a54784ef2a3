//! Lets a loop carry a vector without its object, even if the first one is a constant, an argument or an OSR local.
//!
//! A web must be all allocations. But a vector has no identity, so the one that enters the loop can give way to a new
//! one with the same lanes, which escape analysis then removes with the rest.

use seaway_vm::{Action, Reason};

use crate::ir::{Bound, Cause, Graph, NodeId, ObjectShapeId, Op, Subject, Type};
use crate::optimize::gvn::Gvn;

/// How many phis to look through for an allocation.
const MAX_DEPTH: u32 = 3;

pub(super) fn box_loop_entries(graph: &mut Graph) {
    if graph.shapes.values().iter().all(|shape| shape.payload.is_none()) {
        return;
    }
    let carried = |phi| {
        let merge = (graph.op(phi) == Op::Phi).then(|| graph.control(phi))?;
        let entry = (graph.op(merge) == Op::Loop).then(|| graph.inputs(merge)[0])?;
        let shape = graph.back_values(phi).iter().find_map(|&value| box_behind(graph, value, MAX_DEPTH))?;
        let needs_box = box_behind(graph, graph.entry_value(phi), MAX_DEPTH).is_none();
        (graph.op(entry) == Op::LoopEntry && needs_box).then_some((phi, entry, shape))
    };
    let phis: Vec<(NodeId, NodeId, ObjectShapeId)> = graph.nodes().filter_map(carried).collect();
    let (first_new, mut gvn) = (graph.capacity(), Gvn::new(graph));
    for (phi, entry, shape) in phis {
        if box_entry(gvn.graph, phi, entry, shape).is_some() {
            gvn.push(phi);
        }
    }
    gvn.adopt(first_new);
    gvn.finish();
}

fn box_behind(graph: &Graph, value: NodeId, depth: u32) -> Option<ObjectShapeId> {
    let value = graph.uncast(value);
    match graph.op(value) {
        Op::Build(shape) => graph.shapes[shape].payload.map(|_| shape),
        Op::Phi if depth > 0 => {
            graph.values(value).iter().find_map(|&input| box_behind(graph, input, depth - 1))
        }
        _ => None,
    }
}

fn box_entry(graph: &mut Graph, phi: NodeId, entry: NodeId, shape: ObjectShapeId) -> Option<()> {
    let (bound, state) = (Bound::exactly(graph.shapes[shape].class), graph.state(entry)?);
    let (mut object, position) = (graph.entry_value(phi), graph.position_of(graph.control(phi)));
    graph.position = position;
    let fits = graph.test(Op::InstanceOf(bound), &[object]);
    if graph.handles_out_of_memory(entry, entry) || !Type::from(bound).implies(&graph.lattice, graph.ty(phi))
    {
        return None;
    }
    match graph.verdict(fits) {
        Some(true) => {}
        None if graph.may_speculate(position, Reason::Intrinsic) => {
            let trap = graph.trap_site(position, Reason::Intrinsic, Action::Recompile);
            let guard = graph.insert_before(
                entry,
                Op::Guard { expect: fits.expect, trap },
                &[fits.node, state],
                Type::Void,
            );
            object = graph.make(Op::Cast(bound), &[guard, object]);
        }
        _ => return None,
    }
    let vector = graph.insert_before(entry, Op::Unbox(shape), &[object], Type::Vector);
    let new = graph.insert_before(entry, Op::Build(shape), &[vector, state], bound.into());
    graph.set_input(phi, 1, new);
    graph.remark(Subject::Loop, Cause::CarriesVector);
    Some(())
}
