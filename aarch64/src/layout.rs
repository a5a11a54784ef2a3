//! Orders blocks so that the frequent edges fall through.
//!
//! This is Pettis and Hansen's method: take the edges from heaviest to lightest, and join two chains of blocks
//! wherever an edge leads from the end of one to the start of another. An edge that would need a jump of its own
//! counts double, since falling through saves an instruction as well as a taken branch. That alone rotates loops:
//! the latch falls into the header, whose exit test then stands at the bottom and is the trip's one taken branch.

use seaway_compiler::id::Id;
use seaway_compiler::schedule::{BlockId, Cfg};

use crate::machine::{Instruction, Program};
use crate::regalloc::{Allocation, Block};

/// A block is cold if it runs this rarely for each trip of its loop, or each entry to the method.
const COLD: f32 = 0.002;

pub(crate) struct Layout {
    /// The blocks that have any code.
    pub(crate) order: Vec<Block>,
    destinations: Vec<Block>,
}

impl Layout {
    pub(crate) fn new(cfg: &Cfg, program: &Program, allocation: &Allocation) -> Layout {
        let mut layout = Layout { order: Vec::new(), destinations: skip_empty_blocks(program, allocation) };
        let is_cold = |block: Block| {
            let block = program.blocks[block.index()];
            let around = cfg.loops.innermost(block).unwrap_or(BlockId::new(0));
            cfg.blocks[block].frequency < COLD * cfg.blocks[around].frequency.max(1.0)
        };
        let mut chains = Chains::new(program.blocks.len());
        for (_, from, to) in layout.edges_by_weight(program) {
            if is_cold(from) == is_cold(to) {
                chains.join(from, to);
            }
        }
        // A chain goes where its earliest block would, which keeps a loop's chains together.
        let mut placed: Vec<(bool, Block, Block)> = layout
            .kept(program)
            .filter(|&block| chains.starts_one(block))
            .map(|first| (is_cold(first), chains.from(first).fold(first, Block::min), first))
            .collect();
        placed.sort_unstable();
        layout.order = placed.iter().flat_map(|&(.., first)| chains.from(first)).collect();
        layout
    }

    /// Where a branch to a block really goes.
    pub(crate) fn destination(&self, block: Block) -> Block {
        self.destinations[block.index()]
    }

    fn kept(&self, program: &Program) -> impl Iterator<Item = Block> {
        program.function.blocks().filter(|&block| self.destination(block) == block)
    }

    /// The edges that could fall through, heaviest first.
    fn edges_by_weight(&self, program: &Program) -> Vec<(f32, Block, Block)> {
        let function = &program.function;
        let mut edges = Vec::with_capacity(program.blocks.len());
        for from in self.kept(program) {
            let last = function.insts(from).next_back().expect("a block has a terminator");
            let successors = function.successors(from);
            match program.instructions[last.index()].instruction {
                Instruction::Jump | Instruction::Invoke(_) => {
                    edges.push((2.0 * function.frequency(from), from, self.destination(successors[0])));
                }
                // No edge is critical, so a branch's successor runs as often as the edge to it.
                Instruction::Branch(..) => {
                    edges.extend(
                        successors.iter().map(|&to| (function.frequency(to), from, self.destination(to))),
                    );
                }
                _ => {}
            }
        }
        edges.sort_by(|a, b| b.0.total_cmp(&a.0));
        edges
    }
}

/// For each block, the first block that does more than jump, following its jumps.
fn skip_empty_blocks(program: &Program, allocation: &Allocation) -> Vec<Block> {
    let function = &program.function;
    let mut destinations: Vec<Block> = function.blocks().collect();
    // The entry stays, and so does the target of a backward jump, or an empty cycle would have no end.
    let mut stays = vec![false; destinations.len()];
    stays[0] = true;
    for block in function.blocks().rev() {
        let &[target] = function.successors(block) else { continue };
        stays[target.index()] |= target <= block;
        let first = function.insts(block).next().expect("a block has a terminator");
        let first_selected = program.instructions[first.index()];
        let only_jumps =
            matches!(first_selected.instruction, Instruction::Jump) && !first_selected.sets_all_lanes;
        if only_jumps && allocation.edits_before(first).is_empty() && !stays[block.index()] {
            destinations[block.index()] = destinations[target.index()];
        }
    }
    destinations
}

/// Runs of blocks that fall into each other.
struct Chains {
    next: Vec<Option<Block>>,
    has_previous: Vec<bool>,
    /// For the first and the last block of a chain, the one at its other end.
    other_end: Vec<Block>,
}

impl Chains {
    fn new(count: usize) -> Chains {
        let other_end = (0..count as u32).map(Block).collect();
        Chains { next: vec![None; count], has_previous: vec![false; count], other_end }
    }

    fn starts_one(&self, block: Block) -> bool {
        !self.has_previous[block.index()]
    }

    fn join(&mut self, from: Block, to: Block) {
        let (first, last) = (self.other_end[from.index()], self.other_end[to.index()]);
        if self.next[from.index()].is_none() && self.starts_one(to) && first != to {
            self.next[from.index()] = Some(to);
            self.has_previous[to.index()] = true;
            self.other_end[first.index()] = last;
            self.other_end[last.index()] = first;
        }
    }

    fn from(&self, first: Block) -> impl Iterator<Item = Block> {
        std::iter::successors(Some(first), |block| self.next[block.index()])
    }
}
