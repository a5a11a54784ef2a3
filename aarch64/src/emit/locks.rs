//! Emits the uncontended case of locking, in which an object's mark word points into the owner's frame.
//! The stubs handle the rest.

use seaway_vm::code::Stub;

use super::Emitter;
use crate::abi::{SP, X8, X9, X30};
use crate::asm::{Cell, Label, Ordering, Size, When};
use crate::regalloc::Reg;

impl Emitter<'_> {
    pub(super) fn lock(&mut self, object: Reg, slot: u16) {
        self.use_lock_slot(Stub::MonitorEnter, object, slot, |this, slow| {
            // The mark of a locked object never has bit 0 set, so the exchange fails.
            a64!(this.asm; ldr x8, [XSP(object)]; orr x8, x8, 1; str x8, [x9]);
            this.asm.compare_and_swap(Ordering::AcquireRelease, [object, X8, X9, X30], slow);
        });
    }

    pub(super) fn unlock(&mut self, object: Reg, slot: u16) {
        self.use_lock_slot(Stub::MonitorExit, object, slot, |this, slow| {
            let done = this.asm.label();
            this.asm.load(Cell::WORD, X8, X9, 0);
            // A recursive lock has no displaced header.
            this.asm.branch(When::Zero(Size::Bits64, X8), done);
            this.asm.compare_and_swap(Ordering::Release, [object, X9, X8, X30], slow);
            this.asm.bind(done);
        });
    }

    /// `fast` finds the slot's address in x9, and leaves it there for the stub.
    fn use_lock_slot(&mut self, stub: Stub, object: Reg, slot: u16, fast: impl FnOnce(&mut Self, Label)) {
        self.asm.add_offset(X9, SP, self.method.frame.lock(slot).into());
        let call = move |this: &mut Self| {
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
