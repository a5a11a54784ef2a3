//! Stubs that copy, fill, widen and narrow primitive elements.
//!
//! A short range is covered by two accesses, one from each end, which may overlap.

use seaway_vm::Kind;

use super::Builder;

impl Builder<'_> {
    /// Whatever a store may overwrite has been loaded before it.
    pub(super) fn copy_bytes(&mut self) {
        a64!(self.asm;
            subs x3, x2, 16; b.hs >sixteen;
            subs x3, x2, 8; b.lo >under_eight;
            ldr x4, [x0]; ldr x5, [x0, x3]; str x4, [x1]; str x5, [x1, x3]; ret;
            under_eight:;
            subs x3, x2, 4; b.lo >under_four;
            ldr w4, [x0]; ldr w5, [x0, x3]; str w4, [x1]; str w5, [x1, x3]; ret;
            under_four:;
            subs x3, x2, 2; b.lo >under_two;
            ldrh w4, [x0]; ldrh w5, [x0, x3]; strh w4, [x1]; strh w5, [x1, x3]; ret;
            under_two:;
            cbz x2, >done; ldrb w4, [x0]; strb w4, [x1];
            done:;
            ret;

            sixteen:;
            cmp x2, 32; b.hi >over_32;
            ldr q24, [x0]; ldr q25, [x0, x3]; str q24, [x1]; str q25, [x1, x3]; ret;
            over_32:;
            add x3, x0, x2; add x4, x1, x2; subs x5, x2, 64; b.hi >over_64;
            ldp q24, q25, [x0]; ldp q26, q27, [x3, -32]; stp q24, q25, [x1]; stp q26, q27, [x4, -32]; ret;

            over_64:;
            sub x6, x1, x0; cmp x6, x2; b.lo >overlapping;
            ldp q28, q29, [x3, -64]; ldp q30, q31, [x3, -32];
            upwards:;
            ldp q26, q27, [x0, 32]; ldp q24, q25, [x0], 64; stp q26, q27, [x1, 32]; stp q24, q25, [x1], 64;
            subs x5, x5, 64; b.hi <upwards;
            stp q28, q29, [x4, -64]; stp q30, q31, [x4, -32]; ret;

            overlapping:;
            ldp q28, q29, [x0]; ldp q30, q31, [x0, 32];
            downwards:;
            ldp q26, q27, [x3, -32]; ldp q24, q25, [x3, -64]!; stp q26, q27, [x4, -32]; stp q24, q25, [x4, -64]!;
            subs x5, x5, 64; b.hi <downwards;
            stp q28, q29, [x1]; stp q30, q31, [x1, 32]; ret
        );
    }

    pub(super) fn copy_then_zero(&mut self) {
        let [fill, rest] = [(); 2].map(|()| self.asm.label());
        a64!(self.asm; cmp x3, x2; b.ne =>rest);
        let copy = self.asm.here();
        self.copy_bytes();
        self.asm.bind(rest);
        a64!(self.asm;
            mov x5, x0; mov x6, x1; mov x7, x2; mov x9, x30;
            add x0, x1, x2; sub x1, x3, x2; mov w2, 0;
            bl =>fill;
            mov x0, x5; mov x1, x6; mov x2, x7; mov x30, x9;
            b =>copy
        );
        self.asm.bind(fill);
        self.fill(Kind::Byte);
    }

    /// It changes no register above x4.
    pub(super) fn fill(&mut self, kind: Kind) {
        match self.runtime.size_of(kind) {
            1 => a64!(self.asm; dup v24.B16, w2),
            2 => a64!(self.asm; dup v24.H8, w2),
            4 => a64!(self.asm; dup v24.S4, w2),
            _ => a64!(self.asm; dup v24.D2, x2),
        }
        a64!(self.asm;
            subs x3, x1, 16; b.hs >sixteen;
            subs x3, x1, 8; b.lo >under_eight;
            str d24, [x0]; str d24, [x0, x3]; ret;
            under_eight:;
            subs x3, x1, 4; b.lo >under_four;
            str s24, [x0]; str s24, [x0, x3]; ret;
            under_four:;
            tbz x1, 1, >under_two; str h24, [x0], 2;
            under_two:;
            tbz x1, 0, >done; str b24, [x0];
            done:;
            ret;

            sixteen:;
            cmp x1, 32; b.hi >over_32;
            str q24, [x0]; str q24, [x0, x3]; ret;
            over_32:;
            add x4, x0, x1; subs x1, x1, 64; b.hi >blocks;
            stp q24, q24, [x0]; stp q24, q24, [x4, -32]; ret;
            blocks:;
            stp q24, q24, [x0, 32]; stp q24, q24, [x0], 64; subs x1, x1, 64; b.hi <blocks;
            stp q24, q24, [x4, -64]; stp q24, q24, [x4, -32]; ret
        );
    }

    pub(super) fn inflate(&mut self) {
        a64!(self.asm;
            subs x3, x2, 8; b.hs >eight;
            subs x3, x2, 4; b.lo >under_four;
            ldr s24, [x0]; ldr s25, [x0, x3]; uxtl v24.H8, v24.B8; uxtl v25.H8, v25.B8;
            lsl x3, x3, 1; str d24, [x1]; str d25, [x1, x3]; ret;
            under_four:;
            tbz x2, 1, >under_two;
            ldrb w4, [x0, 1]; ldrb w3, [x0], 2; strh w4, [x1, 2]; strh w3, [x1], 4;
            under_two:;
            tbz x2, 0, >done; ldrb w3, [x0]; strh w3, [x1];
            done:;
            ret;

            eight:;
            ldr d26, [x0, x3]; add x4, x1, x3, lsl 1; subs x3, x3, 8; b.le >rest;
            blocks:;
            ldr q24, [x0], 16; uxtl2 v25.H8, v24.B16; uxtl v24.H8, v24.B8; stp q24, q25, [x1], 32;
            subs x3, x3, 16; b.gt <blocks;
            cmn x3, 8; b.le >last;
            rest:;
            ldr d24, [x0]; uxtl v24.H8, v24.B8; str q24, [x1];
            last:;
            uxtl v26.H8, v26.B8; str q26, [x4]; ret
        );
    }

    /// A group with a character that does not fit is left to the last loop, which finds that character.
    pub(super) fn narrow(&mut self, bits: u8) {
        let excess = (0xffff_u64 << bits & 0xffff) * 0x0001_0001_0001_0001;
        a64!(self.asm;
            mov x3, x1; add x4, x1, x2; subs x2, x2, 16; b.lo >eight;
            sixteens:;
            ldp q24, q25, [x0]; orr v26.B16, v24.B16, v25.B16; umaxp v26.H8, v26.H8, v26.H8; fmov x5, d26;
            tst x5, excess; b.ne >ones;
            uzp1 v24.B16, v24.B16, v25.B16; str q24, [x1], 16; add x0, x0, 32; subs x2, x2, 16; b.hs <sixteens;

            eight:;
            tbz x2, 3, >four;
            ldp x5, x6, [x0]; orr x5, x5, x6; tst x5, excess; b.ne >ones;
            ldr q24, [x0], 16; xtn v24.B8, v24.H8; str d24, [x1], 8;
            four:;
            tbz x2, 2, >ones;
            ldr x5, [x0]; tst x5, excess; b.ne >ones;
            ldr d24, [x0], 8; xtn v24.B8, v24.H8; str s24, [x1], 4;

            ones:;
            cmp x1, x4; b.eq >done;
            one:;
            ldrh w5, [x0], 2; tst x5, excess; b.ne >done;
            strb w5, [x1], 1; cmp x1, x4; b.ne <one;
            done:;
            sub x0, x1, x3; ret
        );
    }
}
