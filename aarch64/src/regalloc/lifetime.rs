//! Places and stretches in the linear order of the code.

use super::{Block, Inst};

/// A place in the linear order of the code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Point(u32);

impl Point {
    pub(super) fn before(inst: Inst) -> Point {
        Point(2 * inst.0)
    }

    pub(super) fn after(inst: Inst) -> Point {
        Point(2 * inst.0 + 1)
    }

    pub(super) fn next_inst(self) -> Inst {
        Inst(self.0.div_ceil(2))
    }
}

/// The stretch of the linear order outside which a value is dead. It may have holes.
#[derive(Clone, Copy)]
pub(super) struct Lifetime {
    pub(super) block: Block,
    pub(super) start: Point,
    pub(super) end: Point,
}

pub(super) const NO_BLOCK: Block = Block(u32::MAX);
