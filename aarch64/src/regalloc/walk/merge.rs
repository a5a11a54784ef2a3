//! Chooses what a block with several predecessors expects in registers, and makes each edge provide it.

use smallvec::SmallVec;

use super::{COLD, Walk};
use crate::regalloc::lists::{append, slice};
use crate::regalloc::parallel_move::Move;
use crate::regalloc::register_file::Resident;
use crate::regalloc::{Block, Inst, Location, Reg, RegSet, VReg};

/// The registers at the start of a block. A value has at most one.
#[derive(Default)]
pub(super) struct Entry {
    pub(super) residents: SmallVec<[Resident; 32]>,
    pub(super) taken: RegSet,
}

impl Entry {
    pub(super) fn add(&mut self, resident: Resident) {
        self.residents.push(resident);
        self.taken |= resident.reg;
    }
}

impl Walk<'_> {
    pub(super) fn enter_merge(&mut self) {
        let block = self.block;
        let predecessors = self.flow.predecessors(block);
        let earlier = &predecessors[..predecessors.partition_point(|&predecessor| predecessor < block)];
        let hottest = self.function.hottest(earlier).expect("blocks are in reverse post-order");
        if hottest.0 + 1 != block.0 {
            self.restore_exit(hottest);
        }
        let entry = match self.flow.loop_end(block) {
            Some(end) => self.plan_loop_entry(hottest, end),
            None => self.plan_merge(hottest, earlier),
        };
        self.entries[block.index()] = append(&mut self.residents, &entry.residents);
        self.define_parameters(&entry);
        self.connect(hottest, block);
        for &predecessor in earlier.iter().filter(|&&predecessor| predecessor != hottest) {
            self.restore_exit(predecessor);
            self.connect(predecessor, block);
        }
        self.file.restore(&entry.residents);
    }

    /// Follows the hottest predecessor, whose registers are in the file, so that its edge needs no moves.
    fn plan_merge(&mut self, hottest: Block, predecessors: &[Block]) -> Entry {
        let function = self.function;
        let (reload_costs, dirty) =
            self.compare_with(predecessors.iter().copied().filter(|&other| other != hottest));
        let next_call = self.flow.demands_from(self.inst).find(|inst| function.insts[inst.index()].is_call());
        let mut entry = Entry::default();
        for reg in self.file.occupied().iter() {
            let value = self.file.resident(reg).value;
            let is_cheap = reload_costs[reg.index()] <= COLD * function.frequency(self.block);
            if self.file.copies(value).first() == Some(reg)
                && self.is_wanted_at_entry(value)
                && (is_cheap || self.is_worth_reloading(value, next_call))
            {
                entry.add(Resident { value, reg, is_dirty: dirty.contains(reg) });
            }
        }

        let mut homeless: SmallVec<[VReg; 8]> = SmallVec::new();
        for (position, &parameter) in function.parameters(self.block).iter().enumerate() {
            let argument = function.arguments(hottest)[position];
            if self.liveness.is_unused(parameter) {
                continue;
            }
            if let Some(reg) = (self.file.copies(argument) - entry.taken).first() {
                entry.add(Resident { value: parameter, reg, is_dirty: true });
            } else if !(matches!(self.file.locate(function, argument), Location::Slot(_))
                || self.mostly_comes_from_memory(position, predecessors))
                || self.is_worth_reloading(parameter, next_call)
            {
                homeless.push(parameter);
            }
        }
        for value in homeless {
            let free = self.allocatable_for(value) - entry.taken;
            if let Some(reg) = self.choose(value, free).or_else(|| self.displace_for(value, &mut entry)) {
                entry.add(Resident { value, reg, is_dirty: true });
            }
        }
        entry
    }

    /// Whether the argument at a position is in a slot on the paths that run most, taken together.
    fn mostly_comes_from_memory(&self, position: usize, predecessors: &[Block]) -> bool {
        let function = self.function;
        let is_in_slot = |&&from: &&Block| {
            let argument = function.arguments(from)[position];
            let mut residents = slice(&self.residents, &self.exits[from.index()]).iter();
            !function.is_constant(argument) && residents.all(|resident| resident.value != argument)
        };
        let reloads: f32 = predecessors.iter().filter(is_in_slot).map(|&from| function.frequency(from)).sum();
        2.0 * reloads > function.frequency(self.block)
    }

    /// For the value in each register: how often the `others` lack it, and whether any path has it dirty.
    fn compare_with(&self, others: impl Iterator<Item = Block>) -> ([f32; Reg::COUNT], RegSet) {
        let mut reload_costs = [0.0; Reg::COUNT];
        let mut dirty = self.file.dirty();
        for other in others {
            let mut present = RegSet::EMPTY;
            for resident in slice(&self.residents, &self.exits[other.index()]) {
                present |= self.file.copies(resident.value);
                if resident.is_dirty {
                    dirty |= self.file.copies(resident.value);
                }
            }
            for reg in (self.file.occupied() - present).iter() {
                reload_costs[reg.index()] += self.function.frequency(other);
            }
        }
        (reload_costs, dirty)
    }

    /// Whether an instruction or a loop header will want `value` in a register before a call takes that away.
    fn is_worth_reloading(&mut self, value: VReg, next_call: Option<Inst>) -> bool {
        let next_use = self.next_uses.from(self.inst, value).first().copied();
        // A jump can pass it from memory, and a constant is as cheap to make later.
        let next_use = next_use
            .filter(|&inst| !self.function.operands(inst).is_empty() && !self.function.is_constant(value));
        let horizon = next_call.into_iter().chain(self.loops.innermost_end()).min();
        let mut needs = next_use.into_iter().chain(self.loops.held_until(value));
        needs.any(|inst| horizon.is_none_or(|horizon| inst <= horizon))
    }

    /// Takes the register of the value that is needed last, if that is later than `value`.
    fn displace_for(&mut self, value: VReg, entry: &mut Entry) -> Option<Reg> {
        let (allowed, distance) = (self.allocatable_for(value), self.distance(value));
        let (index, _) = (entry.residents.iter().enumerate())
            .filter(|(_, resident)| allowed.contains(resident.reg))
            .map(|(index, resident)| (index, self.distance(resident.value)))
            .filter(|&(_, other)| other > distance)
            .max_by(|a, b| a.1.total_cmp(&b.1))?;
        Some(entry.residents.swap_remove(index).reg)
    }

    fn define_parameters(&mut self, entry: &Entry) {
        self.maps.start_block(self.block, false);
        for resident in &entry.residents {
            if self.is_parameter_of(self.block, resident.value) {
                self.note_definition(resident.value, resident.reg);
            }
        }
        for &parameter in self.function.parameters(self.block) {
            if !self.liveness.is_unused(parameter) {
                self.maps.note_birth(parameter);
                if let Location::Slot(_) = self.draft.def_location(parameter) {
                    self.draft.plan_store(parameter, self.function.frequency(self.block));
                }
            }
        }
    }

    /// For a value that is live at the start of `block`.
    pub(super) fn is_parameter_of(&self, block: Block, value: VReg) -> bool {
        self.liveness.lifetime(value).block == block
    }

    /// Plans the moves that take the file, as it is at the end of `source`, to what `target` expects.
    /// One of the two is the current block.
    pub(super) fn connect(&mut self, source: Block, target: Block) {
        let function = self.function;
        let mut unsaved = self.file.dirty();
        for &Resident { value, reg, is_dirty } in slice(&self.residents, &self.entries[target.index()]) {
            if self.is_parameter_of(target, value) {
                continue;
            }
            if is_dirty {
                unsaved -= self.file.copies(value);
            }
            if !self.file.copies(value).contains(reg) {
                let from = self.file.locate(function, value);
                self.draft.push_on_edge(source, Move { from, to: Location::Register(reg) });
            }
        }
        while let Some(reg) = unsaved.first() {
            let value = self.file.resident(reg).value;
            unsaved -= self.file.copies(value);
            let survives =
                if source == self.block { self.live.is_live_out(value) } else { self.live.is_live_in(value) };
            if survives {
                let to = Location::Slot(self.draft.plan_store(value, function.frequency(source)));
                self.draft.push_on_edge(source, Move { from: Location::Register(reg), to });
            }
        }
        for (&parameter, &argument) in function.parameters(target).iter().zip(function.arguments(source)) {
            let to = self.draft.def_location(parameter);
            let is_in_place =
                matches!(to, Location::Register(reg) if self.file.copies(argument).contains(reg));
            if !is_in_place && !self.liveness.is_unused(parameter) {
                self.draft.push_on_edge(source, Move { from: self.file.locate(function, argument), to });
            }
        }
    }
}
