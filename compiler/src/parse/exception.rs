//! Throwing and catching. A throw that is caught in the same compilation is a plain branch.

use seaway_vm::bytecode::Instruction;
use seaway_vm::code::{ImplicitException, Resume};
use seaway_vm::{Action, Bci, CatchType, ClassId, Constant, Kind, ObjectId, Reason};

use super::{Ended, Parser, Step};
use crate::ir::{Bound, Cause, NodeId, Op, Subject, Type};

impl Parser<'_, '_> {
    pub(super) fn throw_top(&mut self) -> Step {
        let exception = self.check_not_null(1)?;
        self.let_debugger_see_throw()?;
        self.throw(exception)
    }

    /// Throws what the current instruction throws by itself.
    pub(super) fn raise<T>(
        &mut self,
        kind: ImplicitException,
        class: Option<ClassId>,
        details: &[NodeId],
    ) -> Step<T> {
        if self.graph.request.debugger.exception_events {
            // The VM would note the throw and never hear of our catch, and then keep the next throw from the debugger.
            return self.trap(Reason::Interpret, Action::Recompile);
        }
        if let Some(handler) = self.handler_that_ignores(kind) {
            self.path.frame.slots.truncate(self.flow.code.body.max_locals.into());
            self.path.frame.push(Kind::Reference, self.graph.constant(Constant::Null));
            self.path.checkpoint = None;
            return self.jump(handler);
        }
        if let Some(shared) = self.shared_exception(kind) {
            let subject = Subject::Check(reason_for(kind));
            self.graph.remark(subject, Cause::SharedException);
            let exception = self.graph.constant(Constant::Object(shared));
            return self.throw(exception);
        }
        // Not the checkpoint: the stack trace comes from this state.
        let state = self.state(Resume::Reexecute);
        // A frame that is deoptimised while it waits at an athrow throws what is in the result register. That is the
        // new exception, unless the VM has to allocate the state's objects, and a collection then moves it.
        let is_throw = self.flow.code.instruction_at(self.graph.position.bci) == &Instruction::Throw;
        if is_throw && self.may_describe_objects(state) {
            return self.trap(Reason::Interpret, Action::Recompile);
        }
        let exception = self.append_with_state(
            Op::CreateException(kind, class),
            details,
            Some(state),
            self.exception_type(),
        );
        self.throw(exception)
    }

    /// As in C2, a site that has thrown from compiled code is taken to throw often, and goes without stack traces.
    fn shared_exception(&self, kind: ImplicitException) -> Option<ObjectId> {
        // Method handles tell the causes of a failed conversion apart by their stack traces.
        let needs_trace =
            self.vm.class(self.flow.code.method.holder).name == "sun.invoke.util.ValueConversions";
        let is_hot = self.graph.has_failed(self.graph.position, reason_for(kind));
        (is_hot && !needs_trace && kind != ImplicitException::NegativeArraySize)
            .then(|| self.vm.shared_exception(kind))?
    }

    /// Whether escape analysis could ever put an object that was not allocated into a state.
    fn may_describe_objects(&self, state: NodeId) -> bool {
        let graph = &*self.graph;
        let may_be_allocated_here = |&value: &NodeId| {
            graph.ty(value).kind() == Kind::Reference
                && !matches!(graph.op(value), Op::Parameter(_) | Op::Constant(_))
        };
        graph.state_chain(state).any(|part| {
            !matches!(graph.op(part), Op::State { .. })
                || graph.values(part).iter().any(may_be_allocated_here)
        })
    }

