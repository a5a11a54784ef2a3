//! Monitors. Typeflow has proved that they nest; that each exit names the innermost owner is checked here.

use seaway_vm::bytecode::Relation;
use seaway_vm::{Bci, Constant, Kind};

use super::{Parser, Step};
use crate::Bailout;
use crate::ir::{Cause, NodeId, Op, Subject, Type};

impl Parser<'_, '_> {
    pub(super) fn monitor_enter(&mut self, next: Bci) -> Step {
        self.check_not_null(1)?;
        self.rule_out_null_throw(next, 2)?;
        let owner = self.path.frame.pop(Kind::Reference).node;
        self.move_to(next);
        self.lock(owner);
        Ok(())
    }

    pub(super) fn monitor_exit(&mut self) -> Step {
        let innermost = *self.path.frame.locks.last().expect("typeflow counted the locks");
        let is_innermost = self.graph.relation(Relation::Eq, self.path.frame.peek(1).node, innermost);
        self.interpret_unless(is_innermost)?;
        self.path.frame.drop_slots(1);
        self.unlock();
        Ok(())
    }

    /// Takes the method's own lock, if it is synchronized.
    pub(super) fn lock_method(&mut self) -> Result<(), Bailout> {
        let method = self.flow.code.method;
        if method.is_synchronized && method.is_static {
            let mirror =
                self.vm.mirror(method.holder).ok_or(Bailout::Unanswered("which object the method locks"))?;
            let owner = self.graph.constant(Constant::Object(mirror));
            self.lock_unless_held(owner);
        } else if method.is_synchronized {
            self.lock_unless_held(self.path.frame.get(0).node);
        }
        Ok(())
    }

    fn lock_unless_held(&mut self, owner: NodeId) {
        let plain = self.graph.uncast(owner);
        self.elides_method_lock = self.graph.held_locks(self.callers.state).any(|held| held == plain);
        if self.elides_method_lock {
            self.graph.remark(Subject::Lock, Cause::HeldByCaller);
            self.path.frame.locks.push(owner);
        } else {
            self.lock(owner);
        }
    }

    /// Takes a lock before the current instruction.
    fn lock(&mut self, owner: NodeId) {
        let slot = self.next_lock_slot();
        self.path.frame.locks.push(owner);
        let state = self.interruptible_state();
        self.append_with_state(Op::Lock(slot), &[owner], Some(state), Type::Void);
    }

    pub(super) fn unlock(&mut self) {
        let owner = self.path.frame.locks.pop().expect("typeflow counted the locks");
        self.append(Op::Unlock(self.next_lock_slot()), &[owner], Type::Void);
    }

    pub(super) fn next_lock_slot(&self) -> u16 {
        self.callers.locks + self.path.frame.locks.len() as u16
    }
}
