//! The operations of the graph.
//!
//! A node's inputs always come in one order: control, memory, operands, frame state. The comments here say what
//! each op means. What it takes, needs and does is declared in [`super::declaration`].

use seaway_vm::code::ImplicitException;
use seaway_vm::linkage::Symbol;
use seaway_vm::runtime::Routine;
use seaway_vm::{ClassId, Constant, Kind};

use super::{
    AssertionId, Binary, Bound, CallId, FrameId, ObjectShapeId, Slice, SliceListId, SwitchId, Test, TrapId,
    Unary, VectorOp, VectorShape,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    // Nodes that begin a block.
    /// The entry, and the memory at the entry.
    Start,
    /// A merge. Every input is control.
    Region,
    /// A merge whose first input enters it and whose others come back to it. If the loop is irreducible, it does
    /// not dominate those.
    Loop,
    /// One successor of an `If` (0 if true, 1 if false) or of a `Switch`.
    Branch(u32),
    /// The normal successor of an `Invoke`, with its result and the memory after it.
    Returned,
    /// The other successor of an `Invoke`, with the exception and the memory after it.
    Thrown,

    // Nodes that end a block. A block without one falls into a merge.
    /// `[condition]`, with the probability that it is true.
    If(Probability),
    /// `[index]`, which is known to be within the table.
    Switch(SwitchId),
    /// `[arguments..]`: a call whose exceptions this compilation handles.
    Invoke(CallId),
    /// `[]` or `[result]`, already narrowed to the method's result type.
    Return,
    /// `[exception]`: throws to the caller. No lock is held.
    Unwind,
    /// Leaves for the interpreter.
    Trap(TrapId),

    // Nodes that are fixed within a block.
    /// `[condition]`: traps unless the condition equals `expect`. What depends on a guard needs only its condition,
    /// and may follow it wherever it moves.
    Guard {
        expect: bool,
        trap: TrapId,
    },
    /// Holds the dependents of a test that was folded away. It never moves and emits nothing.
    Anchor,
    /// Stands before a `Loop`, with the state from which hoisted guards resume. It emits nothing.
    LoopEntry,
    /// Keeps a state, so that an allocation can move here. It emits nothing.
    Checkpoint,
    Safepoint,
    /// `[arguments..]`: a call with its result and the memory after it.
    Call(CallId),
    /// `[base, value]` or `[array, index, value]`, with the collector's barriers. The value fits the slice's kind
    /// only after truncation, except that a boolean is already 0 or 1.
    Store(Slice),
    /// `[array, index]` and perhaps a mask: the elements from there on that fill so many bytes. Those that the mask
    /// leaves out need not exist, and are zero.
    VectorLoad(Slice, u8),
    /// `[array, index, vector]` and perhaps a mask.
    VectorStore(Slice, u8),
    /// `[object]`: the vector in an object of the Vector API, whose shape has a payload.
    Unbox(ObjectShapeId),
    /// `[base]`
    VolatileLoad(Slice),
    /// `[base, value]`
    VolatileStore(Slice),
    /// `[reference]`: loads a weak referent and keeps it alive. Its result is never narrow.
    ReferentLoad(Slice),
    /// `[reference, object]`: 1 if that is its referent, which lies at the offset and is not kept alive.
    RefersTo(Referent, u32),
    /// An object that the VM keeps in the thread, and that any call may change.
    ThreadObject(ThreadSlot),
    /// `[object]`: replaces one, with the collector's barriers.
    SetThreadObject(ThreadSlot),
    /// `[base, offset, operands..]`: an access through `Unsafe`. The offset is a long, and the base may be null.
    Raw(RawAccess),
    /// `[arguments..]`: a call of code that reaches no safepoint, with its result.
    Native(NativeCall),
    /// `[]` or `[object]`: orders earlier stores before the publication of an object.
    PublishBarrier,
    /// `[objects..]`: emits nothing, but the collector must see them until here.
    KeepAlive,
    /// `[values..]`: emits nothing, but each value must be computed and each object allocated.
    Blackhole,
    Fence(Fence),
    /// A zeroed instance of an initialised class, safe to publish. Traps if the VM cannot allocate.
    New(ClassId),
    /// `[length]`, which is not negative but may be too large. The class is the array's.
    NewArray(ClassId),
    /// `[values..]`: a new object or array that already holds a value in each of its shape's cells.
    Build(ObjectShapeId),
    /// `[length, model]`: a new array of references, whose class is only known at run time.
    NewArrayLike(ArrayModel),
    /// `[lengths..]`, two or more, outermost first and none negative.
    NewMultiArray(ClassId),
    /// `[object]`: registers it if its class has a finalizer.
    RegisterFinalizer,
    /// `[object]`, not null: locks it in the lock slot with this number. The state is the one afterwards.
    Lock(u16),
    /// `[object]`
    Unlock(u16),
    /// The exception, with the interpreter's message. `IndexOutOfBounds` takes `[index, length]`,
    /// `NegativeArraySize` `[length]`, `ArrayStore` `[value]`, and `ClassCast` `[object]` and the class.
    CreateException(ImplicitException, Option<ClassId>),
    /// Whether the class is initialised, or being initialised by this thread. It has acquire semantics.
    ClassReady(ClassId),
    /// Whether a debugger wants to hear of this thread's exceptions.
    PostsExceptions,
    /// `[operands..]`: under `--assert`, ends the process unless what the compiler believed of them is so.
    Assert(AssertionId),
    /// Counts, and is true once in a while.
    StressTick,
    /// `[buffer]`: the value at a byte offset of the OSR buffer. A reference there is never narrow.
    OsrLoad(Kind, u32),
    /// `[buffer]`: copies the displaced header at a byte offset into a lock slot.
    OsrLock {
        offset: u32,
        slot: u16,
    },
    /// `[buffer]`: frees it. It is no safepoint.
    OsrEnd,

    // Nodes that belong to a merge, which is their control. Then comes an input for each of its predecessors.
    Phi,
    MemoryPhi(Slice),

    // Nodes that float. Those with a control input may stand anywhere below it.
    Constant(Constant),
    /// The null of compressed references.
    NarrowNull,
    /// An argument by position, counting the receiver. At an OSR entry, the only one is the buffer.
    Parameter(u16),
    /// `[a]`
    Unary(Unary),
    /// `[a, b]`. Shifts take an int count and mask it, as Java's do. `Div` is only for floating point.
    Binary(Binary),
    /// `[a, b]`: integer division below the proof that `b` is not zero.
    Quotient,
    /// `[a, b]`
    Remainder,
    /// `[a]` or `[a, b]`: a pure C function of floats or doubles.
    Math(Routine),
    /// `[a, b, c]`: `a * b + c`, rounded once.
    FusedMultiplyAdd,
    /// `[condition, a, b]`: `a` if the condition is true, else `b`.
    Select,
    /// `[a, b]`: 1 if the sum, difference or product does not fit, else 0.
    Overflows(Binary),
    /// `[a, b]`: the int 1 if the test holds, else 0. Either operand may be a constant.
    Compare(Test),
    /// `[a, b]`: -1, 0 or 1, or this value if they are unordered.
    Order(i8),
    /// `[object]`: 1 if it is within the bound, else 0. It is safe on null wherever its input's type allows null.
    InstanceOf(Bound),
    /// `[array, value]`: 1 if the value is null or of the array's component class, else 0.
    CanStore,
    /// 1 if it holds, else 0.
    ClassTest(ClassTest),
    /// `[object]`: its `java.lang.Class`, which is an instance of this class.
    ClassOf(ClassId),
    /// In a compilation that cannot mount or unmount a virtual thread.
    CurrentThread,
    /// A few of these are fixed.
    Vector(VectorOp, VectorShape),
    /// `[object]`: the same object, known to be within the bound below the test that is its control.
    Cast(Bound),
    /// `[base]` or `[array, index]`. An element depends on its range check, a field only on its base.
    Load(Slice),
    /// `[array]`
    ArrayLength,
    /// `[oop]`
    Encode,
    /// `[narrow oop]`
    Decode,
    /// All of memory: its memory input, except for the listed slices, whose states follow.
    MergeMem(SliceListId),
    /// The live values of an interpreter frame, and the state of its caller if it was inlined.
    State {
        frame: FrameId,
        inlined: bool,
    },
    /// Names, in states, an object whose allocation has been removed or moved.
    Virtual(ObjectShapeId),
    /// `[values..]`: its state, together with what the object's cells hold there.
    Snapshot(ObjectShapeId),
    /// `[object]`: its state, in which the object has been allocated after all.
    Materialized(ObjectShapeId),

    /// A node that has been removed.
    Dead,
}

