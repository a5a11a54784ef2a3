//! Selects what the collector's barriers need around an access to a reference.

use seaway_compiler::ir::{NodeId, Referent, ThreadSlot};
use seaway_vm::Kind;
use seaway_vm::linkage::ReferenceLoad;
use seaway_vm::protocols::Barriers;

use super::Selector;
use crate::abi::COLOUR_BITS;
use crate::asm::{Cell, Shift, Size};
use crate::machine::{Arithmetic, Instruction, MemoryOperand};
use crate::regalloc::{Content, Operand, VReg};

impl Selector<'_> {
    /// The instruction for a load that is no weak one, with its result.
    pub(super) fn strong_load(
        &self,
        access: MemoryOperand,
        kind: Kind,
        result: VReg,
    ) -> (Instruction, Operand) {
        if kind == Kind::Reference && self.protocols.barriers.guard_loads() {
            (Instruction::LoadReference(access), self.loaded_reference(result))
        } else {
            (Instruction::Load(access), Operand::def(result))
        }
    }

    /// A barrier needs the address again, after the result has been written.
    pub(super) fn loaded_reference(&self, result: VReg) -> Operand {
        if self.protocols.barriers.guard_loads() { Operand::early_def(result) } else { Operand::def(result) }
    }

    pub(super) fn refers_to(&mut self, referent: Referent, offset: u32) {
        let load = match referent {
            Referent::Weak => ReferenceLoad::WeakPeek,
            Referent::Phantom => ReferenceLoad::PhantomPeek,
        };
        let access = MemoryOperand::at(Cell::in_heap(self.runtime, Kind::Reference), offset);
        let (reference, object) = (self.graph.object_of(self.node), self.graph.value_of(self.node));
        let operands = [Operand::early_def(self.result()), self.read(reference), self.read(object)];
        self.push(Instruction::RefersTo(access, load), &operands);
    }

    pub(super) fn thread_object(&mut self, slot: ThreadSlot) {
        self.define(Instruction::ThreadObject(self.thread_handle(slot)), &[]);
    }

    pub(super) fn thread_handle(&self, slot: ThreadSlot) -> u32 {
        match (slot, self.protocols.virtual_threads) {
            (ThreadSlot::Carrier, Some(threads)) => threads.carrier,
            (ThreadSlot::ScopedValueCache, Some(threads)) => threads.scoped_value_cache,
            (ThreadSlot::Mounted | ThreadSlot::Carrier, _) => self.runtime.thread.thread_object,
            (ThreadSlot::ScopedValueCache, None) => unreachable!("only a VM with virtual threads has one"),
        }
    }

    /// The operand that a reference store needs for its barrier, if any.
    pub(super) fn card_table(&mut self) -> Option<Operand> {
        let collector = self.runtime.collector;
        (self.protocols.barriers == Barriers::Cards && collector.g1.is_none())
            .then(|| Operand::read(self.integer_constant(Size::Bits64, collector.card_table as i64)))
    }

    /// The bits to write, for a store that brings no barrier with it.
    pub(super) fn coloured(&mut self, value: VReg) -> VReg {
        if !self.has_colours() || self.function.content(value) != Content::Oop {
            return value;
        }
        let coloured = self.function.derived_pointer();
        self.compute_into(coloured, Arithmetic::Colour, &[value]);
        coloured
    }

    /// A reference, compressed as the heap holds it.
    pub(super) fn compressed(&mut self, reference: NodeId) -> VReg {
        let wide = self.value(reference);
        if !self.runtime.encodes_references() || self.is_zero(reference) {
            return wide;
        }
        let (narrow, may_be_null) =
            (self.function.value(Content::NarrowOop), self.graph.ty(reference).may_be_null());
        self.push(Instruction::Encode { may_be_null }, &[Operand::def(narrow), Operand::read(wide)]);
        narrow
    }

    /// Makes the current node's value from the reference that `read` leaves in a register as the heap held it.
    pub(super) fn unpack(&mut self, is_coloured: bool, read: impl FnOnce(&mut Self, VReg)) {
        let result = self.result();
        if self.runtime.encodes_references() {
            let narrow = self.function.value(Content::NarrowOop);
            read(self, narrow);
            let operands = [Operand::def(result).preferring(1), Operand::read(narrow)];
            self.push(Instruction::Decode { may_be_null: true }, &operands);
        } else if is_coloured && self.has_colours() {
            let coloured = self.function.derived_pointer();
            read(self, coloured);
            let strip = Arithmetic::ShiftBy(Shift::RightUnsigned, Size::Bits64, COLOUR_BITS);
            self.compute_into(result, strip, &[coloured]);
        } else {
            read(self, result);
        }
    }

    fn has_colours(&self) -> bool {
        matches!(self.protocols.barriers, Barriers::GenerationalZgc(_))
    }
}
