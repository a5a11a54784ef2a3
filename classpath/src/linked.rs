//! A class joined to its supertypes. There is one of each on a class path, so identity is by address.

use std::sync::Arc;

use noak::AccessFlags;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::class_file::{ClassFile, FieldInfo, MethodInfo};
use crate::layout::Layout;

const RETURN: u8 = 177;

pub(crate) struct Linked {
    pub(crate) file: Arc<ClassFile>,
    pub(crate) superclass: Option<Arc<Linked>>,
    pub(crate) interfaces: Vec<Arc<Linked>>,
    /// Direct and inherited, each once.
    pub(crate) all_interfaces: Vec<Arc<Linked>>,
    /// The length of the longest chain of supertypes above it.
    pub(crate) height: usize,
    pub(crate) layout: Layout,
    pub(crate) has_finalizer: bool,
    overloads: FxHashMap<String, Vec<usize>>,
}

/// A field or method, by its place in the class file of its holder.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Declared<'a> {
    pub(crate) holder: &'a Arc<Linked>,
    pub(crate) index: usize,
}

impl<'a> Declared<'a> {
    pub(crate) fn method(self) -> &'a MethodInfo {
        &self.holder.file.methods[self.index]
    }

    pub(crate) fn field(self) -> &'a FieldInfo {
        &self.holder.file.fields[self.index]
    }
}

impl PartialEq for Linked {
    fn eq(&self, other: &Linked) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Linked {
    pub(crate) fn new(
        file: Arc<ClassFile>,
        superclass: Option<Arc<Linked>>,
        interfaces: Vec<Arc<Linked>>,
        release: u32,
    ) -> Linked {
        let direct = || interfaces.iter().chain(&superclass);
        let mut seen = FxHashSet::default();
        let all_interfaces = (interfaces.iter().chain(direct().flat_map(|class| &class.all_interfaces)))
            .filter(|interface| seen.insert(Arc::as_ptr(interface)))
            .cloned()
            .collect();
        let mut overloads = FxHashMap::<String, Vec<usize>>::default();
        for (index, method) in file.methods.iter().enumerate() {
            overloads.entry(method.name.clone()).or_default().push(index);
        }
        // The VM does not register an object whose `finalize` is a bare return.
        let finalize =
            file.methods.iter().find(|method| method.name == "finalize" && method.descriptor == "()V");
        let has_finalizer = match finalize {
            Some(method) => method.code.as_ref().is_none_or(|code| code.bytes != [RETURN]),
            None => superclass.as_ref().is_some_and(|class| class.has_finalizer),
        };
        Linked {
            height: direct().map(|class| class.height + 1).max().unwrap_or(0),
            layout: Layout::of(&file, superclass.as_ref().map(|class| &class.layout), release),
            file,
            superclass,
            interfaces,
            all_interfaces,
            has_finalizer,
            overloads,
        }
    }

    pub(crate) fn has_flag(&self, flag: AccessFlags) -> bool {
        self.file.flags.intersects(flag)
    }

    /// It and then its superclasses.
    pub(crate) fn ancestry(self: &Arc<Self>) -> impl Iterator<Item = &Arc<Linked>> {
        std::iter::successors(Some(self), |class| class.superclass.as_ref())
    }

    pub(crate) fn is_subtype_of(self: &Arc<Self>, other: &Arc<Linked>) -> bool {
        self.ancestry().chain(&self.all_interfaces).any(|class| class == other)
    }

    pub(crate) fn shares_package_with(&self, other: &Linked) -> bool {
        self.file.package() == other.file.package()
    }

    pub(crate) fn methods_named<'a>(
        self: &'a Arc<Self>,
        name: &str,
    ) -> impl Iterator<Item = Declared<'a>> + use<'a> {
        self.overloads.get(name).into_iter().flatten().map(move |&index| Declared { holder: self, index })
    }

    pub(crate) fn declared_method(self: &Arc<Self>, name: &str, descriptor: &str) -> Option<Declared<'_>> {
        self.methods_named(name).find(|declared| declared.method().descriptor == descriptor)
    }

    pub(crate) fn declared_field(self: &Arc<Self>, name: &str, descriptor: &str) -> Option<Declared<'_>> {
        let index =
            self.file.fields.iter().position(|field| field.name == name && field.descriptor == descriptor)?;
        Some(Declared { holder: self, index })
    }
}
