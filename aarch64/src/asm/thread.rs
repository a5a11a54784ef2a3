//! Short sequences that talk to the VM through the current thread.

use seaway_vm::code::{Mark, SiteKind, StateIndex};

use super::{Assembler, Size};
use crate::abi::{X8, ZERO};
use crate::regalloc::Reg;

impl Assembler<'_> {
    /// Faults if the VM wants this thread to stop. It uses x8.
    pub(crate) fn poll(&mut self, mark: Mark, state: Option<StateIndex>) {
        self.load_thread(X8, self.runtime.thread.polling_page);
        self.mark(mark);
        if let Some(state) = state {
            self.site(SiteKind::Poll { state });
        }
        a64!(self; ldr wzr, [x8]);
    }

    /// Takes the exception that the VM has brought to a handler.
    pub(crate) fn take_exception(&mut self, to: Reg) {
        self.take_from_thread(to, self.runtime.thread.exception_oop);
        self.store_thread(ZERO, self.runtime.thread.exception_pc);
    }

    /// Loads a word of the thread and clears it.
    pub(crate) fn take_from_thread(&mut self, to: Reg, offset: u32) {
        self.load_thread(to, offset);
        self.store_thread(ZERO, offset);
    }

    /// Changes the count of the locks that the thread holds, if it keeps one.
    pub(crate) fn count_held_locks(&mut self, held_count: Option<u32>, change: i64, scratch: Reg) {
        if let Some(count) = held_count {
            self.load_thread(scratch, count);
            self.add_offset(scratch, scratch, change);
            self.store_thread(scratch, count);
        }
    }

    /// Adds one to a word, not atomically. It uses x8, and leaves the new count in x9.
    pub(crate) fn increment(&mut self, address: u64) {
        self.move_bits(Size::Bits64, X8, address);
        a64!(self; ldr x9, [x8]; add x9, x9, 1; str x9, [x8]);
    }
}
