//! Casts and `instanceof`, with what the profile expects of them.

use seaway_vm::code::ImplicitException;
use seaway_vm::{Action, ClassId, Constant, Kind, Reason};

use super::{Parser, Step};
use crate::fold::Condition;
use crate::ir::{Bound, NodeId, Op};

impl Parser<'_, '_> {
    pub(super) fn check_cast(&mut self) -> Step {
        let Some(class) = self.class_operand() else { return self.expect_null(Constant::Null) };
        let object = self.apply_type_profile(class)?;
        let fits = self.is_instance(object, class, true);
        self.check(fits, ImplicitException::ClassCast, Some(class), &[object]).map(drop)
    }

    pub(super) fn instance_of(&mut self) -> Step {
        let Some(class) = self.class_operand() else { return self.expect_null(Constant::Int(0)) };
        let object = self.apply_type_profile(class)?;
        let is_instance = self.is_instance(object, class, false);
        self.path.frame.drop_slots(1);
        self.path.frame.push(Kind::Int, self.graph.materialize(is_instance));
        Ok(())
    }

    pub(super) fn is_instance(&mut self, object: NodeId, class: ClassId, nullable: bool) -> Condition {
        let mut bound = Bound { nullable, ..Bound::of(self.vm, class) };
        let is_open = || {
            self.graph
                .ty(object)
                .reference()
                .is_some_and(|known| known.is_within(&self.graph.lattice, bound).is_none())
        };
        if !bound.exact
            && is_open()
            && let Some(only) = self.vm.only_concrete_subtype(class)
        {
            bound = Bound { nullable, ..Bound::exactly(self.graph.assume(only)) };
        }
        self.graph.test(Op::InstanceOf(bound), &[object])
    }

    /// Only null can be tested against a class that is not loaded, and the test gives `result`.
    fn expect_null(&mut self, result: Constant) -> Step {
        let is_null = self.graph.is_null(self.path.frame.peek(1).node);
        self.guard(is_null, Reason::Unresolved, Action::Reprofile)?;
        self.path.frame.drop_slots(1);
        self.push_constant(result);
        Ok(())
    }

    /// Bets that the object on top of the stack, which is about to be tested for a class, is like those seen before.
    fn apply_type_profile(&mut self, tested: ClassId) -> Step<NodeId> {
        let object = self.path.frame.peek(1).node;
        let Some(profile) = self.profile().filter(|profile| !profile.classes.is_empty()) else {
            return Ok(object);
        };
        let bound = self.graph.ty(object).bound().unwrap_or(Bound::any(self.vm));
        let only = match profile.classes[..] {
            [(class, _)] if profile.other_classes == 0.0 && self.vm.is_subtype(class, bound.class) => {
                Some(class)
            }
            _ => None,
        };
        let tested = Bound::of(self.vm, tested);
        let is_open = !bound.class_implies(&self.graph.lattice, tested)
            && !bound.class_excludes(&self.graph.lattice, tested);
        if is_open && !profile.null_seen && self.may_speculate(Reason::NullCheck) {
            let is_null = self.graph.is_null(object);
            self.guard(!is_null, Reason::NullCheck, Action::Reprofile)?;
        }
        let object = self.path.frame.peek(1).node;
        match only {
            Some(class) if is_open && !tested.exact && self.may_speculate(Reason::TypeProfile) => {
                let is_seen = self
                    .graph
                    .test(Op::InstanceOf(Bound { nullable: true, ..Bound::exactly(class) }), &[object]);
                self.guard(is_seen, Reason::TypeProfile, Action::Reprofile)?;
            }
            _ => {
                let holders = self.path.frame.slots.iter_mut().flatten().filter(|value| value.node == object);
                holders.for_each(|value| value.predicted = only.or(value.predicted));
            }
        }
        Ok(self.path.frame.peek(1).node)
    }
}
