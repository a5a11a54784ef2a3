//! Decides, before selection, which array accesses share an address and which neighbours become one instruction.
//!
//! A pointer into an array is in no reference map, so it must not live across a safepoint. Two accesses therefore
//! share one only if they are in the same epoch, which is the code that follows one safepoint up to the next. A loop
//! with no safepoint is part of the epoch before it, so it can take pointers that were made in its pre-header.

mod pairs;
mod streams;

use rustc_hash::FxHashMap;
use seaway_compiler::id::{Id, Table};
use seaway_compiler::ir::{Graph, NodeId};
use seaway_compiler::schedule::{BlockId, Schedule};
use smallvec::SmallVec;

use super::heap_address::{HeapAddress, address_of};
use crate::asm::Cell;
use crate::regalloc::{Function, VReg};
pub(super) use streams::Stream;

/// Each takes a register throughout its loop.
const MAX_HOISTED_PER_LOOP: usize = 8;

#[derive(Clone, Copy)]
pub(super) enum Pointer {
    /// `base + index + bias`, which the first access that uses it makes.
    Shared { pointer: VReg, is_first: bool, bias: i64 },
    /// `base + offset`, from before the loop.
    Hoisted(VReg),
    /// The pointer of one of [`Addresses::streams`], which one access moves on.
    Stepped { stream: usize, is_last: bool },
}

/// The part that an access has in a pair.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Partner {
    /// Its instruction also does this other one.
    Leads(NodeId),
    Absorbed,
}

#[derive(Default)]
pub(super) struct Addresses {
    pub(super) pointers: FxHashMap<NodeId, Pointer>,
    /// What each pre-header makes: a pointer, from a base and an offset.
    pub(super) hoisted: FxHashMap<BlockId, Vec<(VReg, NodeId, i64)>>,
    pub(super) streams: Vec<Stream>,
    pub(super) partners: FxHashMap<NodeId, Partner>,
    /// The loads that extend their value otherwise than its kind says.
    pub(super) cells: FxHashMap<NodeId, Cell>,
}

impl Addresses {
    pub(super) fn new(graph: &Graph, schedule: &Schedule, function: &mut Function) -> Addresses {
        let (cfg, mut addresses) = (&schedule.cfg, Addresses::default());
        let mut is_safepoint_free: Table<BlockId, bool> =
            Table::filled(cfg.blocks.len(), !cfg.loops.is_irreducible);
        for block in cfg
            .blocks
            .ids()
            .filter(|&block| cfg.control_nodes(block).iter().any(|&it| graph.op(it).effects().is_safepoint))
        {
            cfg.loops.enclosing(block).for_each(|header| is_safepoint_free[header] = false);
        }
        let groups = group_elements(graph, schedule, &is_safepoint_free);
        for group in &groups {
            addresses.choose_pointers(schedule, function, group, &is_safepoint_free);
        }
        pairs::pair_up(&mut addresses, graph, schedule);
        for group in &groups {
            addresses.try_stream(graph, schedule, function, group, &is_safepoint_free);
        }
        addresses
    }

    /// Those of a loop, if the block is its header.
    pub(super) fn streams_of(&self, block: BlockId) -> impl Iterator<Item = &Stream> {
        self.streams.iter().filter(move |stream| stream.header == block)
    }

    fn choose_pointers(
        &mut self,
        schedule: &Schedule,
        function: &mut Function,
        group: &[(NodeId, HeapAddress)],
        is_safepoint_free: &Table<BlockId, bool>,
    ) {
        let (cfg, (first, address)) = (&schedule.cfg, group[0]);
        let block = schedule.block_of(first).expect("it is scheduled");
        let is_scalar_at_one_offset =
            group.iter().all(|(_, it)| it.offset == address.offset && !it.is_vector());
        let is_within = |header| {
            group.iter().all(|it| schedule.block_of(it.0).is_some_and(|its| cfg.loops.contains(header, its)))
        };
        let header = cfg
            .loops
            .innermost(block)
            .filter(|&header| is_safepoint_free[header] && is_scalar_at_one_offset && is_within(header));
        let pre_header = header.and_then(|header| {
            let (&before, latches) = cfg.blocks[header].predecessors.split_first()?;
            let is_outside =
                schedule.block_of(address.base).is_none_or(|defining| !cfg.loops.contains(header, defining));
            let is_worth_it = cfg.blocks[block].frequency > 1.5 * cfg.blocks[before].frequency;
            (is_outside && is_worth_it && before < header && latches.iter().all(|&latch| latch >= header))
                .then_some(before)
        });
        if let Some(made) = pre_header.map(|before| self.hoisted.entry(before).or_default()) {
            let is_it = |it: &&(VReg, NodeId, i64)| (it.1, it.2) == (address.base, address.offset);
            if !made.iter().any(|it| is_it(&it)) && made.len() < MAX_HOISTED_PER_LOOP {
                made.push((function.derived_pointer(), address.base, address.offset));
            }
            if let Some(&(pointer, ..)) = made.iter().find(is_it) {
                return self
                    .pointers
                    .extend(group.iter().map(|&(node, _)| (node, Pointer::Hoisted(pointer))));
            }
        }
        if group.len() > 1 || address.is_vector() {
            // The offsets of SVE count whole vectors.
            let are_scalable =
                group.len() > 1 && group.iter().all(|it| matches!(it.1.cell, Cell::Scalable(_)));
            let bias = if are_scalable { address.offset } else { 0 };
            let pointer = function.derived_pointer();
            self.pointers.extend(
                group
                    .iter()
                    .map(|&(node, _)| (node, Pointer::Shared { pointer, is_first: node == first, bias })),
            );
        }
    }
}

/// The accesses with one base and one variable index, each dominated by the first with no safepoint in between.
fn group_elements(
    graph: &Graph,
    schedule: &Schedule,
    is_safepoint_free: &Table<BlockId, bool>,
) -> Vec<SmallVec<[(NodeId, HeapAddress); 2]>> {
    let cfg = &schedule.cfg;
    let mut groups: Vec<SmallVec<[(NodeId, HeapAddress); 2]>> = Vec::new();
    // For each base, index and scale: the latest group, and the epoch and block of its first access.
    let mut latest: FxHashMap<(NodeId, NodeId, u32), (usize, usize, BlockId)> = FxHashMap::default();
    // An epoch is numbered by the node that starts it.
    let mut at_end: Table<BlockId, usize> = Table::filled(cfg.blocks.len(), 0);
    for block in cfg.blocks.ids() {
        let predecessors = &cfg.blocks[block].predecessors;
        let inherited = predecessors.first().map(|&from| at_end[from]).filter(|&first| {
            predecessors
                .iter()
                .all(|&from| if from < block { at_end[from] == first } else { is_safepoint_free[block] })
                && predecessors[0] < block
        });
        let mut epoch = inherited.unwrap_or(schedule.nodes(block)[0].index());
        for &node in schedule.nodes(block) {
            if graph.op(node).effects().is_safepoint {
                epoch = node.index();
            }
            let Some((address, index)) =
                address_of(graph, node).and_then(|address| Some((address, address.index?)))
            else {
                continue;
            };
            let key = (address.base, index, address.scale);
            let group = match latest.get(&key) {
                Some(&(group, its_epoch, first))
                    if its_epoch == epoch && cfg.dominators.dominates(first, block) =>
                {
                    group
                }
                _ => {
                    latest.insert(key, (groups.len(), epoch, block));
                    groups.push(SmallVec::new());
                    groups.len() - 1
                }
            };
            groups[group].push((node, address));
        }
        at_end[block] = epoch;
    }
    groups
}
