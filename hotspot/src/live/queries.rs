//! The [`Vm`] of one live compilation. It remembers each answer, since the VM's own may change at any moment.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;

use elsa::{FrozenMap, FrozenVec};
use rustc_hash::{FxBuildHasher, FxHashMap};
use seaway_vm::code::ImplicitException;
use seaway_vm::controls::{Controls, InlineOrder};
use seaway_vm::{
    Assumed, Assumption, Body, Class, ClassId, Constant, Field, InitState, Kind, Method, MethodId, Object,
    ObjectId, Processor, Protocols, Runtime, Vm,
};

use super::controls::Brief;
use super::links::Handle;
use super::{Connection, Facts, Links, Trouble};
use crate::history::History;
use crate::wire::{self, Conclusion, Content, Outgoing, Question};

pub(crate) struct LiveVm<'a> {
    pub(crate) connection: &'a Connection,
    pub(crate) brief: Brief<'a>,
    pub(super) links: &'a Links,
    pub(super) facts: &'a Facts,
    pub(super) history: &'a History,
    pub(super) root: MethodId,
    pub(super) wants_source_names: bool,
    objects: FrozenVec<Box<(Handle, Object)>>,
    object_ids: RefCell<FxHashMap<Handle, ObjectId>>,
    bodies: FrozenMap<MethodId, Box<Option<Body>>, FxBuildHasher>,
    /// The small answers, still encoded. A failed question has none.
    answers: RefCell<FxHashMap<Outgoing, Option<Content>>>,
    init_states: RefCell<FxHashMap<ClassId, InitState>>,
    blackholes: RefCell<BTreeSet<MethodId>>,
    trouble: OnceCell<Trouble>,
}

impl<'a> LiveVm<'a> {
    pub(crate) fn new(
        connection: &'a Connection,
        links: &'a Links,
        facts: &'a Facts,
        history: &'a History,
        root: MethodId,
        wants_source_names: bool,
    ) -> LiveVm<'a> {
        LiveVm {
            connection,
            brief: facts.orders.brief(connection.method_name(root), connection.task.is_sampled),
            links,
            facts,
            history,
            root,
            wants_source_names: wants_source_names || facts.orders.may_print_code(),
            objects: FrozenVec::new(),
            object_ids: RefCell::default(),
            bodies: FrozenMap::default(),
            answers: RefCell::default(),
            init_states: RefCell::default(),
            blackholes: RefCell::default(),
            trouble: OnceCell::new(),
        }
    }

    /// The first thing that made this decline a question that the VM could have answered.
    pub(crate) fn trouble(&self) -> Option<&Trouble> {
        self.trouble.get()
    }

    /// The code has no call of these, so it depends on them as it does on the methods that it has inlined.
    pub(crate) fn blackholes(&self) -> BTreeSet<MethodId> {
        self.blackholes.borrow().clone()
    }

    /// The agent's name for an object, if this compilation was told of it.
    pub(crate) fn handle(&self, object: ObjectId) -> Option<u32> {
        self.objects.get(object.0 as usize).map(|(handle, _)| handle.0)
    }

    pub(super) fn object_id(&self, handle: Handle) -> ObjectId {
        *self.object_ids.borrow_mut().entry(handle).or_insert_with(|| {
            let object = match handle.mirrored_class() {
                Some(class) => {
                    let label = format!("{}.class", self.class(class).name);
                    Object { class: self.facts.mirror_class, array_length: None, mirrors: Some(class), label }
                }
                None => self.connection.held.borrow()[handle.0 as usize].clone(),
            };
            self.objects.push(Box::new((handle, object)));
            ObjectId(self.objects.len() as u32 - 1)
        })
    }

    /// A constant from the agent, with this compilation's id in place of its handle.
    pub(super) fn local_constant(&self, constant: Constant) -> Constant {
        match constant {
            Constant::Object(handle) => Constant::Object(self.object_id(Handle(handle.0))),
            primitive => primitive,
        }
    }

    fn ask<Q: Question>(&self, question: Q) -> Option<Q::Answer> {
        let exchange = |message: &Outgoing| self.or_decline(self.connection.exchange(message));
        let mut answers = self.answers.borrow_mut();
        answers
            .entry(Outgoing::question(&question))
            .or_insert_with_key(exchange)
            .as_ref()
            .map(Content::decode)
    }

    fn or_decline<T>(&self, result: Result<T, Trouble>) -> Option<T> {
        result.map_err(|trouble| self.trouble.set(trouble)).ok()
    }
}

