//! Compiled code, with what the VM needs to link it, walk its frames and deoptimise them.

use serde::{Deserialize, Serialize};

use crate::runtime::Routine;
use crate::{Action, Assumption, Bci, ClassId, Constant, Kind, MethodId, ObjectId, Speculation};

/// A compiled method or a runtime stub. Offsets count bytes from the start of `bytes`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Code {
    pub bytes: Vec<u8>,
    /// Including the saved frame pointer and return address.
    pub frame_size: u32,
    /// The offset from sp of the word in which the VM keeps the pc of a deoptimised frame. Stubs have none.
    pub rescue_slot: Option<u32>,
    /// Sorted by offset, with an invoke mark before its call.
    pub sites: Vec<Site>,
    /// Sites with equal states may share one.
    pub states: Vec<DebugInfo>,
    /// The compiled method and then each inlined one. Empty for a stub.
    pub methods: Vec<MethodId>,
    pub assumptions: Vec<Assumption>,
    /// The bytes of bytecode that were compiled, inlined ones included.
    pub bytecodes: u32,
    /// Whether it uses raw addresses, where a bus error must become an `InternalError`.
    #[serde(default)]
    pub has_raw_access: bool,
}

/// An instruction that the VM must know about.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Site {
    pub offset: u32,
    pub kind: SiteKind,
}

/// An index into [`Code::states`].
pub type StateIndex = u32;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum SiteKind {
    Mark(Mark),
    /// A `movz` and one `movk` if narrow, else two, which the VM fills in.
    Object {
        object: ObjectId,
        narrow: bool,
    },
    /// The same for the address of a class structure.
    Class {
        class: ClassId,
        narrow: bool,
    },
    /// A `bl` if direct, else a `blr`. An exception lands at `handler`; without one it deoptimises the frame.
    JavaCall {
        callee: MethodId,
        direct: bool,
        state: StateIndex,
        handler: Option<u32>,
    },
    /// A call or jump whose target the VM fills in: one `bl` or `b`, or if `far`, a `movz`, two `movk` and a `blr`
    /// or `br`.
    RuntimeCall {
        target: Target,
        far: bool,
        state: Option<StateIndex>,
    },
    /// A call of [`Stub::Trap`], shaped like a `RuntimeCall`. Its return address identifies the speculation.
    Trap {
        speculation: Speculation,
        action: Action,
        far: bool,
        state: StateIndex,
    },
    /// The faulting load of a loop's safepoint poll.
    Poll {
        state: StateIndex,
    },
    /// An access that faults on null, after which execution goes on at `resume` with all registers intact.
    NullCheck {
        resume: u32,
    },
}

/// A place with a meaning to the VM.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Mark {
    VerifiedEntry,
    UnverifiedEntry,
    OsrEntry,
    ExceptionHandler,
    DeoptHandler,
    MethodHandleDeoptHandler,
    FrameComplete,
    InvokeInterface,
    InvokeVirtual,
    InvokeStatic,
    InvokeSpecial,
    InvokeIndirect,
    LoopPoll,
    ReturnPoll,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Target {
    Routine(Routine),
    Stub(Stub),
}

/// Shared code that the back end generates and the VM installs once, before the first method.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Stub {
    /// Logs its return address in the [`crate::runtime::TrapLog`] and deoptimises its caller.
    Trap(Action),
    FindHandler,
    Unwind,
    NewInstance,
    NewArray,
    NewMultiArray,
    Zero,
    MonitorEnter,
    MonitorExit,
    RegisterFinalizer,
    PreBarrier,
    PostBarrier,
    ScanSecondarySupers,
    EndOsrMigration,
    CreateException(ImplicitException),

    // The rest serve intrinsics. They reach no safepoint, and an address that they take lies in an array.
    /// Two arrays and the size in bytes of either's elements. Gives whether those are equal.
    EqualArrays,
    /// Two addresses and a size in bytes. Gives, as a long, the offset of the first difference or -1.
    Mismatch,
    /// The arrays of two strings. Gives what `String.compareTo` does.
    CompareStrings(Coder),
    /// The same for a Latin-1 string and a UTF-16 one.
    CompareMixed,
    /// A string's array, an int, and the start and end of a range that is not empty. Gives an index or -1.
    IndexOfChar(Coder),
    /// The address and length of a text, those of a pattern that is not empty, and the first index to try.
    IndexOfString(Coder),
    /// An address and a count of bytes.
    HasNegatives,
    /// A string's array.
    HashString(Coder),
    /// An array of one of [`Stub::HASHED`].
    HashArray(Kind),
    /// From, to and a size in bytes. The ranges may overlap.
    CopyBytes,
    /// An address, a size in bytes, and a value of one of [`Stub::FILLED`].
    Fill(Kind),
    /// From bytes, to chars, and a count.
    Inflate,
    /// From chars, to bytes, and a count. It stops at a char of more bits, and gives the number that it copied.
    Narrow {
        bits: u8,
    },
    /// These three take a `java.lang.Class`.
    ClassModifiers,
    ClassIsHidden,
    Superclass,
    /// The address of a reference's referent, and an object. Gives whether they are the same.
    RefersTo,
    /// An object. Gives 1 only if this thread has locked it and the lock is not inflated.
    IsLockedOnStack,
}

