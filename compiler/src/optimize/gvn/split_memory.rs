//! Splits a phi of all memory into phis of the slices that differ, once no call or fence lies between its paths.
//!
//! At a loop header the parser cannot know which slices the body will touch, and at a merge below a call any may
//! differ, so it makes one phi for all of them. Most of those calls are inlined later. The paths then differ from one
//! common memory only by their stores, and a load of any other slice is free to pass the merge or leave the loop.
//!
//! While a call is left on some path, every slice really differs. The one phi then says as much as a phi for each would.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Gvn;
use crate::ir::{Graph, NodeId, Op, Slice, Type};

pub(in crate::optimize) fn run(graph: &mut Graph) {
    let phis: Vec<NodeId> = graph.nodes().filter(|&node| is_phi_of_all(graph, node)).collect();
    let mut gvn = Gvn::new(graph);
    phis.into_iter().rev().for_each(|phi| gvn.push(phi));
    gvn.finish();
}

pub(super) fn is_phi_of_all(graph: &Graph, node: NodeId) -> bool {
    matches!(graph.op(node), Op::MemoryPhi(Slice::ALL))
}

/// The memory that can take the place of a phi of all memory, if its paths have a common one.
pub(super) fn split(graph: &mut Graph, phi: NodeId) -> Option<NodeId> {
    let (merge, common) = (graph.control(phi), common_memory(graph, phi)?);
    let mut slices: Vec<Slice> = Vec::new();
    for &input in graph.values(phi) {
        for memory in bases(graph, input).take_while(|&it| it != common) {
            if let Op::MergeMem(list) = graph.op(memory) {
                slices.extend_from_slice(&graph.slice_lists[list]);
            }
        }
    }
    slices.sort_unstable();
    slices.dedup();
    let existing = header_phis(graph, merge);
    let merged = |slice: Slice| {
        let states = graph.values(phi).iter().map(|&input| graph.select_slice(input, slice));
        let inputs: SmallVec<[NodeId; 4]> = [merge].into_iter().chain(states).collect();
        let state = match existing.get(&slice) {
            Some(&known) => known,
            None if inputs[2..].iter().all(|&state| state == inputs[1]) => inputs[1],
            None => graph.add(Op::MemoryPhi(slice), &inputs, Type::Void),
        };
        (slice, state)
    };
    let written: Vec<(Slice, NodeId)> = slices.into_iter().map(merged).collect();
    Some(graph.merge_memory(common, &written))
}

/// The phis that slices have already. The loop passes count on a header's having only one for each.
fn header_phis(graph: &Graph, merge: NodeId) -> FxHashMap<Slice, NodeId> {
    let phis = graph.phis(merge).filter(|_| matches!(graph.op(merge), Op::Loop));
    phis.filter_map(|phi| if let Op::MemoryPhi(slice) = graph.op(phi) { Some((slice, phi)) } else { None })
        .collect()
}

/// The latest memory on which all inputs build, apart from those that come round a loop from the phi itself.
fn common_memory(graph: &Graph, phi: NodeId) -> Option<NodeId> {
    let mut common: SmallVec<[NodeId; 16]> = SmallVec::new();
    for &input in graph.values(phi) {
        let chain: SmallVec<[NodeId; 16]> = bases(graph, input).collect();
        if chain.last() == Some(&phi) {
            continue;
        }
        let shared = chain.iter().rev().zip(common.iter().rev()).take_while(|(a, b)| a == b).count();
        common = match shared {
            _ if common.is_empty() => chain,
            0 => return None,
            _ => chain[chain.len() - shared..].into(),
        };
    }
    common.first().copied()
}

/// A memory, and each one that it adds slices to.
fn bases(graph: &Graph, memory: NodeId) -> impl Iterator<Item = NodeId> {
    let base = |&it: &NodeId| matches!(graph.op(it), Op::MergeMem(_)).then(|| graph.memory(it));
    std::iter::successors(Some(memory), base)
}

/// Where a node uses one slice of a merged memory, gives it the state of that slice itself.
pub(super) fn select_slices(graph: &mut Graph, node: NodeId) {
    let op = graph.op(node);
    let positions = match op {
        Op::MemoryPhi(_) | Op::MergeMem(_) => 1..graph.inputs(node).len(),
        _ if op.shape().memory => 1..2,
        _ => return,
    };
    for position in positions {
        let memory = graph.inputs(node)[position];
        if !matches!(graph.op(memory), Op::MergeMem(_)) {
            continue;
        }
        let slice = match op {
            Op::MergeMem(list) => graph.slice_lists[list][position - 1],
            _ => op.writes().or(op.slice()).unwrap_or(Slice::ALL),
        };
        if slice != Slice::ALL {
            graph.set_input(node, position, graph.select_slice(memory, slice));
        }
    }
}
