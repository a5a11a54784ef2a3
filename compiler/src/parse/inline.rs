//! Parses a method in the place of a call to it.

use std::rc::Rc;

use seaway_vm::code::Resume;
use seaway_vm::{Action, Kind, Reason};

use super::path::{Frame, Path, Value};
use super::{Callers, Ended, Parser, Step};
use crate::inlining::{Site, Target};
use crate::ir::{Bound, NodeId, Op};
use crate::typeflow::Typeflow;

impl<'vm> Parser<'_, 'vm> {
    pub(super) fn inline(&mut self, site: &Site, target: Target, flow: Rc<Typeflow<'vm>>) -> Step {
        let (code, callee) = (&flow.code, site.callee);
        if target.is_linked && !code.method.is_static {
            let is_null = self.graph.is_null(site.arguments[0]);
            self.guard(!is_null, Reason::NullCheck, Action::Keep)?;
        }
        let mut locals = self.pop_arguments(callee);
        self.fit_arguments(&mut locals, &flow, target);
        locals.resize(code.body.max_locals.into(), None);
        let callers = Callers {
            state: Some(self.state(Resume::AfterCall)),
            locks: self.next_lock_slot(),
            intercept_exceptions: self.intercepts_exceptions(),
        };
        let (position, checkpoint) = (self.graph.position, self.path.checkpoint);
        let mut path = std::mem::take(&mut self.path);
        let frame = std::mem::replace(&mut path.frame, Frame { slots: locals, ..Frame::default() });

        let scope = self.graph.open_scope(flow.clone(), Some(position));
        let mut parser = Parser::new(self.graph, &flow, scope, callers, path);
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
        if let Some(mut result) = result.filter(|_| callee.result.kind != Kind::Void) {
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

    /// Gives arguments the types that the method declares, where dispatch or a method handle is what proves them.
    fn fit_arguments(&mut self, locals: &mut Vec<Option<Value>>, flow: &Typeflow, target: Target) {
        let method = flow.code.method;
        let declared: usize = method.parameters.iter().copied().map(Kind::slots).sum();
        // A linker has its member name after the method's own arguments.
        locals.truncate(declared + usize::from(!method.is_static));
        let mut arguments = locals.iter_mut().flatten();
        if let Some(receiver) = (!method.is_static).then(|| arguments.next()).flatten() {
            receiver.node =
                self.trust(receiver.node, Bound::declared(self.vm, Some(method.holder)).non_null());
        }
        for (argument, declared) in arguments.zip(&flow.code.body.parameters) {
            if target.is_linked && declared.kind == Kind::Reference {
                argument.node = self.trust(argument.node, Bound::declared(self.vm, declared.class));
            }
        }
    }

    /// An object that is within a bound for a reason that the graph does not show, from here on.
    pub(super) fn trust(&mut self, object: NodeId, bound: Bound) -> NodeId {
        if self.graph.ty(object).reference().and_then(|known| known.is_within(self.vm, bound)) == Some(true) {
            return object;
        }
        // A guard would take its dependents along when it moves.
        let anchor = self.append(Op::Anchor, &[], crate::ir::Type::Void);
        self.graph.make(Op::Cast(bound), &[anchor, object])
    }
}
