//! An input together with the classes that it needs, and the ways to pick methods out of it.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use seaway_vm::{Bci, Cpu, MethodId, MethodName, MethodPattern, bytecode};

use crate::class_file::{ClassFile, MethodInfo, java_name};
use crate::linked::Declared;
use crate::loader::{Jdk, Loader};
use crate::source::{Image, Source};
use crate::{Error, Input, OfflineVm};

/// The classes of an input, of some further class path entries and of a JDK, searched in that order.
///
/// Classes are read when they are first needed, and then kept for all threads.
pub struct ClassPath {
    cpu: Cpu,
    loader: Loader,
    input: Input,
    /// Listing a module takes longer than most compilations, so it waits until it is needed.
    classes: OnceLock<Result<Vec<String>, Error>>,
}

impl ClassPath {
    /// A class file given as the input brings along the directory of packages that it lies in.
    pub fn open(input: &Input, class_path: &[PathBuf], jdk: &Path) -> Result<ClassPath, Error> {
        ClassPath::on_jdk(input, class_path, Arc::new(Jdk::new(Image::open(jdk)?)))
    }

    /// Opens another input on the same JDK, whose classes are not read again.
    pub fn with_input(&self, input: &Input, class_path: &[PathBuf]) -> Result<ClassPath, Error> {
        Ok(ClassPath::on_jdk(input, class_path, self.loader.jdk.clone())?.for_cpu(self.cpu))
    }

    /// Chooses the processor that its methods are compiled for. The default is a Neoverse N1.
    pub fn for_cpu(self, cpu: Cpu) -> ClassPath {
        ClassPath { cpu, ..self }
    }

    fn on_jdk(input: &Input, class_path: &[PathBuf], jdk: Arc<Jdk>) -> Result<ClassPath, Error> {
        let image = &jdk.image;
        let mut sources = Vec::new();
        match input {
            Input::Module(module) => image.check_module(module)?,
            Input::Path(path) => {
                let source = Source::open(path, image.release)?;
                let surroundings = source.surroundings();
                sources.extend([source].into_iter().chain(surroundings));
            }
        }
        for path in class_path {
            sources.push(Source::open(path, image.release)?);
        }
        Ok(ClassPath {
            cpu: Cpu::default(),
            loader: Loader::new(sources, jdk),
            input: input.clone(),
            classes: OnceLock::new(),
        })
    }

    /// The names of the input's classes, as `java.util.Map$Entry`, in ascending order.
    pub fn classes(&self) -> Result<&[String], Error> {
        self.classes.get_or_init(|| self.list_classes()).as_deref().map_err(Error::clone)
    }

    /// Those of the input's classes in which a pattern could match, or all of them.
    pub fn classes_matching<'a>(&'a self, pattern: Option<&'a MethodPattern>) -> Result<Vec<&'a str>, Error> {
        if let Input::Module(module) = &self.input
            && let Some(class) = pattern.and_then(MethodPattern::literal_class)
            && self.loader.jdk.image.read_from(module, &class.replace('.', "/"))?.is_some()
        {
            return Ok(vec![class]);
        }
        let classes = self.classes()?.iter().map(String::as_str);
        Ok(classes.filter(|class| pattern.is_none_or(|pattern| pattern.matches_class(class))).collect())
    }

    /// The directories and jars that are searched before the JDK, as a JVM's class path would list them.
    pub fn roots(&self) -> Vec<PathBuf> {
        self.loader.sources.iter().filter_map(Source::root).map(Path::to_owned).collect()
    }

    /// The methods that a class declares, in the order of its file. Its supertypes need not be there.
    pub fn methods(&self, class: &str) -> Result<Vec<InputMethod>, Error> {
        let file = self.loader.file(&class.replace('.', "/"))?;
        let class: Arc<str> = class.into();
        let method = |index| InputMethod { class: class.clone(), file: file.clone(), index };
        Ok((0..file.methods.len()).map(method).collect())
    }

