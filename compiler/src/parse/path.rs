//! Everything that the parser knows at one point of one path through a method.

use seaway_vm::{ClassId, Kind};
use smallvec::SmallVec;

use crate::ir::{Graph, NodeId, Slice};

#[derive(Clone, Default)]
pub(super) struct Path {
    pub control: NodeId,
    pub memory: Memory,
    pub frame: Frame,
    /// A state from which the interpreter can get here without repeating a side effect. Guards share it.
    pub checkpoint: Option<NodeId>,
    /// A rough count of its runs for each entry to the compilation, which guides inlining.
    pub frequency: f32,
}

impl Path {
    pub(super) fn at_start() -> Path {
        Path { frequency: 1.0, ..Path::default() }
    }
}

/// The state of every slice. Those that have not been written since `base` are not listed.
#[derive(Clone, Default)]
pub(super) struct Memory {
    pub base: NodeId,
    /// Sorted by slice.
    pub written: SmallVec<[(Slice, NodeId); 4]>,
}

impl Memory {
    pub(super) fn of(base: NodeId) -> Memory {
        Memory { base, written: SmallVec::new() }
    }

    pub(super) fn slice(&self, slice: Slice) -> NodeId {
        self.find(slice).map_or(self.base, |at| self.written[at].1)
    }

    /// The node that stands for one slice, or for all of them.
    pub(super) fn read(&self, graph: &mut Graph, slice: Slice) -> NodeId {
        if slice == Slice::ALL { graph.merge_memory(self.base, &self.written) } else { self.slice(slice) }
    }

    pub(super) fn write(&mut self, slice: Slice, node: NodeId) {
        match self.find(slice) {
            _ if slice == Slice::ALL => *self = Memory::of(node),
            Ok(at) => self.written[at].1 = node,
            Err(at) => self.written.insert(at, (slice, node)),
        }
    }

    /// At least the slices whose states differ from those in another memory with the same base.
    pub(super) fn differences<'a>(&'a self, other: &'a Memory) -> impl Iterator<Item = Slice> {
        const CHUNK: usize = 16;
        let (a, b) = (&self.written[..], &other.written[..]);
        let same =
            CHUNK * a.chunks_exact(CHUNK).zip(b.chunks_exact(CHUNK)).take_while(|(a, b)| a == b).count();
        let (a, b) = (&a[same..], &b[same..]);
        let same =
            CHUNK * a.rchunks_exact(CHUNK).zip(b.rchunks_exact(CHUNK)).take_while(|(a, b)| a == b).count();
        a[..a.len() - same].iter().chain(&b[..b.len() - same]).map(|entry| entry.0)
    }

    fn find(&self, slice: Slice) -> Result<usize, usize> {
        self.written.binary_search_by_key(&slice, |entry| entry.0)
    }
}

/// The content of a local or stack slot. What is proven of it is the type of its node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Value {
    pub node: NodeId,
    /// The exact class that a profile has seen. It is good for choosing a guard, and for nothing else.
    pub predicted: Option<ClassId>,
}

impl From<NodeId> for Value {
    fn from(node: NodeId) -> Value {
        Value { node, predicted: None }
    }
}

/// The interpreter's frame, with nodes for values.
#[derive(Clone, Default)]
pub(super) struct Frame {
    /// The locals and then the operand stack. A dead slot is `None`, as is the second of a long or double.
    pub slots: Vec<Option<Value>>,
    /// The owners of its monitors, outermost first.
    pub locks: SmallVec<[NodeId; 2]>,
}

impl Frame {
    pub(super) fn nodes(&self) -> impl Iterator<Item = NodeId> {
        self.slots.iter().flatten().map(|value| value.node)
    }

    pub(super) fn get(&self, slot: usize) -> Value {
        self.slots[slot].expect("typeflow found a value in the slot")
    }

    /// The value that begins this many slots below the top.
    pub(super) fn peek(&self, depth: usize) -> Value {
        self.get(self.slots.len() - depth)
    }

    /// Gives the slot that lies this far below the top a node that knows more.
    pub(super) fn refine(&mut self, depth: usize, node: NodeId) {
        let slot = self.slots.len() - depth;
        self.slots[slot] = Some(Value { node, ..self.get(slot) });
    }

    pub(super) fn push(&mut self, kind: Kind, value: impl Into<Value>) {
        self.slots.extend_from_slice(&[Some(value.into()), None][..kind.slots()]);
    }

    pub(super) fn pop(&mut self, kind: Kind) -> Value {
        let value = self.peek(kind.slots());
        self.drop_slots(kind.slots());
        value
    }

    pub(super) fn drop_slots(&mut self, count: usize) {
        self.slots.truncate(self.slots.len() - count);
    }
}
