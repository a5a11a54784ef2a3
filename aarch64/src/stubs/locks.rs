//! Stubs for recursive and inflated locks. They take the object in x8 and the address of its lock slot in x9.
//!
//! Each tries a few cases with x0 to x2 to spare, and leaves the others to the VM.

use seaway_vm::protocols::{LockStack, Locking, MonitorTable};
use seaway_vm::runtime::Routine;

use super::{Argument, Builder};
use crate::abi::{THREAD, X0, X1, X2, X8, X9, ZERO};
use crate::asm::{Cell, Cond, Label, Ordering, Size, When};
use crate::regalloc::{Reg, RegSet};

/// The bit of a mark word that says that the lock has a monitor.
const INFLATED_BIT: u32 = 1;
/// A lock slot that holds less caches no monitor.
const MONITOR_ALIGNMENT: i64 = 8;

/// The two ways out of an attempt.
#[derive(Clone, Copy)]
struct Exits {
    done: Label,
    ask_vm: Label,
}

impl Builder<'_> {
    pub(super) fn is_locked_on_stack(&mut self) {
        match self.protocols.locking {
            _ if !self.runtime.fast_locking => return a64!(self.asm; mov w0, 0; ret),
            Locking::DisplacedHeader { .. } => {
                a64!(self.asm; ldr x0, [x0]);
                self.test_for_own_lock_slot();
            }
            Locking::LockStack(stack) => {
                self.load_last_locks(stack, [X1, X2]);
                a64!(self.asm; ldr x1, [x0]; tst x1, 3; ccmp x2, x0, 0b0000, eq);
            }
        }
        a64!(self.asm; cset w0, eq; ret);
    }

    pub(super) fn monitor_enter(&mut self, arguments: &[Argument]) {
        self.try_without_vm(1, |this, exits| {
            match this.protocols.locking {
                Locking::DisplacedHeader { .. } => this.reenter_displaced(exits),
                Locking::LockStack(stack) => this.reenter_stacked(stack, exits),
            }
            this.enter_monitor(exits);
        });
        // A virtual thread may be unmounted in there, and then keeps only what is in this frame.
        self.call_preserving(RegSet::ALL, Routine::MonitorEnter, arguments);
        a64!(self.asm; ret);
    }

    pub(super) fn monitor_exit(&mut self, arguments: &[Argument]) {
        self.try_without_vm(-1, |this, exits| {
            if let Locking::LockStack(stack) = this.protocols.locking {
                this.leave_stacked(stack, exits);
            }
            if this.monitor_table().is_some() {
                this.asm.load(Cell::WORD, X0, X9, 0);
                this.asm.compare_with(Size::Bits64, X0, MONITOR_ALIGNMENT);
                this.asm.branch(Cond::Lo, exits.ask_vm);
            } else {
                this.monitor_from_mark(exits);
            }
            this.leave_monitor(exits);
        });
        // The routine reaches no safepoint, but it demands a last Java frame, from which an event's stack is walked.
        self.call_preserving(RegSet::C_CALLER_SAVED, Routine::MonitorExit, arguments);
        a64!(self.asm; ret);
    }

    /// `attempt` has the mark word in x0. If it succeeds, the thread holds `change` more locks.
    fn try_without_vm(&mut self, change: i64, attempt: impl FnOnce(&mut Self, Exits)) {
        if !self.runtime.fast_locking {
            return;
        }
        let exits = Exits { done: self.asm.label(), ask_vm: self.asm.label() };
        a64!(self.asm; stp x0, x1, [sp, -32]!; str x2, [sp, 16]);
        self.asm.load(Cell::WORD, X0, X8, 0);
        attempt(self, exits);
        self.asm.bind(exits.done);
        if let Locking::DisplacedHeader { held_count } = self.protocols.locking {
            self.asm.count_held_locks(held_count, change, X0);
        }
        a64!(self.asm; ldr x2, [sp, 16]; ldp x0, x1, [sp], 32; ret);
        self.asm.bind(exits.ask_vm);
        a64!(self.asm; ldr x2, [sp, 16]; ldp x0, x1, [sp], 32);
    }

    /// Takes a lock that is in one of this thread's frames. If it is inflated, it goes on with the monitor in x0.
    fn reenter_displaced(&mut self, exits: Exits) {
        let inflated = self.asm.label();
        self.asm.branch(When::BitSet(X0, INFLATED_BIT), inflated);
        self.test_for_own_lock_slot();
        self.asm.branch(Cond::Ne, exits.ask_vm);
        a64!(self.asm; str xzr, [x9]);
        self.asm.jump(exits.done);

        self.asm.bind(inflated);
        // Any value but zero tells the exit that the lock is not a recursive one on the stack.
        a64!(self.asm; mov x1, 3; str x1, [x9]);
        self.asm.add_offset(X0, X0, -(1 << INFLATED_BIT));
    }

    /// Sets Z if the mark in x0 points into the page above sp, and so to a lock slot of this thread. It changes x0 and x1.
    fn test_for_own_lock_slot(&mut self) {
        let elsewhere = u64::from(self.runtime.page_size).wrapping_neg() | 3;
        a64!(self.asm; mov x1, sp; sub x0, x0, x1; tst x0, elsewhere);
    }

    /// Takes again the lock that this thread took last. If it is inflated, it goes on with the monitor in x0.
    fn reenter_stacked(&mut self, stack: LockStack, exits: Exits) {
        let other = self.asm.label();
        self.load_last_locks(stack, [X1, X2]);
        a64!(self.asm; cmp x2, x8);
        self.asm.branch(Cond::Ne, other);
        self.asm.load(Cell::INT, X1, THREAD, stack.top);
        self.asm.compare_with(Size::Bits32, X1, stack.end.into());
        self.asm.branch(Cond::Hs, exits.ask_vm);
        a64!(self.asm; str x8, [XSP(THREAD), x1]; add w1, w1, 8);
        self.asm.store(Cell::INT, X1, THREAD, stack.top);
        self.asm.jump(exits.done);

        self.asm.bind(other);
        let Some(table) = stack.monitor_table else { return self.monitor_from_mark(exits) };
        self.asm.branch(When::BitClear(X0, INFLATED_BIT), exits.ask_vm);
        self.asm.add_offset(X2, THREAD, table.cache.into());
        let next = self.asm.here();
        a64!(self.asm; ldr x1, [x2], 16);
        self.asm.branch(When::Zero(Size::Bits64, X1), exits.ask_vm);
        a64!(self.asm; cmp x1, x8);
        self.asm.branch(Cond::Ne, next);
        a64!(self.asm; ldur x0, [x2, -8]);
    }

    /// Pops a recursive lock. It goes on only if the object is not the last entry, and so has a monitor.
    fn leave_stacked(&mut self, stack: LockStack, exits: Exits) {
        let inflated = self.asm.label();
        self.load_last_locks(stack, [X1, X2]);
        a64!(self.asm; cmp x2, x8);
        self.asm.branch(Cond::Ne, inflated);
        a64!(self.asm; cmp x1, x8);
        self.asm.branch(Cond::Ne, exits.ask_vm);
        self.asm.load(Cell::INT, X1, THREAD, stack.top);
        a64!(self.asm; sub w1, w1, 8);
        self.asm.store(Cell::INT, X1, THREAD, stack.top);
        self.asm.jump(exits.done);
        self.asm.bind(inflated);
    }

    /// What lies before the first entry is never an object.
    fn load_last_locks(&mut self, stack: LockStack, [before, last]: [Reg; 2]) {
        self.asm.load(Cell::INT, last, THREAD, stack.top);
        a64!(self.asm; add XSP(last), XSP(THREAD), X(last); ldp X(before), X(last), [XSP(last), -16]);
    }

    fn monitor_from_mark(&mut self, exits: Exits) {
        self.asm.branch(When::BitClear(X0, INFLATED_BIT), exits.ask_vm);
        self.asm.add_offset(X0, X0, -(1 << INFLATED_BIT));
    }

    /// Takes the monitor in x0, if it is free or this thread's.
    fn enter_monitor(&mut self, exits: Exits) {
        let (monitor, own_id) = (self.runtime.monitor, self.own_id());
        let [owned, entered] = [(); 2].map(|()| self.asm.label());
        let recursions = i64::from(monitor.recursions) - i64::from(monitor.owner);
        self.asm.add_offset(X0, X0, monitor.owner.into());
        self.asm.compare_and_swap(Ordering::AcquireRelease, [X0, ZERO, own_id, X1], owned);
        self.asm.jump(entered);

        self.asm.bind(owned);
        a64!(self.asm; cmp x1, X(own_id));
        self.asm.branch(Cond::Ne, exits.ask_vm);
        self.asm.add_offset(X2, X0, recursions);
        a64!(self.asm; ldr x1, [x2]; add x1, x1, 1; str x1, [x2]);

        self.asm.bind(entered);
        if self.monitor_table().is_some() {
            self.asm.add_offset(X0, X0, -i64::from(monitor.owner));
            self.asm.store(Cell::WORD, X0, X9, 0);
        }
    }

    /// Releases the monitor in x0, unless a waiter must be woken.
    fn leave_monitor(&mut self, exits: Exits) {
        let (monitor, own_id, last) = (self.runtime.monitor, self.own_id(), self.asm.label());
        self.asm.load(Cell::WORD, X1, X0, monitor.owner);
        a64!(self.asm; cmp x1, X(own_id));
        self.asm.branch(Cond::Ne, exits.ask_vm);
        self.asm.load(Cell::WORD, X1, X0, monitor.recursions);
        self.asm.branch(When::Zero(Size::Bits64, X1), last);
        a64!(self.asm; sub x1, x1, 1);
        self.asm.store(Cell::WORD, X1, X0, monitor.recursions);
        self.asm.jump(exits.done);

        self.asm.bind(last);
        self.asm.add_offset(X2, X0, monitor.owner.into());
        let Some(ids) = self.protocols.owner_ids else {
            for waiters in [monitor.entry_list, monitor.contention_queue] {
                self.asm.load(Cell::WORD, X1, X0, waiters);
                self.asm.branch(When::NotZero(Size::Bits64, X1), exits.ask_vm);
            }
            return self.asm.store_release(Cell::WORD, ZERO, X2);
        };
        // No timer would wake a waiter that arrived between a look and the release, so the look comes last.
        self.asm.store_release(Cell::WORD, ZERO, X2);
        a64!(self.asm; dmb ish);
        self.asm.load(Cell::WORD, X1, X0, monitor.entry_list);
        self.asm.branch(When::Zero(Size::Bits64, X1), exits.done);
        self.asm.load(Cell::WORD, X1, X0, ids.successor);
        self.asm.branch(When::NotZero(Size::Bits64, X1), exits.done);
        self.asm.store_thread(X0, ids.released_monitor);
        self.asm.jump(exits.ask_vm);
    }

    /// The register with what a monitor holds while this thread owns it. It may use x2.
    fn own_id(&mut self) -> Reg {
        let Some(ids) = self.protocols.owner_ids else { return THREAD };
        self.asm.load_thread(X2, ids.own_id);
        X2
    }

    fn monitor_table(&self) -> Option<MonitorTable> {
        match self.protocols.locking {
            Locking::LockStack(stack) => stack.monitor_table,
            Locking::DisplacedHeader { .. } => None,
        }
    }
}
