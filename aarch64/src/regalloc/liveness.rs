//! Which values are live where.
//!
//! A bit matrix of blocks by values grows with the square of the method, though most values are short-lived.
//! So only values that leave their block get a bit, those bits are solved one 64-bit word at a time over just
//! the blocks that the word reaches, and a block stores only its non-zero words. A backward scan of each block
//! then finds where values die. A state counts once in a block, however many safepoints name it.
//!
//! Constants are never live: they can be made anywhere.

use std::collections::BinaryHeap;

use super::flow::Flow;
use super::lists::Lists;
use super::operand::Role;
use super::{Block, Class, Function, Inst, VReg};

/// A place in the linear order of the code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Point(u32);

impl Point {
    pub(super) fn before(inst: Inst) -> Point {
        Point(2 * inst.0)
    }

    pub(super) fn after(inst: Inst) -> Point {
        Point(2 * inst.0 + 1)
    }

    pub(super) fn next_inst(self) -> Inst {
        Inst(self.0.div_ceil(2))
    }
}

/// The stretch of the linear order outside which a value is dead. It may have holes.
#[derive(Clone, Copy)]
pub(super) struct Lifetime {
    pub(super) block: Block,
    pub(super) start: Point,
    pub(super) end: Point,
}

/// `value` is not live after `inst`.
#[derive(Clone, Copy)]
pub(super) struct Death {
    pub(super) inst: Inst,
    pub(super) value: VReg,
}

/// How many values of each class are live in a block.
#[derive(Clone, Copy, Default)]
pub(super) struct Pressure {
    /// Parameters included.
    pub(super) at_entry: [u32; 2],
    pub(super) peak: [u32; 2],
}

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

const NO_BLOCK: Block = Block(u32::MAX);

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
            if content.class() == Class::Float {
                self.floats[word.index as usize] |= word.bits;
            } else if content.is_reference() {
                self.references[word.index as usize] |= word.bits;
            }
            number
        })
    }
}

pub(super) struct Liveness {
    globals: Globals,
    live_in: Lists<Word>,
    lifetimes: Vec<Lifetime>,
    pressures: Vec<Pressure>,
    /// Uses whose register a def of the same instruction may take, in instruction order.
    pub(super) early_deaths: Vec<Death>,
    /// Late uses, state values and unused defs, in instruction order.
    pub(super) late_deaths: Vec<Death>,
}

impl Liveness {
    pub(super) fn new(function: &Function, flow: &Flow) -> Liveness {
        let lifetimes = find_definitions(function);
        let (globals, uses) = find_global_uses(function, &lifetimes);
        let live_in = solve(function, flow, &globals, &lifetimes, &uses);
        let mut liveness = Liveness {
            globals,
            live_in,
            lifetimes,
            pressures: vec![Pressure::default(); function.blocks().len()],
            early_deaths: Vec::with_capacity(function.values.len()),
            late_deaths: Vec::with_capacity(function.values.len() / 2),
        };
        let mut scan = BackwardScan::new(function, &mut liveness);
        function.blocks().rev().for_each(|block| scan.block(block));
        liveness.early_deaths.reverse();
        liveness.late_deaths.reverse();
        liveness
    }

    /// A block's own parameters are not live into it.
    pub(super) fn is_live_in(&self, block: Block, value: VReg) -> bool {
        let Some(wanted) = self.globals.numbers[value.index()].map(Word::of) else { return false };
        let words = self.live_in.get(block.index());
        let found = words.binary_search_by_key(&wanted.index, |word| word.index);
        found.is_ok_and(|at| words[at].bits & wanted.bits != 0)
    }

    pub(super) fn references_live_in(&self, block: Block) -> impl Iterator<Item = VReg> {
        let words = self.live_in.get(block.index()).iter();
        words
            .map(|&word| Word { bits: word.bits & self.globals.references[word.index as usize], ..word })
            .flat_map(Word::numbers)
            .map(|number| self.globals.values[number])
    }

