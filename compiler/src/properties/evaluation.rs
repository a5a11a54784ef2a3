//! What each arithmetic op gives, written apart from the compiler's own evaluation.

use std::cmp::Ordering;

use seaway_vm::Constant::{self, Double, Float, Int, Long};
use seaway_vm::Kind;

use crate::ir::{Binary, Op, Test, Unary};

/// `None` if the op divides by zero, or shows the bits of a NaN, which depend on the machine.
pub(super) fn apply(op: Op, values: &[Constant]) -> Option<Constant> {
    Some(match (op, values) {
        (Op::Constant(constant), []) => constant,
        (Op::Unary(Unary::Reinterpret(_)), &[value]) => match value {
            _ if is_nan(value) => return None,
            Int(bits) => Float(bits as u32),
            Long(bits) => Double(bits as u64),
            Float(bits) => Int(bits as i32),
            Double(bits) => Long(bits as i64),
            _ => unreachable!("{value:?} is no number"),
        },
        (Op::Unary(op), &[value @ (Int(_) | Long(_))]) => integer_unary(op, value),
        (Op::Unary(op), &[value]) => real_unary(op, value),
        (Op::Binary(op), &[a @ (Int(_) | Long(_)), b]) => wrap(a.kind(), exact(op, a, b)),
        (Op::Binary(op), &[a, b]) => round(a.kind(), real_binary(op, real(a), real(b))),
        (Op::Quotient, &[a, b]) => wrap(a.kind(), signed(a).checked_div(signed(b))?),
        (Op::Remainder, &[a, b]) => wrap(a.kind(), signed(a).checked_rem(signed(b))?),
        (Op::Overflows(op), &[a, b]) => {
            Int((signed(wrap(a.kind(), exact(op, a, b))) != exact(op, a, b)).into())
        }
        (Op::Select, &[condition, a, b]) => [b, a][usize::from(condition != Int(0))],
        (Op::Compare(Test::Below), &[a, b]) => Int((unsigned(a) < unsigned(b)).into()),
        (Op::Compare(Test::Equal), &[a, b]) => Int(order(a, b).is_some_and(Ordering::is_eq).into()),
        (Op::Compare(Test::Less), &[a, b]) => Int(order(a, b).is_some_and(Ordering::is_lt).into()),
        (Op::Compare(Test::LessOrEqual), &[a, b]) => Int(order(a, b).is_some_and(Ordering::is_le).into()),
        (Op::Order(unordered), &[a, b]) => Int(order(a, b).map_or(unordered.into(), |it| it as i32)),
        _ => unreachable!("{op:?} of {values:?} is no arithmetic"),
    })
}

pub(super) fn is_nan(value: Constant) -> bool {
    matches!(value, Float(_) | Double(_)) && real(value).is_nan()
}

fn integer_unary(op: Unary, value: Constant) -> Constant {
    let (kind, width) = (value.kind(), bits(value));
    let bit = |at: u32| unsigned(value) >> at & 1;
    let gather = |source: &dyn Fn(u32) -> u32| wrap(kind, (0..width).map(|at| bit(source(at)) << at).sum());
    match op {
        Unary::Neg => wrap(kind, -signed(value)),
        Unary::Abs => wrap(kind, signed(value).abs()),
        Unary::LeadingZeros => Int((0..width).rev().take_while(|&at| bit(at) == 0).count() as i32),
        Unary::TrailingZeros => Int((0..width).take_while(|&at| bit(at) == 0).count() as i32),
        Unary::BitCount => wrap(Kind::Int, (0..width).map(bit).sum()),
        Unary::ReverseBits => gather(&|at| width - 1 - at),
        Unary::ReverseBytes => gather(&|at| at ^ (width - 8)),
        Unary::Convert(Kind::Float) => Float((signed(value) as f32).to_bits()),
        Unary::Convert(Kind::Double) => Double((signed(value) as f64).to_bits()),
        Unary::Convert(kind) => wrap(kind, signed(value)),
        _ => unreachable!("{op:?} takes no integer"),
    }
}

