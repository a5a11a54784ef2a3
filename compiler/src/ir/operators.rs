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
