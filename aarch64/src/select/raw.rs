//! Selects accesses through `Unsafe`, and calls of native code.
//!
//! An address is computed by the instruction just before its user, so no safepoint ever sees it.

use seaway_compiler::ir::{Binary, Bound, NativeCall, NodeId, OperandName, RawAccess, RawAction, Type};
use seaway_vm::Kind;
use seaway_vm::linkage::{ExtraStub, ReferenceLoad, Symbol};
use seaway_vm::protocols::Barriers;
use seaway_vm::runtime::Routine;
use smallvec::SmallVec;

use super::{Operands, Selector};
use crate::abi;
use crate::asm::{Alu, Cell, Right, Size};
use crate::machine::{Arithmetic, Instruction, MemoryOperand};
use crate::operands::{NativeArgument, native_arguments};
use crate::regalloc::{Operand, Reg, RegSet, VReg};

impl Selector<'_> {
    /// One that is ordered, or of a reference.
    pub(super) fn raw_access(&mut self, raw: RawAccess) {
        let (object, offset) = (self.graph.object_of(self.node), self.graph.index_of(self.node));
        let is_update = !matches!(raw.action, RawAction::Load | RawAction::Store);
        let is_reference = raw.kind == Kind::Reference;
        let is_near = |offset: &i64| (0..4096).contains(offset) && !is_update;
        let (base, displacement) = match self.graph.integer(offset) {
            Some(offset) if is_near(&offset) => (self.value(object), offset),

            _ => (self.address(object, offset), 0),
        };
        let cell = Cell::in_heap(self.runtime, raw.kind);
        let access = MemoryOperand {
            is_element: true,
            is_volatile: raw.is_ordered,
            ..MemoryOperand::at(cell, displacement as u32)
        };
        let mut operands: Operands = smallvec::smallvec![Operand::read(base)];
        for (_, value) in
            self.graph.operands(self.node).filter(|(formal, _)| formal.name == OperandName::Value)
        {
            let value = if is_reference { self.compressed(value) } else { self.value(value) };
            operands.push(Operand::read(if is_update { self.coloured(value) } else { value }));
        }
        if is_reference && raw.action != RawAction::Load {
            operands.extend(self.card_table());
        }
        let (action, may_be_weak) = (raw.action, is_reference && self.may_be_weak(object));
        match action {
            // Like C2, it keeps a referent alive but does not ask whether that is dead already.
            RawAction::Load if may_be_weak => {
                let result = self.result();
                operands.insert(0, self.loaded_reference(result));
                self.push(Instruction::LoadReferent(access, ReferenceLoad::Strong), &operands);
            }
            RawAction::Store if is_reference => {
                self.push(Instruction::StoreReference { access, may_be_null: true }, &operands)
            }
            RawAction::Store => self.push(Instruction::Store(access), &operands),
            _ => {
                let mut read = |this: &mut Self, result| {
                    let (instruction, result) = match action {
                        RawAction::Load => this.strong_load(access, raw.kind, result),
                        _ => (Instruction::Atomic { action, cell, is_reference }, Operand::early_def(result)),
                    };
                    operands.insert(0, result);
                    this.push(instruction, &operands);
                };
                if is_reference && action != RawAction::CompareAndSet {
                    self.unpack(is_update, read);
                } else {
                    let result = self.result();
                    read(self, result);
                }
            }
        }
    }

    pub(super) fn native_call(&mut self, call: NativeCall) {
        let mut arguments: SmallVec<[VReg; 8]> = SmallVec::new();
        for argument in native_arguments(self.graph, self.node, call) {
            arguments.push(match argument {
                NativeArgument::Value(value) => self.value(value),
                NativeArgument::Address { object, offset } => self.address(object, offset),
            });
        }
        if let Some(array) = self.array_filled_by(self.node) {
            return self.fill_new_array(array, call.target, &arguments);
        }
        let has_own_copy = self.protocols.intrinsics.is_some() && self.protocols.barriers == Barriers::Cards;
        let target = match call.target {
            Symbol::Routine(Routine::CopyReferences) if has_own_copy => ExtraStub::CopyWithCards.into(),
            target => target,
        };
        self.call_with(target, &arguments);
    }

    pub(super) fn call_with(&mut self, target: Symbol, arguments: &[VReg]) {
        let fixed = |(position, &value)| Operand::read(value).fixed(Reg::general(position));
        let mut operands: Operands = (0..).zip(arguments).map(fixed).collect();
        if self.graph.ty(self.node) != Type::Void {
            operands.push(self.returned_value());
        }
        self.push(Instruction::CallLeaf(target), &operands);
        self.last().clobbers = match target {
            // The VM's generated routines keep the general registers that C does, since C2 relies on that too.
            Symbol::Routine(_) | Symbol::ExtraRoutine(_) | Symbol::ExtraStub(ExtraStub::CopyWithCards) => {
                RegSet::C_CALLER_SAVED | RegSet::FLOAT
            }
            // Ours are written to need no more than this.
            Symbol::Stub(_) | Symbol::ExtraStub(_) => abi::native_stub_clobbers(),
        };
    }

    fn address(&mut self, base: NodeId, offset: NodeId) -> VReg {
        if self.is_zero(base) {
            return self.value(offset);
        }
        let (mut base, mut offset) = (self.value(base), offset);
        if let Some((variable, constant)) = self.graph.as_binary_with(Binary::Add, offset)
            && Alu::Add.takes(Size::Bits64, constant)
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
        let inputs: SmallVec<[VReg; 2]> =
            [base].into_iter().chain(register.map(|it| self.value(it))).collect();
        self.intermediate(Size::Bits64, Arithmetic::Alu(Alu::Add, Size::Bits64, right), &inputs)
    }

    /// Whether a load from an object could be of a weak referent.
    fn may_be_weak(&self, object: NodeId) -> bool {
        let weak = Bound::of(self.graph.vm, self.runtime.classes.reference);
        self.graph.ty(object).bound().is_some_and(|bound| !bound.class_excludes(&self.graph.lattice, weak))
    }
}
