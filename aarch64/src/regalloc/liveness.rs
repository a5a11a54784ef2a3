//! Where values die, and how many are live at once.
//!
//! [`LiveSets`] knows what crosses the edges of blocks, and a backward scan of each block finds the rest. A state
//! counts once in a block, however many safepoints name it. Constants are never live: they can be made anywhere.

use super::flow::Flow;
use super::lifetime::{Lifetime, NO_BLOCK, ProgramPoint};
use super::live_sets::{LiveOut, LiveSets};
use super::operand::Role;
use super::{Block, Function, Inst, VReg};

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

pub(super) struct Liveness {
    pub(super) sets: LiveSets,
    lifetimes: Vec<Lifetime>,
    pressures: Vec<Pressure>,
    /// Uses whose register a def of the same instruction may take, in instruction order.
    pub(super) early_deaths: Vec<Death>,
    /// State values and unused defs, in instruction order.
    pub(super) late_deaths: Vec<Death>,
}

impl Liveness {
    pub(super) fn new(function: &Function, flow: &Flow) -> Liveness {
        let lifetimes = find_definitions(function);
        let sets = LiveSets::new(function, flow, &lifetimes);
        let mut scan = BackwardScan::new(function, &sets, lifetimes);
        let mut pressures: Vec<_> = function.blocks().rev().map(|block| scan.block(block)).collect();
        let BackwardScan { lifetimes, mut early_deaths, mut late_deaths, .. } = scan;
        pressures.reverse();
        early_deaths.reverse();
        late_deaths.reverse();
        Liveness { sets, lifetimes, pressures, early_deaths, late_deaths }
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
    let mut lifetimes = vec![empty(NO_BLOCK, ProgramPoint::before(Inst(0))); function.values.len()];
    for block in function.blocks() {
        for parameter in function.parameters(block) {
            lifetimes[parameter.index()] = empty(block, ProgramPoint::before(function.first_inst(block)));
        }
        for inst in function.insts(block) {
            for def in function.operands(inst).iter().filter(|operand| !operand.is_use()) {
                lifetimes[def.value.index()] = empty(block, ProgramPoint::after(inst));
            }
        }
    }
    lifetimes
}

/// Finds deaths, pressures and the ends of lifetimes, from the last block to the first.
struct BackwardScan<'a> {
    function: &'a Function,
    live: LiveOut<'a>,
    block: Block,
    value_seen_in: Vec<Block>,
    state_seen_in: Vec<Block>,
    live_count: [u32; 2],
    lifetimes: Vec<Lifetime>,
    early_deaths: Vec<Death>,
    late_deaths: Vec<Death>,
}

impl<'a> BackwardScan<'a> {
    fn new(function: &'a Function, sets: &'a LiveSets, lifetimes: Vec<Lifetime>) -> Self {
        BackwardScan {
            function,
            live: LiveOut::new(sets),
            block: NO_BLOCK,
            value_seen_in: vec![NO_BLOCK; function.values.len()],
            state_seen_in: vec![NO_BLOCK; function.state_count()],
            live_count: [0; 2],
            lifetimes,
            early_deaths: Vec::with_capacity(function.values.len()),
            late_deaths: Vec::with_capacity(function.values.len() / 2),
        }
    }

    fn block(&mut self, block: Block) -> Pressure {
        let (function, terminator) = (self.function, self.function.terminator(block));
        self.block = block;
        self.live.retreat(block, |value| {
            let lifetime = &mut self.lifetimes[value.index()];
            lifetime.end = lifetime.end.max(ProgramPoint::after(terminator));
        });
        self.live_count = self.live.counts();
        for &argument in function.arguments(block) {
            self.make_live(argument, terminator);
        }
        let mut peak = self.live_count;
        for inst in function.insts(block).rev() {
            let needed = self.instruction(inst);
            peak = [peak[0].max(needed[0]), peak[1].max(needed[1])];
        }
        Pressure { at_entry: self.live_count, peak }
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
                    self.late_deaths.push(Death { inst, value });
                }
            }
        }
        for operand in operands.iter().filter(|operand| operand.role != Role::Use) {
            if self.make_live(operand.value, inst) {
                self.late_deaths.push(Death { inst, value: operand.value });
            }
        }
        let at_end = self.live_count;
        let mut early_defs = [0; 2];
        for operand in operands {
            let class = function.class(operand.value) as usize;
            if operand.role == Role::Use && self.make_live(operand.value, inst) {
                self.early_deaths.push(Death { inst, value: operand.value });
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
            || self.live.contains(value)
        {
            return false;
        }
        let lifetime = &mut self.lifetimes[value.index()];
        lifetime.end = lifetime.end.max(ProgramPoint::after(inst));
        self.live_count[data.content.class() as usize] += 1;
        true
    }
}
