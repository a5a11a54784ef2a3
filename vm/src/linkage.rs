//! The routines, stubs and sites that have come since the first release.
//!
//! The enums of [`crate::code`] are released and cannot gain a variant, so these stand beside them. Code for a VM whose
//! protocols [are classic](crate::Protocols::are_classic) uses none of them, and is whole without them.
//!
//! This module serves Seaway's own crates, and changes with each JDK.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::code::{Stub, Target};
use crate::commentary::Commentary;
use crate::runtime::Routine;
use crate::{Code, Kind};

/// Code with all of its sites.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Linkable {
    pub code: Code,
    /// Sorted by offset.
    pub extra_sites: Vec<ExtraSite>,
    pub commentary: Commentary,
}

impl Linkable {
    pub fn join(code: Code, Extras { sites, commentary }: Extras) -> Linkable {
        Linkable { code, extra_sites: sites, commentary }
    }

    pub fn split(self) -> (Code, Extras) {
        (self.code, Extras { sites: self.extra_sites, commentary: self.commentary })
    }
}

/// What a [`Linkable`] has besides its code.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Extras {
    pub sites: Vec<ExtraSite>,
    pub commentary: Commentary,
}

impl From<Code> for Linkable {
    fn from(code: Code) -> Linkable {
        Linkable::join(code, Extras::default())
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ExtraSite {
    pub offset: u32,
    pub kind: ExtraSiteKind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ExtraSiteKind {
    /// An `ldr` of a 32-bit literal, which the VM points to the method's guard word.
    EntryGuard,
    /// An instruction whose immediate the collector keeps up to date.
    Colour(Colour),
    /// Shaped like [`crate::code::SiteKind::RuntimeCall`]. Its target reaches no safepoint in the caller's frame.
    Call { target: Symbol, far: bool },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Colour {
    /// The bit of a `tbz` or `tbnz`, which is clear in a reference that may be used as it is.
    LoadGood,
    /// The rest are the immediates of a `movz`. This one has the bits that say that an object may not be marked.
    MarkBad,
    StoreGood,
    StoreBad,
}

/// Anything but a Java method that compiled code can call.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Symbol {
    Routine(Routine),
    Stub(Stub),
    ExtraRoutine(ExtraRoutine),
    ExtraStub(ExtraStub),
}

impl Symbol {
    /// Whether it lies in the VM's code cache, and so is one of those that [`crate::Runtime::near_stubs`] speaks for.
    pub fn is_generated(self) -> bool {
        use Routine::*;
        match self {
            Symbol::Routine(routine) => {
                matches!(
                    routine,
                    InlineCacheMiss | WrongMethod | UncommonTrap | DeoptUnpack | ThrowDelayedStackOverflow
                ) || routine >= CopyReferences
            }
            Symbol::ExtraRoutine(routine) => !matches!(
                routine,
                ExtraRoutine::RepairLoad(_)
                    | ExtraRoutine::NoteStore
                    | ExtraRoutine::NoteAtomicStore
                    | ExtraRoutine::NoteHandleStore
            ),
            Symbol::Stub(_) | Symbol::ExtraStub(_) => true,
        }
    }

    /// The same as a [`Target`], if that can name it.
    pub fn as_target(self) -> Option<Target> {
        match self {
            Symbol::Routine(routine) => Some(Target::Routine(routine)),
            Symbol::Stub(stub) => Some(Target::Stub(stub)),
            Symbol::ExtraRoutine(_) | Symbol::ExtraStub(_) => None,
        }
    }
}

/// Only the name, since it does not matter to a reader which enum has it.
impl fmt::Debug for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Symbol::Routine(routine) => routine.fmt(f),
            Symbol::Stub(stub) => stub.fmt(f),
            Symbol::ExtraRoutine(routine) => routine.fmt(f),
            Symbol::ExtraStub(stub) => stub.fmt(f),
        }
    }
}

impl From<Target> for Symbol {
    fn from(target: Target) -> Symbol {
        match target {
            Target::Routine(routine) => Symbol::Routine(routine),
            Target::Stub(stub) => Symbol::Stub(stub),
        }
    }
}

macro_rules! symbols {
    ($($variant:ident),*) => {
        $(impl From<$variant> for Symbol {
            fn from(name: $variant) -> Symbol {
                Symbol::$variant(name)
            }
        })*
    };
}

symbols!(Routine, Stub, ExtraRoutine, ExtraStub);

