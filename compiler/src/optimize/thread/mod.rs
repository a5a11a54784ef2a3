//! Duplicates a short block for those of its incoming edges that decide its branch.
//!
//! Inlining makes many: a method returns true here and false there, or null or a new object, and its caller tests
//! which. With the block copied, each return jumps straight to where it was bound to go. A switch over patterns or
//! strings is the same: one chain of tests gives a number, and a jump table then takes it.

mod guards;

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;
use seaway_vm::Kind;
use smallvec::SmallVec;

use super::duplicate::Duplicator;
use super::gvn::Gvn;
use crate::fold::{self, Source};
use crate::ir::{Cause, Graph, NodeId, Op, Place, Probability, Subject, Test, Type};
use crate::schedule::{BlockId, Placement, Schedule};

const MAX_ROUNDS: usize = 4;
/// The most instructions that a copied block may have.
const MAX_COST: u32 = 14;
const MIN_FREQUENCY: f32 = 0.02;
const MAX_CONDITION_DEPTH: u32 = 3;
const MAX_STEPS_BACK: usize = 12;
/// Until it is folded, each copy of a switch has all of its branches.
const MAX_COPIED_BRANCHES: usize = 1024;

struct Candidate {
    merge: NodeId,
    test: NodeId,
    /// The test's condition or index for each edge into the merge, where that is known.
    outcomes: SmallVec<[Option<i64>; 4]>,
}

pub(super) fn run(graph: &mut Graph) {
    duplicate_blocks(graph);
    for _ in 0..MAX_ROUNDS {
        if !guards::split(graph) {
            break;
        }
    }
}

fn duplicate_blocks(graph: &mut Graph) {
    let mut refused = FxHashSet::default();
    for _ in 0..MAX_ROUNDS {
        let found = graph
            .nodes()
            .filter(|&node| matches!(graph.op(node), Op::If(_) | Op::Switch(_)) && !refused.contains(&node));
        let mut candidates: Vec<Candidate> = found.filter_map(|node| examine(graph, node)).collect();
        candidates.retain(|candidate| {
            let cfg = graph.cfg();
            cfg.blocks[cfg.block_of(candidate.merge)].frequency >= MIN_FREQUENCY
                && is_forward(graph, candidate.merge)
        });
        if candidates.is_empty() || !round(graph, &candidates, &mut refused) {
            return;
        }
    }
}

/// Whether no edge comes back to a merge. Along one that did, a node could have its value from the trip before.
fn is_forward(graph: &Graph, merge: NodeId) -> bool {
    let cfg = graph.cfg();
    cfg.try_block_of(merge)
        .is_some_and(|block| cfg.blocks[block].predecessors.iter().all(|&from| from < block))
}

fn round(graph: &mut Graph, candidates: &[Candidate], refused: &mut FxHashSet<NodeId>) -> bool {
    let schedule = Schedule::new(graph, Placement::Latest);
    let mut duplicator = Duplicator::new(graph, &schedule);
    let mut touched: FxHashSet<BlockId> = FxHashSet::default();
    for candidate in candidates {
        let block = schedule.cfg.block_of(candidate.merge);
        let cost: u32 = schedule.nodes(block).iter().map(|&node| graph.op(node).cost()).sum();
        let neighbours = &schedule.cfg.blocks[block];
        let neighbours = neighbours.predecessors.iter().chain(&neighbours.successors).copied();
        if cost > MAX_COST {
            refused.insert(candidate.test);
        } else if neighbours.clone().all(|block| !touched.contains(&block)) {
            touched.extend(neighbours);
            split(graph, &mut duplicator, &schedule, candidate);
        }
    }
    if !touched.is_empty() {
        let mut gvn = Gvn::new(graph);
        duplicator.finish(&mut gvn);
        // A block whose edges all agree has had its test decided, and no copy made.
        candidates.iter().for_each(|candidate| gvn.push(candidate.test));
        gvn.finish();
    }
    !touched.is_empty()
}

fn examine(graph: &Graph, test: NodeId) -> Option<Candidate> {
    let is_light =
        |op| matches!(op, Op::Anchor | Op::Assert(_) | Op::Checkpoint | Op::Guard { .. } | Op::Store(_));
    let merge = steps_back(graph, test)
        .find(|&node| !is_light(graph.op(node)))
        .filter(|&it| graph.op(it) == Op::Region)?;
    let (selector, is_if) = (graph.selector_of(test), matches!(graph.op(test), Op::If(_)));
    if !is_if && graph.inputs(merge).len() * graph.successors(test).count() > MAX_COPIED_BRANCHES {
        return None;
    }
    let outcome = |(edge, &from): (usize, &NodeId)| {
        let known = type_on_edge(graph, selector, merge, edge, MAX_CONDITION_DEPTH).range()?.constant();
        if !is_if {
            return known;
        }
        known.map(|value| value != 0).or_else(|| earlier_outcome(graph, selector, from)).map(i64::from)
    };
    let outcomes: SmallVec<[Option<i64>; 4]> = graph.inputs(merge).iter().enumerate().map(outcome).collect();
    (outcomes.len() > 1 && outcomes.iter().any(Option::is_some)).then_some(Candidate {
        merge,
        test,
        outcomes,
    })
}

