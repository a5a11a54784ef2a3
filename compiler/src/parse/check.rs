//! Speculation: guards, traps, and the checks that Java asks for.
//!
//! A check starts life as a guard, which leaves the throwing to the interpreter. Once it has failed, it is compiled
//! as a branch to a real throw.

use seaway_vm::bytecode::Relation;
use seaway_vm::code::ImplicitException;
use seaway_vm::{Action, ClassId, Reason};

use super::exception::reason_for;
use super::path::Value;
use super::{Ended, Parser, Step};
use crate::fold::Condition;
use crate::ir::{Bound, Cause, Graph, NodeId, Op, Subject, TrapId, Type};

const THROW_PROBABILITY: f32 = 0.01;

impl Parser<'_, '_> {
    pub(super) fn may_speculate(&mut self, reason: Reason) -> bool {
        self.graph.may_speculate(self.graph.position, reason)
    }

    /// Goes on only where a condition holds. Gives what the nodes that rely on it must depend on.
    pub(super) fn guard(&mut self, condition: Condition, reason: Reason, action: Action) -> Step<NodeId> {
        match self.graph.verdict(condition) {
            Some(true) => Ok(Graph::START),
            Some(false) => self.trap(reason, action),
            None => {
                let op = Op::Guard { expect: condition.expect, trap: self.trap_site(reason, action) };
                let guard = self.append(op, &[condition.node], Type::Void);
                self.learn(condition);
                Ok(guard)
            }
        }
    }

    /// Leaves to the interpreter whatever does not meet a condition.
    pub(super) fn interpret_unless(&mut self, condition: Condition) -> Step {
        self.guard(condition, Reason::Interpret, Action::Recompile).map(drop)
    }

    pub(super) fn trap<T>(&mut self, reason: Reason, action: Action) -> Step<T> {
        let op = Op::Trap(self.trap_site(reason, action));
        self.append(op, &[], Type::Void);
        Err(Ended)
    }

    pub(super) fn trap_unresolved<T>(&mut self) -> Step<T> {
        self.trap(Reason::Unresolved, Action::Reprofile)
    }

    /// Goes on only where a condition holds, and throws elsewhere.
    pub(super) fn check(
        &mut self,
        condition: Condition,
        exception: ImplicitException,
        class: Option<ClassId>,
        details: &[NodeId],
    ) -> Step<NodeId> {
        let reason = reason_for(exception);
        let is_proved = self.graph.verdict(condition) == Some(true);
        if is_proved {
            self.graph.remark(Subject::Check(reason), Cause::ProvedByTypes);
        }
        if is_proved || self.may_speculate(reason) {
            return self.guard(condition, reason, Action::Recompile);
        }
        self.graph.remark(Subject::Check(reason), Cause::FailedBefore);
        self.branch_off(!condition, THROW_PROBABILITY, |parser| parser.raise(exception, class, details))?;
        Ok(self.path.control)
    }

    /// Checks the reference that lies this many slots below the top of the stack.
    pub(super) fn check_not_null(&mut self, depth: usize) -> Step<NodeId> {
        let is_null = self.graph.is_null(self.path.frame.peek(depth).node);
        self.check(!is_null, ImplicitException::NullPointer, None, &[])?;
        Ok(self.path.frame.peek(depth).node)
    }

    pub(super) fn check_divisor(&mut self, divisor: NodeId) -> Step<NodeId> {
        let zero = self.graph.integer_like(divisor, 0);
        let is_usable = self.graph.relation(Relation::Ne, divisor, zero);
        self.check(is_usable, ImplicitException::DivisionByZero, None, &[])
    }

    pub(super) fn is_ready(&self, class: ClassId) -> bool {
        self.graph.is_ready(self.graph.position, class)
    }

    pub(super) fn check_ready(&mut self, class: ClassId) -> Step {
        if self.is_ready(class) {
            return Ok(());
        }
        if self.may_speculate(Reason::Uninitialized) {
            return self.trap(Reason::Uninitialized, Action::Reprofile);
        }
        let ready = self.append(Op::ClassReady(class), &[], Type::BOOLEAN);
        self.guard(self.graph.condition(ready), Reason::Uninitialized, Action::Reprofile).map(drop)
    }

    /// Refines every slot that holds the object which the last control node has tested.
    pub(super) fn learn(&mut self, condition: Condition) {
        let (tested, bound) = match (self.graph.op(condition.node), self.graph.null_tested(condition.node)) {
            (Op::InstanceOf(bound), _) if condition.expect => (self.graph.object_of(condition.node), bound),
            (_, Some(object)) if !condition.expect => (object, Bound::any(self.vm).non_null()),
            _ => return,
        };
        let object = self.graph.uncast(tested);
        let is_type_test = matches!(self.graph.op(condition.node), Op::InstanceOf(_));
        for Value { node, .. } in self.path.frame.slots.iter_mut().flatten() {
            let graph = &mut *self.graph;
            if graph.uncast(*node) != object {
                continue;
            }
            // Folding may come to rely on the casts of what a type test looks at, so the new cast must stand on
            // those. A slot whose own casts would be lost by that stays as it is.
            if !is_type_test || graph.versions(*node).any(|version| version == tested) {
                *node = graph.make(Op::Cast(bound), &[self.path.control, *node]);
            } else if graph.ty(tested).implies(&graph.lattice, graph.ty(*node)) {
                *node = graph.make(Op::Cast(bound), &[self.path.control, tested]);
            }
        }
    }

    /// States a precondition of the code that follows. Under `--assert` it is tested, and otherwise it costs nothing.
    pub(super) fn assert_that(&mut self, condition: Condition, belief: &'static str) {
        if self.graph.asserts() && self.graph.verdict(condition) != Some(true) {
            let claim = self.graph.claim(condition);
            let op = self.graph.assertion(&claim, condition.node, belief);
            self.append(op, &claim.1, Type::Void);
        }
    }

    pub(super) fn trap_under_stress(&mut self) -> Step {
        if self.graph.stress_chooses(16) {
            let tick = self.append(Op::StressTick, &[], Type::BOOLEAN);
            self.guard(!self.graph.condition(tick), Reason::Stress, Action::Keep)?;
            self.path.checkpoint = None;
        }
        Ok(())
    }

    fn trap_site(&mut self, reason: Reason, action: Action) -> TrapId {
        self.graph.trap_site(self.graph.position, reason, action)
    }
}
