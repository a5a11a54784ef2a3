//! One channel to the agent, with the descriptions of every id that has come over it.

mod definitions;

use std::cell::{Cell, RefCell};
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use elsa::FrozenMap;
use rustc_hash::{FxBuildHasher, FxHashSet};
use seaway_vm::{Class, ClassId, Method, MethodId, MethodName, Object};

use crate::QualifiedName;
use crate::wire::{self, Channel, Definition, Message, Question, Reader, Writer};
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
    pub(crate) kind: wire::Sent,
    pub(crate) request: Reader,
    /// `Some` if every description has been dropped, because many classes were unloaded. One channel hears which
    /// methods those had.
    pub(crate) unloaded: Option<Vec<MethodId>>,
}

pub(crate) struct Connection {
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
        let Message { kind, mut definitions, answer } = self.receive()?;
        let mut unloaded = None::<Vec<_>>;
        while !definitions.is_finished() {
            match definitions.tag() {
                Definition::Forget => {
                    (self.classes, self.methods, self.initialized) = Default::default();
                    self.knows_runtime.set(false);
                    unloaded.get_or_insert_default().extend(definitions.list(|input| MethodId(input.word())));
                }
                tag => self.define(tag, &mut definitions),
            }
        }
        Ok(Opening { kind, request: answer, unloaded })
    }

    pub(crate) fn ask(&self, question: Question, arguments: &Writer) -> Result<Reader, Trouble> {
        let start = Instant::now();
        self.tell(question, arguments)?;
        let Message { kind, mut definitions, mut answer } = self.receive()?;
        while !definitions.is_finished() {
            self.define(definitions.tag(), &mut definitions);
        }
        self.waited.update(|waited| waited + start.elapsed());
        let mut text = || match answer.is_finished() {
            true => "no memory for a message".into(),
            false => answer.string().replace('\n', ": "),
        };
        match kind {
            wire::Sent::Answer => Ok(answer),
            wire::Sent::PassingError => Err(Trouble::Passing(text())),
            wire::Sent::Refusal => Err(Trouble::Refused(text())),
            wire::Sent::Error => Err(Trouble::Agent(text())),
            wire::Sent::Greeting | wire::Sent::Request => Err(Trouble::Agent("a message out of turn".into())),
        }
    }

    pub(crate) fn tell(&self, question: Question, arguments: &Writer) -> Result<(), Trouble> {
        self.channel.borrow_mut().send(question, arguments).map_err(|_| Trouble::Gone)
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

    fn receive(&self) -> Result<Message, Trouble> {
        self.channel.borrow_mut().receive().map_err(|_| Trouble::Gone)
    }
}
