//! Points and intervals in the linear order of the code.

use super::{Block, Inst};

/// Just before or just after an instruction, in the linear order of the code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct ProgramPoint(u32);

impl ProgramPoint {
    pub(super) fn before(inst: Inst) -> ProgramPoint {
        ProgramPoint(2 * inst.0)
    }

    pub(super) fn after(inst: Inst) -> ProgramPoint {
        ProgramPoint(2 * inst.0 + 1)
    }

    pub(super) fn next_inst(self) -> Inst {
        Inst(self.0.div_ceil(2))
    }
}

/// The interval of the linear order outside which a value is dead. It may have holes.
#[derive(Clone, Copy)]
pub(super) struct Lifetime {
    pub(super) block: Block,
    pub(super) start: ProgramPoint,
    pub(super) end: ProgramPoint,
}

pub(super) const NO_BLOCK: Block = Block(u32::MAX);
