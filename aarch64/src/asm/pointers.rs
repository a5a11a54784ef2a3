//! Compressed references and class pointers.
//!
//! Unlike an int, a narrow reference in a register always has zeros in its upper half: a 32-bit load, an encoding
//! and a constant all make it so, and the allocator copies whole registers.

use seaway_vm::Runtime;
use seaway_vm::runtime::Compression;

use super::constants::halfword;
use super::{Assembler, Cell, Shift, Size};
use crate::abi::{HEAP_BASE, X8};
use crate::regalloc::Reg;

/// Whether the low half of a class pointer is its narrow form, so that comparing halves compares classes.
pub(crate) fn classes_differ_in_low_half(runtime: &Runtime) -> bool {
    runtime.narrow_classes.is_some_and(|classes| classes.shift == 0 && classes.base as u32 == 0)
}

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

    /// The size of the class pointer in an object's header.
    pub(crate) fn class_size(&self) -> Size {
        if self.runtime.narrow_classes.is_some() { Size::Bits32 } else { Size::Bits64 }
    }

    /// Loads an object's class as its header holds it, in one instruction.
    pub(crate) fn load_header_class(&mut self, to: Reg, object: Reg) {
        self.load(Cell::Full(self.class_size()), to, object, self.runtime.objects.klass);
    }

    /// Loads the address of an object's class structure. The access is the first instruction.
    pub(crate) fn load_class(&mut self, to: Reg, object: Reg, scratch: Reg) {
        self.load_header_class(to, object);
        let Some(Compression { base, shift }) = self.runtime.narrow_classes else { return };
        if base.trailing_zeros() < 32 + u32::from(shift) {
            self.move_bits(Size::Bits64, scratch, base);
            return a64!(self; add X(to), X(scratch), X(to), lsl shift.into());
        }
        // The base and the narrow pointer have no bits in common, so one can be written over the other.
        for at in [32, 48] {
            let part = halfword(base >> shift, at);
            if part != 0 {
                a64!(self; movk X(to), part, lsl at);
            }
        }
        self.shift_or_copy(Shift::Left, to, to, shift);
    }

    /// A class structure's address, as a header holds it.
    pub(crate) fn encode_class(&mut self, to: Reg, class: Reg) {
        let Compression { base, shift } =
            self.runtime.narrow_classes.unwrap_or(Compression { base: 0, shift: 0 });
        self.move_bits(Size::Bits64, to, base);
        a64!(self; sub X(to), X(class), X(to));
        self.shift_or_copy(Shift::RightUnsigned, to, to, shift);
    }

    fn shift_or_copy(&mut self, shift: Shift, to: Reg, from: Reg, amount: u8) {
        match amount {
            0 => self.copy(to, from),
            _ => self.shift(shift, Size::Bits64, to, from, amount.into()),
        }
    }
}
