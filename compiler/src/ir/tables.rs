//! What ops refer to by number, because it is too large to stand in a node.

use seaway_vm::code::Resume;
use seaway_vm::{Action, Bci, ClassId, JavaType, Kind, MethodId, Speculation};

id! {
    /// An alias class: one field, or the elements of one kind of array. Different slices never overlap.
    pub Slice
}
id!(pub CallId);
id!(pub TrapId);
id!(pub SwitchId);
id!(pub FrameId);
id!(pub SliceListId);
id! {
    /// The compiled method, or one inlining of a method.
    pub ScopeId
}

impl Slice {
    /// Every slice at once.
    pub const ALL: Slice = Slice(0);
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SliceInfo {
    pub name: String,
    /// Byte and boolean arrays share a slice of kind `Byte`, as one bytecode serves both.
    pub declared: JavaType,
    /// Of the field, or of the first element.
    pub offset: u32,
    pub is_elements: bool,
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
    /// For each `Branch`.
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