impl Vm for LiveVm<'_> {
    fn runtime(&self) -> &Runtime {
        &self.facts.runtime
    }

    fn processor(&self) -> Processor {
        self.facts.processor
    }

    fn protocols(&self) -> &Protocols {
        &self.facts.protocols
    }

    fn controls(&self) -> &Controls {
        &self.brief.controls
    }

    fn class(&self, class: ClassId) -> &Class {
        self.connection.class(class)
    }

    fn method(&self, method: MethodId) -> &Method {
        self.connection.method(method)
    }

    fn object(&self, object: ObjectId) -> &Object {
        &self.objects[object.0 as usize].1
    }

    fn body(&self, method: MethodId) -> Option<&Body> {
        if self.method(method).code_size == 0 {
            return None;
        }
        let fetch =
            || self.bodies.insert(method, Box::new(self.or_decline(self.fetch_body(method)).flatten()));
        self.bodies.get(&method).unwrap_or_else(fetch).as_ref()
    }

    fn init_state(&self, class: ClassId) -> InitState {
        *self.init_states.borrow_mut().entry(class).or_insert_with(|| {
            let is_known = self.connection.initialized.borrow().contains(&class);
            if is_known || self.ask(wire::IsInitialized { klass: class }) == Some(true) {
                self.connection.initialized.borrow_mut().insert(class);
                return InitState::Initialized;
            }
            InitState::Incomplete
        })
    }

    fn mirror(&self, class: ClassId) -> Option<ObjectId> {
        Some(self.object_id(Handle::mirror_of(class)))
    }

    fn select_method(&self, receiver: ClassId, callee: MethodId, caller: ClassId) -> Option<MethodId> {
        if let Some(&selected) = self.links.selections.borrow().get(&(receiver, callee, caller)) {
            return Some(selected);
        }
        let selected = self.ask(wire::SelectMethod { receiver, callee, caller })??;
        self.links.selections.borrow_mut().insert((receiver, callee, caller), selected);
        Some(selected)
    }

    fn only_implementation(&self, receiver: ClassId, callee: MethodId) -> Option<Assumed<MethodId>> {
        // Nothing checks a value of interface type, so an interface's only implementor proves nothing of it.
        if self.class(receiver).is_interface {
            return None;
        }
        assumed(self.ask(wire::OnlyImplementation { receiver, callee })??, MethodId)
    }

    fn only_concrete_subtype(&self, class: ClassId) -> Option<Assumed<ClassId>> {
        if self.class(class).is_final {
            return Some(Assumed { value: class, assumptions: Vec::new() });
        }
        assumed(self.ask(wire::OnlySubtype { klass: class })??, ClassId)
    }

    fn has_no_finalizable_subclass(&self, class: ClassId) -> bool {
        // The VM watches only the subclasses of a class.
        let Class { is_interface, component, .. } = self.class(class);
        !is_interface
            && component.is_none()
            && self.ask(wire::HasNoFinalizableSubclass { klass: class }) == Some(true)
    }

    fn vtable_offset(&self, receiver: ClassId, callee: MethodId) -> Option<u32> {
        self.ask(wire::VtableOffset { receiver, callee })?
    }

    fn value_at(&self, object: ObjectId, offset: u32, kind: Kind) -> Option<Constant> {
        let value = self.ask(wire::ValueAt { handle: self.handle(object)?, offset, kind })?;
        Some(self.local_constant(value.into()))
    }

    fn linked_method(&self, object: ObjectId) -> Option<MethodId> {
        self.ask(wire::LinkedMethod { handle: self.handle(object)? })?
    }

    fn instance_fields(&self, class: ClassId) -> Option<Vec<Field>> {
        Some(self.ask(wire::InstanceFields { klass: class })??.into_iter().map(Field::from).collect())
    }

    fn boot_class(&self, name: &str) -> Option<ClassId> {
        let name = name.replace('.', "/");
        self.ask(wire::BootClass {
            descriptor: if name.starts_with('[') { name } else { format!("L{name};") },
        })?
    }

    fn shared_exception(&self, kind: ImplicitException) -> Option<ObjectId> {
        if !self.facts.omits_stack_traces {
            return None;
        }
        match self.local_constant(self.ask(wire::SharedException { name: kind.class_name().into() })?.into())
        {
            Constant::Object(exception) => Some(exception),
            _ => None,
        }
    }

    fn is_blackhole(&self, method: MethodId) -> bool {
        let is_blackhole =
            self.ask(wire::IsBlackhole { method }) == Some(true) && !self.has_breakpoint(method);
        self.blackholes.borrow_mut().extend(is_blackhole.then_some(method));
        is_blackhole
    }

    fn inline_order(&self, method: MethodId) -> Option<InlineOrder> {
        let order = self.brief.inline_order(self.connection.method_name(method))?;
        let is_overruled = order == InlineOrder::Always
            && self.method(method).never_inline
            && self.ask(wire::MustBeCalled { method }) != Some(false);
        (!is_overruled).then_some(order)
    }

    fn has_breakpoint(&self, method: MethodId) -> bool {
        self.connection.task.may_have_breakpoints && self.ask(wire::HasBreakpoint { method }) == Some(true)
    }
}

fn assumed<T>(conclusion: Conclusion, id: impl Fn(u32) -> T) -> Option<Assumed<T>> {
    let assumptions = conclusion.assumptions.into_iter().map(|assumed| match assumed {
        wire::Assumed::NoSubclass { klass } => Some(Assumption::NoSubclass(klass)),
        wire::Assumed::OnlySubtype { of, subtype } => Some(Assumption::OnlyConcreteSubtype { of, subtype }),
        wire::Assumed::OnlyImplementation { of, below, implementation } => {
            Some(Assumption::OnlyImplementation { of, below, implementation })
        }
        wire::Assumed::NoFinalizableSubclass { .. } | wire::Assumed::CallSiteTarget { .. } => None,
    });
    let mut assumptions: Vec<_> = assumptions.collect::<Option<_>>()?;
    // JVMCI hands them over in the order of a hash table.
    assumptions.sort_by_key(|assumption| match *assumption {
        Assumption::OnlyConcreteSubtype { of, .. } => Some(of),
        _ => None,
    });
    Some(Assumed { value: id(conclusion.id), assumptions })
}
