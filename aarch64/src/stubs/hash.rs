//! Stubs for the hash of strings and arrays, in which each element multiplies what went before by 31.
//!
//! The first `length % 8` elements are hashed one by one. The others go in groups of eight, each to the lane of its
//! place in the group, and the lanes are weighted and summed at the end.

use seaway_vm::Kind;
use seaway_vm::code::Coder;

use super::Builder;
use crate::asm::Cell;

const LANES: u32 = 8;

impl Builder<'_> {
    pub(super) fn hash_string(&mut self, coder: Coder) {
        a64!(self.asm; ldr w1, [x0, self.runtime.objects.array_length]; add x0, x0, self.small_elements(); mov w2, 0);
        match coder {
            Coder::Latin1 => self.hash(Cell::U8),
            Coder::Utf16 => {
                a64!(self.asm; lsr w1, w1, 1);
                self.hash(Cell::U16);
            }
        }
    }

    pub(super) fn hash_array(&mut self, kind: Kind) {
        a64!(self.asm; ldr w1, [x0, self.runtime.objects.array_length]; add x0, x0, self.small_elements(); mov w2, 1);
        self.hash_range(kind);
    }

    pub(super) fn hash_range(&mut self, kind: Kind) {
        self.hash(Cell::in_heap(self.runtime, kind));
    }

    /// Of w1 elements at x0, starting from the value in w2.
    fn hash(&mut self, cell: Cell) {
        a64!(self.asm; mov w3, 31);
        for bit in 0..LANES.ilog2() {
            a64!(self.asm; tbz x1, bit, >skipped);
            (0..1 << bit).for_each(|_| self.hash_element(cell));
            a64!(self.asm; skipped:);
        }
        a64!(self.asm;
            lsr w1, w1, LANES.ilog2(); cbnz w1, >long;
            mov w0, w2; ret;
            long:;
            adr x3, >powers; ld1 {v29.S4, v30.S4, v31.S4}, [x3];
            movi v24.D2, 0; movi v25.D2, 0; mov v25.S[3], w2;
            groups:;
            mul v24.S4, v24.S4, v31.S4; mul v25.S4, v25.S4, v31.S4
        );
        self.add_group(cell);
        a64!(self.asm;
            subs w1, w1, 1; b.ne <groups;
            mul v24.S4, v24.S4, v29.S4; mla v24.S4, v25.S4, v30.S4; addv s24, v24.S4; fmov w0, s24; ret;
            powers:
        );
        for exponent in (0..LANES).rev().chain([LANES; 4]) {
            a64!(self.asm; .u32 31u32.wrapping_pow(exponent));
        }
    }

    fn hash_element(&mut self, cell: Cell) {
        match cell {
            Cell::U8 => a64!(self.asm; ldrb w4, [x0], 1),
            Cell::I8 => a64!(self.asm; ldrsb w4, [x0], 1),
            Cell::U16 => a64!(self.asm; ldrh w4, [x0], 2),
            Cell::I16 => a64!(self.asm; ldrsh w4, [x0], 2),
            _ => a64!(self.asm; ldr w4, [x0], 4),
        }
        a64!(self.asm; madd w2, w2, w3, w4);
    }

    fn add_group(&mut self, cell: Cell) {
        match cell {
            Cell::U8 => a64!(self.asm; ldr d26, [x0], 8; uxtl v26.H8, v26.B8),
            Cell::I8 => a64!(self.asm; ldr d26, [x0], 8; sxtl v26.H8, v26.B8),
            Cell::U16 | Cell::I16 => a64!(self.asm; ldr q26, [x0], 16),
            _ => a64!(self.asm; ldp q26, q27, [x0], 32),
        }
        match cell {
            Cell::U8 | Cell::U16 => {
                a64!(self.asm; uaddw v24.S4, v24.S4, v26.H4; uaddw2 v25.S4, v25.S4, v26.H8)
            }
            Cell::I8 | Cell::I16 => {
                a64!(self.asm; saddw v24.S4, v24.S4, v26.H4; saddw2 v25.S4, v25.S4, v26.H8)
            }
            _ => a64!(self.asm; add v24.S4, v24.S4, v26.S4; add v25.S4, v25.S4, v27.S4),
        }
    }
}
