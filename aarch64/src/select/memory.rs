//! Selects heap accesses and allocations.

use seaway_compiler::ir::{NodeId, Op};
use seaway_vm::{ClassId, Kind};

use super::{Operands, Selector};
use crate::asm::{Cell, Size};
use crate::machine::{Access, Instruction};
use crate::regalloc::{Operand, Safepoint};

impl Selector<'_> {
    pub(super) fn load(&mut self) {
        let (access, mut operands) = self.access();
        operands.insert(0, Operand::def(self.result()));
        match self.graph.op(self.node) {
            Op::ReferentLoad(_) => self.push(Instruction::LoadReferent(access), &operands),
            _ => self.push(Instruction::Load(access), &operands),
        }
    }

    pub(super) fn store(&mut self) {
        let (access, mut operands) = self.access();
        let value = *self.graph.values(self.node).last().expect("a store has a value");
        let is_zero = self.is_zero(value);
        if !is_zero {
            operands.push(self.read(value));
        }
        let ty = self.graph.ty(value);
        if ty.kind() != Kind::Reference {
            return self.push(Instruction::Store(access), &operands);
        }
        let collector = self.runtime.collector;
        if !is_zero && collector.g1.is_none() {
            operands.push(Operand::read(self.integer_constant(Size::Bits64, collector.card_table as i64)));
        }
        self.push(Instruction::StoreReference { access, may_be_null: ty.may_be_null() }, &operands);
    }

    /// The current node's access, and the operands of its address.
    fn access(&mut self) -> (Access, Operands) {
        let parts = self.graph.access(self.node).expect("a load or store");
        let slice = &self.graph.slices[parts.slice];
        let cell = Cell::in_heap(self.runtime, slice.declared.kind);
        let mut access = Access {
            is_element: slice.is_elements,
            is_volatile: matches!(self.graph.op(self.node), Op::VolatileLoad(_) | Op::VolatileStore(_)),
            ..Access::at(cell, slice.offset)
        };
        let mut operands = Operands::new();
        operands.push(self.read(parts.base));
        if let Some(index) = parts.index {
            match self.graph.integer(index) {
                Some(index) => access.offset += index << cell.scale(),
                None => {
                    access.is_indexed = true;
                    operands.push(self.read(index));
                }
            }
        }
        (access, operands)
    }

    /// An `Encode` or a `Decode`.
    pub(super) fn recode(&mut self) {
        let input = self.graph.values(self.node)[0];
        let may_be_null = self.graph.ty(input).may_be_null();
        let instruction = match self.graph.op(self.node) {
            Op::Encode => Instruction::Encode { may_be_null },
            _ => Instruction::Decode { may_be_null },
        };
        // In a small heap both forms have the same bits, and one register saves the copy.
        let operands = [Operand::def(self.result()).preferring(1), self.read(input)];
        self.push(instruction, &operands);
    }

    pub(super) fn allocate(&mut self, instruction: Instruction, length: Option<NodeId>) {
        let mut operands = Operands::new();
        operands.push(Operand::early_def(self.result()));
        operands.extend(length.map(|length| self.read(length)));
        self.push(instruction, &operands);
        self.attach_state(self.node, Safepoint::Resume);
    }

    pub(super) fn new_array(&mut self, class: ClassId) {
        let length = self.graph.values(self.node)[0];
        // A negative length can be left in code that its guard makes unreachable. It is then too large.
        let constant = self.graph.integer(length).map(|length| length as u32);
        self.allocate(Instruction::NewArray(class, constant), constant.is_none().then_some(length));
    }

    pub(super) fn new_multi_array(&mut self, class: ClassId) {
        let lengths = self.graph.values(self.node);
        for (dimension, &length) in (0..).zip(lengths) {
            self.store_argument(Cell::INT, 4 * dimension, length);
        }
        self.allocate(Instruction::NewMultiArray { class, rank: lengths.len() as u32 }, None);
    }
}
