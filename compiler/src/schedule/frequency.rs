//! Estimates how often each block runs, from the probabilities on its branches.
//!
//! A loop that is left with probability `p` on each trip runs `1 / p` times for each entry. Loops are solved from
//! the inside out. A cycle with several entries counts as one trip, so frequencies guide and never prove.

use super::{BlockId, Cfg};
use crate::arenas::ScratchTable;
use crate::id::Id;
use crate::ir::{Graph, Op};

const THROW_PROBABILITY: f32 = 1e-4;
/// Keeps endless loops, and deep nests of long ones, finite.
const MAX_TRIPS: f32 = 1e5;
const MAX_FREQUENCY: f32 = 1e30;

pub(super) fn estimate(graph: &Graph, cfg: &mut Cfg) {
    let (count, scratch) = (cfg.blocks.len(), graph.scratch());
    // What reaches each block while the innermost loop around it, not counting its own, makes one trip.
    let mut shares = scratch.table(count, 0.0);
    let mut trips = scratch.table(count, 1.0);
    let probabilities = scratch.collect(cfg.blocks.ids().map(|block| probability(graph, cfg, block)));
    for (header, members) in cfg.loops.members(usize::MAX) {
        shares[header] = 1.0;
        propagate(cfg, &probabilities, members[1..].iter().copied(), &trips, &mut shares);
        let latches =
            cfg.blocks[header].predecessors.iter().filter(|&&from| cfg.loops.contains(header, from));
        let staying: f32 = latches.map(|&latch| shares[latch]).sum();
        trips[header] = 1.0 / (1.0 - staying).max(1.0 / MAX_TRIPS);
    }
    shares[BlockId(0)] = 1.0;
    propagate(cfg, &probabilities, cfg.blocks.ids().skip(1), &trips, &mut shares);
    for block in cfg.blocks.ids() {
        cfg.blocks[block].frequency = shares[block];
    }
}

fn propagate(
    cfg: &Cfg,
    probabilities: &[f32],
    blocks: impl Iterator<Item = BlockId>,
    trips: &ScratchTable<BlockId, f32>,
    shares: &mut ScratchTable<BlockId, f32>,
) {
    for block in blocks {
        let arriving: f32 = cfg.blocks[block]
            .predecessors
            .iter()
            .filter(|&&from| from < block)
            .map(|&from| shares[from])
            .sum();
        shares[block] =
            (arriving * probabilities[block.index()] * trips[block]).clamp(f32::MIN_POSITIVE, MAX_FREQUENCY);
    }
}

/// The probability that a block's predecessor goes on to it.
fn probability(graph: &Graph, cfg: &Cfg, block: BlockId) -> f32 {
    let head = cfg.head(block);
    match graph.op(head) {
        Op::Branch(number) => match graph.op(graph.control(head)) {
            Op::If(probability) if number == 0 => probability.get(),
            Op::If(probability) => 1.0 - probability.get(),
            Op::Switch(table) => graph.switches[table].probabilities[number as usize],
            _ => 1.0,
        },
        Op::Returned => 1.0 - THROW_PROBABILITY,
        Op::Thrown => THROW_PROBABILITY,
        _ => 1.0,
    }
}
