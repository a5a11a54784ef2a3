//! Which values are live into and out of each block.
//!
//! A bit matrix of blocks by values grows with the square of the method, though most values are short-lived and
//! neighbouring blocks are much alike. So only values that leave their block get a bit, those bits are solved one
//! 64-bit word at a time over just the blocks that the word spans, and a block stores only how it differs from
//! the one before. Readers go through the blocks in order and keep the current sets: [`Cursor`] forwards and
//! [`LiveOut`] backwards.

use super::flow::Flow;
use super::lifetime::{Lifetime, NO_BLOCK};
use super::lists::Lists;
use super::{Block, Function, RegClass, VReg};

/// Part of a set: bit `n` stands for the value numbered `64 * index + n`.
#[derive(Clone, Copy)]
struct Word {
    index: u32,
    bits: u64,
}

impl Word {
    fn of(number: u32) -> Word {
        Word { index: number / 64, bits: 1 << (number % 64) }
    }

    fn numbers(mut self) -> impl Iterator<Item = usize> {
        std::iter::from_fn(move || {
            let bit = (self.bits != 0).then(|| self.bits.trailing_zeros())?;
            self.bits &= self.bits - 1;
            Some((64 * self.index + bit) as usize)
        })
    }
}

/// A dense numbering of the values that are used outside their own block.
struct Globals {
    numbers: Vec<Option<u32>>,
    values: Vec<VReg>,
    /// For each word, which of its values are floats and which are references.
    floats: Vec<u64>,
    references: Vec<u64>,
}

impl Globals {
    fn number(&mut self, function: &Function, value: VReg) -> u32 {
        *self.numbers[value.index()].get_or_insert_with(|| {
            let number = self.values.len() as u32;
            self.values.push(value);
            let (word, content) = (Word::of(number), function.content(value));
            self.floats.resize(word.index as usize + 1, 0);
            self.references.resize(word.index as usize + 1, 0);
            if content.class() == RegClass::Float {
                self.floats[word.index as usize] |= word.bits;
            } else if content.is_reference() {
                self.references[word.index as usize] |= word.bits;
            }
            number
        })
    }

    fn word(&self, value: VReg) -> Option<Word> {
        self.numbers[value.index()].map(Word::of)
    }

    fn members(&self, word: Word) -> impl Iterator<Item = VReg> {
        word.numbers().map(|number| self.values[number])
    }
}

/// One word of the two sets of a block.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Live {
    into: u64,
    out: u64,
}

impl Live {
    fn toggled(self, other: Live) -> Live {
        Live { into: self.into ^ other.into, out: self.out ^ other.out }
    }
}

pub(super) struct LiveSets {
    globals: Globals,
    /// The bits of each word that change at each block, and after the last, where nothing is live.
    changes: Lists<(u32, Live)>,
}

impl LiveSets {
    /// Only the blocks of the `lifetimes` need be known.
    pub(super) fn new(function: &Function, flow: &Flow, lifetimes: &[Lifetime]) -> LiveSets {
        let (globals, uses) = find_global_uses(function, lifetimes);
        let count = function.blocks().len() + 1;
        let mut solver = Solver {
            flow,
            live: vec![Live::default(); count],
            defined: vec![0; count],
            first: 0,
            last: 0,
            pending: Vec::new(),
        };
        let mut changes = Vec::with_capacity(2 * count);
        for (index, values) in globals.values.chunks(64).enumerate() {
            let def_blocks = || values.iter().map(|value| lifetimes[value.index()].block.index());
            def_blocks().enumerate().for_each(|(bit, block)| solver.defined[block] |= 1 << bit);
            solver.solve(uses.get(index));
            def_blocks().for_each(|block| solver.defined[block] = 0);
            let undefined = solver.live[0].into;
            assert!(undefined == 0, "{} is used where it is not defined", values[undefined.ilog2() as usize]);
            let mut previous = Live::default();
            for block in solver.first..=solver.last + 1 {
                let live = std::mem::take(&mut solver.live[block as usize]);
                if live != previous {
                    changes.push((block, (index as u32, live.toggled(previous))));
                    previous = live;
                }
            }
        }
        LiveSets { globals, changes: Lists::group(count, &changes) }
    }
}

/// Numbers the global values, and lists for each word the blocks that use one of its bits.
fn find_global_uses(function: &Function, lifetimes: &[Lifetime]) -> (Globals, Lists<(Block, u64)>) {
    let numbers = vec![None; function.values.len()];
    let mut globals = Globals { numbers, values: Vec::new(), floats: Vec::new(), references: Vec::new() };
    let mut uses: Vec<(u32, (Block, u64))> = Vec::with_capacity(2 * function.blocks().len());
    let mut state_seen_in = vec![NO_BLOCK; function.state_count()];
    for block in function.blocks() {
        let mut note = |value: VReg| {
            if lifetimes[value.index()].block == block || function.is_constant(value) {
                return;
            }
            let word = Word::of(globals.number(function, value));
            match uses.last_mut() {
                Some((index, (user, bits))) if *index == word.index && *user == block => *bits |= word.bits,
                _ => uses.push((word.index, (block, word.bits))),
            }
        };
        for inst in function.insts(block) {
            function.operands(inst).iter().for_each(|operand| note(operand.value));
            if let Some(state) = function.insts[inst.index()].safepoint.map(|safepoint| safepoint.state())
                && std::mem::replace(&mut state_seen_in[state.index()], block) != block
            {
                function.state_values(state).iter().copied().for_each(&mut note);
            }
        }
        function.arguments(block).iter().copied().for_each(note);
    }
    let uses = Lists::group(globals.floats.len(), &uses);
    (globals, uses)
}

