//! The order in which the allocator sees blocks.

use seaway_compiler::id::{Id, Table};
use seaway_compiler::schedule::{BlockId, Cfg};

/// A reverse post-order in which nothing comes between the blocks of a loop.
///
/// Only its header is entered from outside a loop, so its other blocks can always move up behind the header.
pub(super) fn with_contiguous_loops(cfg: &Cfg) -> Vec<BlockId> {
    let (entry, count) = (BlockId::new(0), cfg.blocks.len());
    // The entry heads no loop, so it can stand for the whole method.
    let parent = |block| {
        let header =
            if cfg.loops.is_header(block) { cfg.loops.outer(block) } else { cfg.loops.innermost(block) };
        header.unwrap_or(entry)
    };
    let mut sizes: Table<BlockId, usize> = Table::filled(count, 1);
    for block in cfg.blocks.ids().rev().filter(|&block| block != entry) {
        sizes[parent(block)] += sizes[block];
    }
    let mut order = vec![entry; count];
    let mut next_free: Table<BlockId, usize> = Table::filled(count, 1);
    for block in cfg.blocks.ids().skip(1) {
        let position = next_free[parent(block)];
        order[position] = block;
        next_free[parent(block)] += sizes[block];
        next_free[block] = position + 1;
    }
    order
}
