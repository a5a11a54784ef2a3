//! The tests of ZGC, whose references in the heap carry a colour that says how far they can be trusted.

use seaway_vm::linkage::{Colour, ExtraSiteKind, ExtraStub, ReferenceLoad};

use crate::abi::{COLOUR_BITS, X8, X9, X30};
use crate::asm::{Cell, Cond, Label, When};
use crate::emit::Emitter;
use crate::machine::MemoryOperand;
use crate::regalloc::Reg;

impl<'a> Emitter<'a> {
    /// Without generations the colour is in the upper bits of the address, and stays there.
    pub(super) fn test_masked(&mut self, bad_mask: u32, loaded: Reg, bad: Label) {
        self.asm.load_thread(X8, bad_mask);
        a64!(self.asm; tst X(loaded), x8);
        self.asm.branch(Cond::Ne, bad);
    }

    pub(super) fn strip_colour(&mut self, load: ReferenceLoad, loaded: Reg, bad: Label) {
        if load.is_strong() {
            self.asm.extra_site(ExtraSiteKind::Colour(Colour::LoadGood));
            self.asm.branch(When::BitSet(loaded, 0), bad);
        } else {
            self.move_colour(X8, Colour::MarkBad);
            a64!(self.asm; tst X(loaded), x8);
            self.asm.branch(Cond::Ne, bad);
        }
        a64!(self.asm; lsr X(loaded), X(loaded), COLOUR_BITS);
    }

    /// Gives a reference the colour of a store. It uses x8.
    pub(in crate::emit) fn colour(&mut self, to: Reg, reference: Reg) {
        self.move_colour(X8, Colour::StoreGood);
        a64!(self.asm; orr X(to), x8, X(reference), lsl COLOUR_BITS);
    }

    /// A null has a colour too.
    pub(super) fn store_coloured(&mut self, access: MemoryOperand, address: &'a [Reg], value: Option<Reg>) {
        let memory = self.address(access, address);
        self.with_slow_path(
            |this, bad| {
                this.may_fault();
                this.asm.load_from(Cell::WORD, X8, memory);
                this.move_colour(X30, Colour::StoreBad);
                a64!(this.asm; tst x8, x30);
                this.asm.branch(Cond::Ne, bad);
            },
            move |this, _| {
                this.address_in_x9(access, address);
                this.asm.call(ExtraStub::StoreBarrier, None);
                // The store may need x9 as it was.
                this.address(access, address);
            },
        );
        match value {
            Some(value) => self.colour(X8, value),
            None => self.move_colour(X8, Colour::StoreGood),
        }
        if access.is_volatile {
            self.address_in_x9(access, address);
            self.asm.store_release(Cell::WORD, X8, X9);
        } else {
            self.asm.store_to(Cell::WORD, X8, memory);
        }
    }

    pub(super) fn store_coloured_in_thread_handle(&mut self, object: Reg, offset: u32) {
        self.asm.load_thread(X9, offset);
        self.with_slow_path(
            |this, bad| {
                a64!(this.asm; ldr x8, [x9]);
                this.move_colour(X30, Colour::StoreBad);
                a64!(this.asm; tst x8, x30);
                this.asm.branch(Cond::Ne, bad);
            },
            move |this, _| {
                this.asm.call(ExtraStub::HandleStoreBarrier, None);
                this.asm.load_thread(X9, offset);
            },
        );
        self.colour(X8, object);
        a64!(self.asm; str x8, [x9]);
    }

    /// Gives the reference at an address the colour of a store.
    pub(super) fn recolour_in_place(&mut self, address: Reg) {
        self.with_slow_path(
            |this, bad| {
                this.asm.load(Cell::U16, X8, address, 0);
                this.move_colour(X9, Colour::StoreGood);
                a64!(this.asm; cmp w8, w9);
                this.asm.branch(Cond::Ne, bad);
            },
            move |this, _| {
                this.asm.copy(X9, address);
                this.asm.call(ExtraStub::AtomicStoreBarrier, None);
            },
        );
    }

    fn move_colour(&mut self, to: Reg, colour: Colour) {
        self.asm.extra_site(ExtraSiteKind::Colour(colour));
        a64!(self.asm; movz W(to), 0);
    }
}
