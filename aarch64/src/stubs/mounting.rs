//! Stubs that keep the VM's notes on a virtual thread, in place of its native methods.

use seaway_vm::Protocols;
use seaway_vm::linkage::ExtraStub;
use seaway_vm::protocols::{Barriers, Mounting};

use super::Builder;
use crate::abi::{THREAD, X0, X1, X8};
use crate::asm::{Cell, Size};

/// In a thread's word for the flight recorder. The bits below it are the epoch.
const EXCLUDED_BIT: u32 = 15;

/// Those that a VM exports enough for.
pub(super) fn needed(protocols: &Protocols) -> Vec<ExtraStub> {
    use ExtraStub::*;
    let Some(mounting) = protocols.intrinsics.and_then(|it| it.mounting) else { return Vec::new() };
    let mut stubs = vec![NoteCurrentThread, TryNoteTransition];
    stubs.extend(mounting.transitions.hides_frames.map(|_| HideFrames));
    stubs.extend(mounting.transitions.disables_suspend.map(|_| DisableSuspend));
    if mounting.pins.is_some() {
        stubs.extend([TryPin, TryUnpin]);
    }
    if let Barriers::GenerationalZgc(_) = protocols.barriers {
        stubs.push(HandleStoreBarrier);
    }
    stubs
}

impl Builder<'_> {
    pub(super) fn mounting(&self) -> Mounting {
        self.protocols.intrinsics.and_then(|it| it.mounting).expect("only then are these stubs asked for")
    }

    /// The recorder's sampler reads these from another thread, so the byte that vouches for them is released last.
    pub(super) fn note_current_thread(&mut self) {
        let Mounting { thread_id, recorder, .. } = self.mounting();
        self.asm.load(Cell::WORD, X8, X0, thread_id);
        if let Some(owner_ids) = self.protocols.owner_ids {
            self.asm.store_thread(X8, owner_ids.own_id);
        }
        a64!(self.asm; cmp x0, x1; cset w1, ne; b.eq >publish);
        self.asm.store_thread(X8, recorder.id);
        self.asm.load(Cell::U16, X0, X0, recorder.object_epoch);
        a64!(self.asm; lsr w8, w0, EXCLUDED_BIT);
        self.asm.store(Cell::U8, X8, THREAD, recorder.is_excluded);
        a64!(self.asm; cbnz w8, >publish);
        self.asm.store(Cell::U16, X0, THREAD, recorder.epoch);
        a64!(self.asm; publish:);
        self.asm.add_offset(X8, THREAD, recorder.is_virtual.into());
        a64!(self.asm; stlrb w1, [x8]; ret);
    }

    pub(super) fn set_thread_flag(&mut self, offset: Option<u32>) {
        self.asm.store(Cell::U8, X0, THREAD, offset.expect("only then is it asked for"));
        a64!(self.asm; ret);
    }

    pub(super) fn try_note_transition(&mut self) {
        let transitions = self.mounting().transitions;
        self.asm.move_bits(Size::Bits64, X8, transitions.are_watched);
        a64!(self.asm; ldrb w8, [x8]; cbnz w8, >watched);
        self.asm.store(Cell::U8, X1, THREAD, transitions.in_thread);
        self.asm.store(Cell::U8, X1, X0, transitions.in_object);
        a64!(self.asm; watched:; mov w0, w8; ret);
    }

    /// Outside a continuation there is nothing to count. A count that would wrap is left for the method to refuse.
    pub(super) fn try_count_pins(&mut self, adds: bool) {
        let pins = self.mounting().pins.expect("only then is it asked for");
        self.asm.load_thread(X1, pins.entry);
        a64!(self.asm; cbz x1, >done);
        self.asm.load(Cell::INT, X0, X1, pins.count);
        if adds {
            a64!(self.asm; add w0, w0, 1; cbz w0, >wraps);
        } else {
            a64!(self.asm; cbz w0, >wraps; sub w0, w0, 1);
        }
        self.asm.store(Cell::INT, X0, X1, pins.count);
        a64!(self.asm;
            done:;
            mov x0, 0; ret;
            wraps:;
            mov x0, 1; ret
        );
    }
}
