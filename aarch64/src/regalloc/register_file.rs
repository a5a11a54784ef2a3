//! What each register holds at one point of the walk.

use super::{Function, Location, Reg, RegSet, Slot, VReg};

/// A value in a register.
#[derive(Clone, Copy)]
pub(super) struct Resident {
    pub(super) value: VReg,
    pub(super) reg: Reg,
    /// On some path to here the value has not been stored in its slot.
    pub(super) is_dirty: bool,
}

/// A value may be in several registers, which are then all dirty or all clean. A live value that is in none is
/// in its slot.
pub(super) struct RegisterFile {
    occupants: [VReg; Reg::COUNT],
    occupied: RegSet,
    dirty: RegSet,
    copies: Vec<RegSet>,
    /// The registers that have been released since someone last emptied this set.
    pub(super) released: RegSet,
}

impl RegisterFile {
    pub(super) fn new(value_count: usize) -> RegisterFile {
        RegisterFile {
            occupants: [VReg(0); Reg::COUNT],
            occupied: RegSet::EMPTY,
            dirty: RegSet::EMPTY,
            copies: vec![RegSet::EMPTY; value_count],
            released: RegSet::EMPTY,
        }
    }

    pub(super) fn occupied(&self) -> RegSet {
        self.occupied
    }

    pub(super) fn dirty(&self) -> RegSet {
        self.dirty
    }

    /// `reg` must be occupied.
    pub(super) fn resident(&self, reg: Reg) -> Resident {
        debug_assert!(self.occupied.contains(reg));
        Resident { value: self.occupants[reg.index()], reg, is_dirty: self.dirty.contains(reg) }
    }

    pub(super) fn residents(&self) -> impl Iterator<Item = Resident> {
        self.occupied.iter().map(|reg| self.resident(reg))
    }

    pub(super) fn copies(&self, value: VReg) -> RegSet {
        self.copies[value.index()]
    }

    pub(super) fn is_dirty(&self, value: VReg) -> bool {
        !(self.copies(value) & self.dirty).is_empty()
    }

    /// The cheapest place from which to get a live value.
    pub(super) fn locate(&self, function: &Function, value: VReg) -> Location {
        match self.copies(value).first() {
            Some(reg) => Location::Register(reg),
            None if function.is_constant(value) => Location::Constant(value),
            None => Location::Slot(Slot::own(value)),
        }
    }

    pub(super) fn insert(&mut self, Resident { value, reg, is_dirty }: Resident) {
        debug_assert!(!self.occupied.contains(reg));
        self.occupants[reg.index()] = value;
        self.occupied |= reg;
        self.copies[value.index()] |= reg;
        if is_dirty {
            self.dirty |= reg;
        }
    }

    /// Empties those of `regs` that are occupied.
    pub(super) fn release(&mut self, regs: impl Into<RegSet>) {
        let regs = self.occupied & regs;
        for reg in regs.iter() {
            self.copies[self.occupants[reg.index()].index()] -= reg;
        }
        self.occupied -= regs;
        self.dirty -= regs;
        self.released |= regs;
    }

    pub(super) fn restore(&mut self, residents: &[Resident]) {
        self.release(RegSet::ALL);
        residents.iter().for_each(|&resident| self.insert(resident));
    }
}
