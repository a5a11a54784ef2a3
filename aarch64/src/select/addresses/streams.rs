//! Gives the accesses that go through an array with a loop's counter a pointer that steps.
//!
//! Such a pointer is a parameter of the loop's header. It aims at the last of its accesses, whose instruction then
//! moves it on at no cost, and the others are relative to that. It takes the place of a sum in each trip.
//!
//! A counter may wrap, and a pointer does not. But all the accesses are made on every trip, within one array, so the
//! index of one trip cannot be that of the last one wrapped.

use seaway_compiler::id::Table;
use seaway_compiler::ir::{Binary, Graph, NodeId, Op};
use seaway_compiler::schedule::{BlockId, Schedule};
use seaway_vm::Kind;
use smallvec::SmallVec;

use super::{Addresses, Partner, Pointer};
use crate::asm::Cell;
use crate::regalloc::{Function, VReg};
use crate::select::heap_address::{HeapAddress, address_of};

/// Setting a pointer up takes two or three instructions, and it saves one a trip.
const MIN_TRIPS: f32 = 6.0;
/// Each takes a register throughout its loop.
const MAX_PER_LOOP: usize = 4;
const MAX_STRIDE: u64 = 1024;

#[derive(Clone, Copy)]
pub(in crate::select) struct Stream {
    pub header: BlockId,
    /// The block before the loop.
    pub before: BlockId,
    /// What it is at the loop's entry, at its header, and at its back edge.
    pub first: VReg,
    pub pointer: VReg,
    pub next: VReg,
    /// Where it aims, with the counter's first value for an index.
    pub start: HeapAddress,
    /// An invariant that is added to that index.
    pub addend: Option<NodeId>,
    /// In bytes.
    pub step: i64,
}

/// The instruction of an access, or of a pair of them.
struct Member {
    node: NodeId,
    cell: Cell,
    /// The lower one, for a pair.
    offset: i64,
    is_pair: bool,
}

impl Addresses {
    pub(super) fn try_stream(
        &mut self,
        graph: &Graph,
        schedule: &Schedule,
        function: &mut Function,
        group: &[(NodeId, HeapAddress)],
        is_safepoint_free: &Table<BlockId, bool>,
    ) -> Option<()> {
        let (cfg, (first, address)) = (&schedule.cfg, group[0]);
        matches!(self.pointers.get(&first)?, Pointer::Shared { .. }).then_some(())?;
        let header =
            cfg.loops.innermost(schedule.block_of(first)?).filter(|&header| is_safepoint_free[header])?;
        let &[before, latch] = &cfg.blocks[header].predecessors[..] else { return None };
        let is_invariant =
            |node| schedule.block_of(node).is_none_or(|block| !cfg.loops.contains(header, block));
        let is_on_each_trip = |&(node, _): &(NodeId, HeapAddress)| {
            schedule.block_of(node).is_some_and(|block| {
                cfg.loops.innermost(block) == Some(header) && cfg.dominators.dominates(block, latch)
            })
        };
        let is_counter = |node| graph.op(node) == Op::Phi && graph.control(node) == cfg.head(header);
        let index = address.index?;
        let (counter, addend) = match (graph.op(index), graph.values(index)) {
            (Op::Binary(Binary::Add), &[a, b]) if is_counter(a) && is_invariant(b) => (a, Some(b)),
            (Op::Binary(Binary::Add), &[a, b]) if is_counter(b) && is_invariant(a) => (b, Some(a)),
            _ => (Some(index).filter(|&index| is_counter(index))?, None),
        };
        let (stepped, stride) = graph.as_binary_with(Binary::Add, graph.back_value(counter))?;
        let is_sound = stepped == counter
            && stride.unsigned_abs() <= MAX_STRIDE
            && is_invariant(address.base)
            && group.iter().all(is_on_each_trip)
            && (address.has_long_index(graph)
                || !matches!(graph.op(first), Op::Raw(_))
                || graph.is_array(graph.object_of(first)));
        let is_worth_it = cfg.blocks[latch].frequency >= MIN_TRIPS * cfg.blocks[before].frequency
            && self.streams_of(header).count() < MAX_PER_LOOP;
        (is_sound && is_worth_it).then_some(())?;

        let members = self.members(graph, group)?;
        let (last, step) = (members.last()?, stride << address.scale);
        let is_in_reach = |it: &Member| match it.cell {
            Cell::Scalable(bytes) => (it.offset - last.offset) % i64::from(bytes) == 0,
            cell => cell.can_step(it.is_pair, it.offset - last.offset),
        };
        // SVE needs an instruction to step, but no longer one for the offset of the first element.
        let can_step = matches!(last.cell, Cell::Scalable(_)) || last.cell.can_step(last.is_pair, step);
        (can_step && members.iter().all(is_in_reach)).then_some(())?;

        let stream = self.streams.len();
        self.pointers.extend(
            group.iter().map(|&(node, _)| (node, Pointer::Stepped { stream, is_last: node == last.node })),
        );
        let [first, pointer, next] = [(); 3].map(|()| function.derived_pointer());
        let start = HeapAddress { index: Some(graph.entry_value(counter)), offset: last.offset, ..address };
        self.streams.push(Stream { header, before, first, pointer, next, start, addend, step });
        Some(())
    }

    /// In the order in which they run. `None` if one may have a barrier.
    fn members(&self, graph: &Graph, group: &[(NodeId, HeapAddress)]) -> Option<SmallVec<[Member; 4]>> {
        let mut members = SmallVec::new();
        for &(node, HeapAddress { cell, offset, .. }) in group {
            if graph.access(node).is_some_and(|it| graph.slices[it.slice].declared.kind == Kind::Reference) {
                return None;
            }
            match self.partners.get(&node) {
                Some(Partner::Absorbed) => {}
                Some(&Partner::Leads(other)) => members.push(Member {
                    node,
                    cell,
                    offset: offset.min(address_of(graph, other)?.offset),
                    is_pair: true,
                }),
                None => members.push(Member { node, cell, offset, is_pair: false }),
            }
        }
        Some(members)
    }
}
