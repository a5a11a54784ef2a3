//! Turns moves that happen all at once into edits that happen one by one, in linear time.
//!
//! Each destination has one source, so the moves form trees that may hang off cycles. A move whose destination
//! nobody still reads can be made at once. When there is no such move, only bare cycles are left.

use super::{Edit, Location, Reg, Slot};

#[derive(Clone, Copy, Debug)]
pub(super) struct Move {
    pub(super) from: Location,
    pub(super) to: Location,
}

/// What remains to be done with a register or slot.
#[derive(Clone, Copy, Default)]
struct PendingMove {
    readers: u32,
    source: Option<Location>,
}

pub(super) struct MoveResolver {
    /// Registers, then slots. All entries are blank between calls.
    pending: Vec<PendingMove>,
    /// Breaks a cycle that needs the scratch register for a move between slots.
    spare_slot: Slot,
    used_spare_slot: bool,
}

impl MoveResolver {
    pub(super) fn new(slot_count: u32) -> MoveResolver {
        let pending = vec![PendingMove::default(); Reg::COUNT + slot_count as usize];
        MoveResolver { pending, spare_slot: Slot(slot_count), used_spare_slot: false }
    }

    /// The number of slots, with the spare one if any cycle has needed it.
    pub(super) fn slot_count(&self) -> u32 {
        self.spare_slot.0 + u32::from(self.used_spare_slot)
    }

    pub(super) fn resolve(&mut self, moves: &[Move], emit: &mut impl FnMut(Edit)) {
        for &Move { from, to } in moves.iter().filter(|step| step.from != step.to) {
            self.at(to).source = Some(from);
            if !matches!(from, Location::Constant(_)) {
                self.at(from).readers += 1;
            }
        }
        for step in moves {
            self.resolve_chain(step.to, emit);
        }
        for step in moves {
            if self.at(step.to).source.is_some() {
                self.resolve_cycle(step.to, emit);
            }
        }
    }

    /// Fills `to` if nobody needs what it holds, then its source if that has become free, and so on.
    fn resolve_chain(&mut self, mut to: Location, emit: &mut impl FnMut(Edit)) {
        while self.at(to).readers == 0
            && let Some(from) = self.at(to).source.take()
        {
            copy(from, to, emit);
            if matches!(from, Location::Constant(_)) {
                break;
            }
            self.at(from).readers -= 1;
            to = from;
        }
    }

    fn resolve_cycle(&mut self, start: Location, emit: &mut impl FnMut(Edit)) {
        let parking = if self.cycle_needs_scratch(start) {
            self.used_spare_slot = true;
            Location::Slot(self.spare_slot)
        } else {
            Location::Register(Reg::SCRATCH)
        };
        copy(start, parking, emit);
        let mut to = start;
        while let Some(from) = std::mem::take(self.at(to)).source {
            copy(if from == start { parking } else { from }, to, emit);
            to = from;
        }
    }

    /// Whether the cycle has a move between slots, other than the one from `start`, whose value is set aside to break the cycle.
    fn cycle_needs_scratch(&mut self, start: Location) -> bool {
        let mut to = start;
        while let Some(from) = self.at(to).source.filter(|&from| from != start) {
            if matches!((from, to), (Location::Slot(_), Location::Slot(_))) {
                return true;
            }
            to = from;
        }
        false
    }

    fn at(&mut self, location: Location) -> &mut PendingMove {
        match location {
            Location::Register(reg) => &mut self.pending[reg.index()],
            Location::Slot(slot) => &mut self.pending[Reg::COUNT + slot.index()],
            Location::Constant(_) => unreachable!("a constant is not a location"),
        }
    }
}

fn copy(from: Location, to: Location, emit: &mut impl FnMut(Edit)) {
    match (from, to) {
        (_, Location::Register(to)) => emit(Edit::load(from, to)),
        (Location::Register(from), Location::Slot(to)) => emit(Edit::Spill { from, to }),
        (_, Location::Slot(to)) => {
            emit(Edit::load(from, Reg::SCRATCH));
            emit(Edit::Spill { from: Reg::SCRATCH, to });
        }
        (_, Location::Constant(_)) => unreachable!("a constant is not a location"),
    }
}
