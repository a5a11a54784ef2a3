//! How much typeflow, and the parser after it, will do for one method.
//!
//! Their costs are products of sizes that a class file limits one by one, such as blocks times locals. So a method of
//! 64 KB could ask for gigabytes and minutes. No compiler writes one that comes near these limits.

use crate::Bailout;

/// What is left of one resource.
pub(super) struct Budget {
    left: usize,
    excess: &'static str,
}

impl Budget {
    /// A unit for each run that a handler is tested against.
    pub(super) const HANDLER_TESTS: Budget = Budget { left: 1 << 27, excess: "it has too many handlers" };
    /// The edges from a run of instructions to a handler or a successor.
    pub(super) const EDGES: Budget =
        Budget { left: 1 << 20, excess: "it has too many edges to handlers or from subroutines" };
    /// Subroutines that call subroutines can ask for exponentially many copies.
    pub(super) const BLOCKS: Budget = Budget { left: 200_000, excess: "its subroutines nest too deeply" };
    /// In the entry states of all blocks.
    pub(super) const SLOTS: Budget =
        Budget { left: 1 << 25, excess: "it has too many locals for its number of blocks" };
    /// A unit for each slot or word that is visited on the way to a fixed point.
    pub(super) const STEPS: Budget = Budget { left: 1 << 27, excess: "its locals take too long to analyse" };
    /// In the frame states that the parser will make.
    pub(super) const STATES: Budget =
        Budget { left: 1 << 24, excess: "too many instructions can throw, for its frame and its handlers" };

    pub(super) fn spend(&mut self, amount: usize) -> Result<(), Bailout> {
        self.left = self.left.checked_sub(amount).ok_or(Bailout::TooLarge(self.excess))?;
        Ok(())
    }
}
