//! Makes one instruction of two neighbouring loads or stores. A load moves up to its neighbour, and a store down.

use seaway_compiler::id::Table;
use seaway_compiler::ir::{Graph, NodeId, Op};
use seaway_compiler::schedule::{BlockId, Schedule};
use seaway_vm::Kind;
use smallvec::SmallVec;

use super::{Addresses, Pointer, may_move_objects};
use crate::select::place::{Place, place_of};

impl Addresses {
    /// `ranks` is scratch, for where in the block each node happens.
    pub(super) fn pair_up(
        &mut self,
        graph: &Graph,
        schedule: &Schedule,
        block: BlockId,
        ranks: &mut Table<NodeId, u32>,
    ) {
        let mut loads: SmallVec<[(NodeId, Place); 8]> = SmallVec::new();
        let mut store: Option<(NodeId, Place)> = None;
        for (rank, &node) in (1..).zip(schedule.nodes(block)) {
            ranks[node] = rank;
            let op = graph.op(node);
            let place = matches!(op, Op::Load(_) | Op::Store(_) | Op::VectorLoad(_) | Op::VectorStore(_))
                .then(|| place_of(graph, node))
                .flatten();
            match (op, place) {
                (Op::Load(slice) | Op::VectorLoad(slice), Some(place)) => {
                    let is_ready = |first: NodeId| {
                        let is_before = |&input: &NodeId| {
                            schedule.block_of(input) != Some(block) || ranks[input] < ranks[first]
                        };
                        // Its control, memory and base. A vector load is fixed, and no store has come since.
                        matches!(op, Op::VectorLoad(_)) || graph.inputs(node)[..3].iter().all(is_before)
                    };
                    match loads.iter().position(|&other| {
                        self.are_neighbours(graph, other, (node, place)) && is_ready(other.0)
                    }) {
                        Some(at) => self.partners.extend([(loads.remove(at).0, Some(node)), (node, None)]),
                        None => loads.push((node, place)),
                    }
                    if loads.len() > loads.inline_size() {
                        loads.remove(0);
                    }
                    store = store.filter(|earlier| graph.op(earlier.0).writes() != Some(slice));
                }
                (Op::Store(slice) | Op::VectorStore(slice), Some(place)) => {
                    loads.retain(|load| graph.op(load.0) != Op::VectorLoad(slice));
                    let is_plain = graph.slices[slice].declared.kind != Kind::Reference;
                    match store
                        .take()
                        .filter(|&earlier| is_plain && self.are_neighbours(graph, earlier, (node, place)))
                    {
                        Some((earlier, _)) => {
                            // No load of what it writes may move above the place where it now happens.
                            ranks[earlier] = rank;
                            self.partners.extend([(node, Some(earlier)), (earlier, None)]);
                        }
                        None => store = is_plain.then_some((node, place)),
                    }
                }
                _ if op.is_control() && op != Op::Anchor => store = None,
                _ => {}
            }
            if may_move_objects(op) {
                loads.clear();
            }
        }
    }

    fn are_neighbours(
        &self,
        graph: &Graph,
        (a, first): (NodeId, Place),
        (b, second): (NodeId, Place),
    ) -> bool {
        let (size, low) = (1 << first.cell.scale(), first.offset.min(second.offset));
        let have_one_base = match (self.pointers.get(&a), self.pointers.get(&b)) {
            (Some(Pointer::Shared { pointer: a, .. }), Some(&Pointer::Shared { pointer: b, .. })) => *a == b,
            _ => first.index.is_none() && second.index.is_none() && first.base == second.base,
        };
        let is_float = |node| match graph.op(node) {
            Op::Load(slice) | Op::Store(slice) => {
                matches!(graph.slices[slice].declared.kind, Kind::Float | Kind::Double)
            }
            _ => true,
        };
        let fits =
            first.cell == second.cell && size >= 4 && low % size == 0 && (-64..64).contains(&(low / size));
        have_one_base
            && fits
            && first.offset.abs_diff(second.offset) == size as u64
            && is_float(a) == is_float(b)
    }
}
