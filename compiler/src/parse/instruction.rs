//! One instruction at a time. Those that only move or compute values are parsed here.

use seaway_vm::bytecode::{Arithmetic, Instruction};
use seaway_vm::runtime::Routine;
use seaway_vm::{Constant, Kind, Operand};

use super::path::Value;
use super::{Ended, Parser, Step};
use crate::ir::{Binary, Graph, Op, Type, Unary};

impl Parser<'_, '_> {
    pub(super) fn parse_instruction(&mut self, index: usize) -> Step {
        use Instruction::*;
        let code = &self.flow.code;
        let next = code.bci_after(index);
        if self.flow.blocks[self.block].cut_at == Some(self.bci) {
            return self.trap_unresolved();
        }
        let survives = code.keeps_locals || !code.liveness.is_last_touch(index);
        let frame = &mut self.path.frame;
        match code.instructions[index].1 {
            Nop => {}
            Push(constant) => self.push_constant(constant),
            LoadConstant => {
                let &Operand::Constant(constant) = self.operand() else {
                    unreachable!("typeflow checked it")
                };
                self.push_constant(constant);
            }
            Load(kind, local) => {
                let value = frame.get(local.into());
                frame.push(kind, value);
                frame.slots[usize::from(local)] = survives.then_some(value);
            }
            Store(kind, local) => {
                let value = frame.pop(kind);
                self.set_local(local.into(), kind, survives.then_some(value));
            }
            Increment(local, amount) => {
                let sum = self.graph.binary_with(Binary::Add, frame.get(local.into()).node, amount.into());
                frame.slots[usize::from(local)] = survives.then_some(sum.into());
            }
            Pop(count) => frame.drop_slots(count.into()),
            Dup { count, below } => {
                let top = frame.slots.len();
                frame.slots.extend_from_within(top - usize::from(count)..);
                frame.slots[top - usize::from(count + below)..].rotate_right(count.into());
            }
            Swap => {
                let top = frame.slots.len();
                frame.slots.swap(top - 1, top - 2);
            }
            Arithmetic(op, kind) => self.arithmetic(op, kind)?,
            Negate(kind) => self.compute(Op::Unary(Unary::Neg), &[kind]),
            Convert { from, to } => self.compute(Op::Unary(Unary::Convert(to)), &[from]),
            Compare { kind, unordered } => self.compute(Op::Order(unordered), &[kind, kind]),
            IfCompare(_, relation, target) => {
                let taken = self.graph.relation(relation, frame.peek(2).node, frame.peek(1).node);
                self.branch(taken, 2, target, next)?;
            }
            IfZero(kind, relation, target) => {
                let zero =
                    self.graph.constant(if kind == Kind::Int { Constant::Int(0) } else { Constant::Null });
                let taken = self.graph.relation(relation, frame.peek(1).node, zero);
                self.branch(taken, 1, target, next)?;
            }
            Goto(target) => self.jump(target)?,
            Jsr(target) => {
                // The interpreter too keeps a return address as a bci.
                self.push_constant(Constant::Int(next as i32));
                self.jump(target)?;
            }
            Ret(local) => {
                let address = self.graph.ty(frame.get(local.into()).node).constant();
                let Some(Constant::Int(target)) = address else {
                    unreachable!("each caller has its own copy")
                };
                self.jump(target as u32)?;
            }
            Switch(ref switch) => self.switch(switch)?,
            Return(kind) => self.leave(kind)?,
            GetField { .. } => self.get_field()?,
            PutField { .. } => self.put_field()?,
            ArrayLoad(kind) => self.load_element(kind)?,
            ArrayStore(kind) => self.store_element(kind)?,
            ArrayLength => {
                let array = self.check_not_null(1)?;
                let length = self.array_length(array);
                self.path.frame.drop_slots(1);
                self.path.frame.push(Kind::Int, length);
            }
            Invoke(kind) => self.invoke(kind)?,
            New => self.new_instance()?,
            NewArray { dimensions } => self.new_array(dimensions.into())?,
            CheckCast => self.check_cast()?,
            InstanceOf => self.instance_of()?,
            Throw => self.throw_top()?,
            MonitorEnter => self.monitor_enter(next)?,
            MonitorExit => self.monitor_exit()?,
        }
        Ok(())
    }

