//! One channel to the agent, with the descriptions of every id that has come over it.

mod definitions;

use std::cell::{Cell, RefCell};
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use elsa::FrozenMap;
use rustc_hash::{FxBuildHasher, FxHashSet};
use seaway_vm::{Class, ClassId, Method, MethodId, MethodName, Object};

use crate::QualifiedName;
use crate::wire::{self, Channel, Content, Definition, Incoming, Outgoing, Question, Sent, Verdict};
pub(super) use definitions::{access, signature_kinds};

/// Why a question has no answer.
#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum Trouble {
    #[error("the JVM has exited")]
    Gone,
    /// A dependency failed, or the heap or the code cache is full.
    #[error("{0}")]
    Passing(String),
    /// The VM will never take this code.
    #[error("{0}")]
    Refused(String),
    #[error("the agent failed with {0}")]
    Agent(String),
}

/// The first message of a conversation.
pub(crate) struct Opening {
    pub(crate) kind: Sent,
    pub(crate) content: Content,
    /// `Some` if every description has been dropped, because many classes were unloaded. One channel hears which
    /// methods those had.
    pub(crate) unloaded: Option<Vec<MethodId>>,
}

/// What the VM has said of the compilation at hand.
#[derive(Clone, Copy, Default)]
pub(crate) struct Task {
    pub(crate) compile_id: u32,
    pub(super) is_sampled: bool,
    pub(super) may_have_breakpoints: bool,
}

pub(crate) struct Connection {
    pub(crate) task: Task,
    channel: RefCell<Channel>,
    classes: FrozenMap<ClassId, Box<Class>, FxBuildHasher>,
    methods: FrozenMap<MethodId, Box<Method>, FxBuildHasher>,
    /// The classes known to be initialised, which they then stay.
    pub(super) initialized: RefCell<FxHashSet<ClassId>>,
    /// The objects, other than mirrors, that the agent holds for this conversation, by handle.
    pub(super) held: RefCell<Vec<Object>>,
    /// Whether the classes that the runtime description names have been described here.
    pub(super) knows_runtime: Cell<bool>,
    waited: Cell<Duration>,
}

impl Connection {
    pub(crate) fn new(socket: UnixStream) -> Connection {
        Connection {
            task: Task::default(),
            channel: RefCell::new(Channel::new(socket)),
            classes: FrozenMap::default(),
            methods: FrozenMap::default(),
            initialized: RefCell::default(),
            held: RefCell::default(),
            knows_runtime: Cell::new(false),
            waited: Cell::default(),
        }
    }

    /// Waits for the agent to open a conversation.
    pub(crate) fn opening(&mut self) -> Result<Opening, Trouble> {
        self.held.get_mut().clear();
        self.waited.take();
        let Incoming { kind, definitions, content } = self.receive()?;
        let mut all_unloaded = None::<Vec<_>>;
        for definition in definitions {
            match definition {
                Definition::Forget { unloaded } => {
                    (self.classes, self.methods, self.initialized) = Default::default();
                    self.knows_runtime.set(false);
                    all_unloaded.get_or_insert_default().extend(unloaded);
                }
                description => self.define(description),
            }
        }
        if kind == Sent::Request {
            let wire::Request { compile_id, is_sampled, may_redefine_classes, .. } = content.decode();
            self.task = Task { compile_id, is_sampled, may_have_breakpoints: may_redefine_classes };
        }
        Ok(Opening { kind, content, unloaded: all_unloaded })
    }

    pub(crate) fn ask<Q: Question>(&self, question: &Q) -> Result<Q::Answer, Trouble> {
        Ok(self.exchange(&Outgoing::question(question))?.decode())
    }

    /// Ends the conversation. A request gets a verdict, and a greeting none.
    pub(crate) fn finish(&self, verdict: Option<Verdict>) -> Result<(), Trouble> {
        self.send(&Outgoing::done(verdict))
    }

    pub(super) fn exchange(&self, question: &Outgoing) -> Result<Content, Trouble> {
        let start = Instant::now();
        self.send(question)?;
        let Incoming { kind, definitions, content } = self.receive()?;
        definitions.into_iter().for_each(|definition| self.define(definition));
        self.waited.update(|waited| waited + start.elapsed());
        let text =
            || content.error_text().map_or("no memory for a message".into(), |text| text.replace('\n', ": "));
        match kind {
            Sent::Answer => Ok(content),
            Sent::PassingError => Err(Trouble::Passing(text())),
            Sent::Refusal => Err(Trouble::Refused(text())),
            Sent::Error => Err(Trouble::Agent(text())),
            Sent::Greeting | Sent::Request => Err(Trouble::Agent("a message out of turn".into())),
        }
    }

    /// How long this conversation's questions took.
    pub(crate) fn waited(&self) -> Duration {
        self.waited.get()
    }

    pub(crate) fn class(&self, class: ClassId) -> &Class {
        &self.classes[&class]
    }

    pub(crate) fn method(&self, method: MethodId) -> &Method {
        &self.methods[&method]
    }

    pub(crate) fn method_name(&self, method: MethodId) -> MethodName<'_> {
        let Method { holder, name, descriptor, .. } = self.method(method);
        MethodName { class: &self.class(*holder).name, name, descriptor }
    }

    pub(crate) fn qualified_name(&self, method: MethodId) -> QualifiedName {
        let MethodName { class, name, descriptor } = self.method_name(method);
        QualifiedName { class: class.into(), name: name.into(), descriptor: descriptor.into() }
    }

    fn send(&self, message: &Outgoing) -> Result<(), Trouble> {
        self.channel.borrow_mut().send(message).map_err(|_| Trouble::Gone)
    }

    fn receive(&self) -> Result<Incoming, Trouble> {
        self.channel.borrow_mut().receive().map_err(|_| Trouble::Gone)
    }
}
