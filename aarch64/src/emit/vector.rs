//! Emits NEON instructions.

use seaway_compiler::ir::{Binary, Lane, Test, Unary, VectorOp};

use super::Emitter;
use crate::abi::Z31;
use crate::regalloc::Reg;

/// Expands `$emit!(name, arrangements..)` for the listed lanes, since dynasm takes no arrangement at run time.
macro_rules! by_lane {
    ($lane:expr, $emit:ident $name:ident, $($case:ident => $($arrangement:ident)+),+) => {
        match $lane {
            $(Lane::$case => $emit!($name $($arrangement)+),)+
            other => unreachable!("{other:?} lanes have no {}", stringify!($name)),
        }
    };
    ($lane:expr, $emit:ident $name:ident for integers) => {
        by_lane!($lane, $emit $name, I8 => B16, I16 => H8, I32 => S4, I64 => D2)
    };
    ($lane:expr, $emit:ident $name:ident for short integers) => {
        by_lane!($lane, $emit $name, I8 => B16, I16 => H8, I32 => S4)
    };
    ($lane:expr, $emit:ident $name:ident for floats) => {
        by_lane!($lane, $emit $name, F32 => S4, F64 => D2)
    };
    ($lane:expr, $emit:ident $name:ident widening) => {
        by_lane!($lane, $emit $name, I8 => H8 B16, I16 => S4 H8, I32 => D2 S4)
    };
}