    /// Replaces the operands on the stack with the result of a floating op.
    pub(super) fn compute(&mut self, op: Op, operands: &[Kind]) {
        let mut inputs = [self.path.control; 2];
        for (input, &kind) in inputs.iter_mut().zip(operands).rev() {
            *input = self.path.frame.pop(kind).node;
        }
        let result = self.graph.make(op, &inputs[..operands.len()]);
        self.path.frame.push(self.graph.ty(result).kind(), result);
    }

    pub(super) fn push_constant(&mut self, constant: Constant) {
        self.path.frame.push(constant.kind(), self.graph.constant(constant));
    }

    fn set_local(&mut self, local: usize, kind: Kind, value: Option<Value>) {
        let slots = &mut self.path.frame.slots;
        if local > 0 && slots[local - 1].is_some_and(|before| self.graph.ty(before.node).kind().slots() == 2)
        {
            slots[local - 1] = None;
        }
        slots[local..local + kind.slots()].fill(None);
        slots[local] = value;
    }

    fn arithmetic(&mut self, op: Arithmetic, kind: Kind) -> Step {
        let (op, right) = match (op, kind) {
            (Arithmetic::Div, Kind::Int | Kind::Long) => return self.divide(Op::Quotient, kind),
            (Arithmetic::Rem, Kind::Int | Kind::Long) => return self.divide(Op::Remainder, kind),
            (Arithmetic::Rem, Kind::Float) => (Op::Math(Routine::FloatRemainder), kind),
            (Arithmetic::Rem, _) => (Op::Math(Routine::DoubleRemainder), kind),
            (Arithmetic::Add, _) => (Op::Binary(Binary::Add), kind),
            (Arithmetic::Sub, _) => (Op::Binary(Binary::Sub), kind),
            (Arithmetic::Mul, _) => (Op::Binary(Binary::Mul), kind),
            (Arithmetic::Div, _) => (Op::Binary(Binary::Div), kind),
            (Arithmetic::And, _) => (Op::Binary(Binary::And), kind),
            (Arithmetic::Or, _) => (Op::Binary(Binary::Or), kind),
            (Arithmetic::Xor, _) => (Op::Binary(Binary::Xor), kind),
            (Arithmetic::Shl, _) => (Op::Binary(Binary::Shl), Kind::Int),
            (Arithmetic::Shr, _) => (Op::Binary(Binary::Shr), Kind::Int),
            (Arithmetic::Ushr, _) => (Op::Binary(Binary::Ushr), Kind::Int),
        };
        self.compute(op, &[kind, right]);
        Ok(())
    }

    fn divide(&mut self, op: Op, kind: Kind) -> Step {
        let divisor = self.path.frame.peek(kind.slots()).node;
        let mut proof = self.check_divisor(divisor)?;
        if proof == Graph::START && self.graph.ty(divisor).range().is_some_and(|range| range.contains(0)) {
            proof = self.append(Op::Anchor, &[], Type::Void);
        }
        let frame = &mut self.path.frame;
        let (divisor, dividend) = (frame.pop(kind).node, frame.pop(kind).node);
        frame.push(kind, self.graph.make(op, &[proof, dividend, divisor]));
        Ok(())
    }

    fn leave(&mut self, kind: Kind) -> Step {
        if self.flow.code.is_object_constructor() {
            self.register_finalizer();
        }
        if kind == Kind::Reference && self.callers.state.is_none() {
            self.allow_allocation_of(self.path.frame.peek(1).node);
        }
        let result = (kind != Kind::Void).then(|| {
            let value = self.path.frame.pop(kind);
            Some(Value { node: self.graph.truncate(value.node, self.flow.code.method.result), ..value })
        });
        self.path.frame.slots.clear();
        self.path.frame.slots.extend(result);
        self.returns.push(std::mem::take(&mut self.path));
        Err(Ended)
    }
}
