//! Partial escape analysis: an object is only its fields' values until something needs it to exist.
//!
//! Objects are taken one at a time, containers before their contents. For each:
//!
//! 1. [`uses`] finds what is done with it, and where. Whatever lets others see it is an escape.
//! 2. [`sinking`] picks the points, above the escapes, at which to allocate it. No path leads from one of those to
//!    a use that it does not dominate, so the object is never real on one edge into a merge and virtual on another.
//! 3. [`replace`] turns loads before those points into the values that [`cells`] finds, drops the stores, describes
//!    the object in the states there, and allocates it at the points with its values already in place.
//!
//! Objects that meet in phis form a web, and are taken together. A phi is then an object of its own, which begins
//! with the values of whichever came in. That is right only if the one that came in is never used again, or
//! is a vector of the Vector API, which never changes and has no identity.

mod cells;
mod replace;
mod sinking;
mod uses;
mod vectors;

use rustc_hash::FxHashSet;
use seaway_vm::ClassId;

use super::control_order::ControlOrder;
use super::gvn::Gvn;
use crate::ir::{BoxCache, Graph, NodeId, ObjectShape, Op, Payload, Subject};
use uses::Object;

/// Removing one object can fold the branches that kept another.
const MAX_ROUNDS: usize = 3;
const MAX_ARRAY_LENGTH: i64 = 32;
const MAX_WEB_SIZE: usize = 24;

/// What objects must share to meet in a phi.
#[derive(Clone, Copy, PartialEq, Eq)]
struct ObjectKind {
    class: ClassId,
    array_length: Option<u32>,
    box_cache: Option<BoxCache>,
    payload: Option<Payload>,
}

pub(super) fn run(graph: &mut Graph) {
    // A debugger may ask for any local at any time.
    let rounds = if graph.request.debugger.all_locals { 0 } else { MAX_ROUNDS };
    if rounds > 0 {
        vectors::box_loop_entries(graph);
    }
    for _ in 0..rounds {
        if !graph.nodes().any(|node| object_kind(graph, node).is_some()) || !round(graph) {
            break;
        }
    }
    remove_checkpoints(graph);
}

fn remove_checkpoints(graph: &mut Graph) {
    let checkpoints: Vec<NodeId> =
        graph.nodes().filter(|&node| matches!(graph.op(node), Op::Checkpoint)).collect();
    let mut gvn = Gvn::new(graph);
    checkpoints.into_iter().for_each(|checkpoint| gvn.bypass(checkpoint));
    gvn.finish();
}

/// Takes each object once. Says whether one was removed and others are left.
fn round(graph: &mut Graph) -> bool {
    graph.sweep();
    let order = ControlOrder::new(graph.cfg());
    let allocations: Vec<NodeId> =
        order.cfg.chain.iter().copied().filter(|&it| object_kind(graph, it).is_some()).collect();
    let mut analysis = Analysis { gvn: Gvn::new(graph), order, taken: FxHashSet::default(), removed: 0 };
    // Each vector is in the states of the next few. With those gone first, no state need describe it.
    let is_vector =
        |&it: &NodeId| object_kind(analysis.gvn.graph, it).is_some_and(|kind| kind.payload.is_some());
    let (vectors, others): (Vec<NodeId>, Vec<NodeId>) = allocations.iter().copied().partition(is_vector);
    others.into_iter().chain(vectors.into_iter().rev()).for_each(|allocation| analysis.take(allocation));
    let removed = analysis.removed;
    analysis.gvn.finish();
    removed > 0 && removed < allocations.len()
}

/// `None` unless a node allocates something that can be taken apart.
fn object_kind(graph: &Graph, node: NodeId) -> Option<ObjectKind> {
    let kind = match graph.op(node) {
        Op::New(class) => ObjectKind { class, array_length: None, box_cache: None, payload: None },
        Op::NewArray(class) => {
            let length = graph
                .integer(graph.length_of(node))
                .filter(|length| (0..=MAX_ARRAY_LENGTH).contains(length))?;
            ObjectKind { class, array_length: Some(length as u32), box_cache: None, payload: None }
        }
        Op::Build(shape) => {
            let ObjectShape { class, array_length, box_cache, payload, .. } = graph.shapes[shape];
            ObjectKind { class, array_length, box_cache, payload }
        }
        _ => return None,
    };
    // The collector treats these specially.
    let is_weak = graph.vm.is_subtype(kind.class, graph.vm.runtime().classes.reference);
    let is_plain = kind.array_length.is_some() || graph.vm.class(kind.class).instance_size.is_some();
    (is_plain && !is_weak).then_some(kind)
}

