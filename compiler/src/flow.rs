//! Order, dominators and loops of any control flow graph. Bytecode blocks and graph blocks share them.

use std::cell::OnceCell;

use crate::id::{Id, Table};

/// Blocks that are numbered in reverse post-order, all reachable from the first.
pub(crate) trait Flow {
    type Block: Id + Ord;

    fn block_count(&self) -> usize;

    fn predecessors(&self, block: Self::Block) -> &[Self::Block];
}

/// The blocks that are reachable from block 0. Where there is a choice, an earlier successor comes first.
pub(crate) fn reverse_post_order<S>(count: usize, successors: impl Fn(usize) -> S) -> Vec<usize>
where
    S: DoubleEndedIterator<Item = usize>,
{
    let mut seen = vec![false; count];
    let mut order = Vec::with_capacity(count);
    let mut path = Vec::with_capacity(count);
    path.push((0, successors(0)));
    seen[0] = true;
    while let Some((block, unvisited)) = path.last_mut() {
        match unvisited.rfind(|&successor| !seen[successor]) {
            Some(successor) => {
                seen[successor] = true;
                path.push((successor, successors(successor)));
            }
            None => {
                order.push(*block);
                path.pop();
            }
        }
    }
    order.reverse();
    order
}

pub struct Dominators<B> {
    parents: Table<B, B>,
    /// A block dominates those whose number in a pre-order walk of the tree falls within its span.
    spans: Table<B, std::ops::Range<u32>>,
    in_pre_order: OnceCell<Vec<B>>,
}

impl<B> Default for Dominators<B> {
    fn default() -> Self {
        Dominators { parents: Table::default(), spans: Table::default(), in_pre_order: OnceCell::new() }
    }
}

impl<B: Id + Ord> Dominators<B> {
    pub(crate) fn new(flow: &impl Flow<Block = B>) -> Self {
        let count = flow.block_count();
        let mut tree = Dominators { parents: Table::filled(count, B::new(0)), ..Dominators::default() };
        tree.refine(flow, |from, block| from < block);
        tree.number();
        // An edge that goes back to a dominator changes nothing, and only irreducible flow has any other.
        let returns_to_dominator =
            |block| flow.predecessors(block).iter().all(|&from| from < block || tree.dominates(block, from));
        if !tree.parents.ids().all(returns_to_dominator) {
            while tree.refine(flow, |_, _| true) {}
            tree.number();
        }
        tree
    }

    /// Gives each block the parent that some of its edges call for, and says whether any has changed.
    fn refine(&mut self, flow: &impl Flow<Block = B>, is_usable: impl Fn(B, B) -> bool) -> bool {
        let mut changed = false;
        for block in self.parents.ids().skip(1) {
            let usable = flow.predecessors(block).iter().copied().filter(|&from| is_usable(from, block));
            let parent = usable.reduce(|a, b| self.meet_by_rank(a, b)).unwrap_or(B::new(0));
            changed |= std::mem::replace(&mut self.parents[block], parent) != parent;
        }
        changed
    }

    /// The immediate dominator. The entry is its own.
    #[inline]
    pub fn parent(&self, block: B) -> B {
        self.parents[block]
    }

    /// A block dominates itself.
    #[inline]
    pub fn dominates(&self, above: B, below: B) -> bool {
        self.spans[above].contains(&self.spans[below].start)
    }

    /// The lowest block that dominates both.
    pub fn common(&self, a: B, b: B) -> B {
        let (mut above, other) = (a.min(b), a.max(b));
        while !self.dominates(above, other) {
            above = self.parents[above];
        }
        above
    }

    /// The child of `above` that dominates a block strictly below it.
    pub(crate) fn child_towards(&self, above: B, below: B) -> B {
        let blocks = self.in_pre_order.get_or_init(|| {
            let mut blocks = vec![B::new(0); self.spans.len()];
            self.spans.iter().for_each(|(block, span)| blocks[span.start as usize] = block);
            blocks
        });
        let mut child = blocks[self.spans[above].start as usize + 1];
        while !self.dominates(child, below) {
            child = blocks[self.spans[child].end as usize];
        }
        child
    }

    fn meet_by_rank(&self, mut a: B, mut b: B) -> B {
        while a != b {
            if a > b {
                a = self.parents[a];
            } else {
                b = self.parents[b];
            }
        }
        a
    }

    fn number(&mut self) {
        self.spans = Table::filled(self.parents.len(), 0..1);
        for block in self.parents.ids().rev().filter(|block| block.index() > 0) {
            self.spans[self.parents[block]].end += self.spans[block].end;
        }
        let mut next_free: Table<B, u32> = Table::filled(self.parents.len(), 1);
        for block in self.parents.ids().skip(1) {
            let (parent, size) = (self.parents[block], self.spans[block].end);
            let start = next_free[parent];
            self.spans[block] = start..start + size;
            next_free[parent] += size;
            next_free[block] = start + 1;
        }
    }
}

/// The natural loops, each named by its header. A cycle with several entries is not one of them.
pub struct LoopNest<B> {
    innermost: Table<B, Option<B>>,
    /// For a header, the header of the loop around its own.
    outer: Table<B, Option<B>>,
    depths: Table<B, u32>,
    /// For a header, the numbers of its loop and of those within it, in a pre-order walk of the nest.
    spans: Table<B, std::ops::Range<u32>>,
    /// Whether some cycle has several entries.
    pub is_irreducible: bool,
}

