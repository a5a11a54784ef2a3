//! The arithmetic and comparisons that scalars and vectors share.

use seaway_vm::Kind;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    Neg,
    Abs,
    Sqrt,
    Floor,
    Ceil,
    /// To the nearest integer, and of two to the even one.
    Rint,
    /// The three counts are ints.
    LeadingZeros,
    TrailingZeros,
    BitCount,
    ReverseBits,
    ReverseBytes,
    /// A Java conversion to this kind. The small integer kinds take and give an int.
    Convert(Kind),
    /// The same bits as this kind.
    Reinterpret(Kind),
    /// A float as IEEE 754's binary16, in a short.
    FloatToHalf,
    HalfToFloat,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    Div,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    Ushr,
    RotateRight,
    Min,
    Max,
    /// The upper half of the product of two longs.
    MulHigh,
    UnsignedMulHigh,
    /// Of integers. It gives zero for a divisor of zero, so it needs no guard above it.
    UnsignedDiv,
}

impl Binary {
    pub fn is_commutative(self) -> bool {
        use Binary::*;
        matches!(self, Add | Mul | And | Or | Xor | Min | Max)
    }
}

/// The comparisons. The others are their negations or mirror images. All are false on NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Test {
    Equal,
    Less,
    /// Floating point only.
    LessOrEqual,
    /// Unsigned less.
    Below,
}
