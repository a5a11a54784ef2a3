//! Invokes: finding the target, from the receiver's type, the class hierarchy or the profile, and calling it.

use seaway_vm::bytecode::Invoke;
use seaway_vm::code::Resume;
use seaway_vm::{Action, Callee, ClassId, Kind, MethodId, Operand, Reason};
use smallvec::SmallVec;

use super::path::{Memory, Value};
use super::{Parser, Step};
use crate::ir::{Bound, CallSite, Dispatch, NodeId, Op, Type};

const MAX_RECEIVER_TESTS: usize = 2;
/// A rarer receiver class is not worth a test of its own.
const MIN_RECEIVER_SHARE: f32 = 0.2;
/// After this many compilations of an entry, a profile that has seen no exception is no longer believed.
const MAX_RECOMPILATIONS_WITHOUT_HANDLERS: u32 = 6;

impl Parser<'_, '_> {
    pub(super) fn invoke(&mut self, kind: Invoke) -> Step {
        let Operand::Callee(callee) = self.operand() else {
            unreachable!("the block is cut at an unlinked call")
        };
        let method = self.vm.method(callee.method);
        if method.is_static {
            return self.call_known(callee, callee.method);
        }
        let depth = self.argument_slots(callee);
        let receiver = self.check_not_null(depth)?;
        if kind != Invoke::Special && !method.is_final {
            return self.call_virtual(kind, callee);
        }
        // The verifier lets any object pass for an interface, and no dispatch will find it out.
        let caller = self.flow.code.method.holder;
        let required = match kind {
            Invoke::Interface => Some(callee.named_class),
            Invoke::Special => {
                Some(caller).filter(|&caller| self.vm.class(caller).is_interface && method.name != "<init>")
            }
            _ => None,
        };
        if let Some(interface) = required {
            let implements = self.is_instance(receiver, interface, false);
            self.interpret_unless(implements)?;
        }
        self.call_known(callee, callee.method)
    }

    fn call_virtual(&mut self, kind: Invoke, callee: &Callee) -> Step {
        let receiver = self.path.frame.peek(self.argument_slots(callee));
        let known = self.graph.ty(receiver.node).bound().unwrap_or(Bound::any(self.vm));
        if let Some(target) =
            Some(known.class).filter(|_| known.exact).and_then(|class| self.select(class, callee))
        {
            return self.call_known(callee, target);
        }
        let is_class = |class: &ClassId| !self.vm.class(*class).is_interface;
        let proven =
            Some(known.class).filter(|&class| self.vm.is_subtype(class, callee.named_class)).filter(is_class);
        let class = proven.or(Some(callee.named_class).filter(is_class));
        if let Some(only) = class.and_then(|class| self.vm.only_implementation(class, callee.method)) {
            let target = self.graph.assume(only);
            return self.call_known(callee, target);
        }
        let is_polymorphic =
            self.profile().is_some_and(|profile| profile.classes.len() > 2 || profile.other_classes > 0.0);
        let vtable = class.filter(|_| is_polymorphic && kind == Invoke::Virtual);
        let dispatch = match vtable.and_then(|class| self.vm.vtable_offset(class, callee.method)) {
            Some(offset) => Dispatch::Vtable(offset),
            None if kind == Invoke::Interface => Dispatch::Interface,
            None => Dispatch::Virtual,
        };
        let mut results = Vec::new();
        if self.call_by_receiver(callee, receiver, dispatch, &mut results).is_ok() {
            results.push(std::mem::take(&mut self.path));
        }
        self.merge(results)
    }

    /// Tests for the likely receivers and inlines their methods. Whatever is left is dispatched, or traps.
    fn call_by_receiver(
        &mut self,
        callee: &Callee,
        receiver: Value,
        dispatch: Dispatch,
        results: &mut Vec<super::Path>,
    ) -> Step {
        let (likely, is_complete) = self.likely_receivers(receiver);
        let (mut untested, mut tested) = (1.0, 0);
        for &(class, share) in &likely {
            let Some(target) = self.select(class, callee) else { continue };
            let is_last =
                is_complete && tested + 1 == likely.len() && self.may_speculate(Reason::TypeProfile);
            if self.inlinable(target).is_none() && !(is_last && tested > 0) {
                continue;
            }
            let is_instance = self.graph.test(Op::InstanceOf(Bound::exactly(class)), &[receiver.node]);
            if is_last {
                self.guard(is_instance, Reason::TypeProfile, Action::Reprofile)?;
                return self.call_known(callee, target);
            }
            let probability = (share / untested).min(0.99);
            self.branch_into(results, is_instance, probability, |parser| parser.call_known(callee, target))?;
            (untested, tested) = (untested - share, tested + 1);
        }
        self.call(callee, callee.method, dispatch)
    }

