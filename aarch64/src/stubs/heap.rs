//! Stubs for allocation, the collector's queues and subtype checks.

use seaway_vm::runtime::{G1, Routine};

use super::{Argument, Builder};
use crate::abi::{X0, X1, X8, X9};
use crate::asm::{Cell, Cond, Size, When};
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

    /// Tells G1's marking of the object in x8.
    pub(super) fn pre_barrier(&mut self) {
        let g1 = self.g1();
        self.enqueue(g1.satb_index, g1.satb_buffer, Routine::WriteBarrierPre);
    }

    /// Dirties the card at x8 + x9, which was not young.
    pub(super) fn post_barrier(&mut self) {
        let (g1, clean) = (self.g1(), self.asm.label());
        a64!(self.asm; add x8, x8, x9; dmb ish; ldrb w9, [x8]);
        self.asm.branch(When::NotZero(Size::Bits32, X9), clean);
        a64!(self.asm; ret);
        self.asm.bind(clean);
        a64!(self.asm; strb wzr, [x8]);
        self.enqueue(g1.card_index, g1.card_buffer, Routine::WriteBarrierPost);
    }

    fn g1(&self) -> G1 {
        self.runtime.collector.g1.expect("only G1 has these stubs")
    }

    /// Pushes x8 on one of the thread's queues, which fill downward.
    fn enqueue(&mut self, index: u32, buffer: u32, when_full: Routine) {
        let full = self.asm.label();
        self.asm.load_thread(X9, index);
        self.asm.branch(When::Zero(Size::Bits64, X9), full);
        a64!(self.asm; str x0, [sp, -16]!; sub x9, x9, 8);
        self.asm.store_thread(X9, index);
        self.asm.load_thread(X0, buffer);
        a64!(self.asm; str x8, [x0, x9]; ldr x0, [sp], 16; ret);
        self.asm.bind(full);
        self.finish_in_leaf(when_full, &[Argument::Thread, Argument::In(X8)]);
    }

    /// Sets the flags to equal if the class in x9 is the one in x8, or among its secondary supertypes.
    pub(super) fn scan_secondary_supers(&mut self) {
        let klass = self.runtime.klass;
        let [done, same] = [(); 2].map(|()| self.asm.label());
        a64!(self.asm; cmp x8, x9);
        self.asm.branch(Cond::Eq, same);
        a64!(self.asm; stp x0, x1, [sp, -32]!; str x2, [sp, 16]);
        self.asm.load(Cell::WORD, X0, X8, klass.secondary_supers);
        self.asm.load(Cell::INT, X1, X0, klass.secondary_supers_length);
        self.asm.add_offset(X0, X0, klass.secondary_supers_entries.into());
        let next = self.asm.here();
        self.asm.branch(When::Zero(Size::Bits32, X1), done);
        a64!(self.asm; ldr x2, [x0], 8; sub w1, w1, 1; cmp x2, x9);
        self.asm.branch(Cond::Ne, next);
        self.asm.store(Cell::WORD, X9, X8, klass.secondary_super_cache);
        self.asm.bind(done);
        a64!(self.asm; ldr x2, [sp, 16]; ldp x0, x1, [sp], 32);
        self.asm.bind(same);
        a64!(self.asm; ret);
    }
}
