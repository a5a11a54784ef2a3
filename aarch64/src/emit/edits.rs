//! Emits the allocator's moves, spills and reloads.
//!
//! The allocator takes a vector for a double. So in a method that has vectors, every slot and every move of a float
//! register is as wide as the longest. Whatever passes through x8 may be a vector too. Its upper half then goes with
//! it in x30, or if vectors are wider than that, all of it in z31.

use super::{AllocatedMethod, Emitter};
use crate::abi::{SP, X8, X30, Z31};
use crate::asm::Cell;
use crate::listing::Note;
use crate::regalloc::{Edit, Reg, RegClass};

impl Emitter<'_> {
    pub(super) fn edit(&mut self, edit: Edit) {
        let AllocatedMethod { program, frame, .. } = self.method;
        if matches!(edit, Edit::Spill { .. } | Edit::Reload { .. }) {
            self.note(Note::Spill);
        }
        match edit {
            Edit::Move { from, to } => self.move_whole(to, from),
            Edit::Spill { from, to } => self
                .parts(from)
                .for_each(|(cell, reg, at)| self.asm.store(cell, reg, SP, frame.spill(to) + at)),
            Edit::Reload { from, to } => self
                .parts(to)
                .for_each(|(cell, reg, at)| self.asm.load(cell, reg, SP, frame.spill(from) + at)),
            Edit::Rematerialize { constant, to } => {
                self.asm.literal(to, program.literal(constant));
                if to == X8 && program.needs.has_wide_vectors() {
                    self.asm.copy(Z31, X8);
                }
            }
        }
    }

    /// What holds a register's value, each with its offset in a slot.
    fn parts(&self, reg: Reg) -> impl Iterator<Item = (Cell, Reg, u32)> + use<> {
        let needs = self.method.program.needs;
        let vector = if needs.has_wide_vectors() { Cell::Scalable(needs.vector_bytes) } else { Cell::Vector };
        let companion = if needs.has_wide_vectors() { (vector, Z31, 0) } else { (Cell::WORD, X30, 8) };
        let own = if self.may_hold_vector(reg) { vector } else { Cell::WORD };
        (needs.vector_bytes > 0 && reg == X8).then_some(companion).into_iter().chain([(own, reg, 0)])
    }

    fn may_hold_vector(&self, reg: Reg) -> bool {
        self.method.program.needs.vector_bytes > 0 && reg.class() == RegClass::Float
    }

    fn move_whole(&mut self, to: Reg, from: Reg) {
        let is_wide = self.method.program.needs.has_wide_vectors();
        let (kinds, asm) = ((self.may_hold_vector(from), self.may_hold_vector(to)), &mut self.asm);
        match kinds {
            (false, false) => asm.copy(to, from),
            (true, true) if is_wide => asm.copy_scalable(to, from),
            (false, true) if is_wide => asm.copy_scalable(to, Z31),
            (true, false) if is_wide => {
                asm.copy(to, from);
                asm.copy_scalable(Z31, from);
            }
            (true, true) => a64!(asm; mov V(to).B16, V(from).B16),
            (true, false) => a64!(asm; fmov X(to), D(from); mov x30, V(from).D[1]),
            (false, true) => a64!(asm; fmov D(to), X(from); mov V(to).D[1], x30),
        }
    }
}
