//! Optimistic propagation of constants, ranges and classes, together with reachability.
//!
//! Value numbering must assume the worst of a value that comes around a loop. Here every node starts as "never
//! reached" and widens only when it must, which finds the facts that are true because they were true last trip.

use std::collections::VecDeque;

use fixedbitset::FixedBitSet;

use super::gvn::Gvn;
use crate::arenas::{Scratch, ScratchTable, ScratchVec};
use crate::fold;
use crate::id::Id;
use crate::ir::{Graph, NodeId, Op, Range, Type};

/// A range that has grown this often jumps ahead, or counting to a billion would take a billion rounds.
const GROWTH_BEFORE_WIDENING: u8 = 3;

type Types<'s> = ScratchTable<'s, NodeId, Option<Type>>;

pub(super) fn run(graph: &mut Graph) {
    if !super::loops::has_loops(graph) {
        return;
    }
    let scratch = graph.scratch();
    let types = propagate(graph, &scratch);
    let mut gvn = Gvn::new(graph);
    for (node, &ty) in types.iter() {
        let known = gvn.graph.ty(node);
        if let Some(ty) = ty.map(|ty| known.narrowed_by(&gvn.graph.lattice, ty)).filter(|&ty| ty != known) {
            gvn.set_type(node, ty);
            gvn.push(node);
        }
    }
    gvn.finish();
}

/// `None` for a node that is never reached. A guard counts as reached only if it can pass.
fn propagate<'s>(graph: &Graph, scratch: &'s Scratch) -> Types<'s> {
    let mut types: Types = scratch.table(graph.capacity(), None);
    let mut growth: ScratchTable<NodeId, u8> = scratch.table(graph.capacity(), 0);
    let mut queue: VecDeque<NodeId> = graph.nodes().filter(|&node| is_tracked(graph.op(node))).collect();
    let mut queued: FixedBitSet = queue.iter().map(|node| node.index()).collect();
    let users = TrackedUsers::new(graph, scratch, queue.iter().copied());
    while let Some(node) = queue.pop_front() {
        queued.remove(node.index());
        let Some(mut new) = evaluate(graph, node, &types) else { continue };
        if let Some(old) = types[node] {
            new = old.union(&graph.lattice, new);
            if new == old {
                continue;
            }
            growth[node] = growth[node].saturating_add(1);
            if graph.op(node) == Op::Phi && growth[node] >= GROWTH_BEFORE_WIDENING {
                new = widen(old, new, graph.ty(node));
            }
        }
        types[node] = Some(new);
        let mut push = |node: NodeId| queue.extend((!queued.put(node.index())).then_some(node));
        for user in users.of(node) {
            push(user);
            // Phis read the edges into their merge, and branches the condition of their test.
            if matches!(graph.op(user), Op::Region | Op::Loop | Op::If(_) | Op::Switch(_)) {
                users.of(user).for_each(&mut push);
            }
        }
    }
    types
}

/// The graph's own lists have the states too, and a value in a nest of loops may be in hundreds of those.
struct TrackedUsers<'s> {
    first: ScratchTable<'s, NodeId, Option<u32>>,
    /// A user, and the next link of the same node.
    links: ScratchVec<'s, (NodeId, Option<u32>)>,
}

impl<'s> TrackedUsers<'s> {
    fn new(graph: &Graph, scratch: &'s Scratch, tracked: impl Iterator<Item = NodeId>) -> Self {
        let mut first: ScratchTable<NodeId, Option<u32>> = scratch.table(graph.capacity(), None);
        let mut links = scratch.vec(graph.capacity());
        for user in tracked {
            for &input in graph.inputs(user) {
                let next = first[input].replace(links.len() as u32);
                links.push((user, next));
            }
        }
        TrackedUsers { first, links }
    }

    fn of(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        let follow = |link: Option<u32>| link.map(|at| self.links[at as usize]);
        std::iter::successors(follow(self.first[node]), move |link| follow(link.1)).map(|link| link.0)
    }
}

fn is_tracked(op: Op) -> bool {
    !op.is_state() && !matches!(op, Op::MergeMem(_) | Op::MemoryPhi(_))
}

fn evaluate(graph: &Graph, node: NodeId, types: &Types) -> Option<Type> {
    let (op, inputs, known) = (graph.op(node), graph.inputs(node), graph.ty(node));
    let may_be = |test: NodeId, value: i64| Some(types[graph.condition_of(test)]?.range()?.contains(value));
    let is_reached = match op {
        Op::Start => true,
        Op::Region | Op::Loop => inputs.iter().any(|&input| types[input].is_some()),
        Op::Guard { expect, .. } => types[inputs[0]].is_some() && may_be(node, expect.into())?,
        Op::Branch(number) if matches!(graph.op(inputs[0]), Op::If(_)) => {
            types[inputs[0]].is_some() && may_be(inputs[0], (number == 0).into())?
        }
        _ if op.is_control() => types[inputs[0]].is_some(),
        Op::Phi => {
            let edges = graph.inputs(inputs[0]).iter().zip(&inputs[1..]);
            let arriving = edges.filter_map(|(&edge, &value)| types[edge].and(types[value]));
            return arriving
                .reduce(|a, b| a.union(&graph.lattice, b))
                .map(|ty| known.narrowed_by(&graph.lattice, ty));
        }
        _ if inputs.iter().any(|&input| types[input].is_none() && is_tracked(graph.op(input))) => false,
        _ => {
            let inferred = fold::infer(graph, op, inputs, |input| types[input].unwrap_or(Type::Void));
            return Some(inferred.map_or(known, |ty| known.narrowed_by(&graph.lattice, ty)));
        }
    };
    is_reached.then_some(known)
}

/// Moves each bound that is still moving to the next that is worth knowing: the sign, and then the limit.
fn widen(old: Type, new: Type, limit: Type) -> Type {
    let (Some(old), Type::Integer(width, new), Some(limit)) = (old.range(), new, limit.range()) else {
        return new;
    };
    let low = match new.low {
        low if low == old.low => low,
        0.. => limit.low.max(0),
        _ => limit.low,
    };
    Type::Integer(width, Range::new(low, if new.high == old.high { new.high } else { limit.high }).union(new))
}
