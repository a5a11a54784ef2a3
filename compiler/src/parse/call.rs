//! Invokes: testing receivers, and calling whatever is not inlined.

use seaway_vm::bytecode::Invoke;
use seaway_vm::code::Resume;
use seaway_vm::{Action, Callee, Kind, MethodId, Reason};
use smallvec::SmallVec;

use super::path::{Memory, Path, Value};
use super::{Parser, Step};
use crate::inlining::{ReceiverTest, Receivers, Route, Site, Target};
use crate::ir::{Bound, CallSite, Cause, ClassTest, Dispatch, NodeId, Op, Subject, Type};

/// After this many compilations of an entry, a profile that has seen no exception is no longer believed.
const MAX_RECOMPILATIONS_WITHOUT_HANDLERS: u32 = 6;

impl<'vm> Parser<'_, 'vm> {
    pub(super) fn invoke(&mut self, invoke: Invoke) -> Step {
        let mut site = Site::new(self.flow.code.body, self.graph.position, invoke, self.path.frequency);
        let method = self.vm.method(site.callee.method);
        if !method.is_static {
            let depth = self.argument_slots(site.callee);
            let receiver = self.check_not_null(depth)?;
            site.predicted = self.path.frame.peek(depth).predicted;
            self.check_interface(&site, receiver)?;
        }
        site.arguments = self.peek_arguments(site.callee);
        let route = self.graph.route(&site);
        self.follow(&site, route)
    }

    /// The verifier lets any object pass for an interface, and where there is no dispatch nothing finds it out.
    fn check_interface(&mut self, site: &Site, receiver: NodeId) -> Step {
        let (method, caller) = (self.vm.method(site.callee.method), self.flow.code.method.holder);
        let interface = match site.invoke {
            Invoke::Interface if method.is_final => site.callee.named_class,
            Invoke::Special if self.vm.class(caller).is_interface && method.name != "<init>" => caller,
            _ => return Ok(()),
        };
        let implements = self.is_instance(receiver, interface, false);
        self.interpret_unless(implements)
    }

    pub(super) fn follow(&mut self, site: &Site<'vm>, route: Route) -> Step {
        match route {
            Route::Known(target) => {
                let target = self.graph.assume(target);
                self.call_known(site, target)
            }
            Route::Tested { receivers, is_complete } => {
                let mut results = Vec::new();
                if self.test_receivers(site, &receivers, is_complete, &mut results).is_ok() {
                    results.push(std::mem::take(&mut self.path));
                }
                self.merge(results)
            }
        }
    }

    fn test_receivers(
        &mut self,
        site: &Site<'vm>,
        all: &[Receivers],
        is_complete: bool,
        results: &mut Vec<Path>,
    ) -> Step {
        let mut untested = 1.0;
        for (index, receivers) in all.iter().enumerate() {
            let mut passed = Vec::new();
            let is_last = is_complete && index + 1 == all.len();
            let rest = self.pick_out(site, receivers, is_last, &mut untested, &mut passed);
            let others = std::mem::take(&mut self.path);
            let target = Target { method: receivers.target, is_linked: false };
            if self.merge(passed).and_then(|()| self.call_known(&site.share(receivers.share), target)).is_ok()
            {
                results.push(std::mem::take(&mut self.path));
            }
            rest?;
            self.path = others;
        }
        self.graph.remark(Subject::Call(site.callee.method), Cause::UnknownTarget);
        self.call(site, site.callee.method, self.graph.dispatch(site), !all.is_empty())
    }

    /// Adds to `passed` the paths that some receivers take. After the last test there is no path left.
    fn pick_out(
        &mut self,
        site: &Site,
        receivers: &Receivers,
        is_last: bool,
        untested: &mut f32,
        passed: &mut Vec<Path>,
    ) -> Step {
        let tests: SmallVec<[(Op, f32); 2]> = match &receivers.test {
            ReceiverTest::Classes(classes) => {
                classes.iter().map(|&(class, share)| (Op::InstanceOf(Bound::exactly(class)), share)).collect()
            }
            ReceiverTest::Subclass(class) => {
                let bound = Bound::of(self.vm, self.graph.assume(class.clone())).non_null();
                smallvec::smallvec![(Op::InstanceOf(bound), receivers.share)]
            }
            &ReceiverTest::Vtable(offset) => {
                let holder = self.vm.method(receivers.target).holder;
                smallvec::smallvec![(Op::ClassTest(ClassTest::Inherits(holder, offset)), receivers.share)]
            }
        };
        for (index, &(op, share)) in tests.iter().enumerate() {
            let passes = self.graph.test(op, &site.arguments[..1]);
            if is_last && index + 1 == tests.len() {
                self.guard(passes, Reason::TypeProfile, Action::Reprofile)?;
                passed.push(std::mem::take(&mut self.path));
                return Err(super::Ended);
            }
            self.branch_into(passed, passes, (share / *untested).min(0.999), |_| Ok(()))?;
            *untested = (*untested - share).max(f32::EPSILON);
        }
        Ok(())
    }

    fn call_known(&mut self, site: &Site<'vm>, target: Target) -> Step {
        let method = self.vm.method(target.method);
        self.fit_arguments(site, target)?;
        let site = &Site { arguments: self.peek_arguments(site.callee), ..site.clone() };
        // A real static call initialises the class.
        let verdict = if method.is_static && !self.is_ready(method.holder) {
            Err(Cause::CalleeUninitialized)
        } else if self.expand_intrinsic(site, target)? {
            return Ok(());
        } else {
            self.graph.inlinable(site, target.method)
        };
        match verdict {
            Ok((flow, reason)) => {
                self.graph.remark(Subject::Call(target.method), reason);
                self.inline(site, target, flow)
            }
            Err(reason) => {
                self.graph.remark(Subject::Call(target.method), reason);
                self.call_directly(site, target)
            }
        }
    }

    pub(super) fn call_directly(&mut self, site: &Site, target: Target) -> Step {
        let method = if target.is_linked { site.callee.method } else { target.method };
        let dispatch = if self.vm.method(method).is_static { Dispatch::Static } else { Dispatch::Special };
        self.call(site, method, dispatch, site.is_late)
    }

    fn call(&mut self, site: &Site, callee: MethodId, dispatch: Dispatch, is_fallback: bool) -> Step {
        let arguments = self.peek_arguments(site.callee);
        self.path.frame.drop_slots(self.argument_slots(site.callee));
        let state = Some(self.state(Resume::AfterCall));
        let ty = Type::declared(self.vm, site.callee.result);
        let unwinds = !self.intercepts_exceptions();
        let call = self.graph.calls.push(CallSite { callee, dispatch, unwinds, is_fallback });
        let result = if unwinds || self.has_never_thrown() {
            self.append_with_state(Op::Call(call), &arguments, state, ty)
        } else {
            let invoke = self.append_with_state(Op::Invoke(call), &arguments, state, Type::Void);
            let returning = self.path.clone();
            let exception = self.continue_after(invoke, Op::Thrown, self.exception_type());
            self.path.frequency *= 0.01;
            let _: Step = self.throw(exception);
            self.path = returning;
            self.continue_after(invoke, Op::Returned, ty)
        };
        self.path.frame.push(site.callee.result.kind, result);
        Ok(())
    }

    fn continue_after(&mut self, invoke: NodeId, op: Op, ty: Type) -> NodeId {
        self.path.control = self.graph.add(op, &[invoke], ty);
        self.path.memory = Memory::of(self.path.control);
        self.path.control
    }

    /// If this proves wrong, the VM deoptimises the frame and corrects the profile.
    fn has_never_thrown(&self) -> bool {
        self.graph.request.recompilations < MAX_RECOMPILATIONS_WITHOUT_HANDLERS
            && !self.graph.has_failed(self.graph.position, Reason::UntakenBranch)
            && self.profile().is_some_and(|profile| !profile.exception_seen)
    }

    fn peek_arguments(&mut self, callee: &Callee) -> SmallVec<[NodeId; 6]> {
        let on_stack = &self.path.frame.slots[self.path.frame.slots.len() - self.argument_slots(callee)..];
        let appendix = callee.appendix.map(|appendix| self.graph.constant(appendix));
        on_stack.iter().flatten().map(|value| value.node).chain(appendix).collect()
    }

    /// The arguments as the callee's first locals.
    pub(super) fn pop_arguments(&mut self, callee: &Callee) -> Vec<Option<Value>> {
        let first = self.path.frame.slots.len() - self.argument_slots(callee);
        let mut arguments = self.path.frame.slots.split_off(first);
        arguments.extend(callee.appendix.map(|appendix| Some(self.graph.constant(appendix).into())));
        arguments
    }

    pub(super) fn argument_slots(&self, callee: &Callee) -> usize {
        let method = self.vm.method(callee.method);
        let declared: usize = method.parameters.iter().copied().map(Kind::slots).sum();
        declared + usize::from(!method.is_static) - usize::from(callee.appendix.is_some())
    }
}
