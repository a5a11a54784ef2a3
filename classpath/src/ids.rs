//! Numbers the classes, methods and objects of one compilation, and describes them.
//!
//! Numbers are given in order of first mention, so they too are independent of other compilations.

use std::cell::{OnceCell, RefCell};
use std::hash::Hash;
use std::sync::Arc;

use elsa::FrozenVec;
use noak::AccessFlags;
use rustc_hash::FxHashMap;
use seaway_vm::descriptor::{self, Signature};
use seaway_vm::{Body, Class, ClassId, JavaType, Method, MethodId, Object, ObjectId};

use crate::Error;
use crate::class_file::java_name;
use crate::linked::{Declared, Linked};
use crate::loader::{Loader, OBJECT};

/// A class structure lists this many superclasses by depth, from `PRIMARY_SUPERS` on. Deeper classes and
/// interfaces are looked for through the secondary super cache.
const PRIMARY_SUPER_LIMIT: u32 = 8;
const PRIMARY_SUPERS: u32 = 48;
const SECONDARY_SUPER_CACHE: u32 = 32;

pub(crate) struct ClassEntry {
    pub(crate) class: Class,
    /// Where its members are looked up: for an array, in `Object`.
    pub(crate) members: Arc<Linked>,
    /// Whose access rules it follows: for an array its element class, and none if that is primitive.
    pub(crate) element: Option<Arc<Linked>>,
}

pub(crate) struct MethodEntry {
    pub(crate) method: Method,
    /// Its holder and its index there. One that no class file declares has none.
    declaration: Option<(Arc<Linked>, usize)>,
    pub(crate) body: OnceCell<Result<Body, Error>>,
}

impl MethodEntry {
    pub(crate) fn declared(&self) -> Option<Declared<'_>> {
        self.declaration.as_ref().map(|(holder, index)| Declared { holder, index: *index })
    }
}

/// What makes a constant object the one that it is.
#[derive(PartialEq, Eq, Hash)]
pub(crate) enum Identity {
    Mirror(ClassId),
    /// Strings and method types are interned, and so go by their labels.
    Interned(ClassId, String),
    /// Whatever this entry of a constant pool resolves to.
    PoolEntry(ClassId, u16),
    /// One that a graph file declares, by its own number.
    New(usize),
}

#[derive(PartialEq, Eq, Hash)]
enum MethodKey {
    Declared(ClassId, usize),
    Adapter { holder: ClassId, name: String, descriptor: String },
    New(usize),
}

pub(crate) struct Ids<'a> {
    pub(crate) loader: &'a Loader,
    classes: Table<String, ClassEntry>,
    methods: Table<MethodKey, MethodEntry>,
    objects: Table<Identity, Object>,
}

