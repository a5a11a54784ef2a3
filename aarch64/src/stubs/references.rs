//! Stubs that copy references, for the collectors that mark cards.
//!
//! The VM's routine calls out to C for G1's barriers. Those have nothing to do if the target is young and nothing is
//! being marked, as with most copies. No safepoint comes between a card and the copy, so their order does not matter.

use seaway_vm::Kind;
use seaway_vm::runtime::Routine;

use super::Builder;
use crate::abi::{THREAD, X0, X1, X2, X3, X4, X5, X8, X9};
use crate::asm::{Cell, Cond, Label, Size, When};

impl Builder<'_> {
    pub(super) fn copy_with_cards(&mut self) {
        let others = self.asm.label();
        self.mark_cards_or(others);
        a64!(self.asm; lsl x2, x2, self.reference_scale());
        self.copy_bytes();
        self.asm.bind(others);
        self.asm.tail_call(Routine::CopyReferences);
    }

    /// It tests each reference that it has loaded, since another thread may be writing the source.
    pub(super) fn try_copy_checked(&mut self) {
        let (klass, cell) = (self.runtime.klass, Cell::in_heap(self.runtime, Kind::Reference));
        let size = if cell == Cell::INT { Size::Bits32 } else { Size::Bits64 };
        let [refused, fits, done] = [(); 3].map(|()| self.asm.label());
        self.mark_cards_or(refused);
        self.asm.load_class(X4, X3, X9);
        self.asm.load(Cell::WORD, X4, X4, klass.element_klass);
        self.asm.load(Cell::INT, X3, X4, klass.super_check_offset);
        // x6 has the class of the last object, as its header holds it.
        a64!(self.asm; mov x6, 0);
        self.asm.branch(When::Zero(Size::Bits64, X2), done);

        let (next, step) = (self.asm.here(), 1 << cell.scale());
        sized!(self.asm, size; ldr R(X5), [XSP(X0)], step);
        self.asm.branch(When::Zero(size, X5), fits);
        let object = if self.runtime.encodes_references() { X8 } else { X5 };
        if self.runtime.encodes_references() {
            self.asm.decode(X8, X5, false);
        }
        self.asm.load_header_class(X9, object);
        a64!(self.asm; cmp x9, x6);
        self.asm.branch(Cond::Eq, fits);
        a64!(self.asm; mov x6, x9);
        self.asm.load_class(X8, object, X9);
        a64!(self.asm; ldr x9, [x8, x3]; cmp x9, x4; ccmp x8, x4, 0b0100, ne);
        self.asm.branch(Cond::Ne, refused);
        self.asm.bind(fits);
        sized!(self.asm, size; str R(X5), [XSP(X1)], step; subs x2, x2, 1);
        self.asm.branch(Cond::Ne, next);

        self.asm.bind(done);
        a64!(self.asm; mov w0, 0; ret);
        self.asm.bind(refused);
        a64!(self.asm; mov w0, 1; ret);
    }

    /// Does the barriers for x2 references from x1 on, or goes to `others`. It uses x7.
    fn mark_cards_or(&mut self, others: Label) {
        let (shift, marked) = (u32::from(self.runtime.collector.card_shift), self.asm.label());
        // With none, x1 may lie past the heap's end, where there is no card.
        self.asm.branch(When::Zero(Size::Bits64, X2), marked);
        self.asm.card_table(X9);
        a64!(self.asm; lsr x8, x1, shift);
        if let Some(g1) = self.runtime.collector.g1 {
            // An array that is young lies within one region.
            a64!(self.asm; ldrb w8, [x9, x8]; ldrb w9, [XSP(THREAD), g1.marking_active]);
            a64!(self.asm; cmp w9, 0; ccmp w8, g1.young_card.into(), 0, eq);
            self.asm.branch(Cond::Ne, others);
        } else {
            a64!(self.asm;
                add x7, x1, x2, lsl self.reference_scale(); sub x7, x7, 1; lsr x7, x7, shift;
                next:;
                strb wzr, [x9, x8]; add x8, x8, 1; cmp x8, x7; b.ls <next
            );
        }
        self.asm.bind(marked);
    }

    fn reference_scale(&self) -> u32 {
        self.runtime.size_of(Kind::Reference).ilog2()
    }
}
