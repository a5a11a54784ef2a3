//! Estimates how often each block runs, from the probabilities on its branches.
//!
//! A loop that is left with probability `p` on each trip runs `1 / p` times for each entry. Loops are solved from
//! the inside out. A cycle with several entries counts as one trip, so frequencies guide and never prove.

use std::cmp::Reverse;

use super::{BlockId, Cfg};
use crate::arenas::ScratchTable;
use crate::ir::{Graph, Op};

const THROW_PROBABILITY: f64 = 1e-4;
/// Keeps endless loops, and deep nests of long ones, finite.
const MAX_TRIPS: f64 = 1e5;
const MAX_FREQUENCY: f64 = 1e30;
const ENTRY: BlockId = BlockId(0);

pub(super) fn estimate(graph: &Graph, cfg: &mut Cfg) {
    let (count, scratch) = (cfg.blocks.len(), graph.scratch());
    // How often each block runs while the loop around it makes one trip. Each level of a nest multiplies a rounding
    // error by its trips, so these are doubles.
    let mut shares = scratch.table(count, 1.0);
    let mut blocks: Vec<(BlockId, BlockId)> =
        cfg.blocks.ids().skip(1).map(|it| (around(cfg, it), it)).collect();
    // An inner header has the higher number.
    blocks.sort_by_key(|&(header, _)| Reverse(header));
    for members in blocks.chunk_by(|a, b| a.0 == b.0) {
        let header = members[0].0;
        for &(_, block) in members {
            let forward = cfg.blocks[block].predecessors.iter().filter(|&&from| from < block);
            let arriving: f64 = forward.map(|&from| share_in(cfg, &shares, header, from)).sum();
            shares[block] = bounded(arriving * probability(graph, cfg, block) * trips(cfg, &shares, block));
        }
    }
    for block in cfg.blocks.ids() {
        shares[block] = bounded(shares[block] * shares[around(cfg, block)]);
        cfg.blocks[block].frequency = shares[block] as f32;
    }
}

/// The header of the innermost loop around a block, not counting its own. The entry stands for the whole method.
fn around(cfg: &Cfg, block: BlockId) -> BlockId {
    cfg.loops.enclosing(block).find(|&header| header != block).unwrap_or(ENTRY)
}

/// How often a block runs while a loop, which may be several levels above it, makes one trip.
fn share_in(cfg: &Cfg, shares: &ScratchTable<BlockId, f64>, header: BlockId, block: BlockId) -> f64 {
    let levels = std::iter::successors(Some(block), |&inner| Some(around(cfg, inner)));
    levels.take_while(|&it| it > header).fold(1.0, |share, level| bounded(share * shares[level]))
}

/// How often a block runs each time that it is reached from before, once the shares within its loop are known.
fn trips(cfg: &Cfg, shares: &ScratchTable<BlockId, f64>, block: BlockId) -> f64 {
    let latches = cfg.blocks[block].predecessors.iter().filter(|&&from| cfg.loops.contains(block, from));
    let staying: f64 = latches.map(|&latch| share_in(cfg, shares, block, latch)).sum();
    1.0 / (1.0 - staying).max(1.0 / MAX_TRIPS)
}

fn bounded(frequency: f64) -> f64 {
    frequency.clamp(f32::MIN_POSITIVE.into(), MAX_FREQUENCY)
}

/// The probability that a block's predecessor goes on to it.
fn probability(graph: &Graph, cfg: &Cfg, block: BlockId) -> f64 {
    let head = cfg.head(block);
    match graph.op(head) {
        Op::Branch(number) => match graph.op(graph.control(head)) {
            Op::If(probability) if number == 0 => f64::from(probability.get()),
            Op::If(probability) => 1.0 - f64::from(probability.get()),
            Op::Switch(table) => graph.switches[table].probabilities[number as usize].into(),
            _ => 1.0,
        },
        Op::Returned => 1.0 - THROW_PROBABILITY,
        Op::Thrown => THROW_PROBABILITY,
        _ => 1.0,
    }
}
