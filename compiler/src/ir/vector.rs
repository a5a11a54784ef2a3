//! Operations on vectors.
//!
//! Every vector has one type, and each operation says with its [`VectorShape`] how it reads the bits. One that works
//! on fewer bytes than its operand has ignores the rest, and what its result has beyond its own bytes is unspecified.
//! A mask is a vector whose lanes are each all ones or all zeros.
//!
//! A vector may be live anywhere. The VM and C keep only the low bits of a register, so the back end spills it there.

use seaway_vm::{ClassId, Kind};

use super::{Binary, Test, Unary};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Lane {
    I8,
    I16,
    I32,
    I64,
    F32,
    F64,
}

impl Lane {
    pub fn bits(self) -> u32 {
        match self {
            Lane::I8 => 8,
            Lane::I16 => 16,
            Lane::I32 | Lane::F32 => 32,
            Lane::I64 | Lane::F64 => 64,
        }
    }

    pub fn of(kind: Kind) -> Lane {
        match kind {
            Kind::Boolean | Kind::Byte => Lane::I8,
            Kind::Char | Kind::Short => Lane::I16,
            Kind::Long => Lane::I64,
            Kind::Float => Lane::F32,
            Kind::Double => Lane::F64,
            _ => Lane::I32,
        }
    }

    /// Of one lane as a scalar.
    pub(crate) fn kind(self) -> Kind {
        match self {
            Lane::I8 => Kind::Byte,
            Lane::I16 => Kind::Short,
            Lane::I32 => Kind::Int,
            Lane::I64 => Kind::Long,
            Lane::F32 => Kind::Float,
            Lane::F64 => Kind::Double,
        }
    }

    /// The narrowest that has at least this many bits.
    pub(crate) fn integer(bits: u32) -> Lane {
        [Lane::I8, Lane::I16, Lane::I32].into_iter().find(|lane| lane.bits() >= bits).unwrap_or(Lane::I64)
    }

    pub fn is_float(self) -> bool {
        matches!(self, Lane::F32 | Lane::F64)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct VectorShape {
    pub lane: Lane,
    /// 8, 16, or the length of the processor's SVE registers.
    pub bytes: u8,
}

impl VectorShape {
    /// Every processor has vectors of this many bytes.
    pub const NEON: u8 = 16;

    /// How many lanes it has.
    pub fn count(self) -> u32 {
        8 * u32::from(self.bytes) / self.lane.bits()
    }

    /// Whether only SVE has it.
    pub fn is_wide(self) -> bool {
        self.bytes > Self::NEON
    }

    pub(crate) fn with(self, lane: Lane) -> VectorShape {
        VectorShape { lane, ..self }
    }

    /// The same with integer lanes, as its masks have.
    pub(crate) fn integral(self) -> VectorShape {
        self.with(Lane::integer(self.lane.bits()))
    }
}

/// What an object of the Vector API holds in its one field, an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Payload {
    pub shape: VectorShape,
    /// An array of the lanes' type, of booleans for a mask, or of bytes for some shuffles.
    pub array: ClassId,
}

/// Each goes with the shape of its first operand, or of its result if that operand is no vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum VectorOp {
    /// `[scalar]`, in every lane.
    Splat,
    /// This number in the first lane, and one more in each after it.
    Count(u8),
    /// `[count]`: a mask of the first so many lanes, which may be none or all. It needs SVE.
    Leading,
    /// `[a]`: its first lane as a scalar, at a fixed point so that the vector ends there.
    First,
    /// `[a]`: this lane, as a scalar.
    Extract(u8),
    /// `[mask]`: how many of its lanes are set, at a fixed point. Only wide shapes have it.
    CountSet,
    /// `[a]`: all of its lanes combined, in the first.
    Reduce(Binary),
    /// `[total, a]`: a scalar with one lane after another added to it. It needs SVE.
    AddInOrder,
    Unary(Unary),
    /// Only wide shapes have the shifts. Each count is below a lane's width.
    Binary(Binary),
    UnsignedMin,
    UnsignedMax,
    /// A shift by a constant that is above zero and below a lane's width.
    Shift(Binary, u8),
    /// `[a, counts]`: to the left, or where the count is negative to the right. Only narrow shapes have it.
    ShiftEitherWay {
        signed: bool,
    },
    /// All ones in the lanes where it holds.
    Compare(Test),
    Not,
    /// `[mask, a, b]`
    Blend,
    /// `[a, b, c]`: `a + b * c`. For floating point it is rounded once.
    MultiplyAdd,
    /// `[a]`: one half of its lanes, at twice the width.
    Widen {
        high: bool,
        signed: bool,
    },
    /// `[a]`: the sums of neighbouring lanes, at twice the width. Only narrow shapes have it.
    AddPairs {
        signed: bool,
    },
    /// `[sums, a]`: the same, added to `sums`. The lanes are those of `a`.
    AccumulatePairs {
        signed: bool,
    },
    /// `[sums, a, b]`: each of `sums` with four neighbouring products added. Only wide shapes have it.
    Dot {
        signed: bool,
    },
    /// `[a, b]`: the lanes of both, at half the width. Only narrow shapes can saturate.
    Narrow {
        saturates: bool,
    },
    /// `[table, indices]`: the lanes of the table with those numbers. A narrow shape has it only for bytes.
    Lookup,
    /// Between an integer and a floating-point number of one width.
    Convert,
    /// `[a]`, with this many bytes moved from its start to its end.
    Rotate(u8),
}
