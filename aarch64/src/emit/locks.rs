//! Emits the uncontended case of locking, under each of the VM's schemes. The stubs handle the rest.
//!
//! The low bits of a mark word are 01 if the object is unlocked, 00 if it is locked and 10 if its lock is inflated. An
//! exchange that expects the first or the second therefore fails on anything else.

use seaway_vm::code::Stub;
use seaway_vm::protocols::{LockStack, Locking};

use super::Emitter;
use crate::abi::{SP, THREAD, X8, X9, X30, ZERO};
use crate::asm::{Cell, Cond, Label, Ordering, Size, When};
use crate::regalloc::Reg;

impl Emitter<'_> {
    pub(super) fn lock(&mut self, object: Reg, slot: u16) {
        let slot = self.method.frame.lock(slot);
        if let Locking::LockStack(LockStack { monitor_table: Some(_), .. }) = self.protocols.locking {
            // The slot caches the monitor, and has none yet.
            self.asm.store(Cell::WORD, ZERO, SP, slot);
        }
        self.try_inline(Stub::MonitorEnter, object, slot, |this, slow| match this.protocols.locking {
            Locking::DisplacedHeader { held_count } => {
                this.asm.add_offset(X9, SP, slot.into());
                a64!(this.asm; ldr x8, [XSP(object)]; orr x8, x8, 1; str x8, [x9]);
                this.asm.compare_and_swap(Ordering::AcquireRelease, [object, X8, X9, X30], slow);
                this.asm.count_held_locks(held_count, 1, X8);
            }
            Locking::LockStack(stack) => this.push_lock(stack, object, slow),
        });
    }

    pub(super) fn unlock(&mut self, object: Reg, slot: u16) {
        let slot = self.method.frame.lock(slot);
        self.try_inline(Stub::MonitorExit, object, slot, |this, slow| match this.protocols.locking {
            Locking::DisplacedHeader { held_count } => {
                let done = this.asm.label();
                this.asm.add_offset(X9, SP, slot.into());
                this.asm.load(Cell::WORD, X8, X9, 0);
                // A recursive lock has no displaced header.
                this.asm.branch(When::Zero(Size::Bits64, X8), done);
                this.asm.compare_and_swap(Ordering::Release, [object, X9, X8, X30], slow);
                this.asm.bind(done);
                this.asm.count_held_locks(held_count, -1, X8);
            }
            Locking::LockStack(stack) => this.pop_lock(stack, object, slow),
        });
    }

    fn push_lock(&mut self, stack: LockStack, object: Reg, slow: Label) {
        self.asm.load(Cell::INT, X8, THREAD, stack.top);
        self.asm.compare_with(Size::Bits32, X8, stack.end.into());
        self.asm.branch(Cond::Hs, slow);
        if self.runtime.has_lse_atomics {
            // Clearing the lowest bit takes a lock that is free, and leaves any other mark as it is.
            a64!(self.asm; mov x9, 1; ldclral x9, x9, [XSP(object)]);
            self.asm.branch(When::BitClear(X9, 0), slow);
        } else {
            a64!(self.asm; ldr x8, [XSP(object)]; orr x8, x8, 1; eor x9, x8, 1);
            self.asm.compare_and_swap(Ordering::AcquireRelease, [object, X8, X9, X30], slow);
            self.asm.load(Cell::INT, X8, THREAD, stack.top);
        }
        a64!(self.asm; str X(object), [XSP(THREAD), x8]; add w8, w8, 8);
        self.asm.store(Cell::INT, X8, THREAD, stack.top);
    }

    /// Only for an object that is the last entry of the stack, and not also the one before.
    fn pop_lock(&mut self, stack: LockStack, object: Reg, slow: Label) {
        self.asm.load(Cell::INT, X8, THREAD, stack.top);
        a64!(self.asm; add x8, XSP(THREAD), x8; ldp x8, x9, [x8, -16]; cmp x9, X(object); ccmp x8, X(object), 0b0100, eq);
        self.asm.branch(Cond::Eq, slow);
        a64!(self.asm; ldr x8, [XSP(object)]; and x8, x8, !3; orr x9, x8, 1);
        self.asm.compare_and_swap(Ordering::Release, [object, X8, X9, X30], slow);
        self.asm.load(Cell::INT, X8, THREAD, stack.top);
        a64!(self.asm; sub w8, w8, 8);
        self.asm.store(Cell::INT, X8, THREAD, stack.top);
    }

    /// Calls the stub if `fast` goes to its label, or if the VM wants to see every lock.
    fn try_inline(&mut self, stub: Stub, object: Reg, slot: u32, fast: impl FnOnce(&mut Self, Label)) {
        let has_slot_in_x9 =
            self.runtime.fast_locking && matches!(self.protocols.locking, Locking::DisplacedHeader { .. });
        let call = move |this: &mut Self| {
            if !has_slot_in_x9 {
                this.asm.add_offset(X9, SP, slot.into());
            }
            this.asm.copy(X8, object);
            let state = (stub == Stub::MonitorEnter).then(|| this.state());
            this.asm.call_stub(stub, state);
        };
        if self.runtime.fast_locking {
            self.with_slow_path(fast, move |this, _| call(this))
        } else {
            call(self)
        }
    }
}
