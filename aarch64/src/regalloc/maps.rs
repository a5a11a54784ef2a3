//! Records where states and references are at each safepoint.
//!
//! A moving collector must see every copy of a reference, and no slot that was never written. Which slots are written
//! is known only once the spills are placed, so a map lists candidates until then.

use super::allocation::Map;
use super::lists::slice;
use super::live_sets::Cursor;
use super::register_file::RegisterFile;
use super::slots::SlotAssignment;
use super::spills::Draft;
use super::{
    Allocation, Block, Content, Function, Inst, Location, MapId, Reference, RegSet, Safepoint, Slot, StateId,
    VReg,
};

/// A copy of a reference, which may turn out not to exist.
#[derive(Clone, Copy)]
struct ReferenceCopy {
    reference: Reference,
    /// It is the slot of a dirty value, which holds something only if the value is stored at its definition.
    is_unwritten: bool,
}

/// The map of the latest exit, which serves further exits until one of its registers is released.
struct Reusable {
    state: StateId,
    map: MapId,
    registers: RegSet,
}

pub(super) struct MapRecorder<'a> {
    function: &'a Function,
    map_ids: Vec<Option<MapId>>,
    maps: Vec<Map>,
    locations: Vec<Location>,
    candidates: Vec<ReferenceCopy>,
    reusable: Option<Reusable>,
    block: Block,
    /// The references of this block so far, some of them dead. Those that are live into it are added at its
    /// first safepoint, so that a block without one pays nothing for them.
    references: Vec<VReg>,
    has_live_in: bool,
    died_in: Vec<Option<Block>>,
    listed_in: Vec<Option<MapId>>,
}

impl<'a> MapRecorder<'a> {
    pub(super) fn new(function: &'a Function) -> Self {
        MapRecorder {
            function,
            map_ids: vec![None; function.insts.len()],
            maps: Vec::with_capacity(function.state_count()),
            locations: Vec::with_capacity(4 * function.state_count()),
            candidates: Vec::with_capacity(4 * function.state_count()),
            reusable: None,
            block: Block(0),
            references: Vec::new(),
            has_live_in: false,
            died_in: vec![None; function.values.len()],
            listed_in: vec![None; function.values.len()],
        }
    }

    /// `falls_through` says that the only predecessor of `block` is the block before it.
    pub(super) fn start_block(&mut self, block: Block, falls_through: bool) {
        self.block = block;
        self.references.clear();
        self.has_live_in = false;
        if !falls_through {
            self.reusable = None;
        }
    }

    pub(super) fn note_birth(&mut self, value: VReg) {
        if self.function.content(value).is_reference() {
            self.references.push(value);
        }
    }

    pub(super) fn note_death(&mut self, value: VReg) {
        self.died_in[value.index()] = Some(self.block);
    }

    /// `file` holds just what outlasts the clobbers and defs of `inst`.
    pub(super) fn record(
        &mut self,
        inst: Inst,
        safepoint: Safepoint,
        file: &mut RegisterFile,
        live: &Cursor,
    ) {
        if let Some(last) = self.reusable.take()
            && safepoint == Safepoint::Exit(last.state)
            && (last.registers & file.released).is_empty()
        {
            self.map_ids[inst.index()] = Some(last.map);
            self.reusable = Some(last);
            return;
        }
        let function = self.function;
        let map = MapId(self.maps.len() as u32);
        let (first_location, first_candidate) = (self.locations.len() as u32, self.candidates.len() as u32);
        let is_exit = matches!(safepoint, Safepoint::Exit(_));
        let mut registers = RegSet::EMPTY;
        for &value in function.state_values(safepoint.state()) {
            if function.is_constant(value) {
                self.locations.push(Location::Constant(value));
                continue;
            }
            let location = file.locate(function, value);
            self.locations.push(location);
            registers |= file.copies(value);
            if is_exit
                && function.content(value).is_reference()
                && self.listed_in[value.index()].replace(map) != Some(map)
            {
                self.candidates.push(candidate(function, value, location, false));
            }
        }
        if is_exit {
            self.reusable = Some(Reusable { state: safepoint.state(), map, registers });
            file.released = RegSet::EMPTY;
        } else {
            self.list_live_references(file, live);
        }
        self.maps.push(Map {
            locations: first_location..self.locations.len() as u32,
            references: first_candidate..self.candidates.len() as u32,
        });
        self.map_ids[inst.index()] = Some(map);
    }

    fn list_live_references(&mut self, file: &RegisterFile, live: &Cursor) {
        let function = self.function;
        if !std::mem::replace(&mut self.has_live_in, true) {
            self.references.extend(live.references_live_in());
        }
        self.references.retain(|value| self.died_in[value.index()] != Some(self.block));
        for resident in file.residents().filter(|resident| function.content(resident.value).is_reference()) {
            self.candidates.push(candidate(
                function,
                resident.value,
                Location::Register(resident.reg),
                false,
            ));
        }
        for &value in &self.references {
            self.candidates.push(candidate(
                function,
                value,
                Location::Slot(Slot::own(value)),
                file.is_dirty(value),
            ));
        }
    }

    /// Fills in the maps of `output`.
    pub(super) fn finish(mut self, draft: &Draft, assignment: &SlotAssignment, output: &mut Allocation) {
        let exists = |candidate: &&ReferenceCopy| match candidate.reference.location {
            Location::Slot(slot) if candidate.is_unwritten => draft.is_stored_at_definition(slot.owner()),
            _ => true,
        };
        output.references.reserve(self.candidates.len());
        for map in &mut self.maps {
            let start = output.references.len() as u32;
            for &ReferenceCopy { reference, .. } in
                slice(&self.candidates, &map.references).iter().filter(exists)
            {
                output
                    .references
                    .push(Reference { location: assignment.pack(reference.location), ..reference });
            }
            map.references = start..output.references.len() as u32;
        }
        for location in &mut self.locations {
            *location = assignment.pack(*location);
        }
        output.map_ids = self.map_ids;
        output.maps = self.maps;
        output.locations = self.locations;
    }
}

fn candidate(function: &Function, value: VReg, location: Location, is_unwritten: bool) -> ReferenceCopy {
    let narrow = function.content(value) == Content::NarrowOop;
    ReferenceCopy { reference: Reference { location, narrow }, is_unwritten }
}
