//! Operations on 128-bit vectors.
//!
//! No vector is live across a safepoint or a Java call, where the VM would keep only half of it. So whatever makes a
//! vector from scalars, or a scalar from a vector, is fixed in the control flow. A floating call of a mathematical
//! routine may still land among those, and the back end spills vectors around it.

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

    /// How many a vector has.
    pub fn count(self) -> u32 {
        128 / self.bits()
    }

    /// The narrowest that has at least this many bits.
    pub(crate) fn integer(bits: u32) -> Lane {
        [Lane::I8, Lane::I16, Lane::I32].into_iter().find(|lane| lane.bits() >= bits).unwrap_or(Lane::I64)
    }

    pub fn is_float(self) -> bool {
        matches!(self, Lane::F32 | Lane::F64)
    }
}

/// Each goes with the lanes of its first operand, or of its result if that operand is no vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum VectorOp {
    /// `[scalar]`, in every lane.
    Splat,
    /// This number in the first lane, and one more in each after it.
    Count(u8),
    /// `[a]`: its first lane, as a scalar.
    First,
    Unary(Unary),
    /// Any binary operation but a shift.
    Binary(Binary),
    UnsignedMin,
    UnsignedMax,
    /// A shift by a constant that is above zero and below a lane's width.
    Shift(Binary, u8),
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
    /// `[a]`: the sums of neighbouring lanes, at twice the width.
    AddPairs {
        signed: bool,
    },
    /// `[sums, a]`: the same, added to `sums`. The lanes are those of `a`.
    AccumulatePairs {
        signed: bool,
    },
    /// `[a, b]`: the lanes of both, at half the width.
    Narrow {
        saturates: bool,
    },
    /// Between an integer and a floating-point number of one width.
    Convert,
    /// `[a]`, with this many bytes moved from its start to its end.
    Rotate(u8),
}
