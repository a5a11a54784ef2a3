//! What an instruction asks of each of its registers.

use super::{Reg, VReg};

/// A value that an instruction needs in a register. One value may be several operands, each fixed elsewhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Operand {
    pub(super) value: VReg,
    pub(super) role: Role,
    pub(super) constraint: Constraint,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Use,
    Def,
    EarlyDef,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Constraint {
    Any,
    Fixed(Reg),
    Reuse(u8),
    Prefer(u8),
}

impl Operand {
    /// A use, read before any def is written. A def may take its register.
    pub(crate) fn read(value: VReg) -> Operand {
        Operand { value, role: Role::Use, constraint: Constraint::Any }
    }

    /// A result, written after every use has been read. It need not be used.
    pub(crate) fn def(value: VReg) -> Operand {
        Operand { value, role: Role::Def, constraint: Constraint::Any }
    }

    /// A result that shares its register with no other operand.
    pub(crate) fn early_def(value: VReg) -> Operand {
        Operand { value, role: Role::EarlyDef, constraint: Constraint::Any }
    }

    /// In exactly this register. Only a use and a def of one instruction may fix the same one.
    pub(crate) fn fixed(self, reg: Reg) -> Operand {
        Operand { constraint: Constraint::Fixed(reg), ..self }
    }

    /// A def in the register of the operand at `index`, which is a use that is not fixed.
    pub(crate) fn reusing(self, index: u8) -> Operand {
        Operand { constraint: Constraint::Reuse(index), ..self }
    }

    /// A def that takes the register of the use at `index` if that is free, so that a copy can be left out.
    pub(crate) fn preferring(self, index: u8) -> Operand {
        Operand { constraint: Constraint::Prefer(index), ..self }
    }

    pub(super) fn fixed_register(self) -> Option<Reg> {
        if let Constraint::Fixed(reg) = self.constraint { Some(reg) } else { None }
    }

    pub(crate) fn value(self) -> VReg {
        self.value
    }

    /// For a def, the index of the use whose register it wants.
    pub(crate) fn tied_use(self) -> Option<usize> {
        let (Constraint::Reuse(index) | Constraint::Prefer(index)) = self.constraint else { return None };
        Some(index.into())
    }

    pub(crate) fn is_use(self) -> bool {
        self.role == Role::Use
    }
}
