//! Encodes the Scalable Vector Extension, which dynasm does not know.
//!
//! Nearly all of its instructions have one layout: the size of the lanes at bit 22, a second source at 16, a
//! governing predicate at 10, the first source at 5 and the result at 0. An [`Opcode`] has the other bits.

use dynasmrt::DynasmApi;
use seaway_compiler::ir::Lane;

use super::Assembler;
use crate::abi::X9;
use crate::regalloc::Reg;

/// A predicate register. The allocator does not know of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Predicate(pub(crate) u8);

impl Predicate {
    /// Where it is set at all, every lane is. C2 uses it for the same.
    pub(crate) const ALL: Predicate = Predicate(7);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Opcode(u32);

macro_rules! opcodes {
    ($($(#[$doc:meta])* $name:ident = $bits:expr,)*) => {
        impl Opcode {
            $($(#[$doc])* pub(crate) const $name: Opcode = Opcode($bits);)*

            #[cfg(test)]
            pub(super) const NAMED: &[(&str, Opcode)] = &[$((stringify!($name), Opcode::$name)),*];
        }
    };
}

// What follows an underscore only tells two forms of one mnemonic apart.
opcodes! {
    // With no predicate.
    ADD = 0x0420_0000,
    SUB = 0x0420_0400,
    AND = 0x0420_3000,
    ORR = 0x0460_3000,
    EOR = 0x04a0_3000,
    FADD = 0x6500_0000,
    FSUB = 0x6500_0400,
    FMUL = 0x6500_0800,
    ZIP1 = 0x0520_6000,
    ZIP2 = 0x0520_6400,
    UZP1 = 0x0520_6800,
    TBL = 0x0520_3000,
    SDOT = 0x4400_0000,
    UDOT = 0x4400_0400,
    SUNPKLO = 0x0530_3800,
    SUNPKHI = 0x0531_3800,
    UUNPKLO = 0x0532_3800,
    UUNPKHI = 0x0533_3800,
    ASR_BY = 0x0420_9000,
    LSR_BY = 0x0420_9400,
    LSL_BY = 0x0420_9c00,
    // The result is also the first operand.
    MUL = 0x0410_0000,
    SMAX = 0x0408_0000,
    UMAX = 0x0409_0000,
    SMIN = 0x040a_0000,
    UMIN = 0x040b_0000,
    ASR = 0x0410_8000,
    LSR = 0x0411_8000,
    LSL = 0x0413_8000,
    FMAX = 0x6506_8000,
    FMIN = 0x6507_8000,
    FDIV = 0x650d_8000,
    FADDA = 0x6518_2000,
    MLA = 0x0400_4000,
    FMLA = 0x6520_0000,
    // With one operand.
    ABS = 0x0416_a000,
    NEG = 0x0417_a000,
    CLZ = 0x0419_a000,
    CNT = 0x041a_a000,
    NOT = 0x041e_a000,
    REVB = 0x0524_8000,
    FABS = 0x041c_a000,
    FNEG = 0x041d_a000,
    FSQRT = 0x650d_a000,
    FRINTN = 0x6500_a000,
    FRINTP = 0x6501_a000,
    FRINTM = 0x6502_a000,
    SCVTF_SINGLE = 0x6594_a000,
    SCVTF_DOUBLE = 0x65d6_a000,
    FCVTZS_SINGLE = 0x659c_a000,
    FCVTZS_DOUBLE = 0x65de_a000,
    FCVT_UP = 0x65cb_a000,
    FCVT_DOWN = 0x65ca_a000,
    // To a scalar.
    UADDV = 0x0401_2000,
    SMAXV = 0x0408_2000,
    SMINV = 0x040a_2000,
    ORV = 0x0418_2000,
    EORV = 0x0419_2000,
    ANDV = 0x041a_2000,
    FMAXV = 0x6506_2000,
    FMINV = 0x6507_2000,

    // To a predicate.
    CMPEQ = 0x2400_a000,
    CMPGT = 0x2400_8010,
    CMPHI = 0x2400_0010,
    CMPNE_ZERO = 0x2500_8010,
    FCMEQ = 0x6500_6000,
    FCMGT = 0x6500_4010,
    FCMGE = 0x6500_4000,
    WHILELT = 0x2520_0400,
    AND_PREDICATES = 0x2500_4000,
    ORR_PREDICATES = 0x2580_4000,
    EOR_PREDICATES = 0x2500_4200,
    // From a predicate.
    SEL = 0x0520_c000,
    CNTP = 0x2520_8000,
}

/// The fields of an instruction besides its opcode. Whatever it lacks is zero.
#[derive(Clone, Copy, Default)]
pub(crate) struct Fields {
    pub(crate) lane: Option<Lane>,
    pub(crate) governing: u8,
    pub(crate) to: u8,
    pub(crate) first: u8,
    pub(crate) second: u8,
}

impl Fields {
    pub(crate) fn of(to: impl Into<u8>, first: impl Into<u8>) -> Fields {
        Fields { to: to.into(), first: first.into(), ..Fields::default() }
    }

    pub(crate) fn and(self, second: impl Into<u8>) -> Fields {
        Fields { second: second.into(), ..self }
    }

    pub(crate) fn lanes(self, lane: Lane) -> Fields {
        Fields { lane: Some(lane), ..self }
    }

    pub(crate) fn under(self, governing: Predicate) -> Fields {
        Fields { governing: governing.0, ..self }
    }
}

impl From<Predicate> for u8 {
    fn from(predicate: Predicate) -> u8 {
        predicate.0
    }
}

/// The logarithm of a lane's bytes.
fn size(lane: Lane) -> u32 {
    lane.bits().ilog2() - 3
}

impl Assembler<'_> {
    pub(crate) fn sve(&mut self, opcode: Opcode, Fields { lane, governing, to, first, second }: Fields) {
        let registers =
            u32::from(second) << 16 | u32::from(governing) << 10 | u32::from(first) << 5 | u32::from(to);
        self.buffer.push_u32(opcode.0 | lane.map_or(0, size) << 22 | registers);
    }

    /// `ptrue`
    pub(crate) fn set_all_lanes(&mut self) {
        self.sve(Opcode(0x2518_e000), Fields::of(Predicate::ALL, 31));
    }

    pub(crate) fn copy_scalable(&mut self, to: Reg, from: Reg) {
        self.sve(Opcode::ORR, Fields::of(to, from).and(from));
    }

    /// All ones in the predicate's lanes, and zeros elsewhere.
    pub(crate) fn mask_from(&mut self, lane: Lane, to: Reg, predicate: Predicate) {
        self.sve(Opcode(0x0510_0000), Fields::of(to, u8::MAX).and(predicate).lanes(lane));
    }

    /// From a general register, or from the first lane of a vector.
    pub(crate) fn splat_scalable(&mut self, lane: Lane, to: Reg, from: Reg) {
        match lane.is_float() {
            true => self.copy_lane(lane, to, from, 0),
            false => self.sve(Opcode(0x0520_3800), Fields::of(to, from).lanes(lane)),
        }
    }

    /// One of the lanes in the first 64 bytes, to every lane.
    pub(crate) fn copy_lane(&mut self, lane: Lane, to: Reg, from: Reg, number: u8) {
        self.with_seven_bits(
            Opcode(0x0520_2000),
            (2 * u32::from(number) + 1) << size(lane),
            Fields::of(to, from),
        );
    }

    /// The value of a general register in the first lane, and one more in each after it.
    pub(crate) fn count_from(&mut self, lane: Lane, to: Reg, first: Reg) {
        self.sve(Opcode(0x0420_4400), Fields::of(to, first).and(1).lanes(lane));
    }

    pub(crate) fn shift_scalable(&mut self, opcode: Opcode, lane: Lane, [to, from]: [Reg; 2], count: u32) {
        let encoded = if opcode == Opcode::LSL_BY { lane.bits() + count } else { 2 * lane.bits() - count };
        self.with_seven_bits(opcode, encoded, Fields::of(to, from));
    }

    /// Moves some bytes from the start of a register to its end.
    pub(crate) fn rotate_scalable(&mut self, reg: Reg, bytes: u8) {
        self.sve(
            Opcode(0x0520_0000),
            Fields { governing: bytes & 7, ..Fields::of(reg, reg).and(bytes >> 3) },
        );
    }

    /// For an immediate that gives the size of the lanes too.
    fn with_seven_bits(&mut self, opcode: Opcode, bits: u32, fields: Fields) {
        self.sve(Opcode(opcode.0 | (bits >> 5) << 22), fields.and(bits as u8 & 31));
    }

    /// Loads or stores a register of so many bytes, or only the lanes of a predicate. It may use x9.
    pub(crate) fn access_scalable(
        &mut self,
        is_load: bool,
        (reg, bytes): (Reg, u8),
        only: Option<(Predicate, Lane)>,
        (mut base, offset): (Reg, i64),
    ) {
        let (mut vectors, reach) = (offset / i64::from(bytes), if only.is_some() { 8 } else { 256 });
        if offset % i64::from(bytes) != 0 || !(-reach..reach).contains(&vectors) {
            self.add_offset(X9, base, offset);
            (base, vectors) = (X9, 0);
        }
        let (fields, vectors) = (Fields::of(reg, base), vectors as u32);
        match only {
            Some((predicate, lane)) => {
                let opcode = if is_load { 0xa400_a000 } else { 0xe400_e000 };
                let sizes = size(lane) << 23 | size(lane) << 21;
                self.sve(Opcode(opcode | sizes | (vectors & 15) << 16), fields.under(predicate));
            }
            None => {
                let opcode = if is_load { 0x8580_4000 } else { 0xe580_4000 };
                self.sve(Opcode(opcode | (vectors >> 3 & 63) << 16 | (vectors & 7) << 10), fields);
            }
        }
    }
}
