//! Emits plain loads and stores.

use seaway_compiler::ir::Lane;

use super::Emitter;
use crate::abi::{X8, X9, ZERO};
use crate::asm::{Cell, Memory, Predicate};
use crate::machine::{Index, MemoryOperand};
use crate::regalloc::{Reg, RegClass};

impl Emitter<'_> {
    pub(super) fn load(&mut self, access: MemoryOperand, result: Reg, address: &[Reg]) {
        if let Cell::Scalable(_) = access.cell {
            self.scalable_access(true, access, None, result, address);
        } else if access.is_volatile {
            let address = self.address_in_register(access, address);
            self.may_fault();
            self.asm.load_acquire(access.cell, result, address);
        } else {
            let memory = self.address(access, address);
            self.may_fault();
            self.asm.load_from(access.cell, result, memory);
        }
    }

    pub(super) fn store(&mut self, access: MemoryOperand, regs: &[Reg]) {
        let mut from = regs.get(access.operands()).copied().unwrap_or(ZERO);
        if let Cell::Scalable(_) = access.cell {
            self.scalable_access(false, access, None, from, regs);
        } else if access.is_volatile {
            let address = self.address_in_register(access, regs);
            if from.class() == RegClass::Float {
                self.asm.copy(X8, from);
                from = X8;
            }
            self.may_fault();
            self.asm.store_release(access.cell, from, address);
        } else {
            let memory = self.address(access, regs);
            self.may_fault();
            self.asm.store_to(access.cell, from, memory);
        }
    }

    pub(super) fn scalable_access(
        &mut self,
        is_load: bool,
        access: MemoryOperand,
        only: Option<(Predicate, Lane)>,
        vector: Reg,
        address: &[Reg],
    ) {
        let (base, bytes) = (self.indexed_base(access, address), 1 << access.cell.scale());
        self.asm.access_scalable(is_load, (vector, bytes), only, (base, access.offset));
    }

    /// It may use x9.
    pub(super) fn address(&mut self, access: MemoryOperand, regs: &[Reg]) -> Memory {
        match (access.index, access.offset) {
            (Index::Int(scale), 0) if scale == access.cell.scale() => Memory::Indexed(regs[0], regs[1]),
            (Index::Int(0), 0) => Memory::IntBytes(regs[0], regs[1]),
            (Index::Long, 0) => Memory::LongBytes(regs[0], regs[1]),
            _ => {
                let base = self.indexed_base(access, regs);
                self.asm.memory(access.cell, base, access.offset)
            }
        }
    }

    pub(super) fn address_in_x9(&mut self, access: MemoryOperand, regs: &[Reg]) {
        let base = self.indexed_base(access, regs);
        if (base, access.offset) != (X9, 0) {
            self.asm.add_offset(X9, base, access.offset);
        }
    }

    fn address_in_register(&mut self, access: MemoryOperand, regs: &[Reg]) -> Reg {
        if (access.index, access.offset) == (Index::None, 0) {
            return regs[0];
        }
        self.address_in_x9(access, regs);
        X9
    }

    fn indexed_base(&mut self, access: MemoryOperand, regs: &[Reg]) -> Reg {
        match access.index {
            Index::None => return regs[0],
            Index::Int(scale) => a64!(self.asm; add x9, XSP(regs[0]), W(regs[1]), sxtw scale),
            Index::Long => a64!(self.asm; add x9, X(regs[0]), X(regs[1])),
        }
        X9
    }
}
