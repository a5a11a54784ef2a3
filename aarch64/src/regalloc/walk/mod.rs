//! Assigns registers in one forward pass, in the manner of Braun and Hack's spiller and Go's allocator.
//!
//! The walk carries a [`RegisterFile`] through each block and never revisits a choice. A block with one
//! predecessor inherits the file. Any other block fixes what it expects in registers, and each edge into it gets
//! the parallel move that provides that. Throughout:
//!
//! - Every live value is in a register or in its slot. It is clean if its slot holds it, and otherwise dirty. So a
//!   dirty value is stored when it loses its last register.
//! - Every value in a register is live, or is a constant that is still worth keeping.
//! - The slot of a clean value is valid, and so appears in reference maps.

mod choice;
mod instruction;
mod loop_entry;
mod merge;

use std::ops::Range;

use seaway_compiler::Deadline;

use self::choice::Preference;
use self::loop_entry::Loops;
use super::flow::Flow;
use super::hints::Hints;
use super::lists::slice;
use super::live_sets::Cursor;
use super::liveness::{Death, Liveness};
use super::maps::MapRecorder;
use super::next_use::NextUses;
use super::parallel_move::MoveResolver;
use super::register_file::{RegisterFile, Resident};
use super::slots::SlotAssignment;
use super::spills::Draft;
use super::{Allocation, Block, Edit, Function, Inst, OutOfRegisters, Reg, VReg};

/// A path that runs less than this share as often as another is cold beside it.
const COLD: f32 = 1.0 / 8.0;

struct Walk<'a> {
    function: &'a Function,
    flow: &'a Flow,
    liveness: &'a Liveness,
    preference: Preference,
    next_uses: NextUses,
    hints: Hints,
    loops: Loops,

    block: Block,
    inst: Inst,
    live: Cursor<'a>,
    file: RegisterFile,
    /// The deaths that lie ahead.
    early_deaths: &'a [Death],
    late_deaths: &'a [Death],
    /// What the registers hold at the start of each merge and at the end of each block.
    entries: Vec<Range<u32>>,
    exits: Vec<Range<u32>>,
    residents: Vec<Resident>,
    resolver: MoveResolver,

    registers: Vec<Reg>,
    draft: Draft,
    maps: MapRecorder<'a>,
}

pub(super) fn run(
    function: &Function,
    allocatable: &[Reg],
    deadline: Deadline,
) -> Result<Allocation, OutOfRegisters> {
    let flow = Flow::new(function);
    let liveness = Liveness::new(function, &flow);
    let mut walk = Walk::new(function, &flow, &liveness, allocatable);
    for block in function.blocks() {
        deadline.enforce();
        walk.block(block)?;
    }

    let Walk { registers, mut draft, maps, .. } = walk;
    draft.place_stores(function, &liveness);
    let assignment = SlotAssignment::new(function, &flow, &liveness, draft.spilled());
    let mut allocation = Allocation { registers, ..Allocation::default() };
    draft.finish(function, &liveness, &assignment, &mut allocation);
    maps.finish(&draft, &assignment, &mut allocation);
    Ok(allocation)
}

impl<'a> Walk<'a> {
    fn new(function: &'a Function, flow: &'a Flow, liveness: &'a Liveness, allocatable: &[Reg]) -> Self {
        Walk {
            function,
            flow,
            liveness,
            preference: Preference::new(allocatable),
            next_uses: NextUses::new(function),
            hints: Hints::new(function),
            loops: Loops::new(function),
            block: Block(0),
            inst: Inst(0),
            live: Cursor::new(&liveness.sets),
            file: RegisterFile::new(function.values.len()),
            early_deaths: &liveness.early_deaths,
            late_deaths: &liveness.late_deaths,
            entries: vec![0..0; function.blocks().len()],
            exits: vec![0..0; function.blocks().len()],
            residents: Vec::with_capacity(8 * function.blocks().len()),
            resolver: MoveResolver::new(0),
            registers: vec![Reg::SCRATCH; function.operands.len()],
            draft: Draft::new(function),
            maps: MapRecorder::new(function),
        }
    }

    fn block(&mut self, block: Block) -> Result<(), OutOfRegisters> {
        self.block = block;
        self.inst = self.function.first_inst(block);
        self.live.advance_to(block);
        self.loops.leave_those_before(self.inst);
        match *self.flow.predecessors(block) {
            [] => {}
            [predecessor] if self.function.parameters(block).is_empty() => self.inherit_from(predecessor),
            _ => self.enter_merge(),
        }
        for inst in self.function.insts(block) {
            self.inst = inst;
            self.instruction()?;
        }
        match *self.function.successors(block) {
            [] => {}
            [header] if header <= block => self.connect(block, header),
            _ => {
                let start = self.residents.len() as u32;
                self.residents.extend(self.file.residents());
                self.exits[block.index()] = start..self.residents.len() as u32;
            }
        }
        Ok(())
    }

    fn inherit_from(&mut self, predecessor: Block) {
        let falls_through = predecessor.0 + 1 == self.block.0;
        self.maps.start_block(self.block, falls_through);
        if !falls_through {
            self.restore_exit(predecessor);
        }
        for reg in self.file.occupied().iter() {
            if !self.is_wanted_at_entry(self.file.resident(reg).value) {
                self.file.release(reg);
            }
        }
    }

    fn restore_exit(&mut self, block: Block) {
        self.file.restore(slice(&self.residents, &self.exits[block.index()]));
    }

    fn is_wanted_at_entry(&mut self, value: VReg) -> bool {
        if self.function.is_constant(value) {
            self.is_constant_worth_keeping(value, self.inst)
        } else {
            self.live.is_live_in(value)
        }
    }

    fn emit(&mut self, edit: Edit) {
        self.draft.push(self.inst, edit);
    }

    /// Notes that `value` is defined in `reg`, which the caller puts in the file.
    fn note_definition(&mut self, value: VReg, reg: Reg) {
        self.draft.set_def_register(value, reg);
        self.hints.settle(value, reg);
    }

    /// Puts a copy of a live value in the free register `to`.
    fn load(&mut self, value: VReg, to: Reg) {
        self.emit(Edit::load(self.file.locate(self.function, value), to));
        self.file.insert(Resident { value, reg: to, is_dirty: self.file.is_dirty(value) });
    }

    /// Empties an occupied register, first storing its value if that would be lost.
    fn evict(&mut self, reg: Reg) {
        let Resident { value, is_dirty, .. } = self.file.resident(reg);
        self.file.release(reg);
        if is_dirty && self.file.copies(value).is_empty() {
            let to = self.draft.plan_store(value, self.function.frequency(self.block));
            self.emit(Edit::Spill { from: reg, to });
        }
    }
}
