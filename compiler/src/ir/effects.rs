//! What an op does besides giving a value. Whatever moves or removes a node asks this, and keeps no list of its own.

use super::Slice;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Effects {
    /// The slice whose contents it may read, which may be [`Slice::ALL`].
    pub reads: Option<Slice>,
    /// The slice of which it makes a new state. No load of that slice may move past it. An op that orders accesses
    /// counts as writing them all, since it may bring in the writes of other threads.
    pub writes: Option<Slice>,
    pub ordering: MemoryOrder,
    /// The compiled code may be left here, by a return, a throw or a deoptimisation, and then all of memory can be
    /// seen. So it is for a node that keeps a state, since a pass may yet put such an exit in its place.
    pub exits: bool,
    /// The VM may stop the thread here and move objects, and the compiled code then goes on.
    pub is_safepoint: bool,
    /// It reads the class or length of an operand. Those never change, but the read faults on a null that its
    /// operand's type rules out.
    pub reads_header: bool,
    /// It uses or changes something that is in no slice: a lock, the OSR buffer, a clock, an object's lifetime.
    pub is_external: bool,
}

/// Which accesses may not cross a node, as other threads see them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemoryOrder {
    None,
    /// Earlier stores stay before later stores.
    StoreStore,
    /// Later accesses stay after it.
    Acquire,
    /// Earlier accesses stay before it.
    Release,
    Full,
}

impl Effects {
    pub const NONE: Effects = Effects {
        reads: None,
        writes: None,
        ordering: MemoryOrder::None,
        exits: false,
        is_safepoint: false,
        reads_header: false,
        is_external: false,
    };

    /// Whether it depends on nothing that changes, and changes nothing.
    pub fn is_pure(self) -> bool {
        Effects { reads_header: false, ..self } == Effects::NONE
    }

    /// Whether an earlier store could be noticed here: by a read, by the interpreter or by another thread.
    pub fn observes_memory(self) -> bool {
        !Effects { writes: None, ..self }.is_pure()
    }

    /// Whether the VM may get to see the frame here.
    pub fn exposes_frame(self) -> bool {
        self.exits || self.is_safepoint
    }

    /// Whether one of the two may write what the other reads or writes.
    pub fn conflicts_with(self, other: Effects) -> bool {
        let overlap = |a: Option<Slice>, b: Option<Slice>| a.zip(b).is_some_and(|(a, b)| a.overlaps(b));
        overlap(self.writes, other.writes)
            || overlap(self.writes, other.reads)
            || overlap(self.reads, other.writes)
    }
}
