//! The stub that searches a UTF-16 text for a Latin-1 pattern. It takes its blocks as the other searches do.

use seaway_vm::code::Coder;

use super::Builder;
use crate::regalloc::Reg;

/// The marks of one char, at the top of a word.
const ONE_MARK: u64 = 0xff << 56;

impl Builder<'_> {
    /// Only where its first and last characters both match is the rest of the pattern compared.
    pub(super) fn index_of_latin1(&mut self) {
        // x3 becomes the index of the pattern's last character, and x1 the position of the last block.
        a64!(self.asm;
            lsl x4, x4, 1; sub x3, x3, 1; sub x1, x1, x3; lsl x1, x1, 1; cmp x4, x1; b.ge >none; sub x1, x1, 16;
            ldrb w5, [x2]; dup v24.H8, w5; ldrb w5, [x2, x3]; dup v25.H8, w5;
            blocks:;
            cmp x4, x1; csel x5, x4, x1, lt; add x6, x5, x3, lsl 1
        );
        self.load_block(Reg::float(26), Reg::general(5));
        self.load_block(Reg::float(27), Reg::general(6));
        a64!(self.asm; cmeq v26.H8, v26.H8, v24.H8; cmeq v27.H8, v27.H8, v25.H8; and v26.B16, v26.B16, v27.B16);
        self.gather_marks();
        a64!(self.asm;
            cbnz x7, >marked;
            next:;
            cmp x4, x1; add x4, x4, 16; b.lt <blocks;
            b >none;

            marked:;
            sub x5, x4, x5; lsl x5, x5, 2; lsr x7, x7, x5; rbit x7, x7; cbz x7, <next;
            // x6 is the candidate, and x8 the index of the character that is compared.
            candidate:;
            clz x5, x7; add x6, x0, x4; add x6, x6, x5, lsr 2; mov x8, x3;
            chars:;
            subs x8, x8, 1; b.le >found;
            ldrh w5, [x6, x8, lsl 1]; ldrb w9, [x2, x8]; cmp w5, w9; b.eq <chars;
            clz x5, x7; mov x8, ONE_MARK; lsr x8, x8, x5; bics x7, x7, x8; b.ne <candidate;
            b <next;
            found:;
            sub x0, x6, x0
        );
        self.return_index(Coder::Utf16);
    }
}
