//! One channel to the agent, with the descriptions of every id that has come over it.

use std::cell::{Cell, RefCell};
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use elsa::FrozenMap;
use rustc_hash::{FxBuildHasher, FxHashSet};
use seaway_vm::descriptor;
use seaway_vm::{Class, ClassId, JavaType, Kind, Method, MethodId, MethodName, Object};

use crate::QualifiedName;
use crate::wire::{self, Channel, Message, Question, Reader, Writer};

/// The JVM's access flags.
pub(super) mod access {
    pub(in crate::live) const PRIVATE: u32 = 0x2;
    pub(in crate::live) const STATIC: u32 = 0x8;
    pub(in crate::live) const FINAL: u32 = 0x10;
    pub(in crate::live) const SYNCHRONIZED: u32 = 0x20;
    pub(in crate::live) const VOLATILE: u32 = 0x40;
    pub(in crate::live) const INTERFACE: u32 = 0x200;
    pub(in crate::live) const ABSTRACT: u32 = 0x400;
}

// The tags of definitions, in the order of `Names.java`.
const CLASS: u32 = 0;
const METHOD: u32 = 1;
const FORGET: u32 = 3;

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
    pub(crate) kind: wire::Kind,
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
    is_closed: Cell<bool>,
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
            is_closed: Cell::new(false),
        }
    }

    /// Waits for the agent to open a conversation.
    pub(crate) fn opening(&mut self) -> Result<Opening, Trouble> {
        self.held.get_mut().clear();
        self.waited.take();
        let Message { kind, mut definitions, answer } = self.receive()?;
        let mut unloaded = None::<Vec<_>>;
        while !definitions.is_finished() {
            match definitions.word() {
                FORGET => {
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
            self.define(definitions.word(), &mut definitions);
        }
        self.waited.update(|waited| waited + start.elapsed());
        let mut text = || match answer.is_finished() {
            true => "no memory for a message".into(),
            false => answer.string().replace('\n', ": "),
        };
        match kind {
            wire::Kind::Answer => Ok(answer),
            wire::Kind::PassingError => Err(Trouble::Passing(text())),
            wire::Kind::Refusal => Err(Trouble::Refused(text())),
            wire::Kind::Error => Err(Trouble::Agent(text())),
            wire::Kind::Greeting | wire::Kind::Request => Err(Trouble::Agent("a message out of turn".into())),
        }
    }

    pub(crate) fn tell(&self, question: Question, arguments: &Writer) -> Result<(), Trouble> {
        self.channel.borrow_mut().send(question, arguments).map_err(|_| self.close())
    }

    pub(crate) fn is_closed(&self) -> bool {
        self.is_closed.get()
    }

    fn close(&self) -> Trouble {
        self.is_closed.set(true);
        Trouble::Gone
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
        self.channel.borrow_mut().receive().map_err(|_| self.close())
    }

    fn define(&self, tag: u32, input: &mut Reader) {
        match tag {
            CLASS => self.define_class(input),
            METHOD => self.define_method(input),
            _ => self.define_object(input),
        }
    }

    fn define_class(&self, input: &mut Reader) {
        let id = ClassId(input.word());
        let descriptor = input.string();
        let superclass = input.optional().map(ClassId);
        let component_class = input.optional().map(ClassId);
        let component = descriptor
            .strip_prefix('[')
            .map(|component| JavaType { kind: descriptor::kind(component), class: component_class });
        let flags = input.word();
        let (has_finalizer, is_hidden, has_loader) = (input.flag(), input.flag(), input.flag());
        if input.flag() {
            self.initialized.borrow_mut().insert(id);
        }
        // Negative for arrays, and odd where only the VM may allocate.
        let layout = input.word() as i32;
        let class = Class {
            name: descriptor::java_name(&descriptor),
            superclass,
            component,
            is_interface: flags & access::INTERFACE != 0,
            is_abstract: component.is_none() && flags & access::ABSTRACT != 0,
            is_final: match component {
                Some(component) => component.class.is_none_or(|class| self.class(class).is_final),
                None => flags & access::FINAL != 0,
            },
            has_finalizer,
            is_hidden,
            has_loader,
            instance_size: (layout > 0 && layout % 2 == 0).then_some(layout as u32),
            super_check_offset: input.word(),
            interfaces: input.list(|input| ClassId(input.word())),
        };
        self.classes.insert(id, Box::new(class));
    }

    fn define_method(&self, input: &mut Reader) {
        let (id, holder) = (MethodId(input.word()), ClassId(input.word()));
        let (name, descriptor) = (input.string(), input.string());
        let (parameters, result) = signature_kinds(&descriptor);
        let flags = input.word();
        let method = Method {
            holder,
            name,
            descriptor,
            parameters,
            result,
            code_size: input.word(),
            is_static: flags & access::STATIC != 0,
            is_synchronized: flags & access::SYNCHRONIZED != 0,
            is_abstract: flags & access::ABSTRACT != 0,
            is_final: flags & (access::PRIVATE | access::FINAL) != 0 || self.class(holder).is_final,
            force_inline: input.flag(),
            never_inline: input.flag(),
            uses_reserved_stack: input.flag(),
        };
        self.methods.insert(id, Box::new(method));
    }

    fn define_object(&self, input: &mut Reader) {
        let object = Object {
            class: ClassId(input.word()),
            array_length: input.optional().map(|length| length as i32),
            mirrors: None,
            label: if input.flag() { format!("{:?}", input.string()) } else { String::new() },
        };
        self.held.borrow_mut().push(object);
    }
}

/// The kinds of a method's parameters and result. The VM has checked the descriptor's shape, but is lax about the
/// class names in it, which [`descriptor::Signature`] is not.
pub(super) fn signature_kinds(descriptor: &str) -> (Vec<Kind>, Kind) {
    let mut parameters = Vec::new();
    let mut rest = &descriptor[1..];
    while !rest.starts_with(')') {
        parameters.push(descriptor::kind(rest));
        let element = rest.trim_start_matches('[');
        rest = match element.split_once(';') {
            Some((_, after)) if element.starts_with('L') => after,
            _ => &element[1..],
        };
    }
    (parameters, descriptor::kind(&rest[1..]))
}
