//! Opens what the user calls an input.

use std::path::PathBuf;

use seaway_classpath::{self as classpath, ClassPath};
use seaway_hotspot::{compile_java, find_jdk_home};

use crate::Error;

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
