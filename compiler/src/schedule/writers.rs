//! Anti-dependences: how far a load may sink before something overwrites what it reads.
//!
//! Writes are fixed in the control flow, and a load is right at the earliest point that its inputs allow. So it is
//! right at any later point that no path from there reaches through a writer of its slice. That is a question
//! about blocks alone, which holds for irreducible flow too and needs no memory phi to have survived.

use super::gap::Gap;
use super::{BlockId, Cfg, Schedule};
use crate::id::{Id, Table};
use crate::ir::{Graph, NodeId, Slice};

/// A set of slices that may hold too many, which only keeps a load higher than it need be.
type SliceSet = u128;

fn set_of(slice: Slice) -> SliceSet {
    if slice == Slice::ALL { SliceSet::MAX } else { 1 << (slice.index() % SliceSet::BITS as usize) }
}

pub(super) struct Writers {
    within: Table<BlockId, SliceSet>,
    /// What is written on the paths from a block's immediate dominator to it, and around its own loop.
    on_the_way: Table<BlockId, SliceSet>,
    /// The nearest of a block's dominators, itself included, for which either is not empty; or else the entry.
    last_writing: Table<BlockId, BlockId>,
}

impl Writers {
    pub(super) fn new(graph: &Graph, cfg: &Cfg) -> Writers {
        let written_in = |block| {
            let slices = cfg.control_nodes(block).iter().filter_map(|&node| graph.op(node).writes());
            slices.fold(0, |set, slice| set | set_of(slice))
        };
        let within: Table<BlockId, SliceSet> = cfg.blocks.ids().map(written_in).collect::<Vec<_>>().into();
        let mut on_the_way = Table::filled(cfg.blocks.len(), 0);
        let mut changed = true;
        while changed {
            changed = false;
            for merge in cfg.blocks.ids().rev().filter(|&block| cfg.blocks[block].predecessors.len() > 1) {
                let mut written = on_the_way[merge];
                for &predecessor in &cfg.blocks[merge].predecessors {
                    let mut block = predecessor;
                    while block != cfg.dominators.parent(merge) && written != SliceSet::MAX {
                        written |= within[block] | on_the_way[block];
                        block = cfg.dominators.parent(block);
                    }
                }
                changed |= std::mem::replace(&mut on_the_way[merge], written) != written;
            }
        }
        let mut last_writing = Table::filled(cfg.blocks.len(), BlockId::new(0));
        for block in cfg.blocks.ids().skip(1) {
            let writes = within[block] | on_the_way[block] != 0;
            last_writing[block] = if writes { block } else { last_writing[cfg.dominators.parent(block)] };
        }
        Writers { within, on_the_way, last_writing }
    }

    /// The last point between `early` and `late` at which a load of `slice` still reads what it would at `early`.
    pub(super) fn limit(&self, graph: &Graph, cfg: &Cfg, slice: Slice, early: Gap, late: Gap) -> Gap {
        let mut limit = late;
        let mut block = late.block;
        loop {
            if self.within[block] & set_of(slice) != 0 {
                let steps = &cfg.blocks[block].steps;
                let first = if block == early.block { early.after + 1 } else { steps.start };
                let end = if block == late.block { late.after + 1 } else { steps.end };
                let overwrites = |&step: &u32| {
                    graph.op(cfg.chain[step as usize]).writes().is_some_and(|written| written.overlaps(slice))
                };
                // A block that starts with a write follows an `Invoke`, which the next round finds.
                if let Some(step) = (first..end).find(overwrites) {
                    limit = Gap { block, after: step.max(steps.start + 1) - 1 };
                }
            }
            if block == early.block {
                return limit;
            }
            let parent = cfg.dominators.parent(block);
            if self.on_the_way[block] & set_of(slice) != 0 {
                limit = Gap::end_of(graph, cfg, parent);
            }
            block = self.last_writing[parent].max(early.block);
        }
    }
}

/// Tells a pass whether a load could stand lower than it does.
pub(crate) struct Sinking<'a> {
    cfg: &'a Cfg,
    writers: Writers,
}

impl<'a> Sinking<'a> {
    pub(crate) fn new(graph: &Graph, schedule: &'a Schedule) -> Self {
        Sinking { cfg: &schedule.cfg, writers: Writers::new(graph, &schedule.cfg) }
    }

    /// Whether a load that stands after a control node would read the same at the start of a block below it.
    pub(crate) fn can_reach(&self, graph: &Graph, slice: Slice, after: NodeId, block: BlockId) -> bool {
        let (from, step) = self.cfg.place_of(after);
        let start = Gap { after: self.cfg.blocks[block].steps.start, block };
        self.writers.limit(graph, self.cfg, slice, Gap { after: step, block: from }, start) == start
    }
}
