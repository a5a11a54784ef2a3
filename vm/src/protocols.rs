//! The protocols that compiled code must follow in one VM, where VMs differ by more than an offset.
//!
//! A live VM fills these in from what it exports. No pass and no emitter asks for a release number. The default is
//! HotSpot 17, which [`Runtime`] alone describes. Offsets are in bytes, and those of a thread are from its register.
//!
//! This module serves Seaway's own crates, and changes with each JDK. Recordings hold it, so their rules apply.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::linkage::ExtraRoutine;
use crate::{Kind, Runtime};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Protocols {
    /// The JDK's feature release. It is for people to read.
    pub release: u32,
    pub header: Header,
    pub locking: Locking,
    /// `None` if a monitor's owner is the address of a thread, and waiters are woken by a timer too.
    pub owner_ids: Option<OwnerIds>,
    pub barriers: Barriers,
    pub entry_barrier: Option<EntryBarrier>,
    /// `None` unless the collector scans stacks while their threads run.
    pub watermark: Option<Watermark>,
    pub inline_cache: InlineCache,
    pub classes: ClassDetails,
    /// `None` in a VM without virtual threads.
    pub virtual_threads: Option<VirtualThreads>,
    /// The VM's `Reason_constraint`. It keeps no history by site for it: the trap log does that.
    pub trap_reason: u8,
    pub routines: BTreeMap<ExtraRoutine, u64>,
    /// `None` offline, and for a compiler that knows only the released interface. Some intrinsics then stay calls.
    pub intrinsics: Option<IntrinsicDetails>,
    /// Every frame points x29 at the caller's x29 and x30, and nothing else is kept there.
    pub links_frames: bool,
    /// A card that is dirty already is not written, so that cores do not fight over its cache line.
    pub tests_cards: bool,
}

pub static HOTSPOT_17: Protocols = Protocols {
    release: 17,
    header: Header { compact: None, packs_elements: false },
    locking: Locking::DisplacedHeader { held_count: None },
    owner_ids: None,
    barriers: Barriers::Cards,
    entry_barrier: None,
    watermark: None,
    inline_cache: InlineCache::Class,
    classes: ClassDetails { flags: None, hashed_supers: None, are_all_compressible: true },
    virtual_threads: None,
    trap_reason: 14,
    routines: BTreeMap::new(),
    intrinsics: None,
    links_frames: false,
    tests_cards: false,
};

impl Default for Protocols {
    fn default() -> Protocols {
        HOTSPOT_17.clone()
    }
}

impl Protocols {
    /// Whether a [`Runtime`] and a [`crate::Code`] say all that there is to say of this VM and its code.
    pub fn are_classic(&self) -> bool {
        *self == HOTSPOT_17
    }

    /// The offset of the first element in an array of a kind.
    pub fn elements(&self, runtime: &Runtime, kind: Kind) -> u32 {
        if self.header.packs_elements {
            (runtime.objects.array_length + 4).next_multiple_of(runtime.size_of(kind))
        } else {
            runtime.objects.array_elements
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Header {
    /// `None` if the class pointer follows the mark word.
    pub compact: Option<CompactHeader>,
    /// Elements start right after the length, aligned only to their own size.
    pub packs_elements: bool,
}

/// The mark word is the whole header.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CompactHeader {
    /// The narrow class pointer takes the bits from here up.
    pub class_shift: u8,
}

/// How a thread takes a lock that is not inflated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Locking {
    /// The mark word points to a slot of the owner's frame, which holds what the mark was.
    DisplacedHeader {
        /// In the thread, a count of the locks that it holds. While that is not zero its frames cannot be moved.
        held_count: Option<u32>,
    },
    /// The mark word only loses its unlocked bit, and the owner lists the object on a stack of its own.
    LockStack(LockStack),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LockStack {
    /// In the thread, an int with the offset of the next free entry, from the thread.
    pub top: u32,
    /// The value of that int when the stack is full.
    pub end: u32,
    /// `None` if an inflated mark word points to its monitor.
    pub monitor_table: Option<MonitorTable>,
}

/// Monitors are found in a table of the VM's. Compiled code sees two caches of it: the thread's, and the lock's slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MonitorTable {
    /// In the thread, pairs of an object and its monitor, up to a null object.
    pub cache: u32,
}

/// A monitor's owner is a number, which stays with a virtual thread from one carrier to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct OwnerIds {
    /// In the thread.
    pub own_id: u32,
    /// In a monitor, the waiter that has been woken already.
    pub successor: u32,
    /// In the thread, a monitor that it has released but whose waiters the VM has still to wake.
    pub released_monitor: u32,
}

/// What the collector needs of each access to a reference in the heap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Barriers {
    /// Serial, Parallel and G1, as [`Runtime::collector`] describes them.
    Cards,
    Epsilon,
    /// A loaded reference that has any bit of a mask in the thread must be repaired. Stores need nothing.
    Zgc {
        bad_mask: u32,
    },
    /// The heap holds `reference << 16 | colour`. The VM patches the current colours into the code.
    GenerationalZgc(StoreBuffer),
    Shenandoah(Shenandoah),
}

