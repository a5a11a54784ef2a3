//! Selects heap accesses.

use seaway_compiler::ir::Op;
use seaway_vm::Kind;

use super::{Operands, Selector};
use crate::asm::{Cell, Size};
use crate::machine::{Access, Instruction};
use crate::regalloc::Operand;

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
        if !is_zero {
            operands.extend(self.card_table());
        }
        self.push(Instruction::StoreReference { access, may_be_null: ty.may_be_null() }, &operands);
    }

    /// The current node's access, and the operands of its address.
    fn access(&mut self) -> (Access, Operands) {
        let parts = self.graph.access(self.node).expect("a load or store");
        let slice = &self.graph.slices[parts.slice];
        let cell = Cell::in_heap(self.runtime, slice.declared.kind);
        let mut access = Access {
            is_element: slice.is_elements(),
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

    /// The operand that a reference store needs for its barrier, if any.
    pub(super) fn card_table(&mut self) -> Option<Operand> {
        let collector = self.runtime.collector;
        collector
            .g1
            .is_none()
            .then(|| Operand::read(self.integer_constant(Size::Bits64, collector.card_table as i64)))
    }
}