    /// Classes with their shares, and whether no other has been seen.
    fn likely_receivers(&self, receiver: Value) -> (SmallVec<[(ClassId, f32); MAX_RECEIVER_TESTS]>, bool) {
        let (seen, others) =
            self.profile().map_or((&[][..], 0.0), |profile| (&profile.classes[..], profile.other_classes));
        // A prediction comes from this compilation's context, while the profile here mixes all callers.
        if let Some(class) = receiver.predicted.filter(|_| seen.len() != 1) {
            return ([(class, 1.0)].into_iter().collect(), true);
        }
        let is_complete = others == 0.0 && seen.len() <= MAX_RECEIVER_TESTS;
        let likely = seen
            .iter()
            .copied()
            .take(MAX_RECEIVER_TESTS)
            .filter(|row| is_complete || row.1 >= MIN_RECEIVER_SHARE);
        (likely.collect(), is_complete)
    }

    fn select(&self, receiver: ClassId, callee: &Callee) -> Option<MethodId> {
        let is_fit = self.vm.is_subtype(receiver, callee.named_class);
        is_fit.then(|| self.vm.select_method(receiver, callee.method, self.flow.code.method.holder))?
    }

    fn call_known(&mut self, callee: &Callee, target: MethodId) -> Step {
        let method = self.vm.method(target);
        // A real static call initialises the class.
        if !method.is_static || self.is_ready(method.holder) {
            if self.parse_intrinsic(method) {
                return Ok(());
            }
            if let Some(flow) = self.inlinable(target) {
                return self.inline(callee, &flow);
            }
        }
        self.call(callee, target, if method.is_static { Dispatch::Static } else { Dispatch::Special })
    }

    fn call(&mut self, callee: &Callee, target: MethodId, dispatch: Dispatch) -> Step {
        let arguments: SmallVec<[NodeId; 8]> =
            self.pop_arguments(callee).iter().flatten().map(|value| value.node).collect();
        let state = Some(self.state(Resume::AfterCall));
        let ty = Type::declared(self.vm, callee.result);
        let unwinds = !self.intercepts_exceptions();
        let site = self.graph.calls.push(CallSite { callee: target, dispatch, unwinds });
        let result = if unwinds || self.has_never_thrown() {
            self.append_with_state(Op::Call(site), &arguments, state, ty)
        } else {
            let invoke = self.append_with_state(Op::Invoke(site), &arguments, state, Type::Void);
            let returning = self.path.clone();
            let exception = self.continue_after(invoke, Op::Thrown, self.exception_type());
            self.path.frequency *= 0.01;
            let _: Step = self.throw(exception);
            self.path = returning;
            self.continue_after(invoke, Op::Returned, ty)
        };
        self.path.frame.push(callee.result.kind, result);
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
            && self.profile().is_some_and(|profile| !profile.exception_seen)
    }

    /// The arguments as the callee's first locals.
    pub(super) fn pop_arguments(&mut self, callee: &Callee) -> Vec<Option<Value>> {
        let first = self.path.frame.slots.len() - self.argument_slots(callee);
        let mut arguments = self.path.frame.slots.split_off(first);
        arguments.extend(callee.appendix.map(|appendix| Some(self.graph.constant(appendix).into())));
        arguments
    }

    fn argument_slots(&self, callee: &Callee) -> usize {
        let method = self.vm.method(callee.method);
        let declared: usize = method.parameters.iter().copied().map(Kind::slots).sum();
        declared + usize::from(!method.is_static) - usize::from(callee.appendix.is_some())
    }
}
