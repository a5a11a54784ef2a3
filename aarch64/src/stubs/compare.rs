//! Stubs that compare strings and arrays.

use seaway_vm::code::Coder;

use super::Builder;

impl Builder<'_> {
    pub(super) fn equal_arrays(&mut self) {
        let mut elements = self.small_elements();
        if !elements.is_multiple_of(8) {
            // Whole words then stay within the arrays. The four bytes before the elements are their equal lengths.
            elements -= 4;
            a64!(self.asm; add x2, x2, 4);
        }
        a64!(self.asm;
            subs x3, x2, 8; b.hi >more;
            // One word holds all the bytes, and the padding after them is shifted out.
            cbz x2, >empty;
            ldr x4, [x0, elements]; ldr x5, [x1, elements]; eor x4, x4, x5;
            neg x3, x3, lsl 3; lsl x2, x4, x3;
            empty:;
            cmp x2, 0; cset w0, eq; ret;

            more:;
            ldr x4, [x0, elements as i32]!; ldr x5, [x1, elements as i32]!;
            cmp x3, 24; b.hi >long;
            words:;
            ldr x6, [x0, x3]; ldr x7, [x1, x3]; cmp x6, x7; b.ne >done;
            subs x3, x3, 8; b.gt <words;
            first:;
            cmp x4, x5;
            done:;
            cset w0, eq; ret;

            // From the end down, until what is left suits the loop over words.
            long:;
            sub x3, x3, 24; add x6, x0, x3; add x7, x1, x3
        );
        self.differences_in_block();
        a64!(self.asm;
            cmp x6, 0; b.ne <done;
            subs x3, x3, 8; b.le <first;
            cmp x3, 24; b.hi <long;
            b <words
        );
    }

    pub(super) fn mismatch(&mut self) {
        self.find_difference(|this| a64!(this.asm; mov x0, x3; ret), |this| a64!(this.asm; movn x0, 0; ret));
    }

    pub(super) fn compare_strings(&mut self, coder: Coder) {
        let (objects, elements) = (self.runtime.objects, self.small_elements());
        a64!(self.asm;
            ldr w2, [x0, objects.array_length]; ldr w3, [x1, objects.array_length];
            subs w9, w2, w3; csel w2, w2, w3, lt
        );
        // Most strings differ in their first word, which lies within any aligned array that is not empty.
        if elements.is_multiple_of(8) {
            self.compare_first_words(coder, elements);
        }
        a64!(self.asm; add x0, x0, elements; add x1, x1, elements);
        self.find_difference(
            |this| {
                match coder {
                    Coder::Latin1 => a64!(this.asm; ldrb w4, [x0, x3]; ldrb w5, [x1, x3]),
                    Coder::Utf16 => a64!(this.asm; and x3, x3, !1; ldrh w4, [x0, x3]; ldrh w5, [x1, x3]),
                }
                a64!(this.asm; sub w0, w4, w5; ret);
            },
            |this| a64!(this.asm; asr w0, w9, coder.shift(); ret),
        );
    }

    /// Returns, unless both strings go on after an equal word. x2 has the lesser size, and w9 the sizes' difference.
    fn compare_first_words(&mut self, coder: Coder, elements: u32) {
        let (char_bits, char_mask) = match coder {
            Coder::Latin1 => (8, 0xff),
            Coder::Utf16 => (16, 0xffff),
        };
        let (char_start, char_mask): (u64, u32) = (64 - char_bits, char_mask);
        a64!(self.asm;
            cbz w2, >same;
            ldr x4, [x0, elements]; ldr x5, [x1, elements]; eor x6, x4, x5; rbit x6, x6; clz x6, x6;
            cmp x2, x6, lsr 3; b.ls >same;
            tbnz x6, 6, >further;
            and x6, x6, char_start; lsr x4, x4, x6; lsr x5, x5, x6;
            and w4, w4, char_mask; and w5, w5, char_mask; sub w0, w4, w5; ret;
            same:;
            asr w0, w9, coder.shift(); ret;
            further:
        );
    }

    pub(super) fn compare_latin1_with_utf16(&mut self) {
        let (objects, elements) = (self.runtime.objects, self.small_elements());
        a64!(self.asm;
            ldr w2, [x0, objects.array_length]; ldr w3, [x1, objects.array_length]; lsr w3, w3, 1;
            subs w9, w2, w3; csel w2, w2, w3, lt;
            add x0, x0, elements; add x1, x1, elements;

            fours:;
            cmp w2, 4; b.lo >ones;
            ldr s24, [x0]; uxtl v24.H8, v24.B8; fmov x4, d24; ldr x5, [x1]; cmp x4, x5; b.ne >ones;
            add x0, x0, 4; add x1, x1, 8; sub w2, w2, 4; b <fours;

            ones:;
            cbz w2, >same;
            ldrb w4, [x0], 1; ldrh w5, [x1], 2; sub w2, w2, 1; subs w4, w4, w5; b.eq <ones;
            mov w0, w4; ret;
            same:;
            mov w0, w9; ret
        );
    }

    /// Compares x2 bytes at x0 and x1, and keeps x0, x1 and x9. `found` has the first that differs in x3.
    fn find_difference(&mut self, found: impl FnOnce(&mut Self), none: impl FnOnce(&mut Self)) {
        // x4 is the position of the last word, which begins in the header if there are few bytes.
        a64!(self.asm;
            mov x3, 0; subs x4, x2, 8; b.hi >more;
            cbz x2, >none;
            last:;
            ldr x5, [x0, x4]; ldr x6, [x1, x4]; eor x5, x5, x6;
            sub x6, x3, x4; lsl x6, x6, 3; lsr x5, x5, x6; cbz x5, >none;
            found:;
            rbit x5, x5; clz x5, x5; add x3, x3, x5, lsr 3
        );
        found(self);
        a64!(self.asm; none:);
        none(self);
        a64!(self.asm;
            more:;
            subs x2, x4, 32; b.gt >blocks;
            words:;
            ldr x5, [x0, x3]; ldr x6, [x1, x3]; eor x5, x5, x6; cbnz x5, <found;
            add x3, x3, 8; cmp x3, x4; b.lt <words;
            b <last;

            blocks:;
            add x6, x0, x3; add x7, x1, x3
        );
        self.differences_in_block();
        a64!(self.asm; cbnz x6, <words; add x3, x3, 32; cmp x3, x2; b.lt <blocks; b <words);
    }

    /// Makes x6 zero if the 32 bytes at x6 equal those at x7.
    fn differences_in_block(&mut self) {
        a64!(self.asm;
            ldp q24, q25, [x6]; ldp q26, q27, [x7];
            eor v24.B16, v24.B16, v26.B16; eor v25.B16, v25.B16, v27.B16; orr v24.B16, v24.B16, v25.B16;
            umaxp v24.S4, v24.S4, v24.S4; fmov x6, d24
        );
    }
}
