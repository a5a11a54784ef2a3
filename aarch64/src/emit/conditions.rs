//! Emits tests, as branches or as values.

use seaway_compiler::ir::Binary;

use super::Emitter;
use crate::abi::ZERO;
use crate::asm::{Alu, Cond, Label, Right, Size, When};
use crate::machine::{ClassCheck, Condition};
use crate::regalloc::Reg;

pub(super) type Comparison = (Alu, Size, Right, [Reg; 2]);

impl Emitter<'_> {
    /// Goes to `target` if the condition is `sense`, and otherwise falls through.
    pub(super) fn branch_if(&mut self, condition: Condition, sense: bool, regs: &[Reg], target: Label) {
        let mut skip = None;
        if let Some(answer) = condition.answer_for_null() {
            let on_null = if answer == sense { target } else { *skip.insert(self.asm.label()) };
            self.asm.branch(When::Zero(Size::Bits64, regs[0]), on_null);
        }
        if let (Condition::InstanceOf { check: ClassCheck::Secondary, .. }, false) = (condition, sense) {
            self.flags = None;
            self.check_secondary(regs[0], regs[1], Some(target));
        } else {
            let holds = self.test(condition, regs);
            self.asm.branch(if sense { holds } else { !holds }, target);
        }
        if let Some(skip) = skip {
            self.asm.bind(skip);
        }
    }

    pub(super) fn set(&mut self, condition: Condition, sense: bool, result: Reg, regs: &[Reg]) {
        let skip = condition.answer_for_null().map(|answer| {
            let skip = self.asm.label();
            self.asm.move_bits(Size::Bits32, result, (answer == sense).into());
            self.asm.branch(When::Zero(Size::Bits64, regs[0]), skip);
            skip
        });
        let holds = self.test(condition, regs);
        self.asm.set(result, if sense { holds } else { !holds });
        self.flags = None;
        if let Some(skip) = skip {
            self.asm.bind(skip);
        }
    }

    pub(super) fn select(
        &mut self,
        condition: Condition,
        sense: bool,
        is_zero: [bool; 2],
        increments: bool,
        regs: &[Reg],
    ) {
        let mut rest = regs[1..].iter();
        let [a, b] = is_zero.map(|is_zero| if is_zero { ZERO } else { *rest.next().expect("a choice") });
        let holds = self.test(condition, rest.as_slice());
        let takes_first = if sense { holds } else { !holds };
        if increments {
            self.asm.select_or_increment(regs[0], takes_first, a, b);
        } else {
            self.asm.select(regs[0], takes_first, a, b);
        }
        self.flags = self.flags.filter(|flags| !flags.3.contains(&regs[0]));
    }

    /// Does all of a test but its last branch. The object of a class test is not null.
    fn test(&mut self, condition: Condition, regs: &[Reg]) -> When {
        let (a, earlier) = (regs[0], self.flags.take());
        match condition {
            Condition::Zero(size) => When::Zero(size, a),
            Condition::BitClear(bit) => When::BitClear(a, bit),
            Condition::Flags(op, size, right, cond) => {
                self.flags = Some((op, size, right, [a, regs[regs.len() - 1]]));
                if self.flags != earlier {
                    self.asm.alu(op, size, ZERO, regs, right);
                }
                cond.into()
            }
            Condition::Both { first: (size, right, when), second: (its_size, constant, cond) } => {
                let (first, second) = regs.split_at(if matches!(right, Right::Immediate(_)) { 1 } else { 2 });
                self.asm.alu(Alu::Compare, size, ZERO, first, right);
                self.asm.compare_if(when, its_size, second, constant, cond);
                cond.into()
            }
            Condition::FloatFlags(size, cond) => {
                match *regs {
                    [_, b] => sized!(self.asm, size; fcmp F(a), F(b)),
                    _ => sized!(self.asm, size; fcmp F(a), 0.0),
                }
                cond.into()
            }
            Condition::InstanceOf { check, .. } => {
                self.check_class(check, a, regs[1]);
                Cond::Eq.into()
            }
            Condition::CanStore { .. } => {
                self.check_element(a, regs[1]);
                Cond::Eq.into()
            }
            Condition::IsArray => self.is_array(a),
            Condition::Class(test, _) => self.class_test(test, regs),
            Condition::Overflows(op, size) => self.check_overflow(op, size, a, regs[1]).into(),
        }
    }

    fn check_overflow(&mut self, op: Binary, size: Size, a: Reg, b: Reg) -> Cond {
        match (op, size) {
            (Binary::Add, _) => sized!(self.asm, size; cmn R(a), R(b)),
            (Binary::Sub, _) => sized!(self.asm, size; cmp R(a), R(b)),
            (_, Size::Bits32) => a64!(self.asm; smull x8, W(a), W(b); cmp x8, w8, sxtw),
            (_, Size::Bits64) => a64!(self.asm; mul x8, X(a), X(b); smulh x9, X(a), X(b); cmp x9, x8, asr 63),
        }
        if op == Binary::Mul { Cond::Ne } else { Cond::Vs }
    }
}