    /// The handler in this method that would catch an exception and never look at it. Making one costs far more
    /// than any check, because of its message and its stack trace.
    fn handler_that_ignores(&self, kind: ImplicitException) -> Option<Bci> {
        let (flow, code) = (self.flow, &self.flow.code);
        let handlers = &code.runs[flow.blocks[self.block].run].handlers;
        let &(catches, target) = handlers.iter().find(|handler| match handler.0 {
            CatchType::Class(class) => is_instance_by_name(kind, &self.vm.class(class).name),
            CatchType::Any | CatchType::Unresolved => true,
        })?;
        if self.is_revisit
            || code.keeps_locals
            || flow.loops.is_irreducible
            || catches == CatchType::Unresolved
        {
            return None;
        }
        let first = code.runs[code.run_at(target)].instructions.start;
        let drops_it = matches!(code.instructions[first].1, Instruction::Store(..))
            && code.liveness.is_last_touch(first);
        (drops_it && !flow.is_reentered(flow.blocks[self.block].successor(target))).then_some(target)
    }

    /// Sends an exception from the current instruction to its handler, or out of the method.
    pub(super) fn throw<T>(&mut self, exception: NodeId) -> Step<T> {
        let code = &self.flow.code;
        if self.is_revisit {
            self.path.frame.slots = vec![Some(exception.into())];
            self.throws.push(std::mem::take(&mut self.path));
            return Err(Ended);
        }
        self.path.frame.slots.truncate(code.body.max_locals.into());
        self.path.frame.push(Kind::Reference, exception);
        self.path.checkpoint = None;
        for &(catches, target) in &code.runs[self.flow.blocks[self.block].run].handlers {
            match catches {
                CatchType::Any => return self.jump(target),
                CatchType::Class(class) => {
                    let matches = self.is_instance(self.path.frame.peek(1).node, class, false);
                    self.branch_off(matches, 0.5, |parser| parser.jump(target))?;
                }
                CatchType::Unresolved => {
                    self.path.checkpoint = Some(self.state(Resume::Rethrow));
                    return self.trap_unresolved();
                }
            }
        }
        if self.path.frame.locks.len() > code.method.is_synchronized.into() {
            // The interpreter releases them, and throws an IllegalMonitorStateException.
            self.path.checkpoint = Some(self.state(Resume::Rethrow));
            return self.trap(Reason::Interpret, Action::Recompile);
        }
        self.path.frame.slots.drain(..usize::from(code.body.max_locals));
        self.throws.push(std::mem::take(&mut self.path));
        Err(Ended)
    }

    /// Whether an exception from the current instruction has work to do before it leaves the compiled frame.
    pub(super) fn intercepts_exceptions(&self) -> bool {
        if self.is_revisit {
            return self.callers.intercept_exceptions;
        }
        let run = &self.flow.code.runs[self.flow.blocks[self.block].run];
        self.callers.intercept_exceptions || !run.handlers.is_empty() || !self.path.frame.locks.is_empty()
    }

    pub(super) fn exception_type(&self) -> Type {
        Bound::of(self.vm, self.vm.runtime().classes.throwable).non_null().into()
    }

    fn let_debugger_see_throw(&mut self) -> Step {
        if self.graph.request.debugger.exception_events {
            let posts = self.append(Op::PostsExceptions, &[], Type::BOOLEAN);
            self.interpret_unless(!self.graph.condition(posts))?;
        }
        Ok(())
    }
}

/// Only the boot loader can define a class in `java.lang`, so there a name is enough.
fn is_instance_by_name(kind: ImplicitException, class: &str) -> bool {
    let is_general = match class.strip_prefix("java.lang.") {
        Some("IndexOutOfBoundsException") => kind == ImplicitException::IndexOutOfBounds,
        name => matches!(name, Some("RuntimeException" | "Exception" | "Throwable")),
    };
    is_general || class == kind.class_name()
}

/// Of the trap that stands for an exception until it has been thrown.
pub(super) fn reason_for(kind: ImplicitException) -> Reason {
    match kind {
        ImplicitException::NullPointer => Reason::NullCheck,
        ImplicitException::IndexOutOfBounds => Reason::RangeCheck,
        ImplicitException::DivisionByZero => Reason::ZeroDivisor,
        ImplicitException::ClassCast => Reason::ClassCast,
        ImplicitException::ArrayStore => Reason::ArrayStore,
        ImplicitException::NegativeArraySize => Reason::NegativeLength,
    }
}