/// Spreads the bits of one word from their uses back to their definitions.
struct Solver<'a> {
    flow: &'a Flow,
    /// For each block. All are blank between words, and outside `first..=last`.
    live: Vec<Live>,
    defined: Vec<u64>,
    first: u32,
    last: u32,
    /// Blocks with bits that their predecessors have not seen.
    pending: Vec<Block>,
}

impl Solver<'_> {
    /// `uses` is in ascending order.
    fn solve(&mut self, uses: &[(Block, u64)]) {
        (self.first, self.last) = (uses[0].0.0, uses[uses.len() - 1].0.0);
        for &(block, bits) in uses {
            self.live[block.index()].into |= bits;
        }
        // However deep a nest is, its bits travel together: in the second sweep if its loops test at the bottom,
        // and in the flood from the outermost back edge if they test at the top.
        self.sweep();
        if !self.pending.is_empty() {
            self.pending.clear();
            self.sweep();
        }
        while let Some(block) = self.pending.pop() {
            self.spread(block, Block(0));
        }
    }

    /// Visits the blocks from last to first, which leaves only the sources of back edges pending.
    fn sweep(&mut self) {
        let mut block = Block(self.last + 1);
        while block.0 > self.first {
            block.0 -= 1;
            if self.live[block.index()].into != 0 {
                self.spread(block, block);
            }
        }
    }

    /// Passes what is live into `block` to its predecessors, and queues those from `queue_from` on that gain.
    fn spread(&mut self, block: Block, queue_from: Block) {
        let bits = self.live[block.index()].into;
        for &predecessor in self.flow.predecessors(block) {
            (self.first, self.last) = (self.first.min(predecessor.0), self.last.max(predecessor.0));
            let live = &mut self.live[predecessor.index()];
            let new = bits & !self.defined[predecessor.index()] & !live.into;
            live.out |= bits;
            live.into |= new;
            if new != 0 && predecessor >= queue_from {
                self.pending.push(predecessor);
            }
        }
    }
}

/// The sets of one block, for a reader that goes forwards.
pub(super) struct Cursor<'a> {
    sets: &'a LiveSets,
    words: Vec<Live>,
    next_block: usize,
}

impl<'a> Cursor<'a> {
    pub(super) fn new(sets: &'a LiveSets) -> Self {
        Cursor { sets, words: vec![Live::default(); sets.globals.floats.len()], next_block: 0 }
    }

    pub(super) fn advance_to(&mut self, block: Block) {
        self.advance_noting(block, |_| ());
    }

    /// Reports, in order, each value that is live into a block on the way but not into the one before that.
    pub(super) fn advance_noting(&mut self, block: Block, mut report: impl FnMut(VReg)) {
        debug_assert!(self.next_block <= block.index() + 1);
        while self.next_block <= block.index() {
            for &(index, change) in self.sets.changes.get(self.next_block) {
                let word = &mut self.words[index as usize];
                *word = word.toggled(change);
                self.sets
                    .globals
                    .members(Word { index, bits: word.into & change.into })
                    .for_each(&mut report);
            }
            self.next_block += 1;
        }
    }

    /// A block's own parameters are not live into it.
    pub(super) fn is_live_in(&self, value: VReg) -> bool {
        self.sets
            .globals
            .word(value)
            .is_some_and(|word| self.words[word.index as usize].into & word.bits != 0)
    }

    /// Being an argument of the block's jump does not count.
    pub(super) fn is_live_out(&self, value: VReg) -> bool {
        self.sets.globals.word(value).is_some_and(|word| self.words[word.index as usize].out & word.bits != 0)
    }

    pub(super) fn references_live_in(&self) -> impl Iterator<Item = VReg> {
        let globals = &self.sets.globals;
        let words = self.words.iter().zip(&globals.references).zip(0..);
        words.flat_map(|((live, references), index)| {
            globals.members(Word { index, bits: live.into & references })
        })
    }
}

/// What is live out of one block, for a reader that goes backwards.
pub(super) struct LiveOut<'a> {
    sets: &'a LiveSets,
    words: Vec<u64>,
    /// What is live out of this block or any later one.
    seen: Vec<u64>,
    counts: [u32; 2],
}

impl<'a> LiveOut<'a> {
    pub(super) fn new(sets: &'a LiveSets) -> Self {
        let words = vec![0; sets.globals.floats.len()];
        LiveOut { sets, seen: words.clone(), words, counts: [0; 2] }
    }

    /// Steps to `block` from the one after it, and reports the values that are live out of no later one.
    pub(super) fn retreat(&mut self, block: Block, mut report: impl FnMut(VReg)) {
        let globals = &self.sets.globals;
        for &(index, change) in self.sets.changes.get(block.index() + 1) {
            let (word, seen) = (&mut self.words[index as usize], &mut self.seen[index as usize]);
            let (old, floats) = (*word, globals.floats[index as usize]);
            *word ^= change.out;
            for (class, mask) in [(RegClass::General, !floats), (RegClass::Float, floats)] {
                self.counts[class as usize] += (*word & mask).count_ones();
                self.counts[class as usize] -= (old & mask).count_ones();
            }
            globals.members(Word { index, bits: *word & !*seen }).for_each(&mut report);
            *seen |= *word;
        }
    }

    pub(super) fn contains(&self, value: VReg) -> bool {
        self.sets.globals.word(value).is_some_and(|word| self.words[word.index as usize] & word.bits != 0)
    }

    /// How many values of each class it has.
    pub(super) fn counts(&self) -> [u32; 2] {
        self.counts
    }
}
