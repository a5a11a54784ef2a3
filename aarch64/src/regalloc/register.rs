//! Machine registers and sets of them.

use std::fmt;
use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, Sub, SubAssign};

use seaway_vm::code::Register;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RegClass {
    General,
    Float,
}

impl RegClass {
    pub(super) const ALL: [RegClass; 2] = [RegClass::General, RegClass::Float];
}

/// One of x0 to x30 and v0 to v31.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Reg(u8);

impl Reg {
    pub(super) const COUNT: usize = 64;

    /// Carries values of either class from one edit to the next. It never lives across an instruction.
    pub(super) const SCRATCH: Reg = Reg::general(8);

    /// The two registers that belong to edits and to the emitter.
    pub(super) const RESERVED: RegSet = RegSet(0b11 << 8);

    pub(crate) const fn general(number: u8) -> Reg {
        Reg(number)
    }

    pub(crate) const fn float(number: u8) -> Reg {
        Reg(32 + number)
    }

    /// Its number within its class, as instructions encode it.
    pub(crate) const fn number(self) -> u8 {
        self.0 % 32
    }

    pub(crate) const fn class(self) -> RegClass {
        if self.0 < 32 { RegClass::General } else { RegClass::Float }
    }

    pub(super) const fn index(self) -> usize {
        self.0 as usize % Reg::COUNT
    }
}

impl From<Reg> for Register {
    fn from(reg: Reg) -> Register {
        match reg.class() {
            RegClass::General => Register::General(reg.number()),
            RegClass::Float => Register::Float(reg.number()),
        }
    }
}

impl fmt::Debug for Reg {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let prefix = if self.class() == RegClass::General { 'x' } else { 'v' };
        write!(f, "{prefix}{}", self.number())
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct RegSet(u64);

impl RegSet {
    pub(crate) const EMPTY: RegSet = RegSet(0);

    /// What a Java call clobbers.
    pub(crate) const ALL: RegSet = RegSet(u64::MAX);

    /// What a C call clobbers: x0 to x18, x30, v0 to v7 and v16 to v31.
    pub(crate) const C_CALLER_SAVED: RegSet = RegSet(0xffff_00ff_4007_ffff);

    pub(crate) const FLOAT: RegSet = RegSet::of_class(RegClass::Float);

    pub(crate) const fn of(reg: Reg) -> RegSet {
        RegSet(1 << reg.0)
    }

    pub(super) const fn of_class(class: RegClass) -> RegSet {
        match class {
            RegClass::General => RegSet(u32::MAX as u64),
            RegClass::Float => RegSet(!(u32::MAX as u64)),
        }
    }

    pub(crate) const fn contains(self, reg: Reg) -> bool {
        self.0 & (1 << reg.0) != 0
    }

    pub(super) const fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub(super) const fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    pub(super) fn first(self) -> Option<Reg> {
        (!self.is_empty()).then(|| Reg(self.0.trailing_zeros() as u8))
    }

    pub(crate) fn iter(mut self) -> impl Iterator<Item = Reg> {
        std::iter::from_fn(move || {
            let reg = self.first()?;
            self.0 &= self.0 - 1;
            Some(reg)
        })
    }
}

impl From<Reg> for RegSet {
    fn from(reg: Reg) -> RegSet {
        RegSet::of(reg)
    }
}

impl FromIterator<Reg> for RegSet {
    fn from_iter<I: IntoIterator<Item = Reg>>(regs: I) -> RegSet {
        regs.into_iter().fold(RegSet::EMPTY, |set, reg| set | reg)
    }
}

/// Defines an operator and its assigning form, with a set or a single register on the right.
macro_rules! set_operator {
    ($op:ident::$method:ident, $assign_op:ident::$assign:ident, $bits:expr) => {
        impl<T: Into<RegSet>> $op<T> for RegSet {
            type Output = RegSet;

            fn $method(self, other: T) -> RegSet {
                RegSet($bits(self.0, other.into().0))
            }
        }

        impl<T: Into<RegSet>> $assign_op<T> for RegSet {
            fn $assign(&mut self, other: T) {
                *self = self.$method(other);
            }
        }
    };
}

set_operator!(BitOr::bitor, BitOrAssign::bitor_assign, u64::bitor);
set_operator!(BitAnd::bitand, BitAndAssign::bitand_assign, u64::bitand);
set_operator!(Sub::sub, SubAssign::sub_assign, |a: u64, b: u64| a & !b);

impl fmt::Debug for RegSet {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}
