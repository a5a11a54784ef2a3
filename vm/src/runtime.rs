//! The layout of one VM's objects, threads and class structures, and its entry points.
//!
//! Offsets are in bytes. What differs between VMs by more than a number is in `protocols.rs`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{ClassId, Kind};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Runtime {
    pub classes: KnownClasses,
    pub objects: ObjectLayout,
    pub klass: KlassLayout,
    pub mirror: MirrorLayout,
    pub thread: ThreadLayout,
    pub monitor: MonitorLayout,
    pub collector: Collector,
    pub trap_log: TrapLog,
    /// `None` if references are not compressed.
    pub narrow_oops: Option<Compression>,
    /// `None` if class pointers are not compressed.
    pub narrow_classes: Option<Compression>,
    pub page_size: u32,
    /// How far below sp a prologue must touch the stack.
    pub stack_shadow: u32,
    /// The value that marks an inline cache as empty.
    pub empty_inline_cache: u64,
    /// Whether one `bl` reaches our stubs and the VM's generated ones from anywhere in the code cache.
    pub near_stubs: bool,
    pub has_lse_atomics: bool,
    /// False if every lock must be left to the VM.
    pub fast_locking: bool,
    /// The addresses of the VM's entry points.
    pub routines: BTreeMap<Routine, u64>,
}

impl Runtime {
    /// The size of a field or array element.
    pub fn size_of(&self, kind: Kind) -> u32 {
        match kind {
            Kind::Void => 0,
            Kind::Boolean | Kind::Byte => 1,
            Kind::Char | Kind::Short => 2,
            Kind::Int | Kind::Float => 4,
            Kind::Reference if self.narrow_oops.is_some() => 4,
            Kind::Long | Kind::Double | Kind::Reference => 8,
        }
    }

    /// Whether a reference in the heap differs from the low bits of its address.
    pub fn encodes_references(&self) -> bool {
        self.narrow_oops.is_some_and(|oops| oops != Compression { base: 0, shift: 0 })
    }

    /// HotSpot 17 as it starts by default on AArch64 Linux with a heap of a few gigabytes, for compiling offline.
    /// Addresses are made up, since they differ between launches.
    pub fn hotspot_17(classes: KnownClasses) -> Runtime {
        Runtime {
            classes,
            objects: ObjectLayout {
                klass: 8,
                array_length: 12,
                array_elements: 16,
                alignment: 8,
                hash_shift: 8,
                hash_bits: 31,
            },
            mirror: MirrorLayout { klass: 16, array_klass: 24 },
            klass: KlassLayout {
                layout_helper: 8,
                mirror: 112,
                super_check_offset: 20,
                secondary_super_cache: 32,
                secondary_supers: 40,
                secondary_supers_length: 0,
                secondary_supers_entries: 8,
                access_flags: 164,
                has_finalizer_bit: 30,
                is_hidden_bit: 26,
                modifier_flags: 16,
                superclass: 120,
                element_klass: 224,
                init_state: 315,
                fully_initialized: 4,
                init_thread: 320,
                method_compiled_entry: 64,
            },
            thread: ThreadLayout {
                pending_exception: 8,
                thread_object: 648,
                tlab_top: 264,
                tlab_end: 280,
                last_java_sp: 656,
                last_java_pc: 664,
                vm_result: 744,
                polling_page: 840,
                pending_deoptimization: 880,
                reserved_stack_activation: 952,
                exception_oop: 976,
                exception_pc: 984,
                posts_exceptions: 1212,
            },
            monitor: MonitorLayout { owner: 64, recursions: 136, entry_list: 144, contention_queue: 152 },
            collector: Collector {
                card_table: 0x7f00_0000_0000,
                card_shift: 9,
                g1: Some(G1 {
                    region_shift: 21,
                    young_card: 4,
                    marking_active: 56,
                    satb_index: 32,
                    satb_buffer: 48,
                    card_index: 64,
                    card_buffer: 80,
                }),
            },
            trap_log: TrapLog { address: 0x7e00_0000_0000, capacity: 1 << 16 },
            narrow_oops: Some(Compression { base: 0, shift: 3 }),
            narrow_classes: Some(Compression { base: 0x8_0000_0000, shift: 0 }),
            page_size: 4096,
            stack_shadow: 81920,
            empty_inline_cache: u64::MAX,
            near_stubs: true,
            has_lse_atomics: true,
            fast_locking: true,
            routines: BTreeMap::new(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct KnownClasses {
    pub object: ClassId,
    pub throwable: ClassId,
    /// `java.lang.ref.Reference`.
    pub reference: ClassId,
    pub object_array: ClassId,
    pub boolean_array: ClassId,
}

/// A pointer is `base + (narrow << shift)`. A narrow oop of zero is null.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Compression {
    pub base: u64,
    pub shift: u8,
}

/// The mark word is at offset zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ObjectLayout {
    pub klass: u32,
    pub array_length: u32,
    /// Of the elements of eight bytes. See `Vm::elements_offset` for the others.
    pub array_elements: u32,
    pub alignment: u32,
    /// Where the mark word of an unlocked object has its identity hash, which is zero until it is asked for.
    pub hash_shift: u8,
    pub hash_bits: u8,
}

/// Offsets into a `java.lang.Class`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MirrorLayout {
    /// Null for a primitive type.
    pub klass: u32,
    /// Null until an array of the class has been made.
    pub array_klass: u32,
}

/// Offsets into the VM's class structure, and into what it points to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct KlassLayout {
    /// An int that is negative for an array.
    pub layout_helper: u32,
    /// The address of a word that holds the mirror.
    pub mirror: u32,
    pub super_check_offset: u32,
    pub secondary_super_cache: u32,
    pub secondary_supers: u32,
    pub secondary_supers_length: u32,
    pub secondary_supers_entries: u32,
    pub access_flags: u32,
    pub has_finalizer_bit: u8,
    pub is_hidden_bit: u8,
    /// What `Class.getModifiers` gives.
    pub modifier_flags: u32,
    pub superclass: u32,
    pub element_klass: u32,
    /// A byte, which is `fully_initialized` in the end.
    pub init_state: u32,
    pub fully_initialized: u8,
    pub init_thread: u32,
    /// In a method structure, the address that compiled callers jump to.
    pub method_compiled_entry: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ThreadLayout {
    pub pending_exception: u32,
    /// The address of a word that holds the `java.lang.Thread`.
    pub thread_object: u32,
    pub tlab_top: u32,
    pub tlab_end: u32,
    pub last_java_sp: u32,
    pub last_java_pc: u32,
    pub vm_result: u32,
    pub polling_page: u32,
    pub pending_deoptimization: u32,
    pub reserved_stack_activation: u32,
    pub exception_oop: u32,
    pub exception_pc: u32,
    /// An int that is not zero while a debugger wants to hear of this thread's exceptions.
    pub posts_exceptions: u32,
}

/// Offsets into an inflated monitor, from its untagged address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MonitorLayout {
    pub owner: u32,
    pub recursions: u32,
    pub entry_list: u32,
    pub contention_queue: u32,
}