    pub(super) fn lifetime(&self, value: VReg) -> Lifetime {
        self.lifetimes[value.index()]
    }

    pub(super) fn is_unused(&self, value: VReg) -> bool {
        self.lifetime(value).start == self.lifetime(value).end
    }

    pub(super) fn pressure(&self, block: Block) -> Pressure {
        self.pressures[block.index()]
    }
}

/// An empty lifetime for each value, where it is defined.
fn find_definitions(function: &Function) -> Vec<Lifetime> {
    let empty = |block, point| Lifetime { block, start: point, end: point };
    let mut lifetimes = vec![empty(NO_BLOCK, Point(0)); function.values.len()];
    for block in function.blocks() {
        for parameter in function.parameters(block) {
            lifetimes[parameter.index()] = empty(block, Point::before(function.first_inst(block)));
        }
        for inst in function.insts(block) {
            for def in function.operands(inst).iter().filter(|operand| !operand.is_use()) {
                lifetimes[def.value.index()] = empty(block, Point::after(inst));
            }
        }
    }
    lifetimes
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

/// Spreads each word from its uses back to its definitions, and returns what is live into each block.
fn solve(
    function: &Function,
    flow: &Flow,
    globals: &Globals,
    lifetimes: &[Lifetime],
    uses: &Lists<(Block, u64)>,
) -> Lists<Word> {
    let block_count = function.blocks().len();
    let (mut live, mut defined) = (vec![0u64; block_count], vec![0u64; block_count]);
    let mut is_queued = vec![false; block_count];
    // Taking the last block first lets bits travel together.
    let mut queue = BinaryHeap::new();
    let mut reached = Vec::with_capacity(block_count);
    let mut words = Vec::with_capacity(block_count);
    for (index, values) in globals.values.chunks(64).enumerate() {
        let homes = || values.iter().map(|value| lifetimes[value.index()].block.index());
        homes().enumerate().for_each(|(bit, home)| defined[home] |= 1 << bit);
        let mut seeds = uses.get(index).iter().rev().peekable();
        loop {
            let seed = seeds.next_if(|(block, _)| queue.peek().is_none_or(|last| block >= last));
            let (targets, bits) = if let Some((block, bits)) = seed {
                (std::slice::from_ref(block), *bits)
            } else if let Some(block) = queue.pop() {
                is_queued[block.index()] = false;
                (flow.predecessors(block), live[block.index()])
            } else {
                break;
            };
            for &target in targets {
                let new = bits & !defined[target.index()] & !live[target.index()];
                if new == 0 {
                    continue;
                }
                assert!(target.0 != 0, "{} is used where it is not defined", values[new.ilog2() as usize]);
                if live[target.index()] == 0 {
                    reached.push(target);
                }
                live[target.index()] |= new;
                if !std::mem::replace(&mut is_queued[target.index()], true) {
                    queue.push(target);
                }
            }
        }
        for block in reached.drain(..) {
            words.push((
                block.0,
                Word { index: index as u32, bits: std::mem::take(&mut live[block.index()]) },
            ));
        }
        homes().for_each(|home| defined[home] = 0);
    }
    Lists::group(block_count, &words)
}

/// Finds deaths, pressures and the ends of lifetimes, from the last block to the first.
struct BackwardScan<'a> {
    function: &'a Function,
    liveness: &'a mut Liveness,
    block: Block,
    live_out: Vec<u64>,
    live_out_of_later_block: Vec<u64>,
    value_seen_in: Vec<Block>,
    state_seen_in: Vec<Block>,
    live_count: [u32; 2],
}

impl<'a> BackwardScan<'a> {
    fn new(function: &'a Function, liveness: &'a mut Liveness) -> Self {
        let word_count = liveness.globals.floats.len();
        BackwardScan {
            function,
            liveness,
            block: NO_BLOCK,
            live_out: vec![0; word_count],
            live_out_of_later_block: vec![0; word_count],
            value_seen_in: vec![NO_BLOCK; function.values.len()],
            state_seen_in: vec![NO_BLOCK; function.state_count()],
            live_count: [0; 2],
        }
    }

