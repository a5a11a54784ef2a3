//! Notes the answers that a VM gives.

use std::cell::RefCell;
use std::collections::BTreeMap;

use indexmap::map::Entry;

use super::mentions::{Mention, mentions};
use super::{Answers, ById, Outcome, Recording, Settings};
use crate::code::ImplicitException;
use crate::controls::{Controls, InlineOrder};
use crate::{
    Assumed, Body, Class, ClassId, Constant, Field, InitState, Kind, Method, MethodId, Object, ObjectId,
    Processor, Protocols, Request, Runtime, Vm,
};

/// A [`Vm`] that passes every question on to another, and remembers the answers.
pub struct Recorder<'a> {
    vm: &'a dyn Vm,
    answers: RefCell<Answers>,
}

impl<'a> Recorder<'a> {
    pub fn new(vm: &'a dyn Vm) -> Recorder<'a> {
        Recorder { vm, answers: RefCell::default() }
    }

    /// Closes the recording, by asking the VM to describe everything that it mentions.
    pub fn finish(self, request: Request, settings: Settings, outcome: Outcome) -> Recording {
        let vm = self.vm;
        let mut recording = Recording {
            request,
            settings,
            outcome,
            runtime: vm.runtime().clone(),
            processor: vm.processor(),
            protocols: vm.protocols().clone(),
            controls: vm.controls().clone(),
            classes: ById::default(),
            methods: ById::default(),
            objects: ById::default(),
            answers: self.answers.into_inner(),
        };
        let mut pending = mentions(&recording);
        while let Some(mention) = pending.pop() {
            pending.extend(match mention {
                Mention::Class(id) => describe(recording.classes.entry(id), || vm.class(id)),
                Mention::Method(id) => describe(recording.methods.entry(id), || vm.method(id)),
                Mention::Object(id) => describe(recording.objects.entry(id), || vm.object(id)),
            });
        }
        recording.classes.sort_unstable_keys();
        recording.methods.sort_unstable_keys();
        recording.objects.sort_unstable_keys();
        recording
    }

    fn note<Q: Ord, A: Clone>(
        &self,
        table: fn(&mut Answers) -> &mut BTreeMap<Q, A>,
        question: Q,
        answer: Option<&A>,
    ) {
        if let Some(answer) = answer {
            table(&mut self.answers.borrow_mut()).entry(question).or_insert_with(|| answer.clone());
        }
    }
}

/// Fills in a description if it is missing, and gives what that mentions in turn.
fn describe<'a, Id, T: Clone + serde::Serialize + 'a>(
    entry: Entry<Id, T>,
    ask: impl FnOnce() -> &'a T,
) -> Vec<Mention> {
    match entry {
        Entry::Vacant(entry) => mentions(entry.insert(ask().clone())),
        Entry::Occupied(_) => Vec::new(),
    }
}

impl Vm for Recorder<'_> {
    fn runtime(&self) -> &Runtime {
        self.vm.runtime()
    }

    fn processor(&self) -> Processor {
        self.vm.processor()
    }

    fn protocols(&self) -> &Protocols {
        self.vm.protocols()
    }

    fn controls(&self) -> &Controls {
        self.vm.controls()
    }

    fn class(&self, class: ClassId) -> &Class {
        self.vm.class(class)
    }

    fn method(&self, method: MethodId) -> &Method {
        self.vm.method(method)
    }

    fn object(&self, object: ObjectId) -> &Object {
        self.vm.object(object)
    }

    fn body(&self, method: MethodId) -> Option<&Body> {
        let answer = self.vm.body(method);
        self.note(|answers| &mut answers.body, method, answer);
        answer
    }

    fn init_state(&self, class: ClassId) -> InitState {
        let answer = self.vm.init_state(class);
        self.note(|answers| &mut answers.init_state, class, Some(&answer));
        answer
    }

    fn mirror(&self, class: ClassId) -> Option<ObjectId> {
        let answer = self.vm.mirror(class);
        self.note(|answers| &mut answers.mirror, class, answer.as_ref());
        answer
    }

    fn select_method(&self, receiver: ClassId, callee: MethodId, caller: ClassId) -> Option<MethodId> {
        let answer = self.vm.select_method(receiver, callee, caller);
        self.note(|answers| &mut answers.select_method, (receiver, callee, caller), answer.as_ref());
        answer
    }

    fn only_implementation(&self, receiver: ClassId, callee: MethodId) -> Option<Assumed<MethodId>> {
        let answer = self.vm.only_implementation(receiver, callee);
        self.note(|answers| &mut answers.only_implementation, (receiver, callee), answer.as_ref());
        answer
    }

    fn only_concrete_subtype(&self, class: ClassId) -> Option<Assumed<ClassId>> {
        let answer = self.vm.only_concrete_subtype(class);
        self.note(|answers| &mut answers.only_concrete_subtype, class, answer.as_ref());
        answer
    }

    fn has_no_finalizable_subclass(&self, class: ClassId) -> bool {
        let answer = self.vm.has_no_finalizable_subclass(class);
        self.note(|answers| &mut answers.has_no_finalizable_subclass, class, Some(&answer));
        answer
    }

    fn vtable_offset(&self, receiver: ClassId, callee: MethodId) -> Option<u32> {
        let answer = self.vm.vtable_offset(receiver, callee);
        self.note(|answers| &mut answers.vtable_offset, (receiver, callee), answer.as_ref());
        answer
    }

    fn value_at(&self, object: ObjectId, offset: u32, kind: Kind) -> Option<Constant> {
        let answer = self.vm.value_at(object, offset, kind);
        self.note(|answers| &mut answers.value_at, (object, offset, kind), answer.as_ref());
        answer
    }

    fn linked_method(&self, object: ObjectId) -> Option<MethodId> {
        let answer = self.vm.linked_method(object);
        self.note(|answers| &mut answers.linked_method, object, answer.as_ref());
        answer
    }

    fn instance_fields(&self, class: ClassId) -> Option<Vec<Field>> {
        let answer = self.vm.instance_fields(class);
        self.note(|answers| &mut answers.instance_fields, class, answer.as_ref());
        answer
    }

    fn boot_class(&self, name: &str) -> Option<ClassId> {
        let answer = self.vm.boot_class(name);
        self.note(|answers| &mut answers.boot_class, name.to_owned(), answer.as_ref());
        answer
    }

    fn shared_exception(&self, kind: ImplicitException) -> Option<ObjectId> {
        let answer = self.vm.shared_exception(kind);
        self.note(|answers| &mut answers.shared_exception, kind, answer.as_ref());
        answer
    }

    fn is_blackhole(&self, method: MethodId) -> bool {
        let answer = self.vm.is_blackhole(method);
        self.note(|answers| &mut answers.is_blackhole, method, Some(&answer));
        answer
    }

    fn inline_order(&self, method: MethodId) -> Option<InlineOrder> {
        let answer = self.vm.inline_order(method);
        self.note(|answers| &mut answers.inline_order, method, answer.as_ref());
        answer
    }

    fn has_breakpoint(&self, method: MethodId) -> bool {
        let answer = self.vm.has_breakpoint(method);
        self.note(|answers| &mut answers.has_breakpoint, method, answer.then_some(&true));
        answer
    }
}
