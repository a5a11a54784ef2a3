//! The slow paths of the collectors' barriers.

use seaway_vm::code::Stub;
use seaway_vm::linkage::{ExtraRoutine, ExtraStub, ReferenceLoad, Symbol};
use seaway_vm::protocols::{Barriers, Shenandoah};
use seaway_vm::runtime::Routine;
use seaway_vm::{Protocols, Runtime};

use super::{Argument, Builder};
use crate::abi::{THREAD, X0, X1, X8, X9};
use crate::asm::{Cell, Shift, Size, When};

/// Those that a VM's collector needs.
pub(super) fn needed(runtime: &Runtime, protocols: &Protocols) -> Vec<Symbol> {
    let mut stubs: Vec<Symbol> = match protocols.barriers {
        Barriers::Cards if runtime.collector.g1.is_some() => {
            vec![Stub::PreBarrier.into(), Stub::PostBarrier.into()]
        }
        Barriers::Cards | Barriers::Epsilon | Barriers::Zgc { .. } => Vec::new(),
        Barriers::GenerationalZgc(_) => {
            vec![ExtraStub::StoreBarrier.into(), ExtraStub::AtomicStoreBarrier.into()]
        }
        Barriers::Shenandoah(_) => vec![Stub::PreBarrier.into()],
    };
    if protocols.barriers.guard_loads() {
        stubs.extend(ReferenceLoad::ALL.map(|load| Symbol::from(ExtraStub::LoadBarrier(load))));
    }
    stubs
}

impl Builder<'_> {
    /// Tells the marking of the object in x8.
    pub(super) fn pre_barrier(&mut self) {
        let arguments = [Argument::Thread, Argument::In(X8)];
        match (self.protocols.barriers, self.runtime.collector.g1) {
            (Barriers::Shenandoah(gc), _) => {
                self.enqueue(gc.satb_index, gc.satb_buffer, Routine::WriteBarrierPre, &arguments[1..])
            }
            (_, Some(g1)) => {
                self.enqueue(g1.satb_index, g1.satb_buffer, Routine::WriteBarrierPre, &arguments)
            }
            _ => unreachable!("this collector marks no snapshot"),
        }
    }

    /// Dirties G1's card at x8 + x9, which was not young.
    pub(super) fn post_barrier(&mut self) {
        let (g1, clean) = (self.runtime.collector.g1.expect("only G1 has this stub"), self.asm.label());
        a64!(self.asm; add x8, x8, x9; dmb ish; ldrb w9, [x8]);
        self.asm.branch(When::NotZero(Size::Bits32, X9), clean);
        a64!(self.asm; ret);
        self.asm.bind(clean);
        a64!(self.asm; strb wzr, [x8]);
        self.enqueue(
            g1.card_index,
            g1.card_buffer,
            Routine::WriteBarrierPost,
            &[Argument::Thread, Argument::In(X8)],
        );
    }

    /// Pushes x8 on one of the thread's queues, which fill downward.
    fn enqueue(&mut self, index: u32, buffer: u32, when_full: Routine, arguments: &[Argument]) {
        let full = self.asm.label();
        self.asm.load_thread(X9, index);
        self.asm.branch(When::Zero(Size::Bits64, X9), full);
        a64!(self.asm; str x0, [sp, -16]!; sub x9, x9, 8);
        self.asm.store_thread(X9, index);
        self.asm.load_thread(X0, buffer);
        a64!(self.asm; str x8, [x0, x9]; ldr x0, [sp], 16; ret);
        self.asm.bind(full);
        self.finish_in_leaf(when_full, arguments);
    }

    /// Takes what was loaded in x8 and its address in x9. Gives the object, without a colour but as narrow as it was.
    pub(super) fn load_barrier(&mut self, load: ReferenceLoad) {
        let is_narrow = self.runtime.narrow_oops.is_some() && load != ReferenceLoad::Handle;
        let done = self.asm.label();
        if is_narrow {
            self.asm.decode(X8, X8, true);
        }
        if let (Barriers::Shenandoah(gc), true) = (self.protocols.barriers, load.is_strong()) {
            self.asm.branch(When::Zero(Size::Bits64, X8), done);
            self.test_collection_set(gc);
            a64!(self.asm; b.eq =>done);
        }
        self.call_leaf_preserving(ExtraRoutine::RepairLoad(load), &[Argument::In(X8), Argument::In(X9)]);
        self.asm.bind(done);
        if is_narrow {
            self.asm.encode(X8, X8, true);
        }
        a64!(self.asm; ret);
    }

    /// Sets Z unless the object in x8 may have moved.
    fn test_collection_set(&mut self, gc: Shenandoah) {
        a64!(self.asm; stp x0, x1, [sp, -16]!);
        self.asm.move_bits(Size::Bits64, X0, gc.collection_set);
        self.asm.shift(Shift::RightUnsigned, Size::Bits64, X1, X8, gc.region_shift.into());
        a64!(self.asm; ldrb w0, [x0, x1]);
        self.asm.load(Cell::U8, X1, THREAD, gc.state);
        a64!(self.asm; and w0, w0, w1, lsr gc.has_forwarded_bit.into(); tst w0, 1; ldp x0, x1, [sp], 16);
    }

    /// Logs the reference at the address in x9, for the collector to look at later.
    pub(super) fn store_barrier(&mut self) {
        let Barriers::GenerationalZgc(buffer) = self.protocols.barriers else {
            unreachable!("only ZGC has this stub")
        };
        let full = self.asm.label();
        a64!(self.asm; str x0, [sp, -16]!);
        self.asm.load_thread(X8, buffer.address);
        a64!(self.asm;
            ldr x0, [x8, buffer.free]; cbz x0, =>full;
            sub x0, x0, 16; str x0, [x8, buffer.free]; add x8, x8, x0;
            ldr x0, [x9]; str x9, [x8, buffer.entries]; str x0, [x8, buffer.entries + 8];
            ldr x0, [sp], 16; ret;
            =>full; ldr x0, [sp], 16
        );
        self.finish_in_leaf(ExtraRoutine::NoteStore, &[Argument::In(X9)]);
    }

    /// Replaces the address of a handle in x0 by its object. A stub has no colours to test, so it always asks.
    pub(super) fn load_handle(&mut self) {
        if !self.protocols.barriers.guard_loads() {
            return a64!(self.asm; ldr x0, [x0]);
        }
        a64!(self.asm; mov x9, x0; ldr x8, [x9]; mov x0, x30);
        self.asm.call(ExtraStub::LoadBarrier(ReferenceLoad::Handle), None);
        a64!(self.asm; mov x30, x0; mov x0, x8);
    }
}
