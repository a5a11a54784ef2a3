//! Rewrites the graph for objects whose fate has been decided.

use seaway_vm::{Constant, Kind};
use smallvec::SmallVec;

use super::ObjectKind;
use super::cells::Cells;
use super::uses::{Object, Use, UseKind};
use crate::ir::{Bound, Cause, Graph, NodeId, ObjectShape, ObjectShapeId, Op, Subject, Type};
use crate::optimize::control_order::{ControlOrder, Point};
use crate::optimize::gvn::Gvn;
use crate::optimize::ssa::Variables;

pub(super) fn replace(gvn: &mut Gvn, order: &mut ControlOrder, objects: &[Object], kind: ObjectKind) {
    let first_new = gvn.graph.capacity();
    let mut cells = Cells::new(gvn.graph, order, objects, kind);
    // Every value is found before any use changes, since the search reads the stores and the phis.
    let mut forwarded = Vec::new();
    for (member, object) in objects.iter().enumerate() {
        gvn.graph.position = gvn.graph.position_of(object.node);
        for it in &object.uses {
            if let (UseKind::Load(cell), None) = (it.action, object.allocated_at(order, it.point)) {
                forwarded.push((it.user, cells.value(gvn.graph, (member, cell, it.point))));
            }
        }
    }
    let mut rewriters: Vec<Rewriter> = Vec::new();
    for (member, object) in objects.iter().enumerate().filter(|(_, object)| !object.stays) {
        let ObjectKind { class, array_length, box_cache, payload } = kind;
        let shape = gvn.graph.shapes.push(ObjectShape {
            class,
            array_length,
            cells: cells.written.clone(),
            box_cache,
            payload,
            is_constructed: object.is_constructed(gvn.graph, order, &cells.written),
        });
        let mut rewriter = Rewriter { object, member, shape, built: SmallVec::new() };
        rewriter.describe(gvn.graph, order, &mut cells);
        rewriter.keep_contents_alive(gvn.graph, order, &mut cells);
        rewriters.push(rewriter);
    }
    gvn.adopt(first_new);
    rewriters.iter().for_each(|rewriter| rewriter.drop_uses(gvn, order));
    forward(gvn, forwarded);
    for object in rewriters.iter().map(|rewriter| rewriter.object) {
        for cast in super::uses::aliases(gvn.graph, object.node).into_iter().skip(1) {
            gvn.remove(cast);
        }
        if gvn.graph.op(object.node) == Op::Phi { gvn.remove(object.node) } else { gvn.bypass(object.node) }
    }
}

/// Replaces each load by its value, which may be another of the loads.
fn forward(gvn: &mut Gvn, mut loads: Vec<(NodeId, NodeId)>) {
    while let Some((load, value)) = loads.pop() {
        loads.iter_mut().filter(|other| other.1 == load).for_each(|other| other.1 = value);
        gvn.replace_value(load, value);
        if gvn.graph.op(load).is_control() { gvn.bypass(load) } else { gvn.remove(load) }
    }
}

struct Rewriter<'a> {
    object: &'a Object,
    member: usize,
    shape: ObjectShapeId,
    /// The allocation at each of the object's points.
    built: SmallVec<[NodeId; 2]>,
}

impl Rewriter<'_> {
    /// Allocates the object at its points, and tells every state what has become of it.
    fn describe(&mut self, graph: &mut Graph, order: &mut ControlOrder, cells: &mut Cells) {
        let (object, ty) = (self.object, Type::from(Bound::exactly(graph.shapes[self.shape].class)));
        graph.position = graph.position_of(object.node);
        let name = graph.add(Op::Virtual(self.shape), &[], ty);
        object.mentions.iter().for_each(|&(state, position)| graph.set_input(state, position, name));
        for &point in &object.points {
            let before = graph.state_before(point.node);
            // A call's arguments have only now become part of a state.
            let top = graph.state_chain(before).find(|&state| matches!(graph.op(state), Op::State { .. }));
            let top = top.expect("a state has a frame");
            for position in 0..graph.inputs(top).len() {
                if graph.inputs(top)[position] == object.node {
                    graph.set_input(top, position, name);
                }
            }
            let mut inputs = cells.all_at(graph, self.member, point);
            inputs.push(self.snapshot(graph, cells, point, before));
            let built = graph.insert_before(point.node, Op::Build(self.shape), &inputs, ty);
            order.insert(graph, built, point.node);
            self.built.push(built);
        }
        for &Use { user, point, .. } in object.uses_that(UseKind::State) {
            let state = graph.state(user).expect("its state mentions the object");
            let state = match object.allocated_at(order, point) {
                Some(at) => graph.intern(Op::Materialized(self.shape), &[self.built[at], state], Type::Void),
                None => self.snapshot(graph, cells, point, state),
            };
            graph.set_state(user, state);
        }
    }

    /// What keeps an object alive keeps alive what it refers to, even if the object itself is never made.
    fn keep_contents_alive(&self, graph: &mut Graph, order: &ControlOrder, cells: &mut Cells) {
        let fences = self.object.uses_that(UseKind::KeepAlive);
        for fence in fences.filter(|it| self.object.allocated_at(order, it.point).is_none()) {
            let mut contents = cells.all_at(graph, self.member, fence.point);
            contents.retain(|value| graph.ty(*value).kind() == Kind::Reference);
            graph.set_inputs(fence.user, &[graph.inputs(fence.user), &contents].concat());
        }
    }

    fn snapshot(&self, graph: &mut Graph, cells: &mut Cells, point: Point, state: NodeId) -> NodeId {
        let mut inputs = cells.all_at(graph, self.member, point);
        inputs.iter_mut().for_each(|value| *value = graph.uncast(*value));
        inputs.push(state);
        graph.intern(Op::Snapshot(self.shape), &inputs, Type::Void)
    }

    fn drop_uses(&self, gvn: &mut Gvn, order: &ControlOrder) {
        for it in
            self.object.uses.iter().filter(|it| !matches!(it.action, UseKind::State | UseKind::MustExist))
        {
            match (self.object.allocated_at(order, it.point), it.action) {
                // Both operands of one comparison or assertion may be the object.
                _ if matches!(gvn.graph.op(it.user), Op::Dead | Op::Anchor) => {}
                (Some(at), _) => {
                    gvn.graph.set_input(it.user, it.position, self.built[at]);
                    gvn.push(it.user);
                }
                (None, UseKind::Compare) => {
                    let graph = &*gvn.graph;
                    let is_same =
                        graph.uncast(graph.left_of(it.user)) == graph.uncast(graph.right_of(it.user));
                    let answer = gvn.graph.int(is_same.into());
                    gvn.replace(it.user, answer);
                }
                (None, UseKind::Lock) => {
                    gvn.graph.remark_on(it.user, Subject::Lock, Cause::LocalLock);
                    gvn.bypass(it.user);
                }
                (None, UseKind::KeepAlive) => {
                    let null = gvn.graph.constant(Constant::Null);
                    gvn.graph.set_input(it.user, it.position, null);
                    gvn.push(it.user);
                }
                (None, UseKind::Store(_) | UseKind::Dispensable) => gvn.bypass(it.user),
                (None, _) => {}
            }
        }
    }
}
