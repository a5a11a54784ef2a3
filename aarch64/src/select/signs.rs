//! Selects `Math.copySign`, whose bytecode combines the bits of two floats as integers.

use seaway_compiler::ir::{Binary, NodeId, Op, Unary};

use super::Selector;
use crate::asm::Literal;
use crate::machine::{Arithmetic, Instruction};
use crate::regalloc::Operand;

impl Selector<'_> {
    /// The current node makes a float of some bits. Says whether it could do so within the float registers.
    pub(super) fn copy_sign(&mut self, bits: NodeId) -> bool {
        let (Op::Binary(Binary::Or), &[a, b]) = (self.graph.op(bits), self.graph.inputs(bits)) else {
            return false;
        };
        let (size, content) = (self.size(self.node), self.content(self.node));
        let sign = 1u64 << (size.bits() - 1);
        let masked = |node, wanted: u64| {
            let (whole, mask) = self.graph.as_binary_with(Binary::And, node)?;
            let is_reinterpreted = matches!(self.graph.op(whole), Op::Unary(Unary::Reinterpret(_)));
            (is_reinterpreted && size.truncate(mask) == wanted).then(|| self.graph.value_of(whole))
        };
        let Some((signed, rest)) = masked(a, sign).map(|it| (it, b)).or(masked(b, sign).map(|it| (it, a)))
        else {
            return false;
        };
        let magnitude = match (masked(rest, sign - 1), self.graph.integer(rest)) {
            (Some(magnitude), _) => self.value(magnitude),
            (_, Some(constant @ 0..)) => self.constant(Literal::Bits(size, constant as u64), content),
            _ => return false,
        };
        let mask = self.constant(Literal::Bits(size, sign), content);
        let result = Operand::def(self.result()).reusing(1);
        let operands = [result, Operand::read(magnitude), self.read(signed), Operand::read(mask)];
        self.push(Instruction::Compute(Arithmetic::InsertBits), &operands);
        true
    }
}