impl Barriers {
    /// Whether objects move while the program runs, so that every load of a reference needs a barrier.
    pub fn guard_loads(self) -> bool {
        !matches!(self, Barriers::Cards | Barriers::Epsilon)
    }
}

/// A thread's list of overwritten references, which fills downward. An entry is an address and what was there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StoreBuffer {
    /// In the thread, the address of the buffer.
    pub address: u32,
    /// In the buffer, the bytes that are free.
    pub free: u32,
    pub entries: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shenandoah {
    /// In the thread, a byte with the next three bits.
    pub state: u32,
    pub has_forwarded_bit: u8,
    pub marking_bit: u8,
    pub weak_roots_bit: u8,
    /// The byte at `collection_set + (object >> region_shift)` is odd if the object may have moved.
    pub collection_set: u64,
    pub region_shift: u8,
    pub satb_index: u32,
    pub satb_buffer: u32,
    /// In the thread, the base of the card table. Only the generational mode has one.
    pub card_table: Option<u32>,
}

/// A method runs only while its guard word equals one in the thread. The VM changes either to be told of its entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct EntryBarrier {
    pub disarmed_value: u32,
    pub patching: Patching,
}

/// What the collector may change in a method while other threads enter it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Patching {
    Nothing,
    Data,
    /// It counts each change at this address, and the upper half of the thread's word is the last count that the
    /// thread has caught up with.
    Instructions {
        epoch: u64,
    },
}

/// A return that takes sp above the watermark must let the VM scan the caller's frame first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Watermark {
    pub polling_word: u32,
    /// In the thread, where the handler looks for the address of the poll.
    pub saved_pc: u32,
}

/// What a virtual call passes to its target's unverified entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum InlineCache {
    /// The address of the class that it expects.
    Class,
    /// A record that holds that class at this offset, in the form that a header has.
    Record { class: u32 },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ClassDetails {
    /// The byte that has the bits for a finalizer and for a hidden class, if they are not among the access flags.
    pub flags: Option<u32>,
    pub hashed_supers: Option<HashedSupers>,
    /// False if abstract classes and interfaces may lie where no narrow pointer reaches.
    pub are_all_compressible: bool,
}

/// A class's secondary supertypes are an open-addressed table with its empty slots squeezed out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct HashedSupers {
    /// A word with a bit for each slot that is taken.
    pub bitmap: u32,
    /// A byte with the slot that this class hashes to.
    pub slot: u32,
}

/// What only the intrinsics need to know.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct IntrinsicDetails {
    /// Among a class's flags: its objects are cloned by copying their bytes.
    pub is_cloneable_bit: u8,
    /// In the thread, a byte that makes a fault in one of the VM's copying routines an `InternalError`.
    pub unsafe_access_flag: u32,
    /// `None` in a recording of a compiler that left the Vector API to its Java code.
    #[serde(default)]
    pub vector_api: Option<VectorApi>,
    /// `None` unless the VM has virtual threads, and exports all of this.
    #[serde(default)]
    pub mounting: Option<Mounting>,
}

/// What the VM notes when a virtual thread is mounted, unmounted or pinned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mounting {
    /// In a `java.lang.Thread`, its long id.
    pub thread_id: u32,
    pub recorder: FlightRecorder,
    pub transitions: Transitions,
    pub pins: Option<Pins>,
}

/// The flight recorder keeps in the carrier a copy of what it knows of the mounted thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FlightRecorder {
    /// In a `java.lang.Thread`, 16 bits. The highest excludes it from recordings, and the rest are its epoch.
    pub object_epoch: u32,
    /// The rest are in the thread. This byte says whether the others hold.
    pub is_virtual: u32,
    pub id: u32,
    pub is_excluded: u32,
    pub epoch: u32,
}

/// The bytes that tell a JVMTI agent, even one that comes later, to keep off a thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Transitions {
    /// The address of one that is set while an agent must hear of each transition. It changes only at a safepoint.
    pub are_watched: u64,
    pub in_thread: u32,
    /// In a `java.lang.Thread`.
    pub in_object: u32,
    /// These two are in the thread.
    pub hides_frames: Option<u32>,
    pub disables_suspend: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pins {
    /// In the thread, the address of the innermost continuation's entry, or zero.
    pub entry: u32,
    /// In that entry, an unsigned int.
    pub count: u32,
}

/// What differs between the releases of `VectorSupport`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct VectorApi {
    /// The unsigned cast has number 18, and so each operation from there on has one more than it first had.
    pub has_unsigned_cast: bool,
    /// A shuffle holds an array of bytes, and not one of integers as wide as its lanes.
    pub has_shuffles_of_bytes: bool,
}

/// Frames may be frozen at any Java call, and thawed on another thread's stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct VirtualThreads {
    /// Two handles in the thread.
    pub carrier: u32,
    pub scoped_value_cache: u32,
}
