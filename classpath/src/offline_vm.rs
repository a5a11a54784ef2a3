//! The [`Vm`] of one offline compilation.

use seaway_vm::runtime::KnownClasses;
use seaway_vm::{
    Assumed, Body, Class, ClassId, InitState, Method, MethodId, Object, ObjectId, Processor, Protocols,
    Runtime, Vm, offline,
};

use crate::ids::Ids;
use crate::linked::Declared;
use crate::loader::{Loader, OBJECT};
use crate::{Error, operands, resolution};

/// Answers one compilation's questions from a [`crate::ClassPath`]. Its ids mean nothing to any other.
///
/// The world is open: more subclasses may come, so no answer rests on an assumption.
pub struct OfflineVm<'a> {
    pub(crate) ids: Ids<'a>,
    runtime: Runtime,
    protocols: Protocols,
    processor: Processor,
}

impl<'a> OfflineVm<'a> {
    pub(crate) fn new(loader: &'a Loader, processor: Processor) -> Result<OfflineVm<'a>, Error> {
        let ids = Ids::new(loader);
        let classes = KnownClasses {
            object: ids.load(OBJECT)?,
            throwable: ids.load("java/lang/Throwable")?,
            reference: ids.load("java/lang/ref/Reference")?,
            object_array: ids.load("[Ljava/lang/Object;")?,
            boolean_array: ids.load("[Z")?,
        };
        let (runtime, protocols) = offline::hotspot(loader.jdk.image.release, classes);
        Ok(OfflineVm { ids, runtime, protocols, processor })
    }

    /// Loads a class by the name that `Class.getName` gives it: `java.util.Map$Entry`, or `[I`.
    pub fn load_class(&self, name: &str) -> Result<ClassId, Error> {
        self.ids.load(&name.replace('.', "/"))
    }

    /// Where a field that this class declares lies, in an instance or in the mirror.
    pub fn field_offset(&self, class: ClassId, name: &str, descriptor: &str) -> Option<u32> {
        let holder = &self.ids.class(class).members;
        holder.declared_field(name, descriptor).map(|field| holder.layout.offsets[field.index])
    }

    /// The id of a method that is to be compiled, or what is wrong with its code.
    pub(crate) fn compilable(&self, declared: Declared) -> Result<MethodId, Error> {
        let method = self.ids.method_id(declared);
        match self.checked_body(method) {
            Some(Ok(_)) => Ok(method),
            Some(Err(error)) => Err(error.clone()),
            None => Err(Error::NoBytecode((self as &dyn Vm).method_name(method))),
        }
    }

    fn checked_body(&self, method: MethodId) -> Option<&Result<Body, Error>> {
        let entry = self.ids.method(method);
        let Some(declared) = entry.declared() else { return entry.body.get() };
        let code = declared.method().code.as_ref()?;
        Some(entry.body.get_or_init(|| operands::body(&self.ids, declared, code)))
    }

    /// The method that `callee` resolves to, and the one that it selects on a `receiver`.
    fn selection(&self, receiver: ClassId, callee: MethodId) -> Option<(Declared<'_>, Declared<'_>)> {
        let resolved = self.ids.method(callee).declared()?;
        Some((resolved, resolution::select(&self.ids.class(receiver).members, resolved)?))
    }
}

impl Vm for OfflineVm<'_> {
    fn runtime(&self) -> &Runtime {
        &self.runtime
    }

    fn processor(&self) -> Processor {
        self.processor
    }

    fn protocols(&self) -> &Protocols {
        &self.protocols
    }

    fn class(&self, class: ClassId) -> &Class {
        &self.ids.class(class).class
    }

    fn method(&self, method: MethodId) -> &Method {
        &self.ids.method(method).method
    }

    fn object(&self, object: ObjectId) -> &Object {
        self.ids.object(object)
    }

    /// A method with malformed code has none, as its holder could not be linked.
    fn body(&self, method: MethodId) -> Option<&Body> {
        self.checked_body(method)?.as_ref().ok()
    }

    fn init_state(&self, _: ClassId) -> InitState {
        InitState::Initialized
    }

    fn mirror(&self, class: ClassId) -> Option<ObjectId> {
        self.ids.mirror(class)
    }

    /// The caller's access was checked when `callee` was resolved.
    fn select_method(&self, receiver: ClassId, callee: MethodId, _: ClassId) -> Option<MethodId> {
        if self.class(receiver).is_interface {
            return None;
        }
        let (_, selected) = self.selection(receiver, callee)?;
        Some(self.ids.method_id(selected))
    }

    fn only_implementation(&self, receiver: ClassId, callee: MethodId) -> Option<Assumed<MethodId>> {
        let (resolved, selected) = self.selection(receiver, callee)?;
        let class = self.class(receiver);
        let is_certain =
            class.is_final || class.component.is_some() || resolution::is_last_word(selected, resolved);
        is_certain.then(|| Assumed { value: self.ids.method_id(selected), assumptions: Vec::new() })
    }

    fn only_concrete_subtype(&self, class: ClassId) -> Option<Assumed<ClassId>> {
        let is_certain = self.class(class).is_final && !self.class(class).is_abstract;
        is_certain.then(|| Assumed { value: class, assumptions: Vec::new() })
    }

    fn has_no_finalizable_subclass(&self, _: ClassId) -> bool {
        false
    }

    fn vtable_offset(&self, _: ClassId, _: MethodId) -> Option<u32> {
        None
    }
}
