//! Selects the tests of `--assert`.

use seaway_compiler::ir::{AssertionId, Op};

use super::{Operands, Selector};
use crate::machine::Instruction;

impl Selector<'_> {
    pub(super) fn assert(&mut self, id: AssertionId) {
        let (assertion, inputs) = (&self.graph.assertions[id], self.graph.values(self.node));
        let test = match (assertion.test, inputs) {
            // That the object is not null may be the belief that is wrong.
            (Op::InstanceOf(bound), &[object]) => self.instance_of(bound, object, true),
            (op, _) => self.perform_on(op, inputs),
        };
        let (mut shown, mut operands) = ([None; 2], Operands::new());
        for (size, &input) in shown.iter_mut().zip(inputs) {
            if !self.is_float(input) {
                *size = Some(self.size(input));
                operands.push(self.read(input));
            }
        }
        operands.extend(test.operands);
        let (condition, expect) = (test.condition, assertion.expect == test.sense);
        self.push(Instruction::Assert { id, condition, expect, shown }, &operands);
    }
}
