//! Partial escape analysis: an object is only its fields' values until something needs it to exist.
//!
//! Objects are taken one at a time, containers before their contents. For each:
//!
//! 1. [`uses`] finds what is done with it, and where. Whatever lets others see it is an escape.
//! 2. [`sinking`] picks the points, above the escapes, at which to allocate it. No path leads from one of those to
//!    a use that it does not dominate, so the object is never real on one way into a merge and virtual on another.
//! 3. [`replace`] turns loads before those points into the values that [`cells`] finds, drops the stores, describes
//!    the object in the states there, and allocates it at the points with its values already in place.
//!
//! Objects that meet in phis form a web, and are taken together. A phi is then an object of its own, which begins
//! with the values of whichever came in. That is right only if the one that came in is never used again.

mod cells;
mod replace;
mod sinking;
mod uses;

use rustc_hash::FxHashSet;
use seaway_vm::ClassId;

use super::dead_code;
use super::gvn::Gvn;
use super::places::Places;
use crate::ir::{BoxCache, Graph, NodeId, Op, Subject};
use uses::Object;

/// Removing one object can fold the branches that kept another.
const MAX_ROUNDS: usize = 3;
const MAX_ARRAY_LENGTH: i64 = 32;
const MAX_WEB_SIZE: usize = 24;

/// What objects must share to meet in a phi.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Sort {
    class: ClassId,
    array_length: Option<u32>,
    box_cache: Option<BoxCache>,
}

pub(super) fn run(graph: &mut Graph) {
    // A debugger may ask for any local at any time.
    let rounds = if graph.request.debugger.all_locals { 0 } else { MAX_ROUNDS };
    for _ in 0..rounds {
        if !graph.nodes().any(|node| sort_of(graph, node).is_some()) || !round(graph) {
            break;
        }
    }
    remove_checkpoints(graph);
}

fn remove_checkpoints(graph: &mut Graph) {
    let checkpoints: Vec<NodeId> = graph.nodes().filter(|&node| graph.op(node) == Op::Checkpoint).collect();
    let mut gvn = Gvn::new(graph);
    checkpoints.into_iter().for_each(|checkpoint| gvn.bypass(checkpoint));
    gvn.finish();
}

/// Says whether an object was removed and others are left.
fn round(graph: &mut Graph) -> bool {
    dead_code::sweep(graph);
    let places = Places::new(graph.cfg());
    let allocations: Vec<NodeId> =
        places.cfg.chain.iter().copied().filter(|&it| sort_of(graph, it).is_some()).collect();
    let mut analysis = Analysis { gvn: Gvn::new(graph), places, taken: FxHashSet::default(), removed: 0 };
    allocations.iter().for_each(|&allocation| analysis.take(allocation));
    let removed = analysis.removed;
    analysis.gvn.finish();
    removed > 0 && removed < allocations.len()
}

/// `None` unless a node allocates something that can be taken apart.
fn sort_of(graph: &Graph, node: NodeId) -> Option<Sort> {
    let sort = match graph.op(node) {
        Op::New(class) => Sort { class, array_length: None, box_cache: None },
        Op::NewArray(class) => {
            let length = graph
                .integer(graph.values(node)[0])
                .filter(|length| (0..=MAX_ARRAY_LENGTH).contains(length))?;
            Sort { class, array_length: Some(length as u32), box_cache: None }
        }
        Op::Build(shape) => {
            let shape = &graph.shapes[shape];
            Sort { class: shape.class, array_length: shape.array_length, box_cache: shape.box_cache }
        }
        _ => return None,
    };
    // The collector treats these specially.
    let is_weak = graph.vm.is_subtype(sort.class, graph.vm.runtime().classes.reference);
    let is_plain = sort.array_length.is_some() || graph.vm.class(sort.class).instance_size.is_some();
    (is_plain && !is_weak).then_some(sort)
}

struct Analysis<'g, 'vm> {
    gvn: Gvn<'g, 'vm>,
    places: Places,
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
        let Some(sort) = sort_of(self.gvn.graph, allocation) else { return };
        self.places.forget_values();
        let web = self.web(allocation, sort).and_then(|members| self.plan(&members, sort));
        let Some(objects) = web.or_else(|| self.plan(&[allocation], sort)) else { return };
        for object in
            objects.iter().filter(|object| self.gvn.graph.op(object.node) != Op::Phi).collect::<Vec<_>>()
        {
            let (outcome, reason) = sinking::fate(&self.places, object);
            self.removed += usize::from(object.points.is_empty());
            self.gvn.graph.remark_on(object.node, Subject::Allocation(sort.class), outcome, reason);
        }
        replace::replace(&mut self.gvn, &mut self.places, &objects, sort);
        self.gvn.settle_values();
    }

    /// The new objects that an object is stored in.
    fn containers(&self, object: NodeId) -> Vec<NodeId> {
        let graph = &*self.gvn.graph;
        let holder = |user: NodeId| graph.access(user).map_or(user, |access| graph.uncast(access.base));
        graph.users(object).map(holder).filter(|&it| it != object && sort_of(graph, it).is_some()).collect()
    }

    /// All that an allocation meets through phis, if that is more than itself and all of one sort.
    fn web(&self, allocation: NodeId, sort: Sort) -> Option<Vec<NodeId>> {
        let graph = &*self.gvn.graph;
        let mut members = vec![allocation];
        let mut next = 0;
        while let Some(&member) = members.get(next) {
            next += 1;
            let is_phi = graph.op(member) == Op::Phi;
            if members.len() > MAX_WEB_SIZE || !(is_phi || sort_of(graph, member) == Some(sort)) {
                return None;
            }
            let inputs = graph.values(member).iter().filter(|_| is_phi).map(|&input| graph.uncast(input));
            let users = uses::aliases(graph, member).into_iter().flat_map(|alias| graph.users(alias));
            for other in users.filter(|&user| graph.op(user) == Op::Phi).chain(inputs) {
                if !members.contains(&other) {
                    members.push(other);
                }
            }
        }
        (members.len() > 1).then_some(members)
    }

    fn plan(&mut self, members: &[NodeId], sort: Sort) -> Option<Vec<Object>> {
        let (graph, places) = (&*self.gvn.graph, &mut self.places);
        let plan_one = |&member| {
            let mut object = Object::new(graph, places, member, members, sort)?;
            sinking::place(graph, places, &mut object).then_some(object)
        };
        let objects: Vec<Object> = members.iter().map(plan_one).collect::<Option<_>>()?;
        if objects.iter().any(|object| object.is_entangled(graph, &objects)) {
            return None;
        }
        // A web must not allocate more often than its members did.
        let frequency = |point| places.frequency(point);
        let after: f32 =
            objects.iter().flat_map(|object| &object.points).map(|&point| frequency(point)).sum();
        let before: f32 =
            objects.iter().filter(|it| graph.op(it.node) != Op::Phi).map(|it| frequency(it.start)).sum();
        (members.len() == 1 || after < before * sinking::RARER).then_some(objects)
    }
}
