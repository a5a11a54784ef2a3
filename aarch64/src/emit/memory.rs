//! Emits heap accesses, with the collector's barriers.

use seaway_compiler::ir::RawAction;
use seaway_vm::code::Stub;
use seaway_vm::runtime::G1;

use super::Emitter;
use crate::abi::{THREAD, X8, X9, X30, ZERO};
use crate::asm::{Cell, Cond, Label, Memory, Ordering, Shift, Size, When};
use crate::machine::{Index, MemoryOperand};
use crate::regalloc::{Reg, RegClass};

impl<'a> Emitter<'a> {
    pub(super) fn load(&mut self, access: MemoryOperand, result: Reg, address: &[Reg]) {
        if access.is_volatile {
            self.address_in_x9(access, address);
            self.may_fault();
            self.asm.load_acquire(access.cell, result, X9);
        } else {
            let memory = self.address(access, address);
            self.may_fault();
            self.asm.load_from(access.cell, result, memory);
        }
    }

    /// Gives the value's register, unless it was zero.
    pub(super) fn store(&mut self, access: MemoryOperand, regs: &[Reg]) -> Option<Reg> {
        let value = regs.get(access.operands()).copied();
        let mut from = value.unwrap_or(ZERO);
        if access.is_volatile {
            self.address_in_x9(access, regs);
            if from.class() == RegClass::Float {
                self.asm.copy(X8, from);
                from = X8;
            }
            self.may_fault();
            self.asm.store_release(access.cell, from, X9);
        } else {
            let memory = self.address(access, regs);
            self.may_fault();
            self.asm.store_to(access.cell, from, memory);
        }
        value
    }

    pub(super) fn atomic(&mut self, action: RawAction, cell: Cell, is_reference: bool, regs: &'a [Reg]) {
        let (size, result, address) =
            (if cell == Cell::INT { Size::Bits32 } else { Size::Bits64 }, regs[0], regs[1]);
        if is_reference {
            self.before_overwriting(MemoryOperand::at(cell, 0), &regs[1..]);
        }
        let new = if let RawAction::GetAndAdd | RawAction::GetAndSet = action {
            self.asm.exchange(size, action == RawAction::GetAndAdd, [address, regs[2], result]);
            2
        } else {
            self.asm.compare_and_exchange(
                Ordering::AcquireRelease,
                size,
                [address, regs[2], regs[3], result],
                X8,
            );
            3
        };
        if action == RawAction::CompareAndSet {
            self.asm.set(result, Cond::Eq);
        }
        if is_reference {
            self.after_storing(address, regs[new], true, regs.get(new + 1).copied());
        }
    }

    pub(super) fn store_reference(&mut self, access: MemoryOperand, may_be_null: bool, regs: &'a [Reg]) {
        self.before_overwriting(access, regs);
        // An array is scanned card by card, but any other object is scanned whole from the card of its header.
        let (value, marked) = if access.is_element && regs.len() > access.operands() {
            self.address_in_x9(access, regs);
            let at_x9 =
                MemoryOperand { is_volatile: access.is_volatile, ..MemoryOperand::at(access.cell, 0) };
            (self.store(at_x9, &[X9, regs[access.operands()]]), X9)
        } else {
            (self.store(access, regs), regs[0])
        };
        if let Some(value) = value {
            self.after_storing(marked, value, may_be_null, regs.get(access.operands() + 1).copied());
        }
    }

    fn before_overwriting(&mut self, access: MemoryOperand, address: &'a [Reg]) {
        let Some(g1) = self.runtime.collector.g1 else { return };
        self.while_marking(g1, move |this, done| {
            this.load(MemoryOperand { is_volatile: false, ..access }, X8, address);
            this.asm.branch(When::Zero(Size::Bits64, X8), done);
            if this.runtime.narrow_oops.is_some() {
                this.asm.decode(X8, X8, false);
            }
        });
    }

    fn after_storing(&mut self, address: Reg, value: Reg, may_be_null: bool, card_table: Option<Reg>) {
        let collector = self.runtime.collector;
        if let Some(g1) = collector.g1 {
            return self.remember_across_regions(g1, address, value, may_be_null);
        }
        self.asm.shift(Shift::RightUnsigned, Size::Bits64, X8, address, collector.card_shift.into());
        a64!(self.asm; strb wzr, [XSP(card_table.expect("selection gives one")), x8]);
    }

    pub(super) fn load_referent(&mut self, access: MemoryOperand, result: Reg, address: &[Reg]) {
        self.load(access, result, address);
        if self.runtime.narrow_oops.is_some() {
            self.asm.decode(result, result, true);
        }
        if let Some(g1) = self.runtime.collector.g1 {
            self.while_marking(g1, move |this, done| {
                this.asm.branch(When::Zero(Size::Bits64, result), done);
                this.asm.copy(X8, result);
            });
        }
    }

    /// While G1 is marking, keeps alive the object that `find` puts in x8.
    fn while_marking(&mut self, g1: G1, find: impl FnOnce(&mut Self, Label) + 'a) {
        self.with_slow_path(
            |this, slow| {
                this.asm.load(Cell::U8, X8, THREAD, g1.marking_active);
                this.asm.branch(When::NotZero(Size::Bits32, X8), slow);
            },
            |this, done| {
                find(this, done);
                this.asm.call_stub(Stub::PreBarrier, None);
            },
        );
    }

    fn remember_across_regions(&mut self, g1: G1, address: Reg, value: Reg, may_be_null: bool) {
        let collector = self.runtime.collector;
        self.with_slow_path(
            |this, slow| {
                this.asm.xor_with_stored_reference(address, value);
                this.asm.shift(Shift::RightUnsigned, Size::Bits64, X8, X8, g1.region_shift.into());
                this.asm.branch(When::NotZero(Size::Bits64, X8), slow);
            },
            move |this, done| {
                if may_be_null {
                    this.asm.branch(When::Zero(Size::Bits64, value), done);
                }
                this.asm.shift(Shift::RightUnsigned, Size::Bits64, X8, address, collector.card_shift.into());
                this.asm.move_bits(Size::Bits64, X9, collector.card_table);
                a64!(this.asm; ldrb w30, [x9, x8]);
                this.asm.compare_with(Size::Bits32, X30, g1.young_card.into());
                this.asm.branch(Cond::Eq, done);
                this.asm.call_stub(Stub::PostBarrier, None);
            },
        );
    }

    /// It may use x9.
    fn address(&mut self, access: MemoryOperand, regs: &[Reg]) -> Memory {
        match (access.index, access.offset) {
            (Index::Elements, 0) => Memory::Indexed(regs[0], regs[1]),
            _ => {
                let base = self.indexed_base(access, regs);
                self.asm.memory(access.cell, base, access.offset)
            }
        }
    }

    fn address_in_x9(&mut self, access: MemoryOperand, regs: &[Reg]) {
        let base = self.indexed_base(access, regs);
        if (base, access.offset) != (X9, 0) {
            self.asm.add_offset(X9, base, access.offset);
        }
    }

    fn indexed_base(&mut self, access: MemoryOperand, regs: &[Reg]) -> Reg {
        if access.index == Index::None {
            return regs[0];
        }
        a64!(self.asm; add x9, XSP(regs[0]), W(regs[1]), sxtw access.cell.scale());
        X9
    }
}