    fn block(&mut self, block: Block) {
        let function = self.function;
        self.block = block;
        self.live_count = [0; 2];
        self.gather_live_out();
        for &argument in function.arguments(block) {
            self.make_live(argument, function.terminator(block));
        }
        let mut peak = self.live_count;
        for inst in function.insts(block).rev() {
            let needed = self.instruction(inst);
            peak = [peak[0].max(needed[0]), peak[1].max(needed[1])];
        }
        self.liveness.pressures[block.index()] = Pressure { at_entry: self.live_count, peak };
        for successor in function.successors(block) {
            for word in self.liveness.live_in.get(successor.index()) {
                self.live_out[word.index as usize] = 0;
            }
        }
    }

    fn gather_live_out(&mut self) {
        let Liveness { globals, live_in, lifetimes, .. } = self.liveness;
        let end = Point::after(self.function.terminator(self.block));
        for successor in self.function.successors(self.block) {
            for &word in live_in.get(successor.index()) {
                let index = word.index as usize;
                let new = word.bits & !self.live_out[index];
                self.live_out[index] |= new;
                self.live_count[Class::General as usize] += (new & !globals.floats[index]).count_ones();
                self.live_count[Class::Float as usize] += (new & globals.floats[index]).count_ones();
                for number in (Word { bits: new & !self.live_out_of_later_block[index], ..word }).numbers() {
                    let lifetime = &mut lifetimes[globals.values[number].index()];
                    lifetime.end = lifetime.end.max(end);
                }
                self.live_out_of_later_block[index] |= new;
            }
        }
    }

    /// Steps back over `inst`, and returns how many values of each class are live at once in it.
    fn instruction(&mut self, inst: Inst) -> [u32; 2] {
        let function = self.function;
        let operands = function.operands(inst);
        if let Some(state) = function.insts[inst.index()].safepoint.map(|safepoint| safepoint.state())
            && std::mem::replace(&mut self.state_seen_in[state.index()], self.block) != self.block
        {
            for &value in function.state_values(state) {
                if self.make_live(value, inst) {
                    self.liveness.late_deaths.push(Death { inst, value });
                }
            }
        }
        for operand in operands.iter().filter(|operand| operand.role != Role::Use) {
            if self.make_live(operand.value, inst) {
                self.liveness.late_deaths.push(Death { inst, value: operand.value });
            }
        }
        let at_end = self.live_count;
        let mut early_defs = [0; 2];
        for operand in operands {
            let class = function.class(operand.value) as usize;
            if operand.role == Role::Use && self.make_live(operand.value, inst) {
                self.liveness.early_deaths.push(Death { inst, value: operand.value });
            }
            self.live_count[class] -= u32::from(!operand.is_use());
            early_defs[class] += u32::from(operand.role == Role::EarlyDef);
        }
        [0, 1].map(|class| at_end[class].max(self.live_count[class] + early_defs[class]))
    }

    /// Notes that `inst` needs `value`, and returns whether nothing after it does.
    fn make_live(&mut self, value: VReg, inst: Inst) -> bool {
        let data = self.function.values[value.index()];
        if std::mem::replace(&mut self.value_seen_in[value.index()], self.block) == self.block
            || data.is_constant
        {
            return false;
        }
        let word = self.liveness.globals.numbers[value.index()].map(Word::of);
        if word.is_some_and(|word| self.live_out[word.index as usize] & word.bits != 0) {
            return false;
        }
        let lifetime = &mut self.liveness.lifetimes[value.index()];
        lifetime.end = lifetime.end.max(Point::after(inst));
        self.live_count[data.content.class() as usize] += 1;
        true
    }
}
