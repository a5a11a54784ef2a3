//! Emits pure computations.

use seaway_compiler::ir::{Binary, Unary};

use super::Emitter;
use crate::asm::Size::{Bits32, Bits64};
use crate::asm::{Cond, Shift};
use crate::machine::Arithmetic;
use crate::regalloc::Reg;

impl Emitter<'_> {
    pub(super) fn compute(&mut self, op: Arithmetic, to: Reg, inputs: &[Reg]) {
        let asm = &mut self.asm;
        let [a, b, c] = [0, 1, 2].map(|index| inputs.get(index).copied().unwrap_or(to));
        // As in HotSpot's own code, the nop is there whatever comes before, which may be a reload or another block.
        if self.processor.has_multiply_add_erratum
            && matches!(op, Arithmetic::MultiplyAdd(_) | Arithmetic::MultiplySubtract(_))
        {
            a64!(asm; nop);
        }
        match op {
            Arithmetic::Colour => self.colour(to, a),
            Arithmetic::Copy => asm.copy(to, a),
            Arithmetic::Alu(op, size, right) => asm.alu(op, size, to, inputs, right),
            Arithmetic::Negate(size) => sized!(asm, size; neg R(to), R(a)),
            Arithmetic::Not(size) => sized!(asm, size; mvn R(to), R(a)),
            Arithmetic::ShiftBy(shift, size, amount) => asm.shift(shift, size, to, a, amount),
            Arithmetic::Shift(Shift::Left, size) => sized!(asm, size; lslv R(to), R(a), R(b)),
            Arithmetic::Shift(Shift::Right, size) => sized!(asm, size; asrv R(to), R(a), R(b)),
            Arithmetic::Shift(Shift::RightUnsigned, size) => sized!(asm, size; lsrv R(to), R(a), R(b)),
            Arithmetic::Extract { size, low, width, signed: true } => {
                sized!(asm, size; sbfx R(to), R(a), low, width)
            }
            Arithmetic::Extract { size, low, width, signed: false } => {
                sized!(asm, size; ubfx R(to), R(a), low, width)
            }
            Arithmetic::ScaleInt(scale) => a64!(asm; sbfiz X(to), X(a), scale, 32),
            Arithmetic::Multiply(size) => sized!(asm, size; mul R(to), R(a), R(b)),
            Arithmetic::MultiplyAdd(size) => sized!(asm, size; madd R(to), R(a), R(b), R(c)),
            Arithmetic::MultiplySubtract(size) => sized!(asm, size; msub R(to), R(a), R(b), R(c)),
            Arithmetic::MultiplyWide => a64!(asm; smull X(to), W(a), W(b)),
            Arithmetic::MultiplyHigh => a64!(asm; smulh X(to), X(a), X(b)),
            Arithmetic::UnsignedMultiplyHigh => a64!(asm; umulh X(to), X(a), X(b)),
            Arithmetic::UnsignedDivide(size) => sized!(asm, size; udiv R(to), R(a), R(b)),
            Arithmetic::Divide(size) => sized!(asm, size; sdiv R(to), R(a), R(b)),
            Arithmetic::Shift(Shift::Rotate, size) => sized!(asm, size; rorv R(to), R(a), R(b)),
            Arithmetic::Extremum(op, size) => {
                sized!(asm, size; cmp R(a), R(b));
                asm.select(to, if op == Binary::Min { Cond::Lt } else { Cond::Gt }, a, b);
            }
            Arithmetic::AtLeastZero(Bits32) => a64!(asm; bic W(to), W(a), W(a), asr 31),
            Arithmetic::AtLeastZero(Bits64) => a64!(asm; bic X(to), X(a), X(a), asr 63),
            Arithmetic::IntegerUnary(op, size) => match op {
                Unary::Abs => sized!(asm, size; cmp RSP(a), 0; cneg R(to), R(a), lt),
                Unary::LeadingZeros => sized!(asm, size; clz R(to), R(a)),
                Unary::TrailingZeros => sized!(asm, size; rbit R(to), R(a); clz R(to), R(to)),
                Unary::ReverseBits => sized!(asm, size; rbit R(to), R(a)),
                Unary::ReverseBytes => sized!(asm, size; rev R(to), R(a)),
                _ => unreachable!("{op:?} of an integer"),
            },
            Arithmetic::IntToVector => a64!(asm; fmov S(to), W(a)),
            Arithmetic::CountBits => a64!(asm; cnt V(to).B8, V(a).B8; addv B(to), V(to).B8),
            Arithmetic::InsertBits => a64!(asm; bit V(to).B8, V(b).B8, V(c).B8),
            Arithmetic::FusedMultiplyAdd(size) => sized!(asm, size; fmadd F(to), F(a), F(b), F(c)),
            Arithmetic::FloatBinary(op, size) => match op {
                Binary::Min => sized!(asm, size; fmin F(to), F(a), F(b)),
                Binary::Max => sized!(asm, size; fmax F(to), F(a), F(b)),
                Binary::Add => sized!(asm, size; fadd F(to), F(a), F(b)),
                Binary::Sub => sized!(asm, size; fsub F(to), F(a), F(b)),
                Binary::Mul => sized!(asm, size; fmul F(to), F(a), F(b)),
                Binary::Div => sized!(asm, size; fdiv F(to), F(a), F(b)),
                _ => unreachable!("{op:?} of floats"),
            },
            Arithmetic::FloatUnary(op, size) => match op {
                Unary::Neg => sized!(asm, size; fneg F(to), F(a)),
                Unary::Abs => sized!(asm, size; fabs F(to), F(a)),
                Unary::Floor => sized!(asm, size; frintm F(to), F(a)),
                Unary::Ceil => sized!(asm, size; frintp F(to), F(a)),
                Unary::Rint => sized!(asm, size; frintn F(to), F(a)),
                Unary::Sqrt => sized!(asm, size; fsqrt F(to), F(a)),
                _ => unreachable!("{op:?} of a float"),
            },
            Arithmetic::IntegerToFloat { from: Bits32, to: size } => sized!(asm, size; scvtf F(to), W(a)),
            Arithmetic::IntegerToFloat { from: Bits64, to: size } => sized!(asm, size; scvtf F(to), X(a)),
            // It saturates and takes NaN to zero, just as Java does.
            Arithmetic::FloatToInteger { from, to: Bits32 } => sized!(asm, from; fcvtzs W(to), F(a)),
            Arithmetic::FloatToInteger { from, to: Bits64 } => sized!(asm, from; fcvtzs X(to), F(a)),
            Arithmetic::ResizeFloat(Bits32) => a64!(asm; fcvt S(to), D(a)),
            Arithmetic::ResizeFloat(Bits64) => a64!(asm; fcvt D(to), S(a)),
            Arithmetic::FloatToHalf => a64!(asm; fcvt H(to), S(a)),
            Arithmetic::HalfToFloat => a64!(asm; fcvt S(to), H(a)),
            Arithmetic::ShortFromVector => a64!(asm; smov W(to), V(a).H[0]),
            Arithmetic::IntegerOrder(size) => {
                sized!(asm, size; cmp R(a), R(b); cset W(to), ne; cneg W(to), W(to), lt);
            }
            Arithmetic::FloatOrder { size, unordered_is_less } => {
                sized!(asm, size; fcmp F(a), F(b); cset W(to), ne);
                if unordered_is_less {
                    a64!(asm; cneg W(to), W(to), lt);
                } else {
                    a64!(asm; cneg W(to), W(to), mi);
                }
            }
        }
    }
}
