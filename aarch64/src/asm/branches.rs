//! Conditional branches of any length.

use std::ops::Not;

use super::{Assembler, Label, Size};
use crate::regalloc::{Reg, RegClass};

/// How long the code's branches are allowed to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reach {
    /// Every conditional branch is one instruction.
    Within32KiB,
    /// A bit test skips over a plain branch. The VM installs nothing larger.
    Within1MiB,
}

/// A condition on the flags.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cond {
    Eq,
    Ne,
    Hs,
    Lo,
    Mi,
    Pl,
    Hi,
    Ls,
    Ge,
    Lt,
    Gt,
    Le,
    Vs,
    Vc,
}

/// Expands `$emit!(name)` for the name of a condition, since dynasm takes none at run time.
macro_rules! with_name {
    ($cond:expr, $emit:ident) => {
        match $cond {
            Cond::Eq => $emit!(eq),
            Cond::Ne => $emit!(ne),
            Cond::Hs => $emit!(hs),
            Cond::Lo => $emit!(lo),
            Cond::Mi => $emit!(mi),
            Cond::Pl => $emit!(pl),
            Cond::Hi => $emit!(hi),
            Cond::Ls => $emit!(ls),
            Cond::Ge => $emit!(ge),
            Cond::Lt => $emit!(lt),
            Cond::Gt => $emit!(gt),
            Cond::Le => $emit!(le),
            Cond::Vs => $emit!(vs),
            Cond::Vc => $emit!(vc),
        }
    };
}

impl Not for Cond {
    type Output = Cond;

    fn not(self) -> Cond {
        use Cond::*;
        match self {
            Eq => Ne,
            Ne => Eq,
            Hs => Lo,
            Lo => Hs,
            Mi => Pl,
            Pl => Mi,
            Hi => Ls,
            Ls => Hi,
            Ge => Lt,
            Lt => Ge,
            Gt => Le,
            Le => Gt,
            Vs => Vc,
            Vc => Vs,
        }
    }
}

/// What one branch instruction can test.
#[derive(Clone, Copy, Debug)]
pub(crate) enum When {
    Flags(Cond),
    Zero(Size, Reg),
    NotZero(Size, Reg),
    BitClear(Reg, u32),
    BitSet(Reg, u32),
}

impl From<Cond> for When {
    fn from(cond: Cond) -> When {
        When::Flags(cond)
    }
}

impl Not for When {
    type Output = When;

    fn not(self) -> When {
        match self {
            When::Flags(cond) => When::Flags(!cond),
            When::Zero(size, reg) => When::NotZero(size, reg),
            When::NotZero(size, reg) => When::Zero(size, reg),
            When::BitClear(reg, bit) => When::BitSet(reg, bit),
            When::BitSet(reg, bit) => When::BitClear(reg, bit),
        }
    }
}

impl Assembler<'_> {
    pub(crate) fn jump(&mut self, target: Label) {
        a64!(self; b =>target);
    }

    pub(crate) fn branch(&mut self, when: impl Into<When>, target: Label) {
        let when = when.into();
        let its_reach = match when {
            When::BitClear(..) | When::BitSet(..) => Reach::Within32KiB,
            _ => Reach::Within1MiB,
        };
        if self.reach <= its_reach {
            self.short_branch(when, target);
        } else {
            let over = self.label();
            self.short_branch(!when, over);
            self.jump(target);
            self.bind(over);
        }
    }

    fn short_branch(&mut self, when: When, target: Label) {
        macro_rules! branch_if {
            ($name:ident) => { a64!(self; b.$name =>target) };
        }
        match when {
            When::Flags(cond) => with_name!(cond, branch_if),
            When::Zero(size, reg) => sized!(self, size; cbz R(reg), =>target),
            When::NotZero(size, reg) => sized!(self, size; cbnz R(reg), =>target),
            When::BitClear(reg, bit) => a64!(self; tbz X(reg), bit, =>target),
            When::BitSet(reg, bit) => a64!(self; tbnz X(reg), bit, =>target),
        }
    }

    /// Makes `to` 1 if the test holds, else 0.
    pub(crate) fn set(&mut self, to: Reg, when: impl Into<When>) {
        macro_rules! set_if {
            ($name:ident) => { a64!(self; cset W(to), $name) };
        }
        with_name!(self.in_flags(when.into()), set_if);
    }

    /// Makes `to` the same as `a` if the test holds, else as `b`.
    pub(crate) fn select(&mut self, to: Reg, when: impl Into<When>, a: Reg, b: Reg) {
        macro_rules! select_if {
            ($name:ident) => {
                match to.class() {
                    RegClass::General => a64!(self; csel X(to), X(a), X(b), $name),
                    RegClass::Float => a64!(self; fcsel D(to), D(a), D(b), $name),
                }
            };
        }
        with_name!(self.in_flags(when.into()), select_if);
    }

    /// Makes `to` the same as `a` if the test holds, else one more than `b`.
    pub(crate) fn select_or_increment(&mut self, to: Reg, when: When, a: Reg, b: Reg) {
        macro_rules! select_if {
            ($name:ident) => { a64!(self; csinc X(to), X(a), X(b), $name) };
        }
        with_name!(self.in_flags(when), select_if);
    }

    /// Compares a register with a constant, or else with a second, if `when` holds. Otherwise `cond` becomes false.
    pub(crate) fn compare_if(
        &mut self,
        when: Cond,
        size: Size,
        regs: &[Reg],
        constant: Option<i8>,
        cond: Cond,
    ) {
        let (a, magnitude) = (regs[0], u32::from(constant.unwrap_or(0).unsigned_abs()));
        let flags: u32 = match cond {
            Cond::Eq | Cond::Hs | Cond::Mi | Cond::Hi | Cond::Lt | Cond::Le | Cond::Vs => 0b0000,
            Cond::Ne | Cond::Gt => 0b0100,
            Cond::Lo | Cond::Ls => 0b0010,
            Cond::Pl | Cond::Ge => 0b1000,
            Cond::Vc => 0b0001,
        };
        macro_rules! compare_if {
            ($name:ident) => {
                match constant {
                    None => sized!(self, size; ccmp R(a), R(regs[1]), flags, $name),
                    Some(..0) => sized!(self, size; ccmn R(a), magnitude, flags, $name),
                    Some(_) => sized!(self, size; ccmp R(a), magnitude, flags, $name),
                }
            };
        }
        with_name!(when, compare_if);
    }

    fn in_flags(&mut self, when: When) -> Cond {
        match when {
            When::Flags(cond) => return cond,
            When::Zero(size, reg) | When::NotZero(size, reg) => sized!(self, size; cmp RSP(reg), 0),
            When::BitClear(reg, bit) | When::BitSet(reg, bit) => a64!(self; tst X(reg), 1 << bit),
        }
        if matches!(when, When::Zero(..) | When::BitClear(..)) { Cond::Eq } else { Cond::Ne }
    }
}
