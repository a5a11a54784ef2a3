//! Shenandoah's test after a load. Its other barriers are G1's and Serial's.

use seaway_vm::linkage::ReferenceLoad;
use seaway_vm::protocols::Shenandoah;

use crate::abi::{THREAD, X8};
use crate::asm::{Cell, Label, When};
use crate::emit::Emitter;

impl Emitter<'_> {
    /// A referent also needs the collector while that is deciding which referents are dead.
    pub(super) fn test_for_moved_objects(&mut self, gc: Shenandoah, load: ReferenceLoad, slow: Label) {
        self.asm.load(Cell::U8, X8, THREAD, gc.state);
        self.asm.branch(When::BitSet(X8, gc.has_forwarded_bit.into()), slow);
        if !load.is_strong() {
            self.asm.branch(When::BitSet(X8, gc.weak_roots_bit.into()), slow);
        }
    }
}
