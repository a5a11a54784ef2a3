//! Emits tests of classes.

use seaway_compiler::ir::ClassTest;
use seaway_vm::code::Stub;

use super::Emitter;
use crate::abi::{INTERFACE_FLAG_BIT, X8, X9, X30};
use crate::asm::{Cell, Cond, Label, Literal, Size, When};
use crate::machine::{ClassCheck, Condition, Instruction};
use crate::regalloc::{Edit, Reg};

impl Emitter<'_> {
    /// Sets the flags to equal if the object passes.
    pub(super) fn check_class(&mut self, check: ClassCheck, object: Reg, class: Reg) {
        match check {
            ClassCheck::Exact => {
                self.header_class_in_x8(object);
                sized!(self.asm, self.asm.class_size(); cmp R(X8), R(class));
            }
            ClassCheck::Primary(offset, size) => {
                self.header_class_in_x8(object);
                self.asm.decode_class(X8, X9);
                self.asm.load(Cell::Full(size), X8, X8, offset);
                sized!(self.asm, size; cmp R(X8), R(class));
            }
            ClassCheck::Secondary => self.check_secondary(object, class, None),
        }
    }

    /// The same for a secondary supertype. Given `failed`, it goes there in place of setting the flags.
    pub(super) fn check_secondary(&mut self, object: Reg, class: Reg, failed: Option<Label>) {
        self.header_class_in_x8(object);
        self.asm.decode_class(X8, X9);
        self.asm.load(Cell::WORD, X9, X8, self.runtime.klass.secondary_super_cache);
        self.scan_unless_equal(X9, class, failed);
    }

    fn header_class_in_x8(&mut self, object: Reg) {
        if self.class_in_x8 != Some(object) || self.selected().null_check.is_some() {
            self.may_fault();
            self.asm.load_header_class(X8, object);
        }
    }

    /// The object whose class the current instruction has left in x8, whichever way it goes.
    pub(super) fn class_left_in_x8(&self, regs: &[Reg]) -> Option<Reg> {
        let (Instruction::Branch(condition, _) | Instruction::Guard { condition, .. }) =
            self.selected().instruction
        else {
            return None;
        };
        match condition {
            Condition::InstanceOf { check: ClassCheck::Exact, if_null: None } => Some(regs[0]),
            Condition::Zero(_) | Condition::BitClear(_) => self.class_in_x8,
            _ => None,
        }
    }

    pub(super) fn forget_changed_class(&mut self, edits: &[Edit]) {
        let changes = |object: Reg, edit: &Edit| match *edit {
            Edit::Spill { .. } => false,
            Edit::Move { to, .. } | Edit::Reload { to, .. } | Edit::Rematerialize { to, .. } => {
                to == object || to == X8
            }
        };
        self.class_in_x8 = self.class_in_x8.filter(|&object| !edits.iter().any(|edit| changes(object, edit)));
    }

    /// Sets the flags to equal if the array can hold the value.
    pub(super) fn check_element(&mut self, value: Reg, array: Reg) {
        self.asm.load_class(X9, array, X8);
        self.asm.load(Cell::WORD, X9, X9, self.runtime.klass.element_klass);
        self.asm.load_class(X8, value, X30);
        self.check_x8_below_x9();
    }

    pub(super) fn class_test(&mut self, test: ClassTest, regs: &[Reg]) -> When {
        let (klass, mirror, done) = (self.runtime.klass, self.runtime.mirror, self.asm.label());
        // A primitive type has no class structure, and fails the test with zero in the register and the flags unequal.
        let class_of_mirror = |this: &mut Self, to: Reg, from: Reg| {
            this.asm.load(Cell::WORD, to, from, mirror.klass);
            this.asm.compare_with(Size::Bits64, to, 1);
            this.asm.branch(Cond::Lo, done);
        };
        let property = |this: &mut Self, cell, of: Reg, offset| {
            this.asm.load(Cell::WORD, X8, regs[0], mirror.klass);
            this.asm.branch(When::Zero(Size::Bits64, X8), done);
            this.asm.load(cell, X8, of, offset);
        };
        let mut holds = When::Flags(Cond::Eq);
        match test {
            ClassTest::SameClass => {
                self.asm.load_header_class(X8, regs[0]);
                self.asm.load_header_class(X9, regs[1]);
                a64!(self.asm; cmp x8, x9);
            }
            ClassTest::Inherits(class, offset) => {
                self.asm.load_class(X8, regs[0], X9);
                self.asm.load(Cell::WORD, X8, X8, offset);
                self.asm.literal(X30, Literal::Class { class, narrow: false });
                self.asm.load(Cell::WORD, X9, X30, offset);
                a64!(self.asm; cmp x8, x9);
            }
            ClassTest::IsInstance => {
                class_of_mirror(self, X9, regs[1]);
                self.asm.load_class(X8, regs[0], X30);
                self.check_x8_below_x9();
            }
            ClassTest::IsAssignableFrom => {
                a64!(self.asm; cmp X(regs[0]), X(regs[1]));
                self.asm.branch(Cond::Eq, done);
                class_of_mirror(self, X9, regs[0]);
                class_of_mirror(self, X8, regs[1]);
                self.check_x8_below_x9();
            }
            ClassTest::IsPrimitive => {
                self.asm.load(Cell::WORD, X8, regs[0], mirror.klass);
                holds = When::Zero(Size::Bits64, X8);
            }
            ClassTest::IsArray => {
                property(self, Cell::INT, X8, klass.layout_helper);
                holds = When::BitSet(X8, 31);
            }
            ClassTest::IsInterface => {
                property(self, Cell::U16, X8, klass.access_flags);
                holds = When::BitSet(X8, INTERFACE_FLAG_BIT);
            }
            ClassTest::HasArrayClass => {
                property(self, Cell::WORD, regs[0], mirror.array_klass);
                holds = When::NotZero(Size::Bits64, X8);
            }
        }
        self.asm.bind(done);
        holds
    }

    pub(super) fn is_array(&mut self, object: Reg) -> When {
        self.asm.load_class(X8, object, X9);
        self.asm.load(Cell::INT, X8, X8, self.runtime.klass.layout_helper);
        When::BitSet(X8, 31)
    }

    pub(super) fn class_of(&mut self, result: Reg, object: Reg) {
        self.asm.load_class(X8, object, X9);
        self.load_handle(result, X8, self.runtime.klass.mirror);
    }

    fn check_x8_below_x9(&mut self) {
        self.asm.load(Cell::INT, X30, X9, self.runtime.klass.super_check_offset);
        a64!(self.asm; ldr x30, [x8, x30]);
        self.scan_unless_equal(X30, X9, None);
    }

    /// Sets the flags to equal if `found` is `class`, or else if the class in x8 has it as a secondary supertype.
    fn scan_unless_equal(&mut self, found: Reg, class: Reg, failed: Option<Label>) {
        a64!(self.asm; cmp X(found), X(class));
        self.with_slow_path(
            |this, slow| this.asm.branch(Cond::Ne, slow),
            move |this, _| {
                this.asm.copy(X9, class);
                this.asm.call_stub(Stub::ScanSecondarySupers, None);
                if let Some(failed) = failed {
                    this.asm.branch(Cond::Ne, failed);
                }
            },
        );
    }
}
