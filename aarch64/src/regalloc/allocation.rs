//! The allocator's output: registers, the edits between instructions, and a map for each safepoint.

use std::fmt;
use std::ops::Range;

use super::ids::index_type;
use super::lists::slice;
use super::{Function, Inst, Reg, VReg};

index_type! {
    /// An 8-byte spill slot, numbered from 0. A 32-bit value lies in its first four bytes.
    Slot, "slot"
}
index_type! {
    /// Safepoints with the same map have the same state in the same places, so they can share debug info.
    MapId, "map"
}

/// An instruction that the allocator adds. All but `Rematerialize` copy 64 bits, whatever they hold.
///
/// Edits run in order and must leave the flags alone. They may name x8, for a value of either class, so a
/// `Move` can cross classes and a float constant can be wanted in x8. They never name x9, which is the
/// emitter's for far slots and float constants. So neither register survives from one instruction to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Edit {
    Move { from: Reg, to: Reg },
    Spill { from: Reg, to: Slot },
    Reload { from: Slot, to: Reg },
    Rematerialize { constant: VReg, to: Reg },
}

impl Edit {
    pub(super) fn load(from: Location, to: Reg) -> Edit {
        match from {
            Location::Register(from) => Edit::Move { from, to },
            Location::Slot(from) => Edit::Reload { from, to },
            Location::Constant(constant) => Edit::Rematerialize { constant, to },
        }
    }

    /// What it reads and what it writes.
    pub(super) fn ends(self) -> (Location, Location) {
        match self {
            Edit::Move { from, to } => (Location::Register(from), Location::Register(to)),
            Edit::Spill { from, to } => (Location::Register(from), Location::Slot(to)),
            Edit::Reload { from, to } => (Location::Slot(from), Location::Register(to)),
            Edit::Rematerialize { constant, to } => (Location::Constant(constant), Location::Register(to)),
        }
    }
}

/// Where a value is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Location {
    Register(Reg),
    Slot(Slot),
    /// Nowhere, since it is this constant.
    Constant(VReg),
}

/// A register or slot that the collector must update.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Reference {
    /// Never a constant.
    pub(crate) location: Location,
    pub(crate) narrow: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Map {
    pub(super) locations: Range<u32>,
    pub(super) references: Range<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Allocation {
    /// Parallel to the function's operands.
    pub(super) registers: Vec<Reg>,
    pub(super) edits: Vec<Edit>,
    /// Where the edits of each instruction start, and then their total.
    pub(super) edit_starts: Vec<u32>,
    /// For each instruction.
    pub(super) map_ids: Vec<Option<MapId>>,
    pub(super) maps: Vec<Map>,
    pub(super) locations: Vec<Location>,
    pub(super) references: Vec<Reference>,
    pub(super) slot_count: u32,
}

impl Allocation {
    /// The register of each operand of `inst`, in the order in which they were pushed.
    pub(crate) fn registers(&self, function: &Function, inst: Inst) -> &[Reg] {
        slice(&self.registers, &function.insts[inst.index()].operands)
    }

    /// The edits before a block's first instruction come after its label.
    pub(crate) fn edits_before(&self, inst: Inst) -> &[Edit] {
        slice(&self.edits, &(self.edit_starts[inst.index()]..self.edit_starts[inst.index() + 1]))
    }

    pub(crate) fn slot_count(&self) -> u32 {
        self.slot_count
    }

    /// The map of `inst`, if it is a safepoint.
    pub(crate) fn map(&self, inst: Inst) -> Option<MapId> {
        self.map_ids[inst.index()]
    }

    /// Where each value of the safepoint's state is, in the order in which they were registered.
    pub(crate) fn state_locations(&self, map: MapId) -> &[Location] {
        slice(&self.locations, &self.maps[map.index()].locations)
    }

    /// The safepoint's references, each location once. Its defs, temps and dying uses are not among them.
    pub(crate) fn references(&self, map: MapId) -> &[Reference] {
        slice(&self.references, &self.maps[map.index()].references)
    }
}
