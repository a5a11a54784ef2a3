//! Emits the allocator's moves, spills and reloads.
//!
//! The allocator takes a vector for a double. So in a method that has vectors, every slot and every move of a float
//! register is 128 bits wide, and x30 carries the upper half of whatever passes through x8.

use super::{AllocatedMethod, Emitter};
use crate::abi::{SP, X8, X30};
use crate::asm::Cell;
use crate::listing::Note;
use crate::regalloc::{Edit, Reg, RegClass};

impl Emitter<'_> {
    pub(super) fn edit(&mut self, edit: Edit) {
        let AllocatedMethod { program, frame, .. } = self.method;
        if matches!(edit, Edit::Spill { .. } | Edit::Reload { .. }) {
            self.note(Note::Spill);
        }
        let asm = &mut self.asm;
        let is_vector = |reg: Reg| program.needs.has_vectors && reg.class() == RegClass::Float;
        let parts = |reg: Reg| {
            let upper = (program.needs.has_vectors && reg == X8).then_some((Cell::WORD, X30, 8));
            [(if is_vector(reg) { Cell::Vector } else { Cell::WORD }, reg, 0)].into_iter().chain(upper)
        };
        match edit {
            Edit::Move { from, to } => match (is_vector(from), is_vector(to)) {
                (true, true) => a64!(asm; mov V(to).B16, V(from).B16),
                (true, false) => a64!(asm; fmov X(to), D(from); mov x30, V(from).D[1]),
                (false, true) => a64!(asm; fmov D(to), X(from); mov V(to).D[1], x30),
                (false, false) => asm.copy(to, from),
            },
            Edit::Spill { from, to } => {
                parts(from).for_each(|(cell, reg, at)| asm.store(cell, reg, SP, frame.spill(to) + at))
            }
            Edit::Reload { from, to } => {
                parts(to).for_each(|(cell, reg, at)| asm.load(cell, reg, SP, frame.spill(from) + at))
            }
            Edit::Rematerialize { constant, to } => asm.literal(to, program.literal(constant)),
        }
    }
}
