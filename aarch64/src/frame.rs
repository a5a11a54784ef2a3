//! The layout of a compiled method's frame. From sp upward:
//!
//! | Area | Holds |
//! |---|---|
//! | outgoing | the stack arguments of calls |
//! | spills | the allocator's slots, low down because a reference map cannot name a high offset |
//! | deferred | the values that are computed on the way to a trap |
//! | locks | one displaced header for each level of locking |
//! | rescue slot | the pc of a deoptimised frame, which only the VM writes |
//! | link | the caller's x29 and x30 |

use seaway_compiler::ir::VectorShape;

use crate::regalloc::Slot;

const LAST_MAPPED_OFFSET: u32 = 64_156;

/// What selection has found that the frame must hold.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Needs {
    pub(crate) outgoing_bytes: u32,
    pub(crate) lock_slots: u32,
    pub(crate) deferred_slots: u32,
    /// Of its longest vector, or zero.
    pub(crate) vector_bytes: u8,
    /// The most that deoptimisation can put in the frame's place. Zero if the method has no safepoint.
    pub(crate) interpreter_bytes: u32,
}

impl Needs {
    pub(crate) fn has_wide_vectors(self) -> bool {
        self.vector_bytes > VectorShape::NEON
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct StackFrame {
    spills: u32,
    slot_size: u32,
    deferred: u32,
    locks: u32,
    pub(crate) rescue_slot: u32,
    pub(crate) size: u32,
}

impl StackFrame {
    pub(crate) fn new(needs: Needs, spill_slots: u32) -> StackFrame {
        let slot_size = u32::from(needs.vector_bytes).max(8);
        let spills = needs.outgoing_bytes.next_multiple_of(slot_size);
        let deferred = spills + slot_size * spill_slots;
        let locks = deferred + 8 * needs.deferred_slots;
        let rescue_slot = locks + 8 * needs.lock_slots;
        StackFrame {
            spills,
            slot_size,
            deferred,
            locks,
            rescue_slot,
            size: (rescue_slot + 8).next_multiple_of(16) + 16,
        }
    }

    pub(crate) fn can_be_mapped(&self) -> bool {
        self.locks <= LAST_MAPPED_OFFSET
    }

    pub(crate) fn spill(&self, slot: Slot) -> u32 {
        self.spills + self.slot_size * slot.0
    }

    pub(crate) fn deferred(&self, slot: u32) -> u32 {
        self.deferred + 8 * slot
    }

    pub(crate) fn lock(&self, slot: u16) -> u32 {
        self.locks + 8 * u32::from(slot)
    }
}
