//! Selects calls, and takes in a method's own parameters.

use seaway_compiler::ir::{NodeId, Op};
use seaway_vm::code::ImplicitException;
use seaway_vm::runtime::Routine;
use seaway_vm::{ClassId, Kind};
use smallvec::SmallVec;

use super::{Operands, Selector};
use crate::abi::{self, ArgumentLocation, Arguments};
use crate::asm::{Cell, Size};
use crate::machine::Instruction;
use crate::regalloc::{Operand, Reg, RegClass, RegSet, Safepoint};

impl Selector<'_> {
    pub(super) fn parameters(&mut self) {
        let locations = self.parameter_locations();
        let mut in_registers = Operands::new();
        let mut on_stack = Vec::new();
        for &node in self.schedule.nodes(self.block) {
            if let (Op::Parameter(index), Some(value)) = (self.graph.op(node), self.values[node]) {
                match locations[usize::from(index)] {
                    ArgumentLocation::Register(reg) => in_registers.push(Operand::def(value).fixed(reg)),
                    ArgumentLocation::Stack(offset) => on_stack.push((offset, Operand::def(value))),
                }
            }
        }
        self.push(Instruction::Receive, &in_registers);
        for (offset, result) in on_stack {
            self.push(Instruction::LoadArgument(offset), &[result]);
        }
    }

    fn parameter_locations(&self) -> SmallVec<[ArgumentLocation; 8]> {
        if self.graph.request.osr_bci.is_some() {
            return smallvec::smallvec![ArgumentLocation::Register(abi::OSR_BUFFER)];
        }
        let method = self.graph.vm.method(self.graph.request.method);
        let receiver = (!method.is_static).then_some(Kind::Reference);
        let class = |kind| {
            if matches!(kind, Kind::Float | Kind::Double) { RegClass::Float } else { RegClass::General }
        };
        let mut arguments = Arguments::default();
        receiver.iter().chain(&method.parameters).map(|&kind| arguments.assign(class(kind))).collect()
    }

    /// The result needs no narrowing: the interpreter, native wrappers and every compiler return it narrowed.
    pub(super) fn java_call(&mut self, instruction: Instruction, defines_result: bool) {
        let mut arguments = Arguments::default();
        let mut operands = Operands::new();
        for &argument in self.graph.values(self.node) {
            match arguments.assign(self.content(argument).class()) {
                ArgumentLocation::Register(reg) => operands.push(self.read(argument).fixed(reg)),
                ArgumentLocation::Stack(offset) => self.store_argument(Cell::WORD, offset, argument),
            }
        }
        if defines_result {
            operands.push(self.returned_value());
        }
        self.push(instruction, &operands);
        self.last().clobbers = RegSet::ALL;
        self.attach_state(self.node, Safepoint::Resume);
    }

    pub(super) fn invoke_result(&mut self) {
        if self.is_wanted(self.node) {
            let result = self.returned_value();
            self.push(Instruction::Receive, &[result]);
            self.last().is_landing = true;
        }
    }

    pub(super) fn store_argument(&mut self, cell: Cell, offset: u32, argument: NodeId) {
        self.needs.outgoing_bytes = self.needs.outgoing_bytes.max(offset + (1 << cell.scale()));
        self.consume(Instruction::StoreArgument(cell, offset), argument);
    }

    pub(super) fn leaf_call(&mut self, routine: Routine) {
        let mut operands = Operands::new();
        operands.push(self.returned_value());
        for (number, &argument) in (0..).zip(self.graph.values(self.node)) {
            operands.push(self.read(argument).fixed(Reg::float(number)));
        }
        self.push(Instruction::CallLeaf(routine.into()), &operands);
        self.last().clobbers = RegSet::C_CALLER_SAVED;
    }

    /// The stub takes the node's values and then the class, from x1 on.
    pub(super) fn create_exception(&mut self, exception: ImplicitException, class: Option<ClassId>) {
        let mut arguments: SmallVec<[_; 2]> =
            self.graph.values(self.node).iter().map(|&value| self.value(value)).collect();
        arguments.extend(class.map(|class| self.class_constant(class, Size::Bits64)));
        let mut operands = Operands::new();
        operands.push(self.returned_value());
        operands.extend(
            (1..).zip(arguments).map(|(number, value)| Operand::read(value).fixed(Reg::general(number))),
        );
        self.push(Instruction::CreateException(exception), &operands);
        self.last().clobbers = RegSet::ALL;
        self.attach_state(self.node, Safepoint::Resume);
    }

    pub(super) fn returned_value(&mut self) -> Operand {
        Operand::def(self.result()).fixed(abi::result(self.content(self.node).class()))
    }
}
