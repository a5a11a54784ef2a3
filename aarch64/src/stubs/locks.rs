//! Stubs for recursive and inflated locks. They take the object in x8 and the address of its lock slot in x9.

use seaway_vm::runtime::Routine;

use super::{Argument, Builder};
use crate::abi::{THREAD, X0, X1, X8, ZERO};
use crate::asm::{Cell, Cond, Label, Ordering, Size, When};
use crate::regalloc::RegSet;

/// The bit of a mark word that says that the rest is the address of a monitor.
const INFLATED_BIT: u32 = 1;

impl Builder<'_> {
    pub(super) fn is_locked_on_stack(&mut self) {
        a64!(self.asm; ldr x0, [x0]);
        self.test_for_own_lock_slot();
        a64!(self.asm; cset w0, eq; ret);
    }

    /// Sets Z if the mark in x0 points into the page above sp, and so to a lock slot of this thread. It changes x0 and x1.
    fn test_for_own_lock_slot(&mut self) {
        let elsewhere = u64::from(self.runtime.page_size).wrapping_neg() | 3;
        a64!(self.asm; mov x1, sp; sub x0, x0, x1; tst x0, elsewhere);
    }

    pub(super) fn monitor_enter(&mut self, arguments: &[Argument]) {
        let monitor = self.runtime.monitor;
        self.try_without_vm(|this, done, failed| {
            let [inflated, owned] = [(); 2].map(|()| this.asm.label());
            this.asm.branch(When::BitSet(X0, INFLATED_BIT), inflated);
            this.test_for_own_lock_slot();
            this.asm.branch(Cond::Ne, failed);
            a64!(this.asm; str xzr, [x9]);
            this.asm.jump(done);

            this.asm.bind(inflated);
            // Any value but zero tells the exit that the lock is not a recursive one on the stack.
            a64!(this.asm; mov x1, 3; str x1, [x9]);
            this.asm.add_offset(X0, X0, i64::from(monitor.owner) - (1 << INFLATED_BIT));
            this.asm.compare_and_swap(Ordering::AcquireRelease, [X0, ZERO, THREAD, X1], owned);
            this.asm.jump(done);

            this.asm.bind(owned);
            a64!(this.asm; cmp x1, X(THREAD));
            this.asm.branch(Cond::Ne, failed);
            this.asm.add_offset(X0, X0, i64::from(monitor.recursions) - i64::from(monitor.owner));
            a64!(this.asm; ldr x1, [x0]; add x1, x1, 1; str x1, [x0]);
        });
        self.call_preserving(RegSet::ALL, Routine::MonitorEnter, arguments);
        a64!(self.asm; ret);
    }

    pub(super) fn monitor_exit(&mut self, arguments: &[Argument]) {
        let monitor = self.runtime.monitor;
        self.try_without_vm(|this, done, failed| {
            let last = this.asm.label();
            this.asm.branch(When::BitClear(X0, INFLATED_BIT), failed);
            this.asm.add_offset(X0, X0, -(1 << INFLATED_BIT));
            this.asm.load(Cell::WORD, X1, X0, monitor.owner);
            a64!(this.asm; cmp x1, X(THREAD));
            this.asm.branch(Cond::Ne, failed);
            this.asm.load(Cell::WORD, X1, X0, monitor.recursions);
            this.asm.branch(When::Zero(Size::Bits64, X1), last);
            a64!(this.asm; sub x1, x1, 1);
            this.asm.store(Cell::WORD, X1, X0, monitor.recursions);
            this.asm.jump(done);

            this.asm.bind(last);
            for waiters in [monitor.entry_list, monitor.contention_queue] {
                this.asm.load(Cell::WORD, X1, X0, waiters);
                this.asm.branch(When::NotZero(Size::Bits64, X1), failed);
            }
            this.asm.add_offset(X0, X0, monitor.owner.into());
            this.asm.store_release(Cell::WORD, ZERO, X0);
        });
        // The routine reaches no safepoint, but it demands a last Java frame, from which an event's stack is walked.
        self.call_preserving(RegSet::C_CALLER_SAVED, Routine::MonitorExit, arguments);
        a64!(self.asm; ret);
    }

    /// `attempt` has the mark word in x0, and x1 to spare. The stub returns unless it goes to the second label.
    fn try_without_vm(&mut self, attempt: impl FnOnce(&mut Self, Label, Label)) {
        if !self.runtime.fast_locking {
            return;
        }
        let [done, failed] = [(); 2].map(|()| self.asm.label());
        a64!(self.asm; stp x0, x1, [sp, -16]!);
        self.asm.load(Cell::WORD, X0, X8, 0);
        attempt(self, done, failed);
        self.asm.bind(done);
        a64!(self.asm; ldp x0, x1, [sp], 16; ret);
        self.asm.bind(failed);
        a64!(self.asm; ldp x0, x1, [sp], 16);
    }
}
