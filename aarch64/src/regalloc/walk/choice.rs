//! Which register a value gets, and which value gives one up.

use smallvec::SmallVec;

use super::Walk;
use crate::regalloc::lifetime::ProgramPoint;
use crate::regalloc::{Inst, OutOfRegisters, Reg, RegClass, RegSet, VReg};

/// Added to the distance of a use, in instructions, for each multiple by which it runs less often than the current block.
const RARITY_DISTANCE: f32 = 32.0;
/// Added to the distance of a use that lies beyond the current loop.
const LOOP_EXIT_DISTANCE: f32 = 10_000.0;
/// How many of a value's next uses are searched for a frequent one.
const USES_CONSIDERED: usize = 4;
/// Outside loops, a constant keeps its register only for a use within this many instructions.
const CONSTANT_REACH: u32 = 48;

/// The allocatable registers, in order of preference.
pub(super) struct Preference {
    all: RegSet,
    /// The order cut into ascending runs, within each of which the best register is the lowest bit.
    runs: SmallVec<[RegSet; 8]>,
}

impl Preference {
    pub(super) fn new(order: &[Reg]) -> Preference {
        let all: RegSet = order.iter().copied().collect();
        assert!((all & Reg::RESERVED).is_empty(), "x8 and x9 cannot be allocated");
        Preference {
            all,
            runs: order.chunk_by(|a, b| a < b).map(|run| run.iter().copied().collect()).collect(),
        }
    }

    pub(super) fn of_class(&self, class: RegClass) -> RegSet {
        self.all & RegSet::of_class(class)
    }

    fn best(&self, candidates: RegSet) -> Option<Reg> {
        self.runs.iter().find_map(|&run| (run & candidates).first())
    }
}

impl Walk<'_> {
    pub(super) fn allocatable_for(&self, value: VReg) -> RegSet {
        self.preference.of_class(self.function.class(value))
    }

    /// An empty register for `value` outside `excluded`, if need be at the cost of another value.
    pub(super) fn take_register(&mut self, value: VReg, excluded: RegSet) -> Result<Reg, OutOfRegisters> {
        let allowed = self.allocatable_for(value) - excluded;
        if let Some(reg) = self.choose(value, allowed - self.file.occupied()) {
            return Ok(reg);
        }
        let costs = allowed.iter().map(|reg| (reg, self.dispensability(reg)));
        let (victim, _) = costs.max_by(|a, b| a.1.total_cmp(&b.1)).ok_or(OutOfRegisters(self.inst))?;
        self.evict(victim);
        Ok(victim)
    }

    /// The one of the `free` registers in which `value` is least likely to need a move.
    pub(super) fn choose(&self, value: VReg, mut free: RegSet) -> Option<Reg> {
        if let Some(reg) = self.hints.preferred(value).filter(|&reg| free.contains(reg)) {
            return Some(reg);
        }
        let mut avoid = |regs: RegSet| {
            if !(free - regs).is_empty() {
                free -= regs;
            }
        };
        let end = self.liveness.lifetime(value).end;
        for inst in
            self.flow.demands_from(Inst(self.inst.0 + 1)).take_while(|&inst| ProgramPoint::after(inst) <= end)
        {
            avoid(self.function.insts[inst.index()].demands());
        }
        avoid(self.loops.header_registers());
        self.preference.best(free)
    }

    /// How little is lost by emptying the occupied register `reg`.
    fn dispensability(&mut self, reg: Reg) -> f32 {
        let resident = self.file.resident(reg);
        if self.file.copies(resident.value) != reg.into() {
            return f32::INFINITY;
        }
        // A constant comes back without touching memory, and a clean value needs no store.
        let discount = match (self.function.is_constant(resident.value), resident.is_dirty) {
            (true, _) => 4.0,
            (false, false) => 2.0,
            (false, true) => 1.0,
        };
        discount * self.distance(resident.value)
    }

    /// How far ahead `value` is next needed in a register, counting rare uses as far.
    pub(super) fn distance(&mut self, value: VReg) -> f32 {
        const NEVER: f32 = 1e30;
        let (function, here) = (self.function, self.inst);
        let frequency = function.frequency(self.block);
        let loop_end = self.loops.innermost_end();
        let linear = |inst: Inst| {
            let beyond_loop = loop_end.is_some_and(|end| inst > end);
            (inst.0 - here.0) as f32 + if beyond_loop { LOOP_EXIT_DISTANCE } else { 0.0 }
        };
        let mut nearest = self.loops.held_until(value).map_or(NEVER, linear);
        for &inst in self.next_uses.from(here, value).iter().take(USES_CONSIDERED) {
            if linear(inst) >= nearest {
                break;
            }
            let rarity = frequency / function.frequency(self.flow.block_of(inst)).max(f32::MIN_POSITIVE);
            nearest = nearest.min(linear(inst) + RARITY_DISTANCE * (rarity - 1.0).max(0.0));
        }
        nearest
    }

    pub(super) fn is_constant_worth_keeping(&mut self, constant: VReg, from: Inst) -> bool {
        // A query from the next instruction must not make the cursor pass this one.
        let mut uses = self.next_uses.from(self.inst, constant).iter().filter(|&&inst| inst >= from);
        uses.next().is_some_and(|inst| inst.0 - from.0 < CONSTANT_REACH)
            || self.loops.held_until(constant).is_some()
    }
}
