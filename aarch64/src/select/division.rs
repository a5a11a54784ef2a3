//! Selects integer division. A constant divisor becomes shifts or a multiplication, which are several times faster.
//!
//! Both round toward minus infinity where Java rounds toward zero, so a dividend that may be negative needs a
//! correction from its sign.

use seaway_compiler::ir::NodeId;

use super::Selector;
use crate::asm::{Alu, Right, Shift, Size};
use crate::machine::Arithmetic;
use crate::regalloc::VReg;

/// For every signed `x` of some size, `x * multiplier >> shift` is `x / divisor`, less one if `x` is negative.
#[derive(Clone, Copy, Debug)]
struct Reciprocal {
    /// It fits the size only as an unsigned number.
    multiplier: u64,
    /// At least the size.
    shift: u32,
}

impl Reciprocal {
    /// For a divisor that is no power of two, by Granlund and Montgomery's bound: rounding `2^shift / divisor` up
    /// does no harm if the error, times the largest dividend, stays within `2^shift`.
    fn of(size: Size, divisor: u64) -> Reciprocal {
        let divisor = u128::from(divisor);
        let error = |shift: u32| divisor - (1 << shift) % divisor;
        let shift = (size.bits()..128).find(|&shift| error(shift) << (size.bits() - 1) <= 1 << shift);
        let shift = shift.expect("the error is below the divisor");
        Reciprocal { multiplier: ((1 << shift) / divisor + 1) as u64, shift }
    }
}

#[derive(Clone, Copy)]
struct Dividend {
    value: VReg,
    size: Size,
    may_be_negative: bool,
}

/// The last instruction of a sequence, which the caller gives a result.
type LastInstruction = (Arithmetic, smallvec::SmallVec<[VReg; 2]>);

fn step(op: Arithmetic, inputs: &[VReg]) -> LastInstruction {
    (op, inputs.into())
}

