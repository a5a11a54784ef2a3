//! Makes one instruction of two neighbouring loads or stores. A load moves up to its neighbour, and a store down.

use seaway_compiler::id::Table;
use seaway_compiler::ir::{Graph, NodeId, Op, Slice};
use seaway_compiler::schedule::{BlockId, Schedule};
use seaway_vm::Kind;
use smallvec::SmallVec;

use super::{Addresses, Partner, Pointer, may_move_objects};
use crate::select::place::{Place, place_of};

type Access = (NodeId, Place);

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
    /// Where in its block each node happens.
    ranks: Table<NodeId, u32>,
    /// Those that a later one may still join.
    loads: SmallVec<[Access; MAX_WAITING_LOADS]>,
    /// The last one, while it may still move down.
    store: Option<Access>,
}

impl Pairing<'_> {
    fn walk(&mut self, block: BlockId) {
        (self.loads, self.store) = (SmallVec::new(), None);
        for (rank, &node) in (1..).zip(self.schedule.nodes(block)) {
            self.ranks[node] = rank;
            let op = self.graph.op(node);
            let access = || (node, place_of(self.graph, node).expect("a load or store has a place"));
            match op {
                Op::Load(slice) | Op::VectorLoad(slice) => self.load(access(), slice, block),
                Op::Store(slice) | Op::VectorStore(slice) => self.store(access(), slice),
                _ if op.is_control() && op != Op::Anchor => self.store = None,
                _ => {}
            }
            if may_move_objects(op) {
                self.loads.clear();
            }
        }
    }

    fn load(&mut self, access: Access, slice: Slice, block: BlockId) {
        let (graph, node) = (self.graph, access.0);
        let can_join = |&first: &Access| {
            let is_ready = |&input: &NodeId| {
                self.schedule.block_of(input) != Some(block) || self.ranks[input] < self.ranks[first.0]
            };
            // Its control, memory and base. A vector load is fixed, and no store has come since.
            self.are_neighbours(first, access)
                && (graph.op(node) == Op::VectorLoad(slice) || graph.inputs(node)[..3].iter().all(is_ready))
        };
        match self.loads.iter().position(can_join) {
            Some(at) => {
                let (first, _) = self.loads.remove(at);
                self.pair(first, node);
            }
            None => {
                if self.loads.len() == MAX_WAITING_LOADS {
                    self.loads.remove(0);
                }
                self.loads.push(access);
            }
        }
        self.store.take_if(|earlier| graph.op(earlier.0).writes() == Some(slice));
    }

    fn store(&mut self, access: Access, slice: Slice) {
        self.loads.retain(|load| self.graph.op(load.0) != Op::VectorLoad(slice));
        let is_plain = self.graph.slices[slice].declared.kind != Kind::Reference;
        match self.store.take() {
            Some(earlier) if is_plain && self.are_neighbours(earlier, access) => {
                self.pair(access.0, earlier.0)
            }
            _ => self.store = is_plain.then_some(access),
        }
    }

    /// No load of what a store writes may move above the place where that store now happens.
    fn pair(&mut self, leader: NodeId, other: NodeId) {
        self.ranks[other] = self.ranks[other].max(self.ranks[leader]);
        self.addresses.partners.extend([(leader, Partner::Leads(other)), (other, Partner::Absorbed)]);
    }

    fn are_neighbours(&self, (a, first): Access, (b, second): Access) -> bool {
        let (size, low) = (1 << first.cell.scale(), first.offset.min(second.offset));
        let have_one_base = match (self.addresses.pointers.get(&a), self.addresses.pointers.get(&b)) {
            (Some(Pointer::Shared { pointer: a, .. }), Some(&Pointer::Shared { pointer: b, .. })) => *a == b,
            _ => first.index.is_none() && second.index.is_none() && first.base == second.base,
        };
        let is_float = |node| match self.graph.op(node) {
            Op::Load(slice) | Op::Store(slice) => {
                matches!(self.graph.slices[slice].declared.kind, Kind::Float | Kind::Double)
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