impl<B> Default for LoopNest<B> {
    fn default() -> Self {
        LoopNest {
            innermost: Table::default(),
            outer: Table::default(),
            depths: Table::default(),
            spans: Table::default(),
            is_irreducible: false,
        }
    }
}

impl<B: Id + Ord> LoopNest<B> {
    pub(crate) fn new(flow: &impl Flow<Block = B>, dominators: &Dominators<B>) -> Self {
        let count = flow.block_count();
        let mut nest = LoopNest {
            innermost: Table::filled(count, None),
            outer: Table::filled(count, None),
            depths: Table::filled(count, 0),
            spans: Table::filled(count, 0..0),
            is_irreducible: false,
        };
        // For a header, the outermost one that is known to be around it.
        let (mut pending, mut roots) = (Vec::new(), Table::<B, Option<B>>::filled(count, None));
        // An inner header has the higher number, so each loop finds its inner loops complete and steps over them.
        for header in nest.innermost.ids().rev() {
            for &latch in flow.predecessors(header).iter().filter(|&&from| from >= header) {
                if dominators.dominates(header, latch) {
                    nest.innermost[header] = Some(header);
                    pending.push(latch);
                } else {
                    nest.is_irreducible = true;
                }
            }
            while let Some(block) = pending.pop() {
                let outermost = std::iter::successors(nest.innermost[block], |&inner| roots[inner]).last();
                if let Some(inner) = nest.innermost[block].filter(|&inner| inner != header) {
                    roots[inner] = Some(header);
                }
                match outermost {
                    Some(outermost) if outermost == header => {}
                    Some(inner) => {
                        (nest.outer[inner], roots[inner]) = (Some(header), Some(header));
                        pending.extend(flow.predecessors(inner));
                    }
                    None => {
                        nest.innermost[block] = Some(header);
                        pending.extend(flow.predecessors(block));
                    }
                }
            }
        }
        for block in nest.innermost.ids() {
            nest.depths[block] = match nest.innermost[block] {
                Some(header) if header == block => {
                    1 + nest.outer[header].map_or(0, |outer| nest.depths[outer])
                }
                header => header.map_or(0, |header| nest.depths[header]),
            };
        }
        nest.number();
        nest
    }

    fn number(&mut self) {
        let headers: Vec<B> = self.innermost.ids().filter(|&block| self.is_header(block)).collect();
        for &header in headers.iter().rev() {
            self.spans[header].end += 1;
            if let Some(outer) = self.outer[header] {
                self.spans[outer].end += self.spans[header].end;
            }
        }
        // Each loop's next free number, or that of the whole nest, counts down from the end of its span.
        let mut ends = vec![headers.len() as u32; headers.len() + 1];
        for &header in &headers {
            let end = &mut ends[self.outer[header].map_or(0, |outer| self.spans[outer].start as usize + 1)];
            let span = *end - self.spans[header].end..*end;
            *end = span.start;
            ends[span.start as usize + 1] = span.end;
            self.spans[header] = span;
        }
    }

    /// The header of the innermost loop that holds a block. A header is in its own loop.
    pub fn innermost(&self, block: B) -> Option<B> {
        self.innermost[block]
    }

    /// The headers of the loops that hold a block, from the inside out.
    pub fn enclosing(&self, block: B) -> impl Iterator<Item = B> {
        std::iter::successors(self.innermost[block], |&header| self.outer[header])
    }

    /// Each header with the blocks of its loop in order, inner loops first. An inner loop's blocks count for
    /// `depth` loops around them.
    pub(crate) fn members(&self, depth: usize) -> impl Iterator<Item = (B, Vec<B>)> + use<B> {
        let is_loop = |&block: &B| self.is_header(block);
        let mut members: Vec<(B, Vec<B>)> =
            self.innermost.ids().filter(is_loop).map(|it| (it, Vec::new())).collect();
        let mut slots = vec![0; self.spans.values().iter().map(|span| span.end).max().unwrap_or(0) as usize];
        (0..members.len()).for_each(|at| slots[self.spans[members[at].0].start as usize] = at);
        for block in self.innermost.ids() {
            for header in self.enclosing(block).take(depth.saturating_add(1)) {
                members[slots[self.spans[header].start as usize]].1.push(block);
            }
        }
        members.into_iter().rev()
    }

    /// Whether a header's loop has no other within it.
    pub fn is_leaf(&self, header: B) -> bool {
        self.spans[header].len() == 1
    }

    /// The header of the loop around a header's own.
    pub fn outer(&self, header: B) -> Option<B> {
        self.outer[header]
    }

    pub fn is_header(&self, block: B) -> bool {
        self.innermost[block] == Some(block)
    }

    pub fn contains(&self, header: B, block: B) -> bool {
        self.innermost[block].is_some_and(|inner| self.spans[header].contains(&self.spans[inner].start))
    }

    /// How many loops hold a block.
    pub fn depth(&self, block: B) -> u32 {
        self.depths[block]
    }
}