impl Selector<'_> {
    pub(super) fn quotient(&mut self, a: NodeId, b: NodeId) {
        let (x, result) = (self.dividend(a), self.result());
        let (op, inputs) = match self.constant_divisor(b) {
            None => step(Arithmetic::Divide(x.size), &[x.value, self.value(b)]),
            Some(divisor) if divisor > 0 => self.divide_by(x, divisor.unsigned_abs()),
            Some(divisor) => {
                let (op, inputs) = self.divide_by(x, divisor.unsigned_abs());
                step(Arithmetic::Negate(x.size), &[self.intermediate(x.size, op, &inputs)])
            }
        };
        self.compute_into(result, op, &inputs);
    }

    pub(super) fn remainder(&mut self, a: NodeId, b: NodeId) {
        let (x, result) = (self.dividend(a), self.result());
        let size = x.size;
        // The divisor's sign does not matter to a remainder.
        let Some(divisor) = self.constant_divisor(b).map(i64::unsigned_abs) else {
            let divisor = self.value(b);
            let quotient = self.intermediate(size, Arithmetic::Divide(size), &[x.value, divisor]);
            return self.compute_into(
                result,
                Arithmetic::MultiplySubtract(size),
                &[quotient, divisor, x.value],
            );
        };
        if divisor.is_power_of_two() && divisor > 1 && !x.may_be_negative {
            let mask = Right::Immediate((divisor - 1) as i64);
            return self.compute_into(result, Arithmetic::Alu(Alu::And, size, mask), &[x.value]);
        }
        let (op, inputs) = self.divide_by(x, divisor);
        let quotient = self.intermediate(size, op, &inputs);
        if divisor.is_power_of_two() {
            let product = Right::Shifted(Shift::Left, divisor.ilog2());
            self.compute_into(result, Arithmetic::Alu(Alu::Sub, size, product), &[x.value, quotient]);
        } else {
            let divisor = self.integer_constant(size, divisor as i64);
            self.compute_into(result, Arithmetic::MultiplySubtract(size), &[quotient, divisor, x.value]);
        }
    }

    fn dividend(&mut self, node: NodeId) -> Dividend {
        let may_be_negative = self.graph.ty(node).range().is_none_or(|range| range.low < 0);
        Dividend { value: self.value(node), size: self.size(node), may_be_negative }
    }

    /// A zero can be left in code that its guard makes unreachable.
    fn constant_divisor(&self, node: NodeId) -> Option<i64> {
        self.graph.integer(node).filter(|&divisor| divisor != 0)
    }

    fn divide_by(&mut self, x: Dividend, divisor: u64) -> LastInstruction {
        match divisor {
            1 => step(Arithmetic::Copy, &[x.value]),
            _ if divisor.is_power_of_two() => self.divide_by_shifting(x, divisor.ilog2()),
            _ => self.divide_by_multiplying(x, Reciprocal::of(x.size, divisor)),
        }
    }

    /// A negative dividend first gains `2^power - 1`, made from copies of its sign bit.
    fn divide_by_shifting(&mut self, x: Dividend, power: u32) -> LastInstruction {
        let Dividend { mut value, size, .. } = x;
        if x.may_be_negative {
            let signs = match power {
                1 => value,
                _ => self.intermediate(
                    size,
                    Arithmetic::ShiftBy(Shift::Right, size, size.bits() - 1),
                    &[value],
                ),
            };
            let bias = Right::Shifted(Shift::RightUnsigned, size.bits() - power);
            value = self.intermediate(size, Arithmetic::Alu(Alu::Add, size, bias), &[value, signs]);
        }
        step(Arithmetic::ShiftBy(Shift::Right, size, power), &[value])
    }

    fn divide_by_multiplying(
        &mut self,
        x: Dividend,
        Reciprocal { multiplier, shift }: Reciprocal,
    ) -> LastInstruction {
        let (size, wide) = (x.size, Size::Bits64);
        let factors = [x.value, self.integer_constant(size, multiplier as i64)];
        // An int's whole product fits a register. Of a long's we get the upper half.
        let (mut last, mut shifted) = match size {
            Size::Bits32 => (step(Arithmetic::MultiplyWide, &factors), 0),
            Size::Bits64 => (step(Arithmetic::MultiplyHigh, &factors), 64),
        };
        let mut then = |this: &mut Self, op, more: &[VReg]| {
            let so_far = this.intermediate(wide, last.0, &last.1);
            last = (op, std::iter::once(so_far).chain(more.iter().copied()).collect());
        };
        let mut shift_size = wide;
        // The machine took a multiplier with its top bit set as negative, so the upper half is short by `x`.
        if multiplier >> (size.bits() - 1) != 0 {
            if size == Size::Bits32 {
                then(self, Arithmetic::ShiftBy(Shift::Right, wide, 32), &[]);
            }
            then(self, Arithmetic::Alu(Alu::Add, size, Right::REGISTER), &[x.value]);
            (shifted, shift_size) = (size.bits(), size);
        }
        if shift > shifted {
            then(self, Arithmetic::ShiftBy(Shift::Right, shift_size, shift - shifted), &[]);
        }
        if x.may_be_negative {
            let sign = Right::Shifted(Shift::Right, size.bits() - 1);
            then(self, Arithmetic::Alu(Alu::Sub, size, sign), &[x.value]);
        }
        last
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reciprocal_divides_like_the_machine() {
        let mut random = fastrand::Rng::with_seed(1);
        for size in [Size::Bits32, Size::Bits64] {
            let max = i64::MAX >> (64 - size.bits());
            let near_powers = (2..size.bits() - 1).flat_map(|power| [(1 << power) - 1, (1 << power) + 1]);
            let scattered: Vec<i64> =
                (0..2000).map(|_| random.i64(3..=max) >> random.u32(..size.bits())).collect();
            let divisors = (3..1000).chain(near_powers).chain(scattered).chain([max - 1, max]);
            for divisor in divisors.filter(|divisor| divisor.count_ones() > 1) {
                let Reciprocal { multiplier, shift } = Reciprocal::of(size, divisor as u64);
                assert_eq!(size.truncate(multiplier as i64), multiplier);
                let top = max / divisor * divisor;
                let edges = [0, 1, divisor - 1, divisor, top - 1, top, max, random.i64(0..=max)];
                for x in edges.into_iter().flat_map(|x| [x, -x, -x - 1]) {
                    let floor = (i128::from(x) * i128::from(multiplier)) >> shift;
                    assert_eq!(floor + i128::from(x < 0), i128::from(x / divisor), "{x} / {divisor}");
                }
            }
        }
    }
}
