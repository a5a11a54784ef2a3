//! Parses a method in the place of a call to it.

use seaway_vm::Kind;
use seaway_vm::code::Resume;

use super::path::{Frame, Path, Value};
use super::{Callers, Ended, Parser, Step};
use crate::inlining::{Site, Target};
use crate::ir::{Bound, NodeId, Op, Type};
use crate::typeflow::Typeflow;

impl<'vm> Parser<'_, 'vm> {
    pub(super) fn inline(&mut self, site: &Site, target: Target, flow: &'vm Typeflow<'vm>) -> Step {
        let (code, callee) = (&flow.code, site.callee);
        let mut locals = self.pop_arguments(callee);
        // A linker has its member name after the method's own arguments.
        let declared: usize = code.method.parameters.iter().copied().map(Kind::slots).sum();
        locals.truncate(declared + usize::from(!code.method.is_static));
        locals.resize(code.body.max_locals.into(), None);
        let callers = Callers {
            state: Some(self.state(Resume::AfterCall)),
            locks: self.next_lock_slot(),
            intercept_exceptions: self.intercepts_exceptions(),
        };
        let (position, checkpoint) = (self.graph.position, self.path.checkpoint);
        let mut path = std::mem::take(&mut self.path);
        let frame = std::mem::replace(&mut path.frame, Frame { slots: locals, ..Frame::default() });

        let scope = self.graph.open_scope(flow, Some(position));
        let mut parser = Parser::new(self.graph, flow, scope, callers, path);
        parser.lock_method().expect("an inlinable method's lock is known");
        parser.arrive(flow.starts[0].1);
        let exits = parser.parse_body();
        self.move_to(position.bci);

        if let Some(thrown) = exits.thrown {
            let exception = thrown.frame.get(0).node;
            self.path = Path { frame: frame.clone(), ..thrown };
            let _: Step = self.throw(exception);
        }
        self.path = exits.returned.ok_or(Ended)?;
        let result = std::mem::replace(&mut self.path.frame, frame).slots.pop().flatten();
        if callee.result.kind != Kind::Void
            && let Some(mut result) = result
        {
            // An adapter's own result is erased.
            if callee.result.kind == Kind::Reference && (target.is_linked || callee.appendix.is_some()) {
                result.node = self.trust(result.node, Bound::declared(self.vm, callee.result.class));
            }
            self.path.frame.push(callee.result.kind, result);
        }
        // The callee's own checkpoint would still be right, but would keep its frame alive.
        self.path.checkpoint = self.path.checkpoint.filter(|&state| Some(state) == checkpoint);
        Ok(())
    }

    /// Gives the arguments on the stack the types that a target declares, where dispatch or a handle proves them.
    pub(super) fn fit_arguments(&mut self, site: &Site, target: Target) -> Step {
        let (vm, method) = (self.vm, self.vm.method(target.method));
        let receiver = (!method.is_static).then(|| Bound::declared(vm, Some(method.holder)).non_null());
        if target.is_linked && receiver.is_some() {
            let is_null = self.graph.is_null(site.arguments[0]);
            self.interpret_unless(!is_null)?;
        }
        let parameters = target
            .is_linked
            .then(|| vm.body(target.method))
            .flatten()
            .map_or(&[][..], |body| &body.parameters);
        let bounds =
            parameters.iter().map(|it| (it.kind == Kind::Reference).then(|| Bound::declared(vm, it.class)));
        let (slots, count) = (&self.path.frame.slots, self.argument_slots(site.callee));
        let arguments: Vec<usize> =
            (slots.len() - count..slots.len()).filter(|&slot| slots[slot].is_some()).collect();
        for (slot, bound) in arguments.into_iter().zip(receiver.map(Some).into_iter().chain(bounds)) {
            if let (Some(bound), value) = (bound, self.path.frame.get(slot)) {
                self.path.frame.slots[slot] = Some(Value { node: self.trust(value.node, bound), ..value });
            }
        }
        Ok(())
    }

    /// An object that is within a bound for a reason that the graph does not show, from here on.
    pub(super) fn trust(&mut self, object: NodeId, bound: Bound) -> NodeId {
        if self.graph.is_within(object, bound) {
            return object;
        }
        // A guard would take its dependents along when it moves.
        let anchor = self.append(Op::Anchor, &[], Type::Void);
        self.graph.make(Op::Cast(bound), &[anchor, object])
    }
}