/// The control nodes before one, up to a merge.
fn steps_back(graph: &Graph, node: NodeId) -> impl Iterator<Item = NodeId> {
    let before = |&node: &NodeId| graph.shape(node).control.then(|| graph.control(node));
    std::iter::successors(before(&node), before).take(MAX_STEPS_BACK)
}

/// A node's type for those runs that come into a merge by one edge.
fn type_on_edge(graph: &Graph, node: NodeId, merge: NodeId, edge: usize, depth: u32) -> Type {
    let op = graph.op(node);
    if op == Op::Phi && graph.control(node) == merge {
        return graph.ty(graph.phi_input(node, edge));
    }
    if let Some(value) = stored_on_edge(graph, node, merge, edge) {
        return graph.ty(value);
    }
    let on_edge = |value| {
        let is_merged = graph.op(value) == Op::Phi && graph.control(value) == merge;
        graph.uncast(if is_merged { graph.phi_input(value, edge) } else { value })
    };
    if let (Op::Compare(Test::Equal), &[a, b]) = (op, graph.inputs(node))
        && !matches!(graph.ty(a), Type::Float(_) | Type::Double(_))
        && on_edge(a) == on_edge(b)
    {
        return Type::int(1, 1);
    }
    let input_type = |input| type_on_edge(graph, input, merge, edge, depth - 1);
    let is_derived = depth > 0 && graph.shape(node).place == Place::Floating;
    is_derived
        .then(|| fold::infer(graph, op, graph.inputs(node), input_type))
        .flatten()
        .unwrap_or(graph.ty(node))
}

/// For a load of a reference from an object that differs by the edge, what that edge has just stored there.
fn stored_on_edge(graph: &Graph, load: NodeId, merge: NodeId, edge: usize) -> Option<NodeId> {
    let on_edge = |node| {
        (graph.shape(node).place == Place::Phi && graph.control(node) == merge)
            .then(|| graph.phi_input(node, edge))
    };
    let (Op::Load(slice), &[base], Kind::Reference) =
        (graph.op(load), graph.values(load), graph.ty(load).kind())
    else {
        return None;
    };
    match graph.trace_load(slice, on_edge(graph.memory(load))?, on_edge(graph.uncast(base))?, None) {
        Source::Store(store) => graph.access(store)?.value,
        Source::Memory(_) => None,
    }
}

/// How the same condition came out, if an edge into the merge has just branched on it.
fn earlier_outcome(graph: &Graph, condition: NodeId, from: NodeId) -> Option<bool> {
    [from].into_iter().chain(steps_back(graph, from)).find_map(|node| match graph.op(node) {
        Op::Branch(number) => {
            let test = graph.control(node);
            (matches!(graph.op(test), Op::If(_)) && graph.condition_of(test) == condition)
                .then_some(number == 0)
        }
        _ => None,
    })
}

fn split(graph: &mut Graph, duplicator: &mut Duplicator, schedule: &Schedule, candidate: &Candidate) {
    let &Candidate { merge, test, ref outcomes } = candidate;
    graph.remark_on(test, Subject::Branch, Cause::BranchThreaded);
    // The original keeps the undecided edges, or else those of one outcome.
    let kept = if outcomes.contains(&None) { None } else { outcomes[0] };
    let copied: BTreeSet<i64> = outcomes.iter().filter(|&&it| it != kept).flatten().copied().collect();
    // A switch is left to fold by itself, once the phis have lost their other edges.
    let is_if = matches!(graph.op(test), Op::If(_));
    for outcome in copied.into_iter().rev() {
        let copies = duplicator.copy(graph, &[schedule.cfg.block_of(merge)]);
        let edges: SmallVec<[bool; 8]> = outcomes.iter().map(|&it| it == Some(outcome)).collect();
        graph.retain_predecessors(copies.of(merge), &edges);
        if is_if {
            graph.decide(copies.of(test), outcome != 0);
        }
    }
    correct_probability(graph, schedule, candidate);
    let edges: SmallVec<[bool; 8]> = outcomes.iter().map(|&it| it == kept).collect();
    graph.retain_predecessors(merge, &edges);
    if is_if && let Some(outcome) = kept {
        graph.decide(test, outcome != 0);
    }
}

/// Takes the decided runs out of the branch's profile.
fn correct_probability(graph: &mut Graph, schedule: &Schedule, candidate: &Candidate) {
    let (Op::If(probability), cfg) = (graph.op(candidate.test), &schedule.cfg) else { return };
    let block = &cfg.blocks[cfg.block_of(candidate.merge)];
    let runs = |outcome| {
        let edges = block.predecessors.iter().zip(&candidate.outcomes).filter(|edge| *edge.1 == outcome);
        edges.map(|edge| cfg.blocks[*edge.0].frequency).sum::<f32>()
    };
    let left = (probability.get() * block.frequency - runs(Some(1))) / runs(None).max(f32::MIN_POSITIVE);
    // A callee's profile mixes all its callers, so the figures may not add up.
    let margin = 0.5 * probability.get().min(1.0 - probability.get());
    graph.rewrite_op(candidate.test, Op::If(Probability::new(left.clamp(margin, 1.0 - margin))));
}
