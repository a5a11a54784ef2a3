//! Laws that must hold for all values, tried on many. The seeds are fixed, so a failure repeats.

mod evaluation;
mod folding;
mod hierarchy;
mod lattice;

use fastrand::Rng;

use crate::ir::{Range, Width};

/// Mostly near zero, a power of two or an end of the width, where rules go wrong.
fn integer(rng: &mut Rng, width: Width) -> i64 {
    let power = 1i64 << rng.u32(..width.bits());
    let value = match rng.u8(..8) {
        0..=2 => rng.i64(-1..=2),
        3 => rng.i64(-70..=70),
        4 => power.wrapping_add(rng.i64(-1..=1)),
        5 => [power, power.wrapping_neg(), 0xff, 0xffff][rng.usize(..4)],
        6 => width.range().low.wrapping_add(rng.i64(-2..=1)),
        _ => rng.i64(..),
    };
    if width == Width::Int { (value as i32).into() } else { value }
}

fn range(rng: &mut Rng, width: Width) -> Range {
    let [a, b] = [(); 2].map(|()| integer(rng, width));
    if rng.u8(..4) == 0 { width.range() } else { Range::new(a.min(b), a.max(b)) }
}

/// Mostly an end of the range, or a special value within it.
fn member(rng: &mut Rng, width: Width, range: Range) -> i64 {
    let special = integer(rng, width).clamp(range.low, range.high);
    [range.low, range.high, special, special, rng.i64(range.low..=range.high)][rng.usize(..5)]
}
