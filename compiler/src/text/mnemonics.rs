//! The ops that a mnemonic alone stands for, and the words for the variants of small enums.
//!
//! The reader has no spellings of its own. It finds an op by comparing a word with what the writer gives each one.

use std::fmt::Debug;

use seaway_vm::Kind;
use seaway_vm::runtime::Routine;
use serde::de::DeserializeOwned;
use serde::de::value::{Error, StrDeserializer};

use crate::ir::{Binary, ClassTest, Lane, Op, RawAction, Test, Unary, VectorOp, VectorShape};
use crate::print::{self, words};

const LANES: [Lane; 6] = [Lane::I8, Lane::I16, Lane::I32, Lane::I64, Lane::F32, Lane::F64];

pub(super) const PRIMITIVES: [Kind; 8] = {
    use Kind::*;
    [Boolean, Byte, Char, Short, Int, Long, Float, Double]
};

const VECTOR_LENGTHS: [u8; 5] = [4, 8, 16, 32, 64];

pub(super) fn raw_action(word: &str) -> Option<RawAction> {
    use RawAction::*;
    let (word, bytes) = with_length(word);
    let plain = [Load, Store, CompareAndSet, CompareAndExchange, GetAndAdd, GetAndSet];
    among(&[LoadVector(bytes), StoreVector(bytes)], word)
        .or(among(&plain, word).filter(|_| bytes == VectorShape::NEON))
}

/// Takes the number of bytes off the end of the mnemonic of a vector's load or store.
pub(super) fn with_length(word: &str) -> (&str, u8) {
    let parts = word.rsplit_once('-').and_then(|(name, bytes)| Some((name, bytes.parse().ok()?)));
    parts.filter(|parts| VECTOR_LENGTHS.contains(&parts.1)).unwrap_or((word, VectorShape::NEON))
}

pub(super) fn vector_shape(word: &str) -> Option<VectorShape> {
    let mut shapes =
        VECTOR_LENGTHS[1..].iter().flat_map(|&bytes| LANES.map(|lane| VectorShape { lane, bytes }));
    shapes.find(|&shape| print::vector_shape(shape) == word)
}

const UNARIES: [Unary; 13] = {
    use Unary::*;
    [
        Neg,
        Abs,
        Sqrt,
        Floor,
        Ceil,
        Rint,
        LeadingZeros,
        TrailingZeros,
        BitCount,
        ReverseBits,
        ReverseBytes,
        FloatToHalf,
        HalfToFloat,
    ]
};

const BINARIES: [Binary; 16] = {
    use Binary::*;
    [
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
        MulHigh,
        UnsignedMulHigh,
        UnsignedDiv,
    ]
};

const TESTS: [Test; 4] = [Test::Equal, Test::Less, Test::LessOrEqual, Test::Below];

/// Those that take nothing in angle brackets, and whose operands are a plain list.
pub(super) fn plain_ops() -> impl Iterator<Item = Op> {
    use ClassTest::*;
    use Routine::*;
    let class_tests =
        [SameClass, IsInstance, IsAssignableFrom, IsArray, IsInterface, IsPrimitive, HasArrayClass];
    let routines = [FloatRemainder, DoubleRemainder, Sin, Cos, Tan, Exp, Log, Log10, Pow];
    let reinterpretations = [Kind::Int, Kind::Long, Kind::Float, Kind::Double].map(Unary::Reinterpret);
    let unaries = UNARIES.into_iter().chain(PRIMITIVES.map(Unary::Convert)).chain(reinterpretations);
    let others = [
        Op::Returned,
        Op::Thrown,
        Op::Return,
        Op::Unwind,
        Op::Anchor,
        Op::LoopEntry,
        Op::Checkpoint,
        Op::Safepoint,
        Op::PublishBarrier,
        Op::KeepAlive,
        Op::Blackhole,
        Op::RegisterFinalizer,
        Op::PostsExceptions,
        Op::StressTick,
        Op::OsrEnd,
        Op::Phi,
        Op::Quotient,
        Op::Remainder,
        Op::FusedMultiplyAdd,
        Op::Select,
        Op::CanStore,
        Op::CurrentThread,
        Op::ArrayLength,
        Op::Encode,
        Op::Decode,
    ];
    (others.into_iter())
        .chain(unaries.map(Op::Unary))
        .chain(BINARIES.map(Op::Binary))
        .chain([Binary::Add, Binary::Sub, Binary::Mul].map(Op::Overflows))
        .chain(TESTS.map(Op::Compare))
        .chain(class_tests.map(Op::ClassTest))
        .chain(routines.map(Op::Math))
}

pub(super) fn vector_ops() -> impl Iterator<Item = VectorOp> {
    use VectorOp::*;
    let with_flag = |flag| {
        [
            Widen { high: false, signed: flag },
            Widen { high: true, signed: flag },
            AddPairs { signed: flag },
            AccumulatePairs { signed: flag },
            Narrow { saturates: flag },
            Dot { signed: flag },
            ShiftEitherWay { signed: flag },
        ]
    };
    let shifts = [self::Binary::Shl, self::Binary::Shr, self::Binary::Ushr];
    [
        Splat,
        Lookup,
        Leading,
        First,
        CountSet,
        AddInOrder,
        UnsignedMin,
        UnsignedMax,
        Not,
        Blend,
        MultiplyAdd,
        Convert,
    ]
    .into_iter()
    .chain(UNARIES.map(Unary))
    .chain(BINARIES.map(Binary))
    .chain(BINARIES.map(Reduce))
    .chain(TESTS.map(Compare))
    .chain([false, true].into_iter().flat_map(with_flag))
    .chain((0..64).flat_map(|number| [Rotate(number), Extract(number)]))
    .chain((0..=u8::MAX).map(Count))
    .chain((1..64).flat_map(move |count| shifts.map(|shift| Shift(shift, count))))
}

/// What a file adds to a listing's name for a vector op.
pub(super) fn vector_suffix(op: VectorOp) -> String {
    use VectorOp::*;
    match op {
        Count(number) | Rotate(number) => format!("-{number}"),
        Widen { signed: true, .. }
        | AddPairs { signed: true }
        | AccumulatePairs { signed: true }
        | Dot { signed: true }
        | ShiftEitherWay { signed: true } => "-signed".to_owned(),
        Narrow { saturates: true } => "-saturating".to_owned(),
        _ => String::new(),
    }
}

/// The one of some variants that a word names.
pub(super) fn among<T: Debug + Copy>(variants: &[T], word: &str) -> Option<T> {
    variants.iter().copied().find(|variant| words(variant) == word)
}

/// The variant without fields that a word names, in an enum that recordings hold.
pub(super) fn variant<T: DeserializeOwned + Debug>(word: &str) -> Option<T> {
    let capitalised = word.split('-').flat_map(|part| {
        let mut letters = part.chars();
        letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters)
    });
    let name: String = capitalised.collect();
    T::deserialize(StrDeserializer::<Error>::new(&name)).ok().filter(|variant| words(variant) == word)
}

pub(super) fn kind(word: &str) -> Option<Kind> {
    PRIMITIVES.into_iter().chain([Kind::Reference]).find(|kind| kind.name() == word)
}
