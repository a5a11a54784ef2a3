//! Finds classes by name, reads them once, and links them to their supertypes.
//!
//! No answer may depend on what was loaded before, or by which thread. No lock is held while a class is read, so
//! two threads may both link it; the first to finish wins, and the other adopts its result. A failure is kept
//! only for the class that was asked for, because how a cycle is described depends on where it was entered.

use std::sync::{Arc, PoisonError, RwLock};

use noak::AccessFlags;
use rustc_hash::FxHashMap;

use crate::Error;
use crate::class_file::{ClassFile, java_name};
use crate::linked::Linked;
use crate::source::{Image, Source};

pub(crate) const OBJECT: &str = "java/lang/Object";
/// The longest chain of supertypes, which bounds every recursion over them. The JDK's longest is about a dozen.
const MAX_HEIGHT: usize = 500;

/// A JDK's image and the classes that have been read from it, which several loaders may share.
pub(crate) struct Jdk {
    pub(crate) image: Image,
    files: Cache<Arc<ClassFile>>,
}

impl Jdk {
    pub(crate) fn new(image: Image) -> Jdk {
        Jdk { image, files: Cache::new() }
    }

    fn file(&self, name: &str) -> Result<Arc<ClassFile>, Error> {
        if let Some(file) = self.files.get(name) {
            return Ok(file);
        }
        let found = self.image.read(name)?.ok_or_else(|| Error::NoSuchClass(java_name(name)))?;
        Ok(self.files.keep_first(name, Arc::new(ClassFile::parse(&found, true)?)))
    }
}

pub(crate) struct Loader {
    /// Searched in order, and before the JDK. An input that is no module comes first.
    pub(crate) sources: Vec<Source>,
    pub(crate) jdk: Arc<Jdk>,
    files: Cache<Result<Arc<ClassFile>, Error>>,
    linked: Cache<Arc<Linked>>,
    failures: Cache<Error>,
}

impl Loader {
    pub(crate) fn new(sources: Vec<Source>, jdk: Arc<Jdk>) -> Loader {
        Loader { sources, jdk, files: Cache::new(), linked: Cache::new(), failures: Cache::new() }
    }

    /// Reads a class without looking for its supertypes.
    pub(crate) fn file(&self, name: &str) -> Result<Arc<ClassFile>, Error> {
        self.files.get(name).unwrap_or_else(|| self.files.keep_first(name, self.read(name)))
    }

    pub(crate) fn load(&self, name: &str) -> Result<Arc<Linked>, Error> {
        if let Some(class) = self.linked.get(name) {
            return Ok(class);
        }
        if let Some(failure) = self.failures.get(name) {
            return Err(failure);
        }
        let linked = self.file(name).and_then(|file| self.link(file, &mut Vec::new()));
        linked.map_err(|failure| self.failures.keep_first(name, failure))
    }

    /// Why each class that was asked for could not be loaded, in order of name.
    pub(crate) fn failures(&self) -> Vec<Error> {
        let failures = self.failures.0.read().unwrap_or_else(PoisonError::into_inner);
        let mut failures: Vec<_> = failures.iter().collect();
        failures.sort_unstable_by_key(|&(name, _)| name);
        failures.into_iter().map(|(_, failure)| failure.clone()).collect()
    }

    fn read(&self, name: &str) -> Result<Arc<ClassFile>, Error> {
        let file = match self.sources.iter().find_map(|source| source.read(name).transpose()) {
            Some(found) => Arc::new(ClassFile::parse(&found?, false)?),
            None => self.jdk.file(name)?,
        };
        if file.name != name {
            return Err(Error::WrongName {
                expected: java_name(name),
                found: java_name(&file.name),
                place: file.place.clone(),
            });
        }
        Ok(file)
    }

    /// `subtypes` are the classes that wait for this one, starting with the one that was asked for.
    fn link(&self, file: Arc<ClassFile>, subtypes: &mut Vec<Arc<ClassFile>>) -> Result<Arc<Linked>, Error> {
        if let Some(start) = subtypes.iter().position(|subtype| subtype.name == file.name) {
            let cycle: Vec<String> =
                subtypes[start..].iter().chain([&file]).map(|it| java_name(&it.name)).collect();
            return Err(bad_hierarchy(&file, format!("it is its own supertype ({})", cycle.join(" -> "))));
        }
        subtypes.push(file.clone());
        let superclass = file.superclass.as_ref().map(|name| self.supertype(name, subtypes)).transpose()?;
        let interfaces: Vec<_> =
            file.interfaces.iter().map(|name| self.supertype(name, subtypes)).collect::<Result<_, _>>()?;
        subtypes.pop();
        check_supertypes(&file, superclass.as_deref(), &interfaces)
            .map_err(|cause| bad_hierarchy(&file, cause))?;
        let linked = Arc::new(Linked::new(file.clone(), superclass, interfaces, self.jdk.image.release));
        Ok(self.linked.keep_first(&file.name, linked))
    }

    fn supertype(&self, name: &str, subtypes: &mut Vec<Arc<ClassFile>>) -> Result<Arc<Linked>, Error> {
        let linked = self.linked.get(name);
        if subtypes.len() + linked.as_ref().map_or(0, |class| class.height) > MAX_HEIGHT {
            return Err(bad_hierarchy(&subtypes[0], format!("its supertypes are over {MAX_HEIGHT} deep")));
        }
        if let Some(linked) = linked {
            return Ok(linked);
        }
        let file = self.file(name).map_err(|failure| match failure {
            Error::NoSuchClass(missing) => {
                Error::MissingSupertype { class: java_name(&subtypes[0].name), missing }
            }
            other => other,
        })?;
        self.link(file, subtypes)
    }
}

fn check_supertypes(
    file: &ClassFile,
    superclass: Option<&Linked>,
    interfaces: &[Arc<Linked>],
) -> Result<(), String> {
    if let Some(class) = interfaces.iter().find(|interface| !interface.file.is_interface()) {
        return Err(format!("it implements {}, which is not an interface", java_name(&class.file.name)));
    }
    let Some(superclass) = superclass else {
        return if file.name == OBJECT { Ok(()) } else { Err("it has no superclass".to_owned()) };
    };
    let objection = if superclass.file.is_interface() {
        "which is an interface"
    } else if superclass.has_flag(AccessFlags::FINAL) {
        "which is final"
    } else if file.is_interface() && superclass.file.name != OBJECT {
        "but it is an interface"
    } else {
        return Ok(());
    };
    Err(format!("it extends {}, {objection}", java_name(&superclass.file.name)))
}

fn bad_hierarchy(file: &ClassFile, cause: String) -> Error {
    Error::BadHierarchy { class: java_name(&file.name), place: file.place.clone(), cause }
}

/// A table by class name whose entries never change.
struct Cache<T>(RwLock<FxHashMap<String, T>>);

impl<T: Clone> Cache<T> {
    fn new() -> Cache<T> {
        Cache(RwLock::default())
    }

    fn get(&self, name: &str) -> Option<T> {
        self.0.read().unwrap_or_else(PoisonError::into_inner).get(name).cloned()
    }

    fn keep_first(&self, name: &str, value: T) -> T {
        self.0.write().unwrap_or_else(PoisonError::into_inner).entry(name.to_owned()).or_insert(value).clone()
    }
}
