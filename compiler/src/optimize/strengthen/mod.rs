//! Makes a guard do the work of later ones in its block.
//!
//! A guard may fail early, since the interpreter just gets to the real cause by itself. If that keeps happening, the
//! later guard's bet is given up, or else the bet that these guards could be hoisted.

mod room;

use rustc_hash::FxHashMap;
use seaway_vm::{Action, Reason};
use smallvec::SmallVec;

use super::control_order::ControlOrder;
use super::gvn::Gvn;
use crate::fold::Condition;
use crate::ir::{Binary, Cause, Graph, NodeId, Op, OperandName, RefType, Subject, Test, Type};
use crate::schedule::BlockId;

/// The furthest that an index may be from its cluster's. Two then differ by less than half of all ints.
const MAX_DISTANCE: u64 = 1 << 29;

pub(super) fn run(graph: &mut Graph) {
    let mut order = ControlOrder::new(graph.cfg());
    let cfg = order.cfg.clone();
    // Nothing is added or moved until every block has been looked at, since `order` would not know of it.
    let (mut clusters, mut overtaking) = (Vec::new(), Vec::new());
    for block in cfg.blocks.ids() {
        clusters.extend(find_clusters(graph, &mut order, block));
        overtaking.extend(
            cfg.control_nodes(block).iter().filter_map(|&node| guards_before_copy(graph, &mut order, node)),
        );
    }
    let first_new = graph.capacity();
    let mut gvn = Gvn::new(graph);
    for (allocation, guards) in overtaking {
        guards.into_iter().for_each(|guard| move_before(gvn.graph, guard, allocation));
    }
    clusters.iter().for_each(|cluster| check_ends(&mut gvn, cluster));
    cfg.blocks.ids().for_each(|block| tighten_earlier_tests(&mut gvn, cfg.control_nodes(block)));
    cfg.blocks.ids().for_each(|block| room::merge_tests(&mut gvn, cfg.control_nodes(block)));
    // The guards that have gone, here or before, may have been all that could see a store.
    for &node in &cfg.chain {
        if let Op::Store(_) = gvn.graph.op(node) {
            gvn.push(node);
        }
    }
    gvn.adopt(first_new);
    gvn.finish();
}

/// A guard's condition, and what it is about: an object, or an index and its limit.
fn test_of(graph: &Graph, guard: NodeId) -> Option<(NodeId, [NodeId; 2])> {
    let Op::Guard { expect: true, trap } = graph.op(guard) else { return None };
    let condition = graph.condition_of(guard);
    let subjects = match (graph.op(condition), graph.inputs(condition)) {
        (Op::InstanceOf(_), &[object]) => [graph.uncast(object); 2],
        (Op::Compare(Test::Less | Test::Below), &[index, limit]) => [index, limit],
        _ => return None,
    };
    let ends_a_loop = graph.counted_loops.iter().any(|&(_, test)| test == guard);
    (graph.traps[trap].action != Action::Keep && !ends_a_loop).then_some((condition, subjects))
}

/// Whether one test of the same subjects passes only where another does.
fn implies(graph: &Graph, stronger: NodeId, weaker: NodeId) -> bool {
    match (graph.op(stronger), graph.op(weaker)) {
        (Op::InstanceOf(narrow), Op::InstanceOf(wide)) => {
            RefType::Within(narrow, None).is_within(&graph.lattice, wide) == Some(true)
        }
        (Op::Compare(Test::Below), Op::Compare(Test::Less)) => {
            graph.ty(graph.right_of(weaker)).range().is_some_and(|limit| limit.low >= 0)
        }
        _ => false,
    }
}

/// As where a cast to an interface is followed by a bet on the receiver's class, or an iterator tests its position
/// before it reads an element.
fn tighten_earlier_tests(gvn: &mut Gvn, nodes: &[NodeId]) {
    let mut earliest: FxHashMap<[NodeId; 2], NodeId> = FxHashMap::default();
    for &guard in nodes {
        let graph = &mut *gvn.graph;
        let Some((later, subjects)) = test_of(graph, guard) else { continue };
        let first = *earliest.entry(subjects).or_insert(guard);
        let weaker = graph.condition_of(first);
        let Op::Guard { trap, .. } = graph.op(first) else { continue };
        if first == guard || !implies(graph, later, weaker) {
            continue;
        }
        // The later test may see its object through a cast that lies between the two.
        let operands: SmallVec<[NodeId; 2]> = graph.inputs(weaker).into();
        graph.position = graph.position_of(guard);
        let stronger = graph.make(graph.op(later), &operands);
        if graph.op(stronger) != graph.op(later) {
            continue;
        }
        let subject = Subject::Check(graph.traps[trap].speculation.reason);
        graph.remark_on(first, subject, Cause::StricterTest);
        graph.rewrite_op(first, graph.op(guard));
        graph.set_operand(first, OperandName::Condition, stronger);
        gvn.push(weaker);
        pass(gvn, guard);
    }
}

/// Range checks of one length, at constant distances from one index.
struct Cluster {
    /// `None` if the indices are constants.
    index: Option<NodeId>,
    length: NodeId,
    /// In order, each with its distance.
    guards: SmallVec<[(NodeId, i64); 4]>,
    /// What is computed from the length alone need not be computed here.
    has_steady_length: bool,
}

