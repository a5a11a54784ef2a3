//! Gives registers to the operands of one instruction.
//!
//! All edits go before the instruction, so a register is safe to write only if no operand is read from it.

use smallvec::SmallVec;

use super::Walk;
use crate::regalloc::liveness::Death;
use crate::regalloc::operand::{Constraint, Role};
use crate::regalloc::parallel_move::Move;
use crate::regalloc::register_file::Resident;
use crate::regalloc::{Edit, Inst, Location, Operand, OutOfRegisters, Reg, RegSet, VReg};

/// The instruction at hand, and the registers that it has claimed so far.
struct Claims<'a> {
    operands: &'a [Operand],
    first_operand: usize,
    /// The uses after which nothing needs the value.
    dying: &'a [Death],
    /// Registers that no further edit may write: those of uses and early defs.
    locked: RegSet,
    /// Registers of defs, early or not.
    written: RegSet,
    clobbers: RegSet,
}

impl Claims<'_> {
    fn destroyed(&self) -> RegSet {
        self.written | self.clobbers
    }
}

impl<'a> Walk<'a> {
    pub(super) fn instruction(&mut self) -> Result<(), OutOfRegisters> {
        let data = &self.function.insts[self.inst.index()];
        let mut claims = Claims {
            operands: self.function.operands(self.inst),
            first_operand: data.operands.start as usize,
            dying: take_deaths(&mut self.early_deaths, self.inst),
            locked: RegSet::EMPTY,
            written: RegSet::EMPTY,
            clobbers: data.clobbers,
        };
        if !data.fixed.is_empty() {
            self.place_fixed_operands(&mut claims);
        }
        self.place_uses(&mut claims)?;
        self.place_early_defs(&mut claims)?;
        self.release_dying_uses(&claims);
        for reg in (self.file.occupied() & claims.destroyed()).iter() {
            self.vacate(reg, claims.locked | claims.destroyed());
        }
        self.place_defs(&mut claims)?;
        if let Some(safepoint) = data.safepoint {
            self.maps.record(self.inst, safepoint, &mut self.file, &self.live);
        }
        for (index, operand) in claims.operands.iter().enumerate().filter(|(_, operand)| !operand.is_use()) {
            let reg = self.registers[claims.first_operand + index];
            self.file.insert(Resident { value: operand.value, reg, is_dirty: true });
            self.note_definition(operand.value, reg);
            self.maps.note_birth(operand.value);
        }
        for death in take_deaths(&mut self.late_deaths, self.inst) {
            self.kill(death.value);
        }
        Ok(())
    }

    /// Claims every fixed register, and brings the fixed uses there in one parallel move.
    fn place_fixed_operands(&mut self, claims: &mut Claims) {
        let mut arrivals: SmallVec<[(Location, Resident); 8]> = SmallVec::new();
        let mut in_place = RegSet::EMPTY;
        for (index, &operand @ Operand { value, role, .. }) in claims.operands.iter().enumerate() {
            let Some(reg) = operand.fixed_register() else { continue };
            self.claim(claims, index, reg);
            if role == Role::Def || role == Role::EarlyDef {
                continue;
            }
            if self.file.copies(value).contains(reg) {
                in_place |= reg;
            } else {
                let resident = Resident { value, reg, is_dirty: self.file.is_dirty(value) };
                arrivals.push((self.file.locate(self.function, value), resident));
            }
        }

        // A value that is about to arrive somewhere keeps its register until then, so nothing overwrites it.
        let mut departures = RegSet::EMPTY;
        for reg in (self.file.occupied() & (claims.locked - in_place)).iter() {
            let value = self.file.resident(reg).value;
            if arrivals.iter().any(|(_, arrival)| arrival.value == value) {
                departures |= reg;
            } else if claims.operands.iter().any(|operand| operand.value == value) {
                self.vacate(reg, claims.locked | claims.written);
            } else {
                self.vacate(reg, claims.locked | claims.destroyed());
            }
        }
        self.file.release(departures);

        let is_in_register = |from: Location| matches!(from, Location::Register(_));
        let moves: SmallVec<[Move; 8]> = (arrivals.iter().filter(|&&(from, _)| is_in_register(from)))
            .map(|&(from, arrival)| Move { from, to: Location::Register(arrival.reg) })
            .collect();
        self.resolver.resolve(&moves, &mut |edit| self.draft.push(self.inst, edit));
        for (from, arrival) in arrivals {
            if !is_in_register(from) {
                self.emit(Edit::load(from, arrival.reg));
            }
            self.file.insert(arrival);
        }
    }