struct Analysis<'g, 'vm> {
    gvn: Gvn<'g, 'vm>,
    order: ControlOrder,
    taken: FxHashSet<NodeId>,
    removed: usize,
}

impl Analysis<'_, '_> {
    fn take(&mut self, allocation: NodeId) {
        if !self.taken.insert(allocation) {
            return;
        }
        for container in self.containers(allocation) {
            self.take(container);
        }
        let Some(kind) = object_kind(self.gvn.graph, allocation) else { return };
        self.order.forget_values();
        let web = self.web(allocation, kind).and_then(|members| self.plan(&members, kind));
        let Some(objects) = web.or_else(|| self.plan(&[allocation], kind)) else { return };
        for object in
            objects.iter().filter(|object| self.gvn.graph.op(object.node) != Op::Phi).collect::<Vec<_>>()
        {
            let cause = sinking::fate(&self.order, object);
            self.removed += usize::from(object.points.is_empty());
            self.gvn.graph.remark_on(object.node, Subject::Allocation(kind.class), cause);
        }
        replace::replace(&mut self.gvn, &mut self.order, &objects, kind);
        self.gvn.settle_values();
    }

    /// The new objects that an object is stored in.
    fn containers(&self, object: NodeId) -> Vec<NodeId> {
        let graph = &*self.gvn.graph;
        let holder = |user: NodeId| graph.access(user).map_or(user, |access| graph.uncast(access.base));
        graph
            .users(object)
            .map(holder)
            .filter(|&it| it != object && object_kind(graph, it).is_some())
            .collect()
    }

    /// All that an allocation meets through phis, if that is more than itself and all of one kind.
    fn web(&self, allocation: NodeId, kind: ObjectKind) -> Option<Vec<NodeId>> {
        let graph = &*self.gvn.graph;
        let mut members = vec![allocation];
        let mut next = 0;
        while let Some(&member) = members.get(next) {
            next += 1;
            let is_phi = graph.op(member) == Op::Phi;
            if members.len() > MAX_WEB_SIZE || !(is_phi || object_kind(graph, member) == Some(kind)) {
                return None;
            }
            let inputs = if is_phi { graph.values(member) } else { &[] };
            let inputs = inputs.iter().map(|&input| graph.uncast(input));
            let users = uses::aliases(graph, member).into_iter().flat_map(|alias| graph.users(alias));
            for other in users.filter(|&user| graph.op(user) == Op::Phi).chain(inputs) {
                if !members.contains(&other) {
                    members.push(other);
                }
            }
        }
        (members.len() > 1).then_some(members)
    }

    fn plan(&mut self, members: &[NodeId], kind: ObjectKind) -> Option<Vec<Object>> {
        let (graph, order) = (&*self.gvn.graph, &mut self.order);
        let plan_one = |&member| {
            let mut object = Object::new(graph, order, member, members, kind)?;
            sinking::place(graph, order, &mut object).then_some(object)
        };
        let objects: Vec<Object> = members.iter().map(plan_one).collect::<Option<_>>()?;
        if objects.iter().any(|object| object.is_entangled(graph, &objects)) {
            return None;
        }
        // A web must not allocate more often than its members did.
        let frequency = |point| order.frequency(point);
        let after: f32 =
            objects.iter().flat_map(|object| &object.points).map(|&point| frequency(point)).sum();
        let before: f32 =
            objects.iter().filter(|it| graph.op(it.node) != Op::Phi).map(|it| frequency(it.start)).sum();
        // A vector's phi is worth as much again, since each use of it would load the lanes from an array.
        let phis = objects.iter().filter(|it| kind.payload.is_some() && graph.op(it.node) == Op::Phi);
        let before = before + phis.map(|it| frequency(it.start)).fold(0.0, f32::max);
        (members.len() == 1 || after < before * sinking::RARER).then_some(objects)
    }
}
