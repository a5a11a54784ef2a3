//! Selects accesses through `Unsafe`, and calls of native code.
//!
//! An address is computed by the instruction just before its user, so no safepoint ever sees it.

use seaway_compiler::ir::{Binary, Bound, NativeCall, NodeId, Op, OperandName, RawAccess, RawAction, Type};
use seaway_vm::Kind;
use seaway_vm::code::Target;
use seaway_vm::runtime::Routine;

use super::{Operands, Selector};
use crate::abi;
use crate::asm::{Alu, Cell, Right, Size};
use crate::machine::{Arithmetic, Instruction, MemoryOperand};
use crate::operands::{NativeArgument, native_arguments};
use crate::regalloc::{Content, Operand, Reg, RegSet, VReg};

impl Selector<'_> {
    pub(super) fn raw_access(&mut self, raw: RawAccess) {
        let (object, offset) = (self.graph.object_of(self.node), self.graph.index_of(self.node));
        let is_update = !matches!(raw.action, RawAction::Load | RawAction::Store);
        let near = self.graph.integer(offset).filter(|offset| (0..4096).contains(offset) && !is_update);
        let base = if near.is_some() { self.value(object) } else { self.address(object, offset) };
        let cell = Cell::in_heap(self.runtime, raw.kind);
        let access = MemoryOperand {
            is_element: true,
            is_volatile: raw.is_ordered,
            ..MemoryOperand::at(cell, near.unwrap_or(0) as u32)
        };
        let is_reference = raw.kind == Kind::Reference;
        let mut operands: Operands = smallvec::smallvec![Operand::read(base)];
        for (_, value) in
            self.graph.operands(self.node).filter(|(formal, _)| formal.name == OperandName::Value)
        {
            operands.push(Operand::read(if is_reference {
                self.as_stored(value)
            } else {
                self.value(value)
            }));
        }
        if is_reference && raw.action != RawAction::Load {
            operands.extend(self.card_table());
        }
        match raw.action {
            RawAction::Load if is_reference && self.may_be_weak(object) => {
                operands.insert(0, Operand::def(self.result()));
                self.push(Instruction::LoadReferent(access), &operands);
            }
            RawAction::Store if is_reference => {
                self.push(Instruction::StoreReference { access, may_be_null: true }, &operands)
            }
            RawAction::Store => self.push(Instruction::Store(access), &operands),
            action => {
                let is_encoded =
                    is_reference && action != RawAction::CompareAndSet && self.runtime.encodes_references();
                let result = if is_encoded { self.function.value(Content::NarrowOop) } else { self.result() };
                if action == RawAction::Load {
                    operands.insert(0, Operand::def(result));
                    self.push(Instruction::Load(access), &operands);
                } else {
                    operands.insert(0, Operand::early_def(result));
                    self.push(Instruction::Atomic { action, cell, is_reference }, &operands);
                }
                if is_encoded {
                    let operands = [Operand::def(self.result()).preferring(1), Operand::read(result)];
                    self.push(Instruction::Decode { may_be_null: true }, &operands);
                }
            }
        }
    }

    pub(super) fn native_call(&mut self, call: NativeCall) {
        let mut operands = Operands::new();
        for (position, argument) in (0..).zip(native_arguments(self.graph, self.node, call)) {
            let value = match argument {
                NativeArgument::Value(value) => self.value(value),
                NativeArgument::Address { object, offset } => self.address(object, offset),
            };
            operands.push(Operand::read(value).fixed(Reg::general(position)));
        }
        if self.graph.ty(self.node) != Type::Void {
            operands.push(self.returned_value());
        }
        self.push(Instruction::CallLeaf(call.target), &operands);
        self.last().clobbers = match call.target {
            // Ours are written to need no more than this.
            Target::Stub(_) => abi::native_stub_clobbers(),
            // The VM's generated routines do not all keep to C's convention.
            Target::Routine(Routine::CopyReferences | Routine::CopyAnyArray) => {
                RegSet::C_CALLER_SAVED | RegSet::FLOAT
            }
            Target::Routine(_) => RegSet::ALL,
        };
    }

    fn address(&mut self, base: NodeId, offset: NodeId) -> VReg {
        let (mut base, mut offset) = (self.value(base), offset);
        if let (Op::Binary(Binary::Add), &[variable, constant]) =
            (self.graph.op(offset), self.graph.values(offset))
            && let Some(constant) =
                self.graph.integer(constant).filter(|&it| Alu::Add.takes(Size::Bits64, it))
        {
            base = self.intermediate(
                Size::Bits64,
                Arithmetic::Alu(Alu::Add, Size::Bits64, Right::Immediate(constant)),
                &[base],
            );
            offset = variable;
        }
        let (right, register) =
            self.folded_right(Alu::Add, offset).unwrap_or((Right::REGISTER, Some(offset)));
        let inputs: smallvec::SmallVec<[VReg; 2]> =
            [base].into_iter().chain(register.map(|it| self.value(it))).collect();
        self.intermediate(Size::Bits64, Arithmetic::Alu(Alu::Add, Size::Bits64, right), &inputs)
    }

    /// A reference in the form that the heap holds.
    fn as_stored(&mut self, reference: NodeId) -> VReg {
        let wide = self.value(reference);
        if !self.runtime.encodes_references() || self.is_zero(reference) {
            return wide;
        }
        let (narrow, may_be_null) =
            (self.function.value(Content::NarrowOop), self.graph.ty(reference).may_be_null());
        self.push(Instruction::Encode { may_be_null }, &[Operand::def(narrow), Operand::read(wide)]);
        narrow
    }

    /// Whether a load from an object could be of a weak referent.
    fn may_be_weak(&self, object: NodeId) -> bool {
        let weak = Bound::of(self.graph.vm, self.runtime.classes.reference);
        self.graph.ty(object).bound().is_some_and(|bound| !bound.class_excludes(&self.graph.lattice, weak))
    }
}
