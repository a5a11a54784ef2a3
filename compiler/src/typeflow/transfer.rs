//! What each instruction does to the types of a frame, and whether it may.

use seaway_vm::bytecode::{Arithmetic, Instruction, Invoke};
use seaway_vm::{Bci, Callee, ClassId, Constant, JavaType, Kind, Operand};

use super::{Bytecode, SlotType, TypeState};
use crate::Bailout;

/// Each lock takes room in the frame and in every state.
const MAX_LOCKS: u16 = 255;

/// Whether the parser may send an exception from an instruction to a handler.
///
/// A `monitorexit` is not among them: the parser leaves any that would throw to the interpreter.
pub(super) fn can_throw(instruction: &Instruction, operand: Option<&Operand>) -> bool {
    use Instruction::*;
    match instruction {
        LoadConstant | InstanceOf => matches!(operand, Some(Operand::Unresolved(_))),
        Arithmetic(self::Arithmetic::Div | self::Arithmetic::Rem, Kind::Int | Kind::Long) => true,
        ArrayLoad(_) | ArrayStore(_) | ArrayLength | Throw | MonitorEnter => true,
        other => other.has_operand(),
    }
}

/// Whether compiled code must trap at an instruction. A cast or test of null needs no class.
pub(super) fn is_cut(instruction: &Instruction, operand: Option<&Operand>) -> bool {
    matches!(operand, Some(Operand::Unresolved(_)))
        && !matches!(instruction, Instruction::CheckCast | Instruction::InstanceOf)
}

pub(super) struct Transfer<'a> {
    pub code: &'a Bytecode<'a>,
    pub state: &'a mut TypeState,
    pub bci: Bci,
    pub next_bci: Bci,
    /// Whether a cast to an unloaded class lets only null through.
    pub traps_if_unresolved: bool,
}

type Checked<T = ()> = Result<T, Bailout>;

