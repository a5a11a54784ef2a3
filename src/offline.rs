//! Opens what the user calls an input, and compiles one of its methods with no JVM.

use std::path::PathBuf;

use seaway_classpath::{self as classpath, ClassPath, InputMethod};
use seaway_hotspot::{compile_java, find_jdk_home};
use seaway_vm::{Bci, Request};

use crate::attempt::attempt;
use crate::threads::on_deep_stack;
use crate::{Compiled, Error, Failure, Options, Uncompiled};

/// Some classes to work on, and where to find those that they use.
#[derive(Clone, Debug, Default)]
pub struct Input {
    /// A `.class`, `.jar` or `.java` file, a directory, or `jrt:MODULE`.
    pub path: PathBuf,
    pub class_path: Vec<PathBuf>,
    /// The home of the JDK. One is found if this is `None`.
    pub jdk: Option<PathBuf>,
}

impl Input {
    pub fn new(path: impl Into<PathBuf>) -> Input {
        Input { path: path.into(), ..Input::default() }
    }

    pub fn open(&self) -> Result<ClassPath, Error> {
        let jdk = find_jdk_home(self.jdk.as_deref())?;
        Ok(ClassPath::open(&self.locate()?, &self.class_path, &jdk)?)
    }

    /// Where its class files are. A source file is compiled first, into the cache.
    pub(crate) fn locate(&self) -> Result<classpath::Input, Error> {
        if let Some(module) = self.path.to_str().and_then(|path| path.strip_prefix("jrt:")) {
            return Ok(classpath::Input::Module(module.trim_matches('/').to_owned()));
        }
        if self.path.extension().is_some_and(|extension| extension == "java") {
            let classes =
                compile_java(std::slice::from_ref(&self.path), &self.class_path, self.jdk.as_deref())?;
            return Ok(classpath::Input::Path(classes));
        }
        Ok(classpath::Input::Path(self.path.clone()))
    }
}

/// Compiles a method's normal entry, or its OSR entry at a bci. There is no profile.
pub fn compile(
    classes: &ClassPath,
    method: &InputMethod,
    osr_bci: Option<Bci>,
    options: &Options,
) -> Result<Compiled, Error> {
    options.check().map_err(Error::Usage)?;
    on_deep_stack(|| {
        let (vm, id) = classes.vm_for(method)?;
        attempt(&vm, &Request::new(id, osr_bci), options)
            .map_err(|failure| Error::Uncompiled(Uncompiled::of(method, osr_bci, failure)))
    })?
}

impl Uncompiled {
    /// Where the bytecode is at fault, the message names its file.
    pub(crate) fn of(method: &InputMethod, osr_bci: Option<Bci>, mut failure: Failure) -> Uncompiled {
        if failure.reason == "invalid-bytecode" {
            failure.message = format!("in {}, {}", method.place(), failure.message);
        }
        Uncompiled { method: method.name().to_string(), osr_bci, failure }
    }
}