    fn place_uses(&mut self, claims: &mut Claims) -> Result<(), OutOfRegisters> {
        // Uses that are in a register go first, so that loading the others cannot evict them.
        let mut missing: SmallVec<[usize; 4]> = SmallVec::new();
        for (index, operand) in claims.operands.iter().enumerate() {
            if operand.is_use() && operand.fixed_register().is_none() {
                match self.file.copies(operand.value).first() {
                    Some(reg) => self.claim(claims, index, reg),
                    None => missing.push(index),
                }
            }
        }
        for index in missing {
            let value = claims.operands[index].value;
            let reg = match self.file.copies(value).first() {
                Some(reg) => reg,
                None => {
                    let reg = self.take_register(value, claims.locked)?;
                    self.load(value, reg);
                    reg
                }
            };
            self.claim(claims, index, reg);
        }
        Ok(())
    }

    /// Places the defs whose register must be chosen before the uses are read: early ones and reusing ones.
    fn place_early_defs(&mut self, claims: &mut Claims) -> Result<(), OutOfRegisters> {
        for (index, operand) in claims.operands.iter().enumerate() {
            match (operand.role, operand.constraint) {
                (Role::EarlyDef, Constraint::Any | Constraint::Prefer(_)) => {
                    let reg = self.take_register(operand.value, claims.locked | claims.written)?;
                    self.claim(claims, index, reg);
                }
                (Role::Def, Constraint::Reuse(input)) => {
                    self.place_reusing_def(claims, index, input as usize)?
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn place_reusing_def(
        &mut self,
        claims: &mut Claims,
        def: usize,
        input: usize,
    ) -> Result<(), OutOfRegisters> {
        let value = claims.operands[input].value;
        let mut reg = self.registers[claims.first_operand + input];
        let is_spent = claims.dying.iter().any(|death| death.value == value) || self.is_spent_constant(value);
        if !is_spent || claims.written.contains(reg) {
            let from = reg;
            reg = self.take_register(claims.operands[def].value, claims.locked | claims.written)?;
            self.emit(Edit::Move { from, to: reg });
            self.claim(claims, input, reg);
        }
        self.claim(claims, def, reg);
        Ok(())
    }

    fn release_dying_uses(&mut self, claims: &Claims) {
        for death in claims.dying {
            self.kill(death.value);
        }
        for operand in claims.operands {
            if self.is_spent_constant(operand.value) {
                self.file.release(self.file.copies(operand.value));
            }
        }
    }

    fn place_defs(&mut self, claims: &mut Claims) -> Result<(), OutOfRegisters> {
        for (index, operand) in claims.operands.iter().enumerate() {
            let favourite = match (operand.role, operand.constraint) {
                (Role::Def, Constraint::Any) => None,
                (Role::Def, Constraint::Prefer(input)) => {
                    Some(self.registers[claims.first_operand + input as usize])
                }
                _ => continue,
            };
            let excluded = claims.written;
            let free = self.allocatable_for(operand.value) - excluded - self.file.occupied();
            let reg = match favourite.filter(|&reg| free.contains(reg)) {
                Some(reg) => reg,
                None => self.take_register(operand.value, excluded)?,
            };
            self.claim(claims, index, reg);
        }
        Ok(())
    }

    fn claim(&mut self, claims: &mut Claims, index: usize, reg: Reg) {
        self.registers[claims.first_operand + index] = reg;
        let role = claims.operands[index].role;
        if role != Role::Def {
            claims.locked |= reg;
        }
        match role {
            Role::Use => {}
            Role::Def | Role::EarlyDef => claims.written |= reg,
        }
    }

    /// Empties `reg`, moving its value to a free register outside `excluded` if it would otherwise have none.
    fn vacate(&mut self, reg: Reg, excluded: RegSet) {
        let value = self.file.resident(reg).value;
        let free = self.allocatable_for(value) - excluded - self.file.occupied();
        if !free.is_empty()
            && self.file.copies(value) == reg.into()
            && !self.function.is_constant(value)
            && let Some(refuge) = self.choose(value, free)
        {
            self.load(value, refuge);
        }
        self.evict(reg);
    }

    fn is_spent_constant(&mut self, value: VReg) -> bool {
        self.function.is_constant(value) && !self.is_constant_worth_keeping(value, Inst(self.inst.0 + 1))
    }

    fn kill(&mut self, value: VReg) {
        self.file.release(self.file.copies(value));
        self.maps.note_death(value);
    }
}

/// Splits off the deaths at `inst`, which are the first of those `ahead`.
fn take_deaths<'a>(ahead: &mut &'a [Death], inst: Inst) -> &'a [Death] {
    let (here, rest) = ahead.split_at(ahead.iter().take_while(|death| death.inst == inst).count());
    *ahead = rest;
    here
}
