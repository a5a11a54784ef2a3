//! Rewrites the graph for objects whose fate has been decided.

use seaway_vm::{Constant, Kind};
use smallvec::SmallVec;

use super::Sort;
use super::cells::Cells;
use super::uses::{Action, Object, Use};
use crate::ir::{Bound, Graph, NodeId, ObjectShape, ObjectShapeId, Op, Role, Subject, Type};
use crate::optimize::gvn::Gvn;
use crate::optimize::places::{Places, Point};

pub(super) fn replace(gvn: &mut Gvn, places: &mut Places, objects: &[Object], sort: Sort) {
    let first_new = gvn.graph.capacity();
    let mut cells = Cells::new(gvn.graph, places, objects, sort);
    // Every value is found before any use changes, since the search reads the stores and the phis.
    let mut forwarded = Vec::new();
    for (member, object) in objects.iter().enumerate() {
        gvn.graph.position = gvn.graph.position_of(object.node);
        for it in &object.uses {
            if let (Action::Load(cell), None) = (it.action, object.allocated_at(places, it.point)) {
                forwarded.push((it.user, cells.value_at(gvn.graph, places, member, cell, it.point)));
            }
        }
    }
    let mut rewriters: Vec<Rewriter> = Vec::new();
    for (member, object) in objects.iter().enumerate().filter(|(_, object)| !object.stays) {
        let Sort { class, array_length, box_cache } = sort;
        let shape = gvn.graph.shapes.push(ObjectShape {
            class,
            array_length,
            cells: cells.written.clone(),
            box_cache,
            is_constructed: object.is_constructed(gvn.graph, places, &cells.written),
        });
        let mut rewriter = Rewriter { object, member, shape, built: SmallVec::new() };
        rewriter.describe(gvn.graph, places, &mut cells);
        rewriter.keep_contents_alive(gvn.graph, places, &mut cells);
        rewriters.push(rewriter);
    }
    gvn.adopt(first_new);
    rewriters.iter().for_each(|rewriter| rewriter.drop_uses(gvn, places));
    forward(gvn, forwarded);
    for object in rewriters.iter().map(|rewriter| rewriter.object) {
        for cast in super::uses::aliases(gvn.graph, object.node).into_iter().skip(1) {
            gvn.remove(cast);
        }
        if gvn.graph.op(object.node) == Op::Phi { gvn.remove(object.node) } else { gvn.bypass(object.node) }
    }
}

/// One load's value may be another of the loads.
fn forward(gvn: &mut Gvn, mut loads: Vec<(NodeId, NodeId)>) {
    while let Some((load, value)) = loads.pop() {
        loads.iter_mut().filter(|other| other.1 == load).for_each(|other| other.1 = value);
        gvn.redirect(Role::Value, load, value);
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
    fn describe(&mut self, graph: &mut Graph, places: &mut Places, cells: &mut Cells) {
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
            let mut inputs = cells.all_at(graph, places, self.member, point);
            inputs.push(self.snapshot(graph, places, cells, point, before));
            let built = graph.insert_before(point.node, Op::Build(self.shape), &inputs, ty);
            places.insert(graph, built, point.node);
            self.built.push(built);
        }
        for &Use { user, point, .. } in object.uses_that(Action::State) {
            let state = graph.state(user).expect("its state mentions the object");
            let state = match object.allocated_at(places, point) {
                Some(at) => graph.intern(Op::Materialized(self.shape), &[self.built[at], state], Type::Void),
                None => self.snapshot(graph, places, cells, point, state),
            };
            graph.set_state(user, state);
        }
    }

    /// What keeps an object alive keeps alive what it refers to, even if the object itself is never made.
    fn keep_contents_alive(&self, graph: &mut Graph, places: &Places, cells: &mut Cells) {
        let fences = self.object.uses_that(Action::KeepAlive);
        for fence in fences.filter(|it| self.object.allocated_at(places, it.point).is_none()) {
            let mut contents = cells.all_at(graph, places, self.member, fence.point);
            contents.retain(|value| graph.ty(*value).kind() == Kind::Reference);
            graph.set_inputs(fence.user, &[graph.inputs(fence.user), &contents].concat());
        }
    }

    fn snapshot(
        &self,
        graph: &mut Graph,
        places: &Places,
        cells: &mut Cells,
        point: Point,
        state: NodeId,
    ) -> NodeId {
        let mut inputs = cells.all_at(graph, places, self.member, point);
        inputs.iter_mut().for_each(|value| *value = graph.uncast(*value));
        inputs.push(state);
        graph.intern(Op::Snapshot(self.shape), &inputs, Type::Void)
    }

    fn drop_uses(&self, gvn: &mut Gvn, places: &Places) {
        for it in self.object.uses.iter().filter(|it| it.action != Action::State) {
            match (self.object.allocated_at(places, it.point), it.action) {
                // Both inputs of one comparison may be the object.
                _ if gvn.graph.op(it.user) == Op::Dead => {}
                (Some(at), _) => {
                    gvn.graph.set_input(it.user, it.position, self.built[at]);
                    gvn.push(it.user);
                }
                (None, Action::Compare) => {
                    let inputs = gvn.graph.inputs(it.user);
                    let is_same = gvn.graph.uncast(inputs[0]) == gvn.graph.uncast(inputs[1]);
                    let answer = gvn.graph.int(is_same.into());
                    gvn.replace(it.user, answer);
                }
                (None, Action::Lock) => {
                    gvn.graph.remark_on(it.user, Subject::Lock, "removed", "its object never escapes");
                    gvn.bypass(it.user);
                }
                (None, Action::KeepAlive) => {
                    let null = gvn.graph.constant(Constant::Null);
                    gvn.graph.set_input(it.user, it.position, null);
                    gvn.push(it.user);
                }
                (None, Action::Store(_) | Action::Barrier) => gvn.bypass(it.user),
                (None, _) => {}
            }
        }
    }
}