fn real_unary(op: Unary, value: Constant) -> Constant {
    let (kind, value) = (value.kind(), real(value));
    match op {
        Unary::Neg => round(kind, -value),
        Unary::Abs => round(kind, value.abs()),
        Unary::Sqrt => round(kind, value.sqrt()),
        Unary::Floor => round(kind, value.floor()),
        Unary::Ceil => round(kind, value.ceil()),
        Unary::Rint => round(kind, value.round_ties_even()),
        Unary::Convert(Kind::Int) => Int(value as i32),
        Unary::Convert(Kind::Long) => Long(value as i64),
        Unary::Convert(kind) => round(kind, value),
        _ => unreachable!("{op:?} takes only integers"),
    }
}

/// The result before it is cut to its width.
fn exact(op: Binary, left: Constant, right: Constant) -> i128 {
    let (a, b, width) = (signed(left), signed(right), bits(left));
    let count = b.rem_euclid(width.into()) as u32;
    match op {
        Binary::Add => a + b,
        Binary::Sub => a - b,
        Binary::Mul => a * b,
        Binary::MulHigh => (a * b) >> width,
        Binary::UnsignedMulHigh => ((unsigned(left) as u128 * unsigned(right) as u128) >> width) as i128,
        Binary::UnsignedDiv => unsigned(left).checked_div(unsigned(right)).unwrap_or(0),
        Binary::And => a & b,
        Binary::Or => a | b,
        Binary::Xor => a ^ b,
        Binary::Shl => a << count,
        Binary::Shr => a >> count,
        Binary::Ushr => unsigned(left) >> count,
        Binary::RotateRight => unsigned(left) >> count | a << (width - count),
        Binary::Min => a.min(b),
        Binary::Max => a.max(b),
        Binary::Div => unreachable!("integers have a quotient"),
    }
}

/// A double has over twice a float's digits, so rounding a float's result twice does no harm.
fn real_binary(op: Binary, a: f64, b: f64) -> f64 {
    match op {
        Binary::Add => a + b,
        Binary::Sub => a - b,
        Binary::Mul => a * b,
        Binary::Div => a / b,
        _ if a.is_nan() || b.is_nan() => f64::NAN,
        Binary::Min => std::cmp::min_by(a, b, f64::total_cmp),
        Binary::Max => std::cmp::max_by(a, b, f64::total_cmp),
        _ => unreachable!("{op:?} takes only integers"),
    }
}

fn order(a: Constant, b: Constant) -> Option<Ordering> {
    match a {
        Int(_) | Long(_) => Some(signed(a).cmp(&signed(b))),
        _ => real(a).partial_cmp(&real(b)),
    }
}

fn bits(integer: Constant) -> u32 {
    32 * integer.kind().slots() as u32
}

fn signed(integer: Constant) -> i128 {
    match integer {
        Int(value) => value.into(),
        Long(value) => value.into(),
        _ => unreachable!("{integer:?} is no integer"),
    }
}

fn unsigned(integer: Constant) -> i128 {
    signed(integer).rem_euclid(1 << bits(integer))
}

fn wrap(kind: Kind, value: i128) -> Constant {
    match kind {
        Kind::Byte => Int((value as i8).into()),
        Kind::Char => Int((value as u16).into()),
        Kind::Short => Int((value as i16).into()),
        Kind::Int => Int(value as i32),
        _ => Long(value as i64),
    }
}

fn real(value: Constant) -> f64 {
    match value {
        Float(bits) => f32::from_bits(bits).into(),
        Double(bits) => f64::from_bits(bits),
        _ => unreachable!("{value:?} is no float or double"),
    }
}

pub(super) fn round(kind: Kind, value: f64) -> Constant {
    if kind == Kind::Float { Float((value as f32).to_bits()) } else { Double(value.to_bits()) }
}