impl<'a> Ids<'a> {
    pub(crate) fn new(loader: &'a Loader) -> Ids<'a> {
        Ids { loader, classes: Table::new(), methods: Table::new(), objects: Table::new() }
    }

    pub(crate) fn class(&self, class: ClassId) -> &ClassEntry {
        &self.classes.entries[class.0 as usize]
    }

    pub(crate) fn method(&self, method: MethodId) -> &MethodEntry {
        &self.methods.entries[method.0 as usize]
    }

    pub(crate) fn object(&self, object: ObjectId) -> &Object {
        &self.objects.entries[object.0 as usize]
    }

    /// Loads a class by its internal name, or an array class by its descriptor.
    pub(crate) fn load(&self, name: &str) -> Result<ClassId, Error> {
        if let Some(&known) = self.classes.numbers.borrow().get(name) {
            return Ok(ClassId(known));
        }
        match name.strip_prefix('[') {
            Some(component) => {
                let entry = self.describe_array(name, component)?;
                Ok(ClassId(self.classes.number(name.to_owned(), || entry)))
            }
            None => Ok(self.class_id(&self.loader.load(name)?)),
        }
    }

    pub(crate) fn java_type(&self, descriptor: &str) -> JavaType {
        let class = descriptor::class_name(descriptor).and_then(|name| self.load(name).ok());
        JavaType { kind: descriptor::kind(descriptor), class }
    }

    pub(crate) fn class_id(&self, linked: &Arc<Linked>) -> ClassId {
        ClassId(self.classes.number(linked.file.name.clone(), || self.describe_class(linked)))
    }

    pub(crate) fn method_id(&self, declared: Declared) -> MethodId {
        let holder = self.class_id(declared.holder);
        MethodId(self.methods.number(MethodKey::Declared(holder, declared.index), || {
            let info = declared.method();
            let method = Method {
                code_size: info.code.as_ref().map_or(0, |code| code.bytes.len() as u32),
                is_static: info.flags.contains(AccessFlags::STATIC),
                is_synchronized: info.flags.contains(AccessFlags::SYNCHRONIZED),
                is_final: info.flags.intersects(AccessFlags::PRIVATE | AccessFlags::FINAL)
                    || declared.holder.has_flag(AccessFlags::FINAL),
                force_inline: info.hints.force_inline,
                never_inline: info.hints.never_inline,
                uses_reserved_stack: info.hints.uses_reserved_stack,
                ..static_native(holder, &info.name, &info.descriptor)
            };
            MethodEntry {
                method,
                declaration: Some((declared.holder.clone(), declared.index)),
                body: OnceCell::new(),
            }
        }))
    }

    /// A static native method that stands for the adapter which a running VM would link at a dynamic call.
    pub(crate) fn adapter(&self, holder: ClassId, name: &str, descriptor: &str) -> MethodId {
        let key = MethodKey::Adapter { holder, name: name.to_owned(), descriptor: descriptor.to_owned() };
        let method = static_native(holder, name, descriptor);
        MethodId(self.methods.number(key, || MethodEntry {
            method,
            declaration: None,
            body: OnceCell::new(),
        }))
    }

    pub(crate) fn new_method(&self, holder: ClassId, name: &str, body: Body) -> MethodId {
        let method = Method { code_size: body.code.len() as u32, ..static_native(holder, name, "()V") };
        let entry = MethodEntry { method, declaration: None, body: OnceCell::from(Ok(body)) };
        MethodId(self.methods.number(MethodKey::New(self.methods.entries.len()), || entry))
    }

    pub(crate) fn new_object(&self, object: Object) -> ObjectId {
        ObjectId(self.objects.number(Identity::New(self.objects.entries.len()), || object))
    }

    pub(crate) fn object_id(&self, identity: Identity, class: ClassId, label: &str) -> ObjectId {
        let mirrors = if let Identity::Mirror(class) = identity { Some(class) } else { None };
        ObjectId(self.objects.number(identity, || Object {
            class,
            array_length: None,
            mirrors,
            label: label.to_owned(),
        }))
    }

    pub(crate) fn mirror(&self, class: ClassId) -> Option<ObjectId> {
        let label = format!("{}.class", self.class(class).class.name);
        Some(self.object_id(Identity::Mirror(class), self.load("java/lang/Class").ok()?, &label))
    }

    fn describe_class(&self, linked: &Arc<Linked>) -> ClassEntry {
        let is_interface = linked.file.is_interface();
        let is_abstract = is_interface || linked.has_flag(AccessFlags::ABSTRACT);
        let superclass = linked.superclass.as_ref().map(|class| self.class_id(class));
        // Mirrors and the chunks of frozen stacks differ in size, so only the VM allocates them.
        let is_plain =
            !is_abstract && !["java/lang/Class", "jdk/internal/vm/StackChunk"].contains(&&*linked.file.name);
        let class = Class {
            name: java_name(&linked.file.name),
            superclass,
            interfaces: linked.interfaces.iter().map(|interface| self.class_id(interface)).collect(),
            component: None,
            is_interface,
            is_abstract,
            is_final: !is_interface && linked.has_flag(AccessFlags::FINAL),
            has_finalizer: linked.has_finalizer,
            is_hidden: false,
            has_loader: !linked.file.is_from_jdk,
            instance_size: is_plain.then_some(linked.layout.instance_size),
            super_check_offset: match superclass {
                _ if is_interface => SECONDARY_SUPER_CACHE,
                Some(superclass) => self.check_offset_below(superclass),
                None => PRIMARY_SUPERS,
            },
        };
        ClassEntry { class, members: linked.clone(), element: Some(linked.clone()) }
    }

    fn describe_array(&self, name: &str, component: &str) -> Result<ClassEntry, Error> {
        let object = self.load(OBJECT)?;
        let component_class = descriptor::class_name(component).map(|name| self.load(name)).transpose()?;
        let component_entry = component_class.map(|class| self.class(class));
        let class = Class {
            name: java_name(name),
            superclass: Some(object),
            interfaces: vec![self.load("java/lang/Cloneable")?, self.load("java/io/Serializable")?],
            component: Some(JavaType { kind: descriptor::kind(component), class: component_class }),
            is_interface: false,
            is_abstract: false,
            is_final: component_entry.is_none_or(|entry| entry.class.is_final),
            has_finalizer: false,
            is_hidden: false,
            has_loader: component_entry.is_some_and(|entry| entry.class.has_loader),
            instance_size: None,
            // To the VM, `T[]` extends the array of T's superclass, and so lies one deeper than T.
            super_check_offset: self.check_offset_below(component_class.unwrap_or(object)),
        };
        let element = component_entry.and_then(|entry| entry.element.clone());
        Ok(ClassEntry { class, members: self.class(object).members.clone(), element })
    }

    fn check_offset_below(&self, class: ClassId) -> u32 {
        let primaries = PRIMARY_SUPERS..PRIMARY_SUPERS + 8 * PRIMARY_SUPER_LIMIT;
        let offset = self.class(class).class.super_check_offset + 8;
        if primaries.contains(&offset) { offset } else { SECONDARY_SUPER_CACHE }
    }
}

/// Takes apart a descriptor that the class file's reader has checked.
pub(crate) fn signature(descriptor: &str) -> Signature<'_> {
    Signature::parse(descriptor).expect("descriptors are checked when a class file is read")
}

fn static_native(holder: ClassId, name: &str, descriptor: &str) -> Method {
    let signature = signature(descriptor);
    Method {
        holder,
        name: name.to_owned(),
        descriptor: descriptor.to_owned(),
        parameters: signature.parameters.into_iter().map(descriptor::kind).collect(),
        result: descriptor::kind(signature.result),
        code_size: 0,
        is_static: true,
        is_synchronized: false,
        is_final: true,
        force_inline: false,
        never_inline: false,
        uses_reserved_stack: false,
    }
}

/// Entries that can be added while earlier ones are borrowed.
struct Table<K, V> {
    entries: FrozenVec<Box<V>>,
    numbers: RefCell<FxHashMap<K, u32>>,
}

impl<K: Eq + Hash, V> Table<K, V> {
    fn new() -> Table<K, V> {
        Table { entries: FrozenVec::new(), numbers: RefCell::default() }
    }

    /// `describe` may add other entries first.
    fn number(&self, key: K, describe: impl FnOnce() -> V) -> u32 {
        if let Some(&number) = self.numbers.borrow().get(&key) {
            return number;
        }
        self.entries.push(Box::new(describe()));
        let number = self.entries.len() as u32 - 1;
        self.numbers.borrow_mut().insert(key, number);
        number
    }
}
