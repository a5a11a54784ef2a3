//! Java's integer arithmetic on ranges. A result that may wrap around is the whole range of its width.

use crate::ir::{Binary, Range, Test, Width};

pub(crate) fn binary(op: Binary, width: Width, a: Range, b: Range) -> Range {
    let count = b.constant().map(|count| count as u32 & (width.bits() - 1));
    let result = match (op, count) {
        (Binary::Add, _) => corners(a, b, |a, b| a + b),
        (Binary::Sub, _) => corners(a, b, |a, b| a - b),
        (Binary::Mul, _) => corners(a, b, |a, b| a * b),
        (Binary::Min, _) => corners(a, b, i128::min),
        (Binary::Max, _) => corners(a, b, i128::max),
        (Binary::And, _) if a.low >= 0 || b.low >= 0 => [a, b]
            .iter()
            .filter(|mask| mask.low >= 0)
            .map(|mask| mask.high)
            .min()
            .map(|high| Range::new(0, high)),
        (Binary::And | Binary::Or | Binary::Xor, _) => Some(same_bit_length(a.union(b))),
        (Binary::Shl, Some(count)) => corners(a, b, |a, _| a << count),
        (Binary::Shr, Some(count)) => Some(Range::new(a.low >> count, a.high >> count)),
        (Binary::Shr, None) => Some(a.union(Range::new(a.low.clamp(-1, 0), a.high.clamp(-1, 0)))),
        (Binary::Ushr, Some(0)) => Some(a),
        (Binary::Ushr, _) if a.low >= 0 => Some(binary(Binary::Shr, width, a, b)),
        (Binary::Ushr, Some(count)) => Some(Range::new(0, width.range().high >> (count - 1))),
        _ => None,
    };
    fit(width, result)
}

/// Whether a sum, difference or product may not fit.
pub(crate) fn may_overflow(op: Binary, width: Width, a: Range, b: Range) -> bool {
    let exact = corners(a, b, |a, b| match op {
        Binary::Add => a + b,
        Binary::Sub => a - b,
        _ => a * b,
    });
    exact.is_none_or(|exact| !exact.is_within(width.range()))
}

pub(super) fn magnitude(width: Width, a: Range) -> Range {
    let negated = negation(width, a);
    if a.low == width.range().low {
        negated
    } else {
        Range::new(a.low.max(negated.low).max(0), a.high.max(negated.high))
    }
}

pub(super) fn negation(width: Width, a: Range) -> Range {
    binary(Binary::Sub, width, Range::new(0, 0), a)
}

/// The divisor is not zero, whatever its range allows.
pub(super) fn quotient(width: Width, a: Range, b: Range) -> Range {
    let result =
        if b.contains(0) { corners(a, Range::new(-1, 1), |a, b| a * b) } else { corners(a, b, |a, b| a / b) };
    fit(width, result)
}

pub(super) fn remainder(a: Range, b: Range) -> Range {
    if let (Some(a), Some(b)) = (a.constant(), b.constant().filter(|&b| b != 0)) {
        return Range::new(a.wrapping_rem(b), a.wrapping_rem(b));
    }
    let largest = b.low.unsigned_abs().max(b.high.unsigned_abs()).saturating_sub(1) as i64;
    Range::new(a.low.clamp(-largest, 0), a.high.clamp(0, largest))
}

/// The outcome of a test, if it is the same for all values.
pub(crate) fn compare(test: Test, a: Range, b: Range) -> Option<bool> {
    match test {
        Test::Equal if a.intersect(b).is_none() => Some(false),
        Test::Equal => (a == b && a.constant().is_some()).then_some(true),
        Test::Less if a.high < b.low => Some(true),
        Test::Less => (a.low >= b.high).then_some(false),
        Test::LessOrEqual => compare(Test::Less, b, a).map(|greater| !greater),
        Test::Below if b.constant() == Some(0) => Some(false),
        // Within one sign, unsigned order is signed order, and the negative numbers lie above the others.
        Test::Below => match (is_negative(a)?, is_negative(b)?) {
            (a_negative, b_negative) if a_negative == b_negative => compare(Test::Less, a, b),
            (_, b_negative) => Some(b_negative),
        },
    }
}

fn is_negative(range: Range) -> Option<bool> {
    (range.high < 0 || range.low >= 0).then_some(range.high < 0)
}

/// The range of an operation whose extremes lie at the extremes of its operands.
fn corners(a: Range, b: Range, op: impl Fn(i128, i128) -> i128) -> Option<Range> {
    let results = [(a.low, b.low), (a.low, b.high), (a.high, b.low), (a.high, b.high)]
        .map(|(a, b)| op(a.into(), b.into()));
    Some(Range::new((*results.iter().min()?).try_into().ok()?, (*results.iter().max()?).try_into().ok()?))
}

/// Every value that needs no more bits than some value in the range, and is negative only if one of those is.
fn same_bit_length(range: Range) -> Range {
    let magnitude = range.high.max(!range.low);
    let high = i64::MAX.checked_shr(magnitude.leading_zeros() - 1).unwrap_or(0);
    Range::new(if range.low < 0 { !high } else { 0 }, high)
}

fn fit(width: Width, range: Option<Range>) -> Range {
    range.filter(|range| range.is_within(width.range())).unwrap_or(width.range())
}
