//! The native methods that mount, unmount and pin a virtual thread.

use seaway_vm::bytecode::Relation;
use seaway_vm::linkage::ExtraStub;
use seaway_vm::protocols::Mounting;

use super::Argument::{self, Value};
use super::{Call, Expansion, Parser, Step};
use crate::ir::{Bound, NodeId, Op, Slice, ThreadSlot, Type};

impl Parser<'_, '_> {
    pub(super) fn set_current_thread(&mut self, thread: NodeId) -> Expansion {
        if self.mounting().is_none() {
            return Expansion::Declined;
        }
        let any = Bound::any(self.vm).non_null().into();
        let carrier = self.append(Op::ThreadObject(ThreadSlot::Carrier), &[], any);
        self.append(Op::SetThreadObject(ThreadSlot::Mounted), &[thread], Type::Void);
        self.tell_vm(ExtraStub::NoteCurrentThread, &[Value(thread), Value(carrier)])
    }

    pub(super) fn set_scoped_value_cache(&mut self, cache: NodeId) -> Expansion {
        if self.mounting().is_none() {
            return Expansion::Declined;
        }
        self.append(Op::SetThreadObject(ThreadSlot::ScopedValueCache), &[cache], Type::Void);
        Expansion::Done(None)
    }

    /// The methods of `VirtualThread` and `Continuation`.
    pub(super) fn transition(&mut self, call: Call) -> Step<Expansion> {
        use ExtraStub::*;
        let Some(Mounting { transitions, pins, .. }) = self.mounting() else {
            return Ok(Expansion::Declined);
        };
        match (call.name, call.method.descriptor.as_str(), call.arguments) {
            ("notifyJvmtiMount" | "notifyJvmtiUnmount", "(Z)V", &[thread, begins]) => {
                self.try_or_call(call, TryNoteTransition, &[Value(thread), Value(begins)])
            }
            // A thread is in transition until it has started, and from when it ends.
            ("notifyJvmtiStart" | "notifyJvmtiEnd", "()V", &[thread]) => {
                let begins = self.graph.int((call.name == "notifyJvmtiEnd").into());
                self.try_or_call(call, TryNoteTransition, &[Value(thread), Value(begins)])
            }
            ("notifyJvmtiHideFrames", "(Z)V", &[.., hides]) if transitions.hides_frames.is_some() => {
                Ok(self.tell_vm(HideFrames, &[Value(hides)]))
            }
            ("notifyJvmtiDisableSuspend", "(Z)V", &[.., disables])
                if transitions.disables_suspend.is_some() =>
            {
                Ok(self.tell_vm(DisableSuspend, &[Value(disables)]))
            }
            ("pin", "()V", []) if pins.is_some() => self.try_or_call(call, TryPin, &[]),
            ("unpin", "()V", []) if pins.is_some() => self.try_or_call(call, TryUnpin, &[]),
            _ => Ok(Expansion::Declined),
        }
    }

    fn mounting(&self) -> Option<Mounting> {
        self.vm.protocols().intrinsics?.mounting
    }

    /// It counts as writing all of memory, so that no access moves to the time of another thread.
    fn tell_vm(&mut self, stub: ExtraStub, arguments: &[Argument]) -> Expansion {
        self.call_native(stub, arguments, Some(Slice::ALL), Type::Void);
        Expansion::Done(None)
    }

    fn try_or_call(&mut self, call: Call, stub: ExtraStub, arguments: &[Argument]) -> Step<Expansion> {
        let gave_up = self.call_native(stub, arguments, Some(Slice::ALL), Type::BOOLEAN);
        let zero = self.graph.int(0);
        let is_done = self.graph.relation(Relation::Eq, gave_up, zero);
        self.finish_or_call(call, is_done, None)
    }
}
