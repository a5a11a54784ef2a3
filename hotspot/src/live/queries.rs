//! The [`Vm`] of one live compilation. It remembers each answer, since the VM's own may change at any moment.

use std::cell::{OnceCell, RefCell};

use elsa::{FrozenMap, FrozenVec};
use rustc_hash::{FxBuildHasher, FxHashMap};
use seaway_vm::{
    Assumed, Assumption, Body, Class, ClassId, Constant, Field, InitState, Kind, Method, MethodId, Object,
    ObjectId, Processor, Protocols, Runtime, Vm,
};

use super::links::{Handle, read_constant, read_field};
use super::{Connection, Facts, Links, Trouble};
use crate::history::History;
use crate::wire::{self, Question, Reader, Writer};

/// A question and its arguments.
type Asked = (u32, [u32; 3]);

pub(crate) struct LiveVm<'a> {
    pub(super) connection: &'a Connection,
    pub(super) links: &'a Links,
    pub(super) facts: &'a Facts,
    pub(super) history: &'a History,
    pub(super) root: MethodId,
    pub(super) wants_source_names: bool,
    objects: FrozenVec<Box<(Handle, Object)>>,
    object_ids: RefCell<FxHashMap<Handle, ObjectId>>,
    bodies: FrozenMap<MethodId, Box<Option<Body>>, FxBuildHasher>,
    /// The small answers, still encoded. A failed question has none.
    answers: RefCell<FxHashMap<Asked, Option<Reader>>>,
    init_states: RefCell<FxHashMap<ClassId, InitState>>,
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
            links,
            facts,
            history,
            root,
            wants_source_names,
            objects: FrozenVec::new(),
            object_ids: RefCell::default(),
            bodies: FrozenMap::default(),
            answers: RefCell::default(),
            init_states: RefCell::default(),
            trouble: OnceCell::new(),
        }
    }

    /// The first thing that made this decline a question that the VM could have answered.
    pub(crate) fn trouble(&self) -> Option<&Trouble> {
        self.trouble.get()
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

    fn ask(&self, question: Question, ids: &[u32]) -> Option<Reader> {
        let key = (question as u32, std::array::from_fn(|index| ids.get(index).copied().unwrap_or(0)));
        let ask = || self.or_decline(self.connection.ask(question, Writer::default().words(ids)));
        self.answers.borrow_mut().entry(key).or_insert_with(ask).clone()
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
            if is_known
                || self.ask(Question::IsInitialized, &[class.0]).is_some_and(|mut answer| answer.flag())
            {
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
        let selected =
            MethodId(self.ask(Question::SelectMethod, &[receiver.0, callee.0, caller.0])?.optional()?);
        self.links.selections.borrow_mut().insert((receiver, callee, caller), selected);
        Some(selected)
    }

    fn only_implementation(&self, receiver: ClassId, callee: MethodId) -> Option<Assumed<MethodId>> {
        // Nothing checks a value of interface type, so an interface's only implementor proves nothing of it.
        if self.class(receiver).is_interface {
            return None;
        }
        read_assumed(self.ask(Question::OnlyImplementation, &[receiver.0, callee.0])?, MethodId)
    }

    fn only_concrete_subtype(&self, class: ClassId) -> Option<Assumed<ClassId>> {
        if self.class(class).is_final {
            return Some(Assumed { value: class, assumptions: Vec::new() });
        }
        read_assumed(self.ask(Question::OnlySubtype, &[class.0])?, ClassId)
    }

    fn has_no_finalizable_subclass(&self, class: ClassId) -> bool {
        // The VM watches only the subclasses of a class.
        let Class { is_interface, component, .. } = self.class(class);
        !is_interface
            && component.is_none()
            && self.ask(Question::NoFinalizableSubclass, &[class.0]).is_some_and(|mut answer| answer.flag())
    }

    fn vtable_offset(&self, receiver: ClassId, callee: MethodId) -> Option<u32> {
        self.ask(Question::VtableOffset, &[receiver.0, callee.0])?.optional()
    }

    fn value_at(&self, object: ObjectId, offset: u32, kind: Kind) -> Option<Constant> {
        let mut answer = self.ask(Question::ValueAt, &[self.handle(object)?, offset, kind as u32])?;
        Some(self.local_constant(read_constant(&mut answer)?))
    }

    fn linked_method(&self, object: ObjectId) -> Option<MethodId> {
        self.ask(Question::LinkedMethod, &[self.handle(object)?])?.optional().map(MethodId)
    }

    fn instance_fields(&self, class: ClassId) -> Option<Vec<Field>> {
        let mut answer = self.ask(Question::InstanceFields, &[class.0])?;
        answer.flag().then(|| answer.list(read_field))
    }
}

fn read_assumed<T>(mut input: Reader, id: impl Fn(u32) -> T) -> Option<Assumed<T>> {
    let value = id(input.optional()?);
    let mut assumptions = input.list(|input| match input.tag() {
        wire::Assumed::NoSubclass => Assumption::NoSubclass(ClassId(input.word())),
        wire::Assumed::OnlySubtype => {
            Assumption::OnlyConcreteSubtype { of: ClassId(input.word()), subtype: ClassId(input.word()) }
        }
        _ => Assumption::OnlyImplementation {
            of: MethodId(input.word()),
            below: ClassId(input.word()),
            implementation: MethodId(input.word()),
        },
    });
    // JVMCI hands them over in the order of a hash table.
    assumptions.sort_by_key(|assumption| match *assumption {
        Assumption::OnlyConcreteSubtype { of, .. } => Some(of),
        _ => None,
    });
    Some(Assumed { value, assumptions })
}