impl Stub {
    pub const HASHED: [Kind; 4] = [Kind::Byte, Kind::Char, Kind::Short, Kind::Int];
    pub const FILLED: [Kind; 4] = [Kind::Byte, Kind::Short, Kind::Int, Kind::Long];
}

/// How a string's characters lie in its byte array.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Coder {
    Latin1,
    Utf16,
}

impl Coder {
    /// The logarithm of a character's size.
    pub fn shift(self) -> u32 {
        self as u32
    }
}

/// An exception that a bytecode raises by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum ImplicitException {
    NullPointer,
    IndexOutOfBounds,
    DivisionByZero,
    ClassCast,
    ArrayStore,
    NegativeArraySize,
}

impl ImplicitException {
    /// As `java.lang.NullPointerException`.
    pub fn class_name(self) -> &'static str {
        match self {
            ImplicitException::NullPointer => "java.lang.NullPointerException",
            ImplicitException::IndexOutOfBounds => "java.lang.ArrayIndexOutOfBoundsException",
            ImplicitException::DivisionByZero => "java.lang.ArithmeticException",
            ImplicitException::ClassCast => "java.lang.ClassCastException",
            ImplicitException::ArrayStore => "java.lang.ArrayStoreException",
            ImplicitException::NegativeArraySize => "java.lang.NegativeArraySizeException",
        }
    }
}

/// The state of a compiled frame at one site.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct DebugInfo {
    /// The interpreter frames that it stands for, outermost first. Empty in a stub.
    pub frames: Vec<Frame>,
    /// For each frame in turn, its locals and then its operand stack. A long or double is followed by `Dead`.
    pub values: Vec<Value>,
    /// The locks of each frame in turn, outermost first.
    pub locks: Vec<Lock>,
    /// The objects that deoptimisation must allocate. Each refers only to earlier ones.
    #[serde(default)]
    pub objects: Vec<VirtualObject>,
    /// Every location that holds a reference, each once.
    pub references: Vec<Reference>,
    /// In a stub: the caller's registers that it has saved, with their offsets from sp.
    pub saved_registers: Vec<(Register, u32)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Frame {
    pub method: MethodId,
    pub bci: Bci,
    pub resume: Resume,
    pub locals: u16,
    pub stack: u16,
    pub locks: u16,
}

/// How the interpreter carries on at a frame's bci.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Resume {
    /// It executes the instruction, whose operands are on the stack.
    Reexecute,
    /// It continues after the invoke, whose arguments have been popped.
    AfterCall,
    /// It dispatches the exception that is alone on the stack.
    Rethrow,
}

/// Where deoptimisation finds a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Value {
    Dead,
    Constant(Constant),
    At(Location, ValueKind),
    /// An index into [`DebugInfo::objects`].
    Virtual(u32),
}

/// An object that the code never allocated.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct VirtualObject {
    pub class: ClassId,
    pub array_length: Option<u32>,
    /// It came from a `valueOf`, and so must come from the same cache.
    pub is_box: bool,
    /// Its values, by a field's offset or an element's index. Those that are not listed are zero.
    pub values: Vec<(u32, Value)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ValueKind {
    Int,
    Long,
    Float,
    Double,
    Oop,
    NarrowOop,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Location {
    Register(Register),
    /// An offset from sp. A 32-bit value lies in the first four bytes.
    Stack(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Register {
    General(u8),
    Float(u8),
}

/// A held monitor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Lock {
    pub owner: Value,
    /// The offset from sp of the word that holds the displaced header.
    pub slot: u32,
    /// The code never took it, so deoptimisation must.
    pub eliminated: bool,
}

/// A location that the collector must update.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Reference {
    pub location: Location,
    pub narrow: bool,
}
