//! Selects allocations. An object's words are written once, with its first values or with zeros.
//!
//! No barrier is needed for those writes: the object is young, or else the VM has promised to rescan it.

use seaway_compiler::ir::{ArrayModel, MemoryOrder, NodeId, ObjectShapeId, Op, Place};
use seaway_vm::ClassId;
use smallvec::SmallVec;

use super::{Operands, Selector};
use crate::asm::{Cell, Size, header_bytes};
use crate::machine::{Instruction, MemoryOperand, NewObject};
use crate::operands::written_object;
use crate::regalloc::{Content, Operand, RegClass, Safepoint, VReg};

/// A larger object is zeroed by a loop.
const MOST_UNROLLED_BYTES: u64 = 192;

/// A write into a new object. With no value it writes zeros.
#[derive(Clone, Copy)]
struct Write {
    offset: u32,
    cell: Cell,
    value: Option<VReg>,
}

impl Selector<'_> {
    pub(super) fn new_array(&mut self, class: ClassId) {
        let length = self.graph.length_of(self.node);
        // A negative length can be left in code that its guard makes unreachable. It is then too large.
        match self.graph.integer(length) {
            Some(length) => self.new_object(class, Some(length as u32), Vec::new()),
            None => {
                let (length, zeroes) = (self.value(length), self.needs_zeros());
                self.allocate(NewObject::Array { class, zeroes }, &[length]);
                self.fence();
            }
        }
    }

    pub(super) fn new_array_like(&mut self, model: ArrayModel) {
        let class = self.function.value(Content::Long);
        let operands = [Operand::def(class), self.read(self.graph.object_of(self.node))];
        self.push(Instruction::ArrayClass(model), &operands);
        let (length, zeroes) = (self.value(self.graph.length_of(self.node)), self.needs_zeros());
        self.allocate(NewObject::ReferenceArray { zeroes }, &[length, class]);
        self.fence();
    }

    fn needs_zeros(&self) -> bool {
        self.copy_that_fills(self.node).is_none()
    }

    pub(super) fn new_multi_array(&mut self, class: ClassId) {
        let lengths = self.graph.values(self.node);
        for (dimension, &length) in (0..).zip(lengths) {
            self.store_argument(Cell::INT, 4 * dimension, length);
        }
        self.allocate(NewObject::MultiArray { class, rank: lengths.len() as u32 }, &[]);
    }

    pub(super) fn build(&mut self, shape: ObjectShapeId) {
        let (graph, shape) = (self.graph, &self.graph.shapes[shape]);
        let mut writes = Vec::new();
        for (part, &value) in shape.cells.iter().zip(graph.values(self.node)) {
            let slice = &graph.slices[part.slice];
            let cell = Cell::in_heap(self.runtime, slice.declared.kind);
            if !self.is_zero(value) {
                writes.push(Write {
                    offset: slice.offset + (part.index << cell.scale()),
                    cell,
                    value: Some(self.value(value)),
                });
            }
        }
        self.new_object(shape.class, shape.array_length, writes);
    }

    pub(super) fn new_instance(&mut self, class: ClassId) {
        self.new_object(class, None, Vec::new());
    }

    fn new_object(&mut self, class: ClassId, length: Option<u32>, mut writes: Vec<Write>) {
        let (objects, info) = (self.runtime.objects, self.graph.vm.class(class));
        let start = header_bytes(self.runtime, self.protocols, length.is_some());
        let size = match length.zip(info.component) {
            Some((length, component)) => {
                let end = u64::from(self.graph.vm.elements_offset(component.kind))
                    + u64::from(length) * u64::from(self.runtime.size_of(component.kind));
                Some(end.next_multiple_of(objects.alignment.into()))
            }
            None => info.instance_size.map(u64::from),
        };
        let needs_zeros = self.needs_zeros();
        let unrolled = size.filter(|&size| needs_zeros && size <= MOST_UNROLLED_BYTES);
        self.allocate(
            NewObject::Sized { class, length, size, zeroes: needs_zeros && unrolled.is_none() },
            &[],
        );
        writes.sort_unstable_by_key(|write| write.offset);
        if let Some(size) = unrolled {
            writes = with_zeros(&writes, start..size as u32);
        }
        self.initialize(&writes);
        self.fence();
    }

    fn allocate(&mut self, allocation: NewObject, inputs: &[VReg]) {
        let mut operands = Operands::new();
        operands.push(Operand::early_def(self.result()));
        operands.extend(inputs.iter().copied().map(Operand::read));
        self.push(Instruction::Allocate(allocation), &operands);
        self.attach_state(self.node, Safepoint::Resume);
    }

    fn initialize(&mut self, mut writes: &[Write]) {
        let object = Operand::read(self.result());
        let class = |this: &Self, write: &Write| {
            write.value.map_or(RegClass::General, |it| this.function.content(it).class())
        };
        while let Some((first, rest)) = writes.split_first() {
            let pairs_with = |second: &&Write| {
                let is_next =
                    second.cell == first.cell && second.offset == first.offset + (1 << first.cell.scale());
                is_next
                    && class(self, first) == class(self, second)
                    && first.offset >> first.cell.scale() < 64
            };
            let second = rest.first().filter(pairs_with);
            let (instruction, count) = match (first.cell, second) {
                (Cell::Full(_), Some(_)) => (
                    Instruction::StorePair {
                        cell: first.cell,
                        offset: first.offset as i32,
                        has_first: first.value.is_some(),
                    },
                    2,
                ),
                _ => (Instruction::Store(MemoryOperand::at(first.cell, first.offset)), 1),
            };
            let values = writes[..count].iter().filter_map(|write| write.value);
            let values = values.map(|value| Operand::read(self.coloured(value)));
            let operands: Operands = [object].into_iter().chain(values).collect();
            self.push(instruction, &operands);
            writes = &writes[count..];
        }
    }

    /// Ends an allocation, unless a copy does that.
    fn fence(&mut self) {
        if self.needs_zeros() {
            self.fence_after(self.node, self.node);
        }
    }

    /// Adds the store barrier that keeps other threads from seeing a new object half made. That is left out if another
    /// allocation or barrier follows before the object could be published, and so has one for both.
    pub(super) fn fence_after(&mut self, last_write: NodeId, object: NodeId) {
        let graph = self.graph;
        let next = |&node: &NodeId| graph.successors(node).next();
        let stop =
            std::iter::successors(next(&last_write), next).find(|&node| !self.keeps_private(node, object));
        let has_barrier = |op: Op| op.is_allocation() || op.effects().ordering == MemoryOrder::StoreStore;
        if !stop.is_some_and(|node| has_barrier(graph.op(node))) {
            self.push(Instruction::StoreBarrier, &[]);
        }
    }

    /// Whether a store goes into an object that has just been allocated, and so needs no barrier for the collector.
    pub(super) fn initialises(&self, store: NodeId) -> bool {
        const MAX_STEPS_BACK: usize = 32;
        let object = self.graph.uncast(self.graph.object_of(store));
        let before = |&node: &NodeId| self.keeps_private(node, object).then(|| self.graph.control(node));
        // The VM gives no such promise for the arrays that it makes in other ways.
        matches!(self.graph.op(object), Op::New(_) | Op::NewArray(_) | Op::Build(_))
            && std::iter::successors(Some(store), before).take(MAX_STEPS_BACK).any(|node| node == object)
    }

    /// Whether a control node stays in its block, and lets neither the collector nor another thread see a new object.
    fn keeps_private(&self, node: NodeId, object: NodeId) -> bool {
        let (op, effects) = (self.graph.op(node), self.graph.op(node).effects());
        let writes_only_object = written_object(self.graph, node) == Some(object);
        op.shape().place == Place::Fixed
            && effects.ordering == MemoryOrder::None
            && !effects.is_safepoint
            && (writes_only_object || (effects.writes.is_none() && !effects.is_external))
    }
}

/// Adds zeros for all of a range that sorted writes do not cover.
fn with_zeros(writes: &[Write], range: std::ops::Range<u32>) -> Vec<Write> {
    let zero = |offset, size| Write { offset, cell: Cell::Full(size), value: None };
    let mut all = Vec::new();
    for word in range.clone().step_by(8) {
        let full =
            |offset| writes.iter().copied().find(|write| write.offset == offset && write.cell.scale() >= 2);
        let parts: SmallVec<[Write; 2]> = match (full(word), full(word + 4)) {
            (None, None) => smallvec::smallvec![zero(word, Size::Bits64)],
            (Some(whole), _) if whole.cell == Cell::WORD => smallvec::smallvec![whole],
            (low, high) => smallvec::smallvec![
                low.unwrap_or(zero(word, Size::Bits32)),
                high.unwrap_or(zero(word + 4, Size::Bits32))
            ],
        };
        all.extend(parts);
    }
    // These go over zeros that are already there.
    all.extend(writes.iter().filter(|write| write.offset < range.start || write.cell.scale() < 2));
    all
}
