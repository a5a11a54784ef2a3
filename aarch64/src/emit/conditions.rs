//! Emits tests, as branches or as values.

use seaway_vm::code::Stub;

use super::Emitter;
use crate::abi::{X8, X9, X30, ZERO};
use crate::asm::{Cell, Cond, Label, Size, When};
use crate::machine::{ClassCheck, Condition};
use crate::regalloc::Reg;

impl Emitter<'_> {
    /// Goes to `target` if the condition is `sense`, and otherwise falls through.
    pub(super) fn branch_if(&mut self, condition: Condition, sense: bool, regs: &[Reg], target: Label) {
        let mut skip = None;
        if let Some(answer) = condition.answer_for_null() {
            let on_null = if answer == sense { target } else { *skip.insert(self.asm.label()) };
            self.asm.branch(When::Zero(Size::Bits64, regs[0]), on_null);
        }
        let holds = self.test(condition, regs);
        self.asm.branch(if sense { holds } else { !holds }, target);
        skip.into_iter().for_each(|skip| self.asm.bind(skip));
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
        skip.into_iter().for_each(|skip| self.asm.bind(skip));
    }

    /// Does all of a test but its last branch. The object of a class test is not null.
    fn test(&mut self, condition: Condition, regs: &[Reg]) -> When {
        let a = regs[0];
        match condition {
            Condition::Zero(size) => When::Zero(size, a),
            Condition::BitClear(bit) => When::BitClear(a, bit),
            Condition::Flags(op, size, right, cond) => {
                self.asm.alu(op, size, ZERO, regs, right);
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
        }
    }

    fn check_class(&mut self, check: ClassCheck, object: Reg, class: Reg) {
        self.may_fault();
        match check {
            ClassCheck::Exact => {
                self.asm.load_header_class(X8, object);
                sized!(self.asm, self.asm.class_size(); cmp R(X8), R(class));
            }
            ClassCheck::Primary(offset, size) => {
                self.asm.load_class(X8, object, X9);
                self.asm.load(Cell::Full(size), X8, X8, offset);
                sized!(self.asm, size; cmp R(X8), R(class));
            }
            ClassCheck::Secondary => {
                self.asm.load_class(X8, object, X9);
                self.asm.load(Cell::WORD, X9, X8, self.runtime.klass.secondary_super_cache);
                self.scan_unless_equal(X9, class);
            }
        }
    }

    fn check_element(&mut self, value: Reg, array: Reg) {
        let klass = self.runtime.klass;
        self.asm.load_class(X9, array, X8);
        self.asm.load(Cell::WORD, X9, X9, klass.element_klass);
        self.asm.load_class(X8, value, X30);
        self.asm.load(Cell::INT, X30, X9, klass.super_check_offset);
        a64!(self.asm; ldr x30, [x8, x30]);
        self.scan_unless_equal(X30, X9);
    }

    /// Sets the flags to equal if `found` is `class`, or else if the class in x8 has it as a secondary supertype.
    fn scan_unless_equal(&mut self, found: Reg, class: Reg) {
        a64!(self.asm; cmp X(found), X(class));
        self.with_slow_path(
            |this, slow| this.asm.branch(Cond::Ne, slow),
            move |this, _| {
                this.asm.copy(X9, class);
                this.asm.call_stub(Stub::ScanSecondarySupers, None);
            },
        );
    }
}
