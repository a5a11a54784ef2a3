//! Opens what the user calls an input.

use std::path::{Path, PathBuf};

use seaway_classpath::{self as classpath, ClassPath};
use seaway_hotspot::find_jdk_home;

use crate::{Error, SourceOptions, java_source};

/// Some classes to work on, and where to find those that they use.
#[derive(Clone, Debug, Default)]
pub struct Input {
    /// A `.class`, `.jar`, `.war`, `.jmod` or `.java` file, a directory, or `jrt:MODULE`.
    pub path: PathBuf,
    /// Directories and archives. `lib/*` stands for the jars in `lib`.
    pub class_path: Vec<PathBuf>,
    /// The home of the JDK. One is found if this is `None`.
    pub jdk: Option<PathBuf>,
}

impl Input {
    pub fn new(path: impl Into<PathBuf>) -> Input {
        Input { path: path.into(), ..Input::default() }
    }

    pub fn open(&self) -> Result<ClassPath, Error> {
        self.open_with(&SourceOptions::default())
    }

    /// The same, with a say in how a source file is compiled.
    pub fn open_with(&self, options: &SourceOptions) -> Result<ClassPath, Error> {
        self.open_on(&find_jdk_home(self.jdk_for(options))?, options)
    }

    /// The one that was named, or else one that is late enough for the release.
    pub(crate) fn jdk_for(&self, options: &SourceOptions) -> Option<&Path> {
        self.jdk.as_deref().or(match options.release {
            Some(18..=21) => Some("21".as_ref()),
            Some(22..) => Some("25".as_ref()),
            _ => None,
        })
    }

    pub(crate) fn module(&self) -> Option<&str> {
        Some(self.path.to_str()?.strip_prefix("jrt:")?.trim_matches('/'))
    }

    pub(crate) fn is_source(&self) -> bool {
        self.path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("java"))
    }

    /// A source file is compiled first, into the cache.
    pub(crate) fn open_on(&self, jdk_home: &Path, options: &SourceOptions) -> Result<ClassPath, Error> {
        options.encoding()?;
        let located = match self.module() {
            _ if options.release.is_some() && !self.is_source() => {
                let path = self.path.display();
                return Err(Error::Usage(format!(
                    "--release is for compiling a .java file, which {path} is not; choose its library with --jdk"
                )));
            }
            Some(module) => classpath::Input::Module(module.to_owned()),
            None if self.is_source() => {
                let base = classpath::Input::Module("java.base".to_owned());
                let libraries = ClassPath::open(&base, &self.class_path, jdk_home)?;
                classpath::Input::Path(java_source::compile(
                    &self.path,
                    &libraries,
                    self.jdk_for(options),
                    options,
                )?)
            }
            None => classpath::Input::Path(self.path.clone()),
        };
        let classes = ClassPath::open(&located, &self.class_path, jdk_home)?;
        if self.is_source() && matches!(classes.classes(), Err(classpath::Error::NoClasses(_))) {
            return Err(Error::Failed(format!(
                "{} declares no class; name a file that does",
                self.path.display()
            )));
        }
        Ok(classes)
    }
}
