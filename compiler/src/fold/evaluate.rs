//! Java's arithmetic on constants.
//!
//! An operation that produces NaN is not folded, because which NaN it is depends on the machine.

use std::cmp::Ordering;

use seaway_vm::Constant::{self, Double, Float, Int, Long};
use seaway_vm::Kind;

use crate::ir::{Binary, Unary, Width};

pub(super) fn unary(op: Unary, value: Constant) -> Option<Constant> {
    match (op, value) {
        (Unary::Neg, Int(value)) => Some(Int(value.wrapping_neg())),
        (Unary::Neg, Long(value)) => Some(Long(value.wrapping_neg())),
        (Unary::Neg, Float(bits)) => float(-f32::from_bits(bits)),
        (Unary::Neg, Double(bits)) => double(-f64::from_bits(bits)),
        (Unary::Abs, Float(bits)) => float(f32::from_bits(bits).abs()),
        (Unary::Abs, Double(bits)) => double(f64::from_bits(bits).abs()),
        (Unary::Abs, Int(value)) => Some(Int(value.wrapping_abs())),
        (Unary::Abs, Long(value)) => Some(Long(value.wrapping_abs())),
        (Unary::LeadingZeros, Int(value)) => Some(Int(value.leading_zeros() as i32)),
        (Unary::LeadingZeros, Long(value)) => Some(Int(value.leading_zeros() as i32)),
        (Unary::TrailingZeros, Int(value)) => Some(Int(value.trailing_zeros() as i32)),
        (Unary::TrailingZeros, Long(value)) => Some(Int(value.trailing_zeros() as i32)),
        (Unary::BitCount, Int(value)) => Some(Int(value.count_ones() as i32)),
        (Unary::BitCount, Long(value)) => Some(Int(value.count_ones() as i32)),
        (Unary::Sqrt, Double(bits)) => double(f64::from_bits(bits).sqrt()),
        (Unary::Convert(kind), Int(value)) => convert_integer(value.into(), kind),
        (Unary::Convert(kind), Long(value)) => convert_integer(value, kind),
        (Unary::Convert(kind), _) => convert_real(real(value)?, kind),
        (Unary::Reinterpret(_), Int(value)) => Some(Float(value as u32)),
        (Unary::Reinterpret(_), Long(value)) => Some(Double(value as u64)),
        (Unary::Reinterpret(_), Float(bits)) => Some(Int(bits as i32)),
        (Unary::Reinterpret(_), Double(bits)) => Some(Long(bits as i64)),
        _ => None,
    }
}

pub(super) fn binary(op: Binary, a: Constant, b: Constant) -> Option<Constant> {
    match (a, b) {
        (Int(a), Int(b)) => integer(op, Width::Int, a.into(), b.into()).map(|value| Int(value as i32)),
        (Long(a), Int(count)) => integer(op, Width::Long, a, count.into()).map(Long),
        (Long(a), Long(b)) => integer(op, Width::Long, a, b).map(Long),
        (Float(a), Float(b)) => float(floating(op, f32::from_bits(a), f32::from_bits(b))?),
        (Double(a), Double(b)) => double(floating(op, f64::from_bits(a), f64::from_bits(b))?),
        _ => None,
    }
}

/// The low `width` bits of the result are right.
pub(super) fn integer(op: Binary, width: Width, a: i64, b: i64) -> Option<i64> {
    let count = b as u32 & (width.bits() - 1);
    let unsigned = |value: i64| value as u64 & u64::MAX >> (64 - width.bits());
    Some(match op {
        Binary::Add => a.wrapping_add(b),
        Binary::Sub => a.wrapping_sub(b),
        Binary::Mul => a.wrapping_mul(b),
        Binary::And => a & b,
        Binary::Or => a | b,
        Binary::Xor => a ^ b,
        Binary::Shl => a << count,
        Binary::Shr => a >> count,
        Binary::Ushr => (unsigned(a) >> count) as i64,
        Binary::RotateRight if width == Width::Int => (a as i32).rotate_right(count).into(),
        Binary::RotateRight => a.rotate_right(count),
        Binary::Min => a.min(b),
        Binary::Max => a.max(b),
        Binary::MulHigh => ((i128::from(a) * i128::from(b)) >> 64) as i64,
        Binary::UnsignedMulHigh => ((u128::from(unsigned(a)) * u128::from(unsigned(b))) >> 64) as i64,
        Binary::UnsignedDiv => unsigned(a).checked_div(unsigned(b)).unwrap_or(0) as i64,
        Binary::Div => return None,
    })
}

/// How two floating-point constants compare. The inner `None` is for NaN.
pub(super) fn order(a: Constant, b: Constant) -> Option<Option<Ordering>> {
    Some(real(a)?.partial_cmp(&real(b)?))
}

fn floating<T>(op: Binary, a: T, b: T) -> Option<T>
where
    T: std::ops::Add<Output = T>
        + std::ops::Sub<Output = T>
        + std::ops::Mul<Output = T>
        + std::ops::Div<Output = T>,
{
    match op {
        Binary::Add => Some(a + b),
        Binary::Sub => Some(a - b),
        Binary::Mul => Some(a * b),
        Binary::Div => Some(a / b),
        _ => None,
    }
}

fn convert_integer(value: i64, kind: Kind) -> Option<Constant> {
    match kind {
        Kind::Byte => Some(Int((value as i8).into())),
        Kind::Char => Some(Int((value as u16).into())),
        Kind::Short => Some(Int((value as i16).into())),
        Kind::Int => Some(Int(value as i32)),
        Kind::Long => Some(Long(value)),
        Kind::Float => float(value as f32),
        Kind::Double => double(value as f64),
        _ => None,
    }
}

/// Rust's casts saturate and take NaN to zero, as Java's do.
fn convert_real(value: f64, kind: Kind) -> Option<Constant> {
    match kind {
        Kind::Int => Some(Int(value as i32)),
        Kind::Long => Some(Long(value as i64)),
        Kind::Float => float(value as f32),
        Kind::Double => double(value),
        _ => None,
    }
}

fn real(constant: Constant) -> Option<f64> {
    match constant {
        Float(bits) => Some(f32::from_bits(bits).into()),
        Double(bits) => Some(f64::from_bits(bits)),
        _ => None,
    }
}

fn float(value: f32) -> Option<Constant> {
    (!value.is_nan()).then_some(Float(value.to_bits()))
}

fn double(value: f64) -> Option<Constant> {
    (!value.is_nan()).then_some(Double(value.to_bits()))
}
