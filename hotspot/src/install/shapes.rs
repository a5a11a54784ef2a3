//! Recognises the instructions that the VM expects to find at a site.

const MOVZ: u32 = 0xd280_0000;
const MOVK: u32 = 0xf280_0000;
const SIXTY_FOUR_BIT: u32 = 1 << 31;
/// Clears the immediate of a `movz` or `movk`.
const WITHOUT_IMMEDIATE: u32 = !(0xffff << 5);
/// Clears the register of a branch or the base of a load.
const WITHOUT_BASE: u32 = !(31 << 5);
const BLR: u32 = 0xd63f_0000;
const BR: u32 = 0xd61f_0000;

/// The code from one offset on.
#[derive(Clone, Copy)]
pub(super) struct Instructions<'a>(&'a [[u8; 4]]);

impl Instructions<'_> {
    pub(super) fn at(bytes: &[u8], offset: u32) -> Instructions<'_> {
        Instructions(bytes.get(offset as usize..).unwrap_or_default().as_chunks().0)
    }

    pub(super) fn is_nop(self) -> bool {
        self.word(0) == 0xd503_201f
    }

    /// A `nop` and two `movk xzr`.
    pub(super) fn is_post_call_nop(self) -> bool {
        self.is_nop() && [1, 2].iter().all(|&index| self.word(index) == MOVK | 31)
    }

    pub(super) fn is_int_literal_load(self) -> bool {
        self.word(0) >> 24 == 0x18
    }

    pub(super) fn is_int_movz(self) -> bool {
        self.word(0) & WITHOUT_IMMEDIATE == MOVZ & !SIXTY_FOUR_BIT | self.destination()
    }

    /// A `tbz` or `tbnz` of one of the low 32 bits.
    pub(super) fn is_bit_test(self) -> bool {
        self.word(0) >> 25 == 0b001_1011
    }

    /// `ldr wzr, [xn]`.
    pub(super) fn is_poll(self) -> bool {
        self.word(0) & WITHOUT_BASE == 0xb940_001f
    }

    pub(super) fn is_bl(self) -> bool {
        self.word(0) >> 26 == 0b100101
    }

    pub(super) fn is_b(self) -> bool {
        self.word(0) >> 26 == 0b000101
    }

    pub(super) fn is_blr(self) -> bool {
        self.word(0) & WITHOUT_BASE == BLR
    }

    /// `movz`, `movk lsl 16` and `movk lsl 32`.
    pub(super) fn is_wide_move(self) -> bool {
        let shapes = [MOVZ, MOVK | 1 << 21, MOVK | 2 << 21];
        (0..3).all(|index| self.word(index) & WITHOUT_IMMEDIATE == shapes[index] | self.destination())
    }

    /// `movz lsl 16` and `movk`. The VM would take a 32-bit `movz` for the start of a wide move.
    pub(super) fn is_narrow_move(self) -> bool {
        self.word(0) & WITHOUT_IMMEDIATE == MOVZ | 1 << 21 | self.destination()
            && self.word(1) & WITHOUT_IMMEDIATE | SIXTY_FOUR_BIT == MOVK | self.destination()
    }

    /// A wide move and a `blr` of its register.
    pub(super) fn is_far_call(self) -> bool {
        self.is_wide_move() && self.word(3) == BLR | self.destination() << 5
    }

    pub(super) fn is_far_jump(self) -> bool {
        self.is_wide_move() && self.word(3) == BR | self.destination() << 5
    }

    pub(super) fn destination(self) -> u32 {
        self.word(0) & 31
    }

    /// Past the end it is zero, which has none of the shapes.
    fn word(self, index: usize) -> u32 {
        self.0.get(index).map_or(0, |&word| u32::from_le_bytes(word))
    }
}
