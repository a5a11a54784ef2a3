//! Stubs that search strings.
//!
//! They look at 16 bytes at a time. The last block ends where the range does, so it may begin in bytes that have
//! been seen or in the array's header, and the matches in those are shifted out.

use seaway_vm::code::Coder;

use super::Builder;
use crate::regalloc::Reg;

const X3: Reg = Reg::general(3);
const X5: Reg = Reg::general(5);
const X6: Reg = Reg::general(6);
const SIGN_BITS: u64 = 0x8080_8080_8080_8080;
/// The first and last characters of what is wanted, in every lane, and the blocks that they are compared with.
const FIRST: Reg = Reg::float(24);
const LAST: Reg = Reg::float(25);
const TEXT: Reg = Reg::float(26);
const LATER_TEXT: Reg = Reg::float(27);

impl Builder<'_> {
    pub(super) fn index_of_char(&mut self, coder: Coder) {
        let elements = self.small_elements();
        match coder {
            Coder::Latin1 => a64!(self.asm; tst x1, !0xff; b.ne >none; dup v24.B16, w1),
            Coder::Utf16 => {
                a64!(self.asm; tst x1, !0xffff; b.ne >none; dup v24.H8, w1; lsl x2, x2, 1; lsl x3, x3, 1);
            }
        }
        a64!(self.asm;
            add x0, x0, elements; sub x3, x3, 16; cmp x2, x3; b.ge >last;
            blocks:;
            ldr q26, [x0, x2]
        );
        self.mark_equal(coder, TEXT, FIRST);
        self.gather_marks();
        a64!(self.asm;
            cbnz x7, >found; add x2, x2, 16; cmp x2, x3; b.lt <blocks;
            last:
        );
        self.load_block(TEXT, X3);
        self.mark_equal(coder, TEXT, FIRST);
        self.gather_marks();
        a64!(self.asm;
            sub x5, x2, x3; lsl x5, x5, 2; lsr x7, x7, x5; cbz x7, >none;
            found:;
            rbit x7, x7; clz x7, x7; add x0, x2, x7, lsr 2
        );
        self.return_index(coder);
    }

    /// Only where its first and last characters both match is the rest of the pattern compared.
    pub(super) fn index_of_string(&mut self, coder: Coder) {
        let size = 1u32 << coder.shift();
        if coder == Coder::Utf16 {
            a64!(self.asm; lsl x1, x1, 1; lsl x3, x3, 1; lsl x4, x4, 1);
        }
        // x3 becomes the offset of the pattern's last character, and x1 the position of the last block.
        a64!(self.asm; sub x3, x3, size; sub x1, x1, x3; cmp x4, x1; b.ge >none; sub x1, x1, 16; add x5, x2, x3);
        match coder {
            Coder::Latin1 => a64!(self.asm; ld1r {v24.B16}, [x2]; ld1r {v25.B16}, [x5]),
            Coder::Utf16 => a64!(self.asm; ld1r {v24.H8}, [x2]; ld1r {v25.H8}, [x5]),
        }
        self.next_candidate(coder, 0);
        // x8 counts the bytes that are still to be compared.
        a64!(self.asm;
            words:;
            cmp x8, 8; b.lo >bytes;
            sub x8, x8, 8; ldr x5, [x6, x8]; ldr x9, [x2, x8]; cmp x5, x9; b.eq <words;
            miss:
        );
        self.reject_candidate(coder);
        a64!(self.asm;
            bytes:;
            subs x8, x8, 1; b.le >found;
            ldrb w5, [x6, x8]; ldrb w9, [x2, x8]; cmp w5, w9; b.eq <bytes;
            b <miss;
            found:;
            sub x0, x6, x0
        );
        self.return_index(coder);
    }

    /// Searches a UTF-16 text for a Latin-1 pattern.
    pub(super) fn index_of_latin1(&mut self) {
        // x3 becomes the index of the pattern's last character, and x1 the position of the last block.
        a64!(self.asm;
            lsl x4, x4, 1; sub x3, x3, 1; sub x1, x1, x3; lsl x1, x1, 1; cmp x4, x1; b.ge >none; sub x1, x1, 16;
            ldrb w5, [x2]; dup v24.H8, w5; ldrb w5, [x2, x3]; dup v25.H8, w5
        );
        self.next_candidate(Coder::Utf16, 1);
        a64!(self.asm;
            chars:;
            subs x8, x8, 1; b.le >found;
            ldrh w5, [x6, x8, lsl 1]; ldrb w9, [x2, x8]; cmp w5, w9; b.eq <chars
        );
        self.reject_candidate(Coder::Utf16);
        a64!(self.asm; found:; sub x0, x6, x0);
        self.return_index(Coder::Utf16);
    }

    /// Puts in x6 the next address at which the pattern's first and last characters match, and x3 in x8. In the text
    /// those are x3 apart, shifted left by `widening`.
    fn next_candidate(&mut self, coder: Coder, widening: u32) {
        a64!(self.asm;
            blocks:;
            cmp x4, x1; csel x5, x4, x1, lt; add x6, x5, x3, lsl widening
        );
        self.load_block(TEXT, X5);
        self.load_block(LATER_TEXT, X6);
        self.mark_equal(coder, TEXT, FIRST);
        self.mark_equal(coder, LATER_TEXT, LAST);
        a64!(self.asm; and v26.B16, v26.B16, v27.B16);
        self.gather_marks();
        a64!(self.asm;
            cbnz x7, >marked;
            next:;
            cmp x4, x1; add x4, x4, 16; b.lt <blocks;
            b >none;

            marked:;
            sub x5, x4, x5; lsl x5, x5, 2; lsr x7, x7, x5; rbit x7, x7; cbz x7, <next;
            candidate:;
            clz x5, x7; add x6, x0, x4; add x6, x6, x5, lsr 2; mov x8, x3
        );
    }

    /// Clears the marks of the candidate, and goes back for another.
    fn reject_candidate(&mut self, coder: Coder) {
        let one_mark = !(u64::MAX >> (4 << coder.shift()));
        a64!(self.asm; clz x5, x7; mov x8, one_mark; lsr x8, x8, x5; bics x7, x7, x8; b.ne <candidate; b <next);
    }

    pub(super) fn has_negatives(&mut self) {
        a64!(self.asm;
            subs x2, x1, 8; ldr x3, [x0, x2]; b.hi >more;
            cmp x1, 0; neg x2, x2, lsl 3; lsr x3, x3, x2; csel x3, x3, xzr, ne;
            tst x3, SIGN_BITS; cset w0, ne; ret;

            blocks:;
            ldp q24, q25, [x0], 32; orr v24.B16, v24.B16, v25.B16; umaxp v24.B16, v24.B16, v24.B16;
            fmov x4, d24; tst x4, SIGN_BITS; b.ne >done;
            sub x2, x2, 32;
            more:;
            cmp x2, 32; b.gt <blocks;
            words:;
            ldr x4, [x0], 8; orr x3, x3, x4; subs x2, x2, 8; b.gt <words;
            tst x3, SIGN_BITS;
            done:;
            cset w0, ne; ret
        );
    }

    pub(super) fn count_positives(&mut self) {
        // x2 counts the bytes that are known to be positive, and x3 is the position of the last word.
        a64!(self.asm;
            mov x2, 0; subs x3, x1, 8; b.hi >more;
            cbz x1, >all;
            last:;
            ldr x4, [x0, x3]; sub x5, x2, x3; lsl x5, x5, 3; lsr x4, x4, x5; ands x4, x4, SIGN_BITS; b.ne >found;
            all:;
            mov x0, x1; ret;

            more:;
            subs x6, x3, 32; b.le >words;
            blocks:;
            add x4, x0, x2; ldp q24, q25, [x4]; orr v24.B16, v24.B16, v25.B16; umaxp v24.B16, v24.B16, v24.B16;
            fmov x4, d24; tst x4, SIGN_BITS; b.ne >words;
            add x2, x2, 32; cmp x2, x6; b.lt <blocks;
            words:;
            ldr x4, [x0, x2]; ands x4, x4, SIGN_BITS; b.ne >found;
            add x2, x2, 8; cmp x2, x3; b.lt <words;
            b <last;
            found:;
            rbit x4, x4; clz x4, x4; add x0, x2, x4, lsr 3; ret
        );
    }

    /// Loads the 16 bytes at a position from x0, which is an array's first element. It may use x8.
    fn load_block(&mut self, to: Reg, position: Reg) {
        let header = self.small_elements();
        if header >= 16 {
            return a64!(self.asm; ldr Q(to), [x0, X(position)]);
        }
        // A block that would begin before the array has all of its elements in its upper half.
        a64!(self.asm;
            cmn XSP(position), header; b.ge >whole;
            add x8, x0, X(position); ldr D(to), [x8, 8]; dup V(to).D2, V(to).D[0]; b >loaded;
            whole:;
            ldr Q(to), [x0, X(position)];
            loaded:
        );
    }

    /// Sets all the bits of each character in one vector register that equals the same lane of another.
    fn mark_equal(&mut self, coder: Coder, text: Reg, wanted: Reg) {
        match coder {
            Coder::Latin1 => a64!(self.asm; cmeq V(text).B16, V(text).B16, V(wanted).B16),
            Coder::Utf16 => a64!(self.asm; cmeq V(text).H8, V(text).H8, V(wanted).H8),
        }
    }

    /// Puts four bits in x7 for each byte of v26.
    fn gather_marks(&mut self) {
        a64!(self.asm; shrn v26.B8, v26.H8, 4; fmov x7, d26);
    }

    /// Returns the index of the byte offset in x0, or from `none` gives -1.
    fn return_index(&mut self, coder: Coder) {
        if coder == Coder::Utf16 {
            a64!(self.asm; lsr x0, x0, 1);
        }
        a64!(self.asm; ret; none:; movn w0, 0; ret);
    }
}
