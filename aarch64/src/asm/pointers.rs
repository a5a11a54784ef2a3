//! Compressed references.
//!
//! Unlike an int, a narrow reference in a register always has zeros in its upper half: a 32-bit load, an encoding
//! and a constant all make it so, and the allocator copies whole registers.

use seaway_vm::runtime::Compression;

use super::{Assembler, Shift, Size};
use crate::abi::{HEAP_BASE, X8};
use crate::regalloc::Reg;

impl Assembler<'_> {
    /// It may change the flags.
    pub(crate) fn encode(&mut self, to: Reg, oop: Reg, may_be_null: bool) {
        let Compression { base, shift } = self.runtime.narrow_oops.expect("compressed references");
        if base != 0 {
            a64!(self; subs X(to), X(oop), X(HEAP_BASE));
            if may_be_null {
                a64!(self; csel X(to), X(to), xzr, hs);
            }
        }
        self.shift_or_copy(Shift::RightUnsigned, to, if base == 0 { oop } else { to }, shift);
    }

    /// It may change the flags. A null that was said to be none becomes an address that faults like null.
    pub(crate) fn decode(&mut self, to: Reg, narrow: Reg, may_be_null: bool) {
        let Compression { base, shift } = self.runtime.narrow_oops.expect("compressed references");
        if base == 0 {
            return self.shift_or_copy(Shift::Left, to, narrow, shift);
        }
        if may_be_null {
            a64!(self; cmp WSP(narrow), 0);
        }
        let shift = u32::from(shift);
        a64!(self; add X(to), X(HEAP_BASE), X(narrow), lsl shift);
        if may_be_null {
            a64!(self; csel X(to), X(to), xzr, ne);
        }
    }

    /// `x8 = address ^ object`, where the object is not null and has the form that the heap holds.
    pub(crate) fn xor_with_stored_reference(&mut self, address: Reg, object: Reg) {
        match self.runtime.narrow_oops {
            None => a64!(self; eor x8, X(address), X(object)),
            Some(Compression { base: 0, shift }) => {
                a64!(self; eor x8, X(address), X(object), lsl shift.into())
            }
            Some(_) => {
                self.decode(X8, object, false);
                a64!(self; eor x8, X(address), x8);
            }
        }
    }

    pub(super) fn shift_or_copy(&mut self, shift: Shift, to: Reg, from: Reg, amount: u8) {
        match amount {
            0 => self.copy(to, from),
            _ => self.shift(shift, Size::Bits64, to, from, amount.into()),
        }
    }
}
