//! Expands the objects of the Vector API that are still needed into what they are: an object that holds an array.

use rustc_hash::FxHashMap;
use seaway_vm::{Constant, Kind};

use super::control_order::ControlOrder;
use crate::ir::{
    Binary, Bound, Cause, Graph, Lane, NodeId, ObjectCell, ObjectShape, ObjectShapeId, Op, Payload,
    RawAccess, RawAction, Slice, Subject, Type, VectorOp,
};

pub(super) fn expand(graph: &mut Graph) {
    let boxes: Vec<(ObjectShapeId, Payload)> =
        graph.shapes.iter().filter_map(|(id, shape)| Some((id, shape.payload?))).collect();
    if boxes.is_empty() {
        return;
    }
    hoist_unboxing(graph);
    let mut arrays = FxHashMap::default();
    for node in graph.nodes().collect::<Vec<_>>() {
        let (Op::Build(shape) | Op::Snapshot(shape) | Op::Unbox(shape)) = graph.op(node) else { continue };
        let Some(payload) = graph.shapes[shape].payload else { continue };
        graph.position = graph.position_of(node);
        if let Op::Unbox(_) = graph.op(node) {
            unbox(graph, node, graph.shapes[shape].cells[0].slice, payload);
        } else {
            let array = *arrays.entry(shape).or_insert_with(|| array_shape(graph, payload));
            give_array(graph, node, array, payload);
        }
    }
    boxes.into_iter().for_each(|(shape, _)| graph.shapes[shape].payload = None);
}

/// A vector never changes, so one that is older than a loop is read before it.
fn hoist_unboxing(graph: &mut Graph) {
    let mut order = ControlOrder::new(graph.cfg());
    let cfg = order.cfg.clone();
    let mut merge_around = |node| {
        let header = cfg.loops.innermost(cfg.block_of(node))?;
        let (before, origin) =
            (cfg.blocks[header].predecessors[0], order.earliest(graph, graph.object_of(node)).block);
        let is_invariant = !cfg.loops.contains(header, before) && cfg.dominators.dominates(origin, before);
        (is_invariant && cfg.dominators.dominates(before, cfg.block_of(node)))
            .then(|| (node, cfg.head(header)))
    };
    let unboxings = cfg.chain.iter().copied().filter(|&node| matches!(graph.op(node), Op::Unbox(_)));
    let mut hoisted = FxHashMap::default();
    for (node, merge) in unboxings.filter_map(&mut merge_around).collect::<Vec<_>>() {
        let (op, object) = (graph.op(node), graph.object_of(node));
        graph.position = graph.position_of(node);
        let vector = *hoisted.entry((merge, object)).or_insert_with(|| {
            let vector = graph.add(op, &[graph.inputs(merge)[0], object], Type::Vector);
            graph.set_input(merge, 0, vector);
            vector
        });
        graph.remark_on(node, Subject::Load, Cause::ImmutableVector);
        give_way(graph, node, graph.control(node), vector);
    }
}

/// Leaves an anchor below `control` in place of an `Unbox`.
fn give_way(graph: &mut Graph, unbox: NodeId, control: NodeId, vector: NodeId) {
    graph.replace_value(unbox, vector);
    graph.rewrite_op(unbox, Op::Anchor);
    graph.set_inputs(unbox, &[control]);
    graph.set_type(unbox, Type::Void);
}

fn element_kind(graph: &Graph, payload: Payload) -> Kind {
    graph.vm.class(payload.array).component.expect("a payload is an array").kind
}

fn array_shape(graph: &mut Graph, payload: Payload) -> ObjectShapeId {
    let (slice, length) = (graph.element_slice(element_kind(graph, payload)), payload.shape.count());
    graph.shapes.push(ObjectShape {
        class: payload.array,
        array_length: Some(length),
        cells: (0..length).map(|index| ObjectCell { slice, index }).collect(),
        box_cache: None,
        is_constructed: true,
        payload: None,
    })
}

/// Puts an array of its lanes in place of the vector that a `Build` or a `Snapshot` holds.
fn give_array(graph: &mut Graph, node: NodeId, array: ObjectShapeId, payload: Payload) {
    let (vector, state) = (graph.values(node)[0], graph.state(node).expect("it has a state"));
    let mut inputs: Vec<NodeId> =
        (0..payload.shape.count()).map(|number| element(graph, payload, vector, number)).collect();
    inputs.push(state);
    let ty = Bound::exactly(payload.array).into();
    if let Op::Build(_) = graph.op(node) {
        let array = graph.insert_before(node, Op::Build(array), &inputs, ty);
        graph.set_inputs(node, &[array, array, state]);
    } else {
        let name = graph.intern(Op::Virtual(array), &[], ty);
        let described = graph.add(Op::Snapshot(array), &inputs, Type::Void);
        graph.set_inputs(node, &[name, described]);
    }
}

/// It is shared with nothing, so that it is computed only where it is needed, which may be on the way to a trap.
fn element(graph: &mut Graph, payload: Payload, vector: NodeId, number: u32) -> NodeId {
    let kind = element_kind(graph, payload);
    let shape = payload.shape.with(Lane::of(kind));
    let number = number * payload.shape.lane.bits() / shape.lane.bits();
    let ty = Type::of_kind(graph.vm, shape.lane.kind());
    let lane = graph.add(Op::Vector(VectorOp::Extract(number as u8), shape), &[vector], ty);
    if kind == Kind::Boolean { graph.binary_with(Binary::And, lane, 1) } else { lane }
}

/// The loads are raw, since those need no state of memory.
fn unbox(graph: &mut Graph, node: NodeId, field: Slice, payload: Payload) {
    let (object, kind) = (graph.object_of(node), element_kind(graph, payload));
    let long = |graph: &mut Graph, offset: u32| graph.constant(Constant::Long(offset.into()));
    let load = RawAccess { action: RawAction::Load, kind: Kind::Reference, is_ordered: false, slice: field };
    let inputs = [object, long(graph, graph.slices[field].offset)];
    let array = graph.insert_before(node, Op::Raw(load), &inputs, Bound::exactly(payload.array).into());

    let slice = graph.element_slice(kind);
    let (mut control, address) = (array, [array, long(graph, graph.slices[slice].offset)]);
    let vector = match kind {
        // Every array is padded to 8 bytes, so even the shortest has the 4 that this may read.
        Kind::Boolean => graph.load_mask(&mut control, payload.shape, slice, address),
        Kind::Byte => graph.load_bytes(&mut control, payload.shape, slice, address),
        _ => {
            let action = RawAction::LoadVector(payload.shape.bytes);
            let load = Op::Raw(RawAccess { action, kind, is_ordered: false, slice });
            control = graph.add(load, &[control, address[0], address[1]], Type::Vector);
            control
        }
    };
    give_way(graph, node, control, vector);
}
