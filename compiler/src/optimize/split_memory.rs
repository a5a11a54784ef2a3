//! Splits slices out of the phis that stand for all of memory.
//!
//! At a loop header the parser cannot know which slices the body will touch, so it makes one phi for all of them.
//! Here every user of a single slice gets that slice's own phi instead. If the loop does not write the slice, the
//! new phi is redundant, value numbering removes it, and the slice's loads are free to leave the loop.

use rustc_hash::FxHashMap;

use crate::ir::{Graph, NodeId, Op, Slice, Type};

pub(super) fn run(graph: &mut Graph, _: Option<u64>) {
    let mut split: FxHashMap<(NodeId, Slice), NodeId> = FxHashMap::default();
    let mut pending: Vec<NodeId> = graph.nodes().collect();
    while let Some(node) = pending.pop() {
        let count = graph.inputs(node).len();
        for position in 1..count {
            let slice = match graph.op(node) {
                Op::Load(slice) | Op::Store(slice) if position == 1 => slice,
                Op::MemoryPhi(slice) if slice != Slice::ALL => slice,
                Op::MergeMem(list) => graph.slice_lists[list][position - 1],
                _ => break,
            };
            let mut memory = graph.select_slice(graph.inputs(node)[position], slice);
            if graph.op(memory) == Op::MemoryPhi(Slice::ALL) {
                memory = *split.entry((memory, slice)).or_insert_with(|| {
                    graph.position = graph.position_of(memory);
                    let inputs = graph.inputs(memory).to_vec();
                    pending.push(graph.add(Op::MemoryPhi(slice), &inputs, Type::Void));
                    pending[pending.len() - 1]
                });
            }
            graph.set_input(node, position, memory);
        }
    }
}
