//! Selects arithmetic, folding constants, shifts, extensions and products into their users.

use seaway_compiler::ir::{Binary, NodeId, Op, Unary};
use seaway_vm::Kind;

use super::{Operands, Selector, integer};
use crate::asm::{Alu, Right, Shift, Size};
use crate::machine::{Arithmetic, Instruction};
use crate::regalloc::{Content, Operand, VReg};

/// The last operand of an [`Alu`] instruction: its form, and the node that it needs in a register.
pub(super) type RightOperand = (Right, Option<NodeId>);

impl Selector<'_> {
    pub(super) fn compute_into(&mut self, result: VReg, op: Arithmetic, inputs: &[VReg]) {
        let classes_agree = self.function.content(result).class() == self.function.content(inputs[0]).class();
        let mut operands = Operands::new();
        operands.push(match op {
            Arithmetic::Copy if classes_agree => Operand::def(result).preferring(1),
            _ => Operand::def(result),
        });
        operands.extend(inputs.iter().copied().map(Operand::read));
        self.push(Instruction::Compute(op), &operands);
    }

    /// An integer that no node stands for.
    pub(super) fn intermediate(&mut self, size: Size, op: Arithmetic, inputs: &[VReg]) -> VReg {
        let result = self.function.value(integer(size));
        self.compute_into(result, op, inputs);
        result
    }

    /// Makes the current node's value.
    pub(super) fn compute(&mut self, op: Arithmetic, inputs: &[NodeId]) {
        let inputs: smallvec::SmallVec<[VReg; 3]> = inputs
            .iter()
            .map(
                |&input| {
                    if matches!(op, Arithmetic::Copy) { self.value(input) } else { self.low_half(input) }
                },
            )
            .collect();
        let result = self.result();
        self.compute_into(result, op, &inputs);
    }

    pub(super) fn unary(&mut self, op: Unary, a: NodeId) {
        let (from, to) = (self.size(a), self.size(self.node));
        let low_bits = |width, signed| Arithmetic::Extract { size: to, low: 0, width, signed };
        let op = match (op, self.is_float(a)) {
            (Unary::Reinterpret(_), false) if self.copy_sign(a) => return,
            (Unary::Reinterpret(_), _) => Arithmetic::Copy,
            (Unary::Convert(Kind::Float | Kind::Double), true) if from == to => Arithmetic::Copy,
            (Unary::Convert(Kind::Float | Kind::Double), true) => Arithmetic::ResizeFloat(to),
            (Unary::Convert(Kind::Float | Kind::Double), false) => Arithmetic::IntegerToFloat { from, to },
            (Unary::Convert(_), true) => Arithmetic::FloatToInteger { from, to },
            (Unary::Convert(Kind::Boolean), false) => low_bits(1, false),
            (Unary::Convert(Kind::Byte), false) => low_bits(8, true),
            (Unary::Convert(Kind::Char), false) => low_bits(16, false),
            (Unary::Convert(Kind::Short), false) => low_bits(16, true),
            (Unary::Convert(Kind::Long), false) if from != to => low_bits(32, true),
            (Unary::Convert(_), false) => Arithmetic::Copy,
            (Unary::FloatToHalf, _) => {
                return self.through_half([Arithmetic::FloatToHalf, Arithmetic::ShortFromVector], a);
            }
            (Unary::HalfToFloat, _) => {
                return self.through_half([Arithmetic::IntToVector, Arithmetic::HalfToFloat], a);
            }
            (_, true) => Arithmetic::FloatUnary(op, to),
            (Unary::Neg, false) => Arithmetic::Negate(to),
            (Unary::BitCount, false) => return self.count_bits(a),
            (_, false) => Arithmetic::IntegerUnary(op, from),
        };
        self.compute(op, &[a]);
    }

    /// Between the two steps the half is in a float register.
    fn through_half(&mut self, [first, second]: [Arithmetic; 2], a: NodeId) {
        let (half, value, result) = (self.function.value(Content::Double), self.value(a), self.result());
        self.compute_into(half, first, &[value]);
        self.compute_into(result, second, &[half]);
    }

    /// Only the vector unit can.
    fn count_bits(&mut self, a: NodeId) {
        let [bits, count] = [(); 2].map(|()| self.function.value(Content::Double));
        let transfer = if self.size(a) == Size::Bits32 { Arithmetic::IntToVector } else { Arithmetic::Copy };
        let (value, result) = (self.value(a), self.result());
        self.compute_into(bits, transfer, &[value]);
        self.compute_into(count, Arithmetic::CountBits, &[bits]);
        self.compute_into(result, Arithmetic::Copy, &[count]);
    }

    pub(super) fn binary(&mut self, op: Binary, a: NodeId, b: NodeId) {
        let size = self.size(self.node);
        if self.is_float(a) {
            return self.compute(Arithmetic::FloatBinary(op, size), &[a, b]);
        }
        let is_commutative = matches!(op, Binary::Add | Binary::Mul | Binary::And | Binary::Or | Binary::Xor);
        let (a, b) = if is_commutative && self.graph.integer(a).is_some() { (b, a) } else { (a, b) };
        match op {
            Binary::Add if self.is_folded_comparison(b) => self.increment_if(a, b),
            Binary::Add if self.is_folded_comparison(a) && self.graph.integer(b).is_none() => {
                self.increment_if(b, a)
            }
            Binary::Xor if self.graph.integer(b) == Some(1) && self.is_fusible(a) => {
                self.materialize_test(a, false)
            }
            Binary::Add => match (self.folded_product(a), self.folded_product(b)) {
                (_, Some([x, y])) => self.compute(Arithmetic::MultiplyAdd(size), &[x, y, a]),
                (Some([x, y]), _) if self.graph.integer(b).is_none() => {
                    self.compute(Arithmetic::MultiplyAdd(size), &[x, y, b]);
                }
                _ => self.alu(Alu::Add, a, b),
            },
            Binary::Sub if self.is_zero(a) => self.compute(Arithmetic::Negate(size), &[b]),
            Binary::Sub => match self.folded_product(b) {
                Some([x, y]) => self.compute(Arithmetic::MultiplySubtract(size), &[x, y, a]),
                None => self.alu(Alu::Sub, a, b),
            },
            Binary::Mul => self.multiply(a, b),
            Binary::And => self.and(a, b),
            Binary::Or => self.alu(Alu::Or, a, b),
            Binary::Xor if self.graph.integer(b) == Some(-1) => self.compute(Arithmetic::Not(size), &[a]),
            Binary::Xor => self.alu(Alu::Xor, a, b),
            Binary::Shl => self.shift(Shift::Left, a, b),
            Binary::Shr => self.shift(Shift::Right, a, b),
            Binary::Ushr => self.shift(Shift::RightUnsigned, a, b),
            Binary::RotateRight => self.shift(Shift::Rotate, a, b),
            Binary::Max if self.is_zero(b) => self.compute(Arithmetic::AtLeastZero(size), &[a]),
            Binary::Min | Binary::Max => self.compute(Arithmetic::Extremum(op, size), &[a, b]),
            Binary::MulHigh => self.compute(Arithmetic::MultiplyHigh, &[a, b]),
            Binary::UnsignedMulHigh => self.compute(Arithmetic::UnsignedMultiplyHigh, &[a, b]),
            Binary::UnsignedDiv => self.compute(Arithmetic::UnsignedDivide(size), &[a, b]),
            Binary::Div => unreachable!("integers have Quotient"),
        }
    }

    pub(super) fn order(&mut self, unordered: i8, a: NodeId, b: NodeId) {
        let size = self.size(a);
        let op = if self.is_float(a) {
            Arithmetic::FloatOrder { size, unordered_is_less: unordered < 0 }
        } else {
            Arithmetic::IntegerOrder(size)
        };
        self.compute(op, &[a, b]);
    }

    fn alu(&mut self, op: Alu, a: NodeId, b: NodeId) {
        let (left, (right, register), _) = self.arrange(op, a, b, op != Alu::Sub);
        let op = Arithmetic::Alu(op, self.size(self.node), right);
        match register {
            Some(register) => self.compute(op, &[left, register]),
            None => self.compute(op, &[left]),
        }
    }

    /// Puts on the right whichever operand folds there. The flag says that they were swapped.
    pub(super) fn arrange(
        &self,
        op: Alu,
        a: NodeId,
        b: NodeId,
        may_swap: bool,
    ) -> (NodeId, RightOperand, bool) {
        if let Some(right) = self.folded_right(op, b) {
            return (a, right, false);
        }
        if may_swap && let Some(right) = self.folded_right(op, a) {
            return (b, right, true);
        }
        (a, (Right::REGISTER, Some(b)), false)
    }

    pub(super) fn folded_right(&self, op: Alu, node: NodeId) -> Option<RightOperand> {
        if let Some(value) = self.graph.integer(node) {
            return op.takes(self.size(node), value).then_some((Right::Immediate(value), None));
        }
        if let Some((shift, amount, shifted)) =
            self.folded_shift(node).filter(|it| it.0 != Shift::Rotate || op.is_logical())
        {
            let is_scaled = shift == Shift::Left && amount <= 4 && !op.is_logical() && self.can_fold(shifted);
            return Some(match self.graph.widened_int(shifted) {
                Some(int) if is_scaled => (Right::SignExtended(amount), Some(int)),
                _ => (Right::Shifted(shift, amount), Some(shifted)),
            });
        }
        let int = self.graph.widened_int(node)?;
        (!op.is_logical() && self.can_fold(node)).then_some((Right::SignExtended(0), Some(int)))
    }

    fn folded_shift(&self, node: NodeId) -> Option<(Shift, u32, NodeId)> {
        let shift = match self.graph.op(node) {
            Op::Binary(Binary::Shl) => Shift::Left,
            Op::Binary(Binary::Shr) => Shift::Right,
            Op::Binary(Binary::Ushr) => Shift::RightUnsigned,
            Op::Binary(Binary::RotateRight) => Shift::Rotate,
            _ => return None,
        };
        let amount = self.graph.integer(self.graph.right_of(node))? as u32 % self.size(node).bits();
        self.can_fold(node).then_some((shift, amount, self.graph.left_of(node)))
    }

    fn folded_product(&self, node: NodeId) -> Option<[NodeId; 2]> {
        let folds = self.graph.op(node) == Op::Binary(Binary::Mul) && self.can_fold(node);
        folds.then(|| [self.graph.left_of(node), self.graph.right_of(node)])
    }

    fn multiply(&mut self, a: NodeId, b: NodeId) {
        let size = self.size(self.node);
        let factor = self.graph.integer(b).map(|factor| size.truncate(factor));
        match (factor, self.graph.widened_int(a).zip(self.graph.widened_int(b))) {
            (Some(factor), _) if factor.is_power_of_two() => {
                self.compute(Arithmetic::ShiftBy(Shift::Left, size, factor.ilog2()), &[a]);
            }
            (Some(factor), _) if factor.wrapping_sub(1).is_power_of_two() => {
                let shifted = Right::Shifted(Shift::Left, (factor - 1).ilog2());
                self.compute(Arithmetic::Alu(Alu::Add, size, shifted), &[a, a]);
            }
            (_, Some((a, b))) => self.compute(Arithmetic::MultiplyWide, &[a, b]),
            _ => self.compute(Arithmetic::Multiply(size), &[a, b]),
        }
    }

    /// A mask of low bits can take in the shift or extension before it.
    fn and(&mut self, a: NodeId, b: NodeId) {
        let size = self.size(self.node);
        let low_mask = self.graph.integer(b).filter(|&mask| mask > 0 && mask & mask.wrapping_add(1) == 0);
        let Some(width) = low_mask.map(i64::count_ones) else { return self.alu(Alu::And, a, b) };
        if self.load_unsigned(a, width) {
            return;
        }
        let field = match self.folded_shift(a) {
            Some((Shift::Right | Shift::RightUnsigned, low, whole)) if low + width <= size.bits() => {
                Some((low, whole))
            }
            _ if width <= 32 && self.can_fold(a) => self.graph.widened_int(a).map(|int| (0, int)),
            _ => None,
        };
        match field {
            Some((low, whole)) => {
                self.compute(Arithmetic::Extract { size, low, width, signed: false }, &[whole])
            }
            None => self.alu(Alu::And, a, b),
        }
    }

    fn shift(&mut self, shift: Shift, a: NodeId, count: NodeId) {
        let size = self.size(self.node);
        match self.graph.integer(count) {
            Some(count) => self.compute(Arithmetic::ShiftBy(shift, size, count as u32 % size.bits()), &[a]),
            None => self.compute(Arithmetic::Shift(shift, size), &[a, count]),
        }
    }
}