/// An entry point of the VM.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum ExtraRoutine {
    // Generated code.
    /// It keeps all registers but the scratch ones, or else drops the caller's frame and has the call made again.
    EntryBarrier,
    /// It is jumped to with the frame popped, and returns in the method's place.
    ReturnPollHandler,
    // Leaf C functions.
    /// What was loaded, and its address. Gives the object, uncompressed.
    RepairLoad(ReferenceLoad),
    /// The address of a reference that is about to be overwritten.
    NoteStore,
    /// The same, and it leaves the reference in the colour of a store.
    NoteAtomicStore,
    /// As `NoteStore`, for an address outside the heap.
    NoteHandleStore,
    // Generated leaves that a VM may lack. Each takes the raw form of the arguments of the method that it replaces.
    Chacha20Block,
    Poly1305Blocks,
    Base64Encode,
    Base64Decode,
    AesCbcEncrypt,
    AesCbcDecrypt,
    AesCtr,
    AesGcm,
    Md5Blocks,
    Sha1Blocks,
    Sha256Blocks,
    Sha512Blocks,
    /// These two also take the size of a block, after the state.
    Sha3,
    Sha3Blocks,
    DoubleKeccak,
    KyberNtt,
    KyberInverseNtt,
    KyberMultiply,
    KyberAddTwo,
    KyberAddThree,
    KyberUnpack,
    KyberReduce,
    DilithiumNtt,
    DilithiumInverseNtt,
    DilithiumMultiply,
    DilithiumScale,
    DilithiumDecompose,
    /// From, to and a size, in the widest pieces that all three are aligned to. The ranges may overlap.
    CopyMemory,
    /// An address, a size and a byte.
    SetMemory,
}

/// Shared code that the back end generates, as it does a [`Stub`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum ExtraStub {
    /// The slow paths of the routines above.
    LoadBarrier(ReferenceLoad),
    StoreBarrier,
    AtomicStoreBarrier,
    HandleStoreBarrier,

    // The rest serve intrinsics.
    /// An address and a count of bytes. Gives how many come before the first negative one.
    CountPositives,
    /// An address, a count of elements of one of [`ExtraStub::HASHED`], and the hash so far.
    HashRange(Kind),
    /// A class's mirror. Gives the flags that its class file has.
    ClassAccessFlags,
    /// As [`Stub::IndexOfString`], for a UTF-16 text and a Latin-1 pattern.
    IndexOfLatin1,
    /// An object. Gives its size, or zero if it is null or only the VM can tell.
    TryObjectSize,

    /// From, to, a size and a larger one. It copies as many bytes as the first says, and zeroes the rest.
    CopyThenZero,

    // These serve only collectors that mark cards.
    /// As [`Routine::CopyReferences`], which it calls unless the barriers are simple.
    CopyWithCards,
    /// The same, and then the target, in which each reference must fit. Gives 1 if it has given up part of the way.
    TryCopyChecked,

    // These allocate in the thread's own buffer. They give null if that has no room, or if there is more to do.
    /// An object.
    TryClone,
    /// A class's mirror.
    TryNewInstance,
    /// The mirror of a component type, and a length.
    TryNewArray,

    // These serve virtual threads.
    /// The thread that has become the current one, and the carrier.
    NoteCurrentThread,
    /// A boolean each.
    HideFrames,
    DisableSuspend,
    // These give 1, having done nothing, if the native method must do the work.
    /// A virtual thread, and whether it is now in transition.
    TryNoteTransition,
    TryPin,
    TryUnpin,
}

impl ExtraStub {
    /// `Boolean` stands for unsigned bytes.
    pub const HASHED: [Kind; 5] = [Kind::Boolean, Kind::Byte, Kind::Char, Kind::Short, Kind::Int];
}

/// Where a reference is loaded from, as far as a concurrent collector cares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum ReferenceLoad {
    /// A field or an element.
    Strong,
    /// A word outside the heap, which is never compressed.
    Handle,
    /// A weak referent, which the load keeps alive.
    Referent,
    /// A referent that is only compared, and so is not kept alive.
    WeakPeek,
    PhantomPeek,
}

impl ReferenceLoad {
    pub const ALL: [ReferenceLoad; 5] = {
        use ReferenceLoad::*;
        [Strong, Handle, Referent, WeakPeek, PhantomPeek]
    };

    pub fn is_strong(self) -> bool {
        matches!(self, ReferenceLoad::Strong | ReferenceLoad::Handle)
    }
}
