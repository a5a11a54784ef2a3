//! The card marks of Serial, Parallel and G1.

use seaway_vm::code::Stub;
use seaway_vm::runtime::G1;

use crate::abi::{X8, X9, X30};
use crate::asm::{Cond, Shift, Size, When};
use crate::emit::Emitter;
use crate::regalloc::Reg;

impl Emitter<'_> {
    /// It may use x9.
    pub(super) fn dirty_card(&mut self, address: Reg, card_table: Reg) {
        self.card_index_in_x8(address);
        if self.protocols.tests_cards {
            let dirty = self.asm.label();
            a64!(self.asm; ldrb w9, [XSP(card_table), x8]; cbz w9, =>dirty);
            a64!(self.asm; strb wzr, [XSP(card_table), x8]; =>dirty);
        } else {
            a64!(self.asm; strb wzr, [XSP(card_table), x8]);
        }
    }

    pub(super) fn remember_across_regions(&mut self, g1: G1, address: Reg, value: Reg, may_be_null: bool) {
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
                this.card_index_in_x8(address);
                this.asm.card_table(X9);
                a64!(this.asm; ldrb w30, [x9, x8]);
                this.asm.compare_with(Size::Bits32, X30, g1.young_card.into());
                this.asm.branch(Cond::Eq, done);
                // A card that is dirty once the store can be seen needs nothing more, and most are.
                a64!(this.asm; dmb ish; ldrb w30, [x9, x8]);
                this.asm.branch(When::Zero(Size::Bits32, X30), done);
                this.asm.call_stub(Stub::PostBarrier, None);
            },
        );
    }

    fn card_index_in_x8(&mut self, address: Reg) {
        self.asm.shift(
            Shift::RightUnsigned,
            Size::Bits64,
            X8,
            address,
            self.runtime.collector.card_shift.into(),
        );
    }
}
