//! The shape of the control flow: predecessors, loops, and what lies ahead on the likely path.

use super::lists::Lists;
use super::{Block, Function, Inst};

pub(super) struct Flow {
    predecessors: Lists<Block>,
    block_of: Vec<Block>,
    loop_ends: Vec<Option<Block>>,
    /// For each instruction, the first from there on along the likely path that demands registers.
    next_demands: Vec<Option<Inst>>,
}

impl Flow {
    pub(super) fn new(function: &Function) -> Flow {
        let mut edges = Vec::with_capacity(2 * function.blocks().len());
        let mut block_of = Vec::with_capacity(function.insts.len());
        for block in function.blocks() {
            edges.extend(function.successors(block).iter().map(|successor| (successor.0, block)));
            block_of.extend(function.insts(block).map(|_| block));
        }
        let predecessors = Lists::group(function.blocks().len(), &edges);
        let loop_ends = find_loops(function, &predecessors);
        Flow { predecessors, block_of, loop_ends, next_demands: find_demands(function) }
    }

    /// In ascending order, so back edges come last.
    pub(super) fn predecessors(&self, block: Block) -> &[Block] {
        self.predecessors.get(block.index())
    }

    pub(super) fn block_of(&self, inst: Inst) -> Block {
        self.block_of[inst.index()]
    }

    /// The last block of the loop that `block` heads, if it heads one.
    ///
    /// A loop is taken to be every block from the target of a backward edge to its source, widened so that
    /// loops nest. That is exact for contiguous natural loops, and only the quality of the code depends on it.
    pub(super) fn loop_end(&self, block: Block) -> Option<Block> {
        self.loop_ends[block.index()]
    }

    /// The next few instructions that fix or clobber registers, from `start` on along the likely path.
    pub(super) fn demands_from(&self, start: Inst) -> impl Iterator<Item = Inst> {
        const LOOKAHEAD: usize = 3;
        let at = |index: usize| self.next_demands.get(index).copied().flatten();
        std::iter::successors(at(start.index()), move |inst| at(inst.index() + 1)).take(LOOKAHEAD)
    }
}

fn find_loops(function: &Function, predecessors: &Lists<Block>) -> Vec<Option<Block>> {
    let mut loop_ends: Vec<Option<Block>> = vec![None; function.blocks().len()];
    for header in function.blocks().rev() {
        let Some(&latch) = predecessors.get(header.index()).last().filter(|&&last| last >= header) else {
            continue;
        };
        let mut end = header;
        while end < latch {
            end = loop_ends[end.index() + 1].unwrap_or(Block(end.0 + 1));
        }
        loop_ends[header.index()] = Some(end);
    }
    loop_ends
}

fn find_demands(function: &Function) -> Vec<Option<Inst>> {
    let mut next_demands = vec![None; function.insts.len()];
    for block in function.blocks().rev() {
        let likely = function.hottest(function.successors(block));
        let mut next = likely.and_then(|successor| next_demands[function.first_inst(successor).index()]);
        for inst in function.insts(block).rev() {
            if !function.insts[inst.index()].demands().is_empty() {
                next = Some(inst);
            }
            next_demands[inst.index()] = next;
        }
    }
    next_demands
}
