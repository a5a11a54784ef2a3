//! The integer instructions whose last operand may be an immediate or a shifted register.

use dynasmrt::aarch64::{encode_logical_immediate_32bit, encode_logical_immediate_64bit};

use super::{Assembler, Size};
use crate::abi::{SP, X9, X30, ZERO};
use crate::regalloc::Reg;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Alu {
    Add,
    Sub,
    And,
    Or,
    Xor,
    /// A subtraction that sets the flags.
    Compare,
    /// An `And` that sets the flags.
    Test,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shift {
    Left,
    Right,
    RightUnsigned,
    /// Never of another instruction's operand.
    Rotate,
}

/// The form of an [`Alu`] instruction's last operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Right {
    /// One that [`Alu::takes`].
    Immediate(i64),
    Shifted(Shift, u32),
    /// An int, extended to a long and shifted left by up to four. Not for the logical operations.
    SignExtended(u32),
}

impl Right {
    pub(crate) const REGISTER: Right = Right::Shifted(Shift::Left, 0);
}

impl Alu {
    pub(crate) fn is_logical(self) -> bool {
        matches!(self, Alu::And | Alu::Or | Alu::Xor | Alu::Test)
    }

    /// Whether the value can be its immediate.
    pub(crate) fn takes(self, size: Size, value: i64) -> bool {
        if self.is_logical() {
            return is_logical_immediate(size, value as u64);
        }
        let magnitude = value.unsigned_abs();
        magnitude & !0xfff == 0 || magnitude & !0xff_f000 == 0
    }
}

pub(super) fn is_logical_immediate(size: Size, bits: u64) -> bool {
    match size {
        Size::Bits32 => encode_logical_immediate_32bit(bits as u32).is_some(),
        Size::Bits64 => encode_logical_immediate_64bit(bits).is_some(),
    }
}

impl Assembler<'_> {
    /// `operands` has the left one and, unless it is an immediate, the right one.
    pub(crate) fn alu(&mut self, op: Alu, size: Size, to: Reg, operands: &[Reg], right: Right) {
        let a = operands[0];
        match right {
            Right::Immediate(value) if op.is_logical() => {
                self.logical_immediate(op, size, to, a, value as u64)
            }
            Right::Immediate(value) => self.arithmetic_immediate(op, size, to, a, value),
            Right::Shifted(shift, amount) => self.shifted(op, size, [to, a, operands[1]], shift, amount),
            Right::SignExtended(scale) => match (op, operands[1]) {
                (Alu::Add, b) => a64!(self; add XSP(to), XSP(a), W(b), sxtw scale),
                (Alu::Sub, b) => a64!(self; sub XSP(to), XSP(a), W(b), sxtw scale),
                (Alu::Compare, b) => a64!(self; subs X(to), XSP(a), W(b), sxtw scale),
                _ => unreachable!("{op:?} cannot extend"),
            },
        }
    }

    /// `to = from + value`, where either may be sp. It may use x9, or else x30, if they are the same or `to` is sp.
    pub(crate) fn add_offset(&mut self, to: Reg, from: Reg, value: i64) {
        if Alu::Add.takes(Size::Bits64, value) {
            self.arithmetic_immediate(Alu::Add, Size::Bits64, to, from, value);
        } else if value.unsigned_abs() < 1 << 24 {
            self.add_offset(to, from, value - value % 4096);
            self.add_offset(to, to, value % 4096);
        } else {
            let scratch = [to, X9, X30].into_iter().find(|&it| it != from && it != SP).expect("one differs");
            self.move_bits(Size::Bits64, scratch, value as u64);
            a64!(self; add XSP(to), XSP(from), X(scratch), uxtx);
        }
    }

    /// Compares with a value that [`Alu::takes`].
    pub(crate) fn compare_with(&mut self, size: Size, reg: Reg, value: i64) {
        self.arithmetic_immediate(Alu::Compare, size, ZERO, reg, value);
    }

    pub(crate) fn shift(&mut self, shift: Shift, size: Size, to: Reg, from: Reg, amount: u32) {
        match shift {
            Shift::Left => sized!(self, size; lsl R(to), R(from), amount),
            Shift::Right => sized!(self, size; asr R(to), R(from), amount),
            Shift::RightUnsigned => sized!(self, size; lsr R(to), R(from), amount),
            Shift::Rotate => sized!(self, size; extr R(to), R(from), R(from), amount),
        }
    }

    fn shifted(&mut self, op: Alu, size: Size, [to, a, b]: [Reg; 3], shift: Shift, amount: u32) {
        macro_rules! emit {
            ($name:ident) => {
                match shift {
                    Shift::Left => sized!(self, size; $name R(to), R(a), R(b), lsl amount),
                    Shift::Right => sized!(self, size; $name R(to), R(a), R(b), asr amount),
                    Shift::RightUnsigned => sized!(self, size; $name R(to), R(a), R(b), lsr amount),
                    Shift::Rotate => unreachable!("only a logical operation rotates its operand"),
                }
            };
            ($name:ident, may_rotate) => {
                match shift {
                    Shift::Rotate => sized!(self, size; $name R(to), R(a), R(b), ror amount),
                    _ => emit!($name),
                }
            };
        }
        match op {
            Alu::Add => emit!(add),
            Alu::Sub => emit!(sub),
            Alu::And => emit!(and, may_rotate),
            Alu::Or => emit!(orr, may_rotate),
            Alu::Xor => emit!(eor, may_rotate),
            Alu::Compare => emit!(subs),
            Alu::Test => emit!(ands, may_rotate),
        }
    }

    /// A negative value takes the opposite instruction, which sets the same flags.
    fn arithmetic_immediate(&mut self, op: Alu, size: Size, to: Reg, from: Reg, value: i64) {
        assert!(op.takes(size, value));
        let magnitude = value.unsigned_abs() as u32;
        let (bits, shift) = if magnitude < 4096 { (magnitude, 0) } else { (magnitude >> 12, 12) };
        match (op, value < 0) {
            (Alu::Add, false) | (Alu::Sub, true) => {
                sized!(self, size; add RSP(to), RSP(from), bits, lsl shift)
            }
            (Alu::Add, true) | (Alu::Sub, false) => {
                sized!(self, size; sub RSP(to), RSP(from), bits, lsl shift)
            }
            (_, false) => sized!(self, size; subs R(to), RSP(from), bits, lsl shift),
            (_, true) => sized!(self, size; adds R(to), RSP(from), bits, lsl shift),
        }
    }

    pub(super) fn logical_immediate(&mut self, op: Alu, size: Size, to: Reg, from: Reg, bits: u64) {
        let low = bits as u32;
        match (op, size) {
            (Alu::And, Size::Bits32) => a64!(self; and WSP(to), W(from), low),
            (Alu::And, Size::Bits64) => a64!(self; and XSP(to), X(from), bits),
            (Alu::Or, Size::Bits32) => a64!(self; orr WSP(to), W(from), low),
            (Alu::Or, Size::Bits64) => a64!(self; orr XSP(to), X(from), bits),
            (Alu::Xor, Size::Bits32) => a64!(self; eor WSP(to), W(from), low),
            (Alu::Xor, Size::Bits64) => a64!(self; eor XSP(to), X(from), bits),
            (_, Size::Bits32) => a64!(self; ands W(to), W(from), low),
            (_, Size::Bits64) => a64!(self; ands X(to), X(from), bits),
        }
    }
}