/// A question about classes. No operand is null, unless it says so.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ClassTest {
    /// `[a, b]`: two objects have one class.
    SameClass,
    /// `[object]`: its vtable has, at this offset, the same method as this class's.
    Inherits(ClassId, u32),
    /// `[object, mirror]`. The object may be null.
    IsInstance,
    /// `[mirror, mirror]`
    IsAssignableFrom,
    /// `[mirror]`
    IsArray,
    IsInterface,
    IsPrimitive,
    /// `[mirror]`: it is no primitive type, and its array class exists.
    HasArrayClass,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Referent {
    /// Soft references count as weak here.
    Weak,
    Phantom,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ThreadSlot {
    /// The virtual thread that is mounted, or else the carrier.
    Mounted,
    Carrier,
    ScopedValueCache,
}

/// What gives a new array its class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ArrayModel {
    /// An array of the same class.
    Array,
    /// The mirror of its component, of which [`ClassTest::HasArrayClass`] holds.
    Component,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RawAccess {
    pub action: RawAction,
    pub kind: Kind,
    /// Whether it orders other accesses, as a volatile access and every atomic update do.
    pub is_ordered: bool,
    /// What it may write, if it is a store or is ordered.
    pub slice: Slice,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RawAction {
    Load,
    Store,
    /// `[expected, new]`, giving 1 if it succeeded.
    CompareAndSet,
    /// `[expected, new]`, giving what was there.
    CompareAndExchange,
    GetAndAdd,
    GetAndSet,
    /// As many values of the kind as fill this many bytes, perhaps under a mask.
    LoadVector(u8),
    StoreVector(u8),
}

impl RawAccess {
    /// Whether it is a load or a store with nothing more to it: no order to keep, and no collector to tell.
    pub fn is_plain_data(self) -> bool {
        !self.is_ordered && self.kind != Kind::Reference
    }
}

impl RawAction {
    pub fn only_reads(self) -> bool {
        matches!(self, RawAction::Load | RawAction::LoadVector(_))
    }

    pub fn is_vector(self) -> bool {
        matches!(self, RawAction::LoadVector(_) | RawAction::StoreVector(_))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NativeCall {
    pub target: Symbol,
    /// A bit for each argument that is an address. Such a one takes two values: an object and a long offset.
    pub addresses: u8,
    pub writes: Option<Slice>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fence {
    /// Orders earlier loads before all later accesses.
    Acquire,
    Full,
    /// `Thread.onSpinWait`. It orders nothing in the processor, but a loop that waits must load again after it.
    SpinWait,
}

/// A probability in fixed point, so that ops can be hashed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Probability(u32);

impl Probability {
    const ONE: f32 = (1u32 << 24) as f32;

    /// Never quite 0 or 1, so that every loop ends and every block has a frequency.
    pub fn new(probability: f32) -> Probability {
        Probability(((probability * Self::ONE) as u32).clamp(16, Self::ONE as u32 - 16))
    }

    pub fn get(self) -> f32 {
        self.0 as f32 / Self::ONE
    }
}

impl Op {
    /// Whether it is part of the control flow.
    #[inline]
    pub fn is_control(self) -> bool {
        self.shape().is_control()
    }

    /// How many bytes it loads or stores, if it does that for a vector.
    pub fn vector_bytes(self) -> Option<u8> {
        use RawAction::{LoadVector, StoreVector};
        match self {
            Op::VectorLoad(_, bytes)
            | Op::VectorStore(_, bytes)
            | Op::Raw(RawAccess { action: LoadVector(bytes) | StoreVector(bytes), .. }) => Some(bytes),
            _ => None,
        }
    }

    pub(crate) fn is_merge(self) -> bool {
        matches!(self, Op::Region | Op::Loop)
    }

    pub fn is_constant(self) -> bool {
        matches!(self, Op::Constant(_) | Op::NarrowNull | Op::Virtual(_))
    }

    /// Whether it describes frames for deoptimisation.
    pub(crate) fn is_state(self) -> bool {
        matches!(self, Op::State { .. } | Op::Snapshot(_) | Op::Materialized(_))
    }

    /// Whether it calls a Java method.
    pub(crate) fn is_call(self) -> bool {
        matches!(self, Op::Call(_) | Op::Invoke(_))
    }

    pub fn is_allocation(self) -> bool {
        use Op::*;
        matches!(self, New(_) | NewArray(_) | Build(_) | NewArrayLike(_) | NewMultiArray(_))
    }

    /// Whether its value is 1 or 0, as a branch can test it directly.
    pub(crate) fn is_test(self) -> bool {
        use Op::*;
        matches!(self, Compare(_) | Overflows(_) | InstanceOf(_) | CanStore | ClassTest(_))
    }
}
