//! Stubs that send their caller back to the interpreter.

use seaway_vm::Action;
use seaway_vm::code::Target;
use seaway_vm::runtime::{Routine, TrapLog};

use super::Builder;
use crate::abi::{THREAD, X8, X9};
use crate::asm::{Cell, Size, When};
use crate::regalloc::Reg;

/// The VM's `Reason_constraint`. It keeps no history by site for it: the trap log does that.
const REASON: u32 = 14;

impl Builder<'_> {
    pub(super) fn log_and_trap(&mut self, action: Action) {
        let TrapLog { address, capacity } = self.runtime.trap_log;
        self.asm.move_bits(Size::Bits64, X8, address);
        a64!(self.asm; stp x0, x1, [sp, -16]!);
        let retry = self.asm.here();
        a64!(self.asm; ldxr x9, [x8]; add x0, x9, 1; stxr w1, x0, [x8]);
        self.asm.branch(When::NotZero(Size::Bits32, Reg::general(1)), retry);
        let mask = u64::from(capacity - 1);
        a64!(self.asm; ldp x0, x1, [sp], 16; and x9, x9, mask; add x8, x8, x9, lsl 3);
        a64!(self.asm; str x30, [x8, TrapLog::ENTRIES]);
        self.trap(action);
    }

    /// Deoptimises the caller at the return address in x30. The stub has no frame.
    pub(super) fn trap(&mut self, action: Action) {
        let action = match action {
            Action::Keep => 0,
            Action::Reprofile => 2,
            Action::Recompile => 3,
        };
        self.asm.move_bits(Size::Bits32, X9, (!(REASON << 3 | action)).into());
        self.asm.store(Cell::INT, X9, THREAD, self.runtime.thread.pending_deoptimization);
        self.asm.tail_call(Target::Routine(Routine::UncommonTrap));
    }
}