impl Emitter<'_> {
    /// An operation that updates its first operand has its result in that register.
    pub(super) fn vector(&mut self, op: VectorOp, lane: Lane, to: Reg, inputs: &[Reg]) {
        let asm = &mut self.asm;
        let [a, b, c] = [0, 1, 2].map(|index| inputs.get(index).copied().unwrap_or(to));
        macro_rules! one {
            ($name:ident $t:ident) => { a64!(asm; $name V(to).$t, V(a).$t) };
            ($name:ident $t:ident $from:ident) => { a64!(asm; $name V(to).$t, V(a).$from) };
        }
        macro_rules! two {
            ($name:ident $t:ident) => { a64!(asm; $name V(to).$t, V(a).$t, V(b).$t) };
        }
        macro_rules! mirrored {
            ($name:ident $t:ident) => { a64!(asm; $name V(to).$t, V(b).$t, V(a).$t) };
        }
        macro_rules! update {
            ($name:ident $t:ident) => { a64!(asm; $name V(to).$t, V(b).$t, V(c).$t) };
            ($name:ident $t:ident $from:ident) => { a64!(asm; $name V(to).$t, V(b).$from) };
        }
        match (op, lane.is_float()) {
            (VectorOp::Splat | VectorOp::Count(_), _) => self.cross_lanes(op, lane, to, a),
            (VectorOp::First, _) => self.extract(lane, 0, to, a),
            (VectorOp::Extract(number), _) => self.extract(lane, number, to, a),
            (VectorOp::Reduce(op), _) => self.reduce(op, lane, to, a),
            (VectorOp::ShiftEitherWay { signed: true }, _) => by_lane!(lane, two sshl for integers),
            (VectorOp::ShiftEitherWay { signed: false }, _) => by_lane!(lane, two ushl for integers),
            (VectorOp::Lookup, _) => a64!(asm; tbl V(to).B16, {V(a).B16 * 1}, V(b).B16),
            (VectorOp::Not, _) => one!(not B16),
            (VectorOp::Blend, _) => update!(bsl B16),
            (VectorOp::Rotate(bytes), _) => a64!(asm; ext V(to).B16, V(a).B16, V(a).B16, bytes.into()),
            (VectorOp::Binary(Binary::And), _) => two!(and B16),
            (VectorOp::Binary(Binary::Or), _) => two!(orr B16),
            (VectorOp::Binary(Binary::Xor), _) => two!(eor B16),

            (VectorOp::Unary(Unary::Neg), false) => by_lane!(lane, one neg for integers),
            (VectorOp::Unary(Unary::Abs), false) => by_lane!(lane, one abs for integers),
            (VectorOp::Unary(Unary::BitCount), _) => one!(cnt B16),
            (VectorOp::Unary(Unary::LeadingZeros), _) => by_lane!(lane, one clz for short integers),
            (VectorOp::Unary(Unary::ReverseBytes), _) if lane == Lane::I16 => one!(rev16 B16),
            (VectorOp::Unary(Unary::ReverseBytes), _) if lane == Lane::I32 => one!(rev32 B16),
            (VectorOp::Unary(Unary::ReverseBytes), _) => by_lane!(lane, one rev64, I64 => B16),
            (VectorOp::Binary(Binary::Add), false) => by_lane!(lane, two add for integers),
            (VectorOp::Binary(Binary::Sub), false) => by_lane!(lane, two sub for integers),
            (VectorOp::Binary(Binary::Mul), false) => by_lane!(lane, two mul for short integers),
            (VectorOp::Binary(Binary::Min), false) => by_lane!(lane, two smin for short integers),
            (VectorOp::Binary(Binary::Max), false) => by_lane!(lane, two smax for short integers),
            (VectorOp::UnsignedMin, _) => by_lane!(lane, two umin for short integers),
            (VectorOp::UnsignedMax, _) => by_lane!(lane, two umax for short integers),
            (VectorOp::MultiplyAdd, false) => by_lane!(lane, update mla for short integers),
            (VectorOp::Compare(Test::Equal), false) => by_lane!(lane, two cmeq for integers),
            (VectorOp::Compare(Test::Less), false) => by_lane!(lane, mirrored cmgt for integers),
            (VectorOp::Compare(Test::Below), _) => by_lane!(lane, mirrored cmhi for integers),
            (VectorOp::Shift(op, count), _) => {
                macro_rules! shift {
                    ($name:ident $t:ident) => { a64!(asm; $name V(to).$t, V(a).$t, u32::from(count)) };
                }
                match op {
                    Binary::Shl => by_lane!(lane, shift shl for integers),
                    Binary::Shr => by_lane!(lane, shift sshr for integers),
                    _ => by_lane!(lane, shift ushr for integers),
                }
            }

            (VectorOp::Unary(Unary::Neg), true) => by_lane!(lane, one fneg for floats),
            (VectorOp::Unary(Unary::Abs), true) => by_lane!(lane, one fabs for floats),
            (VectorOp::Unary(Unary::Sqrt), _) => by_lane!(lane, one fsqrt for floats),
            (VectorOp::Unary(Unary::Floor), _) => by_lane!(lane, one frintm for floats),
            (VectorOp::Unary(Unary::Ceil), _) => by_lane!(lane, one frintp for floats),
            (VectorOp::Unary(Unary::Rint), _) => by_lane!(lane, one frintn for floats),
            (VectorOp::Binary(Binary::Add), true) => by_lane!(lane, two fadd for floats),
            (VectorOp::Binary(Binary::Sub), true) => by_lane!(lane, two fsub for floats),
            (VectorOp::Binary(Binary::Mul), true) => by_lane!(lane, two fmul for floats),
            (VectorOp::Binary(Binary::Div), _) => by_lane!(lane, two fdiv for floats),
            (VectorOp::Binary(Binary::Min), true) => by_lane!(lane, two fmin for floats),
            (VectorOp::Binary(Binary::Max), true) => by_lane!(lane, two fmax for floats),
            (VectorOp::MultiplyAdd, true) => by_lane!(lane, update fmla for floats),
            (VectorOp::Compare(Test::Equal), true) => by_lane!(lane, two fcmeq for floats),
            (VectorOp::Compare(Test::Less), true) => by_lane!(lane, mirrored fcmgt for floats),
            (VectorOp::Compare(Test::LessOrEqual), _) => by_lane!(lane, mirrored fcmge for floats),

            (VectorOp::Convert, false) => by_lane!(lane, one scvtf, I32 => S4, I64 => D2),
            (VectorOp::Convert, true) => by_lane!(lane, one fcvtzs for floats),
            (VectorOp::Widen { high: false, .. }, true) => one!(fcvtl D2 S2),
            (VectorOp::Widen { high: true, .. }, true) => one!(fcvtl2 D2 S4),
            (VectorOp::Widen { high: true, signed: true }, _) => by_lane!(lane, one sxtl2 widening),
            (VectorOp::Widen { high: true, signed: false }, _) => by_lane!(lane, one uxtl2 widening),
            (VectorOp::Widen { signed: true, .. }, _) => {
                by_lane!(lane, one sxtl, I8 => H8 B8, I16 => S4 H4, I32 => D2 S2)
            }
            (VectorOp::Widen { signed: false, .. }, _) => {
                by_lane!(lane, one uxtl, I8 => H8 B8, I16 => S4 H4, I32 => D2 S2)
            }
            (VectorOp::AddPairs { signed: true }, _) => by_lane!(lane, one saddlp widening),
            (VectorOp::AddPairs { signed: false }, _) => by_lane!(lane, one uaddlp widening),
            (VectorOp::AccumulatePairs { signed: true }, _) => by_lane!(lane, update sadalp widening),
            (VectorOp::AccumulatePairs { signed: false }, _) => by_lane!(lane, update uadalp widening),
            (VectorOp::Narrow { .. }, true) => a64!(asm; fcvtn V(to).S2, V(a).D2; fcvtn2 V(to).S4, V(b).D2),
            (VectorOp::Narrow { saturates: true }, _) => {
                a64!(asm; sqxtn V(to).S2, V(a).D2; sqxtn2 V(to).S4, V(b).D2)
            }
            (VectorOp::Narrow { saturates: false }, _) => {
                by_lane!(lane, two uzp1, I16 => B16, I32 => H8, I64 => S4)
            }
            _ => unreachable!("NEON has no {op:?}"),
        }
    }

    /// One lane as a scalar. Bytes and shorts are extended to ints.
    pub(super) fn extract(&mut self, lane: Lane, number: u8, to: Reg, mut from: Reg) {
        let (asm, mut at) = (&mut self.asm, u32::from(number));
        if at * lane.bits() >= 128 {
            asm.copy_lane(lane, Z31, from, number);
            (from, at) = (Z31, 0);
        }
        match lane {
            Lane::I8 => a64!(asm; smov W(to), V(from).B[at]),
            Lane::I16 => a64!(asm; smov W(to), V(from).H[at]),
            _ if at == 0 => asm.copy(to, from),
            Lane::I32 => a64!(asm; umov W(to), V(from).S[at]),
            Lane::I64 => a64!(asm; umov X(to), V(from).D[at]),
            Lane::F32 => a64!(asm; dup S(to), V(from).S[at]),
            Lane::F64 => a64!(asm; dup D(to), V(from).D[at]),
        }
    }

    fn reduce(&mut self, op: Binary, lane: Lane, to: Reg, a: Reg) {
        let asm = &mut self.asm;
        macro_rules! across {
            ($name:ident $scalar:ident $t:ident) => { a64!(asm; $name $scalar(to), V(a).$t) };
        }
        match (op, lane) {
            (Binary::Add, Lane::I64) => across!(addp D D2),
            (Binary::Add, Lane::F64) => across!(faddp D D2),
            (Binary::Min, Lane::F64) => across!(fminp D D2),
            (Binary::Max, Lane::F64) => across!(fmaxp D D2),
            (Binary::Min, Lane::F32) => across!(fminv S S4),
            (Binary::Max, Lane::F32) => across!(fmaxv S S4),
            (Binary::Add, _) => by_lane!(lane, across addv, I8 => B B16, I16 => H H8, I32 => S S4),
            (Binary::Min, _) => by_lane!(lane, across sminv, I8 => B B16, I16 => H H8, I32 => S S4),
            (Binary::Max, _) => by_lane!(lane, across smaxv, I8 => B B16, I16 => H H8, I32 => S S4),
            _ => unreachable!("NEON cannot reduce by {op:?}"),
        }
    }

    fn cross_lanes(&mut self, op: VectorOp, lane: Lane, to: Reg, from: Reg) {
        let asm = &mut self.asm;
        match (op, lane) {
            (VectorOp::Count(first), _) => {
                let number = |at: u32| (u128::from(first) + u128::from(at)) << (at * lane.bits());
                asm.load_vector_literal(to, (0..128 / lane.bits()).map(number).sum());
            }

            (_, Lane::I8) => a64!(asm; dup V(to).B16, W(from)),
            (_, Lane::I16) => a64!(asm; dup V(to).H8, W(from)),
            (_, Lane::I32) => a64!(asm; dup V(to).S4, W(from)),
            (_, Lane::I64) => a64!(asm; dup V(to).D2, X(from)),
            (_, Lane::F32) => a64!(asm; dup V(to).S4, V(from).S[0]),
            (_, Lane::F64) => a64!(asm; dup V(to).D2, V(from).D[0]),
        }
    }
}
