//! Chooses what a loop keeps in registers from one iteration to the next.
//!
//! The back edges have not been walked yet, so the header looks ahead instead. It takes the values that the loop
//! uses most, loading them and making constants before the loop if need be, but only as many as leave room for
//! the loop's own values, and only in registers that the loop's frequent calls leave alone. Whatever else is
//! live waits in memory. A cold call does not count: its own path saves and restores what it destroys.

use smallvec::SmallVec;

use super::merge::Entry;
use super::{COLD, Walk};
use crate::regalloc::register_file::Resident;
use crate::regalloc::{Block, Function, Inst, RegClass, RegSet, VReg};

/// A scan of a loop skips loops nested deeper than this below its own, which keeps the total work linear.
const SCAN_DEPTH: usize = 2;
/// Calls are frequent if they happen in this share of the iterations.
const FREQUENT: f32 = 0.5;
/// Registers that are left for reloads and constants when not everything fits.
const SPARE_REGISTERS: usize = 2;

struct OpenLoop {
    end: Inst,
    header_registers: RegSet,
    first_undo: usize,
}

/// The loops around the walk's position.
pub(super) struct Loops {
    open: Vec<OpenLoop>,
    /// The end of the innermost open loop whose header expects each value in a register.
    held_until: Vec<Option<Inst>>,
    undo: Vec<(VReg, Option<Inst>)>,
    /// How often the loop being scanned uses each value. Blank between scans.
    weights: Vec<Option<f32>>,
}

impl Loops {
    pub(super) fn new(function: &Function) -> Loops {
        let count = function.values.len();
        Loops {
            open: Vec::new(),
            held_until: vec![None; count],
            undo: Vec::new(),
            weights: vec![None; count],
        }
    }

    pub(super) fn innermost_end(&self) -> Option<Inst> {
        self.open.last().map(|innermost| innermost.end)
    }

    /// Other values had better keep out of these even while they are free, since the back edge needs them.
    pub(super) fn header_registers(&self) -> RegSet {
        self.open.last().map_or(RegSet::EMPTY, |innermost| innermost.header_registers)
    }

    pub(super) fn held_until(&self, value: VReg) -> Option<Inst> {
        self.held_until[value.index()]
    }

    pub(super) fn leave_those_before(&mut self, inst: Inst) {
        while let Some(left) = self.open.pop_if(|innermost| innermost.end < inst) {
            for (value, previous) in self.undo.drain(left.first_undo..) {
                self.held_until[value.index()] = previous;
            }
        }
    }

    fn hold(&mut self, value: VReg, end: Inst) {
        self.undo.push((value, self.held_until[value.index()].replace(end)));
    }
}

/// What a loop asks of the registers.
#[derive(Default)]
struct LoopUsage {
    /// The values that are available at its header and used in it.
    used: SmallVec<[VReg; 32]>,
    /// The most values of each class that are live at once, cold paths aside.
    peak: [u32; 2],
    call_frequency: f32,
    first_call: Option<Inst>,
    /// What any call destroys, and what the calls that are not cold do.
    clobbered: RegSet,
    often_clobbered: RegSet,
    /// What other instructions fix or clobber, cold paths aside.
    demanded: RegSet,
}

#[derive(Clone, Copy)]
struct Candidate {
    value: VReg,
    /// What provides it on entry: itself, or the argument if it is a parameter.
    source: VReg,
    /// The frequency of the loads and stores that a register saves.
    benefit: f32,
    allowed: RegSet,
}