    /// The input's methods that match, of which there must be some.
    pub fn find(&self, pattern: &MethodPattern) -> Result<Vec<InputMethod>, Error> {
        let mut found = Vec::new();
        for class in self.classes_matching(Some(pattern))? {
            found.extend(self.methods(class)?.into_iter().filter(|method| pattern.matches(method.name())));
        }
        if found.is_empty() { Err(self.no_match(pattern)) } else { Ok(found) }
    }

    /// The only method of the input that matches.
    pub fn choose(&self, pattern: &MethodPattern) -> Result<InputMethod, Error> {
        let mut found = self.find(pattern)?;
        let chosen = pattern.choose(&found.iter().map(InputMethod::name).collect::<Vec<_>>())?;
        Ok(found.swap_remove(chosen))
    }

    /// The error for a pattern that matches nothing, with the input's nearest names.
    pub fn no_match(&self, pattern: &MethodPattern) -> Error {
        let near = pattern.near_classes(self.classes().unwrap_or_default().iter().map(String::as_str));
        let methods: Vec<InputMethod> =
            near.into_iter().flat_map(|class| self.methods(class)).flatten().collect();
        pattern.no_match(&methods.iter().map(InputMethod::name).collect::<Vec<_>>()).into()
    }

    /// A VM for one compilation.
    pub fn vm(&self) -> Result<OfflineVm<'_>, Error> {
        OfflineVm::new(&self.loader, self.cpu.processor())
    }

    /// A VM for one compilation of a method, and the method's id in it. The method has a body.
    pub fn vm_for(&self, method: &InputMethod) -> Result<(OfflineVm<'_>, MethodId), Error> {
        let (vm, holder) = (self.vm()?, self.loader.load(&method.file.name)?);
        let id = vm.compilable(Declared { holder: &holder, index: method.index })?;
        Ok((vm, id))
    }

    /// Why each class that has been needed so far could not be loaded. Code that uses one sees it as unresolved.
    pub fn load_failures(&self) -> Vec<Error> {
        self.loader.failures()
    }

    fn list_classes(&self) -> Result<Vec<String>, Error> {
        let (names, place) = match &self.input {
            Input::Module(module) => (self.loader.jdk.image.class_names(module)?, format!("jrt:{module}")),
            Input::Path(path) => (self.loader.sources[0].class_names()?, path.display().to_string()),
        };
        let mut classes: Vec<String> = names.iter().map(|name| java_name(name)).collect();
        classes.sort_unstable();
        if classes.is_empty() { Err(Error::NoClasses(place)) } else { Ok(classes) }
    }
}

/// A method as its class file declares it.
#[derive(Clone)]
pub struct InputMethod {
    class: Arc<str>,
    file: Arc<ClassFile>,
    index: usize,
}

impl InputMethod {
    pub fn name(&self) -> MethodName<'_> {
        MethodName { class: &self.class, name: &self.info().name, descriptor: &self.info().descriptor }
    }

    /// Its class file, or that file's entry in a jar or a module image.
    pub fn place(&self) -> &str {
        &self.file.place
    }

    pub fn is_static(&self) -> bool {
        self.info().flags.contains(noak::AccessFlags::STATIC)
    }

    /// Empty for an abstract or native method.
    pub fn code(&self) -> &[u8] {
        self.info().code.as_ref().map_or(&[], |code| &code.bytes)
    }

    /// The bcis at which a VM may ask for on-stack replacement.
    pub fn loop_headers(&self) -> Result<Vec<Bci>, Error> {
        let instructions =
            bytecode::decode(self.code()).map_err(|error| self.file.malformed_code(self.info(), error))?;
        Ok(bytecode::loop_headers(&instructions))
    }

    fn info(&self) -> &MethodInfo {
        &self.file.methods[self.index]
    }
}

impl fmt::Debug for InputMethod {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.name())
    }
}
