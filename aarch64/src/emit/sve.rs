//! Emits the instructions of SVE.

use seaway_compiler::ir::{Binary, Lane, Test, Unary, VectorOp};

use super::Emitter;
use crate::abi::{X8, Z31, ZERO};
use crate::asm::{Fields, Opcode, Predicate, Size};
use crate::machine::Sve;
use crate::regalloc::Reg;

const ALL: Predicate = Predicate::ALL;

impl Emitter<'_> {
    pub(super) fn sve(&mut self, sve: Sve, lane: Lane, regs: &[Reg]) {
        let (opcode, fields) = match sve {
            Sve::Compute(op) => return self.scalable(op, lane, regs[0], &regs[1..]),
            Sve::Mask(predicate) => return self.asm.mask_from(lane, regs[0], predicate),
            Sve::Load(access, only) => {
                return self.scalable_access(true, access, Some((only, lane)), regs[0], &regs[1..]);
            }
            Sve::Store(access, only) => {
                return self.scalable_access(
                    false,
                    access,
                    Some((only, lane)),
                    regs[access.operands()],
                    regs,
                );
            }
            Sve::Combine(to, op, other) => {
                let opcode = match op {
                    Binary::And => Opcode::AND_PREDICATES,
                    Binary::Or => Opcode::ORR_PREDICATES,
                    _ => Opcode::EOR_PREDICATES,
                };
                return self.asm.sve(opcode, Fields::of(to, to).and(other).under(ALL));
            }
            Sve::Leading(to) => (Opcode::WHILELT, Fields::of(to, ZERO).and(regs[0])),
            Sve::Compare(to, None) => (Opcode::CMPNE_ZERO, Fields::of(to, regs[0]).under(ALL)),
            Sve::Compare(to, Some(test)) => {
                (mirrored(test, lane), Fields::of(to, regs[1]).and(regs[0]).under(ALL))
            }
            Sve::Blend(by) => (Opcode::SEL, Fields::of(regs[0], regs[1]).and(regs[2]).under(by)),
            Sve::CountSet(predicate) => (Opcode::CNTP, Fields::of(regs[0], predicate).under(ALL)),
        };
        self.asm.sve(opcode, fields.lanes(lane));
    }

    /// An operation that updates its first operand has its result in that register.
    fn scalable(&mut self, op: VectorOp, lane: Lane, to: Reg, inputs: &[Reg]) {
        let (asm, is_float) = (&mut self.asm, lane.is_float());
        let [a, b, c] = [0, 1, 2].map(|index| inputs.get(index).copied().unwrap_or(to));
        let (both, one, update) =
            (Fields::of(to, a).and(b), Fields::of(to, a).under(ALL), Fields::of(to, b).under(ALL));
        let either = |integer, float| if is_float { float } else { integer };
        let (opcode, fields) = match op {
            VectorOp::Splat => return asm.splat_scalable(lane, to, a),
            VectorOp::Rotate(bytes) => return asm.rotate_scalable(to, bytes),
            VectorOp::Count(0) => return asm.count_from(lane, to, ZERO),
            VectorOp::Count(first) => {
                asm.move_bits(Size::Bits64, X8, first.into());
                return asm.count_from(lane, to, X8);
            }
            VectorOp::Shift(op, count) => {
                let opcode = match op {
                    Binary::Shl => Opcode::LSL_BY,
                    Binary::Shr => Opcode::ASR_BY,
                    _ => Opcode::LSR_BY,
                };
                return asm.shift_scalable(opcode, lane, [to, a], count.into());
            }
            VectorOp::Convert | VectorOp::Widen { .. } | VectorOp::Narrow { .. } => {
                return self.convert_scalable(op, lane, to, [a, b]);
            }
            // These have no lanes.
            VectorOp::Binary(Binary::And) => return asm.sve(Opcode::AND, both),
            VectorOp::Binary(Binary::Or) => return asm.sve(Opcode::ORR, both),
            VectorOp::Binary(Binary::Xor) => return asm.sve(Opcode::EOR, both),

            VectorOp::Binary(Binary::Add) => (either(Opcode::ADD, Opcode::FADD), both),
            VectorOp::Binary(Binary::Sub) => (either(Opcode::SUB, Opcode::FSUB), both),
            VectorOp::Lookup => (Opcode::TBL, both),
            VectorOp::Binary(Binary::Mul) if is_float => (Opcode::FMUL, both),
            VectorOp::Binary(Binary::Mul) => (Opcode::MUL, update),
            VectorOp::Binary(Binary::Div) => (Opcode::FDIV, update),
            VectorOp::Binary(Binary::Min) => (either(Opcode::SMIN, Opcode::FMIN), update),
            VectorOp::Binary(Binary::Max) => (either(Opcode::SMAX, Opcode::FMAX), update),
            VectorOp::Binary(Binary::Shl) => (Opcode::LSL, update),
            VectorOp::Binary(Binary::Shr) => (Opcode::ASR, update),
            VectorOp::Binary(Binary::Ushr) => (Opcode::LSR, update),
            VectorOp::UnsignedMin => (Opcode::UMIN, update),
            VectorOp::UnsignedMax => (Opcode::UMAX, update),
            VectorOp::AddInOrder => (Opcode::FADDA, update),
            VectorOp::MultiplyAdd => (either(Opcode::MLA, Opcode::FMLA), update.and(c)),
            VectorOp::Dot { signed } => {
                (if signed { Opcode::SDOT } else { Opcode::UDOT }, Fields::of(to, b).and(c))
            }

            VectorOp::Not => (Opcode::NOT, one),
            VectorOp::Unary(Unary::Neg) => (either(Opcode::NEG, Opcode::FNEG), one),
            VectorOp::Unary(Unary::Abs) => (either(Opcode::ABS, Opcode::FABS), one),
            VectorOp::Unary(Unary::BitCount) => (Opcode::CNT, one),
            VectorOp::Unary(Unary::LeadingZeros) => (Opcode::CLZ, one),
            VectorOp::Unary(Unary::ReverseBytes) => (Opcode::REVB, one),
            VectorOp::Unary(Unary::Sqrt) => (Opcode::FSQRT, one),
            VectorOp::Unary(Unary::Floor) => (Opcode::FRINTM, one),
            VectorOp::Unary(Unary::Ceil) => (Opcode::FRINTP, one),
            VectorOp::Unary(Unary::Rint) => (Opcode::FRINTN, one),
            VectorOp::Reduce(Binary::Add) => (Opcode::UADDV, one),
            VectorOp::Reduce(Binary::Min) => (either(Opcode::SMINV, Opcode::FMINV), one),
            VectorOp::Reduce(Binary::Max) => (either(Opcode::SMAXV, Opcode::FMAXV), one),
            VectorOp::Reduce(Binary::And) => (Opcode::ANDV, one),
            VectorOp::Reduce(Binary::Or) => (Opcode::ORV, one),
            VectorOp::Reduce(Binary::Xor) => (Opcode::EORV, one),
            _ => unreachable!("SVE has no {op:?}"),
        };
        asm.sve(opcode, fields.lanes(lane));
    }

    /// SVE converts between floats and doubles in place, with each float in the low half of a double's lane.
    fn convert_scalable(&mut self, op: VectorOp, lane: Lane, to: Reg, [a, b]: [Reg; 2]) {
        let (asm, one) = (&mut self.asm, |to, from| Fields::of(to, from).under(ALL));
        let (wider, narrower) = match lane {
            Lane::I8 => (Lane::I16, lane),
            Lane::I16 => (Lane::I32, Lane::I8),
            Lane::I32 | Lane::F32 => (Lane::I64, Lane::I16),
            Lane::I64 | Lane::F64 => (lane, Lane::I32),
        };
        match (op, lane) {
            (VectorOp::Convert, Lane::I32) => asm.sve(Opcode::SCVTF_SINGLE, one(to, a)),
            (VectorOp::Convert, Lane::I64) => asm.sve(Opcode::SCVTF_DOUBLE, one(to, a)),
            (VectorOp::Convert, Lane::F32) => asm.sve(Opcode::FCVTZS_SINGLE, one(to, a)),
            (VectorOp::Convert, _) => asm.sve(Opcode::FCVTZS_DOUBLE, one(to, a)),
            (VectorOp::Widen { high, .. }, Lane::F32) => {
                asm.sve(if high { Opcode::ZIP2 } else { Opcode::ZIP1 }, Fields::of(to, a).and(a).lanes(lane));
                asm.sve(Opcode::FCVT_UP, one(to, to));
            }
            (VectorOp::Widen { high, signed }, _) => {
                let opcodes = [[Opcode::UUNPKLO, Opcode::UUNPKHI], [Opcode::SUNPKLO, Opcode::SUNPKHI]];
                asm.sve(opcodes[usize::from(signed)][usize::from(high)], Fields::of(to, a).lanes(wider));
            }
            (_, Lane::F64) => {
                asm.sve(Opcode::FCVT_DOWN, one(Z31, a));
                asm.sve(Opcode::FCVT_DOWN, one(to, b));
                asm.sve(Opcode::UZP1, Fields::of(to, Z31).and(to).lanes(narrower));
            }
            _ => asm.sve(Opcode::UZP1, Fields::of(to, a).and(b).lanes(narrower)),
        }
    }
}

/// The comparison that makes a test with its operands swapped.
fn mirrored(test: Test, lane: Lane) -> Opcode {
    match (test, lane.is_float()) {
        (Test::Equal, false) => Opcode::CMPEQ,
        (Test::Less, false) => Opcode::CMPGT,
        (Test::Below, _) => Opcode::CMPHI,
        (Test::Equal, true) => Opcode::FCMEQ,
        (Test::Less, true) => Opcode::FCMGT,
        (Test::LessOrEqual, _) => Opcode::FCMGE,
    }
}