impl Walk<'_> {
    /// The file holds the registers at the end of `preheader`.
    pub(super) fn plan_loop_entry(&mut self, preheader: Block, end: Block) -> Entry {
        let usage = self.scan_loop(end);
        let mut candidates = self.candidates(preheader, &usage);
        for value in &usage.used {
            self.loops.weights[value.index()] = None;
        }
        candidates.sort_by(|a, b| b.benefit.total_cmp(&a.benefit));
        let mut entry = Entry::default();
        for class in RegClass::ALL {
            let chosen = self.select(&candidates, class, &usage);
            self.seat(chosen, &mut entry);
        }

        let end = self.function.terminator(end);
        self.loops.open.push(OpenLoop {
            end,
            header_registers: entry.taken,
            first_undo: self.loops.undo.len(),
        });
        for resident in &entry.residents {
            if !self.is_parameter_of(self.block, resident.value) {
                self.loops.hold(resident.value, end);
                self.hints.settle(resident.value, resident.reg);
            }
        }
        entry
    }

    fn scan_loop(&mut self, end: Block) -> LoopUsage {
        let mut usage = LoopUsage::default();
        let mut inner_ends: SmallVec<[Block; SCAN_DEPTH]> = SmallVec::new();
        let mut block = self.block;
        while block <= end {
            inner_ends.retain(|inner_end| *inner_end >= block);
            let inner_end = if block == self.block { None } else { self.flow.loop_end(block) };
            match inner_end {
                Some(inner_end) if inner_ends.len() == SCAN_DEPTH => block = inner_end,
                inner_end => {
                    inner_ends.extend(inner_end);
                    self.scan_block(block, &mut usage);
                }
            }
            block.0 += 1;
        }
        usage
    }

    fn scan_block(&mut self, block: Block, usage: &mut LoopUsage) {
        let function = self.function;
        let frequency = function.frequency(block);
        let is_warm = frequency >= COLD * function.frequency(self.block);
        if is_warm {
            let peak = self.liveness.pressure(block).peak;
            usage.peak = [usage.peak[0].max(peak[0]), usage.peak[1].max(peak[1])];
        }
        for inst in function.insts(block) {
            let data = &function.insts[inst.index()];
            if data.is_call() {
                usage.call_frequency += frequency;
                usage.clobbered |= data.demands();
                if is_warm {
                    usage.often_clobbered |= data.demands();
                    usage.first_call.get_or_insert(inst);
                }
            } else if is_warm {
                usage.demanded |= data.demands();
            }
            for operand in function.operands(inst).iter().filter(|operand| operand.is_use()) {
                // Making a constant in a fixed register is about as cheap as moving it there.
                if operand.fixed_register().is_none() || !function.is_constant(operand.value) {
                    self.count_use(operand.value, frequency, usage);
                }
            }
        }
    }

    fn count_use(&mut self, value: VReg, frequency: f32, usage: &mut LoopUsage) {
        let weight = self.loops.weights[value.index()].get_or_insert_with(|| {
            usage.used.push(value);
            0.0
        });
        *weight += frequency;
    }

    fn candidates(&mut self, preheader: Block, usage: &LoopUsage) -> Vec<Candidate> {
        let (function, header) = (self.function, self.block);
        let (iterations, entries) = (function.frequency(header), function.frequency(preheader));
        let calls_often = usage.call_frequency >= FREQUENT * iterations;
        // Calls that are each cold can be frequent together.
        let lost_often = match (calls_often, usage.first_call) {
            (false, _) => RegSet::EMPTY,
            (true, Some(_)) => usage.often_clobbered,
            (true, None) => usage.clobbered,
        };
        let mut candidates = Vec::with_capacity(usage.used.len() + self.file.occupied().len());

        for (&value, &source) in function.parameters(header).iter().zip(function.arguments(preheader)) {
            let benefit = self.loops.weights[value.index()].unwrap_or(0.0) + 2.0 * iterations;
            let mut allowed = self.allocatable_for(value) - lost_often;
            let first_use = self.next_uses.from(self.inst, value).first();
            if allowed.is_empty()
                && first_use.is_some_and(|&inst| usage.first_call.is_none_or(|call| inst <= call))
            {
                allowed = self.allocatable_for(value);
            }
            if !self.liveness.is_unused(value) {
                candidates.push(Candidate { value, source, benefit, allowed });
            }
        }

        let is_idle = |resident: &Resident| {
            self.loops.weights[resident.value.index()].is_none()
                && self.file.copies(resident.value).first() == Some(resident.reg)
        };
        let idle = self.file.residents().filter(is_idle).map(|resident| resident.value);
        for value in usage.used.iter().copied().chain(idle) {
            let weight = self.loops.weights[value.index()].unwrap_or(0.0);
            let is_available = if function.is_constant(value) {
                weight > 0.0 || self.loops.held_until(value).is_some()
            } else {
                self.live.is_live_in(value)
            };
            let benefit =
                if self.file.copies(value).is_empty() { weight - entries } else { weight + entries };
            if is_available && benefit > 0.0 {
                let lost = if benefit > usage.call_frequency { lost_often } else { usage.clobbered };
                candidates.push(Candidate {
                    value,
                    source: value,
                    benefit,
                    allowed: self.allocatable_for(value) - lost,
                });
            }
        }

        for candidate in &mut candidates {
            if !(candidate.allowed - usage.demanded).is_empty() {
                candidate.allowed -= usage.demanded;
            }
        }
        candidates.retain(|candidate| !candidate.allowed.is_empty());
        candidates
    }

    /// The best candidates of `class` that leave room for the values that the loop itself defines.
    fn select(
        &self,
        candidates: &[Candidate],
        class: RegClass,
        usage: &LoopUsage,
    ) -> SmallVec<[Candidate; 32]> {
        let of_class =
            || candidates.iter().copied().filter(|candidate| self.function.class(candidate.value) == class);
        let available = self.preference.of_class(class).len();
        let at_entry = self.liveness.pressure(self.block).at_entry[class as usize];
        let room = available.saturating_sub(usage.peak[class as usize].saturating_sub(at_entry) as usize);
        if of_class().count() <= room {
            return of_class().collect();
        }
        // A parameter that is evicted later in the loop costs no more than one that starts in memory.
        let limit = |candidate: &Candidate| {
            if self.is_parameter_of(self.block, candidate.value) { available } else { room }
        };
        let mut chosen = SmallVec::new();
        for candidate in of_class() {
            if chosen.len() + SPARE_REGISTERS < limit(&candidate) {
                chosen.push(candidate);
            }
        }
        chosen
    }

    /// Leaves values where they are if that is allowed, and finds the others a register.
    fn seat(&self, mut chosen: SmallVec<[Candidate; 32]>, entry: &mut Entry) {
        let resident = |value, reg| {
            let is_dirty = self.is_parameter_of(self.block, value) || self.file.is_dirty(value);
            Resident { value, reg, is_dirty }
        };
        chosen.retain(|candidate| {
            let current = (self.file.copies(candidate.source) & (candidate.allowed - entry.taken)).first();
            current.inspect(|&reg| entry.add(resident(candidate.value, reg))).is_none()
        });
        for Candidate { value, allowed, .. } in chosen {
            if let Some(reg) = self.choose(value, allowed - entry.taken) {
                entry.add(resident(value, reg));
            }
        }
    }
}
