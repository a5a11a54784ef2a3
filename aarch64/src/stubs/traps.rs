//! Stubs that send their caller back to the interpreter.

use seaway_vm::Action;
use seaway_vm::runtime::{Routine, TrapLog};

use super::Builder;
use crate::abi::{THREAD, X8, X9};
use crate::asm::{Cell, Size, When};
use crate::regalloc::Reg;

const DISCARD_PERIOD: u64 = 64;

impl Builder<'_> {
    pub(super) fn log_and_trap(&mut self, action: Action) {
        self.log();
        self.trap(action);
    }

    /// For a failed allocation. The code is mostly kept, since a full heap is no time to compile it again. Now and
    /// then it is discarded, so that the launcher can give up on a method whose allocations keep failing.
    pub(super) fn log_and_mostly_keep(&mut self) {
        let discard = self.asm.label();
        self.log();
        a64!(self.asm; add x9, x9, 1; and x9, x9, DISCARD_PERIOD - 1);
        self.asm.branch(When::Zero(Size::Bits64, X9), discard);
        self.trap(Action::Keep);
        self.asm.bind(discard);
        self.trap(Action::Recompile);
    }

    /// Logs the return address, and leaves the index of its entry in x9.
    fn log(&mut self) {
        let TrapLog { address, capacity } = self.runtime.trap_log;
        self.asm.move_bits(Size::Bits64, X8, address);
        a64!(self.asm; stp x0, x1, [sp, -16]!);
        let retry = self.asm.here();
        a64!(self.asm; ldxr x9, [x8]; add x0, x9, 1; stxr w1, x0, [x8]);
        self.asm.branch(When::NotZero(Size::Bits32, Reg::general(1)), retry);
        let mask = u64::from(capacity - 1);
        a64!(self.asm; ldp x0, x1, [sp], 16; and x9, x9, mask; add x8, x8, x9, lsl 3);
        a64!(self.asm; str x30, [x8, TrapLog::ENTRIES]);
    }

    /// Deoptimises the caller at the return address in x30. The stub has no frame.
    pub(super) fn trap(&mut self, action: Action) {
        let action = match action {
            Action::Keep => 0,
            Action::Reprofile => 2,
            Action::Recompile => 3,
        };
        let reason = u32::from(self.protocols.trap_reason);
        self.asm.move_bits(Size::Bits32, X9, (!(reason << 3 | action)).into());
        self.asm.store(Cell::INT, X9, THREAD, self.runtime.thread.pending_deoptimization);
        self.asm.tail_call(Routine::UncommonTrap);
    }
}
