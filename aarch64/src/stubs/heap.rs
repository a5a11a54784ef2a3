//! Stubs for allocation.

use seaway_vm::runtime::Routine;

use super::{Argument, Builder};
use crate::abi::{X8, X9};
use crate::asm::{Cond, Size, When};
use crate::regalloc::RegSet;

impl Builder<'_> {
    /// If the VM cannot allocate, the interpreter tries again and throws.
    pub(super) fn allocate(&mut self, routine: Routine, arguments: &[Argument]) {
        self.call_preserving(RegSet::ALL, routine, arguments);
        self.asm.take_from_thread(X8, self.runtime.thread.vm_result);
        a64!(self.asm; dmb ishst);
        let failed = self.asm.label();
        self.asm.branch(When::Zero(Size::Bits64, X8), failed);
        self.return_unless_pending();
        self.asm.bind(failed);
        self.log_and_mostly_keep();
    }

    pub(super) fn register_finalizer(&mut self, arguments: &[Argument]) {
        self.call_preserving(RegSet::ALL, Routine::RegisterFinalizer, arguments);
        self.return_unless_pending();
        self.log_and_mostly_keep();
    }

    /// After a trap the interpreter throws whatever exception is pending.
    fn return_unless_pending(&mut self) {
        let pending = self.asm.label();
        self.asm.load_thread(X9, self.runtime.thread.pending_exception);
        self.asm.branch(When::NotZero(Size::Bits64, X9), pending);
        a64!(self.asm; ret);
        self.asm.bind(pending);
    }

    /// Zeroes the words from x9 up to x8, and perhaps two more: an allocation buffer keeps those in reserve.
    pub(super) fn zero(&mut self) {
        let large = self.asm.label();
        a64!(self.asm; sub x8, x8, x9; cmp x8, 64);
        self.asm.branch(Cond::Hi, large);
        let small = self.asm.here();
        a64!(self.asm; stp xzr, xzr, [x9], 16; subs x8, x8, 16);
        self.asm.branch(Cond::Gt, small);
        a64!(self.asm; ret);

        self.asm.bind(large);
        a64!(self.asm; str q0, [sp, -16]!; movi v0.d2, 0; add x8, x9, x8; stp q0, q0, [x8, -32]; stp q0, q0, [x8, -64]!);
        let again = self.asm.here();
        a64!(self.asm; stp q0, q0, [x9, 32]; stp q0, q0, [x9], 64; cmp x9, x8);
        self.asm.branch(Cond::Lo, again);
        a64!(self.asm; ldr q0, [sp], 16; ret);
    }
}
