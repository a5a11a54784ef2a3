//! A compilation's questions and answers, kept so that it can be repeated with no JVM.
//!
//! A [`Recorder`] stands between a compiler and a [`Vm`], and yields a [`Recording`], which is a `Vm` itself.
//! A recording is closed: it describes every class, method and object that is mentioned anywhere in it, so that
//! the three questions that cannot be declined have answers even for a compiler that asks more than the recorded
//! one did. Every other question that was not recorded is declined.
//!
//! Old files must stay readable. A field that is added to any type in here needs `#[serde(default)]`, and no
//! field or variant may be renamed.

mod consistency;
mod file;
mod layouts;
mod mentions;
mod recorder;

use std::collections::BTreeMap;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use crate::code::ImplicitException;
use crate::controls::{Controls, InlineOrder};
use crate::{
    Assumed, Body, Class, ClassId, Code, Constant, Field, InitState, Kind, Method, MethodId, Object,
    ObjectId, Processor, Protocols, Request, Runtime, Vm,
};
pub use file::RecordingError;
pub use recorder::Recorder;

/// A compiler looks into these all the time, so they are hashed. A file has them in ascending order.
type ById<K, V> = IndexMap<K, V, FxBuildHasher>;

/// One compilation: what was asked for, what the VM answered, and what came of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recording {
    request: Request,
    settings: Settings,
    outcome: Outcome,
    runtime: Runtime,
    #[serde(default)]
    processor: Processor,
    #[serde(default)]
    protocols: Protocols,
    #[serde(default)]
    controls: Controls,
    classes: ById<ClassId, Class>,
    methods: ById<MethodId, Method>,
    objects: ById<ObjectId, Object>,
    answers: Answers,
}

/// The options that shape the compiler's output.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// The names of the passes that did not run.
    pub disabled: Vec<String>,
    pub stress: Option<u64>,
}

/// How a compilation ended. The texts are the compiler's explanations.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Outcome {
    Compiled(Code),
    /// No compiler is expected to take it.
    Refused(String),
    /// The compiler gave up or went wrong.
    Failed(String),
}

/// The answers to the questions that may be declined. A declined one is simply absent.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Answers {
    body: BTreeMap<MethodId, Body>,
    init_state: BTreeMap<ClassId, InitState>,
    mirror: BTreeMap<ClassId, ObjectId>,
    select_method: BTreeMap<(ClassId, MethodId, ClassId), MethodId>,
    only_implementation: BTreeMap<(ClassId, MethodId), Assumed<MethodId>>,
    only_concrete_subtype: BTreeMap<ClassId, Assumed<ClassId>>,
    has_no_finalizable_subclass: BTreeMap<ClassId, bool>,
    vtable_offset: BTreeMap<(ClassId, MethodId), u32>,
    value_at: BTreeMap<(ObjectId, u32, Kind), Constant>,
    linked_method: BTreeMap<ObjectId, MethodId>,
    instance_fields: BTreeMap<ClassId, Vec<Field>>,
    boot_class: BTreeMap<String, ClassId>,
    shared_exception: BTreeMap<ImplicitException, ObjectId>,
    is_blackhole: BTreeMap<MethodId, bool>,
    inline_order: BTreeMap<MethodId, InlineOrder>,
    has_breakpoint: BTreeMap<MethodId, bool>,
}

impl Recording {
    /// The extension of a recording's file.
    pub const EXTENSION: &str = "seaway";

    pub fn request(&self) -> &Request {
        &self.request
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The feature release of the JDK that it was made on, as 21.
    pub fn release(&self) -> u32 {
        self.protocols.release
    }

    /// For changing the addresses that differ from one launch of a VM to the next.
    #[doc(hidden)]
    pub fn runtime_mut(&mut self) -> &mut Runtime {
        &mut self.runtime
    }

    pub fn outcome(&self) -> &Outcome {
        &self.outcome
    }
}

impl Vm for Recording {
    fn runtime(&self) -> &Runtime {
        &self.runtime
    }

    fn processor(&self) -> Processor {
        self.processor
    }

    fn protocols(&self) -> &Protocols {
        &self.protocols
    }

    fn controls(&self) -> &Controls {
        &self.controls
    }

    fn class(&self, class: ClassId) -> &Class {
        &self.classes[&class]
    }

    fn method(&self, method: MethodId) -> &Method {
        &self.methods[&method]
    }

    fn object(&self, object: ObjectId) -> &Object {
        &self.objects[&object]
    }

    fn body(&self, method: MethodId) -> Option<&Body> {
        self.answers.body.get(&method)
    }

    fn init_state(&self, class: ClassId) -> InitState {
        self.answers.init_state.get(&class).copied().unwrap_or(InitState::Incomplete)
    }

    fn mirror(&self, class: ClassId) -> Option<ObjectId> {
        self.answers.mirror.get(&class).copied()
    }

    fn select_method(&self, receiver: ClassId, callee: MethodId, caller: ClassId) -> Option<MethodId> {
        self.answers.select_method.get(&(receiver, callee, caller)).copied()
    }

    fn only_implementation(&self, receiver: ClassId, callee: MethodId) -> Option<Assumed<MethodId>> {
        self.answers.only_implementation.get(&(receiver, callee)).cloned()
    }

    fn only_concrete_subtype(&self, class: ClassId) -> Option<Assumed<ClassId>> {
        self.answers.only_concrete_subtype.get(&class).cloned()
    }

    fn has_no_finalizable_subclass(&self, class: ClassId) -> bool {
        self.answers.has_no_finalizable_subclass.get(&class) == Some(&true)
    }

    fn vtable_offset(&self, receiver: ClassId, callee: MethodId) -> Option<u32> {
        self.answers.vtable_offset.get(&(receiver, callee)).copied()
    }

    fn value_at(&self, object: ObjectId, offset: u32, kind: Kind) -> Option<Constant> {
        self.answers.value_at.get(&(object, offset, kind)).copied()
    }

    fn linked_method(&self, object: ObjectId) -> Option<MethodId> {
        self.answers.linked_method.get(&object).copied()
    }

    fn instance_fields(&self, class: ClassId) -> Option<Vec<Field>> {
        self.answers.instance_fields.get(&class).cloned()
    }

    fn boot_class(&self, name: &str) -> Option<ClassId> {
        self.answers.boot_class.get(name).copied()
    }

    fn shared_exception(&self, kind: ImplicitException) -> Option<ObjectId> {
        self.answers.shared_exception.get(&kind).copied()
    }

    fn is_blackhole(&self, method: MethodId) -> bool {
        self.answers.is_blackhole.get(&method) == Some(&true)
    }

    fn inline_order(&self, method: MethodId) -> Option<InlineOrder> {
        self.answers.inline_order.get(&method).copied()
    }

    fn has_breakpoint(&self, method: MethodId) -> bool {
        self.answers.has_breakpoint.get(&method) == Some(&true)
    }
}

#[cfg(test)]
mod tests;