impl Transfer<'_> {
    pub(super) fn apply(&mut self, instruction: &Instruction, operand: Option<&Operand>) -> Checked {
        use Instruction::*;
        match *instruction {
            Nop | Goto(_) => {}
            Push(constant) => self.push_constant(constant),
            Load(kind, local) => self.push(self.local(kind, local)?),
            Store(kind, local) => self.store(kind, local.into())?,
            Increment(local, _) => _ = self.local(Kind::Int, local)?,
            ArrayLoad(kind) => self.load_element(kind)?,
            ArrayStore(kind) => {
                self.operate(&[Kind::Int, kind], Kind::Void)?;
                self.pop_array(Some(kind))?;
            }
            ArrayLength => {
                self.pop_array(None)?;
                self.push(SlotType::Int);
            }
            Pop(count) => self.state.stack.truncate(self.boundary(count)?),
            Dup { count, below } => {
                let (copied, under) = (self.boundary(count)?, self.boundary(count + below)?);
                (copied..self.state.stack.len()).for_each(|at| self.state.stack.push(self.state.stack[at]));
                self.state.stack[under..].rotate_right(count.into());
            }
            Swap => {
                let (top, second) = (self.boundary(1u8)?, self.boundary(2u8)?);
                self.state.stack.swap(top, second);
            }
            Arithmetic(self::Arithmetic::Shl | self::Arithmetic::Shr | self::Arithmetic::Ushr, kind) => {
                self.operate(&[kind, Kind::Int], kind)?;
            }
            Arithmetic(_, kind) => self.operate(&[kind, kind], kind)?,
            Negate(kind) => self.operate(&[kind], kind)?,
            Convert { from, to } => self.operate(&[from], to)?,
            Compare { kind, .. } => self.operate(&[kind, kind], Kind::Int)?,
            IfCompare(kind, ..) => self.operate(&[kind, kind], Kind::Void)?,
            IfZero(kind, ..) => _ = self.pop(kind)?,
            Switch(_) => _ = self.pop(Kind::Int)?,
            Jsr(_) => self.push(SlotType::ReturnAddress(self.next_bci)),
            Ret(_) => {}
            Return(kind) => self.leave(kind)?,
            Throw => self.pop_instance(self.code.vm.runtime().classes.throwable)?,
            MonitorEnter | MonitorExit => self.change_locks(*instruction == MonitorEnter)?,
            _ => self.apply_with_operand(instruction, operand)?,
        }
        if self.state.stack.len() > self.code.body.max_stack.into() {
            return Err(self.invalid("the operand stack grows beyond max_stack"));
        }
        Ok(())
    }

    fn apply_with_operand(&mut self, instruction: &Instruction, operand: Option<&Operand>) -> Checked {
        use Instruction::*;
        let vm = self.code.vm;
        let result = match (instruction, operand) {
            (LoadConstant, Some(&Operand::Constant(constant))) => {
                self.push_constant(constant);
                return Ok(());
            }
            (GetField { is_static } | PutField { is_static }, Some(Operand::Field(field)))
                if *is_static == field.static_base.is_some() =>
            {
                SlotType::declared(vm, field.declared)
            }
            (Invoke(_), Some(Operand::Callee(callee))) => SlotType::declared(vm, callee.result),
            (New | NewArray { .. } | CheckCast | InstanceOf, Some(&Operand::Class(class))) => {
                SlotType::Object(class)
            }
            (CheckCast, Some(Operand::Unresolved(_))) if self.traps_if_unresolved => SlotType::Null,
            (_, Some(Operand::Unresolved(unresolved))) => self.any(unresolved.kind),
            _ => return Err(self.invalid("the constant pool entry does not suit the instruction")),
        };
        match (instruction, operand) {
            (&PutField { is_static }, _) => {
                self.pop(result.kind())?;
                return if is_static { Ok(()) } else { self.pop_holder(operand) };
            }
            (InstanceOf, _) => return self.operate(&[Kind::Reference], Kind::Int),
            (GetField { is_static: false }, _) => self.pop_holder(operand)?,
            (CheckCast, _) => _ = self.pop(Kind::Reference)?,
            (&NewArray { dimensions }, _) => {
                (0..dimensions).try_for_each(|_| self.pop(Kind::Int).map(drop))?
            }
            (Invoke(_), Some(Operand::Callee(callee))) => self.pop_arguments(callee)?,
            (&Invoke(kind), Some(Operand::Unresolved(unresolved))) => {
                let receiver = !matches!(kind, self::Invoke::Static | self::Invoke::Dynamic);
                self.state
                    .stack
                    .truncate(self.boundary(usize::from(unresolved.argument_slots) + usize::from(receiver))?);
            }
            _ => {}
        }
        if result != SlotType::Dead {
            self.push(result);
        }
        Ok(())
    }

    fn pop_arguments(&mut self, callee: &Callee) -> Checked {
        let method = self.code.vm.method(callee.method);
        for &kind in method.parameters.iter().rev().skip(callee.appendix.is_some().into()) {
            self.pop(kind)?;
        }
        if method.is_static { Ok(()) } else { self.pop_instance(method.holder) }
    }

    fn pop_holder(&mut self, operand: Option<&Operand>) -> Checked {
        match operand {
            Some(Operand::Field(field)) => self.pop_instance(field.holder),
            _ => self.pop(Kind::Reference).map(drop),
        }
    }

    /// A slot forgets classes that are not loaded, and no verifier enforces interfaces. So only a class that has
    /// nothing in common with the wanted one is an error.
    fn pop_instance(&mut self, wanted: ClassId) -> Checked {
        let vm = self.code.vm;
        let SlotType::Object(found) = self.pop(Kind::Reference)? else { return Ok(()) };
        let is_interface = |class| vm.class(class).is_interface;
        if vm.is_subtype(found, wanted)
            || is_interface(wanted)
            || is_interface(found)
            || vm.is_subtype(wanted, found)
        {
            return Ok(());
        }
        let [found, wanted] = [found, wanted].map(|class| &vm.class(class).name);
        Err(self.invalid(format!("the operand stack holds {found}, where {wanted} belongs")))
    }

    /// `Object` may stand for an array of a class that is not loaded, or for arrays that met at a merge.
    fn pop_array(&mut self, element: Option<Kind>) -> Checked<SlotType> {
        let (vm, array) = (self.code.vm, self.pop(Kind::Reference)?);
        let SlotType::Object(class) = array else { return Ok(array) };
        let suits = match vm.class(class).component.map(|component| component.kind) {
            Some(Kind::Boolean) => element.is_none_or(|kind| kind == Kind::Byte),
            Some(component) => element.is_none_or(|kind| kind == component),
            None => class == vm.runtime().classes.object,
        };
        if suits {
            return Ok(array);
        }
        let elements = element.map(|kind| format!(" of kind {}", kind.name())).unwrap_or_default();
        let found = &vm.class(class).name;
        Err(self.invalid(format!("the operand stack holds {found}, where an array{elements} belongs")))
    }

    fn load_element(&mut self, kind: Kind) -> Checked {
        self.pop(Kind::Int)?;
        let element = match (self.pop_array(Some(kind))?, kind) {
            // The load always throws, and null leaves every merge below it as it is.
            (SlotType::Null, Kind::Reference) => SlotType::Null,
            (SlotType::Object(array), Kind::Reference) => {
                let component = self.code.vm.class(array).component.and_then(|component| component.class);
                component.map_or(self.any(kind), SlotType::Object)
            }
            _ => self.any(kind),
        };
        self.push(element);
        Ok(())
    }

    fn store(&mut self, kind: Kind, local: usize) -> Checked {
        let value = match self.state.stack.last() {
            Some(&address @ SlotType::ReturnAddress(_)) if kind == Kind::Reference => {
                self.state.stack.pop();
                address
            }
            _ => self.pop(kind)?,
        };
        let locals = &mut self.state.locals;
        if local > 0 && locals[local - 1].kind().slots() == 2 {
            locals[local - 1] = SlotType::Dead;
        }
        locals[local..local + kind.slots()].fill(SlotType::Dead);
        locals[local] = value;
        Ok(())
    }

    fn change_locks(&mut self, enters: bool) -> Checked {
        self.pop(Kind::Reference)?;
        if !enters && self.state.locks == self.code.method.is_synchronized.into() {
            return Err(Bailout::UnbalancedMonitors {
                bci: self.bci,
                problem: "it releases a lock that it did not take",
            });
        }
        if enters && self.state.locks == MAX_LOCKS {
            return Err(Bailout::TooLarge("it holds over 255 locks at once"));
        }
        self.state.locks = if enters { self.state.locks + 1 } else { self.state.locks - 1 };
        Ok(())
    }

    fn leave(&mut self, kind: Kind) -> Checked {
        if kind != self.code.method.result.on_stack() {
            return Err(self.invalid("the return instruction does not suit the method's result"));
        }
        if self.state.locks != self.code.method.is_synchronized.into() {
            return Err(Bailout::UnbalancedMonitors {
                bci: self.bci,
                problem: "it returns with a lock held",
            });
        }
        if kind == Kind::Void { Ok(()) } else { self.pop(kind).map(drop) }
    }

    fn operate(&mut self, operands: &[Kind], result: Kind) -> Checked {
        operands.iter().rev().try_for_each(|&kind| self.pop(kind).map(drop))?;
        if result != Kind::Void {
            self.push(self.any(result));
        }
        Ok(())
    }

    fn any(&self, kind: Kind) -> SlotType {
        SlotType::declared(self.code.vm, JavaType { kind, class: None })
    }

    fn local(&self, kind: Kind, local: u16) -> Checked<SlotType> {
        let slot = Some(self.state.locals[usize::from(local)]).filter(|slot| slot.kind() == kind);
        slot.ok_or_else(|| {
            self.invalid(format!("local {local} does not hold a value of kind {}", kind.name()))
        })
    }

    fn push_constant(&mut self, constant: Constant) {
        self.push(match constant {
            Constant::Null => SlotType::Null,
            Constant::Object(object) => SlotType::Object(self.code.vm.object(object).class),
            primitive => self.any(primitive.kind()),
        });
    }

    fn push(&mut self, slot: SlotType) {
        self.state.stack.push(slot);
        self.state.stack.extend((slot.kind().slots() == 2).then_some(SlotType::Dead));
    }

    fn pop(&mut self, kind: Kind) -> Checked<SlotType> {
        let at = self.state.stack.len().checked_sub(kind.slots());
        let found = at.and_then(|at| self.state.stack.drain(at..).next());
        let found = found.filter(|slot| slot.kind() == kind.on_stack() && kind != Kind::Void);
        found.ok_or_else(|| {
            self.invalid(format!("the operand stack does not hold a value of kind {}", kind.name()))
        })
    }

    /// The index of the slot this far below the top, which must begin a value.
    fn boundary(&self, depth: impl Into<usize>) -> Checked<usize> {
        let at = self.state.stack.len().checked_sub(depth.into());
        let at = at.filter(|&at| self.state.stack.get(at) != Some(&SlotType::Dead));
        at.ok_or_else(|| self.invalid("the operand stack is too shallow, or a long or double would be split"))
    }

    fn invalid(&self, problem: impl Into<String>) -> Bailout {
        Bailout::invalid(self.bci, problem)
    }
}
