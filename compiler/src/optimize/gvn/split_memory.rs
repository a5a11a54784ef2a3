//! Splits slices out of the phis that stand for all of memory.
//!
//! At a loop header the parser cannot know which slices the body will touch, so it makes one phi for all of them.
//! Here every user of a single slice gets that slice's own phi instead. If the loop does not write the slice, the
//! new phi is redundant, value numbering removes it, and the slice's loads are free to leave the loop.

use crate::ir::{Graph, NodeId, Op, Slice, Type};

pub(in crate::optimize) fn run(graph: &mut Graph) {
    split(graph, graph.nodes().collect());
}

/// Gives these nodes the memory of their own slices.
pub(super) fn split(graph: &mut Graph, mut pending: Vec<NodeId>) {
    while let Some(node) = pending.pop() {
        for position in 1..graph.inputs(node).len() {
            let slice = match graph.op(node) {
                Op::MemoryPhi(slice) => slice,
                Op::MergeMem(list) => graph.slice_lists[list][position - 1],
                op if op.shape().memory && position == 1 => op.writes().or(op.slice()).unwrap_or(Slice::ALL),
                _ => break,
            };
            if slice == Slice::ALL {
                break;
            }
            let mut memory = graph.select_slice(graph.inputs(node)[position], slice);
            if graph.op(memory) == Op::MemoryPhi(Slice::ALL) {
                memory = phi_of_slice(graph, memory, slice, &mut pending);
            }
            if memory != graph.inputs(node)[position] {
                graph.set_input(node, position, memory);
            }
        }
    }
}

fn phi_of_slice(graph: &mut Graph, all: NodeId, slice: Slice, pending: &mut Vec<NodeId>) -> NodeId {
    let known = graph.split_phis.get(&(all, slice)).copied();
    known.filter(|&phi| graph.op(phi) == Op::MemoryPhi(slice)).unwrap_or_else(|| {
        graph.position = graph.position_of(all);
        let inputs = graph.inputs(all).to_vec();
        let phi = graph.add(Op::MemoryPhi(slice), &inputs, Type::Void);
        graph.split_phis.insert((all, slice), phi);
        pending.push(phi);
        phi
    })
}
