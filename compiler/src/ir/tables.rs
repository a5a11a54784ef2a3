//! What ops refer to by number, because it is too large to stand in a node.

use seaway_vm::code::Resume;
use seaway_vm::{Action, Bci, ClassId, JavaType, Kind, MethodId, ObjectId, Speculation};

id! {
    /// An alias class: one field, or the elements of one kind of array. Different slices never overlap.
    pub Slice
}
id!(pub NodeId);
id!(pub AssertionId);
id!(pub CallId);
id!(pub TrapId);
id!(pub SwitchId);
id!(pub FrameId);
id!(pub SliceListId);
id!(pub ObjectShapeId);
id! {
    /// The compiled method, or one inlining of a method.
    pub ScopeId
}

impl Slice {
    /// Every slice at once.
    pub const ALL: Slice = Slice(0);

    pub fn overlaps(self, other: Slice) -> bool {
        self == other || self == Slice::ALL || other == Slice::ALL
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SliceInfo {
    pub name: String,
    /// Byte and boolean arrays share a slice of kind `Byte`, as one bytecode serves both.
    pub declared: JavaType,
    /// The byte offset of the field, or of the first element.
    pub offset: u32,
    pub holder: Holder,
    pub constancy: Constancy,
}

impl SliceInfo {
    pub fn is_elements(&self) -> bool {
        self.holder == Holder::Array
    }
}

/// The objects that have a slice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holder {
    Instance(ClassId),
    /// The `java.lang.Class` object, which holds a class's static fields.
    Mirror,
    Array,
}

/// Whether a field's value can be relied on to stay.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Constancy {
    Mutable,
    /// The value stays once it is not zero, and so do the elements of an array that the field holds.
    Stable,
    /// A call site's target stays until the VM discards the code that assumed it.
    CallSiteTarget,
    /// The value stays once the constructor has run. Few final fields qualify, since reflection can set the rest.
    Final {
        has_stable_elements: bool,
    },
}

/// One object whose contents the compiler tracks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ObjectShape {
    pub class: ClassId,
    pub array_length: Option<u32>,
    /// Whatever is not listed is zero.
    pub cells: smallvec::SmallVec<[ObjectCell; 4]>,
    /// For the result of a `valueOf`, which may be no new object at all.
    pub box_cache: Option<BoxCache>,
    /// The final fields among the cells have their last values, which a running constructor's need not have.
    pub is_constructed: bool,
    /// For an object of the Vector API. Until `lower`, its one cell holds a vector in place of the array.
    pub payload: Option<super::Payload>,
}

/// A field, or an element with its index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ObjectCell {
    pub slice: Slice,
    pub index: u32,
}

/// The array of the boxes of the values from `low` up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BoxCache {
    pub array: ObjectId,
    pub low: i32,
}

/// What tells slices apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum SliceKey {
    Field { holder: ClassId, offset: u32, is_static: bool },
    Elements(Kind),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CallSite {
    /// Its parameters and receiver match the node's values.
    pub callee: MethodId,
    pub dispatch: Dispatch,
    /// For a `Call`: whether an exception simply leaves the compiled frame. If not, it deoptimises the frame.
    pub unwinds: bool,
    /// It is what was left after its profile and constants were put to use, so those have no more to give.
    pub is_fallback: bool,
}

/// How a call finds its target. The receiver has been checked for null.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dispatch {
    Static,
    /// The target is known.
    Special,
    /// Through an inline cache.
    Virtual,
    Interface,
    /// Through the method pointer at this offset of the receiver's class structure.
    Vtable(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TrapSite {
    pub speculation: Speculation,
    pub action: Action,
}

/// A jump table.
#[derive(Clone, Debug, PartialEq)]
pub struct SwitchTable {
    /// For each index, the number of its `Branch`.
    pub branches: Vec<u32>,
    /// The probability of each `Branch`.
    pub probabilities: Vec<f32>,
}

/// The meaning of a `State`'s values: one for each of `slots`, then the owners of its locks, outermost first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FrameLayout {
    pub position: Position,
    pub resume: Resume,
    pub locals: u16,
    pub stack: u16,
    /// Lock slots are numbered through all frames of a state, outermost first.
    pub locks: u16,
    /// The first is a synchronized method's own, which the code never took because a caller holds it.
    pub elides_method_lock: bool,
    /// The slots that are live, in ascending order. The operand stack starts at `locals`.
    pub slots: smallvec::SmallVec<[u32; 8]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scope {
    pub method: MethodId,
    /// The invoke that it replaces.
    pub caller: Option<Position>,
    /// An upper bound on the words of locals and operand stack in its interpreter frame.
    pub interpreter_words: u32,
}

/// The bytecode that a node came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Position {
    pub scope: ScopeId,
    pub bci: Bci,
}