fn find_clusters(graph: &Graph, order: &mut ControlOrder, block: BlockId) -> Vec<Cluster> {
    let cfg = order.cfg.clone();
    let (mut clusters, mut numbers) = (Vec::<Cluster>::new(), FxHashMap::default());
    for &guard in cfg.control_nodes(block) {
        let Op::Guard { expect: true, trap } = graph.op(guard) else { continue };
        let condition = graph.condition_of(guard);
        let (Op::Compare(Test::Below), &[index, length]) = (graph.op(condition), graph.inputs(condition))
        else {
            continue;
        };
        let (index, distance) = match graph.integer(index) {
            Some(constant) if constant >= 0 => (None, constant),
            _ => (Some(graph.without_offset(index).0), graph.without_offset(index).1),
        };
        let is_length = graph.ty(length).range().is_some_and(|range| range.low >= 0);
        if graph.traps[trap].speculation.reason != Reason::RangeCheck
            || !is_length
            || distance.unsigned_abs() > MAX_DISTANCE
        {
            continue;
        }
        let number = *numbers.entry((index, length)).or_insert_with(|| {
            let defining = order.earliest(graph, length).block;
            let has_steady_length = graph.op(length).is_constant()
                || cfg.loops.innermost(block).is_some_and(|it| !cfg.loops.contains(it, defining));
            clusters.push(Cluster { index, length, guards: SmallVec::new(), has_steady_length });
            clusters.len() - 1
        });
        clusters[number].guards.push((guard, distance));
    }
    clusters.retain(|it| it.guards.len() > if it.index.is_none() || it.has_steady_length { 1 } else { 2 });
    clusters
}

/// If the lowest and highest of a few indices are in range, those between them cannot have wrapped.
fn check_ends(gvn: &mut Gvn, cluster: &Cluster) {
    let (graph, first) = (&mut *gvn.graph, cluster.guards[0].0);
    let position = graph.position_of(first);
    if !graph.may_speculate(position, Reason::Hoisted) {
        return;
    }
    graph.position = position;
    let distances = || cluster.guards.iter().map(|guard| guard.1);
    let (lowest, highest) = (distances().min().unwrap_or(0), distances().max().unwrap_or(0));
    let checks: SmallVec<[[NodeId; 2]; 2]> = match cluster.index {
        None => smallvec::smallvec![[graph.integer_like(cluster.length, highest), cluster.length]],
        Some(index) if cluster.has_steady_length => {
            let room = graph.binary_with(Binary::Sub, cluster.length, highest - lowest);
            smallvec::smallvec![[
                graph.binary_with(Binary::Add, index, lowest),
                graph.binary_with(Binary::Max, room, 0)
            ]]
        }
        Some(index) => {
            [lowest, highest].map(|end| [graph.binary_with(Binary::Add, index, end), cluster.length]).into()
        }
    };
    let state = graph.state(first).expect("a guard has a state");
    for operands in checks {
        let Condition { node, expect } = graph.test(Op::Compare(Test::Below), &operands);
        let trap = graph.trap_site(position, Reason::Hoisted, Action::Recompile);
        graph.insert_before(first, Op::Guard { expect, trap }, &[node, state], Type::Void);
    }
    for &(guard, _) in &cluster.guards {
        gvn.graph.remark_on(guard, Subject::Check(Reason::RangeCheck), Cause::CoversNeighbours);
        pass(gvn, guard);
    }
}

/// Removes a guard that expects its condition to be true.
fn pass(gvn: &mut Gvn, guard: NodeId) {
    gvn.push(gvn.graph.condition_of(guard));
    gvn.graph.decide(guard, true);
    gvn.push(guard);
}

/// The guards between a new array and a copy into it, if they do not need the array. With those out of the way, the
/// back end need not zero what the copy writes.
fn guards_before_copy(
    graph: &Graph,
    order: &mut ControlOrder,
    array: NodeId,
) -> Option<(NodeId, Vec<NodeId>)> {
    if !matches!(graph.op(array), Op::NewArray(_) | Op::NewArrayLike(_)) {
        return None;
    }
    let next = |&node: &NodeId| graph.successors(node).next();
    let mut guards = Vec::new();
    for node in std::iter::successors(next(&array), next) {
        match graph.op(node) {
            Op::Anchor | Op::Assert(_) => {}
            Op::Guard { trap, .. }
                if graph.traps[trap].action != Action::Keep
                    && order.earliest(graph, graph.condition_of(node)) < order.at(array) =>
            {
                guards.push(node)
            }
            Op::Native(call) if call.writes.is_some() => {
                return graph
                    .values(node)
                    .iter()
                    .any(|&it| graph.uncast(it) == array)
                    .then_some((array, guards));
            }
            _ => return None,
        }
    }
    None
}

fn move_before(graph: &mut Graph, guard: NodeId, allocation: NodeId) {
    graph.unchain(guard);
    graph.set_input(guard, 0, graph.control(allocation));
    graph.set_state(guard, graph.state(allocation).expect("an allocation has a state"));
    graph.set_input(allocation, 0, guard);
}
