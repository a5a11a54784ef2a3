//! Makes one instruction of two loads, or two stores, of adjacent addresses.
//!
//! The later load moves up to the earlier one, and the earlier store moves down to the later one, so that all their
//! operands are ready. What either may pass on the way is decided by the ops' effects.

use seaway_compiler::id::Table;
use seaway_compiler::ir::{Effects, Graph, MemoryOrder, NodeId, Op};
use seaway_compiler::schedule::{BlockId, Schedule};
use seaway_vm::Kind;
use smallvec::SmallVec;

use super::{Addresses, Partner, Pointer};
use crate::select::heap_address::{HeapAddress, address_of};

/// A load or store that has no partner yet.
#[derive(Clone, Copy)]
struct Unpaired {
    node: NodeId,
    address: HeapAddress,
}

const MAX_WAITING_LOADS: usize = 8;

pub(super) fn pair_up(addresses: &mut Addresses, graph: &Graph, schedule: &Schedule) {
    let ranks = Table::filled(graph.capacity(), 0);
    let mut pairing = Pairing { addresses, graph, schedule, ranks, loads: SmallVec::new(), store: None };
    schedule.cfg.blocks.ids().for_each(|block| pairing.walk(block));
}

struct Pairing<'a> {
    addresses: &'a mut Addresses,
    graph: &'a Graph<'a>,
    schedule: &'a Schedule,
    /// The position in its block at which each node happens. For a store that has moved, it is the new one.
    ranks: Table<NodeId, u32>,
    /// Those that a later one may still join.
    loads: SmallVec<[Unpaired; MAX_WAITING_LOADS]>,
    /// The last one, while it may still move down.
    store: Option<Unpaired>,
}

impl Pairing<'_> {
    fn walk(&mut self, block: BlockId) {
        let graph = self.graph;
        (self.loads, self.store) = (SmallVec::new(), None);
        for (rank, &node) in (1..).zip(self.schedule.nodes(block)) {
            self.ranks[node] = rank;
            let (op, effects) = (graph.op(node), graph.op(node).effects());
            if effects.is_pure() {
                continue;
            }
            self.loads.retain(|load| load_may_pass(graph.op(load.node), effects));
            let current = || Unpaired { node, address: address_of(graph, node).expect("a load or store") };
            match op {
                Op::Store(slice) | Op::VectorStore(slice, _)
                    if graph.slices[slice].declared.kind != Kind::Reference =>
                {
                    self.store(current());
                    continue;
                }
                Op::Raw(access) if access.is_plain_data() && !access.action.only_reads() => {
                    self.store(current());
                    continue;
                }
                Op::Raw(access) if access.is_plain_data() => self.load(current(), block),
                // Each has a barrier of its own.
                Op::Load(slice)
                    if graph.slices[slice].declared.kind == Kind::Reference
                        && graph.vm.protocols().barriers.guard_loads() => {}
                Op::Load(_) | Op::VectorLoad(..) => self.load(current(), block),
                _ => {}
            }
            self.store.take_if(|store| !store_may_pass(graph.op(store.node), effects));
        }
    }

    fn load(&mut self, load: Unpaired, block: BlockId) {
        let can_join =
            |&first: &Unpaired| self.are_adjacent(first, load) && self.is_ready_at(load, first, block);
        match self.loads.iter().position(can_join) {
            Some(at) => {
                let first = self.loads.remove(at);
                self.pair(first.node, load.node);
            }
            None => {
                if self.loads.len() == MAX_WAITING_LOADS {
                    self.loads.remove(0);
                }
                self.loads.push(load);
            }
        }
    }

    /// Whether all that a load depends on has happened before an earlier one. Their index is the same register.
    fn is_ready_at(&self, load: Unpaired, earlier: Unpaired, block: BlockId) -> bool {
        let (graph, node) = (self.graph, load.node);
        if graph.op(node).is_control() {
            // It has no memory to go by, so `load_may_pass` has answered for it, given that both read one slice.
            return graph.op(node) == graph.op(earlier.node);
        }
        [graph.control(node), graph.memory(node), graph.object_of(node)].into_iter().all(|input| {
            self.schedule.block_of(input) != Some(block) || self.ranks[input] < self.ranks[earlier.node]
        })
    }

    fn store(&mut self, store: Unpaired) {
        match self.store.take() {
            Some(earlier) if self.are_adjacent(earlier, store) => self.pair(store.node, earlier.node),
            _ => self.store = Some(store),
        }
    }

    /// No load of what a store writes may move above the position where that store now happens.
    fn pair(&mut self, leader: NodeId, other: NodeId) {
        self.ranks[other] = self.ranks[other].max(self.ranks[leader]);
        self.addresses.partners.extend([(leader, Partner::Leads(other)), (other, Partner::Absorbed)]);
    }

    fn are_adjacent(&self, a: Unpaired, b: Unpaired) -> bool {
        let (first, second) = (a.address, b.address);
        let (size, low) = (1 << first.cell.scale(), first.offset.min(second.offset));
        let have_one_base = match (self.addresses.pointers.get(&a.node), self.addresses.pointers.get(&b.node))
        {
            (Some(Pointer::Shared { pointer: a, .. }), Some(&Pointer::Shared { pointer: b, .. })) => *a == b,
            _ => first.index.is_none() && second.index.is_none() && first.base == second.base,
        };
        let is_float = |node| match self.graph.op(node) {
            Op::Load(slice) | Op::Store(slice) => {
                matches!(self.graph.slices[slice].declared.kind, Kind::Float | Kind::Double)
            }
            Op::Raw(access) if !access.action.is_vector() => {
                matches!(access.kind, Kind::Float | Kind::Double)
            }
            _ => true,
        };
        let fits = first.cell == second.cell && size >= 4 && first.cell.can_step(true, low);
        have_one_base
            && fits
            && first.offset.abs_diff(second.offset) == size as u64
            && is_float(a.node) == is_float(b.node)
    }
}

/// Whether a load like this one may move up past a node. A floating load names, among its inputs, the write and the
/// guard that it must follow. A fixed one must follow them all.
fn load_may_pass(load: Op, node: Effects) -> bool {
    let only_orders_stores = matches!(node.ordering, MemoryOrder::None | MemoryOrder::StoreStore);
    let holds_fixed_loads = node.exits || node.conflicts_with(load.effects());
    only_orders_stores && !node.is_safepoint && !(load.is_control() && holds_fixed_loads)
}

/// Whether a store may move down past a node.
fn store_may_pass(store: Op, node: Effects) -> bool {
    !node.conflicts_with(store.effects())
        && node.ordering == MemoryOrder::None
        && !node.exposes_frame()
        && !node.is_external
}
