//! Which calls are inlined while parsing, and how.

use std::rc::Rc;

use seaway_vm::code::Resume;
use seaway_vm::{Callee, MethodId, Request};

use super::{Callers, Ended, Parser, Step};
use crate::typeflow::{Bytecode, TypeState, Typeflow};

/// Sizes are bytes of bytecode. An accessor is no larger than the call that it replaces.
const TRIVIAL_SIZE: u32 = 8;
const SMALL_SIZE: u32 = 35;
const HOT_SIZE: u32 = 160;
/// A hot call has run this often, and runs on this share of the entries to the compilation.
const HOT_COUNT: u32 = 100;
const HOT_FREQUENCY: f32 = 0.2;
const COLD_FREQUENCY: f32 = 0.005;
const MAX_DEPTH: u32 = 10;
const BUDGET: u32 = 2000;
/// How much further a method that the JDK wants inlined, or a trivial one, may go.
const FORCED_ALLOWANCE: u32 = 3;

impl<'vm> Parser<'_, 'vm> {
    /// The typeflow of a method, if it should be inlined here.
    pub(super) fn inlinable(&mut self, target: MethodId) -> Option<Rc<Typeflow<'vm>>> {
        let method = self.vm.method(target);
        let is_forced = method.force_inline || method.code_size <= TRIVIAL_SIZE;
        let allowance = if is_forced { FORCED_ALLOWANCE } else { 1 };
        let is_wanted = method.code_size > 0
            && !method.never_inline
            && (is_forced || method.code_size <= self.size_limit())
            && self.callers.depth < MAX_DEPTH * allowance
            && self.shared.inlined_bytes + method.code_size <= BUDGET * allowance
            && self.activations_of(target) <= usize::from(method.code_size <= SMALL_SIZE)
            // Exceptions are rare, and their constructors end in a stack walk.
            && !(method.name == "<init>" && self.vm.is_subtype(method.holder, self.vm.runtime().classes.throwable));
        if !is_wanted {
            return None;
        }
        let (vm, request) = (self.vm, Request { method: target, osr_bci: None, ..self.graph.request });
        let analyse = || {
            let code = Bytecode::new(vm, &request).ok()?;
            let start = TypeState::on_call(&code).ok()?;
            let flow = Typeflow::new(code, vec![start]).ok()?;
            let can_lock =
                !(method.is_synchronized && method.is_static) || vm.mirror(method.holder).is_some();
            // With no profile to prune the way there, an unresolved operand would cost the caller its code.
            let would_trap = flow.code.body.profile.is_none()
                && flow.blocks.values().iter().any(|block| block.cut_at.is_some());
            (can_lock && !would_trap).then(|| Rc::new(flow))
        };
        self.shared.flows.entry(target).or_insert_with(analyse).clone()
    }

    fn size_limit(&self) -> u32 {
        match self.profile().and_then(|profile| profile.count) {
            _ if self.path.frequency < COLD_FREQUENCY => TRIVIAL_SIZE,
            Some(0) => TRIVIAL_SIZE,
            Some(HOT_COUNT..) if self.path.frequency >= HOT_FREQUENCY => HOT_SIZE,
            _ => SMALL_SIZE,
        }
    }

    fn activations_of(&self, method: MethodId) -> usize {
        let scopes = &self.graph.scopes;
        let active =
            std::iter::successors(Some(scopes[self.scope]), |scope| Some(scopes[scope.caller?.scope]));
        active.filter(|scope| scope.method == method).count()
    }

    pub(super) fn inline(&mut self, callee: &Callee, flow: &Typeflow<'vm>) -> Step {
        self.shared.inlined_bytes += flow.code.method.code_size;
        let mut locals = self.pop_arguments(callee);
        locals.resize(flow.code.body.max_locals.into(), None);
        let callers = Callers {
            state: Some(self.state(Resume::AfterCall)),
            depth: self.callers.depth + 1,
            locks: self.next_lock_slot(),
            intercept_exceptions: self.intercepts_exceptions(),
        };
        let (position, checkpoint) = (self.graph.position, self.path.checkpoint);
        let mut path = std::mem::take(&mut self.path);
        let frame = std::mem::take(&mut path.frame);
        path.frame.slots = locals;

        let mut parser = Parser::new(self.graph, self.shared, flow, Some(position), callers, path);
        parser.lock_method().expect("an inlinable method's lock is known");
        parser.arrive(flow.starts[0].1);
        let exits = parser.parse_body();
        self.move_to(position.bci);

        if let Some(thrown) = exits.thrown {
            let exception = thrown.frame.get(0).node;
            self.path = super::Path { frame: frame.clone(), ..thrown };
            let _: Step = self.throw(exception);
        }
        self.path = exits.returned.ok_or(Ended)?;
        let result = std::mem::replace(&mut self.path.frame, frame).slots.pop().flatten();
        result.into_iter().for_each(|result| self.path.frame.push(callee.result.kind, result));
        // The callee's own checkpoint would still be right, but would keep its frame alive.
        self.path.checkpoint = self.path.checkpoint.filter(|&state| Some(state) == checkpoint);
        Ok(())
    }
}
