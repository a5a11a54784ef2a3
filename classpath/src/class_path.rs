//! An input together with the classes that it needs, and the ways to pick methods out of it.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use seaway_vm::{Bci, Cpu, MethodId, MethodName, MethodPattern, PatternError, bytecode};

use crate::class_file::{ClassFile, MethodInfo, java_name};
use crate::linked::Declared;
use crate::loader::{Jdk, Loader};
use crate::source::{Image, Search, Source};
use crate::unqualified::{in_any_package, qualify};
use crate::{Error, Input, OfflineVm};

/// The classes of an input, of some further class path entries and of a JDK, searched in that order.
///
/// Classes are read when they are first needed, and then kept for all threads.
pub struct ClassPath {
    cpu: Cpu,
    loader: Loader,
    input: Input,
    /// How many of the loader's sources are the input, and the libraries that it holds or names.
    input_sources: usize,
    /// Listing a module takes longer than most compilations, so it waits until it is needed.
    classes: OnceLock<Result<Vec<String>, Error>>,
    library_classes: OnceLock<Vec<String>>,
}

impl ClassPath {
    /// A class file given as the input brings along the directory of packages that it lies in, and a jar the
    /// libraries that it holds or that its manifest names. In the class path, `lib/*` stands for the jars in `lib`.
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
        let mut search = Search::new(image.release);
        match input {
            Input::Module(module) => image.check_module(module)?,
            Input::Path(path) => {
                search.add(path)?;
                search.sources.extend(search.sources[0].surroundings());
            }
        }
        let input_sources = search.sources.len();
        class_path.iter().try_for_each(|entry| search.add_entry(entry))?;
        Ok(ClassPath {
            cpu: Cpu::default(),
            loader: Loader::new(search.sources, jdk),
            input_sources,
            input: input.clone(),
            classes: OnceLock::new(),
            library_classes: OnceLock::new(),
        })
    }

    /// The names of the input's classes, as `java.util.Map$Entry`, in ascending order.
    pub fn classes(&self) -> Result<&[String], Error> {
        self.classes.get_or_init(|| self.list_classes()).as_deref().map_err(Error::clone)
    }

    /// Those of the input's classes in which a pattern could match, or all of them. A class that is named, and
    /// is not the input's own, is looked for in the libraries that a jar brought along.
    pub fn classes_matching<'a>(&'a self, pattern: Option<&'a MethodPattern>) -> Result<Vec<&'a str>, Error> {
        if let Input::Module(module) = &self.input
            && let Some(class) = pattern.and_then(MethodPattern::literal_class)
            && self.loader.jdk.image.read_from(module, &class.replace('.', "/"))?.is_some()
        {
            return Ok(vec![class]);
        }
        let classes = self.classes()?.iter().map(String::as_str);
        let Some(pattern) = pattern else { return Ok(classes.collect()) };
        let own: Vec<&str> = classes.filter(|class| pattern.matches_class(class)).collect();
        if self.input_sources <= 1 || own.iter().any(|class| self.may_hold_match(class, pattern)) {
            return Ok(own);
        }
        let classes =
            self.library_classes.get_or_init(|| self.list_library_classes()).iter().map(String::as_str);
        Ok(own.into_iter().chain(classes.filter(|class| pattern.matches_class(class))).collect())
    }

    /// A class that cannot be read may be the one that is meant, and is for the caller to report.
    fn may_hold_match(&self, class: &str, pattern: &MethodPattern) -> bool {
        self.methods(class).ok().is_none_or(|all| all.iter().any(|it| pattern.matches(it.name())))
    }

    /// The pattern that is meant: one that matches nothing as it is may have left out the package of its class.
    pub fn qualify(&self, pattern: &MethodPattern) -> Result<MethodPattern, Error> {
        if self.classes_matching(Some(pattern))?.iter().any(|class| self.may_hold_match(class, pattern)) {
            return Ok(pattern.clone());
        }
        let wider = in_any_package(pattern)?;
        let classes = self.classes_matching(Some(&wider))?.into_iter();
        let methods: Vec<InputMethod> = classes.flat_map(|class| self.methods(class)).flatten().collect();
        Ok(qualify(pattern, &methods.iter().map(InputMethod::name).collect::<Vec<_>>())?)
    }

    /// The directories and jars that are searched before the JDK, as a JVM's class path would list them.
    pub fn roots(&self) -> Vec<PathBuf> {
        self.loader.sources.iter().filter_map(Source::root).map(Path::to_owned).collect()
    }

    /// The class path with which a JVM or javac finds the same classes. What they cannot read where it is, such as a
    /// jar inside another, is unpacked into the directory `spare`.
    pub fn for_jvm(&self, spare: &Path) -> Result<Vec<PathBuf>, Error> {
        let sources = self.loader.sources.iter().enumerate();
        let entries = sources.map(|(index, source)| source.for_jvm(&spare.join(index.to_string())));
        Ok(entries.collect::<Result<Vec<_>, _>>()?.concat())
    }

    /// The name of the file that a class was compiled from, as `Map.java`, if its class file says.
    pub fn source_file(&self, class: &str) -> Option<String> {
        self.loader.file(&class.replace('.', "/")).ok()?.source_file.clone()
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
        let (meant, mut found) = (self.qualify(pattern)?, Vec::new());
        for class in self.classes_matching(Some(&meant))? {
            found.extend(self.methods(class)?.into_iter().filter(|method| meant.matches(method.name())));
        }
        if found.is_empty() { Err(self.no_match(pattern)) } else { Ok(found) }
    }

    /// The only method of the input that matches.
    pub fn choose(&self, pattern: &MethodPattern) -> Result<InputMethod, Error> {
        let mut found = self.find(pattern)?;
        let names: Vec<MethodName> = found.iter().map(InputMethod::name).collect();
        let chosen = qualify(pattern, &names)?.choose(&names).map_err(|error| match error {
            PatternError::Ambiguous { matches, .. } => {
                PatternError::Ambiguous { pattern: pattern.to_string(), matches }
            }
            other => other,
        })?;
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

    fn list_library_classes(&self) -> Vec<String> {
        let libraries = self.loader.sources[..self.input_sources].iter().skip(1);
        let jars = libraries.filter(|source| matches!(source, Source::Jar(_)));
        let mut classes: Vec<String> =
            jars.flat_map(Source::class_names).flatten().map(|it| java_name(&it)).collect();
        classes.sort_unstable();
        classes.dedup();
        classes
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

    /// The first bci of each source line, if the class file has them.
    pub fn lines(&self) -> &[(Bci, u32)] {
        self.info().code.as_ref().map_or(&[], |code| &code.lines)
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