/// The card of an address is the byte at `card_table + (address >> card_shift)`, and zero is dirty.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Collector {
    pub card_table: u64,
    pub card_shift: u8,
    /// `None` for Serial and Parallel, which only dirty cards.
    pub g1: Option<G1>,
}

/// G1's constants, and the offsets of its queues in a thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct G1 {
    pub region_shift: u8,
    pub young_card: u8,
    pub marking_active: u32,
    pub satb_index: u32,
    pub satb_buffer: u32,
    pub card_index: u32,
    pub card_buffer: u32,
}

/// A ring of 64-bit words through which the compiler learns which speculations failed.
///
/// The word at `address` counts traps. Trap number `n`, counted from zero, increments it atomically and then
/// writes its return address to entry `n % capacity`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TrapLog {
    pub address: u64,
    /// A power of two.
    pub capacity: u32,
}

impl TrapLog {
    /// The offset of a word that code compiled under stress counts in.
    pub const STRESS_COUNTER: u32 = 8;
    /// The offset of the first entry.
    pub const ENTRIES: u32 = 16;
}

/// An entry point of the VM.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Routine {
    // Generated code in the code cache, reached by a jump.
    InlineCacheMiss,
    WrongMethod,
    UncommonTrap,
    DeoptUnpack,
    ThrowDelayedStackOverflow,
    // C functions that may reach a safepoint.
    NewInstanceOrNull,
    NewArrayOrNull,
    NewMultiArrayOrNull,
    MonitorEnter,
    RegisterFinalizer,
    ExceptionHandlerForPc,
    ThrowWithMessage,
    ThrowWithClassName,
    ThrowClassCast,
    // Leaf C functions.
    MonitorExit,
    ExceptionHandlerForReturnAddress,
    EnableReservedStack,
    OsrMigrationEnd,
    WriteBarrierPre,
    WriteBarrierPost,
    FloatRemainder,
    DoubleRemainder,
    Sin,
    Cos,
    Tan,
    Exp,
    Log,
    Log10,
    Pow,
    NanoTime,
    CurrentTimeMillis,
    /// From, to and a count of references, which may overlap. They get their barriers.
    CopyReferences,
    /// `System.arraycopy`, with all its checks. It gives zero unless it should have thrown.
    CopyAnyArray,
    // Generated leaves that a VM may lack. Each takes the raw form of the arguments of the method that it replaces.
    MultiplyToLen,
    SquareToLen,
    MulAdd,
    MontgomeryMultiply,
    MontgomerySquare,
    ShiftWordsLeft,
    ShiftWordsRight,
    Crc32,
    Crc32c,
    Adler32,
    Md5,
    Sha1,
    Sha256,
    Sha512,
    AesEncrypt,
    AesDecrypt,
    Ghash,
}
